//! Checks the buffers of a side that lies in several, and presents them as one region to the other checks.

use super::cl::{self, Handle};
use super::plan::Plan;
use super::request::Request;
use crate::error::{ensure, Result};
use crate::problem::buffers::{Planes, Region};
use crate::problem::{Layout, Role, Segments, Sides};

impl Plan {
    /// `regions` are those of each side's first buffers, and become those of the whole.
    pub(super) fn join_segments(
        &self,
        request: &Request,
        regions: &mut Planes<Region>,
    ) -> Result<Sides<Segments>> {
        let mut segments = Segments::NONE;
        if !request.has_segments() {
            return Ok(segments);
        }
        let side = |role| self.regions_of_side(role, regions[role], request.further[role]);
        let all = Sides([side(Role::Input)?, side(Role::Output)?]);
        self.check_apart(&all)?;
        let offsets = self.problem.lowest_offsets(request.offsets)?;
        for role in Role::BOTH.into_iter().filter(|&role| !request.further[role].is_empty()) {
            let (own, side) = (&all[role], self.problem.side(role));
            let elements = own[0].bytes / side.element_bytes();
            let splits_pairs = side.layout == Layout::Real && (elements | offsets[role]) % 2 == 1;
            segments[role] = Segments { count: own.len(), elements, splits_pairs };
            regions[role][0] = Region {
                // No handle has so low an address.
                allocation: 1 + usize::from(*own != all[Role::Input]),
                origin: 0,
                bytes: own.iter().map(|region| region.bytes).sum(),
                readable: own.iter().all(|region| region.readable),
                writable: own.iter().all(|region| region.writable),
                misalignment: own.iter().fold(0, |bits, region| bits | region.misalignment),
            };
        }
        Ok(segments)
    }

    fn regions_of_side(&self, role: Role, first: [Region; 2], further: &[Handle]) -> Result<Vec<Region>> {
        let (side, name) = (self.problem.side(role), role.name());
        let mut regions = first[..side.planes()].to_vec();
        if further.is_empty() {
            return Ok(regions);
        }
        ensure!(
            side.layout != Layout::Planar && side.callback.is_none(),
            NOT_IMPLEMENTED,
            "the {name} lies in several buffers, so it cannot be planar or have a callback"
        );
        for &buffer in further {
            let name = role.pick("a segment of the input", "a segment of the output");
            regions.push(cl::buffer_region(buffer, &self.site.shared.context, name)?);
        }
        let bytes = first[0].bytes;
        ensure!(
            bytes.is_multiple_of(side.element_bytes()) && regions[..further.len()].iter().all(|own| own.bytes == bytes),
            INVALID_BUFFER_SIZE,
            "the {name}'s segments, but for the last, must have one size, of whole elements; their bytes are {:?}",
            regions.iter().map(|own| own.bytes).collect::<Vec<_>>()
        );
        Ok(regions)
    }

    fn check_apart(&self, Sides([inputs, outputs]): &Sides<Vec<Region>>) -> Result<()> {
        let meets = |region: &Region, others: &[Region]| others.iter().any(|other| other.overlaps(region));
        // Two planes may interleave, which is checked later.
        let is_tangled = self.problem.output.planes() == 1
            && outputs.iter().enumerate().any(|(number, own)| meets(own, &outputs[..number]));
        ensure!(!is_tangled, INVALID_MEM_OBJECT, "two segments of the output overlap");
        let is_in_place = inputs == outputs && self.problem.input.planes() == self.problem.output.planes();
        ensure!(
            is_in_place || !inputs.iter().any(|own| meets(own, outputs)),
            INVALID_MEM_OBJECT,
            "with segments, the input and the output must be the same buffers in the same order, or have none in common"
        );
        ensure!(
            !self.attached.regions().any(|own| meets(own, inputs) || meets(own, outputs)),
            INVALID_MEM_OBJECT,
            "with segments, the input and the output must not overlap any buffer that the plan holds"
        );
        Ok(())
    }
}
