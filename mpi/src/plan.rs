//! The Rust interface.
#![forbid(unsafe_code)]

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use clfftx::opencl3::{command_queue::CommandQueue, memory::Buffer};
use clfftx::transport::{Arrays, Handle, Part, Place, RankPlan, Settings};
use clfftx::{ArrayBox, Device, Direction, Element, Options, Result, Role, Transform};

use crate::communicator::{Communicator, OneThread};

/// This rank's share of a transform, in both directions.
///
/// The [`Transform`] is that of the whole array going forward: complex, real to complex, or real. It may have kinds,
/// a batch and scales, and be orthonormal or in place. Each rank names the [`ArrayBox`] that it holds of the input and
/// of the output, and stores them packed. Going backward the two change places. [`Transform::boxes`] gives the boxes
/// that need the fewest exchanges.
///
/// Making a plan and running it are collective: all ranks call in the same order. A call succeeds on every rank, or
/// gives all the same error, after which the plan can be used again. Dropping it waits for no other rank, and is safe
/// after MPI has been finalised.
pub struct Plan {
    own: RankPlan,
    thread: OneThread,
}

impl Plan {
    /// On [`Device::from_env`], with [`Options::from_env`]. Where a machine has several devices of that name, the ranks
    /// take them in turn.
    pub fn new(
        ranks: &Communicator,
        transform: &Transform,
        input: &ArrayBox,
        output: &ArrayBox,
    ) -> Result<Self> {
        Self::at(ranks, Place::Anywhere, transform, [input, output], &Settings::new(Options::from_env()))
    }

    /// On this rank's `device`.
    pub fn on_device(
        ranks: &Communicator,
        device: &Device,
        transform: &Transform,
        input: &ArrayBox,
        output: &ArrayBox,
        settings: &Settings,
    ) -> Result<Self> {
        Self::at(ranks, Place::Device(device.clone()), transform, [input, output], settings)
    }

    /// In the queue's context and on its device, for [`run`](Self::run).
    pub fn on_queue(
        ranks: &Communicator,
        queue: &CommandQueue,
        transform: &Transform,
        input: &ArrayBox,
        output: &ArrayBox,
        settings: &Settings,
    ) -> Result<Self> {
        Self::at(ranks, Place::Queue(queue.into()), transform, [input, output], settings)
    }

    /// The elements of this rank's input box.
    pub fn input_len(&self) -> usize {
        self.own.elements(Role::Input) as usize
    }

    /// The elements of this rank's output box.
    pub fn output_len(&self) -> usize {
        self.own.elements(Role::Output) as usize
    }

    /// How often the data changes hands going forward.
    pub fn exchanges(&self) -> usize {
        self.own.exchanges()
    }

    /// The stages in words, for people. The wording may change.
    pub fn describe(&self) -> String {
        self.own.describe()
    }

    /// From this rank's input box to its output box.
    pub fn forward<I: Element, O: Element>(&mut self, input: &[I], output: &mut [O]) -> Result<()> {
        let arrays = Arrays::Host(cast_slice(input), cast_slice_mut(output));
        self.run_apart::<I, O>(Direction::Forward, arrays)
    }

    /// From this rank's output box to its input box. By default it undoes [`forward`](Self::forward).
    pub fn backward<I: Element, O: Element>(&mut self, input: &[I], output: &mut [O]) -> Result<()> {
        let arrays = Arrays::Host(cast_slice(input), cast_slice_mut(output));
        self.run_apart::<I, O>(Direction::Backward, arrays)
    }

    /// For a transform that is [in place](Transform::in_place). The slice is as long as the larger box, and each box
    /// starts at its start.
    pub fn forward_in_place<T: Element>(&mut self, data: &mut [T]) -> Result<()> {
        self.run_in_place(Direction::Forward, data)
    }

    /// As [`forward_in_place`](Self::forward_in_place), going backward.
    pub fn backward_in_place<T: Element>(&mut self, data: &mut [T]) -> Result<()> {
        self.run_in_place(Direction::Backward, data)
    }

    /// On buffers of the queue's context. It starts when the queue has finished what it holds, and returns when the
    /// result is complete. An empty box needs no buffer. The two may be one if the transform is in place.
    pub fn run<I: Element, O: Element>(
        &mut self,
        queue: &CommandQueue,
        direction: Direction,
        input: Option<&Buffer<I>>,
        output: Option<&Buffer<O>>,
    ) -> Result<()> {
        let (input, output) =
            (input.map_or(Handle::NULL, Handle::from), output.map_or(Handle::NULL, Handle::from));
        let arrays = Arrays::Device { queue: queue.into(), input, output };
        if input != output {
            return self.run_apart::<I, O>(direction, arrays);
        }
        let suits = self.own.check_element::<I>(direction, &[Role::Input, Role::Output]);
        self.own.run(direction, suits.map(|()| arrays))
    }

    fn at(
        ranks: &Communicator,
        place: Place,
        transform: &Transform,
        [input, output]: [&ArrayBox; 2],
        settings: &Settings,
    ) -> Result<Self> {
        let (transform, input, output) = (transform.clone(), input.clone(), output.clone());
        let part = Part { transform, input, output, place, settings: settings.clone() };
        let own = RankPlan::new(ranks.duplicate(), || Ok(part))?;
        Ok(Self { own, thread: OneThread::default() })
    }

    fn run_apart<I: Element, O: Element>(&mut self, direction: Direction, arrays: Arrays) -> Result<()> {
        let suits = self.own.check_element::<I>(direction, &[Role::Input]);
        let suits = suits.and(self.own.check_element::<O>(direction, &[Role::Output]));
        self.own.run(direction, suits.map(|()| arrays))
    }

    fn run_in_place<T: Element>(&mut self, direction: Direction, data: &mut [T]) -> Result<()> {
        let suits = self.own.check_element::<T>(direction, &[Role::Input, Role::Output]);
        self.own.run(direction, suits.map(|()| Arrays::HostInPlace(cast_slice_mut(data))))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Plan({} elements to {})", self.input_len(), self.output_len())
    }
}
