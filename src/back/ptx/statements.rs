//! Statements and complex arithmetic in PTX. The meanings are those of `cl_templates`.

use super::assembler::{Assembler, Block};
use super::index::ITERATION;
use crate::ir::{Expression, Part, Statement, Value, NOTHING};
use crate::kernel::Number;
use crate::math::butterfly::{Butterfly, Operation, Term};

pub const BARRIER: &str = "bar.sync 0";

impl Assembler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.flush_pairs(Some(statement));
            self.statement(statement);
        }
        self.flush_pairs(None);
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Comment(_) | Statement::TakeTicket { .. } => {}
            Statement::Let(value, ref expression) => {
                let registers = self.expression(expression);
                self.values.insert(value, registers);
            }
            Statement::Butterfly { butterfly, ref inputs, first_output } => {
                let inputs = inputs.iter().flat_map(|&input| self.value(input)).collect();
                let outputs = self.butterfly(&self.program.butterflies[butterfly], inputs);
                self.values.extend((first_output.0..).map(Value).zip(outputs));
            }
            Statement::Declare(value) => {
                let registers = [0; 2].map(|_| self.arithmetic("mov", &[&self.literal(0.0)]));
                self.values.insert(value, registers);
            }
            Statement::Assign { to, from } => {
                let (to, from) = (self.part(to), self.part(from));
                self.emit(format!("mov.{} {to}, {from}", self.real));
            }
            Statement::Store(ref access, value) => {
                let registers = self.value(value);
                self.store(access, &registers);
            }
            Statement::When(condition, ref body) => {
                let predicate = self.condition(condition);
                self.when(&predicate, |this| this.block(body));
            }
            Statement::Repeat(count, ref body) => {
                let (again, more) = (self.new_label(), self.fresh("pred"));
                self.emit(format!("{{ .reg .u32 {ITERATION}; mov.u32 {ITERATION}, 0"));
                self.label(&again);
                self.emit(".pragma \"nounroll\"".into());
                self.block(body);
                self.emit(format!(
                    "add.u32 {ITERATION}, {ITERATION}, 1; setp.lt.u32 {more}, {ITERATION}, {count}; @{more} bra {again}"
                ));
                self.write("}\n");
            }
            Statement::Barrier { .. } => self.emit(BARRIER.into()),
            Statement::IssueLoads => self.emit("bar.warp.sync 0xffffffff".into()),
            Statement::Prefetch(ref access, _) => self.prefetch(access),
            Statement::Await { counter, signals, waiters, guard, .. } => {
                self.wait(counter, signals, waiters, guard);
            }
            Statement::Signal { counter, guard, .. } => self.signal(counter, guard),
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        self.blocks.push(Block::default());
        self.statements(statements);
        let inner = self.blocks.pop().expect("a block is open");
        self.write(&inner.text);
    }

    pub(super) fn new_label(&mut self) -> String {
        self.fresh("label").replace('%', "$")
    }

    pub(super) fn when(&mut self, predicate: &str, body: impl FnOnce(&mut Self)) {
        let end = self.new_label();
        self.emit(format!("@!{predicate} bra {end}"));
        body(self);
        self.label(&end);
    }

    pub(super) fn literal(&self, value: f64) -> String {
        match self.real {
            "f32" => format!("0f{:08X}", (value as f32).to_bits()),
            _ => format!("0d{:016X}", value.to_bits()),
        }
    }

    /// Unlike integers, reals are not looked up: the builder has already shared what is worth it.
    pub(super) fn arithmetic(&mut self, operation: &str, operands: &[&str]) -> String {
        let result = self.fresh(self.real);
        self.emit(format!("{operation}.{} {result}, {}", self.real, operands.join(", ")));
        result
    }

    fn zero(&mut self) -> String {
        self.at_entry(|this| this.compute(this.real, &format!("mov.{}", this.real), &[&this.literal(0.0)]))
    }

    fn value(&mut self, value: Value) -> [String; 2] {
        if value == NOTHING {
            return [self.zero(), self.zero()];
        }
        self.values[&value].clone()
    }

    fn part(&mut self, part: Part) -> String {
        let register = self.value(part.of)[usize::from(part.imaginary)].clone();
        if part.negated {
            return self.arithmetic("neg", &[&register]);
        }
        register
    }

    fn partwise(&mut self, operation: &str, a: [String; 2], b: [String; 2], further: &[&str]) -> [String; 2] {
        [0, 1].map(|part| self.arithmetic(operation, &[&[a[part].as_str(), &b[part]], further].concat()))
    }

    fn multiply(&mut self, a: Value, b: Value) -> [String; 2] {
        let ([ax, ay], [bx, by]) = (self.value(a), self.value(b));
        let (subtracted, added) = (self.arithmetic("mul", &[&ay, &by]), self.arithmetic("mul", &[&ay, &bx]));
        let subtracted = self.arithmetic("neg", &[&subtracted]);
        [self.arithmetic("fma.rn", &[&ax, &bx, &subtracted]), self.arithmetic("fma.rn", &[&ax, &by, &added])]
    }

    fn expression(&mut self, expression: &Expression) -> [String; 2] {
        let (operation, a, b) = match *expression {
            Expression::Load(ref access) => return self.load(access),
            Expression::Multiply(a, b) => return self.multiply(a, b),
            Expression::Parts(re, im) => return [self.part(re), self.part(im)],
            Expression::Orient(a) => {
                let ([re, im], sign) = (self.value(a), self.at_entry(|this| this.number(Number::Sign)));
                return [re, self.arithmetic("mul", &[&im, &sign])];
            }
            Expression::Select(ref lanes, a, b) => {
                let (a, b, predicate) = (self.value(a), self.value(b), self.condition(lanes[0]));
                return self.partwise("selp", a, b, &[&predicate]);
            }
            Expression::Measure(a, measure) => {
                let parts = self.value(a);
                return [self.measure(parts, measure), self.zero()];
            }
            Expression::Weigh(a, b) => ("mul", a, self.value(b)),
            Expression::Times(a, bits) => ("mul", a, [0; 2].map(|_| self.literal(f64::from_bits(bits)))),
            Expression::Add(a, b) => ("add", a, self.value(b)),
            Expression::Subtract(a, b) => ("sub", a, self.value(b)),
            Expression::Nudge(a, b) => ("add", a, self.multiply(a, b)),
            Expression::PowerOfTwo(a, power) => ("mul", a, [0; 2].map(|_| self.literal(2f64.powi(power)))),
            Expression::Scale(a) => {
                ("mul", a, [0; 2].map(|_| self.at_entry(|this| this.number(Number::Scale))))
            }
            Expression::CrossPower(_) | Expression::Function { .. } => {
                unreachable!("these go through OpenCL C")
            }
        };
        let a = self.value(a);
        self.partwise(operation, a, b, &[])
    }

    fn butterfly(&mut self, butterfly: &Butterfly, mut registers: Vec<String>) -> Vec<[String; 2]> {
        for &operation in &butterfly.operations {
            let result = match operation {
                Operation::Add(a, b) => self.arithmetic("add", &[&registers[a], &registers[b]]),
                Operation::Subtract(a, b) => self.arithmetic("sub", &[&registers[a], &registers[b]]),
                Operation::MultiplyAdd(a, factor, b) => {
                    self.arithmetic("fma.rn", &[&registers[a], &self.literal(factor), &registers[b]])
                }
            };
            registers.push(result);
        }
        let mut term =
            |scalar: Option<Term>| match scalar.map(|term| (&registers[term.register], term.factor.high)) {
                None => self.zero(),
                Some((register, 1.0)) => register.clone(),
                Some((register, -1.0)) => self.arithmetic("neg", &[register]),
                Some((register, factor)) => self.arithmetic("mul", &[register, &self.literal(factor)]),
            };
        butterfly.outputs.iter().map(|output| output.map(&mut term)).collect()
    }
}
