//! The terms of the estimate. Work is counted for each warp; a line is 128 bytes and a sector 32.

/// What can hold a compute unit back. The weights are fitted, so the first three are only roughly what they say.
#[derive(Clone, Copy, Debug)]
pub enum Resource {
    Memory,
    Issue,
    Transfer,
    /// Waiting, which the resident groups hide from each other.
    Latency,
    /// Added whichever resource is the busiest.
    All,
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    /// Moved to or from device memory.
    Lines,
    /// Lines and sectors of which another group takes the rest.
    LoadsOfSharedLines,
    StoresOfSharedLines,
    SharedSectors,
    /// Such loads where no hint makes them fetch for the neighbours.
    UnhintedSharedLines,
    /// Sectors that two instructions store.
    StoresSplitByWarps,
    /// Lines, weighted by how much memory the resident groups have open.
    Spread,
    /// Lines, weighted by how far that falls short of keeping memory busy.
    Starved,
    /// Requests for lines, weighted by how much of the first-level cache those under way take.
    CrowdedLoads,
    /// Requests while local memory leaves hardly any first-level cache.
    UncachedLoads,
    /// Requests that are made twice.
    DoubleLoads,
    /// What one pass hands to another within a launch.
    CachedLines,
    CachedSharedSectors,
    /// Those lines, weighted by the part of the cache that a slab takes.
    Evictions,
    /// Waits and signals.
    Handovers,
    /// Loads that must arrive before the next are issued: from memory, and from the cache.
    Trips,
    CachedTrips,
    Arithmetic,
    DoubleArithmetic,
    /// Words moved through local memory: all, those of columns, and those of ragged rows.
    Exchanges,
    ColumnExchanges,
    RaggedExchanges,
    /// Copied values that take a division to place.
    RaggedCopies,
    TableLoads,
    TableMisses,
    Permuted,
    /// Instructions lost because the warps do not divide evenly among four schedulers.
    Imbalance,
    /// The instructions of one work-item, and those that run short of registers.
    Sequence,
    Cramped,
    /// Registers that are lacking for the data and some twiddles.
    Spills,
    /// Instructions beyond their cache; it holds fewer when many groups are at different places.
    LongCode,
    UnsharedCode,
}

pub const AMOUNTS: usize = Amount::UnsharedCode as usize + 1;
