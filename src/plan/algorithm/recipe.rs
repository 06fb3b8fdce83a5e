//! How one length is computed.

use super::shape::Field;
use std::fmt;

/// Every prime up to this has a cheap butterfly on every device. A length with no larger factor is *smooth*.
pub const SMOOTH_PRIME: u64 = 13;

/// What lies between two factors of a length: local memory, or device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Rounds,
    Passes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipe {
    Butterfly(u64),
    /// Cooley-Tukey within one kernel, the most significant input digit first.
    Rounds(Vec<Recipe>),
    /// Cooley-Tukey with a sweep of memory for each factor.
    Passes(Vec<Recipe>),
    /// A prime, as a convolution of the length one below it.
    Rader(Box<Recipe>),
    /// The first `outputs` bins of any length, as a convolution of a longer, smooth length.
    Bluestein {
        length: u64,
        outputs: u64,
        padded: Box<Recipe>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RealRecipe {
    /// A complex transform of the same length, without what only the upper half of its bins needs.
    Full(Recipe),
    /// A complex transform of half the length, within one kernel.
    Halved(Recipe),
    /// Real transforms down the columns, then complex ones along the half of the rows that is left.
    Split { columns: Box<RealRecipe>, rows: Recipe },
}

/// The recipe for one of a problem's DFTs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Method {
    Complex(Recipe),
    Real(RealRecipe),
}

/// The shortest convolution that gives Bluestein's algorithm the first `outputs` bins of `length` points.
pub fn least_padded_length(length: u64, outputs: u64) -> u64 {
    // With all outputs wanted, the filter's two ends are equal and may share a place.
    length + outputs - 1 - u64::from(outputs == length)
}

impl Recipe {
    /// Butterflies alone, in this order.
    pub fn of_radices(radices: &[u64]) -> Self {
        radices
            .iter()
            .fold(Self::Butterfly(1), |all, &radix| all.followed_by(Self::Butterfly(radix), Level::Rounds))
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Butterfly(length) | Self::Bluestein { length, .. } => *length,
            Self::Rounds(factors) | Self::Passes(factors) => {
                factors.iter().map(Self::length).fold(1, u64::saturating_mul)
            }
            Self::Rader(convolution) => convolution.length().saturating_add(1),
        }
    }

    pub fn outputs(&self) -> u64 {
        match self {
            Self::Bluestein { outputs, .. } => *outputs,
            _ => self.length(),
        }
    }

    /// The first round's radix, if there are several rounds and the first is a plain butterfly.
    pub fn first_radix(&self) -> Option<u64> {
        match self {
            Self::Rounds(factors) if matches!(factors[0], Self::Butterfly(_)) => Some(factors[0].length()),
            _ => None,
        }
    }

    /// The radices in order, if the recipe is made of butterflies alone.
    pub fn radices(&self) -> Option<Vec<u64>> {
        let radix = |recipe: &Self| matches!(recipe, Self::Butterfly(_)).then(|| recipe.length());
        match self {
            Self::Rounds(factors) => factors.iter().map(radix).collect(),
            _ => radix(self).map(|radix| vec![radix]),
        }
    }

    fn butterflies(&self) -> Vec<u64> {
        match self {
            Self::Butterfly(radix) => vec![*radix],
            Self::Rounds(factors) | Self::Passes(factors) => {
                factors.iter().flat_map(Self::butterflies).collect()
            }
            Self::Rader(inner) | Self::Bluestein { padded: inner, .. } => inner.butterflies(),
        }
    }

    pub fn is_on_chip(&self) -> bool {
        match self {
            Self::Passes(_) => false,
            Self::Bluestein { padded, .. } => padded.is_on_chip(),
            _ => true,
        }
    }

    /// The product of two recipes, flattened.
    pub fn followed_by(self, rest: Self, level: Level) -> Self {
        let factors = |recipe| match recipe {
            Self::Butterfly(1) => vec![],
            Self::Rounds(factors) if level == Level::Rounds => factors,
            Self::Passes(factors) => factors,
            other => vec![other],
        };
        let mut all = [factors(self), factors(rest)].concat();
        match all.len() {
            0 => Self::Butterfly(1),
            1 => all.remove(0),
            _ if level == Level::Passes => Self::Passes(all),
            _ => Self::Rounds(all),
        }
    }
}

impl RealRecipe {
    /// The complex recipes that it is made of.
    fn parts(&self) -> Vec<&Recipe> {
        match self {
            Self::Full(recipe) | Self::Halved(recipe) => vec![recipe],
            Self::Split { columns, rows } => [columns.parts(), vec![rows]].concat(),
        }
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Full(recipe) => recipe.length(),
            Self::Halved(recipe) => recipe.length().saturating_mul(2),
            Self::Split { columns, rows } => columns.length().saturating_mul(rows.length()),
        }
    }
}

impl Method {
    /// The complex recipes that it is made of.
    pub fn parts(&self) -> Vec<&Recipe> {
        match self {
            Self::Complex(recipe) => vec![recipe],
            Self::Real(recipe) => recipe.parts(),
        }
    }

    /// Every radix that it names.
    pub fn butterflies(&self) -> Vec<u64> {
        self.parts().into_iter().flat_map(Recipe::butterflies).collect()
    }

    /// The field of the input, and the length.
    pub fn solves(&self) -> (Field, u64) {
        match self {
            Self::Complex(recipe) => (Field::Complex, recipe.length()),
            Self::Real(recipe) => (Field::Real, recipe.length()),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Complex(recipe) => recipe.fmt(f),
            Self::Real(recipe) => recipe.fmt(f),
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined =
            |factors: &[Self], glue| factors.iter().map(Self::to_string).collect::<Vec<_>>().join(glue);
        match self {
            Self::Butterfly(radix) => write!(f, "{radix}"),
            Self::Rounds(factors) => f.write_str(&joined(factors, "x")),
            Self::Passes(factors) => f.write_str(&joined(factors, " | ")),
            Self::Rader(convolution) => write!(f, "Rader {} ({convolution})", self.length()),
            Self::Bluestein { length, padded, .. } => write!(f, "Bluestein {length} ({padded})"),
        }
    }
}

impl fmt::Display for RealRecipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Full(recipe) => write!(f, "real ({recipe})"),
            Self::Halved(recipe) => write!(f, "real pairs ({recipe})"),
            Self::Split { columns, rows } => write!(f, "{columns} | {rows}"),
        }
    }
}
