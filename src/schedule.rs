//! What the planner hands to the runtime: kernels, tables and the launches that run them.
#![forbid(unsafe_code)]

use crate::back::{self, Form};
use crate::device::Device;
use crate::error::Result;
use crate::ir::Program;
use crate::lower;
use crate::plan::algorithm::shape::Dim;
use crate::plan::cost::rough::Costs;
use crate::plan::launch::scratch::REGIONS;
use crate::plan::Plan;
use crate::problem::{Aliasing, Problem, Usage};

pub use crate::kernel::{Argument, Kernel};
pub use crate::plan::algorithm::table::Table;

/// Indices below this fit 32 bits, with room for the work-items that fill up the last group.
const NARROW_LIMIT: u64 = (1 << 32) - (1 << 20);

/// Each launch must wait for the one before it.
#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: usize,
    pub groups: u64,
    pub first_batch: u64,
    pub batch_count: u64,
    pub regions: [u64; REGIONS],
}

impl Launch {
    /// In the order of `Number`.
    pub fn numbers(&self, [input, output]: [u64; 2], [scale, sign]: [u64; 2]) -> [u64; 8] {
        [input, output, self.first_batch, self.batch_count, self.regions[1], self.regions[2], scale, sign]
    }
}

#[derive(Debug)]
pub struct Schedule {
    /// One for each of the plan's launches.
    pub kernels: Vec<Kernel>,
    pub tables: Vec<Table>,
    plan: Plan,
    cell_bytes: u64,
    planes: [usize; 2],
}

impl Schedule {
    /// Pure and quick: it compiles nothing and fills no table. Tuned for `problem.batch.count`.
    pub fn new(problem: &Problem, usage: Usage, device: &Device) -> Result<Self> {
        Ok(Self::with_programs(problem, usage, device)?.0)
    }

    /// Also returns what each kernel was printed from.
    pub fn with_programs(problem: &Problem, usage: Usage, device: &Device) -> Result<(Self, Vec<Program>)> {
        let mut costs = Costs::new(problem, device);
        let mut plan = Plan::new(problem, usage, &mut costs)?;
        let narrow = largest_narrow_batch(&plan, problem);
        let wide = problem.batch.count > narrow;
        if !wide {
            plan.largest_batch = plan.largest_batch.min(narrow);
        }
        let mut tables = vec![];
        let programs: Vec<Program> =
            plan.launches.iter().map(|launch| lower::program(launch, problem, &costs, &mut tables)).collect();
        // Only for one launch: the runtime tells by the arguments whether an earlier one wrote the caller's data.
        let shares_buffers = usage.aliasing == Aliasing::InPlace
            && programs.len() == 1
            && problem.input.planes() == problem.output.planes();
        let form = Form { wide, shares_buffers };
        let kernels =
            programs.iter().map(|program| back::kernel(program, problem, device, &tables, form)).collect();
        let planes = [problem.input.planes(), problem.output.planes()];
        Ok((Self { kernels, tables, plan, cell_bytes: costs.complex_bytes * costs.lanes, planes }, programs))
    }

    /// Whether this schedule also solves `problem`, which differs from its own at most in the batch count.
    pub fn serves(&self, problem: &Problem) -> bool {
        problem.batch.count <= self.plan.largest_batch
    }

    pub fn scratch_bytes(&self, batch: u64) -> u64 {
        self.plan.scratch.layout(batch).bytes
    }

    /// What `GetTmpBufSize` reports: enough also for an output that turns out to be write-only.
    pub fn scratch_bytes_for_any_usage(&self, batch: u64) -> u64 {
        let other = self.plan.scratch_without_output.as_ref().map_or(0, |needs| needs.layout(batch).bytes);
        self.scratch_bytes(batch).max(other)
    }

    pub fn counter_bytes(&self, batch: u64) -> u64 {
        let part = self.plan.scratch.layout(batch).part;
        self.plan.launches.iter().map(|launch| launch.counter_bytes(part)).max().unwrap_or(0)
    }

    /// Never empty.
    pub fn launches(&self, batch: u64) -> Vec<Launch> {
        let layout = self.plan.scratch.layout(batch);
        let parts =
            (0..batch).step_by(layout.part as usize).map(|first| (first, layout.part.min(batch - first)));
        let launches = parts.flat_map(|(first_batch, batch_count)| {
            self.plan.launches.iter().enumerate().map(move |(kernel, launch)| Launch {
                kernel,
                groups: launch.groups(batch_count),
                first_batch,
                batch_count,
                regions: layout.offsets,
            })
        });
        launches.collect()
    }

    pub fn describe(&self, batch: u64) -> String {
        self.plan.describe(batch, self.cell_bytes, self.planes, self.tables.iter().map(Table::bytes).sum())
    }
}

/// The largest batch whose addresses and counts all stay within 32 bits; 0 if one transform passes them.
fn largest_narrow_batch(plan: &Plan, problem: &Problem) -> u64 {
    // Each is what the first transform reaches, and what every further one adds.
    let mut reaches = vec![];
    for launch in &plan.launches {
        for (geometry, ends) in launch.passes.iter().zip(launch.memories.windows(2)) {
            for (shape, memory) in
                [&geometry.pass.first().input, &geometry.pass.last().output].into_iter().zip(ends)
            {
                let one = shape.extents.filtered(|dim| dim != Dim::BATCH).span(&memory.strides);
                let one = memory.interleaving.map_or(one, |interleaving| interleaving.elements);
                reaches.push((one, memory.growth(Dim::BATCH)));
            }
            let lines = geometry.pass.loops.product_for(1);
            reaches.push((lines, lines));
        }
    }
    if let Some(convolution) = &problem.convolution {
        let bins = problem
            .axes
            .iter()
            .zip(&convolution.spectrum_strides)
            .map(|(axis, stride)| axis.length.saturating_mul(*stride));
        let sets = problem.loops.iter().map(|own| own.count).filter(|_| convolution.filters_per_batch);
        let set = sets
            .chain([convolution.filters.count, convolution.entries()])
            .fold(convolution.spectrum_distance, u64::saturating_mul);
        reaches
            .push((bins.fold(set, u64::saturating_add), if convolution.filters_per_batch { set } else { 0 }));
    }
    let largest = |(first, further): (u64, u64)| match NARROW_LIMIT.checked_sub(first) {
        Some(room) => room.checked_div(further).map_or(u64::MAX, |more| more + 1),
        None => 0,
    };
    reaches.into_iter().map(largest).min().unwrap_or(u64::MAX)
}
