//! What a buffer holds of each axis, and the strides that leave no gaps.

use super::role::{Role, Sides};
use super::span::packed_size;
use super::terms::{check_lengths, Loop, Scalar, Window};
use super::transform::Transform;
use crate::error::{ensure, Result};

/// The count and stride of each side's indices so far, which a default stride steps over.
#[derive(Default)]
pub struct Packing(Sides<Vec<(u64, u64)>>);

/// How the sides of an in-place transform are padded.
#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    /// Only real rows are, to the size of Hermitian ones.
    Default,
    /// Every row takes the same bytes on both sides.
    Alike,
}

/// The strides of the axes, the loops, the channels, the filters and the batch.
pub struct Packed {
    pub axes: Sides<Vec<u64>>,
    pub loops: Vec<Loop>,
    pub channels: Loop,
    pub filters: Loop,
    pub distances: Sides<u64>,
}

impl Packing {
    pub fn next_stride(&self, role: Role) -> u64 {
        packed_size(self.0[role].iter().copied())
    }

    pub fn distance(&self, transform: &Transform, role: Role) -> u64 {
        if transform.sums_batch && role == Role::Output {
            return 0;
        }
        // Saturated, it would read as negative.
        self.next_stride(role).min(i64::MAX as u64)
    }

    pub fn push(&mut self, role: Role, count: u64, stride: u64) {
        self.0[role].push((count, stride));
    }

    pub fn add(&mut self, repetition: Loop) {
        for role in Role::BOTH {
            self.push(role, repetition.count, repetition.stride(role));
        }
    }

    pub fn repeat(&mut self, count: u64, given: Sides<Option<u64>>) -> Loop {
        let [input_stride, output_stride] =
            Role::BOTH.map(|role| along(count, given[role].unwrap_or_else(|| self.next_stride(role))));
        let repetition = Loop { count, input_stride, output_stride };
        self.add(repetition);
        repetition
    }
}

/// A stride along a single index means nothing, so it must not tell two problems apart.
pub fn along(count: u64, stride: u64) -> u64 {
    if count > 1 {
        stride
    } else {
        0
    }
}

impl Transform {
    /// Replaces all strides and distances by those of packed arrays, for the transform as it is so far.
    /// [In place](Self::in_place), each row is padded to the same bytes on both sides, so that it stays where it
    /// is. It fails on lengths, windows or taps that are not valid.
    pub fn packed(mut self) -> Result<Self> {
        let Packed { axes, loops, channels, filters, distances } = self.packed_layout()?;
        for (role, strides) in Role::BOTH.into_iter().zip(axes.0) {
            (self.sides[role].strides, self.sides[role].distance) = (Some(strides), Some(distances[role]));
        }
        let filter_stride = filters.output_stride as isize;
        self.convolution = self.convolution.map(|convolution| {
            let (input, output) = (channels.input_stride as isize, channels.output_stride as isize);
            convolution.channel_strides(input, output).filter_stride(filter_stride)
        });
        self.filter = self.filter.map(|filter| filter.filter_stride(filter_stride));
        Ok(Self { loops, ..self })
    }

    pub(crate) fn packed_layout(&self) -> Result<Packed> {
        check_lengths(&self.lengths)?;
        if let Some(filter) = &self.filter {
            return filter.resolve(self)?.packed_layout();
        }
        let (mut packing, mut axes) = (Packing::default(), Sides::<Vec<u64>>::default());
        for axis in 0..self.lengths.len() {
            let rooms = self.rooms(axis, self.windows_of(axis)?, Padding::Alike);
            for role in Role::BOTH {
                axes[role].push(packing.next_stride(role));
                packing.push(role, rooms[role], axes[role][axis]);
            }
        }
        let convolution = self.convolution.clone().unwrap_or_default();
        let loops = self.loops.iter().map(|own| packing.repeat(own.count.max(1), Sides::default())).collect();
        let channels = packing.repeat(convolution.channels.unwrap_or(1).max(1), Sides::default());
        let filters = packing.repeat(convolution.filters.unwrap_or(1).max(1), Sides([Some(0), None]));
        let distances = Sides(Role::BOTH.map(|role| packing.distance(self, role)));
        Ok(Packed { axes, loops, channels, filters, distances })
    }

    pub(super) fn windows_of(&self, axis: usize) -> Result<Sides<Window>> {
        Ok(Sides([window(self, Role::Input, axis)?, window(self, Role::Output, axis)?]))
    }

    /// The elements that an axis takes on each side, padding included.
    pub(super) fn rooms(&self, axis: usize, windows: Sides<Window>, padding: Padding) -> Sides<u64> {
        let stored = Sides(windows.0.map(Window::stored));
        let element_bytes = |role: Role| {
            let scalar = self.sides[role].storage.unwrap_or(Scalar::native(self.precision));
            scalar.bytes() * if self.is_real(role) || self.sides[role].planar { 1 } else { 2 }
        };
        let is_alike = padding == Padding::Alike || self.measure.is_some() || self.whole_spectrum;
        Sides(Role::BOTH.map(|role| {
            let other = role.pick(Role::Output, Role::Input);
            match self.in_place {
                true if is_alike && axis == 0 => {
                    let (own, others) = (element_bytes(role), element_bytes(other));
                    (stored[role] * own).max(stored[other] * others).next_multiple_of(own.max(others)) / own
                }
                true if is_alike => stored[role].max(stored[other]),
                true if axis == 0 && self.domain.is_hermitian(other) => stored[role].max(2 * stored[other]),
                _ => stored[role],
            }
        }))
    }
}

fn window(transform: &Transform, role: Role, axis: usize) -> Result<Window> {
    let (name, length) = (role.name(), transform.lengths[axis]);
    let is_halved = transform.is_halved(role, axis);
    let extent = if is_halved { length / 2 + 1 } else { length };
    let Window { start, count, tail } = match transform.sides[role].windows.get(axis) {
        None | Some(&Window::WHOLE) => Window::first(extent),
        // Blocks are cut from data of any length.
        Some(&given) if transform.blocks.is_some() => return Ok(given),
        Some(&given) => given,
    };
    let end = start.saturating_add(count).saturating_add(tail);
    ensure!(
        end <= extent && end > start,
        INVALID_ARG_VALUE,
        "the {name} window of axis {axis} (start {start}, count {count}, tail {tail}) must hold at least one of \
         the axis's {extent} indices, and none twice or beyond them"
    );
    ensure!(
        !is_halved || tail == 0,
        INVALID_ARG_VALUE,
        "the {name} window of axis {axis} has a tail, but that axis is halved"
    );
    Ok(match (count, end == extent) {
        (0, _) => Window { start: extent - tail, count: tail, tail: 0 },
        (_, true) => Window { start, count: count + tail, tail: 0 },
        _ => Window { start, count, tail },
    })
}
