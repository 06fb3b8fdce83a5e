//! A transform of packed arrays with nothing fused into it, which can therefore be done a few axes at a time.

use super::checked::{Axis, Problem};
use super::role::{Role, Sides};
use super::terms::{Direction, Domain, Kind, Loop, Precision, Scalar, Window};
use super::transform::{GivenSide, Transform};
use super::user_code::{ElementFunction, UserCode};
use crate::error::{failure, Result};

/// Its *dims* are the axes, and then the batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Plain {
    pub precision: Precision,
    pub domain: Domain,
    pub lengths: Vec<u64>,
    /// One for each axis.
    pub kinds: Vec<Kind>,
    pub batch: u64,
    pub halved: Option<usize>,
    pub orthonormal: bool,
    pub in_place: bool,
    scales: [f64; 2],
}

impl Transform {
    /// Fails with the first setting that a transform in several parts cannot have.
    pub(crate) fn plain(&self) -> Result<Plain> {
        let has = |test: fn(&GivenSide) -> bool| self.sides.0.iter().any(test);
        let layout = [
            (!self.loops.is_empty(), "loops"),
            (has(|side| side.strides.is_some() || side.distance.is_some()), "strides or distances"),
        ];
        let plain = self.plain_but_for_layout()?;
        refuse_any(&layout).map(|()| plain)
    }

    /// With the default strides and distances.
    pub(crate) fn without_strides(mut self) -> Self {
        self.sides.0.iter_mut().for_each(|side| (side.strides, side.distance) = (None, None));
        self
    }

    /// With an element function from the library's own text.
    pub(crate) fn with_own_function(self, role: Role, name: &str, source: String, buffers: usize) -> Self {
        self.element_function(
            role,
            ElementFunction::new(UserCode::surveyed(name.into(), source)).buffers(buffers),
        )
    }

    /// Of a plain transform that goes forward: the one that undoes it going backward.
    pub(crate) fn way_back(&self) -> Self {
        let domain =
            if self.domain == Domain::RealToHermitian { Domain::HermitianToReal } else { self.domain };
        Self { domain, ..self.clone() }
    }

    /// As `plain`, of the axes and the batch alone.
    pub(crate) fn plain_but_for_layout(&self) -> Result<Plain> {
        let problem = Problem::new(self)?;
        let is_cropped = |role, (number, axis): (usize, &Axis)| {
            let extent = if self.is_halved(role, number) { axis.length / 2 + 1 } else { axis.length };
            axis.placement(role).window != Window::first(extent)
        };
        let has_windows = |role| problem.axes.iter().enumerate().any(|axis| is_cropped(role, axis));
        let has = |test: fn(&GivenSide) -> bool| self.sides.0.iter().any(test);
        let native = Scalar::native(self.precision);
        let stages = [
            (has(|side| side.planar), "planar data"),
            (self.sides.0.iter().any(|side| side.storage.is_some_and(|own| own != native)), "a storage type"),
            (has(|side| !side.centred.is_empty()), "centring"),
            (has(|side| !side.tapered.is_empty()), "tapers"),
            (has(|side| side.callback.is_some()), "a callback"),
            (has(|side| side.function.is_some()), "an element function"),
            (self.works_in_spectrum(), "a filter, a convolution or a spectrum function"),
            (Role::BOTH.into_iter().any(has_windows), "windows"),
            (self.measure.is_some(), "a measure"),
            (self.whole_spectrum, "the whole spectrum"),
            (self.sums_batch, "a sum over the batch"),
        ];
        refuse_any(&stages)?;
        Ok(Plain {
            precision: self.precision,
            domain: self.domain,
            lengths: self.lengths.clone(),
            kinds: (0..self.lengths.len()).map(|axis| self.kind(axis)).collect(),
            batch: self.batch,
            halved: self.halved_axis(),
            orthonormal: self.orthonormal,
            in_place: self.in_place,
            scales: [Direction::Forward, Direction::Backward].map(|direction| self.applied_scale(direction)),
        })
    }
}

fn refuse_any(settings: &[(bool, &str)]) -> Result<()> {
    match settings.iter().find(|setting| setting.0) {
        Some((_, what)) => {
            Err(failure!(NOT_IMPLEMENTED, "a transform that is done in parts cannot have {what}"))
        }
        None => Ok(()),
    }
}

impl Plain {
    pub fn rank(&self) -> usize {
        self.lengths.len()
    }

    pub fn scale(&self, direction: Direction) -> f64 {
        self.scales[usize::from(direction == Direction::Backward)]
    }

    /// Of each dim, while the data is real or complex.
    pub fn extents(&self, is_real: bool) -> Vec<u64> {
        let mut extents: Vec<u64> = self.lengths.iter().copied().chain([self.batch]).collect();
        if let Some(axis) = self.halved.filter(|_| !is_real) {
            extents[axis] = extents[axis] / 2 + 1;
        }
        extents
    }

    pub fn element_bytes(&self, is_real: bool) -> u64 {
        self.precision.bytes() * if is_real { 1 } else { 2 }
    }

    /// The transform of some `axes`, ascending, within a part of the array. `dims` has the count and the strides
    /// of each dim there.
    pub fn along(&self, axes: &[usize], are_real: Sides<bool>, dims: &[Loop], scale: f64) -> Transform {
        let domain = match are_real.0 {
            [false, false] => Domain::Complex,
            [true, false] => Domain::RealToHermitian,
            [false, true] => Domain::HermitianToReal,
            [true, true] => Domain::Real,
        };
        let others = dims.iter().enumerate().filter(|(dim, _)| !axes.contains(dim));
        let mut loops = joined(others.map(|(_, &own)| own).collect());
        let batch = loops.pop();
        let side = |role: Role| GivenSide {
            strides: Some(axes.iter().map(|&axis| dims[axis].stride(role)).collect()),
            distance: batch.map(|batch| batch.stride(role)),
            ..GivenSide::default()
        };
        Transform {
            lengths: axes.iter().map(|&axis| self.lengths[axis]).collect(),
            kinds: axes.iter().map(|&axis| self.kinds[axis]).collect(),
            loops,
            batch: batch.map_or(1, |batch| batch.count),
            sides: Sides(Role::BOTH.map(side)),
            orthonormal: self.orthonormal,
            forward_scale: Some(scale),
            backward_scale: Some(scale),
            ..Transform::new(domain, self.precision, &[])
        }
    }
}

/// The same repetitions as fewer loops, nearest first.
pub fn joined(mut loops: Vec<Loop>) -> Vec<Loop> {
    loops.retain(|own| own.count > 1);
    loops.sort_by_key(|own| own.output_stride);
    loops.dedup_by(|outer, inner| {
        let continues =
            Role::BOTH.into_iter().all(|role| outer.stride(role) == inner.count * inner.stride(role));
        inner.count *= if continues { outer.count } else { 1 };
        continues
    });
    loops
}
