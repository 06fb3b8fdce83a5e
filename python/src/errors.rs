//! The library's errors as Python's exceptions.

use clfftx::ErrorKind;
use pyo3::exceptions::{PyMemoryError, PyNotImplementedError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{create_exception, PyErr, PyResult};

create_exception!(
    clfftx,
    Error,
    PyRuntimeError,
    "A driver failed, a kernel does not compile, or a result is wrong."
);
create_exception!(clfftx, NoDeviceError, Error, "There is no OpenCL driver, or no such device.");

/// `CLFFT_DEVICE_NO_DOUBLE`.
const NO_DOUBLE_STATUS: i32 = 4103;

pub const NO_DOUBLE: &str =
    "the device has no double precision, which doubles and integers need; convert to float32 or complex64";

const HOW_TO_GET_A_DRIVER: &str = "On Windows, OpenCL comes with the graphics driver. On Debian and Ubuntu, run \
    `apt install ocl-icd-libopencl1` with one of nvidia-opencl-icd, mesa-opencl-icd, intel-opencl-icd or, for the CPU, \
    pocl-opencl-icd. With conda, run `conda install -c conda-forge pocl`.";

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for clfftx::Result<T> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

#[cold]
fn exception(error: clfftx::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        _ if error.status() == NO_DOUBLE_STATUS => PyNotImplementedError::new_err(NO_DOUBLE),
        ErrorKind::InvalidArgument | ErrorKind::InvalidBuffer => PyValueError::new_err(message),
        ErrorKind::Unsupported => PyNotImplementedError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::File => PyOSError::new_err(message),
        ErrorKind::NoDevice => NoDeviceError::new_err(message),
        _ => Error::new_err(message),
    }
}

pub fn no_driver(error: clfftx::Error) -> PyErr {
    NoDeviceError::new_err(format!("{error}. {HOW_TO_GET_A_DRIVER}"))
}
