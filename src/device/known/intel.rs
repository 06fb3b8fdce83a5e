//! Intel's GPUs. A compute unit is what shares one local memory: a subslice, or Xe-core. Drivers count its engines.
//!
//! A thread of an engine has 128 registers, and the compiler shares them among 8, 16 or 32 work-items. So a wave is
//! the widest of those here, and a scheduler stands for as many engines as run one at the narrowest.
//!
//! The figures are from Intel's GPU occupancy calculator, and the sizes of local memory from its compute runtime.
//! What the compiler does with registers was read from the kernels of `make test-compilers`.

use super::family::{Family, Recognised, KIB};
use super::nvidia;
use crate::device::facts::{Facts, IntelShape};
use crate::device::hardware::{Hardware, Rounding};
use crate::device::means::Means;

/// Also Gen8 and Gen11.
const GEN9: Family = Family {
    name: "gen9",
    hardware: Hardware {
        wave: 32,
        schedulers: 2,
        register_file: 7 * 128,
        register_limits: &[32, 64, 128],
        data_registers: Some(76),
        registers_beside_butterfly: 32,
        most_resident_groups: 16,
        most_resident_items: 1792,
        local_bytes: 64 * KIB,
        group_overhead_bytes: 0,
        reserved_bytes: 0,
        local_rounding: Rounding::PowerOfTwo,
        banks: 16,
        bank_bytes: 4,
        // Its share of the last-level cache stands in for a first-level one.
        on_chip_bytes: 192 * KIB,
        cache_line_bytes: 64,
        sector_bytes: 64,
        bytes_in_flight: 24 * KIB,
        shared_cache_bytes: 0,
        ..nvidia::H100
    },
    means: Means::NONE,
    fast_fma: true,
    usual_local_bytes: 64 * KIB,
    usual_group_size: 256,
    group_local_bytes: None,
};

/// Iris Xe, and the UHD Graphics from Tiger Lake on.
const XE_LP: Family = Family {
    name: "xe-lp",
    hardware: Hardware {
        schedulers: 4,
        most_resident_groups: 32,
        most_resident_items: 3584,
        local_bytes: 128 * KIB,
        ..GEN9.hardware
    },
    usual_group_size: 512,
    ..GEN9
};

/// Arc A, Flex and Meteor Lake.
const XE_HPG: Family = Family {
    name: "xe-hpg",
    hardware: Hardware {
        register_file: 8 * 128,
        most_resident_items: 4096,
        bytes_in_flight: 32 * KIB,
        ..XE_LP.hardware
    },
    usual_group_size: 1024,
    ..XE_LP
};

/// Arc B, Lunar Lake and Data Center Max. Their registers are twice as wide, for 16 or 32 work-items.
const XE2: Family = Family {
    name: "xe2",
    hardware: Hardware {
        register_limits: &[128],
        most_resident_items: 2048,
        local_rounding: Rounding::HalfPowers,
        ..XE_HPG.hardware
    },
    // Left alone, the compiler takes 32 and spills.
    means: Means { sub_group: Some(16), ..Means::NONE },
    usual_local_bytes: 128 * KIB,
    ..XE_HPG
};

pub const FAMILIES: &[Family] = &[GEN9, XE_LP, XE_HPG, XE2];

pub fn recognise(facts: &Facts) -> Recognised {
    let (family, usual_engines) = match facts.intel_shape {
        Some(IntelShape { narrowest: 16.., .. }) => (XE2, 8),
        Some(IntelShape { threads: 8.., .. }) => (XE_HPG, 16),
        Some(IntelShape { engines: 16.., .. }) => (XE_LP, 16),
        None if facts.has_word("bmg") || facts.has_word("lnl") => (XE2, 8),
        None if facts.has_word("arc") => (XE_HPG, 16),
        _ if facts.has_word("xe") => (XE_LP, 16),
        _ => (GEN9, 8),
    };
    Recognised { family, compute_units: facts.compute_units.div_ceil(usual_engines) }
}
