//! Chooses how many work-groups share a compute unit of an NVIDIA GPU, by limiting their registers.
//!
//! Left alone, the compiler saves registers for groups that local memory has no room for, by delaying loads;
//! or it takes a few too many, and a whole group no longer fits.

use super::cost::Costs;
use super::geometry::Geometry;
use super::round::Round;
use super::tile::RoundLayout;

pub const WARP: u64 = 32;
const KIB: u64 = 1024;

/// The registers of each work-item when `resident` groups share a compute unit. Each of its four schedulers
/// has 512 for every lane, in steps of 8.
pub fn available(group_size: u64, resident: u64) -> u64 {
    (512 / (resident * group_size.div_ceil(WARP)).div_ceil(4) / 8 * 8).min(255)
}

/// The registers that hold a round's data.
pub fn for_data(round: &Round, layout: &RoundLayout, costs: &Costs) -> u64 {
    round.radix() * layout.at_once * costs.complex_bytes / 4
}

pub fn limit(passes: &[Geometry], costs: &Costs) -> Option<u64> {
    let device = costs.device;
    let group_size = passes.first().filter(|_| device.ptx && device.tuned("limit", 1) == 1)?.group_size;
    let rounds = passes.iter().flat_map(|pass| pass.pass.rounds.iter().zip(&pass.tile.rounds));
    let data = rounds.map(|(round, layout)| for_data(round, layout, costs)).max()?;
    // What local memory leaves is the first-level cache, and every load under way takes a whole line of it.
    let share = if passes.iter().any(|pass| pass.has_narrow_loads(costs)) { 0.72 } else { 0.88 };
    let each = passes.iter().map(|pass| pass.local_bytes(costs)).max()? + KIB;
    let most = ((device.local_bytes as f64 * share) as u64 / each).max((device.local_bytes / each).min(2));
    let most = most.min(2048 / group_size).clamp(1, 32);
    let fitting = |spare| {
        (1..=most).rev().find(|&resident| available(group_size, resident) >= data + spare).unwrap_or(1)
    };
    // Spare registers let loads start early, but not at the price of too little data under way.
    let is_enough =
        |&resident: &u64| resident >= most.min(2) && resident * each >= device.tuned("busy", 88) * KIB;
    let choices = [device.tuned("spare", 48), 32, 24].map(fitting);
    let resident = choices.into_iter().find(is_enough).unwrap_or(if choices[0] < 4 {
        choices[2]
    } else {
        choices[usize::from(choices[0] * each < 48 * KIB)]
    });
    Some(available(group_size, device.tuned("resident", resident)))
}
