//! Lays a pass's tile out in local memory, and numbers each round's butterflies, so that device memory is
//! read in runs and the banks of local memory are used evenly.

use super::geometry::Geometry;
use crate::ir::Port;
use crate::plan::algorithm::shape::{Dim, Shape, Sizes};
use crate::plan::algorithm::stage::{Factor, Stage};
use crate::plan::cost::rough::Costs;
use crate::plan::passes::memory::Memory;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::{Round, View};

const BANK_ROW_BYTES: u64 = 128;
/// Registers that a work-item needs besides those for its data.
const SPARE_REGISTERS: u64 = 26;

#[derive(Clone, Debug, Default)]
pub struct RoundLayout {
    /// The dimensions that number the butterflies; consecutive work-items differ in the first.
    pub items: Sizes,
    /// Butterflies whose loads a work-item issues before it computes.
    pub at_once: u64,
    /// All loads, then a barrier, then all stores: the round rearranges the tile within one array.
    pub holds_all: bool,
}

#[derive(Debug, Default)]
pub struct TileLayout {
    pub rounds: Vec<RoundLayout>,
    /// Exchange i lies between rounds i and i + 1.
    pub exchanges: Vec<Memory>,
    pub cells: u64,
    pub zero_bin_cells: u64,
}

/// The dimensions that tell apart the instances of Rader's algorithm that a round starts or ends.
pub fn rader_instances(geometry: &Geometry, round: &Round, digits: &[Dim], costs: &Costs) -> Sizes {
    let others = round.body.without(&geometry.pass.loops).filtered(|dim| !digits.contains(&dim));
    geometry.with_line(others, costs)
}

/// What a pass needs of the chip, before padding. Sizes are those of one line, or of one vector of lines.
#[derive(Debug)]
pub struct Needs {
    pub rounds: Vec<RoundNeeds>,
    cells: u64,
    zero_bins: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct RoundNeeds {
    pub items: u64,
    /// Of each item.
    pub values: u64,
    pub rearranges: bool,
}

/// How a work-group holds its lines.
#[derive(Clone, Copy)]
pub struct Holding {
    pub lines: u64,
    pub group_size: u64,
    /// The complex numbers that fit a work-item's registers.
    in_registers: u64,
    two_arrays: bool,
    pub cells: u64,
}

impl Needs {
    pub fn new(pass: &Pass) -> Self {
        let (last, own) = (pass.rounds.len() - 1, |extents: &Sizes| extents.without(&pass.loops));
        let zero_bins = pass.rounds.iter().flat_map(|round| {
            round.stages().filter_map(move |stage| match stage {
                Stage::RaderOrder { digits, .. } => {
                    Some(own(&round.body).filtered(|dim| !digits.contains(&dim)).product())
                }
                _ => None,
            })
        });
        let rounds = pass.rounds.iter().enumerate().map(|(at, round)| RoundNeeds {
            items: round.items(&pass.loops).product(),
            values: round.values(),
            rearranges: at > 0 && at < last && !round.keeps_places(),
        });
        Self {
            rounds: rounds.collect(),
            cells: pass.tile(1, false).cells,
            zero_bins: zero_bins.max().unwrap_or(0),
        }
    }

    /// `lines` counts vectors of lines. `None` if they do not fit.
    pub fn holding(&self, lines: u64, group_size: u64, registers: u64, costs: &Costs) -> Option<Holding> {
        let in_registers = costs.values(registers.saturating_sub(SPARE_REGISTERS) / 2);
        let rearranging = self.rounds.iter().filter(|round| round.rearranges);
        let held = rearranging.map(|round| (round.items * lines).div_ceil(group_size) * round.values).max();
        let two_arrays = held.is_some_and(|held| costs.is_cpu() || held > costs.values(96));
        let cells = ((self.cells << u32::from(two_arrays)) + self.zero_bins).saturating_mul(lines);
        (cells <= costs.local_cells).then_some(Holding { lines, group_size, in_registers, two_arrays, cells })
    }
}

impl Holding {
    /// The items of each work-item in round `at`, and how many of them it loads before it computes.
    pub fn turns(&self, at: usize, round: &RoundNeeds, costs: &Costs) -> (u64, u64) {
        let slots = (round.items * self.lines).div_ceil(self.group_size);
        let in_flight = match at {
            _ if round.rearranges && !self.two_arrays => return (slots, slots),
            _ if costs.is_cpu() => 4,
            0 => self.in_registers.min(costs.values(32)),
            _ => self.in_registers.min(costs.values(16)),
        };
        (slots, (in_flight / round.values).clamp(1, slots))
    }
}

/// For a geometry that is known to fit. Padding may bring it up to `most_cells`.
pub fn lay_out(geometry: &Geometry, most_cells: u64, costs: &Costs) -> TileLayout {
    let (rounds, needs) = (&geometry.pass.rounds, Needs::new(&geometry.pass));
    let last = rounds.len() - 1;
    let holding = needs.holding(geometry.lines / costs.lanes, geometry.group_size, geometry.registers, costs);
    let holding @ Holding { two_arrays, .. } = holding.expect("the geometry was sized to fit");
    let zero_bin_cells = needs.zero_bins * holding.lines;
    let room = (most_cells.clamp(holding.cells, costs.local_cells) - zero_bin_cells) >> u32::from(two_arrays);
    let extents = |shape: &Shape| geometry.with_line(shape.extents.without(&geometry.pass.loops), costs);
    let rearranges = |at: usize| needs.rounds[at].rearranges;

    let mut layout = TileLayout { zero_bin_cells, ..TileLayout::default() };
    for (at, round) in rounds.iter().enumerate() {
        layout.rounds.push(RoundLayout {
            items: geometry.items(round, costs),
            at_once: holding.turns(at, &needs.rounds[at], costs).1,
            holds_all: rearranges(at) && !two_arrays,
        });
    }
    layout.rounds[0].items = layout.rounds[0].items.ordered_by(&geometry.source_strides);
    layout.rounds[last].items = layout.rounds[last].items.ordered_by(&geometry.sink_strides);

    let mut arrays = vec![];
    let mut writer = 0;
    while writer < last {
        let reader = (writer + 1..last).find(|&at| rearranges(at)).unwrap_or(last);
        let shape = &rounds[writer].output;
        let per_cell = 2 - u64::from(shape.complex);
        let mut array =
            Array { extents: extents(shape), element_bytes: costs.complex_bytes / per_cell, pads: vec![] };
        let users = &mut layout.rounds[writer..=reader];
        array.arrange(&rounds[writer..=reader], users, reader == last, room * per_cell, costs);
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
    fn arrange(
        &mut self,
        rounds: &[Round],
        users: &mut [RoundLayout],
        ends_pass: bool,
        room: u64,
        costs: &Costs,
    ) {
        self.pads = vec![0; self.extents.0.len()];
        let last = rounds.len() - 1;
        let seen_by = |strides: &Sizes, at: usize| match at {
            0 => View::through(strides, rounds[0].stores.iter().rev()).strides,
            _ => View::through(strides, rounds[at].loads.iter()).strides,
        };
        let orders: Vec<Vec<Sizes>> = (0..=last)
            .map(|at| match at {
                _ if at == 0 || (at == last && ends_pass) || costs.is_cpu() => vec![users[at].items.clone()],
                _ if at == last => vec![natural_order(&rounds[at], &users[at].items)],
                _ => free_orders(&rounds[at], &users[at].items),
            })
            .collect();
        let banks = BANK_ROW_BYTES / self.element_bytes;
        let best_order = |strides: &Sizes, at: usize| {
            let strides = seen_by(strides, at);
            let priced = orders[at].iter().map(|order| (bank_conflicts(order, &strides, banks), order));
            priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a round has an order")
        };
        let dense = self.elements() as f64;
        let price = |array: &Self| {
            let strides = array.strides();
            let conflicts: f64 = match costs.is_cpu() {
                // Strides of a multiple of 4 KiB fall into one set of the first-level cache.
                true => strides.iter().filter(|entry| entry.1 % 32 == 0).count() as f64,
                false => (0..=last)
                    .map(|at| best_order(&strides, at).0 * if at % last == 0 { 1.0 } else { 2.0 })
                    .sum(),
            };
            let size = array.elements();
            (if size > room { f64::INFINITY } else { conflicts })
                + if dense > 4096.0 { 12.0 } else { 4.0 } * size as f64 / dense
        };
        let mut best = price(self);
        for dim in (1..self.pads.len()).chain(1..self.pads.len().saturating_sub(1)) {
            for pad in 0..if costs.is_cpu() { 2 } else { banks } {
                let previous = std::mem::replace(&mut self.pads[dim], pad);
                match price(self) {
                    lower if lower < best => best = lower,
                    _ => self.pads[dim] = previous,
                }
            }
        }
        for (at, user) in users.iter_mut().enumerate().skip(1) {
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
        true => View::through(&round.input.extents.packed(), round.loads.iter()),
        false => View::through(&round.output.extents.packed(), round.stores.iter().rev()),
    };
    weighted_order(items, view.strides)
}

/// A round that reads a spectrum must follow it; any other may put any dimension first.
fn free_orders(round: &Round, items: &Sizes) -> Vec<Sizes> {
    let spectrum = round.stages().find_map(|stage| match stage {
        Stage::Multiply { factor: Factor::Table { index, .. } | Factor::Rader { index, .. }, .. } => {
            Some(index.clone())
        }
        Stage::Spectrum { through, reads, .. } => {
            let strides = reads.iter().map(|&dim| (dim, 1 << 16)).collect::<Sizes>().packed();
            Some(View::through(&strides, through.iter().rev()).strides)
        }
        _ => None,
    });
    if let Some(weights) = spectrum {
        return vec![weighted_order(items, weights)];
    }
    let moved_forward = |at: usize| {
        let mut order = items.clone();
        order.0[..=at].rotate_right(1);
        order
    };
    std::iter::once(items.clone()).chain((1..items.0.len()).map(moved_forward)).collect()
}

/// The average number of turns that `banks` consecutive work-items need for one access.
fn bank_conflicts(items: &Sizes, strides: &Sizes, banks: u64) -> f64 {
    let digits: Vec<(u32, u64)> =
        items.iter().map(|(dim, extent)| (extent as u32, strides.get(dim).unwrap_or(0))).collect();
    let sampled = items.product().min(6 * banks);
    let (mut coordinates, mut address) = (vec![0; digits.len()], 0);
    let mut turns = 0;
    for start in (0..sampled).step_by(banks as usize) {
        let mut hits = [0u32; 32];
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
        turns += hits.into_iter().max().unwrap_or(0);
    }
    f64::from(turns) / sampled.div_ceil(banks) as f64
}
