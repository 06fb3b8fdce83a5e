//! Where and how a plan's kernels are built.

use std::sync::Arc;

use super::cl::Handle;
use super::context::Share;
use super::options::Options;
use super::target::Target;
use crate::device::Device;
use crate::error::Result;
use crate::log::LogLevel;
use crate::problem::Transform;

#[derive(Clone)]
pub struct Site {
    pub target: Arc<Target>,
    /// The target as the options let the planner see it.
    pub device: Device,
    /// Its log names the plan.
    pub options: Options,
    pub shared: Share,
}

impl Site {
    pub fn new(shared: Share, device: Handle, transform: &Transform, options: &Options) -> Result<Self> {
        let target = shared.target(device)?;
        let device = Device::new(&target.facts, options.portable, &options.device_profile)?;
        let log = options.log.about(|| format!("{transform}, on {}", target.facts.name));
        Ok(Self { target, device, options: Options { log, ..options.clone() }, shared })
    }

    pub fn log(&self, level: LogLevel, message: impl FnOnce() -> String) {
        self.options.log.write(level, message);
    }
}
