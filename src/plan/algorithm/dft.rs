//! Spells out recipes as steps.
//!
//! Cooley-Tukey runs by decimation in frequency, in place: the index is split into digits, each digit in
//! turn is transformed and twiddled by those below it, and the digits are joined in the opposite order. The
//! same steps serve within a kernel and across kernels, so a long transform needs no twiddle pass and no
//! transpose of its own.

use super::recipe::{Level, Method, RealRecipe, Recipe};
use super::shape::{Dim, Sizes};
use super::stage::{inverted, Digits, Factor, Remainder, Stage, Step};
use super::table::Constants;
use crate::problem::Window;

/// Hands out dimensions for digits.
pub struct Speller {
    pub dims_used: usize,
}

pub fn multiply(factor: Factor) -> Stage {
    Stage::Multiply { factor, conjugate: false }
}

impl Speller {
    fn fresh(&mut self) -> Dim {
        self.dims_used += 1;
        Dim::numbered(self.dims_used - 1)
    }

    /// The forward DFT along `dim`.
    pub fn dft(&mut self, dim: Dim, method: &Method) -> Vec<Step> {
        match method {
            Method::Complex(recipe) => self.complex(dim, recipe),
            Method::Real(recipe) => self.real(dim, recipe),
        }
    }

    fn complex(&mut self, dim: Dim, recipe: &Recipe) -> Vec<Step> {
        self.twiddled(dim, recipe, &Remainder { weights: Sizes::default(), count: 1 })
    }

    /// Transforms `dim` as the digit above `rest` in a longer index.
    fn twiddled(&mut self, dim: Dim, recipe: &Recipe, rest: &Remainder) -> Vec<Step> {
        let mut steps = match recipe {
            Recipe::Rounds(factors) => return self.cooley_tukey(dim, factors, rest, Level::Rounds),
            Recipe::Passes(factors) => return self.cooley_tukey(dim, factors, rest, Level::Passes),
            Recipe::Butterfly(1) => return vec![],
            Recipe::Butterfly(_) => vec![Step::Butterfly { dim, inverse: false }],
            Recipe::Rader(convolution) => self.rader(dim, convolution),
            Recipe::Bluestein { length, outputs, padded } => self.bluestein(dim, *length, *outputs, padded),
        };
        if rest.count > 1 {
            steps.push(Step::Store(multiply(Factor::Twiddle {
                digit: dim,
                radix: recipe.length(),
                rest: rest.clone(),
            })));
        }
        steps
    }

    /// For n = ab and w = exp(-2πi / n), X[k + a m] = Σ_j w^(a j m) w^(j k) Σ_i w^(b i k) x[b i + j]: DFTs of
    /// length a, twiddles, and DFTs of length b, which divide in the same way.
    fn cooley_tukey(&mut self, dim: Dim, factors: &[Recipe], rest: &Remainder, level: Level) -> Vec<Step> {
        let digits: Sizes = factors.iter().map(|factor| (self.fresh(), factor.length())).collect();
        let extents: Sizes = digits.iter().rev().collect();
        let split = Digits { dim, extent: digits.product(), weights: extents.packed(), extents, level };
        let mut steps = vec![Step::Load(Stage::Digits(split.clone()))];
        for (done, (digit, factor)) in digits.dims().zip(factors).enumerate() {
            if level == Level::Passes && done > 0 {
                steps.push(Step::Boundary);
            }
            let lower: Sizes = digits.0[done + 1..].iter().rev().copied().collect();
            let lifted = lower.packed().0.into_iter().map(|(dim, weight)| (dim, weight * rest.count));
            let weights = rest.weights.iter().chain(lifted).collect();
            steps.extend(self.twiddled(
                digit,
                factor,
                &Remainder { weights, count: lower.product() * rest.count },
            ));
        }
        steps.push(Step::Store(Stage::Digits(Digits { weights: digits.packed(), ..split })));
        steps
    }

    /// A circular convolution. The spectrum is never put in order: `filter` gets its index in digits, with
    /// those of the last pass least significant.
    fn convolve(&mut self, dim: Dim, recipe: &Recipe, filter: impl FnOnce(Sizes) -> Factor) -> Vec<Step> {
        let mut steps = self.complex(dim, recipe);
        let mut index = Sizes(vec![(dim, 1)]);
        while let Some(Step::Store(Stage::Digits(digits))) = steps.last() {
            index = index.filtered(|dim| dim != digits.dim);
            index.0.extend(if digits.level == Level::Passes {
                digits.extents.packed().0
            } else {
                digits.weights.0.clone()
            });
            steps.pop();
        }
        let back = inverted(&steps);
        steps.push(Step::Store(multiply(filter(index))));
        steps.extend(back);
        steps
    }

    /// X[g^-q] = x[0] + Σ x[g^m] w^(g^(m-q)) for a generator g.
    fn rader(&mut self, dim: Dim, convolution: &Recipe) -> Vec<Step> {
        let prime = convolution.length() + 1;
        let mut digits = vec![];
        let middle = self.convolve(dim, convolution, |index| {
            digits = index.dims().collect();
            Factor::Rader { prime, index }
        });
        let order = |inverse| Stage::RaderOrder { dim, prime, inverse, digits: digits.clone() };
        [vec![Step::Load(order(false))], middle, vec![Step::Store(order(true))]].concat()
    }

    /// jk = (j² + k² - (k-j)²) / 2 makes the DFT a convolution between two chirps.
    fn bluestein(&mut self, dim: Dim, length: u64, outputs: u64, padded: &Recipe) -> Vec<Step> {
        let passes = match padded {
            Recipe::Passes(factors) => factors.iter().map(Recipe::length).collect(),
            whole => vec![whole.length()],
        };
        let chirp =
            multiply(Factor::Table { constants: Constants::Chirp { length }, index: Sizes(vec![(dim, 1)]) });
        let window = |count| Stage::Window { dim, extent: padded.length(), window: Window::first(count) };
        let constants = Constants::ChirpSpectrum { length, outputs, passes };
        [
            vec![Step::Load(chirp.clone()), Step::Load(window(length))],
            self.convolve(dim, padded, |index| Factor::Table { constants, index }),
            vec![Step::Store(window(outputs)), Step::Store(chirp)],
        ]
        .concat()
    }

    /// From reals to length/2 + 1 bins; the others follow from X[n - k] = conj(X[k]). `Stage::Untangle` has the
    /// identity for a halved length.
    fn real(&mut self, dim: Dim, recipe: &RealRecipe) -> Vec<Step> {
        let length = recipe.length();
        match recipe {
            RealRecipe::Full(recipe) => self.real_as_complex(dim, recipe),
            RealRecipe::Halved(recipe) => [
                vec![Step::Load(Stage::Pairs { dim, pairs: length / 2 })],
                self.complex(dim, recipe),
                vec![Step::Load(Stage::Untangle { dim, pairs: length / 2, inverse: false })],
            ]
            .concat(),
            RealRecipe::Split { columns, rows } => self.real_split(dim, columns, rows),
        }
    }

    /// The complex DFT of x + 0i.
    fn real_as_complex(&mut self, dim: Dim, recipe: &Recipe) -> Vec<Step> {
        let length = recipe.length();
        let mut steps = vec![Step::Load(Stage::Real { imaginary: false })];
        steps.extend(self.complex(dim, recipe));
        // The first butterflies get real data, so only half of their outputs need to go on.
        let low_digit = recipe.first_radix().and_then(|radix| {
            let [_, _, Step::Butterfly { dim: digit, .. }, .., Step::Store(Stage::Digits(join))] =
                steps.as_mut_slice()
            else {
                return None;
            };
            join.extents.set(*digit, radix / 2 + 1);
            Some((*digit, radix))
        });
        if let Some((dim, radix)) = low_digit {
            steps.insert(
                3,
                Step::Store(Stage::Hermitian { dim, length: radix, extent: radix, low_digit: None }),
            );
        }
        if length > 1 {
            steps.push(Step::Store(Stage::Hermitian { dim, length, extent: recipe.outputs(), low_digit }));
        }
        steps
    }

    /// Cooley-Tukey with real DFTs first. Their bins past the middle would only give mirror images of X, so those
    /// rows are left out.
    fn real_split(&mut self, dim: Dim, columns: &RealRecipe, rows: &Recipe) -> Vec<Step> {
        let (down, along) = (self.fresh(), self.fresh());
        let (height, width) = (columns.length(), rows.length());
        let length = height * width;
        let digits = |kept_rows, weights| {
            let extents = Sizes(vec![(along, width), (down, kept_rows)]);
            Stage::Digits(Digits {
                dim,
                extent: length,
                extents,
                weights: Sizes(weights),
                level: Level::Passes,
            })
        };
        // Between two passes the data takes no more room than the signal. A pass in the middle could not work
        // in place on that form, so longer transforms keep the imaginary parts of the two real rows.
        let half_complex = Stage::HalfComplex { dim: down, length: height };
        let between = match rows {
            Recipe::Passes(_) => vec![Step::Boundary],
            _ => vec![Step::Store(half_complex.clone()), Step::Boundary, Step::Load(half_complex)],
        };
        let rest = Remainder { weights: Sizes(vec![(along, 1)]), count: width };
        [
            vec![Step::Load(digits(height, vec![(along, 1), (down, width)]))],
            self.real(down, columns),
            between,
            vec![Step::Load(multiply(Factor::Twiddle { digit: down, radix: height, rest }))],
            self.complex(along, rows),
            vec![Step::Store(digits(height / 2 + 1, vec![(down, 1), (along, height)]))],
            vec![Step::Store(Stage::Hermitian {
                dim,
                length,
                extent: length,
                low_digit: Some((down, height)),
            })],
        ]
        .concat()
    }
}
