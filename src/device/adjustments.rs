//! How tuning has a device planned, where that differs from its own description.
//!
//! Users' files hold the text, such as `like=hopper group=256 cache=8388608`, so each word keeps its meaning. None
//! raises a limit, and none can make a plan wrong.

use std::fmt;
use std::str::FromStr;

use super::known::{families, Family};
use super::profile::LEAST_LOCAL_BYTES;
use super::Device;
use crate::error::{failure, Error, Result};

const MIB: u64 = 1 << 20;
/// The sizes of cache through which passes try to trail each other. Drivers report none, or that of another level.
const CACHES: [u64; 4] = [4 * MIB, 32 * MIB, MIB, 12 * MIB];
const LARGEST_CACHE: u64 = 1 << 30;
const GROUPS: [u64; 4] = [256, 128, 512, 64];
/// Local memory is tried at its size divided by these. A CPU's stands for the cache that a tile should stay in.
const LOCAL_PARTS: [u64; 2] = [2, 4];
const CPU_LOCAL_PARTS: [u64; 4] = [4, 16, 2, 8];
/// The family whose figures the estimate was fitted with.
const FITTED_FAMILY: &str = "hopper";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Adjustments {
    /// The family whose hardware the planner assumes.
    like: Option<&'static str>,
    local_bytes: Option<u64>,
    group_size: Option<u64>,
    fma: Option<bool>,
    cache_bytes: Option<u64>,
}

fn family(name: &str) -> Option<&'static Family> {
    families().find(|family| family.name == name)
}

impl Adjustments {
    /// `may_use_atomics` says whether passes may trail each other by the standard's means.
    pub fn applied(&self, device: &Device, may_use_atomics: bool) -> Device {
        let mut device = device.clone();
        if let Some(family) = self.like.and_then(family) {
            device.local_bytes =
                device.local_bytes.min(family.group_local_bytes.unwrap_or(family.usual_local_bytes));
            (device.family, device.hardware) = (family.name, family.hardware);
        }
        device.local_bytes = device.local_bytes.min(self.local_bytes.unwrap_or(u64::MAX));
        device.group_size = device.group_size.min(self.group_size.unwrap_or(u64::MAX));
        device.fma = self.fma.unwrap_or(device.fma);
        if device.means.device_fence || may_use_atomics && device.atomics.is_some() {
            device.shared_cache_bytes = self.cache_bytes.unwrap_or(device.shared_cache_bytes);
        }
        device
    }

    /// Those that differ from these in a word or two and change the device, the most promising first.
    pub fn neighbours(&self, device: &Device, may_use_atomics: bool) -> Vec<Self> {
        let current = self.applied(device, may_use_atomics);
        let locals = |parts: &'static [u64]| {
            let sizes = parts.iter().map(|part| Some((device.local_bytes / part).max(LEAST_LOCAL_BYTES)));
            sizes.chain([None]).map(|local_bytes| Self { local_bytes, ..*self })
        };
        let mut all: Vec<Self> = vec![];
        if device.cpu_lanes.is_some() {
            all.extend(locals(&CPU_LOCAL_PARTS));
        } else {
            // A compiler that is told a number of registers needs one that its own hardware has.
            let suited =
                families().filter(|family| family.means.register_limit || !device.means.register_limit);
            let like = |like| Self { like, ..*self };
            let fitted = like(Some(FITTED_FAMILY));
            all.extend([
                Self { fma: Some(true), ..fitted },
                fitted,
                Self { fma: Some(!current.fma), ..*self },
            ]);
            all.extend(CACHES.into_iter().chain([0]).map(|bytes| Self { cache_bytes: Some(bytes), ..*self }));
            all.extend(
                GROUPS.map(Some).into_iter().chain([None]).map(|group_size| Self { group_size, ..*self }),
            );
            all.extend(
                locals(&LOCAL_PARTS).chain(suited.map(|family| like(Some(family.name)))).chain([like(None)]),
            );
        }
        let unnamed = |device: Device| Device { family: "", ..device };
        let mut seen = vec![unnamed(current)];
        all.retain(|other| {
            let adjusted = unnamed(other.applied(device, may_use_atomics));
            !seen.contains(&adjusted) && (seen.push(adjusted), true).1
        });
        all
    }

    pub fn differs_in_cache(&self, other: &Self) -> bool {
        self.cache_bytes != other.cache_bytes
    }
}

impl fmt::Display for Adjustments {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = [
            ("local", self.local_bytes),
            ("group", self.group_size),
            ("fma", self.fma.map(u64::from)),
            ("cache", self.cache_bytes),
        ];
        let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let words: Vec<String> =
            self.like.map(|name| format!("like={name}")).into_iter().chain(numbers).collect();
        f.write_str(&words.join(" "))
    }
}

impl FromStr for Adjustments {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut found = Self::default();
        for word in text.split_whitespace() {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            match (name, value.parse::<u64>(), family(value)) {
                ("like", _, Some(family)) => found.like = Some(family.name),
                ("local", Ok(bytes @ LEAST_LOCAL_BYTES..), _) => found.local_bytes = Some(bytes),
                ("group", Ok(size @ 1..), _) => found.group_size = Some(size),
                ("fma", Ok(is_fast @ (0 | 1)), _) => found.fma = Some(is_fast == 1),
                ("cache", Ok(bytes @ ..=LARGEST_CACHE), _) => found.cache_bytes = Some(bytes),
                _ => {
                    return Err(failure!(INVALID_ARG_VALUE, "this release of clfftx does not know `{word}`"))
                }
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Facts;

    #[test]
    fn every_neighbour_reads_back_and_raises_no_limit() {
        for facts in [Facts::h100(), Facts::unknown_gpu(), Facts::avx2_cpu()] {
            let device = Device::new(&facts, false, "").unwrap();
            let near = Adjustments::default().neighbours(&device, true);
            assert!(near.len() > 3);
            for own in near.iter().flat_map(|own| own.neighbours(&device, true)) {
                let adjusted = own.applied(&device, true);
                assert_eq!(own.to_string().parse::<Adjustments>().unwrap(), own);
                assert!(
                    adjusted.local_bytes <= device.local_bytes && adjusted.group_size <= device.group_size
                );
                assert_eq!(adjusted.means, device.means);
            }
        }
    }

    #[test]
    fn passes_trail_only_with_a_fence_or_with_atomics_that_are_allowed() {
        let trails = |atomics_standard, is_allowed| {
            let device = Device::new(&Facts { atomics_standard, ..Facts::unknown_gpu() }, false, "").unwrap();
            assert_eq!(device.shared_cache_bytes, 0);
            "cache=4096".parse::<Adjustments>().unwrap().applied(&device, is_allowed).shared_cache_bytes > 0
        };
        assert_eq!(
            [trails(Some("CL2.0"), true), trails(Some("CL2.0"), false), trails(None, true)],
            [true, false, false]
        );
    }
}
