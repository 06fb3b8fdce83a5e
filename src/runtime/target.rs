//! A device of a context.

use super::cl::{self, Handle};
use crate::device::{Facts, Means, Quirks};
use crate::error::Result;

pub struct Target {
    pub device: Handle,
    pub facts: Facts,
    /// Devices with equal identities can share program binaries.
    pub identity: String,
}

impl Target {
    pub fn new(device: Handle) -> Result<Self> {
        let (facts, identity) = (cl::device_facts(device)?, cl::device_identity(device)?);
        Ok(Self { device, facts, identity })
    }

    /// Those of the driver itself, whatever means a kernel uses.
    pub fn quirks(&self) -> Quirks {
        Quirks::new(self.facts.driver, Means::NONE)
    }
}
