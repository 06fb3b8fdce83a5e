//! Which twiddles are loaded from a table, and which are made from those. Every product costs a little accuracy,
//! so this follows from the problem and the device alone, and is not for the search to decide.

use crate::device::Device;
use crate::math::integers::small_factors;
use crate::plan::algorithm::recipe::SMOOTH_PRIME;
use crate::plan::algorithm::shape::Sizes;
use crate::plan::algorithm::stage::{Factor, Remainder, Stage};
use crate::plan::passes::round::Round;
use crate::problem::{Axis, Problem};

// All of these are rules of thumb. The accuracy tests hold the result to its bounds.

/// Entries up to which a table is kept whole although each group reads another part of it.
pub const SMALL_TABLE: u64 = 4096;
/// Entries up to which a table that every line shares is kept whole.
pub const SHARED_TABLE: u64 = 32768;
/// Row k of a butterfly's twiddles may be the product of rows k - k % ROW_BASE and k % ROW_BASE.
pub const ROW_BASE: u64 = 4;
/// Smaller butterflies have too few rows for products to save much.
const LEAST_MULTIPLIED_RADIX: u64 = 8;
/// Beyond this many points, a transform has so many rounds that its error comes close to its bound.
const MANY_POINTS: u64 = 1 << 20;
/// The lowest order whose roots may be products: up to `MANY_POINTS`, and beyond.
const LEAST_MULTIPLIED_ORDERS: [u64; 2] = [64, 512];

/// How a table holds its roots.
#[derive(Clone, Copy, PartialEq)]
pub enum Tabulation {
    Whole,
    /// Two tables of about the square root's size. Each root is a coarse one corrected by a fine one.
    CoarseAndFine,
}

impl Tabulation {
    pub fn of(entries: u64, most: u64) -> Self {
        if entries <= most {
            Self::Whole
        } else {
            Self::CoarseAndFine
        }
    }

    /// For the twiddles of a butterfly, in a pass with these `loops`.
    pub fn of_twiddles(radix: u64, rest: &Remainder, loops: &Sizes) -> Self {
        let is_shared = !rest.weights.dims().any(|dim| loops.contains(dim));
        Self::of(radix * rest.count, if is_shared { SHARED_TABLE } else { SMALL_TABLE })
    }
}

#[derive(Clone, Copy)]
pub struct TwiddlePolicy {
    /// `None` if every twiddle is loaded.
    least_multiplied_order: Option<u64>,
}

impl TwiddlePolicy {
    pub fn new(problem: &Problem, device: &Device) -> Self {
        let is_long_and_rough =
            |axis: &Axis| axis.length > MANY_POINTS && small_factors(axis.length, SMOOTH_PRIME).1 > 1;
        let has_no_digits_to_spare = !device.fma || problem.axes.iter().any(is_long_and_rough);
        let points = problem.axes.iter().map(|axis| axis.length).fold(1, u64::saturating_mul);
        let order = LEAST_MULTIPLIED_ORDERS[usize::from(points > MANY_POINTS)];
        Self {
            least_multiplied_order: (device.cpu_lanes.is_none() && !has_no_digits_to_spare).then_some(order),
        }
    }

    /// The rows of a butterfly's twiddles that are loaded. The others are products of two of them, which saves
    /// most of the loads and costs a few percent of accuracy.
    pub fn loaded_rows(self, radix: u64, rest: &Remainder) -> impl Iterator<Item = u64> {
        let multiplies = radix >= LEAST_MULTIPLIED_RADIX
            && self.least_multiplied_order.is_some_and(|least| radix * rest.count >= least);
        (1..radix).filter(move |row| !multiplies || *row < ROW_BASE || row % ROW_BASE == 0)
    }

    /// The entries that the twiddles right after a round's butterfly take.
    pub fn loads_after_butterfly(self, round: &Round, loops: &Sizes) -> u64 {
        let Some(Stage::Multiply { factor: Factor::Twiddle { radix, rest, .. }, .. }) = round.stores.first()
        else {
            return 0;
        };
        let rows = self.loaded_rows(*radix, rest).count() as u64;
        match Tabulation::of_twiddles(*radix, rest, loops) {
            Tabulation::Whole => rows,
            Tabulation::CoarseAndFine => 2 * rows,
        }
    }
}
