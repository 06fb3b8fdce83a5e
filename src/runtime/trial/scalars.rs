//! Stored scalars as numbers on the host.

use bytemuck::{bytes_of, pod_read_unaligned, Pod};
use half::{bf16, f16};

use crate::problem::Scalar;

/// How a type holds numbers.
#[derive(Clone, Copy)]
pub struct Coding {
    pub bytes: u64,
    /// Appends the numbers that some bytes hold.
    pub decode: fn(&[u8], &mut Vec<f64>),
    /// Appends the nearest value that the type has.
    pub encode: fn(f64, &mut Vec<u8>),
    /// That value.
    pub round: fn(f64) -> f64,
    /// From one value to the next: of an integer, and as a part of a float.
    pub step: f64,
    pub relative_step: f64,
    /// Random data lies between these.
    pub range: [f64; 2],
}

trait Stored: Pod {
    fn nearest(value: f64) -> Self;
    fn number(self) -> f64;
}

macro_rules! stored {
    ($($type:ty: |$value:ident| $nearest:expr;)*) => {$(
        impl Stored for $type {
            fn nearest($value: f64) -> Self {
                $nearest
            }

            fn number(self) -> f64 {
                self.into()
            }
        }
    )*};
}

stored! {
    f32: |value| value as f32;
    f64: |value| value;
    u8: |value| value.round_ties_even() as u8;
    bf16: |value| bf16::from_f64(value);
    i8: |value| value.round_ties_even() as i8;
    u16: |value| value.round_ties_even() as u16;
    i16: |value| value.round_ties_even() as i16;
}

impl Stored for f16 {
    fn nearest(value: f64) -> Self {
        f16::from_f64(value)
    }

    /// The zero bin of unsigned data may overflow, and rightly so.
    fn number(self) -> f64 {
        self.to_f64().clamp(f16::MIN.into(), f16::MAX.into())
    }
}

impl Coding {
    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::F16 => Self::float::<f16>(f16::EPSILON.into()),
            Scalar::F32 => Self::float::<f32>(f32::EPSILON.into()),
            Scalar::F64 => Self::float::<f64>(f64::EPSILON),
            Scalar::U8 => Self::integer::<u8>(),
            Scalar::Bf16 => Self::float::<bf16>(bf16::EPSILON.into()),
            Scalar::I8 => Self::integer::<i8>(),
            Scalar::U16 => Self::integer::<u16>(),
            Scalar::I16 => Self::integer::<i16>(),
        }
    }

    fn float<T: Stored>(relative_step: f64) -> Self {
        Self {
            bytes: size_of::<T>() as u64,
            decode: |bytes, numbers| {
                numbers.extend(
                    bytes.chunks_exact(size_of::<T>()).map(|own| pod_read_unaligned::<T>(own).number()),
                )
            },
            encode: |value, bytes| bytes.extend_from_slice(bytes_of(&T::nearest(value))),
            round: |value| T::nearest(value).number(),
            step: 0.0,
            relative_step,
            range: [-1.0, 1.0],
        }
    }

    fn integer<T: Stored>() -> Self {
        let range = [f64::MIN, f64::MAX].map(|end| T::nearest(end).number());
        Self { step: 1.0, range, ..Self::float::<T>(0.0) }
    }

    /// The root mean square of random data.
    pub fn amplitude(&self) -> f64 {
        let [low, high] = self.range;
        ((low * low + low * high + high * high) / 3.0).sqrt()
    }
}
