//! What kernels may use beyond OpenCL C 1.2.

/// The back ends spell each of these in PTX, so another vendor's GPU needs its spelling added there first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Means {
    /// The driver builds whole kernels from PTX, with a calling convention that is known.
    pub assembly: bool,
    /// Its assembler can be asked for less care, and the GPU has the arithmetic to spare for that.
    pub quick_assembly: bool,
    /// Loads and stores can tell the caches what to keep and what to fetch along.
    pub cache_hints: bool,
    /// A group can fetch another's data into the shared cache.
    pub prefetch: bool,
    /// The compiler can be held to a number of registers. Otherwise it takes what it likes.
    pub register_limit: bool,
    /// It can be told to run only so many work-items in step, which leaves each the most registers.
    pub sub_group: Option<u64>,
    /// A wave can wait for itself, which keeps the compiler from moving loads across that point.
    pub wave_barrier: bool,
    /// A fence makes a group's stores visible to other groups of the same launch, and groups start in order.
    pub device_fence: bool,
    /// The time of a launch is known, so a small problem can be planned for latency instead of throughput.
    pub tuned_for_latency: bool,
}

impl Means {
    pub const NONE: Self = Self {
        assembly: false,
        quick_assembly: false,
        cache_hints: false,
        prefetch: false,
        register_limit: false,
        sub_group: None,
        wave_barrier: false,
        device_fence: false,
        tuned_for_latency: false,
    };

    /// Whether kernels hold PTX, whole or inline.
    pub fn uses_ptx(&self) -> bool {
        self.assembly || self.cache_hints || self.prefetch || self.wave_barrier || self.device_fence
    }
}
