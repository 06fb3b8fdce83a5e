//! A batch whose outputs are added where they fall on one another.

use super::checked::{Problem, Summation};
use super::measure::Measure;
use super::terms::Loop;
use crate::error::{ensure, failure, Result};

/// Frames are first summed in groups of about this size, which fit the local memory of most devices.
const GROUP_BYTES: u64 = 32 << 10;

impl Summation {
    /// `None` if the frames do not overlap along an axis. They are then an ordinary batch, which may be refused
    /// for colliding in another way.
    pub(super) fn of(problem: &Problem, batch: Loop, is_reversed: bool) -> Result<Option<Self>> {
        let Loop { count: frames, output_stride: distance, .. } = batch;
        let hop_along = |axis: usize| {
            let output = problem.axes[axis].output;
            let hop = distance.checked_div(output.stride)?;
            (hop * output.stride == distance && hop < output.window.stored()).then_some((hop, axis))
        };
        let found =
            if distance == 0 { Some((0, 0)) } else { (0..problem.axes.len()).filter_map(hop_along).min() };
        let Some((hop, axis)) = found.filter(|_| frames > 1) else { return Ok(None) };
        if is_reversed || hop > 0 && problem.output.reversed.contains(&axis) {
            return Err(failure!(
                NOT_IMPLEMENTED,
                "frames that overlap need a positive output distance, and a positive stride along their axis"
            ));
        }
        ensure!(
            !matches!(problem.measure, Some(Measure::Decibels { .. })) || problem.output.function.is_none(),
            NOT_IMPLEMENTED,
            "an element function precedes the sum and decibels follow it, so the function cannot see decibels; \
             ask for the power"
        );
        let scalars = if problem.halved_axis.is_some() || problem.is_trigonometric() { 1 } else { 2 };
        let lengths = problem.axes.iter().map(|axis| axis.length);
        let bytes = lengths.fold(scalars * problem.precision.bytes(), u64::saturating_mul);
        let group = (1 << (GROUP_BYTES / bytes).clamp(1, Self::MOST_TERMS).ilog2()).min(frames);
        Ok(Some(Self { frames, axis, hop, group }))
    }
}
