//! One schedule with its kernels built and its tables on the device.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::attachment::Attachment;
use super::cl::{self, Buffer, Handle, Program};
use super::request::Request;
use super::target::Target;
use super::verdict::Finding;
use crate::device::{Concession, Device};
use crate::error::{ensure, Result};
use crate::problem::buffers::{Attached, Planes};
use crate::problem::{
    Direction, Precision, Problem, Role, Segments, Sides, Slot, Usage, MAX_BUFFERS, MAX_SEGMENTS,
};
use crate::schedule::{Argument, Kernel, Launch, Schedule, Segmented, Table};

/// What an enqueue supplies for the kernels' arguments.
pub struct Bindings {
    pub buffers: Planes<Handle>,
    pub offsets: Sides<u64>,
    /// Of each side, the segments after the first.
    pub further: Sides<Vec<Handle>>,
    pub scratch: Handle,
    pub further_scratch: Vec<Handle>,
    pub counters: Handle,
    pub user_data: Sides<Handle>,
    pub spectra: Handle,
    pub function_buffers: [Handle; MAX_BUFFERS],
    pub slots: BTreeMap<Slot, Handle>,
    /// The bits of the scale and of the sign.
    pub factors: [u64; 2],
}

impl Bindings {
    /// Without scratch and counters.
    pub fn new(problem: &Problem, attached: &Attached<Attachment>, request: &Request, scale: f64) -> Self {
        let handle = |attachment: &Option<Attachment>| Attachment::handle_of(attachment.as_ref());
        let mut function_buffers = [Handle::NULL; MAX_BUFFERS];
        function_buffers.iter_mut().zip(&attached.function_buffers).for_each(|(to, from)| *to = handle(from));
        let sign = if request.direction == Direction::Forward { 1.0 } else { -1.0 };
        Self {
            buffers: request.buffers,
            offsets: request.offsets,
            further: Sides(request.further.0.map(<[_]>::to_vec)),
            scratch: Handle::NULL,
            further_scratch: vec![],
            counters: Handle::NULL,
            user_data: Sides(attached.user_data.0.each_ref().map(handle)),
            spectra: handle(&attached.spectra),
            slots: attached
                .slots
                .iter()
                .map(|(&slot, own)| (slot, Attachment::handle_of(Some(own))))
                .collect(),
            function_buffers,
            factors: [scale, sign].map(|factor| match problem.precision {
                Precision::Single => (factor as f32).to_bits().into(),
                Precision::Double => factor.to_bits(),
            }),
        }
    }
}

struct BoundKernel {
    kernel: cl::Kernel,
    /// As last set.
    numbers: Option<[u64; 8]>,
    _program: Arc<Program>,
}

pub struct Executable {
    pub usage: Usage,
    /// What the schedule was made for: smaller than the real device after a refusal.
    pub device: Device,
    pub schedule: Arc<Schedule>,
    /// Where its choices came from, for people.
    pub origin: String,
    pub finding: Finding,
    /// The plans before it that verification found wrong.
    pub rejected: usize,
    pub batch: u64,
    pub launches: Vec<Launch>,
    pub scratch_bytes: u64,
    pub counter_bytes: u64,
    /// Every launch has been accepted once, so a later failure is not about the kernels' resources.
    pub has_run: bool,
    /// What was given up after a refused launch. It has helped if this one runs.
    pub on_trial: Option<Concession>,
    kernels: Vec<BoundKernel>,
    _tables: Vec<Arc<Vec<Buffer>>>,
}

impl Executable {
    /// `programs` and `tables` are the schedule's, in its order.
    pub fn new(
        target: &Target,
        device: &Device,
        usage: Usage,
        batch: u64,
        schedule: Arc<Schedule>,
        programs: Vec<Arc<Program>>,
        tables: Vec<Arc<Vec<Buffer>>>,
    ) -> Result<Self> {
        let bind = |(kernel, program)| {
            BoundKernel::new(kernel, program, &tables, target, device)
                .map_err(|error| error.of_kernel(&kernel.name))
        };
        let kernels = schedule.kernels.iter().zip(programs).map(bind).collect::<Result<_>>()?;
        Ok(Self {
            usage,
            device: device.clone(),
            origin: "the planner's estimate".into(),
            finding: Finding::none(),
            rejected: 0,
            batch,
            launches: schedule.launches(batch),
            counter_bytes: schedule.counter_bytes(batch),
            scratch_bytes: schedule.scratch_bytes(batch),
            schedule,
            has_run: false,
            on_trial: None,
            kernels,
            _tables: tables,
        })
    }

    /// The device to plan for instead, if a kernel spilled too much under its register limit.
    pub fn roomier_device(&self, target: &Target) -> Result<Option<Device>> {
        for (at, (source, bound)) in self.schedule.kernels.iter().zip(&self.kernels).enumerate() {
            let (limit, keeps_tile) = (source.register_limit, self.schedule.keeps_tile_in_registers(at));
            if limit.is_none() && !keeps_tile {
                continue;
            }
            let bytes = bound.kernel.private_bytes(target.device)?;
            let raised = limit.and_then(|limit| self.device.after_spill(limit, bytes));
            if let Some(device) =
                raised.or_else(|| self.device.after_spill_of_tile(bytes).filter(|_| keeps_tile))
            {
                return Ok(Some(device));
            }
        }
        Ok(None)
    }

    /// Takes on a problem that differs only in its batch count, if the schedule suits it.
    pub fn adapt(&mut self, problem: &Problem) -> bool {
        let batch = problem.batch.count;
        let suits = self.schedule.suits(problem, &self.device)
            && check_memory(&self.schedule, batch, &self.device).is_ok();
        if suits {
            self.set_batch(batch);
            if !self.finding.is_none() && self.finding.batch < self.schedule.telling_batch(problem) {
                self.finding = Finding::none();
            }
        }
        suits
    }

    /// The schedule must serve it.
    pub fn set_batch(&mut self, batch: u64) {
        self.batch = batch;
        self.launches = self.schedule.launches(batch);
        self.counter_bytes = self.schedule.counter_bytes(batch);
        self.scratch_bytes = self.schedule.scratch_bytes(batch);
    }

    pub fn with_origin(self, origin: String) -> Self {
        Self { origin, ..self }
    }

    pub fn submit(
        &mut self,
        index: usize,
        queue: cl::Queue,
        bindings: &Bindings,
        wait: cl::Wait,
    ) -> Result<Option<cl::Event>> {
        let launch = &self.launches[index];
        let (kernel, bound) = (&self.schedule.kernels[launch.kernel], &mut self.kernels[launch.kernel]);
        bound.set_arguments(kernel, launch, bindings)?;
        queue
            .launch(&bound.kernel, launch.groups, kernel.group_size, wait)
            .map_err(|error| error.of_kernel(&kernel.name))
    }

    pub fn can_repeat(&self) -> bool {
        self.launches.len() == 1
            && self.scratch_bytes == 0
            && self.counter_bytes == 0
            && !self.usage.has_segments()
    }

    /// Launches with the arguments of last time. The plan retains all buffers but these.
    pub fn repeat(
        &mut self,
        queue: cl::Queue,
        buffers: &Planes<Handle>,
        wait: cl::Wait,
    ) -> Result<Option<cl::Event>> {
        let (source, kernel) = (&self.schedule.kernels[0], &mut self.kernels[0].kernel);
        for (index, argument) in source.arguments.iter().enumerate() {
            match *argument {
                Argument::Input(plane) => kernel.set_argument(index, buffers[Role::Input][plane])?,
                Argument::Output(plane) => kernel.set_argument(index, buffers[Role::Output][plane])?,
                _ => {}
            }
        }
        queue
            .launch(kernel, self.launches[0].groups, source.group_size, wait)
            .map_err(|error| error.of_kernel(&source.name))
    }

    /// Whether one of the first `count` launches may write to the caller's buffers. In place, a kernel can
    /// do so through its input arguments, so only a single pass into scratch is known not to.
    pub fn may_write_buffers(&self, count: usize) -> bool {
        self.launches[..count].iter().any(|launch| {
            let arguments = &self.schedule.kernels[launch.kernel].arguments;
            arguments.contains(&Argument::Counters)
                || !arguments.contains(&Argument::Scratch)
                || arguments.iter().any(|each| matches!(each, Argument::Output(_)))
        })
    }
}

pub fn check_memory(schedule: &Schedule, batch: u64, device: &Device) -> Result<()> {
    let largest = device.segment_bytes();
    let tables = schedule
        .tables
        .iter()
        .map(Table::bytes)
        .map(|bytes| ("a table", bytes, Segments::needed(bytes, largest)));
    let mut total = 0u64;
    for (name, bytes, segments) in
        tables.chain([("scratch", schedule.scratch_bytes(batch), schedule.scratch_segments)])
    {
        ensure!(
            bytes.div_ceil(largest) <= segments as u64,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the plan needs {name} of {bytes} bytes, but the device's memory allows {MAX_SEGMENTS} buffers of {largest}"
        );
        total = total.saturating_add(bytes);
    }
    ensure!(
        total <= device.memory_bytes,
        MEM_OBJECT_ALLOCATION_FAILURE,
        "the plan's tables and scratch take {total} bytes, but the device's memory is {}",
        device.memory_bytes
    );
    Ok(())
}

impl BoundKernel {
    fn new(
        source: &Kernel,
        program: Arc<Program>,
        tables: &[Arc<Vec<Buffer>>],
        target: &Target,
        device: &Device,
    ) -> Result<Self> {
        let Kernel { name, group_size, arguments, .. } = source;
        let mut kernel = program.kernel(name)?;
        // A refusal found now costs nothing; one found at a later launch may come after the input is gone.
        if !device.quirks.understates_group_size {
            let largest = kernel.largest_group(target.device)?;
            ensure!(
                *group_size <= largest || Some(largest) == device.quirks.blanket_group_size,
                INVALID_WORK_GROUP_SIZE,
                "it needs groups of {group_size}, but the driver allows it {largest}"
            );
        }
        if device.local_bytes <= target.facts.local_bytes {
            let (used, available) = (kernel.local_bytes(target.device)?, target.facts.local_bytes);
            ensure!(
                used <= available,
                OUT_OF_RESOURCES,
                "it uses {used} bytes of local memory, but the device has {available}"
            );
        }
        for (index, argument) in arguments.iter().enumerate() {
            let (table, segment) = match *argument {
                Argument::Table(table) => (table, 0),
                Argument::Segment(Segmented::Table(table), segment) => (table, segment),
                _ => continue,
            };
            kernel.set_argument(index, tables[table][segment].handle())?;
        }
        Ok(Self { kernel, numbers: None, _program: program })
    }

    /// Buffers are set every time, because an equal handle may by now be another buffer.
    fn set_arguments(&mut self, source: &Kernel, launch: &Launch, bindings: &Bindings) -> Result<()> {
        for (index, &argument) in source.arguments.iter().enumerate() {
            let mut buffer = |handle: Handle| self.kernel.set_argument(index, handle);
            match argument {
                Argument::Table(_) | Argument::Segment(Segmented::Table(_), _) => Ok(()),
                Argument::Segment(Segmented::Side(role), number) => {
                    buffer(bindings.further[role][number - 1])
                }
                // A smaller batch may need fewer.
                Argument::Segment(Segmented::Scratch, number) => {
                    buffer(bindings.further_scratch.get(number - 1).copied().unwrap_or(bindings.scratch))
                }
                Argument::Input(plane) => buffer(bindings.buffers[Role::Input][plane]),
                Argument::Output(plane) => buffer(bindings.buffers[Role::Output][plane]),
                Argument::Counters => buffer(bindings.counters),
                Argument::Scratch => buffer(bindings.scratch),
                Argument::InputUserData => buffer(bindings.user_data[Role::Input]),
                Argument::OutputUserData => buffer(bindings.user_data[Role::Output]),
                Argument::FilterSpectra => buffer(bindings.spectra),
                Argument::FunctionBuffer(number) => buffer(bindings.function_buffers[number]),
                Argument::Slot(slot) => buffer(bindings.slots[&slot]),
                Argument::Numbers => {
                    self.set_numbers(index, launch.numbers(bindings.offsets.0, bindings.factors))
                }
            }?;
        }
        Ok(())
    }

    fn set_numbers(&mut self, index: usize, numbers: [u64; 8]) -> Result<()> {
        if self.numbers != Some(numbers) {
            self.numbers = None;
            self.kernel.set_argument(index, Aligned(numbers))?;
            self.numbers = Some(numbers);
        }
        Ok(())
    }
}

/// A `cl_ulong8`, which a driver may read with aligned instructions.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Aligned([u64; 8]);
