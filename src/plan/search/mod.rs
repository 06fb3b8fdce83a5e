//! Every decision of a plan.

pub mod candidate;
pub mod chooser;
pub mod descent;
pub mod sizing;
pub mod variants;
