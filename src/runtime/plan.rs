//! A problem on one device, with an executable for each usage met so far.

use std::sync::Arc;

use super::alarm::Alarm;
use super::attachment::Attachment;
use super::build::schedule;
use super::executable::{check_memory, Executable};
use super::pool::Pool;
use super::repeat::Repeat;
use super::site::Site;
use super::verdict::Verdict;
use super::{supply, verify};
use crate::device::Device;
use crate::error::{ensure, Result};
use crate::log::LogLevel;
use crate::problem::buffers::{spectra_warning, Attached};
use crate::problem::{Aliasing, Direction, Precision, Problem, Role, Transform, Usage};
use crate::schedule::{Schedule, Table};

/// Enough for every range of batches in both directions.
const MOST_RESTING: usize = 16;

/// What [`Plan::describe`](crate::Plan::describe) tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// Where the plan came from, whether it was verified, and its passes, memory traffic, tables and scratch.
    Passes,
    /// The generated OpenCL C.
    Kernels,
    /// What the planner uses of the device.
    Device,
}

pub struct Plan {
    pub problem: Problem,
    /// Forward and backward.
    pub(super) scales: [f64; 2],
    expected: Vec<Usage>,
    pub(super) attached: Attached<Attachment>,
    pub(super) executables: Vec<Executable>,
    /// Those for other batch counts, the longest unused first.
    resting: Vec<Executable>,
    pub(super) scratch: Pool,
    pub(super) counters: Pool,
    /// Watches the counters.
    pub(super) alarm: Alarm,
    pub(super) repeat: Option<Repeat>,
    /// The schedules by which the caller was last told the size of a temporary buffer, or would have been. A buffer
    /// that served a batch must serve a smaller one too, even if that gets other kernels.
    promised: Vec<Arc<Schedule>>,
    /// Last, so that the context is released after the objects in it.
    pub site: Site,
}

impl Plan {
    /// Builds nothing. `problem` is that of `transform`.
    pub fn new(site: Site, transform: &Transform, problem: Problem) -> Result<Self> {
        check_abilities(&problem, &site.device)?;
        Ok(Self {
            expected: expected_usages(transform, &problem),
            problem,
            scales: [Direction::Forward, Direction::Backward]
                .map(|direction| transform.applied_scale(direction)),
            attached: Attached::default(),
            executables: Vec::new(),
            resting: Vec::new(),
            scratch: Pool::of_scratch(),
            counters: Pool::of_counters(),
            alarm: Alarm::default(),
            repeat: None,
            promised: Vec::new(),
            site,
        })
    }

    /// Takes whatever still serves from a plan of the same context, which can make it again if it is used.
    pub fn inherit(&mut self, previous: &mut Self) {
        let (old, new) = (&previous.site, &self.site);
        if old.target.device != new.target.device
            || old.device != new.device
            || !previous.problem.equals_but_for_batch_count(&self.problem)
        {
            return;
        }
        previous.repeat = None;
        for mut executable in previous.resting.drain(..).chain(previous.executables.drain(..)) {
            let is_suited = executable.adapt(&self.problem);
            if is_suited { &mut self.executables } else { &mut self.resting }.push(executable);
        }
        self.resting.drain(..self.resting.len().saturating_sub(MOST_RESTING));
        std::mem::swap(&mut self.scratch, &mut previous.scratch);
        std::mem::swap(&mut self.counters, &mut previous.counters);
        std::mem::swap(&mut self.alarm, &mut previous.alarm);
        self.promised = previous.promised.clone();
    }

    pub fn attached(&self) -> &Attached<Attachment> {
        &self.attached
    }

    pub fn attached_mut(&mut self) -> &mut Attached<Attachment> {
        self.repeat = None;
        &mut self.attached
    }

    /// For use once the spectra are attached.
    pub fn warn_of_spectra(&self) {
        let spectra = self.attached.spectra.as_ref();
        if let Some(warning) = spectra.and_then(|spectra| spectra_warning(&self.problem, spectra.as_ref())) {
            self.site.log(LogLevel::Summary, || format!("warning: {warning}"));
        }
    }

    /// Frees what can be made again.
    pub fn release_resources(&mut self) {
        self.repeat = None;
        self.executables.clear();
        self.resting.clear();
        (self.scratch, self.counters) = (Pool::of_scratch(), Pool::of_counters());
    }

    /// The position in `executables` of the one for `usage`, which is built if it is missing.
    pub(super) fn prepare(&mut self, usage: Usage) -> Result<usize> {
        if let Some(position) = self.executables.iter().position(|executable| executable.usage == usage) {
            // It may come from a plan that was not verified, or only for a smaller batch.
            if self.site.options.verify && self.executables[position].finding.is_none() {
                self.repeat = None;
                let right = verify::right_one(&self.site, &self.problem, self.executables.remove(position))?;
                self.executables.insert(position, right);
            }
            return Ok(position);
        }
        check_device(&self.problem, &self.site.device)?;
        self.executables.push(supply::executable(&self.site, &self.problem, usage)?);
        Ok(self.executables.len() - 1)
    }

    /// Builds what ordinary buffers will need, and gives the forward executable's position.
    pub fn prepare_expected(&mut self) -> Result<usize> {
        let forward = self.prepare(self.expected[0])?;
        for at in 1..self.expected.len() {
            self.prepare(self.expected[at])?;
        }
        let counter_bytes = self.executables.iter().map(|executable| executable.counter_bytes).max();
        self.counters.reserve(&self.site.shared.context, counter_bytes.unwrap_or(0))?;
        Ok(forward)
    }

    /// The size of temporary buffer that the caller may count on for this batch.
    pub(super) fn promised_scratch(&mut self) -> Result<u64> {
        if self.promised.is_empty() || !self.promised.iter().all(|schedule| schedule.serves(&self.problem)) {
            self.promised = vec![schedule(&self.problem, self.expected[0], &self.site.device)?];
        }
        let sizes =
            self.promised.iter().map(|each| each.scratch_bytes_for_any_usage(self.problem.batch.count));
        // No caller can bring more than a buffer, so the plan then uses its own.
        Ok(sizes.max().filter(|&bytes| bytes <= self.site.device.segment_bytes()).unwrap_or(0))
    }

    /// The tables and the scratch that the estimate's plan would hold. It builds nothing.
    pub fn held_bytes(&self, aliasing: Aliasing) -> Result<u64> {
        let (batch, device) = (self.problem.batch.count, &self.site.device);
        let held = |&usage: &Usage| {
            let schedule = schedule(&self.problem, Usage { aliasing, ..usage }, device)?;
            check_memory(&schedule, batch, device)?;
            Ok(schedule.tables.iter().map(Table::bytes).sum::<u64>() + schedule.scratch_bytes(batch))
        };
        self.expected.iter().try_fold(0, |most, usage| held(usage).map(|bytes: u64| bytes.max(most)))
    }

    pub fn promise_scratch(&mut self) -> Result<u64> {
        self.prepare_expected()?;
        self.promised = self.executables.iter().map(|executable| executable.schedule.clone()).collect();
        self.promised_scratch()
    }

    /// The weakest of those of the kernels that are in use.
    pub fn verdict(&mut self) -> Result<Verdict> {
        self.prepare_expected()?;
        let verdicts = self.executables.iter().map(|executable| executable.finding.verdict);
        Ok(verdicts.min_by_key(|&verdict| verdict as u8).unwrap_or(Verdict::Unchecked))
    }

    pub fn describe(&mut self, topic: Topic) -> Result<String> {
        let position = self.prepare_expected()?;
        let executable = &self.executables[position];
        let sources = executable.schedule.kernels.iter().map(|kernel| kernel.source.as_str());
        Ok(match topic {
            Topic::Passes => format!(
                "origin: {}\nverified: {}\n{}",
                executable.origin,
                executable.finding.words,
                executable.schedule.describe(self.problem.batch.count)
            ),
            Topic::Kernels => sources.collect::<Vec<_>>().join("\n"),
            Topic::Device => executable.device.describe(),
        })
    }
}

/// What ordinary buffers will need, forward first.
pub fn expected_usages(transform: &Transform, problem: &Problem) -> Vec<Usage> {
    let aliasing = if transform.is_in_place() { Aliasing::InPlace } else { Aliasing::Separate };
    let directions = &[false, true][..1 + usize::from(problem.is_directional())];
    directions.iter().map(|&backward| Usage { backward, aliasing, ..Usage::APART }).collect()
}

pub fn check_device(problem: &Problem, device: &Device) -> Result<()> {
    for role in Role::BOTH {
        let bytes = problem.known_bytes(role);
        ensure!(
            bytes <= device.memory_bytes,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the {} spans {bytes} bytes, but the device's memory is {}",
            role.name(),
            device.memory_bytes
        );
    }
    check_abilities(problem, device)
}

/// All but the size of the data, which may pass through the device in chunks.
fn check_abilities(problem: &Problem, device: &Device) -> Result<()> {
    ensure!(
        device.fp64 || problem.precision == Precision::Single,
        DEVICE_NO_DOUBLE,
        "the plan's precision is double, and the device has none"
    );
    let callbacks = [&problem.input.callback, &problem.output.callback];
    let local_bytes: u64 = callbacks.into_iter().flatten().map(|callback| callback.local_bytes).sum();
    ensure!(
        local_bytes <= device.local_bytes,
        OUT_OF_RESOURCES,
        "the callbacks ask for {local_bytes} bytes of local memory, but the device has {}",
        device.local_bytes
    );
    Ok(())
}
