//! Prints symbolic integers. Each is computed where it is first needed, in 32 bits unless it can pass them.

use super::statements::Printer;
use crate::ir::index::{Atom, AtomId, Condition, Int, Range, Sum, Test, Variable};

impl Printer<'_> {
    fn is_long(&self, range: Range) -> bool {
        range.needs_64_bits(self.wide)
    }

    fn index_type(&self, range: Range) -> &'static str {
        if self.is_long(range) {
            "ulong"
        } else {
            "uint"
        }
    }

    fn named(&mut self, kind: &str, text: String) -> String {
        if let Some(name) = self.scopes.iter().find_map(|scope| scope.get(&text)) {
            return name.clone();
        }
        self.names_used += 1;
        let name = format!("i{}", self.names_used);
        self.line(format!("const {kind} {name} = {text};"));
        self.scopes.last_mut().expect("a scope is open").insert(text, name.clone());
        name
    }

    fn atom(&mut self, id: AtomId) -> String {
        let indices = &self.program.indices;
        let kind = self.index_type(indices.atom_range(id));
        let text = match indices.atom_of(id) {
            Atom::Variable(variable, _) => return self.variable(variable),
            Atom::Quotient(x, divisor) => format!("{} / {}", self.index(x), literal(divisor)),
            Atom::Remainder(x, divisor) => format!("{} % {}", self.index(x), literal(divisor)),
            Atom::Product(a, b) => format!("({kind}){} * {}", self.index(a), self.index(b)),
            Atom::Ratio(a, b) => format!("{} / {}", self.index(a), self.index(b)),
            Atom::Minimum(a, b) => {
                let (a, b) = (self.index(a), self.index(b));
                format!("{a} < {b} ? {a} : {b}")
            }
            Atom::Choice(condition, a, b) => {
                format!("{} ? {} : {}", self.condition(condition), self.index(a), self.index(b))
            }
            Atom::Lookup { table, at, .. } => format!("*({})", self.pointer(&format!("table{table}"), at)),
        };
        self.named(kind, text)
    }

    fn variable(&mut self, variable: Variable) -> String {
        let kind = if self.wide { "ulong" } else { "uint" };
        match variable {
            Variable::WorkItem => "item".into(),
            Variable::Iteration => "iteration".into(),
            Variable::Ticket => format!("({kind})ticket"),
            Variable::Group => format!("({kind})get_group_id(0)"),
            Variable::FirstBatch => format!("({kind})first_batch"),
            Variable::BatchCount => format!("({kind})batch_count"),
            Variable::Lane => unreachable!("accesses are spelled out lane by lane"),
        }
    }

    /// Unsigned arithmetic wraps, so only the total has to fit its type.
    fn sum(&mut self, sum: &Sum) -> String {
        let range = self.program.indices.range_of(sum);
        let is_long = self.is_long(range);
        let number = |value: i64| {
            if is_long {
                format!("{}ul", value.unsigned_abs())
            } else {
                format!("{}u", value.unsigned_abs() as u32)
            }
        };
        let mut parts: Vec<(bool, String)> = (sum.terms.iter())
            .map(|&(id, factor)| {
                let atom = self.atom(id);
                let text = match factor.abs() {
                    1 if is_long && !self.is_long(self.program.indices.atom_range(id)) => {
                        format!("(ulong){atom}")
                    }
                    1 => atom,
                    _ => format!("{atom} * {}", number(factor)),
                };
                (factor < 0, text)
            })
            .collect();
        if sum.constant != 0 || parts.iter().all(|part| part.0) {
            parts.push((sum.constant < 0, number(sum.constant)));
        }
        parts.sort_by_key(|part| part.0);
        if let [(false, only)] = parts.as_slice() {
            if !only.contains(' ') {
                return only.clone();
            }
        }
        let text: String =
            parts.iter().map(|(minus, text)| format!(" {} {text}", if *minus { '-' } else { '+' })).collect();
        self.named(self.index_type(range), text.trim_start_matches([' ', '+']).into())
    }

    pub(super) fn index(&mut self, x: Int) -> String {
        self.sum(self.program.indices.sum_of(x))
    }

    pub(super) fn pointer(&mut self, base: &str, x: Int) -> String {
        if let Some(pointer) = self.pointer_in_segments(base, x) {
            return pointer;
        }
        match self.program.indices.varying_and_fixed(x) {
            (varying, 0) => format!("{base} + {}", self.sum(&varying)),
            (varying, fixed) => format!("{base} + {} + {fixed}", self.sum(&varying)),
        }
    }

    fn comparison(&mut self, x: Int, operator: &str) -> String {
        let [left, right] = self.program.indices.sum_of(x).sides().map(|side| self.sum(&side));
        format!("{left} {operator} {right}")
    }

    pub(super) fn condition(&mut self, condition: Condition) -> String {
        let test_of = |condition| self.program.indices.test_of(condition);
        match test_of(condition) {
            Test::Constant(value) => value.to_string(),
            Test::Negative(x) => self.comparison(x, "<"),
            Test::Zero(x) => self.comparison(x, "=="),
            Test::And(a, b) => format!("{} && {}", self.condition(a), self.condition(b)),
            Test::Not(inner) => match test_of(inner) {
                Test::Negative(x) => self.comparison(x, ">="),
                Test::Zero(x) => self.comparison(x, "!="),
                _ => format!("!({})", self.condition(inner)),
            },
        }
    }
}

fn literal(value: u64) -> String {
    format!("{value}{}", if value > u32::MAX.into() { "ul" } else { "u" })
}
