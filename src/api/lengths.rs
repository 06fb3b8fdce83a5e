//! The lengths that a device is fast at.

use super::device::Device;
use crate::error::Result;
use crate::plan::algorithm::shape::Field;
use crate::plan::search;
use crate::problem::Precision;
use crate::runtime::cl::{self, Handle};
use crate::runtime::Options;

impl Device {
    /// The length, of `least` or more, to pad a complex axis to: the one that the planner expects to take the least
    /// time here. The answer may differ between releases.
    pub fn fast_length(&self, precision: Precision, least: usize) -> Result<usize> {
        fast_length(self.handle(), precision, Field::Complex, least)
    }

    /// As [`fast_length`](Self::fast_length), for the halved axis of real data.
    pub fn fast_real_length(&self, precision: Precision, least: usize) -> Result<usize> {
        fast_length(self.handle(), precision, Field::Real, least)
    }
}

pub fn fast_length(device: Handle, precision: Precision, field: Field, least: usize) -> Result<usize> {
    let Options { portable, device_profile, .. } = Options::from_env();
    let device = crate::device::Device::new(&cl::device_facts(device)?, portable, &device_profile)?;
    cl::host_size(search::fast_length(least, precision, field, &device)?)
}
