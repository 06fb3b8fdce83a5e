//! The tuning calls of clfftx.h.

use std::ffi::{c_char, c_void, CStr};
use std::ptr::from_mut;

use anyhow::Result;
use opencl3::types::cl_command_queue;

use super::{Library, Plan};
use crate::opencl::Queue;

pub enum Request<'a> {
    Plans(&'a [Plan<'a>]),
    Recorded(&'a CStr),
    Device,
}

pub struct Step {
    pub fraction: f64,
    pub subject: String,
    pub result: Option<Tuned>,
}

pub struct Tuned {
    pub subject: String,
    pub outcome: String,
    pub has_failed: bool,
    /// Before and after.
    pub seconds: [f64; 2],
    pub tried: usize,
    pub wrong: usize,
}

/// Returns whether to stop.
type Observer<'a> = &'a mut dyn FnMut(Step) -> bool;

#[repr(C)]
struct Progress {
    size: usize,
    fraction: f64,
    subject: *const c_char,
    outcome: *const c_char,
    status: i32,
    seconds: [f64; 2],
    tried: usize,
    wrong: usize,
}

#[repr(C)]
struct Tuning {
    size: usize,
    time_limit: f64,
    observer: unsafe extern "system" fn(&Progress, *mut c_void) -> i32,
    user_data: *mut c_void,
}

/// # Safety
/// `observer` points at an `Observer`, and the strings are null or C strings.
unsafe extern "system" fn forward(progress: &Progress, observer: *mut c_void) -> i32 {
    let &Progress { fraction, status, seconds, tried, wrong, .. } = progress;
    let text =
        |text: *const c_char| (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned());
    let subject = text(progress.subject).unwrap_or_default();
    let result = text(progress.outcome).map(|outcome| Tuned {
        subject: subject.clone(),
        outcome,
        has_failed: status != 0,
        seconds,
        tried,
        wrong,
    });
    (*observer.cast::<Observer>())(Step { fraction, subject, result }).into()
}

impl Library {
    pub fn tune(
        &self,
        queue: &Queue,
        request: Request,
        time_limit: Option<f64>,
        mut observer: Observer,
    ) -> Result<()> {
        let (time_limit, user_data) = (time_limit.unwrap_or(0.0), from_mut(&mut observer).cast());
        let tuning = &Tuning { size: size_of::<Tuning>(), time_limit, observer: forward, user_data };
        let queue = queue.commands.get();
        match request {
            Request::Plans(plans) => {
                let handles: Vec<usize> = plans.iter().map(|plan| plan.handle).collect();
                call!(self, "clfftxTunePlans", handles.len() => usize, handles.as_ptr() => *const usize,
                    queue => cl_command_queue, tuning => &Tuning)
            }
            Request::Recorded(path) => call!(self, "clfftxTuneRecorded", path.as_ptr() => *const c_char,
                queue => cl_command_queue, tuning => &Tuning),
            Request::Device => call!(self, "clfftxTuneDevice", queue => cl_command_queue, tuning => &Tuning),
        }
    }
}
