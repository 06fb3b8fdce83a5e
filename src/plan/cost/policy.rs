//! What the search considers at all. Every number here is a rule of thumb.

use crate::device::Device;
use crate::plan::launch::lanes::lanes;
use crate::plan::launch::limits::{data_bytes, Limits, STAYING_PART};
use crate::problem::Problem;

/// The largest radix of the first recipe, and the largest prime that gets a butterfly: on a CPU, and on a GPU.
/// A GPU's prime is for single precision, and takes twice the registers of its values.
const LARGEST_RADIX: [u64; 2] = [25, 32];
const LARGEST_PRIME: [u64; 2] = [23, 62];
/// The largest radix in single precision that is tried where the estimate can judge it.
const WIDEST_RADIX: u64 = 48;
/// A butterfly's values may take the registers divided by this.
const BUTTERFLYS_PART: u64 = 2;
/// However few the registers, primes up to this are better than Rader's algorithm.
const LEAST_LARGEST_PRIME: u64 = 13;
/// One cell in this many is left for padding.
const CELLS_PER_PAD: u64 = 33;
/// Data of the shared cache's size divided by this takes little longer than a launch.
pub const SMALL_PART: u64 = 20;
/// A new range of batches begins where the data passes all compute units' on-chip memory divided by each of these.
const FILLING_PARTS: [u64; 4] = [64, 16, 4, 1];
/// The largest tile of a small problem. A few large tiles would leave the GPU all but idle, where two passes in
/// one launch fill it.
const SMALL_TILE_BYTES: u64 = 88 << 10;
/// Where a callback keeps the groups small, the most cells of a tile for each work-item, in single precision. Larger
/// tiles would leave a compute unit too few work-items.
const CELLS_PER_ITEM: u64 = 72;
/// A group should have this many points, or the capacity divided by the second number if that is less.
const LEAST_GROUP_POINTS: (u64, u64) = (256, 8);

#[derive(Clone, Copy)]
pub struct Policy {
    /// The whole batch takes little longer than a launch.
    pub is_small: bool,
    /// The cells of a tile that recipes may count on, and those of them that local memory holds at once.
    pub capacity: u64,
    pub local_capacity: u64,
    pub least_group_points: u64,
    pub largest_radix: u64,
    pub widest_radix: u64,
    pub largest_prime: u64,
    /// For each end: its callback gets a pass of its own.
    pub alone: [bool; 2],
}

fn is_small(bytes: u64, device: &Device) -> bool {
    device.means.tuned_for_latency && bytes <= device.shared_cache_bytes / SMALL_PART
}

/// Numbers the ranges of batch counts within which one plan is about as good as another. They end where the search
/// changes its mind: at a small problem, at data that stays in the cache, and as the groups come to fill the device.
/// A CPU has one range, or two where a callback comes to be called in lanes.
pub fn batch_range(problem: &Problem, device: &Device) -> usize {
    if device.cpu_lanes.is_some() {
        return usize::from(lanes(problem, device) > 1);
    }
    let (bytes, full) = (data_bytes(problem), device.compute_units * device.hardware.on_chip_bytes);
    let filled = FILLING_PARTS.map(|part| bytes > full / part);
    let passed = [!is_small(bytes, device), bytes >= device.shared_cache_bytes / STAYING_PART];
    filled.into_iter().chain(passed).filter(|&is_passed| is_passed).count()
}

impl Policy {
    pub fn new(problem: &Problem, limits: &Limits) -> Self {
        let is_small = is_small(data_bytes(problem), limits.device);
        let mut capacity = limits.local_cells - limits.local_cells / CELLS_PER_PAD;
        let local_capacity = capacity;
        capacity = capacity.max(limits.cells_in_registers(local_capacity));
        if is_small {
            capacity = capacity.min(SMALL_TILE_BYTES / limits.complex_bytes);
        }
        if (2..limits.device.group_size).contains(&limits.group_size) {
            capacity = capacity.min(limits.group_size * limits.values(CELLS_PER_ITEM));
        }
        let widest = limits.hardware.most_registers().next_power_of_two() / BUTTERFLYS_PART / limits.words();
        // Where the estimate cannot price a spill, the widest radix binds in double precision too.
        let widest =
            limits.hardware.data_registers.map_or(widest, |_| widest.min(limits.values(WIDEST_RADIX)));
        let largest_radix = LARGEST_RADIX[usize::from(!limits.is_cpu())].min(widest);
        Self {
            is_small,
            alone: [false; 2],
            capacity,
            local_capacity,
            least_group_points: LEAST_GROUP_POINTS.0.min(capacity.min(local_capacity) / LEAST_GROUP_POINTS.1),
            largest_radix,
            widest_radix: limits.values_in_registers(WIDEST_RADIX).max(largest_radix),
            largest_prime: if limits.is_cpu() {
                LARGEST_PRIME[0]
            } else {
                limits.values_in_registers(LARGEST_PRIME[1]).max(LEAST_LARGEST_PRIME)
            },
        }
    }
}
