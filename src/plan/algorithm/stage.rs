//! The vocabulary of a transform: butterflies, and stages that wrap a load or a store.
//!
//! A stage relates an *outer* array, on the side of memory, to an *inner* one, on the side of the
//! butterflies. As a load it makes inner from outer, and as a store outer from inner. Reading a list of
//! steps backwards, with loads and stores exchanged, therefore gives the inverse transform.

use super::recipe::Level;
use super::shape::{Dim, Field, Shape, Sizes};
use super::table::Constants;
use crate::problem::{Measure, Role, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Reversed,
    /// The even indices ascending, then the odd ones descending.
    EvensThenOdds,
    /// Even indices stay; odd ones are mirrored.
    OddsMirrored,
    /// Outer has index 0 in the middle.
    Centred,
}

/// The way that data goes through a stage: inwards in a load, and outwards in a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Inwards,
    Outwards,
}

/// An outer dimension as a weighted sum of inner ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digits {
    pub dim: Dim,
    pub extent: u64,
    pub extents: Sizes,
    pub weights: Sizes,
    /// Whether different rounds or different passes transform the digits.
    pub level: Level,
}

/// An index made of other dimensions, and its number of values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remainder {
    pub weights: Sizes,
    pub count: u64,
}

/// The number that a `Stage::Multiply` applies to an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Factor {
    /// The Cooley-Tukey twiddle exp(-2πi * digit * rest / (radix * rest.count)).
    Twiddle {
        digit: Dim,
        radix: u64,
        rest: Remainder,
    },
    /// exp(-2πi * (first + stride * index) / order).
    Rotation {
        dim: Dim,
        extent: u64,
        order: u64,
        first: u64,
        stride: u64,
    },
    Table {
        constants: Constants,
        index: Sizes,
    },
    /// Rader's filter. At bin 0 it also trades with the element that the convolution leaves out.
    Rader {
        prime: u64,
        index: Sizes,
    },
}

/// What a caller asks of a side's elements. These stages stay outermost, where every index is whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edge {
    /// A negative stride.
    Flip {
        dim: Dim,
        extent: u64,
    },
    /// Negates the odd indices, which centres the other side.
    Signs {
        dim: Dim,
    },
    Taper {
        role: Role,
        axis: usize,
    },
    Function(Role),
    /// A store only. Outer is real.
    Measure(Measure),
}

/// Outer has `frames` along `dim`. Inner has the sum of each `group` of them, in which each frame starts `hop`
/// indices of `axis` after the one before. Along `axis`, outer has `length` indices and inner `extent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sum {
    pub dim: Dim,
    pub frames: u64,
    pub group: u64,
    pub axis: Dim,
    pub hop: u64,
    pub length: u64,
    pub extent: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Edge(Edge),
    /// A load only.
    Sum(Sum),
    Digits(Digits),
    /// Outer holds part of inner's `extent` indices; the rest is zero or dropped.
    Window {
        dim: Dim,
        extent: u64,
        window: Window,
    },
    Reorder {
        dim: Dim,
        extent: u64,
        order: Order,
    },
    /// Outer is real, and is inner's real part, or minus its imaginary part.
    Real {
        imaginary: bool,
    },
    /// Outer has 2 * `pairs` reals; inner takes each two as a complex number.
    Pairs {
        dim: Dim,
        pairs: u64,
    },
    /// Outer has `length` reals: the real part of inner's bin k at k, its imaginary part at length - k.
    HalfComplex {
        dim: Dim,
        length: u64,
    },
    /// Outer has the length/2 + 1 bins of a real signal. Inner has `extent` indices, of which those past
    /// the middle stand for their mirror images. `low_digit` is the index modulo a factor of the length, if
    /// inner holds only the lower half of that digit's values.
    Hermitian {
        dim: Dim,
        length: u64,
        extent: u64,
        low_digit: Option<(Dim, u64)>,
    },
    /// A load only. From the DFT Z of `pairs` packed pairs to the pairs + 1 bins X of the real signal, or back.
    /// With Z' = conj(Z[pairs - k]) and w = exp(-πi / pairs), X[k] = (Z[k] + Z' - i w^k (Z[k] - Z')) / 2.
    Untangle {
        dim: Dim,
        pairs: u64,
        inverse: bool,
    },
    /// Inner holds outer's elements 1 to p-1 in the order of a generator's powers; element 0 waits aside.
    RaderOrder {
        dim: Dim,
        prime: u64,
        inverse: bool,
        digits: Vec<Dim>,
    },
    /// A load only: inner repeats outer along a new dimension. With `rereads`, each repetition may redo the
    /// pass's work from its source.
    Broadcast {
        dim: Dim,
        count: u64,
        rereads: bool,
    },
    /// A load only: the convolution and the user's function. They see the data as the stores in `through`
    /// would leave it, so that it can stay in registers between the forward and the inverse transform.
    Spectrum {
        through: Vec<Stage>,
        reads: Vec<Dim>,
        mixes_channels: bool,
        /// Each item of the round also stores the energy of its bins.
        has_energies: bool,
    },
    Multiply {
        factor: Factor,
        conjugate: bool,
    },
    /// Times 2 to a power: everywhere, or at one index of a dimension.
    PowerOfTwo {
        power: i32,
        only_at: Option<(Dim, u64)>,
    },
    /// Times √2 at one index of a dimension, or divided by it.
    RootOfTwo {
        dim: Dim,
        index: u64,
        divides: bool,
    },
    Conjugate,
    /// Negates the odd indices.
    Alternate {
        dim: Dim,
    },
    /// Conjugates in a backward launch, which then runs the forward kernels: IDFT(x) = conj(DFT(conj(x))).
    Orient,
    /// Times the scale that the launch is given.
    Scale,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Load(Stage),
    /// A DFT along a whole dimension, in one work-item's registers.
    Butterfly {
        dim: Dim,
        inverse: bool,
    },
    Store(Stage),
    /// The data must go through local memory here.
    Exchange,
    /// The data may go through device memory here.
    Boundary,
}

impl Stage {
    /// The dimension along which the stage moves elements. Every stage is listed, since one that moves none counts
    /// as pointwise.
    pub fn moved_dim(&self) -> Option<Dim> {
        match *self {
            Self::Digits(Digits { dim, .. })
            | Self::Edge(Edge::Flip { dim, .. })
            | Self::Sum(Sum { dim, .. })
            | Self::Window { dim, .. }
            | Self::Reorder { dim, .. }
            | Self::Pairs { dim, .. }
            | Self::HalfComplex { dim, .. }
            | Self::Hermitian { dim, .. }
            | Self::Untangle { dim, .. }
            | Self::RaderOrder { dim, .. }
            | Self::Broadcast { dim, .. } => Some(dim),
            Self::Spectrum { mixes_channels, .. } => mixes_channels.then_some(Dim::CHANNEL),
            Self::Real { .. }
            | Self::Edge(_)
            | Self::RootOfTwo { .. }
            | Self::Multiply { .. }
            | Self::PowerOfTwo { .. }
            | Self::Conjugate
            | Self::Alternate { .. }
            | Self::Orient
            | Self::Scale => None,
        }
    }

    /// `moved_dim`, and the axis along which a sum's frames overlap.
    pub fn moved_dims(&self) -> impl Iterator<Item = Dim> {
        let axis = if let Self::Sum(Sum { axis, hop: 1.., .. }) = *self { Some(axis) } else { None };
        self.moved_dim().into_iter().chain(axis)
    }

    /// Whether the stage moves elements along `dim`, makes it, or removes it.
    pub fn rearranges(&self, dim: Dim) -> bool {
        self.moved_dims().any(|own| own == dim)
            || matches!(self, Self::Digits(digits) if digits.extents.contains(dim))
    }

    pub fn has_energies(&self) -> bool {
        matches!(self, Self::Spectrum { has_energies: true, .. })
    }

    pub fn is_pointwise(&self) -> bool {
        self.moved_dim().is_none() && !matches!(self, Self::Real { .. } | Self::Edge(Edge::Measure(_)))
    }

    /// Whether each inner element is at most one outer element.
    pub fn is_one_to_one(&self) -> bool {
        self.is_pointwise() || matches!(self, Self::Digits(_) | Self::Window { .. } | Self::Hermitian { .. })
    }

    /// Whether the stage needs the coordinate along `dim`.
    pub fn involves(&self, dim: Dim) -> bool {
        self.rearranges(dim)
            || match self {
                Self::Multiply { factor, .. } => match factor {
                    Factor::Twiddle { digit, rest, .. } => *digit == dim || rest.weights.contains(dim),
                    Factor::Rotation { dim: own, .. } => *own == dim,
                    Factor::Table { index, .. } | Factor::Rader { index, .. } => index.contains(dim),
                },
                Self::Spectrum { through, reads, .. } => {
                    reads.contains(&dim) || through.iter().any(|stage| stage.involves(dim))
                }
                Self::Hermitian { low_digit: Some((own, _)), .. }
                | Self::PowerOfTwo { only_at: Some((own, _)), .. }
                | Self::RootOfTwo { dim: own, .. }
                | Self::Edge(Edge::Signs { dim: own })
                | Self::Alternate { dim: own } => *own == dim,
                Self::Edge(Edge::Taper { axis, .. }) => Dim::numbered(*axis) == dim,
                Self::Edge(Edge::Function(_)) => true,
                _ => false,
            }
    }

    /// Turns the shape on one side of the stage into that on the other.
    pub fn reshape(&self, shape: &mut Shape, way: Way) {
        let inward = way == Way::Inwards;
        let mut resize = |dim, outer, inner| shape.extents.set(dim, if inward { inner } else { outer });
        match *self {
            Self::Window { dim, extent, window } => resize(dim, window.stored(), extent),
            Self::Pairs { dim, pairs } => resize(dim, 2 * pairs, pairs),
            Self::HalfComplex { dim, length } => resize(dim, length, length / 2 + 1),
            Self::Hermitian { dim, length, extent, .. } => resize(dim, length / 2 + 1, extent),
            Self::Untangle { dim, pairs, inverse } => shape.extents.set(dim, pairs + u64::from(!inverse)),
            Self::RaderOrder { dim, prime, .. } => resize(dim, prime, prime - 1),
            Self::Broadcast { dim, count, .. } => shape.extents.set(dim, count),
            Self::Edge(Edge::Measure(_)) => shape.field = Field::Real,
            Self::Sum(Sum { dim, frames, group, axis, hop, length, extent }) => {
                resize(dim, frames, frames.div_ceil(group));
                if hop > 0 {
                    resize(axis, length, extent);
                }
            }
            Self::Digits(ref digits) => {
                let whole = Sizes(vec![(digits.dim, digits.extent)]);
                let (old, new) = if inward { (&whole, &digits.extents) } else { (&digits.extents, &whole) };
                let at =
                    shape.extents.dims().position(|dim| old.contains(dim)).expect("the digits are present");
                shape.extents = shape.extents.without(old);
                shape.extents.0.splice(at..at, new.iter());
            }
            _ => {}
        }
        if matches!(self, Self::Real { .. } | Self::Pairs { .. } | Self::HalfComplex { .. }) {
            shape.field = if inward { Field::Complex } else { Field::Real };
        }
    }

    /// The stage that undoes this one when it stands on the other side of the butterflies.
    pub fn inverted(mut self) -> Self {
        if let Self::Multiply { conjugate: flag, .. }
        | Self::Untangle { inverse: flag, .. }
        | Self::RootOfTwo { divides: flag, .. } = &mut self
        {
            *flag = !*flag;
        }
        self
    }
}

impl Step {
    pub fn stage(&self) -> Option<&Stage> {
        match self {
            Self::Load(stage) | Self::Store(stage) => Some(stage),
            _ => None,
        }
    }

    pub fn involves(&self, dim: Dim) -> bool {
        matches!(*self, Self::Butterfly { dim: own, .. } if own == dim)
            || self.stage().is_some_and(|stage| stage.involves(dim))
    }
}

/// The unnormalised inverse of a DFT's steps.
pub fn inverted(steps: &[Step]) -> Vec<Step> {
    let invert = |step: &Step| match step.clone() {
        Step::Load(stage @ Stage::Untangle { .. }) | Step::Store(stage) => Step::Load(stage.inverted()),
        Step::Load(stage) => Step::Store(stage.inverted()),
        Step::Butterfly { dim, inverse } => Step::Butterfly { dim, inverse: !inverse },
        marker => marker,
    };
    steps.iter().rev().map(invert).collect()
}

/// Moves the chosen splits to the front and joins to the back where nothing between needs the whole index.
/// The shape then stays the same from round to round, so each can work in place. They stay inside the edges.
pub fn hoist_digits(steps: &mut [Step], chosen: impl Fn(&Stage) -> bool) {
    let blocked = |stage: &Stage, others: &[Step]| {
        let mut dims: Vec<Dim> = stage.moved_dim().into_iter().collect();
        if let Stage::Digits(digits) = stage {
            dims.extend(digits.extents.dims());
        }
        others.iter().any(|other| dims.iter().any(|&dim| other.involves(dim)))
    };
    let is_edge = |step: &Step| matches!(step.stage(), Some(Stage::Edge(_)));
    let loads = steps.iter().take_while(|step| matches!(step, Step::Load(_))).count();
    let start = steps[..loads].iter().rposition(is_edge).map_or(0, |last| last + 1);
    let mut front = start;
    for at in start..steps.len() {
        if matches!(&steps[at], Step::Load(stage) if chosen(stage) && !blocked(stage, &steps[front..at])) {
            steps[front..=at].rotate_right(1);
            front += 1;
        }
    }
    let stores = steps.len() - steps.iter().rev().take_while(|step| matches!(step, Step::Store(_))).count();
    let mut back = steps[stores..].iter().position(is_edge).map_or(steps.len(), |first| stores + first);
    for at in (0..back).rev() {
        if matches!(&steps[at], Step::Store(stage) if chosen(stage) && !blocked(stage, &steps[at + 1..back]))
        {
            steps[at..back].rotate_left(1);
            back -= 1;
        }
    }
}
