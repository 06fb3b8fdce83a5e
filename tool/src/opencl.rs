//! Devices, queues and buffers.

use std::ptr;

use anyhow::{anyhow, ensure, Context as _, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device;
use opencl3::memory::CL_MEM_READ_WRITE;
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
}

impl Device {
    fn query(found: &clfftx::Device) -> Result<Self> {
        let handle = device::Device::new(found.id());
        let class = match found {
            _ if found.is_gpu() => "gpu",
            _ if found.is_cpu() => "cpu",
            _ => "accelerator",
        };
        Ok(Self {
            handle,
            number: found.number(),
            name: found.name().to_owned(),
            class,
            version: handle.version()?.trim().to_owned(),
            driver: handle.driver_version()?.trim().to_owned(),
            fp64: found.has_double(),
            max_allocation: handle.max_mem_alloc_size()?,
        })
    }

    /// The devices that `--device` selects; never empty.
    pub fn matching(wanted: Option<&str>) -> Result<Vec<Self>> {
        clfftx::Device::matching(wanted.unwrap_or_default())?.iter().map(Self::query).collect()
    }

    /// The best of them.
    pub fn choose(wanted: Option<&str>) -> Result<Self> {
        Self::query(&clfftx::Device::find(wanted.unwrap_or_default())?)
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
