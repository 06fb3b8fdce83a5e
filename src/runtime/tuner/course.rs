//! The plans of one problem that have been run, each once, with their times.

use std::time::Duration;

use crate::error::{ensure, Error, Result, Status};
use crate::log::LogLevel;
use crate::problem::{Problem, Role, Usage};
use crate::runtime::executable::Executable;
use crate::runtime::site::Site;
use crate::runtime::trial::{Digest, Rig};
use crate::runtime::verdict::{Finding, Verdict};
use crate::runtime::verify::tolerance_between_kernels;
use crate::schedule::filling_batch;

/// A larger batch is timed in part. This is far beyond any cache.
const MOST_TIMED_BYTES: u64 = 512 << 20;
/// Two sides and scratch must fit beside the caller's own data.
const MEMORY_PART: u64 = 8;
/// The runner that a process would have got before.
pub const INCUMBENT: usize = 0;

struct Runner {
    executable: Executable,
    /// Of the whole batch. `None` if it has failed or is wrong.
    time: Option<Duration>,
    is_checked: bool,
}

/// The problem at one batch.
struct Track {
    problem: Problem,
    /// Made when needed, since the courses of a device would not fit it together.
    rig: Option<Rig>,
    /// The incumbent's result, made for the first check.
    expected: Option<Digest>,
}

impl Track {
    fn new(problem: Problem) -> Self {
        Self { problem, rig: None, expected: None }
    }

    fn rig(&mut self, site: &Site, usage: Usage) -> Result<&mut Rig> {
        let rig = self.rig.take().map_or_else(|| Rig::new(site, &self.problem, usage), Ok)?;
        Ok(self.rig.insert(rig))
    }
}

pub struct Course {
    /// With stand-ins for a user's code.
    pub problem: Problem,
    pub usage: Usage,
    timed: Track,
    /// Reading a whole result takes longer than building its kernels, so most are checked on this one.
    short: Track,
    runners: Vec<Runner>,
    pub wrong: usize,
    site: Site,
}

impl Course {
    /// The `incumbent` has been verified.
    pub fn new(site: &Site, problem: Problem, incumbent: Executable) -> Result<Self> {
        let Finding { verdict, words, .. } = &incumbent.finding;
        ensure!(*verdict != Verdict::Unchecked, MEM_OBJECT_ALLOCATION_FAILURE, "it is not verified: {words}");
        let (batch, room) =
            (problem.batch.count, MOST_TIMED_BYTES.min(site.device.memory_bytes / MEMORY_PART));
        let bytes = Role::BOTH.map(|role| problem.known_bytes(role)).into_iter().max().unwrap_or(0);
        // A callback may need its groups filled, and a batch of columns spans the same memory however short it is.
        let part = problem.with_batch(batch.div_ceil(bytes.div_ceil(room).max(1)))?;
        let may_divide = !problem.has_callback() && part.known_bytes(Role::Input) <= 2 * room;
        let short = if may_divide { filling_batch(&part, u64::MAX) } else { batch };
        let mut course = Self {
            short: Track::new(problem.with_batch(short)?),
            timed: Track::new(if may_divide { part } else { problem.clone() }),
            problem,
            usage: incumbent.usage,
            wrong: incumbent.rejected,
            runners: vec![Runner { executable: incumbent, time: None, is_checked: true }],
            site: site.clone(),
        };
        course.runners[INCUMBENT].time = Some(course.measure(INCUMBENT)?);
        Ok(course)
    }

    pub fn tried(&self) -> usize {
        self.runners.len() + self.runners[INCUMBENT].executable.rejected
    }

    pub fn time(&self, runner: usize) -> Option<Duration> {
        self.runners[runner].time
    }

    pub fn choices(&self, runner: usize) -> String {
        self.runners[runner].executable.schedule.choices()
    }

    pub fn trails(&self, runner: usize) -> bool {
        self.runners[runner].executable.counter_bytes > 0
    }

    pub fn rest(&mut self) {
        (self.timed.rig, self.short.rig) = (None, None);
    }

    /// Times the executable, unless a runner has the same kernels, and gives its number. Fails only if the device does.
    pub fn enter(&mut self, executable: Executable) -> Result<usize> {
        let is_twin = |runner: &Runner| {
            runner.executable.schedule.kernels == executable.schedule.kernels
                && runner.executable.launches == executable.launches
        };
        if let Some(twin) = self.runners.iter().position(is_twin) {
            return Ok(twin);
        }
        let number = self.runners.len();
        self.runners.push(Runner { executable, time: None, is_checked: false });
        let time = self.measure(number);
        self.runners[number].time = self.survive(number, time)?;
        Ok(number)
    }

    /// Times runners again, in turns, since the first time of the one that seems fastest is likely a lucky one.
    pub fn time_again(&mut self, runners: &[usize], turns: usize) -> Result<()> {
        for turn in 0..turns {
            for &number in runners {
                let Some(earlier) = self.time(number) else { continue };
                let time = self.measure(number);
                self.runners[number].time =
                    self.survive(number, time)?.map(|now| if turn == 0 { now } else { now.min(earlier) });
            }
        }
        Ok(())
    }

    /// Compares a runner's result with the incumbent's. A wrong one loses its time.
    pub fn is_right(&mut self, number: usize) -> Result<bool> {
        if !self.runners[number].is_checked && self.time(number).is_some() {
            self.runners[number].is_checked = true;
            let compared = self.compare(number);
            if self.survive(number, compared)?.is_none() {
                self.runners[number].time = None;
            }
        }
        Ok(self.time(number).is_some())
    }

    /// Passes that trail each other are checked as they were timed, since their faults depend on the load.
    fn compare(&mut self, number: usize) -> Result<()> {
        let is_shorter = self.short.problem.batch.count < self.timed.problem.batch.count;
        let track = if is_shorter && !self.trails(number) { &mut self.short } else { &mut self.timed };
        let (known, tolerance) = (track.expected.take(), tolerance_between_kernels(&self.problem));
        let rig = track.rig(&self.site, self.usage)?;
        let expected = known.map_or_else(|| rig.result(&mut self.runners[INCUMBENT].executable, 0), Ok)?;
        let compared = rig.shifts().iter().try_for_each(|&shift| {
            let flaw = rig.result(&mut self.runners[number].executable, shift)?.flaw(&expected, tolerance);
            flaw.map_or(Ok(()), |flaw| Err(Error::new(Status::WRONG_RESULT, flaw)))
        });
        track.expected = Some(expected);
        compared
    }

    fn measure(&mut self, number: usize) -> Result<Duration> {
        let time = self.timed.rig(&self.site, self.usage)?.time(&mut self.runners[number].executable)?;
        Ok(time.mul_f64(self.problem.batch.count as f64 / self.timed.problem.batch.count as f64))
    }

    /// A plan that is wrong, refused or too large only drops out.
    fn survive<T>(&mut self, number: usize, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error)
                if error.is_refusal
                    || [Status::WRONG_RESULT, Status::MEM_OBJECT_ALLOCATION_FAILURE]
                        .contains(&error.status) =>
            {
                self.wrong += usize::from(error.status == Status::WRONG_RESULT);
                self.site.log(LogLevel::Summary, || format!("dropping `{}`: {error}", self.choices(number)));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}
