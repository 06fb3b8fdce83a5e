//! What the kernels of one problem may use of one device.

use super::lanes::lanes;
use super::twiddle::TwiddlePolicy;
use crate::device::amount::Entries;
use crate::device::{Device, Hardware, Rounding};
use crate::kernel::Port;
use crate::problem::{Callback, Problem};

/// Callbacks index their local memory by work-item, and were written for clFFT's groups of this size and more.
const CALLBACK_GROUP: u64 = 64;
/// A callback's local memory is declared in units of this.
const CALLBACK_ALIGNMENT: u64 = 16;
/// Local memory for the ticket of passes that trail each other, with the gap that aligns the tile after it.
const TICKET_BYTES: u64 = 64;
/// The planner's rules of thumb let a work-item's data take up to this many registers.
const USUAL_DATA_REGISTERS: u64 = 192;
/// Without padding, about one access in four has all its work-items in one pair of banks.
const CONFLICTS_PER_BANK: f64 = 0.1;
/// A tile needs about itself divided by this for padding.
const PADDING_PART: u64 = 64;
/// The documented bound.
const MOST_SCRATCH_BYTES: u64 = 256 << 20;
/// Data of less than the shared cache divided by this stays there from one launch to the next.
pub const STAYING_PART: u64 = 3;
/// So many transforms fill a group however short they are.
const MOST_BATCH_DIVISOR: u64 = 64;
/// Scratch seldom takes more than this many times the data, even where that is padded.
const SCRATCH_PER_DATA: u64 = 8;

/// The batch is divided into multiples of it, so that many transforms must fit the scratch buffer.
fn batch_divisor(problem: &Problem, device: &Device) -> u64 {
    let filters = problem.convolution.iter().flat_map(|own| [own.channels.count, own.filters.count]);
    let counts = problem.axes.iter().map(|axis| axis.length).chain(problem.loops.iter().map(|own| own.count));
    let bytes =
        counts.chain(filters).fold(2 * problem.precision.bytes() * SCRATCH_PER_DATA, u64::saturating_mul);
    let most = (preferred_scratch_bytes(device) / bytes).min(MOST_BATCH_DIVISOR);
    (1..=most).rev().find(|&divisor| problem.batch.count.is_multiple_of(divisor)).unwrap_or(1)
}

/// Of the whole batch, as complex numbers.
pub fn data_bytes(problem: &Problem) -> u64 {
    problem.points().saturating_mul(2 * problem.precision.bytes())
}

/// A batch is divided to keep its scratch within this, where one transform does.
pub fn preferred_scratch_bytes(device: &Device) -> u64 {
    MOST_SCRATCH_BYTES.min(device.max_allocation)
}

/// Local memory that a GPU's kernel takes besides its tile.
fn reserved_bytes(device: &Device) -> u64 {
    device.hardware.reserved_bytes.max(if device.shared_cache_bytes > 0 { TICKET_BYTES } else { 0 })
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub device: &'a Device,
    pub hardware: &'a Hardware,
    pub complex_bytes: u64,
    /// Lines that one work-item handles side by side, in the lanes of a CPU's vectors.
    pub lanes: u64,
    /// The work-items that a group of any launch may have. `of_launch` may allow more.
    pub group_size: u64,
    /// The same without callbacks.
    uncalled_group_size: u64,
    /// For each end: its callback has local memory.
    narrows: [bool; 2],
    /// Cells of local memory, each a complex number for every lane.
    pub local_cells: u64,
    /// Kernels that call in step may take the batch to be a multiple of this.
    pub batch_divisor: u64,
    pub twiddles: TwiddlePolicy,
    /// The data stays in the shared cache, and the device's latencies are known: the plan is made for its batch.
    pub is_brief: bool,
    /// The buffers of the input and of the output.
    planes: [usize; 2],
    has_callback: [bool; 2],
}

impl<'a> Limits<'a> {
    pub fn new(problem: &Problem, device: &'a Device) -> Self {
        let complex_bytes = 2 * problem.precision.bytes();
        let callbacks: Vec<&Callback> =
            problem.input.callback.iter().chain(&problem.output.callback).collect();
        let users_bytes: u64 =
            callbacks.iter().map(|callback| callback.local_bytes.next_multiple_of(CALLBACK_ALIGNMENT)).sum();
        let lanes = lanes(problem, device);
        let waits = |code| problem.texts_within(code).any(|text| text.synchronises);
        let narrows = [&problem.input, &problem.output]
            .map(|side| side.callback.as_ref().is_some_and(|callback| callback.local_bytes > 0));
        let uncalled_group_size = match device.cpu_lanes {
            Some(_) => 1,
            // Not every work-item calls it equally often.
            None if problem.functions().any(|function| waits(&function.code)) => 1,
            None => device.group_size,
        };
        let reserved = if device.cpu_lanes.is_some() { 0 } else { reserved_bytes(device) };
        Self {
            device,
            hardware: &device.hardware,
            complex_bytes,
            lanes,
            group_size: uncalled_group_size.min(if users_bytes > 0 { CALLBACK_GROUP } else { u64::MAX }),
            uncalled_group_size,
            narrows,
            local_cells: device.local_bytes.saturating_sub(users_bytes + reserved) / (complex_bytes * lanes),
            batch_divisor: batch_divisor(problem, device),
            is_brief: device.means.tuned_for_latency
                && data_bytes(problem) < device.shared_cache_bytes / STAYING_PART,
            twiddles: TwiddlePolicy::new(problem, device),
            planes: [problem.input.planes(), problem.output.planes()],
            has_callback: [problem.input.callback.is_some(), problem.output.callback.is_some()],
        }
    }

    /// Those of one launch. `meets` tells whether it loads the input, and stores the output.
    pub fn of_launch(&self, meets: [bool; 2]) -> Self {
        match (0..2).any(|end| meets[end] && self.narrows[end]) {
            true => *self,
            false => Self { group_size: self.uncalled_group_size, ..*self },
        }
    }

    pub fn is_cpu(&self) -> bool {
        self.device.cpu_lanes.is_some()
    }

    pub fn weights(&self) -> Entries {
        if self.is_brief {
            self.hardware.weights.brief
        } else {
            self.hardware.weights.long
        }
    }

    pub fn cell_bytes(&self) -> u64 {
        self.complex_bytes * self.lanes
    }

    /// The 32-bit registers of one complex value.
    pub fn words(&self) -> u64 {
        self.complex_bytes / 4
    }

    /// The complex values that take as much room as `singles` of single precision.
    pub fn values(&self, singles: u64) -> u64 {
        singles * 2 / self.words()
    }

    /// The same for a rule of thumb about one work-item, which shrinks with the registers that its data may take.
    pub fn values_in_registers(&self, singles: u64) -> u64 {
        let registers = self.hardware.data_registers.unwrap_or(USUAL_DATA_REGISTERS);
        self.values(singles) * registers / USUAL_DATA_REGISTERS
    }

    /// Whether so many words of data are known to make this GPU's compiler spill.
    pub fn spills(&self, words: u64) -> bool {
        self.hardware.data_registers.is_some_and(|most| words > most)
    }

    pub fn planes(&self, port: Port) -> u64 {
        match port {
            Port::Input => self.planes[0] as u64,
            Port::Output => self.planes[1] as u64,
            _ => 1,
        }
    }

    /// Whether a user's callback makes the accesses.
    pub fn calls_back(&self, port: Port) -> bool {
        port == Port::Input && self.has_callback[0] || port == Port::Output && self.has_callback[1]
    }

    /// Groups are whole waves, where one fits.
    pub fn least_group_size(&self) -> u64 {
        self.group_size.min(self.hardware.wave)
    }

    /// The groups that fit a compute unit, each with `cells` of local memory; 0 if their registers do not fit.
    pub fn resident(&self, cells: u64, group_size: u64, registers: u64) -> u64 {
        if self.is_cpu() {
            return 1;
        }
        let fitting = |cells: u64| {
            self.hardware.resident_by_memory(cells * self.complex_bytes + reserved_bytes(self.device)).max(1)
        };
        // Room for padding is worth a group, but not half of them.
        let (dense, padded) = (fitting(cells), fitting(cells + 1));
        let by_memory = if 2 * padded > dense { padded } else { dense };
        by_memory.min(self.hardware.resident_by_registers(group_size, registers))
    }

    /// By how much conflicts of banks slow the exchanges of rows whose strides are powers of two.
    pub fn crowding_of_banks(&self, cells: u64, resident: u64) -> f64 {
        let can_pad = cells < self.most_cells(resident).min(self.local_cells);
        if can_pad {
            1.0
        } else {
            1.0 + self.hardware.banks as f64 * CONFLICTS_PER_BANK
        }
    }

    /// What padding may bring a tile of `cells` to. Where sizes go up in large steps, it stays within its own if that
    /// leaves room or the next leaves two groups of four. A compiler that takes few registers lets more than `resident`
    /// groups fit.
    pub fn most_padded_cells(&self, cells: u64, resident: u64) -> u64 {
        let (most, rounding) = (self.most_cells(resident), self.hardware.local_rounding);
        if self.is_cpu() || matches!(rounding, Rounding::Multiple(_)) {
            return most;
        }
        let reserved = reserved_bytes(self.device);
        let is_quarter = self.hardware.resident_by_memory(cells * self.complex_bytes + reserved) == 4;
        let step = rounding
            .up((cells + if is_quarter { 0 } else { cells / PADDING_PART }) * self.complex_bytes + reserved);
        most.min((step - reserved) / self.complex_bytes)
    }

    /// The most cells that each of `resident` groups can have.
    pub fn most_cells(&self, resident: u64) -> u64 {
        if self.is_cpu() {
            return self.local_cells;
        }
        self.hardware.most_local_bytes(resident).saturating_sub(reserved_bytes(self.device))
            / self.complex_bytes
    }
}
