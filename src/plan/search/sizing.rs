//! Gives the passes of a launch their forms, lines, work-items and registers: on a GPU, those with the best
//! estimate. The passes share the last two, and so the number of groups on a compute unit.

use super::groups::{for_each_group, most_lines, Group, Held, Member};
use crate::device::amount::Amount;
use crate::plan::algorithm::shape::End;
use crate::plan::choices::{LaunchChoice, PassChoice};
use crate::plan::cost::candidate::Load;
use crate::plan::cost::estimate::Estimate;
use crate::plan::cost::rough::{Prices, Sketch};
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::tile::Needs;

// Rules of thumb.

/// Each instruction of a kernel must save this part of its time, since it slows the bake.
const PRICE_OF_INSTRUCTION: f64 = 0.004 / 1000.0;
/// Likewise each wave of a group: where the estimate sees a tie, very large groups tend to lose.
const PRICE_OF_WAVE: f64 = 0.0005;
/// Points of each lane that hide the overhead of a CPU's group.
const POINTS_ON_CPU: u64 = 64;

pub struct Sizing {
    pub passes: Vec<Geometry>,
    /// Groups that fit a compute unit.
    pub resident: u64,
    /// The estimate, with the price of the instructions; 0 on a CPU.
    pub time: f64,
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
        Some(Geometry {
            lines: pick.choice.lines,
            pieces: pick.choice.pieces,
            group_size,
            registers,
            ..draft
        })
    };
    let instructions: f64 = picks.iter().map(|pick| pick.load.amounts.0[Amount::Sequence as usize]).sum();
    let estimate = Estimate::of_loads(picks.iter().map(|pick| pick.load));
    let time = estimate.time(limits) * (1.0 + PRICE_OF_INSTRUCTION * instructions);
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
        let price = load.amounts.time(load.resident, limits.weights()) * load.turns * surcharge;
        Pick {
            choice: PassChoice {
                lines: candidate.lines,
                form: candidate.analysis.draft.form,
                pieces: holding.pieces,
            },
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
