//! Finds the description of a device under which the planner does best, so that sizes which were never timed gain.
//!
//! Descriptions that differ from the champion in a word or two challenge it in turn, each with its first plan for a spread
//! of probes. One that is behind after the first probes is given up. A new champion is stored at once.

use std::time::Duration;

use super::course::{Course, INCUMBENT};
use super::effort::{in_parallel, Effort};
use super::report::Tuned;
use crate::device::Adjustments;
use crate::error::Result;
use crate::problem::{notation, Precision, Problem, Role, Usage};
use crate::runtime::build::build;
use crate::runtime::site::Site;
use crate::runtime::{supply, verify};

const SUBJECT: &str = "the device";
/// One of each kind of plan. A slow compiler gets to fewer, so the first few differ most. Those without a batch fill
/// the probes' memory.
const PROBES: [&str; 14] = [
    "c2c f32 4096",
    "c2c f32 720x600",
    "r2c f32 120000",
    "c2c f32 1200",
    "c2c f32 131072",
    "c2c f32 509",
    "c2r f32 512x512",
    "c2c f32 64x64x64",
    "c2c f32 96",
    "c2c f32 10000",
    "r2c f32 2048",
    "c2c f64 2048",
    "c2c f64 360x360",
    "c2c f32 640x480 batch=1",
];
const FIRST_PROBES: usize = 4;
/// The input of a probe: on a GPU, unless that is more than this part of its memory, and on a CPU.
const GPU_BYTES: u64 = 192 << 20;
const MEMORY_PART: u64 = 32;
const CPU_BYTES: u64 = 16 << 20;
/// The part of the time limit after which no further probe is set up.
const SETUP_PART: f64 = 0.2;
/// Speeds over the champion's, as geometric means: to go on after the first probes, and to win.
const HOPEFUL: f64 = 0.985;
const LEAST_GAIN: f64 = 1.01;
/// The times of both are taken again so often before a challenger wins.
const FINAL_TURNS: usize = 2;

struct Probe {
    course: Course,
    /// The champion's runner.
    champion: usize,
}

pub fn tune_device(mut effort: Effort) -> Result<Vec<Tuned>> {
    let site = effort.site.about(SUBJECT);
    let mut first = supply::tunings(&site).for_device().map(|found| found.1).unwrap_or_default();
    let mut probes = set_up(&mut effort, &site, first)?;
    // Stored adjustments that give wrong plans are given up.
    let wrong: usize = probes.iter().map(|probe| probe.course.wrong).sum();
    if wrong > 0 && first != Adjustments::default() {
        first = Adjustments::default();
        effort.store(first, None, &summary(&probes, first, first))?;
        let again = set_up(&mut effort, &site, first)?;
        if !again.is_empty() {
            probes = again;
            probes[0].course.wrong += wrong;
        }
    }
    if probes.is_empty() {
        effort.report(Tuned::untimed(SUBJECT.into(), None), 1.0);
        return Ok(effort.results);
    }
    let (mut champion, mut heard) = (first, vec![first]);
    let may_use_atomics = supply::may_use_atomics(&site, &probes[0].course.problem);
    loop {
        let mut waiting = champion.neighbours(&site.device, may_use_atomics);
        waiting.retain(|other| !heard.contains(other));
        let done = heard.len() as f64 / (heard.len() + waiting.len()) as f64;
        let Some(&challenger) = waiting.first().filter(|_| effort.may_go_on(SUBJECT, done, 1.0)) else {
            break;
        };
        heard.push(challenger);
        if challenge(&mut effort, &mut probes, challenger)? {
            champion = challenger;
            effort.store(champion, None, &summary(&probes, champion, first))?;
        }
    }
    let tuned = summary(&probes, champion, first);
    effort.store(champion, None, &tuned)?;
    effort.report(tuned, 1.0);
    Ok(effort.results)
}

fn problems(site: &Site) -> Result<Vec<(Problem, Usage)>> {
    let device = &site.device;
    let bytes = if site.target.facts.is_cpu { CPU_BYTES } else { GPU_BYTES };
    let bytes = bytes.min(device.memory_bytes / MEMORY_PART).min(device.max_allocation / 2);
    let mut problems = vec![];
    for line in PROBES {
        let (problem, usage) = notation::read(line)?;
        let batch = if line.contains("batch") { 1 } else { bytes / problem.known_bytes(Role::Input) };
        if device.fp64 || problem.precision == Precision::Single {
            problems.push((problem.with_batch(batch.max(1))?, usage));
        }
    }
    Ok(problems)
}

fn set_up(effort: &mut Effort, site: &Site, adjustments: Adjustments) -> Result<Vec<Probe>> {
    let mut probes = vec![];
    for wave in problems(site)?.chunks(effort.threads) {
        if !effort.may_go_on(SUBJECT, 0.0, if probes.len() < FIRST_PROBES { 1.0 } else { SETUP_PART }) {
            break;
        }
        let built = in_parallel(effort.threads, wave, |(problem, usage)| {
            let device = supply::adjusted(site, problem, adjustments, None);
            verify::right_one(site, problem, build(&site.quiet(), problem, *usage, &device)?)
        });
        for ((problem, _), incumbent) in wave.iter().zip(built) {
            let mut course = Course::new(site, problem.clone(), incumbent?)?;
            course.rest();
            probes.push(Probe { course, champion: INCUMBENT });
        }
    }
    Ok(probes)
}

/// Whether the challenger is right and faster. If so, its runners become the champion's.
fn challenge(effort: &mut Effort, probes: &mut [Probe], challenger: Adjustments) -> Result<bool> {
    let (site, mut runners) = (effort.site.quiet(), vec![]);
    while runners.len() < probes.len() {
        let end =
            if runners.is_empty() { FIRST_PROBES } else { runners.len() + effort.threads }.min(probes.len());
        let wave: Vec<_> = probes[runners.len()..end]
            .iter()
            .map(|probe| (&probe.course.problem, probe.course.usage))
            .collect();
        let built = in_parallel(effort.threads, &wave, |&(problem, usage)| {
            build(&site, problem, usage, &supply::adjusted(&site, problem, challenger, None))
        });
        for (probe, executable) in probes[runners.len()..end].iter_mut().zip(built) {
            let Ok(executable) = executable else { return Ok(false) };
            runners.push(probe.course.enter(executable)?);
            probe.course.rest();
        }
        let is_over = runners.len() < probes.len() && !effort.may_go_on(SUBJECT, 0.0, 1.0);
        if is_over || speed(probes, &runners) < HOPEFUL {
            return Ok(false);
        }
    }
    if speed(probes, &runners) < LEAST_GAIN {
        return Ok(false);
    }
    for (Probe { course, champion }, &runner) in probes.iter_mut().zip(&runners) {
        if runner != *champion && course.is_right(runner)? {
            course.time_again(&[*champion, runner], FINAL_TURNS)?;
        }
        course.rest();
    }
    // A cache changes other kernels too, and may win by those. Standard atomics must have proved themselves.
    let device = challenger.applied(&site.device, true);
    let is_unproven =
        !device.means.device_fence && device.shared_cache_bytes > site.device.shared_cache_bytes;
    let proves = |(Probe { course, champion }, &runner): (&Probe, &usize)| {
        course.trails(runner) && course.time(runner) <= course.time(*champion)
    };
    let wins =
        speed(probes, &runners) >= LEAST_GAIN && (!is_unproven || probes.iter().zip(&runners).any(proves));
    if wins {
        probes.iter_mut().zip(runners).for_each(|(probe, runner)| probe.champion = runner);
    }
    Ok(wins)
}

/// The geometric mean of the times of one runner for each of the first probes, in seconds. One that has failed takes
/// for ever.
fn mean_time(probes: &[Probe], runners: impl Iterator<Item = usize>) -> f64 {
    let seconds = |(probe, runner): (&Probe, usize)| {
        probe.course.time(runner).map_or(f64::INFINITY, |time| time.as_secs_f64())
    };
    let logarithms: Vec<f64> = probes.iter().zip(runners).map(seconds).map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

fn speed(probes: &[Probe], runners: &[usize]) -> f64 {
    let own = mean_time(probes, runners.iter().copied());
    let champions = mean_time(&probes[..runners.len()], probes.iter().map(|probe| probe.champion));
    if own.is_finite() {
        champions / own
    } else {
        0.0
    }
}

fn summary(probes: &[Probe], champion: Adjustments, first: Adjustments) -> Tuned {
    let [before, after] = [
        mean_time(probes, std::iter::repeat(INCUMBENT)),
        mean_time(probes, probes.iter().map(|own| own.champion)),
    ]
    .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
    let words = if champion == Adjustments::default() {
        "its own description".into()
    } else {
        format!("`{champion}`")
    };
    Tuned {
        subject: SUBJECT.into(),
        before,
        after,
        tried: probes.iter().map(|probe| probe.course.tried()).sum(),
        wrong: probes.iter().map(|probe| probe.course.wrong).sum(),
        outcome: format!(
            "{} {words}, by {} transforms",
            if champion == first { "keeps" } else { "now" },
            probes.len()
        ),
        error: None,
    }
}
