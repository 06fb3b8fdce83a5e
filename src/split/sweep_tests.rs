//! Runs sweeps on the host, and holds their chunks to what the threads that copy them rely on.

use std::collections::HashMap;
use std::f64::consts::TAU;

use fastrand::Rng;
use num_complex::Complex64 as Complex;

use super::tests::{assert_close, compute, places, random_transform, seeds};
use super::*;
use crate::problem::{steps, Direction, Kind, Loop, Precision, Problem, Role, Sides, Transform};

/// The places of the reals that travel.
fn moved(chunk: &Chunk, role: Role) -> Vec<usize> {
    // In two parts, as two threads would.
    let bytes = chunk.moved[role] as usize;
    let parts = [(0, bytes / 24 * 8), (bytes / 24 * 8, bytes - bytes / 24 * 8)];
    let runs = parts.into_iter().flat_map(|(skip, count)| chunk.rects[role].runs_of(skip as u64, count));
    runs.flat_map(|(start, part)| start as usize / 8..(start as usize + part.len()) / 8).collect()
}

/// Applies `change` to each complex element of a side, with its index along the axis and its column.
fn each_element(
    transform: &Transform,
    role: Role,
    turn: Turn,
    reals: &mut [f64],
    change: impl Fn(Complex, u64, u64) -> Complex,
) {
    let (problem, rows) = (Problem::new(transform).unwrap(), turn.length / turn.columns);
    for (number, at) in (0..).zip(places(0, steps(&problem, role))) {
        let value: &mut Complex = &mut bytemuck::cast_slice_mut(reals)[at];
        *value = change(*value, number % rows, turn.first + number / rows / turn.inner);
    }
}

fn on_device(
    transform: &Transform,
    chunk: &Chunk,
    direction: Direction,
    mut input: Vec<f64>,
    output: &mut [f64],
) {
    if let Some(turn) = chunk.turn.filter(|turn| turn.unfolds) {
        each_element(transform, Role::Input, turn, &mut input, |value, row, column| {
            match 2 * (row * turn.columns + column) {
                twice if twice > turn.length => Complex::ZERO,
                twice if twice % turn.length == 0 => value.re.into(),
                _ => 2.0 * value,
            }
        });
    }
    compute(transform, direction, (&input, 0), (output, 0));
    if let Some(turn) = chunk.turn {
        let angle = TAU / turn.length as f64 * if direction == Direction::Forward { -1.0 } else { 1.0 };
        each_element(transform, Role::Output, turn, output, |value, bin, column| {
            value * Complex::cis(angle * (bin * column) as f64)
        });
    }
}

/// Without an output it is in place.
fn run(sweeps: &Sweeps, direction: Direction, input: Vec<f64>, output: Option<Vec<f64>>) -> Vec<f64> {
    let last = usize::from(output.is_some());
    let [first, second] = sweeps.work_bytes.map(|bytes| vec![f64::NAN; bytes as usize / 8]);
    let mut arrays = [input, output.unwrap_or_default(), first, second];
    let shapes: Vec<Transform> = sweeps.shapes().map(|shape| shape.0).collect();
    for (sweep, (stores, chunks)) in sweeps.list().enumerate() {
        let Sides([source, target]) = Sides(stores.0.map(|store| match store {
            Store::Input => 0,
            Store::Output => last,
            Store::Work(number) => 2 + number,
        }));
        assert!(target > 0 || last == 0, "the input is written");
        let (mut writers, mut readers) = (HashMap::new(), vec![]);
        for number in 0..chunks {
            let (transform, chunk) = sweeps.chunk(sweep, number);
            let [read, written] = Role::BOTH.map(|role| moved(&chunk, role));
            let room = sweeps.chunk_bytes().0.map(|bytes| bytes as usize / 8);
            let mut input: Vec<f64> = read.iter().map(|&at| arrays[source][at]).collect();
            let mut output = if chunk.is_in_place { input.clone() } else { vec![f64::NAN; room[1]] };
            if chunk.has_gaps {
                (0..).zip(&written).for_each(|(to, &at): (usize, _)| output[to] = arrays[target][at]);
            }
            assert!(shapes.contains(&transform) && input.len() <= room[0]);
            input.resize(room[0].next_multiple_of(2), f64::NAN);
            output.resize(output.len().next_multiple_of(2), f64::NAN);
            on_device(&transform, &chunk, direction, input, &mut output);
            for (&at, &value) in written.iter().zip(&output) {
                assert_eq!(writers.insert(at, number), None, "two chunks write one place");
                arrays[target][at] = value;
            }
            readers.extend(read.into_iter().filter(|_| source == target).map(|at| (at, number)));
        }
        assert!(readers.iter().all(|(at, number)| writers.get(at).is_none_or(|writer| writer == number)));
    }
    std::mem::take(&mut arrays[last])
}

/// Any order of the dims, with gaps, and a loop.
fn with_random_layout(rng: &mut Rng, transform: Transform) -> Transform {
    let (plain, repeats) = (transform.plain().unwrap(), rng.usize(1..3));
    let [input, output] = Role::BOTH.map(|role| {
        let counts = [plain.extents(plain.domain.is_real(role)), vec![repeats as u64]].concat();
        let (mut order, mut strides, mut next) = (Vec::from_iter(0..counts.len()), vec![0; counts.len()], 1);
        rng.shuffle(&mut order[..counts.len() * usize::from(plain.batch == 1)]);
        for dim in order {
            (strides[dim], next) = (next, next * counts[dim] as isize + rng.isize(0..2));
        }
        strides
    });
    let rank = plain.rank();
    let transform = transform.loops(&[Loop::new(repeats, input[rank + 1], output[rank + 1])]);
    let sides = [(Role::Input, input), (Role::Output, output)].into_iter();
    sides.fold(transform, |transform, (role, own)| {
        transform.strides(role, &own[..rank]).distance(role, own[rank])
    })
}

#[test]
fn random_sweeps_give_the_whole_transform() {
    let mut counts = [0; 3];
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let mut lengths: Vec<usize> = (0..rng.usize(1..4)).map(|_| rng.usize(1..6)).collect();
        lengths
            .iter_mut()
            .filter(|_| rng.u8(..3) == 0)
            .take(2)
            .for_each(|length| *length = 3 * (*length + 2));
        let ((transform, direction), is_in_place) = (random_transform(rng, &lengths), rng.bool());
        let transform = match rng.bool() {
            true => with_random_layout(rng, transform),
            false => transform.in_place(is_in_place),
        };
        let (problem, most) = (Problem::new(&transform).unwrap(), 16 * [7, 12, 30, 400][rng.usize(..4)]);
        let of_batch = Sweeps::of_batch(&transform, &problem, is_in_place, most).ok().filter(|_| rng.bool());
        let is_batch = of_batch.is_some();
        let Some(sweeps) =
            of_batch.or_else(|| Sweeps::of_axes(&transform, direction, is_in_place, most / 2, most).ok())
        else {
            continue;
        };
        assert!(is_batch || sweeps.chunk_bytes().0.iter().all(|&bytes| bytes <= most), "seed {seed}");
        counts[if is_batch {
            0
        } else {
            1 + usize::from(sweeps.shapes().any(|shape| shape.1.turn.is_some()))
        }] += 1;
        let [input, output] = Role::BOTH.map(|role| problem.known_bytes(role) as usize / 8);
        let mut random = |count| Vec::from_iter((0..count).map(|_| rng.f64() - 0.5));
        let input = random(if is_in_place { input.max(output) } else { input });
        let output = (!is_in_place).then(|| random(output));
        let mut expected = output.clone().unwrap_or_else(|| vec![f64::NAN; input.len()]);
        compute(&transform, direction, (&input, 0), (&mut expected, 0));
        let found = run(&sweeps, direction, input, output);
        // In place, what is no output may be anything.
        let (found, expected): (Vec<f64>, Vec<f64>) =
            found.into_iter().zip(expected).filter(|pair| !pair.1.is_nan()).unzip();
        assert_close(&found, &expected, &format!("seed {seed}: {transform}\n{sweeps}"));
    }
    assert!(counts.iter().all(|&count| count > seeds().end / 30), "{counts:?}");
}

#[test]
fn sweeps_are_few_and_need_a_work_array_only_where_the_output_cannot_serve() {
    let plan = |transform: Transform, direction| {
        let sweeps =
            Sweeps::of_axes(&transform, direction, transform.is_in_place(), 8 << 20, 1 << 30).unwrap();
        (sweeps.list().count(), sweeps.work_bytes.iter().any(|&bytes| bytes > 0))
    };
    let (single, cube, line) = (Precision::Single, [4096; 3], [1 << 30]);
    let (forward, backward) = (Direction::Forward, Direction::Backward);
    assert_eq!(plan(Transform::complex(single, &cube).in_place(true), forward), (2, false));
    assert_eq!(plan(Transform::real_to_complex(single, &cube), forward), (2, false));
    assert_eq!(plan(Transform::complex_to_real(single, &cube).in_place(true), backward), (2, false));
    assert_eq!(plan(Transform::complex_to_real(single, &cube), backward), (2, true));
    assert_eq!(plan(Transform::complex(single, &line), forward), (2, false));
    assert_eq!(plan(Transform::complex(single, &line).in_place(true), forward), (2, true));
}

#[test]
fn what_cannot_be_cut_is_refused_with_its_cause() {
    let line = |length| Transform::complex(Precision::Single, &[length]);
    for (transform, cause) in [
        (line(1009), "no product of two"),
        (line(1024).kinds(&[Kind::Dct2]), "cosine or sine"),
        (line(1024).strides(Role::Input, &[-1]), "negative strides"),
        (line(1024).tapered(Role::Input, &[0]), "tapers"),
    ] {
        let error = Sweeps::of_axes(&transform, Direction::Forward, false, 800, 800).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
