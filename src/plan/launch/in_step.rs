//! Sizes at which all work-items of a group call a callback together, as one with a barrier needs.
//!
//! A callback is called once for each element, so no work-item can make a call just to keep up. Instead no call
//! has a guard: the round's stages touch every place, its items divide evenly among the work-items, and the lines
//! of the batch among the groups. A group of one work-item is always in step.

use num_integer::gcd;

use super::geometry::Geometry;
use super::limits::Limits;
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::algorithm::stage::Stage;

fn needs_no_guard(stage: &Stage) -> bool {
    match stage {
        Stage::Digits(digits) => digits.extents.product() == digits.extent,
        Stage::Edge(_) | Stage::Reorder { .. } | Stage::Real { .. } | Stage::Pairs { .. } => true,
        Stage::Spectrum { .. } => false,
        _ => stage.is_pointwise(),
    }
}

impl Geometry {
    pub fn must_keep_step(&self) -> bool {
        self.in_step != [false; 2]
    }

    /// Whether the draft calls in step with these sizes.
    pub fn keeps_step(&self, lines: u64, group_size: u64, limits: &Limits) -> bool {
        let is_even = |end: End| {
            let round = self.pass.round_at(end);
            let items = round.items(&self.pass.loops).product().saturating_mul(lines);
            end.of(&round.loads, &round.stores).iter().all(needs_no_guard)
                && round.mirrored().is_none()
                && items.is_multiple_of(group_size)
        };
        // A pass that trails takes its lines from one slab, whatever the batch.
        let transforms = if self.loops.contains(Dim::BATCH) { limits.batch_divisor } else { 1 };
        group_size == 1
            || End::BOTH
                .into_iter()
                .filter(|&end| self.in_step[end as usize])
                .all(|end| is_even(end) && transforms.is_multiple_of(self.transforms_per_turn(lines)))
    }

    /// The fewest transforms that fill whole groups of so many lines.
    fn transforms_per_turn(&self, lines: u64) -> u64 {
        lines / gcd(lines, self.loops.product_for(1))
    }

    /// The batch of every launch must be a multiple of this. `None` where nothing calls in step.
    pub fn batch_multiple(&self) -> Option<u64> {
        (self.must_keep_step() && self.group_size > 1).then(|| self.transforms_per_turn(self.lines))
    }
}
