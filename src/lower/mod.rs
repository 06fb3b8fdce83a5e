//! From a planned launch to a program.
#![forbid(unsafe_code)]

mod edges;
mod energy;
mod factors;
mod look_ahead;
mod pieces;
mod prefetch;
mod rounds;
mod spectrum;
mod stages;
mod sum;
mod trail;
mod untangle;
mod vectors;

pub use energy::energy_program;

use crate::ir::index::{Condition, Int, Variable, ALWAYS, ZERO};
use crate::ir::{Builder, Port, Program, Value, NOTHING};
use crate::math::integers::small_factors;
use crate::plan::algorithm::recipe::SMOOTH_PRIME;
use crate::plan::algorithm::shape::{Dim, Sizes};
use crate::plan::algorithm::table::Table;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::scratch::EnergyTerms;
use crate::plan::launch::LaunchPlan;
use crate::plan::passes::round::Round;
use crate::problem::{Axis, Domain, Kind, Problem};

// Rules of thumb.

/// Beside a tile of more than this, the first-level cache is too small to share with stores.
const CACHE_FILLING_TILE_BYTES: u64 = 80 << 10;
/// Loads of rows fetch their surroundings along if a transform has this many points, spread over at most
/// `DENSE_SPREAD` times their room. Otherwise much of what they fetched would go unused.
const LEAST_HINTED_POINTS: u64 = 64;
const DENSE_SPREAD: u64 = 2;
/// Local memory counts as spare while its use costs no more than one resident group in this many.
const SPARED_PART: u64 = 3;

/// An element's coordinates. Those that are missing are 0.
#[derive(Clone, Default)]
struct Position(Vec<(Dim, Int)>);

impl Position {
    fn get(&self, dim: Dim) -> Int {
        self.0.iter().rfind(|entry| entry.0 == dim).map_or(ZERO, |entry| entry.1)
    }

    fn with(&self, dim: Dim, coordinate: Int) -> Self {
        Self([self.0.as_slice(), &[(dim, coordinate)]].concat())
    }
}

/// Lowers one launch. The other files of this module each add the methods for one part of it.
struct Emitter<'a> {
    code: Builder,
    problem: &'a Problem,
    limits: &'a Limits<'a>,
    tables: &'a mut Vec<Table>,
    /// The pass and the round in hand.
    geometry: &'a Geometry,
    round: &'a Round,
    round_number: usize,
    /// False for the lines that only fill up the last group. They compute on zeros and touch no buffer.
    line_exists: Condition,
    /// The same for the spare lanes of a CPU's last vector, in a pass with a callback.
    lane_exists: Condition,
    /// Whether the accesses to the pass's source and sink carry hints for the caches.
    hinted: [bool; 2],
    /// The guard under which the butterfly in hand loaded its twiddles early, so that they are found again.
    table_guard: Condition,
    /// Tables are read through a second argument. Otherwise the compiler would keep the forward transform's
    /// twiddles in registers for the inverse.
    loads_again: bool,
    energy_terms: Option<EnergyTerms>,
    /// Of the bins that the item in hand has met so far, as two parts that are still to be added.
    energy: Value,
}

/// Adds the tables that the program reads to `tables`.
pub fn program(
    launch: &LaunchPlan,
    energy_terms: Option<EnergyTerms>,
    problem: &Problem,
    limits: &Limits,
    tables: &mut Vec<Table>,
) -> Program {
    let geometry = &launch.passes[0];
    let (code, round) = (Builder::new(limits.lanes, problem.precision), geometry.pass.first());
    let register_limit = limits.device.means.register_limit.then_some(geometry.registers);
    let mut emitter = Emitter {
        code,
        problem,
        limits,
        tables,
        geometry,
        round,
        round_number: 0,
        line_exists: ALWAYS,
        lane_exists: ALWAYS,
        hinted: [false; 2],
        table_guard: ALWAYS,
        loads_again: false,
        energy_terms,
        energy: NOTHING,
    };
    match &launch.trail {
        Some(trail) => emitter.trailing_passes(launch, trail),
        None => {
            let fills_cache =
                !geometry.is_columnar && geometry.local_bytes(limits) > CACHE_FILLING_TILE_BYTES;
            let read = geometry.pass.first().input.extents.filtered(|dim| dim != Dim::BATCH);
            let is_dense =
                read.span(&launch.memories[0].strides) <= read.product().saturating_mul(DENSE_SPREAD);
            emitter.hinted =
                [geometry.is_columnar || is_dense && read.product() >= LEAST_HINTED_POINTS, fills_cache];
            let group = emitter.code.indices.variable(Variable::Group, None);
            let ends = [&launch.memories[0], &launch.memories[1]];
            emitter.beside_adders(launch, group, |emitter, group| {
                emitter.pass(geometry, ends, group, &Position::default(), Default::default());
            });
        }
    }
    let largest = |size: fn(&Geometry) -> u64| launch.passes.iter().map(size).max().unwrap_or(0);
    let program = emitter.code.finish(
        geometry.group_size,
        largest(|pass| pass.tile.cells),
        largest(|pass| pass.tile.zero_bin_cells),
    );
    let room = limits.local_cells.min(limits.most_cells(launch.resident - launch.resident / SPARED_PART));
    let spare_cells = room.saturating_sub(program.tile_cells + program.zero_bin_cells);
    Program {
        register_limit,
        is_undemanding: is_undemanding(launch, problem, limits),
        spare_local_bytes: spare_cells * limits.cell_bytes(),
        ..program
    }
}

/// A long batch of plain, smooth DFTs in one pass.
fn is_undemanding(launch: &LaunchPlan, problem: &Problem, limits: &Limits) -> bool {
    let is_smooth = |axis: &Axis| axis.kind == Kind::Dft && small_factors(axis.length, SMOOTH_PRIME).1 == 1;
    matches!(&launch.memories[..], [source, sink] if (source.port, sink.port) == (Port::Input, Port::Output))
        && !limits.is_brief
        && problem.domain == Domain::Complex
        && problem.axes.iter().all(is_smooth)
        && !problem.works_in_spectrum()
        && problem.sum.is_none()
}

impl Emitter<'_> {
    fn weighted(&mut self, weights: &Sizes, at: &Position) -> Int {
        let parts: Vec<_> = weights.iter().map(|(dim, weight)| (at.get(dim), weight as i64)).collect();
        self.code.indices.linear(&parts, 0)
    }

    /// The number of values of `loops` in this launch.
    fn count_of(&mut self, loops: &Sizes) -> Int {
        let indices = &mut self.code.indices;
        let batch = if loops.contains(Dim::BATCH) {
            indices.variable(Variable::BatchCount, None)
        } else {
            indices.constant(1)
        };
        indices.linear(&[(batch, loops.product_for(1) as i64)], 0)
    }

    /// Splits `number` into the coordinates of `loops`. All but the batch's stay in range whatever the number.
    fn enter_loops(&mut self, loops: &Sizes, mut number: Int, outer: &Position) -> Position {
        let indices = &mut self.code.indices;
        let mut at = outer.clone();
        for (place, (dim, extent)) in loops.iter().enumerate() {
            let mut coordinate = number;
            if dim != Dim::BATCH {
                (number, coordinate) = indices.divide(number, extent);
            } else {
                if place + 1 < loops.0.len() {
                    let count = indices.variable(Variable::BatchCount, None);
                    (number, coordinate) = indices.divide_by(number, count);
                }
                let first = indices.variable(Variable::FirstBatch, None);
                coordinate = indices.linear(&[(coordinate, 1), (first, 1)], 0);
            }
            at.0.push((dim, coordinate));
        }
        at
    }
}
