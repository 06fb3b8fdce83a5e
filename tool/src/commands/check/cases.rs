//! The transforms that `check` runs. Lengths are chosen so that the planner reaches for each family.

use crate::transform::{Extra, Transform};

pub struct Case {
    pub name: &'static str,
    arguments: &'static str,
    extra: Option<Extra>,
    pub quick: bool,
}

const fn full(name: &'static str, arguments: &'static str) -> Case {
    Case { name, arguments, extra: None, quick: false }
}

const fn quick(name: &'static str, arguments: &'static str) -> Case {
    Case { quick: true, ..full(name, arguments) }
}

impl Case {
    const fn with(self, extra: Extra) -> Self {
        Self { extra: Some(extra), ..self }
    }

    pub fn transform(&self) -> Transform {
        Transform { extra: self.extra, ..Transform::parse(self.arguments) }
    }
}

/// Building kernels is most of the time, so a quick case stands for several families at once.
pub const CASES: &[Case] = &[
    quick("smooth, planar, double", "60 --double --batch 19 --backward --planar"),
    quick("smooth, several passes", "262144"),
    quick("real even, half storage", "64 --kind r2c --batch 19 --storage half"),
    quick("real odd, 2D, in place", "15x8 --kind c2r --batch 3 --in-place"),
    quick("direct prime, callbacks", "17 --batch 19").with(Extra::Callbacks),
    quick("Rader", "97 --batch 19"),
    quick("Bluestein", "83 --batch 19"),
    quick("cosine", "24 --kind dct2 --batch 19"),
    quick("convolution, 8-bit", "32 --kind r2c --batch 19 --storage u8 --convolve"),
    full("length 1", "1 --batch 19"),
    full("power of two", "1024 --batch 67"),
    full("power of two, in place", "8192 --batch 3 --backward --in-place"),
    full("radices 3, 7, 11 and 13", "3003 --batch 9"),
    full("several passes, in place", "600000 --batch 2 --backward --in-place"),
    full("strides", "100 --batch 19").with(Extra::Strides),
    full("real even", "1024 --kind r2c --batch 19"),
    full("real even, inverse", "1000 --kind c2r --batch 19 --planar"),
    full("real odd", "375 --kind r2c --batch 19"),
    full("real, several passes", "1048576 --kind r2c"),
    full("real prime, inverse", "167 --kind c2r --batch 19"),
    full("direct primes", "323 --batch 19"),
    full("Rader, longer", "1009 --batch 9 --backward"),
    full("Bluestein, longer", "2039 --batch 9 --in-place"),
    full("Bluestein, several passes", "200087"),
    full("2D, small", "32x32 --batch 9"),
    full("2D", "640x480 --planar"),
    full("2D, real, in place", "512x270 --kind r2c --in-place"),
    full("3D", "48x40x36 --backward"),
    full("3D, real, inverse", "32x17x20 --kind c2r --batch 2"),
    full("4D", "6x5x4x3 --batch 2"),
    full("double", "4096 --double --batch 3"),
    full("double, several passes", "262144 --double"),
    full("double, Bluestein", "359 --double --batch 9"),
    full("double, real, 2D", "100x60 --kind r2c --double"),
    full("callbacks, 2D", "256x200").with(Extra::Callbacks),
    full("DCT-I", "33 --kind dct1 --batch 9"),
    full("DCT-III, 2D", "40x27 --kind dct3"),
    full("DCT-IV", "64 --kind dct4 --batch 9"),
    full("DST-I", "31 --kind dst1 --batch 9"),
    full("DST-II", "45 --kind dst2 --batch 9"),
    full("DST-III, inverse", "48 --kind dst3 --batch 9 --backward"),
    full("DST-IV", "35 --kind dst4 --batch 9"),
    full("zero padding, 2D", "128x90").with(Extra::ZeroPadding),
    full("convolution", "1024 --batch 9 --convolve"),
    full("convolution, real, 2D", "160x120 --kind r2c --convolve"),
    full("spectrum function", "120 --batch 9").with(Extra::SpectrumFunction),
    full("half storage", "256 --batch 19 --storage half"),
    full("float under double", "128 --double --batch 19 --storage float"),
    full("16-bit unsigned input", "96 --kind r2c --batch 19 --storage u16"),
    full("16-bit signed output", "96 --kind c2r --batch 19 --storage s16"),
    full("complex 8-bit input", "128 --batch 19 --storage s8"),
    full("bfloat16 storage", "96 --kind r2c --batch 19 --storage bfloat16"),
    full("reversed view", "7x6 --batch 19 --reverse"),
    full("periodic and wall axes", "12x10 --last-kind dct2 --batch 3 --ortho"),
    full("whole spectrum, centred", "15x8 --kind r2c --in-place --whole --centre"),
    full("spectrogram", "256 --kind r2c --batch 19 --taper --hop 64 --measure decibels"),
    full("element function", "100 --batch 19 --in-place --measure magnitude --element-function"),
    full("Welch's method", "128 --kind r2c --batch 300 --taper --hop 64 --measure power --sum"),
    full("overlap-add", "128 --kind c2r --batch 19 --taper --hop 32"),
    full("taps, overlap-save", "20000 --kind r2c --taps 129"),
    full("particle-mesh step", "24x20x18 --kind r2c --convolve --energy"),
    full("taps, 2D", "60x40 --taps 7x9 --mode full"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_is_valid_and_prints_as_its_arguments() {
        for case in CASES {
            case.transform().validate().unwrap();
            assert_eq!(case.transform().to_string(), case.arguments);
        }
    }
}
