//! Symbolic integers and conditions for addresses.
//!
//! An integer is a constant plus multiples of atoms, and knows its range. Sums cancel, quotients and
//! remainders simplify, and decidable conditions disappear, so stages can describe indices naively and the
//! kernel still gets one base address with constant offsets.

use num_integer::gcd;
use std::collections::HashMap;
use std::hash::Hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AtomId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(usize);

pub const ALWAYS: Condition = Condition(0);
pub const NEVER: Condition = Condition(1);
pub const ZERO: Int = Int(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    WorkItem,
    Group,
    Ticket,
    Lane,
    /// Of the enclosing `Statement::Repeat`.
    Iteration,
    FirstBatch,
    BatchCount,
}

/// Atoms are never negative where their value is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// A variable, and its number of values if that is known.
    Variable(Variable, Option<u64>),
    Quotient(Int, u64),
    Remainder(Int, u64),
    Product(Int, Int),
    Ratio(Int, Int),
    Minimum(Int, Int),
    Choice(Condition, Int, Int),
    /// An entry, below `bound`, of a table of indices.
    Lookup {
        table: usize,
        at: Int,
        bound: u64,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    pub constant: i64,
    pub terms: Vec<(AtomId, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Constant(bool),
    Negative(Int),
    Zero(Int),
    Not(Condition),
    And(Condition, Condition),
}

/// Inclusive bounds. `None` is a bound that grows with the batch.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub low: Option<i128>,
    pub high: Option<i128>,
}

impl Range {
    /// `wide` tells whether what grows with the batch can pass 32 bits.
    pub fn needs_64_bits(self, wide: bool) -> bool {
        self.high.map_or(wide, |high| high > u32::MAX.into())
    }
}

impl Sum {
    /// The positive terms and the negative ones, which can be compared without a sign.
    pub fn sides(&self) -> [Self; 2] {
        [1, -1].map(|sign| {
            let terms = self.terms.iter().map(|&(id, factor)| (id, factor * sign)).filter(|term| term.1 > 0);
            Self { constant: (self.constant * sign).max(0), terms: terms.collect() }
        })
    }
}

#[derive(Debug)]
struct Interner<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    fn with(items: Vec<T>) -> Self {
        Self { numbers: items.iter().cloned().zip(0..).collect(), items }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

#[derive(Debug)]
pub struct Indices {
    sums: Interner<Sum>,
    atoms: Interner<Atom>,
    tests: Interner<Test>,
    atom_ranges: Vec<Range>,
    at_lanes: HashMap<(AtomId, u64), Int>,
}

impl Default for Indices {
    fn default() -> Self {
        Self {
            sums: Interner::with(vec![Sum::default()]),
            atoms: Interner::with(vec![]),
            tests: Interner::with(vec![Test::Constant(true), Test::Constant(false)]),
            atom_ranges: vec![],
            at_lanes: HashMap::new(),
        }
    }
}

impl Indices {
    pub fn sum_of(&self, x: Int) -> &Sum {
        &self.sums.items[x.0]
    }

    pub fn atom_of(&self, id: AtomId) -> Atom {
        self.atoms.items[id.0]
    }

    pub fn test_of(&self, condition: Condition) -> Test {
        self.tests.items[condition.0]
    }

    pub fn atom_range(&self, id: AtomId) -> Range {
        self.atom_ranges[id.0]
    }

    pub fn as_constant(&self, x: Int) -> Option<i64> {
        let sum = self.sum_of(x);
        sum.terms.is_empty().then_some(sum.constant)
    }

    pub fn range(&self, x: Int) -> Range {
        self.range_of(self.sum_of(x))
    }

    pub fn range_of(&self, sum: &Sum) -> Range {
        let start = Some(i128::from(sum.constant));
        sum.terms.iter().fold(Range { low: start, high: start }, |total, &(id, factor)| {
            let Range { low, high } = self.atom_range(id);
            let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
            let add = |a: Option<i128>, b: Option<i128>| a?.checked_add(b?.checked_mul(factor.into())?);
            Range { low: add(total.low, low), high: add(total.high, high) }
        })
    }

    /// Two parts of an index, neither negative. The second becomes an offset within the instruction.
    pub fn varying_and_fixed(&self, x: Int) -> (Sum, u64) {
        let (sum, fixed) = (self.sum_of(x), self.range(x).low.unwrap_or(0).max(0) as i64);
        (Sum { constant: sum.constant - fixed, terms: sum.terms.clone() }, fixed as u64)
    }

    fn lies_below(&self, x: Int, bound: u64) -> bool {
        let range = self.range(x);
        range.low.is_some_and(|low| low >= 0) && range.high.is_some_and(|high| high < bound.into())
    }

    pub fn intern(&mut self, mut sum: Sum) -> Int {
        sum.terms.sort_unstable_by_key(|term| term.0);
        sum.terms.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            kept.1 += if same { later.1 } else { 0 };
            same
        });
        sum.terms.retain(|term| term.1 != 0);
        // x % m + m * (x / m) is x: this undoes the split of an index into digits that lie densely.
        for (at, &(id, factor)) in sum.terms.iter().enumerate() {
            let Atom::Remainder(x, modulus) = self.atom_of(id) else { continue };
            let quotient = self.atoms.numbers.get(&Atom::Quotient(x, modulus)).map(|&id| AtomId(id));
            let wanted = quotient.zip(factor.checked_mul(modulus as i64));
            if let Some(partner) = sum.terms.iter().position(|&term| Some(term) == wanted) {
                (sum.terms[at].1, sum.terms[partner].1) = (0, 0);
                let rest = self.intern(sum);
                return self.linear(&[(rest, 1), (x, factor)], 0);
            }
        }
        Int(self.sums.number(sum))
    }

    fn atom(&mut self, atom: Atom) -> Int {
        let id = self.atoms.number(atom);
        if id == self.atom_ranges.len() {
            let high = |x| self.range(x).high;
            let high = match atom {
                Atom::Variable(_, count) => count.map(|count| i128::from(count) - 1),
                Atom::Quotient(x, divisor) => high(x).map(|high| high / i128::from(divisor)),
                Atom::Remainder(_, bound) | Atom::Lookup { bound, .. } => Some(i128::from(bound) - 1),
                Atom::Product(a, b) => high(a).zip(high(b)).and_then(|(a, b)| a.checked_mul(b)),
                Atom::Ratio(x, _) | Atom::Minimum(x, _) => high(x),
                Atom::Choice(_, a, b) => high(a).zip(high(b)).map(|(a, b)| a.max(b)),
            };
            self.atom_ranges.push(Range { low: Some(0), high });
        }
        self.intern(Sum { constant: 0, terms: vec![(AtomId(id), 1)] })
    }

    pub fn constant(&mut self, value: u64) -> Int {
        self.linear(&[], value as i64)
    }

    pub fn variable(&mut self, variable: Variable, count: Option<u64>) -> Int {
        if count == Some(1) {
            return ZERO;
        }
        self.atom(Atom::Variable(variable, count))
    }

    pub fn linear(&mut self, parts: &[(Int, i64)], constant: i64) -> Int {
        let mut total = Sum { constant, terms: Vec::new() };
        for &(x, factor) in parts {
            let sum = self.sum_of(x);
            total.constant += sum.constant * factor;
            total.terms.extend(sum.terms.iter().map(|&(id, own)| (id, own * factor)));
        }
        self.intern(total)
    }

    /// `total - x`.
    pub fn mirror(&mut self, total: u64, x: Int) -> Int {
        self.linear(&[(x, -1)], total as i64)
    }

    /// Writes x as unit * multiple + rest, where `rest` starts within the first unit.
    fn split(&mut self, x: Int, unit: u64) -> (Int, Int) {
        let unit = unit as i64;
        let sum = self.sum_of(x).clone();
        let (whole, terms): (Vec<_>, Vec<_>) = sum.terms.into_iter().partition(|term| term.1 % unit == 0);
        let rest = self.intern(Sum { constant: sum.constant, terms });
        let carried = self.range(rest).low.map_or(0, |low| low.div_euclid(unit.into()) as i64);
        let terms = whole.into_iter().map(|(id, factor)| (id, factor / unit)).collect();
        (self.intern(Sum { constant: carried, terms }), self.linear(&[(rest, 1)], -carried * unit))
    }

    /// The quotient and the remainder.
    pub fn divide(&mut self, x: Int, divisor: u64) -> (Int, Int) {
        let (whole, rest) = self.split(x, divisor);
        if self.lies_below(rest, divisor) {
            return (whole, rest);
        }
        let mut units: Vec<u64> =
            self.sum_of(rest).terms.iter().map(|term| gcd(term.1.unsigned_abs(), divisor)).collect();
        units.sort_unstable();
        for unit in units.into_iter().rev().filter(|&unit| unit > 1) {
            let (upper, lower) = self.split(rest, unit);
            if self.lies_below(lower, unit) {
                let (quotient, remainder) = self.divide(upper, divisor / unit);
                let remainder = self.linear(&[(remainder, unit as i64), (lower, 1)], 0);
                return (self.linear(&[(whole, 1), (quotient, 1)], 0), remainder);
            }
        }
        let quotient = self.atom(Atom::Quotient(rest, divisor));
        (self.linear(&[(whole, 1), (quotient, 1)], 0), self.atom(Atom::Remainder(rest, divisor)))
    }

    /// The quotient and the remainder for a divisor that only the launch knows.
    pub fn divide_by(&mut self, x: Int, divisor: Int) -> (Int, Int) {
        let quotient = self.atom(Atom::Ratio(x, divisor));
        let whole = self.product(quotient, divisor);
        let remainder = self.linear(&[(x, 1), (whole, -1)], 0);
        // As an atom, the remainder is known not to be negative.
        (quotient, self.minimum(remainder, divisor))
    }

    pub fn product(&mut self, a: Int, b: Int) -> Int {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(factor), _) => self.linear(&[(b, factor)], 0),
            (_, Some(factor)) => self.linear(&[(a, factor)], 0),
            _ => self.atom(Atom::Product(a, b)),
        }
    }

    pub fn minimum(&mut self, a: Int, b: Int) -> Int {
        if a == b {
            return a;
        }
        self.atom(Atom::Minimum(a, b))
    }

    pub fn choose(&mut self, condition: Condition, a: Int, b: Int) -> Int {
        match condition {
            ALWAYS => a,
            NEVER => b,
            _ => self.atom(Atom::Choice(condition, a, b)),
        }
    }

    pub fn lookup(&mut self, table: usize, at: Int, bound: u64) -> Int {
        self.atom(Atom::Lookup { table, at, bound })
    }

    fn test(&mut self, test: Test) -> Condition {
        Condition(self.tests.number(test))
    }

    fn negative(&mut self, x: Int) -> Condition {
        match self.range(x) {
            Range { high: Some(..0), .. } => ALWAYS,
            Range { low: Some(0..), .. } => NEVER,
            _ => self.test(Test::Negative(x)),
        }
    }

    pub fn less(&mut self, a: Int, b: Int) -> Condition {
        let difference = self.linear(&[(a, 1), (b, -1)], 0);
        self.negative(difference)
    }

    pub fn below(&mut self, x: Int, bound: u64) -> Condition {
        let bound = self.constant(bound);
        self.less(x, bound)
    }

    pub fn at_least(&mut self, x: Int, bound: u64) -> Condition {
        let below = self.below(x, bound);
        self.not(below)
    }

    pub fn equals(&mut self, x: Int, value: u64) -> Condition {
        let difference = self.linear(&[(x, 1)], -(value as i64));
        match self.range(difference) {
            Range { low: Some(0), high: Some(0) } => ALWAYS,
            Range { high: Some(..0), .. } | Range { low: Some(1..), .. } => NEVER,
            _ => self.test(Test::Zero(difference)),
        }
    }

    pub fn is_odd(&mut self, x: Int) -> Condition {
        let parity = self.divide(x, 2).1;
        self.equals(parity, 1)
    }

    /// Whether x is -x modulo `length`.
    pub fn is_own_mirror(&mut self, x: Int, length: u64) -> Condition {
        let is_first = self.equals(x, 0);
        let is_middle = if length.is_multiple_of(2) { self.equals(x, length / 2) } else { NEVER };
        self.or(is_first, is_middle)
    }

    pub fn not(&mut self, condition: Condition) -> Condition {
        match self.test_of(condition) {
            Test::Constant(value) => self.test(Test::Constant(!value)),
            Test::Not(inner) => inner,
            _ => self.test(Test::Not(condition)),
        }
    }

    pub fn and(&mut self, a: Condition, b: Condition) -> Condition {
        match (a, b) {
            (NEVER, _) | (_, NEVER) => NEVER,
            (ALWAYS, other) | (other, ALWAYS) => other,
            _ if a == b => a,
            _ => self.test(Test::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Condition, b: Condition) -> Condition {
        let (a, b) = (self.not(a), self.not(b));
        let neither = self.and(a, b);
        self.not(neither)
    }

    /// `x` as one vector lane sees it.
    pub fn at_lane(&mut self, x: Int, lane: u64) -> Int {
        let sum = self.sum_of(x).clone();
        let parts: Vec<_> =
            sum.terms.iter().map(|&(id, factor)| (self.atom_at_lane(id, lane), factor)).collect();
        self.linear(&parts, sum.constant)
    }

    fn atom_at_lane(&mut self, id: AtomId, lane: u64) -> Int {
        if let Some(&known) = self.at_lanes.get(&(id, lane)) {
            return known;
        }
        let both = |indices: &mut Self, a, b| (indices.at_lane(a, lane), indices.at_lane(b, lane));
        let result = match self.atom_of(id) {
            Atom::Variable(Variable::Lane, _) => self.constant(lane),
            atom @ Atom::Variable(..) => self.atom(atom),
            atom @ (Atom::Quotient(x, divisor) | Atom::Remainder(x, divisor)) => {
                let x = self.at_lane(x, lane);
                let (quotient, remainder) = self.divide(x, divisor);
                if matches!(atom, Atom::Quotient(..)) {
                    quotient
                } else {
                    remainder
                }
            }
            Atom::Product(a, b) => {
                let (a, b) = both(self, a, b);
                self.product(a, b)
            }
            Atom::Ratio(a, b) => {
                let (a, b) = both(self, a, b);
                self.atom(Atom::Ratio(a, b))
            }
            Atom::Minimum(a, b) => {
                let (a, b) = both(self, a, b);
                self.minimum(a, b)
            }
            Atom::Choice(condition, a, b) => {
                let ((a, b), condition) = (both(self, a, b), self.condition_at_lane(condition, lane));
                self.choose(condition, a, b)
            }
            Atom::Lookup { table, at, bound } => {
                let at = self.at_lane(at, lane);
                self.lookup(table, at, bound)
            }
        };
        self.at_lanes.insert((id, lane), result);
        result
    }

    pub fn condition_at_lane(&mut self, condition: Condition, lane: u64) -> Condition {
        match self.test_of(condition) {
            Test::Constant(_) => condition,
            Test::Negative(x) => {
                let x = self.at_lane(x, lane);
                self.negative(x)
            }
            Test::Zero(x) => {
                let x = self.at_lane(x, lane);
                self.equals(x, 0)
            }
            Test::Not(inner) => {
                let inner = self.condition_at_lane(inner, lane);
                self.not(inner)
            }
            Test::And(a, b) => {
                let (a, b) = (self.condition_at_lane(a, lane), self.condition_at_lane(b, lane));
                self.and(a, b)
            }
        }
    }
}
