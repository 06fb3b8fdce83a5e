//! What one enqueue is given, and what it gives back.

use super::cl::{Event, Handle};
use crate::problem::buffers::Planes;
use crate::problem::{Direction, Sides};

pub struct Request<'a> {
    pub direction: Direction,
    /// The planes that a side lacks are null.
    pub buffers: Planes<Handle>,
    /// Of each side, the segments after the first.
    pub further: Sides<&'a [Handle]>,
    pub offsets: Sides<u64>,
    pub temporary: Option<Handle>,
    pub wait_list: &'a [Handle],
    pub wanted: Wanted,
}

impl Request<'_> {
    #[inline(always)]
    pub fn has_segments(&self) -> bool {
        self.further.0.iter().any(|further| !further.is_empty())
    }
}

/// The launches whose events the caller asks for. Each event adds to the time of a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Nothing,
    Last,
    FirstAndLast,
}

/// Those that were wanted.
#[derive(Default)]
pub struct Events {
    pub first: Option<Event>,
    pub last: Option<Event>,
}
