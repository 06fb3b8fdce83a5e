//! MPI's life and its communicators, through `transport.c`.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};

use clfftx::transport::{refusal, Collectives, Runs};
use clfftx::Result;

use crate::status::{INVALID_ARG_VALUE, INVALID_OPERATION};

#[repr(C)]
struct CRuns(*const c_int, *const isize, *const c_int);

unsafe extern "C" {
    safe fn clfftx_mpi_is_running() -> c_int;
    fn clfftx_mpi_start() -> c_int;
    fn clfftx_mpi_end();
    fn clfftx_mpi_world() -> c_int;
    fn clfftx_mpi_locate(communicator: c_int, rank: &mut c_int, size: &mut c_int) -> c_int;
    fn clfftx_mpi_machine(name: *mut u8, capacity: c_int) -> c_int;
    fn clfftx_mpi_duplicate(communicator: c_int) -> c_int;
    fn clfftx_mpi_free(communicator: c_int);
    fn clfftx_mpi_gather(communicator: c_int, own: *const u8, bytes: c_int, all: *mut u8);
    fn clfftx_mpi_exchange(
        communicator: c_int,
        size: c_int,
        source: *const u8,
        sent: &CRuns,
        target: *mut u8,
        received: &CRuns,
    );
}

/// Keeps a value on its thread, since MPI may have been started for that one alone.
pub(crate) type OneThread = PhantomData<*const ()>;

/// MPI, for a program that uses it through this crate alone. Dropping it finalises MPI.
#[derive(Debug)]
pub struct Mpi(Communicator<'static>);

impl Mpi {
    /// Starts MPI for this thread. That is possible once in a process.
    pub fn init() -> Result<Self> {
        static WAS_CALLED: AtomicBool = AtomicBool::new(false);
        // SAFETY: only one thread gets to start MPI, and it alone gets the world.
        unsafe {
            if WAS_CALLED.swap(true, Ordering::Relaxed) || clfftx_mpi_start() == 0 {
                let cause =
                    "MPI has been started before; `Communicator::from_fortran` takes its communicators";
                return Err(refusal(INVALID_OPERATION, cause));
            }
            Communicator::from_fortran(clfftx_mpi_world()).map(Self)
        }
    }

    /// `MPI_COMM_WORLD`.
    pub fn world(&self) -> &Communicator<'_> {
        &self.0
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // Finalising waits for the other ranks. A rank that exits without it makes mpirun end them instead.
        if !std::thread::panicking() && clfftx_mpi_is_running() != 0 {
            // SAFETY: this is the thread that started MPI.
            unsafe { clfftx_mpi_end() };
        }
    }
}

/// The ranks that share a transform.
#[derive(Debug)]
pub struct Communicator<'a> {
    seat: Seat,
    borrowed: PhantomData<(&'a (), OneThread)>,
}

#[derive(Clone, Copy, Debug)]
struct Seat {
    handle: c_int,
    rank: c_int,
    size: c_int,
}

impl Communicator<'_> {
    /// One that another binding of MPI has made, as `MPI_Comm_c2f` gives it. Intercommunicators are refused.
    ///
    /// # Safety
    ///
    /// The communicator must last as long as the result, though not as long as its plans. This thread must be allowed
    /// to call MPI whenever one of those is made, run or dropped.
    pub unsafe fn from_fortran(handle: i32) -> Result<Self> {
        if clfftx_mpi_is_running() == 0 {
            return Err(refusal(INVALID_OPERATION, "MPI has not been started, or has been finalised"));
        }
        let (mut rank, mut size) = (0, 0);
        // SAFETY: MPI runs, and the caller vouches for the rest.
        match unsafe { clfftx_mpi_locate(handle, &mut rank, &mut size) } {
            0 => Err(refusal(INVALID_ARG_VALUE, "the communicator is null, or an intercommunicator")),
            _ => Ok(Self { seat: Seat { handle, rank, size }, borrowed: PhantomData }),
        }
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.seat.rank as usize
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.seat.size as usize
    }

    /// Collective. The result must stay on this thread.
    pub(crate) fn duplicate(&self) -> Box<dyn Collectives> {
        // SAFETY: the communicator is alive.
        Box::new(Duplicate(Seat { handle: unsafe { clfftx_mpi_duplicate(self.seat.handle) }, ..self.seat }))
    }
}

/// A plan's own communicator, so that its messages never meet the program's.
struct Duplicate(Seat);

impl Collectives for Duplicate {
    fn rank(&self) -> usize {
        self.0.rank as usize
    }

    fn size(&self) -> usize {
        self.0.size as usize
    }

    fn machine(&self) -> Vec<u8> {
        let mut name = [0; 256];
        // SAFETY: MPI runs, and the name has that capacity.
        let length = unsafe { clfftx_mpi_machine(name.as_mut_ptr(), name.len() as c_int) };
        name[..length as usize].to_vec()
    }

    fn is_running(&self) -> bool {
        clfftx_mpi_is_running() != 0
    }

    fn gather(&self, own: &[u8], all: &mut [u8]) {
        assert_eq!(all.len(), own.len() * self.size());
        // SAFETY: the communicator is alive, and the slices have these sizes.
        unsafe { clfftx_mpi_gather(self.0.handle, own.as_ptr(), own.len() as c_int, all.as_mut_ptr()) };
    }

    fn exchange(&self, source: &[u8], sent: &Runs, target: &mut [u8], received: &Runs) {
        let [sent, received] = [sent, received]
            .map(|runs| CRuns(runs.counts.as_ptr(), runs.offsets.as_ptr(), runs.lengths.as_ptr()));
        // SAFETY: the communicator is alive, there is a count for each rank, and the runs lie within the slices.
        unsafe {
            clfftx_mpi_exchange(
                self.0.handle,
                self.0.size,
                source.as_ptr(),
                &sent,
                target.as_mut_ptr(),
                &received,
            )
        };
    }
}

impl Drop for Duplicate {
    fn drop(&mut self) {
        if self.is_running() {
            // SAFETY: this is the one release of the communicator that `self` owns.
            unsafe { clfftx_mpi_free(self.0.handle) };
        }
    }
}
