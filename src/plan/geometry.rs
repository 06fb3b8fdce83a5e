//! Spreads a pass over work-groups and work-items.

use super::coalesce::with_copies;
use super::cost::{Costs, Tile};
use super::memory::Memory;
use super::pass::Pass;
use super::registers::{self, WARP};
use super::round::{Round, View};
use super::shape::{Dim, Sizes};
use super::tile::{lay_out, TileLayout};

/// Registers that a work-item needs besides those for its data.
const SPARE_REGISTERS: u64 = 26;

#[derive(Debug)]
pub struct Geometry {
    pub pass: Pass,
    /// The loops that number the lines, fastest first.
    pub loops: Sizes,
    /// Lines of one work-group.
    pub lines: u64,
    pub group_size: u64,
    /// Whether the lines of a group are neighbours in the source.
    pub is_columnar: bool,
    pub source_strides: Sizes,
    pub sink_strides: Sizes,
    pub tile: TileLayout,
}

/// What the pass's surroundings ask of its geometry.
#[derive(Clone, Default)]
pub struct Demands {
    pub read_once: bool,
    /// Loops that the launch runs outside the pass.
    pub outer: Sizes,
    pub shared: Option<SharedGroup>,
    /// The batch count, if the groups should shrink until there are enough to fill the device.
    pub small_batch: Option<u64>,
}

/// The work-group of a launch with several passes.
#[derive(Clone, Copy)]
pub struct SharedGroup {
    pub size: u64,
    pub cells: u64,
}

impl Geometry {
    /// Whether a group uses only a part of each cache line that it loads.
    pub fn has_narrow_loads(&self, costs: &Costs) -> bool {
        self.is_columnar && self.lines * costs.complex_bytes < 128
    }

    pub fn local_bytes(&self, costs: &Costs) -> u64 {
        (self.tile.cells + self.tile.zero_bin_cells) * costs.complex_bytes * costs.lanes
    }

    /// `None` if the tile does not fit in local memory.
    pub fn new(pass: &Pass, ends: [&Memory; 2], demands: &Demands, costs: &Costs) -> Option<Self> {
        [true, false].into_iter().find_map(|generous| {
            let mut geometry = Self::oriented(pass, ends, demands, generous, costs);
            loop {
                geometry.group_size = demands
                    .shared
                    .map_or_else(|| geometry.best_group(geometry.lines, costs).1, |shared| shared.size);
                if let Some(tile) = lay_out(&geometry, costs) {
                    return Some(Self { tile, ..geometry });
                }
                geometry.lines = Some(geometry.lines / 2).filter(|&lines| lines >= costs.lanes)?;
            }
        })
    }

    /// `generous` spends local memory on better use of device memory.
    fn oriented(pass: &Pass, ends: [&Memory; 2], demands: &Demands, generous: bool, costs: &Costs) -> Self {
        let (source, sink) = (pass.source_view(&ends[0].strides), pass.sink_view(&ends[1].strides));
        let mut loops = pass.loops.without(&demands.outer);
        let nearer = |loops: &Sizes, view: &View, round: &Round| {
            let tile = round.body.significant().without(loops).without(&demands.outer);
            let nearest = tile.dims().map(|dim| view.strides.pitch(dim)).min().unwrap_or(u64::MAX);
            loops.filtered(|dim| view.strides.pitch(dim) < nearest)
        };
        // A few interleaved lines are better taken whole, as a part of the tile.
        let few = nearer(&loops, &source, pass.first());
        if generous && !costs.is_cpu() && few.product() < costs.values(16) && !few.contains(Dim::BATCH) {
            loops = loops.without(&few);
        }
        let (before, after) = (nearer(&loops, &source, pass.first()), nearer(&loops, &sink, pass.last()));
        let is_columnar = !before.0.is_empty();
        let loops =
            loops.ordered_by(if is_columnar || after.0.is_empty() { &source.strides } else { &sink.strides });
        let with_line = |View { mut strides, .. }| {
            strides.set(Dim::LINE, loops.dims().next().and_then(|dim| strides.get(dim)).unwrap_or(0));
            strides
        };
        let independent = Pass { loops: loops.iter().chain(demands.outer.iter()).collect(), ..pass.clone() };
        let copied = with_copies(&independent, ends, generous, demands.read_once, costs);
        let pass = Pass { loops: independent.loops, ..copied };
        let mut geometry = Self {
            source_strides: with_line(pass.source_view(&ends[0].strides)),
            sink_strides: with_line(pass.sink_view(&ends[1].strides)),
            pass,
            loops,
            lines: costs.lanes,
            group_size: 1,
            is_columnar,
            tile: TileLayout::default(),
        };
        let real = if is_columnar {
            !geometry.pass.first().input.complex
        } else {
            !geometry.pass.last().output.complex
        };
        geometry.lines = geometry.choose_lines(
            geometry.pass.tile(before.product().max(after.product()), real),
            demands,
            costs,
        );
        geometry
    }

    fn choose_lines(&self, tile: Tile, demands: &Demands, costs: &Costs) -> u64 {
        let adjacent = costs.adjacent_lines(&tile, !demands.outer.0.is_empty());
        let room = costs.room(tile.rearranged).min(demands.shared.map_or(u64::MAX, |shared| shared.cells));
        let fitting = (room / tile.cells.max(1) * costs.lanes).max(adjacent);
        let busy = match demands.shared {
            _ if costs.is_cpu() => (256 / self.points()).max(1) * costs.lanes,
            Some(shared) => {
                (shared.size * self.points_per_item(shared.cells, costs) + self.points() / 4) / self.points()
            }
            None => {
                costs
                    .device
                    .tuned("items", if self.is_real() && tile.neighbours == 1 { 64 } else { 128 })
                    .min(costs.group_limit)
                    * self.points_per_item(0, costs)
                    / self.points()
            }
        };
        let mut lines = busy.clamp(adjacent, fitting);
        if tile.neighbours > 1 || costs.is_cpu() {
            lines = 1 << lines.ilog2();
        } else if demands.shared.is_none() {
            let near =
                (lines.div_ceil(2)..=(lines * 3 / 2).min(fitting)).step_by(lines.div_ceil(16) as usize);
            let distance = |other: u64| 0.05 * (other as f64 / lines as f64).log2().abs();
            let price = |other: u64| self.best_group(other, costs).0 + distance(other);
            lines = near.chain([lines]).min_by(|&a, &b| price(a).total_cmp(&price(b))).unwrap_or(lines);
        }
        if let Some(batch) = demands.small_batch {
            let all = self.loops.product_for(batch);
            let least = if tile.neighbours > 1 { costs.values(4) } else { 1 }.max(costs.lanes);
            while lines >= 2 * least
                && all / lines < costs.device.compute_units * costs.device.tuned("fill", 1)
            {
                lines /= 2;
            }
        }
        costs.device.tuned(if tile.neighbours > 1 { "columns" } else { "rows" }, lines)
    }

    /// The most points of one line that a round works on.
    fn points(&self) -> u64 {
        self.pass.rounds.iter().map(|round| round.body.without(&self.pass.loops).product()).max().unwrap_or(1)
    }

    fn is_real(&self) -> bool {
        !self.pass.first().input.complex || !self.pass.last().output.complex
    }

    fn largest_radix(&self) -> u64 {
        self.pass.rounds.iter().map(Round::radix).max().unwrap_or(1)
    }

    /// Only a few groups with a large tile share a compute unit, so each needs many loads under way.
    fn points_per_item(&self, cells: u64, costs: &Costs) -> u64 {
        let is_large =
            cells > costs.values(costs.device.tuned("large", if self.is_columnar { 5000 } else { 9000 }));
        let points = match is_large {
            true if self.pass.tile(1, false).rearranged => 16,
            true => 32,
            false if !self.is_columnar && (2..8).contains(&self.largest_radix()) => 4,
            false if self.is_columnar || cells > costs.values(2048) => 16,
            false => 10,
        };
        self.largest_radix().max(costs.values(costs.device.tuned("points", points)))
    }

    /// The dimensions that number a round's butterflies within a group.
    pub fn items(&self, round: &Round, lines: u64, costs: &Costs) -> Sizes {
        let own = round.body.without(&self.pass.loops).filtered(|dim| Some(dim) != round.held);
        self.with_line(own, lines, costs)
    }

    pub fn with_line(&self, mut extents: Sizes, lines: u64, costs: &Costs) -> Sizes {
        let at = if self.is_columnar { 0 } else { extents.0.len() };
        extents.0.insert(at, (Dim::LINE, lines / costs.lanes));
        extents.significant()
    }

    /// Complex numbers that each work-item of such a group can keep in registers.
    pub fn register_values(group_size: u64, costs: &Costs) -> u64 {
        costs.values((registers::available(group_size, 1) - SPARE_REGISTERS) / 2)
    }

    /// The group size that leaves the fewest work-items idle, and a price that is 1 at best.
    fn best_group(&self, lines: u64, costs: &Costs) -> (f64, u64) {
        if costs.group_limit < WARP {
            return (1.0, costs.group_limit);
        }
        let rounds: Vec<(u64, f64)> = (self.pass.rounds.iter())
            .map(|round| {
                (self.items(round, lines, costs).product(), round.radix() as f64 * costs.round(round.radix()))
            })
            .collect();
        let useful: f64 = rounds.iter().map(|&(items, work)| items as f64 * work).sum();
        let ideal =
            (self.points() * lines) as f64 / self.points_per_item(self.points() * lines, costs) as f64;
        let price = |size: u64| {
            let spent: f64 =
                rounds.iter().map(|&(items, work)| items.next_multiple_of(size) as f64 * work).sum();
            // Loads that wait for a second turn of the work-items cost a second trip to memory.
            let (items, radix) = (rounds[0].0, self.pass.first().radix());
            let is_late = items.div_ceil(size) * radix > costs.values(32).max(radix);
            spent / useful
                + 0.3 * (size as f64 / ideal).log2().abs()
                + if is_late { costs.device.tuned("late", 25) as f64 / 100.0 } else { 0.0 }
        };
        let sizes = (WARP..=costs.group_limit).step_by(WARP as usize);
        let sizes = sizes.filter(|&size| {
            size == WARP || Self::register_values(size, costs) >= self.largest_radix() * 9 / 8
        });
        let size = sizes.min_by(|&a, &b| price(a).total_cmp(&price(b))).unwrap_or(WARP);
        (price(size), costs.device.tuned("size", size))
    }
}
