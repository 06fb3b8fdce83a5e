//! What a problem's answer is, from the reference transforms and the definitions of all else.

use crate::problem::{Direction, Domain, Kind, Loop, Placement, Problem};
use crate::reference::transform_axis;
use rustfft::num_complex::Complex64;

/// Cross-power divides by a product's magnitude, so below this it would mostly magnify rounding errors.
const FAINT: f64 = 1e-2;

/// Stands in for a user's spectrum function. It depends on every coordinate and on the transform's number.
pub fn user_function(value: Complex64, numbers: &[u64]) -> Complex64 {
    value * (1.0 + numbers.iter().zip(1..).map(|(number, weight)| (number * weight % 7) as f64).sum::<f64>())
}

/// Every index of an array, the first coordinate fastest.
fn indices(extents: &[u64]) -> impl Iterator<Item = Vec<u64>> + '_ {
    (0..extents.iter().product()).map(|mut number: u64| {
        let digits = extents.iter().map(|extent| (number % extent, number /= extent).0);
        digits.collect()
    })
}

fn flat(index: &[u64], extents: &[u64]) -> usize {
    index.iter().zip(extents).rev().fold(0, |number, (coordinate, extent)| number * extent + coordinate)
        as usize
}

fn repetitions(problem: &Problem) -> Vec<Loop> {
    let single = Loop { count: 1, input_stride: 0, output_stride: 0 };
    let first = problem.convolution.as_ref().map_or([single; 2], |c| [c.channels, c.filters]);
    first.into_iter().chain(problem.loops.iter().copied()).chain([problem.batch]).collect()
}

/// The axes, then channels, filters, loops and batch.
fn full_extents(problem: &Problem) -> Vec<u64> {
    problem
        .axes
        .iter()
        .map(|axis| axis.length)
        .chain(repetitions(problem).iter().map(|own| own.count))
        .collect()
}

/// Each stored element of a side: its address, and its place in the full array.
pub fn elements(problem: &Problem, output: bool) -> Vec<(u64, usize)> {
    let placements = problem.axes.iter().map(|axis| if output { axis.output } else { axis.input });
    let repeated = repetitions(problem).into_iter().map(|own| Placement {
        stride: if output { own.output_stride } else { own.input_stride },
        window: crate::problem::Window::first(own.count),
    });
    let (placements, extents): (Vec<_>, _) = (placements.chain(repeated).collect(), full_extents(problem));
    let stored: Vec<u64> = placements.iter().map(|placement| placement.window.stored()).collect();
    let locate = |index: Vec<u64>| {
        let full = index.iter().zip(&placements).zip(&extents).map(|((&at, placement), extent)| {
            match placement.window {
                window if at < window.count => window.start + at,
                window => extent - window.stored() + at,
            }
        });
        let address = index.iter().zip(&placements).map(|(at, placement)| at * placement.stride).sum();
        (address, flat(&full.collect::<Vec<_>>(), &extents))
    };
    indices(&stored).map(locate).collect()
}

fn transform(problem: &Problem, data: &mut [Complex64], backward: bool) {
    let shape: Vec<usize> = full_extents(problem).into_iter().map(|extent| extent as usize).collect();
    let direction = if backward { Direction::Backward } else { Direction::Forward };
    for (number, axis) in problem.axes.iter().enumerate().rev() {
        if number == 0 && backward && problem.domain != Domain::Complex && axis.kind == Kind::Dft {
            let n = shape[0];
            data.chunks_mut(n).for_each(|row| (n / 2 + 1..n).for_each(|j| row[j] = row[n - j].conj()));
        }
        transform_axis(data, &shape, number, axis.kind, direction);
    }
}

/// Zeroes the filter's entries that make a faint product of cross-power; other products may have used them.
fn work_in_spectrum(problem: &Problem, data: &[Complex64], filter: &mut [Complex64]) -> Vec<Complex64> {
    let (extents, rank) = (full_extents(problem), problem.axes.len());
    let conjugated = |value: Complex64, yes| if yes { value.conj() } else { value };
    let each = indices(&extents).map(|index| {
        let mut value = data[flat(&index, &extents)];
        if problem.domain == Domain::Real && !problem.is_trigonometric() && index[0] > extents[0] / 2 {
            return value;
        }
        if let Some(c) = &problem.convolution {
            let (row, size) = (index[rank], c.channels.count);
            let set = if c.filters_per_batch {
                flat(&index[rank + 1..], &extents[rank + 1..]) as u64
            } else {
                index[rank + 1]
            };
            let within: u64 = index.iter().zip(&c.spectrum_strides).map(|(at, stride)| at * stride).sum();
            let stored = (0..size)
                .flat_map(|r| (0..size).map(move |s| (r, s)))
                .filter(|(r, s)| !c.symmetric || r <= s);
            let place = |column: u64| {
                let entry =
                    stored.clone().position(|at| at == (row, column) || c.symmetric && at == (column, row));
                (within + (set * c.entries() + entry.unwrap() as u64) * c.spectrum_distance) as usize
            };
            let term = |column: u64| {
                let mut from = index.clone();
                from[rank] = column;
                conjugated(data[flat(&from, &extents)], c.conjugate_input)
                    * conjugated(filter[place(column)], c.conjugate_filter)
            };
            value = (0..size).map(term).sum();
            if c.cross_power && value.norm() < FAINT {
                (0..size).for_each(|column| filter[place(column)] = Complex64::default());
                value = Complex64::default();
            } else if c.cross_power {
                value /= value.norm();
            }
        }
        match problem.function {
            Some(_) => user_function(
                value,
                &[&index[..rank], &[flat(&index[rank..], &extents[rank..]) as u64]].concat(),
            ),
            None => value,
        }
    });
    each.collect()
}

/// The unscaled full array of results. `input` gives the element at an address. For cross-power it
/// edits `filter` until every product is either well away from zero or exactly zero, however it is rounded.
pub fn solve(
    problem: &Problem,
    backward: bool,
    mut input: impl FnMut(u64) -> Complex64,
    filter: &mut [Complex64],
) -> Vec<Complex64> {
    let mut data = vec![Complex64::default(); full_extents(problem).iter().product::<u64>() as usize];
    elements(problem, false).into_iter().for_each(|(address, place)| data[place] = input(address));
    if problem.works_in_spectrum() {
        transform(problem, &mut data, false);
        data = loop {
            let before = filter.to_vec();
            let products = work_in_spectrum(problem, &data, filter);
            if before == filter {
                break products;
            }
        };
    }
    transform(problem, &mut data, backward || problem.works_in_spectrum());
    data
}
