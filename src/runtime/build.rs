//! From a problem to an executable: plans, builds the programs and tables, and falls back when the driver refuses.

use std::sync::Arc;
use std::thread;

use once_cell::sync::Lazy;

use super::cache::Cache;
use super::cl::{Buffer, Program};
use super::context::Share;
use super::executable::{check_memory, Executable};
use super::host_memory::{has_room_for_builds, is_large};
use super::programs;
use super::refusals::Retreat;
use super::site::Site;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::log::LogLevel;
use crate::platform::can_wait_for_threads;
use crate::problem::{Problem, Usage};
use crate::schedule::Schedule;

/// Drivers compile on the calling thread, and recurse deeply on long kernels.
pub const COMPILER_STACK_BYTES: usize = 32 << 20;

/// Remembered, because planning and generating take most of the time of a second plan of one shape.
pub fn schedule(problem: &Problem, usage: Usage, device: &Device) -> Result<Arc<Schedule>> {
    static SCHEDULES: Lazy<Cache<(Problem, Usage, Device), Schedule>> =
        Lazy::new(|| Cache::new(128, 16 << 20));
    let key = (problem.clone(), usage, device.clone());
    if let Some(schedule) = SCHEDULES.get(&key) {
        return Ok(schedule);
    }
    let schedule = Schedule::new(problem, usage, device)?;
    let bytes =
        schedule.kernels.iter().map(|kernel| (kernel.source.len() + kernel.text().len()) as u64).sum();
    SCHEDULES.get_or_make(&key, bytes, || Ok(schedule))
}

fn with_retreat<T>(site: &Site, problem: &Problem, usage: Usage, act: impl FnOnce(Retreat) -> T) -> T {
    act(Retreat {
        refusals: &site.target.refusals,
        has_user_code: problem.has_callback() || problem.function.is_some(),
        plan: &|device| schedule(problem, usage, device),
        log: &|message| site.log(LogLevel::Summary, || message),
    })
}

/// Plans again while the driver refuses the kernels, or they spill.
pub fn build(site: &Site, problem: &Problem, usage: Usage, device: &Device) -> Result<Executable> {
    let realise = |device: &Device, schedule| realise(site, problem.batch.count, usage, device, schedule);
    let executable = with_retreat(site, problem, usage, |retreat| retreat.run(device, realise))?;
    let Some(roomier) = executable.roomier_device(&site.target)? else { return Ok(executable) };
    site.log(LogLevel::Summary, || "trying more registers, since a kernel spills".into());
    build(site, problem, usage, &roomier)
}

/// What takes the place of an executable whose first launch was `refused` with `error`.
pub fn replacement(
    site: &Site,
    problem: &Problem,
    refused: &Executable,
    error: &Error,
) -> Option<Executable> {
    with_retreat(site, problem, refused.usage, |retreat| {
        let (concession, device) = retreat.step(&refused.device, &refused.schedule, error)?;
        let mut executable = build(site, problem, refused.usage, &device).ok()?;
        executable.on_trial = Some(concession).filter(|_| !retreat.has_user_code);
        Some(executable)
    })
}

fn realise(
    site: &Site,
    batch: u64,
    usage: Usage,
    device: &Device,
    schedule: Arc<Schedule>,
) -> Result<Executable> {
    check_memory(&schedule, batch, device)?;
    site.log(LogLevel::Summary, || format!("new schedule\n{}", schedule.describe(batch)));
    schedule.kernels.iter().for_each(|kernel| programs::dump(kernel, &site.options));
    let (programs, tables) = programs_and_tables(site, &schedule)?;
    Executable::new(&site.target, device, usage, batch, schedule, programs, tables)
}

type Resources = (Vec<Arc<Program>>, Vec<Arc<Vec<Buffer>>>);

/// Builds each missing program on a thread of its own, since the caller's stack may be small. Where the driver and the
/// memory allow it, they run side by side while this thread fills the tables.
fn programs_and_tables(site: &Site, schedule: &Schedule) -> Result<Resources> {
    let Site { shared, target, options, .. } = site;
    let may_overlap = once_cell::unsync::Lazy::new(|| {
        target.quirks().builds_may_overlap && has_room_for_builds(schedule.kernels.len())
    });
    let has_threads = once_cell::unsync::Lazy::new(can_wait_for_threads);
    thread::scope(|scope| {
        let start = |kernel, is_allowed: &dyn Fn() -> bool| {
            let builder = thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
            (shared.built_program(target, kernel).is_none() && is_allowed() && *has_threads)
                .then(|| builder.spawn_scoped(scope, move || shared.program(target, kernel, options)).ok())?
        };
        let builds: Vec<_> = schedule.kernels.iter().map(|kernel| start(kernel, &|| *may_overlap)).collect();
        let fill_tables = || tables(shared, schedule, site.device.segment_bytes());
        // A compiler aborts if a large table has taken its memory, so those wait for it.
        let early = (!schedule.tables.iter().any(is_large)).then(fill_tables).transpose()?;
        let finish = |(build, kernel): (Option<thread::ScopedJoinHandle<_>>, _)| match build
            .or_else(|| start(kernel, &|| has_room_for_builds(1)))
        {
            Some(build) => build.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => shared.program(target, kernel, options),
        };
        let programs = builds.into_iter().zip(&schedule.kernels).map(finish).collect::<Result<_>>()?;
        Ok((programs, early.map_or_else(fill_tables, Ok)?))
    })
}

/// The largest is filled first, while the host holds no other.
fn tables(shared: &Share, schedule: &Schedule, segment_bytes: u64) -> Result<Vec<Arc<Vec<Buffer>>>> {
    let largest = schedule.tables.iter().max_by_key(|table| table.bytes());
    let _held = largest.map(|table| shared.table(table, segment_bytes)).transpose()?;
    schedule.tables.iter().map(|table| shared.table(table, segment_bytes)).collect()
}
