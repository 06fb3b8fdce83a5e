//! How a work-group holds its lines: in registers within a round, and between two in local memory or, with
//! `pieces`, in registers too.

use super::limits::Limits;
use super::pieces::{Cut, MOST_KEPT_VALUES};
use crate::plan::algorithm::shape::{Dim, Sizes};
use crate::plan::algorithm::stage::Stage;
use crate::plan::passes::memory::Memory;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::round::Round;
use std::cell::OnceCell;

// Rules of thumb. Values are counted in single precision.

/// Registers that a work-item needs besides those for its data.
const SPARE_REGISTERS: u64 = 26;
/// Besides a tile in registers: so many words for each round beyond so many, and the tile divided by this if some
/// items have guards.
const EARLY_WORDS: (u64, u64) = (8, 3);
const GUARDED_PART: u64 = 4;
/// The most values that a work-item holds while the tile is rearranged. With more, a second array takes them.
const MOST_HELD_VALUES: u64 = 96;
/// The most values that a work-item loads before it computes: from device memory, from the tile, and on a CPU.
const VALUES_FROM_MEMORY: u64 = 32;
const VALUES_FROM_TILE: u64 = 16;
const VALUES_ON_CPU: u64 = 4;

#[derive(Clone, Debug, Default)]
pub struct RoundLayout {
    /// The dimensions that number the butterflies; consecutive work-items differ in the first.
    pub items: Sizes,
    /// Butterflies whose loads a work-item issues before it computes.
    pub at_once: u64,
    /// All loads, then a barrier, then all stores: the round rearranges the tile within one array.
    pub holds_all: bool,
}

#[derive(Debug, Default)]
pub struct TileLayout {
    pub rounds: Vec<RoundLayout>,
    /// Exchange i lies between rounds i and i + 1.
    pub exchanges: Vec<Memory>,
    /// One for each exchange, if the tile lives in registers.
    pub cuts: Vec<Cut>,
    pub cells: u64,
    pub zero_bin_cells: u64,
}

/// What a pass needs of the chip, before padding. Sizes are those of one line, or of one vector of lines.
#[derive(Debug)]
pub struct Needs<'a> {
    pass: &'a Pass,
    cuts: OnceCell<Vec<Cut>>,
    pub rounds: Vec<RoundNeeds>,
    cells: u64,
    /// The instances of Rader's algorithm, each of which keeps one element aside.
    pub zero_bins: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct RoundNeeds {
    pub items: u64,
    /// Those of each item.
    pub values: u64,
    /// The values that it loads to make those.
    pub loaded: u64,
    pub rearranges: bool,
}

/// How a work-group holds its lines.
#[derive(Clone, Copy)]
pub struct Holding {
    pub lines: u64,
    pub group_size: u64,
    /// The complex numbers that fit a work-item's registers.
    in_registers: u64,
    /// Rounds that rearrange the tile go from one array to another.
    pub two_arrays: bool,
    pub cells: u64,
    pub pieces: u64,
    /// The registers that the data takes at the height of an exchange in pieces; 0 without them.
    pub kept_words: u64,
}

fn loaded_values(round: &Round) -> u64 {
    let factor = |stage: &Stage| match stage {
        Stage::Untangle { .. } if round.held.is_some() => 2,
        Stage::Spectrum { mixes_channels: true, .. } => round.input.extents.get(Dim::CHANNEL).unwrap_or(1),
        _ => 1,
    };
    round.loads.iter().map(factor).fold(round.values(), u64::saturating_mul)
}

impl<'a> Needs<'a> {
    pub fn new(pass: &'a Pass) -> Self {
        let own = |extents: &Sizes| extents.without(&pass.loops);
        let zero_bins = pass.rounds.iter().flat_map(|round| {
            round.stages().filter_map(move |stage| match stage {
                Stage::RaderOrder { digits, .. } => {
                    Some(own(&round.body).filtered(|dim| !digits.contains(&dim)).product())
                }
                _ => None,
            })
        });
        let rounds = pass.rounds.iter().enumerate().map(|(at, round)| RoundNeeds {
            items: round.items(&pass.loops).product(),
            values: round.values(),
            loaded: if at > 0 { loaded_values(round) } else { round.values() },
            rearranges: pass.rearranges_tile(at),
        });
        let (cells, zero_bins) = (pass.tile_cells(), zero_bins.max().unwrap_or(0));
        Self { pass, cuts: OnceCell::new(), rounds: rounds.collect(), cells, zero_bins }
    }

    pub fn cuts(&self) -> &[Cut] {
        self.cuts.get_or_init(|| (0..self.rounds.len() - 1).map(|at| Cut::after(self.pass, at)).collect())
    }

    /// For a tile that lives in registers. `None` if it is too large for them, or a piece for local memory.
    pub fn holding_in_pieces(
        &self,
        lines: u64,
        pieces: u64,
        group_size: u64,
        limits: &Limits,
    ) -> Option<Holding> {
        let slots = |round: &RoundNeeds| round.items.saturating_mul(lines).div_ceil(group_size);
        let is_too_much =
            |round: &RoundNeeds| slots(round).saturating_mul(round.loaded) > limits.values(MOST_KEPT_VALUES);
        if limits.is_cpu() || self.rounds.iter().any(is_too_much) {
            return None;
        }
        let reals = self.cuts().iter().map(|cut| cut.reals(pieces)).max()?;
        let cells = (reals * lines).div_ceil(2) + self.zero_bins * lines;
        // Until one part's last slice, a work-item may hold all its old reals beside the new ones of the others.
        let kept_reals = |(pair, cut): (&[RoundNeeds], &Cut)| {
            let (old, new, slices) =
                (slots(&pair[0]) * pair[0].values, slots(&pair[1]) * pair[1].loaded, cut.slices(pieces));
            (old + old.max(new) + new * (slices - 1) / slices).max(2 * new)
        };
        let kept_words = self.rounds.windows(2).zip(self.cuts()).map(kept_reals).max()? * limits.words() / 2;
        let holding =
            Holding { lines, group_size, in_registers: 0, two_arrays: false, cells, pieces, kept_words };
        // A compiler holds the values of a guarded item twice, and fetches tables for later rounds early. A
        // group's last lines are guarded too.
        let is_guarded =
            lines > 1 || self.rounds.iter().any(|round| !(round.items * lines).is_multiple_of(group_size));
        let early_words = EARLY_WORDS.0 * (self.rounds.len() as u64).saturating_sub(EARLY_WORDS.1);
        let words = kept_words + early_words + if is_guarded { kept_words / GUARDED_PART } else { 0 };
        (cells <= limits.local_cells && !limits.spills(words)).then_some(holding)
    }

    /// `lines` counts vectors of lines. `None` if they do not fit.
    pub fn holding(&self, lines: u64, group_size: u64, registers: u64, limits: &Limits) -> Option<Holding> {
        if self.cells.saturating_mul(lines) > limits.local_cells {
            return None;
        }
        let in_registers = registers.saturating_sub(SPARE_REGISTERS) / limits.words();
        let rearranging = self.rounds.iter().filter(|round| round.rearranges);
        let held = rearranging.map(|round| (round.items * lines).div_ceil(group_size) * round.values).max();
        let two_arrays =
            held.is_some_and(|held| limits.is_cpu() || held > limits.values_in_registers(MOST_HELD_VALUES));
        let cells = ((self.cells << u32::from(two_arrays)) + self.zero_bins).saturating_mul(lines);
        (cells <= limits.local_cells).then_some(Holding {
            lines,
            group_size,
            in_registers,
            two_arrays,
            cells,
            pieces: 1,
            kept_words: 0,
        })
    }
}

impl Holding {
    /// The items of each work-item in round `at`, and how many of them it loads before it computes.
    pub fn slots(&self, at: usize, round: &RoundNeeds, limits: &Limits) -> (u64, u64) {
        let slots = (round.items * self.lines).div_ceil(self.group_size);
        let in_flight = match at {
            // Later rounds find their values in registers.
            _ if self.pieces > 1 => return (slots, if at == 0 { slots } else { 1 }),
            _ if round.rearranges && !self.two_arrays => return (slots, slots),
            _ if limits.is_cpu() => VALUES_ON_CPU,
            0 => self.in_registers.min(limits.values(VALUES_FROM_MEMORY)),
            _ => self.in_registers.min(limits.values(VALUES_FROM_TILE)),
        };
        (slots, (in_flight / round.values).clamp(1, slots))
    }
}
