//! `clfftx check`. Its output holds all that a bug report needs.

mod cases;
mod worker;

use std::env;

use anyhow::Result;
use clap::Args;
use serde_json::{json, Map, Value};

use super::devices::what_the_library_uses;
use crate::install;
use crate::library::Library;
use crate::opencl::Device;
use crate::report::{indent, progress_bar, Report};
use cases::{Case, CASES};
pub use worker::{serve, WORKER_COMMAND};

const VARIABLES: [&str; 3] = ["CLFFTX_DEVICE_PROFILE", "CLFFTX_PORTABLE", "CLFFT_CACHE_PATH"];

#[derive(Args)]
pub struct Options {
    /// Run only a few small cases, each of which combines several families
    #[arg(long)]
    quick: bool,
}

pub fn execute(options: &Options, wanted: Option<&str>) -> Result<Report> {
    let (library, device) = (Library::installed()?, Device::choose(wanted)?);
    let numbers: Vec<usize> =
        (0..CASES.len()).filter(|&number| CASES[number].quick || !options.quick).collect();
    let progress = progress_bar(numbers.len());
    let mut outcomes = worker::run_all(&numbers, &device, &progress);
    let count = |status: &str| outcomes.iter().filter(|(_, outcome)| outcome["status"] == status).count();
    let (passed, failed, skipped) = (count("passed"), count("failed"), count("skipped"));
    // A driver that crashed on every case would crash this process too.
    let uses = match passed {
        0 => String::new(),
        _ => what_the_library_uses(&library, &device).unwrap_or_else(|error| format!("{error:#}")),
    };

    let (version, path) = (env!("CARGO_PKG_VERSION"), install::library_path()?.display().to_string());
    let system = format!("{} {}", env::consts::OS, env::consts::ARCH);
    let mut text = format!("clfftx {version} on {system}, {path}\n{}\n{}", device.summary(), indent(&uses));
    let mut environment = Map::new();
    for (name, value) in VARIABLES.iter().filter_map(|&name| Some((name, env::var(name).ok()?))) {
        text += &format!("{name}={value}\n");
        environment.insert(name.into(), value.into());
    }
    text += &format!("\n{:7}  {:26}  {:>8}  {:>8}  transform\n", "", "case", "error", "limit");
    for (number, outcome) in &mut outcomes {
        let case = &CASES[*number];
        text += &describe(case, outcome);
        outcome["name"] = case.name.into();
        outcome["transform"] = case.transform().to_string().into();
    }
    text += &format!("\n{passed} passed, {failed} failed, {skipped} skipped\n");

    let cases: Vec<Value> = outcomes.into_iter().map(|(_, outcome)| outcome).collect();
    let json = json!({
        "version": version, "system": system, "library": path, "device": device.json(), "uses": uses,
        "environment": environment, "cases": cases, "passed": passed, "failed": failed, "skipped": skipped,
    });
    Ok(Report { text, json, passed: failed == 0 })
}

/// A row of the table; under a failure, its cause or its plan.
fn describe(case: &Case, outcome: &Value) -> String {
    let number = |key: &str| match outcome.get(key) {
        // JSON has null for a number that is not finite.
        Some(value) => format!("{:.1e}", value.as_f64().unwrap_or(f64::NAN)),
        None => "-".into(),
    };
    let (status, details) = match outcome["status"].as_str() {
        Some("passed") => ("ok", None),
        Some("skipped") => ("skipped", outcome["cause"].as_str()),
        _ => ("FAILED", outcome["cause"].as_str().or(outcome["passes"].as_str())),
    };
    let (error, limit, details) = (number("error"), number("limit"), indent(details.unwrap_or_default()));
    format!("{status:7}  {:26}  {error:>8}  {limit:>8}  {}\n{details}", case.name, case.transform())
}
