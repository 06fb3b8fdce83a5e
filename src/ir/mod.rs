//! A kernel as data. The back ends print it and the tests' interpreter runs it, so the
//! interpreter checks the very addresses, guards and barriers that devices get.
#![forbid(unsafe_code)]

mod builder;
pub mod index;
mod uses;

pub use crate::kernel::Port;
pub use builder::Builder;
pub use uses::Uses;

use crate::math::butterfly::Butterfly;
use crate::problem::{Measure, Role};
use index::{Condition, Indices, Int};

/// A complex number, or one for each vector lane. Real data has a zero imaginary part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub usize);

pub const NOTHING: Value = Value(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Complex,
    Real,
    /// Two neighbouring reals at an even index, as one complex value.
    RealPair,
}

/// Only a CPU's program asks for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CacheLevel {
    First,
    Second,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub port: Port,
    pub element: Element,
    /// Each lane's index and guard; local memory holds whole vectors, and has one. A load gives zero where
    /// its guard fails.
    pub lanes: Vec<(Int, Condition)>,
    /// The access carries a hint for the caches.
    pub hinted: bool,
    /// Of a tile that lives in registers, the slice that the index counts in. No back end sees one.
    pub slice: Int,
}

impl Access {
    /// Whether there are several lanes, and each follows the one before without a gap, under the same guard.
    pub fn is_one_vector(&self, indices: &Indices) -> bool {
        let (first, guard) = (indices.sum_of(self.lanes[0].0), self.lanes[0].1);
        let pitch = if self.element == Element::RealPair { 2 } else { 1 };
        let follows = |(lane, &(index, own_guard)): (i64, &(Int, Condition))| {
            let own = indices.sum_of(index);
            own_guard == guard && own.terms == first.terms && own.constant == first.constant + pitch * lane
        };
        self.lanes.len() > 1 && (0..).zip(&self.lanes).all(follows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub of: Value,
    pub imaginary: bool,
    pub negated: bool,
}

impl Part {
    pub fn re(of: Value) -> Self {
        Self { of, imaginary: false, negated: false }
    }

    pub fn im(of: Value) -> Self {
        Self { of, imaginary: true, negated: false }
    }

    pub fn negated(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Load(Access),
    Add(Value, Value),
    Subtract(Value, Value),
    Multiply(Value, Value),
    /// a + a * b, for a small b: a product with 1 + b that keeps b's low bits.
    Nudge(Value, Value),
    Parts(Part, Part),
    /// Times 2 to this power.
    PowerOfTwo(Value, i32),
    /// Times the real number with these bits.
    Times(Value, u64),
    /// Each part of the first times the same part of the second.
    Weigh(Value, Value),
    Measure(Value, Measure),
    /// Times the launch's scale.
    Scale(Value),
    /// The imaginary part times the launch's sign.
    Orient(Value),
    Select(Vec<Condition>, Value, Value),
    /// The sum of these products divided by its magnitude, even where they would overflow or vanish. Zero stays zero.
    CrossPower(Vec<[Value; 2]>),
    /// The user's element function of a side, or else the spectrum function; zero where the guard fails.
    Function {
        place: Option<Role>,
        value: Value,
        bin: Vec<Int>,
        transform: Int,
        guard: Condition,
    },
}

#[derive(Clone, Debug)]
pub enum Statement {
    Comment(String),
    Let(Value, Expression),
    /// Defines one value for each input, numbered from `first_output`.
    Butterfly {
        butterfly: usize,
        inputs: Vec<Value>,
        first_output: Value,
    },
    /// A value that starts as zero and that `Assign` changes, also from within inner blocks.
    Declare(Value),
    Assign {
        to: Part,
        from: Part,
    },
    Store(Access, Value),
    /// Asks a cache for the line around an element.
    Prefetch(Access, CacheLevel),
    When(Condition, Vec<Statement>),
    /// Counts `Variable::Iteration`; never nested.
    Repeat(u64, Vec<Statement>),
    /// With `global`, also orders the group's accesses to buffers.
    Barrier {
        global: bool,
    },
    /// Keeps the compiler from delaying the loads above it to save registers. Every work-item reaches it.
    IssueLoads,
    /// Defines `Variable::Ticket`, the group's rank in starting order. Where that is not its number, it comes from
    /// counter 0, which the last of the launch's `tickets` zeroes.
    TakeTicket {
        tickets: Int,
    },
    /// Where the guard holds, waits until a counter has had all its `signals`; then a barrier. With
    /// `carries_data`, the group then sees what the signallers wrote. The last of the `waiters` zeroes it.
    Await {
        counter: Int,
        signals: u64,
        waiters: u64,
        guard: Condition,
        #[cfg_attr(not(test), allow(dead_code, reason = "kernels acquire and release in either case"))]
        carries_data: bool,
    },
    /// A barrier; then adds one to a counter where the guard holds.
    Signal {
        counter: Int,
        guard: Condition,
        #[cfg_attr(not(test), allow(dead_code, reason = "kernels acquire and release in either case"))]
        carries_data: bool,
    },
}

#[derive(Debug)]
pub struct Program {
    pub group_size: u64,
    pub lanes: u64,
    /// For each work-item, where the compiler would otherwise take so many that too few groups run at once.
    pub register_limit: Option<u64>,
    /// It waits for memory so much that a careless schedule of its instructions costs nothing.
    pub is_undemanding: bool,
    /// Sizes of local memory, in complex cells.
    pub tile_cells: u64,
    pub zero_bin_cells: u64,
    /// What a group may take besides, with little loss of resident groups.
    pub spare_local_bytes: u64,
    pub indices: Indices,
    pub butterflies: Vec<Butterfly>,
    pub body: Vec<Statement>,
}

impl Program {
    /// Whether it holds several passes that trail each other.
    pub fn trails(&self) -> bool {
        matches!(self.body.first(), Some(Statement::TakeTicket { .. }))
    }
}
