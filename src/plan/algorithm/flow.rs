//! A whole problem as one list of steps, before it is cut into passes.

use super::callers::Callers;
use super::dft::Speller;
use super::edges::{centres_by_signs, surround};
use super::recipe::{Level, Method};
use super::shape::{Dim, End, Field, Shape, Sizes};
use super::stage::{hoist_digits, inverted, Order, Stage, Step};
use super::trigonometric::{around, inner_dft, inverse_kind, orthonormal, part_by_part};
use crate::problem::{Domain, Kind, Layout, Loop, Problem, Role, Usage, Window};

pub struct Flow {
    pub input: Shape,
    pub steps: Vec<Step>,
    pub callers: Callers,
}

/// A DFT for which a problem needs a method.
#[derive(Clone, Copy, Debug)]
pub struct Dft {
    pub axis: usize,
    /// Of its input.
    pub field: Field,
    pub length: u64,
    /// How many lines lie between two of a line's points in the problem's input.
    pub neighbours: u64,
    /// The transform that is made of it.
    kind: Kind,
    /// That transform is the way back. Only cosine and sine kinds have steps of their own for it.
    is_way_back: bool,
}

/// The dimensions that are not transformed, in the order that numbers the transforms.
pub fn repetitions(problem: &Problem) -> Vec<(Dim, Loop)> {
    let convolution =
        problem.convolution.iter().flat_map(|c| [(Dim::CHANNEL, c.channels), (Dim::FILTER, c.filters)]);
    let loops =
        problem.loops.iter().enumerate().map(|(at, &own)| (Dim::numbered(problem.axes.len() + at), own));
    convolution.chain(loops).chain([(Dim::BATCH, problem.batch)]).collect()
}

/// The extents and strides of the input or the output buffer.
pub fn side_layout(problem: &Problem, end: End) -> (Sizes, Sizes) {
    let axes = problem.axes.iter().enumerate().map(|(at, axis)| {
        let placement = end.of(axis.input, axis.output);
        (Dim::numbered(at), placement.window.stored(), placement.stride)
    });
    let repeated =
        repetitions(problem).into_iter().filter(|entry| end == End::Sink || entry.0 != Dim::FILTER);
    let repeated = repeated.map(|(dim, own)| (dim, own.count, end.of(own.input_stride, own.output_stride)));
    let (extents, strides) =
        axes.chain(repeated).map(|(dim, extent, stride)| ((dim, extent), (dim, stride))).unzip();
    (Sizes(extents), Sizes(strides))
}

/// One axis's steps in both directions, without its windows.
struct AxisSteps {
    number: usize,
    forward: Vec<Step>,
    backward: Vec<Step>,
    bins: u64,
}

fn input_shape(problem: &Problem) -> Shape {
    let (mut extents, strides) = side_layout(problem, End::Source);
    // Kernels serve every batch count, so the planner treats the batch as long.
    extents.set(Dim::BATCH, problem.batch.count.max(2));
    let field = if problem.input.layout == Layout::Real { Field::Real } else { Field::Complex };
    Shape { extents: extents.ordered_by(&strides), field }
}

/// The problem's DFTs in forward order: cosine and sine kinds while real data is still real, then a halved axis,
/// and otherwise as they lie in the input.
pub fn dfts(problem: &Problem, usage: Usage) -> Vec<Dft> {
    let extents = input_shape(problem).extents;
    let place = |axis| extents.dims().position(|dim| dim == Dim::numbered(axis)).unwrap_or(0);
    let (is_halved, is_dft) =
        (|axis| problem.halved_axis == Some(axis), |axis: usize| problem.axes[axis].kind == Kind::Dft);
    let mut order: Vec<usize> = (0..problem.axes.len()).collect();
    order.sort_by_key(|&axis| (is_dft(axis), !is_halved(axis), place(axis)));
    let ways = |axis| match is_dft(axis) {
        true => vec![false],
        false if problem.works_in_spectrum() => vec![false, true],
        false => vec![usage.backward || problem.domain == Domain::HermitianToReal],
    };
    let dft = |axis: usize, is_way_back: bool| {
        let (own, points) = (problem.axes[axis].kind, problem.axes[axis].length);
        let kind = if is_way_back { inverse_kind(own) } else { own };
        let (field, length) = if is_halved(axis) { (Field::Real, points) } else { inner_dft(kind, points) };
        let neighbours = extents.iter().take(place(axis)).collect::<Sizes>().product();
        Dft { axis, field, length, neighbours, kind, is_way_back }
    };
    order
        .into_iter()
        .flat_map(|axis| ways(axis).into_iter().map(move |is_way_back| dft(axis, is_way_back)))
        .collect()
}

impl Flow {
    /// `methods` solve `dfts`, one each.
    pub fn new(problem: &Problem, dfts: &[Dft], methods: &[Method]) -> Self {
        let axes = spell_axes(problem, dfts, methods);
        let mut steps = if problem.works_in_spectrum() {
            there_and_back(problem, &axes)
        } else {
            let backward = dfts[0].is_way_back || problem.domain == Domain::HermitianToReal;
            let mut phases: Vec<Vec<Step>> =
                axes.iter().map(|axis| one_way(problem, axis, backward)).collect();
            if problem.domain == Domain::HermitianToReal {
                phases.reverse();
            }
            phases.join(&Step::Boundary)
        };
        hoist_digits(
            &mut steps,
            |stage| matches!(stage, Stage::Digits(digits) if digits.level == Level::Passes),
        );
        add_launch_factors(&mut steps, problem);
        let callers = Callers::of(problem);
        Self { input: input_shape(problem), steps: surround(steps, problem, callers), callers }
    }

    /// The steps between one boundary and the next. A pass is one or more of them.
    pub fn phases(&self) -> Vec<&[Step]> {
        self.steps.split(|step| *step == Step::Boundary).collect()
    }
}

fn spell_axes(problem: &Problem, dfts: &[Dft], methods: &[Method]) -> Vec<AxisSteps> {
    let mut speller = Speller { dims_used: problem.axes.len() + problem.loops.len() };
    let mut axes: Vec<AxisSteps> = vec![];
    // Where no axis is halved, real data turns complex at the first DFT.
    let is_whole =
        problem.halved_axis.is_none() && Role::BOTH.into_iter().any(|role| problem.domain.is_hermitian(role));
    let turns_complex = dfts.iter().find(|dft| is_whole && dft.kind == Kind::Dft).map(|dft| dft.axis);
    for (dft, method) in dfts.iter().zip(methods) {
        let (number, dim, length) = (dft.axis, Dim::numbered(dft.axis), problem.axes[dft.axis].length);
        let bins = if problem.halved_axis == Some(number) { length / 2 + 1 } else { length };
        let begun = axes.pop_if(|axis| axis.number == number);
        let mut axis = begun.unwrap_or(AxisSteps { number, forward: vec![], backward: vec![], bins });
        let mut steps = around(speller.dft(dim, method), dft.kind, dim, length);
        if problem.orthonormal {
            steps = orthonormal(steps, dft.kind, dim, length);
        }
        if problem.domain == Domain::Complex && dft.kind != Kind::Dft {
            steps = part_by_part(steps);
        }
        if turns_complex == Some(number) {
            steps.insert(0, Step::Load(Stage::Real { imaginary: false }));
        }
        if dft.is_way_back {
            axis.backward = steps;
        } else {
            axis.backward = inverted(&steps);
            axis.forward = steps;
        }
        axes.push(axis);
    }
    axes
}

/// The stages between what a side holds of an axis and its `extent` indices, listed from memory inwards.
fn placing(
    problem: &Problem,
    role: Role,
    number: usize,
    extent: u64,
) -> impl DoubleEndedIterator<Item = Stage> {
    let (dim, window) = (Dim::numbered(number), problem.axes[number].placement(role).window);
    let is_partial = window != Window::first(extent) && problem.blocks.is_none();
    let is_shifted = problem.side(role).centred.contains(&number) && !centres_by_signs(problem, number);
    let shift = is_shifted.then_some(Stage::Reorder { dim, extent, order: Order::Centred });
    is_partial.then_some(Stage::Window { dim, extent, window }).into_iter().chain(shift)
}

/// An axis is padded just before its transform and cropped just after, so lines of zeros never exist.
fn one_way(problem: &Problem, steps: &AxisSteps, backward: bool) -> Vec<Step> {
    let axis = &problem.axes[steps.number];
    let (from, middle, to) = match backward {
        true => (steps.bins, &steps.backward, axis.length),
        false => (axis.length, &steps.forward, steps.bins),
    };
    let pad = placing(problem, Role::Input, steps.number, from).map(Step::Load);
    let crop = placing(problem, Role::Output, steps.number, to).rev().map(Step::Store);
    pad.chain(middle.iter().cloned()).chain(crop).collect()
}

/// Forward, the work in the spectrum, and backward: a circular convolution is IDFT(DFT(x) DFT(filter)).
fn there_and_back(problem: &Problem, axes: &[AxisSteps]) -> Vec<Step> {
    let (mut there, mut back) = (vec![], vec![]);
    for steps in axes {
        let axis = &problem.axes[steps.number];
        let pad = placing(problem, Role::Input, steps.number, axis.length).map(Step::Load);
        there.push(pad.chain(steps.forward.iter().cloned()).collect::<Vec<_>>());
        let crop = placing(problem, Role::Output, steps.number, axis.length).rev().map(Step::Store);
        back.insert(0, steps.backward.iter().cloned().chain(crop).collect::<Vec<_>>());
    }
    let (mut there, mut back) = (there.join(&Step::Boundary), back.join(&Step::Boundary));
    // Stores that the next loads would only undo are left out.
    let mut through = vec![];
    while let (Some(Step::Store(store)), Some(Step::Load(load))) = (there.last(), back.first()) {
        if !store.is_one_to_one() || store.clone().inverted() != *load {
            break;
        }
        through.insert(0, store.clone());
        there.pop();
        back.remove(0);
    }
    there.push(Step::Boundary);
    if problem.input.callback.is_some() && !there.iter().any(|step| matches!(step, Step::Butterfly { .. })) {
        // Each filter and channel would call the callback anew.
        there.push(Step::Exchange);
    }
    let convolution = problem.convolution.as_ref();
    if let Some(count) = convolution.map(|c| c.filters.count).filter(|&count| count > 1) {
        let rereads = problem.input.callback.is_none();
        there.push(Step::Load(Stage::Broadcast { dim: Dim::FILTER, count, rereads }));
    }
    let reads = (0..axes.len()).map(Dim::numbered).collect();
    let mixes_channels = convolution.is_some_and(|c| c.channels.count > 1);
    let has_energies = problem.has_energies;
    there.push(Step::Load(Stage::Spectrum { through, reads, mixes_channels, has_energies }));
    let mut first = back.iter().take_while(|step| has_energies && !matches!(step, Step::Butterfly { .. }));
    if let Some(at) = first.position(|step| matches!(step, Step::Load(Stage::Untangle { .. }))) {
        // Without a round of its own, untangling would count each bin twice.
        back.insert(at + 1, Step::Exchange);
    }
    [there, back].concat()
}

/// Puts the direction and the scale as near to memory as is possible without separating it from stages that
/// only move elements.
fn add_launch_factors(steps: &mut Vec<Step>, problem: &Problem) {
    let only_moves = |stage: &Stage| {
        matches!(stage, Stage::Digits(_) | Stage::Window { .. } | Stage::Pairs { .. } | Stage::Reorder { .. })
    };
    let trailing =
        steps.iter().rev().take_while(|step| matches!(step, Step::Store(stage) if only_moves(stage)));
    let end = steps.len() - trailing.count();
    steps.insert(end, Step::Store(Stage::Scale));
    if problem.only_direction().is_none() && !problem.is_directional() {
        steps.insert(end, Step::Store(Stage::Orient));
        let start =
            steps.iter().take_while(|step| matches!(step, Step::Load(stage) if only_moves(stage))).count();
        steps.insert(start, Step::Load(Stage::Orient));
    }
}
