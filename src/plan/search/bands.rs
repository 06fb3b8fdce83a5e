//! Methods for a DFT that is too long for the shared cache, of whose three passes two can still trail each other.
//!
//! Those two transform each index of the third pass's digit on its own. That digit is split, so that a *band* of a few
//! neighbouring indices, which fills cache lines, is a slab. The third pass then has two phases.

use super::chooser::{cheapest, Chooser, MANY};
use crate::math::integers::{divisors, small_factors};
use crate::plan::algorithm::flow::Dft;
use crate::plan::algorithm::recipe::{Method, RealRecipe, Recipe, SMOOTH_PRIME};
use crate::plan::algorithm::shape::Field;
use crate::plan::launch::trail::WAITING_PART;

// Rules of thumb. Prices are in the units of the rough price.

/// The ways to split the third pass that get an estimate.
const BANDS: usize = 3;
/// A band is at least so many cache lines wide.
const WIDTHS: [u64; 2] = [1, 2];
/// Of a slab that fills the shared cache, of a band of one cache line, and of one that ends within sectors.
const PRICE_OF_SLAB: f64 = 2.0;
const PRICE_OF_NARROWNESS: f64 = 0.2;
const PRICE_OF_MISALIGNMENT: f64 = 0.2;

impl Chooser<'_> {
    pub fn banded_methods(&mut self, dft: &Dft) -> Vec<Method> {
        let mut methods = vec![];
        for (third, width) in self.bands(dft) {
            let rest = dft.length / third;
            let first = divisors(rest, rest.isqrt()).pop().unwrap_or(1);
            let recipes =
                [rest / first, first, third / width, width].map(|length| self.recipe_of_pass(length));
            let [Some(a), Some(b), Some(bands), Some(band)] = recipes else { continue };
            if first == 1 {
                continue;
            }
            match dft.field {
                Field::Complex => methods.extend(
                    [[&band, &bands, &a, &b], [&a, &b, &bands, &band]]
                        .map(|factors| Method::Complex(Recipe::Passes(factors.map(Recipe::clone).into()))),
                ),
                // The real pass's digit is halved, and cannot be split.
                Field::Real => {
                    methods.extend(cheapest(self.real_pass(a.length(), MANY)).map(|(_, columns)| {
                        let rows = Recipe::Passes(vec![b, bands, band]);
                        Method::Real(RealRecipe::Split { columns: Box::new(columns), rows })
                    }))
                }
            }
        }
        methods
    }

    /// The most promising lengths of the third pass, each with the width of its bands.
    fn bands(&mut self, &Dft { field, length, neighbours, .. }: &Dft) -> Vec<(u64, u64)> {
        let limits = self.prices.limits;
        let (cache, element) =
            (limits.device.shared_cache_bytes, limits.complex_bytes >> u32::from(field == Field::Real));
        let fits = |points: u64| points.saturating_mul(element) <= cache / WAITING_PART;
        if cache == 0 || neighbours > 1 || fits(length) || small_factors(length, SMOOTH_PRIME).1 > 1 {
            return vec![];
        }
        let (line, mut found) = (limits.hardware.cache_line_bytes / element, vec![]);
        for third in self.pass_lengths(length) {
            let widths = divisors(third, third / 2);
            let widths =
                WIDTHS.iter().filter_map(|lines| widths.iter().copied().find(|&own| own >= lines * line));
            for width in widths.filter(|width| fits(length / third * width)) {
                let Some(price) = self.price_of_pass(third) else { continue };
                let is_misaligned = !(width * element).is_multiple_of(limits.hardware.sector_bytes);
                let price = price
                    + PRICE_OF_SLAB * (length / third * width * element) as f64 / cache as f64
                    + PRICE_OF_NARROWNESS * line as f64 / width as f64
                    + PRICE_OF_MISALIGNMENT * f64::from(is_misaligned);
                found.push((price, (third, width)));
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.dedup();
        found.into_iter().take(BANDS).map(|own| own.1).collect()
    }
}
