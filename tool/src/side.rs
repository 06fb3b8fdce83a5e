//! How one side of a transform lies in its buffers.

use crate::library::{End, Layout};
use crate::reference::{positions, Complex};
use crate::stages::Stages;
use crate::storage::Scalar;
use crate::transform::{Extra, Kind, Transform};

#[derive(Clone)]
pub struct Side {
    /// Stored elements along each axis.
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
    /// The first axis lies backwards.
    is_reversed: bool,
    pub distance: usize,
    /// The elements that one transform spans. More than the distance where frames overlap.
    extent: usize,
    pub layout: Layout,
    pub scalar: Scalar,
    pub complex: bool,
    pub planes: usize,
}

impl Side {
    pub fn of(transform: &Transform, end: End) -> Self {
        let (mut side, stages) = (Self::unpadded(transform, end), &transform.stages);
        let other = Self::unpadded(transform, if end == End::Input { End::Output } else { End::Input });
        let mut room = side.shape.clone();
        if transform.in_place && (stages.measure.is_some() || stages.whole) {
            let (own, others) = (side.element_bytes(), other.element_bytes());
            room[0] = (room[0] * own).max(other.shape[0] * others).next_multiple_of(own.max(others)) / own;
        } else if transform.in_place && other.complex && !side.complex {
            room[0] = 2 * other.shape[0];
        }
        let first_stride = if transform.extra == Some(Extra::Strides) { 2 + end as usize } else { 1 };
        (side.strides, side.extent) = strides(&room, first_stride);
        Self { distance: transform.hop(end).unwrap_or(side.extent), ..side }
    }

    fn unpadded(transform: &Transform, end: End) -> Self {
        let halved_end = match transform.kind {
            Kind::R2c if !transform.filters() => Some(End::Output),
            Kind::C2r => Some(End::Input),
            _ => None,
        };
        let hermitian = halved_end == Some(end);
        let complex = hermitian || transform.kind == Kind::C2c;
        let planar = complex && transform.planar;
        let layout = match (hermitian, complex, planar) {
            (true, _, false) => Layout::HermitianInterleaved,
            (true, _, true) => Layout::HermitianPlanar,
            (_, true, false) => Layout::ComplexInterleaved,
            (_, true, true) => Layout::ComplexPlanar,
            _ => Layout::Real,
        };

        let mut shape = transform.lengths().to_vec();
        if hermitian && transform.is_halved() {
            shape[0] = shape[0] / 2 + 1;
        }
        for (length, &taps) in shape.iter_mut().zip(transform.taps.iter().flat_map(|taps| &taps.0)) {
            *length = if end == End::Output { transform.mode().count(*length, taps) } else { *length };
        }
        if transform.extra == Some(Extra::ZeroPadding) && end == End::Input {
            shape.iter_mut().for_each(|length| *length = length.div_ceil(2));
        }
        let complex = complex && (end == End::Input || transform.stages.measure.is_none());
        let takes_integers = !complex || end == End::Input && transform.kind == Kind::C2c;
        let storage = transform.storage.filter(|scalar| takes_integers || scalar.integer_range().is_none());
        let (scalar, planes) = (storage.unwrap_or(transform.precision()), 1 + usize::from(planar && complex));
        let (strides, extent) = strides(&shape, 1);
        let is_reversed = transform.stages.reverse && end == End::Input;
        Self { shape, strides, is_reversed, distance: extent, extent, layout, scalar, complex, planes }
    }

    /// A filter's packed taps, or a convolution's spectrum: the packed output of the forward transform.
    pub fn of_filter(transform: &Transform) -> Self {
        let plain = Transform {
            size: transform.taps.as_ref().unwrap_or(&transform.size).clone(),
            convolve: false,
            taps: None,
            in_place: false,
            planar: false,
            storage: None,
            stages: Stages::default(),
            ..transform.clone()
        };
        Self::of(&plain, if transform.convolve { End::Output } else { End::Input })
    }

    /// The one array that a batch of overlapping frames covers.
    pub fn covered(&self, batch: usize) -> Self {
        let mut covered = self.clone();
        covered.shape[0] += (batch - 1) * self.distance;
        covered
    }

    /// The strides as a plan takes them, and the offset of the first element.
    pub fn view(&self) -> (Vec<usize>, usize) {
        let mut strides = self.strides.clone();
        if !self.is_reversed {
            return (strides, 0);
        }
        strides[0] = strides[0].wrapping_neg();
        (strides, (self.shape[0] - 1) * self.strides[0])
    }

    fn parts(&self) -> usize {
        1 + usize::from(self.complex)
    }

    fn element_bytes(&self) -> usize {
        self.scalar.bytes() * self.parts() / self.planes
    }

    /// The size of each buffer.
    pub fn plane_bytes(&self, batch: usize) -> usize {
        (self.distance * (batch - 1) + self.extent) * self.element_bytes()
    }

    /// The size of the data, without gaps.
    pub fn data_bytes(&self, batch: usize) -> usize {
        (self.shape.iter().product::<usize>() * batch * self.element_bytes()).min(self.plane_bytes(batch))
            * self.planes
    }

    /// The plane and the bytes of an element's real (0) or imaginary (1) part.
    fn locate(&self, position: usize, part: usize) -> (usize, std::ops::Range<usize>) {
        let start = position * self.element_bytes() + part / self.planes * self.scalar.bytes();
        (part % self.planes, start..start + self.scalar.bytes())
    }

    /// The planes of one transform, from packed values.
    pub fn encode(&self, values: &[Complex]) -> Vec<Vec<u8>> {
        let mut planes = vec![vec![0; self.plane_bytes(1)]; self.planes];
        let mut values = values.to_vec();
        values.chunks_mut(self.shape[0]).filter(|_| self.is_reversed).for_each(<[_]>::reverse);
        for (position, value) in positions(&self.shape, &self.strides).zip(values) {
            for (part, scalar) in [value.re, value.im].into_iter().enumerate().take(self.parts()) {
                let (plane, bytes) = self.locate(position, part);
                self.scalar.store(scalar, &mut planes[plane][bytes]);
            }
        }
        planes
    }

    /// The packed values of transform `number` of a batch.
    pub fn decode<'a>(&'a self, planes: &'a [Vec<u8>], number: usize) -> impl Iterator<Item = Complex> + 'a {
        positions(&self.shape, &self.strides).map(move |position| {
            let load = |part| {
                let (plane, bytes) = self.locate(number * self.distance + position, part);
                self.scalar.load(&planes[plane][bytes])
            };
            Complex::new(load(0), if self.complex { load(1) } else { 0.0 })
        })
    }

    /// The value as this side can hold it.
    pub fn round(&self, value: Complex) -> Complex {
        Complex::new(
            self.scalar.round(value.re),
            if self.complex { self.scalar.round(value.im) } else { 0.0 },
        )
    }
}

/// The strides of an array with no gaps but those between elements, and the distance to the next one.
pub fn strides(shape: &[usize], first: usize) -> (Vec<usize>, usize) {
    let mut next = first;
    let strides = shape.iter().map(|length| {
        let stride = next;
        next *= length;
        stride
    });
    (strides.collect(), next)
}
