//! What a plan would cost: a rough price for recipes, and a fitted estimate for launches.

pub mod amount;
pub mod estimate;
pub mod rough;
pub mod traffic;
pub mod weights;
