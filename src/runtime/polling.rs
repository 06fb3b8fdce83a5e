//! Lets one thread run several jobs that wait for a driver. Nothing wakes a job: each is asked in turn.
//!
//! A thread for each job would keep a core spinning in the driver, and those cores are needed for copies.

use std::cell::Cell;
use std::future::{poll_fn, Future};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::error::Result;

/// Calls `pause` whenever the job has to wait.
pub fn run<T>(job: impl Future<Output = T>, mut pause: impl FnMut()) -> T {
    let mut job = pin!(job);
    loop {
        match job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return result,
            Poll::Pending => pause(),
        }
    }
}

pub async fn until(mut is_over: impl FnMut() -> bool) {
    poll_fn(|_| if is_over() { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// Gives the first failure, but only when all have ended, so that none leaves a command under way.
pub async fn together(jobs: impl Iterator<Item = impl Future<Output = Result<()>>>) -> Result<()> {
    let (mut jobs, mut failure) = (Vec::from_iter(jobs.map(Box::pin)), None);
    until(|| {
        jobs.retain_mut(|job| match job.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => {
                failure = failure.take().or(outcome.err());
                false
            }
            Poll::Pending => true,
        });
        jobs.is_empty()
    })
    .await;
    failure.map_or(Ok(()), Err)
}

/// Lets only so many jobs do something at once, in the order in which they ask.
pub struct Gate {
    asked: Cell<u64>,
    admitted: Cell<u64>,
}

impl Gate {
    pub fn new(width: u64) -> Self {
        Self { asked: Cell::new(0), admitted: Cell::new(width) }
    }

    pub async fn pass<T>(&self, job: impl Future<Output = T>) -> T {
        let ticket = self.asked.replace(self.asked.get() + 1);
        until(|| ticket < self.admitted.get()).await;
        let result = job.await;
        self.admitted.update(|admitted| admitted + 1);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::failure;
    use std::cell::RefCell;

    #[test]
    fn a_gate_admits_in_order_and_a_failure_ends_no_other_job() {
        let (gate, clock, log) = (Gate::new(2), Cell::new(0), RefCell::new(vec![]));
        let job = async |(number, ticks): (usize, u32)| {
            let start = clock.get();
            until(|| clock.get() == start + ticks).await;
            log.borrow_mut().push((number, start));
            match number {
                1 | 2 => Err(failure!(BUGCHECK, "job {number}")),
                _ => Ok(()),
            }
        };
        let jobs = [5, 1, 2, 4].into_iter().enumerate().map(|each| gate.pass(job(each)));
        let outcome = run(together(jobs), || clock.update(|tick| tick + 1));
        assert_eq!(*log.borrow(), [(1, 0), (2, 1), (0, 0), (3, 3)]);
        assert!(outcome.unwrap_err().to_string().contains("job 1"));
    }
}
