//! One seeded problem on its device: runs its programs on random data, and compares with the reference.

use super::filters::{self, Taps};
use super::machine::{Event, Machine};
use super::reference::Results;
use super::store::Store;
use super::{problems, reference};
use crate::device::Device;
use crate::ir::Program;
use crate::kernel::Argument;
use crate::problem::{Aliasing, Domain, Layout, Problem, Role, Side, Usage};
use crate::schedule::Schedule;
use fastrand::Rng;
use rustfft::num_complex::Complex64;
use std::collections::BTreeSet;

#[derive(Debug)]
pub struct Case {
    pub seed: u64,
    pub problem: Problem,
    pub usage: Usage,
    pub device: Device,
    pub taps: Option<Taps>,
}

impl Case {
    /// `extended` allows what only clfftx.h can ask for. The problem has up to about `points` elements.
    pub fn random(seed: u64, extended: bool, points: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (device, (problem, usage)) =
            (problems::device(&mut rng), problems::problem(&mut rng, extended, points, &[1, 1, 3, 8]));
        Self { seed, problem, usage, device, taps: None }
    }

    pub fn filtering(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (device, (problem, usage, taps)) = (problems::device(&mut rng), filters::problem(&mut rng));
        Self { seed, problem, usage, device, taps: Some(taps) }
    }

    /// One whose passes are likely to trail each other.
    pub fn trailing(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (device, extended) = (problems::trailing_device(&mut rng), rng.bool());
        let (problem, usage) = problems::problem(&mut rng, extended, 8000, &[7, 12]);
        Self { seed, problem, usage, device, taps: None }
    }

    pub fn plan(&self) -> (Schedule, Vec<Program>) {
        Schedule::with_programs(&self.problem, self.usage, &self.device).unwrap()
    }
}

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
    let imaginary = f64::from(!problem.has_real_spectra());
    (0..count).map(|_| Complex64::new(rng.f64() - 0.5, (rng.f64() - 0.5) * imaginary)).collect()
}

/// Panics at the first fault.
pub fn check(case: &Case, schedule: &Schedule, programs: &[Program]) -> BTreeSet<Event> {
    let Case { seed, ref problem, usage, ref device, .. } = *case;
    let rng = &mut Rng::with_seed(!seed);
    for program in programs {
        let cells = (program.tile_cells + program.zero_bin_cells) * program.lanes;
        assert!(
            cells * 2 * problem.precision.bytes() <= device.local_bytes
                && program.group_size <= device.group_size
        );
    }
    let sides = [&problem.input, &problem.output];
    for (side, data) in sides.into_iter().zip([Argument::InputUserData, Argument::OutputUserData]) {
        let mut callers = schedule.kernels.iter().filter(|kernel| kernel.arguments.contains(&data));
        let has_local = side.callback.as_ref().is_some_and(|callback| callback.local_bytes > 0);
        assert!(
            !has_local || callers.all(|kernel| kernel.group_size <= 64),
            "a callback's group is too wide"
        );
    }
    let elements = Role::BOTH.map(|role| reference::addresses(problem, role));
    let bytes = [0, 1].map(|end| (elements[end].iter().max().unwrap() + 1) * sides[end].element_bytes());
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
    for (store, at, bytes) in elements[0].iter().flat_map(|&address| located(0, address)) {
        stores[store].poke(at, bytes, rng.f64() - 0.5);
    }

    let [taps, mut filter] = match &case.taps {
        Some(taps) => taps.draw(rng, problem),
        None => [vec![], random_filter(rng, problem)],
    };
    let turned = problem.only_direction().is_none() && !problem.is_directional() && rng.bool();
    let backward = turned || usage.backward || problem.domain == Domain::HermitianToReal;
    let mut input: Vec<_> =
        elements[0].iter().map(|&address| element(&mut stores, &located(0, address))).collect();
    reference::before_transform(problem, &mut input);
    let Results { stored: results, largest, energies } = match &case.taps {
        Some(own) => Results { stored: own.direct_sums(problem, &input, &taps), ..Results::default() },
        None => reference::transformed(problem, backward, &input, &mut filter),
    };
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
        energies: Default::default(),
        events: BTreeSet::new(),
    };
    machine.run(schedule, programs);

    let expected =
        reference::after_transform(problem, &results.iter().map(|value| value * scale).collect::<Vec<_>>());
    let largest = largest.max(reference::largest(expected.values()));
    for (&address, wanted) in &expected {
        let got = element(&mut machine.stores, &located(1, address));
        assert!((got - wanted).norm() < 1e-11 * largest, "element {address} is {got}, not {wanted}");
    }
    assert_eq!(machine.energies.len(), energies.len());
    for (transform, (wanted, size)) in (0..).zip(energies) {
        let got = machine.energies[&transform];
        assert!((got - wanted).abs() < 1e-11 * size, "energy {transform} is {got}, not {wanted}");
    }
    let writable = if usage.aliasing == Aliasing::InPlace { 0..2 } else { 1..2 };
    for (store, at, bytes) in
        writable.flat_map(|end| elements[end].iter().flat_map(move |&address| located(end, address)))
    {
        machine.stores[store].excuse(at, bytes);
    }
    assert!(machine.stores.iter().all(Store::is_untouched), "only the output is written");
    let filters = problem.convolution.as_ref().map_or(1, |c| c.filters.count as usize);
    let counts = [elements[0].len() / filters, expected.len()];
    assert_eq!(
        machine.callback_calls,
        [0, 1].map(|end| counts[end] * usize::from(sides[end].callback.is_some()))
    );
    machine.events
}
