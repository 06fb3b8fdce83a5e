//! Estimates the time that a work-group takes from a compute unit of a GPU.
//!
//! A group is described by amounts of work. Each of the unit's resources pays for some of them, and the busiest
//! resource decides, softly. `weights` holds what each amount costs.

use super::amount::Amount::{self, *};
use super::amount::{Resource, AMOUNTS};
use super::rough::{arithmetic, Costs};
use super::traffic::Traffic;
use super::weights::WEIGHTS;
use crate::plan::algorithm::shape::Sizes;
use crate::plan::algorithm::stage::{Factor, Stage};
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::tile::{Holding, Needs};
use crate::plan::launch::twiddle::{is_kept_whole, loaded_rows};
use crate::plan::passes::round::Round;
use crate::plan::search::sizing::{UNIT_LOCAL_BYTES, WARP};

/// Local memory and the first-level cache share this much.
const ON_CHIP_BYTES: f64 = 262_144.0;

#[derive(Clone, Copy, Debug)]
pub struct Amounts(pub [f64; AMOUNTS]);

/// What one item of a round does.
#[derive(Default)]
struct ItemWork {
    arithmetic: f64,
    table_loads: f64,
    /// Values whose place is looked up.
    permuted: f64,
    /// Accesses to the tile, in complex numbers.
    exchanged: f64,
    /// Some extent of the items is no power of two, which costs divisions and crowds banks.
    is_ragged: bool,
}

/// What a pass does, whatever the size of its groups.
pub struct Work {
    pub needs: Needs,
    items: Vec<ItemWork>,
    table_bytes: f64,
    is_columnar: bool,
    /// The first butterflies untangle their inputs.
    loads_twice: bool,
}

/// A pass among others on a compute unit.
pub struct Setting<'a> {
    pub holding: Holding,
    pub registers: u64,
    pub resident: u64,
    pub ends: &'a [Traffic; 2],
    /// Whether each end hands over within the launch.
    pub cached: [bool; 2],
    /// The part of the shared cache that a slab takes.
    pub slab_share: f64,
}

impl ItemWork {
    /// Adds the entries of the round's tables to `entries`.
    fn new(round: &Round, at: usize, geometry: &Geometry, entries: &mut u64, costs: &Costs) -> Self {
        let (loops, values) = (&geometry.pass.loops, round.values() as f64);
        let scalars =
            |extents: &Sizes, complex: bool| extents.product_for(1) as f64 * if complex { 1.0 } else { 0.5 };
        let items = round.items(loops);
        let all_items = (items.product() * loops.product_for(1)) as f64;
        let [input, output] =
            [&round.input, &round.output].map(|shape| scalars(&shape.extents, shape.complex) / all_items);
        // Butterflies drop what zeros, reals or unused outputs spare them.
        let kept = 0.5 + 0.5 * (input.min(output) / values).min(1.0);
        let mut work = Self {
            arithmetic: round.butterflies() as f64 * values * arithmetic(round.radix()) * kept * kept,
            exchanged: input * f64::from(at > 0) + output * f64::from(at + 1 < geometry.pass.rounds.len()),
            is_ragged: !items.product().is_power_of_two(),
            ..Self::default()
        };
        for stage in round.stages() {
            let (products, loads) = match stage {
                Stage::Multiply { factor: Factor::Twiddle { digit, radix, rest }, .. }
                    if round.held == Some(*digit) =>
                {
                    let rows = loaded_rows(*radix, radix * rest.count, costs).len() as f64;
                    let whole = is_kept_whole(*radix, rest, loops);
                    *entries += if whole { rows as u64 * rest.count } else { 0 };
                    (
                        2.0 * (values - 1.0) - if whole { rows } else { -0.5 * rows },
                        if whole { rows } else { 2.0 * rows },
                    )
                }
                Stage::Multiply { factor: Factor::Twiddle { .. }, .. } => (3.0 * values, 2.0 * values),
                Stage::Multiply { .. } | Stage::Spectrum { .. } => {
                    *entries += items.product() * round.values();
                    (values * kept, values * kept)
                }
                Stage::Untangle { pairs, .. } => {
                    let share = if round.mirrored().is_some() { 0.5 } else { 1.0 };
                    *entries += (*pairs as f64 * share) as u64;
                    work.exchanged += (2.0 * share - 1.0) * values;
                    (3.5 * values * share, values * share)
                }
                Stage::RaderOrder { .. } => {
                    work.permuted += values;
                    (0.0, 0.0)
                }
                Stage::Scale | Stage::Orient => (0.4 * values, 0.0),
                _ => (0.0, 0.0),
            };
            work.arithmetic += 4.0 * products;
            work.table_loads += loads;
        }
        work
    }
}

impl Work {
    pub fn new(geometry: &Geometry, costs: &Costs) -> Self {
        let mut entries = 0;
        let rounds = geometry.pass.rounds.iter().enumerate();
        let items =
            rounds.map(|(at, round)| ItemWork::new(round, at, geometry, &mut entries, costs)).collect();
        let table_bytes = (entries * costs.complex_bytes) as f64;
        Self {
            needs: Needs::new(&geometry.pass),
            items,
            table_bytes,
            is_columnar: geometry.is_columnar,
            loads_twice: geometry.pass.first().held.is_some()
                && geometry.pass.first().loads.iter().any(|stage| matches!(stage, Stage::Untangle { .. })),
        }
    }

    /// Those of one group.
    pub fn amounts(&self, setting: &Setting, costs: &Costs) -> Amounts {
        let mut amounts = Amounts::NONE;
        let local_bytes = ((setting.holding.cells * costs.complex_bytes + 1024) * setting.resident) as f64;
        let cache_bytes = ON_CHIP_BYTES - local_bytes.min(UNIT_LOCAL_BYTES as f64);
        self.add_rounds(&mut amounts, setting, (self.table_bytes / cache_bytes).min(1.0), costs);

        let ([source, sink], resident) = (setting.ends, setting.resident as f64);
        for (at, (end, cached)) in setting.ends.iter().zip(setting.cached).enumerate() {
            let lines = end.bytes / 128.0;
            if cached {
                amounts.add(CachedLines, lines);
                amounts.add(CachedSharedSectors, end.shared_sectors);
                amounts.add(Evictions, lines * setting.slab_share);
                amounts.add(Handovers, 1.0);
            } else {
                amounts.add(Lines, lines);
                amounts.add([LoadsOfSharedLines, StoresOfSharedLines][at], end.shared_lines);
                amounts.add(SharedSectors, end.shared_sectors * f64::from(self.is_columnar));
            }
            amounts.add(Starved, lines * (1.0 - source.bytes * resident / 49152.0).max(0.0));
            amounts.add(Spread, lines * (source.bytes * resident / ON_CHIP_BYTES).min(2.0));
        }
        amounts.add(UnhintedSharedLines, source.shared_lines * f64::from(!costs.device.ptx));
        amounts.add(StoresSplitByWarps, sink.split_by_warps);
        amounts.add(DoubleLoads, source.requests * f64::from(self.loads_twice));
        amounts
            .add(CrowdedLoads, source.requests * (source.requests * 128.0 * resident / cache_bytes).min(8.0));
        amounts.add(UncachedLoads, source.requests * f64::from(local_bytes > 0.74 * ON_CHIP_BYTES));
        amounts
    }

    /// `misses` is the part of the tables' loads that miss the first-level cache.
    fn add_rounds(&self, amounts: &mut Amounts, setting: &Setting, misses: f64, costs: &Costs) {
        let (Setting { holding, resident, .. }, words) = (setting, (costs.complex_bytes / 4) as f64);
        for (at, (round, item)) in self.needs.rounds.iter().zip(&self.items).enumerate() {
            let (slots, at_once) = holding.turns(at, round, costs);
            let warps = (round.items * holding.lines).div_ceil(WARP);
            let side_by_side = warps.div_ceil(slots) * resident;
            let spare = setting.registers as f64 - (at_once * round.values) as f64 * words;
            let (warps, exchanges) = (warps as f64, warps as f64 * item.exchanged * words);
            let instructions = item.arithmetic + 2.0 * item.exchanged + item.table_loads + 8.0;
            amounts.add(if words > 2.0 { DoubleArithmetic } else { Arithmetic }, warps * item.arithmetic);
            amounts.add(Exchanges, exchanges);
            amounts.add(ColumnExchanges, exchanges * f64::from(self.is_columnar));
            amounts.add(RaggedExchanges, exchanges * f64::from(item.is_ragged && !self.is_columnar));
            amounts.add(
                RaggedCopies,
                warps * f64::from(item.is_ragged && round.values <= 2 && holding.lines > 1),
            );
            amounts.add(TableLoads, warps * item.table_loads * words);
            amounts.add(TableMisses, warps * item.table_loads * words * misses);
            amounts.add(Permuted, warps * item.permuted);
            amounts.add(
                Imbalance,
                warps * instructions * (side_by_side.next_multiple_of(4) as f64 / side_by_side as f64 - 1.0),
            );
            amounts.add(Sequence, slots as f64 * instructions);
            amounts
                .add(Cramped, slots as f64 * instructions * (1.0 - spare / (24.0 + 12.0 * words)).max(0.0));
            amounts.add(
                Spills,
                warps
                    * (((round.values + 14) as f64 * words).min(255.0) - setting.registers as f64)
                        .max(14.0 + words - spare)
                        .max(0.0),
            );
            if at == 0 {
                let is_cached =
                    setting.cached[0] || costs.device.ptx && !self.is_columnar && !setting.cached[1];
                amounts.add(if is_cached { CachedTrips } else { Trips }, slots.div_ceil(at_once) as f64);
            }
        }
        let (sequence, warps) = (amounts.0[Sequence as usize], holding.group_size.div_ceil(WARP) as f64);
        amounts.add(LongCode, warps * (sequence - 1500.0).max(0.0));
        amounts.add(UnsharedCode, warps.min(4.0) * (sequence - 1000.0).max(0.0) * f64::from(*resident > 2));
    }
}

impl Amounts {
    pub const NONE: Self = Self([0.0; AMOUNTS]);

    fn add(&mut self, kind: Amount, amount: f64) {
        self.0[kind as usize] += amount;
    }

    pub fn plus(mut self, other: &Self, times: f64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other * times);
        self
    }

    /// In the time that a copy takes to move one line of 128 bytes in or out.
    pub fn time(&self, resident: u64) -> f64 {
        let mut loads = [0.0; 5];
        for &(resource, amount, weight) in WEIGHTS {
            loads[resource as usize] += weight * self.0[amount as usize];
        }
        loads[Resource::Latency as usize] /= resident as f64;
        let fourth_powers: f64 = loads[..Resource::All as usize].iter().map(|load| load.powi(4)).sum();
        fourth_powers.sqrt().sqrt() + loads[Resource::All as usize]
    }
}
