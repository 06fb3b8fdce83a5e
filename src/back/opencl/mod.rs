//! Prints a program as OpenCL C: wraps its statements into a kernel, and lists the arguments that it declares.
//!
//! Every generated name at file scope starts with `clfftx_`; the short names are macros. A user's code comes
//! after the kernel and after those macros are undefined, so neither can disturb the other.

mod access;
mod index;
mod statements;

use super::KERNEL_NAME;
use crate::device::Device;
use crate::ir::{Port, Program};
use crate::kernel::{Argument, Kernel, Number};
use crate::plan::algorithm::table::Table;
use crate::plan::launch::scratch::REGIONS;
use crate::problem::{Layout, Precision, Problem, Scalar, Side, UserCode};
use access::scalar_name;
use statements::{butterflies, Printer};

#[derive(Default)]
struct Frame {
    parameters: Vec<(Argument, String)>,
    /// Statements before the body.
    preamble: Vec<String>,
    /// Functions that call the user's: each one's head, and its body.
    adapters: Vec<(String, String)>,
}

pub fn kernel(program: &Program, problem: &Problem, device: &Device, tables: &[Table], wide: bool) -> Kernel {
    let body = Printer::body(program, problem, wide);
    let ports = body.ports.take();
    let trails = program.trails();
    let mut frame = Frame::default();
    let mut users: Vec<(&str, &UserCode)> = vec![];
    for (port, side) in [(Port::Input, &problem.input), (Port::Output, &problem.output)] {
        if ports.contains(&port) {
            frame.add_side(side, port == Port::Output, problem.precision, &body.text);
            let label = if port == Port::Input { "pre-callback" } else { "post-callback" };
            users.extend(side.callback.as_ref().map(|callback| (label, &callback.code)));
        }
    }
    frame.add_scratch(&ports, trails);
    for (number, table) in tables.iter().enumerate().filter(|entry| ports.contains(&Port::Table(entry.0))) {
        let kind = if table.holds_indices() { "uint" } else { "pair" };
        frame.add(Argument::Table(number), format!("__global const {kind} *restrict table{number}"));
    }
    if ports.contains(&Port::Filter) {
        let kind = if problem.is_trigonometric() { "real" } else { "pair" };
        frame.add(Argument::FilterSpectra, format!("__global const {kind} *restrict filter"));
    }
    if let Some(function) = problem.function.as_ref().filter(|_| body.text.contains("user_spectrum(")) {
        frame.add_function(problem, &function.code.name, function.buffers);
        users.push(("spectrum function", &function.code));
    }
    frame.add(Argument::Numbers, "const ulong8 numbers".into());
    let bits = if problem.precision == Precision::Double { "as_double(" } else { "as_float((uint)" };
    let numbers = [
        (Number::FirstBatch, "ulong", "first_batch", "("),
        (Number::BatchCount, "ulong", "batch_count", "("),
        (Number::Scale, "real", "scale", bits),
        (Number::Sign, "real", "orientation", bits),
    ];
    for (number, kind, name, convert) in numbers.into_iter().filter(|number| body.text.contains(number.2)) {
        frame.preamble.push(format!("const {kind} {name} = {convert}numbers.s{});", number as u8));
    }
    for (name, cells) in [("tile", program.tile_cells), ("zero_bins", program.zero_bin_cells)] {
        if body.text.contains(&format!("{name}_parts")) {
            // Mesa miscompiles an array of vectors that is read as scalars, but not the reverse.
            let array =
                format!("__local part {name}_parts[{}] __attribute__((aligned(sizeof(cx))));", 2 * cells);
            frame.preamble.extend([array, format!("__local cx *const {name} = (__local cx *){name}_parts;")]);
        } else if cells > 0 {
            frame.preamble.push(format!("__local cx {name}[{cells}];"));
        }
    }
    frame.preamble.push("const uint item = get_local_id(0);".into());

    // NVIDIA's compiler ignores a register limit if it is told the group size.
    let (options, attribute) = match program.register_limit {
        Some(registers) => (format!("-cl-nv-maxrregcount={registers}"), String::new()),
        None => {
            (String::new(), format!("__attribute__((reqd_work_group_size({}, 1, 1))) ", program.group_size))
        }
    };
    let mut source = format!("// Build options: {options}\n");
    source += &prelude(problem.precision, program.lanes, device, trails);
    source += &butterflies(program, problem.precision);
    source.extend(frame.adapters.iter().map(|(head, _)| format!("{head};\n\n")));
    let (arguments, declarations): (Vec<_>, Vec<_>) = frame.parameters.into_iter().unzip();
    source += &format!(
        "__kernel {attribute}void {KERNEL_NAME}(\n    {})\n{{\n    {}\n{}}}\n",
        declarations.join(",\n    "),
        frame.preamble.join("\n    "),
        body.text,
    );
    if !users.is_empty() {
        source += &users_code(&source, &users, &frame.adapters);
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

fn real_name(precision: Precision) -> &'static str {
    scalar_name(Scalar::native(precision))
}

fn prelude(precision: Precision, lanes: u64, device: &Device, trails: bool) -> String {
    let is_double = precision == Precision::Double;
    let flags = [("IS_DOUBLE", is_double), ("HAS_FMA", device.fma || is_double), ("HAS_PTX", device.ptx)];
    let mut text: String =
        flags.map(|(name, is_set)| format!("#define {name} {}\n", u8::from(is_set))).concat();
    text += &format!("#define LANES {lanes}\n\n");
    let templates = [
        (lanes == 1 && !device.ptx, include_str!("../../../cl_templates/quirks.cl")),
        (true, include_str!("../../../cl_templates/arithmetic.cl")),
        (true, include_str!("../../../cl_templates/storage.cl")),
        (lanes > 1, include_str!("../../../cl_templates/lanes.cl")),
        (trails, include_str!("../../../cl_templates/trail.cl")),
    ];
    text.extend(templates.into_iter().filter(|template| template.0).flat_map(|template| [template.1, "\n"]));
    text
}

fn users_code(generated: &str, users: &[(&str, &UserCode)], adapters: &[(String, String)]) -> String {
    let defined =
        generated.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
    let mut text: String = defined.map(|name| format!("#undef {name}\n")).collect();
    for (at, (label, code)) in users.iter().enumerate() {
        // One text may define both callbacks.
        if users[..at].iter().all(|earlier| earlier.1.source != code.source) {
            text += &format!("\n#line 1 \"{label}\"\n{}\n\n", code.source);
        }
    }
    text += "#line 1 \"call of the user's function\"\n";
    text.extend(adapters.iter().map(|(head, body)| format!("{head} {{\n    {body}\n}}\n")));
    text
}

impl Frame {
    fn add(&mut self, argument: Argument, declaration: String) {
        self.parameters.push((argument, declaration));
    }

    fn add_side(&mut self, side: &Side, is_output: bool, precision: Precision, body: &str) {
        let name = if is_output { "out" } else { "in" };
        let kind = match (side.layout, side.scalar) {
            (Layout::Interleaved, Scalar::Half) => "uint".into(),
            (Layout::Interleaved, scalar) => format!("{}2", scalar_name(scalar)),
            (_, scalar) => scalar_name(scalar).into(),
        };
        let offset = if is_output { Number::OutputOffset } else { Number::InputOffset };
        self.preamble.push(format!("const ulong {name}_offset = numbers.s{};", offset as u8));
        for (plane, suffix) in ["", "_im"].into_iter().enumerate().take(side.planes()) {
            let argument = if is_output { Argument::Output(plane) } else { Argument::Input(plane) };
            self.add(argument, format!("__global {kind} *{name}{suffix}"));
            self.preamble
                .extend(side.callback.is_none().then(|| format!("{name}{suffix} += {name}_offset;")));
        }
        if body.contains(&format!("{name}_is_aligned")) {
            self.preamble.push(format!("const bool {name}_is_aligned = {name}_offset % 2 == 0;"));
        }
        if let Some(callback) = &side.callback {
            self.add(
                if is_output { Argument::OutputUserData } else { Argument::InputUserData },
                format!("__global void *{name}_data"),
            );
            self.preamble.push(match callback.local_bytes.div_ceil(16) {
                0 => format!("__local void *const {name}_local = 0;"),
                quads => format!("__local uint4 {name}_local[{quads}];"),
            });
            self.adapters.push(callback_adapter(
                side,
                &callback.code.name,
                callback.local_bytes > 0,
                is_output,
                precision,
            ));
        }
    }

    fn add_scratch(&mut self, ports: &[Port], trails: bool) {
        for (at, region) in (0..REGIONS).filter(|&region| ports.contains(&Port::Scratch(region))).enumerate()
        {
            if at == 0 {
                self.add(Argument::Scratch, "__global char *scratch".into());
            }
            let offset =
                Number::of_region(region).map_or(String::new(), |at| format!(" + numbers.s{}", at as u8));
            self.preamble
                .push(format!("__global pair *const scratch{region} = (__global pair *)(scratch{offset});"));
        }
        if trails {
            self.add(Argument::Counters, "volatile __global uint *counters".into());
        }
    }

    fn add_function(&mut self, problem: &Problem, name: &str, buffers: usize) {
        let pair = format!("{}2", real_name(problem.precision));
        let list =
            |count: usize, prefix: &str| (0..count).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>();
        let coordinates = |prefix| list(problem.axes.len(), prefix).join(", ");
        let pointers = |prefix| list(buffers, prefix).concat();
        for buffer in 0..buffers {
            self.add(Argument::FunctionBuffer(buffer), format!("__global const void *buffer{buffer}"));
        }
        let head = format!(
            "{pair} clfftx_user_spectrum({pair} clfftx_value, {}, long clfftx_transform_number{})",
            coordinates("long clfftx_bin"),
            pointers(", __global const void *clfftx_buffer"),
        );
        let call = |value| {
            format!("{name}({value}, clfftx_bin, clfftx_transform_number{})", pointers(", clfftx_buffer"))
        };
        let result = if problem.is_trigonometric() {
            format!("({pair})({}, 0)", call("clfftx_value.s0"))
        } else {
            call("clfftx_value")
        };
        self.adapters.push((
            head,
            format!("const long clfftx_bin[] = {{{}}};\n    return {result};", coordinates("clfftx_bin")),
        ));
    }
}

/// Gives the callbacks of all layouts one signature.
fn callback_adapter(
    side: &Side,
    name: &str,
    has_local: bool,
    is_output: bool,
    precision: Precision,
) -> (String, String) {
    let pair = format!("{}2", real_name(precision));
    let planes = &["clfftx_first", "clfftx_second"][..side.planes()];
    let declared: String = planes.iter().map(|plane| format!("__global void *{plane}, ")).collect();
    let declared =
        format!("{declared}uint clfftx_offset, __global void *clfftx_data, __local void *clfftx_local");
    let value = match side.layout {
        _ if !is_output => "",
        Layout::Interleaved => ", clfftx_value",
        Layout::Planar => ", clfftx_value.s0, clfftx_value.s1",
        Layout::Real => ", clfftx_value.s0",
    };
    let local = if has_local { ", clfftx_local" } else { "" };
    let call = format!("{name}({}, clfftx_offset, clfftx_data{value}{local})", planes.join(", "));
    if is_output {
        return (format!("void clfftx_put_user_out({declared}, {pair} clfftx_value)"), format!("{call};"));
    }
    let result = if side.layout == Layout::Real { format!("({pair})({call}, 0)") } else { call };
    (format!("{pair} clfftx_get_user_in({declared})"), format!("return {result};"))
}
