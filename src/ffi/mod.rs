//! The C boundary. `exports` lists every symbol; each is a panic guard around one safe function.

mod exports;
mod extensions;
#[cfg(test)]
mod header_tests;
mod library;
mod plans;
mod pointers;
mod properties;
#[cfg(test)]
mod sequence_tests;
mod types;
#[cfg(all(target_os = "linux", not(test)))]
mod watchers;

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{c_char, CString};
use std::panic::{catch_unwind, AssertUnwindSafe};

use crate::error::{failure, Error, Result, Status};
use crate::log::{self, Level};

thread_local! {
    static LAST_FAILURE: RefCell<CString> = RefCell::default();
}

fn guard(function: &str, body: impl FnOnce() -> Result<()>) -> i32 {
    #[cfg(not(test))]
    prepare_first_call();
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(bug(&*panic)));
    outcome.map_or_else(|error| report(error.about(function)), |()| Status::SUCCESS).0
}

#[cfg(not(test))]
fn prepare_first_call() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        #[cfg(target_os = "linux")]
        watchers::report_call();
        // The hook belongs to this library's own copy of the Rust runtime, so a host's is not affected.
        std::panic::set_hook(Box::new(|panic| log::write(Level::Summary, || panic.to_string())))
    });
}

fn bug(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    failure!(BUGCHECK, "a bug in clfftx, please report it: {}", text.unwrap_or("no details"))
}

#[cold]
fn report(Error { status, message, .. }: Error) -> Status {
    log::write(Level::Summary, || format!("{message} (status {})", status.0));
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // In a static destructor the thread's storage may be gone already.
    let _ = LAST_FAILURE.try_with(|last| last.replace(message));
    status
}

fn last_failure() -> *const c_char {
    let gone = c"the cause was not kept, because the thread is exiting".as_ptr();
    LAST_FAILURE.try_with(|last| last.borrow().as_ptr()).unwrap_or(gone)
}

/// The value of a C enum that counts from 0.
fn decode<T: Copy>(values: &[T], code: i32, what: &str) -> Result<T> {
    let value = usize::try_from(code).ok().and_then(|index| values.get(index));
    value.copied().ok_or_else(|| failure!(INVALID_ARG_VALUE, "{code} is not a {what}"))
}
