//! The figures of a GPU that OpenCL does not report. They steer the search; no result depends on them.

use super::amount::Weights;

/// The sizes in which a group is given local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Multiple(u64),
    PowerOfTwo,
    /// Powers of two, and from `LEAST_HALF_POWER` on also the sizes halfway between them.
    HalfPowers,
}

/// An H100 has 32 work-items in a wave, and 128 bytes in a cache line.
const FITTED_BYTES_PER_ITEM: u64 = 4;
const LEAST_HALF_POWER: u64 = 24 << 10;

impl Rounding {
    /// The largest size within `bytes`.
    pub fn down(self, bytes: u64) -> u64 {
        let power = bytes.checked_ilog2().map_or(0, |exponent| 1 << exponent);
        match self {
            Self::Multiple(granule) => bytes - bytes % granule,
            Self::HalfPowers if bytes >= LEAST_HALF_POWER.max(power + power / 2) => power + power / 2,
            Self::PowerOfTwo | Self::HalfPowers => power,
        }
    }

    /// The smallest size that holds `bytes`.
    pub fn up(self, bytes: u64) -> u64 {
        let power = bytes.next_power_of_two();
        match self {
            Self::Multiple(granule) => bytes.next_multiple_of(granule),
            Self::HalfPowers if power / 4 * 3 >= LEAST_HALF_POWER.max(bytes) => power / 4 * 3,
            Self::PowerOfTwo | Self::HalfPowers => power,
        }
    }
}

/// Sizes are those of one compute unit unless they say otherwise. `banks`, `bank_bytes`, `cache_line_bytes` and
/// `sector_bytes` are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hardware {
    /// Work-items that execute an instruction together: a warp, a wavefront or a SIMD thread.
    pub wave: u64,
    /// Each issues instructions for its own waves, which share its registers.
    pub schedulers: u64,
    /// The 32-bit registers that a scheduler has for each work-item of a wave.
    pub register_file: u64,
    /// The most registers that a work-item can have at each number of waves on a scheduler, ascending.
    pub register_limits: &'static [u64],
    /// The most that a work-item's data may take before the compiler spills. `None` where the weights were fitted
    /// with that compiler, and so price its spills.
    pub data_registers: Option<u64>,
    /// What the compiler takes if it is given no limit: besides a butterfly's values, and besides a tile in registers.
    pub registers_beside_butterfly: u64,
    pub registers_beside_tile: u64,
    pub most_resident_groups: u64,
    pub most_resident_items: u64,

    /// What the resident groups share. The limit of one group is `Device::local_bytes`.
    pub local_bytes: u64,
    /// What the driver adds to the local memory of each group.
    pub group_overhead_bytes: u64,
    /// What the compiler may add to a kernel's own arrays. It counts against the limit of one group.
    pub reserved_bytes: u64,
    pub local_rounding: Rounding,
    /// At most `MOST_BANKS`.
    pub banks: u64,
    pub bank_bytes: u64,

    /// Local memory and the first-level cache together. The cache gets what the resident groups leave.
    pub on_chip_bytes: u64,
    pub cache_line_bytes: u64,
    /// The part of a cache line that memory moves at a time.
    pub sector_bytes: u64,
    /// What one prefetch instruction asks for.
    pub prefetch_bytes: u64,
    /// The loads that must be under way to keep memory busy.
    pub bytes_in_flight: u64,
    /// The cache that all compute units share; 0 if its size is not known. Ignored without `Means::device_fence`.
    pub shared_cache_bytes: u64,

    /// The host's time for one launch, in the estimate's unit: the time in which a compute unit moves one cache
    /// line during a copy.
    pub launch_time: u64,
    pub weights: Weights,
}

impl Hardware {
    pub const MOST_BANKS: usize = 64;

    /// The groups of `size` work-items, with `registers` each, that a compute unit can schedule at once.
    pub fn resident_by_registers(&self, size: u64, registers: u64) -> u64 {
        let waves = self.schedulers * (self.register_file / registers);
        (waves / size.div_ceil(self.wave)).min(self.most_resident_items / size).min(self.most_resident_groups)
    }

    /// The groups that fit a compute unit's local memory, if their kernel takes `bytes` of it.
    pub fn resident_by_memory(&self, bytes: u64) -> u64 {
        self.local_bytes / self.local_rounding.up(bytes + self.group_overhead_bytes).max(1)
    }

    /// The most local memory that a kernel can take, if `resident` groups are to fit.
    pub fn most_local_bytes(&self, resident: u64) -> u64 {
        self.local_rounding.down(self.local_bytes / resident).saturating_sub(self.group_overhead_bytes)
    }

    /// What one instruction of a wave weighs against one cache line, as a multiple of what it did where the weights
    /// were fitted. GPUs are much alike in their arithmetic for each byte, whatever their waves and cache lines.
    pub fn weight_of_wave(&self) -> f64 {
        (self.wave * FITTED_BYTES_PER_ITEM) as f64 / self.cache_line_bytes as f64
    }

    /// The most that one work-item can have.
    pub fn most_registers(&self) -> u64 {
        self.register_limits[self.register_limits.len() - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_finds_the_nearest_sizes() {
        let halves = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128].to_vec();
        let powers = halves.iter().copied().filter(|size: &u64| size.is_power_of_two()).collect();
        let all = [
            (Rounding::HalfPowers, halves),
            (Rounding::PowerOfTwo, powers),
            (Rounding::Multiple(1024), (1..=128).collect()),
        ];
        for (rounding, kibibytes) in all {
            for pair in kibibytes.windows(2) {
                let (low, high) = (pair[0] << 10, pair[1] << 10);
                assert_eq!([low + 1, high].map(|bytes| rounding.up(bytes)), [high; 2], "{rounding:?}");
                assert_eq!([low, high - 1].map(|bytes| rounding.down(bytes)), [low; 2], "{rounding:?}");
            }
        }
    }
}
