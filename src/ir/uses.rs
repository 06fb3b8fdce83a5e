//! What a program takes from outside its body, so that a back end declares exactly that.

use super::index::{Atom, AtomId, Condition, Indices, Int, Test, Variable, NEVER};
use super::{Access, Element, Expression, Port, Program, Statement};
use crate::problem::Role;
use std::collections::HashSet;

#[derive(Default)]
pub struct Uses {
    pub ports: HashSet<Port>,
    /// Those that are accessed as reals, and those where one lane moves two neighbouring reals at once.
    pub real_ports: HashSet<Port>,
    pub paired_ports: HashSet<Port>,
    pub variables: HashSet<Variable>,
    pub scale: bool,
    pub sign: bool,
    /// The places of the user's functions.
    pub functions: HashSet<Option<Role>>,
    /// Atoms share their operands, so each is visited once.
    visited: HashSet<AtomId>,
}

impl Uses {
    pub fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        uses.statements(&program.body, &program.indices);
        uses
    }

    fn statements(&mut self, statements: &[Statement], indices: &Indices) {
        for statement in statements {
            match *statement {
                Statement::Let(_, ref expression) => self.expression(expression, indices),
                Statement::Store(ref access, _) | Statement::Prefetch(ref access, _) => {
                    self.access(access, indices)
                }
                Statement::When(condition, ref body) => {
                    self.condition(condition, indices);
                    self.statements(body, indices);
                }
                Statement::Repeat(_, ref body) => self.statements(body, indices),
                Statement::TakeTicket { tickets } => self.integer(tickets, indices),
                Statement::Await { counter, guard, .. } | Statement::Signal { counter, guard, .. } => {
                    self.integer(counter, indices);
                    self.condition(guard, indices);
                }
                Statement::Comment(_)
                | Statement::Declare(_)
                | Statement::Assign { .. }
                | Statement::Butterfly { .. }
                | Statement::Barrier { .. }
                | Statement::IssueLoads => {}
            }
        }
    }

    fn expression(&mut self, expression: &Expression, indices: &Indices) {
        match *expression {
            Expression::Load(ref access) => self.access(access, indices),
            Expression::Scale(_) => self.scale = true,
            Expression::Orient(_) => self.sign = true,
            Expression::Select(ref lanes, ..) => lanes.iter().for_each(|&lane| self.condition(lane, indices)),
            Expression::Function { place, ref bin, transform, guard, .. } => {
                self.functions.insert(place);
                bin.iter().chain([&transform]).for_each(|&x| self.integer(x, indices));
                self.condition(guard, indices);
            }
            Expression::Add(..)
            | Expression::Subtract(..)
            | Expression::Multiply(..)
            | Expression::Nudge(..)
            | Expression::Parts(..)
            | Expression::Times(..)
            | Expression::Weigh(..)
            | Expression::Measure(..)
            | Expression::PowerOfTwo(..)
            | Expression::CrossPower(_) => {}
        }
    }

    fn access(&mut self, access: &Access, indices: &Indices) {
        self.ports.insert(access.port);
        if access.element != Element::Complex {
            self.real_ports.insert(access.port);
        }
        if access.element == Element::RealPair && !access.is_one_vector(indices) {
            self.paired_ports.insert(access.port);
        }
        for &(index, guard) in access.lanes.iter().filter(|lane| lane.1 != NEVER) {
            self.integer(index, indices);
            self.condition(guard, indices);
        }
    }

    fn integer(&mut self, x: Int, indices: &Indices) {
        for &(id, _) in &indices.sum_of(x).terms {
            if self.visited.insert(id) {
                self.atom(indices.atom_of(id), indices);
            }
        }
    }

    fn atom(&mut self, atom: Atom, indices: &Indices) {
        match atom {
            Atom::Variable(variable, _) => self.variables.extend([variable]),
            Atom::Quotient(x, _) | Atom::Remainder(x, _) => self.integer(x, indices),
            Atom::Product(a, b) | Atom::Ratio(a, b) | Atom::Minimum(a, b) => {
                [a, b].into_iter().for_each(|x| self.integer(x, indices));
            }
            Atom::Choice(condition, a, b) => {
                self.condition(condition, indices);
                [a, b].into_iter().for_each(|x| self.integer(x, indices));
            }
            Atom::Lookup { table, at, .. } => {
                self.ports.insert(Port::Table(table));
                self.integer(at, indices);
            }
        }
    }

    fn condition(&mut self, condition: Condition, indices: &Indices) {
        match indices.test_of(condition) {
            Test::Constant(_) => {}
            Test::Negative(x) | Test::Zero(x) => self.integer(x, indices),
            Test::Not(inner) => self.condition(inner, indices),
            Test::And(a, b) => [a, b].into_iter().for_each(|each| self.condition(each, indices)),
        }
    }
}
