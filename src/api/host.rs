//! Transforms of slices on the host.

use bytemuck::{cast_slice, cast_slice_mut};

use super::element::Element;
use super::plan::Plan;
use crate::error::{ensure, Result};
use crate::problem::{Direction, Layout, Problem, Role, Sides};
use crate::runtime::cl::HostArray;
use crate::runtime::{lock, Leader, Staging};
use crate::split::Chunk;

/// These calls copy the input to the device, transform it there, and return with the output. The plan keeps the
/// device's copies for the next call, and calls on one plan take turns.
///
/// Slices may be larger than the device's memory, and may be mapped files. They then pass through in chunks, within the
/// [memory budget](crate::Options::memory_budget). The manual's page on large arrays says what that cannot combine
/// with. If such a call fails, part of the output may have been written.
///
/// A slice holds the side's [`input_len`](Self::input_len) or [`output_len`](Self::output_len) elements, in the
/// [`Transform`](crate::Transform)'s layout and with a type that suits it; see [`Element`]. Gaps between the output's
/// elements keep their values. Planar data needs [`enqueue`](Self::enqueue).
impl Plan {
    /// `output[k] = Σ input[j] exp(-2πi jk/N)`, or the transform's other kinds, times the forward scale, 1 by
    /// default. This is also the call for a convolution or a spectrum function.
    ///
    /// ```
    /// use clfftx::{Complex, Plan, Precision, Transform};
    /// # let signal = vec![Complex::<f32>::ONE; 1000];
    ///
    /// let plan = Plan::new(&Transform::complex(Precision::Single, &[signal.len()]))?;
    /// let mut spectrum = vec![Complex::<f32>::ZERO; plan.output_len()];
    /// plan.forward(&signal, &mut spectrum)?;
    /// # assert_eq!(spectrum[0].re.round(), 1000.0);
    /// # Ok::<(), clfftx::Error>(())
    /// ```
    pub fn forward<I: Element, O: Element>(&self, input: &[I], output: &mut [O]) -> Result<()> {
        self.run(Direction::Forward, input, output)
    }

    /// `output[j] = Σ input[k] exp(+2πi jk/N)`, or the inverse of the transform's other kinds, times the backward
    /// scale. By default that is 1/N, which undoes [`forward`](Self::forward).
    pub fn backward<I: Element, O: Element>(&self, input: &[I], output: &mut [O]) -> Result<()> {
        self.run(Direction::Backward, input, output)
    }

    /// As [`forward`](Self::forward), with the output in the input's place. The slice is as long as the larger side.
    pub fn forward_in_place<T: Element>(&self, data: &mut [T]) -> Result<()> {
        self.run_in_place(Direction::Forward, data)
    }

    /// As [`backward`](Self::backward), with the output in the input's place. The slice is as long as the larger
    /// side.
    pub fn backward_in_place<T: Element>(&self, data: &mut [T]) -> Result<()> {
        self.run_in_place(Direction::Backward, data)
    }

    fn run<I: Element, O: Element>(&self, direction: Direction, input: &[I], output: &mut [O]) -> Result<()> {
        self.runtime().check_direction(direction)?;
        check_slice(&self.runtime().problem, input, &[Role::Input])?;
        check_slice(&self.runtime().problem, output, &[Role::Output])?;
        self.carry(direction, Some(cast_slice(input)), cast_slice_mut(output))
    }

    fn run_in_place<T: Element>(&self, direction: Direction, data: &mut [T]) -> Result<()> {
        self.runtime().check_direction(direction)?;
        check_slice(&self.runtime().problem, data, &Role::BOTH)?;
        self.carry(direction, None, cast_slice_mut(data))
    }

    /// For bytes of the right number. Without an input it is in place.
    pub(crate) fn carry(&self, direction: Direction, input: Option<&[u8]>, output: &mut [u8]) -> Result<()> {
        let mut carrier = lock(&self.carrier);
        let (is_in_place, output) = (input.is_none(), HostArray::of_mut(output));
        let arrays = Sides([input.map_or(output, HostArray::of), output]);
        if self.prepare_stream(&mut carrier, direction, is_in_place)? {
            return self.stream(&mut carrier, direction, arrays);
        }
        let new = || Staging::new(&self.runtime().site);
        let staging = carrier.staging.take().map_or_else(new, Ok)?;
        let staging = carrier.staging.insert(staging);
        let bytes = Sides(arrays.0.map(|array| array.bytes()));
        let chunk = Chunk::of_all(&self.runtime().problem, bytes, is_in_place);
        for role in Role::BOTH.into_iter().take(2 - usize::from(is_in_place)) {
            staging.reserve(role, bytes[role], self.runtime().problem.side(role).callback.is_none())?;
        }
        staging.with_copiers(&chunk, 1, 1, |copiers| {
            let leader = Leader::new(copiers, staging.is_on_cpu(), 1);
            let compute = |queue: &_, buffers: Sides<&[_]>| self.compute(queue, direction, buffers);
            leader.run(staging.carry(&chunk, arrays, &leader, compute))
        })
    }
}

/// A slice that is too long is refused too, since it most likely means that the plan is for other data.
fn check_slice<T: Element>(problem: &Problem, slice: &[T], roles: &[Role]) -> Result<()> {
    let name = if let [role] = roles { role.pick("the input", "the output") } else { "the data" };
    let sides = || roles.iter().map(|&role| problem.side(role));
    ensure!(
        sides().all(|side| side.layout != Layout::Planar),
        NOT_IMPLEMENTED,
        "{name} is planar, which needs buffers on the device and not a slice"
    );
    T::TYPE.check_side(problem, roles)?;
    let needed = |elements: &dyn Fn(Role) -> u64| {
        let bytes =
            roles.iter().map(|&role| elements(role).saturating_mul(problem.side(role).element_bytes()));
        bytes.max().unwrap_or(0).div_ceil(size_of::<T>() as u64)
    };
    let (least, most) =
        (needed(&|role| problem.spans().elements[role]), needed(&|role| problem.array_elements(role)));
    // Only a callback knows how much it touches.
    let allowed = if sides().any(|side| side.callback.is_some()) { 1..=u64::MAX } else { least..=most };
    ensure!(
        allowed.contains(&(slice.len() as u64)),
        INVALID_BUFFER_SIZE,
        "{name} is a slice of {} elements, but the plan's has {most}",
        slice.len()
    );
    Ok(())
}
