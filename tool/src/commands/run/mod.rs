//! `clfftx run`. The redirection itself is a module for the system's loader: see packaging/redirect.c.

#[cfg(target_os = "linux")]
mod watcher;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{ensure, Context, Result};
use clap::Args;

use crate::install;

const RECORD_VARIABLE: &str = "CLFFTX_RECORD_FILE";
const MODULE: &str = "clfftx/redirect.so";
/// With any such module, glibc sizes thread-local storage before it has seen the program's libraries, and
/// those that need a few KiB of it fail to load. The room is taken from every thread's stack, so it is small.
const THREAD_LOCAL_ROOM: &str = "glibc.rtld.optional_static_tls=8192";
/// AddressSanitizer refuses to start behind a preloaded library, though ours has no function that it intercepts.
const SANITIZER_BEHIND_PRELOAD: &str = "verify_asan_link_order=0";

#[derive(Args)]
pub struct Options {
    /// List the program's plans in this file, for `clfftx tune --recorded` [default: beside the tuning file]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn execute(options: &Options) -> Result<ExitCode> {
    ensure!(!cfg!(windows), "`run` needs Linux; `clfftx replace PROGRAM` puts clfftx beside a program");
    ensure!(!cfg!(target_os = "macos"), "`run` needs Linux; put clfftx's lib folder in DYLD_LIBRARY_PATH");
    let module = install::library_path()?.with_file_name(MODULE);
    ensure!(module.is_file(), "{} is missing; install clfftx again", module.display());
    let audited = env::join_paths([&module])
        .with_context(|| format!("the loader cannot take the path {}", module.display()))?;
    // The loader splits this list at spaces too. The module knows itself by the path's end.
    let preloaded = module.to_string_lossy().replace(' ', "_");

    let program = &options.command[0];
    let mut command = Command::new(program);
    command.args(&options.command[1..]);
    // The user's own settings win: the first of the loader's modules, and the last of an option's values.
    append(&mut command, "LD_AUDIT", &audited);
    append(&mut command, "LD_PRELOAD", preloaded.as_ref());
    prepend(&mut command, "GLIBC_TUNABLES", THREAD_LOCAL_ROOM);
    prepend(&mut command, "ASAN_OPTIONS", SANITIZER_BEHIND_PRELOAD);
    let inherited = env::var_os(RECORD_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    if let Some(record) = options.record.clone().or(inherited).or_else(super::tune::default_record) {
        // The program may change its folder.
        command.env(RECORD_VARIABLE, std::path::absolute(record)?);
    }
    let error = replace_process(&mut command);
    eprintln!("clfftx: cannot run {}: {error}", program.to_string_lossy());
    // The statuses that a shell gives.
    Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }))
}

/// Makes `entry` the last in a list with colons, and has it there once.
fn append(command: &mut Command, variable: &str, entry: &OsStr) {
    let mut list = OsString::new();
    for other in env::split_paths(&env::var_os(variable).unwrap_or_default()) {
        if other != entry && !other.as_os_str().is_empty() {
            list.extend([other.as_os_str(), ":".as_ref()]);
        }
    }
    list.push(entry);
    command.env(variable, list);
}

fn prepend(command: &mut Command, variable: &str, entry: &str) {
    let mut list = OsString::from(entry);
    if let Some(others) = env::var_os(variable) {
        list.extend([":".into(), others]);
    }
    command.env(variable, list);
}

/// Signals and the exit status are then the program's own.
#[cfg(target_os = "linux")]
fn replace_process(command: &mut Command) -> std::io::Error {
    let watcher = watcher::Watcher::start(command.get_program());
    match &watcher {
        Ok(watcher) => append(command, watcher::VARIABLE, watcher.name.as_ref()),
        Err(cause) => eprintln!("clfftx: cannot watch whether the program calls clfftx: {cause}"),
    }
    let error = std::os::unix::process::CommandExt::exec(command);
    // The program never started, and the caller says so.
    let _ = watcher.and_then(watcher::Watcher::dismiss);
    error
}

#[cfg(not(target_os = "linux"))]
fn replace_process(_: &mut Command) -> std::io::Error {
    ErrorKind::Unsupported.into()
}
