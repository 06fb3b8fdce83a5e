//! Choosing a device.

use std::sync::Mutex;

use opencl3::types::cl_device_id;

use super::environment;
use crate::error::{ensure, Result};
use crate::runtime::cl::{self, Context, Handle, Listing};
use crate::runtime::{lock, Share};

/// A number below this is only ever a place in the list, and not a model's, such as 4090.
const LEAST_MODEL_NUMBER: usize = 100;

/// One of the machine's OpenCL devices.
///
/// ```
/// for device in clfftx::Device::all()? {
///     println!("{}  {}", device.number(), device.name());
/// }
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    listing: Listing,
    number: usize,
}

impl Device {
    /// Every device that answers. Having none is an error that says how to get one.
    pub fn all() -> Result<Vec<Self>> {
        // While PoCL starts up for one thread, it shows another no device, or crashes.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = lock(&ONE_AT_A_TIME);
        let devices = cl::devices().unwrap_or_default();
        ensure!(
            !devices.is_empty(),
            DEVICE_NOT_FOUND,
            "no OpenCL device: install the OpenCL loader, and your GPU's driver or PoCL for the CPU"
        );
        Ok(devices.into_iter().zip(0..).map(|(listing, number)| Self { listing, number }).collect())
    }

    /// A GPU before any CPU, then the one with the most compute units times clock, then the first.
    pub fn best() -> Result<Self> {
        Self::find("")
    }

    /// The best of the devices that [`matching`](Self::matching) gives.
    pub fn find(wanted: &str) -> Result<Self> {
        let mut found = Self::matching(wanted)?;
        found.sort_by_key(|device| (device.is_cpu(), std::cmp::Reverse(device.listing.megahertz_in_all)));
        Ok(found.remove(0))
    }

    /// [`find`](Self::find) for the variable `CLFFTX_DEVICE`, or the best device where that is not set.
    pub fn from_env() -> Result<Self> {
        Self::find(&environment::text("CLFFTX_DEVICE").unwrap_or_default())
    }

    /// All that `CLFFTX_DEVICE` allows.
    pub(super) fn matching_env() -> Result<Vec<Self>> {
        Self::matching(&environment::text("CLFFTX_DEVICE").unwrap_or_default())
    }

    /// The devices that `wanted` selects, which is `gpu`, `cpu`, a [`number`](Self::number), or a part of a
    /// [`name`](Self::name) in either case. Having none is an error that lists the devices.
    pub fn matching(wanted: &str) -> Result<Vec<Self>> {
        let (all, wanted) = (Self::all()?, wanted.trim().to_lowercase());
        let number =
            wanted.parse::<usize>().ok().filter(|&number| number < all.len().max(LEAST_MODEL_NUMBER));
        let matches = |device: &&Self| match (number, wanted.as_str()) {
            (Some(number), _) => device.number == number,
            (_, "gpu") => device.is_gpu(),
            (_, "cpu") => device.is_cpu(),
            _ => device.name().to_lowercase().contains(&wanted),
        };
        let found: Vec<Self> = all.iter().filter(matches).cloned().collect();
        let list =
            || all.iter().map(|each| format!("\n  {}  {}", each.number, each.name())).collect::<String>();
        ensure!(
            !found.is_empty(),
            DEVICE_NOT_FOUND,
            "no device matches `{wanted}`; the devices are:{}",
            list()
        );
        Ok(found)
    }

    /// The platform's name and the device's, as `platform: device`.
    pub fn name(&self) -> &str {
        &self.listing.name
    }

    /// Its place in [`all`](Self::all), from 0.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether the driver calls it a GPU.
    pub fn is_gpu(&self) -> bool {
        self.listing.is_gpu
    }

    /// Whether the driver calls it a CPU, and not also a GPU.
    pub fn is_cpu(&self) -> bool {
        self.listing.is_cpu
    }

    /// Whether it takes [`Precision::Double`](crate::Precision::Double).
    pub fn has_double(&self) -> bool {
        self.listing.has_double
    }

    /// For making an opencl3 context on it.
    pub fn id(&self) -> cl_device_id {
        self.handle().raw()
    }

    pub(super) fn handle(&self) -> Handle {
        self.listing.handle
    }

    /// The library's own context on the device. It is kept, since making one can take longer than a plan.
    pub(super) fn share(&self) -> Result<Share> {
        static KEPT: Mutex<Vec<(Handle, Share)>> = Mutex::new(Vec::new());
        let mut kept = lock(&KEPT);
        if let Some((_, share)) = kept.iter().find(|entry| entry.0 == self.handle()) {
            return Share::of(share.context.handle());
        }
        let context = Context::on(self.handle())?;
        kept.push((self.handle(), Share::of(context.handle())?));
        Share::of(context.handle())
    }
}
