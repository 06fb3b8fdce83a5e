//! A device of a context.

use std::sync::Arc;

use super::cl::{self, Handle};
use super::refusals::Refusals;
use crate::device::{Facts, Means, Quirks};
use crate::error::Result;

pub struct Target {
    pub device: Handle,
    pub facts: Facts,
    /// Devices with equal identities can share program binaries.
    pub identity: String,
    pub refusals: Arc<Refusals>,
}

impl Target {
    pub fn new(device: Handle) -> Result<Self> {
        let (facts, identity) = (cl::device_facts(device)?, cl::device_identity(device)?);
        Ok(Self { device, facts, refusals: Refusals::of(&identity), identity })
    }

    /// Those of the driver itself, whatever means a kernel uses.
    pub fn quirks(&self) -> Quirks {
        Quirks::new(self.facts.driver, Means::NONE)
    }
}
