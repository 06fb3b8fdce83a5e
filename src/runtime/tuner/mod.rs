//! Tuning by measurement. `course` builds, checks and times the plans of one problem. `plans` finds the fastest for a
//! given problem, and `device` the description under which the planner does best on a spread of them.

mod course;
mod device;
mod effort;
mod plans;
mod report;

pub use device::tune_device;
pub use effort::Effort;
pub use plans::{tune_plans, Subject};
pub use report::{Progress, Tuned};
