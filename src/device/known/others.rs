//! Apple's GPUs, and cautious guesses for all that have no description.

use super::family::{Family, KIB};
use super::nvidia;
use crate::device::facts::{Driver, Facts, Vendor};
use crate::device::hardware::{Hardware, Rounding};
use crate::device::means::Means;

/// Its groups are whole waves of every width up to 64, its butterflies fit the smaller register files, and a compute
/// unit has no more local memory than one group may take.
pub const UNKNOWN: Family = Family {
    name: "unknown",
    hardware: Hardware {
        wave: 64,
        register_file: 256,
        register_limits: &[32, 48, 64, 84, 128],
        data_registers: Some(80),
        most_resident_groups: 16,
        most_resident_items: 1024,
        local_bytes: 32 * KIB,
        group_overhead_bytes: 0,
        local_rounding: Rounding::Multiple(512),
        on_chip_bytes: 32 * KIB + UNKNOWN_CACHE_BYTES,
        sector_bytes: 64,
        bytes_in_flight: 16 * KIB,
        shared_cache_bytes: 0,
        ..nvidia::H100
    },
    means: Means::NONE,
    fast_fma: false,
    usual_local_bytes: 32 * KIB,
    usual_group_size: 256,
    group_local_bytes: None,
};

const UNKNOWN_CACHE_BYTES: u64 = 16 * KIB;

/// Any GPU whose local memory is main memory. That has no banks to pad against.
pub const MALI: Family = Family {
    name: "mali",
    hardware: Hardware {
        wave: 16,
        register_file: 512,
        register_limits: &[32, 64],
        data_registers: Some(40),
        banks: 1,
        cache_line_bytes: 64,
        ..UNKNOWN.hardware
    },
    ..UNKNOWN
};

/// Apple publishes the wave and a group's local memory. The registers are from the table of occupancy in Mesa's
/// compiler for these GPUs, and a core's memories from the measurements of the metal-benchmarks project.
const APPLE: Family = Family {
    name: "apple",
    hardware: Hardware {
        wave: 32,
        register_file: 416,
        register_limits: &[52, 56, 64, 68, 80, 92, 104, 128],
        most_resident_groups: 32,
        local_bytes: 64 * KIB,
        reserved_bytes: 0,
        on_chip_bytes: 72 * KIB,
        ..UNKNOWN.hardware
    },
    fast_fma: true,
    ..UNKNOWN
};

pub const FAMILIES: &[Family] = &[APPLE, MALI, UNKNOWN];

/// CPU drivers report `CL_FP_FMA` only for an instruction.
pub const CPU: Family = Family {
    name: "cpu",
    hardware: Hardware { shared_cache_bytes: 0, ..nvidia::H100 },
    fast_fma: true,
    usual_group_size: 1024,
    ..UNKNOWN
};

pub fn recognise(facts: &Facts) -> Family {
    if facts.vendor == Vendor::Apple {
        return APPLE;
    }
    // Mesa says of every GPU that its local memory is main memory.
    let family = if facts.has_own_local_memory || facts.driver == Driver::Mesa { UNKNOWN } else { MALI };
    let local_bytes = facts.local_bytes.max(family.hardware.local_bytes);
    let on_chip_bytes = local_bytes.saturating_add(UNKNOWN_CACHE_BYTES);
    Family { hardware: Hardware { local_bytes, on_chip_bytes, ..family.hardware }, ..family }
}
