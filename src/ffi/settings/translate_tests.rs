use super::code::*;
use super::{ConvolutionSettings, Settings};
use crate::error::{Result, Status};
use crate::problem::*;

const INPUT: Role = Role::Input;
const OUTPUT: Role = Role::Output;

/// An out-of-place plan with default strides, after `change`.
fn plan(lengths: &[u64], change: impl FnOnce(&mut Settings)) -> Result<Problem> {
    let mut settings = Settings::new(lengths.to_vec())?;
    settings.location = OUTOFPLACE;
    change(&mut settings);
    Problem::new(&settings.transform()?)
}

fn layouts(settings: &mut Settings, input: i32, output: i32) {
    settings.set_layouts(input, output).unwrap();
}

fn repeat(count: u64, input_stride: u64, output_stride: u64) -> Loop {
    Loop { count, input_stride, output_stride }
}

fn window(start: u64, count: u64, tail: u64) -> Window {
    Window { start, count, tail }
}

fn callback() -> Option<Callback> {
    Some(Callback::new(UserCode::of_test("pre", "")))
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, status: Status, words: &str) {
    let error = result.unwrap_err();
    assert!(error.status == status && error.message.contains(words), "{error:?}");
}

#[test]
fn unused_strides_and_distances_are_ignored() {
    let valid = plan(&[1, 8], |settings| {
        settings.location = INPLACE;
        settings.set_strides(INPUT, vec![u64::MAX, 1]);
        settings.set_strides(OUTPUT, vec![0, 1]);
        settings.batch = repeat(0, u64::MAX, 3);
    });
    let problem = valid.unwrap();
    assert_eq!((problem.axes[0].input.stride, problem.batch), (0, repeat(1, 0, 3)));
    assert_eq!(problem.spans().elements.0, [8, 8]);
}

#[test]
fn in_place_follows_clfft_unless_the_plan_is_real_or_extended() {
    let in_place = |change: fn(&mut Settings)| {
        plan(&[6, 4], |settings| {
            settings.location = INPLACE;
            change(settings);
        })
    };
    refused(in_place(|each| each.set_strides(OUTPUT, vec![4, 1])), Status::INVALID_PLAN, "equal strides");
    refused(in_place(|each| each.batch = repeat(2, 24, 25)), Status::INVALID_PLAN, "equal distances");
    refused(in_place(|each| layouts(each, REAL, HERMITIAN_PLANAR)), Status::INVALID_PLAN, "planar");
    refused(in_place(|each| layouts(each, 1, COMPLEX_PLANAR)), Status::INVALID_ARG_VALUE, "one side");
    in_place(|each| layouts(each, REAL, HERMITIAN_INTERLEAVED)).unwrap();
    in_place(|each| each.set_loops(vec![repeat(2, 24, 25)]).unwrap()).unwrap();
}

#[test]
fn a_transposed_result_is_a_pair_of_strides() {
    let transposed = |lengths: &[u64], strides: &[u64]| {
        plan(lengths, |settings| {
            settings.transposed = TRANSPOSED;
            settings.set_strides(OUTPUT, strides.to_vec());
        })
    };
    for (lengths, expected) in [([5, 3], [3, 1]), ([1, 3], [0, 1]), ([5, 1], [1, 0])] {
        let axes = transposed(&lengths, &[]).unwrap().axes;
        assert_eq!([axes[0].output.stride, axes[1].output.stride], expected);
    }
    refused(transposed(&[5, 3], &[1, 6]), Status::TRANSPOSED_NOT_IMPLEMENTED, "(1, 5)");
    refused(transposed(&[5], &[]), Status::TRANSPOSED_NOT_IMPLEMENTED, "2D complex");
}

#[test]
fn windows_are_normalised_and_shrink_the_span() {
    let windowed = |given| plan(&[16], |settings| settings.sides[INPUT].windows = vec![given]);
    for (given, expected) in [
        (window(0, 0, 0), window(0, 16, 0)),
        (window(2, 3, 4), window(2, 3, 4)),
        (window(2, 10, 4), window(2, 14, 0)),
        (window(0, 0, 4), window(12, 4, 0)),
    ] {
        let problem = windowed(given).unwrap();
        assert_eq!(
            (problem.axes[0].input.window, problem.spans().elements[INPUT]),
            (expected, expected.stored())
        );
    }
    for given in
        [window(3, 0, 0), window(2, 11, 4), window(u64::MAX, 2, 0), window(0, u64::MAX, 2), Window::WHOLE]
    {
        refused(windowed(given), Status::INVALID_ARG_VALUE, "input window of axis 0");
    }
}

#[test]
fn contradictions_are_refused_with_their_cause() {
    type Change = fn(&mut Settings);
    let (invalid, unsupported) = (Status::INVALID_ARG_VALUE, Status::NOT_IMPLEMENTED);
    let cases: [(Change, Status, &str); 14] = [
        (|each| each.set_rank(3), invalid, "axis 2 has length 0"),
        (|each| each.lengths.push(2), invalid, "no input stride"),
        (|each| each.precision = 0, invalid, "precision"),
        (|each| each.kinds = vec![Kind::Dct2], invalid, "2 axes but 1 kinds"),
        (|each| each.options = WHOLE_SPECTRUM, unsupported, "between real and complex"),
        (|each| (each.lengths, each.kinds) = (vec![1], vec![Kind::Dct1]), invalid, "DCT-I"),
        (|each| each.sides[OUTPUT].centred = vec![2], invalid, "output axis 2 is centred"),
        (
            |each| (each.sides[INPUT].storage, each.sides[INPUT].callback) = (Some(Scalar::F16), callback()),
            unsupported,
            "no storage type",
        ),
        (|each| each.batch = repeat(2, 32, 0), invalid, "collide"),
        (|each| each.set_strides(OUTPUT, vec![1, 7]), invalid, "collide"),
        (|each| each.batch.count = u64::MAX, unsupported, "2^48 points"),
        (|each| each.batch = repeat(2, 1 << 63, 32), unsupported, "2^48 bytes"),
        (
            |each| (each.batch, each.sides[INPUT].callback) = (repeat(2, (1 << 32) - 31, 32), callback()),
            unsupported,
            "element 4294967296",
        ),
        (
            |each| {
                layouts(each, REAL, HERMITIAN_INTERLEAVED);
                each.sides[OUTPUT].windows = vec![window(0, 2, 1), window(0, 0, 0)];
            },
            invalid,
            "halved",
        ),
    ];
    for (change, status, words) in cases {
        refused(plan(&[8, 4], change), status, words);
    }
}

#[test]
fn a_convolution_spans_its_filters_and_channels() {
    let convolved = |filter_out_stride| {
        plan(&[8, 4], |settings| {
            layouts(settings, REAL, HERMITIAN_INTERLEAVED);
            settings.batch = repeat(5, 96, 192);
            settings.convolution = Some(ConvolutionSettings {
                flags: SYMMETRIC | FILTERS_PER_BATCH,
                filter_count: 2,
                filter_out_stride,
                channel_count: 3,
                channel_strides: Sides([32, 32]),
                ..Default::default()
            });
        })
    };
    let problem = convolved(96).unwrap();
    assert_eq!((problem.domain, problem.output.layout), (Domain::Real, Layout::Real));
    assert_eq!(
        (problem.spans().elements.0, problem.spans().spectra_bytes),
        ([480, 960], 5 * 2 * 6 * (5 * 4) * 8)
    );
    refused(convolved(95), Status::INVALID_ARG_VALUE, "collide");
}
