//! One call's clock, observer, threads and file.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use super::report::{Progress, Tuned};
use crate::device::Adjustments;
use crate::error::{failure, Result};
use crate::runtime::build::COMPILER_STACK_BYTES;
use crate::runtime::host_memory::has_room_for_builds;
use crate::runtime::lock::lock;
use crate::runtime::options::Options;
use crate::runtime::site::Site;
use crate::runtime::stored::{store, Entry, Owner, Planned};

const MOST_THREADS: usize = 16;

pub type Observer<'a> = &'a mut dyn FnMut(&Progress) -> ControlFlow<()>;

pub struct Effort<'a> {
    pub site: Site,
    /// Builds that may run side by side.
    pub threads: usize,
    path: PathBuf,
    observer: Observer<'a>,
    start: Instant,
    limit: Option<Duration>,
    is_stopped: bool,
    fraction: f64,
    pub results: Vec<Tuned>,
}

impl<'a> Effort<'a> {
    /// Fails at once if the results could not be stored.
    pub fn new(site: Site, limit: Option<Duration>, observer: Observer<'a>) -> Result<Self> {
        let nowhere = || {
            failure!(INVALID_OPERATION, "there is no tuning file to store results in; see CLFFTX_TUNING_FILE")
        };
        let path = site.options.tuning_file.clone().ok_or_else(nowhere)?;
        store(&path, None)?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let threads =
            (2..=cores).rfind(|&count| site.target.quirks().builds_may_overlap && has_room_for_builds(count));
        // The losers' kernels are nothing to keep.
        let options = Options {
            cache_folder: None,
            dump_folder: None,
            record_file: None,
            verify: true,
            ..site.options
        };
        Ok(Self {
            site: Site { options, ..site },
            threads: threads.unwrap_or(1),
            path,
            observer,
            start: Instant::now(),
            limit,
            is_stopped: false,
            fraction: 0.0,
            results: vec![],
        })
    }

    /// The part of the time limit that has passed; 0 without one.
    pub fn spent(&self) -> f64 {
        self.limit
            .map_or(0.0, |limit| self.start.elapsed().div_duration_f64(limit.max(Duration::from_nanos(1))))
    }

    /// Tells the observer that `done` of the work is. False once it has said stop, or `until` of the limit is spent.
    pub fn may_go_on(&mut self, subject: &str, done: f64, until: f64) -> bool {
        self.fraction = self.fraction.max(done).max(self.spent()).min(1.0);
        self.is_stopped |=
            (self.observer)(&Progress { fraction: self.fraction, subject, result: None }).is_break();
        !self.is_stopped && self.spent() < until
    }

    pub fn store(&self, adjustments: Adjustments, plan: Option<Planned>, tuned: &Tuned) -> Result<()> {
        store(&self.path, Some((&Entry { owner: Owner::of(&self.site), adjustments, plan }, &tuned.note())))
    }

    pub fn report(&mut self, tuned: Tuned, done: f64) {
        self.fraction = self.fraction.max(done);
        let progress = Progress { fraction: self.fraction, subject: &tuned.subject, result: Some(&tuned) };
        self.is_stopped |= (self.observer)(&progress).is_break();
        self.results.push(tuned);
    }
}

/// Works through the items on up to so many threads, and keeps their order.
pub fn in_parallel<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (waiting, results) = (Mutex::new(items.iter().enumerate()), Mutex::new(vec![]));
    let next = || lock(&waiting).next();
    let worker = || {
        while let Some((at, item)) = next() {
            let result = work(item);
            lock(&results).push((at, result));
        }
    };
    thread::scope(|scope| {
        let start =
            |_| thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, worker).ok();
        if (0..threads.min(items.len())).filter_map(start).count() == 0 {
            worker();
        }
    });
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
