//! A failure: the status that the caller receives and its cause in words.
#![forbid(unsafe_code)]

/// A `clfftStatus`. OpenCL's own codes pass through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const MEM_OBJECT_ALLOCATION_FAILURE: Self = Self(-4);
    pub const OUT_OF_RESOURCES: Self = Self(-5);
    pub const INVALID_ARG_VALUE: Self = Self(-50);
    pub const NOT_IMPLEMENTED: Self = Self(4097);
}

#[derive(Clone, Debug)]
pub struct Error {
    pub status: Status,
    pub message: String,
}

impl Error {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
