//! Prints a program as PTX, which NVIDIA's OpenCL takes as a program binary.
//!
//! That skips the OpenCL C compiler, which is about half of the time of a bake, and reaches what OpenCL C
//! cannot say: predicated loads, cache hints, and tables inside the program.

mod access;
mod assembler;
mod index;
mod measure;
mod statements;
mod trail;

use crate::ir::Program;
use crate::kernel::{Argument, Assumptions, KERNEL_NAME};
use crate::plan::algorithm::table::Table;
use crate::problem::{Measure, Precision, Problem, Scalar, Side};
use assembler::Assembler;

/// A user's code, conversions between storage types, and roots and logarithms in double need the OpenCL C compiler.
pub fn can_assemble(problem: &Problem) -> bool {
    let is_plain = |side: &Side| side.callback.is_none() && side.scalar == Scalar::native(problem.precision);
    is_plain(&problem.input)
        && is_plain(&problem.output)
        && problem.functions().next().is_none()
        && (problem.precision == Precision::Single || problem.measure.is_none_or(|own| own == Measure::Power))
        && !problem.has_cross_power()
}

/// The text, and the arguments that it declares.
pub fn assemble(
    program: &Program,
    problem: &Problem,
    tables: &[Table],
    assumptions: Assumptions,
) -> (String, Vec<Argument>) {
    let mut assembler = Assembler::new(program, problem, tables, assumptions);
    assembler.statements(&program.body);
    let Assembler { arguments, globals, entry, blocks, registers, real, .. } = assembler;

    let declare = |(at, argument): (usize, &Argument)| match argument {
        Argument::Numbers => format!(".param .align 8 .b8 argument{at}[64]"),
        _ => format!(".param .u64 .ptr .global .align 4 argument{at}"),
    };
    let parameters = arguments.iter().enumerate().map(declare).collect::<Vec<_>>().join(",\n");
    let mut text = format!(".version 7.4\n.target sm_80, texmode_independent\n.address_size 64\n{globals}");
    text += &format!(".entry {KERNEL_NAME}(\n{parameters}\n)\n.reqntid {}, 1, 1\n", program.group_size);
    text.extend(program.register_limit.map(|limit| format!(".maxnreg {limit}\n")));
    text += "{\n";
    text.extend(["pred", "u32", "u64", real].map(|kind| format!(".reg .{kind} %{kind}_<{registers}>;\n")));
    let local = [("tile", program.tile_cells), ("zero_bins", program.zero_bin_cells)];
    for (name, cells) in local.into_iter().filter(|entry| entry.1 > 0) {
        text += &format!(".shared .align 16 .b8 {name}[{}];\n", cells * 2 * problem.precision.bytes());
    }
    (text + &entry.text + &blocks[0].text + "ret;\n}\n", arguments)
}
