//! Builds the kernels that each family of GPUs gets with a compiler for that GPU. That needs no GPU. It shows that
//! they build, keep their data in registers and share a compute unit as planned, not that they are right or fast.
//!
//! `CLFFTX_TEST_GPUS` picks targets, each with a profile if wanted, and `CLFFTX_TEST_CASES` replaces the cases; both are lists between `;`.
#![forbid(unsafe_code)]

mod cases;
mod planned;
mod reports;
mod tools;

use crate::device::{Atomics, Device, Facts, MOST_SPILLED_BYTES};
use crate::ir::Program;
use crate::kernel::Kernel;
use crate::samples;
use crate::schedule::Schedule;
use cases::Case;
use reports::Report;
use std::path::{Path, PathBuf};
use tools::Compiler::{self, *};

/// A sample device, and its compiler.
const TARGETS: &[(&str, Compiler)] = &[
    ("rx580", Amd("gfx803")),
    ("radeon-vii", Amd("gfx906")),
    ("mi210", Amd("gfx90a")),
    ("rx6800", Amd("gfx1030")),
    ("rx7900", Amd("gfx1100")),
    ("uhd630", Intel("skl")),
    ("iris-xe", Intel("tgllp")),
    ("a770", Intel("dg2-g10")),
    ("b580", Intel("pvc")),
    ("mesa-polaris10", Radeonsi("polaris10")),
    ("mesa-vega10", Radeonsi("vega10")),
    ("mesa-navi21", Radeonsi("navi21")),
    ("mesa-navi31", Radeonsi("navi31")),
    ("gtx1080", Nvidia(61)),
    ("rtx2080", Nvidia(75)),
    ("a100", Nvidia(80)),
    ("rtx3080", Nvidia(86)),
    ("rtx4090", Nvidia(89)),
    ("h100", Nvidia(90)),
    ("portable", Nvidia(90)),
];

/// NVIDIA's hints and trailing passes as kernels with a user's code get them, in tiles that `ptxas` takes.
const IN_OPENCL_C: &str = "h100,assembly=0,local=49152";

/// Spills that cost less than a plan without them would, with their bytes.
const KNOWN_SPILLS: &[(&str, &str, u64)] = &[
    // Two butterflies of 31 doubles. The weights were fitted on this GPU with such spills, and still prefer them.
    ("h100", "c2c f64 961 256", 160),
    // A few words. Ruling them out would take butterflies of 64 words from every plan of these GPUs.
    ("b580", "c2c f64 1009 256", 8),
    ("mesa-navi21", "c2c f32 1048576 256", 16),
];

/// A tile must not lose half of the resident groups by less than itself divided by this.
const FEW_BYTES_PART: u64 = 64;

/// One kernel of a case.
struct Built {
    program: Program,
    kernel: Kernel,
    report: Report,
}

struct Target {
    name: &'static str,
    compiler: Compiler,
    folder: PathBuf,
}

impl Target {
    /// Plans again after a spill, as the runtime does.
    fn build(&self, case: &Case, device: &Device) -> Result<Vec<Built>, String> {
        let (schedule, programs) = Schedule::with_programs(&case.problem, case.usage, device).unwrap();
        let mut all = vec![];
        for (at, (kernel, program)) in schedule.kernels.iter().cloned().zip(programs).enumerate() {
            let stem = self.folder.join(format!("{}-{at}", case.name.replace([' ', '.'], "_")));
            std::fs::write(stem.with_extension("txt"), schedule.describe(case.problem.batch.count)).unwrap();
            let report = self.compiler.build(&kernel, &stem)?;
            let roomier =
                kernel.register_limit.and_then(|limit| device.after_spill(limit, report.spilled_bytes));
            let of_tile = || {
                device
                    .after_spill_of_tile(report.spilled_bytes)
                    .filter(|_| schedule.keeps_tile_in_registers(at))
            };
            if let Some(roomier) = roomier.or_else(of_tile) {
                return self.build(case, &roomier);
            }
            all.push(Built { program, kernel, report });
        }
        Ok(all)
    }

    /// Prints a row for each kernel, and returns the faults.
    fn judge(&self, case: &Case, device: &Device) -> Vec<String> {
        let all = match self.build(case, device) {
            Ok(all) => all,
            Err(messages) => return vec![messages],
        };
        let (hardware, mut faults) = (&device.hardware, vec![]);
        for Built { program, kernel, report } in all {
            let Report { registers, spilled_bytes, waves_of_scheduler } = report;
            let cells = program.tile_cells + program.zero_bin_cells;
            let (size, bytes) = (kernel.group_size, cells * 2 * case.problem.precision.bytes());
            // Registers are given out in steps.
            let steps = hardware.register_limits.iter().copied();
            let taken = steps.filter(|&step| step >= registers).min().unwrap_or(registers);
            let by_registers = hardware.resident_by_registers(size, taken);
            let resident = hardware.resident_by_memory(bytes).min(by_registers);
            println!(
                "{:<14} {:<32} {size:>5} {bytes:>6} {registers:>9} {spilled_bytes:>7} {resident:>6} {:>5}",
                self.name,
                case.name,
                resident * size.div_ceil(hardware.wave)
            );
            // Where the driver reports spills, the library trades a few for more groups.
            let allowed = if device.quirks.reports_spills { MOST_SPILLED_BYTES } else { 0 };
            let known = KNOWN_SPILLS.iter().find(|own| own.0 == self.name && own.1 == case.name);
            if case.is_ordinary && spilled_bytes > known.map_or(allowed, |own| own.2) {
                faults.push(format!("it spills {spilled_bytes} bytes"));
            }
            if case.is_ordinary && size % hardware.wave != 0 {
                faults.push(format!("its groups of {size} are not whole waves"));
            }
            let with_less = hardware.resident_by_memory(bytes - bytes / FEW_BYTES_PART).min(by_registers);
            if case.is_ordinary && with_less >= 2 * resident {
                faults.push(format!("a little less than its {bytes} bytes would let {with_less} groups fit"));
            }
            let described = (resident * size.div_ceil(hardware.wave)) / hardware.schedulers;
            if let Some(counted) = waves_of_scheduler.filter(|&counted| counted < described) {
                faults.push(format!("the compiler counts {counted} waves, and the description {described}"));
            }
        }
        faults
    }
}

fn listed(variable: &str) -> Option<Vec<String>> {
    let list = std::env::var(variable).ok().filter(|list| !list.is_empty())?;
    Some(list.split(';').map(|entry| entry.trim().into()).collect())
}

#[test]
#[ignore = "needs the compilers: `make test-compilers` installs them and runs this"]
fn kernels_build_without_spills() {
    let names = listed("CLFFTX_TEST_GPUS")
        .unwrap_or_else(|| TARGETS.iter().map(|own| own.0).chain([IN_OPENCL_C]).map(String::from).collect());
    let cases = listed("CLFFTX_TEST_CASES")
        .map_or_else(cases::covering, |lines| lines.iter().map(|line| Case::ordinary(line)).collect());
    println!("\n{:<14} {:<32} group  local registers spilled groups waves", "GPU", "case");
    let mut faults = vec![];
    for name in names {
        let target = TARGETS.iter().find(|target| name.split(',').next() == Some(target.0));
        let (device, &(name, compiler)) =
            (samples::device(&name), target.expect("the GPU is among the targets"));
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("build/compilers").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        let target = Target { name, compiler, folder };
        for case in cases.iter().filter(|case| case.runs_on(&device)) {
            faults.extend(
                target.judge(case, &device).iter().map(|own| format!("{name}, {}: {own}", case.name)),
            );
        }
        if matches!(compiler, Amd(_) | Intel(_)) {
            let atomics = Atomics::of(&Facts { atomics_standard: Some("CL2.0"), ..Facts::unknown_gpu() });
            let mut tuned = device.clone();
            (tuned.atomics, tuned.shared_cache_bytes) = (atomics, 12 << 20);
            match target.build(&Case::ordinary(cases::TRAILING), &tuned) {
                Ok(all) => assert!(all.iter().any(|own| own.program.trails()), "{name} does not trail"),
                Err(messages) => faults.push(format!("{name}, trailing: {messages}")),
            }
        }
    }
    assert!(faults.is_empty(), "the kernels are in build/compilers\n{}", faults.join("\n"));
}
