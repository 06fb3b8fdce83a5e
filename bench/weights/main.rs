//! Lists, times and analyses plans, for fitting the estimate's weights. README.md in this folder has the method.
//!
//! Each command reads a list from its standard input. A list has a line for each case, and under it an indented
//! line for each plan: its time, or `-`, and then its choices.

mod timer;

use clfftx::tuning::{Case, Choices};
use std::io::{stdin, stdout, Write};
use std::path::Path;
use timer::Timer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: weights COMMAND < LIST
  plans COUNT AMONG   adds to each case the search's best plan, and random ones of its best AMONG, COUNT in all
  time LOCK           times the plans on the first GPU; processes that share the file LOCK take turns
  amounts             prints the timed plans with their amounts, a line of JSON for each";

struct Entry {
    case: String,
    plans: Vec<(Option<f64>, Choices)>,
}

fn explained<T>(result: std::result::Result<T, clfftx::Error>, case: &str) -> Result<T> {
    result.map_err(|error| format!("{case}: {error}").into())
}

/// Hands over each entry as soon as it is complete, so that commands in a pipe work side by side.
fn for_each_entry(mut handle: impl FnMut(Entry) -> Result<()>) -> Result<()> {
    let mut open: Option<Entry> = None;
    for line in stdin().lines() {
        let line = line?;
        if let Some(plan) = line.strip_prefix("  ") {
            let (time, choices) = plan.split_once(' ').ok_or("a plan lacks its choices")?;
            let entry = open.as_mut().ok_or("a plan comes before any case")?;
            let time = (time != "-").then(|| time.parse()).transpose()?;
            entry.plans.push((time, explained(choices.parse(), &entry.case)?));
        } else if !line.is_empty() && !line.starts_with('#') {
            open.replace(Entry { case: line, plans: vec![] }).map_or(Ok(()), &mut handle)?;
        }
    }
    open.map_or(Ok(()), handle)
}

/// In one write, so that a process that is stopped leaves whole entries.
fn print(Entry { case, plans }: &Entry) -> Result<()> {
    let time = |time: &Option<f64>| time.map_or("-".into(), |time| format!("{time:.3}"));
    let plans: String = plans.iter().map(|(own, choices)| format!("  {} {choices}\n", time(own))).collect();
    Ok(stdout().write_all(format!("{case}\n{plans}").as_bytes())?)
}

fn add_plans(mut entry: Entry, count: usize, among: usize, rng: &mut fastrand::Rng) -> Result<()> {
    let mut best = explained(Case::new(&entry.case).best(among), &entry.case)?;
    rng.shuffle(&mut best[1..]);
    for choices in best.into_iter().take(count) {
        if entry.plans.iter().all(|plan| plan.1 != choices) {
            entry.plans.push((None, choices));
        }
    }
    print(&entry)
}

fn time(mut entry: Entry, timer: &mut Timer) -> Result<()> {
    let case = Case::new(&entry.case);
    let schedules = entry.plans.iter().map(|plan| explained(case.schedule(plan.1.clone()), &entry.case));
    match timer.time(&case.data(), &schedules.collect::<Result<Vec<_>>>()?) {
        Ok(times) => entry.plans.iter_mut().zip(times).for_each(|(plan, time)| plan.0 = Some(time)),
        // The entry goes out with no times, for a look at its plans.
        Err(error) => eprintln!("weights: {}: {error}", entry.case),
    }
    print(&entry)
}

fn print_amounts(entry: Entry) -> Result<()> {
    let case = Case::new(&entry.case);
    for (time, choices) in entry.plans.into_iter().filter_map(|plan| Some((plan.0?, plan.1))) {
        let (text, estimates) = (choices.to_string(), explained(case.estimates(choices), &entry.case)?);
        let launches: Vec<_> =
            estimates.iter().map(|own| own.amounts.0.map(|each| each / case.time_unit())).collect();
        let resident: Vec<_> = estimates.iter().map(|own| own.resident).collect();
        let plan = format!(r#""case": {:?}, "choices": {text:?}, "time": {time}"#, entry.case);
        let brief = case.data().is_brief;
        writeln!(
            stdout(),
            r#"{{{plan}, "brief": {brief}, "resident": {resident:?}, "amounts": {launches:?}}}"#
        )?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["plans", count, among] => {
            let (count, among, mut rng) = (count.parse()?, among.parse()?, fastrand::Rng::with_seed(0));
            for_each_entry(|entry| add_plans(entry, count, among, &mut rng))
        }
        ["time", lock] => {
            let mut timer = Timer::new(Path::new(lock))?;
            for_each_entry(|entry| time(entry, &mut timer))
        }
        ["amounts"] => for_each_entry(print_amounts),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    }
}
