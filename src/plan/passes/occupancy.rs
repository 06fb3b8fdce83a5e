//! Decides whether work that is divided along some dimensions may read and write one buffer.

use super::memory::Memory;
use crate::plan::algorithm::recipe::Level;
use crate::plan::algorithm::shape::{Dim, Shape, Sizes};
use crate::plan::algorithm::stage::{Stage, Way};

/// The bytes that an array occupies, with the digits of long axes as dimensions of their own.
pub struct Occupancy {
    extents: Sizes,
    byte_strides: Sizes,
    element_bytes: u64,
    /// Dimensions along which a work-item's coordinate is not its place in memory.
    rearranged: Vec<Dim>,
}

impl Occupancy {
    /// `stages` are listed from memory inwards.
    pub fn new<'a>(memory: &Memory, shape: &Shape, stages: impl Iterator<Item = &'a Stage>) -> Self {
        let mut shape = shape.clone();
        let mut byte_strides: Sizes = memory
            .strides
            .iter()
            .map(|(dim, stride)| (dim, stride.saturating_mul(memory.element_bytes)))
            .collect();
        let mut rearranged = vec![];
        for stage in stages {
            match stage {
                Stage::Digits(digits)
                    if digits.level == Level::Passes && !rearranged.contains(&digits.dim) =>
                {
                    let stride = byte_strides.get(digits.dim).unwrap_or(0);
                    digits
                        .weights
                        .iter()
                        .for_each(|(digit, weight)| byte_strides.set(digit, stride * weight));
                    stage.reshape(&mut shape, Way::Inwards);
                }
                Stage::Digits(digits) => rearranged.extend(digits.extents.dims()),
                _ => rearranged.extend(stage.moved_dims()),
            }
        }
        Self {
            extents: shape.extents.significant(),
            byte_strides,
            element_bytes: memory.element_bytes,
            rearranged,
        }
    }

    pub fn plain(memory: &Memory, shape: &Shape) -> Self {
        Self::new(memory, shape, [].iter())
    }

    pub fn element_stride(&self, dim: Dim) -> Option<u64> {
        Some(self.byte_strides.get(dim)? / self.element_bytes)
    }

    fn stride(&self, dim: Dim) -> Option<u64> {
        self.byte_strides.get(dim).filter(|_| !self.rearranged.contains(&dim))
    }

    /// Whether both step through memory alike along each of these dimensions.
    fn moves_with(&self, other: &Self, along: &Sizes) -> bool {
        along
            .significant()
            .dims()
            .all(|dim| self.stride(dim).is_some() && self.stride(dim) == other.stride(dim))
    }

    /// The extents of one part of the work.
    fn part(&self, along: &Sizes) -> Sizes {
        self.extents.filtered(|dim| dim != Dim::BATCH).without(along)
    }

    /// Whether each part of the work, one for each value of `along`, lies within the same part of `other`.
    pub fn lies_within(&self, other: &Self, along: &Sizes) -> bool {
        let is_covered = |(dim, extent)| {
            self.byte_strides.get(dim) == other.byte_strides.get(dim)
                && other.part(along).get(dim) >= Some(extent)
        };
        self.moves_with(other, along)
            && self.element_bytes <= other.element_bytes
            && self.part(along).iter().all(is_covered)
    }

    /// Whether no part touches another part of `written`, whose elements are known not to collide.
    pub fn stays_apart(&self, written: &Self, along: &Sizes) -> bool {
        let reach =
            |side: &Self| side.part(along).span(&side.byte_strides).saturating_add(side.element_bytes - 1);
        self.lies_within(written, along)
            || self.moves_with(written, along)
                && nest(reach(self).max(reach(written)), &along.significant(), &self.byte_strides)
    }

    pub fn has_no_collisions(&self, batch: u64) -> bool {
        let mut extents = self.extents.clone();
        extents.set(Dim::BATCH, batch);
        nest(self.element_bytes, &extents.significant(), &self.byte_strides)
    }
}

/// Whether each stride steps over everything that the smaller ones reach, starting from `block` bytes.
fn nest(block: u64, extents: &Sizes, strides: &Sizes) -> bool {
    let grow = |reach: u64, (dim, extent): (Dim, u64)| {
        let stride = strides.get(dim).filter(|&stride| stride >= reach)?;
        Some(reach.saturating_add(stride.saturating_mul(extent - 1)))
    };
    extents.ordered_by(strides).iter().try_fold(block, grow).is_some()
}
