//! One sweep of an array on the host, cut into chunks that each fit a device.

use super::array_box::ArrayBox;
use super::rect::Rect;
use crate::problem::{Loop, Plain, Problem, Role, Sides, Transform};

/// The parts of the host's arrays that are on the device together. They lie packed there.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub rects: Sides<Rect>,
    /// The bytes of each rect that travel. The rest are the bins that a halved axis leaves out.
    pub moved: Sides<u64>,
    /// One buffer holds both sides.
    pub is_in_place: bool,
    /// The output's rect holds more than its elements, so it goes to the device first.
    pub has_gaps: bool,
    pub turn: Option<Turn>,
}

/// The twiddle after the first of two sweeps along one axis, whose index is `columns` x row + column. Bin k of a column
/// is multiplied by exp(∓2πi k column / `length`).
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub length: u64,
    pub columns: u64,
    /// The chunk's transform number t works on the column `first` + t / `inner`.
    pub first: u64,
    pub inner: u64,
    /// The input is half a spectrum. The bins beyond it count as 0, and those whose mirror images they are count twice.
    pub unfolds: bool,
}

impl Chunk {
    /// Arrays of so many bytes, whole.
    pub fn of_all(problem: &Problem, bytes: Sides<u64>, is_in_place: bool) -> Self {
        let has_gaps = !is_in_place && problem.written_bytes() != Some(bytes[Role::Output]);
        Self {
            rects: Sides(bytes.0.map(|bytes| Rect::flat(0, bytes))),
            moved: bytes,
            is_in_place,
            has_gaps,
            turn: None,
        }
    }
}

/// Which of an axis's two sweeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Digit {
    First,
    Second,
}

/// Transforms some axes of an array with any strides.
#[derive(Clone, Debug, PartialEq)]
pub struct AxesSweep {
    pub plain: Plain,
    pub axes: Vec<usize>,
    /// Then the only axis stands for that digit of its index, and a last dim for the other.
    pub digit: Option<Digit>,
    /// Of each dim.
    pub counts: Sides<Vec<u64>>,
    pub strides: Sides<Vec<u64>>,
    pub are_real: Sides<bool>,
    /// The side that holds only half of the long axis.
    pub halved: Option<Role>,
    pub scale: f64,
    /// Into how many parts each dim is cut.
    pub cuts: Vec<u64>,
}

impl AxesSweep {
    /// Gives each chunk about so many `lines`, the nearest first.
    pub fn cut(mut self, mut lines: u64) -> Self {
        let (counts, Sides([input, output])) = (&self.counts[Role::Input], &self.strides);
        let (axis, last) = (self.axes[0], counts.len() - 1);
        let mut others: Vec<usize> = (0..=last).filter(|dim| !self.axes.contains(dim)).collect();
        others.sort_by_key(|&dim| input[dim].min(output[dim]));
        self.cuts = vec![1; counts.len()];
        for dim in others {
            // Both digits stay outermost, which keeps columns easy to number and a halved side's bins in front.
            let is_inside =
                [input, output].iter().all(|strides| strides[dim] < strides[axis].min(strides[last]));
            let taken = if self.digit.is_none() || dim == last || is_inside {
                lines.clamp(1, counts[dim])
            } else {
                1
            };
            (self.cuts[dim], lines) = (counts[dim].div_ceil(taken), lines / taken);
        }
        self
    }

    pub fn chunks(&self) -> u64 {
        self.cuts.iter().product()
    }

    pub fn chunk(&self, number: u64) -> (Transform, Chunk) {
        let boxes = Role::BOTH.map(|role| {
            let range = |rest: &mut u64, (&count, &cuts): (&u64, &u64)| {
                let index = *rest % cuts;
                *rest /= cuts;
                Some(edge(count, cuts, index)..edge(count, cuts, index + 1))
            };
            self.counts[role].iter().zip(&self.cuts).scan(number, range).collect::<ArrayBox>()
        });
        let (boxes, last) = (Sides(boxes), self.cuts.len() - 1);
        let [(source, input), (target, output)] = Role::BOTH.map(|role| {
            let (own, strides) = (&boxes[role], &self.strides[role]);
            let mut order: Vec<usize> = (0..=last).collect();
            order.sort_by_key(|&dim| strides[dim]);
            let offset = ArrayBox::whole(&self.counts[role]).offset_of(own, strides);
            let dims = order.iter().map(|&dim| (own.count(dim), strides[dim]));
            (Rect::new(offset, dims, self.plain.element_bytes(self.are_real[role])), own.strides(&order))
        });
        let own = &boxes[Role::Input];
        let dim = |(dim, count)| Loop { count, input_stride: input[dim], output_stride: output[dim] };
        let dims: Vec<Loop> = own.counts().enumerate().map(dim).collect();
        let mut transform = self.plain.along(&self.axes, self.are_real, &dims, self.scale);
        let moved = Sides([source.bytes(), target.bytes()]);
        let mut chunk =
            Chunk { rects: Sides([source, target]), moved, is_in_place: false, has_gaps: false, turn: None };
        let Some(digit) = self.digit else { return (transform, chunk) };

        let (length, rows) = (self.plain.lengths[self.axes[0]], own.count(self.axes[0]));
        let (columns, first, count) = (length / rows, own.0[last].start, own.count(last));
        transform.lengths = vec![rows];
        if let Some(role) = self.halved {
            let bins = length / 2 + 1;
            let held = bins / columns * count + (bins % columns).saturating_sub(first).min(count);
            chunk.moved[role] = chunk.moved[role] / (rows * count) * held;
        }
        let (inner, unfolds) = (own.len() / (rows * count), self.halved == Some(Role::Input));
        chunk.turn = (digit == Digit::First).then_some(Turn { length, columns, first, inner, unfolds });
        (transform.whole_spectrum(self.are_real.0.contains(&true)), chunk)
    }
}

/// Transforms a few of a batch at a time, with all that is fused into them.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchSweep {
    pub transform: Transform,
    pub is_in_place: bool,
    /// Of one transform, in bytes.
    pub spans: Sides<u64>,
    pub distances: Sides<u64>,
    pub written_bytes: u64,
    pub chunks: u64,
}

impl BatchSweep {
    pub fn chunk(&self, number: u64) -> (Transform, Chunk) {
        let [first, end] = [number, number + 1].map(|index| edge(self.transform.batch, self.chunks, index));
        let bytes = |role| (end - first - 1) * self.distances[role] + self.spans[role];
        let rects = Sides(Role::BOTH.map(|role| Rect::flat(first * self.distances[role], bytes(role))));
        let has_gaps = !self.is_in_place && bytes(Role::Output) != (end - first) * self.written_bytes;
        let chunk = Chunk {
            rects,
            moved: Sides(Role::BOTH.map(bytes)),
            is_in_place: self.is_in_place,
            has_gaps,
            turn: None,
        };
        let mut transform = self.transform.clone();
        transform.batch = end - first;
        (transform, chunk)
    }
}

/// The first part is the smallest, and the last the largest.
fn edge(count: u64, cuts: u64, index: u64) -> u64 {
    (u128::from(count) * u128::from(index) / u128::from(cuts)) as u64
}
