//! The GPUs that are known. To add one, add an entry to `KNOWN`.

use super::facts::Facts;
use super::hardware::Hardware;
use super::means::Means;
use super::weights::h100;

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

#[derive(Clone, Copy)]
pub struct Gpu {
    pub recognises: fn(&Facts) -> bool,
    pub hardware: Hardware,
    pub means: Means,
    /// The local memory that one group may really have, where the driver reports less.
    pub group_local_bytes: Option<u64>,
}

/// NVIDIA's figures for compute capability 9.0, except where a comment says otherwise.
const H100: Hardware = Hardware {
    wave: 32,
    schedulers: 4,
    register_file: 512,
    register_limits: &[32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255],
    most_resident_groups: 32,
    most_resident_items: 2048,
    local_bytes: 228 * KIB,
    group_overhead_bytes: KIB,
    banks: 32,
    bank_bytes: 4,
    on_chip_bytes: 256 * KIB,
    cache_line_bytes: 128,
    sector_bytes: 32,
    // These two are rules of thumb.
    prefetch_bytes: 64,
    bytes_in_flight: 48 * KIB,
    shared_cache_bytes: 50 * MIB,
    // Measured: five microseconds.
    launch_time: 900,
    weights: h100::WEIGHTS,
};

const PTX: Means = Means {
    assembly: true,
    cache_hints: true,
    prefetch: true,
    register_limit: true,
    wave_barrier: true,
    device_fence: true,
    tuned_for_latency: true,
};

/// The calling convention of whole PTX kernels has not been seen from compute capability 10 on.
const INLINE_PTX: Means = Means { assembly: false, ..PTX };

/// NVIDIA's GPUs are described as an H100 with their own local memory and shared cache. The driver reports
/// 48 KiB of the first, yet builds and runs static arrays up to the hardware's limit, and it does not report
/// the second.
const fn nvidia(
    recognises: fn(&Facts) -> bool,
    local_bytes: u64,
    shared_cache_bytes: u64,
    means: Means,
) -> Gpu {
    let hardware = Hardware { local_bytes, shared_cache_bytes, ..H100 };
    // The driver keeps 1 KiB for each group; the other is a margin.
    Gpu { recognises, hardware, means, group_local_bytes: Some(local_bytes - 2 * KIB) }
}

/// The first entry that recognises a device describes it.
const KNOWN: &[Gpu] = &[
    // A100.
    nvidia(|facts| facts.compute_capability == Some((8, 0)), 164 * KIB, 40 * MIB, PTX),
    // The rest of Ampere, and Ada. The shared cache differs from model to model.
    nvidia(|facts| matches!(facts.compute_capability, Some((8, _))), 100 * KIB, 0, PTX),
    // H100 and H200.
    nvidia(|facts| facts.compute_capability == Some((9, 0)), 228 * KIB, 50 * MIB, PTX),
    // Blackwell for data centres, and for desktops.
    nvidia(|facts| matches!(facts.compute_capability, Some((10, _))), 228 * KIB, 50 * MIB, INLINE_PTX),
    nvidia(|facts| matches!(facts.compute_capability, Some((12, _))), 100 * KIB, 0, INLINE_PTX),
    // Any other that runs the same PTX.
    Gpu { recognises: |facts| facts.compute_capability >= Some((9, 0)), means: INLINE_PTX, ..UNKNOWN },
];

/// Planned as the one GPU that was timed, within the limits that its own driver reports.
pub const UNKNOWN: Gpu = Gpu {
    recognises: |_| true,
    hardware: Hardware { shared_cache_bytes: 0, ..H100 },
    means: Means::NONE,
    group_local_bytes: None,
};

pub fn recognise(facts: &Facts) -> Gpu {
    KNOWN.iter().copied().find(|gpu| (gpu.recognises)(facts)).unwrap_or(UNKNOWN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_consistent() {
        for Gpu { hardware, group_local_bytes, .. } in KNOWN.iter().chain([&UNKNOWN]) {
            let sizes =
                [hardware.banks, hardware.bank_bytes, hardware.cache_line_bytes, hardware.sector_bytes];
            assert!(sizes.into_iter().all(u64::is_power_of_two), "{hardware:?}");
            assert!(hardware.banks <= Hardware::MOST_BANKS as u64, "{hardware:?}");
            assert!(hardware.register_limits.is_sorted(), "{hardware:?}");
            assert!(
                hardware.resident_by_registers(hardware.wave, hardware.most_registers()) > 0,
                "{hardware:?}"
            );
            assert!(group_local_bytes.unwrap_or(0) < hardware.local_bytes, "{hardware:?}");
            assert!(hardware.local_bytes < hardware.on_chip_bytes, "{hardware:?}");
        }
    }
}
