//! What clFFT's setters stored, and the `Transform` that it means.
#![forbid(unsafe_code)]

pub mod code;
mod scale;
mod stored;
#[cfg(test)]
mod tests;
mod translate;
#[cfg(test)]
mod translate_tests;

pub use stored::{ConvolutionSettings, FilterSettings, Scale, Settings};
