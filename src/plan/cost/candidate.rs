//! One draft of a pass with a number of lines, at its place in a launch.

use super::traffic::{Pattern, Traffic};
use super::work::{Amounts, Setting, Work};
use crate::device::amount::Amount;
use crate::plan::algorithm::shape::End;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::tile::Holding;
use crate::plan::launch::trail::Slabs;
use crate::plan::passes::memory::Memory;

/// The place of a pass in its launch.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub ends: [&'a Memory; 2],
    /// It is pass `at` of `passes`.
    pub at: usize,
    pub passes: usize,
    pub slabs: Option<&'a Slabs>,
    /// The batch count, if the groups may be too few to fill the device. `None` stands for a long batch.
    pub batch: Option<u64>,
}

impl Place<'_> {
    /// The compute units that fall to the pass. Those of a brief problem run one after another.
    pub fn units(&self, limits: &Limits) -> u64 {
        limits.device.compute_units.div_ceil(if limits.is_brief { 1 } else { self.passes as u64 })
    }

    /// The lines of the whole batch, if they may be too few.
    pub fn scarce_lines(&self, draft: &Geometry) -> Option<u64> {
        self.batch.map(|batch| draft.pass.loops.product_for(batch))
    }
}

/// What the estimate needs of a draft, whatever its lines.
pub struct Analysis<'a> {
    pub draft: &'a Geometry,
    pub work: Work<'a>,
    patterns: [Pattern; 2],
    place: Place<'a>,
    scarce_lines: Option<u64>,
    brief_batch: Option<u64>,
    units: u64,
    slab_share: f64,
}

pub struct Candidate<'a> {
    pub analysis: &'a Analysis<'a>,
    pub lines: u64,
    ends: [Traffic; 2],
    /// The groups of one transform, divided by the part of the device that has work.
    pub turns: f64,
    /// The groups that each compute unit gets.
    most_resident: u64,
}

/// What one pass of a launch asks of a compute unit.
#[derive(Clone, Copy)]
pub struct Load {
    /// Those of one group, of which one transform takes `turns`.
    pub amounts: Amounts,
    pub turns: f64,
    pub resident: u64,
}

impl<'a> Analysis<'a> {
    pub fn new(draft: &'a Geometry, place: Place<'a>, limits: &Limits) -> Self {
        let cache = limits.device.shared_cache_bytes as f64;
        Self {
            draft,
            work: Work::new(draft, limits),
            patterns: End::BOTH.map(|end| Pattern::new(draft, end, place.ends[end as usize], limits)),
            place,
            scarce_lines: place.scarce_lines(draft),
            brief_batch: place.batch.filter(|_| limits.is_brief),
            units: place.units(limits),
            slab_share: place.slabs.map_or(0.0, |slabs| slabs.waiting_bytes() as f64 / cache),
        }
    }

    pub fn with_lines(&self, lines: u64) -> Candidate<'_> {
        let all = self.draft.loops.product_for(1);
        let groups = match self.place.slabs {
            Some(slabs) => (slabs.count(1) * all.div_ceil(lines)) as f64,
            None => all as f64 / lines as f64,
        };
        let groups_of_batch = self.scarce_lines.map_or(u64::MAX, |all| all.div_ceil(lines));
        let of_unit = groups_of_batch.div_ceil(self.units);
        let turns = match self.brief_batch {
            // It ends when the unit with the most groups does.
            Some(batch) => (of_unit * self.units) as f64 / batch as f64,
            None => groups / (groups_of_batch as f64 / self.units as f64).min(1.0),
        };
        Candidate {
            analysis: self,
            lines,
            ends: self.patterns.each_ref().map(|pattern| pattern.traffic(lines)),
            turns,
            most_resident: of_unit,
        }
    }
}

impl Candidate<'_> {
    /// `resident` is the number of groups that fit a compute unit.
    pub fn load(&self, holding: Holding, registers: u64, resident: u64, limits: &Limits) -> Load {
        let Analysis { ref work, place, slab_share, brief_batch, .. } = *self.analysis;
        let (resident, cached) =
            (resident.min(self.most_resident), [place.at > 0, place.at + 1 < place.passes]);
        let setting = Setting { holding, registers, resident, ends: &self.ends, cached, slab_share };
        let mut amounts = work.amounts(&setting, limits);
        if brief_batch.is_some() {
            let share = 1.0 / self.most_resident as f64;
            amounts.add(Amount::Passes, share);
            amounts.add(Amount::Launches, share * f64::from(place.at == 0));
        }
        Load { amounts, turns: self.turns, resident }
    }
}
