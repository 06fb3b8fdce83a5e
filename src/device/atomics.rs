//! The standard way for work-groups of one launch to wait for each other.

use super::facts::Facts;

/// How often a group looks at a counter before it gives up. Each look of a GPU takes some hundred nanoseconds, and
/// a desktop resets a GPU that is busy for two seconds.
const GPU_POLLS: u32 = 1 << 20;
/// A CPU looks once a nanosecond, and the thread that it waits for may have lost its core.
const CPU_POLLS: u32 = u32::MAX;

/// Acquire and release at device scope. Nothing promises that groups which wait for each other make progress, so
/// plans use them only where tuning has tried it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomics {
    /// The OpenCL C that has them, as `-cl-std` names it.
    pub standard: &'static str,
    pub most_polls: u32,
}

impl Atomics {
    pub fn of(facts: &Facts) -> Option<Self> {
        let most_polls = if facts.is_cpu { CPU_POLLS } else { GPU_POLLS };
        facts.atomics_standard.map(|standard| Self { standard, most_polls })
    }
}
