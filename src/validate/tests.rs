use super::buffers::{Addressed, Attached, Planes, Region};
use super::*;
use crate::error::Status;
use crate::problem::{Aliasing, Callback};
use crate::settings::code::*;
use crate::settings::{user_code, Sides};

const INPUT: Role = Role::Input;
const OUTPUT: Role = Role::Output;

/// An out-of-place plan with default strides, after `change`.
fn plan(lengths: &[u64], change: impl FnOnce(&mut Settings)) -> Result<Valid> {
    let mut settings = Settings::new(lengths.to_vec())?;
    settings.location = OUTOFPLACE;
    change(&mut settings);
    validate(&settings)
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
    Some(Callback { code: user_code(b"pre", b"").unwrap(), local_bytes: 0 })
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
    let Valid { problem, spans, .. } = valid.unwrap();
    assert_eq!((problem.axes[0].input.stride, problem.batch), (0, repeat(1, 0, 3)));
    assert_eq!(spans.elements.0, [8, 8]);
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
        let axes = transposed(&lengths, &[]).unwrap().problem.axes;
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
        let Valid { problem, spans, .. } = windowed(given).unwrap();
        assert_eq!((problem.axes[0].input.window, spans.elements[INPUT]), (expected, expected.stored()));
    }
    for given in [window(3, 0, 0), window(2, 11, 4), window(u64::MAX, 2, 0), window(0, u64::MAX, 2)] {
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
        (|each| each.kinds = vec![Kind::Dct2, Kind::Dft], unsupported, "do not mix"),
        (|each| (each.lengths, each.kinds) = (vec![1], vec![Kind::Dct1]), invalid, "DCT-I"),
        (|each| each.sides[OUTPUT].storage = Some(Scalar::U8), unsupported, "real data only"),
        (
            |each| (each.sides[INPUT].storage, each.sides[INPUT].callback) = (Some(Scalar::Half), callback()),
            unsupported,
            "CLFFTX_NATIVE",
        ),
        (|each| each.batch = repeat(2, 32, 0), invalid, "collide"),
        (|each| each.set_strides(OUTPUT, vec![1, 7]), invalid, "collide"),
        (|each| each.batch.count = u64::MAX, unsupported, "2^48 points"),
        (|each| each.batch = repeat(2, u64::MAX, 32), unsupported, "2^48 bytes"),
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
    let valid = convolved(96).unwrap();
    assert_eq!((valid.problem.domain, valid.problem.output.layout), (Domain::Real, Layout::Real));
    assert_eq!(valid.spans, Spans { elements: Sides([480, 960]), spectra_bytes: 5 * 2 * 6 * (5 * 4) * 8 });
    refused(convolved(95), Status::INVALID_ARG_VALUE, "collide");

    let spectra = |region| Attached { spectra: Some(region), ..Default::default() };
    refused(
        spectra(buffer(3, 0, 9599)).check(&valid),
        Status::INVALID_BUFFER_SIZE,
        "spectra buffer is 1 bytes",
    );
    let buffers = whole(buffer(1, 0, 1920), buffer(2, 9600, 3840));
    let enqueue =
        |origin| Addressed::check(&valid, &buffers, Sides([0, 0]), &spectra(buffer(2, origin, 20000)));
    enqueue(0).unwrap();
    refused(enqueue(8), Status::INVALID_MEM_OBJECT, "spectra buffer overlaps the output");
}

fn buffer(allocation: usize, origin: u64, bytes: u64) -> Region {
    Region { allocation, origin, bytes, readable: true, writable: true }
}

fn whole(input: Region, output: Region) -> Planes<Region> {
    Sides([[input, Region::default()], [output, Region::default()]])
}

fn enqueue(valid: &Valid, buffers: Planes<Region>, offsets: [u64; 2]) -> Result<Addressed> {
    Addressed::check(valid, &buffers, Sides(offsets), &Attached::<Region>::default())
}

#[test]
fn a_short_buffer_is_named_with_its_shortfall() {
    let valid = plan(&[16, 16], |settings| layouts(settings, REAL, HERMITIAN_INTERLEAVED)).unwrap();
    let run = |bytes, offsets| enqueue(&valid, whole(buffer(1, 0, 1024), buffer(2, 0, bytes)), offsets);
    let short = Status::INVALID_BUFFER_SIZE;
    run(1992, [0, 0]).unwrap();
    refused(run(9 * 16 * 8, [0, 0]), short, "the output buffer is 840 bytes short");
    refused(run(9 * 16 * 8, [0, 0]), short, "full-width rows");
    refused(run(1992, [1, 0]), short, "the input buffer is 4 bytes short");
    refused(run(1992, [0, u64::MAX]), short, "the output buffer");
}

#[test]
fn access_flags_are_respected() {
    let valid = plan(&[16], |_| ()).unwrap();
    let read_only = Region { writable: false, ..buffer(1, 0, 128) };
    let write_only = Region { readable: false, ..buffer(2, 0, 128) };
    let run = |input, output| enqueue(&valid, whole(input, output), [0, 0]);
    assert!(!run(read_only, write_only).unwrap().output_readable);
    refused(run(write_only, buffer(3, 0, 128)), Status::INVALID_MEM_OBJECT, "input buffer is write-only");
    refused(run(buffer(3, 0, 128), read_only), Status::INVALID_MEM_OBJECT, "output buffer is read-only");
}

#[test]
fn aliasing_comes_from_the_addressed_bytes() {
    let plain = plan(&[16], |_| ()).unwrap();
    let with_callback = plan(&[16], |settings| settings.sides[INPUT].callback = callback()).unwrap();
    let parent = buffer(1, 0, 1024);
    for (valid, output, offsets, expected) in [
        (&plain, buffer(2, 0, 128), [0, 0], Aliasing::Separate),
        (&plain, parent, [3, 3], Aliasing::InPlace),
        (&plain, parent, [0, 15], Aliasing::Overlapping),
        (&plain, parent, [0, 16], Aliasing::Separate),
        (&plain, buffer(1, 128, 128), [0, 0], Aliasing::Separate),
        (&plain, buffer(1, 128, 128), [16, 0], Aliasing::Overlapping),
        (&with_callback, parent, [0, 0], Aliasing::InPlace),
        (&with_callback, parent, [0, 64], Aliasing::Overlapping),
    ] {
        assert_eq!(enqueue(valid, whole(parent, output), offsets).unwrap().aliasing, expected, "{offsets:?}");
    }
    refused(enqueue(&with_callback, whole(parent, parent), [1 << 32, 0]), Status::NOT_IMPLEMENTED, "32 bits");
}

#[test]
fn planes_may_be_swapped_or_interleaved_but_not_shared() {
    let valid = plan(&[16], |settings| {
        layouts(settings, COMPLEX_PLANAR, COMPLEX_PLANAR);
        settings.batch = repeat(2, 32, 32);
    });
    let (valid, [first, second]) = (valid.unwrap(), [buffer(1, 0, 512), buffer(2, 0, 512)]);
    let run = |outputs| enqueue(&valid, Sides([[first, second], outputs]), [0, 0]).map(|each| each.aliasing);
    assert_eq!(run([first, second]).unwrap(), Aliasing::InPlace);
    assert_eq!(run([second, first]).unwrap(), Aliasing::Overlapping);
    assert_eq!(run([first, buffer(3, 0, 512)]).unwrap(), Aliasing::Overlapping);
    assert_eq!(run([buffer(3, 0, 512), buffer(3, 64, 448)]).unwrap(), Aliasing::Separate);
    for apart in [0, 32] {
        refused(run([buffer(3, 0, 512), buffer(3, apart, 448)]), Status::INVALID_MEM_OBJECT, "parts overlap");
    }
}

#[test]
fn a_temporary_buffer_is_large_enough_and_apart() {
    let valid = plan(&[16], |_| ()).unwrap();
    let addressed = enqueue(&valid, whole(buffer(1, 0, 128), buffer(1, 256, 128)), [0, 0]).unwrap();
    let check = |temporary, bytes| {
        addressed.check_temporary(&valid, temporary, bytes, &Attached::<Region>::default())
    };
    check(buffer(1, 128, 512), 128).unwrap();
    refused(check(buffer(1, 128, 512), 132), Status::INVALID_MEM_OBJECT, "overlaps the output");
    refused(check(buffer(2, 0, 100), 128), Status::INVALID_BUFFER_SIZE, "temporary buffer is 28 bytes short");
}
