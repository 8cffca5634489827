//! How a call ends: a status and a message, and never a panic.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use shproj::Error;

/// How a call ended. After a failure, `shproj_message` gives the cause and the remedy.
#[repr(C)]
pub enum Status {
    Ok = 0,
    /// A null pointer, a wrong size, an unknown name or a number out of range.
    Argument = 1,
    /// A file or texels that cannot be read or used.
    Image = 2,
    /// There is no GPU, or it failed.
    Gpu = 3,
    /// The system refused memory or a thread, or shproj has a bug.
    Internal = 4,
}

pub struct Failure(pub Status, pub String);

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::File { .. } | Error::Layout(_) | Error::NonFinite { .. } | Error::Overflow => {
                Status::Image
            }
            Error::NoAdapter(_)
            | Error::Gpu(_)
            | Error::DeviceLimit { .. }
            | Error::SmallDevice { .. } => Status::Gpu,
            Error::Memory { .. } => Status::Internal,
            _ => Status::Argument,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why this thread's last call with a status failed, or else its warnings, or "". It lasts until the next such call.
#[unsafe(no_mangle)]
pub extern "C" fn shproj_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn guard(call: impl FnOnce() -> Result) -> Status {
    guard_with_warnings(|_| call())
}

pub fn guard_with_warnings(call: impl FnOnce(&mut Vec<String>) -> Result) -> Status {
    let mut warnings = Vec::new();
    let (status, text) = match catch_unwind(AssertUnwindSafe(|| call(&mut warnings))) {
        Ok(Ok(())) => (Status::Ok, warnings.join("\n")),
        Ok(Err(Failure(status, text))) => (status, text),
        Err(_) => (Status::Internal, "a bug in shproj; stderr has its place".into()),
    };
    // A destructor may call us after this thread's message has gone.
    let _ = MESSAGE.try_with(|message| {
        message.replace(CString::new(text.replace('\0', " ")).unwrap_or_default())
    });
    status
}
