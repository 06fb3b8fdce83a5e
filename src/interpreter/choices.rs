//! Choices other than the search's best: its runners-up, damaged texts, and those of other plans and devices.

use super::case::{check, Case};
use super::machine::Event;
use super::tests::seeds;
use crate::device::{Hardware, Rounding};
use crate::error::{Result, Status};
use crate::plan::algorithm::callers::Callers;
use crate::plan::launch::limits::Limits;
use crate::plan::launch::pieces::PIECES;
use crate::plan::{search, Choices};
use crate::schedule::Schedule;
use fastrand::Rng;
use std::collections::BTreeSet;
use std::panic::{catch_unwind, AssertUnwindSafe};

fn case(seed: u64) -> Case {
    match seed % 4 {
        0 => Case::trailing(seed),
        other => Case::random(seed, other == 1, 2000),
    }
}

fn best(case: &Case, count: usize) -> Vec<Choices> {
    search::best(&case.problem, case.usage, &Limits::new(&case.problem, &case.device), count).unwrap()
}

/// Runs the plan that the text stands for, unless it is refused.
fn run(case: &Case, text: &str) -> Result<Schedule> {
    let attempt = AssertUnwindSafe(|| {
        let (schedule, programs) = Schedule::replay(&case.problem, case.usage, &case.device, text.parse()?)?;
        check(case, &schedule, &programs);
        Ok(schedule)
    });
    catch_unwind(attempt).unwrap_or_else(|_| panic!("{text}\n{case:?}"))
}

#[test]
fn runners_up_are_distinct_and_right() {
    let mut others = 0;
    for case in seeds(0..120).map(case) {
        let texts: Vec<String> = best(&case, 5).iter().map(Choices::to_string).collect();
        assert_eq!(texts.iter().collect::<BTreeSet<_>>().len(), texts.len(), "{texts:#?}");
        let schedules: Vec<_> = texts.iter().map(|text| run(&case, text).unwrap()).collect();
        assert!(schedules[0].kernels == case.plan().0.kernels, "{}", texts[0]);
        others += texts.len() - 1;
    }
    assert!(others >= 200, "only {others} runners-up");
}

/// The search takes pieces only for large tiles, which few seeds have.
#[test]
fn any_tile_can_live_in_registers() {
    let mut taken = 0;
    for case in seeds(0..900).map(case).filter(|case| case.device.cpu_lanes.is_none()) {
        let (rng, mut choices) = (&mut Rng::with_seed(case.seed), best(&case, 1).remove(0));
        choices.set_pieces(|| rng.choice(PIECES[1..].iter().copied()).unwrap());
        let Ok((schedule, programs)) =
            Schedule::replay(&case.problem, case.usage, &case.device, choices.clone())
        else {
            continue;
        };
        assert_eq!(choices.to_string().parse::<Choices>().unwrap(), choices);
        let events = catch_unwind(AssertUnwindSafe(|| check(&case, &schedule, &programs)));
        taken += usize::from(
            events.unwrap_or_else(|_| panic!("{choices}\n{case:?}")).contains(&Event::ExchangeInPieces),
        );
    }
    assert!(taken >= 200, "only {taken} were taken");
}

/// Numbers, words and single signs.
fn tokens(text: &str) -> Vec<String> {
    let class = |letter: char| (letter.is_ascii_digit(), letter.is_alphabetic() || letter == '-');
    let letters: Vec<char> = text.chars().collect();
    let runs = letters.chunk_by(|&a, &b| class(a) == class(b) && class(a) != (false, false));
    runs.map(String::from_iter).filter(|token| token != " ").collect()
}

fn damaged(rng: &mut Rng, text: &str, donor: &str) -> String {
    let (mut own, donor) = (tokens(text), tokens(donor));
    let numbers: Vec<usize> = (0..own.len()).filter(|&at| own[at].parse::<u64>().is_ok()).collect();
    let (at, number_at) = (rng.usize(..own.len()), rng.choice(&numbers).copied().unwrap_or(0));
    let number: u64 = own[number_at].parse().unwrap_or(1);
    match rng.u32(..8) {
        0 => drop(own.remove(at)),
        1 => own.insert(at, donor[rng.usize(..donor.len())].clone()),
        2 => own.swap(number_at, rng.choice(&numbers).copied().unwrap_or(0)),
        3 => own.insert(number_at + 1, rng.choice(["widened", "copy-in", "copy-out", "é"]).unwrap().into()),
        4 => {
            let glues: Vec<usize> = (0..own.len()).filter(|&at| own[at] == "x" || own[at] == "|").collect();
            own[rng.choice(glues).unwrap_or(at)] = rng.choice(["x", "|"]).unwrap().into();
        }
        5 => own[number_at] = rng.choice([0, 1, 1 << 15, 1 << 32, u64::MAX]).unwrap().to_string(),
        _ => {
            let near =
                [number / 2, number.saturating_mul(2), number.saturating_add(1), number.saturating_add(32)];
            own[number_at] = rng.choice(near).unwrap().to_string();
        }
    }
    own.join(" ")
}

#[test]
fn a_damaged_text_is_refused_or_right() {
    let (mut taken, mut refused) = (0, 0);
    for case in seeds(0..250).map(case) {
        let (rng, text) = (&mut Rng::with_seed(case.seed), best(&case, 1)[0].to_string());
        let donor = best(&Case { device: self::case(case.seed + 1).device, ..self::case(case.seed) }, 1)[0]
            .to_string();
        let mut texts: BTreeSet<String> = (0..12).map(|_| damaged(rng, &text, &donor)).collect();
        texts.extend([
            damaged(rng, texts.first().unwrap(), &donor),
            text[..rng.usize(..text.len())].into(),
            donor,
        ]);
        for other in texts.iter().filter(|other| tokens(other) != tokens(&text)) {
            match run(&case, other) {
                Ok(_) => taken += 1,
                Err(error) => {
                    assert_eq!(error.status, Status::INVALID_ARG_VALUE, "{other}");
                    refused += 1;
                }
            }
        }
    }
    assert!(taken >= 200 && refused >= 1000, "{taken} taken, {refused} refused");
}

fn radices(rng: &mut Rng, length: u64, glues: &[&str]) -> String {
    match rng.choice((2..=length.min(64)).filter(|&radix| length.is_multiple_of(radix)).collect::<Vec<_>>()) {
        Some(radix) if radix < length => {
            format!("{radix}{}{}", glues[rng.usize(..glues.len())], radices(rng, length / radix, glues))
        }
        _ => length.to_string(),
    }
}

/// Any recipe of the right length that the grammar might allow, whether or not the search would think of it.
fn recipe(rng: &mut Rng, length: u64) -> String {
    let factor = rng.choice((2..=length).filter(|&factor| length.is_multiple_of(factor)).collect::<Vec<_>>());
    let Some(factor) = factor.filter(|&factor| factor > 13 && rng.bool()) else {
        return radices(rng, length, &["x", "x", "|"]);
    };
    let first = if (2..factor).all(|divisor| !factor.is_multiple_of(divisor)) && rng.bool() {
        format!("Rader {factor} ({})", radices(rng, factor - 1, &["x"]))
    } else {
        let padded = rng.u64(factor * 3 / 2..3 * factor).next_multiple_of(8);
        format!("Bluestein {factor} ({})", radices(rng, padded, &["x", "x", "|"]))
    };
    match rng.u32(..3) {
        _ if factor == length => first,
        0 => format!("{first}x{}", radices(rng, length / factor, &["x"])),
        1 => format!("{first} | {}", recipe(rng, length / factor)),
        _ => format!("{} | {first}", recipe(rng, length / factor)),
    }
}

fn real_recipe(rng: &mut Rng, length: u64) -> String {
    let height = rng.choice((1..=length).filter(|&height| length.is_multiple_of(height)).collect::<Vec<_>>());
    let height = height.filter(|_| rng.bool()).unwrap_or(length);
    let first = match height.is_multiple_of(2) && rng.bool() {
        true => format!("real pairs ({})", recipe(rng, height / 2)),
        false => format!("real ({})", recipe(rng, height)),
    };
    if height == length {
        return first;
    }
    format!("{first} | {}", recipe(rng, length / height))
}

/// Random methods, cuts and launches. The error for a wrong number of phases would hide all else, so the test
/// tries the numbers in turn.
#[test]
fn any_choices_that_are_taken_are_right() {
    use crate::plan::algorithm::flow::dfts;
    use crate::plan::algorithm::shape::Field;
    let mut taken = 0;
    for case in seeds(0..500).map(case) {
        let (rng, limits) = (&mut Rng::with_seed(case.seed), Limits::new(&case.problem, &case.device));
        let methods = dfts(&case.problem, case.usage).into_iter().map(|dft| match dft.field {
            Field::Real => real_recipe(rng, dft.length),
            Field::Complex => recipe(rng, dft.length),
        });
        let methods = methods.collect::<Vec<_>>().join(" & ");
        let group = format!(
            "group {} registers {}:",
            limits.least_group_size(),
            if limits.is_cpu() { 0 } else { 64 }
        );
        let mut random_text = |phases: usize| {
            let (mut counts, mut launches) =
                (vec![1], format!("{group} lines {}", limits.lanes * rng.u64(1..4)));
            for _ in 1..phases {
                if rng.u32(..3) == 0 {
                    *counts.last_mut().unwrap() += 1;
                    continue;
                }
                counts.push(1);
                let glue = if rng.u32(..4) == 0 { "+".into() } else { format!("/ {group}") };
                launches += &format!(" {glue} lines {}", limits.lanes * rng.u64(1..4));
            }
            let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
            format!("{methods} / phases {} / {launches}", counts.join("+"))
        };
        taken += (1..16).chain(1..16).filter(|&phases| run(&case, &random_text(phases)).is_ok()).count();
    }
    assert!(taken >= 200, "only {taken} were taken");
}

/// GPUs that differ from the timed one in every figure.
fn invented(rng: &mut Rng, timed: Hardware) -> Hardware {
    let wave = rng.choice([8, 16, 64]).unwrap();
    Hardware {
        wave,
        schedulers: rng.choice([1, 2, 8]).unwrap(),
        register_file: 256,
        register_limits: rng.choice([&[24, 36, 64, 84, 128, 256][..], &[128]]).unwrap(),
        data_registers: rng.choice([None, Some(40), Some(76)]).unwrap(),
        most_resident_groups: rng.choice([16, 112]).unwrap(),
        most_resident_items: 40 * wave,
        local_bytes: 64 << 10,
        group_overhead_bytes: 0,
        reserved_bytes: 0,
        local_rounding: rng.choice([Rounding::Multiple(512), Rounding::PowerOfTwo]).unwrap(),
        banks: rng.choice([16, 64]).unwrap(),
        bank_bytes: rng.choice([4, 8]).unwrap(),
        on_chip_bytes: 80 << 10,
        cache_line_bytes: 64,
        sector_bytes: rng.choice([16, 64]).unwrap(),
        prefetch_bytes: 128,
        bytes_in_flight: 8 << 10,
        ..timed
    }
}

#[test]
fn invented_gpus_get_right_plans_of_whole_waves() {
    let mut waves = BTreeSet::new();
    // Groups that call in step are sized by their work instead.
    let is_free =
        |case: &Case| case.device.cpu_lanes.is_none() && Callers::of(&case.problem).in_step == [false; 2];
    for mut case in seeds(0..300).map(case).filter(is_free) {
        let hardware = invented(&mut Rng::with_seed(case.seed), case.device.hardware);
        case.device.hardware = hardware;
        case.device.local_bytes = case.device.local_bytes.min(hardware.local_bytes);
        let least = Limits::new(&case.problem, &case.device).least_group_size();
        let (schedule, programs) = case.plan();
        check(&case, &schedule, &programs);
        for program in programs {
            assert!(program.group_size.is_multiple_of(least), "{case:?}");
            assert!(program.register_limit.is_none_or(|limit| hardware.register_limits.contains(&limit)));
            waves.extend((program.group_size == hardware.wave).then_some(hardware.wave));
        }
    }
    assert_eq!(waves, [8, 16, 64].into());
}
