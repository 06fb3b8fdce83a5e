//! What is computed, whatever the device: a recipe for each length, and from those the whole problem as one list
//! of steps.

pub mod callers;
mod dft;
pub mod edges;
pub mod flow;
pub mod recipe;
pub mod shape;
pub mod stage;
pub mod table;
mod trigonometric;
