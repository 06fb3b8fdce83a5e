//! Gives the data between two passes a place: the output where that is safe, else scratch.

use super::memory::{Interleaving, Memory};
use super::occupancy::Occupancy;
use super::pass::Pass;
use crate::kernel::Port;
use crate::plan::algorithm::callers::Callers;
use crate::plan::algorithm::flow::side_layout;
use crate::plan::algorithm::shape::{Dim, End, Shape, Sizes};
use crate::plan::algorithm::stage::Stage;
use crate::problem::{Aliasing, Problem, Scalar, Side, Usage};
use std::ops::Range;

/// Whether the data between passes may lie in the output.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Usable,
    Spared,
}

#[derive(Clone)]
pub struct Route {
    pub passes: Vec<Pass>,
    /// Pass i reads memory i and writes memory i + 1.
    pub memories: Vec<Memory>,
    /// The route is safe for batches up to this.
    pub largest_batch: u64,
    aliasing: Aliasing,
    /// A callback must be called exactly once for each element of the input.
    pub reads_input_once: bool,
    callers: Callers,
}

impl Route {
    pub fn new(problem: &Problem, usage: Usage, passes: Vec<Pass>) -> Self {
        // A callback may read or write another type at other bytes, so what it occupies is unknown.
        let unknown = problem.has_callback();
        let aliasing = match usage.aliasing {
            Aliasing::InPlace if unknown || problem.input.planes() != problem.output.planes() => {
                Aliasing::Overlapping
            }
            other => other,
        };
        let reads_input_once = problem.input.callback.is_some();
        let mut route = Self {
            passes,
            memories: vec![],
            largest_batch: u64::MAX,
            aliasing,
            reads_input_once,
            callers: Callers::of(problem),
        };
        let is_usable = usage.output_readable && holds_intermediates(&problem.output, problem);
        route.place(problem, if is_usable { Output::Usable } else { Output::Spared });
        if aliasing == Aliasing::Separate {
            return route;
        }
        let mut through_input = route.clone();
        let count = route.passes.len();
        through_input.memories[1..count].fill(route.memories[0].clone());
        let candidates =
            [Some(&route), holds_intermediates(&problem.input, problem).then_some(&through_input)];
        for candidate in candidates.into_iter().flatten().filter(|_| aliasing == Aliasing::InPlace) {
            if let Some(batch) =
                [u64::MAX, problem.batch.count].into_iter().find(|&batch| candidate.is_in_place(batch))
            {
                return Self { largest_batch: batch, ..candidate.clone() };
            }
        }
        if matches!(route.memories[1].port, Port::Scratch(_)) {
            // Once the first pass is done, the input is no longer needed.
            return route;
        }
        if count == 1 {
            route.passes.push(Pass::new(&route.passes[0].last().output, vec![]));
        }
        route.place(problem, Output::Spared);
        route
    }

    /// What pass `at` reads and writes.
    pub fn ends(&self, at: usize) -> [&Memory; 2] {
        [&self.memories[at], &self.memories[at + 1]]
    }

    /// Whether some passes load the input, and store the output.
    pub fn meets(&self, run: &Range<usize>) -> [bool; 2] {
        [run.start == 0, run.end == self.passes.len()]
    }

    /// For each end of some passes, whether it has a callback that must be called in step.
    pub fn in_step(&self, run: Range<usize>) -> [bool; 2] {
        [0, 1].map(|end| self.callers.in_step[end] && self.meets(&run)[end])
    }

    /// Whether the texts that some passes call can stand in one kernel.
    pub fn may_share_kernel(&self, run: Range<usize>) -> bool {
        self.callers.may_share_kernel(self.meets(&run), self.passes[run].iter().flat_map(|pass| &pass.steps))
    }

    /// Works back from the output, keeping each pass in place if it can be.
    fn place(&mut self, problem: &Problem, output: Output) {
        let side = |end: End| {
            let (port, side) = end.of((Port::Input, &problem.input), (Port::Output, &problem.output));
            let strides = side_layout(problem, end).1;
            Memory { port, strides, start: 0, element_bytes: side.element_bytes(), interleaving: None }
        };
        self.memories = vec![side(End::Sink)];
        for pass in self.passes[1..].iter().rev() {
            let sink = &self.memories[0];
            let kept = (output == Output::Usable || sink.port != Port::Output)
                .then(|| in_place_source(pass, sink))
                .flatten();
            let region = usize::from(sink.port == Port::Scratch(0));
            self.memories.insert(0, kept.unwrap_or_else(|| scratch(region, &pass.first().input, problem)));
        }
        self.memories.insert(0, side(End::Source));
    }

    /// Whether the route needs no scratch, and is safe with input and output in one buffer.
    fn is_in_place(&self, batch: u64) -> bool {
        let input = &self.passes[0].first().input;
        self.passes.iter().zip(self.memories.windows(2)).all(|(pass, ends)| {
            let may_write = match ends[1].port {
                Port::Input => {
                    pass.last().output == *input && Occupancy::plain(&ends[1], input).has_no_collisions(batch)
                }
                port => port == Port::Output,
            };
            let mut along = pass.loops.clone();
            along.set(Dim::BATCH, batch);
            may_write && pass.reads(&ends[0]).stays_apart(&pass.writes(&ends[1]), &along)
        })
    }

    /// Whether a later pass may run for some values of `along` while an earlier one still runs for others.
    pub fn may_overlap(&self, passes: Range<usize>, along: &Sizes) -> bool {
        let aliased = |a: Port, b: Port| {
            a == b || (self.aliasing != Aliasing::Separate && (a, b) == (Port::Input, Port::Output))
        };
        passes.clone().all(|early| {
            (early + 1..passes.end).all(|late| {
                let (source, sink) = (&self.memories[early], &self.memories[late + 1]);
                let unknown = self.aliasing == Aliasing::Overlapping && source.port != sink.port;
                !aliased(source.port, sink.port)
                    || !unknown
                        && self.passes[early]
                            .reads(source)
                            .stays_apart(&self.passes[late].writes(sink), along)
            })
        })
    }

    /// Whether the batch may be transformed a part at a time.
    pub fn may_divide_batch(&self) -> bool {
        let (first, last) = (&self.passes[0], &self.passes[self.passes.len() - 1]);
        let input = Occupancy::plain(&self.memories[0], &first.first().input);
        let output = Occupancy::plain(&self.memories[self.passes.len()], &last.last().output);
        match self.aliasing {
            Aliasing::InPlace => input.stays_apart(&output, &Sizes(vec![(Dim::BATCH, u64::MAX)])),
            aliasing => aliasing == Aliasing::Separate,
        }
    }

    /// Whether some pass hands on over a quarter more than the last one writes, as in Bluestein's algorithm.
    pub fn pads(&self) -> bool {
        let scalars = |pass: &Pass| {
            let shape = &pass.last().output;
            shape.extents.product_for(1).saturating_mul(shape.parts())
        };
        let written = self.passes.last().map_or(0, scalars);
        self.passes.iter().any(|pass| scalars(pass) > written.saturating_add(written / 4))
    }

    /// The bytes of a scratch region for each value of `dim`: the batch, or the place in a ring.
    pub fn region_bytes(&self, region: usize, dim: Dim) -> u64 {
        let users = self.memories.iter().filter(|memory| memory.port == Port::Scratch(region));
        users.map(|memory| memory.growth(dim).saturating_mul(memory.element_bytes)).max().unwrap_or(0)
    }
}

impl Pass {
    fn reads(&self, memory: &Memory) -> Occupancy {
        Occupancy::new(memory, &self.first().input, self.first().loads.iter())
    }

    fn writes(&self, memory: &Memory) -> Occupancy {
        Occupancy::new(memory, &self.last().output, self.last().stores.iter().rev())
    }
}

fn holds_intermediates(side: &Side, problem: &Problem) -> bool {
    side.callback.is_none() && side.scalar == Scalar::native(problem.precision)
}

/// The layout from which `pass` would work in place to `sink`.
fn in_place_source(pass: &Pass, sink: &Memory) -> Option<Memory> {
    let (input, written) = (&pass.first().input, pass.writes(sink));
    let lowest_digit = |dim| {
        pass.first().loads.iter().find_map(|stage| match stage {
            Stage::Digits(digits) if digits.dim == dim => digits.weights.iter().find(|digit| digit.1 == 1),
            _ => None,
        })
    };
    let stride = |dim| written.element_stride(dim).or_else(|| written.element_stride(lowest_digit(dim)?.0));
    let strides =
        input.extents.significant().dims().map(|dim| Some((dim, stride(dim)?))).collect::<Option<_>>()?;
    let source = Memory { strides, ..sink.clone() };
    let inside = pass.reads(&source).lies_within(&written, &pass.loops);
    (inside && input.field == pass.last().output.field).then_some(source)
}

fn scratch(region: usize, shape: &Shape, problem: &Problem) -> Memory {
    let mut extents = shape.extents.filtered(|dim| dim != Dim::BATCH);
    let elements = extents.product();
    let innermost = shape.extents.significant().iter().next();
    let interleaving =
        innermost.filter(|entry| entry.0 == Dim::BATCH).map(|(_, count)| Interleaving { count, elements });
    match interleaving {
        Some(Interleaving { count, .. }) => extents.0.insert(0, (Dim::BATCH, count)),
        None => extents.set(Dim::BATCH, 1),
    }
    let element_bytes = problem.precision.bytes() * shape.parts();
    Memory { port: Port::Scratch(region), strides: extents.packed(), start: 0, element_bytes, interleaving }
}

/// A single transform may come with any distances. Those that would interleave a batch must not shape its
/// kernels, which then serve no batch. Returns the problem to plan, and the largest batch that it stands for.
pub fn without_idle_distances(problem: &Problem) -> (Problem, u64) {
    let interleaves = |end| {
        let (extents, strides) = side_layout(problem, end);
        strides.pitch(Dim::BATCH) < extents.span(&strides)
    };
    let mut problem_to_plan = problem.clone();
    if problem.batch.count > 1 || !End::BOTH.into_iter().any(interleaves) {
        return (problem_to_plan, u64::MAX);
    }
    (problem_to_plan.batch.input_stride, problem_to_plan.batch.output_stride) = (0, 0);
    (problem_to_plan, 1)
}
