//! What is computed: recipes for lengths, and a problem as a list of steps.

pub mod dft;
pub mod flow;
pub mod recipe;
pub mod shape;
pub mod stage;
pub mod table;
pub mod trigonometric;
