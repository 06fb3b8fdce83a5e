//! Lists the recipes for a length with rough prices, and finds the cheapest.

use crate::math::integers::{divisors, small_factors};
use crate::plan::algorithm::recipe::{RealRecipe, Recipe};
use crate::plan::cost::rough::{Costs, Tile};
use std::collections::HashMap;

/// As many neighbouring lines as a pass could want.
const MANY: u64 = 1024;
/// Work a point of the steps around a convolution or a half-length transform.
const CHIRP_WORK: f64 = 12.0;
const PERMUTATION_WORK: f64 = 50.0;
const UNTANGLE_WORK: f64 = 30.0;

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
    costs: &'a Costs<'a>,
    direct: HashMap<u64, Priced<Recipe>>,
    on_chip: HashMap<u64, Option<OnChip>>,
    strided: HashMap<u64, Priced<Recipe>>,
}

/// Among equal prices the last wins, which puts large factors first.
fn cheapest<T>(candidates: impl IntoIterator<Item = Priced<T>>) -> Priced<T> {
    candidates.into_iter().flatten().reduce(|best, next| if next.0 <= best.0 + 1e-9 { next } else { best })
}

/// Lengths for Bluestein's convolution. Mostly powers of two, which lose the fewest digits.
fn padded_lengths(length: u64, outputs: u64) -> impl Iterator<Item = u64> {
    // With all outputs wanted, the filter's two ends are equal and may share a place.
    let least = length + outputs - 1 - u64::from(outputs == length);
    let largest_odd_part: u64 = if length > 1 << 20 { 7 } else { 135 };
    let odd_parts = (1..=largest_odd_part).step_by(2).filter(|&odd| small_factors(odd, 13).1 == 1);
    let lengths = odd_parts.map(move |odd| odd * least.div_ceil(odd).next_power_of_two());
    lengths.filter(move |&padded| padded <= least.next_power_of_two())
}

impl<'a> Chooser<'a> {
    pub fn new(costs: &'a Costs) -> Self {
        Self { costs, direct: HashMap::new(), on_chip: HashMap::new(), strided: HashMap::new() }
    }

    pub fn complex(&mut self, length: u64, neighbours: u64) -> Recipe {
        self.any(length, length, neighbours).1
    }

    pub fn real(&mut self, length: u64, neighbours: u64) -> RealRecipe {
        cheapest(self.real_candidates(length, neighbours)).expect("one is priced").1
    }

    pub fn real_candidates(&mut self, length: u64, neighbours: u64) -> Vec<Priced<RealRecipe>> {
        let (price, full) = self.any(length, length / 2 + 1, neighbours);
        // Several passes over full complex data would need twice the scratch that the signal takes.
        let full = Some((
            2.0 * price + if matches!(full, Recipe::Passes(_)) { 4.0 } else { 0.0 },
            RealRecipe::Full(full),
        ));
        let splits =
            divisors(length, 2 * self.costs.capacity.max(32)).into_iter().filter(|&height| height < length);
        let splits: Vec<_> = splits
            .map(|height| {
                let (down, columns) = cheapest(self.real_pass(height, MANY))?;
                let (along, rows) = self.strided(length / height)?;
                let kept = (height / 2 + 1) as f64 * 2.0 / height as f64;
                // With three passes or more, the rows beyond half are scratch beyond the signal's size.
                let excess = if matches!(rows, Recipe::Passes(_)) { 16.0 * (kept - 1.0) } else { 0.0 };
                Some((down + along * kept + excess, RealRecipe::Split { columns: Box::new(columns), rows }))
            })
            .collect();
        [splits, vec![full], self.real_pass(length, neighbours).into()].concat()
    }

    fn real_pass(&mut self, length: u64, neighbours: u64) -> [Priced<RealRecipe>; 2] {
        let full = self.on_chip(length, length / 2 + 1).and_then(|chip| {
            let (work, rearranged) = match chip.recipe.first_radix() {
                Some(radix) => (chip.work * (radix + 2) as f64 / radix as f64 + UNTANGLE_WORK + 10.0, true),
                // A single butterfly drops the operations on zeros.
                None => (chip.work * if chip.cells == 0 { 1.0 } else { 2.0 }, chip.rearranged),
            };
            let tile = Tile { cells: chip.cells, rearranged, neighbours, real: true };
            Some((self.costs.pass(&tile, work)?, RealRecipe::Full(chip.recipe)))
        });
        let halved =
            (length.is_multiple_of(2) && length > 2).then(|| self.on_chip(length / 2, length / 2)).flatten();
        let halved = halved.and_then(|chip| {
            let tile =
                Tile { cells: chip.cells.max(length / 2 + 1), rearranged: true, neighbours, real: true };
            Some((self.costs.pass(&tile, chip.work + UNTANGLE_WORK)?, RealRecipe::Halved(chip.recipe)))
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
        if small_factors(length, 13).1 > 1 && found.iter().flatten().all(|each| each.0 > 4.0) {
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
        let tile = Tile { cells: chip.cells, rearranged: chip.rearranged, neighbours, real: false };
        Some((self.costs.pass(&tile, chip.work)?, chip.recipe))
    }

    /// The last forward pass and the first inverse one are a single pass along contiguous data.
    fn long_convolutions(&mut self, length: u64, neighbours: u64) -> Vec<Priced<Recipe>> {
        let forced = self.forced("passes", length).map(|factors| factors[factors.len() - 1]);
        let middles =
            self.pass_lengths(length).into_iter().filter(|&middle| forced.is_none_or(|only| only == middle));
        let candidates = middles.map(|middle| {
            let chip = self.on_chip(middle, middle)?;
            let (inner, middle_recipe) = self.price(OnChip { work: 2.0 * chip.work, ..chip }, neighbours)?;
            let (outer, recipe) = self.strided(length / middle)?;
            // The outer passes move only half as much on one side.
            Some((inner + 1.7 * outer, recipe.followed_by(middle_recipe, true)))
        });
        candidates.collect()
    }

    fn pass_lengths(&self, length: u64) -> Vec<u64> {
        let mut found = divisors(length, self.costs.capacity.max(self.costs.largest_direct_prime()));
        found.retain(|&divisor| divisor < length);
        found
    }

    fn forced(&self, name: &str, length: u64) -> Option<Vec<u64>> {
        self.costs.device.tuned_lists(name).find(|factors| factors.iter().product::<u64>() == length)
    }

    /// Two or more passes.
    pub fn splits(&mut self, length: u64) -> Vec<Priced<Recipe>> {
        if let Some(factors) = self.forced("passes", length) {
            let passes = factors.into_iter().map(|factor| Some(self.on_chip(factor, factor)?.recipe));
            return vec![passes.collect::<Option<_>>().map(|passes| (0.0, Recipe::Passes(passes)))];
        }
        let candidates = self.pass_lengths(length).into_iter().map(|first| {
            let (price, recipe) = self.on_chip(first, first).and_then(|chip| self.price(chip, MANY))?;
            let (rest_price, rest) = self.strided(length / first)?;
            Some((price + rest_price, recipe.followed_by(rest, true)))
        });
        candidates.collect()
    }

    /// One or more passes, each across many neighbouring lines.
    fn strided(&mut self, length: u64) -> Priced<Recipe> {
        if !self.strided.contains_key(&length) {
            let whole = self.on_chip(length, length).and_then(|chip| self.price(chip, MANY));
            let split = if whole.as_ref().is_some_and(|found| found.0 < 2.0) {
                None
            } else {
                cheapest(self.splits(length))
            };
            self.strided.insert(length, cheapest([split, whole]));
        }
        self.strided[&length].clone()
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

    /// Priced by their work.
    pub fn on_chip_recipes(&mut self, length: u64, outputs: u64) -> Vec<Priced<Recipe>> {
        self.on_chip_candidates(length, outputs)
            .into_iter()
            .map(|chip| Some((chip.work, chip.recipe)))
            .collect()
    }

    fn on_chip_candidates(&mut self, length: u64, outputs: u64) -> Vec<OnChip> {
        if length > self.costs.capacity.max(64) {
            return vec![];
        }
        let mut candidates = vec![self.direct(length).map(|(work, recipe)| {
            let cells = if matches!(recipe, Recipe::Butterfly(_)) { 0 } else { length };
            OnChip { recipe, work, cells, rearranged: false }
        })];
        let (factors, _) = small_factors(length, length);
        if let Some(&prime) = factors.last().filter(|&&prime| prime > 13) {
            let rough = factors.iter().filter(|&&factor| factor > 13).product();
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
            candidates.extend(firsts.into_iter().map(|first| self.widen(first, length)));
        }
        candidates
            .into_iter()
            .flatten()
            .filter(|chip| chip.cells <= self.costs.room(chip.rearranged))
            .collect()
    }

    /// Follows a recipe for a factor with butterflies for the rest of `length`.
    fn widen(&mut self, first: Option<OnChip>, length: u64) -> Option<OnChip> {
        let first = first?;
        let others = length / first.recipe.length();
        if others == 1 {
            return Some(first);
        }
        let (work, rest) = self.direct(others)?;
        let recipe = first.recipe.followed_by(rest, false);
        Some(OnChip { recipe, work: first.work + work, cells: first.cells * others, rearranged: true })
    }

    /// Forward, multiply and back, with the two middle rounds as one.
    fn convolution(&mut self, length: u64) -> Priced<Recipe> {
        self.direct(length).map(|(work, recipe)| (2.0 * work - 14.0, recipe))
    }

    fn rader(&mut self, prime: u64) -> Option<OnChip> {
        // Butterflies of larger primes are slower than padding once they run in both directions.
        if small_factors(prime - 1, 31).1 > 1 {
            return None;
        }
        let (work, recipe) = self.convolution(prime - 1)?;
        let recipe = Recipe::Rader(Box::new(recipe));
        Some(OnChip { recipe, work: work + PERMUTATION_WORK, cells: prime + 1, rearranged: true })
    }

    fn bluesteins(&mut self, length: u64, outputs: u64) -> Vec<OnChip> {
        let capacity = self.costs.capacity;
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
        let radices = self.radices(length, self.costs.widest_radix());
        let (mut open, mut found) = (vec![(length, vec![])], vec![]);
        while let Some((rest, chosen)) = open.pop() {
            let most = chosen.last().copied().unwrap_or(u64::MAX);
            let next = radices.iter().filter(|&&radix| radix <= most && rest.is_multiple_of(radix));
            // Two radices this small would always be one.
            let next = next.filter(|&&radix| radix.saturating_mul(most) > 12);
            open.extend(next.map(|&radix| (rest / radix, [chosen.as_slice(), &[radix]].concat())));
            if rest == 1 && self.forced("radices", length).is_none() {
                found.push(Some((chosen.iter().map(|&radix| self.costs.round(radix)).sum(), chosen)));
            }
        }
        found
    }

    fn radices(&self, length: u64, largest: u64) -> Vec<u64> {
        let mut radices = divisors(length, largest.max(self.costs.largest_direct_prime()));
        radices.retain(|&radix| radix <= largest || small_factors(radix, radix).0.len() == 1);
        radices
    }

    /// Butterflies alone, with their work.
    fn direct(&mut self, length: u64) -> Priced<Recipe> {
        if length == 1 {
            return Some((0.0, Recipe::Butterfly(1)));
        }
        if let Some(radices) = self.forced("radices", length) {
            let work = radices.iter().map(|&radix| self.costs.round(radix)).sum();
            let rounds = radices.into_iter().map(Recipe::Butterfly);
            return Some((work, rounds.reduce(|all, next| all.followed_by(next, false))?));
        }
        if !self.direct.contains_key(&length) {
            let radices = self.radices(length, self.costs.largest_radix());
            let candidates = radices.into_iter().map(|radix| {
                let (work, rest) = self.direct(length / radix)?;
                Some((self.costs.round(radix) + work, Recipe::Butterfly(radix).followed_by(rest, false)))
            });
            let found = cheapest(candidates.collect::<Vec<_>>());
            self.direct.insert(length, found);
        }
        self.direct[&length].clone()
    }
}
