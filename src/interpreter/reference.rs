//! What a problem's answer is, from the reference transforms and the definitions of all else.

use crate::problem::{Direction, Kind, Layout, Loop, Measure, Problem, Role};
use crate::reference::transform_axis;
use rustfft::num_complex::Complex64;
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

/// Cross-power divides by a product's magnitude, so below this it would mostly magnify rounding errors.
const FAINT: f64 = 1e-2;

/// Stands in for a user's spectrum function. It depends on every coordinate and on the transform's number.
pub fn user_function(value: Complex64, numbers: &[u64]) -> Complex64 {
    value * (1.0 + numbers.iter().zip(1..).map(|(number, weight)| (number * weight % 7) as f64).sum::<f64>())
}

/// Stands in for an element function. Unlike the above, it does not keep zeros.
pub fn element_function(value: Complex64, numbers: &[u64]) -> Complex64 {
    user_function(value, numbers) / 8.0 + 0.25
}

/// Stands in for the weights of a taper.
pub fn taper(role: Role, axis: usize, index: u64) -> f64 {
    ((index * 7 + axis as u64 * 3 + role as u64) % 11) as f64 / 8.0 - 0.3
}

pub fn measured(value: Complex64, measure: Measure) -> Complex64 {
    Complex64::from(match measure {
        Measure::Magnitude => value.norm(),
        Measure::Power => value.norm_sqr(),
        Measure::Decibels { floor } => (10.0 * value.norm_sqr().log10()).max(floor),
    })
}

/// Every index of an array, the first coordinate fastest.
pub fn indices(extents: &[u64]) -> impl Iterator<Item = Vec<u64>> + '_ {
    (0..extents.iter().product()).map(|mut number: u64| {
        let digits = extents.iter().map(|extent| (number % extent, number /= extent).0);
        digits.collect()
    })
}

pub fn flat(index: &[u64], extents: &[u64]) -> usize {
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

/// What a side holds along each index of `full_extents`. Every filter counts the input again.
pub fn stored_extents(problem: &Problem, role: Role) -> Vec<u64> {
    let axes = problem.axes.iter().map(|axis| axis.placement(role).window.stored());
    axes.chain(repetitions(problem).iter().map(|own| own.count)).collect()
}

/// That of each stored element, in the order of `indices`.
pub fn addresses(problem: &Problem, role: Role) -> Vec<u64> {
    let (extents, rank) = (stored_extents(problem, role), problem.axes.len());
    let mut strides: Vec<u64> = problem.axes.iter().map(|axis| axis.placement(role).stride).collect();
    strides.extend(repetitions(problem).iter().map(|own| own.stride(role)));
    if let Some(sum) = problem.sum.filter(|_| role == Role::Output) {
        strides[extents.len() - 2] = sum.hop * strides[sum.axis];
    }
    let address = |mut index: Vec<u64>| {
        for &number in &problem.side(role).reversed {
            let at = if number < rank { number } else { number + 2 };
            index[at] = extents[at] - 1 - index[at];
        }
        index.iter().zip(&strides).map(|(at, stride)| at * stride).sum()
    };
    indices(&extents).map(address).collect()
}

/// The place of each stored element in the full array.
fn places(problem: &Problem, role: Role) -> Vec<usize> {
    let extents = full_extents(problem);
    let place = |mut index: Vec<u64>| {
        for (number, (at, axis)) in index.iter_mut().zip(&problem.axes).enumerate() {
            let (window, length) = (axis.placement(role).window, axis.length);
            *at = if *at < window.count { window.start + *at } else { length - window.stored() + *at };
            if problem.side(role).centred.contains(&number) {
                *at = (*at + length - length / 2) % length;
            }
        }
        flat(&index, &extents)
    };
    indices(&stored_extents(problem, role)).map(place).collect()
}

/// The indices that an orthonormal transform multiplies by √2 before, and divides by it after.
fn end_points(kind: Kind, length: u64, backward: bool) -> [Vec<u64>; 2] {
    let [before, after] = match kind {
        Kind::Dct1 => [vec![0, length - 1], vec![0, length - 1]],
        Kind::Dct2 => [vec![], vec![0]],
        Kind::Dct3 => [vec![0], vec![]],
        Kind::Dst2 => [vec![], vec![length - 1]],
        Kind::Dst3 => [vec![length - 1], vec![]],
        _ => [vec![], vec![]],
    };
    if backward {
        [after, before]
    } else {
        [before, after]
    }
}

/// A halved axis comes last, since only then are its missing bins the conjugates of others in the same line.
fn transform(problem: &Problem, data: &mut [Complex64], backward: bool) {
    let shape: Vec<usize> = full_extents(problem).into_iter().map(|extent| extent as usize).collect();
    let direction = if backward { Direction::Backward } else { Direction::Forward };
    let others = (0..problem.axes.len()).filter(|&number| Some(number) != problem.halved_axis);
    for number in others.chain(problem.halved_axis) {
        let (kind, n, pitch) =
            (problem.axes[number].kind, shape[number], shape[..number].iter().product::<usize>());
        let index = |place: usize| place / pitch % n;
        if backward && Some(number) == problem.halved_axis {
            for place in (0..data.len()).filter(|&place| index(place) > n / 2) {
                data[place] = data[place - (2 * index(place) - n) * pitch].conj();
            }
        }
        let weigh = |data: &mut [Complex64], ends: &[u64], factor: f64| {
            let is_end = |&place: &usize| problem.orthonormal && ends.contains(&(index(place) as u64));
            (0..data.len()).filter(is_end).for_each(|place| data[place] *= factor);
        };
        let [before, after] = end_points(kind, n as u64, backward);
        weigh(data, &before, SQRT_2);
        transform_axis(data, &shape, number, kind, direction);
        weigh(data, &after, 1.0 / SQRT_2);
    }
}

/// Zeroes the filter's entries that make a faint product of cross-power; other products may have used them.
fn work_in_spectrum(problem: &Problem, data: &[Complex64], filter: &mut [Complex64]) -> Vec<Complex64> {
    let (extents, rank) = (full_extents(problem), problem.axes.len());
    let conjugated = |value: Complex64, yes| if yes { value.conj() } else { value };
    let each = indices(&extents).map(|index| {
        let mut value = data[flat(&index, &extents)];
        if problem.halved_axis.is_some_and(|axis| index[axis] > extents[axis] / 2) {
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

/// From the stored inputs to the stored outputs. For cross-power it
/// edits `filter` until every product is either well away from zero or exactly zero, however it is rounded.
pub fn transformed(
    problem: &Problem,
    backward: bool,
    input: &[Complex64],
    filter: &mut [Complex64],
) -> Results {
    let mut energies = vec![];
    let mut data = vec![Complex64::default(); full_extents(problem).iter().product::<u64>() as usize];
    places(problem, Role::Input).into_iter().zip(input).for_each(|(place, &value)| data[place] = value);
    if problem.works_in_spectrum() {
        transform(problem, &mut data, false);
        data = loop {
            let before = filter.to_vec();
            let products = work_in_spectrum(problem, &data, filter);
            if before == filter {
                energies = energies_of(problem, &data, &products);
                break products;
            }
        };
    }
    transform(problem, &mut data, backward || problem.works_in_spectrum());
    let stored = places(problem, Role::Output).into_iter().map(|place| data[place]).collect();
    Results { stored, largest: largest(&data), energies }
}

#[derive(Default)]
pub struct Results {
    /// Not yet scaled.
    pub stored: Vec<Complex64>,
    /// Of all results, stored or not.
    pub largest: f64,
    /// Each with the sum of its terms' sizes.
    pub energies: Vec<(f64, f64)>,
}

fn energies_of(problem: &Problem, before: &[Complex64], after: &[Complex64]) -> Vec<(f64, f64)> {
    let (extents, rank) = (full_extents(problem), problem.axes.len());
    let transforms: u64 = extents[rank..].iter().product();
    let mut energies = vec![(0.0, 1.0); if problem.has_energies { transforms as usize } else { 0 }];
    for (index, (before, after)) in
        indices(&extents).zip(before.iter().zip(after)).filter(|_| problem.has_energies)
    {
        let copies = match problem.halved_axis.map(|axis| (index[axis], extents[axis])) {
            Some((bin, length)) if 2 * bin > length => 0.0,
            Some((bin, length)) if 2 * bin % length > 0 => 2.0,
            _ => 1.0,
        };
        let (product, (energy, size)) =
            (before.conj() * after * copies, &mut energies[flat(&index[rank..], &extents[rank..])]);
        (*energy, *size) = (*energy + product.re, *size + product.norm());
    }
    energies
}

pub fn largest<'a>(values: impl IntoIterator<Item = &'a Complex64>) -> f64 {
    values.into_iter().map(|value| value.norm()).fold(1.0, f64::max)
}

/// The element function and the tapers, on the stored inputs.
pub fn before_transform(problem: &Problem, values: &mut [Complex64]) {
    let (mut extents, filter) = (stored_extents(problem, Role::Input), problem.axes.len() + 1);
    let all: Vec<_> = indices(&extents).collect();
    extents[filter] = 1;
    for (mut index, value) in all.into_iter().zip(values) {
        index[filter] = 0;
        *value =
            mapped(problem, Role::Input, *value, &index, &extents) * weight(problem, Role::Input, &index);
    }
}

/// From the scaled results to what each address of the output holds.
pub fn after_transform(problem: &Problem, values: &[Complex64]) -> BTreeMap<u64, Complex64> {
    let (extents, mut stored) = (stored_extents(problem, Role::Output), BTreeMap::new());
    let sums_power = problem.sum.is_some() && matches!(problem.measure, Some(Measure::Decibels { .. }));
    let measure = if sums_power { Some(Measure::Power) } else { problem.measure };
    for ((index, value), address) in indices(&extents).zip(values).zip(addresses(problem, Role::Output)) {
        let value = if problem.domain.is_real(Role::Output) { value.re.into() } else { *value };
        let value = measure.into_iter().fold(value * weight(problem, Role::Output, &index), measured);
        *stored.entry(address).or_default() += mapped(problem, Role::Output, value, &index, &extents);
    }
    if let Some(decibels) = problem.measure.filter(|_| sums_power) {
        stored.values_mut().for_each(|power: &mut Complex64| *power = measured(power.sqrt(), decibels));
    }
    stored
}

fn weight(problem: &Problem, role: Role, index: &[u64]) -> f64 {
    problem.side(role).tapered.iter().map(|&axis| taper(role, axis, index[axis])).product()
}

fn mapped(problem: &Problem, role: Role, value: Complex64, index: &[u64], extents: &[u64]) -> Complex64 {
    let (rank, side) = (problem.axes.len(), problem.side(role));
    assert!(side.layout != Layout::Real || value.im == 0.0);
    let numbers = || [&index[..rank], &[flat(&index[rank..], &extents[rank..]) as u64]].concat();
    side.function.as_ref().map_or(value, |_| element_function(value, &numbers()))
}
