//! What a driver reports about a device.

/// The OpenCL implementations whose habits are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    Nvidia,
    Pocl,
    Other,
}

#[derive(Clone, Debug)]
pub struct Facts {
    /// `CL_DEVICE_NAME`, by which the table of known GPUs may recognise it.
    pub name: String,
    pub driver: Driver,
    /// The device's type is CPU and not also GPU.
    pub is_cpu: bool,
    pub compute_units: u64,
    pub local_bytes: u64,
    /// The smaller of the largest work-group and its largest first dimension.
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
    /// `CL_FP_FMA` for floats. Without it, `fma` may be a slow routine.
    pub fma: bool,
    /// `CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT`.
    pub float_lanes: u64,
    /// From `cl_nv_device_attribute_query`, on NVIDIA's own platform only.
    pub compute_capability: Option<(u32, u32)>,
}

#[cfg(any(test, feature = "tuning"))]
impl Facts {
    pub fn h100() -> Self {
        Self {
            name: "NVIDIA H100 80GB HBM3".into(),
            driver: Driver::Nvidia,
            is_cpu: false,
            compute_units: 132,
            local_bytes: 48 << 10,
            group_size: 1024,
            memory_bytes: 80 << 30,
            max_allocation: 20 << 30,
            fp64: true,
            fma: true,
            float_lanes: 1,
            compute_capability: Some((9, 0)),
        }
    }

    pub fn unknown_gpu() -> Self {
        Self { name: "a GPU".into(), driver: Driver::Other, compute_capability: None, ..Self::h100() }
    }

    pub fn avx2_cpu() -> Self {
        let cpu = Self { name: "a CPU".into(), driver: Driver::Pocl, is_cpu: true, ..Self::unknown_gpu() };
        Self { compute_units: 2, local_bytes: 512 << 10, float_lanes: 8, ..cpu }
    }
}
