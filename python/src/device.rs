//! The machine's devices.

use std::hash::{Hash, Hasher};

use clfftx::Precision;
use pyo3::prelude::*;

use crate::errors::{no_driver, OrRaise};
use crate::fork::enter_driver;

/// One of the machine's OpenCL devices. `clfftx.devices()` lists them.
#[pyclass(module = "clfftx", frozen, eq, hash)]
#[derive(PartialEq)]
pub struct Device(pub clfftx::Device);

#[pymethods]
impl Device {
    /// The platform's name and the device's.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Its place in `clfftx.devices()`.
    #[getter]
    fn number(&self) -> usize {
        self.0.number()
    }

    /// Whether the driver calls it a GPU.
    #[getter]
    fn is_gpu(&self) -> bool {
        self.0.is_gpu()
    }

    /// Whether it takes float64 and complex128.
    #[getter]
    fn has_double(&self) -> bool {
        self.0.has_double()
    }

    /// Its `cl_device_id`, for `pyopencl.Device.from_int_ptr`.
    #[getter]
    fn int_ptr(&self) -> isize {
        self.0.id() as isize
    }

    /// The length, of `least` or more, that this device is expected to transform in the least time.
    #[pyo3(signature = (least, *, real=false, double=false))]
    fn fast_length(&self, py: Python, least: usize, real: bool, double: bool) -> PyResult<usize> {
        enter_driver()?;
        let precision = if double { Precision::Double } else { Precision::Single };
        let find = if real { clfftx::Device::fast_real_length } else { clfftx::Device::fast_length };
        py.detach(|| find(&self.0, precision, least)).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("<clfftx.Device {}: {}>", self.0.number(), self.0.name())
    }
}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.number().hash(state);
    }
}

/// Every OpenCL device that answers. With none, the `NoDeviceError` says how to get one.
#[pyfunction]
pub fn devices(py: Python) -> PyResult<Vec<Device>> {
    enter_driver()?;
    Ok(py.detach(clfftx::Device::all).map_err(no_driver)?.into_iter().map(Device).collect())
}

/// `None` stands for the variable `CLFFTX_DEVICE`.
#[pyfunction]
pub fn find_device(py: Python, wanted: Option<&str>) -> PyResult<Device> {
    devices(py)?;
    py.detach(|| wanted.map_or_else(clfftx::Device::from_env, clfftx::Device::find)).map(Device).or_raise()
}
