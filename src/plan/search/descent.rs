//! Starts from the recipes with the best rough price, and revisits each decision with the finer estimate.

use super::chooser::Chooser;
use super::variants::Decisions;
use crate::plan::algorithm::flow::{Flow, Method, Methods};
use crate::plan::algorithm::shape::Dim;
use crate::plan::cost::rough::Costs;
use crate::plan::launch::scratch::ScratchNeeds;
use crate::plan::launch::trail::Grouper;
use crate::plan::passes::memory::Route;
use crate::plan::passes::pass::{cut, Pass};
use crate::problem::{Problem, Usage};

/// A change must save this part of the time, since the rough price also favours accuracy and short code.
const LEAST_GAIN: f64 = 0.002;

/// The host's five microseconds, in the estimate's unit.
const LAUNCH_TIME: f64 = 900.0;
/// A second method this close to the best may overtake it once its radices are settled.
const RIVAL: f64 = 1.12;
/// Speed may be bought with this much more scratch, up to one copy of a transform.
const CHEAP_SCRATCH: u64 = 256 << 20;

struct Trial {
    methods: Methods,
    most_cells: u64,
    recipes: Vec<String>,
    passes: Vec<Pass>,
    time: f64,
    /// For one transform; 0 where padding makes it large anyway.
    scratch_bytes: u64,
}

struct Search<'a> {
    problem: &'a Problem,
    usage: Usage,
    costs: &'a Costs<'a>,
    chooser: Chooser<'a>,
    trials: u64,
    most_scratch: u64,
}

/// Each axis's recipe in words, and the passes. They do not depend on whether the output is readable.
/// `None` if a pass does not fit.
pub fn best_passes(problem: &Problem, usage: Usage, costs: &Costs) -> Option<(Vec<String>, Vec<Pass>)> {
    let usage = Usage { output_readable: true, ..usage };
    let mut search =
        Search { problem, usage, costs, chooser: Chooser::new(costs), trials: 0, most_scratch: u64::MAX };
    let mut best = search.trial(vec![], u64::MAX)?;
    if !costs.is_cpu() {
        best = search.improve(best);
    }
    Some((best.recipes, best.passes))
}

impl Search<'_> {
    fn trial(&mut self, mut methods: Methods, most_cells: u64) -> Option<Trial> {
        let Self { problem, usage, costs, .. } = *self;
        let flow = Flow::new(problem, usage.backward, &mut self.chooser, &mut methods);
        let passes = cut(&flow, most_cells, costs);
        let mut route = Route::new(problem, usage, passes.clone());
        let batch = (costs.is_small && route.passes.len() > 1).then_some(problem.batch.count);
        let launches = Grouper { route: &mut route, problem, batch, costs }.launches()?;
        self.trials += 1;
        let overhead =
            batch.map_or(0.0, |batch| LAUNCH_TIME * costs.device.compute_units as f64 / batch as f64);
        let time = launches.iter().map(|launch| launch.time + overhead).sum::<f64>()
            * costs.luck([0, self.trials, 0]);
        let scratch_bytes =
            if route.pads() { 0 } else { ScratchNeeds::new(&route, &launches).layout(1).bytes };
        Some(Trial { methods, most_cells, recipes: flow.recipes, passes, time, scratch_bytes })
    }

    fn trial_with(&mut self, base: &Trial, at: usize, method: Method) -> Option<Trial> {
        let mut methods = base.methods.clone();
        methods[at].0 = method;
        self.trial(methods, base.most_cells).filter(|trial| trial.scratch_bytes <= self.most_scratch)
    }

    fn decisions(&mut self, (method, neighbours): &(Method, u64)) -> Decisions<Method> {
        fn each<T>(decisions: Decisions<T>, wrap: fn(T) -> Method) -> Decisions<Method> {
            decisions.into_iter().map(|variants| variants.into_iter().map(wrap).collect()).collect()
        }
        match method {
            Method::Complex(recipe) => {
                each(self.chooser.complex_decisions(recipe, recipe.length(), *neighbours), Method::Complex)
            }
            Method::Real(recipe) => each(self.chooser.real_decisions(recipe, *neighbours), Method::Real),
        }
    }

    fn improve(&mut self, mut best: Trial) -> Trial {
        let output = &best.passes[best.passes.len() - 1].last().output;
        let one_copy = output
            .extents
            .product_for(1)
            .saturating_mul(self.costs.complex_bytes >> u32::from(!output.complex));
        // Scratch would divide an interleaved batch into parts that use only a little of each cache line.
        let innermost = best.passes[0].first().input.extents.significant().dims().next();
        let cheap = if innermost == Some(Dim::BATCH) {
            0
        } else {
            CHEAP_SCRATCH.min(self.costs.device.memory_bytes / 64)
        };
        self.most_scratch = best.scratch_bytes.max(one_copy.min(cheap));
        for at in 0..best.methods.len() {
            let contenders = self.contenders(best, at).into_iter();
            best = contenders
                .map(|trial| self.settle(trial, at))
                .reduce(better)
                .expect("the best is among them");
        }
        // One large tile may be slower than two passes with small ones.
        let largest = best.passes.iter().map(|pass| pass.tile(1, false).cells).max().unwrap_or(0);
        if best.methods.len() > 1 && largest > self.costs.capacity / 4 {
            let trial = self.trial(best.methods.clone(), largest - 1);
            best =
                trial.into_iter().filter(|trial| trial.scratch_bytes <= self.most_scratch).fold(best, better);
        }
        best
    }

    /// The best one or two outcomes of the first decision for a DFT.
    fn contenders(&mut self, base: Trial, at: usize) -> Vec<Trial> {
        let mut methods = self.decisions(&base.methods[at]).swap_remove(0);
        if let (1.., (Method::Complex(recipe), neighbours), 2..) = (at, &base.methods[at], base.passes.len())
        {
            let splits = self.chooser.joinable_splits(recipe.length(), *neighbours, self.costs.capacity);
            methods.extend(splits.into_iter().map(Method::Complex));
        }
        methods.retain(|method| *method != base.methods[at].0);
        let mut trials: Vec<_> =
            methods.into_iter().filter_map(|method| self.trial_with(&base, at, method)).collect();
        trials.insert(0, base);
        trials.sort_by(|a, b| a.time.total_cmp(&b.time));
        trials.dedup_by(|later, earlier| later.methods == earlier.methods);
        let limit = trials[0].time * RIVAL;
        trials.into_iter().take(2).filter(|trial| trial.time <= limit).collect()
    }

    /// Makes the other decisions for a DFT, one after another.
    fn settle(&mut self, mut best: Trial, at: usize) -> Trial {
        let (mut decisions, mut place) = (self.decisions(&best.methods[at]), 1);
        while let Some(variants) = decisions.get(place) {
            let before = best.methods[at].0.clone();
            for variant in variants.iter().filter(|&variant| *variant != before) {
                best = self.trial_with(&best, at, variant.clone()).into_iter().fold(best, better);
            }
            if best.methods[at].0 != before {
                decisions = self.decisions(&best.methods[at]);
            }
            place += 1;
        }
        best
    }
}

fn better(best: Trial, other: Trial) -> Trial {
    if other.time < best.time * (1.0 - LEAST_GAIN) {
        other
    } else {
        best
    }
}
