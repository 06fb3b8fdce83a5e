//! One direction of a `clfftx.SplitPlan`.

use std::collections::hash_map::{Entry, HashMap};

use clfftx::{Complex, Direction, Element, Options, SplitPlan};
use pyo3::prelude::*;

use crate::boxes::{array_box, Ranges, Whole};
use crate::errors::OrRaise;
use crate::fork::{enter_driver, has_lost_driver};
use crate::opencl::{borrowed, Handle, MEMORY, QUEUE};

type Runner = fn(&SplitPlan, Direction, &[Handle], &[Handle]) -> clfftx::Result<()>;

#[pyclass(module = "clfftx._native", frozen)]
pub struct Split {
    plan: Option<SplitPlan>,
    direction: Direction,
    runner: Runner,
}

#[pymethods]
impl Split {
    #[new]
    fn new(
        py: Python,
        queues: Vec<Bound<PyAny>>,
        whole: Whole,
        backward: bool,
        boxes: Vec<(Ranges, Ranges)>,
    ) -> PyResult<Self> {
        let direction = if backward { Direction::Backward } else { Direction::Forward };
        let (handles, transform) = (handles_of(&queues)?, whole.transform(direction)?);
        let boxes: Vec<_> =
            boxes.into_iter().map(|(input, output)| (array_box(input), array_box(output))).collect();
        let plan = py.detach(|| {
            let queues: Vec<_> = handles.iter().map(|queue| queue.as_queue()).collect();
            SplitPlan::new(&borrowed(&queues), &transform, &boxes, &Options::from_env())
        });
        let mut are_real = [whole.real, whole.has_real_spectrum()];
        are_real.rotate_left(backward.into());
        let runner = if whole.double { runner::<f64>(are_real) } else { runner::<f32>(are_real) };
        Ok(Self { plan: Some(plan.or_raise()?), direction, runner })
    }

    /// With a buffer, or `None`, for each box.
    fn run(&self, py: Python, inputs: Vec<Bound<PyAny>>, outputs: Vec<Bound<PyAny>>) -> PyResult<()> {
        enter_driver()?;
        let handles = |buffers: &[Bound<PyAny>]| -> PyResult<Vec<Handle>> {
            buffers.iter().map(|buffer| MEMORY.handle_or_null(buffer)).collect()
        };
        let (from, to) = (handles(&inputs)?, handles(&outputs)?);
        py.detach(|| self.plan.iter().try_for_each(|plan| (self.runner)(plan, self.direction, &from, &to)))
            .or_raise()
    }

    fn describe(&self, py: Python) -> PyResult<String> {
        enter_driver().map(|()| py.detach(|| self.plan.iter().map(|plan| format!("{plan:?}")).collect()))
    }
}

impl Drop for Split {
    fn drop(&mut self) {
        if has_lost_driver() {
            std::mem::forget(self.plan.take());
        }
    }
}

/// Each device is timed once, so that its queues get equal shares.
#[pyfunction]
pub fn speeds_of(py: Python, queues: Vec<Bound<PyAny>>) -> PyResult<Vec<f64>> {
    let (handles, mut known) = (handles_of(&queues)?, HashMap::new());
    let speed = |queue: Handle| match known.entry(queue.device_of_queue()?) {
        Entry::Occupied(entry) => Ok(*entry.get()),
        Entry::Vacant(entry) => Ok(*entry.insert(SplitPlan::speed_of(&queue.as_queue()).or_raise()?)),
    };
    py.detach(|| handles.into_iter().map(speed).collect())
}

fn handles_of(queues: &[Bound<PyAny>]) -> PyResult<Vec<Handle>> {
    enter_driver()?;
    queues.iter().map(|queue| QUEUE.handle(queue)).collect()
}

fn runner<T: Element>(are_real: [bool; 2]) -> Runner
where
    Complex<T>: Element,
{
    match are_real {
        [true, true] => run::<T, T>,
        [true, false] => run::<T, Complex<T>>,
        [false, true] => run::<Complex<T>, T>,
        [false, false] => run::<Complex<T>, Complex<T>>,
    }
}

fn run<I: Element, O: Element>(
    plan: &SplitPlan,
    direction: Direction,
    inputs: &[Handle],
    outputs: &[Handle],
) -> clfftx::Result<()> {
    let inputs: Vec<_> = inputs.iter().map(|buffer| buffer.as_buffer::<I>()).collect();
    let outputs: Vec<_> = outputs.iter().map(|buffer| buffer.as_buffer::<O>()).collect();
    plan.run(direction, &borrowed(&inputs), &borrowed(&outputs))
}
