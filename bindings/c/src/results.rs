//! What a job can tell after a run.

use std::ffi::{CString, c_char, c_void};

use crate::foreign::{give, give_bytes, object_mut};
use crate::handles::{Entry, ashsift_readout, ashsift_view};
use crate::job::{ashsift_job, with_job};
use crate::status::{ashsift_status, c_string, guard, invalid, lend_text};

/// Gives `ASHSIFT_ERROR_RUN`, once, if a run that has ended failed. Ask after your fence: it does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_status(job: *mut ashsift_job) -> ashsift_status {
    with_job(job, |job, _| Ok(job.status()?))
}

/// Gives what the last run left in a readout. It waits for a submitted run. For a recorded one, wait for your fence.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_get(
    job: *mut ashsift_job,
    readout: ashsift_readout,
    value: *mut c_void,
    bytes: usize,
) -> ashsift_status {
    with_job(job, |job, handles| match handles.entry(readout.id, "readout")? {
        Entry::Readout(_) if value.is_null() => Err(invalid("\"value\" is NULL")),
        Entry::Readout(own) => give_bytes(value, bytes, || Ok(job.get_bytes(*own)?)),
        other => Err(other.is_not("readout", "a readout")),
    })
}

#[repr(C)]
pub struct ashsift_timing {
    pub name: *const c_char,
    pub nanoseconds: u64,
}

/// The timings that a job has lent, and their names.
#[derive(Default)]
pub(crate) struct Rows(Vec<ashsift_timing>, Vec<CString>);

/// Gives each operation's GPU time in the last run of a `timed` job, or none if no run has finished. They add up to the
/// run's. They are valid until this is called again or the job is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_timings(
    job: *mut ashsift_job,
    timings: *mut *const ashsift_timing,
    count: *mut usize,
) -> ashsift_status {
    guard(|| {
        let ashsift_job { own, timings: Rows(rows, names), .. } = object_mut(job, "job")?;
        give(timings, "timings", || {
            give(count, "count", || {
                let times = own.timings()?;
                let times = || times.iter().flat_map(|times| times.operations());
                *names = times().map(|(name, _)| c_string(name)).collect();
                let row =
                    |(name, time): (&CString, u128)| ashsift_timing { name: name.as_ptr(), nanoseconds: time as u64 };
                *rows = names.iter().zip(times().map(|(_, time)| time.as_nanos())).map(row).collect();
                Ok(rows.len())
            })?;
            Ok(rows.as_ptr())
        })
    })
}

/// For a debug graph: copies the elements that the last run left in any view, up to its GPU-side length, to `data`, which
/// has room for `bytes`. Gives their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_read(
    job: *mut ashsift_job,
    view: ashsift_view,
    data: *mut c_void,
    bytes: usize,
    len: *mut usize,
) -> ashsift_status {
    with_job(job, |job, handles| {
        let (view, of) = handles.elements(view, "view")?;
        give(len, "len", || {
            let own = job.read_bytes(view)?;
            let len = own.len() / of.bytes;
            give_bytes(data, bytes.min(own.len()), || Ok(own)).map(|()| len)
        })
    })
}

/// For a debug graph: gives what its kernels printed in the last run, as lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_messages(job: *mut ashsift_job, text: *mut *const c_char) -> ashsift_status {
    with_job(job, |job, _| give(text, "text", || Ok(lend_text(&job.messages()?.to_string()))))
}
