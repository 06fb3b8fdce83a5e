//! Lists the work-groups that are worth an estimate for a launch: their sizes and registers, and the lines and
//! pieces that each pass can have in them.

use crate::plan::build::MOST_LINES;
use crate::plan::cost::candidate::{Analysis, Candidate, Place};
use crate::plan::cost::rough::Prices;
use crate::plan::cost::work::SPILL_MARGIN;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::pieces::PIECES;
use crate::plan::launch::tile::Holding;
use std::ops::RangeInclusive;

// Rules of thumb. Counts of values and points are for single precision.

/// More than these are not worth an estimate: values of a work-item in a round, and lines and points of a group.
const MOST_VALUES: u64 = 72;
const MOST_USEFUL_LINES: u64 = 2048;
const MOST_POINTS: u64 = MOST_LINES;
/// The kernels serve larger batches too, where tiny groups would be very slow. So however few lines there are,
/// a group keeps this many points, fewer in a brief problem, and this many lines if they are neighbours.
const LEAST_POINTS: [u64; 2] = [1024, 256];
const LEAST_NEIGHBOURS: u64 = 4;
/// Counts of lines that are tried have at most this many significant bits. Neighbouring lines should fill whole
/// sectors, so their counts have one.
const SIGNIFICANT_BITS: u32 = 3;
/// No kernel gains from more registers than twice those of its data and this many.
const AMPLE_REGISTERS: u64 = 88;

/// One pass of the launch.
pub struct Member<'a> {
    pub drafts: Vec<Geometry>,
    pub place: Place<'a>,
}

#[derive(Clone, Copy)]
pub struct Group {
    pub size: u64,
    pub registers: u64,
    pub resident: u64,
}

/// A candidate in groups of some size and registers.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub candidate: &'a Candidate<'a>,
    pub holding: Holding,
    /// The groups that would fit a compute unit if the pass had the launch to itself.
    pub fitting: u64,
}

/// Visits each group that is worth an estimate, with the candidates that each member can run in it.
pub fn for_each_group(members: &[Member], prices: &Prices, mut visit: impl FnMut(Group, &[Vec<Held>])) {
    let limits = prices.limits;
    let analyses: Vec<Vec<Analysis>> = members
        .iter()
        .map(|member| member.drafts.iter().map(|draft| Analysis::new(draft, member.place, limits)).collect())
        .collect();
    let candidates: Vec<_> =
        members.iter().zip(&analyses).map(|(member, own)| candidates(own, &member.place, prices)).collect();
    let register_limits = register_limits(&analyses, limits);
    let least = limits.least_group_size();
    let is_in_step = members.iter().any(|member| member.drafts[0].must_keep_step());
    let whole_waves = (least..=limits.group_size).step_by(least as usize).collect();
    let (sizes, asks, suits): (Vec<u64>, Test, Test) = match members {
        [_] if is_in_step => ((1..=limits.group_size).rev().collect(), keeps_step, keeps_step),
        _ if is_in_step => (whole_waves, keeps_step, keeps_step),
        [_] => (whole_waves, asks_for, asks_for),
        // A pass that shares its launch must put up with the sizes that the others ask for.
        _ => (whole_waves, asks_for, accepts),
    };
    let mut has_visited = false;
    for size in sizes {
        // Less than a wave is a last resort.
        if size < least && has_visited {
            return;
        }
        if !candidates.iter().flatten().any(|candidate| asks(candidate, size, limits)) {
            continue;
        }
        let suited: Vec<Vec<_>> = candidates
            .iter()
            .map(|own| own.iter().filter(|each| suits(each, size, limits)).collect())
            .collect();
        let mut offer = |registers, residents: RangeInclusive<u64>, held: &[Vec<Held>]| {
            for resident in residents.filter(|&own| held.iter().flatten().any(|held| held.fitting == own)) {
                has_visited = true;
                visit(Group { size, registers, resident }, held);
            }
        };
        for (registers, residents) in residencies(size, register_limits, limits) {
            let held: Vec<_> = suited.iter().map(|own| held(own, size, registers, limits)).collect();
            offer(registers, residents, &held);
        }
        if !limits.gains_by_pieces() {
            continue;
        }
        let kept: Vec<Vec<_>> = suited
            .iter()
            .map(|own| own.iter().flat_map(|each| in_pieces(each, size, limits)).collect())
            .collect();
        if kept.iter().all(Vec::is_empty) {
            continue;
        }
        let (roomier, is_alone) =
            (&limits.hardware.register_limits[limit_place(register_limits[0], limits)..], members.len() == 1);
        for (registers, residents) in residencies(size, roomier, limits) {
            let of_member = |at: usize| {
                let kept = kept[at].iter().filter(|own| own.suits_registers(registers, is_alone, limits));
                let whole = if is_alone { vec![] } else { held(&suited[at], size, registers, limits) };
                kept.map(|own| own.with_registers(registers, limits)).chain(whole).collect()
            };
            offer(registers, residents, &(0..members.len()).map(of_member).collect::<Vec<_>>());
        }
    }
}

/// Each register limit with the numbers of resident groups that it is the best for. Where the next limit allows as
/// many groups, its further registers are free.
fn residencies<'a>(
    size: u64,
    register_limits: &'a [u64],
    limits: &'a Limits,
) -> impl Iterator<Item = (u64, RangeInclusive<u64>)> + 'a {
    let by_registers = move |registers| limits.hardware.resident_by_registers(size, registers);
    let ranges = register_limits.iter().enumerate().map(move |(place, &registers)| {
        let fewest = register_limits.get(place + 1).map_or(0, |&next| by_registers(next)) + 1;
        (registers, fewest..=by_registers(registers))
    });
    ranges.filter(|entry| !entry.1.is_empty())
}

/// The ways to keep a candidate's tile in registers, each of which lets more groups fit than all before it.
fn in_pieces<'a>(candidate: &'a Candidate<'a>, size: u64, limits: &Limits) -> Vec<Held<'a>> {
    let (needs, mut found) = (&candidate.analysis.work.needs, vec![]);
    let fitting = |holding: Holding, registers| limits.resident(holding.cells, size, registers);
    let least = limits.hardware.register_limits[0];
    let mut to_beat =
        needs.holding(candidate.lines, size, 0, limits).map_or(0, |whole| fitting(whole, least));
    // So many groups at most have the registers for their data.
    let words = needs.rounds[0].items * needs.rounds[0].values * candidate.lines * limits.words() / size;
    let most = limits.hardware.resident_by_registers(size, words + SPILL_MARGIN);
    for &pieces in &PIECES[1..] {
        if to_beat >= most {
            break;
        }
        let Some(holding) = needs.holding_in_pieces(candidate.lines, pieces, size, limits) else { continue };
        let own = fitting(holding, holding.kept_words + SPILL_MARGIN);
        if own > to_beat {
            found.push(Held { candidate, holding, fitting: own });
            to_beat = own;
        }
    }
    found
}

impl Held<'_> {
    /// For a tile in registers. A compiler that takes no limit keeps to what the group's size forces on it.
    fn suits_registers(&self, registers: u64, is_alone: bool, limits: &Limits) -> bool {
        let (Holding { kept_words, group_size, .. }, hardware) = (self.holding, limits.hardware);
        let resident = |registers| hardware.resident_by_registers(group_size, registers);
        let is_free = limits.device.means.register_limit;
        let taken =
            hardware.register_limits[limit_place(kept_words + hardware.registers_beside_tile, limits)];
        let (own, given) = (resident(taken).max(1), resident(registers));
        kept_words + SPILL_MARGIN + limits.device.spare_registers <= registers
            && (is_free || own == given || own > given && !is_alone)
    }

    fn with_registers(&self, registers: u64, limits: &Limits) -> Self {
        Self { fitting: limits.resident(self.holding.cells, self.holding.group_size, registers), ..*self }
    }
}

/// The place of the first register limit that gives so many, or else of the last.
fn limit_place(wanted: u64, limits: &Limits) -> usize {
    let hardware = limits.hardware;
    hardware.register_limits.partition_point(|&limit| limit < wanted.min(hardware.most_registers()))
}

/// The most lines that leave each compute unit a group.
pub fn most_lines(draft: &Geometry, place: &Place, limits: &Limits) -> u64 {
    let least = if draft.neighbours > 1 { limits.values(LEAST_NEIGHBOURS) } else { 1 }.max(limits.lanes);
    let least = if limits.is_cpu() {
        least
    } else {
        least.max(limits.values(LEAST_POINTS[usize::from(limits.is_brief)]) / draft.points())
    };
    place.scarce_lines(draft).map_or(u64::MAX, |all| (all / place.units(limits)).max(least))
}

fn candidates<'a>(analyses: &'a [Analysis], place: &Place, prices: &Prices) -> Vec<Candidate<'a>> {
    let mut found = vec![];
    for analysis in analyses {
        let (draft, points) = (analysis.draft, analysis.draft.points());
        let useful =
            place.slabs.map_or(MOST_USEFUL_LINES, |_| draft.loops.product_for(1).next_power_of_two());
        let most = most_lines(draft, place, prices.limits).min(useful).min(MOST_POINTS / points).max(1);
        let is_tiny = |lines: u64| lines * points < prices.policy.least_group_points && 2 * lines <= most;
        let bits = if draft.neighbours > 1 { 1 } else { SIGNIFICANT_BITS };
        let is_round = |lines: u64| lines >> lines.trailing_zeros() < 1 << bits;
        let divides = |lines| draft.loops.product_for(prices.limits.batch_divisor).is_multiple_of(lines);
        let counts = (1..=most)
            .filter(|&lines| is_round(lines) && !is_tiny(lines) || draft.must_keep_step() && divides(lines));
        found.extend(counts.map(|lines| analysis.with_lines(lines)));
    }
    found
}

/// The limits that are worth trying.
fn register_limits(analyses: &[Vec<Analysis>], limits: &Limits) -> &'static [u64] {
    let values = analyses.iter().flat_map(|own| &own[0].work.needs.rounds).map(|round| round.values).max();
    let (data, hardware) = (values.unwrap_or(1) * limits.words(), limits.hardware);
    let wanted = match limits.device.means.register_limit {
        true => [data + SPILL_MARGIN, 2 * data + AMPLE_REGISTERS],
        false => [data + hardware.registers_beside_butterfly; 2],
    };
    let [least, most] = wanted.map(|wanted| limit_place(wanted, limits));
    &hardware.register_limits[least..=most]
}

/// Each round's items in a group, and the values of one.
fn rounds<'a>(candidate: &'a Candidate) -> impl Iterator<Item = (u64, u64)> + 'a {
    candidate.analysis.work.needs.rounds.iter().map(|round| (round.items * candidate.lines, round.values))
}

/// Whether a candidate goes with groups of some size.
type Test = fn(&Candidate, u64, &Limits) -> bool;

fn keeps_step(candidate: &Candidate, size: u64, limits: &Limits) -> bool {
    match candidate.analysis.draft {
        draft if draft.must_keep_step() => draft.keeps_step(candidate.lines, size, limits),
        _ => accepts(candidate, size, limits),
    }
}

/// Whether groups of this size have neither very much to do nor mostly nothing.
fn accepts(candidate: &Candidate, size: u64, limits: &Limits) -> bool {
    let wave = limits.hardware.wave;
    let is_bearable = |(items, values): (u64, u64)| items.div_ceil(size) * values <= MOST_VALUES.max(values);
    (size + wave > limits.group_size || rounds(candidate).all(is_bearable))
        && (size <= wave || rounds(candidate).any(|(items, _)| 2 * items > size))
}

/// Whether one wave fewer would give some work-item another item. Copying rounds would ask for every size, so
/// they may only ask for powers of two.
fn asks_for(candidate: &Candidate, size: u64, limits: &Limits) -> bool {
    let wave = limits.hardware.wave;
    let needs_all = |(items, values): (u64, u64)| {
        (values > 2 || size.is_power_of_two()) && items.div_ceil(size - wave) > items.div_ceil(size)
    };
    let is_extreme = size <= wave || size + wave > limits.group_size;
    accepts(candidate, size, limits) && (is_extreme || rounds(candidate).any(needs_all))
}

fn held<'a>(candidates: &[&'a Candidate], size: u64, registers: u64, limits: &Limits) -> Vec<Held<'a>> {
    let hold = |&candidate: &&'a Candidate| {
        let holding = candidate.analysis.work.needs.holding(candidate.lines, size, registers, limits)?;
        Some(Held { candidate, holding, fitting: limits.resident(holding.cells, size, registers) })
    };
    candidates.iter().filter_map(hold).collect()
}
