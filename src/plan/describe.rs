//! A plan in words.

use super::Plan;
use crate::ir::Port;
use crate::plan::algorithm::shape::Shape;
use crate::plan::launch::geometry::Geometry;
use crate::plan::passes::memory::Memory;
use std::fmt::Write;

fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => format!("{bytes} B"),
        10_000..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

fn place(memory: &Memory) -> &'static str {
    match memory.port {
        Port::Input => "input",
        Port::Output => "output",
        _ => "scratch",
    }
}

impl Geometry {
    /// The rounds, with each butterfly's radix.
    pub fn summary(&self) -> String {
        let rounds = self.pass.rounds.iter().map(|round| match round.butterflies() {
            0 => "copy".into(),
            count => vec![round.radix().to_string(); count].join("*"),
        });
        let rounds = rounds.collect::<Vec<String>>().join(", ");
        format!("rounds {rounds}; {} lines and {} work-items a group", self.lines, self.group_size)
    }
}

impl Plan {
    /// `cell_bytes` is the size of a cell of local memory, and `planes` the buffers of input and output.
    pub fn describe(&self, batch: u64, cell_bytes: u64, planes: [usize; 2], table_bytes: u64) -> String {
        let bytes = |shape: &Shape, memory: &Memory| {
            let planes = match memory.port {
                Port::Input => planes[0],
                Port::Output => planes[1],
                _ => 1,
            };
            shape.extents.product_for(batch).saturating_mul(memory.element_bytes * planes as u64)
        };
        let mut text = String::new();
        for (axis, recipe) in self.recipes.iter().enumerate() {
            let _ = writeln!(text, "axis {axis}: {recipe}");
        }
        let (mut passes, mut traffic) = (0, 0u64);
        for launch in &self.launches {
            for (at, (geometry, ends)) in launch.passes.iter().zip(launch.memories.windows(2)).enumerate() {
                let read = bytes(&geometry.pass.first().input, &ends[0]);
                let written = bytes(&geometry.pass.last().output, &ends[1]);
                passes += 1;
                traffic = traffic.saturating_add(read).saturating_add(written);
                let _ = writeln!(
                    text,
                    "pass {passes}: reads {} of {}, writes {} of {}\n  {}; {} of local memory",
                    size(read),
                    place(&ends[0]),
                    size(written),
                    place(&ends[1]),
                    geometry.summary(),
                    size((geometry.tile.cells + geometry.tile.zero_bin_cells) * cell_bytes),
                );
                if let Some(trail) = launch.trail.as_ref().filter(|_| at > 0) {
                    let _ = writeln!(
                        text,
                        "  in the same launch, {} slabs behind, from the cache",
                        trail.lag.div_ceil(trail.pieces)
                    );
                }
            }
        }
        if cfg!(feature = "tuning") {
            for launch in &self.launches {
                let _ =
                    writeln!(text, "estimate: {} {} {:?}", launch.time, launch.resident, launch.amounts.0);
            }
        }
        let layout = self.scratch.layout(batch);
        let launches = self.launches.len() as u64 * batch.div_ceil(layout.part);
        let _ = writeln!(text, "passes: {passes}\nlaunches: {launches}\nmemory traffic: {}", size(traffic));
        let _ = writeln!(text, "tables: {}\nscratch: {}", size(table_bytes), size(layout.bytes));
        if let Some(other) = self.scratch_without_output.as_ref().map(|needs| needs.layout(batch).bytes) {
            let _ = writeln!(text, "scratch with a write-only output: {}", size(other));
        }
        text
    }
}
