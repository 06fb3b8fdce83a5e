//! A transform of arrays on the host, as sweeps whose chunks each fit a device.
//!
//! A batch takes one sweep. Otherwise each sweep transforms as many axes as fit. An axis that does not fit is split as
//! N = N1 x N2: one sweep transforms columns, turns them and stores them as rows, and the next transforms across those.

use std::fmt;

use super::array_box::ArrayBox;
use super::stages::Store;
use super::sweep::{AxesSweep, BatchSweep, Chunk, Digit};
use crate::error::{ensure, failure, Result};
use crate::math::integers::divisors;
use crate::problem::{steps, Direction, Domain, Kind, Plain, Problem, Role, Sides, Transform};

/// A sweep takes one more axis only if its runs keep this many elements, and makes them this long where it can.
const LEAST_RUN: u64 = 32;
const GOOD_RUN: u64 = 512;

#[derive(Clone, Debug, PartialEq)]
enum Sweep {
    Batch(Box<BatchSweep>),
    Axes(Box<AxesSweep>),
}

/// No chunk of a sweep writes what another reads or writes, so they may go in any order, and to any device.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweeps {
    sweeps: Vec<(Sweep, Sides<Store>)>,
    /// The host's arrays for data that the output cannot hold.
    pub work_bytes: [u64; 2],
}

/// One of the host's arrays.
#[derive(Clone)]
struct Array {
    store: Store,
    counts: Vec<u64>,
    strides: Vec<u64>,
    is_real: bool,
}

impl Sweeps {
    /// Chunks of about `bytes`, or of one transform. The error says why the batch cannot be parted.
    pub fn of_batch(
        transform: &Transform,
        problem: &Problem,
        is_in_place: bool,
        bytes: u64,
    ) -> std::result::Result<Self, &'static str> {
        let count = problem.batch.count;
        let has_own_filters = problem.convolution.as_ref().is_some_and(|own| own.filters_per_batch);
        first_that_holds([
            (count == 1, "it is one transform"),
            (
                problem.user_codes().iter().any(Option::is_some),
                "a function or a callback sees the transforms' numbers",
            ),
            (problem.has_energies || has_own_filters, "each transform has an energy or a filter of its own"),
        ])?;
        let in_bytes = |elements: &dyn Fn(Role) -> u64| {
            Role::BOTH.map(|role| elements(role) * problem.side(role).element_bytes())
        };
        let distances = in_bytes(&|role| problem.batch.stride(role));
        let mut spans =
            in_bytes(&|role| problem.spans().elements[role] - (count - 1) * problem.batch.stride(role));
        if is_in_place {
            spans = [spans[0].max(spans[1]); 2];
        }
        let each = (bytes / distances[0].max(distances[1]).max(1)).max(1);
        // Inputs may overlap, but not so far that each goes to the device many times.
        let is_wasteful = distances[0] > 0 && spans[0] / distances[0] / 8 > each;
        let are_apart = distances[1] >= spans[1] && (!is_in_place || distances[0] == distances[1]);
        first_that_holds([
            (!are_apart, "its outputs are summed, reversed or interleaved"),
            (is_wasteful, "its inputs overlap too far, or are interleaved"),
        ])?;
        let sweep = BatchSweep {
            transform: transform.clone(),
            is_in_place,
            spans: Sides(spans),
            distances: Sides(distances),
            written_bytes: problem.written_bytes().ok_or("what it writes is not known")? / count,
            chunks: count.div_ceil(each),
        };
        let sweeps = vec![(Sweep::Batch(sweep.into()), Sides([Store::Input, Store::Output]))];
        Ok(Self { sweeps, work_bytes: [0; 2] })
    }

    /// Chunks of about `bytes`, and up to `most_bytes` where that saves a sweep or lengthens the runs.
    pub fn of_axes(
        transform: &Transform,
        direction: Direction,
        is_in_place: bool,
        bytes: u64,
        most_bytes: u64,
    ) -> Result<Self> {
        let (plain, problem) = (transform.plain_but_for_layout()?, Problem::new(transform)?);
        let is_reversed = Role::BOTH.into_iter().any(|role| !problem.side(role).reversed.is_empty());
        ensure!(
            !is_reversed,
            NOT_IMPLEMENTED,
            "a transform that is done in parts cannot have negative strides"
        );
        let [input, output] = Role::BOTH.map(|role| {
            let (counts, strides) = steps(&problem, role).unzip();
            Array {
                store: role.pick(Store::Input, Store::Output),
                counts,
                strides,
                is_real: plain.domain.is_real(role),
            }
        });
        let [usual, most] = [bytes, most_bytes].map(|bytes| bytes / plain.element_bytes(false));
        let lines_up = lines_up(&plain, &input, &output);
        let mut walk = Walk {
            at: input.clone(),
            ends: Sides([input, output]),
            is_in_place,
            lines_up,
            work_bytes: [0; 2],
            plain,
        };
        let (groups, mut sweeps) = (walk.groups(most), vec![]);
        for (number, axes) in groups.iter().enumerate() {
            let scale = (number + 1 == groups.len()).then(|| walk.plain.scale(direction));
            let points: u64 = axes.iter().map(|&axis| walk.plain.lengths[axis]).product();
            let digits = match points <= most {
                true => vec![None],
                false => walk.digits(axes[0], most)?.map(Some).to_vec(),
            };
            for digit in digits {
                let (sweep, stores) = walk.sweep(axes, digit, scale)?;
                let points = digit.map_or(points, |(_, rows)| rows);
                let run = if digit.is_none() && walk.has_nearest(axes) { 1 } else { GOOD_RUN };
                sweeps.push((
                    Sweep::Axes(sweep.cut((usual / points).max(run).min(most / points)).into()),
                    stores,
                ));
            }
        }
        Ok(Self { sweeps, work_bytes: walk.work_bytes })
    }

    /// Of each sweep, the arrays that it reads and writes, and its number of chunks.
    pub fn list(&self) -> impl Iterator<Item = (Sides<Store>, u64)> + '_ {
        self.sweeps.iter().map(|(sweep, stores)| match sweep {
            Sweep::Batch(sweep) => (*stores, sweep.chunks),
            Sweep::Axes(sweep) => (*stores, sweep.chunks()),
        })
    }

    pub fn chunk(&self, sweep: usize, number: u64) -> (Transform, Chunk) {
        match &self.sweeps[sweep].0 {
            Sweep::Batch(sweep) => sweep.chunk(number),
            Sweep::Axes(sweep) => sweep.chunk(number),
        }
    }

    /// Every chunk has the transform and the sizes of one of these.
    pub fn shapes(&self) -> impl Iterator<Item = (Transform, Chunk)> + '_ {
        self.list()
            .enumerate()
            .flat_map(|(sweep, (_, chunks))| [0, chunks - 1].map(|number| self.chunk(sweep, number)))
    }

    /// The largest chunk's buffers. In place there is only the input's.
    pub fn chunk_bytes(&self) -> Sides<u64> {
        let bytes = |chunk: &Chunk, role| {
            if chunk.is_in_place && role == Role::Output {
                0
            } else {
                chunk.rects[role].bytes()
            }
        };
        Sides(Role::BOTH.map(|role| self.shapes().map(|(_, chunk)| bytes(&chunk, role)).max().unwrap_or(0)))
    }
}

fn first_that_holds<const N: usize>(
    hindrances: [(bool, &'static str); N],
) -> std::result::Result<(), &'static str> {
    hindrances.into_iter().find(|own| own.0).map_or(Ok(()), |own| Err(own.1))
}

/// Whether, in place, each chunk's output takes only the room of its own input.
fn lines_up(plain: &Plain, input: &Array, output: &Array) -> bool {
    let bytes = |array: &Array, dim: usize| array.strides[dim] * plain.element_bytes(array.is_real);
    let mut dims: Vec<usize> =
        (0..input.counts.len()).filter(|&dim| input.counts[dim].max(output.counts[dim]) > 1).collect();
    dims.sort_by_key(|&dim| input.strides[dim]);
    let is_nested =
        dims.windows(2).all(|pair| input.strides[pair[1]] >= input.counts[pair[0]] * input.strides[pair[0]]);
    is_nested
        && dims.iter().all(|&dim| match plain.halved == Some(dim) {
            true => input.strides[dim] == 1 && output.strides[dim] == 1,
            false => bytes(input, dim) == bytes(output, dim),
        })
}

/// Follows the data from one array to the next.
struct Walk {
    plain: Plain,
    ends: Sides<Array>,
    at: Array,
    is_in_place: bool,
    lines_up: bool,
    work_bytes: [u64; 2],
}

impl Walk {
    fn has_nearest(&self, axes: &[usize]) -> bool {
        self.ends.0.iter().all(|array| {
            let dims = (0..array.counts.len()).filter(|&dim| array.counts[dim] > 1);
            dims.min_by_key(|&dim| array.strides[dim]).is_none_or(|dim| axes.contains(&dim))
        })
    }

    /// The axes of each sweep. The halved one is the first from real data, and the last back to it.
    fn groups(&self, most: u64) -> Vec<Vec<usize>> {
        let mut axes: Vec<usize> = (0..self.plain.rank()).collect();
        axes.sort_by_key(|&axis| (self.plain.halved != Some(axis), self.ends[Role::Output].strides[axis]));
        let mut groups: Vec<Vec<usize>> = vec![];
        for axis in axes {
            let mut joined = groups.last().cloned().unwrap_or_default();
            joined.insert(joined.partition_point(|&other| other < axis), axis);
            let points: u64 = joined.iter().map(|&axis| self.plain.lengths[axis]).product();
            match groups.last_mut() {
                Some(last) if points * if self.has_nearest(&joined) { 1 } else { LEAST_RUN } <= most => {
                    *last = joined
                }
                _ => groups.push(vec![axis]),
            }
        }
        if self.plain.domain == Domain::HermitianToReal {
            groups.reverse();
        }
        groups
    }

    /// The lengths of a long axis's two sweeps.
    fn digits(&self, axis: usize, most: u64) -> Result<[(Digit, u64); 2]> {
        let length = self.plain.lengths[axis];
        let refusal = |cause: &str| {
            failure!(
                NOT_IMPLEMENTED,
                "an axis of {length} points is longer than the {most} of a chunk, and {cause}"
            )
        };
        if self.plain.kinds[axis] != Kind::Dft {
            return Err(refusal("a cosine or sine transform cannot be split"));
        }
        if self.at.strides[axis] == 0 {
            return Err(refusal("its stride is 0"));
        }
        let rows = divisors(length, length.isqrt()).pop().filter(|rows| length / rows <= most);
        let rows = rows.ok_or_else(|| refusal("is no product of two that are not"))?;
        Ok([(Digit::First, rows), (Digit::Second, length / rows)])
    }

    /// Only the last axes have a `scale`.
    fn sweep(
        &mut self,
        axes: &[usize],
        digit: Option<(Digit, u64)>,
        scale: Option<f64>,
    ) -> Result<(AxesSweep, Sides<Store>)> {
        let (source, is_first_digit) = (self.at.clone(), digit.is_some_and(|own| own.0 == Digit::First));
        let halved = self.plain.halved.filter(|axis| axes.contains(axis));
        let (mut counts, mut is_real) = (source.counts.clone(), source.is_real);
        if let Some(axis) = halved {
            let output = &self.ends[Role::Output];
            (counts[axis], is_real) = match is_first_digit {
                true => (self.plain.lengths[axis], false),
                false => (output.counts[axis], output.is_real),
            };
        }
        let scale = scale.filter(|_| !is_first_digit);
        self.at = self.target(counts, is_real, is_first_digit, scale.is_some())?;
        let mut sweep = AxesSweep {
            plain: self.plain.clone(),
            axes: axes.to_vec(),
            digit: digit.map(|own| own.0),
            counts: Sides([source.counts, self.at.counts.clone()]),
            strides: Sides([source.strides, self.at.strides.clone()]),
            are_real: Sides([source.is_real, is_real]),
            halved: None,
            scale: scale.unwrap_or(1.0),
            cuts: vec![],
        };
        if let Some((_, rows)) = digit {
            let (axis, role) = (axes[0], if is_first_digit { Role::Input } else { Role::Output });
            sweep.halved = halved.and(Some(role)).filter(|&role| self.plain.domain.is_hermitian(role));
            let columns = self.plain.lengths[axis] / rows;
            for role in Role::BOTH {
                let (stride, is_transposed) =
                    (sweep.strides[role][axis], is_first_digit && role == Role::Output);
                sweep.counts[role][axis] = rows;
                sweep.counts[role].push(columns);
                sweep.strides[role][axis] = if is_transposed { stride } else { columns * stride };
                sweep.strides[role].push(if is_transposed { rows * stride } else { stride });
            }
        }
        Ok((sweep, Sides([source.store, self.at.store])))
    }

    /// One of the caller's arrays where that can hold the data, and else a work array.
    fn target(&mut self, counts: Vec<u64>, is_real: bool, transposes: bool, is_last: bool) -> Result<Array> {
        let is_blocked = match self.at.store {
            Store::Input => self.is_in_place && (transposes || !self.lines_up),
            Store::Output => transposes,
            Store::Work(_) => false,
        };
        let holds = |array: &Array| (&array.counts, array.is_real) == (&counts, is_real);
        let Sides([input, output]) = &self.ends;
        if is_last {
            ensure!(!is_blocked, NOT_IMPLEMENTED, "in place and in parts, the two sides' rows must line up");
            return Ok(output.clone());
        }
        if !is_blocked && holds(output) {
            return Ok(output.clone());
        }
        if !is_blocked && self.is_in_place && self.lines_up && holds(input) {
            return Ok(input.clone());
        }
        if matches!(self.at.store, Store::Work(_)) && !transposes && holds(&self.at) {
            return Ok(self.at.clone());
        }
        let number = usize::from(self.at.store == Store::Work(0));
        let mut order: Vec<usize> = (0..counts.len()).collect();
        order.sort_by_key(|&dim| output.strides[dim]);
        let whole = ArrayBox::whole(&counts);
        self.work_bytes[number] =
            self.work_bytes[number].max(whole.len() * self.plain.element_bytes(is_real));
        Ok(Array { store: Store::Work(number), strides: whole.strides(&order), counts, is_real })
    }
}

/// One line for each sweep, for people.
impl fmt::Display for Sweeps {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (number, (_, chunks)) in self.list().enumerate() {
            writeln!(
                f,
                "sweep of the host's array: {chunks} chunks of {}",
                self.chunk(number, chunks - 1).0
            )?;
        }
        match self.work_bytes.iter().sum::<u64>() {
            0 => Ok(()),
            bytes => writeln!(f, "work arrays on the host: {bytes} bytes"),
        }
    }
}
