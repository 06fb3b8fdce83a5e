//! Fast Fourier transforms of an array that is spread over the ranks of an MPI job, on their OpenCL devices.
//!
//! ```no_run
//! use clfftx::{Complex, Precision, Transform};
//! use clfftx_mpi::{Mpi, Plan};
//!
//! let mpi = Mpi::init()?;
//! let world = mpi.world();
//! let transform = Transform::real_to_complex(Precision::Single, &[256, 256, 256]);
//! let (input, output) = &transform.boxes(&vec![1.0; world.size()])?[world.rank()];
//! let mut plan = Plan::new(world, &transform, input, output)?;
//!
//! let signal = vec![1f32; plan.input_len()];
//! let mut spectrum = vec![Complex::<f32>::ZERO; plan.output_len()];
//! plan.forward(&signal, &mut spectrum)?;
//! # Ok::<(), clfftx::Error>(())
//! ```
//!
//! The feature `system` links the MPI whose compiler is `mpicc`, or the one in `MPICC`. Without it the crate is empty.
#![cfg(feature = "system")]
#![warn(missing_docs)]

mod communicator;
#[cfg(feature = "c-api")]
mod ffi;
mod plan;

pub use clfftx::transport::Settings;
pub use communicator::{Communicator, Mpi};
pub use plan::Plan;

/// Those of clFFT.h.
mod status {
    pub const INVALID_ARG_VALUE: i32 = -50;
    pub const INVALID_OPERATION: i32 = -59;
}
