//! An array is a set of boxes, each stored somewhere. This layer turns the boxes in and the boxes out into ordinary
//! transforms of parts, and exchanges between them. It knows neither devices nor how the data travels.
#![forbid(unsafe_code)]

mod array_box;
mod course;
mod partition;
mod rect;
mod stages;
#[cfg(test)]
mod tests;

pub use array_box::ArrayBox;
pub use rect::Rect;
pub use stages::{Piece, Split, Step, Store};
