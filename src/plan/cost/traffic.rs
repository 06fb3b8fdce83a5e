//! How well one end of a pass uses device memory, which moves sectors within cache lines.

use crate::kernel::Port;
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::algorithm::stage::Stage;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::Limits;
use crate::plan::passes::memory::Memory;

/// Stands for the batch's extent, since kernels serve every batch.
const LONG_BATCH: u64 = 1 << 20;

/// The addresses of a pass at its source or its sink.
pub struct Pattern {
    /// Extents and strides in bytes, by ascending stride.
    dims: Vec<(Dim, u64, u64)>,
    held: Option<Dim>,
    access_bytes: u64,
    /// The most neighbours that one instruction of a wave takes.
    widest: u64,
    /// Lines that follow each other at one stride, and the strides with which the loops then go on.
    dense_lines: u64,
    further_strides: u64,
    /// Of one line, in all planes.
    line_bytes: f64,
    cache_line: u64,
    sector: u64,
    is_scratch: bool,
    is_planar: bool,
}

/// The accesses of one group to one end.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub bytes: f64,
    pub cache_lines: f64,
    /// Cache lines that the waves' instructions touch, and the sectors that they cover only in part.
    pub requests: f64,
    pub split_by_waves: f64,
    /// Cache lines and sectors that the whole group covers only in part.
    pub partial_cache_lines: f64,
    pub partial_sectors: f64,
    pub is_scratch: bool,
    pub is_planar: bool,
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

impl Pattern {
    pub fn new(geometry: &Geometry, end: End, memory: &Memory, limits: &Limits) -> Self {
        let pass = &geometry.pass;
        let (round, shape, wave) = (pass.round_at(end), pass.shape(end), limits.hardware.wave);
        let strides = end.of(&geometry.source_strides, &geometry.sink_strides);
        let bytes = |dim| strides.get(dim).unwrap_or(0).saturating_mul(memory.element_bytes);
        let own = round.body.without(&pass.loops).significant();
        let mut dims: Vec<_> =
            own.iter().chain([(Dim::LINE, 0)]).map(|(dim, extent)| (dim, extent, bytes(dim))).collect();
        dims.sort_by_key(|entry| strides.pitch(entry.0));
        let (mut dense_lines, mut further_strides) = (1u64, 0);
        for (dim, extent) in geometry.loops.iter().chain(pass.loops.without(&geometry.loops).iter()) {
            if further_strides == 0 && bytes(dim) == bytes(Dim::LINE).saturating_mul(dense_lines) {
                dense_lines =
                    dense_lines.saturating_mul(extent.max(if dim == Dim::BATCH { LONG_BATCH } else { 1 }));
            } else {
                further_strides |= bytes(dim);
            }
        }
        let is_paired = round.stages_from(end).any(|stage| matches!(stage, Stage::Pairs { .. }));
        let access_bytes =
            memory.element_bytes << u32::from(is_paired && dims[0].2 == 2 * memory.element_bytes);
        let elements = shape.extents.product_for(1) as f64 / pass.loops.product_for(1) as f64;
        let line_bytes = elements * (memory.element_bytes * limits.planes(memory.port)) as f64;
        let widest = round
            .mirrored()
            .filter(|mirrored| mirrored.0 == dims[0].0)
            .map_or(wave, |(_, pairs)| pairs.div_ceil(2).min(wave));
        let (held, cache_line, sector) =
            (round.held, limits.hardware.cache_line_bytes, limits.hardware.sector_bytes);
        Self {
            dims,
            held,
            access_bytes,
            widest,
            dense_lines,
            further_strides,
            line_bytes,
            cache_line,
            sector,
            is_scratch: matches!(memory.port, Port::Scratch(_)),
            is_planar: limits.planes(memory.port) > 1,
        }
    }

    /// The run of a whole group; or that of consecutive work-items, if the dimension that each holds is `skipped`.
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
        Run { bytes, alignment: 1 << (starts | bytes | self.cache_line).trailing_zeros(), pitch }
    }

    pub fn traffic(&self, lines: u64) -> Traffic {
        let bytes = self.line_bytes * lines as f64;
        let (group, wave) = (self.run(lines, None), self.run(lines, self.held));
        let wave = Run { bytes: wave.bytes.min(self.widest * self.access_bytes), ..wave };
        let (of_waves, of_group) = (bytes / wave.bytes as f64, bytes / group.bytes as f64);
        // Runs that lie close together share cache lines.
        let most_requests = wave.pitch.max(wave.bytes) as f64 / self.cache_line as f64
            + f64::from(wave.pitch > self.cache_line);
        Traffic {
            bytes,
            cache_lines: bytes / self.cache_line as f64,
            requests: of_waves * wave.blocks(self.cache_line).0.min(most_requests),
            split_by_waves: of_waves * wave.blocks(self.sector).1,
            partial_cache_lines: of_group * group.blocks(self.cache_line).1,
            partial_sectors: of_group * group.blocks(self.sector).1,
            is_scratch: self.is_scratch,
            is_planar: self.is_planar,
        }
    }
}
