//! What a driver reports about a device.

/// The OpenCL implementations whose habits are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    IntelCpu,
    Mesa,
    Nvidia,
    Pocl,
    Other,
}

/// Who made the device, whatever its driver. NVIDIA's are known by their compute capability instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Apple,
    Intel,
    Other,
}

/// From `cl_intel_device_attribute_query` and `cl_intel_required_subgroup_size`.
#[derive(Clone, Copy, Debug)]
pub struct IntelShape {
    /// The engines that share one local memory, and the threads of each.
    pub engines: u64,
    pub threads: u64,
    /// The fewest work-items of a thread.
    pub narrowest: u64,
}

#[derive(Clone, Debug)]
pub struct Facts {
    /// `CL_DEVICE_NAME`, by which the table of known GPUs may recognise it.
    pub name: String,
    pub vendor: Vendor,
    pub driver: Driver,
    /// The device's type is CPU and not also GPU.
    pub is_cpu: bool,
    pub compute_units: u64,
    pub local_bytes: u64,
    /// `CL_DEVICE_LOCAL_MEM_TYPE` is `CL_LOCAL`.
    pub has_own_local_memory: bool,
    /// The smaller of the largest work-group and its largest first dimension.
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
    /// The embedded profile may lack them.
    pub int64: bool,
    /// Both the device's addresses and this process's have 64 bits.
    pub has_wide_addresses: bool,
    /// `CL_FP_FMA` for floats. Even with it, `fma` may be a slow routine.
    pub fma: bool,
    /// `CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT`.
    pub float_lanes: u64,
    /// From `cl_nv_device_attribute_query`, on NVIDIA's own platform only.
    pub compute_capability: Option<(u32, u32)>,
    /// The OpenCL C in which atomics acquire and release at device scope, if there is one.
    pub atomics_standard: Option<&'static str>,
    /// These two are from `cl_amd_device_attribute_query`.
    pub wave: Option<u64>,
    pub unit_local_bytes: Option<u64>,
    pub intel_shape: Option<IntelShape>,
}

impl Facts {
    /// Whether a word of the name begins with `start`, which is in lower case.
    pub fn has_word(&self, start: &str) -> bool {
        self.name.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with(start))
    }
}

#[cfg(any(test, feature = "tuning"))]
impl Facts {
    pub fn h100() -> Self {
        Self {
            name: "NVIDIA H100 80GB HBM3".into(),
            vendor: Vendor::Other,
            driver: Driver::Nvidia,
            is_cpu: false,
            compute_units: 132,
            local_bytes: 48 << 10,
            has_own_local_memory: true,
            group_size: 1024,
            memory_bytes: 80 << 30,
            max_allocation: 20 << 30,
            fp64: true,
            int64: true,
            has_wide_addresses: true,
            fma: true,
            float_lanes: 1,
            compute_capability: Some((9, 0)),
            wave: None,
            unit_local_bytes: None,
            intel_shape: None,
            atomics_standard: None,
        }
    }

    pub fn unknown_gpu() -> Self {
        Self { name: "a GPU".into(), driver: Driver::Other, compute_capability: None, ..Self::h100() }
    }

    pub fn avx2_cpu() -> Self {
        let cpu = Self { name: "a CPU".into(), driver: Driver::Pocl, is_cpu: true, ..Self::unknown_gpu() };
        Self {
            compute_units: 2,
            local_bytes: 512 << 10,
            float_lanes: 8,
            atomics_standard: Some("CL3.0"),
            ..cpu
        }
    }
}
