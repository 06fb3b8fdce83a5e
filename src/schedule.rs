//! What the planner hands to the runtime: kernels, tables and the commands that run them.
#![forbid(unsafe_code)]

use crate::device::Device;
use crate::error::Result;
use crate::problem::{Problem, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Buffers. The number is the plane.
    Input(usize),
    Output(usize),
    Scratch,
    /// An index into `Schedule::tables`.
    Table(usize),
    /// A callback's user data, or a null buffer.
    InputUserData,
    OutputUserData,
    FilterSpectra,
    FunctionBuffer(usize),
    /// `ulong`s: the enqueue's element offsets.
    InputOffset,
    OutputOffset,
    /// `ulong`: an index into `Launch::values`.
    Value(usize),
    /// Reals of the plan's precision. The scale is the direction's, or the product of both for work in the
    /// spectrum. The sign is 1 forward and -1 backward.
    Scale,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// A whole program, to be built with no options.
    pub source: String,
    pub group_size: u64,
    pub arguments: Vec<Argument>,
}

/// Constants that kernels read. Equal tables have equal contents, so plans can share them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table;

impl Table {
    pub fn bytes(&self) -> u64 {
        8
    }

    pub fn contents(&self) -> Vec<u8> {
        vec![0; 8]
    }
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: usize,
    pub groups: u64,
    pub values: Vec<u64>,
}

/// Each command must wait for the one before it.
#[derive(Clone, Debug)]
pub enum Command {
    /// Zeroes a range of the scratch buffer; both numbers are multiples of 4.
    Clear { offset: u64, bytes: u64 },
    Launch(Launch),
}

#[derive(Debug)]
pub struct Schedule {
    pub kernels: Vec<Kernel>,
    pub tables: Vec<Table>,
}

impl Schedule {
    /// Pure and quick: it compiles nothing and fills no table. Tuned for `problem.batch.count`.
    pub fn new(_problem: &Problem, _usage: Usage, _device: &Device) -> Result<Self> {
        Ok(Self { kernels: vec![], tables: vec![] })
    }

    /// Whether this schedule also solves `problem`, which differs from its own at most in the batch count.
    pub fn serves(&self, _problem: &Problem) -> bool {
        true
    }

    pub fn scratch_bytes(&self, _batch: u64) -> u64 {
        0
    }

    /// What `GetTmpBufSize` reports: enough for this usage and for the others that an enqueue may bring.
    pub fn scratch_bytes_for_any_usage(&self, _batch: u64) -> u64 {
        0
    }

    /// Never empty.
    pub fn commands(&self, _batch: u64) -> Vec<Command> {
        vec![]
    }

    pub fn describe(&self, _batch: u64) -> String {
        String::new()
    }
}
