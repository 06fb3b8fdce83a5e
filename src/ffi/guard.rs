//! Turns a call's outcome into a status, and keeps the cause for `clfftxGetErrorMessage` and the log.
#![forbid(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, CString};
use std::panic::{catch_unwind, AssertUnwindSafe};

use crate::error::{Error, Result, Status};
use crate::log::{Log, LogLevel};

thread_local! {
    static LAST_FAILURE: RefCell<CString> = RefCell::default();
    /// The log for the failure under way, where it is about a plan.
    static LOG_OF_PLAN: Cell<Option<Log>> = const { Cell::new(None) };
}

pub fn guard(function: &str, body: impl FnOnce() -> Result<()>) -> i32 {
    #[cfg(not(test))]
    prepare_first_call();
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(Error::of_panic(&*panic)));
    outcome.map_or_else(|error| report(error.about(function)), |()| Status::SUCCESS).0
}

#[cfg(not(test))]
fn prepare_first_call() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        crate::platform::prepare_process();
        // The hook belongs to this library's own copy of the Rust runtime, so a host's is not affected.
        std::panic::set_hook(Box::new(|panic| Log::from_env().write(LogLevel::Summary, || panic.to_string())))
    });
}

/// Names the plan of the failure that this call is about to report.
#[cold]
pub fn blame(subject: impl FnOnce() -> String) {
    let _ = LOG_OF_PLAN.try_with(|log| log.set(Some(Log::from_env().about(subject))));
}

#[cold]
fn report(Error { status, message, .. }: Error) -> Status {
    // In a static destructor the thread's storage may be gone already.
    let log = LOG_OF_PLAN.try_with(Cell::take).ok().flatten().unwrap_or_else(Log::from_env);
    log.write(LogLevel::Summary, || format!("{message} (status {})", status.0));
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    let _ = LAST_FAILURE.try_with(|last| last.replace(message));
    status
}

pub fn last_failure() -> *const c_char {
    let gone = c"the cause was not kept, because the thread is exiting".as_ptr();
    LAST_FAILURE.try_with(|last| last.borrow().as_ptr()).unwrap_or(gone)
}
