//! What the library prints: nothing, unless it is asked to.
#![forbid(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

/// How much a plan logs. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LogLevel {
    /// Nothing.
    #[default]
    Off,
    /// Warnings, fallbacks and each new schedule.
    Summary,
    /// Also where each program came from, and its build log.
    Builds,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    pub level: LogLevel,
    /// In place of standard error.
    pub file: Option<PathBuf>,
    /// The plan that the entries are about, if any.
    subject: Option<String>,
}

impl Log {
    pub fn about(&self, subject: impl FnOnce() -> String) -> Self {
        Self { subject: (self.level > LogLevel::Off).then(subject), ..self.clone() }
    }

    pub fn write(&self, level: LogLevel, message: impl FnOnce() -> String) {
        if level > self.level {
            return;
        }
        let mut entry = format!("clfftx: {}\n", message().trim_end());
        if let (Some(subject), Some(end)) = (&self.subject, entry.find('\n')) {
            entry.insert_str(end, &format!(" [{subject}]"));
        }
        // One write keeps the entries of threads and processes apart. A log that fails never fails a transform.
        if let Some(path) = &self.file {
            let append = |mut file: File| file.write_all(entry.as_bytes());
            match File::options().append(true).create(true).open(path).and_then(append) {
                Ok(()) => return,
                Err(cause) => {
                    entry.insert_str(0, &format!("clfftx: cannot log to {}: {cause}\n", path.display()))
                }
            }
        }
        let _ = std::io::stderr().write_all(entry.as_bytes());
    }
}
