//! Joins the passes of a route into launches.

use super::groups::Member;
use super::sizing::{self, Sizing};
use crate::plan::choices::{Choices, LaunchChoice, Outline};
use crate::plan::cost::candidate::Place;
use crate::plan::cost::policy::SMALL_PART;
use crate::plan::cost::rough::Prices;
use crate::plan::launch::coalesce::Budget;
use crate::plan::launch::geometry::Geometry;
use crate::plan::launch::limits::{Limits, STAYING_PART};
use crate::plan::launch::trail::{Slabs, MOST_TRAILING_PASSES};
use crate::plan::launch::LaunchPlan;
use crate::plan::passes::route::Route;
use crate::problem::Problem;
use std::ops::Range;

/// How often a caller is taken to wait for a brief transform before the next. A rule of thumb.
const WAITING_SHARE: f64 = 0.2;

/// Which passes share a launch, of those that can.
#[derive(Clone, Copy, PartialEq)]
pub enum Trailing {
    WhereFaster,
    Always,
    Never,
}

pub struct Grouper<'a> {
    pub route: Route,
    /// The batch count, if the groups should shrink until there are enough to fill the device.
    pub batch: Option<u64>,
    prices: Prices<'a>,
}

/// The batch that the groups of a plan with so many passes are sized for. `None` stands for a long one.
pub fn sized_for(problem: &Problem, passes: usize, limits: &Limits) -> Option<u64> {
    (passes > 1 || limits.is_brief).then_some(problem.batch.count)
}

/// Adds the host's time for some launches to their estimate, which is for one transform on one compute unit.
pub fn with_host_time(estimate: f64, launches: usize, batch: Option<u64>, limits: &Limits) -> f64 {
    let all = limits.hardware.launch_time * limits.device.compute_units * launches as u64;
    let host = batch.map_or(0.0, |batch| all as f64 / batch as f64);
    match limits.is_brief {
        // The host runs ahead of the device, so the slower decides, unless the caller waits after each call.
        true => estimate.max(host) + WAITING_SHARE * estimate.min(host),
        false => estimate + host,
    }
}

impl<'a> Grouper<'a> {
    pub fn new(route: Route, problem: &Problem, prices: Prices<'a>) -> Self {
        Self { batch: sized_for(problem, route.passes.len(), prices.limits), route, prices }
    }

    /// Completes the outline that the route was made from.
    pub fn choices(mut self, outline: Outline, trailing: Trailing) -> Option<Choices> {
        let launches =
            self.launches(trailing)?.0.iter().map(|launch| LaunchChoice::of(&launch.passes)).collect();
        Some(Choices { outline, launches })
    }

    /// The launches, not yet finished, and their time. `None` if a pass does not fit. Moves scratch of the route
    /// into the ring where it can.
    pub fn launches(&mut self, trailing: Trailing) -> Option<(Vec<LaunchPlan>, f64)> {
        let (count, limits) = (self.route.passes.len(), self.prices.limits);
        let mut alone: Vec<Sizing> =
            (0..count).map(|at| self.sized(at..at + 1, None)).collect::<Option<_>>()?;
        let (mut launches, mut total, mut first) = (vec![], 0.0, 0);
        while first < count {
            let mut lengths = (2..=alone.len().min(MOST_TRAILING_PASSES)).rev();
            let joined = lengths.find_map(|length| self.joined(first, &alone[..length], trailing));
            let (Sizing { passes, resident, time }, slabs) = match joined {
                Some((sizing, slabs)) => {
                    alone.drain(..sizing.passes.len());
                    (sizing, Some(slabs))
                }
                None => (alone.remove(0), None),
            };
            let launch = LaunchPlan::new(&mut self.route, first, passes, slabs, resident, limits);
            first += launch.passes.len();
            total += time;
            launches.push(launch);
        }
        let total = with_host_time(total, launches.len(), self.batch, limits);
        Some((launches, total))
    }

    /// Other ways to size the launch of the passes in `run`, the best first.
    pub fn resizings(&self, run: Range<usize>) -> Vec<LaunchChoice> {
        let slabs = Slabs::new(&self.route, run.clone(), self.prices.limits);
        let prices = Prices { limits: &self.prices.limits.of_launch(self.route.meets(&run)), ..self.prices };
        let all = |budget| sizing::all(&self.members(run.clone(), slabs.as_ref(), budget), &prices);
        Budget::BEST_FIRST.into_iter().map(all).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn members<'m>(&'m self, run: Range<usize>, slabs: Option<&'m Slabs>, budget: Budget) -> Vec<Member<'m>> {
        let Self { ref route, batch, prices } = *self;
        let outer = slabs.map(|slabs| slabs.loops.clone()).unwrap_or_default();
        let member = |at: usize| Member {
            drafts: Geometry::drafts(route, at, &outer, budget, prices.limits),
            place: Place { ends: route.ends(at), at: at - run.start, passes: run.len(), slabs, batch },
        };
        run.clone().map(member).collect()
    }

    fn sized(&self, run: Range<usize>, slabs: Option<&Slabs>) -> Option<Sizing> {
        let prices = Prices { limits: &self.prices.limits.of_launch(self.route.meets(&run)), ..self.prices };
        let best = |budget| sizing::best(self.members(run.clone(), slabs, budget), &prices);
        Budget::BEST_FIRST.into_iter().find_map(best)
    }

    /// The passes from `first` on as one launch, if that is possible and better than having them `apart`.
    fn joined(&self, first: usize, apart: &[Sizing], trailing: Trailing) -> Option<(Sizing, Slabs)> {
        let (run, limits) = (first..first + apart.len(), self.prices.limits);
        let device = limits.device;
        let slabs = Slabs::new(&self.route, run.clone(), limits)?;
        let is_settled = match self.batch.map(|batch| slabs.count(batch).saturating_mul(slabs.bytes)) {
            _ if trailing == Trailing::Never => return None,
            _ if trailing == Trailing::Always => true,
            // A wait within the launch costs less than the host's time for another launch.
            Some(bytes) if self.prices.policy.is_small || bytes <= device.shared_cache_bytes / SMALL_PART => {
                true
            }
            _ if limits.is_brief => false,
            Some(bytes) if bytes < device.shared_cache_bytes / STAYING_PART => return None,
            _ => device.always_trails,
        };
        let sizing = self.sized(run, Some(&slabs))?;
        let whole =
            |time, launches| with_host_time(time, launches, self.batch.filter(|_| limits.is_brief), limits);
        let is_faster = whole(sizing.time, 1) < whole(apart.iter().map(|own| own.time).sum(), apart.len());
        (is_settled || is_faster).then_some((sizing, slabs))
    }
}
