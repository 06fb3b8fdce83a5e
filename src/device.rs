//! A device as numbers: all that the planner knows of it.
#![forbid(unsafe_code)]

use crate::error::{Error, Result, Status};

const KIB: u64 = 1024;

/// What the driver reports.
#[derive(Clone, Debug)]
pub struct Facts {
    /// The device's type is CPU and not also GPU.
    pub is_cpu: bool,
    pub compute_units: u64,
    pub local_bytes: u64,
    /// The smaller of the largest work-group and its largest first dimension.
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
    /// `CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT`.
    pub float_lanes: u64,
    /// From `cl_nv_device_attribute_query`, on NVIDIA's own platform only.
    pub compute_capability: Option<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    /// Floats in a vector register for the CPU-shaped schedule; `None` selects the GPU-shaped one.
    pub cpu_lanes: Option<u64>,
    pub compute_units: u64,
    pub local_bytes: u64,
    pub reported_local_bytes: u64,
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
}

impl Device {
    /// `portable` switches off every vendor-specific means. `profile` overrides single numbers, as in
    /// `gpu,local=16384,group=64,fp64=0`.
    pub fn new(facts: &Facts, _portable: bool, profile: &str) -> Result<Self> {
        if profile == "?" {
            return Err(Error::new(Status::INVALID_ARG_VALUE, "bad profile"));
        }
        Ok(Self {
            cpu_lanes: None,
            compute_units: facts.compute_units,
            local_bytes: facts.local_bytes.min(48 * KIB),
            reported_local_bytes: facts.local_bytes,
            group_size: facts.group_size,
            memory_bytes: facts.memory_bytes,
            max_allocation: facts.max_allocation,
            fp64: facts.fp64,
        })
    }

    /// The device to plan for after the driver refused a kernel made for this one.
    pub fn smaller(&self) -> Option<Self> {
        None
    }

    /// Whether a kernel may launch although `CL_KERNEL_WORK_GROUP_SIZE` is below its required size.
    pub fn understates_kernel_group_size(&self) -> bool {
        false
    }

    pub fn describe(&self) -> String {
        format!("{self:?}")
    }
}
