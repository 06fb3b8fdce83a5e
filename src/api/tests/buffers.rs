use opencl3::command_queue::CL_QUEUE_PROFILING_ENABLE;
use opencl3::event::{create_user_event, set_user_event_status, Event, CL_COMPLETE};
use opencl3::memory::ClMem;

use super::fixture::*;
use crate::Direction::{Backward, Forward};
use crate::Precision::Single;
use crate::Role::{Input, Output};
use crate::*;

#[test]
fn a_job_waits_and_starts_at_its_offsets() {
    let (caller, values) = (Caller::new(0), random(40));
    let (plan, buffer) = (caller.plan(&Transform::complex(Single, &[16])), caller.upload(&values));
    let gate = Event::new(create_user_event(caller.context.get()).unwrap());
    let job = Job::new(Forward, Data::new(&buffer).offset(3), Data::new(&buffer).offset(20)).after(&gate);
    let done = plan.enqueue_with_event(&caller.queue, &job).unwrap();
    drop(plan);
    caller.queue.flush().unwrap();
    assert!(done.command_execution_status().unwrap().0 > CL_COMPLETE);
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    done.wait().unwrap();
    let result = caller.download(&buffer);
    assert_close(&result[20..36], &dft(&values[3..19], &[16]));
    assert_eq!((&result[..20], &result[36..]), (&values[..20], &values[36..]));
}

#[test]
fn planar_data_takes_two_buffers() {
    let (caller, values) = (Caller::new(0), random(12));
    let plan = caller.plan(&Transform::complex(Single, &[12]).planar(Input, true));
    let (re, im): (Vec<f32>, Vec<f32>) = values.iter().map(|value| (value.re, value.im)).unzip();
    let (re, im, output) = (caller.upload(&re), caller.upload(&im), caller.upload(&values));
    refused(
        plan.enqueue(&caller.queue, &Job::new(Forward, &re, &output)),
        ErrorKind::InvalidBuffer,
        "two buffers",
    );
    refused(plan.forward(&values, &mut random(12)), ErrorKind::Unsupported, "planar");
    plan.enqueue(&caller.queue, &Job::new(Forward, Data::planar(&re, &im), &output)).unwrap();
    assert_close(&caller.download(&output), &dft(&values, &[12]));
}

#[test]
fn buffers_and_queues_are_checked() {
    let (caller, stranger) = (Caller::new(0), Caller::new(0));
    let plan = caller.plan(&Transform::complex(Single, &[16]));
    let (input, output, bytes) =
        (caller.upload(&random(16)), caller.upload(&random(16)), caller.upload(&[0u8; 128]));
    let run = |output: Data| plan.enqueue(&caller.queue, &Job::new(Forward, &input, output));
    run(Data::new(&bytes).untyped()).unwrap();
    // The same handles again, which the short way for a repeated job must not let through.
    refused(run(Data::new(&bytes)), ErrorKind::InvalidBuffer, "output holds u8");
    refused(run(Data::new(&output).offset(1)), ErrorKind::InvalidBuffer, "8 bytes short");
    refused(run(Data::new(&output).offset(usize::MAX)), ErrorKind::InvalidBuffer, "short");
    refused(run(Data::new(&stranger.upload(&random(16)))), ErrorKind::InvalidArgument, "another context");
    let job = Job::new(Forward, &input, &output);
    refused(plan.enqueue(&stranger.queue, &job), ErrorKind::InvalidArgument, "another context");
    assert_eq!(caller.download(&output), random(16));
}

#[test]
fn a_timing_spans_all_launches_and_a_temporary_buffer_is_used() {
    let (caller, values) = (Caller::new(CL_QUEUE_PROFILING_ENABLE), random(512));
    let options = Options::new().device_profile("gpu,local=1024,cache=0");
    let plan =
        Plan::on_queue(&caller.queue, &Transform::complex(Single, &[512]).in_place(true), &options).unwrap();
    let (data, temporary) =
        (caller.upload(&values), caller.upload(&vec![0u8; plan.temporary_bytes().unwrap()]));
    let timing =
        plan.enqueue_timed(&caller.queue, &Job::in_place(Forward, &data).temporary(&temporary)).unwrap();
    let nanoseconds = timing.duration().unwrap().as_nanos() as u64;
    assert_ne!(timing.first.get(), timing.last.get());
    let (start, end) = (timing.first.profiling_command_start(), timing.last.profiling_command_end());
    assert_eq!(nanoseconds, end.unwrap() - start.unwrap());
    assert_close(&caller.download(&data), &dft(&values, &[512]));
    assert!(caller.download(&temporary).iter().any(|&byte| byte != 0));
}

#[test]
fn users_code_gets_its_buffers_which_the_plan_keeps_until_it_goes() {
    let (caller, values) = (Caller::new(0), random(8));
    let pre = "float2 pre(__global void *in, uint at, __global void *user)
        { return ((__global float2 *)in)[at] * *(__global float *)user; }";
    let weigh = "float2 weigh(float2 value, const long *bin, long transform, __global const void *gains)
        { return value * ((__global const float *)gains)[bin[0]]; }";
    let transform = Transform::complex(Single, &[8])
        .callback(Input, Callback::new(code("pre", pre)))
        .convolution(Convolution::new())
        .spectrum_function(SpectrumFunction::new(code("weigh", weigh)).buffers(1));
    let (mut plan, gains) = (caller.plan(&transform), [1f32, 0.0, 2.0, 0.0, 3.0, 0.0, 4.0, 0.0]);
    let (input, output, spectra) = (caller.upload(&values), caller.upload(&values), caller.upload(&values));
    let job = Job::new(Forward, &input, &output);
    plan.set_spectra(&spectra).unwrap();
    refused(plan.set_user_data(Output, &input), ErrorKind::InvalidArgument, "no callback");
    refused(plan.set_function_buffer(1, &input), ErrorKind::InvalidArgument, "no buffer 1");
    refused(plan.enqueue(&caller.queue, &job), ErrorKind::InvalidArgument, "no buffer 0");
    plan.set_function_buffer(0, &caller.upload(&gains)).unwrap();

    let bins = dft(&values, &[8]);
    let products: Vec<_> = (0..8).map(|bin| bins[bin] * values[bin] * gains[bin] / 8.0).collect();
    for factor in [2f32, 3.0] {
        plan.set_user_data(Input, &caller.upload(&[factor])).unwrap();
        plan.enqueue(&caller.queue, &job).unwrap();
        assert_close(
            &caller.download(&output),
            &times(&expected(&products, &[8], Kind::Dft, Backward), factor),
        );
    }

    let (context, idle) = (Caller::new(0), transform.batch(2));
    let spectra = context.upload(&values);
    let references = || (context.context.reference_count().unwrap(), spectra.reference_count().unwrap());
    let (before, mut plan) = (references(), context.plan(&idle));
    plan.set_spectra(&spectra).unwrap();
    assert_eq!(references().1, before.1 + 1);
    drop(plan);
    assert_eq!(references(), before);
}
