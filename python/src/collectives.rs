//! A plan's collectives through mpi4py, so that the package links no MPI.
//!
//! Only mpi4py's compiled methods are called. No Python code runs, so no signal handler can raise on one rank in the
//! middle of a collective.

use clfftx::transport::{Collectives, Runs};
use pyo3::ffi::{PyBUF_READ, PyBUF_WRITE, PyMemoryView_FromMemory};
use pyo3::prelude::*;
use pyo3::types::PyList;

pub struct Communicator {
    /// `mpi4py.MPI`.
    mpi: Py<PyAny>,
    comm: Py<PyAny>,
    rank: usize,
    size: usize,
    machine: String,
}

impl Communicator {
    /// The plan's own duplicate, which the caller frees.
    pub fn new(comm: &Bound<PyAny>) -> PyResult<Self> {
        let mpi = comm.py().import("mpi4py.MPI")?;
        Ok(Self {
            machine: mpi.call_method0("Get_processor_name")?.extract()?,
            mpi: mpi.into_any().unbind(),
            comm: comm.clone().unbind(),
            rank: comm.call_method0("Get_rank")?.extract()?,
            size: comm.call_method0("Get_size")?.extract()?,
        })
    }

    fn or_abort(&self, action: impl for<'py> FnOnce(&Bound<'py, PyAny>, &Bound<'py, PyAny>) -> PyResult<()>) {
        Python::attach(|py| {
            let outcome =
                self.mpi.bind(py).getattr("BYTE").and_then(|byte| action(self.comm.bind(py), &byte));
            if let Err(error) = outcome {
                error.display(py);
                let _ = self.comm.call_method1(py, "Abort", (1,));
                std::process::abort();
            }
        });
    }
}

/// # Safety
/// The result is dropped while the bytes are still borrowed, and is written only if they are borrowed mutably.
unsafe fn view(py: Python<'_>, bytes: *const [u8], access: i32) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: by the caller's contract. The call returns a new reference, or null with an exception.
    unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            PyMemoryView_FromMemory(bytes as *mut _, bytes.len() as isize, access),
        )
    }
}

/// Each message is one element of a type of its own, which holds its offsets in full width.
fn types<'py>(byte: &Bound<'py, PyAny>, runs: &Runs) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let mut end = 0;
    let of_rank = |&count: &i32| {
        let own = end..end + count as usize;
        end = own.end;
        match count {
            0 => Ok(byte.clone()),
            _ => byte
                .call_method1("Create_hindexed", (&runs.lengths[own.clone()], &runs.offsets[own]))?
                .call_method0("Commit"),
        }
    };
    runs.counts.iter().map(of_rank).collect()
}

impl Collectives for Communicator {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn machine(&self) -> Vec<u8> {
        self.machine.clone().into()
    }

    fn is_running(&self) -> bool {
        Python::attach(|py| self.mpi.call_method0(py, "Is_finalized")?.extract(py))
            .is_ok_and(|has_ended: bool| !has_ended)
    }

    fn gather(&self, own: &[u8], all: &mut [u8]) {
        self.or_abort(|comm, byte| {
            // SAFETY: mpi4py keeps neither view.
            let (own, all) =
                unsafe { (view(comm.py(), own, PyBUF_READ)?, view(comm.py(), &raw mut *all, PyBUF_WRITE)?) };
            comm.call_method1("Allgather", ((own, byte), (all, byte))).map(drop)
        });
    }

    fn exchange(&self, source: &[u8], sent: &Runs, target: &mut [u8], received: &Runs) {
        self.or_abort(|comm, byte| {
            let (py, types) = (comm.py(), [types(byte, sent)?, types(byte, received)?]);
            // SAFETY: mpi4py keeps neither view.
            let views = unsafe { [view(py, source, PyBUF_READ)?, view(py, &raw mut *target, PyBUF_WRITE)?] };
            let message = |side: usize, runs: &Runs| {
                let counts: Vec<i32> = runs.counts.iter().map(|&count| count.min(1)).collect();
                PyList::new(py, &types[side]).map(|types| (&views[side], counts, vec![0; self.size], types))
            };
            comm.call_method1("Alltoallw", (message(0, sent)?, message(1, received)?))?;
            types
                .iter()
                .flatten()
                .filter(|own| !own.is(byte))
                .try_for_each(|own| own.call_method0("Free").map(drop))
        });
    }
}
