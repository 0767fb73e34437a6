//! Calibration, and lending its profile back.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::ops::ControlFlow;

use crate::foreign::{self, give_object, give_sized, object};
use crate::gpu::ashsift_gpu;
use crate::status::{ashsift_bool, ashsift_status, c_string, guard};

/// Its texts are valid until this thread calibrates again, or ends.
#[repr(C)]
pub struct ashsift_calibration {
    pub struct_size: usize,
    /// What to store, for `ashsift_gpu_create_with_profile`.
    pub profile: *const c_char,
    /// A table of what it gains, for people to read.
    pub gains: *const c_char,
}

thread_local! {
    static TEXTS: RefCell<[CString; 2]> = RefCell::default();
}

/// Measures which settings are fastest on this device. It needs a queue, some seconds, and up to 512 MiB of device
/// memory. docs/calibration.md is the manual.
///
/// `progress` is optional. It is called often, on this thread, with a share that rises from 0 to 1. If it returns
/// false, the call ends with `ASHSIFT_ERROR_CANCELLED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_calibrate(
    gpu: *const ashsift_gpu,
    progress: Option<unsafe extern "C" fn(user: *mut c_void, share: f32) -> ashsift_bool>,
    user: *mut c_void,
    calibration: *mut ashsift_calibration,
) -> ashsift_status {
    guard(|| {
        let gpu = object(gpu, "gpu")?;
        // Before the wait, rather than after it.
        foreign::struct_size(calibration, "calibration")?;
        let own = gpu.own.calibrate(|share| match progress.map(|progress| progress(user, share)) {
            Some(0) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })?;
        TEXTS.set([c_string(&own.profile.to_string()), c_string(&own.to_string())]);
        let [profile, gains] = TEXTS.with_borrow(|texts| texts.each_ref().map(|text| text.as_ptr()));
        give_sized(calibration, "calibration", ashsift_calibration { struct_size: 0, profile, gains })
    })
}

/// Creates another handle to the same device, with the settings in a profile's text, whose `bytes` include no NUL.
/// Create graphs from the new one. Either can be destroyed first, and buffers and images work with both.
///
/// A damaged profile gives `ASHSIFT_ERROR_INVALID`, and one for another device or driver `ASHSIFT_ERROR_OTHER_DEVICE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_gpu_create_with_profile(
    gpu: *const ashsift_gpu,
    profile: *const c_char,
    bytes: usize,
    tuned: *mut *mut ashsift_gpu,
) -> ashsift_status {
    guard(|| {
        let (gpu, text) = (object(gpu, "gpu")?, foreign::bytes(profile.cast(), bytes, "profile")?);
        let profile = String::from_utf8_lossy(text).parse()?;
        give_object(tuned, "tuned", || Ok(ashsift_gpu::new(gpu.own.with_profile(&profile)?)))
    })
}
