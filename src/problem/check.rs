//! Turns a `Transform` into a `Problem`, or says why it describes none.

use super::checked::{Axis, Filtering, Layout, Placement, Problem, Side, Spans};
use super::convolution::Convolution;
use super::role::{Role, Sides};
use super::span::{check_output_is_distinct, packed_size, packed_strides, spectrum_extents, MAX_SPAN};
use super::terms::{Domain, Kind, Loop, Precision, Scalar, Window};
use super::transform::Transform;
use crate::error::{ensure, failure, Result};

pub const MAX_AXES: usize = 8;
/// The batch included.
pub const MAX_LOOPS: usize = 8;
pub const MAX_CHANNELS: u64 = 8;
pub const MAX_BUFFERS: usize = 8;
const MAX_LENGTH: u64 = 1 << 40;

impl Problem {
    pub fn new(transform: &Transform) -> Result<Self> {
        check_lengths(&transform.lengths)?;
        check_counts(transform)?;
        check_domain(transform)?;
        let (axes, mut packing) = axes(transform)?;
        let loops: Vec<Loop> = transform.loops.iter().filter(|each| each.count > 1).copied().collect();
        loops.iter().for_each(|&each| packing.add(each));
        let convolution = transform
            .convolution
            .as_ref()
            .map(|given| filtering(given, transform.domain, &axes, &mut packing));
        let mut problem = Self {
            precision: transform.precision,
            domain: transform.domain,
            axes,
            loops,
            batch: batch(transform, &packing),
            input: side(transform, Role::Input)?,
            output: side(transform, Role::Output)?,
            convolution,
            function: transform.function.clone(),
            spans: Spans::default(),
        };
        problem.function.iter().try_for_each(|function| function.code.check())?;
        problem.spans = Spans::of(&problem)?;
        check_output_is_distinct(&problem)?;
        Ok(problem)
    }
}

/// The count and stride of each side's indices so far, which a default stride steps over.
#[derive(Default)]
struct Packing(Sides<Vec<(u64, u64)>>);

impl Packing {
    fn next_stride(&self, role: Role) -> u64 {
        packed_size(self.0[role].iter().copied())
    }

    fn add(&mut self, repetition: Loop) {
        for role in Role::BOTH {
            self.0[role].push((repetition.count, repetition.stride(role)));
        }
    }

    fn repeat(&mut self, count: u64, given: Sides<Option<u64>>) -> Loop {
        let [input_stride, output_stride] =
            Role::BOTH.map(|role| along(count, given[role].unwrap_or_else(|| self.next_stride(role))));
        let repetition = Loop { count, input_stride, output_stride };
        self.add(repetition);
        repetition
    }
}

/// A stride along a single index means nothing, so it must not tell two problems apart.
fn along(count: u64, stride: u64) -> u64 {
    if count > 1 {
        stride
    } else {
        0
    }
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

fn check_counts(transform: &Transform) -> Result<()> {
    let Transform { lengths, kinds, loops, sides, .. } = transform;
    let (rank, convolution) = (lengths.len(), transform.convolution.clone().unwrap_or_default());
    let limited = [
        (rank as u64, MAX_AXES as u64, "axes"),
        (loops.len() as u64, MAX_LOOPS as u64 - 1, "loops inside the batch"),
        (convolution.channels.unwrap_or(1), MAX_CHANNELS, "channels"),
        (transform.function.as_ref().map_or(0, |each| each.buffers) as u64, MAX_BUFFERS as u64, "buffers"),
    ];
    for (count, limit, what) in limited {
        ensure!(count <= limit, INVALID_ARG_VALUE, "{count} {what} are above the limit of {limit}");
    }
    let repeated = [
        (Some(transform.batch), "the batch"),
        (loops.iter().map(|each| each.count).min(), "a loop"),
        (convolution.filters, "the list of filters"),
        (convolution.channels, "the list of channels"),
    ];
    for (count, what) in repeated {
        ensure!(count != Some(0), INVALID_ARG_VALUE, "{what} has length 0");
    }
    let given = |count: usize| (count > 0).then_some(count);
    // Too few strides are found axis by axis, since an axis of one index needs none.
    let excess = |role: Role| sides[role].strides.as_ref().map(Vec::len).filter(|&count| count > rank);
    let per_axis = [
        (given(kinds.len()), "kinds"),
        (given(sides[Role::Input].windows.len()), "input windows"),
        (given(sides[Role::Output].windows.len()), "output windows"),
        (excess(Role::Input), "input strides"),
        (excess(Role::Output), "output strides"),
        (convolution.spectrum_strides.as_ref().map(Vec::len), "spectrum strides"),
    ];
    for (count, what) in per_axis {
        let count = count.unwrap_or(rank);
        ensure!(count == rank, INVALID_ARG_VALUE, "the plan has {rank} axes but {count} {what}");
    }
    Ok(())
}

fn check_domain(transform: &Transform) -> Result<()> {
    let Transform { domain, ref kinds, .. } = *transform;
    let is_trigonometric = kinds.iter().any(|&kind| kind != Kind::Dft);
    ensure!(
        !(is_trigonometric && kinds.contains(&Kind::Dft)),
        NOT_IMPLEMENTED,
        "cosine and sine kinds do not mix with the DFT in one plan"
    );
    let refusal = match domain {
        Domain::Real if is_trigonometric || transform.works_in_spectrum() => return Ok(()),
        Domain::Real => "two real sides need cosine or sine kinds, a convolution or a spectrum function",
        _ if is_trigonometric => "cosine and sine kinds need real data on both sides",
        Domain::RealToHermitian | Domain::HermitianToReal if transform.works_in_spectrum() => {
            "a convolution or a spectrum function needs both sides real, or both complex"
        }
        _ => return Ok(()),
    };
    Err(failure!(NOT_IMPLEMENTED, "{refusal}"))
}

fn axes(transform: &Transform) -> Result<(Vec<Axis>, Packing)> {
    let (mut axes, mut packing) = (Vec::new(), Packing::default());
    for (index, &length) in transform.lengths.iter().enumerate() {
        let kind = transform.kinds.get(index).copied().unwrap_or(Kind::Dft);
        ensure!(
            kind != Kind::Dct1 || length > 1,
            INVALID_ARG_VALUE,
            "the DCT-I of axis {index} needs 2 points"
        );
        let windows =
            Sides([window(transform, Role::Input, index)?, window(transform, Role::Output, index)?]);
        let mut place = |role: Role| {
            let (window, given) = (windows[role], transform.sides[role].strides.as_ref());
            let stride = match given.map(|strides| strides.get(index)) {
                None => packing.next_stride(role),
                Some(_) if window.stored() == 1 => 0,
                Some(Some(&stride)) => stride,
                Some(None) => {
                    return Err(failure!(
                        INVALID_ARG_VALUE,
                        "no {} stride was set for axis {index}",
                        role.name()
                    ))
                }
            };
            let other = role.pick(Role::Output, Role::Input);
            let is_padded_row = index == 0 && transform.in_place && transform.domain.is_hermitian(other);
            let room = window.stored().max(if is_padded_row { 2 * windows[other].stored() } else { 0 });
            packing.0[role].push((room, stride));
            Ok(Placement { stride: along(window.stored(), stride), window })
        };
        axes.push(Axis { length, kind, input: place(Role::Input)?, output: place(Role::Output)? });
    }
    Ok((axes, packing))
}

fn window(transform: &Transform, role: Role, axis: usize) -> Result<Window> {
    let (name, length) = (role.name(), transform.lengths[axis]);
    let is_halved = axis == 0 && transform.domain.is_hermitian(role);
    let extent = if is_halved { length / 2 + 1 } else { length };
    let Window { start, count, tail } = match transform.sides[role].windows.get(axis) {
        None | Some(&Window::WHOLE) => Window::first(extent),
        Some(&given) => given,
    };
    let end = start.saturating_add(count).saturating_add(tail);
    ensure!(
        end <= extent && end > start,
        INVALID_ARG_VALUE,
        "the {name} window of axis {axis} (start {start}, count {count}, tail {tail}) must hold at least one of \
         the axis's {extent} indices, and none twice or beyond them"
    );
    ensure!(
        !is_halved || tail == 0,
        INVALID_ARG_VALUE,
        "the {name} window of axis 0 has a tail, but that axis is halved"
    );
    Ok(match (count, end == extent) {
        (0, _) => Window { start: extent - tail, count: tail, tail: 0 },
        (_, true) => Window { start, count: count + tail, tail: 0 },
        _ => Window { start, count, tail },
    })
}

/// A lone transform keeps its distances where it can, so that its kernels also serve a later, larger batch.
fn batch(transform: &Transform, packing: &Packing) -> Loop {
    let count = transform.batch;
    let [input_stride, output_stride] = Role::BOTH.map(|role| {
        let distance = transform.sides[role].distance.unwrap_or_else(|| packing.next_stride(role));
        if distance > MAX_SPAN {
            along(count, distance)
        } else {
            distance
        }
    });
    Loop { count, input_stride, output_stride }
}

fn side(transform: &Transform, role: Role) -> Result<Side> {
    let (side, name) = (&transform.sides[role], role.name());
    let layout = match (transform.domain.is_real(role), side.planar) {
        (true, true) => {
            return Err(failure!(INVALID_ARG_VALUE, "the {name} is real, so it cannot be planar"))
        }
        (true, false) => Layout::Real,
        (false, true) => Layout::Planar,
        (false, false) => Layout::Interleaved,
    };
    let scalar = side.storage.unwrap_or(Scalar::native(transform.precision));
    ensure!(
        layout == Layout::Real || !matches!(scalar, Scalar::U8 | Scalar::U16 | Scalar::I16),
        NOT_IMPLEMENTED,
        "integer storage holds real data only, and the {name} is complex"
    );
    ensure!(
        scalar != Scalar::F64 || transform.precision == Precision::Double,
        NOT_IMPLEMENTED,
        "the {name} is stored in double, which needs double precision"
    );
    if let Some(callback) = &side.callback {
        callback.code.check()?;
        ensure!(
            side.storage.is_none(),
            NOT_IMPLEMENTED,
            "the {name} has a callback, so it takes no storage type"
        );
    }
    Ok(Side { layout, scalar, callback: side.callback.clone() })
}

fn filtering(given: &Convolution, domain: Domain, axes: &[Axis], packing: &mut Packing) -> Filtering {
    let extents = spectrum_extents(domain, axes);
    let strides = given.spectrum_strides.clone().unwrap_or_else(|| packed_strides(&extents).0);
    let steps = extents.iter().zip(&strides).map(|(&extent, &stride)| (extent, along(extent, stride)));
    let distance = given.spectrum_distance.unwrap_or_else(|| packed_size(steps.clone()));
    let channel_strides = Role::BOTH.map(|role| given.channel_strides.map(|strides| strides[role]));
    Filtering {
        conjugate_input: given.conjugate_input,
        conjugate_filter: given.conjugate_filter,
        cross_power: given.cross_power,
        symmetric: given.symmetric,
        filters_per_batch: given.filters_per_batch,
        spectrum_strides: steps.map(|(_, stride)| stride).collect(),
        // Still too far for a second spectrum, so the limit on spans refuses one.
        spectrum_distance: distance.min(MAX_SPAN),
        channels: packing.repeat(given.channels.unwrap_or(1), Sides(channel_strides)),
        filters: packing.repeat(given.filters.unwrap_or(1), Sides([Some(0), given.filter_stride])),
    }
}
