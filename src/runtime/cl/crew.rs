//! Threads that help others with their copies during one call. Several fill one piece of pinned memory, so the
//! driver gets few, long transfers.

use std::collections::VecDeque;
use std::sync::atomic::{fence, AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use crate::runtime::lock::lock;
use crate::runtime::polling::until;

/// A thread looks out this long before it sleeps, since waking it can take longer than a task.
const WATCH: Duration = Duration::from_millis(2);

/// How often a thread tries the board's lock before it sleeps there. All helpers want it at once when tasks come, and
/// sleepers are woken one after another, which takes longer than the tasks.
const TRIES: usize = 5000;

type Work = &'static (dyn Fn(usize) + Sync);

/// One call of some work, whose owner waits until no task shares it.
struct Task(Arc<Work>, usize);

#[derive(Default)]
pub struct Crew {
    board: Mutex<VecDeque<Task>>,
    /// Helpers watch these two without the board's lock. They change only under it.
    has_tasks: AtomicBool,
    is_closed: AtomicBool,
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
            let _close = Finally(|| crew.post(|_| crew.is_closed.store(true, Ordering::Relaxed)));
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

    /// Gives up as soon as `is_wanted` is false.
    fn board(&self, is_wanted: impl Fn() -> bool) -> Option<MutexGuard<'_, VecDeque<Task>>> {
        let mut tries = (0..TRIES).take_while(|_| is_wanted()).inspect(|_| std::hint::spin_loop());
        tries.find_map(|_| self.board.try_lock().ok()).or_else(|| is_wanted().then(|| lock(&self.board)))
    }

    fn post(&self, change: impl FnOnce(&mut VecDeque<Task>)) {
        if let Some(mut board) = self.board(|| true) {
            change(&mut board);
            self.has_tasks.store(!board.is_empty(), Ordering::Relaxed);
        }
        self.news.notify_all();
    }

    /// Does the next task, and tells whether there was one.
    pub fn help(&self) -> bool {
        let task = self.board(|| self.has_tasks.load(Ordering::Relaxed)).and_then(|mut board| {
            self.has_tasks.store(board.len() > 1, Ordering::Relaxed);
            board.pop_front()
        });
        task.map(|Task(work, number)| work(number)).is_some()
    }

    fn serve(&self) {
        let is_open = || !self.is_closed.load(Ordering::Relaxed);
        let mut last_busy = Instant::now();
        while is_open() {
            if self.help() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() < WATCH {
                thread::yield_now();
            } else {
                drop(self.news.wait_while(lock(&self.board), |board| board.is_empty() && is_open()));
                last_busy = Instant::now();
            }
        }
    }

    /// Ends when all items are done. Without helpers, that takes calls of `help`.
    ///
    /// This future, and any that awaits it, may be dropped but never leaked: the helpers use what it borrows.
    pub async fn for_each<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        self.share(items, work, VecDeque::push_back).await;
    }

    /// As `for_each`, ahead of the tasks that are waiting.
    pub async fn for_each_first<T: Send>(&self, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        self.share(items, work, VecDeque::push_front).await;
    }

    async fn share<T: Send>(
        &self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) + Sync,
        add: fn(&mut VecDeque<Task>, Task),
    ) {
        let items = Vec::from_iter(items.map(|item| Mutex::new(Some(item))));
        let work = |number: usize| lock(&items[number]).take().into_iter().for_each(&work);
        // SAFETY: only tasks hold the reference, and `_end` waits until none is left before `work` and what it borrows
        // are gone. The future is not leaked.
        let lent = Arc::new(unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), Work>(&work) });
        let is_done = || Arc::strong_count(&lent) == 1;
        let _end = Finally(|| {
            while !is_done() {
                self.post(|board| board.retain(|task| !Arc::ptr_eq(&task.0, &lent)));
                thread::yield_now();
            }
            // Pairs with the drop of each task, so that what it wrote is seen here.
            fence(Ordering::Acquire);
        });
        self.post(|board| (0..items.len()).for_each(|number| add(board, Task(lent.clone(), number))));
        until(is_done).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::threads::Threads;
    use crate::runtime::polling::run;
    use std::future::Future;
    use std::sync::Barrier;
    use std::task::{Context, Waker};

    fn for_each<T: Send>(crew: &Crew, items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        run(crew.for_each(items, work), || {
            crew.help();
            thread::yield_now();
        });
    }

    #[test]
    fn work_that_is_given_up_is_no_longer_offered() {
        Crew::with(0, |crew| {
            let done = Mutex::new(vec![]);
            let mut job = Box::pin(crew.for_each(0..5, |item| lock(&done).push(item)));
            assert!(job.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            assert!(crew.help());
            drop(job);
            assert!(!crew.help());
            assert_eq!(*lock(&done), [0]);
        });
    }

    #[test]
    fn sleeping_helpers_wake_for_tasks_and_for_the_end() {
        Crew::with(3, |crew| {
            let all = Barrier::new(4);
            thread::sleep(10 * WATCH);
            for_each(crew, 0..4, |_| _ = all.wait());
            thread::sleep(10 * WATCH);
            assert!(!crew.help());
        });
    }

    #[test]
    fn every_item_of_every_leader_is_done_once_by_the_return() {
        for helpers in [0, 1, 6] {
            Crew::with(helpers, |crew| {
                Threads(3).for_each(0..300, |length| {
                    let mut counts = vec![0; length];
                    for_each(crew, counts.chunks_mut(7), |part| {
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
            assert!(std::panic::catch_unwind(|| Crew::with(4, |crew| for_each(crew, 0..5, work))).is_err());
            assert_eq!(*lock(&met), 5);
        }
    }
}
