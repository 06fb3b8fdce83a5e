//! The stages around a transform, as the command line states them.

use std::fmt;

use clap::{Args, ValueEnum};

/// What silence is stored as.
pub const FLOOR_DECIBELS: f64 = -100.0;

/// The numbers are those of `clfftxMeasure`.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Measure {
    Magnitude = 1,
    Power,
    Decibels,
}

/// In the order of `clfftxMode`.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Mode {
    Full,
    Same,
    Valid,
}

#[derive(Args, Clone, Debug, Default)]
pub struct Stages {
    /// Read the input's first axis backwards, by a negative stride
    #[arg(long, conflicts_with_all = ["in_place", "hop"])]
    pub reverse: bool,
    /// Orthonormal scales and kinds
    #[arg(long)]
    pub ortho: bool,
    /// Keep all bins of real data
    #[arg(long)]
    pub whole: bool,
    /// Put the zero frequency in the centre of each axis that is not halved
    #[arg(long)]
    pub centre: bool,
    /// Multiply the signal by a Hann taper along each axis
    #[arg(long)]
    pub taper: bool,
    /// The batch's frames start so many samples apart; going backward they are overlap-added
    #[arg(long, value_name = "SAMPLES", conflicts_with = "in_place")]
    pub hop: Option<usize>,
    /// Store a real number for each result
    #[arg(long)]
    pub measure: Option<Measure>,
    /// Add up the batch's results
    #[arg(long, conflicts_with = "in_place")]
    pub sum: bool,
    /// Run a cheap element function on the input
    #[arg(long)]
    pub element_function: bool,
}

impl Stages {
    /// For `clfftxSetPlanOptions`.
    pub fn options(&self, sums: bool) -> usize {
        usize::from(self.ortho) | usize::from(self.whole) << 1 | usize::from(sums) << 2
    }
}

impl Mode {
    /// The values that it keeps of a linear convolution.
    pub fn count(self, length: usize, taps: usize) -> usize {
        match self {
            Self::Full => length + taps - 1,
            Self::Same => length,
            Self::Valid => length.abs_diff(taps) + 1,
        }
    }
}

/// The arguments that state them.
impl fmt::Display for Stages {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let options = [
            self.reverse.then(|| " --reverse".into()),
            self.ortho.then(|| " --ortho".into()),
            self.whole.then(|| " --whole".into()),
            self.centre.then(|| " --centre".into()),
            self.taper.then(|| " --taper".into()),
            self.hop.map(|hop| format!(" --hop {hop}")),
            self.measure.map(|measure| format!(" --measure {measure:?}")),
            self.sum.then(|| " --sum".into()),
            self.element_function.then(|| " --element-function".into()),
        ];
        options.into_iter().flatten().try_for_each(|option: String| formatter.write_str(&option))
    }
}
