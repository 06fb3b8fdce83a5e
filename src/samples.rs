//! Problems and devices from a line of text, for tests and for fitting the estimate's weights.
#![forbid(unsafe_code)]

use crate::device::{Device, Driver, Facts, IntelShape, Vendor};
use crate::problem::*;

const MIB: usize = 1 << 20;
const OPTIONS: [&str; 7] = ["inplace", "planar", "strided", "padded", "half", "real-spectra", "energy"];

/// A case line of the benchmark, such as `r2c f32 1920x1080 512 inplace`. `bench/README.md` has the grammar.
/// Panics if the line is not one.
pub fn problem(line: &str) -> (Problem, Usage) {
    let words: Vec<&str> = line.split_whitespace().collect();
    let &[kind, precision, lengths, mebibytes, ref options @ ..] = words.as_slice() else {
        panic!("`{line}` lacks a kind, a precision, lengths or MiB")
    };
    let number = |text: &str| text.parse::<usize>().unwrap_or_else(|_| panic!("`{text}` in `{line}`"));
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
    let lengths: Vec<usize> = lengths.split('x').map(number).collect();
    let mut transform = Transform::new(domain, precision, &lengths).kinds(&vec![axis_kind; lengths.len()]);
    if kind.ends_with("conv") {
        transform = transform
            .convolution(Convolution::new().real_spectra(has("real-spectra")))
            .energies(has("energy"));
    }
    let checked =
        |transform: &Transform| Problem::new(transform).unwrap_or_else(|error| panic!("`{line}`: {error}"));
    let bytes = checked(&transform).known_bytes(Role::Input) as usize;
    let mut count = (number(mebibytes) * MIB / bytes).max(1);
    for option in options.iter().filter(|option| !OPTIONS.contains(option)) {
        count = number(option.strip_prefix("batch=").unwrap_or(option));
    }
    transform = transform.batch(count).in_place(has("inplace"));
    if has("padded") {
        let half = |axis: &Axis| Window::first(axis.input.window.count.div_ceil(2));
        let windows: Vec<_> = checked(&transform).axes.iter().map(half).collect();
        transform = transform.windows(Role::Input, &windows);
    }
    for role in Role::BOTH {
        transform = transform.planar(role, has("planar") && !domain.is_real(role));
        if has("half") {
            transform = transform.storage(role, Scalar::F16);
        }
        if has("strided") {
            let spread = |axis: &Axis| role.pick(axis.input, axis.output).stride as isize * count as isize;
            let strides: Vec<_> = checked(&transform).axes.iter().map(spread).collect();
            transform = transform.strides(role, &strides).distance(role, 1);
        }
    }
    let aliasing = if has("inplace") { Aliasing::InPlace } else { Aliasing::Separate };
    (checked(&transform), Usage { aliasing, ..Usage::APART })
}

/// A device's name, and optionally a profile after a comma, such as `h100,local=4096`. Panics if it is not one.
pub fn device(text: &str) -> Device {
    let (name, profile) = text.split_once(',').unwrap_or((text, ""));
    let nvidia = |capability, compute_units| Facts {
        compute_capability: Some(capability),
        compute_units,
        ..Facts::h100()
    };
    let other = |vendor, name: &str, compute_units, kibibytes: u64, group_size| Facts {
        vendor,
        name: name.into(),
        compute_units,
        local_bytes: kibibytes << 10,
        group_size,
        ..Facts::unknown_gpu()
    };
    let amd = |name, wave, units| Facts { wave: Some(wave), ..other(Vendor::Amd, name, units, 64, 256) };
    let intel = |engines, threads, narrowest, units, group_size| Facts {
        intel_shape: Some(IntelShape { engines, threads, narrowest }),
        ..other(Vendor::Intel, "Intel(R) Graphics", units, 64, group_size)
    };
    let mesa = |name, units| Facts {
        driver: Driver::Mesa,
        fp64: false,
        fma: false,
        ..other(Vendor::Amd, name, units, 64, 1024)
    };
    let facts = match name {
        "mesa-polaris10" => mesa(name, 36),
        "mesa-vega10" => mesa(name, 64),
        "mesa-navi21" => mesa(name, 60),
        "mesa-navi31" => mesa(name, 96),
        "rx580" => amd("gfx803", 64, 36),
        "radeon-vii" => amd("gfx906", 64, 60),
        "mi210" => amd("gfx90a", 64, 104),
        "rx6800" => amd("gfx1030", 32, 30),
        "rx7900" => amd("gfx1100", 32, 48),
        "uhd630" => intel(8, 7, 8, 24, 256),
        "iris-xe" => Facts { fp64: false, ..intel(16, 7, 8, 96, 512) },
        "a770" => Facts { fp64: false, ..intel(16, 8, 8, 512, 1024) },
        "b580" => Facts { local_bytes: 128 << 10, ..intel(8, 8, 16, 160, 1024) },
        "m1" => Facts { fp64: false, ..other(Vendor::Apple, "Apple M1", 8, 32, 256) },
        "unknown" => other(Vendor::Other, "a GPU", 16, 32, 1024),
        "gtx1080" => nvidia((6, 1), 20),
        "v100" => nvidia((7, 0), 80),
        "rtx2080" => nvidia((7, 5), 46),
        "rtx4090" => nvidia((8, 9), 128),
        "rtx5090" => nvidia((12, 0), 170),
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
