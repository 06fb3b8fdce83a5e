//! A transform as the command line states it, and the plan that performs it.

use std::ffi::CStr;
use std::fmt;
use std::str::FromStr;

use anyhow::{ensure, Result};
use clap::{Args, ValueEnum};

use crate::library::{End, Library, Plan};
use crate::opencl::{Buffer, Queue};
use crate::side::Side;
use crate::storage::Scalar;

const MAX_AXES: usize = 8;
/// Above what any device holds, and low enough that no size in bytes overflows.
const MAX_POINTS: u64 = 1 << 48;

#[derive(Clone, Debug, PartialEq)]
pub struct Lengths(pub Vec<usize>);

impl FromStr for Lengths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let length = |part: &str| match part.trim().parse() {
            Ok(0) | Err(_) => {
                Err(format!("`{part}` is not a length; write sizes as 4096, 1920x1080 or 64x64x64"))
            }
            Ok(length) => Ok(length),
        };
        let lengths: Vec<usize> = text.split(['x', 'X', '×']).map(length).collect::<Result<_, _>>()?;
        if lengths.len() > MAX_AXES {
            return Err(format!("a transform has at most {MAX_AXES} axes"));
        }
        Ok(Self(lengths))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Kind {
    C2c,
    R2c,
    C2r,
    Dct1,
    Dct2,
    Dct3,
    Dct4,
    Dst1,
    Dst2,
    Dst3,
    Dst4,
}

impl Kind {
    /// The `clfftxKind` of a cosine or sine kind.
    pub fn trigonometric_code(self) -> Option<i32> {
        Some(self as i32 - Self::Dct1 as i32 + 1).filter(|&code| code > 0)
    }

    pub fn of_axis(self) -> clfftx::Kind {
        use clfftx::Kind::*;
        [Dft, Dct1, Dct2, Dct3, Dct4, Dst1, Dst2, Dst3, Dst4][self.trigonometric_code().unwrap_or(0) as usize]
    }
}

/// What `check` adds to a complex, single-precision, out-of-place transform; the command line has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    /// Elements lie apart, by another stride on each side.
    Strides,
    /// The input buffer holds only the first half of each axis.
    ZeroPadding,
    /// The input is conjugated as it is loaded, and the output tripled as it is stored.
    Callbacks,
    /// Bin k of the first axis is multiplied by k mod 3.
    SpectrumFunction,
}

const PRE_CALLBACK: &CStr = c"float2 pre(__global void *in, uint offset, __global void *user)
{ return ((__global float2 *)in)[offset] * (float2)(1.0f, -1.0f); }";
const POST_CALLBACK: &CStr = c"void post(__global void *out, uint offset, __global void *user, float2 value)
{ ((__global float2 *)out)[offset] = 3.0f * value; }";
const SPECTRUM_FUNCTION: &CStr = c"float2 weigh(float2 value, const long *bin, long transform)
{ return value * (float)(bin[0] % 3); }";

#[derive(Args, Clone, Debug)]
pub struct Transform {
    /// The lengths, such as 4096 or 1920x1080; the first is contiguous
    pub size: Lengths,
    /// Complex, real to Hermitian, Hermitian to real, or a cosine or sine kind on every axis
    #[arg(long, default_value = "c2c")]
    pub kind: Kind,
    /// Compute in double precision
    #[arg(long)]
    pub double: bool,
    /// Transforms in one call
    #[arg(long, default_value_t = 1, value_name = "COUNT")]
    pub batch: usize,
    /// Run the inverse transform
    #[arg(long, conflicts_with = "convolve")]
    pub backward: bool,
    /// Write the result over the input
    #[arg(long)]
    pub in_place: bool,
    /// Keep real and imaginary parts in separate buffers
    #[arg(long)]
    pub planar: bool,
    /// Store the data in this type; an integer type applies to the real sides only
    #[arg(long, value_name = "TYPE")]
    pub storage: Option<Scalar>,
    /// Convolve in one call: forward, multiply by a spectrum, backward. Real data with --kind r2c
    #[arg(long)]
    pub convolve: bool,
    #[arg(skip)]
    pub extra: Option<Extra>,
}

impl Transform {
    pub fn lengths(&self) -> &[usize] {
        &self.size.0
    }

    pub fn precision(&self) -> Scalar {
        if self.double {
            Scalar::Double
        } else {
            Scalar::Float
        }
    }

    /// Refuses what has no meaning, and so no reference. The library judges the rest.
    pub fn validate(&self) -> Result<()> {
        ensure!(self.batch > 0, "--batch must be at least 1");
        let multiply = |points: u64, &length: &usize| points.saturating_mul(length as u64);
        let points = self.lengths().iter().fold(self.batch as u64, multiply);
        ensure!(points <= MAX_POINTS, "no device holds more than 2^48 points");
        ensure!(usize::try_from(32 * points).is_ok(), "{points} points are too many for a 32-bit program");
        ensure!(
            !(self.backward && self.kind == Kind::R2c),
            "r2c is always forward; its inverse is --kind c2r"
        );
        ensure!(!(self.convolve && self.kind == Kind::C2r), "to convolve real data, use --kind r2c");
        ensure!(self.kind != Kind::Dct1 || !self.lengths().contains(&1), "dct1 needs lengths of 2 or more");
        let sides = [End::Input, End::Output].map(|end| Side::of(self, end));
        ensure!(!self.planar || sides.iter().any(|side| side.complex), "--planar needs complex data");
        if self.storage.is_some_and(|scalar| scalar.integer_range().is_some()) {
            ensure!(
                sides.iter().any(|side| !side.complex),
                "integer storage needs real data, as with --kind r2c"
            );
        }
        Ok(())
    }

    /// A baked plan. A convolution needs its `spectrum`.
    pub fn plan<'a>(
        &self,
        library: &'a Library,
        queue: &'a Queue,
        spectrum: Option<&Buffer>,
    ) -> Result<Plan<'a>> {
        let plan = self.unbaked(library, queue, spectrum)?;
        plan.bake().map(|()| plan)
    }

    /// A plan that is never run, so that what its buffers hold does not matter.
    pub fn unbaked_example<'a>(&self, library: &'a Library, queue: &'a Queue) -> Result<Plan<'a>> {
        let spectrum = self.convolve.then(|| queue.allocate(Side::of_spectrum(self).plane_bytes(1)));
        self.unbaked(library, queue, spectrum.transpose()?.as_ref())
    }

    fn unbaked<'a>(
        &self,
        library: &'a Library,
        queue: &'a Queue,
        spectrum: Option<&Buffer>,
    ) -> Result<Plan<'a>> {
        let (input, output) = (Side::of(self, End::Input), Side::of(self, End::Output));
        let plan = Plan::new(library, queue, self.lengths(), [&input.strides, &output.strides])?;
        plan.set_batch(self.batch, [input.distance, output.distance])?;
        if let Some(code) = self.kind.trigonometric_code() {
            plan.set_kinds(&vec![code; self.lengths().len()])?;
        }
        for (end, side) in [(End::Input, &input), (End::Output, &output)] {
            if side.scalar != self.precision() {
                plan.set_storage(end, side.scalar as i32)?;
            }
        }
        if let Some(spectrum) = spectrum {
            plan.set_convolution(spectrum)?;
        }
        match self.extra {
            Some(Extra::ZeroPadding) => plan.set_windows(End::Input, &input.shape)?,
            Some(Extra::Callbacks) => {
                plan.set_callback(End::Input, c"pre", PRE_CALLBACK)?;
                plan.set_callback(End::Output, c"post", POST_CALLBACK)?;
            }
            Some(Extra::SpectrumFunction) => plan.set_spectrum_function(c"weigh", SPECTRUM_FUNCTION)?,
            Some(Extra::Strides) | None => {}
        }
        // Last, since real to real is a valid pair of layouts only with kinds or work in the spectrum.
        plan.set_format(self.double, [input.layout, output.layout], self.in_place)?;
        Ok(plan)
    }
}

/// The arguments that state this transform.
impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lengths: Vec<String> = self.lengths().iter().map(usize::to_string).collect();
        let options = [
            (self.kind != Kind::C2c).then(|| format!(" --kind {:?}", self.kind)),
            self.double.then(|| " --double".into()),
            (self.batch != 1).then(|| format!(" --batch {}", self.batch)),
            self.backward.then(|| " --backward".into()),
            self.in_place.then(|| " --in-place".into()),
            self.planar.then(|| " --planar".into()),
            self.storage.map(|scalar| format!(" --storage {scalar:?}")),
            self.convolve.then(|| " --convolve".into()),
        ];
        let options: String = options.into_iter().flatten().collect();
        formatter.pad(&(lengths.join("x") + &options.to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_or_name_the_bad_part() {
        assert_eq!("1920x1080".parse(), Ok(Lengths(vec![1920, 1080])));
        assert_eq!("8 × 4X2".parse(), Ok(Lengths(vec![8, 4, 2])));
        for (text, cause) in [("8x0", "`0`"), ("8x", "``"), ("1e3", "`1e3`"), ("2x2x2x2x2x2x2x2x2", "8 axes")]
        {
            assert!(text.parse::<Lengths>().unwrap_err().contains(cause), "{text}");
        }
    }
}
