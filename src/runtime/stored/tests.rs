use std::fs;
use std::path::PathBuf;

use super::{lines, record, store, Entry, Owner, Planned, Tunings};
use crate::device::{Device, Facts, Forced};
use crate::problem::notation;
use crate::schedule::Schedule;

const TUNINGS: &str = include_str!("samples/tuning-1.jsonl");
const PLANS: &str = include_str!("samples/plans-1.txt");

/// A file in a folder of its own, which goes with it.
struct Scratch(PathBuf);

impl Scratch {
    fn with(contents: &[u8]) -> Self {
        let folder = std::env::temp_dir().join(format!("clfftx tüning {:x}", fastrand::u64(..)));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("file"), contents).unwrap();
        Self(folder.join("file"))
    }

    /// What holds for the sample's device, and the reasons to skip the rest.
    fn tunings(&self) -> (Tunings, Vec<(usize, String)>) {
        let mut skipped = vec![];
        (
            Tunings::among(&lines::read(&self.0).unwrap(), &owner(), |line, reason| {
                skipped.push((line, reason))
            }),
            skipped,
        )
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.parent().unwrap());
    }
}

fn owner() -> Owner {
    Entry::parse(TUNINGS.lines().nth(1).unwrap()).unwrap().owner
}

fn entry(key: &str, choices: &str) -> Entry {
    let plan = Some(Planned { key: key.into(), batch: 32, choices: choices.into() });
    Entry { owner: owner(), adjustments: Default::default(), plan }
}

/// As editors and shells save it.
fn spellings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        text.into(),
        windows.into(),
        wide,
        text.replace('\n', "\r").into(),
        text.replace('\n', " \n").trim_end().into(),
    ]
}

#[test]
fn the_sample_of_version_1_reads_and_replays_however_it_was_saved() {
    let device = Device::new(&Facts::h100(), false, "").unwrap();
    for contents in spellings(TUNINGS) {
        let (tunings, skipped) = Scratch::with(&contents).tunings();
        assert_eq!(skipped.iter().map(|skip| skip.0).collect::<Vec<_>>(), [6, 7, 8]);
        let causes = ["other settings", "outdated", "another device, Intel® Arc™"];
        assert!(skipped.iter().zip(causes).all(|(skip, cause)| skip.1.contains(cause)), "{skipped:?}");
        let general = tunings.for_device().unwrap().1.applied(&device, false);
        let Device { family, local_bytes, group_size, shared_cache_bytes, .. } = general;
        assert_eq!((family, local_bytes, group_size, shared_cache_bytes), ("ampere", 49152, 512, 4 << 20));
        for (plan, line) in [
            ("c2c f32 1920x1080 batch=40", Some(3)),
            ("c2c f32 1920x1080 batch=1", None),
            ("c2c f32 1920x1080 in-place batch=32", None),
            ("c2r f32 48 in.planar batch=1500000", Some(4)),
            ("c2r f32 48 in.planar batch=3000000", Some(5)),
        ] {
            let (problem, usage) = notation::read(plan).unwrap();
            let found = tunings.for_plan(&problem, usage, &device);
            assert_eq!(found.map(|found| found.0), line, "{plan}");
            if let Some((_, Entry { adjustments, plan: Some(plan), .. })) = found {
                let mut device = adjustments.applied(&device, false);
                device.forced = Some(Forced::Choices(plan.choices.clone()));
                assert_eq!(Schedule::new(&problem, usage, &device).unwrap().choices(), plan.choices);
            }
        }
    }
}

#[test]
fn the_sample_of_recorded_plans_reads_and_is_written_alike() {
    for contents in spellings(PLANS) {
        let plans = record::read(&Scratch::with(&contents).0).unwrap();
        assert_eq!(plans.len(), 7);
        for ((_, plan), line) in plans.into_iter().zip(PLANS.lines().skip(1)) {
            let (problem, usage) = plan.unwrap();
            assert_eq!(notation::with_batch(&notation::write(&problem, usage), problem.batch.count), line);
        }
    }
}

#[test]
fn a_damaged_line_is_skipped_or_means_the_same() {
    let line = TUNINGS.lines().nth(3).unwrap();
    let whole = Entry::parse(line).unwrap();
    assert_eq!(whole.line("from 2.0 to 1.0 us, by clfftx 0.1.0"), line);
    for at in 0..line.len() {
        assert!(Entry::parse(&line[..at]).is_err());
        for bit in 0..8 {
            let mut bytes = Vec::from(line);
            bytes[at] ^= 1 << bit;
            assert!(Entry::parse(&String::from_utf8_lossy(&bytes)).map_or(true, |entry| entry == whole));
        }
    }
    assert!(Entry::parse(&line.replace("\"version\": 1", "\"version\": 2"))
        .unwrap_err()
        .contains("version 2"));
}

#[test]
fn a_rewrite_drops_only_the_entry_that_it_replaces() {
    let strange: &[u8] = b"{\"version\": 2, \"plan\": 7}\n\xff\xfe\0 torn\n{\"version\": 1, \"dev";
    let file = Scratch::with(&[TUNINGS.as_bytes(), strange].concat());
    let new = entry("c2c f32 1920x1080", "other choices");
    store(&file.0, Some((&new, ""))).unwrap();
    let kept = TUNINGS.replace(&format!("{}\n", TUNINGS.lines().nth(2).unwrap()), "");
    assert_eq!(
        fs::read(&file.0).unwrap(),
        [kept.as_bytes(), strange, b"\n", new.line("").as_bytes(), b"\n"].concat()
    );
    assert_eq!(file.tunings().1.len(), 6);
}

/// Each opens the lock anew, as another process would.
#[test]
fn writers_side_by_side_lose_nothing_and_readers_see_whole_files() {
    let file = Scratch::with(b"");
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let file = &file;
            scope.spawn(move || {
                for number in 0..8 {
                    store(&file.0, Some((&entry(&format!("{writer} {number}"), ""), ""))).unwrap();
                    assert_eq!(file.tunings().1, []);
                }
            });
        }
    });
    assert_eq!(lines::read(&file.0).unwrap().len(), 48);
}

#[test]
fn a_place_that_cannot_be_written_is_an_error_that_names_it() {
    let file = Scratch::with(b"");
    for path in [file.0.join("below a file"), file.0.parent().unwrap().into()] {
        assert!(store(&path, None)
            .unwrap_err()
            .message
            .starts_with(&format!("cannot write {}", path.display())));
    }
}
