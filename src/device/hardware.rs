//! The figures of a GPU that OpenCL does not report. They steer the search; no result depends on them.

use super::amount::Weights;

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
    pub most_resident_groups: u64,
    pub most_resident_items: u64,

    /// What the resident groups share. The limit of one group is `Device::local_bytes`.
    pub local_bytes: u64,
    /// What the driver adds to the local memory of each group.
    pub group_overhead_bytes: u64,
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

    /// The most that one work-item can have.
    pub fn most_registers(&self) -> u64 {
        self.register_limits[self.register_limits.len() - 1]
    }
}
