//! The form of one kernel: its groups, its tile and the passes that share it.

pub mod coalesce;
pub mod geometry;
pub mod scratch;
pub mod tile;
pub mod trail;
pub mod twiddle;
