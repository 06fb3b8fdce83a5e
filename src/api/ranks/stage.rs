//! One exchange while it runs.

use super::schedule::Exchange;
use super::team::Team;
use crate::error::Result;
use crate::problem::Sides;
use crate::runtime::cl::{Event, Handle, OwnQueue};

/// For the transforms, and for what leaves and reaches the device meanwhile.
pub struct Queues {
    pub work: OwnQueue,
    pub down: OwnQueue,
    pub up: OwnQueue,
}

impl Queues {
    pub fn new(work: OwnQueue) -> Result<Self> {
        Ok(Self { down: OwnQueue::beside(work.handle())?, up: OwnQueue::beside(work.handle())?, work })
    }

    /// Waits for all three, also if one has failed.
    pub fn finish(&self) -> Result<()> {
        [&self.work, &self.down, &self.up].map(OwnQueue::finish).into_iter().collect()
    }
}

pub struct Stage<'a> {
    pub team: &'a Team<'a>,
    pub exchange: &'a Exchange,
    pub queues: &'a Queues,
    /// Where the pieces come from, and where they go.
    pub buffers: Sides<Handle>,
    /// Of each chunk's transform, all of which are queued.
    pub steps: &'a [Option<Event>],
}

impl Stage<'_> {
    pub fn step(&self, chunk: usize) -> Option<Handle> {
        self.steps[chunk].as_ref().map(Event::handle)
    }
}
