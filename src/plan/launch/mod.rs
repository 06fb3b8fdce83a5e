//! The form of one kernel: how its passes are spread over work-groups, hold their tiles and trail each other.
//! This layer knows what is possible; which of it is best is for the search.

pub mod coalesce;
pub mod geometry;
mod in_step;
pub mod lanes;
pub mod limits;
mod padding;
pub mod pieces;
pub mod scratch;
pub mod tile;
pub mod trail;
pub mod twiddle;

use super::passes::memory::Memory;
use super::passes::route::Route;
use crate::kernel::Port;
use geometry::Geometry;
use limits::Limits;
use trail::{Slabs, Trail, COUNTER_PITCH};

/// Groups fetch ahead by at most the shared cache divided by this. A rule of thumb.
const PREFETCHED_PART: u64 = 6;
const COUNTER_BYTES: u64 = 4;

#[derive(Debug)]
pub struct LaunchPlan {
    pub passes: Vec<Geometry>,
    /// Pass i reads memory i and writes memory i + 1.
    pub memories: Vec<Memory>,
    pub trail: Option<Trail>,
    /// Groups that share a compute unit.
    pub resident: u64,
    /// For each value of the batch, the groups that come first and add up an energy each.
    pub energies: u64,
}

impl LaunchPlan {
    /// Launches the route's passes from `first` on, sized as `passes`. Several need `slabs`.
    pub fn new(
        route: &mut Route,
        first: usize,
        passes: Vec<Geometry>,
        slabs: Option<Slabs>,
        resident: u64,
        limits: &Limits,
    ) -> Self {
        let trail = slabs.map(|slabs| Trail::new(slabs, &passes, resident, route, first, limits));
        let memories = route.memories[first..=first + passes.len()].to_vec();
        Self { passes, memories, trail, resident, energies: 0 }
    }

    /// Settles what the estimate does not depend on: the tiles' layouts, and how far groups fetch ahead.
    pub fn finish(&mut self, route: &Route, limits: &Limits) {
        for geometry in &mut self.passes {
            geometry.tile = padding::lay_out(geometry, self.resident, limits);
        }
        // Columns and trailing passes gain nothing by fetching ahead, and a callback's addresses are unknown.
        let (first, device) = (&mut self.passes[0], limits.device);
        let is_plain = self.memories[0].port != Port::Input || !route.reads_input_once;
        if device.means.prefetch && self.trail.is_none() && is_plain && !first.is_columnar {
            let group_bytes = first.points() * first.lines * limits.complex_bytes;
            let ahead = device.shared_cache_bytes / PREFETCHED_PART / group_bytes;
            first.groups_ahead = ahead.min(device.compute_units * self.resident);
        }
    }

    /// Whether further groups of this launch can add up the terms that an earlier one has stored.
    pub fn can_add_energies(&self) -> bool {
        let [pass] = self.passes.as_slice() else { return false };
        2 * pass.tile.cells >= pass.group_size
            && pass.pass.rounds.iter().all(|own| own.energy_terms().is_none())
    }

    pub fn groups(&self, batch: u64) -> u64 {
        let groups: Vec<u64> = self.passes.iter().map(|pass| pass.groups(batch)).collect();
        let Some(trail) = &self.trail else { return self.energies * batch + groups[0] };
        let slabs = trail.slabs.count(batch);
        let (each, more) = trail.tickets(&groups)[usize::from(slabs > trail.few_slabs())];
        slabs * each + more
    }

    /// The ticket counter, then one for each slab and pass.
    pub fn counter_bytes(&self, batch: u64) -> u64 {
        let counters = |trail: &Trail| 1 + trail.slabs.count(batch) * self.passes.len() as u64;
        COUNTER_BYTES * COUNTER_PITCH * self.trail.as_ref().map_or(0, counters)
    }
}
