//! `clfftx run`. The redirection itself is a module for the system's loader: see packaging/redirect.c.

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{Command, ExitCode};

use anyhow::{ensure, Context, Result};
use clap::Args;

use crate::install;

const MODULE: &str = "clfftx/redirect.so";
const MODULE_LIST: &str = "LD_AUDIT";
const TUNABLES: &str = "GLIBC_TUNABLES";
/// With any such module, glibc sizes thread-local storage before it has seen the program's libraries, and
/// those that need a few KiB of it fail to load. The room is taken from every thread's stack, so it is small.
const THREAD_LOCAL_ROOM: &str = "glibc.rtld.optional_static_tls=8192";

#[derive(Args)]
pub struct Options {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn execute(options: &Options) -> Result<ExitCode> {
    let module = install::library_path()?.with_file_name(MODULE);
    ensure!(module.is_file(), "{} is missing; install clfftx again", module.display());
    let others = env::var_os(MODULE_LIST).unwrap_or_default();
    let others = env::split_paths(&others).filter(|path| *path != module && !path.as_os_str().is_empty());
    let modules = env::join_paths(others.chain([module.clone()]))
        .with_context(|| format!("the loader cannot take the path {}", module.display()))?;

    // The user's own settings come last, and so win.
    let mut tunables = OsString::from(THREAD_LOCAL_ROOM);
    if let Some(own) = env::var_os(TUNABLES) {
        tunables.extend([":".into(), own]);
    }

    let program = &options.command[0];
    let mut command = Command::new(program);
    let error = replace_process(
        command.args(&options.command[1..]).env(MODULE_LIST, modules).env(TUNABLES, tunables),
    );
    eprintln!("clfftx: cannot run {}: {error}", program.to_string_lossy());
    // The statuses that a shell gives.
    Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }))
}

/// Signals and the exit status are then the program's own.
#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(_: &mut Command) -> std::io::Error {
    ErrorKind::Unsupported.into()
}
