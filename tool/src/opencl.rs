//! Devices, queues and buffers.

use std::ptr;

use anyhow::{anyhow, bail, ensure, Context as _, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use opencl3::memory::CL_MEM_READ_WRITE;
use opencl3::platform::get_platforms;
use opencl3::types::CL_BLOCKING;
use serde_json::{json, Value};

pub type Buffer = opencl3::memory::Buffer<u8>;

#[derive(Clone)]
pub struct Device {
    handle: device::Device,
    pub number: usize,
    /// "platform: device".
    pub name: String,
    pub class: &'static str,
    pub version: String,
    pub driver: String,
    pub fp64: bool,
    max_allocation: u64,
    megahertz_in_all: u64,
}

impl Device {
    /// Never empty. A platform or device that does not answer is left out, so that it cannot hide the rest.
    fn all() -> Result<Vec<Self>> {
        let mut devices = vec![];
        for platform in get_platforms().unwrap_or_default() {
            for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
                let platform = platform.name().unwrap_or_default();
                devices.extend(Self::query(device::Device::new(id), devices.len(), &platform));
            }
        }
        ensure!(
            !devices.is_empty(),
            "no OpenCL device: install the OpenCL loader, and your GPU's driver or PoCL for the CPU"
        );
        Ok(devices)
    }

    fn query(handle: device::Device, number: usize, platform: &str) -> opencl3::Result<Self> {
        let class = match handle.dev_type()? {
            bits if bits & CL_DEVICE_TYPE_GPU != 0 => "gpu",
            bits if bits & CL_DEVICE_TYPE_CPU != 0 => "cpu",
            _ => "accelerator",
        };
        Ok(Self {
            handle,
            number,
            name: format!("{}: {}", platform.trim(), handle.name()?.trim()),
            class,
            version: handle.version()?.trim().to_owned(),
            driver: handle.driver_version()?.trim().to_owned(),
            fp64: handle.double_fp_config().is_ok_and(|config| config != 0),
            max_allocation: handle.max_mem_alloc_size()?,
            megahertz_in_all: u64::from(handle.max_compute_units()?)
                * u64::from(handle.max_clock_frequency()?),
        })
    }

    /// The devices that `--device` selects; never empty.
    pub fn matching(wanted: Option<&str>) -> Result<Vec<Self>> {
        let all = Self::all()?;
        let wanted = wanted.unwrap_or_default().to_lowercase();
        // A number that is too small to be a model's, such as 4090, is only ever a place in the list.
        let number = wanted.parse::<usize>().ok().filter(|&number| number < all.len().max(100));
        let matches = |device: &&Self| match (number, wanted.as_str()) {
            (Some(number), _) => device.number == number,
            (_, "gpu" | "cpu") => device.class == wanted,
            _ => device.name.to_lowercase().contains(&wanted),
        };
        let found: Vec<Self> = all.iter().filter(matches).cloned().collect();
        if found.is_empty() {
            let list: String = all.iter().map(|d| format!("\n  {}  {}", d.number, d.name)).collect();
            bail!("no device matches `{wanted}`; the devices are:{list}");
        }
        Ok(found)
    }

    /// The best match: a GPU before any CPU, then the most compute units times clock, then the first.
    pub fn choose(wanted: Option<&str>) -> Result<Self> {
        let rank = |device: &Self| (device.class != "cpu", device.megahertz_in_all);
        Self::matching(wanted)?.into_iter().rev().max_by_key(rank).context("no OpenCL device")
    }

    pub fn summary(&self) -> String {
        format!("{} ({}, {}, driver {})", self.name, self.class, self.version, self.driver)
    }

    pub fn json(&self) -> Value {
        json!({
            "number": self.number, "name": self.name, "type": self.class,
            "version": self.version, "driver": self.driver, "fp64": self.fp64,
        })
    }
}

/// A context on one device, with an in-order queue.
pub struct Queue {
    pub commands: CommandQueue,
    pub context: Context,
    max_allocation: u64,
}

impl Queue {
    pub fn open(device: &Device) -> Result<Self> {
        let failed = |error| anyhow!("cannot open {}: {error}", device.name);
        let context = Context::from_device(&device.handle).map_err(failed)?;
        let commands = CommandQueue::create_default(&context, 0).map_err(failed)?;
        Ok(Self { commands, context, max_allocation: device.max_allocation })
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let limit = self.max_allocation;
        ensure!(
            bytes as u64 <= limit,
            "a buffer of {bytes} bytes is more than the device's largest, {limit}"
        );
        // SAFETY: no host pointer is involved.
        unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) }
            .with_context(|| format!("cannot allocate {bytes} bytes on the device"))
    }

    pub fn write(&self, buffer: &mut Buffer, bytes: &[u8]) -> Result<()> {
        // SAFETY: the write blocks, so `bytes` outlives it; OpenCL checks the range.
        unsafe { self.commands.enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[]) }
            .context("cannot write to the device")?;
        Ok(())
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut buffer = self.allocate(bytes.len())?;
        self.write(&mut buffer, bytes)?;
        Ok(buffer)
    }

    pub fn download(&self, buffer: &Buffer, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        // SAFETY: the read blocks, so `bytes` outlives it; OpenCL checks the range.
        unsafe { self.commands.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[]) }
            .context("cannot read from the device")?;
        Ok(bytes)
    }

    pub fn copy(&self, from: &Buffer, to: &mut Buffer, bytes: usize) -> Result<()> {
        // SAFETY: only device memory is involved; OpenCL checks the range.
        unsafe { self.commands.enqueue_copy_buffer(from, to, 0, 0, bytes, &[]) }
            .context("cannot copy on the device")?;
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        self.commands.finish().context("the device failed while it worked")
    }
}
