//! Prints a program as PTX, which NVIDIA's OpenCL takes as a program binary.
//!
//! That skips the OpenCL C compiler, which is about half of the time of a bake, and reaches what OpenCL C
//! cannot say: predicated loads, cache hints, and tables inside the program.

mod access;
mod index;
mod statements;
mod trail;

use super::{Form, KERNEL_NAME};
use crate::ir::index::Variable;
use crate::ir::{Program, Value};
use crate::kernel::{Argument, Number};
use crate::plan::algorithm::table::Table;
use crate::problem::{Precision, Problem, Scalar, Side};
use std::collections::HashMap;

/// Every buffer argument adds to the time of a launch, so tables up to this size go into the program.
const EMBEDDED_BYTES: u64 = 8192;

struct Assembler<'a> {
    program: &'a Program,
    problem: &'a Problem,
    tables: &'a [Table],
    wide: bool,
    shares_buffers: bool,
    /// "f32" or "f64".
    real: &'static str,
    arguments: Vec<Argument>,
    globals: String,
    /// Instructions that run before the body; their results serve all of it.
    entry: Block,
    /// The open blocks of the body, outermost first.
    blocks: Vec<Block>,
    registers: usize,
    pairs: Option<access::Pairs>,
    values: HashMap<Value, [String; 2]>,
}

#[derive(Default)]
struct Block {
    text: String,
    /// The register that holds each instruction's result.
    results: HashMap<String, String>,
}

/// A user's code and conversions between storage types need the OpenCL C compiler.
pub fn can_assemble(problem: &Problem) -> bool {
    let is_plain = |side: &Side| side.callback.is_none() && side.scalar == Scalar::native(problem.precision);
    is_plain(&problem.input)
        && is_plain(&problem.output)
        && problem.function.is_none()
        && problem.convolution.as_ref().is_none_or(|convolution| !convolution.cross_power)
}

/// The text, and the arguments that it declares.
pub fn assemble(
    program: &Program,
    problem: &Problem,
    tables: &[Table],
    Form { wide, shares_buffers }: Form,
) -> (String, Vec<Argument>) {
    let real = if problem.precision == Precision::Double { "f64" } else { "f32" };
    let (arguments, globals, entry, values) = Default::default();
    let blocks = vec![Block::default()];
    let mut assembler = Assembler {
        program,
        problem,
        tables,
        wide,
        shares_buffers,
        real,
        arguments,
        globals,
        entry,
        blocks,
        registers: 0,
        pairs: None,
        values,
    };
    assembler.statements(&program.body);
    let Assembler { arguments, globals, entry, blocks, registers, .. } = assembler;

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
    let local = [
        ("tile", program.tile_cells),
        ("zero_bins", program.zero_bin_cells),
        ("drawn", u64::from(program.trails())),
    ];
    for (name, cells) in local.into_iter().filter(|entry| entry.1 > 0) {
        text += &format!(".shared .align 16 .b8 {name}[{}];\n", cells * 2 * problem.precision.bytes());
    }
    (text + &entry.text + &blocks[0].text + "ret;\n}\n", arguments)
}

impl Assembler<'_> {
    fn write(&mut self, text: &str) {
        self.blocks.last_mut().expect("a block is open").text += text;
    }

    fn emit(&mut self, instruction: String) {
        self.write(&(instruction + ";\n"));
    }

    fn label(&mut self, name: &str) {
        self.write(&format!("{name}:\n"));
    }

    fn fresh(&mut self, kind: &str) -> String {
        self.registers += 1;
        format!("%{kind}_{}", self.registers - 1)
    }

    /// An instruction without side effects, unless its result is at hand. `kind` is the result's type.
    fn compute(&mut self, kind: &str, operation: &str, operands: &[&str]) -> String {
        let key = format!("{operation} {}", operands.join(", "));
        if let Some(known) = self.blocks.iter().chain([&self.entry]).find_map(|block| block.results.get(&key))
        {
            return known.clone();
        }
        let result = self.fresh(kind);
        self.emit(format!("{operation} {result}, {}", operands.join(", ")));
        self.blocks.last_mut().expect("a block is open").results.insert(key, result.clone());
        result
    }

    fn at_entry(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        let body = std::mem::replace(&mut self.blocks, vec![std::mem::take(&mut self.entry)]);
        let result = make(self);
        self.entry = std::mem::replace(&mut self.blocks, body).remove(0);
        result
    }

    /// Only within `at_entry`.
    fn parameter(&mut self, argument: Argument, kind: &str, offset: usize) -> String {
        let at = self.arguments.iter().position(|&other| other == argument).unwrap_or_else(|| {
            self.arguments.push(argument);
            self.arguments.len() - 1
        });
        self.compute(kind, &format!("ld.param.{kind}"), &[&format!("[argument{at}+{offset}]")])
    }

    fn argument(&mut self, buffer: Argument) -> String {
        self.parameter(buffer, "u64", 0)
    }

    fn number(&mut self, number: Number) -> String {
        let kind = if matches!(number, Number::Scale | Number::Sign) { self.real } else { "u64" };
        self.parameter(Argument::Numbers, kind, 8 * number as usize)
    }

    fn variable(&mut self, variable: Variable, kind: &str) -> String {
        self.at_entry(|this| {
            let value = match variable {
                Variable::WorkItem => this.compute("u32", "mov.u32", &["%tid.x"]),
                Variable::Group => {
                    // The driver may split a launch; it then passes each part's first group in this register.
                    let (own, first) = (
                        this.compute("u32", "mov.u32", &["%ctaid.x"]),
                        this.compute("u32", "mov.b32", &["%envreg0"]),
                    );
                    this.compute("u32", "add.u32", &[&own, &first])
                }
                Variable::FirstBatch => this.number(Number::FirstBatch),
                Variable::BatchCount => this.number(Number::BatchCount),
                _ => unreachable!("{variable:?} is not known at entry"),
            };
            this.convert(value, kind)
        })
    }

    /// Only within `at_entry`.
    fn table(&mut self, number: usize) -> String {
        let table = &self.tables[number];
        if table.bytes() > EMBEDDED_BYTES {
            return self.argument(Argument::Table(number));
        }
        let name = format!("table{number}");
        if !self.globals.contains(&format!("{name}[")) {
            let contents = table.contents();
            let words: Vec<_> = contents
                .as_chunks()
                .0
                .iter()
                .map(|&word| format!("{:#x}", u64::from_ne_bytes(word)))
                .collect();
            self.globals += &format!(".global .align 128 .b64 {name}[] = {{{}}};\n", words.join(", "));
        }
        self.compute("u64", "mov.u64", &[&name])
    }
}
