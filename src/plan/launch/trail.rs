//! Groups passes into launches.
//!
//! Where the device allows it, consecutive passes share a launch and work through the data slab by slab, each
//! trailing the one before by a few slabs, so that it finds its input still in the cache. Scratch that only
//! such a launch uses becomes a small ring, which need never reach device memory.

use super::geometry::{Demands, Geometry};
use super::tile::lay_out;
use crate::ir::Port;
use crate::plan::algorithm::shape::{Dim, Sizes};
use crate::plan::cost::estimate::Amounts;
use crate::plan::cost::rough::Costs;
use crate::plan::passes::memory::{Memory, Route};
use crate::plan::passes::round::View;
use crate::plan::search::sizing::{self, Member, Sized, Slabs};
use crate::problem::Problem;
use std::ops::Range;

/// The scratch regions of a route are 0 and 1.
pub const RING_REGION: usize = 2;
/// Words from one counter to the next, which keeps them in different sectors of the cache.
pub const COUNTER_PITCH: u64 = 8;

#[derive(Debug)]
pub struct LaunchPlan {
    pub passes: Vec<Geometry>,
    /// Pass i reads memory i and writes memory i + 1.
    pub memories: Vec<Memory>,
    pub trail: Option<Trail>,
    /// Groups that share a compute unit.
    pub resident: u64,
    /// The estimate for one transform of many, and what it is made of.
    pub time: f64,
    pub amounts: Amounts,
}

#[derive(Clone, Debug)]
pub struct Trail {
    /// The loops that number the slabs; the batch is last.
    pub loops: Sizes,
    /// A pass takes this many steps for a slab.
    pub pieces: u64,
    /// Steps by which each pass follows the one before; no fewer than `pieces`.
    pub lag: u64,
    /// Slabs in the ring of scratch, if there is one.
    pub ring: Option<u64>,
}

impl Trail {
    pub fn slabs(&self, batch: u64) -> u64 {
        self.loops.product_for(batch)
    }

    /// Up to this many slabs, one pass would end before the next began, and they simply take turns.
    pub fn few_slabs(&self) -> u64 {
        self.lag / self.pieces
    }

    /// The tickets for each slab and those that come on top: with few slabs, and with many. `groups` are those
    /// of each pass for one slab.
    pub fn tickets(&self, groups: &[u64]) -> [(u64, u64); 2] {
        let step: u64 = groups.iter().map(|groups| groups.div_ceil(self.pieces)).sum();
        [(groups.iter().sum(), 0), (step * self.pieces, step * self.lag * (groups.len() as u64 - 1))]
    }
}

impl LaunchPlan {
    pub fn groups(&self, batch: u64) -> u64 {
        let groups: Vec<u64> = self.passes.iter().map(|pass| pass.groups(batch)).collect();
        let Some(trail) = &self.trail else { return groups[0] };
        let (each, more) = trail.tickets(&groups)[usize::from(trail.slabs(batch) > trail.few_slabs())];
        trail.slabs(batch) * each + more
    }

    /// Settles what the estimate does not depend on.
    pub fn finish(&mut self, problem: &Problem, costs: &Costs) {
        let device = costs.device;
        for geometry in &mut self.passes {
            geometry.tile = lay_out(geometry, sizing::most_cells(self.resident, costs), costs);
        }
        // Columns and trailing passes gain nothing by fetching ahead.
        let (first, source) = (&mut self.passes[0], &self.memories[0]);
        let is_plain = source.port != Port::Input || problem.input.callback.is_none();
        if device.ptx && self.trail.is_none() && is_plain && !first.is_columnar {
            let ahead = device.tuned("ahead", device.shared_cache_bytes / 6)
                / (first.points() * first.lines * costs.complex_bytes);
            first.groups_ahead = ahead.min(device.compute_units * self.resident);
        }
    }

    /// The ticket counter, then one for each slab and pass.
    pub fn counter_bytes(&self, batch: u64) -> u64 {
        let counters = |trail: &Trail| 1 + trail.slabs(batch) * self.passes.len() as u64;
        4 * COUNTER_PITCH * self.trail.as_ref().map_or(0, counters)
    }
}

/// Groups the passes of one route.
pub struct Grouper<'a> {
    pub route: &'a mut Route,
    pub problem: &'a Problem,
    /// The batch count, if the groups should shrink until there are enough to fill the device.
    pub batch: Option<u64>,
    pub costs: &'a Costs<'a>,
}

impl Grouper<'_> {
    /// `None` if a pass does not fit. Moves scratch of the route into the ring where it can.
    pub fn launches(&mut self) -> Option<Vec<LaunchPlan>> {
        let count = self.route.passes.len();
        let mut alone: Vec<Sized> =
            (0..count).map(|at| self.sized(at..at + 1, None, 0.0)).collect::<Option<_>>()?;
        let (mut launches, mut start) = (vec![], 0);
        while start < count {
            let joined = (2..=alone.len().min(3)).rev().find_map(|length| {
                let apart = alone[..length].iter().map(|sized| sized.time).sum();
                self.trailing(start..start + length, apart)
            });
            let (Sized { passes, resident, amounts, time }, trail) = match joined {
                Some((sized, trail)) => {
                    alone.drain(..sized.passes.len());
                    (sized, Some(trail))
                }
                None => (alone.remove(0), None),
            };
            let memories = self.route.memories[start..=start + passes.len()].to_vec();
            start += passes.len();
            launches.push(LaunchPlan { passes, memories, trail, resident, time, amounts });
        }
        Some(launches)
    }

    fn sized(&self, run: Range<usize>, slabs: Option<&Sizes>, slab_share: f64) -> Option<Sized> {
        let Self { route, problem, costs, .. } = self;
        [true, false].into_iter().find_map(|generous| {
            let member = |at: usize| {
                let read_once = at == 0 && problem.input.callback.is_some();
                let demands = Demands { read_once, outer: slabs.cloned().unwrap_or_default() };
                let ends = [&route.memories[at], &route.memories[at + 1]];
                let drafts = Geometry::drafts(&route.passes[at], ends, &demands, generous, costs);
                let scarce_lines = self.batch.map(|batch| drafts[0].pass.loops.product_for(batch));
                Member {
                    drafts,
                    ends,
                    scarce_lines,
                    units: costs.device.compute_units.div_ceil(run.len() as u64),
                }
            };
            sizing::size(
                run.clone().map(member).collect(),
                slabs.map(|slabs| Slabs { count: slabs.product_for(1), share: slab_share }),
                costs,
            )
        })
    }

    /// The passes as one launch, if that is possible and beats the time that they take `apart`.
    fn trailing(&mut self, run: Range<usize>, apart: f64) -> Option<(Sized, Trail)> {
        let (route, device) = (&*self.route, self.costs.device);
        let cache = device.shared_cache_bytes;
        let slabs = slab_loops(route, run.clone()).filter(|_| cache > 0 && !self.costs.is_cpu())?;
        let slab_bytes = (run.start + 1..run.end)
            .map(|at| route.passes[at].first().input.extents.without(&slabs).product())
            .zip(&route.memories[run.start + 1..])
            .map(|(elements, memory)| elements.saturating_mul(memory.element_bytes))
            .max()?;
        let hops = run.len() as u64 - 1;
        let waiting = slab_bytes.saturating_mul(hops);
        if waiting > device.tuned("slab", cache / 3) || !route.may_overlap(run.clone(), &slabs) {
            return None;
        }
        let sized = self.sized(run.clone(), Some(&slabs), waiting as f64 / cache as f64)?;
        let is_faster = sized.time * self.costs.luck([5, run.start as u64, hops])
            < apart * self.costs.luck([6, run.start as u64, hops]);
        let pays = match self.batch.map(|batch| slabs.product_for(batch).saturating_mul(slab_bytes)) {
            // A wait within the launch costs less than the host's time for another launch.
            Some(bytes) if self.costs.is_small || bytes <= cache / 20 => true,
            // The cache holds it all anyway.
            Some(bytes) if bytes < device.tuned("large", cache / 3) => false,
            // The estimate says nothing of the devices that tests give a cache.
            _ => is_faster || !device.ptx,
        };
        if !pays {
            return None;
        }
        let pieces = pieces(&sized.passes, slab_bytes / (cache / 50));
        // More than the groups under way at one time have of a slab, so that few of them wait.
        let margin = (device.tuned("margin", (cache / 6).saturating_sub(waiting / 10)) * pieces
            + waiting / 2)
            / waiting;
        let lag = pieces + margin;
        let ring = (hops * lag + pieces + margin / 2).div_ceil(pieces);
        let ring = move_into_ring(self.route, run, &slabs).then_some(ring);
        Some((sized, Trail { loops: slabs, pieces, lag, ring }))
    }
}

/// From `least` up to twice as many, whichever leaves the fewest tickets without work.
fn pieces(passes: &[Geometry], least: u64) -> u64 {
    let tickets =
        |&pieces: &u64| passes.iter().map(|pass| pass.groups(1).next_multiple_of(pieces)).sum::<u64>();
    (least.max(1)..=2 * least).min_by_key(tickets).unwrap_or(1)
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
