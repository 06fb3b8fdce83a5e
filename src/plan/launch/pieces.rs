//! Tiles that live in registers.
//!
//! A compute unit's registers often hold several times what a group may have of local memory. Each work-item then
//! keeps its share of the tile, and two rounds exchange it a *piece* at a time: first the real parts and then the
//! imaginary ones, each cut into slices if that is still too much.

use super::limits::Limits;
use crate::plan::algorithm::shape::Dim;
use crate::plan::passes::pass::Pass;

/// The counts that a plan may ask for. One stands for a tile in local memory.
pub const PIECES: [u64; 5] = [1, 2, 4, 6, 8];
/// The most values that a work-item keeps, in single precision. No GPU has the registers for more.
pub const MOST_KEPT_VALUES: u64 = 96;

// Rules of thumb.

/// The eighths of a compute unit's registers that can hold data.
const EIGHTHS_FOR_DATA: u64 = 5;
/// With less local memory, a piece is hardly worth its barriers.
const LEAST_LOCAL_BYTES: u64 = 8 << 10;
/// A shorter dimension gives slices that are too few or too uneven.
const LEAST_SLICED_EXTENT: u64 = 8;

/// How one line's exchange between two rounds falls into pieces.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub dim: Dim,
    extent: u64,
    elements: u64,
    /// The reals of an element.
    parts: u64,
}

impl Cut {
    /// For the exchange after round `at`.
    ///
    /// Slices along the reader's butterflies are best: every work-item then loads the same registers from each
    /// piece, with no guard. Failing that, those along the writer's do as much for the stores.
    pub fn after(pass: &Pass, at: usize) -> Self {
        let shape = &pass.rounds[at].output;
        let extents = shape.extents.without(&pass.loops);
        let held = [at + 1, at].into_iter().filter_map(|round| pass.rounds[round].held);
        let ranked = held.filter_map(|dim| Some((dim, extents.get(dim)?))).chain(extents.iter().rev());
        let best = ranked.min_by_key(|entry| LEAST_SLICED_EXTENT.saturating_sub(entry.1));
        let (dim, extent) = best.unwrap_or((Dim::RING, 1));
        Self { dim, extent, elements: extents.product(), parts: shape.parts() }
    }

    /// How far a slice reaches along `dim`.
    pub fn thickness(&self, pieces: u64) -> u64 {
        self.extent.div_ceil(pieces / self.parts)
    }

    pub fn slices(&self, pieces: u64) -> u64 {
        self.extent.div_ceil(self.thickness(pieces))
    }

    /// The reals of one piece.
    pub fn reals(&self, pieces: u64) -> u64 {
        self.elements / self.extent * self.thickness(pieces)
    }
}

impl Limits<'_> {
    fn unit_cells_in_registers(&self) -> u64 {
        let hardware = self.hardware;
        hardware.schedulers * hardware.register_file * hardware.wave * EIGHTHS_FOR_DATA / 8 / self.words()
    }

    /// Whether registers hold more than local memory does.
    pub fn gains_by_pieces(&self) -> bool {
        let has_room = self.local_cells * self.complex_bytes >= LEAST_LOCAL_BYTES;
        !self.is_cpu() && has_room && self.group_size > 1 && self.local_cells < self.unit_cells_in_registers()
    }

    /// About the largest tile that a group can keep in registers, and exchange through `local_cells`.
    pub fn cells_in_registers(&self, local_cells: u64) -> u64 {
        if !self.gains_by_pieces() {
            return 0;
        }
        let of_item = self.hardware.most_registers() * EIGHTHS_FOR_DATA / 8 / self.words();
        let of_item = of_item.min(self.values_in_registers(MOST_KEPT_VALUES));
        let through_local = local_cells * (PIECES[PIECES.len() - 1] - 1);
        self.unit_cells_in_registers().min(self.group_size * of_item).min(through_local)
    }
}
