//! What surrounds a kernel's body: its parameters, its preamble, and the functions that call a user's code.

use super::access::scalar_name;
use super::names::{function_buffer, slot_name};
use crate::device::Device;
use crate::ir::index::Variable;
use crate::ir::{Port, Program, Uses};
use crate::kernel::{Argument, Assumptions, Number, REGIONS};
use crate::plan::algorithm::shape::End;
use crate::plan::algorithm::table::Table;
use crate::problem::{
    Callback, Layout, Precision, Problem, Role, Scalar, Side, Slot, SpectrumFunction, UserCode,
};

/// What the compiler's messages call the texts, in the order of `Problem::user_codes`.
pub const LABELS: [&str; 3] = ["pre-callback", "post-callback", SPECTRUM_FUNCTION];
const SPECTRUM_FUNCTION: &str = "spectrum function";

#[derive(Default)]
pub struct Frame<'a> {
    /// Each with its declaration.
    pub parameters: Vec<(Argument, String)>,
    /// Statements before the body.
    pub preamble: Vec<String>,
    pub adapters: Vec<Adapter<'a>>,
    aligned: bool,
    int64: bool,
}

/// A function with a fixed signature that calls one of a user's.
pub struct Adapter<'a> {
    pub head: String,
    /// What stands before the function's name, and after it.
    pub body: [String; 2],
    pub code: &'a UserCode,
    /// What the compiler's messages call that code.
    pub label: &'static str,
}

impl<'a> Frame<'a> {
    pub fn new(
        program: &Program,
        problem: &'a Problem,
        device: &Device,
        tables: &[Table],
        assumptions: Assumptions,
    ) -> Self {
        let (uses, mut frame) = (
            Uses::of(program),
            Self { aligned: assumptions.aligned, int64: device.int64, ..Self::default() },
        );
        End::BOTH.into_iter().for_each(|end| frame.add_side(problem, end, &uses));
        frame.add_scratch(&uses);
        if program.trails() {
            frame.add(Argument::Counters, "volatile __global uint *counters".into());
        }
        for (number, table) in
            tables.iter().enumerate().filter(|entry| uses.ports.contains(&Port::Table(entry.0)))
        {
            let kind = if table.holds_indices() { "uint" } else { "pair" };
            frame.add(Argument::Table(number), format!("__global const {kind} *restrict table{number}"));
        }
        if uses.ports.contains(&Port::Filter) {
            let kind = match problem.has_real_spectra() {
                true => "real".into(),
                false if frame.aligned => "pair".into(),
                false => unaligned_pair(Scalar::native(problem.precision)),
            };
            frame.add(Argument::FilterSpectra, format!("__global const {kind} *restrict filter"));
        }
        for (slot, _) in problem.slots() {
            if matches!(slot, Slot::Taper(role, axis) if uses.ports.contains(&Port::Taper(role, axis))) {
                frame.add(Argument::Slot(slot), format!("__global const real *restrict {}", slot_name(slot)));
            }
        }
        if uses.ports.contains(&Port::Energies) {
            frame
                .add(Argument::Slot(Slot::Energies), format!("__global real *{}", slot_name(Slot::Energies)));
        }
        for place in [Some(Role::Input), Some(Role::Output), None] {
            if let Some(function) = problem.function_at(place).filter(|_| uses.functions.contains(&place)) {
                frame.add_function(problem, place, function);
            }
        }
        frame.add_numbers(problem.precision, &uses);
        frame.add_local_memory(program, &uses);
        frame.preamble.push("const uint item = get_local_id(0);".into());
        frame
    }

    fn add(&mut self, argument: Argument, declaration: String) {
        self.parameters.push((argument, declaration));
    }

    pub fn widest_integer(&self) -> &'static str {
        if self.int64 {
            "ulong"
        } else {
            "uint"
        }
    }

    /// A device without 64-bit integers has addresses of 32 bits, so the lower half of a number is all of it.
    fn number(&self, number: Number) -> String {
        match self.int64 {
            true => format!("numbers.s{}", number as u8),
            false => format!("numbers.s{:x}", 2 * number as u8 + u8::from(cfg!(target_endian = "big"))),
        }
    }

    fn add_side(&mut self, problem: &'a Problem, end: End, uses: &Uses) {
        let (name, port, side) =
            end.of(("in", Port::Input, &problem.input), ("out", Port::Output, &problem.output));
        if !uses.ports.contains(&port) {
            return;
        }
        let kind = match (side.layout, side.scalar) {
            (Layout::Interleaved, scalar) if !self.aligned => unaligned_pair(scalar),
            (Layout::Interleaved, Scalar::F16) => "uint".into(),
            (Layout::Interleaved, scalar) => format!("{}2", scalar_name(scalar)),
            (_, scalar) => scalar_name(scalar).into(),
        };
        let offset = end.of(Number::InputOffset, Number::OutputOffset);
        self.preamble.push(format!(
            "const {} {name}_offset = {};",
            self.widest_integer(),
            self.number(offset)
        ));
        for (plane, suffix) in ["", "_im"].into_iter().enumerate().take(side.planes()) {
            let argument = end.of(Argument::Input(plane), Argument::Output(plane));
            self.add(argument, format!("__global {kind} *{name}{suffix}"));
            self.preamble
                .extend(side.callback.is_none().then(|| format!("{name}{suffix} += {name}_offset;")));
        }
        if self.aligned && uses.paired_ports.contains(&port) {
            self.preamble.push(format!("const bool {name}_is_aligned = {name}_offset % 2 == 0;"));
        }
        if let Some(callback) = &side.callback {
            self.add(
                end.of(Argument::InputUserData, Argument::OutputUserData),
                format!("__global void *{name}_data"),
            );
            self.preamble.push(match callback.local_bytes.div_ceil(size_of::<[u32; 4]>() as u64) {
                0 => format!("__local void *const {name}_local = 0;"),
                quads => format!("__local uint4 {name}_local[{quads}];"),
            });
            self.adapters.push(callback_adapter(side, callback, end, problem.precision));
        }
    }

    fn add_scratch(&mut self, uses: &Uses) {
        let regions = (0..REGIONS).filter(|&region| uses.ports.contains(&Port::Scratch(region)));
        for (at, region) in regions.enumerate() {
            if at == 0 {
                self.add(Argument::Scratch, "__global char *scratch".into());
            }
            let offset =
                Number::of_region(region).map_or(String::new(), |at| format!(" + {}", self.number(at)));
            self.preamble
                .push(format!("__global pair *const scratch{region} = (__global pair *)(scratch{offset});"));
        }
    }

    fn add_numbers(&mut self, precision: Precision, uses: &Uses) {
        self.add(
            Argument::Numbers,
            format!("const {} numbers", if self.int64 { "ulong8" } else { "uint16" }),
        );
        let integer = self.widest_integer();
        let bits = if precision == Precision::Double { "as_double(" } else { "as_float((uint)" };
        let numbers = [
            (uses.variables.contains(&Variable::FirstBatch), Number::FirstBatch, integer, "first_batch", "("),
            (uses.variables.contains(&Variable::BatchCount), Number::BatchCount, integer, "batch_count", "("),
            (uses.scale, Number::Scale, "real", "scale", bits),
            (uses.sign, Number::Sign, "real", "orientation", bits),
        ];
        for (_, number, kind, name, convert) in numbers.into_iter().filter(|number| number.0) {
            self.preamble.push(format!("const {kind} {name} = {convert}{});", self.number(number)));
        }
    }

    fn add_local_memory(&mut self, program: &Program, uses: &Uses) {
        let arrays =
            [(Port::Tile, "tile", program.tile_cells), (Port::ZeroBins, "zero_bins", program.zero_bin_cells)];
        for (port, name, cells) in arrays {
            if uses.real_ports.contains(&port) {
                // Mesa miscompiles an array of vectors that is read as scalars, but not the reverse.
                let array =
                    format!("__local part {name}_parts[{}] __attribute__((aligned(sizeof(cx))));", 2 * cells);
                self.preamble
                    .extend([array, format!("__local cx *const {name} = (__local cx *){name}_parts;")]);
            } else if cells > 0 {
                self.preamble.push(format!("__local cx {name}[{cells}];"));
            }
        }
    }

    fn add_function(&mut self, problem: &Problem, place: Option<Role>, function: &'a SpectrumFunction) {
        let pair = pair_name(problem.precision);
        let list =
            |count: usize, prefix: &str| (0..count).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>();
        let coordinates = |prefix| list(problem.axes.len(), prefix).join(", ");
        let pointers = |prefix| list(function.buffers, prefix).concat();
        for (argument, name) in (0..function.buffers).map(|number| function_buffer(place, number)) {
            self.add(argument, format!("__global const void *{name}"));
        }
        let head = format!(
            "{pair} clfftx_user_{}({pair} clfftx_value, {}, long clfftx_transform_number{})",
            place.map_or("spectrum", Role::name),
            coordinates("long clfftx_bin"),
            pointers(", __global const void *clfftx_buffer"),
        );
        let is_real =
            place.map_or(problem.is_trigonometric(), |role| problem.side(role).layout == Layout::Real);
        let (open, value, close) = match is_real {
            true => (format!("({pair})("), "clfftx_value.s0", ", 0)"),
            false => (String::new(), "clfftx_value", ""),
        };
        let body = [
            format!("const long clfftx_bin[] = {{{}}};\n    return {open}", coordinates("clfftx_bin")),
            format!("({value}, clfftx_bin, clfftx_transform_number{}){close};", pointers(", clfftx_buffer")),
        ];
        let label = place.map_or(SPECTRUM_FUNCTION, |role| role.pick("input function", "output function"));
        self.adapters.push(Adapter { head, body, code: &function.code, label });
    }
}

/// A compiler takes a parameter to be aligned as its type is.
fn unaligned_pair(scalar: Scalar) -> String {
    format!("clfftx_{}_pair", scalar_name(scalar))
}

fn pair_name(precision: Precision) -> String {
    format!("{}2", scalar_name(Scalar::native(precision)))
}

/// Gives the callbacks of all layouts one signature.
fn callback_adapter<'a>(side: &Side, callback: &'a Callback, end: End, precision: Precision) -> Adapter<'a> {
    let (pair, code) = (pair_name(precision), &callback.code);
    let planes = &["clfftx_first", "clfftx_second"][..side.planes()];
    let declared: String = planes.iter().map(|plane| format!("__global void *{plane}, ")).collect();
    let declared =
        format!("{declared}uint clfftx_offset, __global void *clfftx_data, __local void *clfftx_local");
    let value = match side.layout {
        _ if end == End::Source => "",
        Layout::Interleaved => ", clfftx_value",
        Layout::Planar => ", clfftx_value.s0, clfftx_value.s1",
        Layout::Real => ", clfftx_value.s0",
    };
    let local = if callback.local_bytes > 0 { ", clfftx_local" } else { "" };
    let arguments = format!("({}, clfftx_offset, clfftx_data{value}{local})", planes.join(", "));
    let head = end.of(
        format!("{pair} clfftx_get_user_in({declared})"),
        format!("void clfftx_put_user_out({declared}, {pair} clfftx_value)"),
    );
    let body = match (end, side.layout) {
        (End::Source, Layout::Real) => [format!("return ({pair})("), format!("{arguments}, 0);")],
        _ => [end.of("return ", "").into(), format!("{arguments};")],
    };
    Adapter { head, body, code, label: LABELS[end as usize] }
}
