//! Divides the one scratch buffer into regions, and a batch into parts that keep the buffer small.

use num_integer::lcm;

use super::limits::{preferred_scratch_bytes, Limits};
use super::LaunchPlan;
use crate::kernel::{REGIONS, RING_REGION};
use crate::plan::algorithm::shape::Dim;
use crate::plan::passes::route::Route;

/// Regions start at multiples of this, which suits any vector and any cache line.
const ALIGNMENT: u64 = 256;

/// Each region takes `each` bytes for every transform, but the ring no more than `ring_bytes`.
#[derive(Debug)]
pub struct ScratchNeeds {
    each: [u64; REGIONS],
    ring_bytes: u64,
    /// The most transforms in one part of the batch.
    most: u64,
    /// The batch and each of its parts are multiples of this.
    pub batch_multiple: u64,
    pub energy_terms: Option<EnergyTerms>,
}

/// The reals that add up to the energies. They lie in the first region, behind its data. Both counts are in reals,
/// and for one value of the batch.
#[derive(Clone, Copy, Debug)]
pub struct EnergyTerms {
    pub behind: u64,
    pub count: u64,
}

pub struct ScratchLayout {
    /// Transforms in one part of the batch.
    pub part: u64,
    /// Where each region starts; the first at 0.
    pub offsets: [u64; REGIONS],
    pub bytes: u64,
}

impl ScratchNeeds {
    pub fn new(route: &Route, launches: &[LaunchPlan], limits: &Limits) -> Self {
        let mut each = [0, 1, RING_REGION].map(|region| route.region_bytes(region, Dim::BATCH));
        let mut rounds = launches.iter().flat_map(|launch| &launch.passes).flat_map(|own| &own.pass.rounds);
        let real_bytes = limits.complex_bytes / 2;
        let energy_terms = rounds
            .find_map(|round| round.energy_terms())
            .map(|terms| EnergyTerms { behind: each[0] / real_bytes, count: terms.product_for(1) });
        each[0] = each[0].saturating_add(energy_terms.map_or(0, |terms| terms.count * real_bytes));
        let (growing, mut ring_bytes) = (each[0].saturating_add(each[1]), 0);
        for trail in launches.iter().filter_map(|launch| launch.trail.as_ref()) {
            if let Some(ring) = trail.ring {
                let slab = route.region_bytes(RING_REGION, Dim::RING);
                (each[RING_REGION], ring_bytes) = (trail.slabs.count(1) * slab, ring * slab);
            }
        }
        let room = preferred_scratch_bytes(limits.device).saturating_sub((REGIONS as u64 + 1) * ALIGNMENT);
        let fitting = |room: u64, each| room.checked_div(each).unwrap_or(u64::MAX);
        // A part may also be too short to go round the ring.
        let with_ring = room.checked_sub(ring_bytes).map_or(0, |room| fitting(room, growing));
        let most = with_ring.max(fitting(room, growing.saturating_add(each[RING_REGION])));
        let most = if route.may_divide_batch() { most } else { u64::MAX };
        let passes = launches.iter().flat_map(|launch| &launch.passes);
        let batch_multiple = passes.filter_map(|pass| pass.batch_multiple()).fold(1, lcm);
        Self {
            each,
            ring_bytes,
            most: (most / batch_multiple).max(1) * batch_multiple,
            batch_multiple,
            energy_terms,
        }
    }

    pub fn has_two_regions(&self) -> bool {
        self.each.iter().filter(|&&bytes| bytes > 0).count() > 1
    }

    pub fn layout(&self, batch: u64) -> ScratchLayout {
        let (mut offsets, mut bytes) = ([0; REGIONS], 0u64);
        for (region, offset) in offsets.iter_mut().enumerate() {
            // Not `part`: a buffer that serves a batch must also serve every smaller one.
            let size = self.each[region].saturating_mul(self.most.min(batch));
            let size = if region == RING_REGION { size.min(self.ring_bytes) } else { size };
            if size > 0 {
                *offset = bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX);
                bytes = offset.saturating_add(size);
            }
        }
        ScratchLayout {
            part: batch.div_ceil(batch.div_ceil(self.most)).next_multiple_of(self.batch_multiple),
            offsets,
            bytes,
        }
    }
}
