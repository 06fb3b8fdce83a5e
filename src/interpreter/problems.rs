//! Seeded random problems and devices.

use crate::device::{Device, Facts};
use crate::problem::*;
use fastrand::Rng;

const TRIGONOMETRIC: [Kind; 8] =
    [Kind::Dct1, Kind::Dct2, Kind::Dct3, Kind::Dct4, Kind::Dst1, Kind::Dst2, Kind::Dst3, Kind::Dst4];

pub fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Small devices reach at small sizes what real ones do at large sizes.
pub fn device(rng: &mut Rng) -> Device {
    let local = pick(rng, &[1024, 2048, 4096, 16384, 1 << 20]);
    let (cache, group) = (pick(rng, &[16384, 65536]), pick(rng, &[1, 16, 64, 256, 1024]));
    let (facts, portable, profile) = match rng.u32(..8) {
        0 | 1 => (Facts::avx2_cpu(), false, format!("local={}", 8 * local)),
        2 | 3 => (Facts::h100(), false, format!("local={local},cache={cache}")),
        4 | 5 => (Facts::h100(), false, format!("local={local},group={group}")),
        6 => (Facts::h100(), true, format!("local={local},group={group}")),
        // Passes trail each other here without any of NVIDIA's means.
        _ => (Facts::avx2_cpu(), false, format!("gpu,local={local},cache={cache}")),
    };
    // A small buffer divides the batch.
    let buffer = pick(rng, &[8192, 65536, u64::MAX, u64::MAX]);
    Device::new(&facts, portable, &format!("{profile},buffer={buffer}")).unwrap()
}

/// So little local memory and cache that short transforms take several passes, and a batch goes round the ring.
pub fn trailing_device(rng: &mut Rng) -> Device {
    let facts = if rng.bool() { Facts::h100() } else { Facts::avx2_cpu() };
    Device::new(&facts, false, &format!("gpu,local={},cache=16384", pick(rng, &[1024, 2048]))).unwrap()
}

pub fn length(rng: &mut Rng, most: u64) -> u64 {
    let target = (most as f64).powf(rng.f64().sqrt()) as u64;
    let primes: &[u64] =
        pick(rng, &[&[2][..], &[2, 2, 3, 5], &[2, 3, 5, 7, 11, 13], &[2, 3, 17, 37, 67, 127], &[]]);
    let mut length = if primes.is_empty() { target } else { 1 };
    for _ in 0..if primes.is_empty() { 0 } else { 16 } {
        length = Some(length * pick(rng, primes)).filter(|&longer| longer <= target).unwrap_or(length);
    }
    length
}

fn window(rng: &mut Rng, extent: u64, may_have_tail: bool) -> Window {
    let start = if rng.bool() { 0 } else { rng.u64(..extent) };
    let count = rng.u64(1..=extent - start);
    let tail = if may_have_tail && rng.bool() { rng.u64(..(extent - start - count).max(1)) } else { 0 };
    Window { start, count, tail }
}

/// Strides without collisions; the last extent is the batch's.
fn strides(rng: &mut Rng, extents: &[u64]) -> Vec<u64> {
    let mut order: Vec<usize> = (0..extents.len()).collect();
    if one_in(rng, 4) {
        rng.shuffle(&mut order);
    }
    let (mut strides, mut next) = (vec![0; extents.len()], if one_in(rng, 8) { 2 } else { 1 });
    for at in order {
        strides[at] = if extents[at] > 1 || at + 1 == extents.len() { next } else { 0 };
        next = next * extents[at] + if one_in(rng, 5) { rng.u64(..4) } else { 0 };
    }
    strides
}

fn side(rng: &mut Rng, is_real: bool, precision: Precision, extended: bool) -> Side {
    let callback = one_in(rng, 6).then(|| {
        let source = pick(rng, &["", "barrier", "barrier", "#include <a.h>", "#include <b.h>"]);
        Callback { code: UserCode::of_test("callback", source), local_bytes: pick(rng, &[0, 256]) }
    });
    let narrow = extended && callback.is_none() && one_in(rng, 6);
    Side {
        layout: if is_real {
            Layout::Real
        } else {
            pick(rng, &[Layout::Interleaved, Layout::Interleaved, Layout::Planar])
        },
        scalar: if narrow {
            pick(rng, &[Scalar::F16, Scalar::Bf16, Scalar::I8])
        } else {
            Scalar::native(precision)
        },
        callback,
        function: None,
        centred: vec![],
        tapered: vec![],
        reversed: vec![],
    }
}

/// Adds tapers, and element functions to the sides that are `free` of callbacks. The texts may clash.
pub fn edges(rng: &mut Rng, mut transform: Transform, rank: usize, free: [bool; 2]) -> Transform {
    for (role, is_free) in Role::BOTH.into_iter().zip(free) {
        transform = transform.tapered(role, &(0..rank).filter(|_| one_in(rng, 6)).collect::<Vec<_>>());
        if is_free && one_in(rng, 6) {
            let code = UserCode::of_test("map", pick(rng, &["", "", "#include <a.h>", "#include <b.h>"]));
            transform = transform.element_function(role, ElementFunction::new(code));
        }
    }
    transform
}

/// The loops and axes of a side go backwards now and then.
fn reverse_some(rng: &mut Rng, strides: &mut [u64], may_reverse: impl Fn(usize) -> bool) {
    for (at, stride) in strides.iter_mut().enumerate() {
        if may_reverse(at) && one_in(rng, 12) {
            *stride = stride.wrapping_neg();
        }
    }
}

fn convolution(rng: &mut Rng, bins: &[u64], channels: Loop, filters: Loop) -> Convolution {
    let strides = strides(rng, &[bins, &[2]].concat());
    let span = bins.iter().zip(&strides).map(|(bins, stride)| (bins - 1) * stride).sum::<u64>() + 1;
    Convolution::new()
        .conjugate_input(one_in(rng, 4))
        .conjugate_filter(one_in(rng, 4))
        .cross_power(one_in(rng, 4))
        .real_spectra(one_in(rng, 4))
        .symmetric(rng.bool())
        .filters_per_batch(one_in(rng, 4))
        .spectrum_strides(&signed(&strides[..bins.len()]))
        .spectrum_distance(span as isize)
        .filters(filters.count as usize)
        .filter_stride(filters.output_stride as isize)
        .channels(channels.count as usize)
        .channel_strides(channels.input_stride as isize, channels.output_stride as isize)
}

fn signed(strides: &[u64]) -> Vec<isize> {
    strides.iter().map(|&stride| stride as isize).collect()
}

/// `extended` allows what only clfftx.h can ask for. The batch is a multiple of one of `batches`.
pub fn problem(rng: &mut Rng, extended: bool, mut points: u64, batches: &[u64]) -> (Problem, Usage) {
    let precision = pick(rng, &[Precision::Single, Precision::Single, Precision::Double]);
    let (is_trigonometric, convolves) = (extended && one_in(rng, 3), extended && one_in(rng, 3));
    let has_function = extended && one_in(rng, 6);
    let (is_mixed, sums) = (is_trigonometric && rng.bool(), extended && one_in(rng, 5));
    let domain = match () {
        _ if is_trigonometric && !is_mixed => Domain::Real,
        _ if convolves || has_function => pick(rng, &[Domain::Complex, Domain::Real]),
        _ => pick(rng, &[Domain::Complex, Domain::RealToHermitian, Domain::HermitianToReal]),
    };
    // Channels, filters, one loop and the batch.
    let mut counts =
        [convolves, convolves, extended, true]
            .map(|may| if may && one_in(rng, 2) { rng.u64(2..4) } else { 1 });
    counts[3] *= pick(rng, batches);
    if sums && one_in(rng, 3) {
        counts[3] = rng.u64(2..300) / counts[..3].iter().product::<u64>() + 2;
    }
    points = (points / counts.iter().product::<u64>()).max(8);
    let rank = pick(rng, &[1, 1, 2, 2, 3, if extended { 5 } else { 3 }]);
    let mut axes: Vec<(Kind, u64)> = (0..rank)
        .map(|at| {
            let is_periodic = is_mixed && (at == 0 && domain != Domain::Complex || rng.bool());
            let kind = if is_trigonometric && !is_periodic { pick(rng, &TRIGONOMETRIC) } else { Kind::Dft };
            let length = length(rng, if is_trigonometric { points.min(400) } else { points });
            points = (points / length).max(1);
            (kind, length.max(1 + u64::from(kind == Kind::Dct1)))
        })
        .collect();
    rng.shuffle(&mut axes);
    let has_hermitian_side = matches!(domain, Domain::RealToHermitian | Domain::HermitianToReal);
    let is_whole = extended && has_hermitian_side && one_in(rng, 4);
    let halved_axis = axes.iter().position(|axis| axis.0 == Kind::Dft && !is_whole);
    let measures = [Measure::Magnitude, Measure::Power, Measure::Decibels { floor: -7.5 }];
    let measure = (extended && one_in(rng, 5)).then(|| pick(rng, &measures));
    let extents = |is_halved: bool| -> Vec<u64> {
        axes.iter()
            .enumerate()
            .map(|(at, axis)| if is_halved && Some(at) == halved_axis { axis.1 / 2 + 1 } else { axis.1 })
            .collect()
    };
    let halved = [domain == Domain::HermitianToReal, domain == Domain::RealToHermitian];
    let windows = halved.map(|is_halved| -> Vec<Window> {
        let each = extents(is_halved).into_iter().enumerate();
        each.map(|(at, extent)| match extended && one_in(rng, 4) {
            true => window(rng, extent, !(is_halved && Some(at) == halved_axis)),
            false => Window::first(extent),
        })
        .collect()
    });
    let mut stored =
        [0, 1].map(|end| windows[end].iter().map(|window| window.stored()).chain(counts).collect::<Vec<_>>());
    let frames = sums.then(|| {
        let axis = rng.usize(..rank);
        let hop = if rng.bool() { 0 } else { length(rng, stored[1][axis]) % stored[1][axis] };
        stored[1][axis] += (counts[3] - 1) * hop;
        (axis, hop)
    });
    let mut sides =
        [0, 1].map(|end| side(rng, domain != Domain::Complex && !halved[end], precision, extended));
    let mut steps = [0, 1].map(|end| strides(rng, &stored[end]));
    let aliasing = pick(
        rng,
        &[
            Aliasing::Separate,
            Aliasing::Separate,
            Aliasing::InPlace,
            Aliasing::InPlace,
            Aliasing::Overlapping,
        ],
    );
    if aliasing == Aliasing::InPlace && !one_in(rng, 4) {
        line_up(rng, &mut sides, &mut steps, &stored, halved);
    } else if one_in(rng, 12) {
        steps[0][rank + 3] = 0;
    }
    if let Some((axis, hop)) = frames {
        steps[1][rank + 3] = hop * steps[1][axis];
    }
    for end in (0..2).filter(|_| extended) {
        let is_summed = |at| end == 1 && frames.is_some_and(|(axis, _)| at == axis || at == rank + 3);
        reverse_some(rng, &mut steps[end], |at| !(rank..rank + 2).contains(&at) && !is_summed(at));
    }
    let sums_decibels = sums && measure == Some(measures[2]);
    let free = [sides[0].callback.is_none(), sides[1].callback.is_none() && !sums_decibels];
    let repetition = |at: usize| Loop {
        count: counts[at],
        input_stride: steps[0][rank + at],
        output_stride: steps[1][rank + at],
    };
    let (kinds, lengths): (Vec<_>, Vec<_>) =
        axes.iter().map(|&(kind, length)| (kind, length as usize)).unzip();
    let mut transform = Transform::new(domain, precision, &lengths)
        .kinds(&kinds)
        .loops(&[repetition(2)])
        .batch(counts[3] as usize)
        .whole_spectrum(is_whole)
        .sum_batch(sums)
        .energies((convolves || has_function) && !sums && one_in(rng, 3))
        .orthonormal(is_trigonometric && one_in(rng, 3));
    transform = measure.into_iter().fold(transform, Transform::measure);
    for ((role, side), end) in Role::BOTH.into_iter().zip(sides).zip(0..) {
        let may_centre = |&axis: &usize| extended && !(halved[end] && Some(axis) == halved_axis);
        transform = transform
            .centred(role, &(0..rank).filter(may_centre).filter(|_| one_in(rng, 5)).collect::<Vec<_>>())
            .planar(role, side.layout == Layout::Planar && (end == 0 || measure.is_none()))
            .strides(role, &signed(&steps[end][..rank]))
            .distance(role, steps[end][rank + 3] as isize)
            .windows(role, &windows[end]);
        transform = match side.callback {
            Some(callback) => transform.callback(role, callback),
            None => transform.storage(role, side.scalar),
        };
    }
    if convolves {
        let bins = extents(domain == Domain::Real);
        transform = transform.convolution(convolution(rng, &bins, repetition(0), repetition(1)));
    }
    if has_function {
        let code = UserCode::of_test("function", "");
        transform = transform.spectrum_function(SpectrumFunction::new(code).buffers(1));
    }
    if extended {
        transform = edges(rng, transform, rank, free);
    }
    if extended && !sums && aliasing == Aliasing::InPlace && one_in(rng, 3) {
        transform = transform.in_place(true).packed().unwrap();
    }
    let problem = Problem::new(&transform).unwrap();
    let output_readable = aliasing != Aliasing::Separate || !one_in(rng, 4);
    let usage =
        Usage { backward: problem.is_directional() && rng.bool(), aliasing, output_readable, ..Usage::APART };
    (problem, usage)
}

/// Gives both sides one layout in bytes, as programs that transform in place do.
fn line_up(
    rng: &mut Rng,
    sides: &mut [Side; 2],
    steps: &mut [Vec<u64>; 2],
    stored: &[Vec<u64>; 2],
    halved: [bool; 2],
) {
    let Some(complex) = halved.iter().position(|&is_halved| is_halved) else {
        sides[1].layout = sides[0].layout;
        let larger: Vec<u64> = stored[0].iter().zip(&stored[1]).map(|(a, b)| *a.max(b)).collect();
        steps.fill(strides(rng, &larger));
        return;
    };
    sides[complex].layout = Layout::Interleaved;
    let mut next = stored[complex][0].max(stored[1 - complex][0].div_ceil(2)) + rng.u64(..2);
    (steps[0][0], steps[1][0]) = (1, 1);
    for at in 1..stored[0].len() {
        (steps[complex][at], steps[1 - complex][at]) = (next, 2 * next);
        next *= stored[0][at].max(stored[1][at]);
    }
}
