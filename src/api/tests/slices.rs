use super::fixture::*;
use crate::Direction::{Backward, Forward};
use crate::Precision::{Double, Single};
use crate::Role::{Input, Output};
use crate::*;

#[test]
fn backward_undoes_forward_unless_scaled_otherwise() {
    let (transform, input) = (Transform::complex(Single, &[6, 5]).batch(3), random(90));
    let (mut plan, mut output) = (plan(&transform), random(90));
    plan.forward(&input, &mut output).unwrap();
    assert_close(&output, &dft(&input, &[6, 5]));
    plan.backward_in_place(&mut output).unwrap();
    assert_close(&output, &input);

    plan.replan(&transform.scale(Backward, 0.25)).unwrap();
    plan.backward(&input, &mut output).unwrap();
    assert_close(&output, &times(&expected(&input, &[6, 5], Kind::Dft, Backward), 0.25));
}

#[test]
fn real_rows_are_packed_out_of_place_and_padded_in_place() {
    let signal: Vec<f32> = random(15).iter().map(|value| value.re).collect();
    let bins: Vec<Number> =
        dft(&complex(&signal), &[5, 3]).chunks(5).flat_map(|row| &row[..3]).copied().collect();
    let mut output = random(9);
    plan(&Transform::real_to_complex(Single, &[5, 3])).forward(&signal, &mut output).unwrap();
    assert_close(&output, &bins);

    let back = plan(&Transform::complex_to_real(Single, &[5, 3]).in_place(true));
    assert_eq!((back.input_len(), back.output_len()), (9, 18));
    back.backward_in_place(&mut output).unwrap();
    let reals: &[f32] = bytemuck::cast_slice(&output);
    let rows: Vec<f32> = reals.chunks(6).flat_map(|row| &row[..5]).copied().collect();
    assert_close(&complex(&rows), &complex(&signal));
}

#[test]
fn kinds_are_computed_in_double() {
    let (kinds, input) = ([Kind::Dst1, Kind::Dct2], [0.5, -1.0, 2.0, 0.25, 3.0, 1.0]);
    let made = Plan::on_device(&device(), &Transform::real(Double, &[3, 2]).kinds(&kinds), &Options::new());
    if !device().has_double() {
        return refused(made, ErrorKind::Unsupported, "double");
    }
    let (plan, mut data, mut wanted) = (made.unwrap(), input, input.map(Complex::from));
    plan.forward_in_place(&mut data).unwrap();
    (0..2).for_each(|axis| reference::transform_axis(&mut wanted, &[3, 2], axis, kinds[axis], Forward));
    assert!(data.iter().zip(wanted).all(|(value, wanted)| (value - wanted.re).abs() < 1e-13), "{data:?}");
    plan.backward_in_place(&mut data).unwrap();
    assert!(data.iter().zip(input).all(|(value, input)| (value - input).abs() < 1e-14), "{data:?}");
}

#[test]
fn loops_and_strides_leave_the_gaps_alone() {
    let columns = Transform::complex(Single, &[4]).strides(Input, &[3]).strides(Output, &[3]);
    let (input, before) = (random(12), times(&random(12), 9.0));
    let mut output = before.clone();
    plan(&columns.loops(&[Loop::new(2, 1, 1)])).forward(&input, &mut output).unwrap();
    let column = |values: &[Number], at: usize| values[at..].iter().step_by(3).copied().collect::<Vec<_>>();
    (0..2).for_each(|at| assert_close(&column(&output, at), &dft(&column(&input, at), &[4])));
    assert_eq!(column(&output, 2), column(&before, 2));
}

#[test]
fn windows_and_storage_types_need_no_memory_for_the_rest() {
    let transform = Transform::real_to_complex(Single, &[8])
        .windows(Input, &[Window::new(1, 2).with_tail(1)])
        .windows(Output, &[Window::new(0, 2)])
        .storage(Input, Scalar::I16)
        .storage(Output, Scalar::F16);
    let mut output = [Complex::<f16>::default(); 2];
    plan(&transform).forward(&[3i16, -2, 5], &mut output).unwrap();
    let wanted = dft(&complex(&[0.0, 3.0, -2.0, 0.0, 0.0, 0.0, 0.0, 5.0]), &[8]);
    assert_eq!(
        output,
        [0, 1].map(|bin| Complex::new(f16::from_f32(wanted[bin].re), f16::from_f32(wanted[bin].im)))
    );
}

#[test]
fn a_convolution_mixes_channels_for_each_filter() {
    let convolution = Convolution::new().channels(2).filters(3).conjugate_filter(true);
    let mut plan = plan(&Transform::complex(Single, &[5]).convolution(convolution).scale(Backward, 1.0));
    let (input, spectra, mut output) = (random(10), random(60), random(30));
    refused(plan.forward(&input, &mut output), ErrorKind::InvalidArgument, "no spectra");
    refused(plan.upload_spectra(&spectra[1..]), ErrorKind::InvalidBuffer, "8 bytes short");
    refused(plan.upload_spectra(&[0f64; 60]), ErrorKind::InvalidBuffer, "Complex<f32>");
    plan.upload_spectra(&spectra).unwrap();
    refused(plan.backward(&input, &mut output), ErrorKind::InvalidArgument, "only goes forward");
    plan.forward(&input, &mut output).unwrap();

    let bins = dft(&input, &[5]);
    let term = |row: usize, column: usize, bin: usize| {
        bins[5 * column + bin] * spectra[10 * row + 5 * column + bin].conj()
    };
    let products: Vec<_> = (0..30).map(|at| term(at / 5, 0, at % 5) + term(at / 5, 1, at % 5)).collect();
    assert_close(&output, &expected(&products, &[5], Kind::Dft, Backward));
}

#[test]
fn slices_of_the_wrong_size_or_type_are_refused_untouched() {
    let (complex, mut output) = (plan(&Transform::complex(Single, &[6, 5]).batch(3)), random(90));
    let short = ErrorKind::InvalidBuffer;
    refused(
        complex.forward(&random(89), &mut output),
        short,
        "input is a slice of 89 elements, but the plan's has 90",
    );
    refused(complex.forward(&random(91), &mut output), short, "91 elements");
    refused(complex.forward(&[0f32; 90], &mut output), short, "has 180");
    refused(complex.forward(&[0f64; 90], &mut output), short, "holds f64");
    refused(complex.forward_in_place::<f32>(&mut []), short, "0 elements");
    let real = plan(&Transform::real_to_complex(Single, &[5, 3]));
    refused(real.forward(&random(8), &mut output[..9]), short, "holds Complex<f32>, but the plan's is f32");
    refused(
        real.backward(&[0f32; 15], &mut output[..9]),
        ErrorKind::InvalidArgument,
        "only goes forward; a complex-to-real plan",
    );
    assert_eq!(output, random(90));
}

#[test]
fn a_replan_keeps_spectra_only_of_the_same_type() {
    let (convolved, mut data) = (|transform: Transform| transform.convolution(Convolution::new()), [0f32; 4]);
    let mut plan = plan(&convolved(Transform::real(Single, &[4])));
    plan.upload_spectra(&random(3)).unwrap();
    plan.replan(&convolved(Transform::real(Single, &[4]).scale(Forward, 2.0))).unwrap();
    plan.forward(&[1f32; 4], &mut data).unwrap();
    plan.replan(&convolved(Transform::real(Single, &[4]).kinds(&[Kind::Dct2]))).unwrap();
    refused(plan.forward(&[1f32; 4], &mut data), ErrorKind::InvalidArgument, "no spectra");
}

#[test]
fn a_failed_replan_leaves_the_plan_as_it_was() {
    let transform = Transform::complex(Single, &[6, 5]).batch(3);
    let (mut plan, mut data) = (plan(&transform), random(90));
    let broken =
        SpectrumFunction::new(code("f", "float2 f(float2 v, const long *bin, long t) { return nothing; }"));
    refused(plan.replan(&transform.clone().spectrum_function(broken)), ErrorKind::Build, "nothing");
    refused(plan.replan(&transform.clone().batch(usize::MAX)), ErrorKind::Unsupported, "limit");
    assert_eq!(plan.transform(), &transform);
    plan.forward_in_place(&mut data).unwrap();
    assert_close(&data, &dft(&random(90), &[6, 5]));
}

#[test]
fn threads_share_a_plan() {
    let plan = std::sync::Arc::new(plan(&Transform::complex(Single, &[6, 5]).batch(3)));
    let start = |thread: u8| {
        let (plan, input) = (plan.clone(), times(&random(90), (thread + 1).into()));
        std::thread::spawn(move || {
            for mut output in vec![random(90); 20] {
                plan.forward(&input, &mut output).unwrap();
                assert_close(&output, &dft(&input, &[6, 5]));
            }
        })
    };
    [0, 1, 2, 3].map(start).into_iter().for_each(|thread| thread.join().unwrap());
}

#[test]
fn options_are_values() {
    let folder = std::env::temp_dir().join(format!("clfftx-options-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    let options = Options::new().cache_folder(&folder).dump_folder(&folder).device_profile("gpu,group=2");
    let options = options.log_level(LogLevel::Summary).log_file(folder.join("log"));
    let transform = Transform::complex(Single, &[7]).batch(2);
    let plan = Plan::on_device(&device(), &transform, &options).unwrap();
    assert!(plan.describe(Topic::Device).unwrap().contains("up to 2"));
    let log = std::fs::read_to_string(folder.join("log")).unwrap();
    assert!(log.contains("[7 interleaved to interleaved, f32, batch 2, on "), "{log}");
    let files = |folder| std::fs::read_dir(folder).unwrap().count();
    assert_eq!((files(folder.clone()), files(folder.join("clfftx"))), (3, 1));
    std::fs::remove_dir_all(folder).unwrap();

    let unknown = Options::new().device_profile("fast");
    refused(Plan::on_device(&device(), &transform, &unknown), ErrorKind::InvalidArgument, "`fast`");
}

#[test]
fn a_device_is_found_by_number_or_name() {
    let device = device();
    assert_eq!(Device::find(&device.number().to_string()).unwrap(), device);
    assert!(Device::matching(&device.name().to_uppercase()).unwrap().contains(&device));
    refused(Device::find("no such device"), ErrorKind::NoDevice, device.name());
}
