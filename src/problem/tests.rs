use super::buffers::{Addressed, Attached, Planes, Region};
use super::Precision::{Double, Single};
use super::Role::{Input, Output};
use super::*;
use crate::error::{Result, Status};

fn complex(lengths: &[usize]) -> Transform {
    Transform::complex(Single, lengths)
}

fn checked(transform: Transform) -> Problem {
    Problem::new(&transform).unwrap()
}

fn code(name: &str, source: &str) -> UserCode {
    UserCode::of_test(name, source)
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T>, status: Status, words: &str) {
    let error = result.unwrap_err();
    assert!(error.status == status && error.message.contains(words), "{error:?}");
}

/// Those of the axes, then the batch's.
fn strides(problem: &Problem, role: Role) -> Vec<u64> {
    let axes = problem.axes.iter().map(|axis| role.pick(axis.input, axis.output).stride);
    axes.chain([problem.batch.stride(role)]).collect()
}

#[test]
fn strides_that_are_not_given_pack_what_is_stored() {
    let real = Transform::real_to_complex(Single, &[6, 5]);
    for (transform, input, output) in [
        (real.clone(), [1, 6, 30], [1, 4, 20]),
        (real.clone().in_place(true), [1, 8, 40], [1, 4, 20]),
        (Transform::complex_to_real(Single, &[5, 2]).in_place(true), [1, 3, 6], [1, 6, 12]),
        (real.clone().strides(Input, &[1, 9]), [1, 9, 45], [1, 4, 20]),
        (real.clone().windows(Input, &[Window::new(1, 3), Window::WHOLE]), [1, 3, 15], [1, 4, 20]),
        (real.loops(&[Loop::new(2, 40, 25)]), [1, 6, 80], [1, 4, 50]),
        (complex(&[1, 4]), [0, 1, 4], [0, 1, 4]),
        (complex(&[3, 4]).convolution(Convolution::new().channels(2).filters(5)), [1, 3, 24], [1, 3, 120]),
    ] {
        let problem = checked(transform.batch(2));
        assert_eq!([strides(&problem, Input), strides(&problem, Output)], [input, output], "{problem:?}");
        assert_eq!(problem.array_elements(Input), 2 * input[2]);
    }
}

#[test]
fn what_only_rust_can_ask_for_is_refused_with_its_cause() {
    let (invalid, unsupported) = (Status::INVALID_ARG_VALUE, Status::NOT_IMPLEMENTED);
    let function = |code| SpectrumFunction::new(code);
    let real = |lengths| Transform::real_to_complex(Single, lengths);
    for (transform, status, words) in [
        (complex(&[]), invalid, "at least one axis"),
        (complex(&[2; 9]), invalid, "9 axes"),
        (complex(&[4]).batch(0), invalid, "batch has length 0"),
        (complex(&[4]).loops(&[Loop::new(0, 4, 4)]), invalid, "loop has length 0"),
        (complex(&[4]).loops(&[Loop::new(1, 0, 0); 8]), invalid, "8 loops"),
        (complex(&[4]).strides(Input, &[1, 4]), invalid, "1 axes but 2 input strides"),
        (complex(&[4, 4]).strides(Output, &[1]), invalid, "no output stride"),
        (
            complex(&[4]).convolution(Convolution::new().channels(2).channel_strides(-4, 4)),
            unsupported,
            "negative",
        ),
        (complex(&[4]).windows(Input, &[Window::new(0, 0)]), invalid, "at least one"),
        (real(&[4]).kinds(&[Kind::Dct2]), unsupported, "a DFT on some axis"),
        (complex(&[4]).storage(Input, Scalar::F64), unsupported, "double precision"),
        (complex(&[4]).convolution(Convolution::new().channels(9)), invalid, "9 channels"),
        (complex(&[4]).convolution(Convolution::new().filters(0)), invalid, "filters"),
        (
            complex(&[4, 4]).convolution(Convolution::new().spectrum_strides(&[1])),
            invalid,
            "spectrum strides",
        ),
        (complex(&[4]).spectrum_function(function(code("f", "")).buffers(9)), invalid, "9 buffers"),
        (complex(&[4]).spectrum_function(function(code("f", "\0"))), invalid, "NUL"),
        (real(&[4]).planar(Input, true), invalid, "cannot be planar"),
        (real(&[4]).convolution(Convolution::new()), unsupported, "both sides real"),
        (Transform::real(Double, &[4]), unsupported, "cosine or sine kinds"),
    ] {
        refused(Problem::new(&transform), status, words);
    }
}

#[test]
fn a_functions_name_is_an_identifier() {
    code("_pre2", "// caf\u{e9}").check().unwrap();
    for name in ["", "2x", "a b", "f(0);", "\u{e9}"] {
        refused(code(name, "").check(), Status::INVALID_ARG_VALUE, "identifier");
    }
}

#[test]
fn spectra_are_there_long_enough_and_apart_from_the_output() {
    let convolution = Convolution::new().symmetric(true).filters_per_batch(true).filters(2).channels(3);
    let problem = checked(Transform::real(Single, &[8, 4]).convolution(convolution).batch(5));
    let spectra = |region| Attached { spectra: Some(region), ..Default::default() };
    refused(Attached::<Region>::default().check(&problem), Status::INVALID_OPERATION, "no spectra");
    refused(
        spectra(buffer(3, 0, 9599)).check(&problem),
        Status::INVALID_BUFFER_SIZE,
        "spectra buffer is 1 bytes",
    );
    let buffers = whole(buffer(1, 0, 1920), buffer(2, 9600, 3840));
    let enqueue =
        |origin| Addressed::check(&problem, &buffers, Sides([0, 0]), &spectra(buffer(2, origin, 20000)));
    enqueue(0).unwrap();
    refused(enqueue(8), Status::INVALID_MEM_OBJECT, "spectra buffer overlaps the output");
}

fn buffer(allocation: usize, origin: u64, bytes: u64) -> Region {
    Region { allocation, origin, bytes, readable: true, writable: true, misalignment: 0 }
}

fn whole(input: Region, output: Region) -> Planes<Region> {
    Sides([[input, Region::default()], [output, Region::default()]])
}

fn enqueue(problem: &Problem, buffers: Planes<Region>, offsets: [u64; 2]) -> Result<Addressed> {
    Addressed::check(problem, &buffers, Sides(offsets), &Attached::<Region>::default())
}

#[test]
fn a_short_buffer_is_named_with_its_shortfall() {
    let problem = checked(Transform::real_to_complex(Single, &[16, 16]).strides(Output, &[1, 16]));
    let run = |bytes, offsets| enqueue(&problem, whole(buffer(1, 0, 1024), buffer(2, 0, bytes)), offsets);
    let short = Status::INVALID_BUFFER_SIZE;
    run(1992, [0, 0]).unwrap();
    refused(run(9 * 16 * 8, [0, 0]), short, "the output buffer is 840 bytes short");
    refused(run(9 * 16 * 8, [0, 0]), short, "full-width rows");
    refused(run(1992, [1, 0]), short, "the input buffer is 4 bytes short");
    refused(run(1992, [0, u64::MAX]), short, "the output buffer");
}

#[test]
fn access_flags_are_respected() {
    let problem = checked(complex(&[16]));
    let read_only = Region { writable: false, ..buffer(1, 0, 128) };
    let write_only = Region { readable: false, ..buffer(2, 0, 128) };
    let run = |input, output| enqueue(&problem, whole(input, output), [0, 0]);
    assert!(!run(read_only, write_only).unwrap().output_readable);
    refused(run(write_only, buffer(3, 0, 128)), Status::INVALID_MEM_OBJECT, "input buffer is write-only");
    refused(run(buffer(3, 0, 128), read_only), Status::INVALID_MEM_OBJECT, "output buffer is read-only");
}

#[test]
fn aliasing_comes_from_the_addressed_bytes() {
    let plain = checked(complex(&[16]));
    let with_callback = checked(complex(&[16]).callback(Input, Callback::new(code("pre", ""))));
    let parent = buffer(1, 0, 1024);
    for (problem, output, offsets, expected) in [
        (&plain, buffer(2, 0, 128), [0, 0], Aliasing::Separate),
        (&plain, parent, [3, 3], Aliasing::InPlace),
        (&plain, parent, [0, 15], Aliasing::Overlapping),
        (&plain, parent, [0, 16], Aliasing::Separate),
        (&plain, buffer(1, 128, 128), [0, 0], Aliasing::Separate),
        (&plain, buffer(1, 128, 128), [16, 0], Aliasing::Overlapping),
        (&with_callback, parent, [0, 0], Aliasing::InPlace),
        (&with_callback, parent, [0, 64], Aliasing::Overlapping),
    ] {
        assert_eq!(
            enqueue(problem, whole(parent, output), offsets).unwrap().aliasing,
            expected,
            "{offsets:?}"
        );
    }
    refused(enqueue(&with_callback, whole(parent, parent), [1 << 32, 0]), Status::NOT_IMPLEMENTED, "32 bits");
}

#[test]
fn planes_may_be_swapped_or_interleaved_but_not_shared() {
    let planar = complex(&[16]).planar(Input, true).planar(Output, true);
    let problem = checked(planar.batch(2).distance(Input, 32).distance(Output, 32));
    let [first, second] = [buffer(1, 0, 512), buffer(2, 0, 512)];
    let run =
        |outputs| enqueue(&problem, Sides([[first, second], outputs]), [0, 0]).map(|each| each.aliasing);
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
    let problem = checked(complex(&[16]));
    let addressed = enqueue(&problem, whole(buffer(1, 0, 128), buffer(1, 256, 128)), [0, 0]).unwrap();
    let check = |temporary, bytes| {
        addressed.check_temporary(&problem, temporary, bytes, &Attached::<Region>::default())
    };
    check(buffer(1, 128, 512), 128).unwrap();
    refused(check(buffer(1, 128, 512), 132), Status::INVALID_MEM_OBJECT, "overlaps the output");
    refused(check(buffer(2, 0, 100), 128), Status::INVALID_BUFFER_SIZE, "temporary buffer is 28 bytes short");
}
