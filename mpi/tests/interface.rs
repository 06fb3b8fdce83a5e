//! The Rust interface, on 3 ranks.

use clfftx::opencl3::command_queue::CommandQueue;
use clfftx::opencl3::context::Context;
use clfftx::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clfftx::opencl3::types::CL_BLOCKING;
use clfftx::{ArrayBox, Complex, Device, Direction, ErrorKind, Options, Precision, Role, Transform};
use clfftx_mpi::{Mpi, Plan, Settings};

const SIDE: usize = 9;

fn filled(part: &ArrayBox, value: impl Fn(usize, usize) -> Complex<f32>) -> Vec<Complex<f32>> {
    let (columns, rows, value) = (&part.ranges()[0], &part.ranges()[1], &value);
    rows.clone().flat_map(|y| columns.clone().map(move |x| value(x, y))).collect()
}

fn assert_close(given: &[Complex<f32>], wanted: &[Complex<f32>]) {
    assert_eq!(given.len(), wanted.len());
    assert!(given.iter().zip(wanted).all(|(given, wanted)| (given - wanted).norm() < 5e-5), "{given:?}");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mpi = Mpi::init()?;
    assert!(Mpi::init().is_err());
    let world = mpi.world();
    let transform = Transform::complex(Precision::Single, &[SIDE, SIDE]);
    let (input, output) = &transform.boxes(&vec![1.0; world.size()])?[world.rank()];
    let turn = std::f32::consts::TAU / SIDE as f32;
    let wave = filled(input, |x, y| Complex::cis(turn * ((4 * x + 7 * y) % 9) as f32));
    let peak = filled(output, |x, y| Complex::from(if (x, y) == (4, 7) { 81.0 } else { 0.0 }));

    let mut plan = Plan::new(world, &transform, input, output)?;
    assert_eq!((plan.input_len(), plan.output_len(), plan.exchanges()), (27, 27, 1));
    let mut result = vec![Complex::<f32>::ZERO; 27];
    let error = plan.forward(&wave[usize::from(world.rank() == 2)..], &mut result).unwrap_err();
    assert_eq!(error.to_string(), "rank 2: the input has 208 bytes, but its box takes 216");
    let error = match world.rank() {
        1 => plan.forward(&[0f64; 27], &mut result),
        _ => plan.forward(&wave, &mut result),
    };
    assert_eq!(error.unwrap_err().to_string(), "rank 1: the input holds f64, but the plan's is Complex<f32>");
    assert_eq!(plan.forward_in_place(&mut result).unwrap_err().kind(), ErrorKind::InvalidBuffer);
    plan.forward(&wave, &mut result)?;
    assert_close(&result, &peak);
    plan.backward(&peak, &mut result)?;
    assert_close(&result, &wave);

    let strided = if world.rank() == 1 { transform.clone().strides(Role::Input, &[1, 10]) } else { transform.clone() };
    assert_eq!(Plan::new(world, &strided, input, output).unwrap_err().kind(), ErrorKind::Unsupported);

    let context = Context::from_device(&Device::from_env()?.id().into())?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let settings = Settings::new(Options::from_env());
    let mut in_place = Plan::on_queue(world, &queue, &transform.in_place(true), input, output, &settings)?;
    // SAFETY: `result` has the 27 elements that are copied, and the read blocks.
    unsafe {
        let buffer = Buffer::<Complex<f32>>::create(&context, CL_MEM_COPY_HOST_PTR, 27, result.as_mut_ptr().cast())?;
        in_place.run(&queue, Direction::Forward, Some(&buffer), Some(&buffer))?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut result, &[])?;
    }
    assert_close(&result, &peak);
    in_place.backward_in_place(&mut result)?;
    assert_close(&result, &wave);

    drop(mpi);
    assert_eq!(plan.forward(&wave, &mut result).unwrap_err().to_string(), "MPI has been finalised");
    println!("The Rust interface is right.");
    Ok(())
}
