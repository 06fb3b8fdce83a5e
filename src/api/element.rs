//! The Rust types that data may have, and whether they suit a side.

use half::{bf16, f16};
use num_complex::Complex;

use crate::error::{ensure, Result};
use crate::problem::{Layout, Problem, Role, Scalar};

/// A type that a transform's slices and buffers may hold: `f32`, `f64`, [`f16`](half::f16),
/// [`bf16`](half::bf16), `u8`, `i8`, `u16`, `i16`, or a [`Complex`] of one of them.
///
/// Its scalar must be that of the side's precision or [storage](crate::Transform::storage), so that no bits are
/// misread. Interleaved data may also be given as scalars, two for each number. Memory that is both input and
/// output may have the type of either.
pub trait Element: Sealed {}

pub trait Sealed: bytemuck::Pod + Send + Sync {
    const TYPE: ElementType;
}

#[derive(Clone, Copy, Debug)]
pub struct ElementType {
    pub(super) scalar: Scalar,
    pub(super) is_complex: bool,
}

macro_rules! elements {
    ($($type:ty => $scalar:ident),*) => {$(
        impl Element for $type {}
        impl Sealed for $type {
            const TYPE: ElementType = ElementType { scalar: Scalar::$scalar, is_complex: false };
        }
        impl Element for Complex<$type> {}
        impl Sealed for Complex<$type> {
            const TYPE: ElementType = ElementType { scalar: Scalar::$scalar, is_complex: true };
        }
    )*};
}

elements!(f16 => F16, f32 => F32, f64 => F64, u8 => U8, u16 => U16, i16 => I16, i8 => I8, bf16 => Bf16);

impl ElementType {
    fn of_side(problem: &Problem, role: Role) -> Self {
        let side = problem.side(role);
        Self { scalar: side.scalar, is_complex: side.layout == Layout::Interleaved }
    }

    fn can_hold(self, wanted: Self) -> bool {
        self.scalar == wanted.scalar && (wanted.is_complex || !self.is_complex)
    }

    pub(super) fn check(self, wanted: Self, name: &str) -> Result<()> {
        ensure!(self.can_hold(wanted), INVALID_MEM_OBJECT, "{name} holds {self}, but the plan's is {wanted}");
        Ok(())
    }

    /// `roles` are those that the memory plays.
    pub(super) fn check_side(self, problem: &Problem, roles: &[Role]) -> Result<()> {
        let suits = |&role: &Role| {
            problem.side(role).callback.is_some() || self.can_hold(Self::of_side(problem, role))
        };
        if roles.iter().any(suits) {
            return Ok(());
        }
        self.check(Self::of_side(problem, roles[0]), roles[0].pick("the input", "the output"))
    }
}

impl std::fmt::Display for ElementType {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.scalar.name() {
            scalar if self.is_complex => write!(f, "Complex<{scalar}>"),
            scalar => f.write_str(scalar),
        }
    }
}
