//! `clfftx tune`.

use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::Arc;

use anyhow::{ensure, Context, Result};
use clap::{ArgGroup, Args, Command};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::library::tuning::{Request, Step, Tuned};
use crate::library::Library;
use crate::opencl::{Device, Queue};
use crate::report::{duration, progress_bar, Report};
use crate::transform::{Lengths, Transform};

const PERCENT: usize = 100;

#[derive(Args)]
#[command(mut_arg("size", |size| size.required(false).index(1)), mut_group("Transform", with_members))]
pub struct Options {
    #[command(flatten)]
    transform: Option<Transform>,
    /// Further sizes, with the same options. With no size, the device is tuned as a whole
    #[arg(index = 2, value_name = "MORE")]
    more: Vec<Lengths>,
    /// Tune the plans that `clfftx run` has recorded, or those in FILE
    #[arg(long, value_name = "FILE", conflicts_with = "size")]
    recorded: Option<Option<PathBuf>>,
    /// Build nothing more after this time [default: 60 for the device, else none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<f64>,
}

/// clap tells by this group whether a transform was given, but leaves it empty for a struct that flattens another.
fn with_members(group: ArgGroup) -> ArgGroup {
    let command = Transform::augment_args(Command::new("tune"));
    group.args(command.get_arguments().map(|argument| argument.get_id().clone()))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds > 0.0).ok_or("it is a number of seconds above 0")
}

fn tuning_file() -> Option<PathBuf> {
    clfftx::Options::from_env().tuning_path().map(Path::to_owned)
}

/// Where `clfftx run` records plans unless it is told another place.
pub fn default_record() -> Option<PathBuf> {
    tuning_file().map(|file| file.with_extension("plans.txt"))
}

pub fn execute(options: &Options, wanted: Option<&str>) -> Result<Report> {
    let file = tuning_file().context("CLFFTX_TUNING_FILE is off, so there is nowhere to store results")?;
    let transforms: Vec<Transform> = (options.transform.iter())
        .flat_map(|first| {
            [&first.size]
                .into_iter()
                .chain(&options.more)
                .map(|size| Transform { size: size.clone(), ..first.clone() })
        })
        .collect();
    transforms.iter().try_for_each(Transform::validate)?;
    let recorded = options.recorded.as_ref().map(|given| record_path(given.as_deref())).transpose()?;
    // Before any driver loads: LLVM hands a signal on to the handler before its own, but would kill a later one.
    let is_interrupted = watch_for_interruption()?;
    let (library, device) = (Library::installed()?, Device::choose(wanted)?);
    let queue = Queue::open(&device)?;
    let plans =
        transforms.iter().map(|own| own.unbaked_example(&library, &queue)).collect::<Result<Vec<_>>>()?;
    let request = match &recorded {
        Some(path) => Request::Recorded(path),
        None if plans.is_empty() => Request::Device,
        None => Request::Plans(&plans),
    };

    let (progress, mut results) = (progress_bar(PERCENT), vec![]);
    let outcome =
        library.tune(&queue, request, options.time_limit, &mut |Step { fraction, subject, result }| {
            progress.set_position((fraction * PERCENT as f64) as u64);
            progress.set_message(subject);
            results.extend(result);
            is_interrupted.load(Ordering::Relaxed)
        });
    // The failure of one subject has its line in the report.
    if results.iter().all(|tuned| !tuned.has_failed) {
        outcome?;
    }
    ensure!(!results.is_empty(), "the file lists no plan");
    Ok(report(&device, &file, &results, is_interrupted.load(Ordering::Relaxed)))
}

fn record_path(given: Option<&Path>) -> Result<CString> {
    let path = given.map(Path::to_owned).or_else(default_record).context("no file of plans was given")?;
    ensure!(
        given.is_some() || path.exists(),
        "no plan has been recorded in {}; first start the program with `clfftx run --`",
        path.display()
    );
    Ok(CString::new(path.into_os_string().into_encoded_bytes())?)
}

/// Stored results survive even the second interruption, which ends the process at once.
fn watch_for_interruption() -> Result<Arc<AtomicBool>> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_interrupted.clone())?;
        flag::register(signal, is_interrupted.clone())?;
    }
    Ok(is_interrupted)
}

fn report(device: &Device, file: &Path, results: &[Tuned], is_interrupted: bool) -> Report {
    let mut text =
        format!("{}\n\n{:>10}  {:>10}  {:>5}  {:>5}\n", device.summary(), "before", "after", "gain", "tried");
    let mut entries = vec![];
    for Tuned { subject, outcome, has_failed, seconds: [before, after], tried, wrong } in results {
        let is_timed = *after > 0.0;
        text += &match is_timed {
            true => format!(
                "{:>10}  {:>10}  {:>5.2}  {tried:>5}",
                duration(*before),
                duration(*after),
                before / after
            ),
            false => format!("{:>10}  {:>10}  {:>5}  {:>5}", "-", "-", "-", "-"),
        };
        text += &format!("  {subject}: {}{outcome}\n", if *has_failed { "FAILED: " } else { "" });
        if *wrong > 0 {
            text += &format!("{:38}{wrong} gave a WRONG result; set CLFFTX_VERIFY=1 on this driver\n", "");
        }
        entries.push(json!({
            "subject": subject, "outcome": outcome, "failed": has_failed, "tried": tried, "wrong": wrong,
            "seconds_before": is_timed.then_some(before), "seconds_after": is_timed.then_some(after),
        }));
    }
    text += if is_interrupted { "\nInterrupted. " } else { "\n" };
    text += &match results.iter().any(|tuned| tuned.seconds[1] > 0.0) {
        true => format!("The results are in {}\n", file.display()),
        false => "Nothing was stored.\n".into(),
    };
    let json = json!({
        "device": device.json(), "file": file.to_string_lossy(), "interrupted": is_interrupted, "results": entries,
    });
    Report { text, json, passed: results.iter().all(|tuned| !tuned.has_failed && tuned.wrong == 0) }
}
