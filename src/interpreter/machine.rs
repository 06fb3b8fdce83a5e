//! Executes a schedule's launches, one work-group after another, with a group's work-items in step.

use super::counters::{Counters, Knowledge};
use super::reference::{element_function, measured, stored_extents, taper, user_function};
use super::store::{Stamp, Store};
use crate::ir::index::{Atom, AtomId, Condition, Int, Test, Variable};
use crate::ir::{Access, Element, Expression, Part, Port, Program, Statement, Value, NOTHING};
use crate::math::threads::Threads;
use crate::problem::{Layout, Problem, Role, Side};
use crate::schedule::{Launch, Schedule};
use rustfft::num_complex::Complex64;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub struct Machine<'a> {
    pub problem: &'a Problem,
    /// The input's and the output's planes, as indices into `stores`.
    pub planes: [[usize; 2]; 2],
    pub stores: Vec<Store>,
    pub filter: &'a [Complex64],
    pub scale: f64,
    pub sign: f64,
    pub output_readable: bool,
    /// Calls of the pre-callback and of the post-callback, which here only load and store.
    pub callback_calls: [usize; 2],
    pub energies: BTreeMap<u64, f64>,
    pub events: BTreeSet<Event>,
}

/// What a run really executed, where a plan's description cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    WaitForData,
    /// A wait for a place in the ring of scratch.
    WaitForRoom,
    CrossPower,
    CrossPowerOfZero,
    /// Of a callback with a barrier, by several work-items.
    CallInStep,
    ExchangeInPieces,
}

struct Group<'a, 'b> {
    machine: &'a mut Machine<'b>,
    program: &'a Program,
    launch: &'a Launch,
    tables: &'a [Vec<Complex64>],
    counters: &'a mut Counters,
    knowledge: Knowledge,
    /// The tile and the zero bins, for each lane.
    local: Vec<Store>,
    /// With the phase of buffers.
    now: Stamp,
    local_phase: usize,
    step: i64,
    atoms: HashMap<AtomId, Rc<Vec<i64>>>,
    /// Each value for every work-item and lane.
    values: Vec<Vec<Complex64>>,
}

impl Machine<'_> {
    pub fn run(&mut self, schedule: &Schedule, programs: &[Program]) {
        let (batch, real_bytes) = (self.problem.batch.count, self.problem.precision.bytes());
        let tables: Vec<_> =
            schedule.tables.iter().map(|table| table.values(Threads::ONE).unwrap()).collect();
        self.stores.push(Store::new(schedule.scratch_bytes(batch), real_bytes));
        for (number, launch) in schedule.launches(batch).iter().enumerate() {
            let (program, mut counters) = (&programs[launch.kernel], Counters::default());
            for group in 0..launch.groups as usize {
                let sizes = [program.tile_cells, program.zero_bin_cells].repeat(program.lanes as usize);
                let mut running = Group {
                    machine: self,
                    program,
                    launch,
                    tables: &tables,
                    counters: &mut counters,
                    knowledge: Knowledge::default(),
                    local: sizes.into_iter().map(|cells| Store::new(2 * cells, 1)).collect(),
                    now: Stamp { launch: number, group, phase: 0, item: None },
                    local_phase: 0,
                    step: 0,
                    atoms: HashMap::new(),
                    values: vec![],
                };
                running.block(&program.body, &(0..program.group_size as usize).collect::<Vec<_>>());
            }
            counters.finish(schedule.counter_bytes(batch) as i64 / 4);
        }
        self.stores.pop();
    }
}

impl Group<'_, '_> {
    fn for_items<T>(&self, each: impl FnMut(usize) -> T) -> Vec<T> {
        (0..self.program.group_size as usize).map(each).collect()
    }

    fn atom(&mut self, id: AtomId) -> Rc<Vec<i64>> {
        if let Some(known) = self.atoms.get(&id) {
            return known.clone();
        }
        let values = self.evaluate(self.program.indices.atom_of(id));
        self.atoms.insert(id, Rc::new(values));
        self.atoms[&id].clone()
    }

    fn combine(&mut self, a: Int, b: Int, operation: impl Fn(i64, i64) -> i64) -> Vec<i64> {
        self.int(a).into_iter().zip(self.int(b)).map(|(a, b)| operation(a, b)).collect()
    }

    fn evaluate(&mut self, atom: Atom) -> Vec<i64> {
        // Devices compute without a sign, so a negative operand must not go unnoticed.
        let unsigned = |x: i64| i64::from(x as u32);
        match atom {
            Atom::Variable(variable, _) => self.for_items(|item| match variable {
                Variable::WorkItem => item as i64,
                Variable::Group | Variable::Ticket => self.now.group as i64,
                Variable::Iteration => self.step,
                Variable::FirstBatch => self.launch.first_batch as i64,
                Variable::BatchCount => self.launch.batch_count as i64,
                Variable::Lane => unreachable!("accesses are spelled out lane by lane"),
            }),
            Atom::Quotient(x, divisor) => self.combine(x, x, |x, _| unsigned(x) / divisor as i64),
            Atom::Remainder(x, divisor) => self.combine(x, x, |x, _| unsigned(x) % divisor as i64),
            Atom::Product(a, b) => self.combine(a, b, i64::wrapping_mul),
            Atom::Ratio(a, b) => self.combine(a, b, |a, b| unsigned(a) / b),
            Atom::Minimum(a, b) => self.combine(a, b, |a, b| unsigned(a).min(b)),
            Atom::Choice(condition, a, b) => {
                let (holds, a, b) = (self.condition(condition), self.int(a), self.int(b));
                self.for_items(|item| unsigned(if holds[item] { a[item] } else { b[item] }))
            }
            Atom::Lookup { table, at, .. } => {
                self.int(at).into_iter().map(|at| self.tables[table][at as usize].re as i64).collect()
            }
        }
    }

    fn int(&mut self, x: Int) -> Vec<i64> {
        let sum = self.program.indices.sum_of(x);
        let mut totals = self.for_items(|_| sum.constant);
        for &(id, factor) in &sum.terms {
            let atom = self.atom(id);
            totals
                .iter_mut()
                .zip(atom.iter())
                .for_each(|(total, atom)| *total = total.wrapping_add(atom.wrapping_mul(factor)));
        }
        totals
    }

    fn condition(&mut self, condition: Condition) -> Vec<bool> {
        match self.program.indices.test_of(condition) {
            Test::Constant(value) => self.for_items(|_| value),
            Test::Negative(x) => self.int(x).into_iter().map(|x| x < 0).collect(),
            Test::Zero(x) => self.int(x).into_iter().map(|x| x == 0).collect(),
            Test::Not(inner) => self.condition(inner).into_iter().map(|holds| !holds).collect(),
            Test::And(a, b) => {
                self.condition(a).into_iter().zip(self.condition(b)).map(|(a, b)| a && b).collect()
            }
        }
    }

    fn get(&self, value: Value, slot: usize) -> Complex64 {
        if value == NOTHING {
            return Complex64::default();
        }
        self.values[value.0][slot]
    }

    fn part(&self, part: Part, slot: usize) -> f64 {
        let whole = self.get(part.of, slot);
        [whole.re, whole.im][usize::from(part.imaginary)] * if part.negated { -1.0 } else { 1.0 }
    }

    fn set(&mut self, value: Value, contents: Vec<Complex64>) {
        self.values.resize(self.values.len().max(value.0 + 1), vec![]);
        self.values[value.0] = contents;
    }

    fn slots(&self) -> usize {
        (self.program.group_size * self.program.lanes) as usize
    }

    fn local_barrier(&mut self, active: &[usize]) {
        assert_eq!(active.len() as u64, self.program.group_size, "every work-item reaches a barrier");
        self.local_phase += 1;
    }

    fn global_barrier(&mut self, active: &[usize]) {
        self.local_barrier(active);
        self.now.phase += 1;
    }

    fn block(&mut self, statements: &[Statement], active: &[usize]) {
        for statement in statements {
            match *statement {
                Statement::Comment(_) | Statement::IssueLoads => {}
                Statement::Let(value, ref expression) => {
                    let contents = self.expression(expression, active);
                    self.set(value, contents);
                }
                Statement::Butterfly { butterfly, ref inputs, first_output } => {
                    let mut outputs = vec![vec![Complex64::default(); self.slots()]; inputs.len()];
                    let lanes = self.program.lanes as usize;
                    for slot in active.iter().flat_map(|item| item * lanes..(item + 1) * lanes) {
                        let given: Vec<_> =
                            inputs.iter().map(|&input| self.get(input, slot)).map(|x| [x.re, x.im]).collect();
                        for (output, [re, im]) in
                            outputs.iter_mut().zip(self.program.butterflies[butterfly].evaluate(&given))
                        {
                            output[slot] = Complex64::new(re, im);
                        }
                    }
                    (first_output.0..)
                        .zip(outputs)
                        .for_each(|(value, contents)| self.set(Value(value), contents));
                }
                Statement::Declare(value) => self.set(value, vec![Complex64::default(); self.slots()]),
                Statement::Assign { to, from } => {
                    self.machine.events.insert(Event::ExchangeInPieces);
                    for &item in active {
                        let (real, whole) = (self.part(from, item), &mut self.values[to.of.0][item]);
                        *if to.imaginary { &mut whole.im } else { &mut whole.re } = real;
                    }
                }
                Statement::Store(ref access, value) => drop(self.access(access, Some(value), active)),
                Statement::When(condition, ref body) => {
                    let holds = self.condition(condition);
                    let chosen: Vec<usize> = active.iter().copied().filter(|&item| holds[item]).collect();
                    if !chosen.is_empty() {
                        self.block(body, &chosen);
                    }
                }
                Statement::Repeat(count, ref body) => {
                    for step in 0..count as i64 {
                        self.step = step;
                        self.atoms.clear();
                        self.block(body, active);
                    }
                }
                Statement::Prefetch(ref access, _) => {
                    let (indices, holds) = (self.int(access.lanes[0].0), self.condition(access.lanes[0].1));
                    let (store, side) = (self.machine.planes[0][0], &self.machine.problem.input);
                    for &item in active.iter().filter(|&&item| holds[item] && access.port == Port::Input) {
                        let at = u64::try_from(indices[item]).expect("no index is negative")
                            * side.element_bytes();
                        self.machine.stores[store].peek(at, side.scalar.bytes());
                    }
                }
                Statement::Barrier { global: false } => self.local_barrier(active),
                Statement::Barrier { global: true } => self.global_barrier(active),
                Statement::TakeTicket { tickets } => {
                    self.local_barrier(active);
                    assert_eq!(self.int(tickets)[0] as u64, self.launch.groups);
                }
                Statement::Await { counter, signals, waiters, guard, carries_data } => {
                    self.global_barrier(active);
                    if self.condition(guard)[0] {
                        let word = self.int(counter)[0];
                        self.counters.wait(word, signals, waiters, carries_data, &mut self.knowledge);
                        let event = if carries_data { Event::WaitForData } else { Event::WaitForRoom };
                        self.machine.events.insert(event);
                    }
                }
                Statement::Signal { counter, guard, carries_data } => {
                    self.global_barrier(active);
                    if self.condition(guard)[0] {
                        let (word, Stamp { group, phase, .. }) = (self.int(counter)[0], self.now);
                        self.counters.signal(word, group, phase, carries_data, &self.knowledge);
                    }
                }
            }
        }
    }

    fn sum_of_products(&self, factors: &[[Value; 2]], slot: usize) -> Complex64 {
        factors.iter().map(|&[a, b]| self.get(a, slot) * self.get(b, slot)).sum()
    }

    fn expression(&mut self, expression: &Expression, active: &[usize]) -> Vec<Complex64> {
        let lanes = self.program.lanes as usize;
        let (tests, numbers): (Vec<Condition>, Vec<Int>) = match expression {
            Expression::Load(access) => return self.access(access, None, active),
            Expression::Select(conditions, ..) => (conditions.clone(), vec![]),
            Expression::Function { bin, transform, guard, .. } => {
                (vec![*guard], bin.iter().chain([transform]).copied().collect())
            }
            _ => (vec![], vec![]),
        };
        if let Expression::CrossPower(factors) = expression {
            let is_zero = self.sum_of_products(factors, active[0] * lanes) == Complex64::default();
            self.machine.events.insert(if is_zero { Event::CrossPowerOfZero } else { Event::CrossPower });
        }
        let tests: Vec<_> = tests.into_iter().map(|test| self.condition(test)).collect();
        let numbers: Vec<_> = numbers.into_iter().map(|number| self.int(number)).collect();
        let each = (0..self.slots()).map(|slot| {
            let get = |value| self.get(value, slot);
            match *expression {
                Expression::Add(a, b) => get(a) + get(b),
                Expression::Subtract(a, b) => get(a) - get(b),
                Expression::Multiply(a, b) => get(a) * get(b),
                Expression::Nudge(a, b) => get(a) + get(a) * get(b),
                Expression::Parts(re, im) => Complex64::new(self.part(re, slot), self.part(im, slot)),
                Expression::PowerOfTwo(a, power) => get(a) * 2f64.powi(power),
                Expression::Times(a, bits) => get(a) * f64::from_bits(bits),
                Expression::Weigh(a, b) => Complex64::new(get(a).re * get(b).re, get(a).im * get(b).im),
                Expression::Measure(a, measure) => measured(get(a), measure),
                Expression::Scale(a) => get(a) * self.machine.scale,
                Expression::Orient(a) => Complex64::new(get(a).re, get(a).im * self.machine.sign),
                Expression::Select(_, a, b) => get(if tests[slot % lanes][slot / lanes] { a } else { b }),
                Expression::CrossPower(ref factors) => {
                    let sum = self.sum_of_products(factors, slot);
                    sum / sum.norm().max(f64::MIN_POSITIVE)
                }
                Expression::Function { place, value, .. }
                    if tests[0][slot] && active.binary_search(&slot).is_ok() =>
                {
                    self.call(
                        place,
                        get(value),
                        &numbers.iter().map(|number| number[slot] as u64).collect::<Vec<_>>(),
                    )
                }
                Expression::Function { .. } | Expression::Load(_) => Complex64::default(),
            }
        });
        each.collect()
    }

    /// A user's function may index its buffers by its arguments, so it gets only those of real elements.
    fn call(&self, place: Option<Role>, value: Complex64, numbers: &[u64]) -> Complex64 {
        let (problem, rank) = (self.machine.problem, numbers.len() - 1);
        let extents = stored_extents(problem, place.unwrap_or(Role::Output));
        assert!(numbers[rank] < extents[rank..].iter().product(), "the transform exists");
        let Some(role) = place else { return user_function(value, numbers) };
        assert!(numbers[..rank].iter().zip(&extents).all(|(at, extent)| at < extent), "the element exists");
        element_function(
            if problem.side(role).layout == Layout::Real { value.re.into() } else { value },
            numbers,
        )
    }

    /// Stores `stored`, or else loads.
    fn access(&mut self, access: &Access, stored: Option<Value>, active: &[usize]) -> Vec<Complex64> {
        let lanes = self.program.lanes as usize;
        let mut loaded = vec![Complex64::default(); self.slots()];
        for lane in 0..lanes {
            let (index, guard) = access.lanes[lane.min(access.lanes.len() - 1)];
            let (indices, holds) = (self.int(index), self.condition(guard));
            self.check_step(access.port, active.iter().filter(|&&item| holds[item]).count());
            for &item in active.iter().filter(|&&item| holds[item]) {
                let (slot, index) =
                    (item * lanes + lane, u64::try_from(indices[item]).expect("no index is negative"));
                loaded[slot] = match access.port {
                    Port::Table(table) => self.tables[table][index as usize],
                    Port::Taper(role, axis) => {
                        let is_pair = access.element == Element::RealPair;
                        let stored = self.machine.problem.axes[axis].placement(role).window.stored();
                        assert!(index + u64::from(is_pair) < stored && (!is_pair || index.is_multiple_of(2)));
                        Complex64::new(
                            taper(role, axis, index),
                            taper(role, axis, index + 1) * f64::from(is_pair),
                        )
                    }
                    Port::Energies => {
                        let energy = self.get(stored.expect("energies are only written"), slot);
                        assert!(self.machine.energies.insert(index, energy.re).is_none());
                        energy
                    }
                    Port::Filter => self.machine.filter[index as usize],
                    _ => self.touch(access, index, item, lane, stored.map(|value| self.get(value, slot))),
                };
            }
        }
        loaded
    }

    /// A callback with a barrier is called by the whole group or by none of it.
    fn check_step(&mut self, port: Port, callers: usize) {
        let [input, output, _] = self.machine.problem.user_codes();
        let code = match port {
            Port::Input => input,
            Port::Output => output,
            _ => None,
        };
        if code.is_some_and(|code| code.survey.synchronises) && callers > 0 {
            assert_eq!(
                callers as u64, self.program.group_size,
                "every work-item reaches a callback's barrier"
            );
            self.machine.events.extend((callers > 1).then_some(Event::CallInStep));
        }
    }

    fn touch(
        &mut self,
        access: &Access,
        index: u64,
        item: usize,
        lane: usize,
        stored: Option<Complex64>,
    ) -> Complex64 {
        let problem = self.machine.problem;
        let is_complex = access.element == Element::Complex;
        assert!(access.element != Element::RealPair || index.is_multiple_of(2), "pairs are aligned");
        let packed = |store, start, bytes| {
            [0, 1].map(|part| (store, start + (index * (1 + u64::from(is_complex)) + part) * bytes, bytes))
        };
        let mut buffer = |end: usize, side: &Side| {
            assert_eq!(is_complex, side.layout != Layout::Real);
            self.machine.callback_calls[end] += usize::from(side.callback.is_some());
            let (planes, bytes) = (self.machine.planes[end], side.scalar.bytes());
            match side.layout {
                Layout::Planar => planes.map(|plane| (plane, index * bytes, bytes)),
                _ => packed(planes[0], 0, bytes),
            }
        };
        let places = match access.port {
            Port::Input => buffer(0, &problem.input),
            Port::Output => buffer(1, &problem.output),
            Port::Scratch(region) => {
                packed(self.machine.stores.len() - 1, self.launch.regions[region], problem.precision.bytes())
            }
            port => packed(2 * lane + usize::from(port == Port::ZeroBins), 0, 1),
        };
        assert!(access.port != Port::Output || stored.is_some() || self.machine.output_readable);
        let (stores, phase) = if matches!(access.port, Port::Tile | Port::ZeroBins) {
            (&mut self.local, self.local_phase)
        } else {
            (&mut self.machine.stores, self.now.phase)
        };
        let now = Stamp { item: Some(item), phase, ..self.now };
        let known = |other: Stamp| self.counters.order(other.group, other.phase, &self.knowledge);
        let mut parts = stored.map_or([0.0; 2], |value| [value.re, value.im]);
        let count = if access.element == Element::Real { 1 } else { 2 };
        for (part, (store, at, bytes)) in parts.iter_mut().zip(places).take(count) {
            match stored {
                Some(_) => stores[store].write(at, bytes, *part, now, &known),
                None => *part = stores[store].read(at, bytes, now, &known),
            }
        }
        Complex64::new(parts[0], parts[1])
    }
}
