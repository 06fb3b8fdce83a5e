//! Estimates the time that a work-group takes from a compute unit of a GPU.
//!
//! A group is described by amounts of work. Each of the unit's resources pays for some of them, and the busiest
//! resource decides, softly. `weights` holds what each amount costs.

use super::cost::{arithmetic, Costs};
use super::geometry::Geometry;
use super::round::Round;
use super::shape::Sizes;
use super::sizing::{UNIT_LOCAL_BYTES, WARP};
use super::stage::{Factor, Stage};
use super::tile::{Holding, Needs};
use super::traffic::Traffic;
use super::twiddle::{is_kept_whole, loaded_rows};
use super::weights::{Amount, Resource, AMOUNTS, WEIGHTS};

/// Local memory and the first-level cache share this much.
const ON_CHIP_BYTES: f64 = 262_144.0;

#[derive(Clone, Copy, Debug)]
pub struct Amounts(pub [f64; AMOUNTS]);

/// What one item of a round does.
#[derive(Default)]
struct ItemWork {
    arithmetic: f64,
    table_loads: f64,
    permuted: f64,
    untangled: f64,
    /// Values whose place or sign depends on a comparison.
    selected: f64,
    /// Accesses to the tile, in complex numbers.
    exchanged: f64,
    /// Dimensions of the items that take a real division to find.
    divisions: f64,
}

/// What a pass does, whatever the size of its groups.
pub struct Work {
    pub needs: Needs,
    items: Vec<ItemWork>,
    table_bytes: f64,
    is_columnar: bool,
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
            divisions: items.iter().filter(|entry| !entry.1.is_power_of_two()).count() as f64,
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
                    work.untangled += values;
                    work.exchanged += (2.0 * share - 1.0) * values;
                    (3.5 * values * share, values * share)
                }
                Stage::RaderOrder { .. } => {
                    work.permuted += values;
                    (0.0, 0.0)
                }
                Stage::Hermitian { .. } | Stage::HalfComplex { .. } | Stage::Reorder { .. } => {
                    work.selected += values;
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
        use Amount::*;
        let (Setting { holding, resident, .. }, mut amounts) = (setting, [0.0; AMOUNTS]);
        let mut add = |kind: Amount, amount: f64| amounts[kind as usize] += amount;
        let (words, warps) = ((costs.complex_bytes / 4) as f64, holding.group_size.div_ceil(WARP) as f64);
        let local_bytes = ((holding.cells * costs.complex_bytes + 1024) * resident) as f64;
        let cache_bytes = (ON_CHIP_BYTES - local_bytes).max(ON_CHIP_BYTES - UNIT_LOCAL_BYTES as f64);
        let misses = (self.table_bytes / cache_bytes).min(1.0);

        for (at, (round, item)) in self.needs.rounds.iter().zip(&self.items).enumerate() {
            let (slots, at_once) = holding.turns(at, round, costs);
            let (busy, values) = ((round.items * holding.lines).div_ceil(WARP) as f64, round.values as f64);
            let (slots, steps) = (slots as f64, slots.div_ceil(at_once) as f64);
            let instructions = item.arithmetic + 2.0 * item.exchanged + item.table_loads + 8.0;
            let spare = setting.registers as f64 - (at_once * round.values) as f64 * words;
            add(if costs.complex_bytes > 8 { DoubleArithmetic } else { Arithmetic }, busy * item.arithmetic);
            add(Items, busy);
            add(Untangled, busy * item.untangled);
            add(
                LateTwiddles,
                steps
                    * f64::from(
                        at == 0
                            && item.table_loads > 0.0
                            && spare < 16.0 + at_once as f64 * item.table_loads * words,
                    ),
            );
            let others = item.table_loads.min(12.0) * words * 0.5;
            add(Spills2, warps * steps * (26.0 + 4.0 * words - spare).max(0.0));
            add(
                Spills3,
                warps
                    * steps
                    * (10.0 + others + 4.0 * item.divisions + 2.0 * at_once as f64 - spare).max(0.0),
            );
            add(HeldSpills, warps * f64::from(round.rearranges) * (30.0 - spare).max(0.0));
            let ragged = f64::from(round.values <= 2 && item.divisions > 0.0 && holding.lines > 1);
            add(CopyIndexing, busy * ragged);
            add(CopySpills, warps * ragged * (16.0 + 2.0 * at_once as f64 - spare).max(0.0));
            let slack = super::sizing::most_cells(*resident, costs).min(costs.local_cells) as f64
                / holding.cells.max(1) as f64
                - 1.0;
            add(Unpadded, busy * item.exchanged * words * (1.0 - slack / 0.07).clamp(0.0, 1.0));
            let live = (busy / slots).ceil() * *resident as f64;
            add(Imbalance, busy * instructions * ((live / 4.0).ceil() * 4.0 / live - 1.0));
            add(FewWarps, busy * instructions * (16.0 / live - 1.0).max(0.0));
            add(ColumnExchanges, busy * item.exchanged * words * f64::from(self.is_columnar));
            add(PermutedSequence, slots * item.permuted);
            add(WideRadix, busy * values * (values * words / 64.0 - 1.0).max(0.0));
            add(FixedTableMisses, busy * item.table_loads * words * (self.table_bytes / 32768.0).min(1.0));
            add(Divisions, busy * item.divisions);
            add(Exchanges, busy * item.exchanged * words);
            add(
                RaggedExchanges,
                busy * item.exchanged * words * f64::from(item.divisions > 0.0 && !self.is_columnar),
            );
            add(TableLoads, busy * item.table_loads * words);
            add(TableMisses, busy * item.table_loads * words * misses);
            add(Permuted, busy * item.permuted);
            add(Selected, busy * item.selected);
            add(IdleTurns, (slots * warps - busy) * values);
            add(Spills, warps * steps * (18.0 + 2.0 * words - spare).max(0.0));
            add(Cramped, slots * instructions * (1.0 - spare / (24.0 + 12.0 * words)).max(0.0));
            add(Sequence, slots * instructions);
            add(LongCode, slots * instructions * (slots * instructions / 1000.0).min(4.0));
            add(Barriers, 1.0);
            add(BarrierWarps, warps);
            let is_cached = setting.cached[0] || costs.device.ptx && !self.is_columnar && !setting.cached[1];
            let trips = [if is_cached { PrefetchedTrips } else { Trips }, TableTrips][at.min(1)];
            add(trips, if at == 0 || item.table_loads > 0.0 { steps } else { 0.0 });
        }
        let kinds = [
            [LoadRequests, LoadsSplitByWarps, LoadsOfSharedLines, LoadsOfSharedSectors],
            [StoreRequests, StoresSplitByWarps, StoresOfSharedLines, StoresOfSharedSectors],
        ];
        for ((end, cached), [requests, split, lines, sectors]) in
            setting.ends.iter().zip(setting.cached).zip(kinds)
        {
            add(if cached { CachedLines } else { Lines }, end.bytes / 128.0);
            add(requests, end.requests);
            add(split, end.split_by_warps);
            add(if cached { CachedSharedLines } else { lines }, end.shared_lines);
            add(if cached { CachedSharedSectors } else { sectors }, end.shared_sectors);
            add(Evictions, f64::from(cached) * end.bytes / 128.0 * setting.slab_share);
            add(Handovers, f64::from(cached));
        }
        let [source, sink] = setting.ends;
        // Each load under way takes a whole line of the first-level cache.
        add(
            CrowdedLoads,
            source.requests * (source.requests * 128.0 * *resident as f64 / cache_bytes).min(8.0),
        );
        add(
            Spread,
            (source.bytes + sink.bytes) / 128.0 * (source.bytes * *resident as f64 / ON_CHIP_BYTES).min(2.0),
        );
        add(LongGroups, (source.bytes + sink.bytes) / 128.0 * (source.bytes / 32768.0).min(1.0));
        add(Groups, 1.0);
        let full = f64::from(local_bytes > 190.0 * 1024.0);
        add(
            FullUnit,
            full * self
                .items
                .iter()
                .zip(&self.needs.rounds)
                .map(|(item, round)| {
                    item.table_loads * words * (round.items * holding.lines).div_ceil(WARP) as f64
                })
                .sum::<f64>(),
        );
        add(FullRequests, full * source.requests);
        add(Warps, warps);
        add(Accesses, source.accesses + sink.accesses);
        add(DoubleLoads, source.requests * f64::from(self.loads_twice));
        add(TableBytes, self.table_bytes / 128.0 * misses);
        add(
            LonelyLines,
            f64::from(*resident == 1 && setting.cached == [false; 2] && self.is_columnar)
                * (source.bytes + sink.bytes)
                / 128.0,
        );
        add(
            LonelyCached,
            f64::from(*resident == 1 && setting.cached != [false; 2]) * (source.bytes + sink.bytes) / 128.0,
        );
        add(
            RealLines,
            f64::from(*resident == 1 && setting.cached == [false; 2] && !self.is_columnar)
                * (source.bytes + sink.bytes)
                / 128.0,
        );
        add(ShortRuns, source.runs + sink.runs);
        add(PlanarSplit, sink.requests * sink.split_by_warps / sink.accesses);
        let sequence = amounts[Sequence as usize];
        amounts[SmallGroups as usize] =
            (sequence - 1000.0).max(0.0) * warps.min(4.0) * f64::from(*resident > 2);
        amounts[CodeMisses as usize] = warps * (sequence - 1500.0).max(0.0);
        Amounts(amounts)
    }
}

impl Amounts {
    pub const NONE: Self = Self([0.0; AMOUNTS]);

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
