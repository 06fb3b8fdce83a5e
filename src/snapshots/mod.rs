//! The plan of each case and the text that its driver would get, held to the files in `expected`.
//!
//! After an intended change, `UPDATE_EXPECT=1 cargo test snapshots` rewrites the files; review their diff.
#![forbid(unsafe_code)]

pub mod cases;

use crate::schedule::{Kernel, Schedule};
use expect_test::expect_file;
use std::fs;
use std::path::Path;

fn folder(path: &str) -> fs::ReadDir {
    fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// Names the templates instead of repeating them, and the macros' `#undef`s not at all.
fn shortened_source(kernel: &Kernel) -> String {
    let mut source = kernel.source.clone();
    for template in folder("cl_templates").map(Result::unwrap) {
        let name = format!("#include {:?}", template.file_name());
        source = source.replace(&fs::read_to_string(template.path()).unwrap(), &name);
    }
    source.split_inclusive('\n').filter(|line| !line.starts_with("#undef ")).collect()
}

/// Replaces the words of each embedded table by their count and a checksum that depends on their order.
fn shortened_assembly(assembly: &str) -> String {
    let shortened = |line: &str| {
        let (head, words) = line.strip_suffix("};\n")?.split_once("[] = {")?;
        let words: Vec<u64> =
            words.split(", ").map(|word| u64::from_str_radix(&word[2..], 16).unwrap()).collect();
        let checksum = words.iter().fold(0u64, |sum, &word| sum.wrapping_mul(31).wrapping_add(word));
        Some(format!("{head}[] = {{{} words, checksum {checksum:x}}};\n", words.len()))
    };
    assembly.split_inclusive('\n').map(|line| shortened(line).unwrap_or(line.into())).collect()
}

fn snapshot(schedule: &Schedule, batch: u64) -> String {
    let mut text = schedule.describe(batch);
    text.extend(schedule.tables.iter().enumerate().map(|(at, table)| format!("table {at}: {table:?}\n")));
    text.extend(schedule.launches(batch).iter().map(|launch| format!("{launch:?}\n")));
    for (at, kernel) in schedule.kernels.iter().enumerate() {
        let Kernel { group_size, options, arguments, .. } = kernel;
        text += &format!("\n==== kernel {at}: groups of {group_size}, options {options:?}, {arguments:?}\n");
        text += &kernel.assembly.as_deref().map_or_else(|| shortened_source(kernel), shortened_assembly);
    }
    text
}

#[test]
fn plans_and_kernels_are_as_expected() {
    let mut unmarked = vec![];
    for case in cases::all() {
        let schedule = Schedule::new(&case.problem, case.usage, &case.device).unwrap();
        let text = snapshot(&schedule, case.problem.batch.count);
        expect_file![format!("expected/{}.txt", case.name)].assert_eq(&text);
        let holds = |mark: &&str| text.contains(mark) || schedule.kernels[0].source.contains(mark);
        unmarked.extend(case.marks.iter().filter(|mark| !holds(mark)).map(|mark| (case.name, mark)));
    }
    assert!(unmarked.is_empty(), "these cases no longer reach their family: {unmarked:?}");
}

#[test]
fn every_file_has_its_case() {
    let names: Vec<String> = cases::all().iter().map(|case| format!("{}.txt", case.name)).collect();
    for file in folder("src/snapshots/expected").map(|file| file.unwrap().file_name()) {
        assert!(names.iter().any(|name| file == **name), "{file:?} has no case");
    }
}
