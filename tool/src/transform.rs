//! A transform as the command line states it, and the plan that performs it.

use std::ffi::{CStr, CString};
use std::fmt;
use std::str::FromStr;

use anyhow::{ensure, Result};
use clap::{Args, Parser, ValueEnum};

use crate::library::{End, Library, Plan};
use crate::opencl::{Buffer, Queue};
use crate::side::Side;
use crate::stages::{Mode, Stages, FLOOR_DECIBELS};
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

impl fmt::Display for Lengths {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(usize::to_string).collect::<Vec<_>>().join("x"))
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
    /// A cosine or sine kind for the last of several axes, whose others keep the DFT
    #[arg(long, value_name = "KIND")]
    pub last_kind: Option<Kind>,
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
    /// Store the data in this type; an integer type applies to the real sides, or else to the input
    #[arg(long, value_name = "TYPE")]
    pub storage: Option<Scalar>,
    /// Convolve in one call: forward, multiply by a spectrum, backward. Real data with --kind r2c
    #[arg(long)]
    pub convolve: bool,
    /// Also sum the energy of each transform's bins, as particle-mesh Ewald does
    #[arg(long, requires = "convolve", conflicts_with_all = ["taper", "element_function"])]
    pub energy: bool,
    /// Filter with so many taps, such as 1025 or 65x65. Real data with --kind r2c
    #[arg(long, value_name = "SIZE", conflicts_with_all = ["convolve", "backward"])]
    pub taps: Option<Lengths>,
    /// The part of the filtered signal to keep [default: same]
    #[arg(long, requires = "taps")]
    pub mode: Option<Mode>,
    #[command(flatten)]
    pub stages: Stages,
    #[arg(skip)]
    pub extra: Option<Extra>,
}

impl Transform {
    /// For arguments that are known to be right.
    pub fn parse(arguments: &str) -> Self {
        #[derive(Parser)]
        #[command(no_binary_name = true)]
        struct Arguments {
            #[command(flatten)]
            transform: Transform,
        }
        Arguments::parse_from(arguments.split(' ')).transform
    }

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

    pub fn kind_of(&self, axis: usize) -> Kind {
        self.last_kind.filter(|_| axis + 1 == self.lengths().len()).unwrap_or(self.kind)
    }

    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or(Mode::Same)
    }

    pub fn is_backward(&self) -> bool {
        self.backward || self.kind == Kind::C2r
    }

    pub fn filters(&self) -> bool {
        self.convolve || self.taps.is_some()
    }

    pub fn is_halved(&self) -> bool {
        matches!(self.kind, Kind::R2c | Kind::C2r) && !self.stages.whole
    }

    /// The side that is tapered and cut into frames.
    pub fn signal_end(&self) -> End {
        [End::Input, End::Output][usize::from(self.is_backward())]
    }

    pub fn centred_axes(&self) -> std::ops::Range<usize> {
        usize::from(self.is_halved())..if self.stages.centre { self.lengths().len() } else { 0 }
    }

    /// The hop between the frames of one side, if they overlap.
    pub fn hop(&self, end: End) -> Option<usize> {
        let of_sum = (self.stages.sum && end == End::Output).then_some(0);
        of_sum.or(self.stages.hop.filter(|_| end == self.signal_end()))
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
        ensure!(!(self.filters() && self.kind == Kind::C2r), "to convolve real data, use --kind r2c");
        let (rank, taps) = (self.lengths().len(), self.taps.as_ref().map_or(self.lengths(), |taps| &taps.0));
        let is_too_short = |axis| self.kind_of(axis) == Kind::Dct1 && self.lengths()[axis] == 1;
        ensure!(!(0..rank).any(is_too_short), "dct1 needs lengths of 2 or more");
        let is_mixed =
            |last: Kind| last.trigonometric_code().is_some() && self.kind.trigonometric_code().is_none();
        ensure!(
            self.last_kind.is_none_or(|last| rank > 1 && is_mixed(last)),
            "--last-kind takes a cosine or sine kind, after axes with the DFT"
        );
        ensure!(
            taps.len() == rank && taps.iter().fold(1, multiply) <= MAX_POINTS,
            "--taps needs a count for each axis, and at most 2^48 in all"
        );
        ensure!(
            self.stages.hop.is_none_or(|hop| rank == 1 && (1..=self.lengths()[0]).contains(&hop)),
            "--hop is for one axis, and from 1 to its length"
        );
        ensure!(
            !self.stages.centre || !self.centred_axes().is_empty() && !self.filters(),
            "--centre needs a spectrum with an axis that is not halved; see --whole"
        );
        let sides = [End::Input, End::Output].map(|end| Side::of(self, end));
        ensure!(!self.planar || sides.iter().any(|side| side.complex), "--planar needs complex data");
        Ok(())
    }

    pub fn allocate_energies(&self, queue: &Queue) -> Result<Option<Buffer>> {
        self.energy.then(|| queue.allocate(self.batch * self.precision().bytes())).transpose()
    }

    /// A baked plan. A convolution needs its spectrum as the `filter`, and a filter its taps.
    pub fn plan<'a>(
        &self,
        library: &'a Library,
        queue: &'a Queue,
        filter: Option<&Buffer>,
        energies: Option<&Buffer>,
    ) -> Result<Plan<'a>> {
        let plan = self.unbaked(library, queue, filter, energies)?;
        plan.bake().map(|()| plan)
    }

    /// A plan that is never run, so that what its buffers hold does not matter.
    pub fn unbaked_example<'a>(&self, library: &'a Library, queue: &'a Queue) -> Result<Plan<'a>> {
        let filter = self.filters().then(|| queue.allocate(Side::of_filter(self).plane_bytes(1)));
        self.unbaked(library, queue, filter.transpose()?.as_ref(), self.allocate_energies(queue)?.as_ref())
    }

    fn unbaked<'a>(
        &self,
        library: &'a Library,
        queue: &'a Queue,
        filter: Option<&Buffer>,
        energies: Option<&Buffer>,
    ) -> Result<Plan<'a>> {
        let (input, output) = (Side::of(self, End::Input), Side::of(self, End::Output));
        let plan = Plan::new(library, queue, self.lengths(), [&input.view().0, &output.strides])?;
        plan.set_batch(self.batch, [input.distance, output.distance])?;
        let kinds =
            (0..self.lengths().len()).map(|axis| self.kind_of(axis).trigonometric_code().unwrap_or(0));
        if kinds.clone().any(|code| code > 0) {
            plan.set_kinds(&kinds.collect::<Vec<_>>())?;
        }
        for (end, side) in [(End::Input, &input), (End::Output, &output)] {
            if side.scalar != self.precision() {
                plan.set_storage(end, side.scalar as i32)?;
            }
        }
        match (filter, &self.taps) {
            (Some(taps), Some(counts)) => plan.set_filter(taps, &counts.0, self.mode() as i32)?,
            (Some(spectrum), None) => plan.set_convolution(spectrum)?,
            (None, _) => {}
        }
        energies.into_iter().try_for_each(|buffer| plan.set_energies(buffer))?;
        self.set_stages(&plan, queue)?;
        match self.extra {
            Some(Extra::ZeroPadding) => plan.set_windows(End::Input, &input.shape)?,
            Some(Extra::Callbacks) => {
                plan.set_callback(End::Input, c"pre", PRE_CALLBACK)?;
                plan.set_callback(End::Output, c"post", POST_CALLBACK)?;
            }
            Some(Extra::SpectrumFunction) => plan.set_function(None, c"weigh", SPECTRUM_FUNCTION)?,
            Some(Extra::Strides) | None => {}
        }
        // Last, since real to real is a valid pair of layouts only with kinds or work in the spectrum.
        plan.set_format(self.double, [input.layout, output.layout], self.in_place)?;
        Ok(plan)
    }

    fn set_stages(&self, plan: &Plan, queue: &Queue) -> Result<()> {
        let (stages, signal) = (&self.stages, self.signal_end());
        if let options @ 1.. = stages.options(self.hop(End::Output).is_some()) {
            plan.set_options(options)?;
        }
        if stages.centre {
            let spectrum = if signal == End::Input { End::Output } else { End::Input };
            plan.set_centring(spectrum, self.centred_axes().map(|axis| 1 << axis).sum())?;
        }
        if stages.taper {
            let upload = |&length: &usize| {
                queue.upload(&self.precision().encode(&clfftx::Taper::Hann.periodic(length)))
            };
            plan.set_tapers(signal, &self.lengths().iter().map(upload).collect::<Result<Vec<_>>>()?)?;
        }
        if stages.element_function {
            let parts = if Side::of(self, End::Input).complex { "2" } else { "" };
            let own = format!("{:?}{parts}", self.precision()).to_lowercase();
            let source = format!("{own} map({own} x, const long *index, long transform) {{ return index[0] & 1 ? x : 2 * x; }}");
            plan.set_function(Some(End::Input), c"map", &CString::new(source)?)?;
        }
        stages.measure.map_or(Ok(()), |measure| plan.set_measure(measure as i32, FLOOR_DECIBELS))
    }
}

/// The arguments that state this transform.
impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let options = [
            (self.kind != Kind::C2c).then(|| format!(" --kind {:?}", self.kind)),
            self.last_kind.map(|kind| format!(" --last-kind {kind:?}")),
            self.double.then(|| " --double".into()),
            (self.batch != 1).then(|| format!(" --batch {}", self.batch)),
            self.backward.then(|| " --backward".into()),
            self.in_place.then(|| " --in-place".into()),
            self.planar.then(|| " --planar".into()),
            self.storage.map(|scalar| format!(" --storage {scalar:?}")),
            self.convolve.then(|| " --convolve".into()),
            self.energy.then(|| " --energy".into()),
            self.taps.as_ref().map(|taps| format!(" --taps {taps}")),
            self.mode.map(|mode| format!(" --mode {mode:?}")),
            Some(self.stages.to_string()),
        ];
        let options: String = options.into_iter().flatten().collect();
        formatter.pad(&(self.size.to_string() + &options.to_lowercase()))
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
