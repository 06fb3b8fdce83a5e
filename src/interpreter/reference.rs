//! What a problem's answer is, from the definitions: rustfft for the DFT, direct sums for everything else.

use crate::problem::{Domain, Kind, Loop, Placement, Problem};
use rustfft::num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};
use std::f64::consts::PI;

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

fn trigonometric(kind: Kind, backward: bool, x: &[Complex64]) -> Vec<Complex64> {
    let (n, last) = (x.len() as f64, x.len() - 1);
    let weight = |j: usize, k: usize| {
        let (a, b, unless) = (j as f64, k as f64, |halved: bool| if halved { 1.0 } else { 2.0 });
        match (kind, backward) {
            (Kind::Dct1, _) => unless(j == 0 || j == last) * (PI * a * b / (n - 1.0)).cos(),
            (Kind::Dct2, false) | (Kind::Dct3, true) => 2.0 * (PI * (a + 0.5) * b / n).cos(),
            (Kind::Dct2 | Kind::Dct3, _) => unless(j == 0) * (PI * a * (b + 0.5) / n).cos(),
            (Kind::Dct4, _) => 2.0 * (PI * (a + 0.5) * (b + 0.5) / n).cos(),
            (Kind::Dst1, _) => 2.0 * (PI * (a + 1.0) * (b + 1.0) / (n + 1.0)).sin(),
            (Kind::Dst2, false) | (Kind::Dst3, true) => 2.0 * (PI * (a + 0.5) * (b + 1.0) / n).sin(),
            (Kind::Dst2 | Kind::Dst3, _) => unless(j == last) * (PI * (a + 1.0) * (b + 0.5) / n).sin(),
            _ => 2.0 * (PI * (a + 0.5) * (b + 0.5) / n).sin(),
        }
    };
    (0..x.len()).map(|k| x.iter().enumerate().map(|(j, x)| x * weight(j, k)).sum()).collect()
}

fn transform(problem: &Problem, data: &mut [Complex64], backward: bool) {
    let (extents, mut planner) = (full_extents(problem), FftPlanner::new());
    for (number, axis) in problem.axes.iter().enumerate().rev() {
        let (n, stride) = (axis.length as usize, extents[..number].iter().product::<u64>() as usize);
        let fft = planner.plan_fft(n, if backward { FftDirection::Inverse } else { FftDirection::Forward });
        for start in (0..data.len()).filter(|at| at / stride % n == 0) {
            let mut line: Vec<_> = (0..n).map(|j| data[start + j * stride]).collect();
            if axis.kind != Kind::Dft {
                line = trigonometric(axis.kind, backward, &line);
            } else {
                if number == 0 && backward && problem.domain != Domain::Complex {
                    (n / 2 + 1..n).for_each(|j| line[j] = line[n - j].conj());
                }
                fft.process(&mut line);
            }
            (0..n).for_each(|j| data[start + j * stride] = line[j]);
        }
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
