//! What the planner hands to the runtime: kernels, tables and the launches that run them.
#![forbid(unsafe_code)]

use crate::back;
use crate::device::{Device, Forced};
use crate::error::{ensure, failure, Result};
use crate::ir::Program;
use crate::kernel::{Assumptions, REGIONS};
use crate::lower;
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::launch::limits::Limits;
use crate::plan::launch::scratch::ScratchNeeds;
use crate::plan::{search, Choices, Plan};
use crate::problem::{Aliasing, Problem, Segments, Usage};

pub use crate::kernel::{Argument, Kernel, Segmented, ALARM_WORD};
pub use crate::plan::algorithm::table::Table;
pub use crate::plan::cost::policy::batch_range;

/// Indices below this fit 32 bits, with room for the work-items that fill up the last group.
const NARROW_LIMIT: u64 = (1 << 32) - (1 << 20);
/// The plans among which `Forced::Rank` picks.
const RANKS: usize = 32;
/// A trial has at least so many points, and at most so many for the sake of filling its groups.
const TRIAL_POINTS: [u64; 2] = [1 << 16, 1 << 20];

/// A batch, no larger than the problem's, that fills some groups of so many `lines` and leaves the last one ragged.
pub fn filling_batch(problem: &Problem, lines: u64) -> u64 {
    let [least, most] = TRIAL_POINTS.map(|points| points / problem.points_of_one());
    let batch = least.max(most.min(lines.saturating_mul(2)));
    problem.batch.count.min(if batch > 2 { batch | 1 } else { 2 })
}

/// The texts of up to `count` choices, the search's best first.
pub fn best_choices(problem: &Problem, usage: Usage, device: &Device, count: usize) -> Result<Vec<String>> {
    Ok(search::best(problem, usage, &Limits::new(problem, device), count)?
        .iter()
        .map(Choices::to_string)
        .collect())
}

/// Each launch must wait for the one before it.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// One for each of the plan's launches, and then one for any energies that those leave.
    pub kernels: Vec<Kernel>,
    pub tables: Vec<Table>,
    /// The buffers that its kernels take for scratch.
    pub scratch_segments: usize,
    plan: Plan,
    batch_range: usize,
    /// For one value of the batch.
    energies: u64,
    /// What the same passes need if the output cannot hold the data between them.
    scratch_without_output: Option<ScratchNeeds>,
}

impl Schedule {
    /// Pure and quick: it compiles nothing and fills no table. Tuned for `problem.batch.count`.
    pub fn new(problem: &Problem, usage: Usage, device: &Device) -> Result<Self> {
        Ok(Self::with_programs(problem, usage, device)?.0)
    }

    /// Also returns what each kernel was printed from.
    pub fn with_programs(problem: &Problem, usage: Usage, device: &Device) -> Result<(Self, Vec<Program>)> {
        let limits = Limits::new(problem, device);
        let choices = match &device.forced {
            None => search::best(problem, usage, &limits, 1)?.swap_remove(0),
            Some(Forced::Choices(text)) => text.parse()?,
            Some(Forced::Rank(rank)) => {
                let found = search::best(problem, usage, &limits, RANKS)?.into_iter().nth(usize::from(*rank));
                found.ok_or_else(|| failure!(INVALID_ARG_VALUE, "the search has no plan of rank {rank}"))?
            }
        };
        Self::replay(problem, usage, device, choices)
    }

    /// The schedule that the choices stand for, and its programs. Fails if they do not suit the problem or the
    /// device. No estimate has a part in the kernels.
    pub fn replay(
        problem: &Problem,
        usage: Usage,
        device: &Device,
        choices: Choices,
    ) -> Result<(Self, Vec<Program>)> {
        let limits = Limits::new(problem, device);
        let mut plan =
            Plan::build(problem, usage, &limits, choices).map_err(|error| error.about("the choices"))?;
        let narrow = largest_narrow_batch(&plan, problem);
        let wide = problem.batch.count > narrow;
        ensure!(
            device.int64 || !wide && problem.function.is_none(),
            NOT_IMPLEMENTED,
            "the device has no 64-bit integers, which a spectrum function and indices beyond 2^32 need"
        );
        if !wide {
            plan.largest_batch = plan.largest_batch.min(narrow);
        }
        let mut tables = vec![];
        let programs: Vec<Program> = plan
            .launches
            .iter()
            .map(|launch| lower::program(launch, plan.scratch.energy_terms, problem, &limits, &mut tables))
            .chain(plan.terms_left().map(|terms| lower::energy_program(terms, problem, &limits)))
            .collect();
        // Only for one launch: the runtime tells by the arguments whether an earlier one wrote the caller's data.
        let shares_buffers = usage.aliasing == Aliasing::InPlace
            && programs.len() == 1
            && problem.input.planes() == problem.output.planes();
        let (Usage { aligned, segments, .. }, segment_bytes) = (usage, device.segment_bytes());
        let scratch_segments =
            Segments::needed(plan.scratch.layout(problem.batch.count).bytes, segment_bytes);
        let assumptions =
            Assumptions { wide, shares_buffers, aligned, segments, segment_bytes, scratch_segments };
        let kernels = programs
            .iter()
            .map(|program| back::kernel(program, problem, device, &tables, assumptions))
            .collect();
        let scratch_without_output = search::scratch_without_output(&plan, problem, usage, &limits);
        Ok((
            Self {
                kernels,
                tables,
                scratch_segments,
                plan,
                batch_range: batch_range(problem, device),
                energies: problem.transforms(),
                scratch_without_output,
            },
            programs,
        ))
    }

    /// Whether this schedule also solves `problem`, which differs from its own at most in the batch count.
    pub fn serves(&self, problem: &Problem) -> bool {
        let batch = problem.batch.count;
        batch <= self.plan.largest_batch && batch.is_multiple_of(self.plan.scratch.batch_multiple)
    }

    /// Whether it also solves it about as fast as a new schedule would. `device` is the one that it was made for.
    pub fn suits(&self, problem: &Problem, device: &Device) -> bool {
        self.serves(problem) && batch_range(problem, device) == self.batch_range
    }

    /// All but one that only adds up energies.
    pub fn kernels_of_passes(&self) -> &[Kernel] {
        &self.kernels[..self.plan.launches.len()]
    }

    pub fn choices(&self) -> String {
        self.plan.choices.to_string()
    }

    /// A batch, no larger than the problem's, that takes every path through the kernels: it is a `filling_batch`, makes
    /// trailing passes overlap, and goes round their ring.
    pub fn telling_batch(&self, problem: &Problem) -> u64 {
        let lines = self.plan.launches.iter().flat_map(|launch| &launch.passes).map(|pass| pass.lines).max();
        let trails = self.plan.launches.iter().filter_map(|launch| launch.trail.as_ref());
        let trailing =
            trails.map(|trail| (trail.ring.unwrap_or(trail.few_slabs()) + 2).div_ceil(trail.slabs.count(1)));
        let batch = trailing.fold(filling_batch(problem, lines.unwrap_or(1)), u64::max);
        batch.next_multiple_of(self.plan.scratch.batch_multiple).min(problem.batch.count)
    }

    pub fn keeps_tile_in_registers(&self, kernel: usize) -> bool {
        // The kernel that adds up energies comes after the plan's launches.
        self.plan.launches.get(kernel).is_some_and(|own| own.passes.iter().any(|pass| pass.is_in_pieces()))
    }

    pub fn scratch_bytes(&self, batch: u64) -> u64 {
        self.plan.scratch.layout(batch).bytes
    }

    /// What `GetTmpBufSize` reports: enough also for an output that turns out to be write-only.
    pub fn scratch_bytes_for_any_usage(&self, batch: u64) -> u64 {
        let other = self.scratch_without_output.as_ref().map_or(0, |needs| needs.layout(batch).bytes);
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
            (0..self.kernels.len()).map(move |kernel| Launch {
                kernel,
                groups: self
                    .plan
                    .launches
                    .get(kernel)
                    .map_or(self.energies * batch_count, |own| own.groups(batch_count)),
                first_batch,
                batch_count,
                regions: layout.offsets,
            })
        });
        launches.collect()
    }

    pub fn describe(&self, batch: u64) -> String {
        self.plan.describe(
            batch,
            self.tables.iter().map(Table::bytes).sum(),
            self.scratch_without_output.as_ref(),
        )
    }
}

/// The largest batch whose addresses and counts all stay within 32 bits; 0 if one transform passes them.
fn largest_narrow_batch(plan: &Plan, problem: &Problem) -> u64 {
    // Each is what the first transform reaches, and what every further one adds.
    let mut reaches =
        Vec::from_iter(plan.scratch.energy_terms.map(|own| own.behind + own.count).map(|all| (all, all)));
    for launch in &plan.launches {
        for (geometry, ends) in launch.passes.iter().zip(launch.memories.windows(2)) {
            for (shape, memory) in End::BOTH.map(|end| geometry.pass.shape(end)).into_iter().zip(ends) {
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
