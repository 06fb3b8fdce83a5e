//! Fills tables within the memory that the host has left.
//!
//! Rust and the drivers abort when a small allocation fails. So the large ones are made in a way that can fail, and
//! only if they leave room for the small ones.

use std::num::NonZero;

use num_complex::Complex64;

use crate::error::{ensure, Result};
use crate::math::threads::Threads;
use crate::platform::can_wait_for_threads;
use crate::schedule::Table;

/// From this size on, a table is worth threads and could take what a compiler needs.
const LARGE_BYTES: u64 = 8 << 20;
/// For roots, a block of columns, and a driver's bookkeeping.
const MARGIN_BYTES: u64 = 64 << 20;
/// The address space that the C library may reserve for a thread's allocations, with its stack and its columns.
const THREAD_BYTES: u64 = 160 << 20;
/// PoCL's first build takes some 400 MiB of address space.
const COMPILER_BYTES: u64 = 512 << 20;
/// More would wait for memory.
const MOST_THREADS: usize = 8;

pub fn is_large(table: &Table) -> bool {
    table.bytes() >= LARGE_BYTES
}

/// It asks the system, since a debugging allocator would touch all of a trial allocation.
pub fn has_room(bytes: u64) -> bool {
    usize::try_from(bytes).is_ok_and(|bytes| memmap2::MmapMut::map_anon(bytes).is_ok())
}

/// Whether so many compilers can run at once, each on a thread of its own.
pub fn has_room_for_builds(count: usize) -> bool {
    has_room(count as u64 * (THREAD_BYTES + COMPILER_BYTES))
}

pub fn fill(table: &Table) -> Result<Vec<u64>> {
    if !is_large(table) {
        return table.contents(Threads::ONE);
    }
    // First the values in double, then the table and the driver's copy of it.
    let bytes = (table.entries() * size_of::<Complex64>() as u64).max(2 * table.bytes()) + MARGIN_BYTES;
    ensure!(
        has_room(bytes),
        OUT_OF_HOST_MEMORY,
        "the host lacks the {bytes} bytes of memory that a table takes"
    );
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    table.contents(if has_room(bytes + threads as u64 * THREAD_BYTES) && can_wait_for_threads() {
        Threads(threads)
    } else {
        Threads::ONE
    })
}
