//! Threads that help others with their copies during one call. Several fill one piece of pinned memory, so the
//! driver gets few, long transfers.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use crate::runtime::lock::lock;

/// A thread looks out this long before it sleeps, since waking it can take longer than a task.
const WATCH: Duration = Duration::from_millis(2);

/// Works until no item is left. Helpers hold the lock while they call it.
type Task = RwLock<Option<&'static (dyn Fn() + Sync)>>;

#[derive(Default)]
struct Board {
    tasks: VecDeque<Arc<Task>>,
    is_closed: bool,
}

impl Board {
    fn is_quiet(&self) -> bool {
        self.tasks.is_empty() && !self.is_closed
    }
}

#[derive(Default)]
pub struct Crew {
    board: Mutex<Board>,
    /// The board is not quiet. Helpers watch this without taking its lock.
    has_news: AtomicBool,
    news: Condvar,
}

/// Runs on every way out, a panic's too.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl Crew {
    /// The helpers end with `lead`. Those that cannot be started leave their work to the others.
    pub fn with<T>(helpers: usize, lead: impl FnOnce(&Self) -> T) -> T {
        let crew = Self::default();
        thread::scope(|scope| {
            let _close = Finally(|| crew.post(|board| board.is_closed = true));
            crew.hire(scope, helpers);
            lead(&crew)
        })
    }

    /// Each new helper starts two more, so the caller waits for one start only.
    fn hire<'a>(&'a self, scope: &'a Scope<'a, '_>, count: usize) {
        let Some(rest) = count.checked_sub(1) else { return };
        drop(thread::Builder::new().spawn_scoped(scope, move || {
            self.hire(scope, rest.div_ceil(2));
            self.hire(scope, rest / 2);
            self.serve();
        }));
    }

    fn change(&self, change: impl FnOnce(&mut Board)) {
        let mut board = lock(&self.board);
        change(&mut board);
        self.has_news.store(!board.is_quiet(), Ordering::Relaxed);
    }

    fn post(&self, change: impl FnOnce(&mut Board)) {
        self.change(change);
        self.news.notify_all();
    }

    fn withdraw(&self, task: &Arc<Task>) {
        self.change(|board| board.tasks.retain(|other| !Arc::ptr_eq(other, task)));
    }

    /// The oldest, or `None` at the end.
    fn next_task(&self) -> Option<Arc<Task>> {
        let start = Instant::now();
        loop {
            let is_tired = start.elapsed() >= WATCH;
            if is_tired || self.has_news.load(Ordering::Relaxed) {
                let board = self.news.wait_while(lock(&self.board), |board| is_tired && board.is_quiet());
                let board = board.unwrap_or_else(PoisonError::into_inner);
                if !board.is_quiet() {
                    return board.tasks.front().cloned();
                }
            }
            thread::yield_now();
        }
    }

    fn serve(&self) {
        while let Some(task) = self.next_task() {
            task.read().unwrap_or_else(PoisonError::into_inner).iter().for_each(|work| work());
            self.withdraw(&task);
        }
    }

    /// Shares the items with the helpers that are free, and returns when all are done.
    pub fn for_each<T>(&self, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        // A helper that took the only item would leave the caller idle.
        if items.size_hint().1 == Some(1) {
            return items.for_each(work);
        }
        let items = Mutex::new(items);
        let drain = || std::iter::from_fn(|| lock(&items).next()).for_each(&work);
        // SAFETY: helpers use the reference only while they hold the task's lock. `_end` takes it out under that lock,
        // before `drain` and what it borrows are gone.
        let lent = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(&drain) };
        let task = Arc::new(RwLock::new(Some(lent)));
        let _end = Finally(|| {
            self.withdraw(&task);
            let start = Instant::now();
            while task.try_write().is_err() && start.elapsed() < WATCH {
                thread::yield_now();
            }
            *task.write().unwrap_or_else(PoisonError::into_inner) = None;
        });
        self.post(|board| board.tasks.push_back(task.clone()));
        drain();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::threads::Threads;
    use std::sync::Barrier;

    #[test]
    fn every_item_of_every_leader_is_done_once_by_the_return() {
        for helpers in [0, 1, 6] {
            Crew::with(helpers, |crew| {
                Threads(3).for_each(0..300, |length| {
                    let mut counts = vec![0; length];
                    crew.for_each(counts.chunks_mut(7), |part| {
                        thread::yield_now();
                        part.iter_mut().for_each(|count| *count += 1);
                    });
                    assert_eq!(counts, vec![1; length]);
                });
            });
        }
    }

    #[test]
    fn all_helpers_take_part_and_a_panic_of_any_reaches_the_caller() {
        let leader = thread::current().id();
        for leader_fails in [false, true] {
            let (all, met) = (Barrier::new(5), Mutex::new(0));
            let work = |_| {
                all.wait();
                *lock(&met) += 1;
                assert_ne!(thread::current().id() == leader, leader_fails, "as the test asks");
            };
            assert!(std::panic::catch_unwind(|| Crew::with(4, |crew| crew.for_each(0..5, work))).is_err());
            assert_eq!(*lock(&met), 5);
        }
    }
}
