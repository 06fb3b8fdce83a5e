//! `clfftx replace` and `clfftx restore`. Windows looks for a DLL beside the program first, so that is where ours goes.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};
use clap::Args;
use object::pe::{ImageNtHeaders32, IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR};
use object::read::pe::PeFile;
use object::{Architecture, Object};
use serde_json::json;

use crate::install;
use crate::report::Report;

const NAMES: [&str; 2] = ["clAmdFft.Runtime.dll", "clFFT.dll"];

#[derive(Args)]
pub struct Options {
    /// The program's .exe file, or its old DLL
    program: PathBuf,
}

/// One of the two DLLs beside a program.
struct Place {
    name: &'static str,
    path: PathBuf,
    contents: Option<Vec<u8>>,
    /// The original is kept here. An empty file says that there was none.
    kept_path: PathBuf,
    kept: Option<Vec<u8>>,
}

impl Place {
    fn all_beside(program: &Path) -> Result<Vec<Self>> {
        ensure!(program.is_file(), "{} is not a file; name the program's .exe", program.display());
        let place = |name| {
            let (path, kept_path) =
                (program.with_file_name(name), program.with_file_name(format!("{name}.original")));
            let place = Self { name, contents: read(&path)?, kept: read(&kept_path)?, path, kept_path };
            ensure!(
                !place.holds_original() || place.kept.is_none() || place.kept == place.contents,
                "{} has changed since it was replaced; delete it or {}, whichever you do not want",
                place.path.display(),
                place.kept_path.display()
            );
            Ok(place)
        };
        NAMES.into_iter().map(place).collect()
    }

    fn holds_original(&self) -> bool {
        self.contents.as_deref().is_some_and(|dll| !is_clfftx(dll))
    }

    /// The original moves only when the whole of ours is there.
    fn fill(&self, ours: &Path) -> Result<String> {
        let copy = self.path.with_extension("clfftx-new");
        let filled = fs::copy(ours, &copy).and_then(|_| {
            if self.holds_original() {
                fs::rename(&self.path, &self.kept_path)?;
            } else if self.contents.is_none() && self.kept.is_none() {
                fs::write(&self.kept_path, "")?;
            }
            let put_back = || self.holds_original().then(|| fs::rename(&self.kept_path, &self.path));
            fs::rename(&copy, &self.path).inspect_err(|_| drop(put_back()))
        });
        filled.inspect_err(|_| drop(fs::remove_file(&copy))).with_context(|| self.cannot("write"))?;
        let kept = format!("; the original is kept as {}.original", self.name);
        Ok(format!("{} is now clfftx{}", self.path.display(), if self.holds_original() { &kept } else { "" }))
    }

    fn restore(&self, kept: &[u8]) -> Result<String> {
        if !kept.is_empty() {
            fs::rename(&self.kept_path, &self.path).with_context(|| self.cannot("restore"))?;
            return Ok(format!("{} is the original again", self.path.display()));
        }
        let removed = if self.contents.is_some() { fs::remove_file(&self.path) } else { Ok(()) };
        removed.and_then(|()| fs::remove_file(&self.kept_path)).with_context(|| self.cannot("remove"))?;
        Ok(format!("{} is removed; there was none before", self.path.display()))
    }

    fn cannot(&self, verb: &str) -> String {
        format!("cannot {verb} {}; close the program, or run this as an administrator", self.path.display())
    }
}

pub fn replace(Options { program }: &Options) -> Result<Report> {
    ensure!(cfg!(windows), "`replace` is part of the Windows packages; on Linux, use `clfftx run`");
    let mut places = Place::all_beside(program)?;
    let bits = bits_of(program, &places)?;
    // With neither beside it, the program finds its DLL elsewhere, and may ask for either.
    let had_any = places.iter().any(|place| place.contents.is_some());
    places.retain(|place| place.contents.is_some() || !had_any);
    let own_folder = install::library_path()?.with_file_name("").canonicalize()?;
    ensure!(
        program.canonicalize()?.parent() != Some(&own_folder),
        "{} is in clfftx's own folder; move it to another",
        program.display()
    );
    let sources: Vec<_> =
        places.iter().map(|place| install::dll_path(place.name, bits)).collect::<Result<_>>()?;
    let fill = |(place, ours): (&Place, &PathBuf)| place.fill(ours);
    let changes = places.iter().zip(&sources).map(fill).collect::<Result<Vec<_>>>()?;
    let mut text = format!("{} gets the {bits}-bit library\n{}", program.display(), changes.join("\n"));
    if !had_any {
        text += "\nNeither was beside it. If the program has one in another folder, name that file instead.";
    }
    Ok(Report { text, json: json!({ "bits": bits, "changes": changes }), passed: true })
}

pub fn restore(Options { program }: &Options) -> Result<Report> {
    let places = Place::all_beside(program)?;
    let restore = |place: &Place| place.kept.as_ref().map(|kept| place.restore(kept));
    let changes = places.iter().filter_map(restore).collect::<Result<Vec<_>>>()?;
    ensure!(!changes.is_empty(), "`clfftx replace` has kept nothing beside {}", program.display());
    Ok(Report { text: changes.join("\n"), json: json!({ "changes": changes }), passed: true })
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn is_clfftx(dll: &[u8]) -> bool {
    let exports = object::File::parse(dll).and_then(|file| file.exports());
    exports.is_ok_and(|exports| exports.iter().any(|export| export.name() == b"clfftxGetErrorMessage"))
}

fn bits_in(image: &[u8]) -> Option<u32> {
    match object::File::parse(image).ok()?.architecture() {
        Architecture::I386 => Some(32),
        Architecture::X86_64 => Some(64),
        _ => None,
    }
}

/// An original DLL decides, since a launcher or a .NET program may call itself 32-bit and run 64-bit code.
fn bits_of(program: &Path, places: &[Place]) -> Result<u32> {
    let image = read(program)?.unwrap_or_default();
    let own = bits_in(&image);
    let own =
        own.with_context(|| format!("{} is not a Windows program for x86 or x86-64", program.display()))?;
    let original =
        |place: &Place| bits_in(if place.holds_original() { &place.contents } else { &place.kept }.as_ref()?);
    if let Some(bits) = places.iter().find_map(original) {
        return Ok(bits);
    }
    let is_dot_net = PeFile::<ImageNtHeaders32>::parse(&image[..])
        .is_ok_and(|file| file.data_directory(IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR).is_some());
    ensure!(!is_dot_net, "{} is a .NET program of unknown width; copy the DLL by hand", program.display());
    Ok(own)
}
