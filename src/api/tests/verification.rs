//! Verification accepts right kernels of every kind. c_tests/api/verify.c gives it wrong ones.

use super::fixture::{code, device};
use crate::{
    Callback, Convolution, Kind, Loop, Options, Plan, Precision::Single, Role, Scalar, Topic, Transform,
    Verdict, Window,
};

fn verified(transform: &Transform) -> (Verdict, String) {
    let plan = Plan::on_device(&device(), transform, &Options::new().verify(true)).unwrap();
    let passes = plan.describe(Topic::Passes).unwrap();
    assert!(passes.starts_with("origin: the planner's estimate\n"), "{transform}: {passes}");
    (plan.verdict().unwrap(), passes)
}

#[test]
fn the_host_knows_windows_storage_kinds_and_convolutions() {
    let filters = Convolution::new()
        .channels(2)
        .symmetric(true)
        .filters(2)
        .filters_per_batch(true)
        .conjugate_input(true);
    for transform in [
        Transform::real_to_complex(Single, &[6, 3])
            .storage(Role::Input, Scalar::U8)
            .storage(Role::Output, Scalar::F16),
        Transform::complex_to_real(Single, &[5, 2]).storage(Role::Output, Scalar::I16).in_place(true),
        Transform::real(Single, &[4]).kinds(&[Kind::Dst2]).strides(Role::Output, &[3]),
        Transform::complex(Single, &[4])
            .convolution(filters)
            .windows(Role::Input, &[Window::new(1, 1).with_tail(1)]),
    ] {
        assert_eq!(verified(&transform.batch(37)).0, Verdict::MatchesHost);
    }
}

#[test]
fn a_huge_batch_is_tried_in_part_and_a_huge_transform_against_other_kernels() {
    let (verdict, passes) = verified(&Transform::complex(Single, &[4]).batch(1 << 23));
    assert!(verdict == Verdict::MatchesHost && passes.contains("on a batch of 16385\n"), "{passes}");
    let loops = [Loop::new((1 << 22) + 1, 4, 4)];
    assert_eq!(
        verified(&Transform::complex(Single, &[4]).loops(&loops).in_place(true)).0,
        Verdict::MatchesOtherKernels
    );
}

#[test]
fn the_rounding_of_a_zero_bin_that_is_cropped_is_no_fault() {
    let transform = Transform::real_to_complex(Single, &[1 << 20]).storage(Role::Input, Scalar::U16);
    assert_eq!(
        verified(&transform.windows(Role::Output, &[Window::new(1 << 19, 1)])).0,
        Verdict::MatchesHost
    );
}

#[test]
fn a_plan_that_did_not_run_is_never_called_checked() {
    let transform = Transform::complex(Single, &[4]);
    assert_eq!(
        Plan::on_device(&device(), &transform, &Options::new()).unwrap().verdict().unwrap(),
        Verdict::Unchecked
    );
    // It would crash without its user data.
    let load = code(
        "load",
        "float2 load(__global void *in, uint at, __global void *user) { return *(__global float2 *)user; }",
    );
    let (verdict, passes) = verified(&transform.callback(Role::Input, Callback::new(load)));
    assert!(
        verdict == Verdict::Unchecked && passes.contains("without that code, the same plan is right"),
        "{passes}"
    );
}
