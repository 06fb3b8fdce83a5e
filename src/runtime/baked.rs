//! A valid problem on one device, with an executable for each usage met so far.

use std::sync::Arc;

use super::context::{SharedContext, Target};
use super::executable::{schedule, Executable};
use super::repeat::Repeat;
use super::scratch::Pool;
use crate::device::Device;
use crate::error::{ensure, Result};
use crate::problem::{Aliasing, Precision, Usage};
use crate::settings::Role;
use crate::validate::Valid;

pub struct Baked {
    pub valid: Valid,
    pub target: Arc<Target>,
    pub device: Device,
    pub executables: Vec<Executable>,
    pub scratch: Pool,
    pub counters: Pool,
    pub repeat: Option<Repeat>,
    /// What `GetTmpBufSize` last said, or would have.
    promised_scratch: Option<u64>,
}

impl Baked {
    /// Builds nothing, and takes over whatever of `previous` still serves.
    pub fn new(valid: Valid, target: Arc<Target>, previous: Option<Self>) -> Result<Self> {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let portable = !matches!(variable("CLFFTX_PORTABLE").as_str(), "" | "0");
        let device = Device::new(&target.facts, portable, &variable("CLFFTX_DEVICE_PROFILE"))?;
        check_device(&valid, &device)?;
        let mut baked = Self {
            valid,
            target,
            device,
            executables: Vec::new(),
            scratch: Pool::of_scratch(),
            counters: Pool::of_counters(),
            repeat: None,
            promised_scratch: None,
        };
        if let Some(previous) = previous {
            baked.inherit(previous);
        }
        Ok(baked)
    }

    fn inherit(&mut self, mut previous: Self) {
        let (old, new) = (&mut previous.valid.problem, &self.valid.problem);
        let same_batch = std::mem::replace(&mut old.batch.count, new.batch.count) == new.batch.count;
        if old == new && previous.target.device == self.target.device && previous.device == self.device {
            previous.executables.retain_mut(|executable| same_batch || executable.adapt(new));
            self.executables = previous.executables;
            (self.scratch, self.counters) = (previous.scratch, previous.counters);
            self.promised_scratch = previous.promised_scratch.filter(|_| same_batch);
        }
    }

    /// The position in `executables` of the one for `usage`, which is built if it is missing.
    pub fn prepare(&mut self, shared: &SharedContext, usage: Usage) -> Result<usize> {
        if let Some(position) = self.executables.iter().position(|executable| executable.usage == usage) {
            return Ok(position);
        }
        self.executables.push(Executable::build(
            shared,
            &self.target,
            &self.valid.problem,
            usage,
            &self.device,
        )?);
        Ok(self.executables.len() - 1)
    }

    fn expected_usage(&self) -> Usage {
        let aliasing = if self.valid.in_place { Aliasing::InPlace } else { Aliasing::Separate };
        Usage { backward: false, aliasing, output_readable: true }
    }

    /// Builds what ordinary buffers will need, and gives the forward executable's position.
    pub fn prepare_expected(&mut self, shared: &SharedContext) -> Result<usize> {
        let usage = self.expected_usage();
        let forward = self.prepare(shared, usage)?;
        if self.valid.problem.is_directional() {
            self.prepare(shared, Usage { backward: true, ..usage })?;
        }
        let counter_bytes = self.executables.iter().map(|executable| executable.counter_bytes).max();
        self.counters.reserve(&shared.context, counter_bytes.unwrap_or(0))?;
        Ok(forward)
    }

    /// The size of temporary buffer that the caller has been told, or could have been.
    pub fn promised_scratch(&mut self) -> Result<u64> {
        if let Some(bytes) = self.promised_scratch {
            return Ok(bytes);
        }
        let problem = &self.valid.problem;
        let expected = schedule(problem, self.expected_usage(), &self.device)?;
        Ok(*self.promised_scratch.insert(expected.scratch_bytes_for_any_usage(problem.batch.count)))
    }

    pub fn promise_scratch(&mut self, shared: &SharedContext) -> Result<u64> {
        self.prepare_expected(shared)?;
        let batch = self.valid.problem.batch.count;
        let sizes = self.executables.iter().map(|each| each.schedule.scratch_bytes_for_any_usage(batch));
        Ok(*self.promised_scratch.insert(sizes.max().unwrap_or(0)))
    }
}

fn check_device(Valid { problem, spans, .. }: &Valid, device: &Device) -> Result<()> {
    ensure!(
        device.fp64 || problem.precision == Precision::Single,
        DEVICE_NO_DOUBLE,
        "the plan's precision is double, and the device has none"
    );
    for role in Role::BOTH {
        let bytes = spans.known_bytes(problem, role);
        ensure!(
            bytes <= device.memory_bytes,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the {} spans {bytes} bytes, but the device's memory is {}",
            role.name(),
            device.memory_bytes
        );
    }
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
