//! What the library prints to standard error: nothing, unless `CLFFTX_LOG` asks.
#![forbid(unsafe_code)]

use std::io::Write;

#[derive(Clone, Copy)]
pub enum Level {
    /// Failures, fallbacks and each new schedule.
    Summary = 1,
    /// Also where each program came from, and its build log.
    Builds = 2,
}

pub fn enabled(level: Level) -> bool {
    let setting = std::env::var("CLFFTX_LOG").unwrap_or_default();
    !setting.is_empty() && setting.parse().unwrap_or(Level::Summary as u64) >= level as u64
}

pub fn write(level: Level, message: impl FnOnce() -> String) {
    if enabled(level) {
        // One write keeps threads' lines apart; a closed stream is no reason to fail a transform.
        let _ = std::io::stderr().write_all(format!("clfftx: {}\n", message().trim_end()).as_bytes());
    }
}
