//! What is to be computed. A `Transform` is what a caller asks for, valid or not. `Problem::new` checks it,
//! fills in its defaults and is the only way to a `Problem`, which is all that the planner sees.
#![deny(unsafe_code)]

pub mod buffers;
mod check;
mod checked;
mod collision;
mod convolution;
mod filter;
mod linear;
mod measure;
pub mod notation;
#[cfg(test)]
mod notation_tests;
mod packing;
mod plain;
mod role;
mod slot;
mod source;
mod span;
mod stand_in;
mod sum;
mod taper;
mod terms;
#[cfg(test)]
mod tests;
mod transform;
mod usage;
#[allow(unsafe_code)]
mod user_code;

pub use check::{MAX_AXES, MAX_BUFFERS, MAX_CHANNELS, MAX_LOOPS};
pub use checked::{Axis, Blocks, Filtering, Layout, Problem, Side, Summation};
pub use convolution::Convolution;
pub use filter::{Filter, Mode};
pub use measure::Measure;
pub use plain::Plain;
pub use role::{Role, Sides};
pub use slot::Slot;
pub use span::{packed_strides, steps, MAX_SPAN};
pub use taper::Taper;
pub use terms::{
    check_lengths, default_scales, round_trip_gain, Direction, Domain, Kind, Loop, Precision, Scalar, Window,
};
pub use transform::Transform;
pub use usage::{Aliasing, Segments, Usage, MAX_SEGMENTS};
pub use user_code::{Callback, ElementFunction, SpectrumFunction, UserCode};
