//! What `bench/weights` needs of the planner. It is no part of the library's interface.
#![forbid(unsafe_code)]

pub use crate::kernel::{Argument, Kernel};
pub use crate::plan::cost::estimate::Estimate;
pub use crate::plan::Choices;
pub use crate::schedule::Schedule;

use crate::device::Device;
use crate::error::Result;
use crate::math::threads::Threads;
use crate::plan::algorithm::flow::side_layout;
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::algorithm::table::Table;
use crate::plan::launch::limits::Limits;
use crate::plan::{search, Plan};
use crate::problem::{Aliasing, Domain, Problem, Usage};
use crate::samples;

/// What `Hardware::launch_time` stands for.
const LAUNCH_MICROSECONDS: f64 = 5.0;

/// A problem on a described device.
pub struct Case {
    problem: Problem,
    usage: Usage,
    device: Device,
}

/// What it takes to give a case its buffers and to read its output.
pub struct Data {
    pub batch: u64,
    /// Of one transform.
    pub points: u64,
    pub scalar_bytes: u64,
    pub is_in_place: bool,
    pub is_brief: bool,
    /// Of the input and of the output.
    pub planes: [usize; 2],
    pub plane_bytes: [u64; 2],
    /// Of every so many scalars of the output, this many are results. The rest pad a row.
    pub row: (u64, u64),
}

impl Case {
    /// A device of `samples`, then a case line of the benchmark. Panics on any other text.
    pub fn new(text: &str) -> Self {
        let (device, line) = text.split_once(' ').expect("a device and a case");
        let (problem, usage) = samples::problem(line);
        Self { problem, usage, device: samples::device(device) }
    }

    fn limits(&self) -> Limits<'_> {
        Limits::new(&self.problem, &self.device)
    }

    pub fn best(&self, count: usize) -> Result<Vec<Choices>> {
        search::best(&self.problem, self.usage, &self.limits(), count)
    }

    pub fn schedule(&self, choices: Choices) -> Result<Schedule> {
        Ok(Schedule::replay(&self.problem, self.usage, &self.device, choices)?.0)
    }

    /// One for each launch.
    pub fn estimates(&self, choices: Choices) -> Result<Vec<Estimate>> {
        let plan = Plan::build(&self.problem, self.usage, &self.limits(), choices)?;
        Ok(search::estimates(&plan, &self.problem, &self.limits()))
    }

    /// The unit of the case's times, in that of the estimate: a copy of the input, or a microsecond if it is brief.
    pub fn time_unit(&self) -> f64 {
        if self.limits().is_brief {
            let launch = self.device.hardware.launch_time * self.device.compute_units;
            return launch as f64 / LAUNCH_MICROSECONDS / self.problem.batch.count as f64;
        }
        let (extents, input) = (side_layout(&self.problem, End::Source).0, &self.problem.input);
        let bytes = extents.product_for(1) * input.element_bytes() * input.planes() as u64;
        2.0 * bytes as f64 / self.device.hardware.cache_line_bytes as f64
    }

    pub fn data(&self) -> Data {
        let (problem, is_in_place) = (&self.problem, self.usage.aliasing == Aliasing::InPlace);
        let (sides, length) = ([&problem.input, &problem.output], problem.axes[0].length);
        let plane_bytes = End::BOTH.map(|end| {
            let (extents, strides) = side_layout(problem, end);
            let elements =
                extents.span(&strides).max(strides.get(Dim::BATCH).unwrap_or(0) * problem.batch.count);
            elements * sides[end as usize].element_bytes()
        });
        let is_padded = is_in_place && problem.domain == Domain::HermitianToReal;
        Data {
            batch: problem.batch.count,
            points: problem.axes.iter().map(|axis| axis.length).product(),
            scalar_bytes: problem.precision.bytes(),
            is_in_place,
            is_brief: self.limits().is_brief,
            planes: sides.map(|side| side.planes()),
            plane_bytes,
            row: if is_padded { (2 * (length / 2 + 1), length) } else { (1, 1) },
        }
    }
}

/// What a schedule's table holds.
pub fn contents(table: &Table) -> Result<Vec<u8>> {
    Ok(bytemuck::cast_slice(&table.contents(Threads::ONE)?).to_vec())
}
