//! Passes that trail each other within one launch.
//!
//! Where the device allows it, consecutive passes work through the data slab by slab, each a few slabs behind
//! the one before, so that it finds its input still in the shared cache. Scratch that only such a launch uses
//! becomes a small ring, which need never reach device memory.
//!
//! The launch advances in *beats*. In each, every pass does one portion of a slab.

use super::geometry::Geometry;
use super::limits::Limits;
use crate::kernel::{Port, RING_REGION};
use crate::plan::algorithm::shape::{Dim, End, Sizes};
use crate::plan::passes::route::Route;
use std::ops::Range;

pub const MOST_TRAILING_PASSES: usize = 3;
/// Words from one counter to the next, which keeps them in different sectors of the cache.
pub const COUNTER_PITCH: u64 = 8;

// Rules of thumb, as divisors of the shared cache's size.

/// The slabs that wait between the passes may take this part.
pub const WAITING_PART: u64 = 3;
/// A portion is about this part.
const PORTION_PART: u64 = 100;
/// The margins may take this part.
const MARGIN_PART: u64 = 4;

/// Each pass stays a slab and a margin behind the one before: less makes groups wait, and more loses the cache. The
/// margin is so many hundredths of the groups that run at once, with one handover and with two.
const MARGIN_PERCENTS: [u64; MOST_TRAILING_PASSES - 1] = [130, 100];
/// A loop whose lines lie fewer elements apart than this shares cache lines, and stays within a slab
/// unless that makes the slab too large.
const LEAST_SLAB_PITCH: u64 = 64;

/// The parts in which some passes can hand data to each other.
#[derive(Clone, Debug)]
pub struct Slabs {
    /// The loops that number them; the batch is last.
    pub loops: Sizes,
    /// The size of one.
    pub bytes: u64,
    /// The passes that receive them.
    handovers: u64,
}

impl Slabs {
    /// `None` if the route's passes in `run`, two or more, cannot trail each other.
    pub fn new(route: &Route, run: Range<usize>, limits: &Limits) -> Option<Self> {
        let cache = limits.device.shared_cache_bytes;
        if cache == 0 || limits.is_cpu() || run.len() > MOST_TRAILING_PASSES {
            return None;
        }
        if !route.may_share_kernel(run.clone()) {
            return None;
        }
        let apart_by = |least_pitch| {
            let loops = slab_loops(route, run.clone(), least_pitch)?;
            let handed_over = |at: usize| {
                let elements = route.passes[at].shape(End::Source).extents.without(&loops).product();
                elements.saturating_mul(route.memories[at].element_bytes)
            };
            let bytes = (run.start + 1..run.end).map(handed_over).max()?;
            let slabs = Self { loops, bytes, handovers: run.len() as u64 - 1 };
            (slabs.waiting_bytes() <= cache / WAITING_PART && route.may_overlap(run.clone(), &slabs.loops))
                .then_some(slabs)
        };
        apart_by(LEAST_SLAB_PITCH)
            .or_else(|| apart_by(limits.hardware.cache_line_bytes / limits.complex_bytes))
    }

    pub fn count(&self, batch: u64) -> u64 {
        self.loops.product_for(batch)
    }

    /// One slab for each handover.
    pub fn waiting_bytes(&self) -> u64 {
        self.bytes.saturating_mul(self.handovers)
    }
}

#[derive(Clone, Debug)]
pub struct Trail {
    pub slabs: Slabs,
    /// The beats that a pass takes for a slab.
    pub portions: u64,
    /// Beats by which each pass follows the one before; no fewer than `portions`.
    pub lag: u64,
    /// Slabs in the ring of scratch, if there is one.
    pub ring: Option<u64>,
}

impl Trail {
    /// For the route's passes from `first` on, sized as `passes`. Moves their scratch into the ring if it can.
    pub fn new(
        slabs: Slabs,
        passes: &[Geometry],
        resident: u64,
        route: &mut Route,
        first: usize,
        limits: &Limits,
    ) -> Self {
        let (cache, waiting) = (limits.device.shared_cache_bytes, slabs.waiting_bytes());
        let portions = portions(passes, slabs.bytes / (cache / PORTION_PART).max(1));
        let beat: u64 = passes.iter().map(|pass| pass.groups(1).div_ceil(portions)).sum();
        let running = limits.device.compute_units * resident;
        let wanted = (running * MARGIN_PERCENTS[passes.len() - 2]).div_ceil(100 * beat);
        let margin = wanted.min(cache / MARGIN_PART * portions / waiting);
        let lag = portions + margin;
        // A place is in use from the first pass's first portion to the last pass's last, and then rests for half
        // a margin, so that few writers have to wait for it.
        let ring = (slabs.handovers * lag + portions + margin / 2).div_ceil(portions);
        let ring = move_into_ring(route, first..first + passes.len(), &slabs.loops).then_some(ring);
        Self { slabs, portions, lag, ring }
    }

    /// Up to this many slabs, one pass would end before the next began, and they simply run in order.
    pub fn few_slabs(&self) -> u64 {
        self.lag / self.portions
    }

    /// The tickets for each slab and those that come on top: with few slabs, and with many. `groups` are those
    /// of each pass for one slab.
    pub fn tickets(&self, groups: &[u64]) -> [(u64, u64); 2] {
        let beat: u64 = groups.iter().map(|groups| groups.div_ceil(self.portions)).sum();
        [(groups.iter().sum(), 0), (beat * self.portions, beat * self.lag * self.slabs.handovers)]
    }
}

/// From `least` up to twice as many, whichever leaves the fewest tickets without work.
fn portions(passes: &[Geometry], least: u64) -> u64 {
    let tickets =
        |&portions: &u64| passes.iter().map(|pass| pass.groups(1).next_multiple_of(portions)).sum::<u64>();
    (least.max(1)..=2 * least).min_by_key(tickets).unwrap_or(1)
}

/// The loops common to all the passes, without those whose lines lie side by side in memory.
fn slab_loops(route: &Route, run: Range<usize>, least_pitch: u64) -> Option<Sizes> {
    let is_outer = |dim: Dim| {
        run.clone().all(|at| {
            let pass = &route.passes[at];
            let is_far = |end: End| {
                let view = pass.round_at(end).view(end, &route.ends(at)[end as usize].strides);
                view.strides.pitch(dim) >= least_pitch && !view.inexact.contains(&dim)
            };
            let is_handed_over = at == run.start || pass.first().input.extents.contains(dim);
            pass.loops.contains(dim) && is_handed_over && End::BOTH.into_iter().all(is_far)
        })
    };
    let mut slabs = route.passes[run.start].loops.filtered(|dim| dim != Dim::BATCH && is_outer(dim));
    slabs.set(Dim::BATCH, u64::MAX);
    is_outer(Dim::BATCH).then_some(slabs)
}

/// Tells whether it did. The passes must have one region to themselves, with the slabs outermost in it.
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
