//! Boxes on several queues. c_tests/api/large.c has two devices.

use super::fixture::*;
use crate::problem::Problem;
use crate::split::tests::{assert_close, compute, cut_out, random_boxes, random_transform, seeds};
use crate::*;

/// The parts take turns between two contexts.
fn check(transform: &Transform, direction: Direction, boxes: &[(ArrayBox, ArrayBox)], case: &str) {
    let (callers, plain) = ([Caller::new(0), Caller::new(0)], transform.plain().unwrap());
    let [from, to] = Role::BOTH.map(|role| plain.extents(plain.domain.is_real(role)));
    let packed = transform.clone().in_place(false);
    let [input, output] =
        Role::BOTH.map(|role| Problem::new(&packed).unwrap().known_bytes(role) as usize / 8);
    let values = Vec::from_iter(random(input).iter().map(|value| f64::from(value.re)));
    let mut expected = vec![0.0; output];
    compute(&packed, direction, (&values, 0), (&mut expected, 0));
    let expected: Vec<Vec<f64>> = boxes.iter().map(|pair| cut_out(&expected, &to, &pair.1)).collect();
    let owners = || callers.iter().cycle().take(boxes.len());
    let buffer = |(caller, (pair, wanted)): (&Caller, (&(ArrayBox, _), &Vec<f64>))| {
        caller.upload(&[cut_out(&values, &from, &pair.0), vec![0.0; wanted.len() + 1]].concat())
    };
    let [inputs, outputs] =
        [(); 2].map(|()| Vec::from_iter(owners().zip(boxes.iter().zip(&expected)).map(buffer)));
    let outputs = if transform.is_in_place() { &inputs } else { &outputs };
    let plan = SplitPlan::new(
        &Vec::from_iter(owners().map(|caller| &caller.queue)),
        transform,
        boxes,
        &Options::new(),
    );
    plan.unwrap().run(direction, &Vec::from_iter(&inputs), &Vec::from_iter(outputs)).unwrap();
    let found = owners()
        .zip(outputs)
        .zip(&expected)
        .map(|((caller, own), wanted)| caller.download(own)[..wanted.len()].to_vec());
    assert_close(&Vec::from_iter(found).concat(), &expected.concat(), case);
}

#[test]
fn bricks_of_real_data_become_slabs_of_its_spectrum() {
    let bricks = [[0..1, 0..4, 0..4], [1..4, 0..3, 0..4], [1..4, 3..4, 0..4], [0..0, 0..0, 0..0]];
    let slabs = [0..2, 2..2, 2..3, 3..4].map(|rows| ArrayBox::new(&[0..3, rows, 0..4]));
    let boxes: Vec<_> = bricks.iter().map(|own| ArrayBox::new(own)).zip(slabs).collect();
    check(&Transform::real_to_complex(Precision::Double, &[4; 3]), Direction::Forward, &boxes, "bricks");
}

#[test]
fn queues_boxes_and_buffers_are_checked() {
    let (caller, stranger) = (Caller::new(0), Caller::new(0));
    let (transform, options) = (Transform::complex(Precision::Single, &[4]).batch(4), Options::new());
    let (queues, boxes) = ([&caller.queue; 2], transform.boxes(&[1.0, 1.0]).unwrap());
    refused(
        SplitPlan::new(&queues[..1], &transform, &boxes, &options),
        ErrorKind::InvalidArgument,
        "1 queues",
    );
    refused(SplitPlan::new(&[], &transform, &[], &options), ErrorKind::InvalidArgument, "leave a gap");
    let plan = SplitPlan::new(&queues, &transform, &boxes, &options).unwrap();
    let [a, b, c, d, short] = [8, 8, 8, 8, 7].map(|count| caller.upload(&random(count)));
    let (run, invalid) = (
        |outputs: &[_]| plan.run::<_, Number>(Direction::Forward, &[&a, &b], outputs),
        ErrorKind::InvalidBuffer,
    );
    let foreign = stranger.upload(&random(8));
    refused(run(&[&c]), ErrorKind::InvalidArgument, "2 parts");
    refused(run(&[&c, &short]), invalid, "part 1: the output buffer is 8 bytes short");
    refused(run(&[&c, &foreign]), ErrorKind::InvalidArgument, "another context");
    refused(run(&[&a, &d]), invalid, "not in place");
    refused(run(&[&c, &a]), invalid, "the output of part 1 overlaps a buffer of part 0");
    assert_eq!(caller.download(&c), random(8));
    run(&[&c, &d]).unwrap();
    super::fixture::assert_close(&caller.download(&d), &dft(&random(8), &[4]));
}

#[test]
#[ignore = "slow: make test-large-random"]
fn random_boxes_on_two_contexts() {
    for seed in seeds() {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let lengths: Vec<usize> = (0..rng.usize(2..4)).map(|_| rng.usize(2..9)).collect();
        let ((transform, direction), parts) = (random_transform(rng, &lengths), rng.usize(2..5));
        let plain = transform.plain().unwrap();
        let [inputs, outputs] =
            Role::BOTH.map(|role| random_boxes(rng, &plain.extents(plain.domain.is_real(role)), parts));
        let boxes: Vec<_> = inputs.into_iter().zip(outputs).collect();
        check(&transform.in_place(rng.bool()), direction, &boxes, &format!("seed {seed}"));
    }
}
