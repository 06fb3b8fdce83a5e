//! Seeded random problems, planned for random devices, against the reference.

use super::machine::Machine;
use super::store::Store;
use super::{problems, reference};
use crate::device::Device;
use crate::problem::{Aliasing, Domain, Layout, Problem, Side, Usage};
use crate::schedule::Schedule;
use fastrand::Rng;
use rustfft::num_complex::Complex64;
use std::panic::{catch_unwind, AssertUnwindSafe};

/// The store, the byte and the size of each scalar of an element.
fn scalars(side: &Side, planes: [usize; 2], address: u64) -> Vec<(usize, u64, u64)> {
    let (at, bytes) = (address * side.element_bytes(), side.scalar.bytes());
    match side.layout {
        Layout::Real => vec![(planes[0], at, bytes)],
        Layout::Planar => vec![(planes[0], at, bytes), (planes[1], at, bytes)],
        Layout::Interleaved => vec![(planes[0], at, bytes), (planes[0], at + bytes, bytes)],
    }
}

fn element(stores: &mut [Store], scalars: &[(usize, u64, u64)]) -> Complex64 {
    let mut parts = scalars
        .iter()
        .map(|&(store, at, bytes)| stores[store].peek(at, bytes).expect("an element is written"));
    Complex64::new(parts.next().unwrap(), parts.next().unwrap_or(0.0))
}

fn random_filter(rng: &mut Rng, problem: &Problem) -> Vec<Complex64> {
    let Some(c) = &problem.convolution else { return vec![] };
    let sets =
        problem.loops.iter().chain([&problem.batch]).map(|own| own.count).filter(|_| c.filters_per_batch);
    let count = c.spectrum_distance * c.entries() * c.filters.count * sets.product::<u64>();
    let imaginary = f64::from(!problem.is_trigonometric());
    (0..count).map(|_| Complex64::new(rng.f64() - 0.5, (rng.f64() - 0.5) * imaginary)).collect()
}

fn check(rng: &mut Rng, problem: &Problem, usage: Usage, device: &Device) -> Schedule {
    let (schedule, programs) = Schedule::with_programs(problem, usage, device).unwrap();
    for program in &programs {
        let cells = (program.tile_cells + program.zero_bin_cells) * program.lanes;
        assert!(
            cells * 2 * problem.precision.bytes() <= device.local_bytes
                && program.group_size <= device.group_size
        );
    }
    let sides = [&problem.input, &problem.output];
    let elements = [false, true].map(|output| reference::elements(problem, output));
    let bytes = [0, 1].map(|end| {
        (elements[end].iter().map(|element| element.0).max().unwrap() + 1) * sides[end].element_bytes()
    });
    let (planes, sizes) = match usage.aliasing {
        Aliasing::Separate => ([[0, 1], [2, 3]], vec![bytes[0], bytes[0], bytes[1], bytes[1]]),
        Aliasing::InPlace => ([[0, 1], [0, 1]], vec![bytes[0].max(bytes[1]); 2]),
        Aliasing::Overlapping => {
            ([[0, 1], [sides[0].planes() - 1, 2 - sides[0].planes()]], vec![bytes[0].max(bytes[1]); 2])
        }
    };
    let cell_bytes = sides[0].scalar.bytes().min(sides[1].scalar.bytes());
    let mut stores: Vec<_> = sizes.into_iter().map(|bytes| Store::new(bytes, cell_bytes)).collect();
    let located = |end: usize, address| scalars(sides[end], planes[end], address);
    for (store, at, bytes) in elements[0].iter().flat_map(|element| located(0, element.0)) {
        stores[store].poke(at, bytes, rng.f64() - 0.5);
    }

    let filter = random_filter(rng, problem);
    let turned = problem.domain == Domain::Complex && !problem.works_in_spectrum() && rng.bool();
    let backward = turned || usage.backward || problem.domain == Domain::HermitianToReal;
    let expected =
        reference::solve(problem, backward, |address| element(&mut stores, &located(0, address)), &filter);
    let (scale, sign, output_readable) =
        (0.5 + rng.f64(), if turned { -1.0 } else { 1.0 }, usage.output_readable);
    let mut machine = Machine {
        problem,
        planes,
        stores,
        filter: &filter,
        scale,
        sign,
        output_readable,
        callback_calls: [0; 2],
    };
    machine.run(&schedule, &programs);

    let largest = expected.iter().map(|value| value.norm()).fold(1.0, f64::max);
    for &(address, place) in &elements[1] {
        let imaginary = f64::from(problem.output.layout != Layout::Real);
        let wanted = Complex64::new(expected[place].re, expected[place].im * imaginary) * scale;
        let got = element(&mut machine.stores, &located(1, address));
        assert!((got - wanted).norm() < 1e-11 * largest, "element {address} is {got}, not {wanted}");
    }
    let writable = if usage.aliasing == Aliasing::InPlace { 0..2 } else { 1..2 };
    for (store, at, bytes) in
        writable.flat_map(|end| elements[end].iter().flat_map(move |element| located(end, element.0)))
    {
        machine.stores[store].excuse(at, bytes);
    }
    assert!(machine.stores.iter().all(Store::is_untouched), "only the output is written");
    let filters = problem.convolution.as_ref().map_or(1, |c| c.filters.count as usize);
    let counts = [elements[0].len() / filters, elements[1].len()];
    assert_eq!(
        machine.callback_calls,
        [0, 1].map(|end| counts[end] * usize::from(sides[end].callback.is_some()))
    );
    schedule
}

/// `CLFFTX_TEST_SEEDS=FIRST..END` runs other seeds. The plans must between them show all of `features`.
fn check_seeds(seeds: std::ops::Range<u64>, extended: bool, points: u64, features: &[&str]) {
    let chosen = std::env::var("CLFFTX_TEST_SEEDS").ok().map(|text| {
        let (first, end) = text.split_once("..").expect("CLFFTX_TEST_SEEDS is FIRST..END");
        first.parse::<u64>().unwrap()..end.parse().unwrap()
    });
    let (mut failures, mut unseen) = (vec![], features.to_vec());
    for seed in chosen.clone().unwrap_or(seeds) {
        let mut rng = Rng::with_seed(seed);
        let (device, (problem, usage)) =
            (problems::device(&mut rng), problems::problem(&mut rng, extended, points));
        match catch_unwind(AssertUnwindSafe(|| check(&mut rng, &problem, usage, &device))) {
            Ok(schedule) => {
                unseen.retain(|feature| !schedule.describe(problem.batch.count).contains(feature))
            }
            Err(_) => {
                let plan = catch_unwind(|| {
                    Schedule::new(&problem, usage, &device).map(|plan| plan.describe(problem.batch.count))
                });
                println!("seed {seed}: {problem:?}\n{usage:?}\n{device:?}\n{plan:?}\n");
                failures.push(seed);
            }
        }
    }
    assert!(failures.is_empty(), "failed seeds: {failures:?}");
    assert!(chosen.is_some() || unseen.is_empty(), "no plan had {unseen:?}");
}

#[test]
fn classic_problems() {
    check_seeds(0..1500, false, 4000, &["Rader", "Bluestein", "real pairs", "copy", "pass 4", "of scratch"]);
}

#[test]
fn extended_problems() {
    check_seeds(0..1500, true, 3000, &["Rader", "Bluestein", "pass 5"]);
}

#[test]
fn large_batches_of_both() {
    check_seeds(0..120, false, 60_000, &["from the cache"]);
    check_seeds(200..280, true, 40_000, &["from the cache"]);
}
