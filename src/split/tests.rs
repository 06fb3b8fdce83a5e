//! Runs plans on the host, with `reference` for the steps, and compares them with `reference` of the whole.

use fastrand::Rng;
use num_complex::Complex64 as Complex;

use super::*;
use crate::problem::{Direction, Domain, Kind, Precision, Problem, Role, Transform};
use crate::reference::transform_axis;

const KINDS: [Kind; 9] = [
    Kind::Dft,
    Kind::Dct1,
    Kind::Dct2,
    Kind::Dct3,
    Kind::Dct4,
    Kind::Dst1,
    Kind::Dst2,
    Kind::Dst3,
    Kind::Dst4,
];

/// The places of an array's elements, nearest dim first.
pub fn places(offset: u64, dims: impl IntoIterator<Item = (u64, u64)>) -> Vec<usize> {
    dims.into_iter().fold(vec![offset as usize], |inner, (count, stride)| {
        (0..count)
            .flat_map(|index| inner.iter().map(move |place| place + (index * stride) as usize))
            .collect()
    })
}

/// Changes the extent of one axis of a packed array. New indices are the conjugates of their mirror images.
fn resize(values: &[Complex], shape: &mut [usize], axis: usize, extent: usize) -> Vec<Complex> {
    let (inner, old) = (shape[..axis].iter().product::<usize>(), std::mem::replace(&mut shape[axis], extent));
    let value = |at: usize| {
        let (low, index, high) = (at % inner, at / inner % extent, at / inner / extent);
        let of = |index: usize| values[low + inner * (index + old * high)];
        if index < old {
            of(index)
        } else {
            of(extent - index).conj()
        }
    };
    (0..shape.iter().product()).map(value).collect()
}

/// An ordinary plan on the host. Memory is a list of reals, and each side is given with its offset.
pub fn compute(transform: &Transform, direction: Direction, input: (&[f64], u64), output: (&mut [f64], u64)) {
    let problem = Problem::new(transform).unwrap();
    let side = |role, offset| places(offset, crate::problem::steps(&problem, role));
    let load = |at: usize| match problem.domain.is_real(Role::Input) {
        true => Complex::from(input.0[at]),
        false => Complex::new(input.0[2 * at], input.0[2 * at + 1]),
    };
    let mut values: Vec<Complex> = side(Role::Input, input.1).into_iter().map(load).collect();
    let mut shape: Vec<usize> =
        crate::problem::steps(&problem, Role::Input).map(|dim| dim.0 as usize).collect();
    let mut order: Vec<usize> = (0..problem.axes.len()).collect();
    order.sort_by_key(|&axis| problem.halved_axis == Some(axis));
    for axis in order {
        let (length, is_halved) = (problem.axes[axis].length as usize, problem.halved_axis == Some(axis));
        if is_halved {
            values = resize(&values, &mut shape, axis, length);
        }
        transform_axis(&mut values, &shape, axis, problem.axes[axis].kind, direction);
        if is_halved && problem.domain == Domain::RealToHermitian {
            values = resize(&values, &mut shape, axis, length / 2 + 1);
        }
    }
    for (at, value) in side(Role::Output, output.1).into_iter().zip(values) {
        let value = value * transform.applied_scale(direction);
        match problem.domain.is_real(Role::Output) {
            true => output.0[at] = value.re,
            false => output.0[2 * at..][..2].copy_from_slice(&[value.re, value.im]),
        }
    }
}

pub fn random_transform(rng: &mut Rng, lengths: &[usize]) -> (Transform, Direction) {
    let domain =
        [Domain::Complex, Domain::RealToHermitian, Domain::HermitianToReal, Domain::Real][rng.usize(..4)];
    let mut kinds: Vec<Kind> = (lengths.iter())
        .map(|&length| match domain == Domain::Real || rng.u8(..4) == 0 {
            true => KINDS[rng.usize(if length == 1 { 2 } else { 1 }..9)],
            false => Kind::Dft,
        })
        .collect();
    let direction = match domain {
        Domain::RealToHermitian => Direction::Forward,
        Domain::HermitianToReal => Direction::Backward,
        _ => [Direction::Forward, Direction::Backward][rng.usize(..2)],
    };
    if domain != Domain::Real {
        kinds[rng.usize(..lengths.len())] = Kind::Dft;
    }
    let transform = Transform::new(domain, Precision::Double, lengths).kinds(&kinds);
    (transform.batch([1, 1, 3][rng.usize(..3)]), direction)
}

pub fn assert_close(found: &[f64], expected: &[f64], case: &str) {
    assert_eq!(found.len(), expected.len(), "{case}");
    let size = expected.iter().fold(1e-3f64, |size, value| size.max(value.abs()));
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12 * size), "{case}");
}

/// Cuts some box in two, again and again, which also gives uneven and empty ones.
pub fn random_boxes(rng: &mut Rng, extents: &[u64], parts: usize) -> Vec<ArrayBox> {
    let mut boxes = vec![ArrayBox::whole(extents)];
    let dims: Vec<usize> = (0..rng.usize(1..4)).map(|_| rng.usize(..extents.len())).collect();
    while boxes.len() < parts {
        let (own, dim) = (boxes.swap_remove(rng.usize(..boxes.len())), dims[rng.usize(..dims.len())]);
        let (range, cut) = (own.0[dim].clone(), rng.u64(own.0[dim].start..=own.0[dim].end));
        boxes.extend([own.with(dim, range.start..cut), own.with(dim, cut..range.end)]);
    }
    rng.shuffle(&mut boxes);
    boxes
}

/// The reals of one box of a packed array.
pub fn cut_out(reals: &[f64], extents: &[u64], own: &ArrayBox) -> Vec<f64> {
    let whole = ArrayBox::whole(extents);
    let (strides, width) =
        (whole.strides(&Vec::from_iter(0..extents.len())), reals.len() / whole.len() as usize);
    let places = places(whole.offset_of(own, &strides), own.counts().zip(strides.iter().copied()));
    places.into_iter().flat_map(|at| reals[width * at..][..width].to_vec()).collect()
}

fn reals_of(rect: &Rect) -> Vec<usize> {
    let repeats = rect.repeats.iter().map(|&(count, stride)| (count, stride / 8));
    places(rect.offset / 8, [(rect.run / 8, 1)].into_iter().chain(repeats))
}

/// Each chunk's pieces arrive as early as they may, so that one which overwrites what is still needed shows.
fn run(split: &Split, inputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let index = |store| match store {
        Store::Input => 0,
        Store::Output => usize::from(!split.is_in_place()),
        Store::Work(number) => 2 + number,
    };
    let reals = |part, store| split.bytes(part, store) as usize / 8;
    let buffers = |(part, mut input): (usize, Vec<f64>)| {
        assert_eq!(input.len(), reals(part, Store::Input));
        input.resize(input.len().max(reals(part, Store::Output)), f64::NAN);
        let others = [Store::Output, Store::Work(0), Store::Work(1), Store::Work(2)];
        [vec![input], others.map(|store| vec![f64::NAN; reals(part, store)]).to_vec()].concat()
    };
    let mut parts: Vec<Vec<Vec<f64>>> = inputs.into_iter().enumerate().map(buffers).collect();
    let count = parts.len();
    for (stage, chunk) in
        (0..split.stages()).flat_map(|stage| (0..split.chunks(stage)).map(move |chunk| (stage, chunk)))
    {
        for (part, own) in parts.iter_mut().enumerate() {
            let Some(Step { transform, direction, source, target }) = split.step(stage, chunk, part) else {
                continue;
            };
            assert_ne!(target.0, Store::Input);
            // A sender does not wait for its receiver's step.
            let mut arriving = (0..count).filter_map(|from| split.piece(stage, chunk, from, part));
            assert!(arriving.all(|piece| ![source.0, target.0].map(index).contains(&index(piece.target.0))));
            let input = own[index(source.0)].clone();
            compute(&transform, direction, (&input, source.1), (&mut own[index(target.0)], target.1));
        }
        for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let Some(Piece { source, target }) = split.piece(stage, chunk, from, to) else { continue };
            let ends = [&source.1, &target.1].map(reals_of);
            assert_eq!(source.1.aligned(&target.1).each_ref().map(reals_of), ends);
            for (&read, &written) in ends[0].iter().zip(&ends[1]) {
                parts[to][index(target.0)][written] = parts[from][index(source.0)][read];
            }
        }
    }
    parts
        .iter()
        .enumerate()
        .map(|(part, own)| own[index(Store::Output)][..reals(part, Store::Output)].to_vec())
        .collect()
}

pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CLFFTX_SPLIT_SEEDS").map_or(1500, |count| count.parse().unwrap())
}

#[test]
fn random_boxes_give_the_whole_transform() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let lengths: Vec<usize> = (0..rng.usize(1..5)).map(|_| rng.usize(1..7)).collect();
        let (transform, direction) = random_transform(rng, &lengths);
        let (plain, parts) = (transform.plain().unwrap(), rng.usize(1..10));
        let [from, to] = Role::BOTH.map(|role| plain.extents(plain.domain.is_real(role)));
        let (inputs, outputs) = match rng.u8(..3) {
            0 => transform
                .boxes(&Vec::from_iter((0..parts).map(|part| (1 + part % 3) as f64)))
                .unwrap()
                .into_iter()
                .unzip(),
            _ => (random_boxes(rng, &from, parts), random_boxes(rng, &to, parts)),
        };
        let reals = |extents: &[u64], role| {
            extents.iter().product::<u64>() * plain.element_bytes(plain.domain.is_real(role)) / 8
        };
        let input: Vec<f64> = (0..reals(&from, Role::Input)).map(|_| rng.f64() - 0.5).collect();
        let mut expected = vec![f64::NAN; reals(&to, Role::Output) as usize];
        compute(&transform, direction, (&input, 0), (&mut expected, 0));
        let transform = transform.in_place(rng.bool());
        let split = Split::new(&transform, direction, &inputs, &outputs, rng.usize(1..5)).unwrap();
        let found = run(&split, inputs.iter().map(|own| cut_out(&input, &from, own)).collect());
        let expected: Vec<f64> = outputs.iter().flat_map(|own| cut_out(&expected, &to, own)).collect();
        assert_close(&found.concat(), &expected, &format!("seed {seed}: {transform}, {split}"));
    }
}

fn suggested(transform: &Transform, parts: usize) -> (Vec<ArrayBox>, Vec<ArrayBox>) {
    transform.boxes(&vec![1.0; parts]).unwrap().into_iter().unzip()
}

#[test]
fn the_exchanges_are_the_fewest() {
    let cube = Transform::complex(Precision::Single, &[16; 3]);
    let count = |transform: &Transform, inputs: &[ArrayBox], outputs: &[ArrayBox]| {
        Split::new(transform, Direction::Forward, inputs, outputs, 1).unwrap().exchanges()
    };
    let real = Transform::real_to_complex(Precision::Single, &[16; 3]);
    for (transform, parts, exchanges) in [
        (&cube, 1, 0),
        (&cube.clone().batch(9), 4, 0),
        (&cube, 5, 1),
        (&real, 16, 1),
        (&cube, 64, 2),
        (&real, 32, 2),
    ] {
        let (inputs, outputs) = suggested(transform, parts);
        assert!(inputs.iter().chain(&outputs).all(|own| !own.is_empty()), "{transform} in {parts}");
        assert_eq!(count(transform, &inputs, &outputs), exchanges, "{transform} in {parts}");
    }
    let slabs = suggested(&cube, 8).0;
    let half = |bit: usize| if bit & 1 == 0 { 0..8 } else { 8..16 };
    let bricks: Vec<_> =
        (0..8).map(|part| ArrayBox::new(&[half(part), half(part >> 1), half(part >> 2)])).collect();
    assert_eq!(
        [count(&cube, &slabs, &slabs), count(&cube, &slabs, &bricks), count(&cube, &bricks, &bricks)],
        [2, 2, 3]
    );
}

#[test]
fn pencils_exchange_within_rows_and_need_no_packing() {
    let cube = Transform::complex(Precision::Single, &[16; 3]);
    let (inputs, outputs) = suggested(&cube, 64);
    let split = Split::new(&cube, Direction::Forward, &inputs, &outputs, 1).unwrap();
    let mut peers = 1;
    for stage in 0..2 {
        let pieces: Vec<Piece> = (0..64).filter_map(|to| split.piece(stage, 0, 5, to)).collect();
        assert!(pieces.iter().all(|piece| piece.source.1.runs().min(piece.target.1.runs()) == 1));
        peers *= pieces.len();
    }
    assert_eq!(peers, 64);
}

#[test]
fn wrong_boxes_and_settings_are_refused_with_their_cause() {
    let image = Transform::real_to_complex(Precision::Single, &[8, 6]);
    let refusal = |transform: &Transform, second: &[std::ops::Range<usize>]| {
        let inputs = [ArrayBox::new(&[0..8, 0..3]), ArrayBox::new(second)];
        let outputs = [ArrayBox::new(&[0..5, 0..6]), ArrayBox::new(&[9..9, 0..6])];
        Split::new(transform, Direction::Forward, &inputs, &outputs, 1).err().map(|error| error.to_string())
    };
    assert_eq!(refusal(&image, &[0..8, 3..6]), None);
    for (transform, second, cause) in [
        (&image, &[0..8, 2..6][..], "parts 0 and 1 overlap"),
        (&image, &[0..8, 4..6], "leave a gap"),
        (&image, &[0..8, 3..7], "beyond the array"),
        (&image, &[0..8, 3..6, 0..1, 0..1], "has 4 ranges"),
        (&image.clone().centred(Role::Input, &[0]), &[0..8, 3..6], "cannot have centring"),
        (&Transform::complex_to_real(Precision::Single, &[8, 6]), &[0..8, 3..6], "the other way"),
    ] {
        assert!(refusal(transform, second).is_some_and(|message| message.contains(cause)), "{cause}");
    }
    assert!([&[][..], &[0.0], &[2.0, -1.0], &[f64::NAN]].iter().all(|shares| image.boxes(shares).is_err()));
}
