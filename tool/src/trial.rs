//! One transform on the device, with random data whose result the host knows.

use anyhow::Result;

use crate::library::{End, Library, Plan, BACKWARD, FORWARD};
use crate::opencl::{Buffer, Queue};
use crate::reference::{self, Complex};
use crate::side::Side;
use crate::transform::{Kind, Transform};

/// A batch repeats this many inputs, so that the host can judge all of a large one quickly. It is prime,
/// so that a kernel that mixes up its lines cannot land on an equal one by a power of two.
const DISTINCT_INPUTS: usize = 7;

/// Limits on the relative L2 error. They leave room for two transforms, and in double for the reference's.
const SINGLE_LIMIT: f64 = 1e-6;
const DOUBLE_LIMIT: f64 = 4e-15;

pub struct Accuracy {
    pub error: f64,
    pub limit: f64,
}

impl Accuracy {
    /// False for NaN.
    pub fn is_right(&self) -> bool {
        self.error <= self.limit
    }
}

pub struct Trial<'a> {
    transform: &'a Transform,
    queue: &'a Queue,
    input: Side,
    output: Side,
    input_buffers: Vec<Buffer>,
    /// Empty in place.
    output_buffers: Vec<Buffer>,
    spectrum: Vec<Complex>,
    spectrum_buffer: Option<Buffer>,
}

impl<'a> Trial<'a> {
    pub fn new(transform: &'a Transform, queue: &'a Queue) -> Result<Self> {
        let (input, output) = (Side::of(transform, End::Input), Side::of(transform, End::Output));
        let allocate = |planes, bytes| (0..planes).map(|_| queue.allocate(bytes)).collect::<Result<Vec<_>>>();
        let (input_bytes, output_bytes) =
            (input.plane_bytes(transform.batch), output.plane_bytes(transform.batch));
        let (input_buffers, output_buffers) = if transform.in_place {
            (allocate(input.planes, input_bytes.max(output_bytes))?, vec![])
        } else {
            (allocate(input.planes, input_bytes)?, allocate(output.planes, output_bytes)?)
        };
        let (mut spectrum, mut spectrum_buffer) = (vec![], None);
        if transform.convolve {
            spectrum = random_spectrum(transform);
            spectrum_buffer = Some(queue.upload(&Side::of_spectrum(transform).encode(&spectrum)[0])?);
        }
        Ok(Self { transform, queue, input, output, input_buffers, output_buffers, spectrum, spectrum_buffer })
    }

    pub fn plan(&self, library: &'a Library) -> Result<Plan<'a>> {
        self.transform.plan(library, self.queue, self.spectrum_buffer.as_ref())
    }

    pub fn enqueue(&self, plan: &Plan) -> Result<()> {
        let backward = self.transform.backward || self.transform.kind == Kind::C2r;
        plan.enqueue(if backward { BACKWARD } else { FORWARD }, &self.input_buffers, &self.output_buffers)
    }

    /// What one call must read and write at the least.
    pub fn data_bytes(&self) -> usize {
        self.input.data_bytes(self.transform.batch) + self.output.data_bytes(self.transform.batch)
    }

    fn distinct_inputs(&self) -> usize {
        self.transform.batch.min(DISTINCT_INPUTS)
    }

    /// Input `number`, as its buffer holds it.
    fn sample(&self, number: usize) -> Vec<Complex> {
        let values = if self.transform.kind == Kind::C2r {
            let lengths = self.transform.lengths();
            reference::forward(Kind::C2r, lengths, random_array(number, &self.output))
        } else {
            random_array(number, &self.input)
        };
        values.into_iter().map(|value| self.input.round(value)).collect()
    }

    /// Fills the input, and the output with bytes that are NaN in every floating-point type.
    pub fn load(&mut self) -> Result<()> {
        let batch = self.transform.batch;
        let samples: Vec<_> =
            (0..self.distinct_inputs()).map(|n| self.input.encode(&self.sample(n))).collect();
        for (plane, buffer) in self.input_buffers.iter_mut().enumerate() {
            let mut bytes = Vec::with_capacity(self.input.plane_bytes(batch));
            samples.iter().cycle().take(batch).for_each(|sample| bytes.extend_from_slice(&sample[plane]));
            self.queue.write(buffer, &bytes)?;
        }
        let poison = self.output.plane_bytes(batch);
        self.output_buffers.iter_mut().try_for_each(|buffer| self.queue.write(buffer, &vec![0xff; poison]))
    }

    /// Zeros stay zeros under repeated in-place transforms; other data would decay into slow subnormals.
    pub fn clear_input(&mut self) -> Result<()> {
        let zeros = vec![0; self.input.plane_bytes(self.transform.batch)];
        self.input_buffers.iter_mut().try_for_each(|buffer| self.queue.write(buffer, &zeros))
    }

    /// Judges the whole output of one transform of freshly loaded data.
    pub fn accuracy(&self) -> Result<Accuracy> {
        let (batch, output) = (self.transform.batch, &self.output);
        let buffers = if self.transform.in_place { &self.input_buffers } else { &self.output_buffers };
        let download = |buffer| self.queue.download(buffer, output.plane_bytes(batch));
        let planes: Vec<Vec<u8>> = buffers.iter().map(download).collect::<Result<_>>()?;
        let (mut error, mut rounding, mut norm) = (0.0, 0.0, f64::MIN_POSITIVE);
        for sample in 0..self.distinct_inputs() {
            let mut expected =
                reference::expected(self.transform, &self.input.shape, self.sample(sample), &self.spectrum);
            for value in &mut expected {
                *value = Complex::new(
                    output.scalar.saturate(value.re),
                    if output.complex { value.im } else { 0.0 },
                );
            }
            let numbers = (sample..batch).step_by(DISTINCT_INPUTS);
            let copies = numbers.len() as f64;
            norm += copies * expected.iter().map(Complex::norm_sqr).sum::<f64>();
            if output.scalar != self.transform.precision() {
                rounding +=
                    copies * squared_distance(expected.iter().map(|&value| output.round(value)), &expected);
            }
            error += numbers
                .map(|number| squared_distance(output.decode(&planes, number), &expected))
                .sum::<f64>();
        }
        let arithmetic = if self.transform.double { DOUBLE_LIMIT } else { SINGLE_LIMIT };
        // A narrower output may add the error of rounding the exact result, and no more.
        let limit = arithmetic + if rounding.is_finite() { (rounding / norm).sqrt() } else { 0.0 };
        Ok(Accuracy { error: (error / norm).sqrt(), limit })
    }
}

fn squared_distance(actual: impl Iterator<Item = Complex>, expected: &[Complex]) -> f64 {
    actual.zip(expected).map(|(actual, expected)| (actual - expected).norm_sqr()).sum()
}

/// A random filter with a gain near one half, so that few integer results saturate.
fn random_spectrum(transform: &Transform) -> Vec<Complex> {
    let plain = Transform { storage: None, extra: None, ..transform.clone() };
    let taps = random_array(DISTINCT_INPUTS, &Side::of(&plain, End::Input));
    let gain = 0.25 / (taps.len() as f64).sqrt();
    let side = Side::of_spectrum(transform);
    let spectrum = reference::forward(transform.kind, transform.lengths(), taps);
    spectrum.into_iter().map(|bin| side.round(0.5 + gain * bin)).collect()
}

/// Uniform over an integer type's range, and otherwise from -1 to 1. It is seeded, so that a report's numbers can
/// be reproduced.
fn random_array(seed: usize, side: &Side) -> Vec<Complex> {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let (low, high) = side.scalar.integer_range().unwrap_or((-1.0, 1.0));
    let mut next = || low + (high - low) * random.f64();
    let count = side.shape.iter().product();
    (0..count).map(|_| Complex::new(next(), if side.complex { next() } else { 0.0 })).collect()
}
