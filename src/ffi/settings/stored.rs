//! Exactly what the setters stored, valid as a whole or not. A setter that fails changes nothing.

use super::code::{self, at_most};
use crate::error::{ensure, Result};
use crate::problem::{
    check_lengths, packed_strides, round_trip_gain, Callback, Kind, Loop, Measure, Mode, Role, Scalar, Sides,
    SpectrumFunction, Window, MAX_AXES, MAX_CHANNELS,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// From clFFT's setter, which has only a `float`.
    Single(f32),
    Double(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SideSettings {
    pub layout: i32,
    /// There may be more or fewer than there are lengths.
    pub strides: Vec<u64>,
    pub windows: Vec<Window>,
    /// `None` is the plan's precision.
    pub storage: Option<Scalar>,
    pub callback: Option<Callback>,
    pub function: Option<SpectrumFunction>,
    /// Axes, ascending.
    pub centred: Vec<usize>,
    pub tapered: Vec<usize>,
}

/// `clfftxFilter` without its buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct FilterSettings {
    pub lengths: [usize; MAX_AXES],
    pub mode: Mode,
    pub flags: u64,
    pub filter_count: usize,
    pub filter_out_stride: usize,
}

/// `clfftxConvolution` without its buffer; zeros still stand for the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConvolutionSettings {
    pub flags: u64,
    pub spectrum_strides: [u64; MAX_AXES],
    pub spectrum_distance: u64,
    pub filter_count: u64,
    pub filter_out_stride: u64,
    pub channel_count: u64,
    pub channel_strides: Sides<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub precision: i32,
    pub location: i32,
    pub transposed: i32,
    pub lengths: Vec<u64>,
    pub kinds: Vec<Kind>,
    /// The loops inside the batch.
    pub loops: Vec<Loop>,
    pub batch: Loop,
    pub sides: Sides<SideSettings>,
    pub convolution: Option<ConvolutionSettings>,
    pub function: Option<SpectrumFunction>,
    pub filter: Option<FilterSettings>,
    pub measure: Option<Measure>,
    pub options: u64,
    pub has_energies: bool,
    /// Axes or loops came through clfftx.h, so clFFT's rule for in-place strides does not apply.
    pub extended_layout: bool,
    pub(super) forward_scale: Option<Scale>,
    pub(super) backward_scale: Option<Scale>,
    /// The points behind a backward scale that was never set; clFFT's setters leave them alone.
    pub(super) default_points: f64,
}

impl Settings {
    pub fn new(lengths: Vec<u64>) -> Result<Self> {
        check_lengths(&lengths)?;
        let (strides, distance) = packed_strides(&lengths);
        ensure!(
            usize::try_from(distance).is_ok(),
            NOT_IMPLEMENTED,
            "the default distance of {distance} elements is past the limit of a size_t"
        );
        let side = SideSettings {
            layout: code::COMPLEX_INTERLEAVED,
            strides,
            windows: Vec::new(),
            storage: None,
            callback: None,
            function: None,
            centred: Vec::new(),
            tapered: Vec::new(),
        };
        Ok(Self {
            precision: code::SINGLE,
            location: code::INPLACE,
            transposed: code::NOTRANSPOSE,
            kinds: Vec::new(),
            loops: Vec::new(),
            batch: Loop { count: 1, input_stride: distance, output_stride: distance },
            sides: Sides([side.clone(), side]),
            convolution: None,
            function: None,
            filter: None,
            measure: None,
            options: 0,
            has_energies: false,
            extended_layout: false,
            forward_scale: None,
            backward_scale: None,
            default_points: round_trip_gain(&lengths, &[]),
            lengths,
        })
    }

    pub fn is_trigonometric(&self) -> bool {
        self.kinds.iter().any(|&kind| kind != Kind::Dft)
    }

    pub fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some() || self.filter.is_some()
    }

    pub fn has_option(&self, option: u64) -> bool {
        self.options & option != 0
    }

    pub fn set_precision(&mut self, precision: i32) -> Result<()> {
        self.precision = at_most(precision, code::DOUBLE_FAST, "precision")?;
        Ok(())
    }

    pub fn set_location(&mut self, location: i32) -> Result<()> {
        self.location = at_most(location, code::OUTOFPLACE, "result location")?;
        Ok(())
    }

    pub fn set_transposed(&mut self, transposed: i32) -> Result<()> {
        self.transposed = at_most(transposed, code::TRANSPOSED, "transposition")?;
        Ok(())
    }

    pub fn set_layouts(&mut self, input: i32, output: i32) -> Result<()> {
        use code::*;
        at_most(input.max(output), REAL, "layout")?;
        let supported = match (input, output) {
            (COMPLEX_INTERLEAVED | COMPLEX_PLANAR, COMPLEX_INTERLEAVED | COMPLEX_PLANAR)
            | (REAL, HERMITIAN_INTERLEAVED | HERMITIAN_PLANAR)
            | (HERMITIAN_INTERLEAVED | HERMITIAN_PLANAR, REAL) => true,
            (REAL, REAL) => self.is_trigonometric() || self.works_in_spectrum(),
            _ => false,
        };
        ensure!(
            supported,
            NOT_IMPLEMENTED,
            "no transform goes from layout {input} to layout {output}: the pairs are complex to complex, real \
             to Hermitian and Hermitian to real. For real to real, first set the kinds, the filter, the \
             convolution or the spectrum function"
        );
        self.sides[Role::Input].layout = input;
        self.sides[Role::Output].layout = output;
        Ok(())
    }

    pub fn set_rank(&mut self, rank: usize) {
        self.lengths.resize(rank, 0);
        for side in &mut self.sides.0 {
            side.strides.resize(rank, 0);
        }
    }

    pub fn set_lengths(&mut self, lengths: Vec<u64>) -> Result<()> {
        check_lengths(&lengths)?;
        self.lengths = lengths;
        Ok(())
    }

    /// Strides beyond the given ones keep their values.
    pub fn set_strides(&mut self, role: Role, mut strides: Vec<u64>) {
        let stored = &mut self.sides[role].strides;
        strides.extend(stored.iter().skip(strides.len()));
        *stored = strides;
    }

    pub fn set_axes(&mut self, axes: &[Loop]) -> Result<()> {
        self.set_lengths(axes.iter().map(|axis| axis.count).collect())?;
        self.sides[Role::Input].strides = axes.iter().map(|axis| axis.input_stride).collect();
        self.sides[Role::Output].strides = axes.iter().map(|axis| axis.output_stride).collect();
        self.default_points = round_trip_gain(&self.lengths, &[]);
        self.extended_layout = true;
        Ok(())
    }

    /// A stride that was never stored reads as 0.
    pub fn axes(&self) -> Vec<Loop> {
        let stride = |role, axis| self.sides[role].strides.get(axis).copied().unwrap_or(0);
        let describe = |(axis, &count)| Loop {
            count,
            input_stride: stride(Role::Input, axis),
            output_stride: stride(Role::Output, axis),
        };
        self.lengths.iter().enumerate().map(describe).collect()
    }

    pub fn set_loops(&mut self, mut loops: Vec<Loop>) -> Result<()> {
        ensure!(!loops.is_empty(), INVALID_ARG_VALUE, "a plan needs at least one loop");
        ensure!(loops.iter().all(|each| each.count > 0), INVALID_ARG_VALUE, "a loop has length 0");
        self.batch = loops.remove(loops.len() - 1);
        self.loops = loops;
        self.extended_layout = true;
        Ok(())
    }
}

impl ConvolutionSettings {
    pub fn check(&self) -> Result<()> {
        let unknown = self.flags & !(2 * code::FILTERS_PER_BATCH - 1) & !code::REAL_SPECTRA;
        ensure!(unknown == 0, INVALID_ARG_VALUE, "the convolution has the unknown flags {unknown:#x}");
        let channels = self.channel_count;
        ensure!(
            channels <= MAX_CHANNELS,
            INVALID_ARG_VALUE,
            "{channels} channels are above the limit of {MAX_CHANNELS}"
        );
        Ok(())
    }
}
