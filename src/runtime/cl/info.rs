//! What the driver says about contexts and buffers.

use std::ptr::{from_mut, null_mut};

use opencl3::context::context::CL_CONTEXT_DEVICES;
use opencl3::memory::{
    CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_CONTEXT, CL_MEM_FLAGS, CL_MEM_HOST_PTR, CL_MEM_OBJECT_BUFFER,
    CL_MEM_OFFSET, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_SIZE, CL_MEM_TYPE, CL_MEM_USE_HOST_PTR,
    CL_MEM_WRITE_ONLY,
};

use super::objects::{Context, Handle};
use super::table::table;
use crate::error::{ensure, failure, Result};
use crate::problem::buffers::Region;

impl Context {
    pub fn first_device(&self) -> Result<Handle> {
        let devices = query!(clGetContextInfo(self.0 .0, CL_CONTEXT_DEVICES)).list::<Handle>()?;
        devices.first().copied().ok_or_else(|| failure!(INVALID_CONTEXT, "the context has no device"))
    }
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
    let (mut origin, mut parents_flags) = (0usize, flags);
    if let Some(parent) = parent {
        (origin, parents_flags) =
            (about(buffer, CL_MEM_OFFSET).value()?, about(parent, CL_MEM_FLAGS).value()?);
        // Not every driver reports the access that a sub-buffer inherits.
        if flags & ACCESS == 0 {
            flags = parents_flags;
        }
    }
    // A sub-buffer's origin is a multiple of any type's alignment.
    let address: usize = match parents_flags & CL_MEM_USE_HOST_PTR {
        0 => 0,
        _ => about(parent.unwrap_or(buffer), CL_MEM_HOST_PTR).value()?,
    };
    Ok(Region {
        allocation: parent.unwrap_or(buffer).0 as usize,
        origin: origin as u64,
        bytes: about(buffer, CL_MEM_SIZE).value::<usize>()? as u64,
        readable: flags & CL_MEM_WRITE_ONLY == 0,
        writable: flags & CL_MEM_READ_ONLY == 0,
        misalignment: address as u64 % Region::ALIGNMENT,
    })
}

/// Whether `buffer_region` would give `region` again, found without making a message for any failure.
#[inline(always)]
pub fn is_unchanged(buffer: Handle, context: &Context, region: &Region) -> bool {
    if region.allocation != buffer.0 as usize {
        return buffer_region(buffer, context, "").is_ok_and(|now| now == *region);
    }
    let Ok(Some(get_info)) = table().map(|table| table.clGetMemObjectInfo) else { return false };
    let ask = |what, bytes| {
        let mut value = 0u64;
        let target = from_mut(&mut value).cast();
        // SAFETY: the buffer is live, and no answer is asked for that is larger than `value`.
        let status = unsafe { get_info(buffer.0, what, bytes, target, null_mut()) };
        (status == 0).then_some(value)
    };
    let is_alike = |flags| {
        let address =
            if flags & CL_MEM_USE_HOST_PTR == 0 { Some(0) } else { ask(CL_MEM_HOST_PTR, size_of::<usize>()) };
        (flags & CL_MEM_WRITE_ONLY == 0, flags & CL_MEM_READ_ONLY == 0) == (region.readable, region.writable)
            && address.is_some_and(|address| address % Region::ALIGNMENT == region.misalignment)
    };
    ask(CL_MEM_TYPE, 4) == Some(CL_MEM_OBJECT_BUFFER.into())
        && ask(CL_MEM_CONTEXT, size_of::<Handle>()) == Some(context.0 .0 as u64)
        && ask(CL_MEM_ASSOCIATED_MEMOBJECT, size_of::<Handle>()) == Some(0)
        && ask(CL_MEM_SIZE, size_of::<usize>()) == Some(region.bytes)
        && ask(CL_MEM_FLAGS, 8).is_some_and(is_alike)
}
