//! Counts the amounts of work that one work-group gives a compute unit of a GPU.
//!
//! The numbers here are rules of thumb that shape the amounts. The weights were fitted with them, so after a change
//! to one, fit the weights again.

use super::rough::arithmetic;
use super::traffic::Traffic;
use crate::device::amount::Amount::{self, *};
use crate::device::amount::{Entries, Resource, AMOUNTS, RESOURCES};
use crate::plan::algorithm::shape::{Shape, Sizes};
use crate::plan::algorithm::stage::{Edge, Factor, Stage};
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::tile::{Holding, Needs};
use crate::plan::launch::twiddle::Tabulation;
use crate::plan::passes::round::Round;

/// Instructions of a complex product, of an access to the tile with its address, and of finding an item's place.
const PRODUCT_INSTRUCTIONS: f64 = 4.0;
const EXCHANGE_INSTRUCTIONS: f64 = 2.0;
const ITEM_INSTRUCTIONS: f64 = 8.0;
/// What untangling a value and scaling one cost, in complex products.
const UNTANGLE_PRODUCTS: f64 = 3.5;
const SCALE_PRODUCTS: f64 = 0.4;
/// Spare registers below which the compiler's schedule suffers: a fixed number, and those of so many values.
const COMFORT: (f64, f64) = (24.0, 12.0);
/// A work-item spills without registers for this many values besides its butterfly's, or without this many
/// registers besides all its data.
pub const SPILL_MARGIN: u64 = 14;
/// The registers that a compiler would like for a tile in registers: a fixed number, and so many for each word of
/// data and for each round. Of 2,500 kernels on the timed GPU, three in four took no more.
const DEMAND: (f64, f64, f64) = (17.0, 1.15, 6.0);
/// The words of the largest butterfly that does not count as wide.
const WIDE_WORDS: f64 = 64.0;
/// Instructions of a work-item that fit their cache: if the groups are at the same place, and if they are not.
const CACHED_INSTRUCTIONS: f64 = 1500.0;
const CACHED_UNSHARED_INSTRUCTIONS: f64 = 1000.0;
/// More resident groups than this are at different places in the code.
const GROUPS_IN_UNISON: u64 = 2;
/// Once local memory takes this part of the chip's, hardly any first-level cache is left.
const UNCACHED_FILL: f64 = 0.74;
/// `Spread` and `CrowdedLoads` stop growing at these multiples of the room that they have.
const MOST_SPREAD: f64 = 2.0;
const MOST_CROWDING: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amounts(pub [f64; AMOUNTS]);

impl Amounts {
    pub const NONE: Self = Self([0.0; AMOUNTS]);

    pub fn add(&mut self, kind: Amount, amount: f64) {
        self.0[kind as usize] += amount;
    }

    pub fn plus(mut self, other: &Self, times: f64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other * times);
        self
    }

    /// In the time that a compute unit takes to move one cache line during a copy. Each resource pays for some of
    /// the amounts, and the busiest decides, softly: by the fourth root of the sum of fourth powers.
    pub fn time(&self, resident: u64, weights: Entries) -> f64 {
        let mut loads = [0.0; RESOURCES];
        for &(resource, amount, weight) in weights {
            loads[resource as usize] += weight * self.0[amount as usize];
        }
        loads[Resource::Latency as usize] /= resident as f64;
        let fourth_powers: f64 = loads[..Resource::All as usize].iter().map(|load| load.powi(4)).sum();
        fourth_powers.sqrt().sqrt() + loads[Resource::All as usize]
    }
}

/// What one item of a round does.
#[derive(Default)]
struct ItemWork {
    arithmetic: f64,
    table_loads: f64,
    /// The entries of the round's tables.
    table_entries: u64,
    /// Values whose place is looked up.
    permuted: f64,
    /// Accesses to the tile, in complex numbers.
    exchanged: f64,
    /// Some extent of the items is no power of two, which costs divisions and crowds banks.
    is_ragged: bool,
}

/// What a pass does, whatever the size of its groups.
pub struct Work<'a> {
    pub needs: Needs<'a>,
    items: Vec<ItemWork>,
    table_bytes: f64,
    is_columnar: bool,
    /// The first butterflies untangle their inputs.
    loads_twice: bool,
    stores_mirrored: bool,
}

/// How a group of a pass runs, among others on a compute unit.
pub struct Setting<'a> {
    pub holding: Holding,
    pub registers: u64,
    pub resident: u64,
    pub ends: &'a [Traffic; 2],
    /// Whether each end hands over within the launch.
    pub cached: [bool; 2],
    /// The part of the shared cache that the waiting slabs take.
    pub slab_share: f64,
}

impl ItemWork {
    fn new(round: &Round, at: usize, geometry: &Geometry, limits: &Limits) -> Self {
        let (loops, values) = (&geometry.pass.loops, round.values() as f64);
        let items: Sizes = round.items(loops);
        let all_items = (items.product() * loops.product_for(1)) as f64;
        let moved = |shape: &Shape| shape.extents.product_for(1) as f64 / shape.per_cell() as f64 / all_items;
        let (input, output) = (moved(&round.input), moved(&round.output));
        // Butterflies drop what zeros, reals or unused outputs spare them: with no data at all, about three quarters.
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
                    // One product applies each twiddle, and one makes it unless it is loaded. A coarse root and
                    // a fine one take a product and a half.
                    let (rows, products) =
                        (limits.twiddles.loaded_rows(*radix, rest).count(), 2.0 * (values - 1.0));
                    match Tabulation::of_twiddles(*radix, rest, loops) {
                        Tabulation::Whole => {
                            work.table_entries += rows as u64 * rest.count;
                            (products - rows as f64, rows as f64)
                        }
                        Tabulation::CoarseAndFine => (products + rows as f64 / 2.0, 2.0 * rows as f64),
                    }
                }
                // Each value has its own coarse and fine root.
                Stage::Multiply { factor: Factor::Twiddle { .. }, .. } => (3.0 * values, 2.0 * values),
                Stage::Multiply { .. } | Stage::Spectrum { .. } => {
                    work.table_entries += items.product() * round.values();
                    (values * kept, values * kept)
                }
                Stage::Untangle { pairs, .. } => {
                    // A bin and its mirror image in one item share their loads and their root.
                    let share = if round.mirrored().is_some() { 0.5 } else { 1.0 };
                    work.table_entries += (*pairs as f64 * share) as u64;
                    work.exchanged += (2.0 * share - 1.0) * values;
                    (UNTANGLE_PRODUCTS * values * share, values * share)
                }
                Stage::RaderOrder { .. } => {
                    work.permuted += values;
                    (0.0, 0.0)
                }
                Stage::Edge(Edge::Taper { .. }) => (SCALE_PRODUCTS * values, values),
                Stage::Edge(Edge::Measure(_) | Edge::Function(_)) => (values, 0.0),
                Stage::Scale | Stage::Orient => (SCALE_PRODUCTS * values, 0.0),
                _ => (0.0, 0.0),
            };
            work.arithmetic += PRODUCT_INSTRUCTIONS * products;
            work.table_loads += loads;
        }
        work
    }
}

impl<'a> Work<'a> {
    pub fn new(geometry: &'a Geometry, limits: &Limits) -> Self {
        let (rounds, first) = (geometry.pass.rounds.iter().enumerate(), geometry.pass.first());
        let items: Vec<_> = rounds.map(|(at, round)| ItemWork::new(round, at, geometry, limits)).collect();
        let untangles = first.loads.iter().any(|stage| matches!(stage, Stage::Untangle { .. }));
        Self {
            needs: Needs::new(&geometry.pass),
            table_bytes: (items.iter().map(|item| item.table_entries).sum::<u64>() * limits.complex_bytes)
                as f64,
            items,
            is_columnar: geometry.is_columnar,
            loads_twice: untangles && first.held.is_some(),
            stores_mirrored: geometry.pass.last().mirrored().is_some(),
        }
    }

    /// The amounts of one work-group.
    pub fn amounts(&self, setting: &Setting, limits: &Limits) -> Amounts {
        let (hardware, mut amounts) = (limits.hardware, Amounts::NONE);
        let (on_chip_bytes, cache_line) = (hardware.on_chip_bytes as f64, hardware.cache_line_bytes as f64);
        let group_bytes = setting.holding.cells * limits.complex_bytes + hardware.group_overhead_bytes;
        let local_bytes = (group_bytes * setting.resident) as f64;
        let cache_bytes = on_chip_bytes - local_bytes.min(hardware.local_bytes as f64);
        self.add_rounds(&mut amounts, setting, (self.table_bytes / cache_bytes).min(1.0), limits);

        let ([source, sink], resident) = (setting.ends, setting.resident as f64);
        let open_bytes = source.bytes * resident;
        let starvation = (1.0 - open_bytes / hardware.bytes_in_flight as f64).max(0.0);
        let spread = (open_bytes / on_chip_bytes).min(MOST_SPREAD);
        for (at, (end, cached)) in setting.ends.iter().zip(setting.cached).enumerate() {
            if cached {
                amounts.add(CacheTraffic, end.cache_lines);
                amounts.add(CachePartialSectors, end.partial_sectors);
                amounts.add(Evictions, end.cache_lines * setting.slab_share);
                amounts
                    .add(ScratchEvictions, end.cache_lines * setting.slab_share * f64::from(end.is_scratch));
                amounts.add(Handovers, 1.0);
            } else {
                amounts.add(MemoryTraffic, end.cache_lines);
                amounts.add([PartialLoads, PartialStores][at], end.partial_cache_lines);
                amounts.add(PartialSectors, end.partial_sectors * f64::from(self.is_columnar));
            }
            amounts.add(Starved, end.cache_lines * starvation);
            amounts.add(Spread, end.cache_lines * spread);
        }
        let crowding = (source.requests * cache_line * resident / cache_bytes).min(MOST_CROWDING);
        amounts.add(
            UnhintedPartialLoads,
            source.partial_cache_lines * f64::from(!limits.device.means.cache_hints),
        );
        amounts.add(StoresSplitByWaves, sink.split_by_waves);
        amounts.add(MirroredStores, sink.split_by_waves * f64::from(self.stores_mirrored));
        amounts.add(MirroredPlanes, sink.cache_lines * f64::from(self.stores_mirrored && sink.is_planar));
        let gaps = (sink.partial_cache_lines / sink.cache_lines).min(1.0);
        amounts.add(LongCopiesWithGaps, amounts.0[LongCopies as usize] * gaps);
        amounts.add(RepeatedLoads, source.requests * f64::from(self.loads_twice));
        amounts.add(CrowdedLoads, source.requests * crowding);
        amounts.add(UncachedLoads, source.requests * f64::from(local_bytes > UNCACHED_FILL * on_chip_bytes));
        amounts
    }

    /// `misses` is the part of the tables' loads that miss the first-level cache.
    fn add_rounds(&self, amounts: &mut Amounts, setting: &Setting, misses: f64, limits: &Limits) {
        let (Setting { holding, resident, .. }, hardware) = (setting, limits.hardware);
        let (words, registers) = (limits.words() as f64, setting.registers as f64);
        let arithmetic = if limits.words() > 2 { DoubleArithmetic } else { SingleArithmetic };
        let crowding = limits.crowding_of_banks(holding.cells, *resident);
        let (fixed, for_word, for_round) = DEMAND;
        let demand = fixed + for_word * holding.kept_words as f64 + for_round * self.items.len() as f64;
        let overflow = if holding.pieces > 1 { (demand / registers - 1.0).max(0.0) } else { 0.0 };
        for (at, (round, item)) in self.needs.rounds.iter().zip(&self.items).enumerate() {
            let (slots, at_once) = holding.slots(at, round, limits);
            let waves = (round.items * holding.lines).div_ceil(hardware.wave);
            let side_by_side = waves.div_ceil(slots) * resident;
            let idle = side_by_side.next_multiple_of(hardware.schedulers) as f64 / side_by_side as f64 - 1.0;
            let spare = registers - (at_once * round.values * limits.words()).max(holding.kept_words) as f64;
            let wanted =
                ((round.values + SPILL_MARGIN) * limits.words()).min(hardware.most_registers()) as f64;
            let lacking = (wanted - registers).max(SPILL_MARGIN as f64 + words - spare).max(0.0);
            let discomfort = (1.0 - spare / (COMFORT.0 + COMFORT.1 * words)).max(0.0);
            let waves = waves as f64 * hardware.weight_of_wave();
            let exchanges = waves * item.exchanged * words;
            let instructions = item.arithmetic
                + EXCHANGE_INSTRUCTIONS * item.exchanged * holding.pieces.min(2) as f64
                + item.table_loads
                + ITEM_INSTRUCTIONS;
            let is_uneven = !(round.items * holding.lines).is_multiple_of(holding.group_size);
            let is_ragged_copy = item.is_ragged && round.values <= 2 && holding.lines > 1;
            amounts.add(arithmetic, waves * item.arithmetic);
            amounts
                .add(Exchanges, exchanges * if item.is_ragged || self.is_columnar { 1.0 } else { crowding });
            amounts.add(ColumnExchanges, exchanges * f64::from(self.is_columnar));
            amounts.add(RaggedExchanges, exchanges * f64::from(item.is_ragged && !self.is_columnar));
            amounts.add(PiecewiseExchanges, exchanges * f64::from(holding.pieces > 1));
            amounts.add(SlicedExchanges, exchanges * holding.pieces.saturating_sub(2) as f64 / 2.0);
            amounts.add(RaggedCopies, waves * f64::from(is_ragged_copy));
            amounts.add(LongCopies, waves * slots as f64 * f64::from(is_ragged_copy));
            amounts.add(TableLoads, waves * item.table_loads * words);
            amounts.add(TableMisses, waves * item.table_loads * words * misses);
            amounts.add(Permuted, waves * item.permuted);
            amounts.add(Imbalance, waves * instructions * idle);
            amounts.add(Sequence, slots as f64 * instructions);
            amounts.add(Cramped, slots as f64 * instructions * discomfort);
            let loaded_words = at_once * round.loaded * limits.words();
            if limits.spills(loaded_words) {
                // They go to memory and come back.
                let bytes = 2 * 4 * loaded_words * round.items * holding.lines;
                amounts.add(MemoryTraffic, (bytes / hardware.cache_line_bytes) as f64);
            }
            amounts.add(UnevenSequence, slots as f64 * instructions * f64::from(is_uneven));
            amounts.add(
                WideButterflies,
                waves * instructions * (round.values as f64 * words / WIDE_WORDS - 1.0).max(0.0),
            );
            amounts.add(Overflow, waves * round.values as f64 * overflow);
            amounts.add(Spills, waves * lacking);
            amounts.add(TableTrips, slots.div_ceil(at_once) as f64 * f64::from(item.table_loads > 0.0));
            if at == 0 {
                amounts.add(CrampedTableLoads, waves * item.table_loads * words * (1.0 - spare / registers));
                let is_prefetched = limits.device.means.prefetch && !self.is_columnar && !setting.cached[1];
                let trips = if setting.cached[0] || is_prefetched { CachedTrips } else { Trips };
                amounts.add(trips, slots.div_ceil(at_once) as f64);
                amounts.add(
                    LateLoads,
                    (slots * round.values) as f64 * f64::from(!limits.device.means.wave_barrier),
                );
            }
        }
        let (sequence, waves) = (amounts.0[Sequence as usize], holding.group_size.div_ceil(hardware.wave));
        amounts.add(LongCode, waves as f64 * (sequence - CACHED_INSTRUCTIONS).max(0.0));
        if *resident > GROUPS_IN_UNISON {
            let fetchers = waves.min(hardware.schedulers) as f64;
            amounts.add(UnsharedCode, fetchers * (sequence - CACHED_UNSHARED_INSTRUCTIONS).max(0.0));
        }
    }
}
