//! A kernel as the driver gets it, and what the runtime must pass to it.
#![forbid(unsafe_code)]

use crate::problem::{Role, Segments, Sides, Slot};

pub const KERNEL_NAME: &str = "clfftx_transform";

/// The scratch buffer has two regions between which passes alternate, and then the ring of trailing passes.
pub const REGIONS: usize = 3;
pub const RING_REGION: usize = 2;

/// The word of the counters that a kernel on standard atomics sets when a wait runs out. Nothing clears it.
pub const ALARM_WORD: usize = 1;
/// Looks at a counter before a kernel that can trap does so: some seconds, since a trap ends the whole context.
pub const POLLS_BEFORE_TRAP: u32 = 1 << 24;

/// What a kernel may assume of every enqueue.
#[derive(Clone, Copy)]
pub struct Assumptions {
    /// Indices that grow with the batch need 64 bits.
    pub wide: bool,
    /// The output's buffers are the input's, so one argument can serve both.
    pub shares_buffers: bool,
    /// The caller's buffers are aligned for pairs of their scalars.
    pub aligned: bool,
    pub segments: Sides<Segments>,
    /// The size of each buffer but the last, for scratch and tables that need several.
    pub segment_bytes: u64,
    pub scratch_segments: usize,
}

/// An array that may lie in several buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segmented {
    Side(Role),
    Scratch,
    Table(usize),
}

/// An array that a kernel loads from or stores to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Port {
    Input,
    Output,
    /// A numbered region of the scratch buffer.
    Scratch(usize),
    Filter,
    /// The weights of one side's axis.
    Taper(Role, usize),
    Energies,
    Table(usize),
    /// The work-group's local memory.
    Tile,
    /// Local memory for the zero bins of Rader's algorithm.
    ZeroBins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Buffers. The number is the plane.
    Input(usize),
    Output(usize),
    Scratch,
    /// Words that are zero before and after each launch, and that no other launch uses meanwhile.
    Counters,
    /// An index into `Schedule::tables`.
    Table(usize),
    /// A callback's user data, or a null buffer.
    InputUserData,
    OutputUserData,
    FilterSpectra,
    FunctionBuffer(usize),
    Slot(Slot),
    /// The buffers after an array's first, numbered from 1.
    Segment(Segmented, usize),
    /// A `ulong8` with a place for each `Number`, because every argument adds to the time of a launch.
    Numbers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// The enqueue's offsets, in elements.
    InputOffset,
    OutputOffset,
    /// The part of the batch.
    FirstBatch,
    BatchCount,
    /// Where the scratch regions after the first start, in bytes.
    SecondRegion,
    Ring,
    /// The bits of reals of the plan's precision. The scale is the direction's, or the product of both for work
    /// in the spectrum. The sign is 1 forward and -1 backward.
    Scale,
    Sign,
}

impl Number {
    /// Where a region of scratch starts; `None` for the first, which starts the buffer.
    pub fn of_region(region: usize) -> Option<Self> {
        [None, Some(Self::SecondRegion), Some(Self::Ring)][region]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: String,
    /// A whole program in OpenCL C. Its first line repeats the options.
    pub source: String,
    /// The same program as PTX, to be built as a binary in the source's place.
    pub assembly: Option<String>,
    /// The source with a user's texts in other scopes, to be tried if the first does not build.
    pub second_source: Option<String>,
    /// What it builds to depends on files, so it must never come from a cache.
    pub includes_files: bool,
    pub options: String,
    pub group_size: u64,
    pub register_limit: Option<u64>,
    pub arguments: Vec<Argument>,
}

impl Kernel {
    /// All that decides the binary, unless the kernel includes files.
    pub fn key(&self) -> String {
        [&self.options, self.text(), self.second_source.as_deref().unwrap_or_default()].concat()
    }

    /// What the driver is given.
    pub fn text(&self) -> &str {
        self.assembly.as_ref().unwrap_or(&self.source)
    }
}
