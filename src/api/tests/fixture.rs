//! The device of `CLFFTX_TEST_DEVICE`, data, and what it should become.

use std::fmt::Debug;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{Buffer, ClMem, CL_MEM_COPY_HOST_PTR};
use opencl3::types::CL_BLOCKING;

use crate::reference::transform_axis;
use crate::{
    Complex, Device, Direction, Element, ErrorKind, Kind, Options, Plan, Result, Transform, UserCode,
};

pub type Number = Complex<f32>;

pub fn device() -> Device {
    Device::find(&std::env::var("CLFFTX_TEST_DEVICE").unwrap_or_default()).unwrap()
}

pub fn plan(transform: &Transform) -> Plan {
    Plan::on_device(&device(), transform, &Options::new()).unwrap()
}

pub fn code(name: &str, source: &str) -> UserCode {
    // SAFETY: each test gives its code buffers that hold what it touches.
    unsafe { UserCode::new(name, source) }
}

pub fn random(count: usize) -> Vec<Number> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| Number::new(random.f32() - 0.5, random.f32() - 0.5)).collect()
}

pub fn complex(reals: &[f32]) -> Vec<Number> {
    reals.iter().map(Number::from).collect()
}

/// Unscaled, along all axes of each packed array in `values`.
pub fn expected(values: &[Number], lengths: &[usize], kind: Kind, direction: Direction) -> Vec<Number> {
    let mut values: Vec<_> =
        values.iter().map(|value| Complex::new(value.re.into(), value.im.into())).collect();
    (0..lengths.len()).for_each(|axis| transform_axis(&mut values, lengths, axis, kind, direction));
    values.into_iter().map(|value| Number::new(value.re as f32, value.im as f32)).collect()
}

pub fn dft(values: &[Number], lengths: &[usize]) -> Vec<Number> {
    expected(values, lengths, Kind::Dft, Direction::Forward)
}

pub fn times(values: &[Number], factor: f32) -> Vec<Number> {
    values.iter().map(|value| value * factor).collect()
}

#[track_caller]
pub fn assert_close(actual: &[Number], expected: &[Number]) {
    assert_eq!(actual.len(), expected.len());
    let largest = expected.iter().map(|value| value.norm()).fold(0.0, f32::max);
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!((actual - expected).norm() <= 2e-6 * largest, "element {index} is {actual}, not {expected}");
    }
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// A context of the caller's own.
pub struct Caller {
    pub queue: CommandQueue,
    pub context: Context,
}

impl Caller {
    pub fn new(properties: u64) -> Self {
        let context = Context::from_device(&device().id().into()).unwrap();
        Self { queue: CommandQueue::create_default(&context, properties).unwrap(), context }
    }

    pub fn plan(&self, transform: &Transform) -> Plan {
        Plan::on_queue(&self.queue, transform, &Options::new()).unwrap()
    }

    pub fn upload<T: Element>(&self, values: &[T]) -> Buffer<T> {
        // SAFETY: the slice is only read, during the call.
        unsafe {
            Buffer::create(
                &self.context,
                CL_MEM_COPY_HOST_PTR,
                values.len(),
                values.as_ptr().cast_mut().cast(),
            )
        }
        .unwrap()
    }

    pub fn download<T: Element>(&self, buffer: &Buffer<T>) -> Vec<T> {
        let mut values = vec![T::zeroed(); buffer.size().unwrap() / size_of::<T>()];
        self.queue.finish().unwrap();
        // SAFETY: the read blocks.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]) }.unwrap();
        values
    }
}
