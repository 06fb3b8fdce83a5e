//! Divides the one scratch buffer into regions, and a batch into parts that keep the buffer small.

use super::launch::{LaunchPlan, COUNTER_PITCH, COUNTER_REGION, RING_REGION};
use super::memory::Route;
use super::shape::Dim;

pub const REGIONS: usize = COUNTER_REGION + 1;
/// A batch is divided to stay within this, where one transform does. It leaves room for the alignment.
const PREFERRED_BYTES: u64 = (256 << 20) - 4 * ALIGNMENT;
const ALIGNMENT: u64 = 256;

/// Each region takes `fixed` bytes, and `each` more for every transform.
#[derive(Debug)]
pub struct ScratchNeeds {
    fixed: [u64; REGIONS],
    each: [u64; REGIONS],
    divisible: bool,
}

pub struct ScratchLayout {
    /// Transforms in one part of the batch.
    pub part: u64,
    pub offsets: [u64; REGIONS],
    pub bytes: u64,
}

impl LaunchPlan {
    /// The ticket counter, then one for each slab and pass.
    pub fn counter_bytes(&self, batch: u64) -> u64 {
        self.trail
            .as_ref()
            .map_or(0, |trail| 4 * COUNTER_PITCH * (1 + trail.slabs(batch) * self.passes.len() as u64))
    }
}

impl ScratchNeeds {
    pub fn new(route: &Route, launches: &[LaunchPlan]) -> Self {
        let (mut fixed, mut each) = ([0; REGIONS], [0; REGIONS]);
        (0..RING_REGION).for_each(|region| each[region] = route.region_bytes(region, Dim::BATCH));
        for launch in launches {
            let counters = launch.counter_bytes(0);
            fixed[COUNTER_REGION] = fixed[COUNTER_REGION].max(counters);
            each[COUNTER_REGION] = each[COUNTER_REGION].max(launch.counter_bytes(1) - counters);
            if let Some(ring) = launch.trail.as_ref().and_then(|trail| trail.ring) {
                fixed[RING_REGION] = ring * route.region_bytes(RING_REGION, Dim::RING);
            }
        }
        Self { fixed, each, divisible: route.may_divide_batch() }
    }

    pub fn has_two_regions(&self) -> bool {
        self.each[1] > 0
    }

    pub fn layout(&self, batch: u64) -> ScratchLayout {
        let room = PREFERRED_BYTES.saturating_sub(self.fixed.iter().sum());
        let most =
            room.checked_div(self.each.iter().sum()).filter(|_| self.divisible).unwrap_or(batch).max(1);
        let part = batch.div_ceil(batch.div_ceil(most));
        let (mut offsets, mut bytes) = ([0; REGIONS], 0u64);
        for (region, offset) in offsets.iter_mut().enumerate() {
            // Not `part`: a buffer that serves a batch must also serve every smaller one.
            let size = self.each[region].saturating_mul(most.min(batch)).saturating_add(self.fixed[region]);
            if size > 0 {
                *offset = bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX);
                bytes = offset.saturating_add(size);
            }
        }
        ScratchLayout { part, offsets, bytes }
    }
}
