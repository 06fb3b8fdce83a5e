//! What is known of a family of GPUs.

use crate::device::hardware::Hardware;
use crate::device::means::Means;

pub const KIB: u64 = 1024;

#[derive(Clone, Copy)]
pub struct Family {
    /// What `like=` calls it, so it stays.
    pub name: &'static str,
    pub hardware: Hardware,
    pub means: Means,
    /// Its `fma` is as fast as a product. Drivers report `CL_FP_FMA` for slow routines too.
    pub fast_fma: bool,
    /// What the vendor's driver reports for one group. A real device is asked instead.
    pub usual_local_bytes: u64,
    pub usual_group_size: u64,
    /// The local memory that one group may really have, where the driver reports less.
    pub group_local_bytes: Option<u64>,
}

/// A device's family, and how many of the compute units that `Hardware` describes it has.
pub struct Recognised {
    pub family: Family,
    pub compute_units: u64,
}
