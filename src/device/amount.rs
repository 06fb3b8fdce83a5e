//! The terms in which a GPU's speed is described: amounts of work, and what each costs the resources of a compute
//! unit. `plan/cost/work.rs` counts the amounts.

use std::fmt;
use std::hash::{Hash, Hasher};

/// What can hold a compute unit back. The weights are fitted, so the first three are only roughly what they say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Memory,
    Issue,
    Transfer,
    /// Waiting, which the resident groups hide from each other.
    Latency,
    /// Added whichever resource is the busiest.
    All,
}

pub const RESOURCES: usize = Resource::All as usize + 1;

/// Instructions are counted once for each wave, and traffic in cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// To or from device memory.
    MemoryTraffic,
    /// Cache lines and sectors of which another group takes the rest.
    PartialLoads,
    PartialStores,
    PartialSectors,
    /// Partial loads where no hint makes them fetch for the neighbours.
    UnhintedPartialLoads,
    /// Sectors that two instructions store.
    StoresSplitByWaves,
    /// Those of them that a bin and its mirror image reach from opposite ends.
    MirroredStores,
    /// All that such items store, if it goes to two planes.
    MirroredPlanes,
    /// Traffic, weighted by how much memory the resident groups have open.
    Spread,
    /// Traffic, weighted by how far that falls short of keeping memory busy.
    Starved,
    /// Requests for cache lines, weighted by how much of the first-level cache those under way take.
    CrowdedLoads,
    /// Requests while local memory leaves hardly any first-level cache.
    UncachedLoads,
    /// Requests that are made twice.
    RepeatedLoads,
    /// What one pass hands to another within a launch, and the sectors of it that two groups share.
    CacheTraffic,
    CachePartialSectors,
    /// That traffic, weighted by the part of the shared cache that a slab takes.
    Evictions,
    /// The same where that traffic goes through scratch, so that an eviction is a store that nobody needs.
    ScratchEvictions,
    /// Waits and signals.
    Handovers,
    /// Loads that must arrive before the next are issued: from memory, and from the cache.
    Trips,
    CachedTrips,
    /// The same from a table.
    TableTrips,
    /// A work-item's loads where nothing keeps the compiler from delaying them.
    LateLoads,
    SingleArithmetic,
    DoubleArithmetic,
    /// Words moved through local memory: all, those of columns, and those of ragged rows.
    Exchanges,
    ColumnExchanges,
    RaggedExchanges,
    /// Those of a tile in registers, and the same for each slice beyond the first.
    PiecewiseExchanges,
    SlicedExchanges,
    /// Copied values that take a division to place.
    RaggedCopies,
    /// Those, weighted by how many one work-item copies.
    LongCopies,
    /// Those again, weighted by the part of the stores that fill only some of a cache line.
    LongCopiesWithGaps,
    TableLoads,
    TableMisses,
    /// The first round's, weighted by the part of the registers that its data takes.
    CrampedTableLoads,
    /// Values whose place is looked up in a table.
    Permuted,
    /// Instructions lost because the waves do not divide evenly among the schedulers.
    Imbalance,
    /// The instructions of one work-item, and those that run short of registers.
    Sequence,
    Cramped,
    /// Those of rounds that leave some work-items out.
    UnevenSequence,
    /// Instructions, weighted by how far their butterfly exceeds half of the usual registers.
    WideButterflies,
    /// Values of a tile in registers, weighted by the part of their compiler's demand that is not met.
    Overflow,
    /// Registers that are lacking for the data and some twiddles.
    Spills,
    /// Instructions beyond their cache; it holds fewer when many groups are at different places.
    LongCode,
    UnsharedCode,
    /// Of a brief problem, whatever their size.
    Launches,
    Passes,
}

pub const AMOUNTS: usize = Amount::Passes as usize + 1;

/// What one of each amount costs each resource. Pairs that are not listed cost nothing.
pub type Entries = &'static [(Resource, Amount, f64)];

#[derive(Clone, Copy)]
pub struct Weights {
    /// The GPU that they were fitted on. Weights are compared by it.
    pub origin: &'static str,
    /// For long batches, and for problems so brief that they stay in the shared cache and hardly fill the device.
    pub long: Entries,
    pub brief: Entries,
}

impl PartialEq for Weights {
    fn eq(&self, other: &Self) -> bool {
        self.origin == other.origin
    }
}

impl Eq for Weights {}

impl Hash for Weights {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.origin.hash(state);
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "fitted on {}", self.origin)
    }
}
