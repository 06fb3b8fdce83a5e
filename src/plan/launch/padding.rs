//! Lays a pass's tile out in local memory, and numbers each round's butterflies, so that device memory is
//! read in runs and the banks of local memory are used evenly.

use super::geometry::Geometry;
use super::limits::Limits;
use super::tile::{Holding, Needs, RoundLayout, TileLayout};
use crate::device::Hardware;
use crate::kernel::Port;
use crate::plan::algorithm::shape::{Dim, End, Shape, Sizes};
use crate::plan::algorithm::stage::{Factor, Stage};
use crate::plan::passes::memory::Memory;
use crate::plan::passes::round::{Round, View};

// Rules of thumb. A layout's price is in cycles for each access to the tile.

/// What twice the local memory would cost: for a small array, and for one of more than `LARGE_ARRAY` elements.
const PRICE_OF_SIZE: [f64; 2] = [4.0, 12.0];
const LARGE_ARRAY: f64 = 4096.0;
/// Conflicts are averaged over this many accesses, each by as many work-items as there are banks.
const SAMPLED_ACCESSES: u64 = 6;
/// On a CPU, strides of a multiple of this many cells fall into few sets of the first-level cache.
const CELLS_OF_ONE_SET: u64 = 32;
/// Stands for the extent of an axis where only the order of the axes matters.
const LONG_AXIS: u64 = 1 << 16;

/// For a geometry that is known to fit. Padding leaves room for so many `resident` groups.
pub fn lay_out(geometry: &Geometry, resident: u64, limits: &Limits) -> TileLayout {
    let (rounds, needs) = (&geometry.pass.rounds, Needs::new(&geometry.pass));
    let last = rounds.len() - 1;
    let holding @ Holding { two_arrays, pieces, .. } =
        geometry.holding(&needs, limits).expect("the geometry was sized to fit");
    let zero_bin_cells = needs.zero_bins * holding.lines;
    let most_cells = limits.most_padded_cells(holding.cells, resident);
    let room =
        (most_cells.clamp(holding.cells, limits.local_cells) - zero_bin_cells) >> u32::from(two_arrays);
    let extents = |shape: &Shape| geometry.with_line(shape.extents.without(&geometry.pass.loops), limits);
    let rearranges = |at: usize| needs.rounds[at].rearranges;

    let cuts = if pieces > 1 { needs.cuts() } else { &[] };
    let mut layout = TileLayout { zero_bin_cells, cuts: cuts.into(), ..TileLayout::default() };
    for (at, round) in rounds.iter().enumerate() {
        layout.rounds.push(RoundLayout {
            items: geometry.items(round, limits),
            at_once: holding.slots(at, &needs.rounds[at], limits).1,
            holds_all: rearranges(at) && !two_arrays && pieces == 1,
        });
    }
    layout.rounds[0].items = layout.rounds[0].items.ordered_by(&geometry.source_strides);
    layout.rounds[last].items = layout.rounds[last].items.ordered_by(&geometry.sink_strides);

    let mut arrays = vec![];
    let mut writer = 0;
    while writer < last {
        let reader = (writer + 1..last).find(|&at| rearranges(at) || pieces > 1).unwrap_or(last);
        let shape = &rounds[writer].output;
        let per_cell = if pieces > 1 { 2 } else { shape.per_cell() };
        let mut array =
            Array { extents: extents(shape), element_bytes: limits.complex_bytes / per_cell, pads: vec![] };
        let sliced = |at: usize| cuts.get(at).filter(|cut| cut.slices(pieces) > 1);
        if let Some(cut) = sliced(writer) {
            array.extents.set(cut.dim, cut.thickness(pieces));
        }
        let users = Users {
            last_order: match reader {
                _ if reader == last => LastOrder::Fixed,
                _ if rearranges(reader) => LastOrder::Natural,
                _ => LastOrder::Free { slowest: sliced(reader).map(|cut| cut.dim) },
            },
            rounds: &rounds[writer..=reader],
            layouts: &mut layout.rounds[writer..=reader],
        };
        array.arrange(users, room * per_cell, limits);
        arrays.push((reader - writer, per_cell, array));
        writer = reader;
    }
    let size =
        arrays.iter().map(|(_, per_cell, array)| array.elements().div_ceil(*per_cell)).max().unwrap_or(0);
    layout.cells = size << u32::from(two_arrays);
    for (number, (exchanges, per_cell, array)) in arrays.into_iter().enumerate() {
        let start = if two_arrays && number % 2 == 1 { size * per_cell } else { 0 };
        let memory = Memory {
            port: Port::Tile,
            strides: array.strides(),
            start,
            element_bytes: array.element_bytes,
            interleaving: None,
        };
        layout.exchanges.extend(vec![memory; exchanges]);
    }
    layout
}

/// One arrangement of the tile: a round writes it, others work on it in place, and a last one reads it.
struct Array {
    extents: Sizes,
    element_bytes: u64,
    /// Added to each dimension's stride.
    pads: Vec<u64>,
}

/// The rounds that use an array, from its writer to its last reader.
struct Users<'a> {
    rounds: &'a [Round],
    layouts: &'a mut [RoundLayout],
    last_order: LastOrder,
}

/// What settles the order of the items in an array's last reader.
#[derive(Clone, Copy)]
enum LastOrder {
    /// It stores to device memory.
    Fixed,
    /// It rearranges the tile.
    Natural,
    /// It stores in pieces. Whole waves take part in a piece if the sliced dimension is the slowest.
    Free { slowest: Option<Dim> },
}

impl Array {
    fn strides(&self) -> Sizes {
        let mut next = 1;
        let strides = self.extents.iter().zip(&self.pads).map(|((dim, extent), pad)| {
            let stride = next + pad;
            next = stride * extent;
            (dim, stride)
        });
        strides.collect()
    }

    fn elements(&self) -> u64 {
        self.extents.span(&self.strides())
    }

    /// Chooses the pads, and the order of the items in those rounds whose order device memory leaves free.
    fn arrange(&mut self, Users { rounds, layouts, last_order }: Users, room: u64, limits: &Limits) {
        self.pads = vec![0; self.extents.0.len()];
        let last = rounds.len() - 1;
        let seen_by = |strides: &Sizes, at: usize| {
            rounds[at].view(if at == 0 { End::Sink } else { End::Source }, strides).strides
        };
        let orders: Vec<Vec<Sizes>> = (0..=last)
            .map(|at| match (&layouts[at].items, last_order) {
                (items, _) if at == 0 || limits.is_cpu() => vec![items.clone()],
                (items, _) if at < last => free_orders(&rounds[at], items, None),
                (items, LastOrder::Fixed) => vec![items.clone()],
                (items, LastOrder::Natural) => vec![natural_order(&rounds[at], items)],
                (items, LastOrder::Free { slowest }) => free_orders(&rounds[at], items, slowest),
            })
            .collect();
        // An element may take several banks, which then count as one.
        let banks = (limits.hardware.banks * limits.hardware.bank_bytes / self.element_bytes)
            .clamp(1, Hardware::MOST_BANKS as u64);
        let best_order = |strides: &Sizes, at: usize| {
            let strides = seen_by(strides, at);
            let priced = orders[at].iter().map(|order| (bank_conflicts(order, &strides, banks), order));
            priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a round has an order")
        };
        let dense = self.elements() as f64;
        let price = |array: &Self| {
            let strides = array.strides();
            let conflicts: f64 = match limits.is_cpu() {
                true => strides.iter().filter(|entry| entry.1 % CELLS_OF_ONE_SET == 0).count() as f64,
                // The rounds between the first and the last both load and store.
                false => (0..=last)
                    .map(|at| best_order(&strides, at).0 * if at % last == 0 { 1.0 } else { 2.0 })
                    .sum(),
            };
            let size = array.elements();
            (if size > room { f64::INFINITY } else { conflicts })
                + PRICE_OF_SIZE[usize::from(dense > LARGE_ARRAY)] * size as f64 / dense
        };
        let mut best = price(self);
        // One dimension at a time, and then the inner ones again, now that the outer ones have their pads.
        for dim in (1..self.pads.len()).chain(1..self.pads.len().saturating_sub(1)) {
            for pad in 0..if limits.is_cpu() { 2 } else { banks } {
                let previous = std::mem::replace(&mut self.pads[dim], pad);
                match price(self) {
                    lower if lower < best => best = lower,
                    _ => self.pads[dim] = previous,
                }
            }
        }
        for (at, user) in layouts.iter_mut().enumerate().skip(1) {
            user.items = best_order(&self.strides(), at).1.clone();
        }
    }
}

/// Lines first or last as they are, and between them the order in which `weights` ascend.
fn weighted_order(items: &Sizes, mut weights: Sizes) -> Sizes {
    if items.dims().next() == Some(Dim::LINE) {
        weights = weights.iter().map(|(dim, weight)| (dim, weight.saturating_mul(2))).collect();
        weights.set(Dim::LINE, 1);
    }
    items.ordered_by(&weights)
}

/// The order in which a round that rearranges the tile meets consecutive elements of a whole axis. Its other
/// side is in digits, which padding can adapt to any order.
fn natural_order(round: &Round, items: &Sizes) -> Sizes {
    let view = match round.loads.iter().any(|stage| matches!(stage, Stage::Digits(_))) {
        true => round.view(End::Source, &round.input.extents.packed()),
        false => round.view(End::Sink, &round.output.extents.packed()),
    };
    weighted_order(items, view.strides)
}

/// A round that reads a spectrum must follow it; any other may put any dimension first but the `slowest`.
fn free_orders(round: &Round, items: &Sizes, slowest: Option<Dim>) -> Vec<Sizes> {
    let spectrum = round.stages().find_map(|stage| match stage {
        Stage::Multiply { factor: Factor::Table { index, .. } | Factor::Rader { index, .. }, .. } => {
            Some(index.clone())
        }
        Stage::Spectrum { through, reads, .. } => {
            let strides = reads.iter().map(|&dim| (dim, LONG_AXIS)).collect::<Sizes>().packed();
            Some(View::through(&strides, through.iter().rev()).strides)
        }
        _ => None,
    });
    if let Some(weights) = spectrum {
        return vec![weighted_order(items, weights)];
    }
    let mut items = items.clone();
    items.0.sort_by_key(|entry| Some(entry.0) == slowest);
    let movable = items.filtered(|dim| Some(dim) != slowest).0.len();
    let moved_forward = |at: usize| {
        let mut order = items.clone();
        order.0[..=at].rotate_right(1);
        order
    };
    std::iter::once(items.clone()).chain((1..movable).map(moved_forward)).collect()
}

/// The average number of cycles that `banks` consecutive work-items need for one access.
fn bank_conflicts(items: &Sizes, strides: &Sizes, banks: u64) -> f64 {
    let digits: Vec<(u32, u64)> =
        items.iter().map(|(dim, extent)| (extent as u32, strides.get(dim).unwrap_or(0))).collect();
    let sampled = items.product().min(SAMPLED_ACCESSES * banks);
    let (mut coordinates, mut address) = (vec![0; digits.len()], 0);
    let mut cycles = 0;
    for start in (0..sampled).step_by(banks as usize) {
        let mut hits = [0u8; Hardware::MOST_BANKS];
        for _ in start..sampled.min(start + banks) {
            hits[(address & (banks - 1)) as usize] += 1;
            for (coordinate, &(extent, stride)) in coordinates.iter_mut().zip(&digits) {
                *coordinate += 1;
                address += stride;
                if *coordinate < extent {
                    break;
                }
                *coordinate = 0;
                address -= stride * u64::from(extent);
            }
        }
        cycles += u32::from(hits.into_iter().max().unwrap_or(0));
    }
    f64::from(cycles) / sampled.div_ceil(banks) as f64
}
