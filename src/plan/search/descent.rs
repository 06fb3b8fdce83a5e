//! Starts from the methods with the best rough price, and revisits one decision after another with the estimate.

use super::chooser::Chooser;
use super::cuts;
use super::grouping::{with_host_time, Grouper, Trailing};
use crate::plan::algorithm::flow::{Dft, Flow};
use crate::plan::algorithm::recipe::Method;
use crate::plan::algorithm::shape::{Dim, End};
use crate::plan::choices::Outline;
use crate::plan::cost::rough::Prices;
use crate::plan::launch::limits::preferred_scratch_bytes;
use crate::plan::launch::scratch::ScratchNeeds;
use crate::plan::passes::pass::Pass;
use crate::plan::passes::route::Route;
use crate::problem::{Problem, Usage};

// Rules of thumb.

/// A change must save this part of the time, since the rough price also favours accuracy and short code.
const LEAST_GAIN: f64 = 0.002;
/// A brief plan within this multiple of the host's time for one launch has nothing left to gain.
const HOST_BOUND: f64 = 1.15;
/// A second method this close to the best may overtake it once its radices are settled.
const RIVAL: f64 = 1.12;
/// Speed may be bought with scratch, up to one copy of a transform and to the device's memory divided by this.
const CHEAP_PART: u64 = 64;
/// A tile beyond the capacity divided by this may be slower than two passes with small ones.
const LARGE_TILE_PART: u64 = 4;

struct Trial {
    outline: Outline,
    passes: Vec<Pass>,
    time: f64,
    /// For one transform; 0 where padding makes it large anyway.
    scratch_bytes: u64,
}

pub struct Descent<'a> {
    problem: &'a Problem,
    usage: Usage,
    dfts: &'a [Dft],
    prices: Prices<'a>,
    chooser: Chooser<'a>,
    most_scratch: u64,
    tried: Vec<(f64, Outline)>,
}

impl<'a> Descent<'a> {
    pub fn new(problem: &'a Problem, usage: Usage, dfts: &'a [Dft], prices: Prices<'a>) -> Self {
        // The caller is told the scratch for a write-only output beforehand, so both get the same passes.
        let usage = Usage { output_readable: true, ..usage };
        Self {
            problem,
            usage,
            dfts,
            prices,
            chooser: Chooser::new(prices),
            most_scratch: u64::MAX,
            tried: vec![],
        }
    }

    /// The best outline and its passes. `None` if a pass does not fit.
    pub fn run(&mut self) -> Option<(Outline, Vec<Pass>)> {
        let methods = self.dfts.iter().map(|dft| self.chooser.method(dft)).collect();
        if self.prices.limits.is_cpu() {
            return Some(self.cut(methods, u64::MAX));
        }
        let first = self.trial(methods, u64::MAX)?;
        let limits = self.prices.limits;
        let launch = with_host_time(0.0, 1, Some(self.problem.batch.count), limits);
        let best =
            if limits.is_brief && first.time <= launch * HOST_BOUND { first } else { self.improve(first) };
        Some((best.outline, best.passes))
    }

    /// The outlines that fit, the fastest first.
    pub fn tried(mut self) -> Vec<Outline> {
        self.tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.tried.into_iter().map(|tried| tried.1).collect()
    }

    fn cut(&self, methods: Vec<Method>, most_cells: u64) -> (Outline, Vec<Pass>) {
        let flow = Flow::new(self.problem, self.dfts, &methods);
        let (phases, passes) = cuts::cheapest(&flow, most_cells, &self.prices);
        (Outline { methods, phases }, passes)
    }

    /// `None` if a pass does not fit, or the scratch is too large.
    fn trial(&mut self, methods: Vec<Method>, most_cells: u64) -> Option<Trial> {
        let Self { problem, usage, prices, .. } = *self;
        let (outline, passes) = self.cut(methods, most_cells);
        let mut grouper = Grouper::new(Route::new(problem, usage, passes), problem, prices);
        // The kernels serve a range of batches, so only a brief problem gets its methods for the batch in hand.
        grouper.batch = grouper.batch.filter(|_| prices.limits.is_brief);
        let (launches, time) = grouper.launches(Trailing::WhereFaster)?;
        let route = grouper.route;
        let scratch_bytes = if route.pads() {
            0
        } else {
            ScratchNeeds::new(&route, &launches, prices.limits).layout(1).bytes
        };
        if scratch_bytes > self.most_scratch {
            return None;
        }
        let mut passes = route.passes;
        // The route may have added a pass that only copies.
        passes.truncate(outline.phases.len());
        self.tried.push((time, outline.clone()));
        Some(Trial { outline, passes, time, scratch_bytes })
    }

    fn trial_with(&mut self, base: &Trial, at: usize, method: Method) -> Option<Trial> {
        let mut methods = base.outline.methods.clone();
        methods[at] = method;
        self.trial(methods, u64::MAX)
    }

    fn improve(&mut self, mut best: Trial) -> Trial {
        self.most_scratch = best.scratch_bytes.max(self.cheap_scratch(&best.passes));
        for at in 0..self.dfts.len() {
            let contenders = self.contenders(best, at).into_iter();
            best = contenders
                .map(|trial| self.settle(trial, at))
                .reduce(better)
                .expect("the best is among them");
        }
        let largest = best.passes.iter().map(Pass::tile_cells).max().unwrap_or(0);
        if self.dfts.len() > 1 && largest > self.prices.policy.capacity / LARGE_TILE_PART {
            best = self.trial(best.outline.methods.clone(), largest - 1).into_iter().fold(best, better);
        }
        best
    }

    fn cheap_scratch(&self, passes: &[Pass]) -> u64 {
        // Scratch would divide an interleaved batch into parts that use only a little of each cache line.
        if passes[0].shape(End::Source).extents.significant().dims().next() == Some(Dim::BATCH) {
            return 0;
        }
        let (output, limits) = (passes[passes.len() - 1].shape(End::Sink), self.prices.limits);
        let one_copy = output.extents.product_for(1).saturating_mul(limits.complex_bytes / output.per_cell());
        one_copy.min(preferred_scratch_bytes(limits.device)).min(limits.device.memory_bytes / CHEAP_PART)
    }

    /// The best one or two outcomes of the first decision for a DFT.
    fn contenders(&mut self, base: Trial, at: usize) -> Vec<Trial> {
        let (dft, current) = (&self.dfts[at], &base.outline.methods[at]);
        let mut methods = self.chooser.promising_methods(dft);
        if at > 0 && base.passes.len() > 1 && matches!(current, Method::Complex(_)) {
            methods.extend(self.chooser.joinable_splits(dft).into_iter().map(Method::Complex));
        }
        methods.extend(self.chooser.banded_methods(dft));
        methods.retain(|method| method != current);
        let mut trials: Vec<_> =
            methods.into_iter().filter_map(|method| self.trial_with(&base, at, method)).collect();
        trials.insert(0, base);
        trials.sort_by(|a, b| a.time.total_cmp(&b.time));
        trials.dedup_by(|later, earlier| later.outline.methods == earlier.outline.methods);
        let limit = trials[0].time * RIVAL;
        trials.into_iter().take(2).filter(|trial| trial.time <= limit).collect()
    }

    /// Makes the other decisions for a DFT, one after another.
    fn settle(&mut self, mut best: Trial, at: usize) -> Trial {
        let (mut decisions, mut place) = (self.chooser.decisions(&best.outline.methods[at]), 0);
        while let Some(variants) = decisions.get(place) {
            let before = best.outline.methods[at].clone();
            for variant in variants.iter().filter(|&variant| *variant != before) {
                best = self.trial_with(&best, at, variant.clone()).into_iter().fold(best, better);
            }
            if best.outline.methods[at] != before {
                decisions = self.chooser.decisions(&best.outline.methods[at]);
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
