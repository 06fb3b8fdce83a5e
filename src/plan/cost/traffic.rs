//! How well one end of a pass uses device memory, which moves sectors of 32 bytes within lines of 128.

use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::Stage;
use crate::plan::launch::geometry::Geometry;
use crate::plan::passes::memory::Memory;
use crate::plan::search::sizing::WARP;

const SECTOR: u64 = 32;
const LINE: u64 = 128;

/// The source or the sink of a pass.
pub struct End {
    /// Extents and strides in bytes, by ascending stride.
    dims: Vec<(Dim, u64, u64)>,
    held: Option<Dim>,
    access_bytes: u64,
    /// The most neighbours that one instruction of a warp takes.
    widest: u64,
    /// Lines that follow each other at one stride, and the strides with which the loops then go on.
    dense_lines: u64,
    further_strides: u64,
    /// Of one line, in all planes.
    line_bytes: f64,
}

/// The accesses of one group to one end.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub bytes: f64,
    /// Lines that the warps' instructions touch, and the sectors that they cover only in part.
    pub requests: f64,
    pub split_by_warps: f64,
    /// Lines and sectors that the whole group covers only in part.
    pub shared_lines: f64,
    pub shared_sectors: f64,
}

/// Contiguous bytes, and the power of two that they start at.
struct Run {
    bytes: u64,
    alignment: u64,
    /// From one run to the next.
    pitch: u64,
}

impl Run {
    /// The blocks of this size that a run touches on average, and those that it covers only in part.
    fn blocks(&self, size: u64) -> (f64, f64) {
        let (bytes, slack) = (self.bytes as f64, (size - self.alignment.min(size)) as f64);
        let touched = ((bytes + slack) / size as f64).max(1.0);
        (touched, touched - ((bytes - slack) / size as f64).max(0.0))
    }
}

impl End {
    pub fn new(geometry: &Geometry, memory: &Memory, planes: usize, is_sink: bool) -> Self {
        let pass = &geometry.pass;
        let (round, strides, shape) = match is_sink {
            true => (pass.last(), &geometry.sink_strides, &pass.last().output),
            false => (pass.first(), &geometry.source_strides, &pass.first().input),
        };
        let stages = if is_sink { &round.stores } else { &round.loads };
        let bytes = |dim| strides.get(dim).unwrap_or(0).saturating_mul(memory.element_bytes);
        let own = round.body.without(&pass.loops).significant();
        let mut dims: Vec<_> =
            own.iter().chain([(Dim::LINE, 0)]).map(|(dim, extent)| (dim, extent, bytes(dim))).collect();
        dims.sort_by_key(|entry| strides.pitch(entry.0));
        let (mut dense_lines, mut further_strides) = (1u64, 0);
        for (dim, extent) in geometry.loops.iter().chain(pass.loops.without(&geometry.loops).iter()) {
            if further_strides == 0 && bytes(dim) == bytes(Dim::LINE).saturating_mul(dense_lines) {
                dense_lines =
                    dense_lines.saturating_mul(extent.max(if dim == Dim::BATCH { 1 << 20 } else { 1 }));
            } else {
                further_strides |= bytes(dim);
            }
        }
        let is_paired = stages.iter().any(|stage| matches!(stage, Stage::Pairs { .. }));
        let access_bytes =
            memory.element_bytes << u32::from(is_paired && dims[0].2 == 2 * memory.element_bytes);
        let elements = shape.extents.product_for(1) as f64 / pass.loops.product_for(1) as f64;
        let line_bytes = elements * (memory.element_bytes * planes as u64) as f64;
        let widest = round
            .mirrored()
            .filter(|mirrored| mirrored.0 == dims[0].0)
            .map_or(WARP, |(_, pairs)| pairs.div_ceil(2).min(WARP));
        Self { dims, held: round.held, access_bytes, widest, dense_lines, further_strides, line_bytes }
    }

    /// The run of a group, or with `skipped` that of consecutive work-items.
    fn run(&self, lines: u64, skipped: Option<Dim>) -> Run {
        let (mut bytes, mut starts, mut pitch) = (self.access_bytes, self.further_strides, u64::MAX);
        for &(dim, extent, stride) in &self.dims {
            let extent = if dim == Dim::LINE { lines.min(self.dense_lines) } else { extent };
            if dim == Dim::LINE {
                starts |= stride.wrapping_mul(extent);
            }
            if Some(dim) != skipped && stride == bytes {
                bytes = bytes.saturating_mul(extent);
            } else if extent > 1 {
                starts |= stride;
                pitch = if Some(dim) == skipped { pitch } else { pitch.min(stride) };
            }
        }
        Run { bytes, alignment: 1 << (starts | bytes | LINE).trailing_zeros(), pitch }
    }

    pub fn traffic(&self, lines: u64) -> Traffic {
        let bytes = self.line_bytes * lines as f64;
        let (group, warp) = (self.run(lines, None), self.run(lines, self.held));
        let warp = Run { bytes: warp.bytes.min(self.widest * self.access_bytes), ..warp };
        let (of_warps, of_group) = (bytes / warp.bytes as f64, bytes / group.bytes as f64);
        // Runs that lie close together share lines.
        let most_lines = warp.pitch.max(warp.bytes) as f64 / LINE as f64 + f64::from(warp.pitch > LINE);
        Traffic {
            bytes,
            requests: of_warps * warp.blocks(LINE).0.min(most_lines),
            split_by_warps: of_warps * warp.blocks(SECTOR).1,
            shared_lines: of_group * group.blocks(LINE).1,
            shared_sectors: of_group * group.blocks(SECTOR).1,
        }
    }
}
