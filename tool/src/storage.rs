//! Scalars as device buffers hold them.

use clap::ValueEnum;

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
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::Half | Self::U16 | Self::S16 => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    pub fn integer_range(self) -> Option<(f64, f64)> {
        match self {
            Self::U8 => Some((0.0, 255.0)),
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
            Self::Half => bytes.copy_from_slice(&half_bits(value).to_ne_bytes()),
            Self::U8 => bytes[0] = value.round_ties_even() as u8,
            Self::U16 => bytes.copy_from_slice(&(value.round_ties_even() as u16).to_ne_bytes()),
            Self::S16 => bytes.copy_from_slice(&(value.round_ties_even() as i16).to_ne_bytes()),
        }
    }

    pub fn load(self, bytes: &[u8]) -> f64 {
        fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
            bytes.try_into().expect("the slice is one scalar")
        }
        match self {
            Self::Double => f64::from_ne_bytes(array(bytes)),
            Self::Float => f32::from_ne_bytes(array(bytes)).into(),
            Self::Half => half_value(u16::from_ne_bytes(array(bytes))),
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

const HALF_SIGN: u16 = 0x8000;
const HALF_INFINITY: u16 = 0x7c00;

fn half_bits(value: f64) -> u16 {
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    // The significand's leading one, and any carry from rounding, add into the exponent's field.
    let significand = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even();
    let magnitude = (f64::from((exponent + 14) << 10) + significand).min(HALF_INFINITY.into()) as u16;
    magnitude | if value.is_sign_negative() { HALF_SIGN } else { 0 }
}

fn half_value(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    magnitude * if bits & HALF_SIGN == 0 { 1.0 } else { -1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip_and_ties_go_to_even() {
        assert_eq!([1.0, -2.0, 65504.0, 1e9].map(half_bits), [0x3c00, 0xc000, 0x7bff, HALF_INFINITY]);
        for bits in 0..HALF_INFINITY - 1 {
            assert_eq!(half_bits(half_value(bits)), bits);
            assert_eq!(half_bits((half_value(bits) + half_value(bits + 1)) / 2.0), bits + bits % 2);
        }
    }

    #[test]
    fn integers_round_to_even_and_saturate() {
        assert_eq!([-3.0, 0.5, 1.5, 300.0].map(|value| Scalar::U8.round(value)), [0.0, 0.0, 2.0, 255.0]);
        assert_eq!(Scalar::S16.round(-1e6), -32768.0);
    }
}
