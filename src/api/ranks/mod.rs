//! A transform whose parts are the processes of a parallel job. It knows no MPI: the MPI library and the Python
//! package each bring their [`Collectives`].

mod engine;
mod mapped;
mod part;
mod pinned;
mod plan;
mod runs;
mod schedule;
mod stage;
mod team;

pub use engine::Arrays;
pub use part::{Part, Place, Settings};
pub use plan::RankPlan;
pub use runs::Runs;
pub use team::{refusal, Collectives};
