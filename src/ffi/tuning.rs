//! Verification and tuning, as clfftx.h offers them.
#![allow(non_camel_case_types, non_snake_case)]

use std::ffi::{c_char, c_void, CString};
use std::ops::ControlFlow;
use std::time::Duration;

use super::pointers::{In, Out};
use super::registry;
use super::types::clfftStatus;
use crate::api::Tuner;
use crate::error::{ensure, Result};
use crate::platform;
use crate::runtime::cl::Handle;
use crate::runtime::tuner::{Progress, Tuned};
use crate::runtime::{Options, Verdict};

const MOST_PATH_BYTES: usize = 1 << 16;
/// In the order of the C enum.
pub const VERDICTS: [Verdict; 3] = [Verdict::Unchecked, Verdict::MatchesOtherKernels, Verdict::MatchesHost];

pub type clfftxVerdict = i32;

#[repr(C)]
pub struct clfftxProgress {
    pub size: usize,
    pub fraction: f64,
    pub subject: *const c_char,
    pub outcome: *const c_char,
    pub status: clfftStatus,
    pub secondsBefore: f64,
    pub secondsAfter: f64,
    pub triedCount: usize,
    pub wrongCount: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct clfftxTuning {
    pub size: usize,
    pub timeLimit: f64,
    pub observer: Option<unsafe extern "system" fn(*const clfftxProgress, *mut c_void) -> i32>,
    pub userData: *mut c_void,
}

// SAFETY: the observer is only called on the thread that gave it, within that call.
unsafe impl Send for clfftxTuning {}

pub fn set_verification(handle: usize, is_on: usize) -> Result<()> {
    registry::with(handle, |plan| {
        plan.edit();
        plan.verifies = is_on != 0;
        Ok(())
    })
}

pub fn verification(handle: usize, is_on: Out<u32>) -> Result<()> {
    registry::with(handle, |plan| is_on.write(plan.verifies.into(), "the pointer to the setting"))
}

pub fn verdict(handle: usize, verdict: Out<clfftxVerdict>) -> Result<()> {
    registry::with(handle, |plan| {
        let (target, found) = (verdict.required("the pointer to the verdict")?, plan.baked()?.verdict()?);
        target.write(VERDICTS.iter().take_while(|&&each| each != found).count() as i32);
        Ok(())
    })
}

/// No lock is held meanwhile, so the observer and other threads may use the plans.
pub fn tune_plans(count: usize, handles: In<usize>, queue: Handle, tuning: In<clfftxTuning>) -> Result<()> {
    let handles = handles.slice(count, "the array of plans")?;
    let transforms = handles.iter().map(|&handle| registry::with(handle, |plan| plan.transform()));
    let transforms = transforms.collect::<Result<Vec<_>>>()?;
    let results = tuner(queue, &tuning)?.tune(&transforms);
    for &handle in handles {
        // One that has been destroyed since needs nothing.
        let _ = registry::with(handle, |plan| {
            plan.forget_kernels();
            Ok(())
        });
    }
    first_failure(results?)
}

pub fn tune_recorded(path: In<c_char>, queue: Handle, tuning: In<clfftxTuning>) -> Result<()> {
    let path = platform::path_of(path.text(MOST_PATH_BYTES, "the path")?);
    first_failure(tuner(queue, &tuning)?.tune_recorded(path)?)
}

pub fn tune_device(queue: Handle, tuning: In<clfftxTuning>) -> Result<()> {
    tuner(queue, &tuning)?.tune_device().map(drop)
}

fn first_failure(results: Vec<Tuned>) -> Result<()> {
    results.into_iter().find_map(|tuned| Some(tuned.error?.about(&tuned.subject))).map_or(Ok(()), Err)
}

fn tuner(queue: Handle, tuning: &In<clfftxTuning>) -> Result<Tuner<'static>> {
    let tuner = Tuner::beside(queue, &Options::from_env())?;
    if tuning.is_null() {
        return Ok(tuner);
    }
    tuning.check_sizes(1, "the tuning")?;
    let tuning = tuning.at(0, "the tuning")?;
    let seconds = tuning.timeLimit;
    ensure!((0.0..).contains(&seconds), INVALID_ARG_VALUE, "the time limit is {seconds} seconds");
    let tuner = tuner.observer(move |progress| notify(&tuning, progress));
    let limit = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
    Ok(if seconds > 0.0 { tuner.time_limit(limit) } else { tuner })
}

fn notify(tuning: &clfftxTuning, progress: &Progress) -> ControlFlow<()> {
    let Some(observer) = tuning.observer else { return ControlFlow::Continue(()) };
    let text = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
    let result = progress.result;
    let (subject, outcome) = (text(progress.subject), result.map(|tuned| text(&tuned.outcome)));
    let told = clfftxProgress {
        size: size_of::<clfftxProgress>(),
        fraction: progress.fraction,
        subject: subject.as_ptr(),
        outcome: outcome.as_ref().map_or(std::ptr::null(), |outcome| outcome.as_ptr()),
        status: result.and_then(|tuned| tuned.error.as_ref()).map_or(0, |error| error.status()),
        secondsBefore: result.map_or(0.0, |tuned| tuned.before.as_secs_f64()),
        secondsAfter: result.map_or(0.0, |tuned| tuned.after.as_secs_f64()),
        triedCount: result.map_or(0, |tuned| tuned.tried),
        wrongCount: result.map_or(0, |tuned| tuned.wrong),
    };
    // SAFETY: the caller's own function and data, and a struct whose strings outlive the call.
    match unsafe { observer(&told, tuning.userData) } {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}
