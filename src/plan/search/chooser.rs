//! Lists the recipes for a length with rough prices, and finds the cheapest.

use crate::math::integers::{divisors, prime_factors, small_factors};
use crate::plan::algorithm::flow::Dft;
use crate::plan::algorithm::recipe::{least_padded_length, Level, Method, RealRecipe, Recipe, SMOOTH_PRIME};
use crate::plan::algorithm::shape::Field;
use crate::plan::cost::rough::{Prices, Sketch, COPY_WORK};
use std::collections::HashMap;

// Rules of thumb, in the units of the rough price.

/// As many neighbouring lines as a pass could want.
pub const MANY: u64 = 1024;
/// Work of the stages around Bluestein's convolution, around Rader's, and after a transform of half the length.
const CHIRP_WORK: f64 = 12.0;
const PERMUTATION_WORK: f64 = 50.0;
const UNTANGLE_WORK: f64 = 30.0;
/// Work of finding each bin's mirror image, where real data takes a complex transform of its full length.
const MIRROR_WORK: f64 = 10.0;
/// Several passes over full complex data need twice the scratch that a real signal takes.
const PRICE_OF_FULL_SCRATCH: f64 = 4.0;
/// With three passes or more, the rows of a real transform beyond half are scratch beyond the signal's size.
const PRICE_OF_EXCESS_SCRATCH: f64 = 16.0;
/// Bluestein's algorithm takes three padded sweeps at least, so it is not considered against a price up to this.
const LONG_BLUESTEIN_PRICE: f64 = 4.0;
/// Its outer passes run twice, but move only half as much on one side.
const OUTER_PASS_FACTOR: f64 = 1.7;
/// The largest odd factor of a padded length. Beyond `LONG_LENGTH` it is small, as powers of two lose the fewest
/// digits.
const LARGEST_ODD_PARTS: [u64; 2] = [135, 7];
const LONG_LENGTH: u64 = 1 << 20;
/// In Rader's convolution, butterflies of larger primes are slower than padding, as they run in both directions.
const LARGEST_RADER_FACTOR: u64 = 31;
/// Two radices with a product up to this would always be one.
const MERGED_PRODUCT: u64 = 12;
/// A length up to this may be one butterfly, which needs no local memory.
const LONGEST_IN_REGISTERS: u64 = 64;
/// Two passes cost at least this.
const PRICE_OF_TWO_PASSES: f64 = 2.0;
/// Prices closer than this are equal.
const TIE: f64 = 1e-9;

/// A recipe for one kernel.
#[derive(Clone)]
struct OnChip {
    recipe: Recipe,
    work: f64,
    cells: u64,
    rearranged: bool,
}

pub type Priced<T> = Option<(f64, T)>;

pub struct Chooser<'a> {
    pub prices: Prices<'a>,
    direct: HashMap<u64, Priced<Recipe>>,
    on_chip: HashMap<u64, Option<OnChip>>,
    strided: HashMap<u64, Priced<Recipe>>,
}

/// Among equal prices the last wins, which puts large factors first.
pub fn cheapest<T>(candidates: impl IntoIterator<Item = Priced<T>>) -> Priced<T> {
    candidates.into_iter().flatten().reduce(|best, next| if next.0 <= best.0 + TIE { next } else { best })
}

/// Lengths for Bluestein's convolution.
fn padded_lengths(length: u64, outputs: u64) -> impl Iterator<Item = u64> {
    let least = least_padded_length(length, outputs);
    let largest_odd_part = LARGEST_ODD_PARTS[usize::from(length > LONG_LENGTH)];
    let odd_parts = (1..=largest_odd_part).step_by(2).filter(|&odd| small_factors(odd, SMOOTH_PRIME).1 == 1);
    let lengths = odd_parts.map(move |odd| odd * least.div_ceil(odd).next_power_of_two());
    lengths.filter(move |&padded| padded <= least.next_power_of_two())
}

impl<'a> Chooser<'a> {
    pub fn new(prices: Prices<'a>) -> Self {
        Self { prices, direct: HashMap::new(), on_chip: HashMap::new(), strided: HashMap::new() }
    }

    /// The method with the best rough price.
    pub fn method(&mut self, &Dft { field, length, neighbours, .. }: &Dft) -> Method {
        match field {
            Field::Complex => Method::Complex(self.any(length, length, neighbours).1),
            Field::Real => {
                Method::Real(cheapest(self.real_candidates(length, neighbours)).expect("one is priced").1)
            }
        }
    }

    pub fn real_candidates(&mut self, length: u64, neighbours: u64) -> Vec<Priced<RealRecipe>> {
        let (price, full) = self.any(length, length / 2 + 1, neighbours);
        // A price is in copies of the pass's own data, and complex data is twice as large.
        let full = Some((
            2.0 * price + if matches!(full, Recipe::Passes(_)) { PRICE_OF_FULL_SCRATCH } else { 0.0 },
            RealRecipe::Full(full),
        ));
        let splits = divisors(length, (2 * self.prices.policy.capacity).max(LONGEST_IN_REGISTERS))
            .into_iter()
            .filter(|&height| height < length);
        let splits: Vec<_> = splits
            .map(|height| {
                let (down, columns) = cheapest(self.real_pass(height, MANY))?;
                let (along, rows) = self.strided(length / height)?;
                let kept = (height / 2 + 1) as f64 * 2.0 / height as f64;

                let excess = if matches!(rows, Recipe::Passes(_)) {
                    PRICE_OF_EXCESS_SCRATCH * (kept - 1.0)
                } else {
                    0.0
                };
                Some((down + along * kept + excess, RealRecipe::Split { columns: Box::new(columns), rows }))
            })
            .collect();
        [splits, vec![full], self.real_pass(length, neighbours).into()].concat()
    }

    pub fn real_pass(&mut self, length: u64, neighbours: u64) -> [Priced<RealRecipe>; 2] {
        let full = self.on_chip(length, length / 2 + 1).and_then(|chip| {
            let (work, rearranged) = match chip.recipe.first_radix() {
                // Of the first butterflies' outputs, radix/2 + 1 go on.
                Some(radix) => {
                    (chip.work * (radix + 2) as f64 / radix as f64 + UNTANGLE_WORK + MIRROR_WORK, true)
                }
                // A single butterfly drops the operations on zeros.
                None => (chip.work * if chip.cells == 0 { 1.0 } else { 2.0 }, chip.rearranged),
            };
            let sketch = Sketch { cells: chip.cells, rearranged, neighbours, field: Field::Real };
            Some((self.prices.pass(&sketch, work)?, RealRecipe::Full(chip.recipe)))
        });
        let halved =
            (length.is_multiple_of(2) && length > 2).then(|| self.on_chip(length / 2, length / 2)).flatten();
        let halved = halved.and_then(|chip| {
            let sketch = Sketch {
                cells: chip.cells.max(length / 2 + 1),
                rearranged: true,
                neighbours,
                field: Field::Real,
            };
            Some((self.prices.pass(&sketch, chip.work + UNTANGLE_WORK)?, RealRecipe::Halved(chip.recipe)))
        });
        [full, halved]
    }

    /// Only Bluestein's algorithm makes use of `outputs`.
    fn any(&mut self, length: u64, outputs: u64, neighbours: u64) -> (f64, Recipe) {
        let best = cheapest(self.candidates(length, outputs, neighbours));
        best.expect("butterflies up to 13 need no local memory, and they reach every power of two")
    }

    pub fn candidates(&mut self, length: u64, outputs: u64, neighbours: u64) -> Vec<Priced<Recipe>> {
        let mut found = self.splits(length);
        let whole = self.on_chip_candidates(length, outputs);
        found.extend(whole.into_iter().rev().map(|chip| self.price(chip, neighbours)));
        if small_factors(length, SMOOTH_PRIME).1 > 1
            && found.iter().flatten().all(|each| each.0 > LONG_BLUESTEIN_PRICE)
        {
            for padded in padded_lengths(length, outputs) {
                let long = self.long_convolutions(padded, neighbours).into_iter().flatten();
                found.extend(long.map(|(price, recipe)| {
                    let recipe = Recipe::Bluestein { length, outputs, padded: Box::new(recipe) };
                    Some((price * padded as f64 / length as f64, recipe))
                }));
            }
        }
        found
    }

    fn price(&self, chip: OnChip, neighbours: u64) -> Priced<Recipe> {
        let sketch =
            Sketch { cells: chip.cells, rearranged: chip.rearranged, neighbours, field: Field::Complex };
        Some((self.prices.pass(&sketch, chip.work)?, chip.recipe))
    }

    /// The last forward pass and the first inverse one are a single pass along contiguous data.
    fn long_convolutions(&mut self, length: u64, neighbours: u64) -> Vec<Priced<Recipe>> {
        let middles = self.pass_lengths(length).into_iter();
        let candidates = middles.map(|middle| {
            let chip = self.on_chip(middle, middle)?;
            let (inner, middle_recipe) = self.price(OnChip { work: 2.0 * chip.work, ..chip }, neighbours)?;
            let (outer, recipe) = self.strided(length / middle)?;

            Some((inner + OUTER_PASS_FACTOR * outer, recipe.followed_by(middle_recipe, Level::Passes)))
        });
        candidates.collect()
    }

    pub fn pass_lengths(&self, length: u64) -> Vec<u64> {
        let mut found = divisors(length, self.prices.policy.capacity.max(self.prices.policy.largest_prime));
        found.retain(|&divisor| divisor < length);
        found
    }

    /// Two or more passes.
    pub fn splits(&mut self, length: u64) -> Vec<Priced<Recipe>> {
        let candidates = self.pass_lengths(length).into_iter().map(|first| {
            let (price, recipe) = self.on_chip(first, first).and_then(|chip| self.price(chip, MANY))?;
            let (rest_price, rest) = self.strided(length / first)?;
            Some((price + rest_price, recipe.followed_by(rest, Level::Passes)))
        });
        candidates.collect()
    }

    /// One or more passes, each across many neighbouring lines.
    fn strided(&mut self, length: u64) -> Priced<Recipe> {
        if !self.strided.contains_key(&length) {
            let whole = self.on_chip(length, length).and_then(|chip| self.price(chip, MANY));
            let split = if whole.as_ref().is_some_and(|found| found.0 < PRICE_OF_TWO_PASSES) {
                None
            } else {
                cheapest(self.splits(length))
            };
            self.strided.insert(length, cheapest([split, whole]));
        }
        self.strided[&length].clone()
    }

    pub fn recipe_of_pass(&mut self, length: u64) -> Option<Recipe> {
        self.on_chip(length, length).map(|chip| chip.recipe)
    }

    /// Across many neighbouring lines.
    pub fn price_of_pass(&mut self, length: u64) -> Option<f64> {
        Some(self.on_chip(length, length).and_then(|chip| self.price(chip, MANY))?.0)
    }

    fn on_chip(&mut self, length: u64, outputs: u64) -> Option<OnChip> {
        let least_work =
            |candidates: Vec<OnChip>| candidates.into_iter().min_by(|a, b| a.work.total_cmp(&b.work));
        if outputs < length {
            return least_work(self.on_chip_candidates(length, outputs));
        }
        if !self.on_chip.contains_key(&length) {
            let found = least_work(self.on_chip_candidates(length, length));
            self.on_chip.insert(length, found);
        }
        self.on_chip[&length].clone()
    }

    /// The recipes for one pass, priced by their work.
    pub fn on_chip_recipes(&mut self, length: u64, outputs: u64) -> Vec<Priced<Recipe>> {
        self.on_chip_candidates(length, outputs)
            .into_iter()
            .map(|chip| Some((chip.work, chip.recipe)))
            .collect()
    }

    fn on_chip_candidates(&mut self, length: u64, outputs: u64) -> Vec<OnChip> {
        if length > self.prices.policy.capacity.max(LONGEST_IN_REGISTERS) {
            return vec![];
        }
        let mut candidates = vec![self.direct(length).map(|(work, recipe)| {
            let cells = if matches!(recipe, Recipe::Butterfly(_)) { 0 } else { length };
            OnChip { recipe, work, cells, rearranged: false }
        })];
        let factors = prime_factors(length);
        if let Some(&prime) = factors.last().filter(|&&prime| prime > SMOOTH_PRIME) {
            let rough = factors.iter().filter(|&&factor| factor > SMOOTH_PRIME).product();
            let mut firsts = vec![self.rader(prime)];
            if rough < length {
                firsts.extend(
                    self.bluesteins(rough, rough)
                        .into_iter()
                        .min_by(|a, b| a.work.total_cmp(&b.work))
                        .map(Some),
                );
            }
            candidates.extend(self.bluesteins(length, outputs).into_iter().map(Some));
            candidates.extend(firsts.into_iter().map(|first| self.complete(first, length)));
        }
        candidates
            .into_iter()
            .flatten()
            .filter(|chip| self.prices.fits(chip.cells, chip.rearranged))
            .collect()
    }

    /// Follows a recipe for a factor with butterflies for the rest of `length`.
    fn complete(&mut self, first: Option<OnChip>, length: u64) -> Option<OnChip> {
        let first = first?;
        let others = length / first.recipe.length();
        if others == 1 {
            return Some(first);
        }
        let (work, rest) = self.direct(others)?;
        let recipe = first.recipe.followed_by(rest, Level::Rounds);
        Some(OnChip { recipe, work: first.work + work, cells: first.cells * others, rearranged: true })
    }

    /// Forward, multiply and back, with the two middle rounds as one.
    fn convolution(&mut self, length: u64) -> Priced<Recipe> {
        self.direct(length).map(|(work, recipe)| (2.0 * work - COPY_WORK, recipe))
    }

    fn rader(&mut self, prime: u64) -> Option<OnChip> {
        if small_factors(prime - 1, LARGEST_RADER_FACTOR).1 > 1 {
            return None;
        }
        let (work, recipe) = self.convolution(prime - 1)?;
        let recipe = Recipe::Rader(Box::new(recipe));
        Some(OnChip { recipe, work: work + PERMUTATION_WORK, cells: prime + 1, rearranged: true })
    }

    fn bluesteins(&mut self, length: u64, outputs: u64) -> Vec<OnChip> {
        let capacity = self.prices.policy.capacity;
        let candidates =
            padded_lengths(length, outputs).filter(|&padded| padded <= capacity).filter_map(|cells| {
                let (work, padded) = self.convolution(cells)?;
                let recipe = Recipe::Bluestein { length, outputs, padded: Box::new(padded) };
                Some(OnChip {
                    recipe,
                    work: work * cells as f64 / length as f64 + CHIRP_WORK,
                    cells,
                    rearranged: false,
                })
            });
        candidates.collect()
    }

    /// The ways to write a length as radices in descending order, priced by their work.
    pub fn factorings(&self, length: u64) -> Vec<Priced<Vec<u64>>> {
        let radices = self.radices(length, self.prices.policy.widest_radix);
        let (mut open, mut found) = (vec![(length, vec![])], vec![]);
        while let Some((rest, chosen)) = open.pop() {
            let most = chosen.last().copied().unwrap_or(u64::MAX);
            let next = radices.iter().filter(|&&radix| radix <= most && rest.is_multiple_of(radix));

            let next = next.filter(|&&radix| radix.saturating_mul(most) > MERGED_PRODUCT);
            open.extend(next.map(|&radix| (rest / radix, [chosen.as_slice(), &[radix]].concat())));
            if rest == 1 {
                found.push(Some((chosen.iter().map(|&radix| self.prices.round(radix)).sum(), chosen)));
            }
        }
        found
    }

    fn radices(&self, length: u64, largest: u64) -> Vec<u64> {
        let mut radices = divisors(length, largest.max(self.prices.policy.largest_prime));
        radices.retain(|&radix| {
            if prime_factors(radix).len() == 1 {
                radix <= self.prices.policy.largest_prime
            } else {
                radix <= largest
            }
        });
        radices
    }

    /// Butterflies alone, with their work.
    fn direct(&mut self, length: u64) -> Priced<Recipe> {
        if length == 1 {
            return Some((0.0, Recipe::Butterfly(1)));
        }
        if !self.direct.contains_key(&length) {
            let radices = self.radices(length, self.prices.policy.largest_radix);
            let candidates = radices.into_iter().map(|radix| {
                let (work, rest) = self.direct(length / radix)?;
                Some((
                    self.prices.round(radix) + work,
                    Recipe::Butterfly(radix).followed_by(rest, Level::Rounds),
                ))
            });
            let found = cheapest(candidates.collect::<Vec<_>>());
            self.direct.insert(length, found);
        }
        self.direct[&length].clone()
    }
}
