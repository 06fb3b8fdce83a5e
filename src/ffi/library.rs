//! Calls that concern the whole library.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering;

use super::plan::{CPlan, DUMPING};
use super::pointers::{In, Out};
use super::registry;
use super::types::SetupWords;
use crate::error::Result;
use crate::platform;

/// Major, minor and patch.
pub type Version = [u32; 3];

pub const DUMP_PROGRAMS: u64 = 0x1;

pub fn own_version() -> Version {
    [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
        .map(|number| number.parse().expect("Cargo's version is made of numbers"))
}

pub fn init_setup_data([major, minor, patch]: Version, data: Out<SetupWords>) -> Result<()> {
    let mut words = SetupWords::default();
    words[..3].copy_from_slice(&[major, minor, patch]);
    data.write(words, "the setup data")
}

pub fn setup(data: In<SetupWords>) -> Result<()> {
    if let Some(words) = data.optional() {
        let flags = u64::from(platform::debug_flags([words[3], words[4]]));
        DUMPING.store(flags & DUMP_PROGRAMS != 0, Ordering::Relaxed);
    }
    Ok(())
}

/// Handles stay valid: programs tear down while another part of them still has plans.
pub fn teardown() -> Result<()> {
    if !platform::is_process_ending() {
        registry::for_each(CPlan::release_resources);
    }
    Ok(())
}

pub fn version(version: Version, [major, minor, patch]: [Out<u32>; 3]) -> Result<()> {
    let targets = [major.required("major")?, minor.required("minor")?, patch.required("patch")?];
    targets.iter().zip(version).for_each(|(target, number)| target.write(number));
    Ok(())
}
