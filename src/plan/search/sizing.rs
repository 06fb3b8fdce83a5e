//! Gives the passes of a launch their lines, work-items and registers: on a GPU, those with the best estimate.

use super::candidate::{candidates, Candidate};
use crate::plan::cost::amount::Amount;
use crate::plan::cost::estimate::{Amounts, Setting, Work};
use crate::plan::cost::rough::Costs;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::tile::{Holding, Needs};
use crate::plan::passes::memory::Memory;

pub const WARP: u64 = 32;
/// The local memory of a compute unit. OpenCL does not report it, so unknown GPUs are taken to have this much.
pub const UNIT_LOCAL_BYTES: u64 = 228 << 10;
/// What the driver and a ticket add to each group's local memory.
const GROUP_BYTES: u64 = 1024 + 64;
/// Each of a unit's four schedulers has 512 registers for every lane; these share them evenly among its warps.
const REGISTER_LIMITS: [u64; 11] = [32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255];
/// A thousand more instructions in a kernel must save this part of its time, since they slow the bake.
const PRICE_OF_CODE: f64 = 0.004;

/// Likewise each warp of a group: where the estimate sees a tie, very large groups tend to lose.
const PRICE_OF_WARP: f64 = 0.0005;

/// One pass of the launch.
pub struct Member<'a> {
    pub drafts: Vec<Geometry>,
    pub ends: [&'a Memory; 2],
    /// The lines of the whole batch, if they may be too few to fill the device.
    pub scarce_lines: Option<u64>,
    /// The compute units that fall to this pass.
    pub units: u64,
}

/// Passes that trail each other.
#[derive(Clone, Copy)]
pub struct Slabs {
    /// In one transform.
    pub count: u64,
    /// The part of the cache that each takes.
    pub share: f64,
}

pub struct Sized {
    pub passes: Vec<Geometry>,
    /// Groups that share a compute unit.
    pub resident: u64,
    /// Those of one transform.
    pub amounts: Amounts,
    pub time: f64,
}

#[derive(Clone, Copy)]
struct Group {
    size: u64,
    registers: u64,
    resident: u64,
}

/// A candidate in groups of some size and registers.
#[derive(Clone, Copy)]
struct Held<'a> {
    candidate: &'a Candidate<'a>,
    holding: Holding,
    /// The groups that fit a compute unit.
    fitting: u64,
}

/// One pass's choice.
struct Pick<'a> {
    held: Held<'a>,
    amounts: Amounts,
    /// The part of the device that has work.
    busy: f64,
    resident: u64,
    price: f64,
}

struct Sizer<'a> {
    members: &'a [Member<'a>],
    slabs: Option<Slabs>,
    costs: &'a Costs<'a>,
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

fn resident_by_registers(size: u64, registers: u64) -> u64 {
    (4 * (512 / registers) / size.div_ceil(WARP)).min(2048 / size).min(32)
}

/// The limits that are worth trying.
fn register_limits(works: &[Vec<Work>], costs: &Costs) -> Vec<u64> {
    let values = works.iter().flat_map(|works| &works[0].needs.rounds).map(|round| round.values).max();
    let data = values.unwrap_or(1) * costs.complex_bytes / 4;
    // Where the limit cannot be set, the compiler takes what it likes.
    let wanted = if costs.device.ptx { [data + 14, 2 * data + 88] } else { [data + 36; 2] };
    let [least, most] =
        wanted.map(|wanted| REGISTER_LIMITS.partition_point(|&limit| limit < wanted.min(255)));
    REGISTER_LIMITS[least..=most].to_vec()
}

impl Member<'_> {
    pub fn most_lines(&self, draft: &Geometry, costs: &Costs) -> u64 {
        let least = if draft.neighbours > 1 { costs.values(4) } else { 1 }.max(costs.lanes);
        // The kernels stay if the batch grows, and tiny groups would then be very slow.
        let least = if costs.is_cpu() { least } else { least.max(costs.values(1024) / draft.points()) };
        self.scarce_lines.map_or(u64::MAX, |all| (all / self.units).max(least))
    }
}

/// `None` if a pass does not fit.
pub fn size(mut members: Vec<Member>, slabs: Option<Slabs>, costs: &Costs) -> Option<Sized> {
    if costs.is_cpu() {
        return size_for_cpu(members.pop()?, costs);
    }
    let works: Vec<Vec<Work>> = members
        .iter()
        .map(|member| member.drafts.iter().map(|draft| Work::new(draft, costs)).collect())
        .collect();
    let listed = members
        .iter()
        .zip(&works)
        .map(|(member, works)| candidates(member, works, slabs.map(|slabs| slabs.count), costs));
    let candidates: Vec<_> = listed.collect();
    let sizer = Sizer { members: &members, slabs, costs };
    let (group, picks) = sizer.best(&candidates, &register_limits(&works, costs))?;

    let amounts = picks
        .iter()
        .fold(Amounts::NONE, |sum, pick| sum.plus(&pick.amounts, pick.held.candidate.groups / pick.busy));
    let time = amounts.time(picks.iter().map(|pick| pick.resident).max()?);
    let chosen: Vec<_> =
        picks.iter().map(|pick| (pick.held.candidate.draft, pick.held.candidate.lines)).collect();
    let passes = members.into_iter().zip(chosen).map(|(mut member, (draft, lines))| Geometry {
        lines,
        group_size: group.size,
        registers: group.registers,
        ..member.drafts.swap_remove(draft)
    });
    Some(Sized { passes: passes.collect(), resident: group.resident, amounts, time })
}

impl Sizer<'_> {
    fn best<'c>(
        &self,
        candidates: &'c [Vec<Candidate<'c>>],
        limits: &[u64],
    ) -> Option<(Group, Vec<Pick<'c>>)> {
        let (costs, step) = (self.costs, self.costs.group_limit.min(WARP));
        let mut best: Option<(f64, Group, Vec<Pick>)> = None;
        for size in (step..=costs.group_limit).step_by(step as usize) {
            if !candidates.iter().flatten().any(|candidate| candidate.asks_for(size, costs)) {
                continue;
            }
            for (place, &registers) in limits.iter().enumerate() {
                let held: Vec<_> = candidates.iter().map(|own| self.held(own, size, registers)).collect();
                let possible = held.iter().flatten().fold(0u64, |set, held| set | 1 << held.fitting);
                // For fewer groups than this, more registers are free.
                let fewest = limits.get(place + 1).map_or(0, |&next| resident_by_registers(size, next)) + 1;
                for resident in (fewest..=32).filter(|resident| possible >> resident & 1 == 1) {
                    let group = Group { size, registers, resident };
                    let picks = held.iter().enumerate().map(|(at, held)| self.pick(at, held, group));
                    let Some(picks) = picks.collect::<Option<Vec<_>>>() else { continue };
                    let luck = costs.luck([3, size, 0]) * costs.luck([4, registers, 0]);
                    let price = luck
                        * (1.0 + PRICE_OF_WARP * (size / WARP) as f64)
                        * picks.iter().map(|pick| pick.price).sum::<f64>();
                    let is_as_assumed = picks.iter().any(|pick| pick.held.fitting == resident);
                    if is_as_assumed && best.as_ref().is_none_or(|best| price < best.0) {
                        best = Some((price, group, picks));
                    }
                }
            }
        }
        best.map(|(_, group, picks)| (group, picks))
    }

    /// A pass that shares its launch must put up with the sizes that the others ask for.
    fn held<'c>(&self, candidates: &'c [Candidate<'c>], size: u64, registers: u64) -> Vec<Held<'c>> {
        let costs = self.costs;
        let suits = if self.slabs.is_some() { Candidate::accepts } else { Candidate::asks_for };
        let hold = |candidate: &'c Candidate| {
            let holding = candidate.work.needs.holding(candidate.lines, size, registers, costs)?;
            let by_memory = (unit_bytes(costs) / (holding.cells * costs.complex_bytes + GROUP_BYTES)).max(1);
            Some(Held { candidate, holding, fitting: by_memory.min(resident_by_registers(size, registers)) })
        };
        candidates.iter().filter(|candidate| suits(candidate, size, costs)).filter_map(hold).collect()
    }

    fn pick<'c>(&self, at: usize, held: &[Held<'c>], group: Group) -> Option<Pick<'c>> {
        let (member, last) = (&self.members[at], self.members.len() - 1);
        let allows =
            |held: &&Held| held.fitting == group.resident || held.fitting > group.resident && last > 0;
        let priced = held.iter().filter(allows).map(|&held| {
            let Held { candidate, holding, .. } = held;
            let groups = member.scarce_lines.map_or(u64::MAX, |all| all.div_ceil(candidate.lines));
            let resident = group.resident.min(groups.div_ceil(member.units));
            let busy = (groups as f64 / member.units as f64).min(1.0);
            let setting = Setting {
                holding,
                registers: group.registers,
                resident,
                ends: &candidate.ends,
                cached: [at > 0, at < last],
                slab_share: self.slabs.map_or(0.0, |slabs| slabs.share),
            };
            let amounts = candidate.work.amounts(&setting, self.costs);
            let surcharge =
                candidate.luck * (1.0 + PRICE_OF_CODE * amounts.0[Amount::Sequence as usize] / 1000.0);
            Pick {
                held,
                amounts,
                busy,
                resident,
                price: amounts.time(resident) * candidate.groups / busy * surcharge,
            }
        });
        priced.min_by(|a, b| a.price.total_cmp(&b.price))
    }
}

/// A group is one work-item, with as many lines as read whole segments and keep the loops' overhead small.
fn size_for_cpu(mut member: Member, costs: &Costs) -> Option<Sized> {
    let draft = member.drafts.pop()?;
    let side = if draft.is_columnar { &draft.pass.first().input } else { &draft.pass.last().output };
    let (tile, needs) = (draft.pass.tile(draft.neighbours, !side.complex), Needs::new(&draft.pass));
    let wanted = ((256 / draft.points()).max(1) * costs.lanes).max(costs.adjacent_lines(&tile));
    let counts =
        (costs.lanes.ilog2()..=wanted.min(member.most_lines(&draft, costs)).ilog2()).map(|power| 1 << power);
    let lines = counts.rev().find(|lines| needs.holding(lines / costs.lanes, 1, 0, costs).is_some())?;
    Some(Sized { passes: vec![Geometry { lines, ..draft }], resident: 1, amounts: Amounts::NONE, time: 0.0 })
}
