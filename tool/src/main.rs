//! The `clfftx` tool. It reaches the library only through the C ABI, as any other program does.

mod commands;
mod install;
mod library;
mod opencl;
mod reference;
mod report;
mod side;
mod stages;
mod storage;
mod transform;
mod trial;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::{bench, check, devices, explain, replace, run, tune};

/// Checks, explains, times and tunes the clfftx FFT library, and runs programs on it
#[derive(Parser)]
#[command(name = "clfftx", bin_name = "clfftx", version)]
struct Cli {
    /// A number from `clfftx devices`, a part of a device's name, `gpu` or `cpu` [default: the best]
    #[arg(long, global = true, display_order = 100)]
    device: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the OpenCL devices, and what the library will use on each
    Devices,
    /// Test every kernel family against a host reference
    Check(check::Options),
    /// Show a plan's origin, passes, memory traffic and scratch
    Explain(explain::Options),
    /// Time a transform against a device copy, and measure its error
    Bench(bench::Options),
    /// Find the fastest plans by measurement, for some sizes, a program or the whole device
    Tune(tune::Options),
    /// Start a program with clfftx in place of its clAmdFft or clFFT
    #[command(hide = !cfg!(target_os = "linux"))]
    Run(run::Options),
    /// Put clfftx's DLL beside a Windows program, and keep the original
    #[command(hide = !cfg!(windows))]
    Replace(replace::Options),
    /// Undo `replace`
    #[command(hide = !cfg!(windows))]
    Restore(replace::Options),
    #[command(hide = true, name = check::WORKER_COMMAND)]
    CheckWorker,
}

fn execute(cli: &Cli) -> anyhow::Result<ExitCode> {
    let device = cli.device.as_deref();
    let report = match &cli.command {
        Command::Devices => devices::execute(device),
        Command::Check(options) => check::execute(options, device),
        Command::Explain(options) => explain::execute(options, device),
        Command::Bench(options) => bench::execute(options, device),
        Command::Replace(options) => replace::replace(options),
        Command::Restore(options) => replace::restore(options),
        Command::Tune(options) => tune::execute(options, device),
        Command::Run(_) if device.is_some() || cli.json => {
            anyhow::bail!(
                "`run` takes neither --device nor --json: the program chooses its device and output"
            )
        }
        Command::Run(options) => return run::execute(options),
        Command::CheckWorker => return check::serve(device),
    };
    report?.print(cli.json)
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    execute(&cli).unwrap_or_else(|error| report::print_error(&error, cli.json))
}
