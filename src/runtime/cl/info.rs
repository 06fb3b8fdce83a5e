//! What the driver says about contexts, devices and buffers.

use std::ptr::{from_mut, null_mut};

use opencl3::context::context::CL_CONTEXT_DEVICES;
use opencl3::device::*;
use opencl3::memory::{
    CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_CONTEXT, CL_MEM_FLAGS, CL_MEM_OBJECT_BUFFER, CL_MEM_OFFSET,
    CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_SIZE, CL_MEM_TYPE, CL_MEM_WRITE_ONLY,
};
use opencl3::platform::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};

use super::{table, Context, Handle};
use crate::device::Facts;
use crate::error::{ensure, failure, Result};
use crate::validate::buffers::Region;

impl Context {
    pub fn first_device(&self) -> Result<Handle> {
        let devices = query!(clGetContextInfo(self.0 .0, CL_CONTEXT_DEVICES)).list::<Handle>()?;
        devices.first().copied().ok_or_else(|| failure!(INVALID_CONTEXT, "the context has no device"))
    }
}

fn platform_text(device: Handle, name: u32) -> Result<String> {
    let platform: Handle = query!(clGetDeviceInfo(device.0, CL_DEVICE_PLATFORM)).value()?;
    query!(clGetPlatformInfo(platform.0, name)).text()
}

pub fn device_facts(device: Handle) -> Result<Facts> {
    let about = |name| query!(clGetDeviceInfo(device.0, name));
    let extensions = about(CL_DEVICE_EXTENSIONS).text()?;
    let has = |extension| extensions.split_whitespace().any(|each| each == extension);
    let is_nvidia =
        has("cl_nv_device_attribute_query") && platform_text(device, CL_PLATFORM_NAME)?.contains("NVIDIA");
    let compute_capability = if is_nvidia {
        let major = about(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value()?;
        Some((major, about(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).value()?))
    } else {
        None
    };
    let device_type: u64 = about(CL_DEVICE_TYPE).value()?;
    let group_size: usize = about(CL_DEVICE_MAX_WORK_GROUP_SIZE).value()?;
    let item_sizes: Vec<usize> = about(CL_DEVICE_MAX_WORK_ITEM_SIZES).list()?;
    Ok(Facts {
        is_cpu: device_type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU) == CL_DEVICE_TYPE_CPU,
        compute_units: about(CL_DEVICE_MAX_COMPUTE_UNITS).value::<u32>()?.into(),
        local_bytes: about(CL_DEVICE_LOCAL_MEM_SIZE).value()?,
        group_size: item_sizes.first().map_or(group_size, |&first| first.min(group_size)) as u64,
        memory_bytes: about(CL_DEVICE_GLOBAL_MEM_SIZE).value()?,
        max_allocation: about(CL_DEVICE_MAX_MEM_ALLOC_SIZE).value()?,
        fp64: has("cl_khr_fp64"),
        fma: about(CL_DEVICE_SINGLE_FP_CONFIG).value::<u64>()? & CL_FP_FMA != 0,
        float_lanes: about(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).value::<u32>()?.into(),
        compute_capability,
    })
}

/// Devices with equal identities can share program binaries.
pub fn device_identity(device: Handle) -> Result<String> {
    let mut parts =
        vec![platform_text(device, CL_PLATFORM_NAME)?, platform_text(device, CL_PLATFORM_VERSION)?];
    for name in [CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION] {
        parts.push(query!(clGetDeviceInfo(device.0, name)).text()?);
    }
    Ok(parts.join("; "))
}

/// Asked anew at each enqueue: a released buffer's handle may come back as another buffer.
pub fn buffer_region(buffer: Handle, context: &Context, name: &str) -> Result<Region> {
    const ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    ensure!(buffer != Handle::NULL, INVALID_MEM_OBJECT, "{name} is NULL");
    let about = |object: Handle, what: u32| query!(clGetMemObjectInfo(object.0, what));
    let object_type: u32 = about(buffer, CL_MEM_TYPE).value().map_err(|error| error.about(name))?;
    ensure!(object_type == CL_MEM_OBJECT_BUFFER, INVALID_MEM_OBJECT, "{name} is an image, not a buffer");
    let owner: Handle = about(buffer, CL_MEM_CONTEXT).value()?;
    ensure!(owner == context.0, INVALID_CONTEXT, "{name} belongs to another context than the plan");

    let parent = about(buffer, CL_MEM_ASSOCIATED_MEMOBJECT).value::<Handle>()?.non_null();
    let mut flags: u64 = about(buffer, CL_MEM_FLAGS).value()?;
    let mut origin = 0usize;
    if let Some(parent) = parent {
        origin = about(buffer, CL_MEM_OFFSET).value()?;
        // Not every driver reports the access that a sub-buffer inherits.
        if flags & ACCESS == 0 {
            flags = about(parent, CL_MEM_FLAGS).value()?;
        }
    }
    Ok(Region {
        allocation: parent.unwrap_or(buffer).0 as usize,
        origin: origin as u64,
        bytes: about(buffer, CL_MEM_SIZE).value::<usize>()? as u64,
        readable: flags & CL_MEM_WRITE_ONLY == 0,
        writable: flags & CL_MEM_READ_ONLY == 0,
    })
}

/// Whether `buffer_region` would give `region` again, found without making a message for any failure.
#[inline(always)]
pub fn is_unchanged(buffer: Handle, context: &Context, region: &Region) -> bool {
    if region.allocation != buffer.0 as usize {
        return buffer_region(buffer, context, "").is_ok_and(|now| now == *region);
    }
    let Ok(table) = table() else { return false };
    let ask = |what, bytes| {
        let mut value = 0u64;
        (table.clGetMemObjectInfo(buffer.0, what, bytes, from_mut(&mut value).cast(), null_mut()) == Some(0))
            .then_some(value)
    };
    let has_access = |flags| {
        (flags & CL_MEM_WRITE_ONLY == 0, flags & CL_MEM_READ_ONLY == 0) == (region.readable, region.writable)
    };
    ask(CL_MEM_TYPE, 4) == Some(CL_MEM_OBJECT_BUFFER.into())
        && ask(CL_MEM_CONTEXT, size_of::<Handle>()) == Some(context.0 .0 as u64)
        && ask(CL_MEM_ASSOCIATED_MEMOBJECT, size_of::<Handle>()) == Some(0)
        && ask(CL_MEM_SIZE, size_of::<usize>()) == Some(region.bytes)
        && ask(CL_MEM_FLAGS, 8).is_some_and(has_access)
}
