//! The two scales: their defaults, and the exact 1/N behind a rounded one.

use super::code::{self, at_most};
use super::stored::{Scale, Settings};
use crate::error::Result;
use crate::problem::round_trip_gain;

impl Settings {
    pub fn set_scale(&mut self, direction: i32, scale: Scale) -> Result<()> {
        if is_forward(direction)? {
            self.forward_scale = scale;
        } else {
            self.backward_scale = Some(scale);
        }
        Ok(())
    }

    pub fn scale(&self, direction: i32) -> Result<f64> {
        Ok(if is_forward(direction)? { self.forward_scale() } else { self.backward_scale() })
    }

    pub fn forward_scale(&self) -> f64 {
        self.resolve(self.forward_scale)
    }

    pub fn backward_scale(&self) -> f64 {
        match self.backward_scale {
            Some(scale) => self.resolve(scale),
            None if self.is_trigonometric() => 1.0 / round_trip_gain(&self.lengths, &self.kinds),
            None => 1.0 / self.default_points,
        }
    }

    /// Resolved on use, because the lengths may be set after the scale.
    fn resolve(&self, scale: Scale) -> f64 {
        match scale {
            Scale::Double(value) => value,
            Scale::Single(value) => {
                let points = round_trip_gain(&self.lengths, &self.kinds);
                // Above 2^24 points, `1.0f / N` rounds twice and may differ from `(float)(1.0 / N)`.
                let is_reciprocal = value == (1.0 / points) as f32 || value == 1.0 / points as f32;
                if is_reciprocal && value.is_normal() {
                    1.0 / points
                } else {
                    value.into()
                }
            }
        }
    }
}

/// As in clFFT, every accepted value but `CLFFT_FORWARD` means backward.
fn is_forward(direction: i32) -> Result<bool> {
    Ok(at_most(direction, code::BACKWARD, "direction")? == code::FORWARD)
}
