//! What the planner chooses, and what it needs, on invented devices.

use crate::device::{Device, Facts};
use crate::math::integers::small_factors;
use crate::plan::algorithm::recipe::SMOOTH_PRIME;
use crate::problem::*;
use crate::schedule::{Argument, Schedule};

const APART: Usage = Usage::APART;
const IN_PLACE: Usage = Usage { aliasing: Aliasing::InPlace, ..APART };

/// Packed and in single precision; real rows are padded as for a transform in place.
fn packed(domain: Domain, lengths: &[u64], batch: u64) -> Problem {
    let lengths: Vec<usize> = lengths.iter().map(|&length| length as usize).collect();
    Problem::new(&Transform::new(domain, Precision::Single, &lengths).in_place(true).batch(batch as usize))
        .unwrap()
}

fn devices() -> [Device; 4] {
    [
        (Facts::h100(), false, ""),
        (Facts::h100(), true, ""),
        (Facts::h100(), true, "local=16384,group=64"),
        (Facts::avx2_cpu(), false, ""),
    ]
    .map(|(facts, portable, profile)| Device::new(&facts, portable, profile).unwrap())
}

fn on_h100(domain: Domain, lengths: &[u64], batch: u64) -> Schedule {
    Schedule::new(&packed(domain, lengths, batch), APART, &devices()[0]).unwrap()
}

#[test]
fn what_fits_on_the_chip_is_one_pass_without_scratch() {
    let complex: [&[u64]; 7] = [&[1], &[8192], &[24576], &[4099], &[64, 64], &[128, 128], &[16, 16, 16]];
    let real: [&[u64]; 3] = [&[1001], &[32768], &[96, 96]];
    let real = real.into_iter().flat_map(|lengths| {
        [Domain::RealToHermitian, Domain::HermitianToReal].map(|domain| (domain, lengths))
    });
    for (domain, lengths) in complex.into_iter().map(|lengths| (Domain::Complex, lengths)).chain(real) {
        for usage in [APART, IN_PLACE] {
            let schedule = Schedule::new(&packed(domain, lengths, 100), usage, &devices()[0]).unwrap();
            assert!(schedule.describe(100).contains("passes: 1\n"), "{domain:?} {lengths:?}");
            assert_eq!(schedule.scratch_bytes_for_any_usage(100), 0);
        }
    }
}

#[test]
fn a_transform_too_long_for_the_cache_trails_in_bands() {
    let description = on_h100(Domain::Complex, &[1 << 25], 2).describe(2);
    assert!(description.contains("passes: 3\nlaunches: 2\n"), "{description}");
}

#[test]
fn primes_get_the_method_that_suits_them() {
    for (length, method) in [
        (31, "31\n"),
        (1009, "Rader"),
        (743, "Bluestein"),
        (2039, "Bluestein"),
        (17 * 127, "Rader 127"),
        (1_000_003, "Bluestein"),
    ] {
        let batch = (1 << 24) / length;
        let description = on_h100(Domain::Complex, &[length], batch).describe(batch);
        assert!(description.starts_with(&format!("axis 0: {method}")), "{description}");
    }
}

#[test]
fn long_rows_take_one_sweep_in_little_local_memory() {
    let is_smooth = |length: &u64| small_factors(*length, SMOOTH_PRIME).1 == 1;
    let up_to_8192 = (4000..8192).filter(is_smooth).step_by(9).chain([6000, 8192]).map(|length| (length, 32));
    for (length, kibibytes) in up_to_8192.chain([(16384, 48)]) {
        let profile = format!("local={},group=256", kibibytes << 10);
        let device = Device::new(&Facts::h100(), true, &profile).unwrap();
        let schedule = Schedule::new(&packed(Domain::Complex, &[length], 4096), APART, &device).unwrap();
        assert!(schedule.describe(4096).contains("passes: 1\n"), "{}", schedule.describe(4096));
    }
}

#[test]
fn a_tile_that_keeps_spilling_leaves_the_registers() {
    let (problem, mut device) = (packed(Domain::Complex, &[12250], 4096), devices()[1].clone());
    assert!(device.after_spill_of_tile(64).is_none());
    let mut plans = 0;
    while Schedule::new(&problem, APART, &device).unwrap().describe(4096).contains("pieces") {
        (device, plans) = (device.after_spill_of_tile(200).unwrap(), plans + 1);
    }
    assert!((2..6).contains(&plans), "{plans}");
}

#[test]
fn smooth_lengths_need_at_most_one_copy_of_scratch() {
    let sizes: [&[u64]; 7] = [
        &[1 << 20],
        &[3u64.pow(13)],
        &[1 << 27],
        &[1920, 1080],
        &[8192, 8192],
        &[65536, 64],
        &[200, 300, 400],
    ];
    for (device, lengths) in devices().iter().flat_map(|device| sizes.map(|lengths| (device, lengths))) {
        for domain in [Domain::Complex, Domain::RealToHermitian, Domain::HermitianToReal] {
            for (usage, batch) in [(APART, 1), (IN_PLACE, 1), (APART, 3), (IN_PLACE, 3)] {
                let problem = packed(domain, lengths, batch);
                let mut copy = problem.batch.input_stride * problem.input.element_bytes() * batch;
                let schedule = Schedule::new(&problem, usage, device).unwrap();
                let scratch = schedule.scratch_bytes_for_any_usage(batch);
                if domain != Domain::Complex
                    && schedule.describe(batch).lines().next().unwrap().matches('|').count() > 1
                {
                    // A real axis of three or more passes keeps one more row.
                    copy += copy / 16;
                }
                assert!(
                    scratch <= copy,
                    "{domain:?} {lengths:?} {usage:?} on {device:?}:\n{}",
                    schedule.describe(batch)
                );
            }
        }
    }
}

#[test]
fn bluestein_scratch_does_not_grow_with_the_batch() {
    for device in devices() {
        let schedule = Schedule::new(&packed(Domain::Complex, &[100_003], 20_000), APART, &device).unwrap();
        assert!(schedule.scratch_bytes_for_any_usage(20_000) <= 256 << 20);
    }
}

#[test]
fn a_smaller_batch_needs_no_more_scratch() {
    let schedule = on_h100(Domain::Complex, &[100_003], 400);
    assert!((1..=400).map(|batch| schedule.scratch_bytes(batch)).is_sorted());
}

#[test]
fn speed_buys_no_scratch_for_a_huge_transform_in_place() {
    let schedule =
        Schedule::new(&packed(Domain::Complex, &[1024, 1024, 1024], 1), IN_PLACE, &devices()[0]).unwrap();
    assert_eq!(schedule.scratch_bytes_for_any_usage(1), 0, "{}", schedule.describe(1));
}

#[test]
fn an_interleaved_batch_keeps_scratch_small() {
    for (lengths, batch, most) in [(&[4096, 4096][..], 64, 0), (&[64, 16384], 1024, 256 << 20)] {
        let mut problem = packed(Domain::Complex, lengths, batch);
        (problem.batch.input_stride, problem.batch.output_stride) = (1, 1);
        for axis in &mut problem.axes {
            (axis.input.stride, axis.output.stride) = (axis.input.stride * batch, axis.output.stride * batch);
        }
        assert!(Schedule::new(&problem, IN_PLACE, &devices()[0]).unwrap().scratch_bytes(batch) <= most);
    }
}

#[test]
fn a_split_axis_joins_its_neighbours_to_save_a_sweep() {
    assert!(on_h100(Domain::Complex, &[256, 256, 256], 4).describe(4).contains("passes: 2\n"));
}

#[test]
fn one_small_transform_is_one_launch_of_many_groups() {
    for lengths in [&[28000][..], &[65536], &[128, 128], &[512, 512]] {
        let launches = on_h100(Domain::Complex, lengths, 1).launches(1);
        assert!(launches.len() == 1 && launches[0].groups >= 32, "{lengths:?}: {launches:?}");
    }
}

#[test]
fn a_kernel_in_place_takes_its_buffer_once() {
    let schedule = Schedule::new(&packed(Domain::Complex, &[1024], 1), IN_PLACE, &devices()[0]).unwrap();
    let arguments = &schedule.kernels[0].arguments;
    assert!(arguments.contains(&Argument::Input(0)) && !arguments.contains(&Argument::Output(0)));
}

fn with_callback(lengths: &[u64], batch: u64, source: &str) -> Problem {
    let mut problem = packed(Domain::Complex, lengths, batch);
    problem.input.callback = Some(Callback { code: UserCode::of_test("pre", source), local_bytes: 1024 });
    problem
}

#[test]
fn a_callback_with_a_barrier_keeps_wide_groups() {
    let cases: [(&[u64], u64, usize); 6] = [
        (&[1024], 4096, 1),
        (&[1000], 4099, 1),
        (&[16], 1 << 16, 1),
        (&[64, 64], 1, 1),
        (&[1009], 4096, 2),
        (&[4099], 4096, 2),
    ];
    for (lengths, batch, kernels) in cases {
        let problem = with_callback(lengths, batch, "barrier(CLK_LOCAL_MEM_FENCE);");
        let schedule = Schedule::new(&problem, APART, &devices()[0]).unwrap();
        let is_wide = schedule.kernels.len() <= kernels && schedule.kernels[0].group_size >= 16;
        assert!(is_wide, "{}", schedule.describe(batch));
    }
}

#[test]
fn a_callback_with_local_memory_gets_tiles_that_suit_its_small_groups() {
    for source in ["", "barrier(CLK_LOCAL_MEM_FENCE);"] {
        for lengths in [&[128, 128][..], &[16384], &[8192], &[65536], &[32, 32, 32]] {
            let schedule =
                Schedule::new(&with_callback(lengths, 4096, source), APART, &devices()[0]).unwrap();
            let is_trailing = schedule.kernels[0].arguments.contains(&Argument::Counters);
            assert!(is_trailing, "{}", schedule.describe(4096));
        }
    }
}

#[test]
fn a_callbacks_local_memory_narrows_only_the_kernels_that_call_it() {
    let problem = with_callback(&[4099], 4096, "barrier(CLK_LOCAL_MEM_FENCE);");
    let schedule = Schedule::new(&problem, APART, &devices()[1]).unwrap();
    let sizes = Vec::from_iter(schedule.kernels.iter().map(|kernel| kernel.group_size));
    assert!(sizes[0] <= 64 && sizes[1..].iter().any(|&size| size > 64), "{}", schedule.describe(4096));
}

#[test]
fn a_group_that_spans_transforms_in_step_serves_only_whole_groups() {
    let problem = |batch| with_callback(&[4], batch, "barrier(CLK_LOCAL_MEM_FENCE);");
    let schedule = Schedule::new(&problem(1 << 20), APART, &devices()[0]).unwrap();
    assert!(schedule.serves(&problem(1 << 21)) && !schedule.serves(&problem((1 << 20) + 1)));
}

#[test]
fn the_word_barrier_costs_nothing() {
    let plan = |source| {
        Schedule::new(&with_callback(&[1009], 999, source), APART, &devices()[0]).unwrap().describe(999)
    };
    assert_eq!(plan("/* no barrier */ int sound_barrier;"), plan(""));
}

#[test]
fn a_small_largest_buffer_divides_the_batch() {
    let mut planar = packed(Domain::Complex, &[65536], 512);
    (planar.input.layout, planar.output.layout) = (Layout::Planar, Layout::Planar);
    for (facts, portable) in
        [(Facts::h100(), false), (Facts::unknown_gpu(), true), (Facts::avx2_cpu(), false)]
    {
        let prime = packed(Domain::Complex, &[100_003], 100);
        // The smaller is less than a ring.
        for max_allocation in [128 << 20, 4 << 20] {
            let device = Device::new(&Facts { max_allocation, ..facts.clone() }, portable, "").unwrap();
            for (problem, usage) in [(&prime, APART), (&planar, IN_PLACE)] {
                let schedule = Schedule::new(problem, usage, &device).unwrap();
                assert!(schedule.scratch_bytes_for_any_usage(problem.batch.count) <= max_allocation);
            }
        }
    }
}

#[test]
fn a_kernel_that_spills_much_is_planned_again_with_room_for_it() {
    let device = &devices()[0];
    assert!(device.after_spill(96, 32).is_none() && device.after_spill(255, 4000).is_none());
    for (bytes, least) in [(288, 168), (4000, 255)] {
        let roomier = device.after_spill(96, bytes).unwrap();
        for lengths in [&[61, 61, 61][..], &[16384], &[1 << 20], &[1009]] {
            let schedule = Schedule::new(&packed(Domain::Complex, lengths, 300), APART, &roomier).unwrap();
            assert!(schedule.kernels.iter().all(|kernel| kernel.register_limit >= Some(least)));
        }
    }
}

#[test]
fn a_growing_batch_is_planned_again_a_few_times() {
    for (device, most) in devices().iter().zip([7, 5, 5, 1]) {
        let problem = |batch| packed(Domain::Complex, &[16384], batch);
        let mut schedules: Vec<Schedule> = vec![];
        for problem in (1..=4096).map(problem) {
            if !schedules.iter().any(|schedule| schedule.suits(&problem, device)) {
                schedules.push(Schedule::new(&problem, APART, device).unwrap());
            }
        }
        let (last, direct) =
            (schedules.last().unwrap(), Schedule::new(&problem(4096), APART, device).unwrap());
        assert!(
            schedules.len() <= most && (most == 1 || last.kernels.len() == direct.kernels.len()),
            "{}",
            schedules.len()
        );
    }
}

#[test]
fn tables_grow_as_the_square_root() {
    for (domain, power) in [Domain::Complex, Domain::RealToHermitian]
        .into_iter()
        .flat_map(|domain| [20, 25, 30].map(|power| (domain, power)))
    {
        let bytes: u64 = on_h100(domain, &[1 << power], 1).tables.iter().map(|table| table.bytes()).sum();
        assert!(bytes <= 200 << (power / 2), "{domain:?} 2^{power}: {bytes}");
    }
}

#[test]
fn indices_have_64_bits_only_past_32() {
    let is_wide =
        |schedule: Schedule| schedule.kernels.iter().any(|kernel| kernel.source.contains("(ulong)"));
    assert!(!is_wide(on_h100(Domain::Complex, &[1 << 30], 1)));
    assert!(!is_wide(on_h100(Domain::Complex, &[1024], 3 << 20)));
    assert!(is_wide(on_h100(Domain::Complex, &[1024], 5 << 20)));
    let narrow = on_h100(Domain::Complex, &[1024], 1);
    assert!(narrow.serves(&packed(Domain::Complex, &[1024], 3 << 20)));
    assert!(!narrow.serves(&packed(Domain::Complex, &[1024], 5 << 20)));
}

#[test]
fn the_portable_device_gets_no_vendor_means() {
    let schedule = Schedule::new(&packed(Domain::Complex, &[256, 256], 1000), APART, &devices()[1]).unwrap();
    assert_eq!(schedule.kernels.len(), 2);
    assert!(schedule.kernels.iter().all(|kernel| kernel.assembly.is_none()
        && kernel.options.is_empty()
        && !kernel.source.contains("asm")));
    assert!(on_h100(Domain::Complex, &[256, 256], 1000).describe(1000).contains("launches: 1\n"));
}
