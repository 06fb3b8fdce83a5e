//! Gives the passes of a launch their lines, work-items and registers: on a GPU, those with the best estimate.

use super::amount::Amount;
use super::cost::Costs;
use super::estimate::{Amounts, Setting, Work};
use super::geometry::Geometry;
use super::memory::Memory;
use super::tile::Needs;
use super::traffic::{End, Traffic};

pub const WARP: u64 = 32;
/// The local memory of a compute unit. OpenCL does not report it, so unknown GPUs are taken to have this much.
pub const UNIT_LOCAL_BYTES: u64 = 228 << 10;
/// What the driver adds to each group's local memory.
const GROUP_BYTES: u64 = 1024 + 64;
/// Each scheduler of a compute unit has 512 registers for every lane; these share them evenly among its warps.
const REGISTER_LIMITS: [u64; 11] = [32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255];
/// A thousand more instructions in a kernel must save this part of its time, since they slow the bake.
const PRICE_OF_CODE: f64 = 0.004;

/// One pass of the launch.
pub struct Member<'a> {
    pub drafts: Vec<Geometry>,
    pub ends: [&'a Memory; 2],
    /// Lines in all, if they may be too few to fill the device.
    pub scarce_lines: Option<u64>,
}

pub struct Sized {
    pub passes: Vec<Geometry>,
    /// Groups that share a compute unit.
    pub resident: u64,
    /// Those of one transform.
    pub amounts: Amounts,
    pub time: f64,
}

/// A draft with a number of lines.
struct Candidate<'a> {
    draft: usize,
    work: &'a Work,
    lines: u64,
    ends: [Traffic; 2],
    /// For one transform.
    groups: f64,
    luck: f64,
}

#[derive(Clone, Copy)]
struct Group {
    size: u64,
    registers: u64,
    resident: u64,
}

struct Pick<'a> {
    candidate: &'a Candidate<'a>,
    amounts: Amounts,
    price: f64,
    /// The groups that its local memory lets share a unit.
    fitting: u64,
}

fn unit_bytes(costs: &Costs) -> u64 {
    costs.device.unit_local_bytes.unwrap_or(UNIT_LOCAL_BYTES)
}

/// The most cells that each of `resident` groups can have.
pub fn most_cells(resident: u64, costs: &Costs) -> u64 {
    if costs.is_cpu() {
        return costs.local_cells;
    }
    (unit_bytes(costs) / resident).saturating_sub(GROUP_BYTES) / costs.complex_bytes
}

impl Member<'_> {
    fn most_lines(&self, draft: &Geometry, costs: &Costs) -> u64 {
        let least = if draft.neighbours > 1 { costs.values(4) } else { 1 }.max(costs.lanes);
        let filling = costs.device.compute_units * costs.device.tuned("fill", 100) / 100;
        self.scarce_lines.map_or(u64::MAX, |all| (all / filling.max(1)).max(least))
    }

    fn candidates<'a>(&self, works: &'a [Work], slabs: Option<u64>, costs: &Costs) -> Vec<Candidate<'a>> {
        let mut found = vec![];
        for (number, (draft, work)) in self.drafts.iter().zip(works).enumerate() {
            let ends = [0, 1]
                .map(|end| End::new(draft, self.ends[end], costs.planes(self.ends[end].port), end == 1));
            let (all, points) = (draft.loops.product_for(1), draft.points());
            let most = self
                .most_lines(draft, costs)
                .min(32768 / points)
                .min(slabs.map_or(2048, |_| all.next_power_of_two()))
                .max(1);
            // Neighbouring lines should fill whole sectors; other counts only have to suit some size of group.
            let steps: &[u64] = if draft.neighbours > 1 { &[4] } else { &[4, 5, 6, 7] };
            let counts = (0..12).flat_map(|power| steps.iter().map(move |step| step << power));
            for lines in
                [1, 2, 3].into_iter().filter(|&lines| lines < 3 || draft.neighbours == 1).chain(counts)
            {
                if lines > most || (lines * points < 256.min(costs.capacity / 8) && 2 * lines <= most) {
                    continue;
                }
                let groups =
                    slabs.map_or(all as f64 / lines as f64, |slabs| (slabs * all.div_ceil(lines)) as f64);
                let luck = costs.luck([1, lines, points]) * costs.luck([2, number as u64, points]);
                let ends = ends.each_ref().map(|end| end.traffic(lines));
                found.push(Candidate { draft: number, work, lines, ends, groups, luck });
            }
        }
        found
    }
}

impl Candidate<'_> {
    /// Whether no work-item would be idle throughout, or have very much to do.
    fn suits(&self, size: u64, costs: &Costs) -> bool {
        let rounds = || self.work.needs.rounds.iter().map(|round| (round.items * self.lines, round.values));
        let is_too_small = size < costs.group_limit / WARP * WARP
            && rounds().any(|(items, values)| items.div_ceil(size) * values > 72.max(values));
        // One warp fewer would give some round another turn.
        let is_tight = size <= WARP
            || rounds().any(|(items, values)| {
                (values > 2 || size.is_power_of_two()) && items.div_ceil(size - WARP) > items.div_ceil(size)
            });
        size == costs.group_limit.min(WARP) && self.lines == 1 && !is_too_small || is_tight && !is_too_small
    }
}

/// The fewest registers that are worth trying, and the most.
fn register_range(needs: &Needs, costs: &Costs) -> std::ops::RangeInclusive<u64> {
    let data = needs.rounds.iter().map(|round| round.values).max().unwrap_or(1) * costs.complex_bytes / 4;
    // Where the limit cannot be set, the compiler takes what it likes.
    let (least, most) = if costs.device.ptx { (data + 14, 2 * data + 88) } else { (data + 36, data + 36) };
    let limit = |wanted| REGISTER_LIMITS.into_iter().find(|&limit| limit >= wanted).unwrap_or(255);
    limit(least)..=limit(most)
}

/// `slabs` are those of one transform, for passes that trail each other; each takes `slab_share` of the cache.
/// `None` if a pass does not fit.
pub fn size(members: Vec<Member>, slabs: Option<u64>, slab_share: f64, costs: &Costs) -> Option<Sized> {
    if costs.is_cpu() {
        return members.into_iter().next().and_then(|member| size_for_cpu(member, costs));
    }
    let works: Vec<Vec<Work>> = members
        .iter()
        .map(|member| member.drafts.iter().map(|draft| Work::new(draft, costs)).collect())
        .collect();
    let candidates: Vec<_> =
        members.iter().zip(&works).map(|(member, works)| member.candidates(works, slabs, costs)).collect();
    let ranges: Vec<_> = works.iter().map(|works| register_range(&works[0].needs, costs)).collect();
    let (least, most) =
        (*ranges.iter().map(|range| range.start()).max()?, *ranges.iter().map(|range| range.end()).max()?);
    let last = members.len() - 1;

    let mut best: Option<(f64, Group, Amounts, Vec<(usize, u64)>)> = None;
    let step = costs.group_limit.min(WARP);
    for size in (step..=costs.group_limit).step_by(step as usize) {
        let suited: Vec<Vec<&Candidate>> = candidates
            .iter()
            .map(|own| own.iter().filter(|each| each.suits(size, costs)).collect())
            .collect();
        if suited.iter().all(Vec::is_empty) {
            continue;
        }
        let usable = |at: usize| candidates[at].iter().filter(move |each| last > 0 && each.keeps_busy(size));
        let suited: Vec<Vec<&Candidate>> =
            if last == 0 { suited } else { (0..=last).map(|at| usable(at).collect()).collect() };
        let by_registers =
            |registers: u64| (4 * (512 / registers) / size.div_ceil(WARP)).min(2048 / size).min(32);
        let limits = REGISTER_LIMITS
            .into_iter()
            .filter(|limit| (least..=most).contains(limit) && by_registers(*limit) > 0);
        let limits: Vec<u64> = limits.collect();
        for (place, &registers) in limits.iter().enumerate() {
            let holdings = |own: &Vec<&'_ Candidate<'_>>| -> Vec<_> {
                let holding = |each: &&Candidate| each.work.needs.holding(each.lines, size, registers, costs);
                let fitting = |cells: u64| {
                    (unit_bytes(costs) / (cells * costs.complex_bytes + GROUP_BYTES))
                        .clamp(1, by_registers(registers))
                };
                own.iter()
                    .map(holding)
                    .map(|holding| holding.map(|holding| (holding, fitting(holding.cells))))
                    .collect()
            };
            let holdings: Vec<_> = suited.iter().map(holdings).collect();
            let residents = holdings.iter().flatten().flatten().fold(0u64, |set, entry| set | 1 << entry.1);
            // More registers would cost no group below this.
            let fewest = limits.get(place + 1).map_or(0, |&next| by_registers(next)) + 1;
            for resident in (fewest..=32).filter(|resident| residents >> resident & 1 == 1) {
                let pick = |at: usize| {
                    let priced = suited[at].iter().zip(&holdings[at]).filter_map(|(&candidate, holding)| {
                        let (holding, fitting) =
                            holding.filter(|entry| entry.1 == resident || entry.1 > resident && last > 0)?;
                        let cached = [at > 0, at < last];
                        let setting = Setting {
                            holding,
                            registers,
                            resident,
                            ends: &candidate.ends,
                            cached,
                            slab_share,
                        };
                        let amounts = candidate.work.amounts(&setting, costs);
                        let surcharge = candidate.luck
                            * (1.0 + PRICE_OF_CODE * amounts.0[Amount::Sequence as usize] / 1000.0);
                        Some(Pick {
                            candidate,
                            amounts,
                            price: amounts.time(resident) * candidate.groups * surcharge,
                            fitting,
                        })
                    });
                    priced.min_by(|a, b| a.price.total_cmp(&b.price))
                };
                let Some(picks) = (0..=last).map(pick).collect::<Option<Vec<_>>>() else { continue };
                let price = picks.iter().map(|pick| pick.price).sum::<f64>()
                    * costs.luck([3, size, 0])
                    * costs.luck([4, registers, 0]);
                if picks.iter().any(|pick| pick.fitting == resident)
                    && best.as_ref().is_none_or(|best| price < best.0)
                {
                    let amounts = picks
                        .iter()
                        .fold(Amounts::NONE, |sum, pick| sum.plus(&pick.amounts, pick.candidate.groups));
                    let chosen =
                        picks.iter().map(|pick| (pick.candidate.draft, pick.candidate.lines)).collect();
                    best = Some((price, Group { size, registers, resident }, amounts, chosen));
                }
            }
        }
    }
    let (_, Group { size, registers, resident }, amounts, chosen) = best?;
    let passes = members.into_iter().zip(chosen).map(|(mut member, (draft, lines))| Geometry {
        lines,
        group_size: size,
        registers,
        ..member.drafts.swap_remove(draft)
    });
    Some(Sized { passes: passes.collect(), resident, amounts, time: amounts.time(resident) })
}

impl Candidate<'_> {
    fn keeps_busy(&self, size: u64) -> bool {
        let rounds = || self.work.needs.rounds.iter().map(|round| (round.items * self.lines, round.values));
        rounds().any(|(items, _)| 2 * items > size || size <= WARP)
            && rounds().all(|(items, values)| items.div_ceil(size) * values <= 72.max(values))
    }
}

/// A group is one work-item, with as many lines as read whole segments and keep the loops' overhead small.
fn size_for_cpu(mut member: Member, costs: &Costs) -> Option<Sized> {
    let draft = member.drafts.pop()?;
    let real = !if draft.is_columnar { &draft.pass.first().input } else { &draft.pass.last().output }.complex;
    let (tile, needs) = (draft.pass.tile(draft.neighbours, real), Needs::new(&draft.pass));
    let wanted = ((256 / draft.points()).max(1) * costs.lanes).max(costs.adjacent_lines(&tile));
    let counts = (0..=wanted.min(member.most_lines(&draft, costs)).ilog2()).rev().map(|power| 1 << power);
    let lines = counts
        .take_while(|&lines| lines >= costs.lanes)
        .find(|lines| needs.holding(lines / costs.lanes, 1, 0, costs).is_some())?;
    Some(Sized { passes: vec![Geometry { lines, ..draft }], resident: 1, amounts: Amounts::NONE, time: 0.0 })
}
