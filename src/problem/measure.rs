//! The real number that is stored in place of a result.

use std::hash::{Hash, Hasher};

/// What [`Transform::measure`](crate::Transform::measure) stores of each scaled result `z`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Measure {
    /// `|z|`, also where its square is beyond the precision's range.
    Magnitude,
    /// `|z|²`.
    Power,
    /// `10 log10 |z|²`.
    Decibels {
        /// What is stored in place of anything less. It may be minus infinity.
        floor: f64,
    },
}

impl Measure {
    fn identity(self) -> (u8, u64) {
        match self {
            Self::Magnitude => (0, 0),
            Self::Power => (1, 0),
            Self::Decibels { floor } => (2, floor.to_bits()),
        }
    }
}

impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Measure {}

impl Hash for Measure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
