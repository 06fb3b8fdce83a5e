//! Where an array lies: in which buffer or part of local memory, and with which strides.

use crate::kernel::Port;
use crate::plan::algorithm::shape::{Dim, Sizes};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    pub port: Port,
    pub strides: Sizes,
    /// The index of the first element.
    pub start: u64,
    pub element_bytes: u64,
    pub interleaving: Option<Interleaving>,
}

/// Scratch for a batch that is contiguous in the caller's data, and stays so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interleaving {
    /// The strides are those for this many transforms; a launch scales them to its own count.
    pub count: u64,
    /// Of one transform.
    pub elements: u64,
}

impl Memory {
    /// The elements that each further value of `dim` adds.
    pub fn growth(&self, dim: Dim) -> u64 {
        let interleaving = self.interleaving.filter(|_| dim == Dim::BATCH);
        interleaving.map_or(self.strides.get(dim).unwrap_or(0), |interleaving| interleaving.elements)
    }
}
