//! Appends statements to a program, folding zeros and reusing what is already computed.

use super::index::{Condition, Indices, Int, ALWAYS, NEVER, ZERO};
use super::{Access, Element, Expression, Part, Port, Program, Statement, Value, NOTHING};
use crate::math::butterfly::{Butterfly, Known};
use crate::problem::{Measure, Precision, Role};
use std::collections::HashMap;

pub struct Builder {
    pub indices: Indices,
    lanes: u64,
    precision: Precision,
    butterflies: Vec<Butterfly>,
    known: Vec<Known>,
    /// The open blocks, outermost first.
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    statements: Vec<Statement>,
    computed: HashMap<Expression, Value>,
}

impl Builder {
    pub fn new(lanes: u64, precision: Precision) -> Self {
        let blocks = vec![Block::default()];
        Self {
            indices: Indices::default(),
            lanes,
            precision,
            butterflies: vec![],
            known: vec![Known::Zero],
            blocks,
        }
    }

    pub fn finish(mut self, group_size: u64, tile_cells: u64, zero_bin_cells: u64) -> Program {
        let body = self.close();
        let Self { indices, lanes, butterflies, .. } = self;
        Program {
            group_size,
            lanes,
            register_limit: None,
            is_undemanding: false,
            tile_cells,
            zero_bin_cells,
            spare_local_bytes: 0,
            indices,
            butterflies,
            body,
        }
    }

    fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a block is open")
    }

    pub fn emit(&mut self, statement: Statement) {
        if matches!(statement, Statement::Barrier { .. } | Statement::Await { .. } | Statement::Signal { .. })
        {
            // Loading a constant again is cheaper than holding it in a register through a whole round.
            self.block().computed.clear();
        }
        self.block().statements.push(statement);
    }

    pub fn open(&mut self) {
        self.blocks.push(Block::default());
    }

    pub fn close(&mut self) -> Vec<Statement> {
        self.blocks.pop().expect("a block is open").statements
    }

    /// Ends the open block, which runs where `condition` holds.
    pub fn close_when(&mut self, condition: Condition) {
        let body = self.close();
        match (condition, self.block().statements.last_mut()) {
            (NEVER, _) => {}
            (ALWAYS, _) => self.block().statements.extend(body),
            (_, Some(Statement::When(previous, statements))) if *previous == condition => {
                statements.extend(body)
            }
            _ => self.emit(Statement::When(condition, body)),
        }
    }

    fn define(&mut self, expression: Expression, known: Known) -> Value {
        if known == Known::Zero {
            return NOTHING;
        }
        if let Some(&value) = self.blocks.iter().find_map(|block| block.computed.get(&expression)) {
            return value;
        }
        let value = Value(self.known.len());
        self.known.push(known);
        if !matches!(&expression, Expression::Load(access) if !matches!(access.port, Port::Table(_) | Port::Filter | Port::Taper(..)))
        {
            self.block().computed.insert(expression.clone(), value);
        }
        self.emit(Statement::Let(value, expression));
        value
    }

    /// A value for `Statement::Declare`.
    pub fn variable(&mut self) -> Value {
        self.known.push(Known::Complex);
        Value(self.known.len() - 1)
    }

    fn known(&self, value: Value) -> Known {
        self.known[value.0]
    }

    pub fn access(&mut self, port: Port, element: Element, at: Int, guard: Condition) -> Access {
        let lanes = if self.lanes == 1 || matches!(port, Port::Tile | Port::ZeroBins) {
            vec![(at, guard)]
        } else {
            let indices = &mut self.indices;
            (0..self.lanes)
                .map(|lane| (indices.at_lane(at, lane), indices.condition_at_lane(guard, lane)))
                .collect()
        };
        Access { port, element, lanes, hinted: false, slice: ZERO }
    }

    pub fn load(&mut self, access: Access) -> Value {
        let known = match access.element {
            _ if access.lanes.iter().all(|lane| lane.1 == NEVER) => Known::Zero,
            Element::Real => Known::Real,
            _ => Known::Complex,
        };
        self.define(Expression::Load(access), known)
    }

    /// Puts the load right after the last one from its port, ahead of the arithmetic on that, so that they are
    /// under way together.
    pub fn load_early(&mut self, access: Access) -> Value {
        let port = access.port;
        let value = self.load(access);
        if let (true, [earlier @ .., _]) = (value != NOTHING, self.block().statements.as_slice()) {
            let may_pass = |statement: &Statement| match statement {
                Statement::Let(_, Expression::Load(other)) => other.port != port,
                other => matches!(other, Statement::Let(..)),
            };
            let place = earlier.iter().rposition(|statement| !may_pass(statement)).map_or(0, |last| last + 1);
            self.block().statements[place..].rotate_right(1);
        }
        value
    }

    pub fn measure(&mut self, value: Value, measure: Measure) -> Value {
        self.define(Expression::Measure(value, measure), Known::Real)
    }

    pub fn store(&mut self, access: Access, value: Value) {
        if access.lanes.iter().any(|lane| lane.1 != NEVER) {
            self.emit(Statement::Store(access, value));
        }
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (NOTHING, other) | (other, NOTHING) => other,
            _ => self.define(Expression::Add(a, b), self.known(a).max(self.known(b))),
        }
    }

    /// In pairs, which loses the fewest digits.
    pub fn add_all(&mut self, mut terms: Vec<Value>) -> Value {
        while terms.len() > 1 {
            terms = terms.chunks(2).map(|pair| pair.iter().fold(NOTHING, |a, &b| self.add(a, b))).collect();
        }
        terms.pop().unwrap_or(NOTHING)
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        if b == NOTHING {
            return a;
        }
        self.define(Expression::Subtract(a, b), self.known(a).max(self.known(b)))
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        if a == NOTHING || b == NOTHING {
            return NOTHING;
        }
        self.define(Expression::Multiply(a, b), self.known(a).max(self.known(b)))
    }

    pub fn cross_power(&mut self, mut factors: Vec<[Value; 2]>) -> Value {
        factors.retain(|pair| !pair.contains(&NOTHING));
        let known = factors.as_flattened().iter().map(|&value| self.known(value)).max();
        self.define(Expression::CrossPower(factors), known.unwrap_or(Known::Zero))
    }

    pub fn nudge(&mut self, a: Value, b: Value) -> Value {
        self.define(Expression::Nudge(a, b), Known::Complex)
    }

    pub fn parts(&mut self, re: Part, im: Part) -> Value {
        let is_zero =
            |part: Part| self.known(part.of) < if part.imaginary { Known::Complex } else { Known::Real };
        match (is_zero(re), is_zero(im)) {
            (true, true) => NOTHING,
            (false, true) if re == Part::re(re.of) && self.known(re.of) == Known::Real => re.of,
            (false, true) => self.define(Expression::Parts(re, Part::re(NOTHING)), Known::Real),
            _ => self.define(Expression::Parts(re, im), Known::Complex),
        }
    }

    pub fn real_part(&mut self, value: Value) -> Value {
        self.parts(Part::re(value), Part::re(NOTHING))
    }

    pub fn conjugate(&mut self, value: Value) -> Value {
        self.parts(Part::re(value), Part::im(value).negated())
    }

    pub fn conjugate_if(&mut self, is_wanted: bool, value: Value) -> Value {
        if is_wanted {
            self.conjugate(value)
        } else {
            value
        }
    }

    /// An operation that keeps zeros zero and reals real.
    pub fn map(&mut self, value: Value, operation: impl FnOnce(Value) -> Expression) -> Value {
        self.define(operation(value), self.known(value))
    }

    pub fn times_power_of_two(&mut self, value: Value, power: i32) -> Value {
        self.map(value, |value| Expression::PowerOfTwo(value, power))
    }

    /// `change(value)` where the condition holds, else `value`.
    pub fn change_where(
        &mut self,
        condition: Condition,
        value: Value,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        if condition == NEVER {
            return value;
        }
        let changed = change(self, value);
        if condition == ALWAYS || changed == value {
            return changed;
        }
        let lanes = (0..self.lanes).map(|lane| self.indices.condition_at_lane(condition, lane)).collect();
        self.define(Expression::Select(lanes, changed, value), self.known(changed).max(self.known(value)))
    }

    pub fn call_function(
        &mut self,
        place: Option<Role>,
        value: Value,
        bin: Vec<Int>,
        transform: Int,
        guard: Condition,
    ) -> Value {
        let known = if guard == NEVER { Known::Zero } else { Known::Complex };
        self.define(Expression::Function { place, value, bin, transform, guard }, known)
    }

    pub fn butterfly(&mut self, inputs: Vec<Value>, inverse: bool) -> Vec<Value> {
        let known: Vec<Known> = inputs.iter().map(|&input| self.known(input)).collect();
        let existing = self.butterflies.iter().position(|b| b.inputs == known && b.inverse == inverse);
        let butterfly = existing.unwrap_or_else(|| {
            self.butterflies.push(Butterfly::new(known, inverse, self.precision == Precision::Single));
            self.butterflies.len() - 1
        });
        let outputs = self.known.len()..self.known.len() + inputs.len();
        self.known.resize(outputs.end, Known::Complex);
        self.emit(Statement::Butterfly { butterfly, inputs, first_output: Value(outputs.start) });
        outputs.map(Value).collect()
    }
}
