//! Turns a `Transform` into a `Problem`, or says why it describes none.

use super::checked::{Axis, Filtering, Layout, Placement, Problem, Side, Spans, Summation};
use super::convolution::Convolution;
use super::measure::Measure;
use super::packing::{along, Packing, Padding};
use super::role::{Role, Sides};
use super::span::{check_output_is_distinct, packed_size, packed_strides, spectrum_extents, MAX_SPAN};
use super::terms::{check_lengths, split_sign, Domain, Kind, Loop, Precision, Scalar};
use super::transform::Transform;
use crate::error::{ensure, failure, Result};

pub const MAX_AXES: usize = 8;
/// The batch included.
pub const MAX_LOOPS: usize = 8;
pub const MAX_CHANNELS: u64 = 8;
pub const MAX_BUFFERS: usize = 8;

impl Problem {
    pub fn new(transform: &Transform) -> Result<Self> {
        check_lengths(&transform.lengths)?;
        if let Some(filter) = &transform.filter {
            return Self::new(&filter.resolve(transform)?);
        }
        check_counts(transform)?;
        check_domain(transform)?;
        let mut sides = Sides([side(transform, Role::Input)?, side(transform, Role::Output)?]);
        let (axes, mut packing) = axes(transform, &mut sides)?;
        let Sides([input, output]) = sides;
        let mut problem = Self {
            precision: transform.precision,
            domain: transform.domain,
            axes,
            halved_axis: transform.halved_axis(),
            loops: vec![],
            batch: Loop::new(1, 0, 0),
            input,
            output,
            convolution: None,
            function: transform.function.clone(),
            blocks: transform.blocks,
            measure: transform.measure,
            sum: None,
            orthonormal: transform.orthonormal,
            has_energies: transform.has_energies,
            spans: Spans::default(),
        };
        for &given in transform.loops.iter().filter(|each| each.count > 1) {
            packing.add(problem.add_loop(given));
        }
        problem.convolution =
            transform.convolution.as_ref().map(|given| filtering(given, &problem, &mut packing));
        problem.set_batch(transform, packing)?;
        problem.functions().try_for_each(|function| function.code.check())?;
        problem.spans = Spans::of(&problem)?;
        check_output_is_distinct(&problem)?;
        Ok(problem)
    }

    /// Returns it as it is kept, with positive strides.
    fn add_loop(&mut self, given: Loop) -> Loop {
        let number = self.axes.len() + self.loops.len();
        let [input_stride, output_stride] = Role::BOTH.map(|role| {
            let (stride, is_reversed) = split_sign(given.stride(role));
            role.pick(&mut self.input, &mut self.output).reversed.extend(is_reversed.then_some(number));
            stride
        });
        self.loops.push(Loop { count: given.count, input_stride, output_stride });
        self.loops[self.loops.len() - 1]
    }

    /// A lone transform keeps its distances where it can, so that its kernels also serve a later, larger batch.
    fn set_batch(&mut self, transform: &Transform, mut packing: Packing) -> Result<()> {
        let count = transform.batch;
        let [input_stride, output_stride] = Role::BOTH.map(|role| {
            match transform.sides[role].distance.unwrap_or_else(|| packing.distance(transform, role)) {
                distance if distance > MAX_SPAN => along(count, distance),
                distance => distance,
            }
        });
        self.batch = Loop { count, input_stride, output_stride };
        let [input, output] = [input_stride, output_stride].map(split_sign);
        if transform.sums_batch {
            self.sum = Summation::of(self, Loop { output_stride: output.0, ..self.batch }, output.1)?;
        }
        // Kernels count from the far end, or sum a fixed tree, so they must know the count.
        if input.1 || output.1 || self.sum.is_some() {
            let output_stride = if self.sum.is_some() { 0 } else { output_stride };
            packing
                .add(Loop { output_stride: output.0, ..self.add_loop(Loop { output_stride, ..self.batch }) });
            let [input_stride, output_stride] =
                Role::BOTH.map(|role| packing.next_stride(role).min(MAX_SPAN));
            self.batch = Loop { count: 1, input_stride, output_stride };
        }
        Ok(())
    }
}

fn check_counts(transform: &Transform) -> Result<()> {
    let Transform { lengths, kinds, loops, sides, .. } = transform;
    let (rank, convolution) = (lengths.len(), transform.convolution.clone().unwrap_or_default());
    let functions = sides.0.iter().map(|side| &side.function).chain([&transform.function]).flatten();
    let limited = [
        (rank as u64, MAX_AXES as u64, "axes"),
        (loops.len() as u64, MAX_LOOPS as u64 - 1, "loops inside the batch"),
        (convolution.channels.unwrap_or(1), MAX_CHANNELS, "channels"),
        (functions.map(|each| each.buffers as u64).max().unwrap_or(0), MAX_BUFFERS as u64, "buffers"),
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
    if let Some(Measure::Decibels { floor }) = transform.measure {
        let is_valid = floor < f64::INFINITY;
        ensure!(is_valid, INVALID_ARG_VALUE, "the floor of the decibels is {floor}");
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
    let has_dft = (0..transform.lengths.len()).any(|axis| transform.kind(axis) == Kind::Dft);
    let has_hermitian_side = Role::BOTH.into_iter().any(|role| transform.domain.is_hermitian(role));
    let refusal = match transform.domain {
        Domain::Real if has_dft && !transform.works_in_spectrum() => {
            "two real sides need cosine or sine kinds on every axis, a filter, a convolution or a spectrum function"
        }
        _ if has_hermitian_side && !has_dft => "a transform between real and complex data needs a DFT on some axis",
        _ if has_hermitian_side && transform.works_in_spectrum() => {
            "a filter, a convolution or a spectrum function needs both sides real, or both complex"
        }
        _ if transform.whole_spectrum && !has_hermitian_side => {
            "the whole spectrum is for transforms between real and complex data"
        }
        _ if transform.has_energies && (transform.sums_batch || !transform.works_in_spectrum()) => {
            "energies need a convolution or a spectrum function, and a batch that is not summed"
        }
        _ => return Ok(()),
    };
    Err(failure!(NOT_IMPLEMENTED, "{refusal}"))
}

/// Also notes the axes that each side has reversed.
fn axes(transform: &Transform, sides: &mut Sides<Side>) -> Result<(Vec<Axis>, Packing)> {
    let (mut axes, mut packing) = (Vec::new(), Packing::default());
    for (index, &length) in transform.lengths.iter().enumerate() {
        let kind = transform.kind(index);
        ensure!(
            kind != Kind::Dct1 || length > 1,
            INVALID_ARG_VALUE,
            "the DCT-I of axis {index} needs 2 points"
        );
        let windows = transform.windows_of(index)?;
        let rooms = transform.rooms(index, windows, Padding::Default);
        let mut place = |role: Role| {
            let (window, given) = (windows[role], transform.sides[role].strides.as_ref());
            let (stride, is_reversed) = match given.map(|strides| strides.get(index)) {
                None => (packing.next_stride(role), false),
                Some(_) if window.stored() == 1 => (0, false),
                Some(Some(&stride)) => split_sign(stride),
                Some(None) => {
                    return Err(failure!(
                        INVALID_ARG_VALUE,
                        "no {} stride was set for axis {index}",
                        role.name()
                    ))
                }
            };
            sides[role].reversed.extend(is_reversed.then_some(index));
            packing.push(role, rooms[role], stride);
            Ok(Placement { stride: along(window.stored(), stride), window })
        };
        axes.push(Axis { length, kind, input: place(Role::Input)?, output: place(Role::Output)? });
    }
    Ok((axes, packing))
}

fn side(transform: &Transform, role: Role) -> Result<Side> {
    let (side, name) = (&transform.sides[role], role.name());
    let layout = match (transform.is_real(role), side.planar) {
        (true, true) => {
            return Err(failure!(INVALID_ARG_VALUE, "the {name} is real, so it cannot be planar"))
        }
        (true, false) => Layout::Real,
        (false, true) => Layout::Planar,
        (false, false) => Layout::Interleaved,
    };
    let scalar = side.storage.unwrap_or(Scalar::native(transform.precision));
    ensure!(
        scalar != Scalar::F64 || transform.precision == Precision::Double,
        NOT_IMPLEMENTED,
        "the {name} is stored in double, which needs double precision"
    );
    if let Some(callback) = &side.callback {
        callback.code.check()?;
        ensure!(
            side.storage.is_none() && side.function.is_none(),
            NOT_IMPLEMENTED,
            "the {name} has a callback, so it takes no storage type and no element function"
        );
    }
    let rank = transform.lengths.len();
    let listed = |axes: &[usize], what: &str| match axes.iter().find(|&&axis| axis >= rank) {
        Some(axis) => {
            Err(failure!(INVALID_ARG_VALUE, "the plan has {rank} axes, but {name} axis {axis} is {what}"))
        }
        None => Ok((0..rank).filter(|axis| axes.contains(axis)).collect::<Vec<_>>()),
    };
    let (centred, tapered) = (listed(&side.centred, "centred")?, listed(&side.tapered, "tapered")?);
    ensure!(
        !centred.iter().any(|&axis| transform.is_halved(role, axis)),
        INVALID_ARG_VALUE,
        "the {name}'s halved axis has no negative frequencies to centre; ask for the whole spectrum"
    );
    let (callback, function) = (side.callback.clone(), side.function.clone());
    Ok(Side { layout, scalar, callback, function, centred, tapered, reversed: vec![] })
}

fn filtering(given: &Convolution, problem: &Problem, packing: &mut Packing) -> Filtering {
    let extents = spectrum_extents(problem);
    let strides = given.spectrum_strides.clone().unwrap_or_else(|| packed_strides(&extents).0);
    let steps = extents.iter().zip(&strides).map(|(&extent, &stride)| (extent, along(extent, stride)));
    let distance = given.spectrum_distance.unwrap_or_else(|| packed_size(steps.clone()));
    let channel_strides = Role::BOTH.map(|role| given.channel_strides.map(|strides| strides[role]));
    Filtering {
        conjugate_input: given.conjugate_input,
        conjugate_filter: given.conjugate_filter,
        cross_power: given.cross_power,
        symmetric: given.symmetric,
        real_spectra: given.real_spectra,
        filters_per_batch: given.filters_per_batch,
        spectrum_strides: steps.map(|(_, stride)| stride).collect(),
        // Still too far for a second spectrum, so the limit on spans refuses one.
        spectrum_distance: distance.min(MAX_SPAN),
        channels: packing.repeat(given.channels.unwrap_or(1), Sides(channel_strides)),
        filters: packing.repeat(given.filters.unwrap_or(1), Sides([Some(0), given.filter_stride])),
    }
}
