//! Calls that concern the whole library.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering;

use super::plan::{CPlan, DUMPING};
use super::pointers::{In, Out};
use super::registry;
use super::types::clfftSetupData;
use crate::error::Result;

/// Major, minor and patch.
pub type Version = [u32; 3];

pub const DUMP_PROGRAMS: u64 = 0x1;

pub fn own_version() -> Version {
    [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
        .map(|number| number.parse().expect("Cargo's version is made of numbers"))
}

pub fn init_setup_data([major, minor, patch]: Version, data: Out<clfftSetupData>) -> Result<()> {
    data.write(clfftSetupData { major, minor, patch, debugFlags: 0 }, "the setup data")
}

pub fn setup(data: In<clfftSetupData>) -> Result<()> {
    if let Some(data) = data.optional() {
        DUMPING.store(data.debugFlags & DUMP_PROGRAMS != 0, Ordering::Relaxed);
    }
    Ok(())
}

/// Handles stay valid: programs tear down while another part of them still has plans.
pub fn teardown() -> Result<()> {
    registry::for_each(CPlan::release_resources);
    Ok(())
}

pub fn version(version: Version, [major, minor, patch]: [Out<u32>; 3]) -> Result<()> {
    let targets = [major.required("major")?, minor.required("minor")?, patch.required("patch")?];
    targets.iter().zip(version).for_each(|(target, number)| target.write(number));
    Ok(())
}
