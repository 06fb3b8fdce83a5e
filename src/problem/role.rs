//! The two sides of a transform.

use std::ops::{Index, IndexMut};

/// The input or the output of a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// What is read, in either direction.
    Input,
    /// What is written, in either direction.
    Output,
}

impl Role {
    pub(crate) const BOTH: [Self; 2] = [Self::Input, Self::Output];

    pub(crate) fn name(self) -> &'static str {
        self.pick("input", "output")
    }

    pub(crate) fn pick<T>(self, input: T, output: T) -> T {
        match self {
            Self::Input => input,
            Self::Output => output,
        }
    }
}

/// One value for the input and one for the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sides<T>(pub [T; 2]);

impl<T> Index<Role> for Sides<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        &self.0[role as usize]
    }
}

impl<T> IndexMut<Role> for Sides<T> {
    fn index_mut(&mut self, role: Role) -> &mut T {
        &mut self.0[role as usize]
    }
}
