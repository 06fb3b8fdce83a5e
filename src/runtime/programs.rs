//! Gets a built program the cheapest way: from a binary in memory, from one on disk, or from source.

use std::hash::{BuildHasher, RandomState};

use once_cell::sync::Lazy;

use super::cache::Cache;
use super::cl::{Context, Program};
use super::disk::{digest, DiskCache};
use super::options::Options;
use super::target::Target;
use crate::error::{Error, Result, Status};
use crate::log::LogLevel;
use crate::schedule::Kernel;

/// Binaries hold no context, so they can stay when the plans and their context are gone.
static BINARIES: Lazy<Cache<String, Vec<u8>>> = Lazy::new(|| Cache::new(512, 64 << 20));

/// The file has clFFT's name. Its number comes from the source, so baking again adds no files.
pub fn dump(kernel: &Kernel, options: &Options) {
    let Some(folder) = &options.dump_folder else { return };
    let path =
        folder.join(format!("clfft.kernel.{}_{}.cl", kernel.name, digest(kernel.source.as_bytes()) as u32));
    if let Err(cause) = std::fs::write(&path, &kernel.source) {
        options.log.write(LogLevel::Summary, || format!("cannot write {}: {cause}", path.display()));
    }
}

pub struct Build<'a> {
    pub context: &'a Context,
    pub target: &'a Target,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
}

impl Build<'_> {
    /// With `context_outlives_plan`, the program itself stays cached when the plan in hand goes.
    pub fn run(&self, context_outlives_plan: bool) -> Result<Program> {
        let Self { target, kernel, options, .. } = *self;
        if kernel.includes_files {
            return self.compile();
        }
        let key = format!("{}\n{}", target.identity, kernel.key());
        let disk = options.cache_folder.as_ref().map(|folder| DiskCache::new(folder, &options.log));

        if let Some(binary) = BINARIES.get(&key) {
            if let Some(program) = self.load(&binary, "memory") {
                if let Some(disk) = disk.filter(|disk| !disk.has(&key)) {
                    disk.store(&key, &binary);
                }
                return Ok(program);
            }
            BINARIES.remove(&key);
        }
        if let Some(binary) = disk.as_ref().and_then(|disk| disk.load(&key)) {
            if let Some(program) = self.load(&binary, "disk") {
                remember(&key, binary);
                return Ok(program);
            }
        }
        let program = self.compile()?;
        if disk.is_none() && context_outlives_plan && binary_can_wait(target, &key) {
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

    /// A binary that the driver rejects only costs a rebuild.
    fn load(&self, binary: &[u8], origin: &str) -> Option<Program> {
        let program = Program::with_binary(self.context, self.target.device, binary).ok()?;
        self.finish(program, &format!("loaded {} from {origin}", self.kernel.name)).ok()
    }

    fn compile(&self) -> Result<Program> {
        let Self { context, target, kernel, options } = *self;
        let success = format!("compiled {}", kernel.name);
        if let Some(assembly) = &kernel.assembly {
            // The driver reads it as a C string, whatever length it is told.
            let program = Program::with_binary(context, target.device, &[assembly.as_bytes(), &[0]].concat());
            return self.finish(program.map_err(|error| error.of_kernel(&kernel.name))?, &success);
        }
        let compile = |source: &str| {
            // Drivers have caches too, and some go by the text alone.
            let stamp = || format!("// {:x}\n", RandomState::new().hash_one(std::process::id()));
            let source = source.to_owned() + &kernel.includes_files.then(stamp).unwrap_or_default();
            self.finish(Program::with_source(context, &source)?, &success)
        };
        compile(&kernel.source).or_else(|error| match &kernel.second_source {
            Some(second) if error.status == Status::BUILD_PROGRAM_FAILURE => {
                options
                    .log
                    .write(LogLevel::Summary, || format!("trying the texts in other scopes after: {error}"));
                compile(second).map_err(|_| error)
            }
            _ => Err(error),
        })
    }

    fn finish(&self, program: Program, success: &str) -> Result<Program> {
        let Self { target, kernel, options, .. } = *self;
        let built = program.build(target.device, &kernel.options);
        let with_log = |headline: String| match program.build_log(target.device) {
            Ok(log) if !log.is_empty() => format!("{headline}; the build log:\n{log}"),
            _ => headline,
        };
        built.map_err(|error| Error::new(error.status, with_log(error.message)).of_kernel(&kernel.name))?;
        options.log.write(LogLevel::Builds, || with_log(success.into()));
        Ok(program)
    }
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
    is_new && target.quirks().binary_costs_a_build
}

fn remember(key: &String, binary: Vec<u8>) {
    let _ = BINARIES.get_or_make(key, (key.len() + binary.len()) as u64, || Ok(binary));
}
