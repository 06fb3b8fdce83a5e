//! Exactly what the setters stored, valid as a whole or not. A setter that fails changes nothing.
#![forbid(unsafe_code)]

mod scale;
#[cfg(test)]
mod tests;

use std::ops::{Index, IndexMut};

use crate::error::{ensure, Result};
use crate::problem::{Callback, Kind, Loop, Scalar, SpectrumFunction, UserCode, Window};

pub use scale::Scale;

pub const MAX_AXES: usize = 8;
pub const MAX_LOOPS: usize = 8;
pub const MAX_CHANNELS: u64 = 8;
pub const MAX_BUFFERS: usize = 8;
pub const MAX_LENGTH: u64 = 1 << 40;
pub const MAX_NAME_BYTES: usize = 255;
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The values of the C enums. They are stored as integers, since setters accept some that have no name.
pub mod code {
    pub const SINGLE: i32 = 1;
    pub const DOUBLE: i32 = 2;
    pub const SINGLE_FAST: i32 = 3;
    pub const DOUBLE_FAST: i32 = 4;
    pub const COMPLEX_INTERLEAVED: i32 = 1;
    pub const COMPLEX_PLANAR: i32 = 2;
    pub const HERMITIAN_INTERLEAVED: i32 = 3;
    pub const HERMITIAN_PLANAR: i32 = 4;
    pub const REAL: i32 = 5;
    pub const FORWARD: i32 = -1;
    pub const BACKWARD: i32 = 1;
    pub const INPLACE: i32 = 1;
    pub const OUTOFPLACE: i32 = 2;
    pub const NOTRANSPOSE: i32 = 1;
    pub const TRANSPOSED: i32 = 2;
    pub const CONJUGATE_INPUT: u64 = 0x1;
    pub const CONJUGATE_FILTER: u64 = 0x2;
    pub const CROSS_POWER: u64 = 0x4;
    pub const SYMMETRIC: u64 = 0x8;
    pub const FILTERS_PER_BATCH: u64 = 0x10;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Input, Self::Output];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }

    pub fn pick<T>(self, input: T, output: T) -> T {
        match self {
            Self::Input => input,
            Self::Output => output,
        }
    }
}

/// One value for the input and one for the output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sides<T>(pub [T; 2]);

impl<T> Index<Role> for Sides<T> {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        &self.0[role as usize]
    }
}

impl<T> IndexMut<Role> for Sides<T> {
    fn index_mut(&mut self, role: Role) -> &mut T {
        &mut self.0[role as usize]
    }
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
    /// Axes or loops came through clfftx.h, so clFFT's rule for in-place strides does not apply.
    pub extended_layout: bool,
    forward_scale: Scale,
    backward_scale: Option<Scale>,
    /// The points behind a backward scale that was never set; clFFT's setters leave them alone.
    default_points: f64,
}

impl Settings {
    pub fn new(lengths: Vec<u64>) -> Result<Self> {
        check_lengths(&lengths)?;
        let (strides, distance) = packed_strides(&lengths);
        let side = SideSettings {
            layout: code::COMPLEX_INTERLEAVED,
            strides,
            windows: Vec::new(),
            storage: None,
            callback: None,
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
            extended_layout: false,
            forward_scale: Scale::Double(1.0),
            backward_scale: None,
            default_points: scale::points(&lengths, &[]),
            lengths,
        })
    }

    pub fn is_trigonometric(&self) -> bool {
        self.kinds.iter().any(|&kind| kind != Kind::Dft)
    }

    pub fn works_in_spectrum(&self) -> bool {
        self.convolution.is_some() || self.function.is_some()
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
             to Hermitian, Hermitian to real and, once kinds or work in the spectrum are set, real to real"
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
        self.default_points = scale::points(&self.lengths, &[]);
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
        let unknown = self.flags & !(2 * code::FILTERS_PER_BATCH - 1);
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

/// The name is pasted into kernels, so it must be an identifier and nothing more.
pub fn user_code(name: &[u8], source: &[u8]) -> Result<UserCode> {
    let is_identifier = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let name = String::from_utf8_lossy(name).into_owned();
    ensure!(is_identifier, INVALID_ARG_VALUE, "the function's name {name:?} is not an identifier");
    Ok(UserCode { name, source: String::from_utf8_lossy(source).into_owned() })
}

/// The strides of a dense array and its size, saturated.
pub fn packed_strides(extents: &[u64]) -> (Vec<u64>, u64) {
    let mut size = 1u64;
    let advance = |&extent: &u64| {
        let stride = size;
        size = size.saturating_mul(extent);
        stride
    };
    (extents.iter().map(advance).collect(), size)
}

pub fn check_lengths(lengths: &[u64]) -> Result<()> {
    ensure!(!lengths.is_empty(), INVALID_ARG_VALUE, "a plan needs at least one axis");
    for (axis, &length) in lengths.iter().enumerate() {
        ensure!(length > 0, INVALID_ARG_VALUE, "axis {axis} has length 0");
        ensure!(
            length <= MAX_LENGTH,
            NOT_IMPLEMENTED,
            "axis {axis} has length {length}, above the limit of 2^{}",
            MAX_LENGTH.ilog2()
        );
    }
    Ok(())
}

/// clFFT's setters check an enum only from above; baking checks the rest.
fn at_most(value: i32, last: i32, what: &str) -> Result<i32> {
    ensure!(value <= last, INVALID_ARG_VALUE, "{value} is not a {what}");
    Ok(value)
}
