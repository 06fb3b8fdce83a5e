//! Emits the work in the spectrum: the convolution's product, then the user's function.

use super::stages::{Sink, Source};
use super::{Emitter, Position};
use crate::ir::index::{Condition, Int};
use crate::ir::{Element, Port, Value, NOTHING};
use crate::plan::algorithm::shape::Dim;
use crate::plan::algorithm::stage::Stage;
use crate::problem::Filtering;

impl Emitter<'_> {
    /// Pulls the inputs through `outer`, carries them `through` to their bins, and the result back again.
    pub(super) fn spectrum(
        &mut self,
        through: &[Stage],
        outer: &[Stage],
        at: &Position,
        guard: Condition,
        source: Source,
    ) -> Value {
        let convolution = self.problem.convolution.as_ref();
        let channels = convolution.map_or(1, |convolution| convolution.channels.count);
        let (mut result, mut inputs) = (NOTHING, vec![]);
        let (mut factors, mut arrival) = (vec![], None);
        for channel in 0..channels {
            let from = at.with(Dim::CHANNEL, self.code.indices.constant(channel));
            let value = self.pull(outer, &from, guard, source);
            let Some((bin, value, exists)) = self.push(through, at, value, guard, Sink::Caller) else {
                return NOTHING;
            };
            let (bin, is_frame) = self.ungrouped(&bin);
            let exists =
                [is_frame, self.line_exists].into_iter().fold(exists, |a, b| self.code.indices.and(a, b));
            inputs.push(value);
            match convolution {
                None => result = value,
                Some(convolution) => {
                    let [value, weight] = self.factors(value, convolution, channel, &bin, exists);
                    if convolution.cross_power {
                        factors.push([value, weight]);
                    } else {
                        let product = match convolution.real_spectra {
                            true => self.weigh(value, weight),
                            false => self.code.multiply(value, weight),
                        };
                        result = self.code.add(result, product);
                    }
                }
            }
            arrival = Some((bin, exists));
        }
        if !factors.is_empty() {
            result = self.code.cross_power(factors);
        }
        let (bin, exists) = arrival.expect("there is a channel");
        if self.problem.function.is_some() {
            result = self.call(None, result, &bin, exists);
        }
        if self.problem.has_energies {
            self.add_energy(&inputs, result, &bin);
        }
        let back: Vec<Stage> = through.iter().rev().map(|stage| stage.clone().inverted()).collect();
        self.pull(&back, at, guard, Source::Given(result, guard))
    }

    /// Their product is one input channel's part of the output channel at `bin`.
    fn factors(
        &mut self,
        value: Value,
        convolution: &Filtering,
        column: u64,
        bin: &Position,
        guard: Condition,
    ) -> [Value; 2] {
        let filter = self.number_among(
            |dim| dim == Dim::FILTER || convolution.filters_per_batch && dim != Dim::CHANNEL,
            bin,
        );
        let entry = self.matrix_entry(convolution, bin.get(Dim::CHANNEL), column);
        let strides = convolution
            .spectrum_strides
            .iter()
            .enumerate()
            .map(|(axis, &stride)| (Dim::numbered(axis), stride));
        let within = self.weighted(&strides.collect(), bin);
        let distance = convolution.spectrum_distance as i64;
        let parts = [(within, 1), (entry, distance), (filter, distance * convolution.entries() as i64)];
        let address = self.code.indices.linear(&parts, 0);
        let element = if self.problem.has_real_spectra() { Element::Real } else { Element::Complex };
        let access = self.code.access(Port::Filter, element, address, guard);
        let weight = self.code.load(access);
        let weight = self.code.conjugate_if(convolution.conjugate_filter, weight);
        [self.code.conjugate_if(convolution.conjugate_input, value), weight]
    }

    fn matrix_entry(&mut self, convolution: &Filtering, row: Int, column: u64) -> Int {
        let (size, indices) = (convolution.channels.count, &mut self.code.indices);
        if !convolution.symmetric {
            return indices.linear(&[(row, size as i64)], column as i64);
        }
        // Rows of the upper triangle follow one another; an entry below the diagonal is its transpose.
        let start = |row: u64| row * size - row * (row + 1) / 2;
        let below = indices.linear(&[(row, 1)], start(column) as i64);
        (0..column).fold(below, |otherwise, above| {
            let (is_this, entry) = (indices.equals(row, above), indices.constant(start(above) + column));
            indices.choose(is_this, entry, otherwise)
        })
    }
}
