//! Every decision of a plan, as one value.
//!
//! With the problem and the device, it fixes the kernels to the byte. All the rest follows by rules: where the data
//! lies, the padding of tiles, the twiddles, the lag of a trail and the reach of a prefetch.
//!
//! Its text has a section for the methods, one for the cuts, and one for each launch:
//!
//! ```text
//! 16x15x8 & 3 | 20x18 / phases 2+1 / group 384 registers 80: lines 1 + lines 16
//! ```
//!
//! Here rows of 1920 points take three rounds, and columns of 1080 are split in two. Of those three phases, the
//! first two share a pass. Both passes run in one launch, the second trailing the first.

mod parse;
#[cfg(test)]
mod tests;

use super::algorithm::recipe::Method;
use super::launch::geometry::{Form, Geometry};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choices {
    pub(super) outline: Outline,
    pub(super) launches: Vec<LaunchChoice>,
}

/// The decisions that make the passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Outline {
    /// One for each of `flow::dfts`.
    pub methods: Vec<Method>,
    /// How many of the flow's phases each pass takes.
    pub phases: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LaunchChoice {
    pub group_size: u64,
    /// For each work-item; 0 on a CPU.
    pub registers: u64,
    /// Several trail each other.
    pub passes: Vec<PassChoice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PassChoice {
    /// Those of one work-group.
    pub lines: u64,
    pub form: Form,
    pub pieces: u64,
}

#[cfg(test)]
impl Choices {
    pub fn set_pieces(&mut self, mut pieces: impl FnMut() -> u64) {
        self.launches
            .iter_mut()
            .flat_map(|launch| &mut launch.passes)
            .for_each(|pass| pass.pieces = pieces());
    }
}

impl LaunchChoice {
    pub fn of(passes: &[Geometry]) -> Self {
        let Geometry { group_size, registers, .. } = passes[0];
        let passes = passes
            .iter()
            .map(|pass| PassChoice { lines: pass.lines, form: pass.form, pieces: pass.pieces })
            .collect();
        Self { group_size, registers, passes }
    }
}

fn joined<T: ToString>(items: &[T], glue: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(glue)
}

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Outline { methods, phases } = &self.outline;
        write!(
            f,
            "{} / phases {} / {}",
            joined(methods, " & "),
            joined(phases, "+"),
            joined(&self.launches, " / ")
        )
    }
}

impl fmt::Display for LaunchChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "group {} registers {}: {}", self.group_size, self.registers, joined(&self.passes, " + "))
    }
}

impl fmt::Display for PassChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Form { widened, copies: [copies_in, copies_out] } = self.form;
        let flags = [(widened, " widened"), (copies_in, " copy-in"), (copies_out, " copy-out")];
        write!(f, "lines {}", self.lines)?;
        flags.into_iter().filter(|flag| flag.0).try_for_each(|flag| f.write_str(flag.1))?;
        match self.pieces {
            1 => Ok(()),
            pieces => write!(f, " pieces {pieces}"),
        }
    }
}
