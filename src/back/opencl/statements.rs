//! Prints a program's statements and butterflies as OpenCL C, in the words of `cl_templates`.

use super::names::function_buffer;
use crate::ir::index::ALWAYS;
use crate::ir::{Expression, Part, Port, Program, Statement, Value, NOTHING};
use crate::math::butterfly::{Butterfly, Operation, Term};
use crate::problem::{Measure, Precision, Problem, Segments};

use std::collections::HashMap;

/// An array that lies in several buffers.
#[derive(Clone, Copy)]
pub struct Spread {
    pub segments: Segments,
    /// Where local memory has a directory of the buffers, the type in which an index is divided to find its entry.
    pub directory: Option<&'static str>,
}

pub(super) struct Printer<'a> {
    pub program: &'a Program,
    pub problem: &'a Problem,
    /// The arrays that lie in several buffers, by name.
    pub spread: &'a HashMap<String, Spread>,
    /// Indices that grow with the batch need 64 bits.
    pub wide: bool,
    /// Hinted accesses go through `streamed.cl`.
    pub streams: bool,
    text: String,

    /// For each open block, the names of the integers that it has computed.
    pub scopes: Vec<HashMap<String, String>>,
    pub names_used: usize,
    /// The texts of the values that are no variable of their own.
    composed: HashMap<Value, String>,
}

impl<'a> Printer<'a> {
    pub fn body(
        program: &'a Program,
        problem: &'a Problem,
        spread: &'a HashMap<String, Spread>,
        wide: bool,
        streams: bool,
    ) -> String {
        let (text, scopes, composed) = Default::default();
        let mut printer =
            Self { program, problem, spread, wide, streams, text, scopes, names_used: 0, composed };
        printer.block(&program.body);
        printer.text
    }

    pub fn line(&mut self, line: String) {
        self.text.extend(std::iter::repeat_n("    ", self.scopes.len()));
        self.text.push_str(&line);
        self.text.push('\n');
    }

    fn block(&mut self, statements: &[Statement]) {
        self.scopes.push(HashMap::new());
        let quads = self.quads(statements);
        for (place, statement) in statements.iter().enumerate() {
            match quads.get(&place) {
                Some(members) => self.quad(members),
                None => self.statement(statement),
            }
        }
        self.scopes.pop();
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Comment(text) => format!("// {text}"),
            Statement::Let(value, expression) => {
                format!("const cx v{} = {};", value.0, self.expression(expression))
            }
            Statement::Butterfly { butterfly, inputs, first_output: Value(first) } => {
                // Mesa keeps an array with an initialiser in memory.
                let assign = |(k, &input)| format!(" b{first}[{k}] = {};", self.value(input));
                let assignments: String = inputs.iter().enumerate().map(assign).collect();
                self.composed.extend((0..inputs.len()).map(|k| (Value(first + k), format!("b{first}[{k}]"))));
                self.line(format!("cx b{first}[{}];{assignments}", inputs.len()));
                format!("{}(b{first});", butterfly_name(self.program, *butterfly))
            }
            Statement::Declare(Value(number)) => {
                // As two scalars, so that no compiler keeps one part in a register for the other's sake.
                self.composed.insert(Value(*number), format!("make(v{number}x, v{number}y)"));
                format!("part v{number}x = 0, v{number}y = 0;")
            }
            Statement::Assign { to, from } => {
                format!("v{}{} = {};", to.of.0, if to.imaginary { 'y' } else { 'x' }, self.part(*from))
            }
            Statement::Store(access, value)
                if self.program.trails()
                    && matches!(access.port, Port::Input | Port::Output | Port::Scratch(_)) =>
            {
                return self.store(access, &format!("if_sound({})", self.value(*value)));
            }
            Statement::Store(access, value) => return self.store(access, &self.value(*value)),
            Statement::When(condition, body) => {
                let condition = self.condition(*condition);
                self.line(format!("if ({condition}) {{"));
                self.block(body);
                "}".into()
            }
            Statement::Repeat(count, body) => {
                self.line("#pragma unroll 1".into());
                self.line(format!("for (uint iteration = 0; iteration < {count}u; ++iteration) {{"));
                self.block(body);
                "}".into()
            }
            Statement::Barrier { global: false } => "barrier(CLK_LOCAL_MEM_FENCE);".into(),
            Statement::Barrier { global: true } => {
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into()
            }
            Statement::IssueLoads => r#"asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");"#.into(),
            Statement::Prefetch(access, level) => return self.prefetch(access, *level),
            Statement::TakeTicket { tickets } => format!("take_ticket({});", self.index(*tickets)),
            Statement::Await { counter, signals, waiters, guard, .. } => {
                let (guard, counter) = (self.condition(*guard), self.pointer("counters", *counter));
                format!("await({guard}, {counter}, {signals}u, {waiters}u);")
            }
            Statement::Signal { counter, guard, .. } => {
                let (guard, counter) = (self.condition(*guard), self.pointer("counters", *counter));
                format!("signal({guard}, {counter});")
            }
        };
        self.line(line);
    }

    pub fn value(&self, value: Value) -> String {
        match self.composed.get(&value) {
            Some(name) => name.clone(),
            None if value == NOTHING => "zero".into(),
            None => format!("v{}", value.0),
        }
    }

    fn part(&self, part: Part) -> String {
        if part.of == NOTHING {
            return "0".into();
        }
        format!(
            "{}{}.{}",
            if part.negated { "-" } else { "" },
            self.value(part.of),
            if part.imaginary { 'y' } else { 'x' }
        )
    }

    fn expression(&mut self, expression: &Expression) -> String {
        let call = |name: &str, a, b| format!("{name}({}, {})", self.value(a), self.value(b));
        match *expression {
            Expression::Load(ref access) => self.load(access),
            Expression::Add(a, b) => call("add", a, b),
            Expression::Subtract(a, b) => call("subtract", a, b),
            Expression::Multiply(a, b) => call("multiply", a, b),
            Expression::Nudge(a, b) => call("nudge", a, b),
            Expression::Parts(re, im) => format!("make({}, {})", self.part(re), self.part(im)),
            Expression::PowerOfTwo(a, power) => format!("times({}, {:?}f)", self.value(a), 2f32.powi(power)),
            Expression::Times(a, bits) => {
                format!("times({}, {})", self.value(a), literal(f64::from_bits(bits), self.problem.precision))
            }
            Expression::Weigh(a, b) => {
                format!("make({0}.x * {1}.x, {0}.y * {1}.y)", self.value(a), self.value(b))
            }
            Expression::Measure(a, Measure::Magnitude) => format!("magnitude_of({})", self.value(a)),
            Expression::Measure(a, Measure::Power) => format!("power_of({})", self.value(a)),
            Expression::Measure(a, Measure::Decibels { floor }) => {
                format!("decibels_of({}, {})", self.value(a), literal(floor, self.problem.precision))
            }
            Expression::Scale(a) => format!("times({}, scale)", self.value(a)),
            Expression::Orient(a) => format!("make({0}.x, {0}.y * orientation)", self.value(a)),
            Expression::CrossPower(ref factors) => {
                let exponents = factors.iter().map(|&[a, b]| call("exponent_of_product", a, b));
                let largest = exponents.reduce(|a, b| format!("max({a}, {b})")).expect("there is a product");
                let top = format!("top{}", self.names_used);
                let products = factors
                    .iter()
                    .map(|&[a, b]| format!("product_below({top}, {}, {})", self.value(a), self.value(b)));
                let sum = products.reduce(|a, b| format!("add({a}, {b})")).expect("there is a product");
                self.names_used += 1;
                self.line(format!("const whole {top} = {largest};"));
                format!("unit({sum})")
            }
            Expression::Select(ref lanes, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                if lanes.iter().all(|&lane| lane == lanes[0]) {
                    return format!("{} ? {a} : {b}", self.condition(lanes[0]));
                }
                let masks: Vec<_> =
                    lanes.iter().map(|&lane| format!("lane_mask({})", self.condition(lane))).collect();
                format!("blend((mask)({}), {a}, {b})", masks.join(", "))
            }
            Expression::Function { place, value, ref bin, transform, guard } => {
                let bin: Vec<_> = bin.iter().map(|&coordinate| self.index(coordinate)).collect();
                let buffers =
                    self.problem.function_at(place).into_iter().flat_map(|function| 0..function.buffers);
                let buffers: String =
                    buffers.map(|buffer| format!(", {}", function_buffer(place, buffer).1)).collect();
                let (value, transform) = (self.value(value), self.index(transform));
                let name = place
                    .map_or("user_spectrum", |role| role.pick("clfftx_user_input", "clfftx_user_output"));
                let call = format!("{name}({value}, {}, {transform}{buffers})", bin.join(", "));
                if guard == ALWAYS {
                    call
                } else {
                    format!("{} ? {call} : zero", self.condition(guard))
                }
            }
        }
    }
}

fn literal(value: f64, precision: Precision) -> String {
    match precision {
        Precision::Single => format!("{:?}f", value as f32).replace("inff", "INFINITY"),
        Precision::Double => format!("{value:?}").replace("inf", "INFINITY"),
    }
}

fn butterfly_name(program: &Program, number: usize) -> String {
    let butterfly = &program.butterflies[number];
    format!("clfftx_{}dft{}_{number}", if butterfly.inverse { "i" } else { "" }, butterfly.radix())
}

pub(super) fn butterflies(program: &Program, precision: Precision) -> String {
    let functions = program.butterflies.iter().enumerate();
    functions
        .map(|(number, butterfly)| butterfly_function(&butterfly_name(program, number), butterfly, precision))
        .collect()
}

fn butterfly_function(name: &str, butterfly: &Butterfly, precision: Precision) -> String {
    let literal = |value| literal(value, precision);
    let mut text = format!("FUNCTION void {name}(cx *v) {{\n");
    for j in 0..butterfly.radix() {
        text += &format!("    const part r{} = v[{j}].x, r{} = v[{j}].y;\n", 2 * j, 2 * j + 1);
    }
    for (register, operation) in (2 * butterfly.radix()..).zip(&butterfly.operations) {
        let value = match *operation {
            Operation::Add(a, b) => format!("r{a} + r{b}"),
            Operation::Subtract(a, b) => format!("r{a} - r{b}"),
            Operation::MultiplyAdd(a, factor, b) => format!("madd(r{a}, {}, r{b})", literal(factor)),
        };
        text += &format!("    const part r{register} = {value};\n");
    }
    let term = |scalar: Option<Term>| match scalar.map(|term| (term.register, term.factor.high)) {
        None => "0".into(),
        Some((register, 1.0)) => format!("r{register}"),
        Some((register, -1.0)) => format!("-r{register}"),
        Some((register, factor)) => format!("r{register} * {}", literal(factor)),
    };
    for (k, &[re, im]) in butterfly.outputs.iter().enumerate() {
        text += &format!("    v[{k}] = make({}, {});\n", term(re), term(im));
    }
    text + "}\n\n"
}
