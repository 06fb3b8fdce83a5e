//! `clfftx devices`.

use anyhow::Result;
use serde_json::json;

use crate::library::{Library, Plan, Topic};
use crate::opencl::{Device, Queue};
use crate::report::{indent, progress_bar, Report};

/// The library describes a device through a plan that is baked for it.
pub fn what_the_library_uses(library: &Library, device: &Device) -> Result<String> {
    let queue = Queue::open(device)?;
    let plan = Plan::new(library, &queue, &[2], [&[1], &[1]])?;
    plan.bake()?;
    plan.describe(Topic::Device)
}

pub fn execute(wanted: Option<&str>) -> Result<Report> {
    let library = Library::installed()?;
    let (devices, default) = (Device::matching(wanted)?, Device::choose(None)?.number);
    let (mut text, mut entries) = (String::new(), vec![]);
    for device in progress_bar(devices.len()).with_message("baking a small plan").wrap_iter(devices.iter()) {
        let is_default = device.number == default;
        text += &format!(
            "{}  {}{}\n",
            device.number,
            device.summary(),
            if is_default { " [default]" } else { "" }
        );
        let mut entry = device.json();
        entry["default"] = is_default.into();
        match what_the_library_uses(&library, device) {
            Ok(uses) => {
                text += &indent(&uses);
                entry["uses"] = uses.into();
            }
            Err(error) => {
                text += &indent(&format!("unusable: {error:#}"));
                entry["error"] = format!("{error:#}").into();
            }
        }
        entries.push(entry);
    }
    let passed = entries.iter().any(|entry| entry["error"].is_null());
    Ok(Report { text, json: json!({ "devices": entries }), passed })
}
