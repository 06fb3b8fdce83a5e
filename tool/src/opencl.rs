//! Devices, queues and buffers.
//!
//! The calls go through the library's table: opencl3's have the wrong calling convention on 32-bit Windows.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use anyhow::{ensure, Context as _, Result};
use opencl3::device::{CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
use opencl3::error_codes::ClError;
use opencl3::memory::CL_MEM_READ_WRITE;
use opencl3::types::CL_BLOCKING;
use serde_json::{json, Value};

/// Calls an entry point, and gives its result.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let entry = clfftx::opencl_table()?.$name.context(concat!("OpenCL lacks ", stringify!($name)))?;
        // SAFETY: this module passes only live handles, and pointers to its own values with their sizes. Transfers
        // block, and OpenCL checks their ranges.
        unsafe { entry($($argument),*) }
    }};
}

/// Calls an entry point that takes a pointer to its status last, and owns the object that it returns.
macro_rules! create {
    ($name:ident($($argument:expr),*), $release:ident) => {{
        let mut status = 0;
        let handle = Handle(call!($name($($argument,)* &mut status)));
        let release = clfftx::opencl_table()?.$release;
        check(status).map(|()| Object { handle, release })
    }};
}

fn check(status: i32) -> Result<(), ClError> {
    (status == 0).then_some(()).ok_or(ClError(status))
}

#[derive(Clone, Copy)]
struct Handle(*mut c_void);

// SAFETY: devices, contexts, queues and buffers may be used from any thread.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

/// One reference to an OpenCL object.
pub struct Object {
    handle: Handle,
    release: Option<unsafe extern "system" fn(*mut c_void) -> i32>,
}

pub type Buffer = Object;

impl Object {
    pub fn get(&self) -> *mut c_void {
        self.handle.0
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is the one release of the reference that `self` owns.
            unsafe { release(self.get()) };
        }
    }
}

fn device_info(device: Handle, what: u32) -> Result<Vec<u8>> {
    let mut size = 0;
    check(call!(clGetDeviceInfo(device.0, what, 0, null_mut(), &mut size)))?;
    let mut bytes = vec![0u8; size];
    check(call!(clGetDeviceInfo(device.0, what, size, bytes.as_mut_ptr().cast(), null_mut())))?;
    Ok(bytes)
}

fn device_text(device: Handle, what: u32) -> Result<String> {
    Ok(String::from_utf8_lossy(&device_info(device, what)?).trim_end_matches('\0').trim().to_owned())
}

#[derive(Clone)]
pub struct Device {
    handle: Handle,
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
        let handle = Handle(found.id());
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
            version: device_text(handle, CL_DEVICE_VERSION)?,
            driver: device_text(handle, CL_DRIVER_VERSION)?,
            fp64: found.has_double(),
            max_allocation: u64::from_ne_bytes(
                device_info(handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE)?[..].try_into()?,
            ),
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
    pub commands: Object,
    pub context: Object,
    max_allocation: u64,
}

impl Queue {
    pub fn open(device: &Device) -> Result<Self> {
        let (id, failed) = (device.handle.0, || format!("cannot open {}", device.name));
        let context = create!(clCreateContext(null(), 1, &id, None, null_mut()), clReleaseContext)
            .with_context(failed)?;
        let commands = create!(clCreateCommandQueue(context.get(), id, 0), clReleaseCommandQueue)
            .with_context(failed)?;
        Ok(Self { commands, context, max_allocation: device.max_allocation })
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let limit = self.max_allocation;
        ensure!(
            bytes as u64 <= limit,
            "a buffer of {bytes} bytes is more than the device's largest, {limit}"
        );
        create!(clCreateBuffer(self.context.get(), CL_MEM_READ_WRITE, bytes, null_mut()), clReleaseMemObject)
            .with_context(|| format!("cannot allocate {bytes} bytes on the device"))
    }

    pub fn write(&self, buffer: &mut Buffer, bytes: &[u8]) -> Result<()> {
        let (queue, count, from) = (self.commands.get(), bytes.len(), bytes.as_ptr().cast());
        check(call!(clEnqueueWriteBuffer(
            queue,
            buffer.get(),
            CL_BLOCKING,
            0,
            count,
            from,
            0,
            null(),
            null_mut()
        )))
        .context("cannot write to the device")
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut buffer = self.allocate(bytes.len())?;
        self.write(&mut buffer, bytes)?;
        Ok(buffer)
    }

    pub fn download(&self, buffer: &Buffer, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0u8; count];
        let (queue, to) = (self.commands.get(), bytes.as_mut_ptr().cast());
        check(call!(clEnqueueReadBuffer(
            queue,
            buffer.get(),
            CL_BLOCKING,
            0,
            count,
            to,
            0,
            null(),
            null_mut()
        )))
        .context("cannot read from the device")?;
        Ok(bytes)
    }

    pub fn copy(&self, from: &Buffer, to: &mut Buffer, bytes: usize) -> Result<()> {
        let queue = self.commands.get();
        check(call!(clEnqueueCopyBuffer(queue, from.get(), to.get(), 0, 0, bytes, 0, null(), null_mut())))
            .context("cannot copy on the device")
    }

    pub fn finish(&self) -> Result<()> {
        check(call!(clFinish(self.commands.get()))).context("the device failed while it worked")
    }
}
