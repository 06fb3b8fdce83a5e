//! The plans of one problem that have been run, each once, with their times.

use std::time::Duration;

use crate::error::{Error, Result, Status};
use crate::log::LogLevel;
use crate::problem::{Problem, Role, Usage};
use crate::runtime::executable::Executable;
use crate::runtime::site::Site;
use crate::runtime::trial::{Digest, Rig};
use crate::runtime::verify::tolerance_between_kernels;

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

pub struct Course {
    /// With stand-ins for a user's code.
    pub problem: Problem,
    pub usage: Usage,
    timed: Problem,
    /// The incumbent's result, made for the first check.
    expected: Option<Digest>,
    runners: Vec<Runner>,
    /// Made when needed, since the courses of a device would not fit it together.
    rig: Option<Rig>,
    pub wrong: usize,
    site: Site,
}

impl Course {
    /// The `incumbent` has been verified.
    pub fn new(site: &Site, problem: Problem, incumbent: Executable) -> Result<Self> {
        let (batch, room) =
            (problem.batch.count, MOST_TIMED_BYTES.min(site.device.memory_bytes / MEMORY_PART));
        let bytes = Role::BOTH.map(|role| problem.known_bytes(role)).into_iter().max().unwrap_or(0);
        // A callback may need its groups filled, and a batch of columns spans the same memory however short it is.
        let part = problem.with_batch(batch.div_ceil(bytes.div_ceil(room).max(1)))?;
        let may_divide = !problem.has_callback() && part.known_bytes(Role::Input) <= 2 * room;
        let mut course = Self {
            timed: if may_divide { part } else { problem.clone() },
            problem,
            usage: incumbent.usage,
            expected: None,
            runners: vec![Runner { executable: incumbent, time: None, is_checked: true }],
            rig: None,
            wrong: 0,
            site: site.clone(),
        };
        course.runners[INCUMBENT].time = Some(course.measure(INCUMBENT)?);
        Ok(course)
    }

    pub fn tried(&self) -> usize {
        self.runners.len()
    }

    pub fn time(&self, runner: usize) -> Option<Duration> {
        self.runners[runner].time
    }

    pub fn choices(&self, runner: usize) -> String {
        self.runners[runner].executable.schedule.choices()
    }

    pub fn rest(&mut self) {
        self.rig = None;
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

    /// Compares a runner's whole result with the incumbent's. A wrong one loses its time.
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

    fn compare(&mut self, number: usize) -> Result<()> {
        let rig = rig(&mut self.rig, &self.site, &self.timed, self.usage)?;
        let expected = match self.expected.take() {
            Some(expected) => expected,
            None => rig.result(&mut self.runners[INCUMBENT].executable, 0)?,
        };
        let expected = self.expected.insert(expected);
        for &shift in rig.shifts() {
            let result = rig.result(&mut self.runners[number].executable, shift)?;
            if let Some(flaw) = result.flaw(expected, tolerance_between_kernels(&self.timed)) {
                return Err(Error::new(Status::WRONG_RESULT, flaw));
            }
        }
        Ok(())
    }

    fn measure(&mut self, number: usize) -> Result<Duration> {
        let time = rig(&mut self.rig, &self.site, &self.timed, self.usage)?
            .time(&mut self.runners[number].executable)?;
        Ok(time.mul_f64(self.problem.batch.count as f64 / self.timed.batch.count as f64))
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

fn rig<'a>(kept: &'a mut Option<Rig>, site: &Site, problem: &Problem, usage: Usage) -> Result<&'a mut Rig> {
    let rig = kept.take().map_or_else(|| Rig::new(site, problem, usage), Ok)?;
    Ok(kept.insert(rig))
}
