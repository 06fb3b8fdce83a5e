//! The array that flows through a transform: named dimensions with extents.

use std::fmt;

/// An axis, a loop, or a digit of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dim(pub usize);

impl Dim {
    pub const BATCH: Self = Self(0);
    pub const CHANNEL: Self = Self(1);
    pub const FILTER: Self = Self(2);
    /// Which of its lines a work-group is handling.
    pub const LINE: Self = Self(3);
    /// The place of a slab in a ring of scratch.
    pub const RING: Self = Self(4);
    /// The real and the imaginary part, while a cosine or sine kind takes them apart.
    pub const PART: Self = Self(5);
    /// The blocks of overlap-save.
    pub const BLOCK: Self = Self(6);
    /// A frame's place in the group that is summed first. The frames' loop then counts the groups.
    pub const TERM: Self = Self(7);
    /// Axes, then loops, then digits are numbered from here.
    const FIRST_FREE: usize = 8;

    pub fn numbered(number: usize) -> Self {
        Self(Self::FIRST_FREE + number)
    }
}

/// A number for each of some dimensions: extents, strides or weights.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sizes(pub Vec<(Dim, u64)>);

impl Sizes {
    pub fn get(&self, dim: Dim) -> Option<u64> {
        self.0.iter().find(|entry| entry.0 == dim).map(|entry| entry.1)
    }

    pub fn contains(&self, dim: Dim) -> bool {
        self.get(dim).is_some()
    }

    pub fn set(&mut self, dim: Dim, size: u64) {
        match self.0.iter_mut().find(|entry| entry.0 == dim) {
            Some(entry) => entry.1 = size,
            None => self.0.push((dim, size)),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Dim, u64)> + '_ {
        self.0.iter().copied()
    }

    pub fn dims(&self) -> impl Iterator<Item = Dim> + '_ {
        self.iter().map(|entry| entry.0)
    }

    pub fn filtered(&self, keep: impl Fn(Dim) -> bool) -> Self {
        self.iter().filter(|entry| keep(entry.0)).collect()
    }

    pub fn without(&self, others: &Self) -> Self {
        self.filtered(|dim| !others.contains(dim))
    }

    /// Drops extents of 1, whose coordinate is always 0.
    pub fn significant(&self) -> Self {
        self.iter().filter(|entry| entry.1 > 1).collect()
    }

    pub fn product(&self) -> u64 {
        self.iter().fold(1, |product, entry| product.saturating_mul(entry.1))
    }

    /// The product with `batch` in place of the batch's extent, which a plan does not fix.
    pub fn product_for(&self, batch: u64) -> u64 {
        self.iter()
            .map(|(dim, extent)| if dim == Dim::BATCH { batch } else { extent })
            .fold(1, u64::saturating_mul)
    }

    /// The strides that pack these extents, the first contiguous.
    pub fn packed(&self) -> Self {
        let mut stride = 1u64;
        let strides = self.iter().map(|(dim, extent)| {
            let own = stride;
            stride = stride.saturating_mul(extent);
            (dim, own)
        });
        strides.collect()
    }

    /// The same entries, by ascending stride. Dimensions that do not move through memory come last.
    pub fn ordered_by(&self, strides: &Self) -> Self {
        let mut ordered = self.clone();
        ordered.0.sort_by_key(|entry| strides.pitch(entry.0));
        ordered
    }

    /// A stride as a sort key: a dimension that does not move through memory is farther than any that does.
    pub fn pitch(&self, dim: Dim) -> u64 {
        self.get(dim).filter(|&stride| stride > 0).unwrap_or(u64::MAX)
    }

    /// One more than the largest index that these extents reach with `strides`.
    pub fn span(&self, strides: &Self) -> u64 {
        let reach = |(dim, extent): (Dim, u64)| (extent - 1).saturating_mul(strides.get(dim).unwrap_or(0));
        self.iter().map(reach).fold(1, u64::saturating_add)
    }
}

impl FromIterator<(Dim, u64)> for Sizes {
    fn from_iter<T: IntoIterator<Item = (Dim, u64)>>(entries: T) -> Self {
        Self(entries.into_iter().collect())
    }
}

/// The numbers that an array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Real,
    Complex,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Real { "real" } else { "complex" })
    }
}

/// One of the two ends of a transform, a pass or a round. As a number, it indexes a pair of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Source,
    Sink,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Source, Self::Sink];

    /// This end's one of the two.
    pub fn of<T>(self, source: T, sink: T) -> T {
        match self {
            Self::Source => source,
            Self::Sink => sink,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// In the order that memory would naturally hold them, the contiguous one first.
    pub extents: Sizes,
    pub field: Field,
}

impl Shape {
    pub fn is_complex(&self) -> bool {
        self.field == Field::Complex
    }

    /// The reals in one element.
    pub fn parts(&self) -> u64 {
        1 + u64::from(self.is_complex())
    }

    /// The elements that take the room of one complex number.
    pub fn per_cell(&self) -> u64 {
        2 / self.parts()
    }
}
