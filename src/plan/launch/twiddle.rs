//! Which twiddles are loaded from a table, and which are made from those.

use crate::plan::algorithm::shape::Sizes;
use crate::plan::algorithm::stage::{Factor, Remainder, Stage};
use crate::plan::cost::rough::Costs;
use crate::plan::passes::round::Round;

/// Entries up to which a table is kept whole although each group reads another part of it.
pub const SMALL_TABLE: u64 = 4096;
/// Entries up to which a table that every line shares is kept whole.
pub const SHARED_TABLE: u64 = 32768;

/// The rows of a butterfly's twiddles that are loaded. On a GPU the others are products of two of them, which
/// saves most of the loads and costs a few percent of accuracy.
pub fn loaded_rows(radix: u64, order: u64, costs: &Costs) -> Vec<u64> {
    let multiplies =
        !costs.is_cpu() && !costs.is_delicate && radix >= 8 && order >= costs.least_multiplied_order;
    (1..radix).filter(|row| !multiplies || *row < 4 || row % 4 == 0).collect()
}

/// Otherwise each twiddle is a coarse root corrected by a fine one.
pub fn is_kept_whole(radix: u64, rest: &Remainder, loops: &Sizes) -> bool {
    let is_shared = !rest.weights.dims().any(|dim| loops.contains(dim));
    radix * rest.count <= if is_shared { SHARED_TABLE } else { SMALL_TABLE }
}

/// The entries that the twiddles right after a round's butterfly take.
pub fn loads_after_butterfly(round: &Round, loops: &Sizes, costs: &Costs) -> u64 {
    match round.stores.first() {
        Some(Stage::Multiply { factor: Factor::Twiddle { radix, rest, .. }, .. }) => {
            (loaded_rows(*radix, radix * rest.count, costs).len() as u64)
                << u32::from(!is_kept_whole(*radix, rest, loops))
        }
        _ => 0,
    }
}
