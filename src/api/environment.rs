//! The environment variables that shape a plan.

use std::env::var_os;
use std::ffi::OsString;
use std::path::PathBuf;

use etcetera::base_strategy::{choose_native_strategy, BaseStrategy};

use crate::log::{Log, LogLevel};
use crate::runtime::Options;

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    var_os(name).filter(|value| !value.is_empty())
}

pub fn text(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
}

fn is_on(name: &str) -> bool {
    text(name).is_some_and(|setting| setting != "0")
}

fn tuning_file() -> Option<PathBuf> {
    match variable("CLFFTX_TUNING_FILE") {
        Some(setting) if setting.eq_ignore_ascii_case("off") || setting == "0" => None,
        Some(path) => Some(path.into()),
        None => Some(choose_native_strategy().ok()?.data_dir().join("clfftx").join("tuning.jsonl")),
    }
}

impl Log {
    pub(crate) fn from_env() -> Self {
        let mut log = Self::default();
        log.file = variable("CLFFTX_LOG_FILE").map(Into::into);
        log.level = match text("CLFFTX_LOG").map(|setting| setting.parse::<u64>()) {
            None if log.file.is_none() => LogLevel::Off,
            Some(Ok(0)) => LogLevel::Off,
            Some(Ok(2..)) => LogLevel::Builds,
            _ => LogLevel::Summary,
        };
        log
    }
}

impl Options {
    /// The defaults, changed by the variables that are set now:
    ///
    /// | Variable | Option |
    /// |---|---|
    /// | `CLFFT_CACHE_PATH` | [`cache_folder`](Self::cache_folder) |
    /// | `CLFFTX_PORTABLE=1` | [`portable`](Self::portable) |
    /// | `CLFFTX_DEVICE_PROFILE` | [`device_profile`](Self::device_profile) |
    /// | `CLFFTX_VERIFY=1` | [`verify`](Self::verify) |
    /// | `CLFFTX_TUNING_FILE` | [`tuning_file`](Self::tuning_file), or `off`. Unset, it is `clfftx/tuning.jsonl` in the user's data folder |
    /// | `CLFFTX_RECORD_FILE` | [`record_file`](Self::record_file) |
    /// | `CLFFTX_MEMORY_BUDGET` | [`memory_budget`](Self::memory_budget), in bytes or as in `512M` and `2G` |
    /// | `CLFFTX_LOG=1` or `2` | [`log_level`](Self::log_level) |
    /// | `CLFFTX_LOG_FILE` | [`log_file`](Self::log_file); alone, it implies `CLFFTX_LOG=1` |
    pub fn from_env() -> Self {
        Self {
            cache_folder: variable("CLFFT_CACHE_PATH").map(Into::into),
            dump_folder: None,
            portable: is_on("CLFFTX_PORTABLE"),
            device_profile: text("CLFFTX_DEVICE_PROFILE").unwrap_or_default(),
            verify: is_on("CLFFTX_VERIFY"),
            tuning_file: tuning_file(),
            record_file: variable("CLFFTX_RECORD_FILE").map(Into::into),
            memory_budget: text("CLFFTX_MEMORY_BUDGET").unwrap_or_default(),
            log: Log::from_env(),
        }
    }
}
