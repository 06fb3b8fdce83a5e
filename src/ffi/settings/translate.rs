//! From settings to a `Transform`, by the rules that only clFFT has.

use super::code;
use super::stored::{ConvolutionSettings, FilterSettings, Settings};
use crate::error::{ensure, failure, Result};
use crate::problem::{
    check_lengths, Convolution, Direction, Domain, ElementFunction, Filter, Kind, Loop, Precision, Role,
    Sides, Transform, Window,
};

impl Settings {
    /// What is wrong in any interface is left for the plan to find.
    pub fn transform(&self) -> Result<Transform> {
        check_lengths(&self.lengths)?;
        code::precision(self.precision)?;
        let Self { location, transposed, .. } = *self;
        for (value, what) in [(location, "result location"), (transposed, "transposition")] {
            ensure!(value > 0, INVALID_ARG_VALUE, "{value} is not a {what}");
        }
        if location == code::INPLACE {
            self.check_in_place()?;
        }
        let transform = self.unchecked_transform();
        Ok(match transposed {
            code::TRANSPOSED => transform.strides(Role::Output, &self.transposed_strides()?),
            _ => transform,
        })
    }

    pub fn unchecked_transform(&self) -> Transform {
        let precision = code::precision(self.precision).unwrap_or(Precision::Single);
        let lengths: Vec<usize> = self.lengths.iter().map(|&length| length as usize).collect();
        // Going through `isize` extends the sign of a 32-bit `size_t`.
        let signed_loop =
            |own: &Loop| Loop::new(own.count as usize, own.input_stride as isize, own.output_stride as isize);
        let mut transform = Transform::new(self.domain(), precision, &lengths)
            .kinds(&self.kinds)
            .loops(&self.loops.iter().map(signed_loop).collect::<Vec<_>>())
            .orthonormal(self.has_option(code::ORTHONORMAL))
            .whole_spectrum(self.has_option(code::WHOLE_SPECTRUM))
            .energies(self.has_energies)
            .sum_batch(self.has_option(code::SUM_BATCH))
            // A batch of 0 runs one transform.
            .batch(self.batch.count.max(1) as usize)
            .in_place(self.location == code::INPLACE)
            .scale(Direction::Forward, self.forward_scale())
            .scale(Direction::Backward, self.backward_scale());
        for role in Role::BOTH {
            let side = &self.sides[role];
            let window = |&window: &Window| match window {
                Window { start: 0, count: 0, tail: 0 } => Window::WHOLE,
                // Out of range, and it must stay so.
                Window::WHOLE => Window { tail: 0, ..window },
                _ => window,
            };
            transform = transform
                .planar(role, self.planes(role) == 2)
                .strides(role, &signed(&side.strides, lengths.len()))
                .distance(role, self.batch.stride(role) as isize)
                .centred(role, &side.centred)
                .tapered(role, &side.tapered)
                .windows(role, &side.windows.iter().map(window).collect::<Vec<_>>());
            if let Some(scalar) = side.storage {
                transform = transform.storage(role, scalar);
            }
            if let Some(callback) = &side.callback {
                transform = transform.callback(role, callback.clone());
            }
            if let Some(function) = &side.function {
                transform = transform.element_function(role, ElementFunction(function.clone()));
            }
        }
        transform = self.measure.into_iter().fold(transform, Transform::measure);
        transform =
            self.filter.iter().map(|filter| filter.typed(lengths.len())).fold(transform, Transform::filter);
        if let Some(convolution) = &self.convolution {
            transform = transform.convolution(convolution.typed(lengths.len()));
        }
        self.function.iter().cloned().fold(transform, Transform::spectrum_function)
    }

    /// The buffers of one side.
    #[inline(always)]
    pub fn planes(&self, role: Role) -> usize {
        let is_planar = matches!(self.sides[role].layout, code::COMPLEX_PLANAR | code::HERMITIAN_PLANAR);
        1 + usize::from(
            is_planar && self.domain() != Domain::Real && (role == Role::Input || self.measure.is_none()),
        )
    }

    /// Real transforms and work in the spectrum ignore the direction argument.
    #[inline(always)]
    pub fn direction(&self, given: i32) -> Result<Direction> {
        match (self.domain(), given) {
            _ if self.works_in_spectrum() => Ok(Direction::Forward),
            (Domain::RealToHermitian, _) => Ok(Direction::Forward),
            (Domain::HermitianToReal, _) => Ok(Direction::Backward),
            (_, code::FORWARD) => Ok(Direction::Forward),
            (_, code::BACKWARD) => Ok(Direction::Backward),
            _ => Err(failure!(
                INVALID_ARG_VALUE,
                "the direction {given} is neither CLFFT_FORWARD nor CLFFT_BACKWARD"
            )),
        }
    }

    #[inline(always)]
    pub fn domain(&self) -> Domain {
        match self.sides.0.each_ref().map(|side| side.layout == code::REAL) {
            _ if self.is_trigonometric() && !self.kinds.contains(&Kind::Dft) => Domain::Real,
            [false, false] => Domain::Complex,
            [true, false] if !self.works_in_spectrum() => Domain::RealToHermitian,
            [false, true] if !self.works_in_spectrum() => Domain::HermitianToReal,
            _ => Domain::Real,
        }
    }

    /// Replaces the strides and distances, and nothing else.
    pub fn pack(&mut self) -> Result<()> {
        let packed = self.unchecked_transform().packed_layout()?;
        let distance =
            packed.distances.0.into_iter().chain([packed.filters.output_stride]).max().unwrap_or(0);
        ensure!(
            isize::try_from(distance).is_ok(),
            NOT_IMPLEMENTED,
            "the packed distance of {distance} elements is past the limit of a size_t, where it reads as negative"
        );
        for (side, strides) in self.sides.0.iter_mut().zip(packed.axes.0) {
            side.strides = strides;
        }
        self.loops = packed.loops;
        [self.batch.input_stride, self.batch.output_stride] = packed.distances.0;
        if let Some(convolution) = &mut self.convolution {
            convolution.channel_strides = Sides(Role::BOTH.map(|role| packed.channels.stride(role)));
            convolution.filter_out_stride = packed.filters.output_stride;
        }
        if let Some(filter) = &mut self.filter {
            filter.filter_out_stride = packed.filters.output_stride as usize;
        }
        Ok(())
    }

    fn check_in_place(&self) -> Result<()> {
        let is_complex = self.domain() == Domain::Complex;
        if self.planes(Role::Input) != self.planes(Role::Output) {
            ensure!(is_complex, INVALID_PLAN, "Hermitian planar data cannot be in place");
            ensure!(
                self.measure.is_none(),
                INVALID_ARG_VALUE,
                "a measure is one plane of reals, so planar input cannot be in place"
            );
            return Err(failure!(
                INVALID_ARG_VALUE,
                "an in-place plan cannot be interleaved on one side only"
            ));
        }
        let is_extended = self.extended_layout
            || self.works_in_spectrum()
            || self.measure.is_some()
            || self.has_option(code::SUM_BATCH)
            || self.sides.0.iter().any(|side| side.storage.is_some() || !side.windows.is_empty());
        if !is_complex || is_extended {
            return Ok(());
        }
        let Loop { count, input_stride, output_stride } = self.batch;
        ensure!(
            count <= 1 || input_stride == output_stride,
            INVALID_PLAN,
            "an in-place complex plan needs equal distances, not {input_stride} and {output_stride}"
        );
        let strides = self.sides[Role::Input].strides.iter().zip(&self.sides[Role::Output].strides);
        for (axis, (&length, (input, output))) in self.lengths.iter().zip(strides).enumerate() {
            ensure!(
                length == 1 || input == output,
                INVALID_PLAN,
                "an in-place complex plan needs equal strides, but axis {axis} has {input} and {output}"
            );
        }
        Ok(())
    }

    /// Element (kx, ky) lands at kx·Y + ky. clFFT defines that only for packed output strides.
    fn transposed_strides(&self) -> Result<[isize; 2]> {
        let output = &self.sides[Role::Output];
        let is_plain =
            self.domain() == Domain::Complex && !self.works_in_spectrum() && output.windows.is_empty();
        let advice = "output strides can state any other order without CLFFT_TRANSPOSED";
        let (&[x, y], true) = (&self.lengths[..], is_plain) else {
            return Err(failure!(
                TRANSPOSED_NOT_IMPLEMENTED,
                "transposed results are for 2D complex transforms with no output window or work in the spectrum; \
                 {advice}"
            ));
        };
        let has_stride =
            |axis: usize, stride| self.lengths[axis] == 1 || output.strides.get(axis) == Some(&stride);
        ensure!(
            has_stride(0, 1) && has_stride(1, x),
            TRANSPOSED_NOT_IMPLEMENTED,
            "transposed results need the packed output strides (1, {x}); {advice}"
        );
        Ok([y as isize, 1])
    }
}

impl ConvolutionSettings {
    /// Here a zero stands for the default, except in the strides of filters and channels.
    fn typed(&self, rank: usize) -> Convolution {
        let has = |flag| self.flags & flag != 0;
        let mut convolution = Convolution::new()
            .conjugate_input(has(code::CONJUGATE_INPUT))
            .conjugate_filter(has(code::CONJUGATE_FILTER))
            .cross_power(has(code::CROSS_POWER))
            .real_spectra(has(code::REAL_SPECTRA))
            .symmetric(has(code::SYMMETRIC))
            .filters_per_batch(has(code::FILTERS_PER_BATCH))
            .filters(self.filter_count.max(1) as usize)
            .filter_stride(self.filter_out_stride as isize)
            .channels(self.channel_count.max(1) as usize)
            .channel_strides(
                self.channel_strides[Role::Input] as isize,
                self.channel_strides[Role::Output] as isize,
            );
        let strides = signed(&self.spectrum_strides, rank);
        if strides.iter().any(|&stride| stride != 0) {
            convolution = convolution.spectrum_strides(&strides);
        }
        match self.spectrum_distance {
            0 => convolution,
            distance => convolution.spectrum_distance(distance as isize),
        }
    }
}

impl FilterSettings {
    fn typed(&self, rank: usize) -> Filter {
        // A length beyond the plan's rank is a mistake, which the filter then names.
        let given = self.lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1);
        Filter::new(&self.lengths[..given.max(rank)], self.mode)
            .correlate(self.flags & code::CORRELATE != 0)
            .filters_per_batch(self.flags & code::FILTERS_PER_BATCH != 0)
            .filters(self.filter_count.max(1))
            .filter_stride(self.filter_out_stride as isize)
    }
}

/// Strides beyond the plan's rank are stored and unused.
fn signed(strides: &[u64], rank: usize) -> Vec<isize> {
    strides.iter().take(rank).map(|&stride| stride as isize).collect()
}
