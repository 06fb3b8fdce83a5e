//! What the driver says about a device.

use opencl3::device::*;
use opencl3::platform::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};

use super::objects::Handle;
use crate::device::{Driver, Facts, IntelShape, Vendor};
use crate::error::Result;

/// `opencl3` does not pass this one on.
const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

fn platform_text(device: Handle, name: u32) -> Result<String> {
    let platform: Handle = query!(clGetDeviceInfo(device.0, CL_DEVICE_PLATFORM)).value()?;
    query!(clGetPlatformInfo(platform.0, name)).text()
}

/// `CL_DEVICE_VENDOR_ID` would not do: Apple's platform has numbers of its own there.
fn vendor(name: &str) -> Vendor {
    let starts = [
        ("Advanced Micro Devices", Vendor::Amd),
        ("AMD", Vendor::Amd),
        ("Apple", Vendor::Apple),
        ("Intel", Vendor::Intel),
    ];
    starts.into_iter().find(|(start, _)| name.starts_with(start)).map_or(Vendor::Other, |entry| entry.1)
}

pub fn device_facts(device: Handle) -> Result<Facts> {
    let about = |name| query!(clGetDeviceInfo(device.0, name));
    let extensions = about(CL_DEVICE_EXTENSIONS).text()?;
    let has = |extension| extensions.split_whitespace().any(|each| each == extension);
    let device_type: u64 = about(CL_DEVICE_TYPE).value()?;
    let is_cpu = device_type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU) == CL_DEVICE_TYPE_CPU;
    let driver = match platform_text(device, CL_PLATFORM_NAME)? {
        name if name.contains("NVIDIA") && has("cl_nv_device_attribute_query") => Driver::Nvidia,
        name if name.starts_with("Portable Computing Language") => Driver::Pocl,
        name if name == "rusticl" || name == "Clover" => Driver::Mesa,
        name if name.starts_with("Intel") && is_cpu => Driver::IntelCpu,
        _ => Driver::Other,
    };
    let compute_capability = if driver == Driver::Nvidia {
        let major = about(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value()?;
        Some((major, about(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).value()?))
    } else {
        None
    };
    // These only steer speed, and some drivers answer them only for some devices.
    let hint = |extension, name| {
        has(extension).then(|| about(name).value::<u32>().ok().map(u64::from))?.filter(|&value| value > 0)
    };
    let of_amd = |name| hint("cl_amd_device_attribute_query", name);
    let intel_shape = || {
        let of_intel = |name| hint("cl_intel_device_attribute_query", name);
        Some(IntelShape {
            engines: of_intel(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL)?,
            threads: of_intel(CL_DEVICE_NUM_THREADS_PER_EU_INTEL)?,
            narrowest: about(CL_DEVICE_SUB_GROUP_SIZES_INTEL).list::<usize>().ok()?.into_iter().min()? as u64,
        })
    };
    let group_size: usize = about(CL_DEVICE_MAX_WORK_GROUP_SIZE).value()?;
    let item_sizes: Vec<usize> = about(CL_DEVICE_MAX_WORK_ITEM_SIZES).list()?;
    Ok(Facts {
        name: about(CL_DEVICE_NAME).text()?,
        vendor: vendor(&about(CL_DEVICE_VENDOR).text()?),
        driver,
        is_cpu,
        compute_units: about(CL_DEVICE_MAX_COMPUTE_UNITS).value::<u32>()?.into(),
        local_bytes: about(CL_DEVICE_LOCAL_MEM_SIZE).value()?,
        has_own_local_memory: about(CL_DEVICE_LOCAL_MEM_TYPE).value::<u32>()? == CL_LOCAL,
        group_size: item_sizes.first().map_or(group_size, |&first| first.min(group_size)) as u64,
        memory_bytes: about(CL_DEVICE_GLOBAL_MEM_SIZE).value()?,
        max_allocation: about(CL_DEVICE_MAX_MEM_ALLOC_SIZE).value()?,
        fp64: has("cl_khr_fp64"),
        int64: about(CL_DEVICE_PROFILE).text()? != "EMBEDDED_PROFILE" || has("cles_khr_int64"),
        has_wide_addresses: about(CL_DEVICE_ADDRESS_BITS).value::<u32>()? == 64 && usize::BITS == 64,
        fma: about(CL_DEVICE_SINGLE_FP_CONFIG).value::<u64>()? & CL_FP_FMA != 0,
        float_lanes: about(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).value::<u32>()?.into(),
        compute_capability,
        wave: of_amd(CL_DEVICE_WAVEFRONT_WIDTH_AMD),
        unit_local_bytes: of_amd(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD),
        intel_shape: intel_shape(),
        atomics_standard: atomics_standard(device),
    })
}

/// OpenCL C 2.0 always has atomics and fences that acquire and release at device scope. In 3.0 they are optional.
fn atomics_standard(device: Handle) -> Option<&'static str> {
    // CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES and CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, with the bits for the two needs.
    const CAPABILITIES: [u32; 2] = [0x1063, 0x1064];
    const NEEDED: u64 = 1 << 1 | 1 << 5;
    let about = |name| query!(clGetDeviceInfo(device.0, name));
    if about(CL_DEVICE_OPENCL_C_VERSION).text().ok()?.starts_with("OpenCL C 2.") {
        return Some("CL2.0");
    }
    let has = |name| about(name).value::<u64>().is_ok_and(|bits| bits & NEEDED == NEEDED);
    (about(CL_DEVICE_VERSION).text().ok()?.starts_with("OpenCL 3.") && CAPABILITIES.into_iter().all(has))
        .then_some("CL3.0")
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
