//! The text of `CLFFTX_DEVICE_PROFILE`: items between commas. `docs/drivers.md` gives their meanings.

use super::known::{families, Family};
use crate::error::{failure, Result};

/// Room for a few short lines; the planner needs no more.
pub const LEAST_LOCAL_BYTES: u64 = 1024;

pub enum Item {
    Gpu,
    Cpu,
    Like(&'static Family),
    Local(u64),
    Group(u64),
    NoAssembly,
    NoFp64,
    NoInt64,
    Cache(u64),
    Buffer(u64),
    Force(Forced),
}

/// Another plan than the search's best.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Forced {
    /// `rank=N`: the plan at this place among the search's best few, from 0.
    Rank(u8),
    /// `choices=TEXT`: the choices that a plan's description prints. An underscore may stand for a space.
    Choices(String),
}

pub fn parse(profile: &str) -> Result<Vec<Item>> {
    let unknown = |text| {
        failure!(
            INVALID_ARG_VALUE,
            "CLFFTX_DEVICE_PROFILE has `{text}`; it takes gpu, cpu, local=BYTES (1024 or more), group=N, fp64=0, \
             int64=0, assembly=0, cache=BYTES, buffer=BYTES and like=NAME (one of {})",
            families().map(|family| family.name).collect::<Vec<_>>().join(", ")
        )
    };
    let texts = profile.split(',').map(str::trim).filter(|text| !text.is_empty());
    texts.map(|text| item(text).ok_or_else(|| unknown(text))).collect()
}

fn item(text: &str) -> Option<Item> {
    let (key, value) = text.split_once('=').unwrap_or((text, ""));
    Some(match (key, value.parse::<u64>()) {
        ("gpu", _) if value.is_empty() => Item::Gpu,
        ("cpu", _) if value.is_empty() => Item::Cpu,
        ("like", _) => Item::Like(families().find(|family| family.name.eq_ignore_ascii_case(value))?),
        ("local", Ok(bytes @ LEAST_LOCAL_BYTES..)) => Item::Local(bytes),
        ("group", Ok(size @ 1..)) => Item::Group(size),
        ("assembly", Ok(0)) => Item::NoAssembly,
        ("fp64", Ok(0)) => Item::NoFp64,
        ("int64", Ok(0)) => Item::NoInt64,
        ("cache", Ok(bytes)) => Item::Cache(bytes),
        ("buffer", Ok(bytes)) => Item::Buffer(bytes),
        ("rank", Ok(rank)) if cfg!(feature = "tuning") => Item::Force(Forced::Rank(rank.try_into().ok()?)),
        ("choices", _) if cfg!(feature = "tuning") => Item::Force(Forced::Choices(value.replace('_', " "))),
        _ => return None,
    })
}
