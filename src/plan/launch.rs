//! Groups passes into launches.
//!
//! Where the device allows it, consecutive passes share a launch and work through the data slab by slab, each
//! trailing the one before by a few slabs, so that it finds its input still in the cache. Scratch that only
//! such a launch uses becomes a small ring, which need never reach device memory.

use super::cost::Costs;
use super::geometry::{Demands, Geometry, SharedGroup};
use super::memory::{Memory, Route};
use super::round::View;
use super::shape::{Dim, Sizes};
use crate::ir::Port;
use crate::problem::Problem;
use std::ops::Range;

/// The scratch regions of a route are 0 and 1.
pub const RING_REGION: usize = 2;
pub const COUNTER_REGION: usize = 3;
/// Words from one counter to the next, which keeps them in different sectors of the cache.
pub const COUNTER_PITCH: u64 = 8;

#[derive(Debug)]
pub struct LaunchPlan {
    pub passes: Vec<Geometry>,
    /// Pass i reads memory i and writes memory i + 1.
    pub memories: Vec<Memory>,
    pub trail: Option<Trail>,
}

#[derive(Clone, Debug)]
pub struct Trail {
    /// The loops that number the slabs; the batch is last.
    pub loops: Sizes,
    /// Slabs by which each pass follows the one before.
    pub lag: u64,
    /// Slabs in the ring of scratch, if there is one.
    pub ring: Option<u64>,
}

impl Trail {
    pub fn slabs(&self, batch: u64) -> u64 {
        self.loops.product_for(batch)
    }
}

impl Geometry {
    /// The work-groups for a batch, or for one slab of a trailing launch.
    pub fn groups(&self, batch: u64) -> u64 {
        self.loops.product_for(batch).div_ceil(self.lines)
    }
}

impl LaunchPlan {
    pub fn groups(&self, batch: u64) -> u64 {
        let each: u64 = self.passes.iter().map(|pass| pass.groups(batch)).sum();
        let steps = |trail: &Trail| trail.slabs(batch) + trail.lag * (self.passes.len() as u64 - 1);
        each * self.trail.as_ref().map_or(1, steps)
    }
}

/// `None` if a pass does not fit. Moves scratch of `route` into the ring where it can.
pub fn group(route: &mut Route, problem: &Problem, costs: &Costs) -> Option<Vec<LaunchPlan>> {
    let count = route.passes.len();
    let demands = |at: usize| Demands {
        read_once: at == 0 && problem.input.callback.is_some(),
        small_batch: (count > 1).then_some(problem.batch.count),
        ..Demands::default()
    };
    let mut launches = vec![];
    let mut start = 0;
    while start < count {
        let mut ends = (start + 2..=count.min(start + 3)).rev();
        let trailed = ends.find_map(|end| trailing(route, start..end, &demands, problem, costs));
        let launch = trailed.or_else(|| {
            let memories = route.memories[start..start + 2].to_vec();
            let geometry =
                Geometry::new(&route.passes[start], [&memories[0], &memories[1]], &demands(start), costs)?;
            Some(LaunchPlan { passes: vec![geometry], memories, trail: None })
        })?;
        start += launch.passes.len();
        launches.push(launch);
    }
    Some(launches)
}

fn trailing(
    route: &mut Route,
    run: Range<usize>,
    demands: &impl Fn(usize) -> Demands,
    problem: &Problem,
    costs: &Costs,
) -> Option<LaunchPlan> {
    let cache = costs.device.shared_cache_bytes;
    let slabs = slab_loops(route, run.clone()).filter(|_| cache > 0 && !costs.is_cpu())?;
    let slab_bytes = (run.start + 1..run.end)
        .map(|at| route.passes[at].first().input.extents.without(&slabs).product())
        .zip(&route.memories[run.start + 1..])
        .map(|(elements, memory)| elements.saturating_mul(memory.element_bytes))
        .max()?;
    let count = slabs.product_for(problem.batch.count);
    let hops = run.len() as u64 - 1;
    let lag = ((costs.device.tuned("lag", cache / 6) + slab_bytes * hops / 2) / (slab_bytes * hops)).max(1);
    let ring = (hops + 1) * lag + 1;
    let too_large = slab_bytes * hops > costs.device.tuned("slab", cache / 3);
    if too_large
        || count.saturating_mul(slab_bytes) < cache
        || count < 2 * ring
        || !route.may_overlap(run.clone(), &slabs)
    {
        return None;
    }
    let geometries = |shared| -> Option<Vec<Geometry>> {
        let each = run.clone().map(|at| {
            let demands = Demands { outer: slabs.clone(), shared, small_batch: None, ..demands(at) };
            Geometry::new(&route.passes[at], [&route.memories[at], &route.memories[at + 1]], &demands, costs)
        });
        each.collect()
    };
    // The pass with the largest tile sets the size of the groups for all.
    let alone = geometries(None)?;
    let largest = alone.iter().max_by_key(|pass| (pass.local_bytes(costs), pass.group_size))?;
    if largest.local_bytes(costs) > costs.device.tuned("trail_tile", 96) << 10 {
        // With a compute unit to itself, a group that waits would leave it idle.
        return None;
    }
    let shared = SharedGroup {
        size: largest.group_size,
        cells: (largest.pass.tile(1, false).cells * largest.lines).max(costs.values(4096)),
    };
    let passes = geometries(Some(shared))?;
    let ring = move_into_ring(route, run.clone(), &slabs).then_some(ring);
    let memories = route.memories[run.start..=run.end].to_vec();
    Some(LaunchPlan { passes, memories, trail: Some(Trail { loops: slabs, lag, ring }) })
}

/// The loops common to all the passes, without those whose lines lie side by side in memory.
fn slab_loops(route: &Route, run: Range<usize>) -> Option<Sizes> {
    let is_outer = |dim: Dim| {
        run.clone().all(|at| {
            let pass = &route.passes[at];
            let views = [
                pass.source_view(&route.memories[at].strides),
                pass.sink_view(&route.memories[at + 1].strides),
            ];
            let is_far = |view: &View| view.strides.pitch(dim) >= 64 && !view.inexact.contains(&dim);
            let is_handed_over = at == run.start || pass.first().input.extents.contains(dim);
            pass.loops.contains(dim) && is_handed_over && views.iter().all(is_far)
        })
    };
    let mut slabs = route.passes[run.start].loops.filtered(|dim| dim != Dim::BATCH && is_outer(dim));
    slabs.set(Dim::BATCH, u64::MAX);
    is_outer(Dim::BATCH).then_some(slabs)
}

/// Only if the passes have one region to themselves, with the slabs outermost in it.
fn move_into_ring(route: &mut Route, run: Range<usize>, slabs: &Sizes) -> bool {
    let inner = run.start + 1..run.end;
    let port = route.memories[inner.start].port;
    let is_own =
        route.memories.iter().enumerate().all(|(at, memory)| (memory.port == port) == inner.contains(&at));
    let is_taken = route.memories.iter().any(|memory| memory.port == Port::Scratch(RING_REGION));
    if !matches!(port, Port::Scratch(_)) || !is_own || is_taken {
        return false;
    }
    let span =
        |at: usize| route.passes[at].first().input.extents.without(slabs).span(&route.memories[at].strides);
    let slab = inner.clone().map(span).max().unwrap_or(1);
    if inner.clone().any(|at| slabs.dims().any(|dim| route.memories[at].strides.pitch(dim) < slab)) {
        return false;
    }
    for memory in &mut route.memories[inner] {
        memory.port = Port::Scratch(RING_REGION);
        memory.strides = memory.strides.without(slabs);
        memory.strides.set(Dim::RING, slab);
    }
    true
}
