//! Finds out, without ever waiting, that a wait between trailing passes ran out.
//!
//! A kernel on standard atomics cannot fail its launch. It stores NaN and sets a word among its counters, which stays
//! set. That word is read behind some of the transforms, and looked at before a later one.

use std::time::{Duration, Instant};

use super::cl::{Buffer, Event, PendingWord, Queue};
use crate::schedule::ALARM_WORD;

/// A read takes about as long as a launch, so not every transform gets one.
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Alarm {
    pending: Vec<PendingWord>,
    last_read: Option<Instant>,
}

impl Alarm {
    /// For use once a transform is queued. A read that fails is left to a later one.
    pub fn watch(&mut self, queue: Queue, counters: &Buffer, after: Option<&Event>) {
        if self.last_read.is_none_or(|last| self.pending.is_empty() && last.elapsed() > PAUSE) {
            self.pending.extend(queue.read_word_later(counters, ALARM_WORD, after).ok());
            self.last_read = Some(Instant::now());
        }
    }

    pub fn skip_pause(&mut self) {
        self.last_read = None;
    }

    pub fn has_rung(&mut self) -> bool {
        let over = self.pending.extract_if(.., |read| read.is_over());
        over.filter(|read| read.value().is_some_and(|word| word != 0)).count() > 0
    }
}
