//! Gets a built program the cheapest way: from a binary in memory, from one on disk, or from source.

use std::sync::atomic::{AtomicBool, Ordering};

use once_cell::sync::Lazy;

use super::cache::Cache;
use super::cl::{Context, Program};
use super::context::Target;
use super::disk::{digest, DiskCache};
use crate::error::{Error, Result};
use crate::log::{self, Level};
use crate::schedule::Kernel;

/// Binaries hold no context, so they can stay when the plans and their context are gone.
static BINARIES: Lazy<Cache<String, Vec<u8>>> = Lazy::new(|| Cache::new(512, 64 << 20));
static DUMPING: AtomicBool = AtomicBool::new(false);

pub fn set_dumping(enabled: bool) {
    DUMPING.store(enabled, Ordering::Relaxed);
}

/// `CLFFT_DUMP_PROGRAMS`. The number comes from the source, so baking again adds no files.
pub fn dump(kernel: &Kernel) {
    if DUMPING.load(Ordering::Relaxed) {
        let path = format!("clfft.kernel.{}_{}.cl", kernel.name, digest(kernel.source.as_bytes()) as u32);
        if let Err(cause) = std::fs::write(&path, &kernel.source) {
            log::write(Level::Summary, || format!("cannot write {path}: {cause}"));
        }
    }
}

pub fn load(context: &Context, target: &Target, kernel: &Kernel, for_only_plan: bool) -> Result<Program> {
    let key = format!("{}\n{}", target.identity, kernel.text());
    // A file that a user's code includes may change between runs.
    let disk = DiskCache::from_environment().filter(|_| !kernel.source.contains("#include"));

    if let Some(binary) = BINARIES.get(&key) {
        if let Some(program) = from_binary(context, target, kernel, &binary, "memory") {
            if let Some(disk) = disk.filter(|disk| !disk.has(&key)) {
                disk.store(&key, &binary);
            }
            return Ok(program);
        }
        BINARIES.remove(&key);
    }
    if let Some(binary) = disk.as_ref().and_then(|disk| disk.load(&key)) {
        if let Some(program) = from_binary(context, target, kernel, &binary, "disk") {
            remember(&key, binary);
            return Ok(program);
        }
    }
    let program = from_source(context, target, kernel)?;
    if disk.is_none() && !for_only_plan && binary_can_wait(target, &key) {
        return Ok(program);
    }
    // Asked now, not when the plan goes: that may be at exit, when a driver's compiler is already gone.
    if let Ok(Some(binary)) = program.binary() {
        if let Some(disk) = disk {
            disk.store(&key, &binary);
        }
        remember(&key, binary);
    }
    Ok(program)
}

/// PoCL compiles a kernel a second time to hand out its binary. While other plans keep the context's programs
/// alive, that is worth it only for a source that has had to be built before.
fn binary_can_wait(target: &Target, key: &str) -> bool {
    static BUILT: Lazy<Cache<u64, ()>> = Lazy::new(|| Cache::new(1024, 0));
    let mut is_new = false;
    let _ = BUILT.get_or_make(&digest(key.as_bytes()), 0, || {
        is_new = true;
        Ok(())
    });
    is_new && target.is_pocl()
}

fn remember(key: &String, binary: Vec<u8>) {
    let _ = BINARIES.get_or_make(key, (key.len() + binary.len()) as u64, || Ok(binary));
}

/// A binary that the driver rejects only costs a rebuild.
fn from_binary(
    context: &Context,
    target: &Target,
    kernel: &Kernel,
    binary: &[u8],
    origin: &str,
) -> Option<Program> {
    let program = Program::with_binary(context, target.device, binary).ok()?;
    build(&program, target, kernel, &format!("loaded {} from {origin}", kernel.name)).ok()?;
    Some(program)
}

fn from_source(context: &Context, target: &Target, kernel: &Kernel) -> Result<Program> {
    let program = match &kernel.assembly {
        Some(assembly) => Program::with_binary(context, target.device, assembly.as_bytes())
            .map_err(|error| error.of_kernel(&kernel.name))?,
        None => Program::with_source(context, &kernel.source)?,
    };
    build(&program, target, kernel, &format!("compiled {}", kernel.name))?;
    Ok(program)
}

fn build(program: &Program, target: &Target, kernel: &Kernel, success: &str) -> Result<()> {
    let built = program.build(target.device, &kernel.options);
    let with_log = |headline: String| match program.build_log(target.device) {
        Ok(log) if !log.is_empty() => format!("{headline}; the build log:\n{log}"),
        _ => headline,
    };
    built.map_err(|error| Error::new(error.status, with_log(error.message)).of_kernel(&kernel.name))?;
    log::write(Level::Builds, || with_log(success.into()));
    Ok(())
}
