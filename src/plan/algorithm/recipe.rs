//! How one length is computed.

use std::fmt;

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

impl Recipe {
    pub fn length(&self) -> u64 {
        match self {
            Self::Butterfly(length) | Self::Bluestein { length, .. } => *length,
            Self::Rounds(factors) | Self::Passes(factors) => factors.iter().map(Self::length).product(),
            Self::Rader(convolution) => convolution.length() + 1,
        }
    }

    pub fn outputs(&self) -> u64 {
        match self {
            Self::Bluestein { outputs, .. } => *outputs,
            _ => self.length(),
        }
    }

    /// For several rounds of which the first is a plain butterfly.
    pub fn first_radix(&self) -> Option<u64> {
        match self {
            Self::Rounds(factors) if matches!(factors[0], Self::Butterfly(_)) => Some(factors[0].length()),
            _ => None,
        }
    }

    /// If it is made of butterflies alone.
    pub fn radices(&self) -> Option<Vec<u64>> {
        let radix = |recipe: &Self| matches!(recipe, Self::Butterfly(_)).then(|| recipe.length());
        match self {
            Self::Rounds(factors) => factors.iter().map(radix).collect(),
            _ => radix(self).map(|radix| vec![radix]),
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
    pub fn followed_by(self, rest: Self, across_passes: bool) -> Self {
        let factors = |recipe| match recipe {
            Self::Butterfly(1) => vec![],
            Self::Rounds(factors) if !across_passes => factors,
            Self::Passes(factors) => factors,
            other => vec![other],
        };
        let mut all = [factors(self), factors(rest)].concat();
        match all.len() {
            0 => Self::Butterfly(1),
            1 => all.remove(0),
            _ if across_passes => Self::Passes(all),
            _ => Self::Rounds(all),
        }
    }
}

impl RealRecipe {
    pub fn length(&self) -> u64 {
        match self {
            Self::Full(recipe) => recipe.length(),
            Self::Halved(recipe) => 2 * recipe.length(),
            Self::Split { columns, rows } => columns.length() * rows.length(),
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
