//! A device as data: all that the planner, the back ends and the runtime know of it.
//!
//! The driver gives the `Facts`. Its family in `known` adds the `Hardware` and the `Means`, and the driver's name
//! its `Quirks`. A profile may then lower single limits.
#![forbid(unsafe_code)]

mod adjustments;
pub mod amount;
mod atomics;
mod concession;
mod facts;
mod hardware;
mod known;
mod means;
mod profile;
mod quirks;
mod weights;

pub use adjustments::Adjustments;
pub use atomics::Atomics;
pub use concession::Concession;
pub use facts::{Driver, Facts, IntelShape, Vendor};
pub use hardware::Hardware;
pub use hardware::Rounding;
pub use means::Means;
pub use profile::Forced;
pub use quirks::Quirks;

use crate::error::Result;
use known::{Family, Recognised};
use profile::{Item, LEAST_LOCAL_BYTES};

/// A CPU driver with narrower vectors than this has none of its own, and spreads work-items over the lanes.
const LEAST_CPU_LANES: u64 = 4;
/// No GPU runs larger groups well; CPU drivers report far more.
const LARGEST_GROUP: u64 = 1024;
/// The largest group that nearly every GPU takes, whatever the kernel's registers.
const MODEST_GROUP: u64 = 256;
/// Of a work-item. On an H100 one kernel in twenty spills, and one in two hundred more than this.
pub const MOST_SPILLED_BYTES: u64 = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    /// The name of the family that `hardware` describes.
    pub family: &'static str,
    /// Floats in a vector register for the CPU-shaped schedule; `None` selects the GPU-shaped one.
    pub cpu_lanes: Option<u64>,
    pub compute_units: u64,
    /// The local memory that one group may have.
    pub local_bytes: u64,
    pub reported_local_bytes: u64,
    pub group_size: u64,
    pub memory_bytes: u64,
    pub max_allocation: u64,
    pub fp64: bool,
    pub int64: bool,
    /// `fma` is known to be fast in single precision.
    pub fma: bool,
    /// The cache through which one work-group may hand data to another within a launch; 0 where that is not
    /// known to work.
    pub shared_cache_bytes: u64,
    /// Passes trail each other whatever the estimate says. It knows nothing of a CPU that a test gave a cache.
    pub always_trails: bool,
    /// What trailing passes use without `Means::device_fence`.
    pub atomics: Option<Atomics>,
    /// Registers that a tile in registers must leave free besides the usual margin, because one has spilled.
    pub spare_registers: u64,
    pub hardware: Hardware,
    pub means: Means,
    pub quirks: Quirks,
    /// Set for a tuned plan, and by profiles in builds with the `tuning` feature.
    pub forced: Option<Forced>,
    driver: Driver,
}

impl Device {
    /// `portable` switches off every vendor-specific means. `profile` lowers single limits, as in
    /// `gpu,local=16384,group=64,fp64=0`.
    pub fn new(facts: &Facts, portable: bool, profile: &str) -> Result<Self> {
        let Recognised { family: gpu, compute_units } = known::recognise(facts);
        // Mesa offers larger groups than AMD's own drivers, but leaves them too few registers.
        let is_modest = gpu.is_guess() || (facts.vendor, facts.driver) == (Vendor::Amd, Driver::Mesa);
        let largest_group = if is_modest { MODEST_GROUP } else { LARGEST_GROUP };
        let mut device = Self {
            family: gpu.name,
            cpu_lanes: Some(facts.float_lanes).filter(|_| has_vectors(facts)),
            compute_units: compute_units.max(1),
            local_bytes: gpu.group_local_bytes.unwrap_or(facts.local_bytes),
            reported_local_bytes: facts.local_bytes,
            group_size: facts.group_size.clamp(1, largest_group),
            memory_bytes: facts.memory_bytes,
            max_allocation: facts.max_allocation,
            fp64: facts.fp64,
            int64: facts.int64,
            fma: facts.fma && gpu.fast_fma,
            shared_cache_bytes: if gpu.means.device_fence { gpu.hardware.shared_cache_bytes } else { 0 },
            always_trails: false,
            spare_registers: 0,
            atomics: Atomics::of(facts),
            hardware: gpu.hardware,
            means: gpu.means,
            quirks: Quirks::new(facts.driver, gpu.means),
            forced: None,
            driver: facts.driver,
        };
        if portable {
            device = device.portable();
        }
        profile::parse(profile)?.into_iter().for_each(|item| device.apply(item, facts));
        Ok(device)
    }

    /// The largest buffer, in whole cache lines and vectors.
    pub fn segment_bytes(&self) -> u64 {
        (self.max_allocation / 256).max(1) * 256
    }

    pub fn forcing(&self, forced: Option<Forced>) -> Self {
        Self { forced, ..self.clone() }
    }

    pub fn portable(&self) -> Self {
        Concession::MEANS.into_iter().fold(self.clone(), |device, concession| device.conceding(concession))
    }

    /// Planned as one of `family`, within both's limits.
    fn like(&self, family: &Family) -> Self {
        let portable = self.portable();
        Self {
            family: family.name,
            cpu_lanes: None,
            local_bytes: portable.local_bytes.min(family.usual_local_bytes),
            group_size: self.group_size.min(family.usual_group_size),
            fma: self.fma && family.fast_fma,
            hardware: family.hardware,
            ..portable
        }
    }

    fn apply(&mut self, item: Item, facts: &Facts) {
        match item {
            Item::Gpu => self.cpu_lanes = None,
            Item::Cpu => self.cpu_lanes = Some(facts.float_lanes.max(LEAST_CPU_LANES)),
            Item::Like(family) => *self = self.like(family),
            Item::Local(bytes) => self.local_bytes = self.local_bytes.min(bytes),
            Item::Group(size) => self.group_size = self.group_size.min(size),
            Item::NoAssembly => self.means.assembly = false,
            Item::NoFp64 => self.fp64 = false,
            Item::NoInt64 => (self.int64, self.fp64) = (false, false),
            // llvmpipe (one lane) ends a waiting loop after 65,535 rounds.
            Item::Cache(bytes) if has_vectors(facts) && self.atomics.is_some() => {
                (self.shared_cache_bytes, self.always_trails) = (bytes, bytes > 0);
            }
            Item::Cache(bytes) => self.shared_cache_bytes = self.shared_cache_bytes.min(bytes),
            Item::Buffer(bytes) => self.max_allocation = self.max_allocation.min(bytes),
            Item::Force(forced) => self.forced = Some(forced),
        }
    }

    pub fn conceding(&self, concession: Concession) -> Self {
        let mut next = Self { means: concession.remaining(self.means), ..self.clone() };
        next.quirks = Quirks::new(self.driver, next.means);
        match concession {
            Concession::UnreportedMemory => {
                next.local_bytes = self.local_bytes.min(self.reported_local_bytes)
            }
            Concession::Trailing => (next.shared_cache_bytes, next.always_trails) = (0, false),
            Concession::Size { group_size, local_bytes } => {
                next.group_size = self.group_size.min(group_size);
                next.local_bytes = self.local_bytes.min(local_bytes);
            }
            Concession::Assembly | Concession::InlineAssembly | Concession::RegisterLimit => {}
        }
        next
    }

    /// What to give up after a refusal: the vendor-specific means one by one, then large groups, then size at large.
    pub fn next_concession(&self) -> Option<Concession> {
        let sizes = [
            Concession::Size { group_size: MODEST_GROUP, local_bytes: u64::MAX },
            Concession::Size {
                group_size: (self.group_size / 4).max(1),
                local_bytes: (self.local_bytes / 2).max(LEAST_LOCAL_BYTES),
            },
        ];
        Concession::MEANS.into_iter().chain(sizes).find(|&concession| self.conceding(concession) != *self)
    }

    /// What to give up if it was the size of a group that the driver refused.
    pub fn smaller_groups(&self) -> Option<Concession> {
        let group_size = self.group_size.next_power_of_two() / 2;
        (group_size > 0).then_some(Concession::Size { group_size, local_bytes: u64::MAX })
    }

    /// The next plainer device.
    pub fn smaller(&self) -> Option<Self> {
        self.next_concession().map(|concession| self.conceding(concession))
    }

    /// The device to plan for after a kernel spilled `bytes` under a register `limit`: one without the limits that
    /// would spill again. `None` if the kernel may stay.
    ///
    /// Such a kernel is slower than its estimate. It can also be wrong: short of registers, ptxas 12.9 recomputes
    /// a remainder and takes a stale register for its quotient, and the same kernel faults under driver 580.
    pub fn after_spill(&self, limit: u64, bytes: u64) -> Option<Self> {
        let (limits, most) = (self.hardware.register_limits, self.hardware.most_registers());
        let first = limits.partition_point(|&each| each < most.min(limit + bytes / 4));
        let hardware = Hardware { register_limits: &limits[first..], ..self.hardware };
        (bytes > MOST_SPILLED_BYTES && limit < most).then(|| Self { hardware, ..self.clone() })
    }

    /// The same for a kernel whose tile lives in registers, where no higher limit can help.
    pub fn after_spill_of_tile(&self, bytes: u64) -> Option<Self> {
        let is_due = bytes > MOST_SPILLED_BYTES && self.quirks.reports_spills && self.forced.is_none();
        is_due.then(|| Self { spare_registers: self.spare_registers + bytes / 4, ..self.clone() })
    }

    pub fn describe(&self) -> String {
        let schedule = match self.cpu_lanes {
            Some(lanes) => format!("CPU-shaped, vectors of {lanes} floats"),
            None => format!("GPU-shaped, work-groups of up to {}\nfamily: {}", self.group_size, self.family),
        };
        let answer = |yes| if yes { "yes" } else { "no" };
        let cache = match self.shared_cache_bytes {
            0 => "no".into(),
            bytes => format!("yes, through {} KiB of cache", bytes >> 10),
        };
        format!(
            "schedule: {schedule}\nlocal memory: {} KiB ({} KiB reported)\ndouble precision: {}\n\
             PTX: {}\nseveral passes in one launch: {cache}\n",
            self.local_bytes >> 10,
            self.reported_local_bytes >> 10,
            answer(self.fp64),
            answer(self.means.uses_ptx()),
        )
    }
}

fn has_vectors(facts: &Facts) -> bool {
    facts.is_cpu && facts.float_lanes >= LEAST_CPU_LANES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn falling_back_drops_vendor_means_first_and_ends() {
        let device = Device::new(&Facts::h100(), false, "").unwrap();
        let steps: Vec<Device> = std::iter::successors(Some(device), Device::smaller).take(99).collect();
        let concessions: Vec<_> = steps.iter().filter_map(Device::next_concession).collect();
        assert_eq!(concessions[..5], Concession::MEANS);
        assert_eq!(
            (steps[5].means, steps[5].local_bytes, steps[5].group_size),
            (Means::NONE, 48 << 10, 1024)
        );
        let last = steps.last().unwrap();
        assert_eq!((last.group_size, last.local_bytes, last.smaller()), (1, LEAST_LOCAL_BYTES, None));
    }

    #[test]
    fn ptx_needs_addresses_of_64_bits() {
        let narrow = Device::new(&Facts { has_wide_addresses: false, ..Facts::h100() }, false, "");
        assert_eq!(narrow.ok(), Device::new(&Facts::h100(), true, "").ok());
    }

    #[test]
    fn a_profile_cannot_promise_what_a_gpu_lacks() {
        let device = Device::new(&Facts::h100(), true, "local=1000000,cache=1000000").unwrap();
        assert_eq!((device.local_bytes, device.shared_cache_bytes), (48 << 10, 0));
    }

    #[test]
    fn another_family_brings_its_hardware_and_raises_no_limit() {
        let like = |facts, name: &str| Device::new(&facts, false, &format!("like={name}"));
        assert_eq!(like(Facts::h100(), "hopper").ok(), Device::new(&Facts::h100(), true, "").ok());
        let gcn = like(Facts::h100(), "gcn").unwrap();
        assert_eq!((gcn.hardware.wave, gcn.local_bytes, gcn.group_size, gcn.fma), (64, 32 << 10, 256, false));
        for &Family { name, .. } in known::families() {
            let tiny = Facts { local_bytes: 4096, group_size: 16, fma: false, ..Facts::h100() };
            let Device { family, local_bytes, group_size, fma, means, .. } = like(tiny, name).unwrap();
            assert_eq!((family, local_bytes, group_size, fma, means), (name, 4096, 16, false, Means::NONE));
        }
        assert!(like(Facts::h100(), "voodoo").unwrap_err().message.contains("one of gcn, vega"));
    }

    #[test]
    fn a_drivers_habits_outlast_the_portable_switch() {
        for portable in [false, true] {
            let habits = [Facts::h100(), Facts::avx2_cpu(), Facts::unknown_gpu()].map(|facts| {
                let quirks = Device::new(&facts, portable, "").unwrap().quirks;
                (quirks.builds_may_overlap, quirks.binary_costs_a_build, quirks.blanket_group_size)
            });
            assert_eq!(habits, [(true, false, Some(256)), (true, true, None), (false, false, None)]);
        }
    }
}
