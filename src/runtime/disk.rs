//! Program binaries in a cache folder.
//!
//! A file is a checksum, the whole key, a NUL and the binary. It appears by a rename, so other processes see
//! all of it or nothing, and one that is damaged or has another key counts as absent.

use std::fs;
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::log::{Log, LogLevel};

const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct DiskCache<'a> {
    directory: PathBuf,
    log: &'a Log,
}

/// Should another Rust release hash differently, old files merely go unused.
pub fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl<'a> DiskCache<'a> {
    pub fn new(folder: &Path, log: &'a Log) -> Self {
        Self { directory: folder.join("clfftx"), log }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.directory.join(format!("{:016x}.bin", digest(key.as_bytes())))
    }

    pub fn has(&self, key: &str) -> bool {
        fs::metadata(self.path(key)).is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
    }

    pub fn load(&self, key: &str) -> Option<Vec<u8>> {
        let file = self.has(key).then(|| fs::read(self.path(key)))?.ok()?;
        let (checksum, body) = file.split_first_chunk()?;
        let binary = body.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
        (u64::from_le_bytes(*checksum) == digest(body)).then(|| binary.to_vec())
    }

    pub fn store(&self, key: &str, binary: &[u8]) {
        if let Err(cause) = self.write(key, binary) {
            self.log.write(LogLevel::Summary, || {
                format!("cannot cache in {}: {cause}", self.directory.display())
            });
        }
    }

    fn write(&self, key: &str, binary: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.directory)?;
        let body = [key.as_bytes(), b"\0", binary].concat();
        let unique = RandomState::new().hash_one(std::process::id());
        let temporary = self.directory.join(format!("{unique:016x}.tmp"));
        let mut file = fs::File::create_new(&temporary)?;
        let written = file.write_all(&digest(&body).to_le_bytes()).and_then(|()| file.write_all(&body));
        drop(file);
        written.and_then(|()| fs::rename(&temporary, self.path(key))).inspect_err(|_| {
            let _ = fs::remove_file(&temporary);
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_foreign_file_counts_as_absent() {
        let (folder, log) =
            (std::env::temp_dir().join(format!("clfftx-disk-{}", std::process::id())), Log::default());
        let cache = DiskCache::new(&folder, &log);
        cache.store("key", b"binary");
        assert_eq!(cache.load("key").unwrap(), b"binary");
        let whole = fs::read(cache.path("key")).unwrap();
        fs::write(cache.path("ke"), &whole).unwrap();
        assert_eq!(cache.load("ke"), None);
        for position in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[position] ^= 1;
            for damaged in [&whole[..position], &flipped] {
                fs::write(cache.path("key"), damaged).unwrap();
                assert_eq!(cache.load("key"), None);
            }
        }
        let unwritable = DiskCache::new(&cache.path("key"), &log);
        unwritable.store("key", b"binary");
        assert_eq!(unwritable.load("key"), None);
        fs::remove_dir_all(&folder).unwrap();
    }
}
