//! What a kernel calls the buffers that a plan was given.

use crate::kernel::Argument;
use crate::problem::{Role, Slot};

pub fn slot_name(slot: Slot) -> String {
    match slot {
        Slot::Energies => "energies".into(),
        Slot::Taper(role, axis) => format!("{}_taper{axis}", role.name()),
        Slot::FunctionBuffer(role, number) => format!("{}_buffer{number}", role.name()),
    }
}

/// A buffer of a side's element function, or else of the spectrum function, with its name in the kernel.
pub fn function_buffer(place: Option<Role>, number: usize) -> (Argument, String) {
    match place.map(|role| Slot::FunctionBuffer(role, number)) {
        Some(slot) => (Argument::Slot(slot), slot_name(slot)),
        None => (Argument::FunctionBuffer(number), format!("buffer{number}")),
    }
}
