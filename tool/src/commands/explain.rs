//! `clfftx explain`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::library::{Library, Topic};
use crate::opencl::{Device, Queue};
use crate::report::{progress_bar, Report};
use crate::transform::Transform;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    transform: Transform,
    /// Also print the generated OpenCL C
    #[arg(long)]
    kernels: bool,
}

pub fn execute(options: &Options, wanted: Option<&str>) -> Result<Report> {
    let transform = &options.transform;
    transform.validate()?;
    let (library, device) = (Library::installed()?, Device::choose(wanted)?);
    let _progress = progress_bar(1).with_message("building the kernels");
    let queue = Queue::open(&device)?;
    let plan = transform.unbaked_example(&library, &queue)?;
    plan.bake()?;

    let passes = plan.describe(Topic::Passes)?;
    let kernels = options.kernels.then(|| plan.describe(Topic::Kernels)).transpose()?;
    let text = format!(
        "{transform} on {}\n\n{}\n\n{}",
        device.name,
        passes.trim_end(),
        kernels.as_deref().unwrap_or("")
    );
    let json = json!({
        "device": device.json(), "transform": transform.to_string(),
        "passes": passes, "scratch_bytes": plan.scratch_bytes()?, "kernels": kernels,
    });
    Ok(Report { text, json, passed: true })
}
