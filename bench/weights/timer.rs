//! Times all the plans of one case, and checks them against each other.
//!
//! Building a kernel takes fifty times as long as timing it. So many processes build side by side, and each holds
//! a lock only while it uses the device. The benchmark, which lets no process build while another times, would
//! take hours for a sample.

use super::Result;
use clfftx::tuning::{Argument, Data, Kernel, Schedule};
use opencl3::command_queue::{CommandQueue, CL_QUEUE_PROFILING_ENABLE};
use opencl3::context::Context;
use opencl3::device::{get_all_devices, Device, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU};
use opencl3::event::Event;
use opencl3::memory::{Buffer, ClMem, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::ptr::{null, null_mut};

/// Runs back to back. The first only starts the clock, and the fastest of the others counts, since another
/// process can only delay a run.
const RUNS: usize = 5;
/// A brief transform is run this often, behind a fill of so many bytes that the host has queued them all before the
/// first one starts.
const BRIEF_RUNS: usize = 24;
const DELAY_BYTES: u64 = 3 << 29;
/// The input repeats this much random data.
const RANDOM_BYTES: usize = 48 << 20;
/// So many scalars are compared at the start, in the middle and at the end of the output.
const COMPARED_SCALARS: u64 = 2048;

pub struct Timer {
    context: Context,
    queue: CommandQueue,
    lock: File,
    /// Floats, and doubles.
    random: [Buffer<u8>; 2],
    /// They only grow, since allocating takes longer than timing.
    buffers: HashMap<Argument, (Buffer<u8>, u64)>,
}

/// A schedule with its kernels built.
struct Built<'a> {
    schedule: &'a Schedule,
    kernels: Vec<opencl3::kernel::Kernel>,
}

fn allocate(context: &Context, bytes: u64) -> Result<Buffer<u8>> {
    // SAFETY: no host pointer is given.
    Ok(unsafe { Buffer::create(context, CL_MEM_READ_WRITE, bytes as usize, null_mut()) }?)
}

fn upload(queue: &CommandQueue, buffer: &mut Buffer<u8>, bytes: &[u8]) -> Result<()> {
    // SAFETY: the write blocks, so the bytes outlive it.
    unsafe { queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }?;
    Ok(())
}

impl Timer {
    /// Takes the first GPU. With `CLFFTX_TEST_DEVICE=any` it takes the first device, to try the scripts without one.
    pub fn new(lock: &Path) -> Result<Self> {
        let takes_any = std::env::var("CLFFTX_TEST_DEVICE").is_ok_and(|name| name == "any");
        let devices = get_all_devices(if takes_any { CL_DEVICE_TYPE_ALL } else { CL_DEVICE_TYPE_GPU })?;
        let device = Device::new(*devices.first().ok_or("there is no GPU")?);
        println!("# {}, driver {}", device.name()?, device.driver_version()?);
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
        let floats = (0..RANDOM_BYTES / 4).flat_map(|_| (fastrand::f32() - 0.5).to_ne_bytes());
        let doubles = (0..RANDOM_BYTES / 8).flat_map(|_| (fastrand::f64() - 0.5).to_ne_bytes());
        let mut random = [allocate(&context, RANDOM_BYTES as u64)?, allocate(&context, RANDOM_BYTES as u64)?];
        upload(&queue, &mut random[0], &floats.collect::<Vec<_>>())?;
        upload(&queue, &mut random[1], &doubles.collect::<Vec<_>>())?;
        Ok(Self { context, queue, lock: File::create(lock)?, random, buffers: HashMap::new() })
    }

    /// Each schedule's time, as a multiple of a copy of the input, or in microseconds if the case is brief. Fails if
    /// two give different results.
    #[allow(clippy::incompatible_msrv, reason = "the library builds without this program")]
    pub fn time(&mut self, data: &Data, schedules: &[Schedule]) -> Result<Vec<f64>> {
        let (mut programs, mut tables, mut all) = (HashMap::new(), HashMap::new(), vec![]);
        for schedule in schedules {
            let mut kernels = vec![];
            for kernel in &schedule.kernels {
                if !programs.contains_key(kernel.text()) {
                    programs.insert(kernel.text(), self.build(kernel)?);
                }
                kernels.push(opencl3::kernel::Kernel::create(&programs[kernel.text()], &kernel.name)?);
            }
            for table in &schedule.tables {
                if !tables.contains_key(table) {
                    tables.insert(table, clfftx::tuning::contents(table)?);
                }
            }
            all.push(Built { schedule, kernels });
        }
        self.lock.lock()?;
        let times = self.time_in_turn(data, &all, |schedule| {
            schedule.tables.iter().map(|own| &tables[own][..]).collect()
        });
        self.lock.unlock()?;
        times
    }

    fn build(&self, kernel: &Kernel) -> Result<Program> {
        Ok(match &kernel.assembly {
            // Some drivers read PTX up to a NUL, whatever its length.
            Some(text) => Program::create_and_build_from_binary(
                &self.context,
                &[format!("{text}\0").as_bytes()],
                &kernel.options,
            )?,
            None => Program::create_and_build_from_source(&self.context, &kernel.source, &kernel.options)?,
        })
    }

    fn time_in_turn<'t>(
        &mut self,
        data: &Data,
        all: &[Built],
        tables: impl Fn(&Schedule) -> Vec<&'t [u8]>,
    ) -> Result<Vec<f64>> {
        let bytes = data.plane_bytes[0].max(data.plane_bytes[1]);
        for plane in 0..data.planes[0].max(data.planes[1]) {
            self.reserve(Argument::Input(plane), bytes)?;
            self.reserve(Argument::Output(plane), bytes)?;
        }
        let copy = self.fastest(|| self.copy_input(data))?;
        let (mut times, mut first_output) = (vec![], None);
        for built in all {
            self.prepare(data, built.schedule, &tables(built.schedule))?;
            self.run(data, built)?;
            let output = self.sample_output(data)?;
            let first: &Vec<f64> = first_output.get_or_insert_with(|| output.clone());
            let squares =
                |values: &mut dyn Iterator<Item = f64>| values.map(|value| value * value).sum::<f64>();
            let differences = &mut first.iter().zip(&output).map(|(a, b)| a - b);
            let error = (squares(differences) / squares(&mut first.iter().copied())).sqrt();
            // Far above any rounding error, and far below any mistake.
            if error.is_nan() || error > if data.scalar_bytes == 8 { 1e-11 } else { 2e-5 } {
                return Err(format!("plan {} differs from the first by {error:e}", times.len() + 1).into());
            }
            times.push(match data.is_brief {
                true => self.microseconds(data, built)?.min(self.microseconds(data, built)?),
                false => self.fastest(|| self.run(data, built))?,
            });
        }
        if data.is_brief {
            return Ok(times);
        }
        // The first copies may have met a device that was idle, and slow.
        let copy = copy.min(self.fastest(|| self.copy_input(data))?);
        Ok(times.into_iter().map(|time| time / copy).collect())
    }

    /// An event would add to a brief launch, so only the first run and the last have them.
    fn microseconds(&mut self, data: &Data, built: &Built) -> Result<f64> {
        let opencl = cl3::load_library().as_ref().map_err(|_| "there is no OpenCL")?;
        self.fill(Argument::FilterSpectra, DELAY_BYTES, 0)?;
        let (first, launches) = (self.run(data, built)?, built.schedule.launches(data.batch));
        for launch in (1..BRIEF_RUNS).flat_map(|_| &launches) {
            let group = built.schedule.kernels[launch.kernel].group_size as usize;
            let (kernel, all) = (built.kernels[launch.kernel].get(), launch.groups as usize * group);
            let status = opencl.clEnqueueNDRangeKernel(
                self.queue.get(),
                kernel,
                1,
                null(),
                &all,
                &group,
                0,
                null(),
                null_mut(),
            );
            status.filter(|&status| status == 0).ok_or("a launch failed")?;
        }
        let last = self.run(data, built)?;
        self.queue.finish()?;
        Ok((last.profiling_command_end()? - first.profiling_command_end()?) as f64
            / (1000 * BRIEF_RUNS) as f64)
    }

    /// In nanoseconds, by the device's clock.
    fn fastest(&self, run: impl Fn() -> Result<Event>) -> Result<f64> {
        let events = (0..RUNS).map(|_| run()).collect::<Result<Vec<_>>>()?;
        self.queue.finish()?;
        let ends = events.iter().map(Event::profiling_command_end).collect::<opencl3::Result<Vec<_>>>()?;
        Ok(ends.windows(2).map(|pair| (pair[1] - pair[0]) as f64).fold(f64::INFINITY, f64::min))
    }

    fn reserve(&mut self, argument: Argument, bytes: u64) -> Result<&mut Buffer<u8>> {
        if self.buffers.get(&argument).is_none_or(|held| held.1 < bytes) {
            self.buffers.remove(&argument);
            let bytes = (bytes + bytes / 8).next_multiple_of(1 << 20);
            self.buffers.insert(argument, (allocate(&self.context, bytes)?, bytes));
        }
        Ok(&mut self.buffers.get_mut(&argument).expect("it is reserved").0)
    }

    fn fill(&mut self, argument: Argument, bytes: u64, word: u32) -> Result<()> {
        let buffer = self.reserve(argument, bytes)?.get();
        let (pattern, queue) = (std::ptr::from_ref(&word).cast(), self.queue.get());
        // SAFETY: the buffer has these bytes, and the driver copies the pattern before it returns.
        let event = unsafe {
            cl3::command_queue::enqueue_fill_buffer(queue, buffer, pattern, 4, 0, bytes as usize, 0, null())
        };
        drop(Event::new(event.map_err(opencl3::error_codes::ClError)?));
        Ok(())
    }

    fn copy(&self, from: &Buffer<u8>, to: Argument, offset: u64, bytes: u64) -> Result<Event> {
        let (queue, to) = (self.queue.get(), self.buffers[&to].0.get());
        // SAFETY: the driver checks the ranges, and the two buffers differ.
        let event = unsafe {
            cl3::command_queue::enqueue_copy_buffer(
                queue,
                from.get(),
                to,
                0,
                offset as usize,
                bytes as usize,
                0,
                null(),
            )
        };
        Ok(Event::new(event.map_err(opencl3::error_codes::ClError)?))
    }

    fn copy_input(&self, data: &Data) -> Result<Event> {
        let copy = |plane| {
            self.copy(
                &self.buffers[&Argument::Input(plane)].0,
                Argument::Output(plane),
                0,
                data.plane_bytes[0],
            )
        };
        (0..data.planes[0]).map(copy).reduce(Result::and).expect("there is a plane")
    }

    /// Random input, an output of NaN, zeroed counters, scratch and tables.
    fn prepare(&mut self, data: &Data, schedule: &Schedule, tables: &[&[u8]]) -> Result<()> {
        let (random, bytes) = (&self.random[usize::from(data.scalar_bytes == 8)], data.plane_bytes[0]);
        for plane in 0..data.planes[0] {
            for offset in (0..bytes).step_by(RANDOM_BYTES) {
                self.copy(random, Argument::Input(plane), offset, (bytes - offset).min(RANDOM_BYTES as u64))?;
            }
        }
        for plane in (0..data.planes[1]).filter(|_| !data.is_in_place) {
            self.fill(Argument::Output(plane), data.plane_bytes[1], u32::MAX)?;
        }
        self.fill(Argument::Counters, schedule.counter_bytes(data.batch).max(4), 0)?;
        self.reserve(Argument::Scratch, schedule.scratch_bytes(data.batch).max(1))?;
        for (number, contents) in tables.iter().enumerate() {
            self.reserve(Argument::Table(number), contents.len() as u64)?;
            upload(
                &self.queue,
                &mut self.buffers.get_mut(&Argument::Table(number)).expect("it is reserved").0,
                contents,
            )?;
        }
        Ok(())
    }

    fn buffer(&self, data: &Data, argument: Argument) -> &Buffer<u8> {
        match argument {
            Argument::Output(plane) if data.is_in_place => &self.buffers[&Argument::Input(plane)].0,
            _ => &self.buffers[&argument].0,
        }
    }

    /// Enqueues the transform, with a scale that keeps repeated ones in range. Returns the last launch's event.
    fn run(&self, data: &Data, Built { schedule, kernels }: &Built) -> Result<Event> {
        let bits = |value: f64| {
            if data.scalar_bytes == 8 {
                value.to_bits()
            } else {
                (value as f32).to_bits().into()
            }
        };
        let reals = [(data.points as f64).sqrt().recip(), 1.0].map(bits);
        let mut last = None;
        for launch in schedule.launches(data.batch) {
            let (kernel, Kernel { arguments, group_size, .. }) =
                (&kernels[launch.kernel], &schedule.kernels[launch.kernel]);
            let (all, group) = ((launch.groups * group_size) as usize, *group_size as usize);
            // SAFETY: each argument has the type that the kernel declares, and the size that the schedule asks for.
            unsafe {
                for (index, &argument) in (0..).zip(arguments) {
                    match argument {
                        Argument::Numbers => kernel.set_arg(index, &launch.numbers([0, 0], reals))?,
                        _ => kernel.set_arg(index, &self.buffer(data, argument).get())?,
                    }
                }
                last =
                    Some(self.queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &all, &group, &[])?);
            }
        }
        Ok(last.expect("a schedule has a launch"))
    }

    fn sample_output(&self, data: &Data) -> Result<Vec<f64>> {
        let (scalars, size) = (data.plane_bytes[1] / data.scalar_bytes, data.scalar_bytes as usize);
        let (count, mut values) = (COMPARED_SCALARS.min(scalars), vec![]);
        let value = |bytes: &[u8]| match bytes.try_into() {
            Ok(double) => f64::from_ne_bytes(double),
            Err(_) => f32::from_ne_bytes(bytes.try_into().expect("a scalar is a double or a float")).into(),
        };
        for first in [0, (scalars - count) / 2, scalars - count] {
            let (output, mut bytes) =
                (self.buffer(data, Argument::Output(0)), vec![0; count as usize * size]);
            // SAFETY: the read blocks, so the bytes outlive it.
            unsafe {
                self.queue.enqueue_read_buffer(output, CL_BLOCKING, first as usize * size, &mut bytes, &[])
            }?;
            let results =
                (first..).zip(bytes.chunks(size)).filter(|scalar| scalar.0 % data.row.0 < data.row.1);
            values.extend(results.map(|scalar| value(scalar.1)));
        }
        Ok(values)
    }
}
