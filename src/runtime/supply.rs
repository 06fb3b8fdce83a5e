//! Gives a plan its executables: as tuned where that holds, else by the estimate, and verified if that is asked for.

use std::sync::Arc;

use super::build::{self, build};
use super::executable::Executable;
use super::site::Site;
use super::stored::{record, Owner, Tunings};
use super::verify;
use crate::device::{Adjustments, Device, Forced};
use crate::error::{failure, Error, Result};
use crate::log::LogLevel;
use crate::problem::{Problem, Scalar, Usage};

pub fn executable(site: &Site, problem: &Problem, usage: Usage) -> Result<Executable> {
    let executable = match tuned(site, problem, usage) {
        Some(executable) => executable,
        None => checked(site, problem, build(site, problem, usage, &site.device)?)?,
    };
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

/// By the plan's own entry, or else by the device's. One that does not work out is skipped.
fn tuned(site: &Site, problem: &Problem, usage: Usage) -> Option<Executable> {
    let (tunings, path) = (tunings(site), site.options.tuning_file.as_ref()?.display());
    let own = tunings.for_plan(problem, usage, &site.device).and_then(|(line, entry)| {
        let plan = entry.plan.as_ref()?;
        Some((
            *line,
            entry.adjustments,
            Some(&*plan.choices),
            format!("tuned for this plan at batch {}", plan.batch),
        ))
    });
    let general = tunings.for_device().map(|(line, adjustments)| {
        (line, adjustments, None, "the planner's estimate, tuned for this device".into())
    });
    own.into_iter().chain(general).find_map(|(line, adjustments, choices, origin)| {
        let attempt = build(site, problem, usage, &adjusted(site, problem, adjustments, choices)).and_then(
            |mut executable| match site
                .options
                .verify
                .then(|| verify::flaw(site, problem, &mut executable))
                .transpose()?
                .flatten()
            {
                Some(flaw) => Err(failure!(WRONG_RESULT, "its plan is wrong on this driver: {flaw}")),
                None => Ok(executable),
            },
        );
        match attempt {
            Ok(executable) => {
                let origin = format!("{origin} (line {line} of {path})");
                site.log(LogLevel::Summary, || format!("origin: {origin}"));
                Some(executable.with_origin(origin))
            }
            Err(error) => {
                site.log(LogLevel::Summary, || format!("skipping line {line} of {path}: {error}"));
                None
            }
        }
    })
}
