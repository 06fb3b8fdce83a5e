//! Cases run in child processes. A driver that crashes then costs one line of the report and not all of
//! it, and drivers that compile one kernel at a time in each process can use several cores.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{bail, Context, Result};
use indicatif::ProgressBar;
use serde_json::{json, Value};

use super::cases::CASES;
use crate::library::{Library, Plan, Refusal, Topic};
use crate::opencl::{Device, Queue};
use crate::transform::Transform;
use crate::trial::Trial;

pub const WORKER_COMMAND: &str = "check-worker";
const MAX_WORKERS: usize = 4;
/// Sets an answer apart from whatever a driver prints.
const ANSWER_MARK: &str = "clfftx-outcome ";

/// The child's side: reads case numbers, and answers each with an outcome in JSON.
pub fn serve(wanted: Option<&str>) -> Result<ExitCode> {
    let queue = Queue::open(&Device::choose(wanted)?)?;
    let library = Library::installed()?;
    // For a context's only plan the library also saves the binary, which makes PoCL compile it twice.
    let _idle = Plan::new(&library, &queue, &[2], [&[1], &[1]])?;
    for line in io::stdin().lines() {
        let case = CASES.get(line?.parse::<usize>()?).context("no such case")?;
        let outcome = attempt(&case.transform(), &library, &queue).unwrap_or_else(|error| {
            if error.downcast_ref().is_some_and(Refusal::is_for_lack_of_fp64) {
                json!({ "status": "skipped", "cause": "the device has no double precision" })
            } else {
                failure(&error)
            }
        });
        writeln!(io::stdout(), "{ANSWER_MARK}{outcome}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn attempt(transform: &Transform, library: &Library, queue: &Queue) -> Result<Value> {
    let mut trial = Trial::new(transform, queue)?;
    let plan = trial.plan(library)?;
    trial.load()?;
    trial.enqueue(&plan)?;
    let accuracy = trial.accuracy()?;
    Ok(json!({
        "status": if accuracy.is_right() { "passed" } else { "failed" },
        "error": accuracy.error, "limit": accuracy.limit, "passes": plan.describe(Topic::Passes)?,
    }))
}

fn failure(error: &anyhow::Error) -> Value {
    json!({ "status": "failed", "cause": format!("{error:#}") })
}

struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start(device: &Device) -> Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args([WORKER_COMMAND, "--device", &device.number.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start a worker process")?;
        let answers = BufReader::new(child.stdout.take().context("the worker has no output")?);
        Ok(Self { child, answers })
    }

    fn ask(&mut self, case: usize) -> Result<Value> {
        if self.child.stdin.as_mut().is_some_and(|questions| writeln!(questions, "{case}").is_ok()) {
            for line in (&mut self.answers).split(b'\n') {
                if let Some((_, answer)) = String::from_utf8_lossy(&line?).split_once(ANSWER_MARK) {
                    return Ok(serde_json::from_str(answer)?);
                }
            }
        }
        bail!("the process ended ({})", self.child.wait()?)
    }
}

impl Drop for Worker {
    /// Waiting closes the child's input, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

/// The outcomes of the numbered cases, each with its number, in order.
pub fn run_all(cases: &[usize], device: &Device, progress: &ProgressBar) -> Vec<(usize, Value)> {
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut idle, mut outcomes) = (None, vec![]);
        while let Some(&case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
            progress.set_message(CASES[case].name);
            let outcome = idle.take().map_or_else(|| Worker::start(device), Ok).and_then(|mut worker| {
                let outcome = worker.ask(case)?;
                // A failure may have left the context unusable.
                idle = (outcome["status"] != "failed").then_some(worker);
                Ok(outcome)
            });
            outcomes.push((case, outcome.unwrap_or_else(|error| failure(&error))));
            progress.inc(1);
        }
        outcomes
    };
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    let mut outcomes: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("supervising does not panic")).collect()
    });
    outcomes.sort_by_key(|&(case, _)| case);
    outcomes
}
