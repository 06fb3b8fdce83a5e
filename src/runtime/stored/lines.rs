//! Text files of lines, which several processes read and change.
//!
//! A change is made under a lock and appears by a rename, so readers need no lock and see all of it or nothing.
//! Lines stay bytes, so that a damaged one is written back as it was.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub type Line = Vec<u8>;

pub fn read(path: &Path) -> io::Result<Vec<Line>> {
    // Opening a pipe would wait, and renaming would replace a device.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = vec![];
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(File::open(path)?)
        .read_to_end(&mut bytes)?;
    let lines = bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    let lines = lines.flat_map(|line| line.trim_ascii_end().split(|&byte| byte == b'\r'));
    Ok(lines.map(Vec::from).skip(usize::from(bytes.trim_ascii().is_empty())).collect())
}

/// The text of each line that is neither blank nor a comment, with its number.
pub fn numbered(lines: &[Line]) -> impl Iterator<Item = (usize, String)> + '_ {
    let texts = lines.iter().map(|line| String::from_utf8_lossy(line).trim().to_owned());
    (1..).zip(texts).filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
}

/// Makes the file and its folder if they are missing. `change` tells whether it changed anything.
pub fn update(path: &Path, change: impl FnOnce(&mut Vec<Line>) -> bool) -> io::Result<()> {
    // A link keeps pointing at the file.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let current = || match read(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(vec![]),
        lines => lines,
    };
    current()?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut lock = fd_lock::RwLock::new(
        File::options().create(true).append(true).read(true).open(beside(&path, ".lock"))?,
    );
    let _turn = lock.write()?;
    let mut lines = current()?;
    if !change(&mut lines) {
        return Ok(());
    }
    // Transcoding loses what was not UTF-16 after all.
    if fs::read(&path).is_ok_and(|bytes| matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])) {
        fs::copy(&path, beside(&path, ".old"))?;
    }
    let draft = beside(&path, ".new");
    let mut file = File::create(&draft)?;
    file.write_all(&lines.iter().flat_map(|line| [line, &b"\n"[..]]).collect::<Vec<_>>().concat())?;
    file.sync_all()?;
    if let Ok(old) = fs::metadata(&path) {
        file.set_permissions(old.permissions())?;
    }
    drop(file);
    fs::rename(draft, &path)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}
