//! A read that nobody waits for.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use opencl3::types::CL_NON_BLOCKING;

use super::commands::Queue;
use super::objects::{Buffer, Event, Handle};
use crate::error::Result;

pub struct PendingWord {
    /// The driver writes here until the event is over. It is leaked if this goes sooner.
    word: ManuallyDrop<Option<Box<AtomicU32>>>,
    event: Event,
}

impl Queue {
    pub fn read_word_later(
        self,
        buffer: &Buffer,
        index: usize,
        after: Option<&Event>,
    ) -> Result<PendingWord> {
        let (word, mut event) = (Box::new(AtomicU32::new(0)), null_mut());
        let (count, after) = after.map_or((0, null()), |event| (1, std::ptr::from_ref(&event.0 .0)));
        let (queue, buffer, target) = (self.0 .0, buffer.0 .0, word.as_ptr().cast());
        checked!(clEnqueueReadBuffer(
            queue,
            buffer,
            CL_NON_BLOCKING,
            4 * index,
            4,
            target,
            count,
            after,
            &mut event
        ))?;
        Ok(PendingWord { word: ManuallyDrop::new(Some(word)), event: Event(Handle(event)) })
    }
}

impl PendingWord {
    pub fn is_over(&self) -> bool {
        self.value().is_some() || self.event.has_failed().unwrap_or(false)
    }

    /// `None` unless the read has succeeded.
    pub fn value(&self) -> Option<u32> {
        let word = self.word.as_ref().filter(|_| self.event.is_complete().unwrap_or(false));
        word.map(|word| word.load(Ordering::Acquire))
    }
}

impl Drop for PendingWord {
    fn drop(&mut self) {
        if self.is_over() {
            *self.word = None;
        }
    }
}
