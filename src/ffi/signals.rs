//! The calls of clfftx.h for whole signal jobs: options, centring, tapers, measures, filters, and the helpers.

use super::extensions::{encode, read_list, read_struct, role, write_struct, write_values};
use super::pointers::{In, Out};
use super::properties::{get, get_pair, set};
use super::registry;
use super::settings::code::{self, decode};
use super::settings::FilterSettings;
use super::types::clfftxFilter;
use crate::api;
use crate::error::{ensure, failure, Result};
use crate::plan::algorithm::shape::Field;
use crate::problem::{Domain, Measure, Mode, Precision, Slot, Taper, MAX_AXES};
use crate::runtime::cl::Handle;
use crate::runtime::Attachment;

/// The largest beta for which a Kaiser taper's Bessel function stays finite.
const LARGEST_BETA: f64 = 700.0;

/// In the order of the C enums.
pub const MODES: [Mode; 3] = [Mode::Full, Mode::Same, Mode::Valid];

pub fn measures(floor: f64) -> [Option<Measure>; 4] {
    [None, Some(Measure::Magnitude), Some(Measure::Power), Some(Measure::Decibels { floor })]
}

pub fn shapes(parameter: f64) -> [Taper; 7] {
    use Taper::*;
    [Hann, Hamming, Blackman, BlackmanHarris, Sine, Kaiser(parameter), Tukey(parameter)]
}

pub fn set_options(handle: usize, options: u64) -> Result<()> {
    set(handle, |settings| {
        let unknown = options & !(code::ORTHONORMAL | code::WHOLE_SPECTRUM | code::SUM_BATCH);
        ensure!(unknown == 0, INVALID_ARG_VALUE, "the options {unknown:#x} are unknown");
        settings.options = options;
        Ok(())
    })
}

pub fn options(handle: usize, result: Out<usize>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.options as usize))
}

pub fn set_centring(handle: usize, side: i32, axes: usize) -> Result<()> {
    set(handle, |settings| {
        ensure!(
            axes >> MAX_AXES == 0,
            INVALID_ARG_VALUE,
            "{axes:#x} has bits beyond those of {MAX_AXES} axes"
        );
        settings.sides[role(side)?].centred = (0..MAX_AXES).filter(|axis| axes >> axis & 1 == 1).collect();
        Ok(())
    })
}

pub fn centring(handle: usize, side: i32, result: Out<usize>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.sides[role(side)?].centred.iter().map(|axis| 1 << axis).sum()))
}

pub fn set_tapers(handle: usize, side: i32, count: usize, weights: In<Handle>) -> Result<()> {
    registry::with(handle, |plan| {
        let (role, buffers) = (role(side)?, read_list(&weights, count, MAX_AXES, "the array of tapers")?);
        let axes: Vec<usize> = (0..count).filter(|&axis| buffers[axis] != Handle::NULL).collect();
        let retain = |&axis: &usize| Ok((Slot::Taper(role, axis), plan.retain(buffers[axis], "a taper")?));
        let attachments = axes.iter().map(retain).collect::<Result<Vec<_>>>()?;
        plan.attached.slots.retain(|slot, _| !matches!(*slot, Slot::Taper(own, _) if own == role));
        plan.attached.slots.extend(attachments);
        plan.edit().sides[role].tapered = axes;
        Ok(())
    })
}

/// The list ends with the last axis that has a taper.
pub fn tapers(handle: usize, side: i32, count: Out<usize>, weights: Out<Handle>) -> Result<()> {
    let buffers = registry::with(handle, |plan| {
        let role = role(side)?;
        let axes = 0..plan.settings().sides[role].tapered.last().map_or(0, |last| last + 1);
        Ok(axes
            .map(|axis| Attachment::handle_of(plan.attached.slots.get(&Slot::Taper(role, axis))))
            .collect())
    })?;
    write_values(buffers, count, weights)
}

pub fn fill_taper(
    taper: i32,
    parameter: f64,
    symmetric: usize,
    precision: i32,
    length: usize,
    weights: Out<u8>,
) -> Result<()> {
    let taper = decode(&shapes(parameter), taper, "taper")?;
    let most = match taper {
        Taper::Kaiser(_) => Some(LARGEST_BETA),
        Taper::Tukey(_) => Some(1.0),
        _ => None,
    };
    if let Some(most) = most.filter(|&most| !(0.0..=most).contains(&parameter)) {
        return Err(failure!(
            INVALID_ARG_VALUE,
            "the taper's parameter is {parameter}, not from 0 to {most}"
        ));
    }
    let (precision, target) = (code::precision(precision)?, weights.required("the array of weights")?);
    let values = taper.weights(length, length.saturating_sub(symmetric.min(1)));
    match precision {
        Precision::Single => target.write_all(values.flat_map(|value| (value as f32).to_ne_bytes())),
        Precision::Double => target.write_all(values.flat_map(f64::to_ne_bytes)),
    }
    Ok(())
}

pub fn set_measure(handle: usize, measure: i32, floor: f64) -> Result<()> {
    set(handle, |settings| {
        settings.measure = decode(&measures(floor), measure, "measure")?;
        Ok(())
    })
}

pub fn measure(handle: usize, measure: Out<i32>, floor: Out<f64>) -> Result<()> {
    get_pair(handle, (measure, floor), |settings| {
        let floor = if let Some(Measure::Decibels { floor }) = settings.measure { floor } else { 0.0 };
        Ok((encode(&measures(floor), &settings.measure), floor))
    })
}

pub fn set_filter(handle: usize, filter: In<clfftxFilter>) -> Result<()> {
    registry::with(handle, |plan| {
        let Some(given) = read_struct(&filter, "the filter")? else {
            (plan.edit().filter, plan.attached.taps) = (None, None);
            return Ok(());
        };
        let unknown = given.flags as u64 & !(code::CORRELATE | code::FILTERS_PER_BATCH);
        ensure!(unknown == 0, INVALID_ARG_VALUE, "the filter has the unknown flags {unknown:#x}");
        let settings = FilterSettings {
            lengths: given.lengths,
            mode: decode(&MODES, given.mode, "mode")?,
            flags: given.flags as u64,
            filter_count: given.filterCount,
            filter_out_stride: given.filterOutStride,
        };
        // SAFETY: the caller vouches for the struct's fields as for the call's arguments.
        let taps = unsafe { Handle::new(given.taps) };
        plan.attached.taps = Some(plan.retain(taps, "the buffer of taps")?);
        plan.edit().filter = Some(settings);
        Ok(())
    })
}

pub fn filter(handle: usize, result: Out<clfftxFilter>) -> Result<()> {
    registry::with(handle, |plan| {
        let stored = plan.settings().filter.as_ref();
        let filter = clfftxFilter {
            size: size_of::<clfftxFilter>(),
            taps: Attachment::handle_of(plan.attached.taps.as_ref()).raw(),
            lengths: stored.map_or([0; MAX_AXES], |own| own.lengths),
            mode: stored.map_or(0, |own| encode(&MODES, &own.mode)),
            flags: stored.map_or(0, |own| own.flags as usize),
            filterCount: stored.map_or(0, |own| own.filter_count),
            filterOutStride: stored.map_or(0, |own| own.filter_out_stride),
        };
        write_struct(result, filter, "the filter")
    })
}

pub fn set_energies(handle: usize, energies: Handle) -> Result<()> {
    registry::with(handle, |plan| {
        let attachment =
            energies.non_null().map(|own| plan.retain(own, "the buffer of energies")).transpose()?;
        plan.edit().has_energies = attachment.is_some();
        plan.attached.slots.remove(&Slot::Energies);
        plan.attached.slots.extend(attachment.map(|own| (Slot::Energies, own)));
        Ok(())
    })
}

pub fn energies(handle: usize, result: Out<Handle>) -> Result<()> {
    registry::with(handle, |plan| {
        result.write(
            Attachment::handle_of(plan.attached.slots.get(&Slot::Energies)),
            "the pointer to the result",
        )
    })
}

pub fn pack(handle: usize) -> Result<()> {
    set(handle, |settings| settings.pack())
}

pub fn fast_length(handle: usize, least: usize, result: Out<usize>) -> Result<()> {
    registry::with(handle, |plan| {
        let (target, settings) = (result.required("the pointer to the length")?, plan.settings());
        let field = if settings.domain() == Domain::Complex { Field::Complex } else { Field::Real };
        let precision = code::precision(settings.precision)?;
        api::fast_length(plan.likely_device()?, precision, field, least).map(|length| target.write(length))
    })
}
