//! Statuses and messages, and the guard that every call runs in.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ashsift::Error;

use crate::remedies::in_terms_of_c;

/// `ASHSIFT_OK`, or an `ASHSIFT_ERROR_`. Later releases may add errors.
pub type ashsift_status = i32;

/// False if 0, and otherwise true.
pub type ashsift_bool = u32;

pub const ASHSIFT_OK: ashsift_status = 0;
/// The arguments break a rule of the call.
pub const ASHSIFT_ERROR_INVALID: ashsift_status = 1;
/// The request is more than the device or the library can hold.
pub const ASHSIFT_ERROR_TOO_LARGE: ashsift_status = 2;
/// GLSL did not compile, or a shader needs what the device has not enabled.
pub const ASHSIFT_ERROR_SHADER: ashsift_status = 3;
/// A run met data that has no right result. It wrote nothing outside its outputs, and the job can run again.
pub const ASHSIFT_ERROR_RUN: ashsift_status = 4;
/// There is no Vulkan loader, or no device that can run ashsift.
pub const ASHSIFT_ERROR_NO_DEVICE: ashsift_status = 5;
/// The device, or this build of the library, lacks something that the call needs.
pub const ASHSIFT_ERROR_UNSUPPORTED: ashsift_status = 6;
/// The call submits work, but no queue was lent.
pub const ASHSIFT_ERROR_NO_QUEUE: ashsift_status = 7;
pub const ASHSIFT_ERROR_OUT_OF_MEMORY: ashsift_status = 8;
/// Everything that was made from the device can only be destroyed.
pub const ASHSIFT_ERROR_DEVICE_LOST: ashsift_status = 9;
/// A wait ended before the work did.
pub const ASHSIFT_ERROR_TIMEOUT: ashsift_status = 10;
/// A Vulkan call failed in some other way.
pub const ASHSIFT_ERROR_VULKAN: ashsift_status = 11;
/// A fault of ashsift's own. Please report it, and destroy the object that the call was changing.
pub const ASHSIFT_ERROR_INTERNAL: ashsift_status = 12;
/// A profile was made on another device or driver. Go on without it, or calibrate again.
pub const ASHSIFT_ERROR_OTHER_DEVICE: ashsift_status = 13;
/// Your callback asked to stop.
pub const ASHSIFT_ERROR_CANCELLED: ashsift_status = 14;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    status: ashsift_status,
    message: String,
}

/// An argument breaks a rule.
pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure { status: ASHSIFT_ERROR_INVALID, message: message.into() }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Invalid { .. } => ASHSIFT_ERROR_INVALID,
            Error::TooLarge { .. } => ASHSIFT_ERROR_TOO_LARGE,
            Error::Shader { .. } => ASHSIFT_ERROR_SHADER,
            Error::Run { .. } => ASHSIFT_ERROR_RUN,
            Error::NoDevice { .. } => ASHSIFT_ERROR_NO_DEVICE,
            Error::Unsupported { .. } => ASHSIFT_ERROR_UNSUPPORTED,
            Error::NoQueue => ASHSIFT_ERROR_NO_QUEUE,
            Error::OutOfMemory { .. } => ASHSIFT_ERROR_OUT_OF_MEMORY,
            Error::DeviceLost => ASHSIFT_ERROR_DEVICE_LOST,
            Error::Timeout => ASHSIFT_ERROR_TIMEOUT,
            Error::Vulkan { .. } => ASHSIFT_ERROR_VULKAN,
            Error::OtherDevice { .. } => ASHSIFT_ERROR_OTHER_DEVICE,
            Error::Cancelled => ASHSIFT_ERROR_CANCELLED,
            _ => ASHSIFT_ERROR_INTERNAL,
        };
        Self { status, message: in_terms_of_c(error.to_string()) }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_TEXT: RefCell<CString> = RefCell::default();
}

/// Runs a callback of the caller's. If that fails, so does this, with the message of the call that failed in it.
pub(crate) fn call_back(what: &str, callback: impl FnOnce() -> ashsift_status) -> Result {
    let earlier = LAST_ERROR.take();
    let (status, inner) = (callback(), LAST_ERROR.replace(earlier));
    match status {
        ASHSIFT_OK => Ok(()),
        _ if inner.is_empty() => Err(Failure { status, message: format!("{what} returned {status}") }),
        _ => Err(Failure { status, message: format!("in {what}: {}", inner.to_string_lossy()) }),
    }
}

/// Runs the body of an exported function, and keeps its message or its panic on this side.
pub(crate) fn guard<F: FnOnce() -> Result>(body: F) -> ashsift_status {
    let Failure { status, message } = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ASHSIFT_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Failure {
                status: ASHSIFT_ERROR_INTERNAL,
                message: format!("internal error: {}", text.unwrap_or("a panic")),
            }
        }
    };
    // A closure's type is named after the function that it is written in.
    let paths = std::any::type_name::<F>().split("::{{closure}}");
    let function = paths.filter_map(|path| path.rsplit("::").next()).find(|name| name.starts_with("ashsift_"));
    // It fails only while the thread is ending.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(&format!("{}: {message}", function.unwrap_or("ashsift")))));
    status
}

/// Destroys what a pointer owns, unless it is null.
pub(crate) unsafe fn destroy<T>(object: *mut T) {
    if !object.is_null() {
        _ = catch_unwind(AssertUnwindSafe(|| drop(Box::from_raw(object))));
    }
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Keeps `text` until this thread lends another.
pub(crate) fn lend_text(text: &str) -> *const c_char {
    LAST_TEXT.set(c_string(text));
    LAST_TEXT.with_borrow(|text| text.as_ptr())
}

/// The whole message of the last call that failed on this thread, or "". It stays valid until another fails there, or a
/// loop is added.
#[unsafe(no_mangle)]
pub extern "C" fn ashsift_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn ashsift_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    extern "C" fn ashsift_panics() -> ashsift_status {
        guard(|| panic!("at {}", ASHSIFT_OK))
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(ashsift_panics(), ASHSIFT_ERROR_INTERNAL);
        assert_eq!(LAST_ERROR.take().to_str(), Ok("ashsift_panics: internal error: at 0"));
    }
}
