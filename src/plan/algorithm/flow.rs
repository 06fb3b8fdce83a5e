//! A whole problem as one list of steps, before it is cut into passes.

use super::dft::Speller;
use super::recipe::{RealRecipe, Recipe};
use super::shape::{Dim, Shape, Sizes};
use super::stage::{hoist_digits, inverted, Stage, Step};
use super::trigonometric::{self, inverse_kind};
use crate::plan::search::chooser::Chooser;
use crate::problem::{Domain, Layout, Loop, Placement, Problem, Window};

pub struct Flow {
    pub input: Shape,
    pub steps: Vec<Step>,
    /// Each axis's recipe, in words.
    pub recipes: Vec<String>,
}

/// The recipe for one of a problem's DFTs.
#[derive(Clone, PartialEq)]
pub enum Method {
    Complex(Recipe),
    Real(RealRecipe),
}

/// The DFTs of a flow in the order that it needs them, each with the lines that lie between two of its points.
pub type Methods = Vec<(Method, u64)>;

/// Spells out the DFTs of the axis in hand, and chooses those that `methods` lacks.
pub struct Transformer<'a, 'b> {
    chooser: &'a mut Chooser<'b>,
    methods: &'a mut Methods,
    used: usize,
    speller: Speller,
    neighbours: u64,
    recipe: String,
}

impl Transformer<'_, '_> {
    pub fn complex(&mut self, dim: Dim, length: u64) -> Vec<Step> {
        self.spell(dim, |chooser, neighbours| Method::Complex(chooser.complex(length, neighbours)))
    }

    pub fn real(&mut self, dim: Dim, length: u64) -> Vec<Step> {
        self.spell(dim, |chooser, neighbours| Method::Real(chooser.real(length, neighbours)))
    }

    fn spell(&mut self, dim: Dim, choose: impl FnOnce(&mut Chooser, u64) -> Method) -> Vec<Step> {
        if self.used == self.methods.len() {
            self.methods.push((choose(self.chooser, self.neighbours), self.neighbours));
        }
        self.used += 1;
        let (recipe, steps) = match &self.methods[self.used - 1].0 {
            Method::Complex(recipe) => (recipe.to_string(), self.speller.complex(dim, recipe)),
            Method::Real(recipe) => (recipe.to_string(), self.speller.real(dim, recipe)),
        };
        self.recipe = recipe;
        steps
    }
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
pub fn side_layout(problem: &Problem, output: bool) -> (Sizes, Sizes) {
    let axes = problem.axes.iter().enumerate().map(|(at, axis)| {
        let placement = if output { axis.output } else { axis.input };
        (Dim::numbered(at), placement.window.stored(), placement.stride)
    });
    let repeated = repetitions(problem).into_iter().filter(|entry| output || entry.0 != Dim::FILTER);
    let repeated = repeated
        .map(|(dim, own)| (dim, own.count, if output { own.output_stride } else { own.input_stride }));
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

impl Flow {
    pub fn new(problem: &Problem, backward: bool, chooser: &mut Chooser, methods: &mut Methods) -> Self {
        let (mut extents, strides) = side_layout(problem, false);
        // Kernels serve every batch count, so the planner treats the batch as long.
        extents.set(Dim::BATCH, problem.batch.count.max(2));
        let input =
            Shape { extents: extents.ordered_by(&strides), complex: problem.input.layout != Layout::Real };
        let (axes, recipes) = transform_axes(problem, &input.extents, backward, chooser, methods);
        let mut steps = if problem.works_in_spectrum() {
            there_and_back(problem, &axes)
        } else {
            let backward = backward || problem.domain == Domain::HermitianToReal;
            let mut phases: Vec<Vec<Step>> =
                axes.iter().map(|axis| one_way(problem, axis, backward)).collect();
            if problem.domain == Domain::HermitianToReal {
                phases.reverse();
            }
            phases.join(&Step::Boundary)
        };
        hoist_digits(&mut steps, |stage| matches!(stage, Stage::Digits(digits) if digits.across_passes));
        add_launch_factors(&mut steps, problem.domain == Domain::Complex && !problem.works_in_spectrum());
        Self { input, steps, recipes }
    }
}

/// The axes in forward order: a halved one first, the others as they lie in the input.
fn transform_axes(
    problem: &Problem,
    extents: &Sizes,
    backward: bool,
    chooser: &mut Chooser,
    methods: &mut Methods,
) -> (Vec<AxisSteps>, Vec<String>) {
    let halves = problem.domain != Domain::Complex && !problem.is_trigonometric();
    let place = |number| extents.dims().position(|dim| dim == Dim::numbered(number)).unwrap_or(0);
    let mut order: Vec<usize> = (0..problem.axes.len()).collect();
    order.sort_by_key(|&number| (!(halves && number == 0), place(number)));
    let mut transformer = Transformer {
        chooser,
        methods,
        used: 0,
        speller: Speller { dims_used: problem.axes.len() + problem.loops.len() },
        neighbours: 1,
        recipe: String::new(),
    };
    let mut recipes = vec![String::new(); order.len()];
    let axes = order.into_iter().map(|number| {
        let (axis, dim) = (&problem.axes[number], Dim::numbered(number));
        let halved = halves && number == 0;
        let nearer = extents.iter().take(place(number));
        transformer.neighbours = nearer.collect::<Sizes>().product();
        // Cosine and sine transforms have steps of their own for each direction.
        let (is_own, both) = (problem.is_trigonometric(), problem.works_in_spectrum());
        let forward = match halved {
            true => transformer.real(dim, axis.length),
            false if is_own && backward && !both => vec![],
            false => trigonometric::steps(axis.kind, dim, axis.length, &mut transformer),
        };
        let backward = match is_own {
            true if backward || both => {
                trigonometric::steps(inverse_kind(axis.kind), dim, axis.length, &mut transformer)
            }
            true => vec![],
            false => inverted(&forward),
        };
        recipes[number] = transformer.recipe.clone();
        AxisSteps { number, forward, backward, bins: if halved { axis.length / 2 + 1 } else { axis.length } }
    });
    (axes.collect(), recipes)
}

fn window(number: usize, extent: u64, placement: Placement) -> Option<Stage> {
    let window = placement.window;
    (window != Window::first(extent)).then_some(Stage::Window { dim: Dim::numbered(number), extent, window })
}

/// An axis is padded just before its transform and cropped just after, so lines of zeros never exist.
fn one_way(problem: &Problem, steps: &AxisSteps, backward: bool) -> Vec<Step> {
    let axis = &problem.axes[steps.number];
    let (from, middle, to) = match backward {
        true => (steps.bins, &steps.backward, axis.length),
        false => (axis.length, &steps.forward, steps.bins),
    };
    let pad = window(steps.number, from, axis.input).map(Step::Load);
    let crop = window(steps.number, to, axis.output).map(Step::Store);
    pad.into_iter().chain(middle.iter().cloned()).chain(crop).collect()
}

fn there_and_back(problem: &Problem, axes: &[AxisSteps]) -> Vec<Step> {
    let (mut there, mut back) = (vec![], vec![]);
    for steps in axes {
        let axis = &problem.axes[steps.number];
        let pad = window(steps.number, axis.length, axis.input).map(Step::Load);
        there.push(pad.into_iter().chain(steps.forward.iter().cloned()).collect::<Vec<_>>());
        let crop = window(steps.number, axis.length, axis.output).map(Step::Store);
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
    there.push(Step::Load(Stage::Spectrum { through, reads, mixes_channels }));
    [there, back].concat()
}

/// Puts the direction and the scale as near to memory as is possible without separating it from stages that
/// only move elements.
fn add_launch_factors(steps: &mut Vec<Step>, oriented: bool) {
    let only_moves = |stage: &Stage| {
        matches!(stage, Stage::Digits(_) | Stage::Window { .. } | Stage::Pairs { .. } | Stage::Reorder { .. })
    };
    let trailing =
        steps.iter().rev().take_while(|step| matches!(step, Step::Store(stage) if only_moves(stage)));
    let end = steps.len() - trailing.count();
    steps.insert(end, Step::Store(Stage::Scale));
    if oriented {
        steps.insert(end, Step::Store(Stage::Orient));
        let start =
            steps.iter().take_while(|step| matches!(step, Step::Load(stage) if only_moves(stage))).count();
        steps.insert(start, Step::Load(Stage::Orient));
    }
}
