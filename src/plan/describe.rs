//! A plan in words. Tests and the tool read these lines.

use super::algorithm::shape::End;
use super::build::Plan;
use super::launch::geometry::Geometry;
use super::launch::scratch::ScratchNeeds;
use super::passes::memory::Memory;
use crate::kernel::Port;
use std::collections::BTreeMap;

fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => format!("{bytes} B"),
        10_000..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

impl Plan {
    /// `without_output` is the scratch that a write-only output would need, if that is to be mentioned.
    pub fn describe(&self, batch: u64, table_bytes: u64, without_output: Option<&ScratchNeeds>) -> String {
        // Of two DFTs on one axis, the later one is named.
        let axes: BTreeMap<_, _> =
            self.dfts.iter().map(|dft| dft.axis).zip(&self.choices.outline.methods).collect();
        let mut lines: Vec<_> = axes.iter().map(|(axis, method)| format!("axis {axis}: {method}")).collect();
        let (mut passes, mut traffic) = (0, 0u64);
        for launch in &self.launches {
            for (at, (geometry, ends)) in launch.passes.iter().zip(launch.memories.windows(2)).enumerate() {
                let [(read, source), (written, sink)] =
                    End::BOTH.map(|end| self.moved(geometry, end, &ends[end as usize], batch));
                passes += 1;
                traffic = traffic.saturating_add(read).saturating_add(written);
                let (read, written) = (size(read), size(written));
                lines.push(format!("pass {passes}: reads {read} of {source}, writes {written} of {sink}"));
                let local = size((geometry.tile.cells + geometry.tile.zero_bin_cells) * self.cell_bytes);
                lines.push(format!("  {}; {local} of local memory", geometry.summary()));
                if let Some(trail) = launch.trail.as_ref().filter(|_| at > 0) {
                    let slabs = trail.lag.div_ceil(trail.portions);
                    lines.push(format!("  in the same launch, {slabs} slabs behind, from the cache"));
                }
            }
        }
        let layout = self.scratch.layout(batch);
        let adder = if self.terms_left().is_some() { "then a launch" } else { "the last launch also" };
        let terms = self.scratch.energy_terms;
        lines.extend(
            terms.map(|terms| format!("{adder} adds {} terms into the energies", terms.count * batch)),
        );
        let launches = (self.launches.len() as u64 + u64::from(self.terms_left().is_some()))
            * batch.div_ceil(layout.part);
        lines.push(format!("passes: {passes}\nlaunches: {launches}\nmemory traffic: {}", size(traffic)));
        lines.push(format!("tables: {}\nscratch: {}", size(table_bytes), size(layout.bytes)));
        if let Some(needs) = without_output {
            lines.push(format!("scratch with a write-only output: {}", size(needs.layout(batch).bytes)));
        }
        lines.push(format!("choices: {}\n", self.choices));
        lines.join("\n")
    }

    /// The bytes that a pass moves at one end, and the name of that place.
    fn moved(&self, geometry: &Geometry, end: End, memory: &Memory, batch: u64) -> (u64, &'static str) {
        let (planes, name) = match memory.port {
            Port::Input => (self.planes[0], "input"),
            Port::Output => (self.planes[1], "output"),
            _ => (1, "scratch"),
        };
        (
            geometry.pass.shape(end).extents.product_for(batch).saturating_mul(memory.element_bytes * planes),
            name,
        )
    }
}
