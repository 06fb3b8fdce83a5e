//! Gives the passes of a launch their forms, lines, work-items and registers: on a GPU, those with the best
//! estimate. The passes share the last two, and so the number of groups on a compute unit.

use crate::device::amount::Amount;
use crate::plan::algorithm::shape::End;
use crate::plan::build::MOST_LINES;
use crate::plan::choices::{LaunchChoice, PassChoice};
use crate::plan::cost::candidate::{Analysis, Candidate, Load, Place};
use crate::plan::cost::estimate::Estimate;
use crate::plan::cost::rough::{Prices, Sketch};
use crate::plan::cost::work::SPILL_MARGIN;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::tile::{Holding, Needs};

// Rules of thumb. Counts of values and points are for single precision.

/// Each instruction of a kernel must save this part of its time, since it slows the bake.
const PRICE_OF_INSTRUCTION: f64 = 0.004 / 1000.0;
/// Likewise each wave of a group: where the estimate sees a tie, very large groups tend to lose.
const PRICE_OF_WAVE: f64 = 0.0005;
/// More than these are not worth an estimate: values of a work-item in a round, and lines and points of a group.
const MOST_VALUES: u64 = 72;
const MOST_USEFUL_LINES: u64 = 2048;
const MOST_POINTS: u64 = MOST_LINES;
/// The kernels serve larger batches too, where tiny groups would be very slow. So however few lines there are,
/// a group keeps this many points, and this many lines if they are neighbours.
const LEAST_POINTS: u64 = 1024;
const LEAST_NEIGHBOURS: u64 = 4;
/// Counts of lines that are tried have at most this many significant bits. Neighbouring lines should fill whole
/// sectors, so their counts have one.
const SIGNIFICANT_BITS: u32 = 3;
/// No kernel gains from more registers than twice those of its data and this many.
const AMPLE_REGISTERS: u64 = 88;
/// What a compiler takes besides the data, where it cannot be given a limit.
const UNLIMITED_REGISTERS: u64 = 36;
/// Points of each lane that hide the overhead of a CPU's group.
const POINTS_ON_CPU: u64 = 256;

/// One pass of the launch.
pub struct Member<'a> {
    pub drafts: Vec<Geometry>,
    pub place: Place<'a>,
}

pub struct Sizing {
    pub passes: Vec<Geometry>,
    /// Groups that fit a compute unit.
    pub resident: u64,
    /// The estimate; 0 on a CPU.
    pub time: f64,
}

#[derive(Clone, Copy)]
struct Group {
    size: u64,
    registers: u64,
    resident: u64,
}

/// A candidate in groups of some size and registers.
struct Held<'a> {
    candidate: &'a Candidate<'a>,
    holding: Holding,
    /// The groups that would fit a compute unit if the pass had the launch to itself.
    fitting: u64,
}

/// A held candidate with its price.
#[derive(Clone, Copy)]
struct Pick {
    choice: PassChoice,
    fitting: u64,
    load: Load,
    price: f64,
}

/// `None` if a pass does not fit.
pub fn best(mut members: Vec<Member>, prices: &Prices) -> Option<Sizing> {
    let limits = prices.limits;
    if limits.is_cpu() {
        return for_cpu(members.pop()?, prices);
    }
    let mut best: Option<(f64, Group, Vec<Pick>)> = None;
    for_each_group(&members, prices, |group, held| {
        let Some(picks) = cheapest_picks(group, held, limits) else { return };
        let price = price(group, &picks, limits);
        if best.as_ref().is_none_or(|best| price < best.0) {
            best = Some((price, group, picks));
        }
    });
    let (_, Group { size: group_size, registers, resident }, picks) = best?;
    let sized = |(member, pick): (Member, &Pick)| {
        let draft = member.drafts.into_iter().find(|draft| draft.form == pick.choice.form)?;
        Some(Geometry { lines: pick.choice.lines, group_size, registers, ..draft })
    };
    let time = Estimate::of_loads(picks.iter().map(|pick| pick.load)).time(limits);
    Some(Sizing {
        passes: members.into_iter().zip(&picks).map(sized).collect::<Option<_>>()?,
        resident,
        time,
    })
}

/// On a GPU, each group's best sizing and those that differ from it in one pass, the cheapest first.
pub fn all(members: &[Member], prices: &Prices) -> Vec<LaunchChoice> {
    let (limits, mut found) = (prices.limits, vec![]);
    for_each_group(members, prices, |group, held| {
        let Some(cheapest) = cheapest_picks(group, held, limits) else { return };
        for (at, own) in held.iter().enumerate() {
            for pick in picks(group, own, held.len(), limits) {
                let mut picks = cheapest.clone();
                picks[at] = pick;
                let passes = picks.iter().map(|pick| pick.choice).collect();
                let choice = LaunchChoice { group_size: group.size, registers: group.registers, passes };
                found.push((price(group, &picks, limits), choice));
            }
        }
    });
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|found| found.1).collect()
}

/// Visits each group that is worth an estimate, with the candidates that each member can run in it.
fn for_each_group(members: &[Member], prices: &Prices, mut visit: impl FnMut(Group, &[Vec<Held>])) {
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
        let by_registers = |registers| limits.hardware.resident_by_registers(size, registers);
        for (place, &registers) in register_limits.iter().enumerate() {
            // Where the next limit allows as many groups, its further registers are free.
            let fewest = register_limits.get(place + 1).map_or(0, |&next| by_registers(next)) + 1;
            if by_registers(registers) < fewest {
                continue;
            }
            let held: Vec<_> = suited.iter().map(|own| held(own, size, registers, limits)).collect();
            for resident in fewest..=by_registers(registers) {
                if held.iter().flatten().any(|held| held.fitting == resident) {
                    has_visited = true;
                    visit(Group { size, registers, resident }, &held);
                }
            }
        }
    }
}

/// The most lines that leave each compute unit a group.
fn most_lines(draft: &Geometry, place: &Place, limits: &Limits) -> u64 {
    let least = if draft.neighbours > 1 { limits.values(LEAST_NEIGHBOURS) } else { 1 }.max(limits.lanes);
    let least = if limits.is_cpu() { least } else { least.max(limits.values(LEAST_POINTS) / draft.points()) };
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
        false => [data + UNLIMITED_REGISTERS; 2],
    };
    let [least, most] = wanted.map(|wanted| {
        hardware.register_limits.partition_point(|&limit| limit < wanted.min(hardware.most_registers()))
    });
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

/// Prices those of one member's candidates that allow the group's residents. Of several `members`, another may
/// be the one that limits them.
fn picks<'a>(
    group: Group,
    held: &'a [Held],
    members: usize,
    limits: &'a Limits,
) -> impl Iterator<Item = Pick> + 'a {
    let allows =
        move |held: &&Held| held.fitting == group.resident || held.fitting > group.resident && members > 1;
    held.iter().filter(allows).map(move |&Held { candidate, holding, fitting }| {
        let load = candidate.load(holding, group.registers, group.resident, limits);
        let surcharge = 1.0 + PRICE_OF_INSTRUCTION * load.amounts.0[Amount::Sequence as usize];
        let price = load.amounts.time(load.resident, limits.hardware.weights) * load.turns * surcharge;
        Pick {
            choice: PassChoice { lines: candidate.lines, form: candidate.analysis.draft.form },
            fitting,
            load,
            price,
        }
    })
}

/// `None` if a member has no candidate, or if more groups than assumed would fit.
fn cheapest_picks(group: Group, held: &[Vec<Held>], limits: &Limits) -> Option<Vec<Pick>> {
    let cheapest =
        |own: &Vec<Held>| picks(group, own, held.len(), limits).min_by(|a, b| a.price.total_cmp(&b.price));
    let picks = held.iter().map(cheapest).collect::<Option<Vec<_>>>()?;
    picks.iter().any(|pick| pick.fitting == group.resident).then_some(picks)
}

fn price(group: Group, picks: &[Pick], limits: &Limits) -> f64 {
    let surcharge = 1.0 + PRICE_OF_WAVE * (group.size / limits.hardware.wave) as f64;
    surcharge * picks.iter().map(|pick| pick.price).sum::<f64>()
}

/// A group is one work-item, with as many lines as read long runs and keep the loops' overhead small.
fn for_cpu(mut member: Member, prices: &Prices) -> Option<Sizing> {
    let (draft, limits, lanes) = (member.drafts.pop()?, prices.limits, prices.limits.lanes);
    let sketch =
        Sketch::of(&draft.pass, if draft.is_columnar { End::Source } else { End::Sink }, draft.neighbours);
    let wanted = ((POINTS_ON_CPU / draft.points()).max(1) * lanes).max(prices.adjacent_lines(&sketch));
    let (most, needs) = (wanted.min(most_lines(&draft, &member.place, limits)), Needs::new(&draft.pass));
    let mut counts = (lanes.ilog2()..=most.ilog2()).rev().map(|power| 1 << power);
    let lines = counts.find(|lines| needs.holding(lines / lanes, 1, 0, limits).is_some())?;
    Some(Sizing { passes: vec![Geometry { lines, ..draft }], resident: 1, time: 0.0 })
}
