//! Finds the fastest plan of each given problem.
//!
//! The estimate may be far off for this device, so the race has the best plan under each nearby description besides
//! the runners-up, and moves on to a description that does better. Every plan is built as a later process will build it.

use std::time::Duration;

use super::course::{Course, INCUMBENT};
use super::effort::{in_parallel, Effort};
use super::report::Tuned;
use crate::device::Adjustments;
use crate::error::{ensure, failure, Result};
use crate::problem::{notation, Problem, Usage};
use crate::runtime::build::build;
use crate::runtime::plan::check_device;
use crate::runtime::stored::Planned;
use crate::runtime::supply;
use crate::schedule::best_choices;

/// The search's best plans that are timed under the leading description.
const BEST_FEW: usize = 12;
/// The nearby descriptions that come before those.
const PROMISING: usize = 3;
/// Those under a description with another cache, which reach the form that trails even if the estimate is against it.
const TRAILING_FEW: usize = 3;
/// The race moves on to another description whose plan is so much faster than all before, at most so often.
const MOVING_GAIN: f64 = 1.02;
const MOST_MOVES: usize = 3;
/// Plans that are built before the next look at the clock and the leader.
const LARGEST_WAVE: usize = 8;
/// So many are timed again at the end, so many times.
const FINALISTS: usize = 3;
const FINAL_TURNS: usize = 3;
/// A smaller gain is noise, and the incumbent stays.
const LEAST_GAIN: f64 = 1.005;

/// A name for people, and what it stands for.
pub type Subject = (String, Result<(Problem, Usage)>);

#[derive(Clone, PartialEq)]
struct Candidate {
    adjustments: Adjustments,
    choices: String,
}

/// Stores each winner as soon as it is known. Fails only if that does.
pub fn tune_plans(mut effort: Effort, mut subjects: Vec<Subject>) -> Result<Vec<Tuned>> {
    let mut seen = vec![];
    subjects.retain(|(_, plan)| {
        plan.as_ref().map_or(true, |plan| !seen.contains(plan) && (seen.push(plan.clone()), true).1)
    });
    let count = subjects.len() as f64;
    for (done, (subject, plan)) in (0..).map(f64::from).zip(subjects) {
        // Each gets an equal part of the time that is left.
        let until = effort.spent() + (1.0 - effort.spent()) / (count - done);
        let raced = plan.and_then(|(problem, usage)| {
            let race =
                Race { effort: &mut effort, subject: &subject, shares: [done / count, 1.0 / count], until };
            race.run(problem.with_stand_ins(), usage)
        });
        let tuned = match raced {
            Ok((tuned, Some((adjustments, plan)))) => {
                effort.store(adjustments, Some(plan), &tuned).map(|()| tuned)?
            }
            Ok((tuned, None)) => tuned,
            Err(error) => Tuned::untimed(subject, Some(error)),
        };
        effort.report(tuned, (done + 1.0) / count);
    }
    Ok(effort.results)
}

struct Race<'a, 'b> {
    effort: &'a mut Effort<'b>,
    subject: &'a str,
    /// Of all the work: that which is done, and this race's.
    shares: [f64; 2],
    until: f64,
}

/// The candidates that have run, each with its runner.
type Field = Vec<(Candidate, usize)>;

impl Race<'_, '_> {
    fn may_go_on(&mut self, done: f64) -> bool {
        self.effort.may_go_on(self.subject, self.shares[0] + done * self.shares[1], self.until)
    }

    fn run(mut self, problem: Problem, usage: Usage) -> Result<(Tuned, Option<(Adjustments, Planned)>)> {
        if !self.may_go_on(0.0) {
            return Ok((Tuned::untimed(self.subject.into(), None), None));
        }
        let site = self.effort.site.about(self.subject);
        ensure!(problem.runs_only_own_code(), NOT_IMPLEMENTED, "a user's code is never run on private data");
        check_device(&problem, &site.device)?;
        let incumbent = supply::executable(&site, &problem, usage)?;
        let mut course = Course::new(&site, problem, incumbent)?;
        let mut adjustments = supply::tunings(&site).for_device().map(|found| found.1).unwrap_or_default();
        let mut field = Field::new();
        let present = Candidate { adjustments, choices: course.choices(INCUMBENT) };
        self.enter(&mut course, &mut field, &[present])?;
        let (mut waiting, mut moves) = (self.candidates(&course, &field, adjustments), 0);
        while !waiting.is_empty() && self.may_go_on(field.len() as f64 / (field.len() + waiting.len()) as f64)
        {
            let record = leader(&course, &field).map_or(Duration::MAX, |earlier| earlier.1);
            let wave: Vec<_> =
                waiting.drain(..self.effort.threads.min(LARGEST_WAVE).min(waiting.len())).collect();
            self.enter(&mut course, &mut field, &wave)?;
            let better = leader(&course, &field)
                .filter(|now| now.0 != adjustments && now.1.mul_f64(MOVING_GAIN) < record);
            if let Some((better, _)) = better.filter(|_| moves < MOST_MOVES) {
                (adjustments, moves) = (better, moves + 1);
                waiting = self.candidates(&course, &field, adjustments);
            }
        }
        self.finish(&mut course, &field)
    }

    /// Those that have not run yet, the most promising first.
    fn candidates(&self, course: &Course, field: &Field, around: Adjustments) -> Vec<Candidate> {
        let (site, problem) = (&self.effort.site, &course.problem);
        let neighbours = around.neighbours(&site.device, supply::may_use_atomics(site, problem));
        let few =
            |other: Adjustments| (other, if other.differs_in_cache(&around) { TRAILING_FEW } else { 1 });
        let mut wanted: Vec<_> = neighbours.into_iter().map(few).collect();
        wanted.insert(PROMISING.min(wanted.len()), (around, BEST_FEW));
        let found = in_parallel(self.effort.threads, &wanted, |&(adjustments, count)| {
            let all = best_choices(
                problem,
                course.usage,
                &supply::adjusted(site, problem, adjustments, None),
                count,
            );
            all.unwrap_or_default()
                .into_iter()
                .map(|choices| Candidate { adjustments, choices })
                .collect::<Vec<_>>()
        });
        found.into_iter().flatten().filter(|own| field.iter().all(|entered| entered.0 != *own)).collect()
    }

    /// Builds side by side, then times and checks with the host at rest.
    fn enter(&self, course: &mut Course, field: &mut Field, wave: &[Candidate]) -> Result<()> {
        let (site, problem, usage) = (self.effort.site.quiet(), &course.problem, course.usage);
        let built = in_parallel(self.effort.threads, wave, |Candidate { adjustments, choices }| {
            build(&site, problem, usage, &supply::adjusted(&site, problem, *adjustments, Some(choices)))
        });
        for (candidate, executable) in wave.iter().zip(built) {
            let Ok(executable) = executable else { continue };
            let runner = course.enter(executable)?;
            course.is_right(runner)?;
            field.push((candidate.clone(), runner));
        }
        Ok(())
    }

    fn finish(&self, course: &mut Course, field: &Field) -> Result<(Tuned, Option<(Adjustments, Planned)>)> {
        let others =
            ranked(course, field).into_iter().map(|entry| entry.1).filter(|&runner| runner != INCUMBENT);
        let finalists: Vec<usize> = [INCUMBENT].into_iter().chain(others.take(FINALISTS)).collect();
        course.time_again(&finalists, FINAL_TURNS)?;
        let handicap = |runner: usize| if runner == INCUMBENT { 1.0 } else { LEAST_GAIN };
        let times = finalists
            .iter()
            .filter_map(|&runner| Some((course.time(runner)?.mul_f64(handicap(runner)), runner)));
        let winner = times.min().map(|fastest| fastest.1);
        let winner = winner.ok_or_else(|| failure!(WRONG_RESULT, "every plan has failed"))?;
        let after = course.time(winner).unwrap_or_default();
        let entry =
            field.iter().find(|entry| entry.1 == winner).map(|(Candidate { adjustments, choices }, _)| {
                let key = notation::write(&course.problem, course.usage);
                (*adjustments, Planned { key, batch: course.problem.batch.count, choices: choices.clone() })
            });
        let tuned = Tuned {
            subject: self.subject.into(),
            before: course.time(INCUMBENT).unwrap_or(after),
            after,
            tried: course.tried(),
            wrong: course.wrong,
            outcome: format!(
                "{} {}",
                if winner == INCUMBENT { "keeps" } else { "now" },
                course.choices(winner)
            ),
            error: None,
        };
        Ok((tuned, entry))
    }
}

fn leader(course: &Course, field: &Field) -> Option<(Adjustments, Duration)> {
    let (candidate, runner) = *ranked(course, field).first()?;
    Some((candidate.adjustments, course.time(*runner)?))
}

/// The first candidate of each runner that is still in the race, the fastest first.
fn ranked<'a>(course: &Course, field: &'a Field) -> Vec<&'a (Candidate, usize)> {
    let mut running: Vec<_> = field.iter().filter(|entry| course.time(entry.1).is_some()).collect();
    running.sort_by_key(|entry| (course.time(entry.1), entry.1));
    running.dedup_by_key(|entry| entry.1);
    running
}
