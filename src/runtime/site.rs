//! Where and how a plan's kernels are built.

use std::fmt::Display;
use std::sync::Arc;

use super::cl::Handle;
use super::context::Share;
use super::options::Options;
use super::target::Target;
use crate::device::Device;
use crate::error::Result;
use crate::log::LogLevel;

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
    pub fn new(shared: Share, device: Handle, subject: &dyn Display, options: &Options) -> Result<Self> {
        let target = shared.target(device)?;
        let device = Device::new(&target.facts, options.portable, &options.device_profile)?;
        let log = options.log.about(|| format!("{subject}, on {}", target.facts.name));
        Ok(Self { target, device, options: Options { log, ..options.clone() }, shared })
    }

    pub fn about(&self, subject: &str) -> Self {
        let log = self.options.log.about(|| format!("{subject}, on {}", self.target.facts.name));
        Self { options: Options { log, ..self.options.clone() }, ..self.clone() }
    }

    /// For plans that only serve a trial. They leave no files, and only the fullest log tells of them.
    pub fn quiet(&self) -> Self {
        let mut options = Options { dump_folder: None, ..self.options.clone() };
        if options.log.level < LogLevel::Builds {
            options.log.level = LogLevel::Off;
        }
        Self { options, ..self.clone() }
    }

    pub fn log(&self, level: LogLevel, message: impl FnOnce() -> String) {
        self.options.log.write(level, message);
    }
}
