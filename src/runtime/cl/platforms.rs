//! Lists the machine's devices.

use std::ffi::c_void;
use std::ptr::null_mut;

use opencl3::device::*;
use opencl3::platform::platform::CL_PLATFORM_NAME;

use super::objects::Handle;
use super::table::table;
use crate::error::Result;

/// What people choose a device by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub handle: Handle,
    /// "platform: device".
    pub name: String,
    pub is_gpu: bool,
    pub is_cpu: bool,
    pub has_double: bool,
    /// Compute units times their clock.
    pub megahertz_in_all: u64,
}

/// A platform or device that does not answer is left out, so that it cannot hide the rest.
pub fn devices() -> Result<Vec<Listing>> {
    table()?;
    let platforms = handles(|room, list, count| checked!(clGetPlatformIDs(room, list, count)));
    let of_platform = |platform: Handle| {
        let devices = handles(|room, list, count| {
            checked!(clGetDeviceIDs(platform.0, CL_DEVICE_TYPE_ALL, room, list, count))
        });
        devices.unwrap_or_default().into_iter().filter_map(move |device| listing(platform, device).ok())
    };
    Ok(platforms.unwrap_or_default().into_iter().flat_map(of_platform).collect())
}

fn handles(ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>) -> Result<Vec<Handle>> {
    let mut count = 0;
    ask(0, null_mut(), &mut count)?;
    let mut list = vec![Handle::NULL; count as usize];
    ask(count, list.as_mut_ptr().cast(), null_mut())?;
    Ok(list)
}

fn listing(platform: Handle, device: Handle) -> Result<Listing> {
    let about = |name| query!(clGetDeviceInfo(device.0, name));
    let platform = query!(clGetPlatformInfo(platform.0, CL_PLATFORM_NAME)).text()?;
    let class = about(CL_DEVICE_TYPE).value::<u64>()? & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    let number = |name| about(name).value::<u32>().map(u64::from);
    Ok(Listing {
        handle: device,
        name: format!("{platform}: {}", about(CL_DEVICE_NAME).text()?),
        is_gpu: class & CL_DEVICE_TYPE_GPU != 0,
        is_cpu: class == CL_DEVICE_TYPE_CPU,
        has_double: about(CL_DEVICE_EXTENSIONS).text()?.split_whitespace().any(|each| each == "cl_khr_fp64"),
        megahertz_in_all: number(CL_DEVICE_MAX_COMPUTE_UNITS)? * number(CL_DEVICE_MAX_CLOCK_FREQUENCY)?,
    })
}
