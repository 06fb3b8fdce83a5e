//! What the MPI library builds on. It is no part of the stable interface.

pub use crate::api::ranks::{refusal, Arrays, Collectives, Part, Place, RankPlan, Runs, Settings};
pub use crate::api::{Ends, Steps};
pub use crate::runtime::cl::{copy_rect, marker, Event, Handle, OwnQueue, Pinned};
pub use crate::split::{Piece, Rect, Split, Step, Store};
