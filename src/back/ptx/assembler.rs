//! The state of a kernel that is being printed: its registers, blocks, parameters and embedded tables.

use crate::ir::index::Variable;
use crate::ir::{Program, Value};
use crate::kernel::{Argument, Assumptions, Number};
use crate::math::threads::Threads;
use crate::plan::algorithm::table::Table;
use crate::problem::{Precision, Problem};
use std::collections::{HashMap, HashSet};

/// Every buffer argument adds to the time of a launch, so tables up to this size go into the program. The size
/// is a rule of thumb.
const EMBEDDED_BYTES: u64 = 8192;

pub struct Assembler<'a> {
    pub program: &'a Program,
    pub problem: &'a Problem,
    pub tables: &'a [Table],
    pub wide: bool,
    pub shares_buffers: bool,
    /// "f32" or "f64".
    pub real: &'static str,
    pub arguments: Vec<Argument>,
    /// The declarations of the tables that are `embedded`.
    pub globals: String,
    embedded: HashSet<usize>,
    /// Instructions that run before the body; their results serve all of it.
    pub entry: Block,
    /// The open blocks of the body, outermost first.
    pub blocks: Vec<Block>,
    pub registers: usize,
    pub pairs: Option<Pairs>,
    pub values: HashMap<Value, [String; 2]>,
}

#[derive(Default)]
pub struct Block {
    pub text: String,
    /// The register that holds each instruction's result.
    pub results: HashMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Load,
    Store,
}

/// Two neighbouring reals move at once, unless the enqueue's offset is odd. Such accesses are collected in both
/// forms, so that one branch chooses for them all.
pub struct Pairs {
    pub offset: Number,
    pub motion: Motion,
    /// Whole, and split.
    pub forms: [String; 2],
}

impl<'a> Assembler<'a> {
    pub fn new(
        program: &'a Program,
        problem: &'a Problem,
        tables: &'a [Table],
        assumptions: Assumptions,
    ) -> Self {
        Self {
            program,
            problem,
            tables,
            wide: assumptions.wide,
            shares_buffers: assumptions.shares_buffers,
            real: if problem.precision == Precision::Double { "f64" } else { "f32" },
            arguments: vec![],
            globals: String::new(),
            embedded: HashSet::new(),
            entry: Block::default(),
            blocks: vec![Block::default()],
            registers: 0,
            pairs: None,
            values: HashMap::new(),
        }
    }

    pub fn write(&mut self, text: &str) {
        self.blocks.last_mut().expect("a block is open").text += text;
    }

    pub fn emit(&mut self, instruction: String) {
        self.write(&(instruction + ";\n"));
    }

    pub fn label(&mut self, name: &str) {
        self.write(&format!("{name}:\n"));
    }

    pub fn fresh(&mut self, kind: &str) -> String {
        self.registers += 1;
        format!("%{kind}_{}", self.registers - 1)
    }

    /// An instruction without side effects, unless its result is at hand. `kind` is the result's type.
    pub fn compute(&mut self, kind: &str, operation: &str, operands: &[&str]) -> String {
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

    pub fn at_entry(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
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

    pub fn argument(&mut self, buffer: Argument) -> String {
        self.parameter(buffer, "u64", 0)
    }

    pub fn number(&mut self, number: Number) -> String {
        let kind = if matches!(number, Number::Scale | Number::Sign) { self.real } else { "u64" };
        self.parameter(Argument::Numbers, kind, size_of::<u64>() * number as usize)
    }

    pub fn variable(&mut self, variable: Variable, kind: &str) -> String {
        self.at_entry(|this| {
            let value = match variable {
                Variable::WorkItem => this.compute("u32", "mov.u32", &["%tid.x"]),
                Variable::Group | Variable::Ticket => {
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
    pub fn table(&mut self, number: usize) -> String {
        let table = &self.tables[number];
        if table.bytes() > EMBEDDED_BYTES {
            return self.argument(Argument::Table(number));
        }
        let name = format!("table{number}");
        if self.embedded.insert(number) {
            let contents = table.contents(Threads::ONE).expect("an embedded table is small");
            let words: Vec<_> = contents.iter().map(|word| format!("{word:#x}")).collect();
            self.globals += &format!(".global .align 128 .b64 {name}[] = {{{}}};\n", words.join(", "));
        }
        self.compute("u64", "mov.u64", &[&name])
    }
}
