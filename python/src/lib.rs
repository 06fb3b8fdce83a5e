//! The native module of the Python package. `clfftx/_native.pyi` has its interface, which is private.
//!
//! Python checks a call's arguments, and states what to compute as a recipe. Here a recipe and the strides of two
//! arrays become a `Transform`, whose plan is kept and run.

mod attachments;
mod boxes;
mod cache;
mod collectives;
mod device;
mod errors;
mod fork;
mod host;
mod layout;
mod opencl;
mod pool;
mod ranks;
mod recipe;
mod resident;
mod split;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        boxes::best_boxes,
        cache::Cache,
        device::{devices, find_device, Device},
        errors::{Error, NoDeviceError},
        fork::{enter_driver, note_fork},
        pool::{clear_pool, note_use, take_buffer, withdraw},
        ranks::Share,
        recipe::Recipe,
        split::{speeds_of, Split},
    };

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("NO_DOUBLE", crate::errors::NO_DOUBLE)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
