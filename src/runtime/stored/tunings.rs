//! The tuning file: the entries that hold for one device, and how one is added.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use once_cell::sync::Lazy;

use super::entry::{Entry, Owner};
use super::lines;
use crate::device::{Adjustments, Device};
use crate::error::{failure, Result};
use crate::log::{Log, LogLevel};
use crate::problem::{notation, Problem, Usage};
use crate::runtime::cache::Cache;
use crate::schedule::batch_range;

/// A file is read again when its time or size changes, and for a log that has not had its reasons yet.
type Reading = (PathBuf, Option<SystemTime>, u64, Owner, LogLevel);
static READINGS: Lazy<Cache<Reading, Tunings>> = Lazy::new(|| Cache::new(8, 0));

#[derive(Default)]
pub struct Tunings {
    /// Each with the number of its line.
    entries: Vec<(usize, Entry)>,
    /// The lines that are damaged, or do not hold for this device.
    pub skipped: usize,
}

impl Tunings {
    /// Whatever is wrong with the file only goes to the log.
    pub fn of(path: &Path, owner: &Owner, log: &Log) -> Arc<Self> {
        let read = std::fs::metadata(path).and_then(|file| {
            let key = (path.to_owned(), file.modified().ok(), file.len(), owner.clone(), log.level);
            if let Some(known) = READINGS.get(&key) {
                return Ok(known);
            }
            let tunings = Self::among(&lines::read(path)?, owner, |number, reason| {
                log.write(LogLevel::Summary, || {
                    format!("skipping line {number} of {}: {reason}", path.display())
                });
            });
            Ok(READINGS.get_or_make(&key, 0, || Ok(tunings)).unwrap_or_default())
        });
        read.unwrap_or_else(|cause| {
            if cause.kind() != ErrorKind::NotFound {
                log.write(LogLevel::Summary, || format!("cannot read {}: {cause}", path.display()));
            }
            Arc::default()
        })
    }

    pub(super) fn among(lines: &[lines::Line], owner: &Owner, mut skip: impl FnMut(usize, String)) -> Self {
        let mut entries = vec![];
        for (number, text) in lines::numbered(lines) {
            match Entry::parse(&text).and_then(|entry| owner.objection(&entry.owner).map_or(Ok(entry), Err)) {
                Ok(entry) => entries.push((number, entry)),
                Err(reason) => skip(number, reason),
            }
        }
        Self { skipped: lines::numbered(lines).count() - entries.len(), entries }
    }

    pub fn for_device(&self) -> Option<(usize, Adjustments)> {
        self.entries
            .iter()
            .rfind(|(_, entry)| entry.plan.is_none())
            .map(|(line, entry)| (*line, entry.adjustments))
    }

    /// The entry with the nearest batch, of those that the planner would treat alike.
    pub fn for_plan(&self, problem: &Problem, usage: Usage, device: &Device) -> Option<&(usize, Entry)> {
        let key = once_cell::unsync::Lazy::new(|| notation::write(problem, usage));
        let distance = |entry: &Entry| {
            let batch = entry.plan.as_ref().filter(|plan| plan.key == *key)?.batch;
            let is_alike =
                batch_range(&problem.with_batch(batch).ok()?, device) == batch_range(problem, device);
            is_alike.then(|| (batch as f64 / problem.batch.count as f64).ln().abs())
        };
        let candidates = self.entries.iter().rev().filter_map(|found| Some((distance(&found.1)?, found)));
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
    }
}

/// Adds an entry and its note, and drops only the entries that it replaces. With none, it just finds out whether the
/// file can be written.
pub fn store(path: &Path, new: Option<(&Entry, &str)>) -> Result<()> {
    let written = lines::update(path, |lines| {
        let Some((entry, note)) = new else { return false };
        lines.retain(|line| {
            !Entry::parse(&String::from_utf8_lossy(line)).is_ok_and(|old| entry.replaces(&old))
        });
        lines.push(entry.line(note).into_bytes());
        true
    });
    READINGS.clear();
    written.map_err(|cause| failure!(FILE_CREATE_FAILURE, "cannot write {}: {cause}", path.display()))
}
