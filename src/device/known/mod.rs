//! The families of GPUs that are known, in a file for each vendor. Each file names the sources of its figures.
//!
//! Only an H100 was timed, so every family has its weights, and its figures for what no vendor publishes: the time of
//! a launch, and the reach of a prefetch. `bytes_in_flight` is the H100's, scaled to a unit's share of the bandwidth.

mod amd;
mod family;
mod intel;
mod nvidia;
mod others;

use super::facts::{Facts, Vendor};
use super::means::Means;
pub use family::{Family, Recognised};

impl Family {
    /// Nothing is known of the device but what its driver reports.
    pub fn is_guess(&self) -> bool {
        [others::UNKNOWN.name, others::MALI.name].contains(&self.name)
    }
}

pub fn families() -> impl Iterator<Item = &'static Family> {
    [amd::FAMILIES, intel::FAMILIES, nvidia::FAMILIES, others::FAMILIES].into_iter().flatten()
}

pub fn recognise(facts: &Facts) -> Recognised {
    let counted_by_driver = |family| Recognised { family, compute_units: facts.compute_units };
    match (facts.compute_capability, facts.vendor) {
        // Tests run the GPU-shaped kernels on CPUs, where they should be those of the GPU that was timed.
        _ if facts.is_cpu => counted_by_driver(others::CPU),
        (Some(capability), _) if facts.has_wide_addresses => counted_by_driver(nvidia::recognise(capability)),
        // Our PTX, whole or inline, has addresses of 64 bits.
        (Some(capability), _) => counted_by_driver(Family {
            means: Means::NONE,
            group_local_bytes: None,
            ..nvidia::recognise(capability)
        }),
        (_, Vendor::Amd) => amd::recognise(facts),
        (_, Vendor::Intel) => intel::recognise(facts),
        _ => counted_by_driver(others::recognise(facts)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{Driver, Hardware};

    #[test]
    fn every_family_is_consistent() {
        for &Family { name, hardware, group_local_bytes, usual_local_bytes, .. } in families() {
            let sizes =
                [hardware.banks, hardware.bank_bytes, hardware.cache_line_bytes, hardware.sector_bytes];
            assert!(sizes.into_iter().all(u64::is_power_of_two), "{name}");
            assert!(hardware.banks <= Hardware::MOST_BANKS as u64, "{name}");
            assert!(hardware.register_limits.is_sorted(), "{name}");
            assert!(hardware.resident_by_registers(hardware.wave, hardware.most_registers()) > 0, "{name}");
            assert!(group_local_bytes.unwrap_or(usual_local_bytes) <= hardware.local_bytes, "{name}");
            assert!(hardware.local_bytes < hardware.on_chip_bytes, "{name}");
            assert_eq!(families().filter(|family| family.name == name).count(), 1);
        }
    }

    fn found(facts: Facts) -> (&'static str, u64) {
        let Recognised { family, compute_units } = recognise(&facts);
        (family.name, compute_units)
    }

    fn named(vendor: Vendor, driver: Driver, name: &str, compute_units: u64) -> Facts {
        Facts { vendor, driver, name: name.into(), compute_units, ..Facts::unknown_gpu() }
    }

    #[test]
    fn amds_gpus_are_known_by_the_names_that_each_driver_gives() {
        let own = |name, wave, units| {
            found(Facts { wave: Some(wave), ..named(Vendor::Amd, Driver::Other, name, units) })
        };
        assert_eq!(own("Ellesmere", 64, 36), ("gcn", 36));
        assert_eq!(own("gfx803", 64, 36), ("gcn", 36));
        assert_eq!(own("gfx906:sramecc+:xnack-", 64, 60), ("vega", 60));
        assert_eq!(own("gfx90c", 64, 8), ("vega", 8));
        assert_eq!(own("gfx90a:sramecc+:xnack-", 64, 104), ("cdna", 104));
        assert_eq!(own("gfx1030", 32, 30), ("rdna", 30));
        assert_eq!(own("gfx1100", 32, 48), ("rdna3", 48));
        assert_eq!(own("gfx1102", 32, 16), ("rdna", 16));
        assert_eq!(own("a later one", 32, 16), ("rdna", 16));
        let mesa = |name, units| found(named(Vendor::Amd, Driver::Mesa, name, units));
        assert_eq!(mesa("AMD Radeon RX 580 Series (radeonsi, polaris10, ACO, DRM 3.61)", 36), ("gcn", 36));
        assert_eq!(mesa("Radeon RX Vega (radeonsi, vega10, LLVM 19.1.7, DRM 3.61)", 64), ("vega", 64));
        assert_eq!(mesa("AMD Radeon RX 6800 (radeonsi, navi21, LLVM 17.0.6, DRM 3.57)", 60), ("rdna", 30));
        assert_eq!(mesa("AMD Radeon RX 7900 XTX (navi31, LLVM 15.0.6, DRM 3.49)", 96), ("rdna3", 48));
    }

    #[test]
    fn intels_gpus_are_known_by_their_shape_or_else_by_name() {
        let intel = |name, units| named(Vendor::Intel, Driver::Other, name, units);
        let shaped = |engines, threads, narrowest, units| {
            let shape = crate::device::IntelShape { engines, threads, narrowest };
            found(Facts { intel_shape: Some(shape), ..intel("Intel(R) Graphics", units) })
        };
        assert_eq!(shaped(8, 7, 8, 24), ("gen9", 3));
        assert_eq!(shaped(16, 7, 8, 96), ("xe-lp", 6));
        assert_eq!(shaped(16, 8, 8, 512), ("xe-hpg", 32));
        assert_eq!(shaped(8, 8, 16, 160), ("xe2", 20));
        assert_eq!(found(intel("Intel(R) UHD Graphics 630", 23)), ("gen9", 3));
        assert_eq!(found(intel("Mesa Intel(R) Xe Graphics (TGL GT2)", 96)), ("xe-lp", 6));
        assert_eq!(found(intel("Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", 512)), ("xe-hpg", 32));
    }

    #[test]
    fn the_rest_are_known_by_capability_vendor_or_kind_of_memory() {
        let capabilities = [(5, 2), (6, 1), (7, 0), (7, 5), (8, 0), (8, 6), (8, 9), (9, 0), (10, 0), (12, 0)];
        assert_eq!(
            capabilities
                .map(|each| found(Facts { compute_capability: Some(each), ..Facts::h100() }).0)
                .join(" "),
            "pascal pascal volta turing a100 ampere ada hopper b200 blackwell"
        );
        assert_eq!(found(named(Vendor::Apple, Driver::Other, "Apple M1", 8)), ("apple", 8));
        let cached =
            |driver| Facts { has_own_local_memory: false, ..named(Vendor::Other, driver, "a GPU", 4) };
        assert_eq!([found(cached(Driver::Other)).0, found(cached(Driver::Mesa)).0], ["mali", "unknown"]);
    }
}
