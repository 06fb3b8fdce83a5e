//! One transform on the device, with random data whose result the host knows.

use anyhow::Result;

use crate::library::{End, Library, Plan, BACKWARD, FORWARD};
use crate::opencl::{Buffer, Queue};
use crate::reference::{self, Complex};
use crate::side::Side;
use crate::stages::{Measure, Stages, FLOOR_DECIBELS};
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
    input_offset: usize,
    input_buffers: Vec<Buffer>,
    /// Empty in place.
    output_buffers: Vec<Buffer>,
    /// A convolution's spectrum, or a filter's taps.
    filter: Vec<Complex>,
    filter_buffer: Option<Buffer>,
    energies: Option<Buffer>,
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
        let (mut filter, mut filter_buffer) = (vec![], None);
        if transform.filters() {
            filter = random_filter(transform);
            filter_buffer = Some(queue.upload(&Side::of_filter(transform).encode(&filter)[0])?);
        }
        Ok(Self {
            transform,
            queue,
            input_offset: input.view().1,
            input,
            output,
            input_buffers,
            output_buffers,
            filter,
            filter_buffer,
            energies: transform.allocate_energies(queue)?,
        })
    }

    pub fn plan(&self, library: &'a Library) -> Result<Plan<'a>> {
        self.transform.plan(library, self.queue, self.filter_buffer.as_ref(), self.energies.as_ref())
    }

    pub fn enqueue(&self, plan: &Plan) -> Result<()> {
        let direction = if self.transform.is_backward() { BACKWARD } else { FORWARD };
        plan.enqueue(direction, &self.input_buffers, self.input_offset, &self.output_buffers)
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
            reference::forward(self.transform, random_array(number, &self.output))
        } else if let Some(hop) = self.transform.hop(End::Input) {
            // Frames repeat as the signal does.
            let signal = random_array(0, &self.input.covered(DISTINCT_INPUTS));
            signal[..DISTINCT_INPUTS * hop]
                .iter()
                .copied()
                .cycle()
                .skip(number * hop)
                .take(self.input.shape[0])
                .collect()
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
            let mut bytes = vec![0; self.input.plane_bytes(batch)];
            for (sample, count) in samples.iter().cycle().zip(1..=batch) {
                let end = self.input.plane_bytes(count);
                bytes[end - sample[plane].len()..end].copy_from_slice(&sample[plane]);
            }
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

    /// The distinct outputs, with the side that holds them and their number there. A sum is one output.
    fn expected(&self) -> (Vec<Vec<Complex>>, Side, usize) {
        let (transform, batch) = (self.transform, self.transform.batch);
        let expect =
            |sample| reference::expected(transform, &self.input.shape, self.sample(sample), &self.filter);
        let each: Vec<_> = (0..self.distinct_inputs()).map(expect).collect();
        let Some(hop) = transform.hop(End::Output) else { return (each, self.output.clone(), batch) };
        let mut total = vec![Complex::ZERO; each[0].len() + (batch - 1) * hop];
        for (number, frame) in (0..batch).zip(each.iter().cycle()) {
            total[number * hop..].iter_mut().zip(frame).for_each(|(sum, value)| *sum += value);
        }
        (vec![total], self.output.covered(batch), 1)
    }

    /// Judges the whole output of one transform of freshly loaded data.
    pub fn accuracy(&self) -> Result<Accuracy> {
        let (batch, output) = (self.transform.batch, &self.output);
        let buffers = if self.transform.in_place { &self.input_buffers } else { &self.output_buffers };
        let download = |buffer| self.queue.download(buffer, output.plane_bytes(batch));
        let planes: Vec<Vec<u8>> = buffers.iter().map(download).collect::<Result<_>>()?;
        let (mut error, mut rounding, mut norm) = (0.0, 0.0, f64::MIN_POSITIVE);
        let (all, output, batch) = self.expected();
        let measure = self.transform.stages.measure;
        // Decibels are judged by the magnitudes that they stand for, since a faint bin has few right digits.
        let is_level = measure == Some(Measure::Decibels);
        let linear = |value: Complex| if is_level { 10f64.powf(value.re / 20.0).into() } else { value };
        for (sample, mut exact) in all.into_iter().enumerate() {
            for value in &mut exact {
                let re = if is_level { (10.0 * value.re.log10()).max(FLOOR_DECIBELS) } else { value.re };
                *value = Complex::new(
                    output.scalar.saturate(re),
                    if output.complex { output.scalar.saturate(value.im) } else { 0.0 },
                );
            }
            let expected: Vec<_> = exact.iter().copied().map(linear).collect();
            let numbers = (sample..batch).step_by(DISTINCT_INPUTS);
            let copies = numbers.len() as f64;
            norm += copies * expected.iter().map(Complex::norm_sqr).sum::<f64>();
            if output.scalar != self.transform.precision() || is_level {
                rounding += copies
                    * squared_distance(exact.iter().map(|&value| linear(output.round(value))), &expected);
            }
            error += numbers
                .map(|number| squared_distance(output.decode(&planes, number).map(linear), &expected))
                .sum::<f64>();
        }
        let arithmetic = if self.transform.double { DOUBLE_LIMIT } else { SINGLE_LIMIT };
        // A square doubles a relative error.
        let arithmetic = arithmetic * if measure.is_some() { 2.0 } else { 1.0 };
        // A narrower output may add the error of rounding the exact result, and no more.
        let limit = arithmetic + if rounding.is_finite() { (rounding / norm).sqrt() } else { 0.0 };
        Ok(Accuracy { error: (error / norm).sqrt().hypot(self.error_of_energies()?), limit })
    }

    /// The root mean square of their relative errors; 0 if there are none.
    fn error_of_energies(&self) -> Result<f64> {
        let Some(buffer) = &self.energies else { return Ok(0.0) };
        let (batch, scalar) = (self.transform.batch, self.transform.precision());
        let energy = |sample| reference::energy(self.transform, self.sample(sample), &self.filter);
        let expected: Vec<f64> = (0..self.distinct_inputs()).map(energy).collect();
        let bytes = self.queue.download(buffer, batch * scalar.bytes())?;
        let errors = bytes.chunks(scalar.bytes()).zip(expected.iter().cycle());
        let squares: f64 = errors.map(|(own, right)| (scalar.load(own) / right - 1.0).powi(2)).sum();
        Ok((squares / batch as f64).sqrt())
    }
}

fn squared_distance(actual: impl Iterator<Item = Complex>, expected: &[Complex]) -> f64 {
    actual.zip(expected).map(|(actual, expected)| (actual - expected).norm_sqr()).sum()
}

/// A random filter with a gain near one half, so that few integer results saturate.
fn random_filter(transform: &Transform) -> Vec<Complex> {
    let (side, stages) = (Side::of_filter(transform), Stages::default());
    let plain = Transform { storage: None, extra: None, stages, ..transform.clone() };
    let signal = if transform.convolve { Side::of(&plain, End::Input) } else { side.clone() };
    let taps = random_array(DISTINCT_INPUTS, &signal);
    let gain = 0.25 / (taps.len() as f64).sqrt();
    if !transform.convolve {
        return taps.into_iter().map(|tap| side.round(gain * tap)).collect();
    }
    reference::forward(&plain, taps).into_iter().map(|bin| side.round(0.5 + gain * bin)).collect()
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
