//! Arrays on the host, and in boxes on several devices, as clfftx.h offers them.
#![forbid(unsafe_code)]

use super::pointers::{In, Out};
use super::registry;
use super::settings::code;
use super::types::clfftxBox;
use crate::api::{Plan, SplitPlan};
use crate::error::{ensure, Result};
use crate::problem::buffers::check_size;
use crate::problem::{Layout, Role};
use crate::runtime::cl::{host_size, Handle, OwnQueue, Queue};
use crate::runtime::Share;
use crate::split::ArrayBox;

/// More than any machine has ranks.
const MOST_BOXES: usize = 1 << 24;

fn queue_list(count: usize, queues: &In<Handle>) -> Result<&[Handle]> {
    ensure!(count > 0 && !queues.is_null(), INVALID_COMMAND_QUEUE, "no queue was given");
    queues.slice(count, "the array of queues")
}

pub fn set_memory_budget(handle: usize, bytes: u64) -> Result<()> {
    registry::with(handle, |plan| {
        plan.edit();
        plan.memory_budget = bytes;
        Ok(())
    })
}

pub fn memory_budget(handle: usize, bytes: Out<u64>) -> Result<()> {
    registry::with(handle, |plan| bytes.write(plan.memory_budget, "the pointer to the budget"))
}

#[allow(clippy::too_many_arguments, reason = "they are the C function's")]
pub fn transform_host(
    handle: usize,
    direction: i32,
    queue_count: usize,
    queues: In<Handle>,
    input: In<u8>,
    input_bytes: usize,
    output: Out<u8>,
    output_bytes: usize,
) -> Result<()> {
    registry::with(handle, |plan| {
        let (queues, direction) = (queue_list(queue_count, &queues)?, plan.settings().direction(direction)?);
        let place = |&queue: &Handle| {
            let share = Share::of(Queue::context_of(queue)?)?;
            let device = Queue::of(&share.context, queue)?.device()?;
            Ok((share, device))
        };
        let places: Vec<(Share, Handle)> = queues.iter().map(place).collect::<Result<_>>()?;
        let handles: Vec<Handle> =
            places.iter().flat_map(|(share, device)| [share.context.handle(), *device]).collect();
        ensure!(
            handles[0] == plan.context(),
            INVALID_CONTEXT,
            "the first queue belongs to another context than the plan"
        );
        let recipe = (plan.transform()?, plan.options(), handles, vec![]);
        let kept = plan.on_host.take().filter(|kept| kept.0 == recipe).map(|kept| kept.1);
        let made = kept.map_or_else(|| Plan::for_slices(&places, &recipe.0, &recipe.1), Ok)?;
        let (_, own) = plan.on_host.insert((recipe, made));
        own.attach_all(plan.attached.clone())?;
        let mut bytes =
            [used_bytes(own, Role::Input, input_bytes)?, used_bytes(own, Role::Output, output_bytes)?];
        if output.is_same_as(&input) {
            bytes = [bytes[0].max(bytes[1]); 2];
        }
        queues.iter().try_for_each(|&queue| OwnQueue::retain(queue)?.finish())?;
        output.with_arrays(input, bytes, |input, output| own.carry(direction, input, output))
    })
}

/// Those of an array that the side addresses. Only a callback knows how much it touches.
fn used_bytes(plan: &Plan, role: Role, given: usize) -> Result<usize> {
    let (problem, name) = (&plan.runtime().problem, role.pick("the input", "the output"));
    let side = problem.side(role);
    ensure!(
        side.layout != Layout::Planar,
        NOT_IMPLEMENTED,
        "{name} is planar, which needs buffers on the device"
    );
    check_size(name, given as u64, problem.known_bytes(role).max(1).into(), "")?;
    if side.callback.is_some() {
        ensure!(isize::try_from(given).is_ok(), INVALID_BUFFER_SIZE, "{name} cannot have {given} bytes");
        return Ok(given);
    }
    host_size(problem.known_bytes(role))
}

pub fn boxes(
    handle: usize,
    count: usize,
    shares: In<f64>,
    inputs: Out<clfftxBox>,
    outputs: Out<clfftxBox>,
) -> Result<()> {
    registry::with(handle, |plan| {
        ensure!(
            (1..=MOST_BOXES).contains(&count),
            INVALID_ARG_VALUE,
            "{count} boxes are none, or above the limit of {MOST_BOXES}"
        );
        let targets =
            [inputs.required("the array of input boxes")?, outputs.required("the array of output boxes")?];
        inputs.current().check_sizes(count, "an input box")?;
        outputs.current().check_sizes(count, "an output box")?;
        let shares = if shares.is_null() { vec![1.0; count] } else { shares.slice(count, "")?.to_vec() };
        let boxes = plan.transform()?.without_strides().boxes(&shares)?;
        targets[0].write_all(boxes.iter().map(|pair| clfftxBox::of(&pair.0)));
        targets[1].write_all(boxes.iter().map(|pair| clfftxBox::of(&pair.1)));
        Ok(())
    })
}

pub fn measure_speed(queue: Handle, speed: Out<f64>) -> Result<()> {
    let target = speed.required("the pointer to the speed")?;
    SplitPlan::speed_of_handle(queue).map(|speed| target.write(speed))
}

#[allow(clippy::too_many_arguments, reason = "they are the C function's")]
pub fn transform_boxes(
    handle: usize,
    direction: i32,
    count: usize,
    queues: In<Handle>,
    input_boxes: In<clfftxBox>,
    inputs: In<Handle>,
    output_boxes: In<clfftxBox>,
    outputs: In<Handle>,
) -> Result<()> {
    registry::with(handle, |plan| {
        let (queues, direction) = (queue_list(count, &queues)?, plan.settings().direction(direction)?);
        let transform = plan.transform()?.without_strides();
        let dims = transform.lengths.len() + usize::from(transform.batch > 1);
        let read = |boxes: &In<clfftxBox>, name| {
            boxes.check_sizes(count, name)?;
            Ok(Vec::from_iter(boxes.slice(count, name)?.iter().map(|own| own.typed(dims))))
        };
        let boxes: [Result<Vec<ArrayBox>>; 2] =
            [read(&input_boxes, "an input box"), read(&output_boxes, "an output box")];
        let [from, to] = boxes;
        let boxes = from?.into_iter().zip(to?).collect();
        let inputs = inputs.slice(count, "the array of input buffers")?;
        let outputs = match plan.settings().location {
            code::INPLACE => inputs,
            _ => outputs.slice(count, "the array of output buffers")?,
        };
        let recipe = (transform, plan.options(), queues.to_vec(), boxes);
        let kept = plan.in_boxes.take().filter(|kept| kept.0 == recipe).map(|kept| kept.1);
        let made = kept.map_or_else(|| SplitPlan::of_handles(queues, &recipe.0, &recipe.3, &recipe.1), Ok)?;
        plan.in_boxes.insert((recipe, made)).1.run_on_handles(direction, inputs, outputs)
    })
}

impl clfftxBox {
    fn of(own: &ArrayBox) -> Self {
        let range = |dim: usize| own.ranges().get(dim).cloned().unwrap_or(0..0);
        Self {
            size: size_of::<Self>(),
            start: std::array::from_fn(|dim| range(dim).start),
            count: std::array::from_fn(|dim| range(dim).len()),
        }
    }

    fn typed(&self, dims: usize) -> ArrayBox {
        let range =
            |(&start, &count): (&usize, &usize)| start as u64..(start as u64).saturating_add(count as u64);
        self.start.iter().zip(&self.count).take(dims).map(range).collect()
    }
}
