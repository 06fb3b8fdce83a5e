//! The result that a rig should give, computed on the host in double precision, one transform at a time.

use num_complex::Complex64 as Complex;

use super::array::offset_of;
use super::digest::Digest;
use super::rig::Rig;
use crate::problem::{notation, Direction, Domain, Filtering, Kind, Layout, Loop, Problem, Role, Usage};
use crate::reference::transform_axis;
use crate::runtime::host_memory::has_room;

/// The words of the notation whose meaning this file knows. Any other feature is judged by other kernels.
const MODELLED: &str = "kinds planar storage windows strides distance callback waiting-callback loops function \
    waiting-function convolution conjugate-input conjugate-filter cross-power symmetric filters-per-batch channels \
    filters spectrum-strides spectrum-distance in-place overlapping backward write-only unaligned";

/// These keep the host within some 300 MB and a second or two: the points of one transform with its channels, those
/// of the DFT that one axis takes, and those of the whole trial.
const MOST_POINTS: u64 = 1 << 22;
const MOST_AXIS_POINTS: u64 = 1 << 20;
const MOST_TRIAL_POINTS: u64 = 1 << 24;
const HOST_BYTES_PER_POINT: u64 = 256;

/// `problem` has stand-ins for any user's code.
pub fn can_compute(problem: &Problem, usage: Usage) -> bool {
    let line = notation::write(problem, usage);
    let mut names = line.split(' ').skip(3).filter_map(|word| word.split('=').next()?.rsplit('.').next());
    let is_fourier = problem.axes.iter().all(|axis| axis.kind == Kind::Dft);
    let is_cosine = problem.domain == Domain::Real && problem.axes.iter().all(|axis| axis.kind != Kind::Dft);
    let channels = problem.convolution.as_ref().map_or(1, |own| own.channels.count);
    let points = problem.axes.iter().map(|axis| axis.length).product::<u64>() * channels;
    names.all(|name| MODELLED.split_whitespace().any(|known| known == name))
        && Role::BOTH.into_iter().all(|role| problem.side(role).reversed.is_empty())
        && (is_fourier || is_cosine)
        && points <= MOST_POINTS
        && problem.axes.iter().all(|axis| axis.length * if is_cosine { 8 } else { 1 } <= MOST_AXIS_POINTS)
        && problem.points_of_one() * problem.batch.count <= MOST_TRIAL_POINTS
        && has_room(points * HOST_BYTES_PER_POINT)
}

pub fn result(rig: &Rig) -> Digest {
    let problem = &rig.problem;
    let shape: Vec<usize> = problem.axes.iter().map(|axis| axis.length as usize).collect();
    let (model, mut digest) = (Model { rig, problem, shape }, rig.empty_digest());
    let loops: Vec<Loop> = problem.loops.iter().copied().chain([problem.batch]).collect();
    for number in 0..loops.iter().map(|own| own.count).product() {
        let [from, to] =
            Role::BOTH.map(|role| offset_of(number, loops.iter().map(|own| (own.count, own.stride(role)))));
        match &problem.convolution {
            Some(convolution) => model.convolve(convolution, number, [from, to], &mut digest),
            None => {
                let mut values = model.load(from);
                if problem.works_in_spectrum() {
                    model.transform(&mut values, Direction::Forward);
                }
                model.transform(
                    &mut values,
                    if problem.works_in_spectrum() { Direction::Backward } else { rig.direction },
                );
                model.store(&values, to, &mut digest);
            }
        }
    }
    digest
}

/// Values are whole packed arrays, also where a side holds half of one or a window on it.
struct Model<'a> {
    rig: &'a Rig,
    problem: &'a Problem,
    shape: Vec<usize>,
}

impl Model<'_> {
    /// Visits the address of each element that a side holds of the first `rank` axes, and its place among the values.
    fn each_element(
        &self,
        role: Role,
        rank: usize,
        (address, place): (u64, usize),
        visit: &mut impl FnMut(u64, usize),
    ) {
        let Some(axis) = rank.checked_sub(1) else { return visit(address, place) };
        let (own, pitch) = (&self.problem.axes[axis], self.shape[..axis].iter().product::<usize>());
        let placement = role.pick(own.input, own.output);
        let window = placement.window;
        let indices = (window.start..window.start + window.count).chain(own.length - window.tail..own.length);
        for (stored, index) in (0u64..).zip(indices) {
            let address = address.wrapping_add(stored.wrapping_mul(placement.stride));
            self.each_element(role, axis, (address, place + index as usize * pitch), visit);
        }
    }

    fn load(&self, offset: u64) -> Vec<Complex> {
        let mut values = vec![Complex::ZERO; self.shape.iter().product()];
        let (first, start) =
            (self.rig.input_pattern(0), self.rig.arrays[Role::Input].origin.wrapping_add(offset));
        self.each_element(Role::Input, self.shape.len(), (start, 0), &mut |address, place| {
            values[place] = match self.problem.input.layout {
                Layout::Real => first.at(address).into(),
                Layout::Planar => Complex::new(first.at(address), self.rig.input_pattern(1).at(address)),
                Layout::Interleaved => Complex::new(first.at(2 * address), first.at(2 * address + 1)),
            };
        });
        values
    }

    fn store(&self, values: &[Complex], offset: u64, digest: &mut Digest) {
        let array = &self.rig.arrays[Role::Output];
        self.each_element(
            Role::Output,
            self.shape.len(),
            (array.origin.wrapping_add(offset), 0),
            &mut |address, place| {
                let parts = [values[place].re, values[place].im]
                    .map(|part| (array.coding.round)(part * self.rig.scale));
                digest.add(0, address * array.parts, &parts[..array.parts as usize]);
                if self.problem.output.layout == Layout::Planar {
                    digest.add(1, address, &parts[1..]);
                }
            },
        );
    }

    fn is_halved(&self) -> bool {
        self.problem.domain != Domain::Complex && !self.problem.is_trigonometric()
    }

    fn transform(&self, values: &mut [Complex], direction: Direction) {
        for (number, axis) in self.problem.axes.iter().enumerate().rev() {
            if number == 0 && direction == Direction::Backward && self.is_halved() {
                let length = self.shape[0];
                for row in values.chunks_mut(length) {
                    (length / 2 + 1..length).for_each(|bin| row[bin] = row[length - bin].conj());
                }
            }
            transform_axis(values, &self.shape, number, axis.kind, direction);
        }
    }

    /// `number` is the transform's among the loops and the batch.
    fn convolve(&self, own: &Filtering, number: u64, [from, to]: [u64; 2], digest: &mut Digest) {
        let (channels, filters) = (own.channels, own.filters);
        let along = |offset: u64, index: u64, stride: u64| offset.wrapping_add(index.wrapping_mul(stride));
        let mut inputs: Vec<_> =
            (0..channels.count).map(|at| self.load(along(from, at, channels.input_stride))).collect();
        inputs.iter_mut().for_each(|values| self.transform(values, Direction::Forward));
        for (filter, row) in
            (0..filters.count).flat_map(|filter| (0..channels.count).map(move |row| (filter, row)))
        {
            let set = filter + if own.filters_per_batch { number * filters.count } else { 0 };
            let mut sums = vec![Complex::ZERO; inputs[0].len()];
            for (column, input) in (0..).zip(&inputs) {
                let (upper, lower) = (row.min(column), row.max(column));
                let entry = match own.symmetric {
                    true => upper * channels.count + lower - upper * (upper + 1) / 2,
                    false => row * channels.count + column,
                };
                self.add_products(
                    own,
                    (set * own.entries() + entry) * own.spectrum_distance,
                    input,
                    &mut sums,
                );
            }
            if own.cross_power {
                sums.iter_mut().filter(|sum| **sum != Complex::ZERO).for_each(|sum| *sum /= sum.norm());
            }
            self.transform(&mut sums, Direction::Backward);
            self.store(
                &sums,
                along(along(to, filter, filters.output_stride), row, channels.output_stride),
                digest,
            );
        }
    }

    fn add_products(&self, own: &Filtering, spectrum: u64, input: &[Complex], sums: &mut [Complex]) {
        let conjugated = |value: Complex, is_conjugated| if is_conjugated { value.conj() } else { value };
        let bins = if self.is_halved() { self.shape[0] / 2 + 1 } else { self.shape[0] };
        for (place, (value, sum)) in
            input.iter().zip(sums).enumerate().filter(|entry| entry.0 % self.shape[0] < bins)
        {
            let steps =
                self.shape.iter().map(|&length| length as u64).zip(own.spectrum_strides.iter().copied());
            let (bin, spectra) = (spectrum + offset_of(place as u64, steps), &self.rig.spectra);
            let weight = match self.problem.is_trigonometric() {
                true => spectra.at(bin).into(),
                false => Complex::new(spectra.at(2 * bin), spectra.at(2 * bin + 1)),
            };
            *sum += conjugated(*value, own.conjugate_input) * conjugated(weight, own.conjugate_filter);
        }
    }
}
