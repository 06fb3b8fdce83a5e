//! The buffers of weights, of element functions and of energies that a plan must be given.

use std::fmt;

use super::checked::Problem;
use super::role::Role;
use crate::error::{failure, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    /// The weights of an axis.
    Taper(Role, usize),
    /// A numbered buffer of an element function.
    FunctionBuffer(Role, usize),
    /// The only one that is written.
    Energies,
}

impl Problem {
    /// Each with the least bytes that its buffer holds.
    pub fn slots(&self) -> impl Iterator<Item = (Slot, u64)> + '_ {
        let energies = self
            .has_energies
            .then(|| (Slot::Energies, self.transforms() * self.batch.count * self.precision.bytes()));
        let of_sides = Role::BOTH.into_iter().flat_map(move |role| {
            let side = self.side(role);
            let tapers = side.tapered.iter().map(move |&axis| {
                let weights = self.axes[axis].placement(role).window.stored();
                (Slot::Taper(role, axis), weights * self.precision.bytes())
            });
            let buffers = side.function.iter().flat_map(|function| 0..function.buffers);
            tapers.chain(buffers.map(move |number| (Slot::FunctionBuffer(role, number), 0)))
        });
        of_sides.chain(energies)
    }

    pub fn slot_bytes(&self, slot: Slot) -> Result<u64> {
        let bytes = self.slots().find(|used| used.0 == slot).map(|used| used.1);
        bytes.ok_or_else(|| failure!(INVALID_ARG_VALUE, "the transform does not have {slot}"))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Energies => f.write_str("the buffer of energies"),
            Self::Taper(role, axis) => write!(f, "the {} taper of axis {axis}", role.name()),
            Self::FunctionBuffer(role, number) => {
                write!(f, "buffer {number} of the {}'s element function", role.name())
            }
        }
    }
}
