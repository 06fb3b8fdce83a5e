//! A failure: the status that the caller receives and its cause in words.
#![forbid(unsafe_code)]

use std::fmt;

/// A `clfftStatus`. OpenCL's own codes pass through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const DEVICE_NOT_FOUND: Self = Self(-1);
    pub const MEM_OBJECT_ALLOCATION_FAILURE: Self = Self(-4);
    pub const OUT_OF_RESOURCES: Self = Self(-5);
    pub const OUT_OF_HOST_MEMORY: Self = Self(-6);
    pub const BUILD_PROGRAM_FAILURE: Self = Self(-11);
    pub const INVALID_CONTEXT: Self = Self(-34);
    pub const INVALID_COMMAND_QUEUE: Self = Self(-36);
    pub const INVALID_HOST_PTR: Self = Self(-37);
    pub const INVALID_MEM_OBJECT: Self = Self(-38);
    pub const INVALID_ARG_INDEX: Self = Self(-49);
    pub const INVALID_BINARY: Self = Self(-42);
    pub const INVALID_ARG_VALUE: Self = Self(-50);
    pub const INVALID_WORK_GROUP_SIZE: Self = Self(-54);
    pub const INVALID_WORK_ITEM_SIZE: Self = Self(-55);
    pub const INVALID_EVENT_WAIT_LIST: Self = Self(-57);
    pub const INVALID_OPERATION: Self = Self(-59);
    pub const INVALID_BUFFER_SIZE: Self = Self(-61);
    /// Not OpenCL's, but NVIDIA's driver has answered too much local memory with it.
    pub const VENDORS_FAILURE: Self = Self(-9999);
    pub const BUGCHECK: Self = Self(4096);
    pub const NOT_IMPLEMENTED: Self = Self(4097);
    pub const TRANSPOSED_NOT_IMPLEMENTED: Self = Self(4098);
    pub const FILE_NOT_FOUND: Self = Self(4099);
    pub const FILE_CREATE_FAILURE: Self = Self(4100);
    pub const INVALID_PLAN: Self = Self(4102);
    pub const DEVICE_NO_DOUBLE: Self = Self(4103);
    pub const DEVICE_MISMATCH: Self = Self(4104);
    /// `CLFFTX_WRONG_RESULT`.
    pub const WRONG_RESULT: Self = Self(4352);
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The transform, the options or the call contradict themselves, something is missing, or a queue or
    /// buffer belongs to another context or device.
    InvalidArgument,
    /// A buffer or slice is of the wrong size, type or access, or overlaps what it must not.
    InvalidBuffer,
    /// The transform is beyond the library's limits, or the device has no double precision.
    Unsupported,
    /// There is no OpenCL, or no such device.
    NoDevice,
    /// The host or the device has too little memory, or the device too few resources.
    OutOfMemory,
    /// A kernel does not compile, most likely for a mistake in a [`UserCode`](crate::UserCode).
    Build,
    /// An OpenCL call failed in another way; [`Error::status`] has its code.
    Driver,
    /// A bug in clfftx.
    Bug,
    /// The device computes a wrong result: every form of a plan failed its verification, or an earlier job failed.
    WrongResult,
    /// A file of plans cannot be read, or the tuning file cannot be written.
    File,
}

/// A failure. It displays its cause in words.
///
/// ```
/// use clfftx::{ErrorKind, Plan, Precision, Transform};
///
/// let error = Plan::new(&Transform::complex(Precision::Single, &[64, 0])).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidArgument);
/// assert_eq!(error.to_string(), "axis 1 has length 0");
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) status: Status,
    pub(crate) message: String,
    /// The driver refused a kernel in a way that a smaller one might avoid.
    pub(crate) is_refusal: bool,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        match self.status {
            Status::INVALID_ARG_VALUE
            | Status::INVALID_OPERATION
            | Status::INVALID_CONTEXT
            | Status::DEVICE_MISMATCH => ErrorKind::InvalidArgument,
            Status::INVALID_MEM_OBJECT | Status::INVALID_BUFFER_SIZE => ErrorKind::InvalidBuffer,
            Status::NOT_IMPLEMENTED | Status::DEVICE_NO_DOUBLE => ErrorKind::Unsupported,
            Status::DEVICE_NOT_FOUND => ErrorKind::NoDevice,
            Status::MEM_OBJECT_ALLOCATION_FAILURE | Status::OUT_OF_RESOURCES | Status::OUT_OF_HOST_MEMORY => {
                ErrorKind::OutOfMemory
            }
            Status::BUILD_PROGRAM_FAILURE | Status::INVALID_BINARY => ErrorKind::Build,
            Status::WRONG_RESULT => ErrorKind::WrongResult,
            Status::FILE_NOT_FOUND | Status::FILE_CREATE_FAILURE => ErrorKind::File,
            Status::BUGCHECK => ErrorKind::Bug,
            _ => ErrorKind::Driver,
        }
    }

    /// The `clfftStatus` that the C interface would return. Negative ones are OpenCL's error codes.
    pub fn status(&self) -> i32 {
        self.status.0
    }

    #[cold]
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), is_refusal: false }
    }

    pub(crate) fn of_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let text = text.unwrap_or("no details");
        Self::new(Status::BUGCHECK, format!("a bug in clfftx, please report it: {text}"))
    }

    /// Says what the failure concerns.
    pub(crate) fn about(self, subject: &str) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// For a failure to build or launch the named kernel.
    pub(crate) fn of_kernel(self, name: &str) -> Self {
        let is_refusal = matches!(
            self.status,
            Status::OUT_OF_RESOURCES
                | Status::BUILD_PROGRAM_FAILURE
                | Status::INVALID_BINARY
                | Status::INVALID_WORK_GROUP_SIZE
                | Status::INVALID_WORK_ITEM_SIZE
                | Status::VENDORS_FAILURE
        );
        Self { is_refusal, ..self.about(name) }
    }
}

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Returns from the function with the named status and a formatted cause unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $status:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::failure!($status, $($message)+));
        }
    };
}

/// An `Error` with the named status and a formatted cause.
macro_rules! failure {
    ($status:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Status::$status, format!($($message)+))
    };
}

pub(crate) use {ensure, failure};
