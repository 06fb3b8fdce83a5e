//! Problems and devices from a line of text, for tests and for fitting the estimate's weights.
#![forbid(unsafe_code)]

use crate::device::{Device, Facts};
use crate::problem::*;

const MIB: u64 = 1 << 20;
const OPTIONS: [&str; 5] = ["inplace", "planar", "strided", "padded", "half"];

/// A case line of the benchmark, such as `r2c f32 1920x1080 512 inplace`. `bench/README.md` has the grammar.
/// Panics if the line is not one.
pub fn problem(line: &str) -> (Problem, Usage) {
    let words: Vec<&str> = line.split_whitespace().collect();
    let &[kind, precision, lengths, mebibytes, ref options @ ..] = words.as_slice() else {
        panic!("`{line}` lacks a kind, a precision, lengths or MiB")
    };
    let number = |text: &str| text.parse::<u64>().unwrap_or_else(|_| panic!("`{text}` in `{line}`"));
    let has = |option| options.contains(&option);
    let (domain, axis_kind) = match kind {
        "c2c" | "conv" => (Domain::Complex, Kind::Dft),
        "r2c" => (Domain::RealToHermitian, Kind::Dft),
        "c2r" => (Domain::HermitianToReal, Kind::Dft),
        "rconv" => (Domain::Real, Kind::Dft),
        "dct2" => (Domain::Real, Kind::Dct2),
        "dct3" => (Domain::Real, Kind::Dct3),
        "dct4" => (Domain::Real, Kind::Dct4),
        _ => panic!("`{kind}` in `{line}`"),
    };
    let precision = match precision {
        "f32" => Precision::Single,
        "f64" => Precision::Double,
        _ => panic!("`{precision}` in `{line}`"),
    };
    let lengths: Vec<u64> = lengths.split('x').map(number).collect();
    let halved = [&[lengths[0] / 2 + 1], &lengths[1..]].concat();
    let is_halved = [domain == Domain::HermitianToReal, domain == Domain::RealToHermitian];
    let is_real = is_halved.map(|is_halved| domain != Domain::Complex && !is_halved);
    let mut extents = is_halved.map(|is_halved| if is_halved { halved.clone() } else { lengths.clone() });

    let scalars = extents[0].iter().product::<u64>() * if is_real[0] { 1 } else { 2 };
    let mut count = (number(mebibytes) * MIB / (scalars * precision.bytes())).max(1);
    for option in options.iter().filter(|option| !OPTIONS.contains(option)) {
        count = number(option.strip_prefix("batch=").unwrap_or(option));
    }
    if has("padded") {
        extents[0].iter_mut().for_each(|extent| *extent = extent.div_ceil(2));
    }
    let strides = [0, 1].map(|end| {
        let mut room = extents[end].clone();
        if has("inplace") && is_halved[1 - end] {
            room[0] = 2 * halved[0];
        }
        packed(&room, if has("strided") { count } else { 1 })
    });
    let placement = |end: usize, at: usize| Placement {
        stride: strides[end][at] * u64::from(extents[end][at] > 1),
        window: Window::first(extents[end][at]),
    };
    let axis =
        |(at, &length)| Axis { length, kind: axis_kind, input: placement(0, at), output: placement(1, at) };
    let distance = |end: usize| if has("strided") { 1 } else { strides[end][lengths.len()] };
    let complex = if has("planar") { Layout::Planar } else { Layout::Interleaved };
    let [input, output] = is_real.map(|is_real| Side {
        layout: if is_real { Layout::Real } else { complex },
        scalar: if has("half") { Scalar::Half } else { Scalar::native(precision) },
        callback: None,
    });
    let problem = Problem {
        precision,
        domain,
        axes: lengths.iter().enumerate().map(axis).collect(),
        loops: vec![],
        batch: Loop { count, input_stride: distance(0), output_stride: distance(1) },
        input,
        output,
        convolution: kind.ends_with("conv").then(|| one_filter(if is_real[0] { &halved } else { &lengths })),
        function: None,
    };
    let aliasing = if has("inplace") { Aliasing::InPlace } else { Aliasing::Separate };
    (problem, Usage { backward: false, aliasing, output_readable: true })
}

/// The stride of each extent, and then the distance to the next array.
fn packed(extents: &[u64], first: u64) -> Vec<u64> {
    (0..=extents.len()).map(|at| first * extents[..at].iter().product::<u64>()).collect()
}

fn one_filter(bins: &[u64]) -> Convolution {
    let once = Loop { count: 1, input_stride: 0, output_stride: 0 };
    Convolution {
        conjugate_input: false,
        conjugate_filter: false,
        cross_power: false,
        symmetric: false,
        filters_per_batch: false,
        spectrum_strides: packed(bins, 1)[..bins.len()].to_vec(),
        spectrum_distance: bins.iter().product(),
        filters: once,
        channels: once,
    }
}

/// A device's name, and optionally a profile after a comma, such as `h100,local=4096`. Panics if it is not one.
pub fn device(text: &str) -> Device {
    let (name, profile) = text.split_once(',').unwrap_or((text, ""));
    let nvidia = |capability, compute_units| Facts {
        compute_capability: Some(capability),
        compute_units,
        ..Facts::h100()
    };
    let facts = match name {
        "h100" | "portable" => Facts::h100(),
        "a100" => nvidia((8, 0), 108),
        "rtx3080" => nvidia((8, 6), 68),
        "b200" => nvidia((10, 0), 148),
        "small" => {
            Facts { compute_units: 8, local_bytes: 16384, group_size: 64, fma: false, ..Facts::unknown_gpu() }
        }
        "cpu" => Facts::avx2_cpu(),
        _ => panic!("no device is called `{name}`"),
    };
    Device::new(&facts, name == "portable", profile).expect("the profile is valid")
}
