//! Finds the libraries that were installed with this executable, wherever the install has been moved.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};

/// The library under its older name, since a clFFT in the same folder may own the newer one.
pub fn library_path() -> Result<PathBuf> {
    let executable = std::env::current_exe().and_then(dunce::canonicalize);
    let executable = executable.context("cannot tell where this program is")?;
    let prefix = executable.ancestors().nth(2).unwrap_or(Path::new("/"));
    let name = format!("{DLL_PREFIX}clAmdFft.Runtime{DLL_SUFFIX}");
    let lib = prefix.join("lib");
    let debian_name = if ARCH == "x86" { "i386" } else { ARCH };
    let architectures = lib
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.starts_with(debian_name).then(|| entry.path()));
    let beside = executable.with_file_name("");
    let usual = if cfg!(windows) { &beside } else { &lib };
    let folders = [usual.clone(), prefix.join("lib64"), beside.clone()].into_iter().chain(architectures);
    folders.map(|folder| folder.join(&name)).find(|path| path.is_file()).with_context(|| {
        format!("{name} is not in {}; run the tool from where it was installed or unpacked", usual.display())
    })
}

/// A Windows package has the DLLs of the other width too, in a folder of their own.
pub fn dll_path(name: &str, bits: u32) -> Result<PathBuf> {
    let folder = if bits == usize::BITS { String::new() } else { format!("{bits}-bit") };
    let path = library_path()?.with_file_name(folder).join(name);
    ensure!(path.is_file(), "{} is missing; unpack the whole package", path.display());
    Ok(path)
}
