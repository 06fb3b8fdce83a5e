//! NVIDIA's GPUs, by compute capability. A compute unit is a multiprocessor.
//!
//! The figures are NVIDIA's technical specifications for each capability. `cuda_occupancy.h` in the CUDA runtime has
//! those of resident groups and of the granules of local memory.

use super::family::{Family, KIB};
use crate::device::hardware::{Hardware, Rounding};
use crate::device::means::Means;
use crate::device::weights::h100;

const MIB: u64 = 1024 * KIB;

pub const H100: Hardware = Hardware {
    wave: 32,
    schedulers: 4,
    register_file: 512,
    register_limits: &[32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255],
    data_registers: None,
    registers_beside_butterfly: 36,
    registers_beside_tile: 36,
    most_resident_groups: 32,
    most_resident_items: 2048,
    local_bytes: 228 * KIB,
    group_overhead_bytes: KIB,
    reserved_bytes: 64,
    // The weights were fitted without its granule of 128 bytes.
    local_rounding: Rounding::Multiple(1),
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
    quick_assembly: false,
    cache_hints: true,
    prefetch: true,
    register_limit: true,
    sub_group: None,
    wave_barrier: true,
    device_fence: true,
    tuned_for_latency: true,
};

/// The calling convention of whole PTX kernels has not been seen from compute capability 10 on.
const INLINE_PTX: Means = Means { assembly: false, ..PTX };

/// Within what the driver reports, and in plain OpenCL C.
const fn plain(name: &'static str, hardware: Hardware) -> Family {
    Family {
        name,
        hardware,
        means: Means::NONE,
        fast_fma: true,
        usual_local_bytes: 48 * KIB,
        usual_group_size: 1024,
        group_local_bytes: None,
    }
}

/// The H100's driver reports 48 KiB of local memory, yet builds and runs static arrays up to the hardware's limit.
const fn with_means(name: &'static str, hardware: Hardware, means: Means) -> Family {
    // The driver keeps 1 KiB for each group; the other is a margin.
    Family { means, group_local_bytes: Some(hardware.local_bytes - 2 * KIB), ..plain(name, hardware) }
}

const BEFORE_AMPERE: Hardware = Hardware {
    local_bytes: 96 * KIB,
    group_overhead_bytes: 0,
    local_rounding: Rounding::Multiple(256),
    on_chip_bytes: 128 * KIB,
    bytes_in_flight: 24 * KIB,
    shared_cache_bytes: 0,
    ..H100
};

/// The shared cache differs from model to model, and the driver does not report it.
const DESKTOP: Hardware = Hardware {
    most_resident_groups: 24,
    most_resident_items: 1536,
    local_bytes: 100 * KIB,
    local_rounding: Rounding::Multiple(128),
    on_chip_bytes: 128 * KIB,
    bytes_in_flight: 24 * KIB,
    shared_cache_bytes: 0,
    ..H100
};

const PASCAL: Family = plain("pascal", Hardware { on_chip_bytes: 144 * KIB, ..BEFORE_AMPERE });
const VOLTA: Family = plain("volta", BEFORE_AMPERE);
const TURING: Family = plain(
    "turing",
    Hardware {
        most_resident_groups: 16,
        most_resident_items: 1024,
        local_bytes: 64 * KIB,
        on_chip_bytes: 96 * KIB,
        ..BEFORE_AMPERE
    },
);
const A100: Family = with_means(
    "a100",
    Hardware {
        local_bytes: 164 * KIB,
        local_rounding: Rounding::Multiple(128),
        on_chip_bytes: 192 * KIB,
        bytes_in_flight: 32 * KIB,
        shared_cache_bytes: 40 * MIB,
        ..H100
    },
    PTX,
);
const AMPERE: Family = with_means("ampere", Hardware { most_resident_groups: 16, ..DESKTOP }, PTX);
const ADA: Family = with_means("ada", DESKTOP, PTX);
const HOPPER: Family = with_means("hopper", H100, Means { quick_assembly: true, ..PTX });
const B200: Family = with_means("b200", H100, INLINE_PTX);
const BLACKWELL: Family = with_means("blackwell", DESKTOP, INLINE_PTX);

pub const FAMILIES: &[Family] = &[PASCAL, VOLTA, TURING, A100, AMPERE, ADA, HOPPER, B200, BLACKWELL];

pub fn recognise(capability: (u32, u32)) -> Family {
    match capability {
        (5, 2) | (6, 1) => PASCAL,
        // The P100, Tegras and the first Maxwells. Nothing older has more.
        (..=6, _) => Family { hardware: Hardware { local_bytes: 64 * KIB, ..PASCAL.hardware }, ..PASCAL },
        (7, ..5) => VOLTA,
        (7, _) => TURING,
        (8, 0) => A100,
        (8, 9) => ADA,
        (8, _) => AMPERE,
        (9, 0) => HOPPER,
        (10, _) => B200,
        (12, _) => BLACKWELL,
        // Any other runs the same PTX, but may have less local memory.
        _ => Family { group_local_bytes: None, ..BLACKWELL },
    }
}
