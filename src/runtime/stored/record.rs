//! The list of plans that programs have made: one in the notation of problems on each line.

use std::path::Path;

use super::lines;
use crate::error::{failure, Result};
use crate::log::LogLevel;
use crate::problem::{notation, Problem, Usage};
use crate::runtime::site::Site;

/// A failure only goes to the log.
pub fn add(site: &Site, problem: &Problem, usage: Usage) {
    let Some(path) = &site.options.record_file else { return };
    let line = notation::with_batch(&notation::write(problem, usage), problem.batch.count).into_bytes();
    let written = lines::update(path, |lines| {
        let is_new = lines.iter().all(|old| old.trim_ascii() != line);
        lines.extend(is_new.then_some(line));
        is_new
    });
    if let Err(cause) = written {
        site.log(LogLevel::Summary, || format!("cannot record the plan in {}: {cause}", path.display()));
    }
}

/// Each line with what it says. One that cannot be read does not keep the others from being tuned.
#[allow(clippy::type_complexity, reason = "it is a list of pairs")]
pub fn read(path: &Path) -> Result<Vec<(String, Result<(Problem, Usage)>)>> {
    let lines = lines::read(path)
        .map_err(|cause| failure!(FILE_NOT_FOUND, "cannot read {}: {cause}", path.display()))?;
    let parsed = |(number, text): (usize, String)| {
        let plan = notation::read(&text)
            .map_err(|error| error.about(&format!("line {number} of {}", path.display())));
        (text, plan)
    };
    Ok(lines::numbered(&lines).map(parsed).collect())
}
