//! The problems whose kernels are built.

use crate::device::Device;
use crate::problem::{notation, Precision, Problem, Role, Segments, Usage};
use crate::{samples, snapshots};

/// Each algorithm and each kind of pass, at the sizes that fill local memory and registers.
const ORDINARY: &[&str] = &[
    "c2c f32 64 256",
    "c2c f32 1024 256",
    "c2c f32 4096 256",
    "c2c f32 8192 256",
    "c2c f32 16384 256",
    "c2c f32 3003 256",
    "c2c f32 6000 256",
    "c2c f32 61 256",
    "c2c f32 2209 256",
    "c2c f32 1009 256",
    "c2c f32 4093 256",
    "c2c f32 1048576 256",
    "c2c f32 1920x1080 256",
    "c2c f32 256x256x256 256 inplace",
    "c2c f32 1000 256 planar strided",
    "r2c f32 4096 256",
    "c2r f32 1920x1080 256",
    "dct2 f32 512x512 256",
    "rconv f32 2048 256",
    "c2c f64 1024 256",
    "c2c f64 4096 256",
    "c2c f64 961 256",
    "c2c f64 1009 256",
    "r2c f64 1000x1000 256",
];

/// The snapshots that bring the templates and adapters which those lack.
const SPECIAL: &[&str] = &["callbacks", "spectrum_function", "cross_power", "half", "bytes", "wide_indices"];

/// The stages of signal jobs, in the notation of lists of plans.
const SIGNALS: &[&str] = &[
    "r2c f32 1024 in.distance=256 in.tapered=0 decibels=-120 batch=1000",
    "r2c f32 256 in.tapered=0 sum=99:128:0 power",
    "r2c f32 6x5 in.strides=-1,6 in.function out.centred=0,1 whole-spectrum",
    "r2r f32 32x32 convolution real-spectra energies",
    "r2r f32 100000 taps=65:same convolution",
];

/// Two passes that trail each other on a device that has been tuned to.
pub const TRAILING: &str = "c2c f32 256x256 256";

pub struct Case {
    pub name: String,
    pub problem: Problem,
    pub usage: Usage,
    /// Otherwise it only has to build.
    pub is_ordinary: bool,
}

impl Case {
    pub fn ordinary(line: &str) -> Self {
        let (problem, usage) = samples::problem(line);
        Self { name: line.into(), problem, usage, is_ordinary: true }
    }

    pub fn runs_on(&self, device: &Device) -> bool {
        device.fp64 || self.problem.precision == Precision::Single
    }
}

pub fn covering() -> Vec<Case> {
    let snapshots = snapshots::cases::all();
    let special = |&name: &&str| {
        let own = snapshots.iter().find(|case| case.name == name).expect("the snapshot exists");
        Case { name: name.into(), problem: own.problem.clone(), usage: own.usage, is_ordinary: false }
    };
    let signal = |&line: &&str| {
        let (problem, usage) = notation::read(line).unwrap();
        Case { name: line.into(), problem, usage, is_ordinary: false }
    };
    let mut segmented =
        Case { name: "segments".into(), is_ordinary: false, ..Case::ordinary("c2c f32 1000 256") };
    segmented.usage.segments[Role::Input] = Segments { count: 16, elements: 2_100_000, splits_pairs: false };
    let ordinary = ORDINARY.iter().map(|line| Case::ordinary(line));
    ordinary.chain(SPECIAL.iter().map(special)).chain(SIGNALS.iter().map(signal)).chain([segmented]).collect()
}
