//! Checks an executable on private data, and replaces a wrong one by a plainer one.

use std::iter::successors;
use std::sync::Arc;

use once_cell::sync::Lazy;

use super::build::{build, replacement, schedule};
use super::cache::Cache;
use super::executable::Executable;
use super::site::Site;
use super::trial::{known, Digest, Rig};
use super::verdict::{Finding, Verdict};
use crate::device::{Device, Forced};
use crate::error::{failure, Error, ErrorKind, Result, Status};
use crate::log::LogLevel;
use crate::problem::{Measure, Precision, Problem, Transform, Usage};
use crate::schedule::{Kernel, Schedule};

/// The relative error of a wrong result, in single and in double precision: ten times what a right one has.
const TOLERANCES: [f64; 2] = [5e-6, 2e-14];
/// Two kernels both round, and some results, such as logarithms, magnify that.
const BETWEEN_KERNELS: f64 = 5.0;
/// Cross-power of real bins is their sign, which rounding flips now and then. The decibels of a faint bin have as
/// few right digits.
const COARSE_TOLERANCE: f64 = 0.03;
/// Kernels that vouch for others are planned within these limits, which every driver has seen most of.
const WITNESS_GROUP: u64 = 64;
const WITNESS_LOCAL_BYTES: u64 = 32 << 10;
/// One witness may be wrong itself.
const WITNESSES: usize = 2;
/// A short transform with twiddles, by which a witness's way of planning is held to known values.
const ANCHOR_LENGTH: usize = 120;

/// What is wrong, or what was found.
pub type Outcome = std::result::Result<Finding, String>;

pub fn tolerance_between_kernels(problem: &Problem) -> f64 {
    tolerance(problem, BETWEEN_KERNELS)
}

fn tolerance(problem: &Problem, factor: f64) -> f64 {
    let has_decibels = matches!(problem.measure, Some(Measure::Decibels { .. }));
    match has_decibels || problem.has_cross_power() && problem.is_trigonometric() {
        true => COARSE_TOLERANCE,
        false => factor * TOLERANCES[usize::from(problem.precision == Precision::Double)],
    }
}

/// This executable if it is right, else the first plainer one that is.
pub fn right_one(site: &Site, problem: &Problem, mut executable: Executable) -> Result<Executable> {
    let mut wrong: Vec<(Arc<Schedule>, String)> = vec![];
    loop {
        let flaw = match flaw(site, problem, &mut executable) {
            Ok(Some(flaw)) => flaw,
            Ok(None) => break,
            Err(error) if error.is_refusal => {
                executable = replacement(site, problem, &executable, &error).ok_or(error)?;
                continue;
            }
            Err(error) => return Err(error),
        };
        site.log(LogLevel::Summary, || {
            format!("the plan is wrong on this driver: {flaw}; trying a plainer one")
        });
        let Executable { usage, device, schedule: rejected, .. } = executable;
        wrong.push((rejected, flaw));
        let is_new = |own: &Schedule| wrong.iter().all(|other| other.0.kernels != own.kernels);
        let Some(plainer) = first_built(site, problem, usage, &device, is_new)? else {
            let (forms, first) = (wrong.len(), &wrong[0].1);
            return Err(failure!(
                WRONG_RESULT,
                "this driver computes all {forms} forms of the plan wrongly, of which the first fails since {first}; \
                 please report it with the output of `clfftx check`"
            ));
        };
        executable = plainer;
        executable.origin = "a plainer form, since the first was wrong".into();
    }
    executable.rejected = wrong.len();
    Ok(executable)
}

/// Notes what it finds in the executable, unless that is a flaw.
pub fn flaw(site: &Site, problem: &Problem, executable: &mut Executable) -> Result<Option<String>> {
    type Key = (String, Problem, Usage, Vec<String>);
    // For programs that make the same plan again for each transform.
    static OUTCOMES: Lazy<Cache<Key, Outcome>> = Lazy::new(|| Cache::new(256, 32 << 20));
    let batch = executable.schedule.telling_batch(problem);
    let kernels: Vec<String> = executable.schedule.kernels.iter().map(|kernel| kernel.key()).collect();
    let bytes = kernels.iter().map(|text| text.len() as u64).sum();
    let key = (site.target.identity.clone(), problem.with_batch(batch)?, executable.usage, kernels);
    let outcome = match OUTCOMES.get_or_make(&key, bytes, || examine(site, problem, &key.1, executable)) {
        Ok(outcome) => Outcome::clone(&outcome),
        Err(error) if lacks_means(&error) => {
            Ok(Finding::unchecked(&format!("it cannot be tried: {error}"), batch))
        }
        Err(error) => return Err(error.about("verifying the plan")),
    };
    match outcome {
        Ok(finding) => executable.finding = finding,
        Err(flaw) => return Ok(Some(flaw)),
    }
    site.log(LogLevel::Summary, || format!("verified: {}", executable.finding.words));
    Ok(None)
}

/// Drivers also say `CL_OUT_OF_RESOURCES` when a kernel has crashed, so that is not among them.
fn lacks_means(error: &Error) -> bool {
    let statuses = [
        Status::MEM_OBJECT_ALLOCATION_FAILURE,
        Status::OUT_OF_HOST_MEMORY,
        Status::INVALID_BUFFER_SIZE,
        Status::INVALID_OPERATION,
        Status::NOT_IMPLEMENTED,
    ];
    statuses.contains(&error.status)
}

/// `trial` is `problem` with a smaller batch.
fn examine(site: &Site, problem: &Problem, trial: &Problem, executable: &mut Executable) -> Result<Outcome> {
    let (stand_in, batch) = (problem.with_stand_ins(), trial.batch.count);
    if stand_in == *problem && problem.runs_only_own_code() {
        return judge(site, trial, executable);
    }
    let reason = "a user's code is never run on private data";
    let forced = Some(Forced::Choices(executable.schedule.choices()));
    let device = executable.device.forcing(forced);
    if !stand_in.runs_only_own_code() || schedule(&stand_in, executable.usage, &device).is_err() {
        return Ok(Ok(Finding::unchecked(reason, batch)));
    }
    let mut twin = build(&site.quiet(), &stand_in, executable.usage, &device)?;
    let outcome = judge(site, &trial.with_stand_ins(), &mut twin)?;
    Ok(outcome.map(|finding| match finding.verdict {
        Verdict::Unchecked => Finding::unchecked(reason, batch),
        _ => Finding::unchecked(&format!("{reason}; without that code, the same plan is right"), batch),
    }))
}

fn judge(site: &Site, problem: &Problem, executable: &mut Executable) -> Result<Outcome> {
    let (usage, batch) = (executable.usage, problem.batch.count);
    let mut rig = Rig::new(site, problem, usage)?;
    let results: Vec<Digest> =
        rig.shifts().iter().map(|&shift| rig.result(executable, shift)).collect::<Result<_>>()?;
    let compared = |expected: &Digest, tolerance, verdict, with: &str| {
        let words = format!("yes, against {with}, on a batch of {batch}");
        results
            .iter()
            .find_map(|own| own.flaw(expected, tolerance))
            .map_or(Ok(Finding { verdict, words, batch }), Err)
    };
    if known::can_compute(problem, usage) {
        return Ok(compared(
            &known::result(&rig),
            tolerance(problem, 1.0),
            Verdict::MatchesHost,
            "the host's values",
        ));
    }
    let (mut heard, mut outcome) = (vec![executable.schedule.clone()], None);
    let mut device = executable.device.forcing(None);
    while heard.len() <= WITNESSES && !matches!(outcome, Some(Ok(_))) {
        let Some(mut witness) = next_witness(site, problem, usage, &device, &heard)? else { break };
        outcome = Some(match anchor_flaw(site, problem.precision, &witness.device)? {
            Some(flaw) => Err(format!("even a short transform fails: {flaw}")),
            None => {
                let (expected, tolerance) =
                    (rig.result(&mut witness, 0)?, tolerance_between_kernels(problem));
                let whose = match are_new(&witness.schedule.kernels, &heard) {
                    true => "other kernels",
                    false => "other kernels, which share only the last sum of the energies",
                };
                compared(&expected, tolerance, Verdict::MatchesOtherKernels, whose)
            }
        });
        heard.push(witness.schedule);
        device = witness.device;
    }
    Ok(outcome
        .unwrap_or_else(|| Ok(Finding::unchecked("there are no other kernels to compare it with", batch))))
}

/// A plain plan that has no kernel in common with any that was `heard`.
fn next_witness(
    site: &Site,
    problem: &Problem,
    usage: Usage,
    device: &Device,
    heard: &[Arc<Schedule>],
) -> Result<Option<Executable>> {
    let mut plain = device.clone();
    while plain.group_size > WITNESS_GROUP || plain.local_bytes > WITNESS_LOCAL_BYTES {
        let Some(smaller) = plain.smaller() else { break };
        plain = smaller;
    }
    // The plainest form of all can only be held against a less plain one. A short sum of energies has only one form.
    for (device, is_strict) in [(&plain, true), (&site.device, true), (&plain, false), (&site.device, false)]
    {
        let is_wanted =
            |own: &Schedule| are_new(if is_strict { &own.kernels } else { own.kernels_of_passes() }, heard);
        if let Some(witness) = first_built(&site.quiet(), problem, usage, device, is_wanted)? {
            return Ok(Some(witness));
        }
    }
    Ok(None)
}

fn are_new(kernels: &[Kernel], heard: &[Arc<Schedule>]) -> bool {
    heard
        .iter()
        .flat_map(|own| &own.kernels)
        .all(|known| kernels.iter().all(|own| own.source != known.source))
}

fn anchor_flaw(site: &Site, precision: Precision, device: &Device) -> Result<Option<String>> {
    let problem = Problem::new(&Transform::complex(precision, &[ANCHOR_LENGTH]).batch(ANCHOR_LENGTH))?;
    let usage = Usage::APART;
    let mut rig = Rig::new(site, &problem, usage)?;
    let result = rig.result(&mut build(&site.quiet(), &problem, usage, device)?, 0)?;
    Ok(result.flaw(&known::result(&rig), tolerance(&problem, 1.0)))
}

/// The first executable, for `device` or one ever smaller, that the driver builds and whose schedule is wanted.
fn first_built(
    site: &Site,
    problem: &Problem,
    usage: Usage,
    device: &Device,
    is_wanted: impl Fn(&Schedule) -> bool,
) -> Result<Option<Executable>> {
    for device in successors(Some(device.forcing(None)), Device::smaller) {
        if !schedule(problem, usage, &device).is_ok_and(|own| is_wanted(&own)) {
            continue;
        }
        match build(site, problem, usage, &device) {
            Ok(executable) if is_wanted(&executable.schedule) => return Ok(Some(executable)),
            Err(error) if !error.is_refusal && error.kind() != ErrorKind::OutOfMemory => return Err(error),
            _ => {}
        }
    }
    Ok(None)
}
