//! A device as numbers: all that the planner knows of it.
#![forbid(unsafe_code)]

use crate::error::{Error, Result, Status};

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;
/// Room for a few short lines; the planner needs no more.
const LEAST_LOCAL_BYTES: u64 = KIB;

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
    /// `CL_FP_FMA` for floats. Without it, `fma` may be a slow routine.
    pub fma: bool,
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
    /// The local memory of a whole compute unit, where it is known.
    pub unit_local_bytes: Option<u64>,
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
    pub fma: bool,
    /// Kernels may hold inline PTX.
    pub ptx: bool,
    /// The driver builds whole kernels from PTX, with a calling convention that is known.
    pub takes_assembly: bool,
    /// The cache through which one work-group may hand data to another within a launch; 0 where that is not
    /// known to work.
    pub shared_cache_bytes: u64,
    overrides: Vec<(String, String)>,
}

impl Device {
    /// `portable` switches off every vendor-specific means. `profile` overrides single numbers, as in
    /// `gpu,local=16384,group=64,fp64=0`.
    pub fn new(facts: &Facts, portable: bool, profile: &str) -> Result<Self> {
        let capability = facts.compute_capability.filter(|&capability| !portable && capability >= (8, 0));
        // NVIDIA's OpenCL reports 48 KiB of local memory, yet builds and runs static arrays up to the
        // hardware's limit, and does not report the size of its L2 cache.
        let (local_bytes, shared_cache_bytes) = match capability {
            Some((8, 0)) => (162 * KIB, 40 * MIB),
            Some((9, 0) | (10, _)) => (226 * KIB, 50 * MIB),
            Some((8 | 12, _)) => (98 * KIB, 0),
            _ => (facts.local_bytes, 0),
        };
        let mut device = Self {
            // A CPU driver without vector types of its own spreads work-items over the lanes instead.
            cpu_lanes: Some(facts.float_lanes).filter(|&lanes| facts.is_cpu && lanes >= 4),
            compute_units: facts.compute_units.max(1),
            local_bytes,
            reported_local_bytes: facts.local_bytes,
            unit_local_bytes: (local_bytes > facts.local_bytes).then_some(local_bytes + 2 * KIB),
            group_size: facts.group_size.clamp(1, 1024),
            memory_bytes: facts.memory_bytes,
            max_allocation: facts.max_allocation,
            fp64: facts.fp64,
            fma: facts.fma,
            ptx: capability.is_some(),
            takes_assembly: capability.is_some_and(|capability| capability < (10, 0)),
            shared_cache_bytes,
            overrides: vec![],
        };
        for setting in profile.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            device.apply(setting, facts).ok_or_else(|| {
                let known =
                    "gpu, cpu, local=BYTES (1024 or more), group=N, fp64=0, assembly=0 and cache=BYTES";
                Error::new(
                    Status::INVALID_ARG_VALUE,
                    format!("CLFFTX_DEVICE_PROFILE has `{setting}`; it takes {known}"),
                )
            })?;
        }
        Ok(device)
    }

    fn apply(&mut self, setting: &str, facts: &Facts) -> Option<()> {
        let (key, text) = setting.split_once('=').unwrap_or((setting, ""));
        match (key, text.parse::<u64>()) {
            ("gpu", _) if text.is_empty() => self.cpu_lanes = None,
            ("cpu", _) if text.is_empty() => self.cpu_lanes = Some(facts.float_lanes.max(4)),
            ("local", Ok(bytes @ LEAST_LOCAL_BYTES..)) => self.local_bytes = self.local_bytes.min(bytes),
            ("group", Ok(size @ 1..)) => self.group_size = self.group_size.min(size),
            ("assembly", Ok(0)) => self.takes_assembly = false,
            ("fp64", Ok(0)) => self.fp64 = false,
            // Caches of CPUs are coherent, but llvmpipe (one lane) ends a waiting loop after 65,535 rounds.
            // On other devices the setting can only lower what is known.
            ("cache", Ok(bytes)) if facts.is_cpu && facts.float_lanes >= 4 => self.shared_cache_bytes = bytes,
            ("cache", Ok(bytes)) => self.shared_cache_bytes = self.shared_cache_bytes.min(bytes),
            _ if cfg!(feature = "tuning") => self.overrides.push((key.into(), text.into())),
            _ => return None,
        }
        Some(())
    }

    /// One of the planner's constants, which builds with the `tuning` feature let the profile override.
    pub fn tuned(&self, name: &str, default: u64) -> u64 {
        self.tuned_lists(name).next().map_or(default, |list| list[0])
    }

    /// Overrides such as `radices=16x8`.
    pub fn tuned_lists<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Vec<u64>> + 'a {
        let matching = self.overrides.iter().filter(move |entry| entry.0 == name);
        matching.filter_map(|entry| entry.1.split('x').map(|number| number.parse().ok()).collect())
    }

    /// The device to plan for after the driver refused a kernel made for this one.
    pub fn smaller(&self) -> Option<Self> {
        let mut smaller = Self {
            ptx: false,
            takes_assembly: false,
            shared_cache_bytes: 0,
            unit_local_bytes: None,
            ..self.clone()
        };
        smaller.local_bytes = self.local_bytes.min(self.reported_local_bytes);
        if smaller == *self && self.group_size > 256 {
            smaller.group_size = 256;
        } else if smaller == *self {
            smaller.local_bytes = (self.local_bytes / 2).max(LEAST_LOCAL_BYTES).min(self.local_bytes);
            smaller.group_size = (self.group_size / 4).max(1);
        }
        (smaller != *self).then_some(smaller)
    }

    /// Whether a kernel may launch although `CL_KERNEL_WORK_GROUP_SIZE` is below its required size.
    pub fn understates_kernel_group_size(&self) -> bool {
        self.ptx
    }

    pub fn describe(&self) -> String {
        let schedule = match self.cpu_lanes {
            Some(lanes) => format!("CPU-shaped, vectors of {lanes} floats"),
            None => format!("GPU-shaped, work-groups of up to {}", self.group_size),
        };
        let answer = |yes| if yes { "yes" } else { "no" };
        let cache = match self.shared_cache_bytes {
            0 => "no".into(),
            bytes => format!("yes, through {} KiB of cache", bytes / KIB),
        };
        format!(
            "schedule: {schedule}\nlocal memory: {} KiB ({} KiB reported)\ndouble precision: {}\n\
             PTX: {}\nseveral passes in one launch: {cache}\n",
            self.local_bytes / KIB,
            self.reported_local_bytes / KIB,
            answer(self.fp64),
            answer(self.ptx),
        )
    }
}

#[cfg(test)]
impl Facts {
    pub fn h100() -> Self {
        Self {
            is_cpu: false,
            compute_units: 132,
            local_bytes: 48 * KIB,
            group_size: 1024,
            memory_bytes: 80 << 30,
            max_allocation: 20 << 30,
            fp64: true,
            fma: true,
            float_lanes: 1,
            compute_capability: Some((9, 0)),
        }
    }

    pub fn avx2_cpu() -> Self {
        let cpu = Self { is_cpu: true, compute_units: 2, compute_capability: None, ..Self::h100() };
        Self { local_bytes: 512 * KIB, float_lanes: 8, ..cpu }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn falling_back_drops_vendor_means_first_and_ends() {
        let device = Device::new(&Facts::h100(), false, "").unwrap();
        assert_eq!(device.smaller(), Device::new(&Facts::h100(), true, "").ok());
        let last = std::iter::successors(Some(device), Device::smaller).take(99).last().unwrap();
        assert_eq!((last.group_size, last.local_bytes, last.smaller()), (1, LEAST_LOCAL_BYTES, None));
    }

    #[test]
    fn a_profile_cannot_promise_what_a_gpu_lacks() {
        let device = Device::new(&Facts::h100(), true, "local=1000000,cache=1000000").unwrap();
        assert_eq!((device.local_bytes, device.shared_cache_bytes), (48 * KIB, 0));
    }
}
