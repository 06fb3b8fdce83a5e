//! What a plan would cost. A *rough price* ranks recipes before they have a geometry. On a GPU, the *estimate*
//! then gives a launch's time, from weights that were fitted to timings. Both only rank plans that are all correct.

pub mod candidate;
pub mod estimate;
pub mod policy;
pub mod rough;
mod traffic;
pub mod work;
