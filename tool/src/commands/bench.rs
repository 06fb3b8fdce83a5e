//! `clfftx bench`.

use std::ffi::OsString;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;

use crate::library::Library;
use crate::opencl::{Device, Queue};
use crate::report::{duration, progress_bar, Report};
use crate::transform::Transform;
use crate::trial::{Accuracy, Trial};

const ROUNDS: usize = 7;
const ROUND_SECONDS: f64 = 0.05;
const MAX_CALLS_IN_A_ROUND: usize = 4096;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    transform: Transform,
    /// Also time this library with the clFFT or clAmdFft API: a path, or a name such as libclFFT.so.2
    #[arg(long, value_name = "LIBRARY")]
    against: Vec<OsString>,
}

struct Measurement {
    seconds: f64,
    planning_seconds: f64,
    accuracy: Accuracy,
}

pub fn execute(options: &Options, wanted: Option<&str>) -> Result<Report> {
    let transform = &options.transform;
    transform.validate()?;
    let device = Device::choose(wanted)?;
    let queue = Queue::open(&device)?;
    // Rivals first: once ours is loaded, the loader would answer their names with it.
    let mut libraries = vec![];
    for name in &options.against {
        let library = Library::open(name)?;
        let note = if library.is_clfftx() { " (a clfftx)" } else { "" };
        libraries.push((format!("{}{note}", name.to_string_lossy()), library));
    }
    libraries.insert(0, ("clfftx".into(), Library::installed()?));

    let progress = progress_bar((libraries.len() + 1) * ROUNDS);
    let mut trial = Trial::new(transform, &queue)?;
    let bytes = trial.data_bytes();
    let mut results = vec![];
    for (name, library) in &libraries {
        progress.set_message(name.clone());
        let result = measure(library, &mut trial, transform.in_place, &queue, &progress);
        // A rival's refusal is a result; ours leaves nothing to compare with.
        results.push((name.as_str(), if results.is_empty() { Ok(result?) } else { result }));
    }
    drop(trial);
    progress.set_message("copy");
    let (from, mut to) = (queue.upload(&vec![1; bytes / 2])?, queue.allocate(bytes / 2)?);
    let copy_seconds = time(&queue, &progress, || queue.copy(&from, &mut to, bytes / 2))?;
    Ok(report(transform, &device, bytes, copy_seconds, &results))
}

fn measure<'a>(
    library: &'a Library,
    trial: &mut Trial<'a>,
    in_place: bool,
    queue: &Queue,
    progress: &ProgressBar,
) -> Result<Measurement> {
    trial.load()?;
    let start = Instant::now();
    let plan = trial.plan(library)?;
    trial.enqueue(&plan)?;
    queue.finish()?;
    let planning_seconds = start.elapsed().as_secs_f64();
    let accuracy = trial.accuracy()?;
    if in_place {
        trial.clear_input()?;
    }
    Ok(Measurement { seconds: time(queue, progress, || trial.enqueue(&plan))?, planning_seconds, accuracy })
}

/// Seconds for one call: the median of rounds of back-to-back calls, each round ended by one wait.
fn time(queue: &Queue, progress: &ProgressBar, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut round = |calls: usize| -> Result<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        queue.finish()?;
        Ok(start.elapsed().as_secs_f64())
    };
    round(1)?;
    let mut calls = 1;
    while calls < MAX_CALLS_IN_A_ROUND && round(calls)? < ROUND_SECONDS {
        calls *= 2;
    }
    let mut times = vec![];
    for _ in 0..ROUNDS {
        times.push(round(calls)? / calls as f64);
        progress.inc(1);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

/// The first result is ours.
fn report(
    transform: &Transform,
    device: &Device,
    bytes: usize,
    copy_seconds: f64,
    results: &[(&str, Result<Measurement>)],
) -> Report {
    let width = results.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let bandwidth = |seconds: f64| bytes as f64 / seconds / 1e9;
    let speed = |name: &str, seconds: f64| {
        let (time, copies) = (duration(seconds), seconds / copy_seconds);
        format!("{name:width$}  {time:>10}  {:>8.2}  {copies:>8.2}", bandwidth(seconds))
    };
    let mut text = format!("{transform} on {}\n\n", device.name);
    text += &format!("{:width$}        time      GB/s  x a copy     error    planning\n", "");
    text += &(speed("copy", copy_seconds) + "\n");

    let ours = results[0].1.as_ref().ok().filter(|ours| ours.accuracy.is_right());
    let (mut entries, mut verdicts) = (vec![], String::new());
    for (name, result) in results {
        let Measurement { seconds, planning_seconds, accuracy } = match result {
            Ok(measurement) => measurement,
            Err(error) => {
                text += &format!("{name:width$}  refused: {error:#}\n");
                entries.push(json!({ "library": name, "refused": format!("{error:#}") }));
                continue;
            }
        };
        text += &format!(
            "{}  {:>8.1e}  {:>10}\n",
            speed(name, *seconds),
            accuracy.error,
            duration(*planning_seconds)
        );
        if !accuracy.is_right() {
            verdicts += &format!("{name} is WRONG: its error is above {:.1e}.\n", accuracy.limit);
        } else if let Some(ours) = ours.filter(|_| !entries.is_empty()) {
            verdicts += &format!("clfftx runs at {:.2} times the speed of {name}.\n", seconds / ours.seconds);
        }
        entries.push(json!({
            "library": name, "seconds": seconds, "gigabytes_per_second": bandwidth(*seconds),
            "copies": seconds / copy_seconds, "planning_seconds": planning_seconds,
            "error": accuracy.error, "right": accuracy.is_right(),
        }));
    }
    let json = json!({
        "device": device.json(), "transform": transform.to_string(),
        "bytes": bytes, "copy_seconds": copy_seconds, "results": entries,
    });
    Report { text: format!("{text}\n{verdicts}"), json, passed: ours.is_some() }
}
