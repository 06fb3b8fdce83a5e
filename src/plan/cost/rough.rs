//! The rough cost model, which prices recipes before they have a geometry. Work is in instructions a point, and a pass's cost in device copies of its data.

use crate::device::Device;
use crate::ir::Port;
use crate::math::integers::{prime_factors, small_factors};
use crate::problem::{Axis, Precision, Problem};
use std::hash::{DefaultHasher, Hash, Hasher};

/// What one line of a pass needs on the chip.
#[derive(Clone, Copy)]
pub struct Tile {
    /// Complex numbers of local memory.
    pub cells: u64,
    /// Some round moves data within local memory, and needs registers or a second array for it.
    pub rearranged: bool,
    /// How many lines lie between two of a line's points in memory.
    pub neighbours: u64,
    pub real: bool,
}

pub struct Costs<'a> {
    pub device: &'a Device,
    pub complex_bytes: u64,
    /// The buffers of the input and of the output.
    planes: [usize; 2],
    /// Only builds for tuning set it.
    jitter: [u64; 2],
    /// Speed must not be bought with accuracy: the error is close to its bound.
    pub is_delicate: bool,
    /// The shortest transform whose twiddles may be products. More points in all mean more rounds to lose digits in.
    pub least_multiplied_order: u64,
    /// The whole batch takes little longer than a launch.
    pub is_small: bool,
    /// Lines that one work-item handles side by side.
    pub lanes: u64,
    pub group_limit: u64,
    /// Cells of local memory, each a complex number for every lane.
    pub local_cells: u64,
    /// The part of them that recipes may count on.
    pub capacity: u64,
}

/// The operations of a butterfly, for each point.
pub fn arithmetic(radix: u64) -> f64 {
    let primes = prime_factors(radix);
    let prime_work = |&p: &u64| if p == 2 { 2.0 } else { ((p - 1) * (p + 3)) as f64 / p as f64 };
    let inner_twiddles = primes.windows(2).filter(|pair| pair[0] == pair[1]).count() as f64 * 0.4;
    primes.iter().map(prime_work).sum::<f64>() + inner_twiddles
}

impl<'a> Costs<'a> {
    /// Above every real cost.
    pub const LAST_RESORT: f64 = 1e6;

    pub fn new(problem: &Problem, device: &'a Device) -> Self {
        let is_long_and_rough = |axis: &Axis| axis.length > 1 << 20 && small_factors(axis.length, 13).1 > 1;
        let points = problem.axes.iter().map(|axis| axis.length).fold(1, u64::saturating_mul);
        let complex_bytes = 2 * problem.precision.bytes();
        let callbacks = [&problem.input, &problem.output].map(|side| side.callback.as_ref());
        let users_bytes: u64 =
            callbacks.iter().flatten().map(|callback| callback.local_bytes.next_multiple_of(16)).sum();
        let lanes = match device.cpu_lanes {
            // A user's code is scalar, and must not run for the lanes past the last line.
            Some(_) if callbacks.iter().any(Option::is_some) || problem.function.is_some() => 1,
            Some(floats) if problem.precision == Precision::Double => (floats / 2).min(8),
            Some(floats) => floats.min(8),
            None => 1,
        };
        let lanes = 1 << lanes.min(device.local_bytes / 1024).max(1).ilog2();
        let group_limit = match device.cpu_lanes {
            Some(_) => 1,
            // Not every work-item calls a callback equally often, so its barriers are safe only in groups of 1.
            None if callbacks.iter().flatten().any(|each| each.code.source.contains("barrier")) => 1,
            // Callbacks index their local memory by work-item, and were written for clFFT's groups of 64 up.
            None if users_bytes > 0 => device.group_size.min(64),
            None => device.group_size,
        };
        // Drivers keep a few bytes of local memory for themselves, and a launch needs a word for its ticket.
        let reserved = if device.cpu_lanes.is_some() { 0 } else { 64 };
        let local_cells = device.local_bytes.saturating_sub(users_bytes + reserved) / (complex_bytes * lanes);
        let capacity = local_cells - local_cells / 33;
        let all = problem
            .loops
            .iter()
            .chain([&problem.batch])
            .map(|own| own.count)
            .fold(points, u64::saturating_mul);
        let is_small = device.ptx
            && all.saturating_mul(complex_bytes) <= device.tuned("small", device.shared_cache_bytes / 20);
        Self {
            device,
            complex_bytes,
            is_delicate: !device.fma || problem.axes.iter().any(is_long_and_rough),
            least_multiplied_order: device.tuned("powers", if points <= 1 << 20 { 64 } else { 512 }),
            planes: [problem.input.planes(), problem.output.planes()],
            jitter: [device.tuned("jitter", 0), device.tuned("seed", 0)],
            lanes,
            group_limit,
            local_cells,
            is_small,
            // A few large tiles would leave the GPU all but idle, where two passes in one launch fill it.
            capacity: if is_small { capacity.min((88 << 10) / complex_bytes) } else { capacity },
        }
    }

    pub fn is_cpu(&self) -> bool {
        self.device.cpu_lanes.is_some()
    }

    /// Complex numbers that take as many registers as `floats` single-precision ones.
    pub fn values(&self, floats: u64) -> u64 {
        floats * 8 / self.complex_bytes
    }

    pub fn largest_radix(&self) -> u64 {
        self.device.tuned("radix", if self.is_cpu() { 25 } else { 32 })
    }

    /// The largest radix that is tried where the finer estimate can judge it.
    pub fn widest_radix(&self) -> u64 {
        self.device.tuned("radix", self.values(48).max(self.largest_radix()))
    }

    pub fn planes(&self, port: Port) -> usize {
        match port {
            Port::Input => self.planes[0],
            Port::Output => self.planes[1],
            _ => 1,
        }
    }

    /// 1, unless `jitter=PERCENT` asks for a seeded error in the price of each choice, to sample plans for timing.
    pub fn luck(&self, choice: [u64; 3]) -> f64 {
        let [percent, seed] = self.jitter;
        if percent == 0 {
            return 1.0;
        }
        let mut hasher = DefaultHasher::new();
        (seed, choice).hash(&mut hasher);
        1.0 + hasher.finish() as f64 / u64::MAX as f64 * percent as f64 / 100.0
    }

    pub fn largest_direct_prime(&self) -> u64 {
        self.device.tuned("prime", if self.is_cpu() { 19 } else { self.values(62) })
    }

    pub fn room(&self, rearranged: bool) -> u64 {
        if !rearranged {
            return self.capacity;
        }
        let in_registers = if self.is_cpu() { 0 } else { self.group_limit.min(512) * self.values(34) };
        in_registers.clamp(self.capacity / 2, self.capacity)
    }

    /// The work of one round: its arithmetic, an exchange with twiddles, and the pressure on registers.
    pub fn round(&self, radix: u64) -> f64 {
        let arithmetic = arithmetic(radix);
        if radix == 1 {
            return 14.0;
        }
        let beyond = |values: u64| radix.saturating_sub(values) as f64 / values as f64;
        if self.is_cpu() {
            return arithmetic
                + 10.0
                + 12.0 / radix as f64
                + 6.0 * beyond(8)
                + if radix == 16 { 2.0 } else { 0.0 };
        }
        // Powers of two leave no work-item idle and no bank of local memory crowded.
        let regular = if radix.is_multiple_of(16) {
            3.0
        } else if radix.is_multiple_of(8) {
            1.0
        } else {
            0.0
        };
        arithmetic - regular
            + 20.0
            + 24.0 / radix as f64
            + 4.0 * beyond(self.values(16))
            + 16.0 * beyond(self.values(32))
    }

    fn element_bytes(&self, tile: &Tile) -> u64 {
        self.complex_bytes >> u32::from(tile.real || self.planes != [1, 1])
    }

    /// Whether a line's points start at different places within a sector of memory.
    fn is_misaligned(&self, tile: &Tile) -> bool {
        !self.is_cpu() && !tile.neighbours.wrapping_mul(self.element_bytes(tile)).is_multiple_of(32)
    }

    /// How many neighbouring lines a group should take to read whole segments of memory.
    pub fn adjacent_lines(&self, tile: &Tile) -> u64 {
        let (wanted, roomy, least) = if self.is_cpu() { (256, 128 << 10, 0) } else { (128, 140 << 10, 32) };
        let is_small = tile.cells * self.complex_bytes * 2 * wanted / self.element_bytes(tile) <= 64 << 10;
        let wanted = wanted << u32::from(is_small && self.is_misaligned(tile));
        let mut lines =
            (wanted / self.element_bytes(tile)).min(tile.neighbours.next_power_of_two()).max(self.lanes);
        let crowded = |lines: u64| {
            let cells = tile.cells * lines / self.lanes;
            cells > self.room(tile.rearranged)
                || (tile.cells * lines * self.complex_bytes > roomy
                    && lines * self.element_bytes(tile) > least)
        };
        while lines > self.lanes && crowded(lines) {
            lines /= 2;
        }
        lines
    }

    /// `None` if the tile does not fit.
    pub fn pass(&self, tile: &Tile, work: f64) -> Option<f64> {
        if tile.cells > self.room(tile.rearranged) {
            return None;
        }
        let lines = self.adjacent_lines(tile);
        let bytes = (tile.cells * lines * self.complex_bytes) as f64;
        let segment =
            (lines * self.element_bytes(tile)) as f64 * if self.is_misaligned(tile) { 0.5 } else { 1.0 };
        let wasted = |full: f64| if lines < tile.neighbours { (full / segment).powf(1.6) } else { 0.0 };
        if self.is_cpu() {
            return Some(1.0 + 0.3 * wasted(64.0) + work / 60.0 * (1.0 + bytes / 1e6));
        }
        // Few groups on a compute unit cannot hide one's arithmetic behind another's loads.
        let crowding = bytes / self.device.local_bytes.max(128 << 10) as f64;
        let memory = 1.0 + 0.4 * wasted(32.0) + 0.1 * crowding;
        let arithmetic = work / 170.0 * (1.0 + 0.3 * crowding);
        Some((memory.powi(3) + arithmetic.powi(3)).cbrt())
    }
}
