//! Integers and conditions in PTX. A register's name tells its type.

use super::assembler::Assembler;
use crate::ir::index::{Atom, AtomId, Condition, Int, Range, Sum, Test, Variable};
use crate::ir::Port;

/// Registers that statements assign, outside the numbered ones.
pub const ITERATION: &str = "%u32_iteration";

pub fn kind_of(register: &str) -> &'static str {
    if register.starts_with("%u64") {
        "u64"
    } else {
        "u32"
    }
}

/// A factor and a shift that divide exactly within 32 bits, which the compiler cannot find without the range.
fn reciprocal(range: Range, divisor: u64) -> Option<(u64, u32)> {
    let high = u64::from(u32::try_from(range.high?).ok().filter(|_| range.low >= Some(0))?);
    let mut candidates = (1..32).map(|shift| ((1u64 << shift).div_ceil(divisor), shift));
    let exact = candidates
        .find(|&(factor, shift)| (factor * divisor - (1 << shift)).saturating_mul(high) < 1 << shift);
    exact.filter(|(factor, _)| factor * high <= u32::MAX.into())
}

impl Assembler<'_> {
    fn kind(&self, range: Range) -> &'static str {
        if range.needs_64_bits(self.wide) {
            "u64"
        } else {
            "u32"
        }
    }

    pub(super) fn convert(&mut self, register: String, kind: &str) -> String {
        match kind_of(&register) {
            own if own == kind => register,
            own => self.compute(kind, &format!("cvt.{kind}.{own}"), &[&register]),
        }
    }

    /// An operation on two integers, in the wider of their types and `least`.
    fn binary(&mut self, operation: &str, operands: [String; 2], least: &'static str) -> String {
        let kind = operands.iter().map(|operand| kind_of(operand)).fold(least, Ord::max);
        let [a, b] = operands.map(|operand| self.convert(operand, kind));
        self.compute(
            if operation.starts_with("setp") { "pred" } else { kind },
            &format!("{operation}.{kind}"),
            &[&a, &b],
        )
    }

    /// The quotient and the remainder.
    fn divide(&mut self, x: Int, divisor: u64) -> [String; 2] {
        let range = self.program.indices.range(x);
        let x = self.index(x);
        let x = if divisor > u32::MAX.into() { self.convert(x, "u64") } else { x };
        let (kind, bits) = (kind_of(&x), &kind_of(&x)[1..]);
        if divisor.is_power_of_two() {
            let quotient = self.compute(kind, &format!("shr.{kind}"), &[&x, &divisor.ilog2().to_string()]);
            return [
                quotient,
                self.compute(kind, &format!("and.b{bits}"), &[&x, &(divisor - 1).to_string()]),
            ];
        }
        let quotient = match reciprocal(range, divisor).filter(|_| kind == "u32") {
            Some((factor, shift)) => {
                let scaled = self.compute(kind, "mul.lo.u32", &[&x, &factor.to_string()]);
                self.compute(kind, "shr.u32", &[&scaled, &shift.to_string()])
            }
            None => self.compute(kind, &format!("div.{kind}"), &[&x, &divisor.to_string()]),
        };
        let remainder =
            self.compute(kind, &format!("mad.lo.s{bits}"), &[&quotient, &format!("-{divisor}"), &x]);
        [quotient, remainder]
    }

    fn atom(&mut self, id: AtomId) -> String {
        let indices = &self.program.indices;
        let kind = self.kind(indices.atom_range(id));
        let both = |this: &mut Self, operation, a, b| {
            let operands = [this.index(a), this.index(b)];
            this.binary(operation, operands, kind)
        };
        let value = match indices.atom_of(id) {
            Atom::Variable(Variable::Iteration, _) => ITERATION.into(),
            Atom::Variable(variable, _) => self.variable(variable, kind),
            Atom::Quotient(x, divisor) => self.divide(x, divisor)[0].clone(),
            Atom::Remainder(x, divisor) => self.divide(x, divisor)[1].clone(),
            Atom::Product(a, b) => both(self, "mul.lo", a, b),
            Atom::Ratio(a, b) => both(self, "div", a, b),
            Atom::Minimum(a, b) => both(self, "min", a, b),
            Atom::Choice(condition, a, b) => {
                let [a, b] = [a, b].map(|x| {
                    let x = self.index(x);
                    self.convert(x, kind)
                });
                let condition = self.condition(condition);
                self.compute(kind, &format!("selp.{kind}"), &[&a, &b, &condition])
            }
            Atom::Lookup { table, at, .. } => {
                let address = self.address(Port::Table(table), 0, at, 4).text(0);
                self.compute("u32", "ld.global.nc.u32", &[&address])
            }
        };
        self.convert(value, kind)
    }

    /// Arithmetic wraps, so only the total has to fit its type. The constant comes last, so that sums which
    /// differ only in it share the rest.
    pub(super) fn sum(&mut self, sum: &Sum) -> String {
        let kind = self.kind(self.program.indices.range_of(sum));
        let signed = kind.replace('u', "s");
        let number = |value: i64| if kind == "u32" { i64::from(value as i32) } else { value }.to_string();
        let mut total: Option<String> = None;
        for &(id, factor) in &sum.terms {
            let atom = self.atom(id);
            let atom = self.convert(atom, kind);
            total = Some(match (total, factor) {
                (None, 1) => atom,
                (None, _) => self.compute(kind, &format!("mul.lo.{signed}"), &[&atom, &number(factor)]),
                (Some(total), _) => {
                    self.compute(kind, &format!("mad.lo.{signed}"), &[&atom, &number(factor), &total])
                }
            });
        }
        match (total, sum.constant) {
            (Some(total), 0) => total,
            (Some(total), constant) => {
                self.compute(kind, &format!("add.{signed}"), &[&total, &number(constant)])
            }
            (None, constant) => self.compute(kind, &format!("mov.{signed}"), &[&number(constant)]),
        }
    }

    pub(super) fn index(&mut self, x: Int) -> String {
        self.sum(self.program.indices.sum_of(x))
    }

    pub(super) fn condition(&mut self, condition: Condition) -> String {
        let test = self.program.indices.test_of(condition);
        let mut compare = |operation, x| {
            let sides = self.program.indices.sum_of(x).sides().map(|side| self.sum(&side));
            self.binary(operation, sides, "u32")
        };
        match test {
            Test::Constant(value) => self.compute("pred", "mov.pred", &[&u8::from(value).to_string()]),
            Test::Negative(x) => compare("setp.lt", x),
            Test::Zero(x) => compare("setp.eq", x),
            Test::Not(inner) => {
                let inner = self.condition(inner);
                self.compute("pred", "not.pred", &[&inner])
            }
            Test::And(a, b) => {
                let (a, b) = (self.condition(a), self.condition(b));
                self.compute("pred", "and.pred", &[&a, &b])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reciprocals_divide_every_number_in_range() {
        for (high, divisor) in
            [0, 1, 127, 1023, 5000, 32767].into_iter().flat_map(|high| (3..700).map(move |d| (high, d)))
        {
            let (factor, shift) =
                reciprocal(Range { low: Some(0), high: Some(high.into()) }, divisor).unwrap();
            assert!(
                (0..=high).all(|x: u32| u64::from((x * factor as u32) >> shift) == u64::from(x) / divisor)
            );
        }
        assert_eq!(reciprocal(Range { low: Some(0), high: Some(1 << 30) }, 7), None);
    }
}
