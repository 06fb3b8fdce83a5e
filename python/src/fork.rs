//! A driver's threads do not survive a fork, so the child of a process that has used one would wait for ever.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;

use crate::errors::Error;

static HAS_USED_DRIVER: AtomicBool = AtomicBool::new(false);
static HAS_LOST_DRIVER: AtomicBool = AtomicBool::new(false);

/// Is called in the child of each fork. Nothing tells whether PyOpenCL has used a driver, so having it counts.
#[pyfunction]
pub fn note_fork(py: Python) -> PyResult<()> {
    let has_pyopencl = py.import("sys")?.getattr("modules")?.contains("pyopencl")?;
    HAS_LOST_DRIVER.store(HAS_USED_DRIVER.load(Relaxed) || has_pyopencl, Relaxed);
    Ok(())
}

pub fn has_lost_driver() -> bool {
    HAS_LOST_DRIVER.load(Relaxed)
}

/// Comes before each use of the driver and of a lock, which a thread of the parent may have held.
#[pyfunction]
pub fn enter_driver() -> PyResult<()> {
    if has_lost_driver() {
        return Err(Error::new_err(
            "this process was forked from one that had used OpenCL or imported PyOpenCL, and drivers do not survive \
             that; use multiprocessing's \"spawn\" or \"forkserver\" method, or fork before the first call",
        ));
    }
    HAS_USED_DRIVER.store(true, Relaxed);
    Ok(())
}
