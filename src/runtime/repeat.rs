//! The short way for an enqueue that repeats the last one, of a plan that is one launch without buffers of its own.
//!
//! Such a launch takes a few microseconds, so checking and binding everything anew would show in its time.

use super::cl::{self, Context, Handle};
use super::enqueue::Request;
use crate::settings::{Role, Sides};
use crate::validate::buffers::{Planes, Region};

/// An enqueue that succeeded. A change to anything else that it depended on unbakes the plan.
pub struct Repeat {
    pub direction: i32,
    pub offsets: Sides<u64>,
    pub buffers: Planes<Handle>,
    pub regions: Planes<Region>,
    /// The entries of the caller's arrays that were read.
    pub planes: Sides<usize>,
    /// In `Baked::executables`.
    pub position: usize,
}

impl Repeat {
    /// The driver is still asked about each buffer, since an equal handle may by now be another one.
    pub fn matches(&self, request: &Request, context: &Context) -> bool {
        let is_same = |role, plane| {
            let handle = self.buffers[role][plane];
            matches!((request.buffer)(role, plane), Ok(given) if given == handle)
                && cl::is_unchanged(handle, context, &self.regions[role][plane])
        };
        let side_is_same = |role| (0..self.planes[role]).all(|plane| is_same(role, plane));
        request.direction == self.direction
            && request.offsets == self.offsets
            && side_is_same(Role::Input)
            && side_is_same(Role::Output)
    }
}
