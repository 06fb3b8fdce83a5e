//! The two scales: their defaults, and the exact 1/N behind a rounded one.

use super::code::{self, at_most};
use super::stored::{Scale, Settings};
use crate::error::Result;
use crate::problem::{default_scales, round_trip_gain};

impl Settings {
    pub fn set_scale(&mut self, direction: i32, scale: Scale) -> Result<()> {
        if is_forward(direction)? {
            self.forward_scale = Some(scale);
        } else {
            self.backward_scale = Some(scale);
        }
        Ok(())
    }

    pub fn scale(&self, direction: i32) -> Result<f64> {
        Ok(if is_forward(direction)? { self.forward_scale() } else { self.backward_scale() })
    }

    pub fn forward_scale(&self) -> f64 {
        self.forward_scale.map_or(self.default_scales()[0], |scale| self.resolve(scale))
    }

    pub fn backward_scale(&self) -> f64 {
        self.backward_scale.map_or(self.default_scales()[1], |scale| self.resolve(scale))
    }

    fn default_scales(&self) -> [f64; 2] {
        let orthonormal = self.has_option(code::ORTHONORMAL);
        let follows_lengths = orthonormal || self.is_trigonometric();
        let gain =
            if follows_lengths { round_trip_gain(&self.lengths, &self.kinds) } else { self.default_points };
        default_scales(gain, orthonormal)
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
