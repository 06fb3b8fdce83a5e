//! An array is a set of boxes, each stored somewhere. This layer turns the boxes in and the boxes out into ordinary
//! transforms of parts, and exchanges between them. It knows neither devices nor how the data travels.
#![forbid(unsafe_code)]

mod array_box;
mod course;
mod partition;
mod rect;
mod stages;
mod sweep;
#[cfg(test)]
mod sweep_tests;
mod sweeps;
#[cfg(test)]
pub mod tests;

pub use array_box::ArrayBox;
pub use rect::Rect;
pub use stages::{Piece, Split, Step, Store};
pub use sweep::{Chunk, Turn};
pub use sweeps::Sweeps;
