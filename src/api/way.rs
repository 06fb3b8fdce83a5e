//! Decides whether slices go to the device whole or in chunks, and how many chunks each device holds at once.

use std::sync::Arc;

use super::plan::{Plan, Way};
use crate::error::{failure, Result};
use crate::problem::{Aliasing, Direction, Problem, Role, Sides, Transform, MAX_SEGMENTS};
use crate::runtime::{copying_threads, Site};
use crate::split::Sweeps;

/// A chunk's calls of the driver take about as long as the least chunk travels.
const CHUNK_BYTES: [u64; 2] = [1 << 20, 16 << 20];
const CHUNKS_ON_CPU: u64 = 64;
/// A smaller batch gains nothing by overlap.
const LEAST_STREAMED_BYTES: u64 = 16 << 20;
/// One goes up, one is transformed, and one comes down.
const LEAST_SLOTS: usize = 3;
/// A CPU's slots have a thread each. A GPU's keep its bus busy both ways.
const MOST_SLOTS_ON_CPU: usize = 10;
const SLOTS_ON_GPU: usize = 6;
/// A chunk's side takes at most this part of the budget, which leaves room for so many slots and some scratch.
const CHUNK_PART: u64 = 8;
/// No plan's scratch and tables take this many times its data as complex numbers.
const MOST_HELD_PER_DATA: u64 = 64;

fn budget(site: &Site) -> Result<u64> {
    let memory = site.device.memory_bytes;
    Ok(site.options.budget()?.map_or(memory / 4 * 3, |bytes| bytes.min(memory)))
}

/// Several sites may be one device.
fn share_of_budget(site: &Site, sites: &[Site]) -> Result<u64> {
    Ok(budget(site)? / sites.iter().filter(|other| other.target.device == site.target.device).count() as u64)
}

/// Nothing hides the first chunk and the last, and on a GPU a geometric mean balances that against the driver's calls.
/// A CPU does better with chunks that stay in its cache.
fn usual_chunk_bytes(bytes: u64, sites: &[Site]) -> u64 {
    let ([least, most], count) = (CHUNK_BYTES, sites.len() as u64);
    let wanted = match sites.iter().all(|site| site.device.cpu_lanes.is_some()) {
        true => bytes / CHUNKS_ON_CPU,
        false => bytes.saturating_mul(least).isqrt() / count,
    };
    wanted.clamp(least, most).min(bytes / count)
}

impl Plan {
    /// `None` if the data goes whole to the first of the `sites`, which is the plan's own.
    pub(super) fn way(&self, sites: &[Site], direction: Direction, is_in_place: bool) -> Result<Option<Way>> {
        let problem = self.runtime().problem.clone();
        let [input, output] = Role::BOTH.map(|role| problem.known_bytes(role));
        let (larger, data) =
            (input.max(output), Sides(if is_in_place { [input.max(output), 0] } else { [input, output] }));
        let fits = |room: u64| {
            let is_small =
                problem.points().saturating_mul(MOST_HELD_PER_DATA * 16).saturating_add(input + output)
                    <= room;
            let held = || if is_small { Ok(0) } else { self.held_bytes(is_in_place) };
            slots(&sites[0], room, data, 0) > 0
                && held().is_ok_and(|held| slots(&sites[0], room, data, held) > 0)
        };
        let fits_whole = fits(budget(&sites[0])?);
        let gains = sites.len() > 1 || sites[0].device.cpu_lanes.is_none() && larger >= LEAST_STREAMED_BYTES;
        if fits_whole && !gains {
            return Ok(None);
        }
        let least = sites
            .iter()
            .try_fold(u64::MAX, |least, site| share_of_budget(site, sites).map(|own| own.min(least)))?;
        let usual = usual_chunk_bytes(larger, sites);
        let sizes = || {
            std::iter::successors(Some(least / CHUNK_PART), |most| Some(most / 4))
                .take_while(|&most| most > 0)
        };
        let batches =
            sizes().map(|most| Sweeps::of_batch(self.transform(), &problem, is_in_place, usual.min(most)));
        let mut of_batch = String::new();
        for sweeps in batches {
            let sweeps = match sweeps {
                Ok(sweeps) => sweeps,
                Err(_) if problem.batch.count == 1 => break,
                Err(reason) => {
                    of_batch = format!(", and its batch cannot go in chunks, since {reason}");
                    break;
                }
            };
            match with_slots(sweeps, sites)? {
                Some(way) if !fits_whole || way.1.iter().sum::<usize>() > 1 => return Ok(Some(way)),
                _ => {}
            }
        }
        if fits_whole {
            return Ok(None);
        }
        let mut cause = failure!(MEM_OBJECT_ALLOCATION_FAILURE, "not even the smallest chunks fit");
        for most in sizes() {
            match Sweeps::of_axes(self.transform(), direction, is_in_place, usual.min(most), most) {
                Ok(sweeps) => match with_slots(sweeps, sites)? {
                    Some(way) => return Ok(Some(way)),
                    None => continue,
                },
                Err(error) => cause = error,
            }
            break;
        }
        // The default budget only leaves room for others.
        if sites[0].options.budget()?.is_none() && data.0.iter().sum::<u64>() <= sites[0].device.memory_bytes
        {
            return Ok(None);
        }
        Err(cause.about(&format!(
            "the transform needs more of the device's memory than the budget of {least} bytes{of_batch}"
        )))
    }

    fn held_bytes(&self, is_in_place: bool) -> Result<u64> {
        let plan = self.runtime();
        let spectra = if self.taps.is_some() { plan.problem.spans().spectra_bytes } else { 0 };
        Ok(spectra + plan.held_bytes(if is_in_place { Aliasing::InPlace } else { Aliasing::Separate })?)
    }

    pub(super) fn at(site: &Site, transform: &Transform) -> Result<Self> {
        Self::unbuilt(site.shared.clone(), site.target.device, transform, &site.options)
    }
}

/// How many pairs of buffers with these sizes fit in the `room`, beside what plans hold.
fn slots(site: &Site, room: u64, bytes: Sides<u64>, held: u64) -> u64 {
    let fit_buffers =
        bytes.0.iter().all(|bytes| bytes.div_ceil(site.device.segment_bytes()) <= MAX_SEGMENTS as u64);
    room.checked_sub(held).filter(|_| fit_buffers).map_or(0, |room| room / bytes.0.iter().sum::<u64>().max(1))
}

/// `None` unless every device has room for a chunk.
fn with_slots(sweeps: Sweeps, sites: &[Site]) -> Result<Option<Way>> {
    let (bytes, chunks) = (sweeps.chunk_bytes(), sweeps.list().map(|sweep| sweep.1).max().unwrap_or(1));
    let wanted = |site: &Site| {
        let slots = site.device.cpu_lanes.map_or(SLOTS_ON_GPU, |_| copying_threads().min(MOST_SLOTS_ON_CPU));
        ((slots / sites.len()).max(LEAST_SLOTS) as u64).min(chunks.div_ceil(sites.len() as u64))
    };
    let mut shapes: Vec<(Transform, bool)> =
        sweeps.shapes().map(|(own, chunk)| (own, chunk.is_in_place)).collect();
    shapes.dedup();
    let mut counts = vec![];
    for site in sites {
        let room = share_of_budget(site, sites)?;
        if slots(site, room, bytes, 0) == 0 {
            return Ok(None);
        }
        let mut held = 0u64;
        for (transform, is_in_place) in &shapes {
            held =
                held.saturating_add(Plan::at(site, transform)?.held_bytes(*is_in_place).unwrap_or(u64::MAX));
        }
        counts.push(slots(site, room, bytes, held).min(wanted(site)) as usize);
    }
    Ok((!counts.contains(&0)).then(|| Arc::new((sweeps, counts))))
}

/// Whether the plan reads buffers of its own context, which no other can.
pub(super) fn has_attachments(problem: &Problem) -> bool {
    problem.convolution.is_some() || problem.slots().next().is_some()
}
