//! Data, scratch and tables in several buffers.

use opencl3::memory::Buffer;

use super::fixture::*;
use crate::problem::{Segments, Usage};
use crate::schedule::Schedule;
use crate::Direction::{Backward, Forward};
use crate::Precision::Single;
use crate::*;

fn cut<T: Element>(caller: &Caller, values: &[T], each: usize) -> Vec<Buffer<T>> {
    values.chunks(each).map(|segment| caller.upload(segment)).collect()
}

fn joined<T: Element>(caller: &Caller, segments: &[Buffer<T>]) -> Vec<T> {
    segments.iter().flat_map(|segment| caller.download(segment)).collect()
}

fn data<T: Element>(segments: &[Buffer<T>]) -> Data<'_> {
    Data::segments(&Vec::from_iter(segments))
}

#[test]
fn an_array_continues_from_one_buffer_into_the_next() {
    let (caller, values) = (Caller::new(0), random(3 + 8 * 6));
    let plan = caller.plan(&Transform::complex(Single, &[8, 6]).in_place(true));
    let segments = cut(&caller, &values, 19);
    plan.enqueue(&caller.queue, &Job::in_place(Forward, data(&segments).offset(3))).unwrap();
    let result = joined(&caller, &segments);
    assert_close(&result[3..], &dft(&values[3..], &[8, 6]));
    assert_eq!(result[..3], values[..3]);

    let run = |input: Data, output: Data| plan.enqueue(&caller.queue, &Job::new(Forward, input, output));
    let ([a, b, c], other) = ([0, 1, 2].map(|number| &segments[number]), caller.upload(&values));
    let invalid = ErrorKind::InvalidBuffer;
    refused(run(Data::segments(&[a, c, b]), Data::new(&other)), invalid, "must have one size");
    refused(run(Data::segments(&[a, b]), Data::new(&other)), invalid, "bytes short");
    refused(
        run(Data::new(&other), Data::segments(&[a, a, c])),
        invalid,
        "two segments of the output overlap",
    );
    refused(run(Data::segments(&[a, b, c]), Data::segments(&[b, a, c])), invalid, "in the same order");
    refused(run(Data::segments(&[a; 17]), Data::new(&other)), ErrorKind::InvalidArgument, "17 segments");
    refused(run(Data::segments::<f32>(&[]), Data::new(&other)), ErrorKind::InvalidArgument, "0 segments");
    assert_eq!((joined(&caller, &segments), caller.download(&other)), (result, values));
}

#[test]
fn many_segments_are_found_with_and_without_room_for_a_directory() {
    let (caller, values) = (Caller::new(0), random(5 + 256));
    for (profile, has_room) in [("cpu", true), ("gpu,group=32", true), ("gpu,local=2176,group=32", false)] {
        let (context, options) = (crate::runtime::Share::of(handle(&caller)).unwrap(), Options::new());
        let transform = Transform::complex(Single, &[256]);
        let plan =
            Plan::unbuilt(context, device().handle(), &transform, &options.device_profile(profile)).unwrap();
        // The output's last segment is its largest.
        let (from, mut to) = (cut(&caller, &values, 17), cut(&caller, &values[..140], 20));
        to.push(caller.upload(&values[140..]));
        plan.enqueue(&caller.queue, &Job::new(Forward, data(&from).offset(5), data(&to).offset(3))).unwrap();
        assert_close(&joined(&caller, &to)[3..259], &dft(&values[5..], &[256]));

        let mut usage = Usage::APART;
        usage.segments[Role::Input] = Segments { count: 16, elements: 17, splits_pairs: false };
        let own = plan.runtime();
        let source = &Schedule::new(&own.problem, usage, &own.site.device).unwrap().kernels[0].source;
        assert_eq!([source.contains("in_directory"), source.contains("in_from15")], [has_room, !has_room]);
    }
}

#[test]
fn neighbouring_reals_may_lie_in_two_buffers() {
    let (caller, reals) = (Caller::new(0), Vec::from_iter(random(32).iter().map(|value| value.re)));
    let (signal, bins) = (cut(&caller, &reals, 11), cut(&caller, &random(17), 9));
    let forward = caller.plan(&Transform::real_to_complex(Single, &[32]));
    forward.enqueue(&caller.queue, &Job::new(Forward, data(&signal), data(&bins))).unwrap();
    assert_close(&joined(&caller, &bins), &dft(&complex(&reals), &[32])[..17]);

    let (backward, signal) =
        (caller.plan(&Transform::complex_to_real(Single, &[32])), cut(&caller, &[0f32; 33], 12));
    backward.enqueue(&caller.queue, &Job::new(Backward, data(&bins), data(&signal).offset(1))).unwrap();
    assert_close(&complex(&joined(&caller, &signal)[1..]), &complex(&reals));
}

#[test]
fn a_large_prime_has_its_data_scratch_and_tables_in_segments() {
    let (values, mut bins) = (random(1019), random(1019));
    let options = Options::new().device_profile("gpu,local=4096,group=32,buffer=4096");
    let plan = Plan::on_device(&device(), &Transform::complex(Single, &[1019]), &options).unwrap();
    let kernels = plan.describe(Topic::Kernels).unwrap();
    assert!(
        kernels.contains("scratch_segment3")
            && kernels.lines().any(|line| line.contains("table") && line.contains("_segment1"))
    );
    assert_eq!(plan.temporary_bytes().unwrap(), 0);
    plan.forward(&values, &mut bins).unwrap();
    assert_close(&bins, &dft(&values, &[1019]));
}

#[test]
#[ignore = "slow: make test-large-random"]
fn random_transforms_in_segments() {
    use crate::problem::Problem;
    use crate::split::tests::{assert_close, compute, random_transform, seeds};
    let caller = Caller::new(0);
    for seed in seeds() {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let rank = rng.usize(1..4);
        let lengths: Vec<usize> = (0..rank).map(|_| rng.usize(2..[1500, 60, 14][rank - 1])).collect();
        let ((transform, direction), is_in_place) = (random_transform(rng, &lengths), rng.bool());
        let transform = transform.in_place(is_in_place);
        let [input, output] =
            Role::BOTH.map(|role| Problem::new(&transform).unwrap().known_bytes(role) as usize / 8);
        let values = Vec::from_iter((0..input.max(output)).map(|_| rng.f64() - 0.5));
        let mut expected = vec![f64::NAN; values.len()];
        compute(&transform, direction, (&values, 0), (&mut expected, 0));
        let shape = ["cpu,local=16384", "gpu,local=2048,group=32", "gpu,local=4096,group=16,cache=16384"]
            [rng.usize(..3)];
        let options = Options::new().device_profile(format!("{shape},buffer={}", values.len() * 8 + 2048));
        let each = values.len().div_ceil(rng.usize(2..=16)).next_multiple_of(2);
        let (from, to) = (cut(&caller, &values, each), cut(&caller, &vec![0.0; values.len()], each + 2));
        let to = if is_in_place { &from } else { &to };
        let plan = Plan::unbuilt(
            crate::runtime::Share::of(handle(&caller)).unwrap(),
            device().handle(),
            &transform,
            &options,
        );
        plan.unwrap().enqueue(&caller.queue, &Job::new(direction, data(&from), data(to))).unwrap();
        let (found, expected): (Vec<f64>, Vec<f64>) =
            joined(&caller, to).into_iter().zip(expected).filter(|pair| !pair.1.is_nan()).unzip();
        assert_close(&found, &expected, &format!("seed {seed}: {transform}"));
    }
}

fn handle(caller: &Caller) -> crate::runtime::cl::Handle {
    crate::runtime::cl::Queue::context_of((&caller.queue).into()).unwrap()
}
