//! From a problem and a device to launches. A pure function of plain data.
//!
//! ```text
//! search::best -> Choices -> Plan::build -> Plan
//! ```
//!
//! Each layer imports only those before it:
//!
//! | Layer | Says |
//! |---|---|
//! | `algorithm` | What is computed. It knows no device |
//! | `passes` | What one sweep of memory is, and where the data lies between two |
//! | `launch` | Which forms a kernel can take on a device |
//! | `choices` | Which of all that a plan takes, as one value with a text |
//! | `build`, `describe` | The plan for some choices, if they are valid. It knows no price |
//! | `cost` | What a recipe or a launch would cost |
//! | `search` | Which choices cost least |
#![forbid(unsafe_code)]

pub mod algorithm;
mod build;
mod choices;
pub mod cost;
mod describe;
pub mod launch;
pub mod passes;
pub mod search;

#[cfg(test)]
mod tests;

pub use build::Plan;
pub use choices::Choices;
