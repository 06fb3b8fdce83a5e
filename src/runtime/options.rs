//! How plans are built, as opposed to what they compute.

use std::path::{Path, PathBuf};

use crate::error::{failure, Result};
use crate::log::{Log, LogLevel};

/// How a plan is built. No option changes what it computes, beyond rounding.
///
/// [`new`](Self::new) gives the defaults, and [`from_env`](Self::from_env) what the user's environment asks for.
///
/// ```
/// use clfftx::{Device, Options, Plan, Precision, Transform};
///
/// let options = Options::from_env().portable(true);
/// let plan = Plan::on_device(&Device::best()?, &Transform::complex(Precision::Single, &[16]), &options)?;
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Options {
    pub(crate) cache_folder: Option<PathBuf>,
    pub(crate) dump_folder: Option<PathBuf>,
    pub(crate) portable: bool,
    pub(crate) device_profile: String,
    pub(crate) verify: bool,
    pub(crate) tuning_file: Option<PathBuf>,
    pub(crate) record_file: Option<PathBuf>,
    /// As the environment gives it, since a mistake there can be reported only later.
    pub(crate) memory_budget: String,
    pub(crate) log: Log,
}

impl Options {
    /// No files, no log, and every means that the device has.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps built kernels in this folder's `clfftx` subfolder, for later processes. A damaged or unwritable cache
    /// only costs a rebuild. The device runs what it finds there, so only you should be able to write to it.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_folder: Some(folder.into()), ..self }
    }

    /// Writes each kernel's OpenCL C into this folder, which must exist. A failure to do so is only logged.
    pub fn dump_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { dump_folder: Some(folder.into()), ..self }
    }

    /// Switches off everything that is specific to a vendor.
    pub fn portable(self, portable: bool) -> Self {
        Self { portable, ..self }
    }

    /// Plans as if for a smaller device, with a list such as `gpu,local=16384,group=64`. The manual's page on
    /// drivers has the items. One that is not understood is an error when the plan is made.
    pub fn device_profile(self, profile: impl Into<String>) -> Self {
        Self { device_profile: profile.into(), ..self }
    }

    /// Runs each new plan on private data and a private queue first, and checks the result. A wrong plan is replaced
    /// by a plainer one; if none is right, the error is an [`ErrorKind::WrongResult`](crate::ErrorKind::WrongResult).
    /// [`Plan::verdict`](crate::Plan::verdict) tells what was found.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// The file in which a [`Tuner`](crate::Tuner) stores its results, and from which plans take them. It need not
    /// exist. Whatever is wrong with it only costs the gain, and is logged.
    pub fn tuning_file(self, file: impl Into<PathBuf>) -> Self {
        Self { tuning_file: Some(file.into()), ..self }
    }

    /// Plans by the estimate alone, with no [`tuning_file`](Self::tuning_file).
    pub fn untuned(self) -> Self {
        Self { tuning_file: None, ..self }
    }

    /// The [`tuning_file`](Self::tuning_file), if there is one.
    pub fn tuning_path(&self) -> Option<&Path> {
        self.tuning_file.as_deref()
    }

    /// Lists each new plan in this file, for [`Tuner::tune_recorded`](crate::Tuner::tune_recorded). A failure to do
    /// so is only logged.
    pub fn record_file(self, file: impl Into<PathBuf>) -> Self {
        Self { record_file: Some(file.into()), ..self }
    }

    /// The most memory of each device that a transform of slices takes, for its copies of the data, its scratch and
    /// its tables. Larger slices pass through in chunks. The default, or 0, is three quarters of the device's memory.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: bytes.to_string(), ..self }
    }

    /// `None` for the default.
    pub(crate) fn budget(&self) -> Result<Option<u64>> {
        let text = self.memory_budget.trim();
        if text.is_empty() {
            return Ok(None);
        }
        let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
        // A fraction that lacks its unit must not stand for the default.
        let bytes = bytes.filter(|&bytes| bytes > 0 || !text.contains('.')).ok_or_else(|| {
            failure!(
                INVALID_ARG_VALUE,
                "CLFFTX_MEMORY_BUDGET is `{text}`; it takes bytes, or a size such as 512M or 2G"
            )
        })?;
        Ok(Some(bytes).filter(|&bytes| bytes > 0))
    }

    /// How much is logged. It goes to standard error, unless there is a [`log_file`](Self::log_file).
    pub fn log_level(mut self, level: LogLevel) -> Self {
        self.log.level = level;
        self
    }

    /// The file that the log is appended to.
    pub fn log_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.log.file = Some(file.into());
        self
    }
}
