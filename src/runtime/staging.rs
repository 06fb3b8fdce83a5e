//! Carries data on the host to a device and back.

use super::cl::{Buffer, Handle, OwnQueue};
use super::context::Share;
use crate::error::Result;
use crate::problem::{Role, Sides};

/// A queue, and buffers that are kept for the next transform.
pub struct Staging {
    buffers: Sides<Option<(Buffer, usize)>>,
    queue: OwnQueue,
    shared: Share,
}

impl Staging {
    pub fn new(shared: Share, device: Handle) -> Result<Self> {
        Ok(Self { buffers: Sides::default(), queue: OwnQueue::in_order(&shared.context, device)?, shared })
    }

    pub fn queue(&self) -> Handle {
        self.queue.handle()
    }

    /// A buffer of exactly this size, so that the checks of an enqueue hold for the host's memory too.
    pub fn reserve(&mut self, role: Role, bytes: usize) -> Result<Handle> {
        let kept = self.buffers[role].take().filter(|(_, size)| *size == bytes).map(|(buffer, _)| buffer);
        let buffer = kept.map_or_else(|| Buffer::uninitialised(&self.shared.context, bytes as u64), Ok);
        let buffer = buffer.map_err(|error| error.about(role.pick("the input", "the output")))?;
        Ok(self.buffers[role].insert((buffer, bytes)).0.handle())
    }

    pub fn upload(&mut self, role: Role, bytes: &[u8]) -> Result<Handle> {
        let handle = self.reserve(role, bytes.len())?;
        self.buffers[role]
            .iter()
            .try_for_each(|(buffer, _)| self.queue.write_at(buffer, 0, bytes))
            .map(|()| handle)
    }

    pub fn download(&self, role: Role, bytes: &mut [u8]) -> Result<()> {
        self.buffers[role].iter().try_for_each(|(buffer, _)| self.queue.read_at(buffer, 0, bytes))
    }
}
