//! A driver's threads do not survive a fork, so the child of a process that has used one would wait for ever.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;

use crate::errors::Error;

static HAS_USED_DRIVER: AtomicBool = AtomicBool::new(false);
static HAS_LOST_DRIVER: AtomicBool = AtomicBool::new(false);

/// Is called in the child of each fork.
#[pyfunction]
pub fn note_fork() {
    HAS_LOST_DRIVER.store(HAS_USED_DRIVER.load(Relaxed), Relaxed);
}

pub fn has_lost_driver() -> bool {
    HAS_LOST_DRIVER.load(Relaxed)
}

/// Comes before each use of the driver and of a lock, which a thread of the parent may have held.
pub fn enter_driver() -> PyResult<()> {
    if has_lost_driver() {
        return Err(Error::new_err(
            "this process was forked from one that had used OpenCL, and drivers do not survive that; use \
             multiprocessing's \"spawn\" or \"forkserver\" method, or fork before the first call",
        ));
    }
    HAS_USED_DRIVER.store(true, Relaxed);
    Ok(())
}
