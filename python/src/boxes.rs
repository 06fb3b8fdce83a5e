//! An array's transform and its boxes, as `clfftx/_boxes.py` states them.

use clfftx::{ArrayBox, Direction, Kind, Precision, Transform};
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::recipe::{named, KINDS};

/// The start and the end along each axis, the contiguous one first, and then along the batch if there is one.
pub type Ranges = Vec<(usize, usize)>;

pub fn array_box(ranges: Ranges) -> ArrayBox {
    ArrayBox::new(&Vec::from_iter(ranges.into_iter().map(|(start, end)| start..end)))
}

#[derive(FromPyObject)]
pub struct Whole {
    lengths: Vec<usize>,
    kinds: Vec<String>,
    batch: Vec<usize>,
    pub double: bool,
    pub real: bool,
    orthonormal: bool,
    scales: (f64, f64),
}

impl Whole {
    pub fn has_real_spectrum(&self) -> bool {
        self.real && self.kinds.iter().all(|kind| kind != "dft")
    }

    pub fn transform(&self, direction: Direction) -> PyResult<Transform> {
        let kinds: PyResult<Vec<Kind>> = self.kinds.iter().map(|kind| named("kind", kind, &KINDS)).collect();
        let new = match direction {
            _ if !self.real => Transform::complex,
            _ if self.has_real_spectrum() => Transform::real,
            Direction::Forward => Transform::real_to_complex,
            Direction::Backward => Transform::complex_to_real,
        };
        Ok(new(if self.double { Precision::Double } else { Precision::Single }, &self.lengths)
            .kinds(&kinds?)
            .batch(self.batch.iter().product())
            .orthonormal(self.orthonormal)
            .scale(Direction::Forward, self.scales.0)
            .scale(Direction::Backward, self.scales.1))
    }
}

/// For each share, those with the fewest exchanges.
#[pyfunction]
pub fn best_boxes(whole: Whole, shares: Vec<f64>) -> PyResult<Vec<(Ranges, Ranges)>> {
    let dimensions = whole.lengths.len() + whole.batch.len();
    let ranges = |own: &ArrayBox| own.ranges()[..dimensions].iter().map(|it| (it.start, it.end)).collect();
    let boxes = whole.transform(Direction::Forward)?.boxes(&shares).or_raise()?;
    Ok(boxes.iter().map(|(input, output)| (ranges(input), ranges(output))).collect())
}
