//! Assembles generated PTX with NVIDIA's `ptxas`, for each architecture whose driver gets it. That needs no GPU,
//! and shows that the text is valid there, not that it computes the right thing.
#![forbid(unsafe_code)]

pub mod assembler;
mod coverage;

use crate::device::{Device, Facts};
use crate::interpreter::Case;
use crate::ir::Program;
use crate::problem::{Problem, Usage};
use crate::schedule::Schedule;
use crate::{samples, snapshots};
use assembler::{Architecture, Assembler};
use coverage::Coverage;

/// Sizes that users run, with large tiles and trailing passes among them.
const REALISTIC: [&str; 10] = [
    "c2c f32 4096 512",
    "c2c f32 8192 512 inplace",
    "c2c f32 15000 512",
    "c2c f64 1000 512 planar",
    "c2c f32 1048576 512",
    "c2c f32 1009 512",
    "r2c f32 1920x1080 512",
    "c2r f64 64x64x64 512 inplace",
    "dct2 f32 512 512",
    "rconv f32 1024 512",
];
/// Assembled where they bring a new form: 64-bit indices, and the stores of tiles that fill the cache.
const RARE: [&str; 7] = [
    "c2c f32 16384 512 planar",
    "c2c f32 100 0 strided batch=60000000",
    "c2c f32 6x1024 0 strided batch=5000000000",
    "r2c f32 17179869184 0",
    "dct2 f32 17179869184 0",
    "c2c f64 8192 512",
    "c2c f64 8192 512 planar",
];
/// The first seeds are all assembled, the others only if they bring a new form.
const PLAIN_SEEDS: u64 = 8;
const SEEDS: u64 = 400;

fn device((major, minor): Architecture, profile: &str) -> Device {
    // Scratch in several buffers would go through OpenCL C.
    let facts = Facts { compute_capability: Some((major, minor)), max_allocation: 1 << 40, ..Facts::h100() };
    Device::new(&facts, false, profile).unwrap()
}

fn printed(problem: &Problem, usage: Usage, device: &Device) -> Vec<(Program, String)> {
    let (schedule, programs) = Schedule::with_programs(problem, usage, device).unwrap();
    let kernels = programs.into_iter().zip(schedule.kernels);
    kernels.filter_map(|(program, kernel)| Some((program, kernel.assembly?))).collect()
}

#[test]
#[ignore = "needs ptxas: `make test-ptxas` installs it and runs this"]
fn every_form_assembles_for_every_architecture() {
    let mut assembler = Assembler::new();
    let mut architectures = assembler.architectures();
    architectures.retain(|&architecture| device(architecture, "").means.assembly);
    for expected in [(8, 0), (8, 6), (8, 7), (8, 9), (9, 0)] {
        assert!(architectures.contains(&expected), "{expected:?} is not among {architectures:?}");
    }
    let mut everywhere = Coverage::default();
    for architecture in architectures {
        let (own, mut coverage) = (device(architecture, ""), Coverage::default());
        let mut assemble = |name: &str, kernels: Vec<(Program, String)>, only_if_new: bool| {
            for (program, text) in kernels {
                if coverage.add(&program, &text) || !only_if_new {
                    assembler.assemble(name, &text, architecture);
                }
            }
        };
        for case in snapshots::cases::all() {
            assemble(case.name, printed(&case.problem, case.usage, &case.device), false);
        }
        for line in REALISTIC.into_iter().chain(RARE) {
            let (problem, usage) = samples::problem(line);
            assemble(line, printed(&problem, usage, &own), RARE.contains(&line));
        }
        let shrunken = device(architecture, "local=2048,cache=65536");
        for seed in 0..SEEDS {
            let seed_of_its_own = seed + SEEDS * u64::from(10 * architecture.0 + architecture.1);
            let Case { problem, usage, .. } = Case::random(seed_of_its_own, seed % 2 == 0, 20_000);
            let kernels = printed(&problem, usage, if seed % 3 == 0 { &own } else { &shrunken });
            assemble(&format!("seed {seed}"), kernels, seed >= PLAIN_SEEDS);
        }
        assembler.report(architecture);
        everywhere.merge(coverage);
    }
    everywhere.assert_complete();
}
