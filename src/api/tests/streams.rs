//! Slices that pass through the device in chunks.

use super::fixture::*;
use crate::Precision::Single;
use crate::Role::{Input, Output};
use crate::*;

fn within(bytes: u64, transform: &Transform) -> Plan {
    let plan = Plan::on_device(&device(), transform, &Options::new().memory_budget(bytes)).unwrap();
    assert!(plan.describe(Topic::Passes).unwrap().contains("sweep of the host's array"));
    plan
}

#[test]
fn a_batch_keeps_its_fused_stages_and_the_gaps_in_its_output() {
    let reals = Vec::from_iter(random(16 + 60 * 4).iter().map(|value| value.re));
    let frames = Transform::real_to_complex(Single, &[16]).batch(61).distance(Input, 4).distance(Output, 10);
    let (mut plan, before) = (within(4096, &frames.tapered(Input, &[0])), random(610));
    let mut bins = before.clone();
    refused(plan.forward(&reals, &mut bins), ErrorKind::InvalidArgument, "has not been given");
    plan.upload_taper(Input, 0, &[2.0; 16]).unwrap();
    plan.forward(&reals, &mut bins).unwrap();
    for (frame, row) in bins.chunks(10).enumerate() {
        assert_close(&row[..9], &times(&dft(&complex(&reals[4 * frame..][..16]), &[16])[..9], 2.0));
        assert_eq!(row[9], before[10 * frame + 9]);
    }
}

#[test]
fn large_slices_go_through_pinned_memory() {
    let (transform, values) = (Transform::complex(Single, &[4]), random(9 << 18));
    let options = Options::new().device_profile("gpu,buffer=5000192");
    // The batch goes in chunks, and the loop whole and in segments.
    for transform in [transform.clone().batch(9 << 16), transform.loops(&[Loop::new(9 << 16, 4, 4)])] {
        let (plan, mut data) =
            (Plan::on_device(&device(), &transform.in_place(true), &options).unwrap(), values.clone());
        plan.forward_in_place(&mut data).unwrap();
        assert_close(&data, &dft(&values, &[4]));
    }
}

#[test]
fn a_gpus_leader_carries_more_pieces_and_chunks_than_go_at_once() {
    let (options, values) = (Options::new().device_profile("gpu,buffer=300032"), random(1 << 19));
    let (mut spectrum, lengths) = (vec![Number::ZERO; values.len()], [512, 1024]);
    // Whole in 14 segments, and in sweeps whose chunks are rows and then columns.
    for options in [options.clone(), options.memory_budget(2 << 20)] {
        let plan = Plan::on_device(&device(), &Transform::complex(Single, &lengths), &options).unwrap();
        spectrum.fill(Number::ZERO);
        plan.forward(&values, &mut spectrum).unwrap();
        assert_close(&spectrum, &dft(&values, &lengths));
    }
}

#[test]
fn one_transform_beyond_the_budget_takes_several_sweeps() {
    let (lengths, values) = ([8, 4, 16], random(512));
    let (plan, mut data) = (within(4096, &Transform::complex(Single, &lengths)), values.clone());
    plan.forward_in_place(&mut data).unwrap();
    assert_close(&data, &dft(&values, &lengths));
    let mut back = random(512);
    plan.backward(&data, &mut back).unwrap();
    assert_close(&back, &values);
}

#[test]
fn one_long_axis_is_split_in_two() {
    let (values, mut bins, mut back) = (random(256), random(256), vec![0f32; 256]);
    let plan = within(2048, &Transform::complex(Single, &[256]));
    plan.forward(&values, &mut bins).unwrap();
    assert_close(&bins, &dft(&values, &[256]));
    plan.backward_in_place(&mut bins).unwrap();
    assert_close(&bins, &values);

    let reals = Vec::from_iter(values.iter().map(|value| value.re));
    within(2048, &Transform::real_to_complex(Single, &[256])).forward(&reals, &mut bins[..129]).unwrap();
    assert_close(&bins[..129], &dft(&complex(&reals), &[256])[..129]);
    within(2048, &Transform::complex_to_real(Single, &[256])).backward(&bins[..129], &mut back).unwrap();
    assert_close(&complex(&back), &complex(&reals));
}

#[test]
fn a_plan_for_more_than_the_device_holds_is_made_without_its_memory() {
    let plan = plan(&Transform::complex(Single, &[4]).batch(1 << 31).loops(&[Loop::new(1 << 10, 4, 4)]));
    let passes = plan.describe(Topic::Passes).unwrap();
    assert!(passes.contains("chunks at once") && passes.contains("\na chunk of "), "{passes}");
    let make = |transform: Transform, options: Options| Plan::on_device(&device(), &transform, &options);
    let (line, small) = (|length| Transform::complex(Single, &[length]), Options::new().memory_budget(2048));
    refused(
        make(line(1009), small.clone()),
        ErrorKind::Unsupported,
        "the budget of 2048 bytes: an axis of 1009",
    );
    let interleaved = line(16).batch(64).strides(Output, &[64]).distance(Output, 1).centred(Output, &[0]);
    refused(make(interleaved, small.clone()), ErrorKind::Unsupported, "reversed or interleaved");
    refused(make(line(256).centred(Output, &[0]), small), ErrorKind::Unsupported, "cannot have centring");
    let budget = |text: &str| Options { memory_budget: text.into(), ..Options::new() };
    for text in ["2 apples", "0.4"] {
        refused(make(line(4), budget(text)), ErrorKind::InvalidArgument, "CLFFTX_MEMORY_BUDGET");
    }
    assert_eq!(
        ["", "0", "7", "3M", "64k", "8 GB", "1.5GiB", "1e3"].map(|text| budget(text).budget().unwrap()),
        [None, None, Some(7), Some(3 << 20), Some(64 << 10), Some(8 << 30), Some(3 << 29), Some(1000)]
    );
    refused(Plan::on_devices(&[], &line(4), &Options::new()), ErrorKind::InvalidArgument, "no device");
}

#[test]
#[ignore = "slow: make test-large-random"]
fn random_transforms_within_a_budget() {
    use crate::split::tests::{assert_close, compute, random_transform, seeds};
    let mut done = 0;
    for seed in seeds() {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let rank = rng.usize(1..4);
        let lengths: Vec<usize> = (0..rank)
            .map(|_| rng.usize(2..[40, 8, 5][rank - 1]) * rng.usize(1..[30, 8, 4][rank - 1]))
            .collect();
        let ((transform, direction), is_in_place) = (random_transform(rng, &lengths), rng.bool());
        let (transform, points) = (transform.in_place(is_in_place), lengths.iter().product::<usize>() as u64);
        let options = Options::new().memory_budget((points * rng.u64(4..24)).max(4096));
        let plan = match Plan::on_devices(&vec![device(); rng.usize(1..3)], &transform, &options) {
            Err(error) if error.to_string().contains("budget") => continue,
            plan => plan.unwrap(),
        };
        let [input, output] = Role::BOTH.map(|role| plan.runtime().problem.known_bytes(role) as usize / 8);
        let values =
            Vec::from_iter((0..if is_in_place { input.max(output) } else { input }).map(|_| rng.f64() - 0.5));
        let mut found = if is_in_place { values.clone() } else { vec![0.0; output] };
        let mut expected = vec![f64::NAN; found.len()];
        compute(&transform, direction, (&values, 0), (&mut expected, 0));
        let input = (!is_in_place).then(|| bytemuck::cast_slice(&values));
        plan.carry(direction, input, bytemuck::cast_slice_mut(&mut found)).unwrap();
        let (found, expected): (Vec<f64>, Vec<f64>) =
            found.into_iter().zip(expected).filter(|pair| !pair.1.is_nan()).unzip();
        assert_close(&found, &expected, &format!("seed {seed}: {transform}"));
        done += 1;
    }
    assert!(done > seeds().end / 2);
}
