//! One transform of buffers on the device.

use std::borrow::Cow;
use std::marker::PhantomData;

use opencl3::event::Event;
use opencl3::memory::Buffer;

use super::element::{Element, ElementType};
use crate::error::{ensure, Result};
use crate::problem::{Direction, Problem, Role, Sides, MAX_SEGMENTS};
use crate::runtime::cl::Handle;
use crate::runtime::{Request, Wanted};

/// Where one side of a [`Job`] lies: a buffer, two for planar data or several [segments](Self::segments), and an offset.
/// A `&Buffer<T>` converts to it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Data<'a> {
    /// The planes, or else the segments.
    buffers: [Handle; MAX_SEGMENTS],
    planes: usize,
    segments: usize,
    offset: u64,
    element: Option<ElementType>,
    borrowed: PhantomData<&'a ()>,
}

impl<'a> Data<'a> {
    /// Real or interleaved data, from the buffer's start.
    pub fn new<T: Element>(buffer: &'a Buffer<T>) -> Self {
        Self { element: Some(T::TYPE), ..Self::of_handles(&[buffer.into()]) }
    }

    /// The real and the imaginary parts of a [planar](crate::Transform::planar) side, which have the same strides.
    pub fn planar<T: Element>(real: &'a Buffer<T>, imaginary: &'a Buffer<T>) -> Self {
        Self { element: Some(T::TYPE), ..Self::of_handles(&[real.into(), imaginary.into()]) }
    }

    /// An array that is larger than a buffer may be: it continues from each of 1 to 16 buffers into the next. All but
    /// the last have the same size. Strides and the offset count through all of them, as if they were one.
    ///
    /// The input and the output are the same segments, or have no buffer in common. The first job with segments of
    /// a new size or number compiles kernels. The side cannot be planar or have a callback.
    pub fn segments<T: Element>(buffers: &[&'a Buffer<T>]) -> Self {
        let handles: Vec<Handle> = buffers.iter().map(|&buffer| buffer.into()).collect();
        Self { element: Some(T::TYPE), ..Self::of_segments(&handles) }
    }

    /// Starts this many of the side's elements into each buffer: complex numbers of interleaved data, else
    /// scalars, whatever the buffer's type. Negative strides go back from there. A new offset compiles nothing.
    pub fn offset(self, elements: usize) -> Self {
        Self { offset: elements as u64, ..self }
    }

    /// Takes the buffers as bytes, so that their type is not compared with the side's. Their size still is.
    pub fn untyped(self) -> Self {
        Self { element: None, ..self }
    }

    /// One handle for each plane.
    pub(crate) fn of_handles(handles: &[Handle]) -> Self {
        let buffers = std::array::from_fn(|number| handles.get(number).copied().unwrap_or_default());
        Self { buffers, planes: handles.len(), segments: 1, offset: 0, element: None, borrowed: PhantomData }
    }

    pub(crate) fn of_segments(handles: &[Handle]) -> Self {
        Self { planes: 1, segments: handles.len(), ..Self::of_handles(handles) }
    }

    #[inline(always)]
    fn first_buffers(&self) -> [Handle; 2] {
        [self.buffers[0], if self.planes > 1 { self.buffers[1] } else { Handle::NULL }]
    }
}

impl<'a, T: Element> From<&'a Buffer<T>> for Data<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::new(buffer)
    }
}

/// One run of a plan on the device: its direction, its data and what it waits for.
///
/// [`Plan::enqueue`](crate::Plan::enqueue) has an example.
#[derive(Clone, Debug)]
#[must_use]
pub struct Job<'a> {
    direction: Direction,
    data: Sides<Data<'a>>,
    pub(crate) wait_list: Cow<'a, [Handle]>,
    pub(crate) temporary: Option<Handle>,
}

impl<'a> Job<'a> {
    /// Reads `input` and writes `output`, which may be one buffer or overlap in any way. An overlap that does not
    /// line up costs scratch memory and time.
    pub fn new(direction: Direction, input: impl Into<Data<'a>>, output: impl Into<Data<'a>>) -> Self {
        Self {
            direction,
            data: Sides([input.into(), output.into()]),
            wait_list: Cow::Borrowed(&[]),
            temporary: None,
        }
    }

    /// Overwrites the input with the output.
    pub fn in_place(direction: Direction, data: impl Into<Data<'a>>) -> Self {
        let data = data.into();
        Self::new(direction, data, data)
    }

    /// Starts only when this event is complete, besides any given before.
    pub fn after(mut self, event: &'a Event) -> Self {
        self.wait_list.to_mut().push(event.into());
        self
    }

    /// A buffer of [`Plan::temporary_bytes`](crate::Plan::temporary_bytes) for the data between passes, which
    /// overlaps no other and which nothing else uses meanwhile. Without one, the plan keeps its own.
    pub fn temporary<T>(self, buffer: &'a Buffer<T>) -> Self {
        Self { temporary: Some(buffer.into()), ..self }
    }

    #[inline(always)]
    pub(super) fn request(&self, problem: &Problem, wanted: Wanted) -> Result<Request<'_>> {
        let buffers = Sides(self.data.0.each_ref().map(Data::first_buffers));
        for role in Role::BOTH {
            let (&Data { planes, segments, element, .. }, needed) =
                (&self.data[role], problem.side(role).planes());
            ensure!(
                (1..=MAX_SEGMENTS).contains(&segments),
                INVALID_ARG_VALUE,
                "the {} has {segments} segments, but takes from 1 to {MAX_SEGMENTS}",
                role.name()
            );
            ensure!(
                planes == needed,
                INVALID_MEM_OBJECT,
                "the {} is {}",
                role.name(),
                if needed == 2 {
                    "planar, and takes two buffers"
                } else {
                    "not planar, and takes one buffer"
                }
            );
            if let Some(element) = element {
                let is_shared = buffers[Role::Input] == buffers[Role::Output];
                element
                    .check_side(problem, if is_shared { &Role::BOTH } else { std::slice::from_ref(&role) })?;
            }
        }
        let Self { direction, temporary, ref wait_list, .. } = *self;
        let offsets = Sides(self.data.0.each_ref().map(|data| data.offset));
        let further = Sides(self.data.0.each_ref().map(|data| &data.buffers[1..data.segments]));
        Ok(Request { direction, buffers, further, offsets, temporary, wait_list, wanted })
    }
}
