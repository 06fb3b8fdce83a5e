//! Finds the library that was installed with this executable, wherever the install has been moved.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The library under its older name, since a clFFT in the same folder may own the newer one.
pub fn library_path() -> Result<PathBuf> {
    let executable = std::env::current_exe().and_then(|path| path.canonicalize());
    let executable = executable.context("cannot tell where this program is")?;
    let prefix = executable.ancestors().nth(2).unwrap_or(Path::new("/"));
    let name = format!("{DLL_PREFIX}clAmdFft.Runtime{DLL_SUFFIX}");
    let lib = prefix.join("lib");
    let architectures = lib.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        entry.file_name().to_str()?.starts_with(std::env::consts::ARCH).then(|| entry.path())
    });
    let folders = [lib.clone(), prefix.join("lib64"), prefix.join("bin")].into_iter().chain(architectures);
    folders.map(|folder| folder.join(&name)).find(|path| path.is_file()).with_context(|| {
        format!("{name} is not in {}; run the tool from where `make install` put it", lib.display())
    })
}
