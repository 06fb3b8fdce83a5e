//! Turns `Settings` into a `Problem`, or says why they describe no transform.
#![forbid(unsafe_code)]

pub mod buffers;
mod collision;
mod footprint;
#[cfg(test)]
mod tests;

use crate::error::{ensure, failure, Result};
use crate::problem::{
    Axis, Convolution, Domain, Kind, Layout, Loop, Placement, Precision, Problem, Scalar, Side, Window,
    MAX_SPAN,
};
use crate::settings::{check_lengths, code, packed_strides, ConvolutionSettings, Role, Settings};

pub use footprint::Spans;

/// A problem, with what every enqueue checks its buffers against.
#[derive(Debug)]
pub struct Valid {
    pub problem: Problem,
    pub spans: Spans,
    pub in_place: bool,
}

pub fn validate(settings: &Settings) -> Result<Valid> {
    check_lengths(&settings.lengths)?;
    let precision = match settings.precision {
        code::SINGLE | code::SINGLE_FAST => Precision::Single,
        code::DOUBLE | code::DOUBLE_FAST => Precision::Double,
        other => return Err(failure!(INVALID_ARG_VALUE, "{other} is not a precision")),
    };
    let Settings { location, transposed, .. } = *settings;
    ensure!(location > 0, INVALID_ARG_VALUE, "{location} is not a result location");
    ensure!(transposed > 0, INVALID_ARG_VALUE, "{transposed} is not a transposition");

    let domain = domain(settings)?;
    let axes = axes(settings, domain)?;
    let mut problem = Problem {
        precision,
        domain,
        convolution: settings.convolution.as_ref().map(|given| convolution(given, domain, &axes)),
        axes,
        loops: settings.loops.iter().filter(|each| each.count > 1).copied().collect(),
        batch: batch(settings.batch),
        input: side(settings, Role::Input, domain, precision)?,
        output: side(settings, Role::Output, domain, precision)?,
        function: settings.function.clone(),
    };
    let in_place = location == code::INPLACE;
    if in_place {
        check_in_place(settings, &problem)?;
    }
    if transposed == code::TRANSPOSED {
        transpose(settings, &mut problem)?;
    }
    let spans = Spans::of(&problem)?;
    footprint::check_output_is_distinct(&problem)?;
    Ok(Valid { problem, spans, in_place })
}

fn domain(settings: &Settings) -> Result<Domain> {
    let is_real = settings.sides.0.each_ref().map(|side| side.layout == code::REAL);
    Ok(match is_real {
        _ if settings.is_trigonometric() => Domain::Real,
        [false, false] => Domain::Complex,
        _ if settings.works_in_spectrum() => Domain::Real,
        [true, false] => Domain::RealToHermitian,
        [false, true] => Domain::HermitianToReal,
        [true, true] => {
            return Err(failure!(
                NOT_IMPLEMENTED,
                "two real layouts need cosine or sine kinds, a convolution or a spectrum function"
            ))
        }
    })
}

fn is_hermitian(domain: Domain, role: Role) -> bool {
    domain == role.pick(Domain::HermitianToReal, Domain::RealToHermitian)
}

fn axes(settings: &Settings, domain: Domain) -> Result<Vec<Axis>> {
    let rank = settings.lengths.len();
    let lists = [
        (settings.kinds.len(), "kinds"),
        (settings.sides[Role::Input].windows.len(), "input windows"),
        (settings.sides[Role::Output].windows.len(), "output windows"),
    ];
    for (count, what) in lists {
        ensure!(
            count == 0 || count == rank,
            INVALID_ARG_VALUE,
            "the plan has {rank} axes but {count} {what}"
        );
    }
    ensure!(
        !(settings.is_trigonometric() && settings.kinds.contains(&Kind::Dft)),
        NOT_IMPLEMENTED,
        "cosine and sine kinds do not mix with CLFFTX_DFT in one plan"
    );
    let axis = |(index, &length): (usize, &u64)| {
        let kind = settings.kinds.get(index).copied().unwrap_or(Kind::Dft);
        ensure!(
            kind != Kind::Dct1 || length > 1,
            INVALID_ARG_VALUE,
            "the DCT-I of axis {index} needs 2 points"
        );
        let placement = |role| placement(settings, role, index, index == 0 && is_hermitian(domain, role));
        Ok(Axis { length, kind, input: placement(Role::Input)?, output: placement(Role::Output)? })
    };
    settings.lengths.iter().enumerate().map(axis).collect()
}

fn placement(settings: &Settings, role: Role, axis: usize, halved: bool) -> Result<Placement> {
    let (side, name, length) = (&settings.sides[role], role.name(), settings.lengths[axis]);
    let extent = if halved { length / 2 + 1 } else { length };
    let window = match side.windows.get(axis) {
        None | Some(Window { start: 0, count: 0, tail: 0 }) => Window::first(extent),
        Some(&Window { start, count, tail }) => {
            let end = start.saturating_add(count).saturating_add(tail);
            ensure!(
                end <= extent && end > start,
                INVALID_ARG_VALUE,
                "the {name} window of axis {axis} (start {start}, count {count}, tail {tail}) must hold at \
                 least one of the axis's {extent} indices, and none twice or beyond them"
            );
            ensure!(
                !halved || tail == 0,
                INVALID_ARG_VALUE,
                "the {name} window of axis 0 has a tail, but that axis is halved"
            );
            match (count, end == extent) {
                (0, _) => Window { start: extent - tail, count: tail, tail: 0 },
                (_, true) => Window { start, count: count + tail, tail: 0 },
                _ => Window { start, count, tail },
            }
        }
    };
    let stride = match side.strides.get(axis) {
        _ if window.stored() == 1 => 0,
        Some(&stride) => stride,
        None => return Err(failure!(INVALID_ARG_VALUE, "no {name} stride was set for axis {axis}")),
    };
    Ok(Placement { stride, window })
}

/// A batch of 0 runs one transform, as in clFFT. A lone transform keeps its distances where it can, so that
/// its kernels also serve a later, larger batch.
fn batch(given: Loop) -> Loop {
    let count = given.count.max(1);
    let distance = |stride| if count == 1 && stride > MAX_SPAN { 0 } else { stride };
    Loop { count, input_stride: distance(given.input_stride), output_stride: distance(given.output_stride) }
}

fn side(settings: &Settings, role: Role, domain: Domain, precision: Precision) -> Result<Side> {
    let (side, name) = (&settings.sides[role], role.name());
    let layout = match side.layout {
        _ if domain == Domain::Real => Layout::Real,
        code::REAL => Layout::Real,
        code::COMPLEX_PLANAR | code::HERMITIAN_PLANAR => Layout::Planar,
        _ => Layout::Interleaved,
    };
    ensure!(
        layout == Layout::Real || !matches!(side.storage, Some(Scalar::U8 | Scalar::U16 | Scalar::S16)),
        NOT_IMPLEMENTED,
        "integer storage holds real data only, and the {name} is complex"
    );
    ensure!(
        side.callback.is_none() || side.storage.is_none(),
        NOT_IMPLEMENTED,
        "the {name} has a callback, so its storage must be CLFFTX_NATIVE"
    );
    Ok(Side {
        layout,
        scalar: side.storage.unwrap_or(Scalar::native(precision)),
        callback: side.callback.clone(),
    })
}

fn convolution(given: &ConvolutionSettings, domain: Domain, axes: &[Axis]) -> Convolution {
    let extents = footprint::spectrum_extents(domain, axes);
    let strides = match &given.spectrum_strides[..axes.len()] {
        strides if strides.iter().all(|&stride| stride == 0) => packed_strides(&extents).0,
        strides => strides.to_vec(),
    };
    let along = |count: u64, stride: u64| if count > 1 { stride } else { 0 };
    let steps = || extents.iter().copied().zip(strides.iter().copied());
    let pitched_size = steps().map(|(extent, stride)| extent.saturating_mul(along(extent, stride))).max();
    let packed_distance = footprint::span(steps()).max(pitched_size.unwrap_or(0));
    let repeat = |count: u64, input_stride, output_stride| Loop {
        count: count.max(1),
        input_stride: along(count, input_stride),
        output_stride: along(count, output_stride),
    };
    let has = |flag| given.flags & flag != 0;
    let distance = if given.spectrum_distance == 0 { packed_distance } else { given.spectrum_distance };
    Convolution {
        conjugate_input: has(code::CONJUGATE_INPUT),
        conjugate_filter: has(code::CONJUGATE_FILTER),
        cross_power: has(code::CROSS_POWER),
        symmetric: has(code::SYMMETRIC),
        filters_per_batch: has(code::FILTERS_PER_BATCH),
        spectrum_strides: steps().map(|(extent, stride)| along(extent, stride)).collect(),
        // Still too far for a second spectrum, so the limit on spans refuses one.
        spectrum_distance: distance.min(MAX_SPAN),
        filters: repeat(given.filter_count, 0, given.filter_out_stride),
        channels: repeat(
            given.channel_count,
            given.channel_strides[Role::Input],
            given.channel_strides[Role::Output],
        ),
    }
}

fn check_in_place(settings: &Settings, problem: &Problem) -> Result<()> {
    if problem.input.planes() != problem.output.planes() {
        ensure!(problem.domain == Domain::Complex, INVALID_PLAN, "Hermitian planar data cannot be in place");
        return Err(failure!(INVALID_ARG_VALUE, "an in-place plan cannot be interleaved on one side only"));
    }
    let is_extended = settings.extended_layout
        || settings.works_in_spectrum()
        || settings.sides.0.iter().any(|side| side.storage.is_some() || !side.windows.is_empty());
    if problem.domain != Domain::Complex || is_extended {
        return Ok(());
    }
    let Loop { count, input_stride, output_stride } = problem.batch;
    ensure!(
        count == 1 || input_stride == output_stride,
        INVALID_PLAN,
        "an in-place complex plan needs equal distances, not {input_stride} and {output_stride}"
    );
    for (index, Axis { input, output, .. }) in problem.axes.iter().enumerate() {
        ensure!(
            input.stride == output.stride,
            INVALID_PLAN,
            "an in-place complex plan needs equal strides, but axis {index} has {} and {}",
            input.stride,
            output.stride
        );
    }
    Ok(())
}

/// Element (kx, ky) lands at kx·Y + ky. clFFT defines that only for packed output strides.
fn transpose(settings: &Settings, problem: &mut Problem) -> Result<()> {
    let is_plain = problem.domain == Domain::Complex
        && !problem.works_in_spectrum()
        && settings.sides[Role::Output].windows.is_empty();
    let advice = "output strides can state any other order without CLFFT_TRANSPOSED";
    let ([x, y], true) = (&mut problem.axes[..], is_plain) else {
        return Err(failure!(
            TRANSPOSED_NOT_IMPLEMENTED,
            "transposed results are for 2D complex transforms with no output window or work in the spectrum; \
             {advice}"
        ));
    };
    let along = |axis: &Axis, stride| if axis.length > 1 { stride } else { 0 };
    ensure!(
        x.output.stride == along(x, 1) && y.output.stride == along(y, x.length),
        TRANSPOSED_NOT_IMPLEMENTED,
        "transposed results need the packed output strides (1, {}); {advice}",
        x.length
    );
    x.output.stride = along(x, y.length);
    y.output.stride = along(y, 1);
    Ok(())
}
