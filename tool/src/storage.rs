//! Scalars as device buffers hold them.

use clap::ValueEnum;
use clfftx::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Scalar {
    // The numbers are those of `clfftxStorage`.
    #[value(skip)]
    Double = 0,
    Half = 1,
    Float = 2,
    U8 = 3,
    U16 = 4,
    S16 = 5,
    S8 = 6,
    Bfloat16 = 7,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::Half | Self::Bfloat16 | Self::U16 | Self::S16 => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    pub fn integer_range(self) -> Option<(f64, f64)> {
        match self {
            Self::U8 => Some((0.0, 255.0)),
            Self::S8 => Some((-128.0, 127.0)),
            Self::U16 => Some((0.0, 65535.0)),
            Self::S16 => Some((-32768.0, 32767.0)),
            _ => None,
        }
    }

    pub fn saturate(self, value: f64) -> f64 {
        self.integer_range().map_or(value, |(low, high)| value.clamp(low, high))
    }

    /// Rounds to nearest even, and saturates integers.
    pub fn store(self, value: f64, bytes: &mut [u8]) {
        match self {
            Self::Double => bytes.copy_from_slice(&value.to_ne_bytes()),
            Self::Float => bytes.copy_from_slice(&(value as f32).to_ne_bytes()),
            Self::Half => bytes.copy_from_slice(&f16::from_f64(value).to_ne_bytes()),
            Self::Bfloat16 => bytes.copy_from_slice(&bf16::from_f64(value).to_ne_bytes()),
            Self::S8 => bytes[0] = value.round_ties_even() as i8 as u8,
            Self::U8 => bytes[0] = value.round_ties_even() as u8,
            Self::U16 => bytes.copy_from_slice(&(value.round_ties_even() as u16).to_ne_bytes()),
            Self::S16 => bytes.copy_from_slice(&(value.round_ties_even() as i16).to_ne_bytes()),
        }
    }

    pub fn encode(self, values: &[f64]) -> Vec<u8> {
        let mut bytes = vec![0; values.len() * self.bytes()];
        bytes.chunks_mut(self.bytes()).zip(values).for_each(|(bytes, &value)| self.store(value, bytes));
        bytes
    }

    pub fn load(self, bytes: &[u8]) -> f64 {
        fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
            bytes.try_into().expect("the slice is one scalar")
        }
        match self {
            Self::Double => f64::from_ne_bytes(array(bytes)),
            Self::Float => f32::from_ne_bytes(array(bytes)).into(),
            Self::Half => f16::from_ne_bytes(array(bytes)).into(),
            Self::Bfloat16 => bf16::from_ne_bytes(array(bytes)).into(),
            Self::S8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::U16 => u16::from_ne_bytes(array(bytes)).into(),
            Self::S16 => i16::from_ne_bytes(array(bytes)).into(),
        }
    }

    pub fn round(self, value: f64) -> f64 {
        let bytes = &mut [0; 8][..self.bytes()];
        self.store(value, bytes);
        self.load(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_round_to_even() {
        let step = 2f64.powi(-10);
        assert_eq!(
            [1.0 + step / 2.0, 1.0 + 1.5 * step].map(|value| Scalar::Half.round(value)),
            [1.0, 1.0 + 2.0 * step]
        );
    }

    #[test]
    fn integers_round_to_even_and_saturate() {
        assert_eq!([-3.0, 0.5, 1.5, 300.0].map(|value| Scalar::U8.round(value)), [0.0, 0.0, 2.0, 255.0]);
        assert_eq!(Scalar::S16.round(-1e6), -32768.0);
    }
}
