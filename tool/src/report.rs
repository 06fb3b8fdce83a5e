//! What a command prints: text or JSON on standard output, progress and errors on standard error.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{json, Value};

pub struct Report {
    pub text: String,
    pub json: Value,
    pub passed: bool,
}

impl Report {
    pub fn print(&self, as_json: bool) -> Result<ExitCode> {
        let text = if as_json { format!("{:#}", self.json) } else { self.text.trim_end().to_owned() };
        match writeln!(std::io::stdout(), "{text}") {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            written => written.context("cannot write the report")?,
        }
        Ok(if self.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Exits with 2, as clap does for bad arguments, so that 1 always means a failed test.
pub fn print_error(error: &anyhow::Error, as_json: bool) -> ExitCode {
    eprintln!("clfftx: {error:#}");
    if as_json {
        let _ = writeln!(std::io::stdout(), "{:#}", json!({ "error": format!("{error:#}") }));
    }
    ExitCode::from(2)
}

/// Drawn only on a terminal, and erased when dropped.
pub fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(steps as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} us", seconds * 1e6),
        ..1.0 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
