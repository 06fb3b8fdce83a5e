//! The steps around a transform: what a caller asks of each side's elements, blocks, and sums.

use super::callers::Callers;
use super::recipe::Level;
use super::shape::{Dim, End, Sizes};
use super::stage::{Digits, Edge, Stage, Step, Sum};
use crate::problem::{Blocks, Domain, Kind, Measure, Problem, Role, Summation, Window};

/// Whether the axis is centred by negating the other side's odd indices, which moves nothing and so suits every
/// plan. Half the length must be even, or centring both sides would leave a sign.
pub fn centres_by_signs(problem: &Problem, number: usize) -> bool {
    let axis = &problem.axes[number];
    let keeps_parity = |role| {
        let window = axis.placement(role).window;
        window.start.is_multiple_of(2) && window.tail == 0
    };
    axis.kind == Kind::Dft
        && axis.length.is_multiple_of(4)
        && !problem.works_in_spectrum()
        && (problem.halved_axis != Some(number) || problem.domain == Domain::RealToHermitian)
        && Role::BOTH.into_iter().all(keeps_parity)
}

/// The loop that counts the frames of a sum.
pub fn frames_dim(problem: &Problem) -> Dim {
    Dim::numbered(problem.axes.len() + problem.loops.len() - 1)
}

pub fn surround(transform: Vec<Step>, problem: &Problem, callers: Callers) -> Vec<Step> {
    let load = |edge| Step::Load(Stage::Edge(edge));
    let store = |edge| Step::Store(Stage::Edge(edge));
    let function = |role| problem.side(role).function.as_ref().map(|_| Edge::Function(role));
    // A phase with no butterfly can be a pass that only copies, and so only calls the user's code.
    let apart = |end| callers.may_stand_alone(end).then_some(Step::Boundary);
    let has_callback = problem.output.callback.is_some();
    let (before_sum, after_sum) = measures(problem);
    let (cut, joined) = problem.blocks.map(|blocks| overlap_save(problem, blocks)).unwrap_or_default();

    let mut steps: Vec<Step> = flips(problem, Role::Input).chain(function(Role::Input)).map(load).collect();
    steps.extend(weights(problem, Role::Input).map(load));
    steps.extend(apart(End::Source));
    steps.extend(problem.sum.into_iter().flat_map(|sum| grouping(problem, sum)).chain(cut).map(Step::Load));
    steps.extend(transform);
    steps.extend(joined.into_iter().map(Step::Store));
    steps.extend(apart(End::Sink).filter(|_| !has_callback));
    steps.extend(weights(problem, Role::Output).chain(before_sum).chain(function(Role::Output)).map(store));
    for sum in problem.sum.into_iter().flat_map(|sum| sums(problem, sum)) {
        steps.extend([Step::Boundary, Step::Load(Stage::Sum(sum))]);
    }
    steps.extend(after_sum.into_iter().map(Step::Store));
    steps.extend(apart(End::Sink).filter(|_| has_callback));
    steps.extend(flips(problem, Role::Output).map(store));
    steps
}

fn flips(problem: &Problem, role: Role) -> impl Iterator<Item = Edge> + '_ {
    problem.side(role).reversed.iter().map(move |&number| {
        let extent = match problem.axes.get(number) {
            Some(axis) => axis.placement(role).window.stored(),
            None => problem.loops[number - problem.axes.len()].count,
        };
        Edge::Flip { dim: Dim::numbered(number), extent }
    })
}

fn weights(problem: &Problem, role: Role) -> impl Iterator<Item = Edge> + '_ {
    let centred = role.pick(&problem.output, &problem.input).centred.iter();
    let signs = centred.filter(|&&axis| centres_by_signs(problem, axis));
    let tapers = problem.side(role).tapered.iter().map(move |&axis| Edge::Taper { role, axis });
    tapers.chain(signs.map(|&axis| Edge::Signs { dim: Dim::numbered(axis) }))
}

/// Decibels are those of the summed power p. As an amplitude, p has twice as many.
fn measures(problem: &Problem) -> (Option<Edge>, Vec<Stage>) {
    match problem.measure {
        Some(Measure::Decibels { floor }) if problem.sum.is_some() => {
            let doubled = Stage::Edge(Edge::Measure(Measure::Decibels { floor: 2.0 * floor }));
            (
                Some(Edge::Measure(Measure::Power)),
                vec![doubled, Stage::PowerOfTwo { power: -1, only_at: None }],
            )
        }
        measure => (measure.map(Edge::Measure), vec![]),
    }
}

/// The index along `dim` as `within` + `step` * `across`, each with its extent. The pieces may overlap.
fn pieces(dim: Dim, within: (Dim, u64), across: (Dim, u64), step: u64) -> Digits {
    Digits {
        dim,
        extent: within.1 + step * (across.1 - 1),
        extents: Sizes(vec![within, across]),
        weights: Sizes(vec![(within.0, 1), (across.0, step)]),
        level: Level::Passes,
    }
}

/// The loads that cut the input into blocks, and the stores that join their last `step` values.
fn overlap_save(problem: &Problem, Blocks { count, step, lead }: Blocks) -> (Vec<Stage>, Vec<Stage>) {
    let (dim, axis) = (Dim::numbered(0), &problem.axes[0]);
    let window =
        |extent, start, count| Stage::Window { dim, extent, window: Window { start, count, tail: 0 } };
    let [cut, joined] = [axis.length, step].map(|size| pieces(dim, (dim, size), (Dim::BLOCK, count), step));
    // Real taps keep the two parts of a complex block apart, which spares real data the untangling.
    let pairs =
        (problem.domain == Domain::Real).then_some(Stage::Pairs { dim: Dim::BLOCK, pairs: count / 2 });
    let padded = window(cut.extent, lead, axis.input.window.stored());
    let cropped = window(joined.extent, 0, axis.output.window.stored());
    let results = [window(axis.length, axis.length - step, step)].into_iter().chain(pairs.clone());
    (
        [padded, Stage::Digits(cut)].into_iter().chain(pairs).collect(),
        results.chain([Stage::Digits(joined), cropped]).collect(),
    )
}

/// Splits the frames into groups. Frames of zeros fill up the last one.
fn grouping(problem: &Problem, Summation { frames, group, .. }: Summation) -> Vec<Stage> {
    if group == 1 {
        return vec![];
    }
    let dim = frames_dim(problem);
    let digits = pieces(dim, (Dim::TERM, group), (dim, frames.div_ceil(group)), group);
    vec![Stage::Window { dim, extent: digits.extent, window: Window::first(frames) }, Stage::Digits(digits)]
}

/// The levels of the tree. The sum of a group of frames is again a frame, with a longer hop.
fn sums(problem: &Problem, summation: Summation) -> Vec<Sum> {
    let (axis, dim) = (Dim::numbered(summation.axis), frames_dim(problem));
    let stored = problem.axes[summation.axis].output.window.stored();
    let level = |dim, frames, group: u64, hop: u64, length| {
        let extent = summation.covered(summation.axis, stored).min(length + (group - 1) * hop);
        Sum { dim, frames, group, axis, hop, length, extent }
    };
    let first = level(Dim::TERM, summation.group, summation.group, summation.hop, stored);
    let mut levels = vec![first];
    let mut frames = summation.frames.div_ceil(summation.group);
    while frames > 1 {
        let Sum { group, hop, extent: length, .. } = levels[levels.len() - 1];
        // Where few frames meet at any index, one level takes them all.
        let are_sparse = length <= Summation::MOST_TERMS * hop * group;
        let next = if are_sparse { frames } else { frames.min(Summation::MOST_TERMS) };
        levels.push(level(dim, frames, next, hop * group, length));
        frames = frames.div_ceil(next);
    }
    levels.retain(|level| level.group > 1);
    levels
}
