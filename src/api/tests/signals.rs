use opencl3::command_queue::CommandQueue;
use opencl3::event::{create_user_event, set_user_event_status, Event, CL_COMPLETE};

use super::fixture::*;
use crate::Direction::Forward;
use crate::Precision::Single;
use crate::Role::{Input, Output};
use crate::*;

#[test]
fn a_slice_holds_a_reversed_view() {
    let (mut values, mut bins) = (random(7), random(7));
    plan(&Transform::complex(Single, &[7]).strides(Input, &[-1])).forward(&values, &mut bins).unwrap();
    values.reverse();
    assert_close(&bins, &dft(&values, &[7]));
}

#[test]
fn overlap_add_undoes_a_short_time_transform() {
    let (length, hop, frames) = (16, 8, 9);
    let signal: Vec<f32> = random(length + (frames - 1) * hop).iter().map(|value| value.re).collect();
    let tapered = |transform: Transform, role| {
        let mut plan = plan(&transform.batch(frames).distance(role, hop as isize).tapered(role, &[0]));
        refused(plan.upload_taper(role, 0, &[1.0; 15]), ErrorKind::InvalidBuffer, "16 weights");
        refused(plan.upload_taper(role, 1, &[1.0]), ErrorKind::InvalidArgument, "taper of axis 1");
        plan.upload_taper(role, 0, &Taper::Sine.periodic(length)).unwrap();
        plan
    };
    let there = tapered(Transform::real_to_complex(Single, &[length]), Input);
    let back = tapered(Transform::complex_to_real(Single, &[length]).sum_batch(true), Output);
    let (mut bins, mut result) = (random(there.output_len()), vec![0f32; back.output_len()]);
    there.forward(&signal, &mut bins).unwrap();
    back.backward(&bins, &mut result).unwrap();
    let covered_twice = hop..frames * hop;
    assert_close(&complex(&result[covered_twice.clone()]), &complex(&signal[covered_twice]));
}

#[test]
fn a_queue_never_waits_for_the_taps_of_another() {
    let (caller, values) = (Caller::new(0), random(20));
    let transform = Transform::complex(Single, &[20]).filter(Filter::new(&[1], Mode::Same));
    let mut plan = caller.plan(&transform);
    let (input, outputs) = (caller.upload(&values), [0; 2].map(|_| caller.upload(&values)));
    let job = |number: usize| Job::new(Forward, &input, &outputs[number]);
    assert!(plan.enqueue(&caller.queue, &job(0)).unwrap_err().to_string().contains("no taps"));
    refused(plan.upload_taps(&random(2)), ErrorKind::InvalidBuffer, "16 bytes, not 8");
    plan.upload_taps(&complex(&[3.0])).unwrap();

    let other = CommandQueue::create_default(&caller.context, 0).unwrap();
    let gate = Event::new(create_user_event(caller.context.get()).unwrap());
    plan.enqueue(&other, &job(1).after(&gate)).unwrap();
    plan.enqueue(&caller.queue, &job(0)).unwrap();
    assert_close(&caller.download(&outputs[0]), &times(&values, 3.0));
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    other.finish().unwrap();
    assert_close(&caller.download(&outputs[1]), &times(&values, 3.0));

    plan.replan(&transform.scale(Forward, 2.0)).unwrap();
    plan.enqueue(&caller.queue, &job(0)).unwrap();
    assert_close(&caller.download(&outputs[0]), &times(&values, 6.0));
}
