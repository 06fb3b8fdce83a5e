//! AMD's GPUs. A compute unit is what shares one local memory: from RDNA on, a pair of AMD's units.
//!
//! The figures are from the GPU hardware specifications in ROCm's reference, and from LLVM's guide to its AMDGPU back
//! end. `make test-compilers` compares the resident waves that follow from them with that back end's own count.
//! What the compiler does with registers was read from that test's kernels.

use super::family::{Family, Recognised, KIB};
use super::nvidia;
use crate::device::facts::{Driver, Facts};
use crate::device::hardware::{Hardware, Rounding};
use crate::device::means::Means;

const GCN: Family = Family {
    name: "gcn",
    hardware: Hardware {
        wave: 64,
        schedulers: 4,
        register_file: 256,
        register_limits: &[24, 28, 32, 36, 40, 48, 64, 84, 128, 256],
        data_registers: Some(128),
        registers_beside_butterfly: 32,
        registers_beside_tile: 64,
        most_resident_groups: 16,
        most_resident_items: 2560,
        local_bytes: 64 * KIB,
        group_overhead_bytes: 0,
        reserved_bytes: 0,
        local_rounding: Rounding::Multiple(512),
        banks: 32,
        bank_bytes: 4,
        on_chip_bytes: 80 * KIB,
        cache_line_bytes: 64,
        sector_bytes: 64,
        bytes_in_flight: 16 * KIB,
        shared_cache_bytes: 0,
        ..nvidia::H100
    },
    means: Means::NONE,
    // The few that have a fast one define `FP_FAST_FMAF`.
    fast_fma: false,
    usual_local_bytes: 32 * KIB,
    usual_group_size: 256,
    group_local_bytes: None,
};

const VEGA: Family = Family { name: "vega", fast_fma: true, usual_local_bytes: 64 * KIB, ..GCN };

/// From the MI200 on. The second half of the registers is for matrices, and only takes what would be spilled.
const CDNA: Family = Family {
    name: "cdna",
    hardware: Hardware {
        register_file: 512,
        register_limits: &[64, 72, 80, 96, 128, 168, 256],
        most_resident_items: 2048,
        cache_line_bytes: 128,
        bytes_in_flight: 24 * KIB,
        ..GCN.hardware
    },
    ..VEGA
};

const RDNA: Family = Family {
    name: "rdna",
    hardware: Hardware {
        wave: 32,
        register_file: 1024,
        register_limits: &[64, 80, 96, 112, 128, 144, 160, 192, 256],
        most_resident_groups: 32,
        most_resident_items: 2048,
        local_bytes: 128 * KIB,
        on_chip_bytes: 160 * KIB,
        cache_line_bytes: 128,
        bytes_in_flight: 32 * KIB,
        ..GCN.hardware
    },
    ..VEGA
};

/// The larger chips of RDNA 3, and RDNA 4.
const RDNA3: Family = Family {
    name: "rdna3",
    hardware: Hardware {
        register_file: 1536,
        register_limits: &[96, 120, 144, 168, 192, 216, 240, 256],
        on_chip_bytes: 192 * KIB,
        ..RDNA.hardware
    },
    ..RDNA
};

pub const FAMILIES: &[Family] = &[GCN, VEGA, CDNA, RDNA, RDNA3];

/// How a word of a device's name begins: AMD's drivers give LLVM's name, and Mesa that of the chip. The first counts.
const NAMES: &[(&[&str], Family)] = &[
    (&["gfx90a", "gfx94", "gfx95", "aldebaran", "mi200"], CDNA),
    (&["gfx9", "vega1", "vega2", "raven", "renoir", "arcturus", "mi100"], VEGA),
    (&["gfx1100", "gfx1101", "gfx1151", "gfx12", "navi31", "navi32", "navi4"], RDNA3),
    (&["gfx1", "navi", "vangogh", "rembrandt", "raphael", "phoenix"], RDNA),
];

/// One that is not known by name is taken for the oldest with its wave. GCN's groups are whole waves on all.
pub fn recognise(facts: &Facts) -> Recognised {
    let by_name = NAMES.iter().find(|(starts, _)| starts.iter().any(|start| facts.has_word(start)));
    let mut family = by_name.map_or(if facts.wave == Some(32) { RDNA } else { GCN }, |entry| entry.1);
    let hardware = &mut family.hardware;
    let further_bytes = facts.unit_local_bytes.unwrap_or(0).saturating_sub(hardware.local_bytes);
    hardware.local_bytes += further_bytes;
    hardware.on_chip_bytes += further_bytes;
    // Mesa's kernels take more registers besides their data.
    if facts.driver == Driver::Mesa {
        hardware.data_registers = Some(112);
    }
    // AMD's own drivers, which report the wave, count the pairs.
    let counts_halves = hardware.wave == 32 && facts.wave.is_none();
    Recognised { family, compute_units: facts.compute_units.div_ceil(1 + u64::from(counts_halves)) }
}
