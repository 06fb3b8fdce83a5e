//! What holds of the plans for other GPUs, without any compiler.

use super::cases::{covering, Case};
use crate::device::Device;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::tile::Needs;
use crate::plan::{search, Plan};
use crate::samples;
use crate::schedule::Schedule;

fn cases(device: &Device) -> impl Iterator<Item = Case> + '_ {
    covering().into_iter().filter(|case| case.is_ordinary && case.runs_on(device))
}

#[test]
fn groups_are_whole_waves_and_padding_never_costs_half_of_them() {
    for name in ["radeon-vii", "uhd630", "m1"] {
        let device = samples::device(name);
        for Case { name: line, problem, usage, .. } in cases(&device) {
            let (limits, hardware) = (Limits::new(&problem, &device), &device.hardware);
            let choices = search::best(&problem, usage, &limits, 1).unwrap().remove(0);
            for launch in Plan::build(&problem, usage, &limits, choices).unwrap().launches {
                let pass = &launch.passes[0];
                assert_eq!(pass.group_size % hardware.wave, 0, "{name}, {line}");
                let needs = Needs::new(&pass.pass);
                let dense = pass.holding(&needs, &limits).unwrap().cells * limits.complex_bytes;
                let by_registers = hardware.resident_by_registers(pass.group_size, pass.registers);
                let fitting = |bytes| hardware.resident_by_memory(bytes).min(by_registers);
                assert!(2 * fitting(pass.local_bytes(&limits)) > fitting(dense), "{name}, {line}");
            }
        }
    }
}

#[test]
fn a_tile_of_just_half_a_unit_leaves_room_for_a_second() {
    let (problem, _) = samples::problem("c2c f32 4096 256");
    for name in ["radeon-vii", "uhd630"] {
        let device = samples::device(name);
        let limits = Limits::new(&problem, &device);
        assert_eq!((limits.resident(4096, 64, 64), limits.most_cells(2)), (2, 4096), "{name}");
    }
}

#[test]
fn kernels_do_without_64_bit_integers_where_there_are_none() {
    let device = samples::device("unknown,int64=0");
    let is_long = |word: &&str| word.trim_matches(char::is_numeric).ends_with("long") || word.ends_with("ul");
    for Case { name, problem, usage, .. } in cases(&device) {
        for kernel in Schedule::new(&problem, usage, &device).unwrap().kernels {
            assert_eq!(kernel.source.split(|c: char| !c.is_alphanumeric()).find(is_long), None, "{name}");
        }
    }
}
