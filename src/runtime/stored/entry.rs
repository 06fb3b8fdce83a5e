//! One result of tuning, as a line of JSON. A line stands alone, so damage to one costs no other.

use serde_json::Value;

use crate::device::Adjustments;
use crate::runtime::site::Site;

/// A later release reads every earlier version.
const VERSION: u64 = 1;
/// In the order in which they are written and summed. Each holds a string.
const FIELDS: [&str; 7] = ["device", "plan", "batch", "adjustments", "choices", "settings", "driver"];
/// The `plan` of an entry for the device as a whole.
const ANY_PLAN: &str = "any";

/// What a result holds for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    pub device: String,
    /// The platform, the device and all their versions.
    pub driver: String,
    /// The options that change what the planner sees.
    pub settings: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    /// In the notation of problems, without the batch.
    pub key: String,
    pub batch: u64,
    pub choices: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub owner: Owner,
    pub adjustments: Adjustments,
    /// `None` for the device as a whole.
    pub plan: Option<Planned>,
}

impl Owner {
    pub fn of(site: &Site) -> Self {
        let items = site.options.device_profile.split(',').map(str::trim).filter(|item| !item.is_empty());
        let settings: Vec<&str> =
            site.options.portable.then_some("portable").into_iter().chain(items).collect();
        Self {
            device: site.target.facts.name.clone(),
            driver: site.target.identity.clone(),
            settings: settings.join(","),
        }
    }

    /// Why a result of `other` does not hold here, if it does not.
    pub fn objection(&self, other: &Self) -> Option<String> {
        if other.device != self.device {
            Some(format!("it is for another device, {}", other.device))
        } else if other.driver != self.driver {
            Some(format!("it is outdated, or for another driver: {}", other.driver))
        } else {
            (other.settings != self.settings)
                .then(|| format!("it is for other settings, `{}`", other.settings))
        }
    }
}

fn checksum(values: &[String; FIELDS.len()]) -> String {
    format!("{:08x}", crc32fast::hash(values.join("\n").as_bytes()))
}

impl Entry {
    pub fn replaces(&self, other: &Self) -> bool {
        let subject = |entry: &Self| entry.plan.as_ref().map(|plan| (plan.key.clone(), plan.batch));
        self.owner == other.owner && subject(self) == subject(other)
    }

    /// The `note` is for people.
    pub fn line(&self, note: &str) -> String {
        let Owner { device, driver, settings } = self.owner.clone();
        let (plan, batch, choices) = match self.plan.clone() {
            Some(Planned { key, batch, choices }) => (key, batch.to_string(), choices),
            None => (ANY_PLAN.into(), String::new(), String::new()),
        };
        let values = [device, plan, batch, self.adjustments.to_string(), choices, settings, driver];
        let sum = checksum(&values);
        let fields = FIELDS.into_iter().zip(values).chain([("note", note.into()), ("checksum", sum)]);
        let fields: String =
            fields.map(|(name, value)| format!(", \"{name}\": {}", Value::String(value))).collect();
        format!("{{\"version\": {VERSION}{fields}}}")
    }

    /// Fails with the reason to skip the line.
    pub fn parse(line: &str) -> Result<Self, String> {
        let object: Value = serde_json::from_str(line).map_err(|cause| format!("it is damaged: {cause}"))?;
        match object["version"].as_u64() {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!("it has version {other} of the format, and this release reads {VERSION}"))
            }
            None => return Err("it is damaged: it has no version".into()),
        }
        let values = FIELDS.map(|name| object[name].as_str().unwrap_or_default().to_owned());
        if object["checksum"] != checksum(&values) {
            return Err("it is damaged or was edited: its checksum differs".into());
        }
        let [device, key, batch, adjustments, choices, settings, driver] = values;
        let plan = match batch.parse() {
            _ if key == ANY_PLAN => None,
            Ok(batch @ 1..) => Some(Planned { key, batch, choices }),
            _ => return Err(format!("it is damaged: its batch is `{batch}`")),
        };
        let adjustments = adjustments.parse().map_err(|error: crate::error::Error| error.message)?;
        Ok(Self { owner: Owner { device, driver, settings }, adjustments, plan })
    }
}
