//! The short way for an enqueue that repeats the last one, of a plan that is one launch without buffers of its own.
//!
//! Such a launch takes a few microseconds, so checking and binding everything anew would show in its time.

use super::cl::{self, Context, Handle};
use super::request::Request;
use crate::problem::buffers::{Planes, Region};
use crate::problem::{Direction, Role, Sides};

/// An enqueue that succeeded. The plan forgets it when anything else that it depended on changes.
pub struct Repeat {
    pub direction: Direction,
    pub offsets: Sides<u64>,
    pub buffers: Planes<Handle>,
    pub regions: Planes<Region>,
    /// Among the plan's executables.
    pub position: usize,
}

impl Repeat {
    /// The driver is still asked about each buffer, since an equal handle may by now be another one.
    #[inline(always)]
    pub fn matches(&self, request: &Request, context: &Context) -> bool {
        let side_is_unchanged = |role| {
            let mut planes = self.buffers[role].iter().zip(&self.regions[role]);
            planes
                .all(|(&buffer, region)| buffer == Handle::NULL || cl::is_unchanged(buffer, context, region))
        };
        request.direction == self.direction
            && !request.has_segments()
            && request.offsets == self.offsets
            && request.buffers == self.buffers
            && side_is_unchanged(Role::Input)
            && (self.buffers[Role::Output] == self.buffers[Role::Input] || side_is_unchanged(Role::Output))
    }
}
