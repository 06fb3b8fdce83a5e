//! The rough price. *Work* is in instructions for each point, and a pass's price in device copies of its data.
//!
//! Every number here is a rule of thumb. On a GPU they only pick the recipes that the estimate then judges.
//! Counts of values are for single precision.

use super::policy::Policy;
use crate::kernel::Port;
use crate::math::integers::prime_factors;
use crate::plan::algorithm::shape::{End, Field};
use crate::plan::launch::limits::Limits;
use crate::plan::passes::pass::Pass;

/// The work of a round that only copies, which is also what two rounds save by merging.
pub const COPY_WORK: f64 = 14.0;
/// The work of the twiddles between two equal prime factors within a butterfly.
const INNER_TWIDDLE_WORK: f64 = 0.4;
/// A run of memory that is too short costs the ratio to this power.
const WASTE_EXPONENT: f64 = 1.6;
/// A tile whose runs do not start at a sector gets twice the lines, if it then stays within this size.
const CHEAP_TILE_BYTES: u64 = 64 << 10;

mod cpu {
    /// Work of a round: for each point, and for each butterfly.
    pub const POINT_WORK: f64 = 10.0;
    pub const BUTTERFLY_WORK: f64 = 12.0;
    /// The values that fit the vector registers, and the work of having twice as many.
    pub const SPILLING: (u64, f64) = (8, 6.0);
    /// This radix is slower than its neighbours by so much work.
    pub const SLOW_RADIX: (u64, f64) = (16, 2.0);
    /// Work that takes as long as a copy.
    pub const WORK_OF_COPY: f64 = 60.0;
    /// A tile of this size takes twice as long to work on.
    pub const SLOW_TILE_BYTES: f64 = 1e6;
    pub const ROOMY_TILE_BYTES: u64 = 128 << 10;
    pub const CACHE_LINE_BYTES: f64 = 64.0;
    /// The run of memory to aim for, and the price of one that is only a cache line.
    pub const RUN_BYTES: u64 = 256;
    pub const PRICE_OF_WASTE: f64 = 0.3;
}

mod gpu {
    /// Work of a round: for each point, and for each butterfly.
    pub const POINT_WORK: f64 = 20.0;
    pub const BUTTERFLY_WORK: f64 = 24.0;
    /// Radices with these factors save so much work: no work-item is idle and no bank is crowded.
    pub const REGULAR: [(u64, f64); 2] = [(16, 3.0), (8, 1.0)];
    /// Values beyond which fewer groups fit, and beyond which registers spill; and the work of twice as many.
    pub const CROWDING: (u64, f64) = (16, 4.0);
    pub const SPILLING: (u64, f64) = (32, 16.0);
    /// Work that takes as long as a copy.
    pub const WORK_OF_COPY: f64 = 170.0;
    /// The work-items, and the values of each, that can hold a tile while it is rearranged.
    pub const HOLDERS: u64 = 512;
    pub const HELD_VALUES: u64 = 34;
    /// Beyond this, a tile gives up lines until its runs are single sectors.
    pub const ROOMY_TILE_BYTES: u64 = 140 << 10;
    /// The price of runs that are only a sector.
    pub const PRICE_OF_WASTE: f64 = 0.4;
    /// A compute unit is taken to have at least this much local memory, whatever one group may use.
    pub const LEAST_UNIT_BYTES: u64 = 128 << 10;
    /// How much a tile that fills the unit slows memory and arithmetic.
    pub const MEMORY_SLOWDOWN: f64 = 0.1;
    pub const ARITHMETIC_SLOWDOWN: f64 = 0.3;
    /// How much a tile in registers slows the arithmetic.
    pub const PIECES_SLOWDOWN: f64 = 1.2;
}

/// One line of a pass, as far as the rough price looks.
#[derive(Clone, Copy)]
pub struct Sketch {
    /// Of local memory.
    pub cells: u64,
    /// Some round moves data within local memory, and needs registers or a second array for it.
    pub rearranged: bool,
    /// How many lines lie between two of a line's points in memory.
    pub neighbours: u64,
    /// Of the data in memory.
    pub field: Field,
}

impl Sketch {
    /// `neighbours` are those at `end`.
    pub fn of(pass: &Pass, end: End, neighbours: u64) -> Self {
        let rearranged = (0..pass.rounds.len()).any(|at| pass.rearranges_tile(at));
        Self { cells: pass.tile_cells(), rearranged, neighbours, field: pass.shape(end).field }
    }
}

/// The operations of a butterfly, for each point. An odd prime p takes (p - 1)(p + 3) in `math/butterfly.rs`.
pub fn arithmetic(radix: u64) -> f64 {
    let primes = prime_factors(radix);
    let prime_work = |&p: &u64| if p == 2 { 2.0 } else { ((p - 1) * (p + 3)) as f64 / p as f64 };
    let inner_twiddles = primes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64;
    primes.iter().map(prime_work).sum::<f64>() + inner_twiddles * INNER_TWIDDLE_WORK
}

#[derive(Clone, Copy)]
pub struct Prices<'a> {
    pub limits: &'a Limits<'a>,
    pub policy: Policy,
}

impl Prices<'_> {
    /// Whether a line of so many cells fits. One that is `rearranged` must fit in registers, or twice.
    pub fn fits(&self, cells: u64, rearranged: bool) -> bool {
        let (limits, capacity) = (self.limits, self.policy.capacity);
        let holders = if limits.is_cpu() { 0 } else { limits.group_size.min(gpu::HOLDERS) };
        let in_registers = holders * limits.values(gpu::HELD_VALUES);
        let is_in_pieces = self.policy.local_capacity < capacity;
        cells
            <= if rearranged && !is_in_pieces { in_registers.clamp(capacity / 2, capacity) } else { capacity }
    }

    /// The work of one round: its arithmetic, an exchange with twiddles, and the pressure on registers.
    pub fn round(&self, radix: u64) -> f64 {
        if radix == 1 {
            return COPY_WORK;
        }
        let beyond = |values: u64, work: f64| work * (radix.saturating_sub(values) as f64 / values as f64);
        if self.limits.is_cpu() {
            return arithmetic(radix)
                + cpu::POINT_WORK
                + cpu::BUTTERFLY_WORK / radix as f64
                + beyond(cpu::SPILLING.0, cpu::SPILLING.1)
                + if radix == cpu::SLOW_RADIX.0 { cpu::SLOW_RADIX.1 } else { 0.0 };
        }
        let saved = gpu::REGULAR.iter().find(|regular| radix.is_multiple_of(regular.0));
        let pressure = |(values, work)| beyond(self.limits.values(values), work);
        arithmetic(radix) - saved.map_or(0.0, |regular| regular.1)
            + gpu::POINT_WORK
            + gpu::BUTTERFLY_WORK / radix as f64
            + pressure(gpu::CROWDING)
            + pressure(gpu::SPILLING)
    }

    fn element_bytes(&self, sketch: &Sketch) -> u64 {
        let is_planar = [Port::Input, Port::Output].into_iter().any(|port| self.limits.planes(port) > 1);
        self.limits.complex_bytes >> u32::from(sketch.field == Field::Real || is_planar)
    }

    /// Whether a line's points start at different places within a sector of memory.
    fn is_misaligned(&self, sketch: &Sketch) -> bool {
        let pitch = sketch.neighbours.wrapping_mul(self.element_bytes(sketch));
        !self.limits.is_cpu() && !pitch.is_multiple_of(self.limits.hardware.sector_bytes)
    }

    /// How many neighbouring lines a group should take to read long runs of memory.
    pub fn adjacent_lines(&self, sketch: &Sketch) -> u64 {
        let (&Limits { hardware, lanes, complex_bytes, .. }, element_bytes) =
            (self.limits, self.element_bytes(sketch));
        let (run_bytes, roomy_bytes, least_run_bytes) = match self.limits.is_cpu() {
            true => (cpu::RUN_BYTES, cpu::ROOMY_TILE_BYTES, 0),
            false => (hardware.cache_line_bytes, gpu::ROOMY_TILE_BYTES, hardware.sector_bytes),
        };
        let is_cheap = sketch.cells * complex_bytes * 2 * run_bytes / element_bytes <= CHEAP_TILE_BYTES;
        let run_bytes = run_bytes << u32::from(is_cheap && self.is_misaligned(sketch));
        let mut lines = (run_bytes / element_bytes).min(sketch.neighbours.next_power_of_two()).max(lanes);
        let is_crowded = |lines: u64| {
            !self.fits(sketch.cells * lines / lanes, sketch.rearranged)
                || (sketch.cells * lines * complex_bytes > roomy_bytes
                    && lines * element_bytes > least_run_bytes)
        };
        while lines > lanes && is_crowded(lines) {
            lines /= 2;
        }
        lines
    }

    /// `None` if the tile does not fit.
    pub fn pass(&self, sketch: &Sketch, work: f64) -> Option<f64> {
        if !self.fits(sketch.cells, sketch.rearranged) {
            return None;
        }
        let (limits, lines) = (self.limits, self.adjacent_lines(sketch));
        let tile_bytes = (sketch.cells * lines * limits.complex_bytes) as f64;
        let run_bytes =
            (lines * self.element_bytes(sketch)) as f64 / if self.is_misaligned(sketch) { 2.0 } else { 1.0 };
        let waste =
            |unit: f64| if lines < sketch.neighbours { (unit / run_bytes).powf(WASTE_EXPONENT) } else { 0.0 };
        if limits.is_cpu() {
            let arithmetic = work / cpu::WORK_OF_COPY * (1.0 + tile_bytes / cpu::SLOW_TILE_BYTES);
            return Some(1.0 + cpu::PRICE_OF_WASTE * waste(cpu::CACHE_LINE_BYTES) + arithmetic);
        }
        // Few groups on a compute unit cannot hide one's arithmetic behind another's loads.
        let fill = tile_bytes / limits.device.local_bytes.max(gpu::LEAST_UNIT_BYTES) as f64;
        let waste = waste(limits.hardware.sector_bytes as f64);
        let memory = 1.0 + gpu::PRICE_OF_WASTE * waste + gpu::MEMORY_SLOWDOWN * fill;
        let mut arithmetic = work / gpu::WORK_OF_COPY * (1.0 + gpu::ARITHMETIC_SLOWDOWN * fill);
        if sketch.cells * lines > self.policy.local_capacity {
            arithmetic *= gpu::PIECES_SLOWDOWN;
        }
        // The two overlap, so the slower one decides, softly.
        Some((memory.powi(3) + arithmetic.powi(3)).cbrt())
    }
}
