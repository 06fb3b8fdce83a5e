//! Makes the plan that some choices stand for. They may come from anywhere, so each is checked against the problem
//! and the device: the result is a correct plan or an error.

use super::algorithm::flow::{dfts, Dft, Flow};
use super::choices::{Choices, LaunchChoice, Outline, PassChoice};
use super::launch::coalesce::Budget;
use super::launch::geometry::Geometry;
use super::launch::limits::Limits;
use super::launch::scratch::{EnergyTerms, ScratchNeeds};
use super::launch::tile::Needs;
use super::launch::trail::Slabs;
use super::launch::LaunchPlan;
use super::passes::pass::{cut, Pass};
use super::passes::route::{without_idle_distances, Route};
use crate::error::{ensure, failure, Result};
use crate::kernel::Port;
use crate::problem::{Problem, Usage};

/// Bounds the work-items that fill up a launch's last group, for which 32-bit indices leave room.
pub const MOST_LINES: u64 = 1 << 15;

#[derive(Debug)]
pub struct Plan {
    pub choices: Choices,
    /// What the methods among the choices solve.
    pub(super) dfts: Vec<Dft>,
    /// The passes of all launches, before they took their forms.
    pub(super) passes: Vec<Pass>,
    pub launches: Vec<LaunchPlan>,
    pub scratch: ScratchNeeds,
    /// The plan is safe for batches up to this.
    pub largest_batch: u64,
    pub(super) cell_bytes: u64,
    /// The buffers of the input and of the output.
    pub(super) planes: [u64; 2],
}

impl Plan {
    pub fn build(problem: &Problem, usage: Usage, limits: &Limits, choices: Choices) -> Result<Self> {
        let (problem, largest_batch) = without_idle_distances(problem);
        let dfts = dfts(&problem, usage);
        let mut route = Route::new(&problem, usage, passes(&problem, &dfts, &choices.outline)?);
        let (needed, given) =
            (route.passes.len(), choices.launches.iter().map(|own| own.passes.len()).sum::<usize>());
        ensure!(
            needed == given,
            INVALID_ARG_VALUE,
            "the launches have {given} passes, but the plan has {needed}"
        );
        let (mut launches, mut first) = (vec![], 0);
        for (number, choice) in (1..).zip(&choices.launches) {
            let built = launch(&mut route, first, choice, limits);
            launches.push(built.map_err(|error| error.about(&format!("launch {number}")))?);
            first += choice.passes.len();
        }
        // A brief problem leaves compute units idle, and a launch takes much of its time.
        if let Some(last) = launches.last_mut().filter(|last| limits.is_brief && last.can_add_energies()) {
            last.energies = if problem.has_energies { problem.transforms() } else { 0 };
        }
        let scratch = ScratchNeeds::new(&route, &launches, limits);
        let largest_batch = largest_batch.min(route.largest_batch);
        let (cell_bytes, planes) =
            (limits.cell_bytes(), [Port::Input, Port::Output].map(|port| limits.planes(port)));
        Ok(Self { choices, dfts, passes: route.passes, launches, scratch, largest_batch, cell_bytes, planes })
    }

    /// The terms of the energies, if a launch after the plan's own must add them.
    pub fn terms_left(&self) -> Option<EnergyTerms> {
        self.scratch.energy_terms.filter(|_| self.launches.iter().all(|launch| launch.energies == 0))
    }
}

pub(super) fn passes(problem: &Problem, dfts: &[Dft], outline: &Outline) -> Result<Vec<Pass>> {
    let (needed, given) = (dfts.len(), outline.methods.len());
    ensure!(
        needed == given,
        INVALID_ARG_VALUE,
        "there are {given} methods, but the problem has {needed} DFTs"
    );
    for (&Dft { axis, field, length, .. }, method) in dfts.iter().zip(&outline.methods) {
        ensure!(
            method.solves() == (field, length),
            INVALID_ARG_VALUE,
            "axis {axis} needs a DFT of {length} {field} points, which `{method}` is not"
        );
    }
    let flow = Flow::new(problem, dfts, &outline.methods);
    cut(&flow, &outline.phases).ok_or_else(|| {
        failure!(INVALID_ARG_VALUE, "the passes must share {} phases, at least one each", flow.phases().len())
    })
}

fn launch(route: &mut Route, first: usize, choice: &LaunchChoice, limits: &Limits) -> Result<LaunchPlan> {
    let (&LaunchChoice { group_size, registers, .. }, run) = (choice, first..first + choice.passes.len());
    let limits = &limits.of_launch(route.meets(&run));
    // Calling in step comes before whole waves.
    let may_split_waves = run.len() == 1 && route.in_step(run.clone()) != [false; 2];
    check_group(choice, if may_split_waves { 1 } else { limits.least_group_size() }, limits)?;
    ensure!(
        route.may_share_kernel(run.clone()),
        INVALID_ARG_VALUE,
        "a user's texts cannot share this kernel"
    );
    let slabs = Slabs::new(route, run.clone(), limits);
    ensure!(slabs.is_some() || run.len() == 1, INVALID_ARG_VALUE, "its passes cannot trail each other here");
    let outer = slabs.as_ref().map(|slabs| slabs.loops.clone()).unwrap_or_default();

    let (mut passes, mut resident) = (vec![], u64::MAX);
    for (at, &PassChoice { lines, form, pieces }) in run.zip(&choice.passes) {
        let drafts = |budget| Geometry::drafts(route, at, &outer, budget, limits);
        let draft = Budget::BEST_FIRST.into_iter().flat_map(drafts).find(|draft| draft.form == form);
        let draft = draft.ok_or_else(|| failure!(INVALID_ARG_VALUE, "pass {} has no such form", at + 1))?;
        let lanes = limits.lanes;
        ensure!(
            (1..=MOST_LINES).contains(&lines) && lines.is_multiple_of(lanes),
            INVALID_ARG_VALUE,
            "a group takes a multiple of {lanes} lines up to {MOST_LINES}, not {lines}"
        );
        ensure!(
            draft.keeps_step(lines, group_size, limits),
            INVALID_ARG_VALUE,
            "the work-items of pass {} would not call its callback in step",
            at + 1
        );
        let geometry = Geometry { lines, pieces, group_size, registers, ..draft };
        let holding = geometry.holding(&Needs::new(&geometry.pass), limits).ok_or_else(|| {
            let room = if pieces > 1 { format!("{pieces} pieces") } else { "local memory".into() };
            failure!(INVALID_ARG_VALUE, "{lines} lines of pass {} do not fit in {room}", at + 1)
        })?;
        resident = resident.min(limits.resident(holding.cells, group_size, registers));
        passes.push(geometry);
    }
    let mut launch = LaunchPlan::new(route, first, passes, slabs, resident, limits);
    launch.finish(route, limits);
    Ok(launch)
}

fn check_group(
    &LaunchChoice { group_size, registers, .. }: &LaunchChoice,
    least: u64,
    limits: &Limits,
) -> Result<()> {
    let most = limits.group_size;
    ensure!(
        (least..=most).contains(&group_size) && group_size.is_multiple_of(least),
        INVALID_ARG_VALUE,
        "a group has a multiple of {least} work-items up to {most}, not {group_size}"
    );
    let allowed = if limits.is_cpu() { &[0] } else { limits.hardware.register_limits };
    ensure!(
        allowed.contains(&registers),
        INVALID_ARG_VALUE,
        "registers are one of {allowed:?}, not {registers}"
    );
    ensure!(
        limits.resident(0, group_size, registers) > 0,
        INVALID_ARG_VALUE,
        "a compute unit lacks {registers} registers for each of {group_size} work-items"
    );
    Ok(())
}
