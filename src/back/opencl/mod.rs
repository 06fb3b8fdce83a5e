//! Prints a program as OpenCL C: wraps its statements into a kernel, and lists the arguments that it declares.
//!
//! Every generated name at file scope starts with `clfftx_`; the short names are macros. A user's code comes
//! after the kernel and after those macros are undefined, so neither can disturb the other.

mod access;
mod frame;
mod index;
mod statements;

use crate::device::Device;
use crate::ir::Program;
use crate::kernel::{Kernel, KERNEL_NAME};
use crate::plan::algorithm::table::Table;
use crate::problem::{Precision, Problem};
use frame::Frame;
use statements::{butterflies, Printer};

/// `wide` tells whether indices that grow with the batch need 64 bits.
pub fn kernel(program: &Program, problem: &Problem, device: &Device, tables: &[Table], wide: bool) -> Kernel {
    let frame = Frame::new(program, problem, tables);
    // NVIDIA's compiler ignores a register limit if it is told the group size.
    let (options, attribute) = match program.register_limit {
        Some(registers) => (format!("-cl-nv-maxrregcount={registers}"), String::new()),
        None => {
            (String::new(), format!("__attribute__((reqd_work_group_size({}, 1, 1))) ", program.group_size))
        }
    };
    let prelude = prelude(program, problem.precision, device);
    let mut source =
        format!("// Build options: {options}\n{prelude}{}", butterflies(program, problem.precision));
    source.extend(frame.adapters.iter().map(|adapter| format!("{};\n\n", adapter.head)));
    let (arguments, declarations): (Vec<_>, Vec<_>) = frame.parameters.iter().cloned().unzip();
    source += &format!(
        "__kernel {attribute}void {KERNEL_NAME}(\n    {})\n{{\n    {}\n{}}}\n",
        declarations.join(",\n    "),
        frame.preamble.join("\n    "),
        Printer::body(program, problem, wide),
    );
    if !frame.adapters.is_empty() {
        source += &users_code(&prelude, &frame);
    }
    Kernel {
        name: KERNEL_NAME.into(),
        source,
        assembly: None,
        options,
        group_size: program.group_size,
        arguments,
    }
}

fn prelude(program: &Program, precision: Precision, device: &Device) -> String {
    let (is_double, lanes) = (precision == Precision::Double, program.lanes);
    let flags = [
        ("IS_DOUBLE", is_double),
        ("HAS_FMA", device.fma || is_double),
        ("HAS_DEVICE_FENCE", device.means.device_fence),
        ("BARRIER_AFTER_BRANCH", device.quirks.barrier_after_branch),
    ];
    let mut text: String =
        flags.map(|(name, is_set)| format!("#define {name} {}\n", u8::from(is_set))).concat();
    text += &format!("#define LANES {lanes}\n\n");
    let templates = [
        (lanes == 1 && device.quirks.intel_cpu_barrier, include_str!("../../../cl_templates/quirks.cl")),
        (true, include_str!("../../../cl_templates/arithmetic.cl")),
        (true, include_str!("../../../cl_templates/storage.cl")),
        (lanes > 1, include_str!("../../../cl_templates/lanes.cl")),
        (program.trails(), include_str!("../../../cl_templates/trail.cl")),
    ];
    text.extend(templates.into_iter().filter(|template| template.0).flat_map(|template| [template.1, "\n"]));
    text
}

fn users_code(prelude: &str, Frame { adapters, .. }: &Frame) -> String {
    let macros = prelude.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
    let mut text: String = macros.map(|name| format!("#undef {name}\n")).collect();
    for (at, adapter) in adapters.iter().enumerate() {
        // One text may define both callbacks.
        if adapters[..at].iter().all(|earlier| earlier.code.source != adapter.code.source) {
            text += &format!("\n#line 1 \"{}\"\n{}\n\n", adapter.label, adapter.code.source);
        }
    }
    text += "#line 1 \"call of the user's function\"\n";
    text.extend(adapters.iter().map(|adapter| format!("{} {{\n    {}\n}}\n", adapter.head, adapter.body)));
    text
}
