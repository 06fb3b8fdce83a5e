//! A transform of boxes that stay on the devices of one process.

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use opencl3::command_queue::CommandQueue;
use opencl3::memory::Buffer;

use super::element::Element;
use super::plan::Plan;
use super::steps::{Ends, Steps};
use crate::error::{ensure, Result};
use crate::math::threads::Threads;
use crate::problem::{Direction, Precision, Problem, Role, Sides, Transform};
use crate::runtime::cl::{self, copy_rect, Event, Handle, OwnQueue, Pinned, Queue};
use crate::runtime::{copying_threads, lock, Options, Share};
use crate::split::{ArrayBox, Piece, Split};

/// What a part sends at a time, which bounds the pinned memory between two devices.
const CHUNK_BYTES: u64 = 32 << 20;
/// One thread copies at least this much from one device's pinned memory to another's.
const COPY_BYTES: usize = 1 << 20;

/// One transform, or a batch, that lies in boxes on several devices, which may be of any contexts.
///
/// Each queue has an input box and an output box, and a buffer for each. The input boxes hold every element of the
/// input once, and the output boxes those of the output. [`Transform::boxes`] gives those that need the fewest
/// exchanges. The transform may have lengths, kinds, a batch, scales and [`in_place`](Transform::in_place), and may be
/// [`orthonormal`](Transform::orthonormal); other settings are refused. Each part keeps up to three work buffers of
/// about its box's size.
///
/// ```
/// use clfftx::opencl3::{command_queue::CommandQueue, context::Context, memory};
/// use clfftx::{Complex, Device, Direction, Options, Precision, SplitPlan, Transform};
///
/// let context = Context::from_device(&Device::best()?.id().into())?;
/// let queues = [CommandQueue::create_default(&context, 0)?, CommandQueue::create_default(&context, 0)?];
/// let transform = Transform::complex(Precision::Single, &[8, 8]).in_place(true);
/// let plan = SplitPlan::new(&queues.each_ref(), &transform, &transform.boxes(&[1.0, 1.0])?, &Options::new())?;
///
/// let mut slab = [Complex::<f32>::ONE; 32];
/// let (flags, data) = (memory::CL_MEM_COPY_HOST_PTR, slab.as_mut_ptr().cast());
/// // SAFETY: `slab` has the 32 elements that opencl3 copies.
/// let buffer = || unsafe { memory::Buffer::<Complex<f32>>::create(&context, flags, 32, data) };
/// let slabs = [buffer()?, buffer()?];
/// plan.run(Direction::Forward, &slabs.each_ref(), &slabs.each_ref())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SplitPlan {
    transform: Transform,
    problem: Problem,
    boxes: Sides<Vec<ArrayBox>>,
    options: Options,
    /// One for each direction that has run.
    courses: Mutex<Vec<Course>>,
    parts: Vec<Part>,
}

struct Part {
    callers: OwnQueue,
    computing: OwnQueue,
    sending: OwnQueue,
    receiving: OwnQueue,
    /// Its context and its device.
    place: [Handle; 2],
}

struct Course {
    direction: Direction,
    split: Split,
    steps: Vec<Steps>,
    links: Vec<Link>,
}

/// From one part to another. Between two devices the data goes through pinned memory of each one's context.
struct Link {
    from: usize,
    to: usize,
    pinned: Option<[Pinned; 2]>,
}

impl SplitPlan {
    /// With an input box and an output box for each queue. It retains the queues.
    pub fn new(
        queues: &[&CommandQueue],
        transform: &Transform,
        boxes: &[(ArrayBox, ArrayBox)],
        options: &Options,
    ) -> Result<Self> {
        Self::of_handles(&Vec::from_iter(queues.iter().map(|&queue| queue.into())), transform, boxes, options)
    }

    /// Waits for what the queues hold, transforms, and returns when the outputs are complete. Each queue has a buffer
    /// of its context in each list, which for an empty box is not looked at. In either direction the inputs hold the
    /// input boxes. They are not changed unless they are the outputs.
    pub fn run<I: Element, O: Element>(
        &self,
        direction: Direction,
        inputs: &[&Buffer<I>],
        outputs: &[&Buffer<O>],
    ) -> Result<()> {
        let roles = |role| if self.transform.is_in_place() { Role::BOTH.to_vec() } else { vec![role] };
        I::TYPE.check_side(&self.problem, &roles(Role::Input))?;
        O::TYPE.check_side(&self.problem, &roles(Role::Output))?;
        let inputs: Vec<Handle> = inputs.iter().map(|&buffer| buffer.into()).collect();
        self.run_on_handles(direction, &inputs, &Vec::from_iter(outputs.iter().map(|&buffer| buffer.into())))
    }

    /// How many points the queue's device transforms in a second, as its share for [`Transform::boxes`]. It is measured
    /// on a queue and a buffer of its own, which takes a fraction of a second.
    pub fn speed_of(queue: &CommandQueue) -> Result<f64> {
        Self::speed_of_handle(queue.into())
    }

    pub(crate) fn speed_of_handle(queue: Handle) -> Result<f64> {
        const LENGTH: usize = 1024;
        const BATCH: usize = 8192;
        let (share, queue) = (Share::of(Queue::context_of(queue)?)?, OwnQueue::beside(queue)?);
        let buffer = cl::Buffer::zeroed(&share.context, (LENGTH * BATCH * size_of::<[f32; 2]>()) as u64)?;
        let transform = Transform::complex(Precision::Single, &[LENGTH]).batch(BATCH).in_place(true);
        let plan = Plan::unbuilt(share, queue.borrowed().device()?, &transform, &Options::from_env())?;
        // The first round compiles, and others can only delay one.
        let fastest = (0..4).try_fold(Duration::MAX, |least, _| {
            let start = Instant::now();
            plan.compute(&queue, Direction::Forward, Sides([&[buffer.handle()]; 2]))
                .map(|()| start.elapsed().min(least))
        })?;
        Ok((LENGTH * BATCH) as f64 / fastest.as_secs_f64())
    }

    pub(crate) fn of_handles(
        queues: &[Handle],
        transform: &Transform,
        boxes: &[(ArrayBox, ArrayBox)],
        options: &Options,
    ) -> Result<Self> {
        let (count, pairs) = (queues.len(), boxes.len());
        ensure!(count == pairs, INVALID_ARG_VALUE, "there are {count} queues, but {pairs} pairs of boxes");
        let (inputs, outputs) = boxes.iter().cloned().unzip();
        let plan = Self {
            transform: transform.clone(),
            problem: Problem::new(transform)?,
            boxes: Sides([inputs, outputs]),
            options: options.clone(),
            courses: Mutex::default(),
            parts: queues.iter().map(|&queue| Part::new(queue)).collect::<Result<_>>()?,
        };
        plan.course(&mut lock(&plan.courses), plan.problem.only_direction().unwrap_or(Direction::Forward))?;
        Ok(plan)
    }

    pub(crate) fn run_on_handles(
        &self,
        direction: Direction,
        inputs: &[Handle],
        outputs: &[Handle],
    ) -> Result<()> {
        let (count, given) = (self.parts.len(), [inputs.len(), outputs.len()]);
        ensure!(
            given == [count; 2],
            INVALID_ARG_VALUE,
            "the plan has {count} parts, but {} inputs and {} outputs were given",
            given[0],
            given[1]
        );
        let mut courses = lock(&self.courses);
        let course = self.course(&mut courses, direction)?;
        let ends = |part: usize| {
            course.steps[part]
                .ends(inputs[part], outputs[part])
                .map_err(|error| error.about(&format!("part {part}")))
        };
        let ends: Vec<Ends> = (0..count).map(ends).collect::<Result<_>>()?;
        for (part, other) in
            (0..count * count).map(|pair| (pair / count, pair % count)).filter(|pair| pair.0 != pair.1)
        {
            let clash = ends[part].writes_to(&ends[other]);
            ensure!(
                !clash,
                INVALID_MEM_OBJECT,
                "the output of part {part} overlaps a buffer of part {other}"
            );
        }
        self.parts.iter().try_for_each(|part| part.callers.finish())?;
        for stage in 0..course.split.stages() {
            let outcome = course.run(stage, &self.parts, &ends);
            // Also after a failure, nothing may still use the caller's buffers.
            let queues = self.parts.iter().flat_map(|part| [&part.computing, &part.sending, &part.receiving]);
            queues.map(OwnQueue::finish).fold(outcome, Result::and)?;
        }
        course.steps.iter().try_for_each(Steps::check_alarms)
    }

    fn course<'a>(&self, courses: &'a mut Vec<Course>, direction: Direction) -> Result<&'a mut Course> {
        if let Some(known) = courses.iter().position(|course| course.direction == direction) {
            return Ok(&mut courses[known]);
        }
        let Sides([inputs, outputs]) = &self.boxes;
        let largest = inputs.iter().map(ArrayBox::len).max().unwrap_or(0).min(self.problem.points());
        let chunks = (largest * self.problem.input.element_bytes()).div_ceil(CHUNK_BYTES);
        let split = Split::new(&self.transform, direction, inputs, outputs, chunks as usize)?;
        let mut steps = vec![];
        for (number, part) in self.parts.iter().enumerate() {
            let mut own = Steps::new(&split, number, part.computing.handle(), &self.options)?;
            courses.iter_mut().for_each(|other| own.share_work(&mut other.steps[number]));
            steps.push(own);
        }
        let (count, mut links) = (self.parts.len(), vec![]);
        for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            let all = (0..split.stages())
                .flat_map(|stage| (0..split.chunks(stage)).map(move |chunk| (stage, chunk)));
            let sizes = all
                .filter_map(|(stage, chunk)| split.piece(stage, chunk, from, to))
                .map(|piece| piece.bytes());
            let Some(bytes) = sizes.max() else { continue };
            let pinned = |part: usize| Pinned::new(self.parts[part].sending.handle(), bytes);
            let is_far = self.parts[from].place != self.parts[to].place;
            links.push(Link {
                from,
                to,
                pinned: if is_far { Some([pinned(from)?, pinned(to)?]) } else { None },
            });
        }
        let number = courses.len();
        courses.push(Course { direction, split, steps, links });
        Ok(&mut courses[number])
    }
}

impl Part {
    fn new(queue: Handle) -> Result<Self> {
        let (own, context) = (|| OwnQueue::beside(queue), Queue::context_of(queue)?);
        let callers = OwnQueue::retain(queue)?;
        let place = [context, callers.borrowed().device()?];
        Ok(Self { callers, computing: own()?, sending: own()?, receiving: own()?, place })
    }
}

impl Course {
    /// Queues all steps of the stage. Each link then takes its pieces across as they become ready.
    fn run(&mut self, stage: usize, parts: &[Part], ends: &[Ends]) -> Result<()> {
        let Self { split, steps, links, .. } = self;
        let step = |chunk, part: usize| {
            steps[part].enqueue(parts[part].computing.handle(), &ends[part], stage, chunk, &[])
        };
        let of_chunk = |chunk| (0..parts.len()).map(|part| step(chunk, part)).collect();
        let done: Vec<Vec<Option<Event>>> = (0..split.chunks(stage)).map(of_chunk).collect::<Result<_>>()?;
        let far = links.iter().filter(|link| link.pinned.is_some()).count();
        let copiers = Threads((copying_threads() / far.max(1)).max(1));
        Threads(far + 1).try_for_each(links.iter_mut(), |&mut Link { from, to, ref mut pinned }| {
            let mut copies = vec![];
            for (chunk, done) in done.iter().map(|done| &done[from]).enumerate() {
                let Some(Piece { source, target }) = split.piece(stage, chunk, from, to) else { continue };
                let (read, written) =
                    (steps[from].buffer(&ends[from], source.0), steps[to].buffer(&ends[to], target.0));
                let (after, receiving) = (done.as_ref().map(Event::handle), parts[to].receiving.handle());
                let Some([sent, received]) = pinned else {
                    copies.push(copy_rect(
                        receiving,
                        (read, &source.1),
                        (written, &target.1),
                        after.as_slice(),
                    )?);
                    continue;
                };
                sent.download(parts[from].sending.handle(), read, &source.1, 0, after.as_slice())?;
                let bytes = source.1.bytes() as usize;
                let share = copiers.share(bytes).max(COPY_BYTES);
                let pairs =
                    received.bytes()?[..bytes].chunks_mut(share).zip(sent.bytes()?[..bytes].chunks(share));
                Threads(bytes.div_ceil(share)).for_each(pairs, |(to, from)| to.copy_from_slice(from));
                received.upload(receiving, 0, written, &target.1, &[])?;
            }
            pinned.iter_mut().try_for_each(|[_, received]| received.bytes().map(drop))?;
            copies.iter().try_for_each(Event::wait)
        })?;
        // A queue finishes without an error although one of its commands has failed.
        done.iter().flatten().flatten().try_for_each(Event::wait)
    }
}

/// The transform, and its stages in words. The wording may change.
impl fmt::Debug for SplitPlan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "SplitPlan({}, in {})", self.transform, lock(&self.courses)[0].split)
    }
}
