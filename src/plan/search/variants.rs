//! The recipes that differ from one in a single decision, for the planner to weigh with its finer estimate.

use super::chooser::{Chooser, Priced};
use crate::plan::algorithm::flow::Dft;
use crate::plan::algorithm::recipe::{Method, RealRecipe, Recipe};
use crate::plan::algorithm::shape::Field;

/// How many alternatives get an estimate, and up to which multiple of the best rough price. They are rules of
/// thumb that trade planning time for speed.
struct Shortlist {
    count: usize,
    slack: f64,
}

/// For a whole DFT, for one of its passes, and for the radices of one transform.
const METHODS: Shortlist = Shortlist { count: 8, slack: 1.5 };
const PASS_METHODS: Shortlist = Shortlist { count: 5, slack: 1.5 };
const FACTORINGS: Shortlist = Shortlist { count: 10, slack: 1.6 };
/// For splits whose first pass joins that of the nearer axes. Each is at least a quarter shorter than the last.
const JOINABLE_SPLITS: usize = 6;

/// The alternatives for each decision, the coarsest decision first. A decision's place does not depend on the
/// outcome of later ones.
pub type Decisions<T> = Vec<Vec<T>>;

/// The few cheapest, of those whose rough price is near the best.
fn promising<T>(candidates: Vec<Priced<T>>, Shortlist { count, slack }: Shortlist) -> Vec<T> {
    let mut priced: Vec<_> = candidates.into_iter().flatten().collect();
    priced.sort_by(|a, b| a.0.total_cmp(&b.0));
    let limit = priced.first().map_or(0.0, |best| best.0 * slack);
    priced.into_iter().take_while(|each| each.0 <= limit).take(count).map(|each| each.1).collect()
}

fn wrapped<T, U>(decisions: Decisions<T>, wrap: impl Fn(T) -> U) -> Decisions<U> {
    decisions.into_iter().map(|variants| variants.into_iter().map(&wrap).collect()).collect()
}

/// Every choice of the first and the last radix, which are the ones that meet device memory.
fn orders(radices: &[u64]) -> Vec<Recipe> {
    let mut found = vec![];
    for (first, last) in
        (0..radices.len()).flat_map(|first| (1..radices.len()).map(move |last| (first, last)))
    {
        let mut order = radices.to_vec();
        order[..=first].rotate_right(1);
        order[last..].rotate_left(1);
        if !found.contains(&order) {
            found.push(order);
        }
    }
    found.iter().map(|order| Recipe::of_radices(order)).collect()
}

impl Chooser<'_> {
    /// The alternatives for the first decision: the algorithm, and the lengths of the passes.
    pub fn promising_methods(&mut self, &Dft { field, length, neighbours, .. }: &Dft) -> Vec<Method> {
        match field {
            Field::Complex => promising(self.candidates(length, length, neighbours), METHODS)
                .into_iter()
                .map(Method::Complex)
                .collect(),
            Field::Real => promising(self.real_candidates(length, neighbours), METHODS)
                .into_iter()
                .map(Method::Real)
                .collect(),
        }
    }

    /// The decisions that remain within a method.
    pub fn decisions(&mut self, method: &Method) -> Decisions<Method> {
        match method {
            Method::Complex(recipe) => wrapped(self.inner_decisions(recipe), Method::Complex),
            Method::Real(recipe) => wrapped(self.inner_real_decisions(recipe), Method::Real),
        }
    }

    /// Two passes, of which the first is short enough to join that of the nearer axes, in a range of sizes.
    pub fn joinable_splits(&mut self, &Dft { length, neighbours, .. }: &Dft) -> Vec<Recipe> {
        let (mut found, mut most) = (vec![], self.prices.policy.capacity / neighbours);
        for (_, split) in self.splits(length).into_iter().flatten().rev() {
            if let Recipe::Passes(factors) = &split {
                if factors.len() == 2 && factors[0].length() <= most && found.len() < JOINABLE_SPLITS {
                    most = factors[0].length() * 3 / 4;
                    found.push(split);
                }
            }
        }
        found
    }

    fn inner_real_decisions(&mut self, recipe: &RealRecipe) -> Decisions<RealRecipe> {
        match recipe {
            RealRecipe::Full(inner) => {
                wrapped(self.pass_decisions(inner, inner.length() / 2 + 1), RealRecipe::Full)
            }
            RealRecipe::Halved(inner) => {
                wrapped(self.pass_decisions(inner, inner.length()), RealRecipe::Halved)
            }
            RealRecipe::Split { columns, rows } => {
                let down = self.inner_real_decisions(columns);
                let down =
                    wrapped(down, |own| RealRecipe::Split { columns: Box::new(own), rows: rows.clone() });
                let along = self.pass_decisions(rows, rows.length());
                [down, wrapped(along, |rows| RealRecipe::Split { columns: columns.clone(), rows })].concat()
            }
        }
    }

    /// The first is for the algorithm, if the recipe is that of one pass.
    fn pass_decisions(&mut self, recipe: &Recipe, outputs: u64) -> Decisions<Recipe> {
        let methods =
            if recipe.is_on_chip() { self.on_chip_recipes(recipe.length(), outputs) } else { vec![] };
        [vec![promising(methods, PASS_METHODS)], self.inner_decisions(recipe)].concat()
    }

    fn inner_decisions(&mut self, recipe: &Recipe) -> Decisions<Recipe> {
        if let Some(radices) = recipe.radices() {
            let factorings = promising(self.factorings(recipe.length()), FACTORINGS);
            return vec![
                factorings.iter().map(|radices| Recipe::of_radices(radices)).collect(),
                orders(&radices),
            ];
        }
        let replaced =
            |factors: &[Recipe], at: usize, own| [&factors[..at], &[own], &factors[at + 1..]].concat();
        match recipe {
            Recipe::Butterfly(_) => vec![],
            Recipe::Rader(inner) => wrapped(self.inner_decisions(inner), |own| Recipe::Rader(Box::new(own))),
            &Recipe::Bluestein { length, outputs, ref padded } => {
                wrapped(self.inner_decisions(padded), |own| Recipe::Bluestein {
                    length,
                    outputs,
                    padded: Box::new(own),
                })
            }
            // Only the first factor is more than a butterfly.
            Recipe::Rounds(factors) => {
                wrapped(self.inner_decisions(&factors[0]), |own| Recipe::Rounds(replaced(factors, 0, own)))
            }
            Recipe::Passes(factors) => (factors.iter().enumerate())
                .flat_map(|(at, factor)| {
                    wrapped(self.pass_decisions(factor, factor.length()), |own| {
                        Recipe::Passes(replaced(factors, at, own))
                    })
                })
                .collect(),
        }
    }
}
