//! What the MPI library and the Python package build on. Only `Settings` is stable, as `clfftx_mpi::Settings`.

pub use crate::api::ranks::{refusal, Arrays, Collectives, Part, Place, RankPlan, Runs, Settings};
pub use crate::runtime::cl::Handle;
