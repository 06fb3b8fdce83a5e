//! Which axes are transformed in which boxes, with the fewest exchanges that leave work for every part.
//!
//! The halved axis must be the first DFT of real data, and the last on the way back. So the way back is planned as
//! the way there, and reversed.

use super::array_box::ArrayBox;
use super::partition::{divide, is_whole, regroup};
use crate::error::{ensure, Result};
use crate::problem::{Domain, Kind, Plain, Role, Sides, Transform};

/// The parts transform `axes`, which may be none, within their boxes. An exchange lies between two stops.
pub struct Stop {
    pub axes: Vec<usize>,
    /// Before and after. They differ only along a halved axis.
    pub boxes: Sides<Vec<ArrayBox>>,
    pub are_real: Sides<bool>,
}

pub fn stops(plain: &Plain, boxes: Sides<Vec<ArrayBox>>) -> Vec<Stop> {
    if plain.domain != Domain::HermitianToReal {
        return stops_from_signal(plain, boxes);
    }
    let reversed = |stop: Stop| Stop { boxes: swapped(stop.boxes), are_real: swapped(stop.are_real), ..stop };
    stops_from_signal(plain, swapped(boxes)).into_iter().rev().map(reversed).collect()
}

fn swapped<T>(Sides([input, output]): Sides<T>) -> Sides<T> {
    Sides([output, input])
}

fn stops_from_signal(plain: &Plain, Sides([signal, spectrum]): Sides<Vec<ArrayBox>>) -> Vec<Stop> {
    let (starts_real, ends_real) = (plain.domain != Domain::Complex, plain.domain == Domain::Real);
    let whole_in =
        |boxes: &[ArrayBox], is_real, axis: usize| is_whole(boxes, axis, plain.extents(is_real)[axis]);
    let is_dft = |axis: usize| plain.kinds[axis] == Kind::Dft;
    let dfts_wait = plain.halved.is_some_and(|axis| !whole_in(&signal, true, axis));
    let (first, later): (Vec<usize>, Vec<usize>) = (0..plain.rank())
        .partition(|&axis| whole_in(&signal, starts_real, axis) && !(dfts_wait && is_dft(axis)));
    let is_cut_at_end = |axis: usize| !whole_in(&spectrum, ends_real, axis);
    let middle_has_dft = later.iter().any(|&axis| is_cut_at_end(axis) && is_dft(axis));
    let (mut middle, last): (Vec<usize>, Vec<usize>) =
        later.iter().partition(|&&axis| is_cut_at_end(axis) || middle_has_dft && plain.halved == Some(axis));

    let mut stops = vec![stop(plain, first, signal, starts_real)];
    while !middle.is_empty() {
        let Stop { boxes, are_real, .. } = &stops[stops.len() - 1];
        let (boxes, is_real) = (&boxes[Role::Output], are_real[Role::Output]);
        let extents = plain.extents(is_real);
        let lines = |axes: &[usize]| {
            axes.iter().fold(extents.iter().product(), |all: u64, &axis| all / extents[axis])
        };
        let count = (2..=middle.len()).rfind(|&count| lines(&middle[..count]) >= boxes.len() as u64);
        let axes: Vec<usize> = middle.drain(..count.unwrap_or(1)).collect();
        let boxes = regroup(boxes, &extents, &axes);
        stops.push(stop(plain, axes, boxes, is_real));
    }
    let Stop { boxes, are_real, .. } = &stops[stops.len() - 1];
    if !last.is_empty() || boxes[Role::Output] != spectrum {
        let is_real = are_real[Role::Output];
        let boxes = resized(plain, &last, &spectrum, is_real);
        stops.push(stop(plain, last, boxes, is_real));
    }
    stops
}

fn stop(plain: &Plain, axes: Vec<usize>, boxes: Vec<ArrayBox>, is_real: bool) -> Stop {
    let stays_real = is_real && !plain.halved.is_some_and(|axis| axes.contains(&axis));
    let after = resized(plain, &axes, &boxes, stays_real);
    Stop { axes, boxes: Sides([boxes, after]), are_real: Sides([is_real, stays_real]) }
}

/// Boxes that are whole along `axes`, for real or for complex data.
fn resized(plain: &Plain, axes: &[usize], boxes: &[ArrayBox], is_real: bool) -> Vec<ArrayBox> {
    match plain.halved.filter(|axis| axes.contains(axis)) {
        Some(axis) => boxes.iter().map(|own| own.with(axis, 0..plain.extents(is_real)[axis])).collect(),
        None => boxes.to_vec(),
    }
}

impl Transform {
    /// An input box and an output box for each part, which need the fewest exchanges. Their sizes follow the
    /// `shares`, as far as whole planes allow.
    ///
    /// A batch is shared out, and needs no exchange. One array goes in as slabs of its last axis and comes out as slabs
    /// of the one before, which needs one. With more parts than planes they are pencils. For the way back, swap the two.
    ///
    /// ```
    /// use clfftx::{ArrayBox, Precision, Transform};
    ///
    /// let boxes = Transform::complex(Precision::Single, &[64, 64, 64]).boxes(&[3.0, 1.0])?;
    /// assert_eq!(boxes[0].0, ArrayBox::new(&[0..64, 0..64, 0..48, 0..1]));
    /// assert_eq!(boxes[0].1, ArrayBox::new(&[0..64, 0..48, 0..64, 0..1]));
    /// # Ok::<(), clfftx::Error>(())
    /// ```
    pub fn boxes(&self, shares: &[f64]) -> Result<Vec<(ArrayBox, ArrayBox)>> {
        let (plain, total) = (self.plain()?, shares.iter().sum::<f64>());
        ensure!(
            shares.iter().all(|&share| share >= 0.0) && total > 0.0 && total.is_finite(),
            INVALID_ARG_VALUE,
            "the shares must be finite, none negative and one positive, but are {shares:?}"
        );
        let extents =
            [plain.domain != Domain::Complex, plain.domain == Domain::Real].map(|real| plain.extents(real));
        let dims = dims_to_cut(&plain, &extents, shares.len() as u64);
        let boxes = Sides([0, 1].map(|side| divide(&ArrayBox::whole(&extents[side]), &dims[side], shares)));
        let Sides([inputs, outputs]) =
            if plain.domain == Domain::HermitianToReal { swapped(boxes) } else { boxes };
        Ok(inputs.into_iter().zip(outputs).collect())
    }
}

/// Of the signal, and of the spectrum.
fn dims_to_cut(plain: &Plain, extents: &[Vec<u64>; 2], parts: u64) -> [Vec<usize>; 2] {
    let (rank, first) = (plain.rank(), plain.halved.unwrap_or(0));
    let with_batch =
        |cut: &dyn Fn(usize) -> bool| (0..=rank).filter(|&dim| dim == rank || cut(dim)).collect();
    let apart = |edge: usize| -> [Vec<usize>; 2] {
        [with_batch(&|dim| dim >= edge && dim != first), with_batch(&|dim| dim < edge)]
    };
    let suffice = |dims: &[Vec<usize>; 2]| {
        dims.iter()
            .zip(extents)
            .all(|(dims, extents)| dims.iter().map(|&dim| extents[dim]).product::<u64>() >= parts)
    };
    let last = if first == rank - 1 { 0 } else { rank - 1 };
    let candidates = std::iter::once([vec![rank], vec![rank]]).chain((1..rank).rev().map(apart));
    let pencils = || [with_batch(&|dim| dim != first), with_batch(&|dim| dim != last)];
    candidates.into_iter().find(suffice).unwrap_or_else(pencils)
}
