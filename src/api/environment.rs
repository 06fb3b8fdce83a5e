//! The environment variables that shape a plan.

use std::env::var_os;
use std::ffi::OsString;

use crate::log::{Log, LogLevel};
use crate::runtime::Options;

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    var_os(name).filter(|value| !value.is_empty())
}

pub fn text(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().into_owned())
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
    /// | `CLFFTX_LOG=1` or `2` | [`log_level`](Self::log_level) |
    /// | `CLFFTX_LOG_FILE` | [`log_file`](Self::log_file); alone, it implies `CLFFTX_LOG=1` |
    pub fn from_env() -> Self {
        Self {
            cache_folder: variable("CLFFT_CACHE_PATH").map(Into::into),
            dump_folder: None,
            portable: text("CLFFTX_PORTABLE").is_some_and(|setting| setting != "0"),
            device_profile: text("CLFFTX_DEVICE_PROFILE").unwrap_or_default(),
            log: Log::from_env(),
        }
    }
}
