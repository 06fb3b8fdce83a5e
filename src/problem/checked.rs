//! A valid, normalised transform. Rank, distance and transposed output are just axes and loops here.

use super::measure::Measure;
use super::role::{Role, Sides};
use super::source::Survey;
use super::terms::{Direction, Domain, Kind, Loop, Precision, Scalar, Window};
use super::user_code::{Callback, SpectrumFunction, UserCode};

/// One axis as one buffer holds it. A whole axis has the window `Window::first(extent)`, and a window's two parts
/// never touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    pub stride: u64,
    pub window: Window,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub length: u64,
    pub kind: Kind,
    pub input: Placement,
    pub output: Placement,
}

impl Axis {
    pub fn placement(&self, role: Role) -> Placement {
        role.pick(self.input, self.output)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Interleaved,
    Planar,
    Real,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    pub layout: Layout,
    pub scalar: Scalar,
    pub callback: Option<Callback>,
    /// The element function. A side has it or a callback, not both.
    pub function: Option<SpectrumFunction>,
    /// Axes, ascending.
    pub centred: Vec<usize>,
    pub tapered: Vec<usize>,
    /// The axes, and the loops numbered after them, whose strides were given as negative. All strides of a
    /// problem are positive, and count from the lowest element.
    pub reversed: Vec<usize>,
}

impl Side {
    fn user_code(&self) -> Option<&UserCode> {
        self.callback.as_ref().map(|own| &own.code).or(self.function.as_ref().map(|own| &own.code))
    }

    /// Bytes of one element in one buffer.
    pub fn element_bytes(&self) -> u64 {
        self.scalar.bytes() * if self.layout == Layout::Interleaved { 2 } else { 1 }
    }

    pub fn planes(&self) -> usize {
        if self.layout == Layout::Planar {
            2
        } else {
            1
        }
    }
}

/// A `Convolution` with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Filtering {
    pub conjugate_input: bool,
    pub conjugate_filter: bool,
    pub cross_power: bool,
    pub symmetric: bool,
    pub real_spectra: bool,
    pub filters_per_batch: bool,
    /// One for each axis.
    pub spectrum_strides: Vec<u64>,
    pub spectrum_distance: u64,
    /// Its input stride is 0.
    pub filters: Loop,
    pub channels: Loop,
}

impl Filtering {
    /// Spectra in one filter's channel matrix.
    pub fn entries(&self) -> u64 {
        let channels = self.channels.count;
        if self.symmetric {
            channels * (channels + 1) / 2
        } else {
            channels * channels
        }
    }
}

/// Overlap-save along the only axis, whose length is that of a block. Block b starts at the input's index
/// b * `step` - `lead`, and its last `step` values are results. Two blocks of real data go as one complex block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blocks {
    pub count: u64,
    pub step: u64,
    pub lead: u64,
}

/// The problem's last loop counts the *frames*. Its output stride is 0, and `hop` places them instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Summation {
    pub frames: u64,
    /// Each frame starts `hop` indices of this axis after the one before. With a hop of 0 they all coincide.
    pub axis: usize,
    pub hop: u64,
    /// So many frames are transformed side by side, so that their sum can follow within the pass.
    pub group: u64,
}

impl Summation {
    /// The most frames that one sum takes at a time. Longer sums are trees of such, which keeps their error low.
    pub const MOST_TERMS: u64 = 16;

    /// The indices that all frames cover along an axis of which one covers `stored`.
    pub fn covered(&self, axis: usize, stored: u64) -> u64 {
        stored.saturating_add(if axis == self.axis { (self.frames - 1).saturating_mul(self.hop) } else { 0 })
    }
}

/// `Problem::new` guarantees: no length or count is 0; output elements do not collide; the points of all axes and
/// loops together, and the bytes that each side spans, stay within `MAX_SPAN`; a stride along a single stored index
/// is 0, except the batch's, which is kept unless it exceeds `MAX_SPAN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub precision: Precision,
    pub domain: Domain,
    pub axes: Vec<Axis>,
    /// The axis of which the spectrum holds only length/2 + 1 bins.
    pub halved_axis: Option<usize>,
    pub loops: Vec<Loop>,
    /// The outermost loop. Its count reaches kernels as an argument. A caller's batch that is reversed or summed
    /// is the last of `loops` instead.
    pub batch: Loop,
    pub input: Side,
    pub output: Side,
    pub convolution: Option<Filtering>,
    pub function: Option<SpectrumFunction>,
    pub blocks: Option<Blocks>,
    pub measure: Option<Measure>,
    pub sum: Option<Summation>,
    pub orthonormal: bool,
    pub has_energies: bool,
    /// Being private, it also keeps other modules from making a problem unchecked.
    pub(super) spans: Spans,
}

/// How far each buffer is addressed, from its first element to the end of its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spans {
    pub elements: Sides<u64>,
    /// Those before the element at an enqueue's offset, which negative strides reach.
    pub behind: Sides<u64>,
    pub spectra_bytes: u64,
}

impl Problem {
    pub fn side(&self, role: Role) -> &Side {
        role.pick(&self.input, &self.output)
    }

    pub fn spans(&self) -> Spans {
        self.spans
    }

    pub fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some()
    }

    /// Whether real data has only cosine and sine kinds, so that its spectrum is real too.
    pub fn is_trigonometric(&self) -> bool {
        self.domain == Domain::Real && self.axes.iter().all(|axis| axis.kind != Kind::Dft)
    }

    pub fn has_real_spectra(&self) -> bool {
        self.is_trigonometric() || self.convolution.as_ref().is_some_and(|own| own.real_spectra)
    }

    /// Those of the loops, the channels and the filters, for one value of the batch.
    pub fn transforms(&self) -> u64 {
        let convolution = self.convolution.iter().flat_map(|own| [&own.channels, &own.filters]);
        self.loops.iter().chain(convolution).map(|own| own.count).product()
    }

    /// The spectrum function for `None`, and else a side's element function.
    pub fn function_at(&self, place: Option<Role>) -> Option<&SpectrumFunction> {
        place.map_or(&self.function, |role| &self.side(role).function).as_ref()
    }

    pub fn functions(&self) -> impl Iterator<Item = &SpectrumFunction> {
        [&self.input.function, &self.output.function, &self.function].into_iter().flatten()
    }

    /// Of all DFTs of the whole batch.
    pub fn points(&self) -> u64 {
        let counts = self.loops.iter().chain([&self.batch]).map(|own| own.count);
        let lengths = self.axes.iter().map(|axis| axis.length);
        lengths.chain(counts).chain(self.blocks.map(|blocks| blocks.count)).fold(1, u64::saturating_mul)
    }

    pub fn has_callback(&self) -> bool {
        self.input.callback.is_some() || self.output.callback.is_some()
    }

    /// The input's callback or element function, the output's, and the spectrum function.
    pub fn user_codes(&self) -> [Option<&UserCode>; 3] {
        [
            self.input.user_code(),
            self.output.user_code(),
            self.function.as_ref().map(|function| &function.code),
        ]
    }

    pub fn includes_files(&self) -> bool {
        self.user_codes().into_iter().flatten().any(|code| code.survey.includes_files)
    }

    /// The texts whose code `code` may run: its own, and those whose names it might use.
    pub fn texts_within<'a>(&'a self, code: &'a UserCode) -> impl Iterator<Item = &'a Survey> {
        let all = self.user_codes().into_iter().flatten().map(|other| &*other.survey);
        all.filter(|&other| other == &*code.survey || other.is_opaque || code.survey.mentions_names_of(other))
    }

    pub fn has_cross_power(&self) -> bool {
        self.convolution.as_ref().is_some_and(|convolution| convolution.cross_power)
    }

    /// Whether the two directions need different kernels.
    pub fn is_directional(&self) -> bool {
        self.axes.iter().any(|axis| axis.kind != Kind::Dft) && self.only_direction().is_none()
    }

    /// `None` if it goes both ways.
    pub fn only_direction(&self) -> Option<Direction> {
        match self.domain {
            _ if self.works_in_spectrum() => Some(Direction::Forward),
            Domain::RealToHermitian => Some(Direction::Forward),
            Domain::HermitianToReal => Some(Direction::Backward),
            Domain::Complex | Domain::Real => None,
        }
    }

    pub fn equals_but_for_batch_count(&self, other: &Self) -> bool {
        let batch = Loop { count: other.batch.count, ..self.batch };
        Self { batch, spans: other.spans, ..self.clone() } == *other
    }
}
