//! What tuning tells its caller.

use std::time::Duration;

use crate::error::Error;

/// How far tuning has come, for a [`Tuner`](crate::Tuner)'s observer.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// An estimate, from 0 to 1.
    pub fraction: f64,
    /// What is being tuned, for people.
    pub subject: &'a str,
    /// Given once for each subject, when its result has been stored.
    pub result: Option<&'a Tuned>,
}

/// What came of tuning one transform, or the device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// What was tuned, for people.
    pub subject: String,
    /// The time of one job with the plan that a process would have got before. For the device, it is the geometric
    /// mean of the transforms that were timed. Zero if there was no time for it, or after an error.
    pub before: Duration,
    /// The same with the plan that it gets now.
    pub after: Duration,
    /// The distinct plans that were run.
    pub tried: usize,
    /// Those of them that gave a wrong result.
    pub wrong: usize,
    /// What was decided, for people.
    pub outcome: String,
    /// Why this subject could not be tuned. The others still are.
    pub error: Option<Error>,
}

impl Tuned {
    pub(super) fn untimed(subject: String, error: Option<Error>) -> Self {
        let outcome = error.as_ref().map_or("stopped before it was timed".into(), Error::to_string);
        Self { subject, before: Duration::ZERO, after: Duration::ZERO, tried: 0, wrong: 0, outcome, error }
    }

    pub(super) fn note(&self) -> String {
        let [before, after] = [self.before, self.after].map(|time| time.as_secs_f64() * 1e6);
        format!("from {before:.1} to {after:.1} us, by clfftx {}", env!("CARGO_PKG_VERSION"))
    }
}
