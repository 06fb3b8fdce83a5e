//! A valid, normalised transform. Rank, distance and transposed output are just axes and loops here.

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
}

impl Side {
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

/// `Problem::new` guarantees: no length or count is 0; output elements do not collide; the points of all axes and
/// loops together, and the bytes that each side spans, stay within `MAX_SPAN`; a stride along a single stored index
/// is 0, except the batch's, which is kept unless it exceeds `MAX_SPAN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub precision: Precision,
    pub domain: Domain,
    /// Real transforms halve the first.
    pub axes: Vec<Axis>,
    pub loops: Vec<Loop>,
    /// The outermost loop. Its count reaches kernels as an argument.
    pub batch: Loop,
    pub input: Side,
    pub output: Side,
    pub convolution: Option<Filtering>,
    pub function: Option<SpectrumFunction>,
    /// Being private, it also keeps other modules from making a problem unchecked.
    pub(super) spans: Spans,
}

/// How far each buffer is addressed, from its first element to the end of its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spans {
    pub elements: Sides<u64>,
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

    pub fn is_trigonometric(&self) -> bool {
        self.axes[0].kind != Kind::Dft
    }

    pub fn has_callback(&self) -> bool {
        self.input.callback.is_some() || self.output.callback.is_some()
    }

    /// The input's callback, the output's, and the spectrum function.
    pub fn user_codes(&self) -> [Option<&UserCode>; 3] {
        let [input, output] =
            [&self.input, &self.output].map(|side| side.callback.as_ref().map(|own| &own.code));
        [input, output, self.function.as_ref().map(|function| &function.code)]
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
        self.is_trigonometric() && !self.works_in_spectrum()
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
