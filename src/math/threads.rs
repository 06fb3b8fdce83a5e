//! Shares out work among threads that end with it. A pool would outlive the call, in a process that is not ours.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

/// How many may work at once, the caller's included.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

impl Threads {
    pub const ONE: Self = Self(1);

    /// The part of `count` that falls to each.
    pub fn share(self, count: usize) -> usize {
        count.div_ceil(self.0)
    }

    /// A thread that cannot be started leaves its items to the others.
    pub fn for_each<T>(self, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let items = Mutex::new(items);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = || std::iter::from_fn(next).for_each(&work);
        thread::scope(|scope| {
            (1..self.0).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, drain)));
            drain();
        });
    }

    /// As `for_each`, but no item is begun after a failure.
    pub fn try_for_each<T, E: Send + Sync>(
        self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let failure = OnceLock::new();
        self.for_each(items.take_while(|_| failure.get().is_none()), |item| {
            drop(work(item).map_err(|error| failure.set(error)));
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}
