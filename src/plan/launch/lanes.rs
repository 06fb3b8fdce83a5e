//! How many lines a CPU's work-item handles side by side.

use crate::device::Device;
use crate::problem::{Callback, Precision, Problem};

/// `cl_templates/lanes.cl` goes up to this.
const MOST_LANES: u64 = 8;
/// Local memory that each lane needs at least, to hold a useful tile.
const BYTES_PER_LANE: u64 = 1024;
/// Each lane has its own copy of a callback's code. That is worth the longer compile for a batch of at least one
/// point for so many bytes of local memory, which drivers size by a core's cache.
const BYTES_PER_CALLED_POINT: u64 = 32;

/// 1 on a GPU.
pub fn lanes(problem: &Problem, device: &Device) -> u64 {
    let needs_one_lane = |callback: &Callback| {
        problem.points() < device.local_bytes / BYTES_PER_CALLED_POINT
            || problem.texts_within(&callback.code).any(|text| text.synchronises)
    };
    let mut callbacks = problem.input.callback.iter().chain(&problem.output.callback);
    let lanes = match device.cpu_lanes {
        // A spectrum or element function takes one value.
        Some(_) if problem.functions().next().is_some() || callbacks.any(needs_one_lane) => 1,
        Some(floats) if problem.precision == Precision::Double => floats / 2,
        Some(floats) => floats,
        None => 1,
    };
    1 << lanes.min(device.local_bytes / BYTES_PER_LANE).clamp(1, MOST_LANES).ilog2()
}
