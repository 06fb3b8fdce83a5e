//! Gives a plan its executables: as tuned where that holds, else by the estimate, and verified if that is asked for.

use std::sync::Arc;

use super::build::{self, build};
use super::executable::Executable;
use super::site::Site;
use super::stored::{record, Owner, Tunings};
use super::verify;
use crate::device::{Adjustments, Device, Forced};
use crate::error::{failure, Error, Result, Status};
use crate::log::LogLevel;
use crate::problem::{Problem, Scalar, Usage};

pub fn executable(site: &Site, problem: &Problem, usage: Usage) -> Result<Executable> {
    let mut skipped = Skipped::default();
    let mut executable = match tuned(site, problem, usage, &mut skipped) {
        Some(executable) => executable,
        None => {
            let mut executable = build(site, problem, usage, &site.device)?;
            if let Some(path) = site.options.tuning_file.as_ref().filter(|_| skipped.lines > 0) {
                let (lines, path) = (skipped.lines, path.display());
                executable.origin += &format!(" (skipped {lines} of the lines of {path}; the log says why)");
            }
            checked(site, problem, executable)?
        }
    };
    executable.rejected += skipped.wrong;
    record::add(site, problem, usage);
    Ok(executable)
}

/// What takes the place of an executable whose first launch was `refused` with `error`.
pub fn replacement(
    site: &Site,
    problem: &Problem,
    refused: &Executable,
    error: &Error,
) -> Option<Executable> {
    let executable = if refused.device.forced == site.device.forced {
        let origin = "the planner's estimate, after the driver refused larger kernels";
        build::replacement(site, problem, refused, error)?.with_origin(origin.into())
    } else {
        site.log(LogLevel::Summary, || format!("giving up the tuned plan after: {error}"));
        build(site, problem, refused.usage, &site.device).ok()?
    };
    checked(site, problem, executable).ok()
}

fn checked(site: &Site, problem: &Problem, executable: Executable) -> Result<Executable> {
    match site.options.verify {
        true => verify::right_one(site, problem, executable),
        false => Ok(executable),
    }
}

pub fn tunings(site: &Site) -> Arc<Tunings> {
    let path = site.options.tuning_file.as_ref().filter(|_| site.device.forced.is_none());
    path.map_or_else(Arc::default, |path| Tunings::of(path, &Owner::of(site), &site.options.log))
}

/// A wait on standard atomics that runs out shows as NaN, which an integer or a user's code could swallow.
pub fn may_use_atomics(site: &Site, problem: &Problem) -> bool {
    let holds_nan = matches!(problem.output.scalar, Scalar::F16 | Scalar::F32 | Scalar::F64);
    holds_nan && !problem.has_user_code() && !site.options.portable
}

/// The device that an entry stands for.
pub fn adjusted(site: &Site, problem: &Problem, adjustments: Adjustments, choices: Option<&str>) -> Device {
    let forced = choices.map(|text| Forced::Choices(text.into()));
    adjustments.applied(&site.device, may_use_atomics(site, problem)).forcing(forced)
}

/// Lines of the tuning file, and those of them whose plans were wrong.
#[derive(Default)]
struct Skipped {
    lines: usize,
    wrong: usize,
}

/// By the plan's own entry, or else by the device's.
fn tuned(site: &Site, problem: &Problem, usage: Usage, skipped: &mut Skipped) -> Option<Executable> {
    let (path, tunings) = (site.options.tuning_file.as_ref()?.display(), tunings(site));
    let own = tunings.for_plan(problem, usage, &site.device).and_then(|(line, entry)| {
        let plan = entry.plan.as_ref()?;
        let origin = format!("tuned for this plan at batch {}", plan.batch);
        Some((*line, adjusted(site, problem, entry.adjustments, Some(&plan.choices)), origin))
    });
    let general = tunings.for_device().map(|(line, adjustments)| {
        (
            line,
            adjusted(site, problem, adjustments, None),
            "the planner's estimate, tuned for this device".into(),
        )
    });
    skipped.lines = tunings.skipped;
    for (line, device, origin) in own.into_iter().chain(general) {
        match unless_wrong(site, problem, usage, &device) {
            Ok(executable) => {
                let origin = format!("{origin} (line {line} of {path})");
                site.log(LogLevel::Summary, || format!("origin: {origin}"));
                return Some(executable.with_origin(origin));
            }
            Err(error) => {
                site.log(LogLevel::Summary, || format!("skipping line {line} of {path}: {error}"));
                skipped.lines += 1;
                skipped.wrong += usize::from(error.status == Status::WRONG_RESULT);
            }
        }
    }
    None
}

fn unless_wrong(site: &Site, problem: &Problem, usage: Usage, device: &Device) -> Result<Executable> {
    let mut executable = build(site, problem, usage, device)?;
    match site.options.verify.then(|| verify::flaw(site, problem, &mut executable)).transpose()?.flatten() {
        Some(flaw) => Err(failure!(WRONG_RESULT, "its plan is wrong on this driver: {flaw}")),
        None => Ok(executable),
    }
}
