//! Prints a program as OpenCL C: wraps its statements into a kernel, and lists the arguments that it declares.
//!
//! Every generated name at file scope starts with `clfftx_`; the short names are macros. A user's code comes
//! after the kernel and after those macros are undefined, so neither can disturb the other.

mod access;
mod frame;
mod index;
mod names;
mod quads;
mod scopes;
mod segments;
mod statements;

use crate::device::{Atomics, Device};
use crate::ir::Program;
use crate::kernel::{Assumptions, Kernel, ALARM_WORD, KERNEL_NAME, POLLS_BEFORE_TRAP};
use crate::plan::algorithm::table::Table;
use crate::problem::{Layout, Precision, Problem, Scalar};
use frame::Frame;
use statements::{butterflies, Printer};

pub fn kernel(
    program: &Program,
    problem: &Problem,
    device: &Device,
    tables: &[Table],
    assumptions: Assumptions,
) -> Kernel {
    let mut frame = Frame::new(program, problem, device, tables, assumptions);
    let spread = segments::declare(&mut frame, program, problem, tables, assumptions);
    // NVIDIA's compiler ignores a register limit if it is told the group size.
    let (options, attribute) = match program.register_limit {
        Some(registers) => (format!("-cl-nv-maxrregcount={registers}"), String::new()),
        None => {
            (String::new(), format!("__attribute__((reqd_work_group_size({}, 1, 1))) ", program.group_size))
        }
    };
    let options = match standard_atomics(program, device) {
        Some(atomics) => format!("-cl-std={} {options}", atomics.standard).trim_end().into(),
        None => options,
    };
    let options = match device.quirks.optimiser_breaks_groups && program.group_size > 1 {
        true => format!("-cl-opt-disable {options}").trim_end().into(),
        false => options,
    };
    let prelude = prelude(program, problem, device, assumptions);
    let mut source =
        format!("// Build options: {options}\n{prelude}{}", butterflies(program, problem.precision));
    source.extend(frame.adapters.iter().map(|adapter| format!("{};\n\n", adapter.head)));
    let (arguments, declarations): (Vec<_>, Vec<_>) = frame.parameters.iter().cloned().unzip();
    if let Some(size) = device.means.sub_group {
        source += &format!(
            "#ifdef cl_intel_required_subgroup_size\n__attribute__((intel_reqd_sub_group_size({size})))\n#endif\n"
        );
    }
    source += &format!(
        "__kernel {attribute}void {KERNEL_NAME}(\n    {})\n{{\n    {}\n{}}}\n",
        declarations.join(",\n    "),
        frame.preamble.join("\n    "),
        Printer::body(program, problem, &spread, assumptions.wide, streams(program, device, assumptions)),
    );
    let mut second_source = None;
    if !frame.adapters.is_empty() {
        source += &undefined_macros(&prelude);
        let may_wait = frame.adapters.iter().any(|adapter| problem.may_wait(adapter.code));
        if may_wait && program.group_size == 1 && device.quirks.copies_after_guarded_barrier {
            source += "#undef barrier\n#define barrier(fences) ((void)(fences))\n";
        }
        let (first, second) = scopes::arrangements(problem, &frame.adapters);
        second_source = second.map(|texts| source.clone() + &texts);
        source += &first;
    }
    let includes_files = !frame.adapters.is_empty() && problem.includes_files();
    Kernel {
        name: KERNEL_NAME.into(),
        source,
        assembly: None,
        second_source,
        includes_files,
        options,
        group_size: program.group_size,
        register_limit: program.register_limit,
        arguments,
    }
}

fn standard_atomics(program: &Program, device: &Device) -> Option<Atomics> {
    device.atomics.filter(|_| program.trails() && !device.means.device_fence)
}

/// Other hints gain too little for the compiler's time.
fn streams(program: &Program, device: &Device, assumptions: Assumptions) -> bool {
    device.means.cache_hints && program.trails() && assumptions.aligned
}

fn prelude(program: &Program, problem: &Problem, device: &Device, assumptions: Assumptions) -> String {
    let (is_double, lanes) = (problem.precision == Precision::Double, program.lanes);
    let flags = [
        ("IS_DOUBLE", is_double),
        ("HAS_FMA", device.fma || is_double),
        ("BARRIER_AFTER_BRANCH", device.quirks.barrier_after_branch),
    ];
    let mut text: String =
        flags.map(|(name, is_set)| format!("#define {name} {}\n", u8::from(is_set))).concat();
    if program.trails() {
        let polls = standard_atomics(program, device).map_or(POLLS_BEFORE_TRAP, |atomics| atomics.most_polls);
        text += &format!("#define MOST_POLLS {polls}u\n#define ALARM_WORD {ALARM_WORD}\n");
    }
    text += &format!("#define LANES {lanes}\n\n");
    let has_narrow_side = [&problem.input, &problem.output].into_iter().any(|side| match side.scalar {
        Scalar::U8 | Scalar::U16 | Scalar::I16 => side.layout == Layout::Interleaved,
        scalar => matches!(scalar, Scalar::I8 | Scalar::Bf16),
    });
    let templates = [
        (true, include_str!("../../../cl_templates/arithmetic.cl")),
        (true, include_str!("../../../cl_templates/storage.cl")),
        (!assumptions.aligned, include_str!("../../../cl_templates/unaligned.cl")),
        (has_narrow_side, include_str!("../../../cl_templates/narrow.cl")),
        (device.quirks.guarded_byte_conversion, include_str!("../../../cl_templates/byte_quirk.cl")),
        (problem.measure.is_some(), include_str!("../../../cl_templates/measure.cl")),
        (problem.has_cross_power(), include_str!("../../../cl_templates/cross_power.cl")),
        (lanes > 1, include_str!("../../../cl_templates/lanes.cl")),
        (program.trails() && !device.means.device_fence, include_str!("../../../cl_templates/trail.cl")),
        (
            program.trails() && device.means.device_fence,
            include_str!("../../../cl_templates/trail_nvidia.cl"),
        ),
        (streams(program, device, assumptions), include_str!("../../../cl_templates/streamed.cl")),
    ];
    text.extend(templates.into_iter().filter(|template| template.0).flat_map(|template| [template.1, "\n"]));
    text
}

fn undefined_macros(prelude: &str) -> String {
    let macros = prelude.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
    macros.map(|name| format!("#undef {name}\n")).collect()
}
