//! The forms and numbers of lines that `sizing` weighs for one pass on a GPU.

use super::sizing::{Member, WARP};
use crate::plan::cost::estimate::Work;
use crate::plan::cost::rough::Costs;
use crate::plan::cost::traffic::{End, Traffic};

/// A work-item with more values than this in a round is not worth an estimate.
const MOST_VALUES: u64 = 72;

/// A draft with a number of lines.
pub struct Candidate<'a> {
    pub draft: usize,
    pub work: &'a Work,
    pub lines: u64,
    pub ends: [Traffic; 2],
    /// For one transform.
    pub groups: f64,
    pub luck: f64,
}

/// `works` are those of the member's drafts, and `slabs` those of one transform in a trailing launch.
pub fn candidates<'a>(
    member: &Member,
    works: &'a [Work],
    slabs: Option<u64>,
    costs: &Costs,
) -> Vec<Candidate<'a>> {
    let mut found = vec![];
    for (number, (draft, work)) in member.drafts.iter().zip(works).enumerate() {
        let ends = [0, 1]
            .map(|end| End::new(draft, member.ends[end], costs.planes(member.ends[end].port), end == 1));
        let (all, points) = (draft.loops.product_for(1), draft.points());
        let useful = slabs.map_or(2048, |_| all.next_power_of_two()).min(32768 / points);
        let most = member.most_lines(draft, costs).min(useful).max(1);
        let is_tiny = |lines: u64| lines * points < 256.min(costs.capacity / 8) && 2 * lines <= most;
        // Neighbouring lines should fill whole sectors; other counts only have to suit some size of group.
        let digits = if draft.neighbours > 1 { 1 } else { 3 };
        let is_round = |lines: u64| lines >> lines.trailing_zeros() < 1 << digits;
        for lines in (1..=most).filter(|&lines| is_round(lines) && !is_tiny(lines)) {
            found.push(Candidate {
                draft: number,
                work,
                lines,
                ends: ends.each_ref().map(|end| end.traffic(lines)),
                groups: slabs.map_or(all as f64 / lines as f64, |slabs| (slabs * all.div_ceil(lines)) as f64),
                luck: costs.luck([1, lines, points]) * costs.luck([2, number as u64, points]),
            });
        }
    }
    found
}

impl Candidate<'_> {
    /// Each round's items, and the values of one.
    fn rounds(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.work.needs.rounds.iter().map(|round| (round.items * self.lines, round.values))
    }

    /// Whether groups of this size have neither very much to do nor mostly nothing.
    pub fn accepts(&self, size: u64, costs: &Costs) -> bool {
        let is_bearable =
            |(items, values): (u64, u64)| items.div_ceil(size) * values <= MOST_VALUES.max(values);
        (size + WARP > costs.group_limit || self.rounds().all(is_bearable))
            && (size <= WARP || self.rounds().any(|(items, _)| 2 * items > size))
    }

    /// Whether one warp fewer would give some round another turn. Copying rounds would ask for every size.
    pub fn asks_for(&self, size: u64, costs: &Costs) -> bool {
        let needs_all = |(items, values): (u64, u64)| {
            (values > 2 || size.is_power_of_two()) && items.div_ceil(size - WARP) > items.div_ceil(size)
        };
        let is_extreme = size <= WARP || size + WARP > costs.group_limit;
        self.accepts(size, costs) && (is_extreme || self.rounds().any(needs_all))
    }
}
