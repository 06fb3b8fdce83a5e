//! A convolution as a caller asks for it.

use super::role::Sides;

/// A product with stored spectra, between a forward and a backward transform.
///
/// The convolution is circular. For a linear one, choose lengths of at least data + filter - 1, and put
/// [windows](crate::Transform::windows) around the data.
///
/// [`Plan::set_spectra`](crate::Plan::set_spectra) or [`upload_spectra`](crate::Plan::upload_spectra) supplies
/// the filters, as unscaled forward transforms of the plan's lengths and precision. They are interleaved complex,
/// with N/2 + 1 bins in a row for real data, and real for cosine and sine kinds. They follow each other by
/// transform (with [`filters_per_batch`](Self::filters_per_batch)), then by filter, then by matrix entry, row by
/// row. They must not overlap the output.
///
/// ```
/// use clfftx::{Complex, Convolution, Plan, Precision::Single, Transform};
///
/// let mut delay = [Complex::<f32>::ZERO; 3];
/// Plan::new(&Transform::real_to_complex(Single, &[4]))?.forward(&[0f32, 1.0, 0.0, 0.0], &mut delay)?;
///
/// let mut plan = Plan::new(&Transform::real(Single, &[4]).convolution(Convolution::new()))?;
/// plan.upload_spectra(&delay)?;
/// let mut data = [1f32, 2.0, 3.0, 4.0];
/// plan.forward_in_place(&mut data)?;
/// assert_eq!(data.map(f32::round), [4.0, 1.0, 2.0, 3.0]);
/// # Ok::<(), clfftx::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Convolution {
    pub(super) conjugate_input: bool,
    pub(super) conjugate_filter: bool,
    pub(super) cross_power: bool,
    pub(super) symmetric: bool,
    pub(super) real_spectra: bool,
    pub(super) filters_per_batch: bool,
    pub(super) spectrum_strides: Option<Vec<u64>>,
    pub(super) spectrum_distance: Option<u64>,
    pub(super) filters: Option<u64>,
    pub(super) filter_stride: Option<u64>,
    pub(super) channels: Option<u64>,
    pub(super) channel_strides: Option<Sides<u64>>,
}

impl Convolution {
    /// One packed filter, for every transform of the batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Correlates, as `conj(input) * filter`.
    pub fn conjugate_input(self, conjugate_input: bool) -> Self {
        Self { conjugate_input, ..self }
    }

    /// Correlates, as `input * conj(filter)`.
    pub fn conjugate_filter(self, conjugate_filter: bool) -> Self {
        Self { conjugate_filter, ..self }
    }

    /// Divides each product by its magnitude, as phase correlation does. 0 stays 0.
    pub fn cross_power(self, cross_power: bool) -> Self {
        Self { cross_power, ..self }
    }

    /// The spectra hold one real weight for each bin.
    pub fn real_spectra(self, real_spectra: bool) -> Self {
        Self { real_spectra, ..self }
    }

    /// Makes `count` outputs of each input, each with a filter of its own.
    pub fn filters(self, count: usize) -> Self {
        Self { filters: Some(count as u64), ..self }
    }

    /// The output's elements from one filter's result to the next. By default they are packed.
    pub fn filter_stride(self, stride: isize) -> Self {
        Self { filter_stride: Some(stride as u64), ..self }
    }

    /// Gives each transform of the loops and the batch its own filters.
    pub fn filters_per_batch(self, filters_per_batch: bool) -> Self {
        Self { filters_per_batch, ..self }
    }

    /// Makes each filter a matrix across up to 8 channels. Output channel r is the sum over c of entry (r, c)
    /// times input channel c.
    pub fn channels(self, count: usize) -> Self {
        Self { channels: Some(count as u64), ..self }
    }

    /// The elements from one channel to the next, on each side. By default they are packed.
    pub fn channel_strides(self, input: isize, output: isize) -> Self {
        Self { channel_strides: Some(Sides([input as u64, output as u64])), ..self }
    }

    /// The matrix is symmetric, and only its upper triangle is stored.
    pub fn symmetric(self, symmetric: bool) -> Self {
        Self { symmetric, ..self }
    }

    /// The strides of a spectrum, in bins, one for each axis. By default it is packed.
    pub fn spectrum_strides(self, strides: &[isize]) -> Self {
        Self { spectrum_strides: Some(strides.iter().map(|&stride| stride as u64).collect()), ..self }
    }

    /// The bins from one spectrum to the next. By default they are packed.
    pub fn spectrum_distance(self, distance: isize) -> Self {
        Self { spectrum_distance: Some(distance as u64), ..self }
    }
}
