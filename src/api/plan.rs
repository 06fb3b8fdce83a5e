//! A plan's life, and its jobs on the device.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use opencl3::command_queue::CommandQueue;
use opencl3::event::Event;

use super::device::Device;
use super::job::Job;
use super::timing::Timing;
use crate::error::{ensure, failure, Result};
use crate::problem::{Direction, Problem, Role, Slot, Transform};
use crate::runtime::cl::{self, Handle, Queue};
use crate::runtime::{self, lock, Events, Options, Share, Site, Staging, Topic, Verdict, Wanted};
use crate::split::Sweeps;

/// A [`Transform`] with its kernels built for one device. The transform gives the sign, scale and layout.
///
/// It runs on slices of the host, with [`forward`](Self::forward) and its kin, and on OpenCL buffers, with
/// [`enqueue`](Self::enqueue). Making one takes from milliseconds to seconds, so keep it. Threads and queues may
/// share it. Dropping it frees what it holds, and is safe while its jobs are still queued.
///
/// ```
/// use clfftx::{Complex, Plan, Precision, Transform};
///
/// let plan = Plan::new(&Transform::complex(Precision::Single, &[4]))?;
/// let mut data = [0f32, 1.0, 0.0, 0.0].map(Complex::from);
/// plan.forward_in_place(&mut data)?;
/// assert_eq!(data[1], -Complex::I);
/// plan.backward_in_place(&mut data)?;
/// assert_eq!(data[1], Complex::ONE);
/// # Ok::<(), clfftx::Error>(())
/// ```
pub struct Plan {
    /// Held for a whole transform of slices.
    pub(super) carrier: Mutex<Carrier>,
    runtime: Mutex<runtime::Plan>,
    transform: Transform,
    pub(super) taps: Option<Box<Taps>>,
}

/// What takes slices through the devices.
#[derive(Default)]
pub(super) struct Carrier {
    /// It was made for slices, so the kernels of the whole transform are built only if those need them.
    pub is_for_slices: bool,
    /// The devices besides the plan's own.
    pub others: Vec<Site>,
    /// For each direction, and whether it is in place. `None` where the data goes whole.
    pub ways: HashMap<(Direction, bool), Option<Way>>,
    /// For the data as a whole. Only it or the stream is kept.
    pub staging: Option<Staging>,
    pub stream: Option<(Way, Vec<Station>)>,
}

impl Carrier {
    /// Whether the plan has no kernels for the whole transform.
    pub fn only_streams(&self) -> bool {
        self.is_for_slices && self.stream.is_some()
    }
}

/// The sweeps, and how many chunks each device holds at once.
pub(super) type Way = Arc<(Sweeps, Vec<usize>)>;

/// One device's part in a stream.
pub(super) struct Station {
    /// One for each shape of chunk. They take turns on the queue, so that each needs only one scratch.
    pub plans: Mutex<Vec<Plan>>,
    pub queue: cl::OwnQueue,
    /// Tells the twiddles of a long axis which chunk is being transformed.
    pub place: cl::Buffer,
    /// Each holds one chunk.
    pub slots: Vec<Staging>,
}

/// What makes the spectra of a filter.
pub(super) struct Taps {
    pub plan: Plan,
    pub direction: Direction,
    /// The queue and the event of the last transform, until it is known to be complete.
    pub under_way: Mutex<Option<(Handle, cl::Event)>>,
    /// The last spectra, for as long as one in-order queue is the only one that has used them.
    pub reusable: Mutex<Option<(Handle, runtime::Attachment)>>,
}

impl Plan {
    /// A plan for slices, on the best device. The user's environment may choose another device, and the options:
    /// see [`Device::from_env`] and [`Options::from_env`].
    pub fn new(transform: &Transform) -> Result<Self> {
        Self::on_device(&Device::from_env()?, transform, &Options::from_env())
    }

    /// A plan for slices, in a context of the library's own, which lasts as long as the process.
    pub fn on_device(device: &Device, transform: &Transform, options: &Options) -> Result<Self> {
        Self::on_devices(std::slice::from_ref(device), transform, options)
    }

    /// A plan for slices that several devices work on. Each takes the next chunk of a batch when it is free, so their
    /// shares follow their speeds. One transform is shared out in slabs only if it exceeds the first device's
    /// [budget](Options::memory_budget). A plan with spectra, taps or tapers uses only that device.
    pub fn on_devices(devices: &[Device], transform: &Transform, options: &Options) -> Result<Self> {
        let places = devices.iter().map(|device| Ok((device.share()?, device.handle())));
        Self::for_slices(&places.collect::<Result<Vec<_>>>()?, transform, options)?.built()
    }

    /// A plan for your buffers, in the queue's context and on its device. Any queue that has both may run it.
    /// It enqueues nothing there, and retains the context but not the queue.
    pub fn on_queue(queue: &CommandQueue, transform: &Transform, options: &Options) -> Result<Self> {
        let share = Share::of(Queue::context_of(queue.into())?)?;
        let device = Queue::of(&share.context, queue.into())?.device()?;
        Self::unbuilt(share, device, transform, options)?.built()
    }

    /// Makes this the plan of another transform, and keeps what still serves, attached buffers included;
    /// spectra, tapers, taps and energies go if their type changes, and tapers and taps if their length does.
    /// Another scale compiles nothing, and another batch count only if it is far
    /// from those before. Files that a user's code includes are read anew. After an error the plan is as it was.
    pub fn replan(&mut self, transform: &Transform) -> Result<()> {
        let Site { shared, target, options, .. } = self.runtime().site.clone();
        let mut plan = Self::unbuilt(shared, target.device, transform, &options)?;
        if !plan.runtime().problem.includes_files() {
            plan.inherit(self);
        }
        let mut attached = self.runtime().attached().clone();
        attached.keep_used(&plan.runtime().problem);
        let bin = |problem: &Problem| (problem.precision, problem.has_real_spectra());
        if bin(&plan.runtime().problem) != bin(&self.runtime().problem) {
            attached.spectra = None;
        }
        if plan.runtime().problem.precision != self.runtime().problem.precision {
            attached.slots.retain(|slot, _| matches!(slot, Slot::FunctionBuffer(..)));
        }
        let fits = |slot| {
            plan.runtime().problem.slot_bytes(slot).ok() == self.runtime().problem.slot_bytes(slot).ok()
        };
        attached.slots.retain(|&slot, _| !matches!(slot, Slot::Taper(..)) || fits(slot));
        attached.taps.take_if(|_| !transform.takes_taps_of(&self.transform));
        attached.spectra.take_if(|_| plan.taps.is_some() || self.taps.is_some());
        *plan.runtime().attached_mut() = attached;
        let before = lock(&self.carrier);
        *lock(&plan.carrier) = Carrier {
            is_for_slices: before.is_for_slices,
            others: before.others.clone(),
            ..Carrier::default()
        };
        drop(before);
        plan.build()?;
        if lock(&plan.carrier).stream.is_none() {
            lock(&plan.carrier).staging = lock(&self.carrier).staging.take();
        }
        *self = plan;
        Ok(())
    }

    /// What the plan computes.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// The elements of an array that holds the input, padding and batch included; for planar data, of each plane.
    /// They are complex numbers of interleaved data, else scalars. The padding after the last one may be left off.
    pub fn input_len(&self) -> usize {
        self.len(Role::Input)
    }

    /// As [`input_len`](Self::input_len), for the output.
    pub fn output_len(&self) -> usize {
        self.len(Role::Output)
    }

    /// The size of a [temporary buffer](Job::temporary), often 0. A job whose input and output overlap unexpectedly
    /// may need more, and then uses the plan's own.
    pub fn temporary_bytes(&self) -> Result<usize> {
        if lock(&self.carrier).only_streams() {
            return Ok(0);
        }
        self.runtime().promise_scratch().and_then(crate::runtime::cl::host_size)
    }

    /// The plan in words, for people. The wording may change.
    pub fn describe(&self, topic: Topic) -> Result<String> {
        self.describe_stream(topic).unwrap_or_else(|| self.runtime().describe(topic))
    }

    /// What [verification](Options::verify) has found of the kernels that the plan has built so far.
    pub fn verdict(&self) -> Result<Verdict> {
        if let Some(verdict) = self.verdict_of_stream() {
            return verdict;
        }
        let own = self.runtime().verdict()?;
        let of_taps = self.taps.as_ref().map_or(Ok(own), |taps| taps.plan.verdict())?;
        Ok(std::cmp::min_by_key(own, of_taps, |&verdict| verdict as u8))
    }

    /// Checks the job's buffers, and queues its launches without flushing or waiting. Nothing is queued if a check
    /// fails. The buffers may be dropped at once, since OpenCL keeps them for the launches.
    ///
    /// The queue may be out of order. A job compiles kernels only if it is the first whose buffers overlap in
    /// another way than [`Transform::in_place`] said, or the first with a write-only output.
    ///
    /// ```
    /// use clfftx::opencl3::{command_queue::CommandQueue, context::Context, memory, types::CL_BLOCKING};
    /// use clfftx::{Complex, Device, Direction, Job, Options, Plan, Precision, Transform};
    ///
    /// let context = Context::from_device(&Device::best()?.id().into())?;
    /// let queue = CommandQueue::create_default(&context, 0)?;
    /// let mut data = [Complex::<f32>::ONE; 8];
    /// let flags = memory::CL_MEM_COPY_HOST_PTR;
    /// // SAFETY: `data` has the 8 elements that opencl3 copies.
    /// let buffer = unsafe { memory::Buffer::<Complex<f32>>::create(&context, flags, 8, data.as_mut_ptr().cast())? };
    ///
    /// let transform = Transform::complex(Precision::Single, &[8]).in_place(true);
    /// let plan = Plan::on_queue(&queue, &transform, &Options::new())?;
    /// plan.enqueue(&queue, &Job::in_place(Direction::Forward, &buffer))?;
    ///
    /// // SAFETY: the read blocks.
    /// unsafe { queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut data, &[])? };
    /// assert_eq!(data[0].re, 8.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn enqueue(&self, queue: &CommandQueue, job: &Job) -> Result<()> {
        self.submit(queue.into(), job, Wanted::Nothing).map(drop)
    }

    /// As [`enqueue`](Self::enqueue), with the event of the job's last launch. Its profiling times cover only that
    /// launch.
    pub fn enqueue_with_event(&self, queue: &CommandQueue, job: &Job) -> Result<Event> {
        given(self.submit(queue.into(), job, Wanted::Last)?.last)
    }

    /// As [`enqueue`](Self::enqueue), with the events that span the whole job.
    pub fn enqueue_timed(&self, queue: &CommandQueue, job: &Job) -> Result<Timing> {
        let Events { first, last } = self.submit(queue.into(), job, Wanted::FirstAndLast)?;
        Ok(Timing { first: given(first)?, last: given(last)? })
    }
}

/// The steps of the calls above, which the C interface takes one at a time and with borrowed handles.
impl Plan {
    /// Checked, but with its kernels left to the first use.
    pub(crate) fn unbuilt(
        share: Share,
        device: Handle,
        transform: &Transform,
        options: &Options,
    ) -> Result<Self> {
        let problem = Problem::new(transform)?;
        let taps = transform.filter.as_ref().map(|filter| {
            let (transform, direction) = filter.preparation(&problem);
            let plan = Self::unbuilt(share.clone(), device, &transform, options);
            plan.map(|plan| {
                Box::new(Taps { plan, direction, under_way: Mutex::default(), reusable: Mutex::default() })
            })
        });
        let taps = taps.transpose()?;
        let runtime = runtime::Plan::new(Site::new(share, device, transform, options)?, transform, problem)?;
        Ok(Self {
            carrier: Mutex::default(),
            runtime: Mutex::new(runtime),
            transform: transform.clone(),
            taps,
        })
    }

    /// On one or more devices, each with its context.
    pub(crate) fn for_slices(
        places: &[(Share, Handle)],
        transform: &Transform,
        options: &Options,
    ) -> Result<Self> {
        let ((share, device), others) =
            places.split_first().ok_or_else(|| failure!(INVALID_ARG_VALUE, "no device was given"))?;
        let plan = Self::unbuilt(share.clone(), *device, transform, options)?;
        let others =
            others.iter().map(|(share, device)| Site::new(share.clone(), *device, transform, options));
        *lock(&plan.carrier) =
            Carrier { is_for_slices: true, others: others.collect::<Result<_>>()?, ..Carrier::default() };
        Ok(plan)
    }

    pub(crate) fn inherit(&mut self, previous: &mut Self) {
        self.runtime().inherit(&mut previous.runtime());
        if let Some((own, previous)) = self.taps.as_mut().zip(previous.taps.as_mut()) {
            own.plan.inherit(&mut previous.plan);
        }
    }

    pub(crate) fn build(&self) -> Result<()> {
        if self.build_stream()? {
            return Ok(());
        }
        self.taps.iter().try_for_each(|taps| taps.plan.build())?;
        self.runtime().prepare_expected().map(drop)
    }

    fn built(self) -> Result<Self> {
        self.build().map(|()| self)
    }

    #[inline(always)]
    pub(crate) fn submit(&self, queue: Handle, job: &Job, wanted: Wanted) -> Result<Events> {
        match &self.taps {
            Some(taps) => self.submit_filtered(taps, queue, job, wanted),
            None => self.submit_alone(queue, job, wanted),
        }
    }

    #[inline(always)]
    pub(super) fn submit_alone(&self, queue: Handle, job: &Job, wanted: Wanted) -> Result<Events> {
        let mut plan = self.runtime();
        let queue = Queue::of(&plan.site.shared.context, queue)?;
        check_device(queue.device()?, plan.site.target.device)?;
        let request = job.request(&plan.problem, wanted)?;
        plan.enqueue(queue, &request)
    }

    /// A panic may have left kernels and buffers half made, so they are made again.
    #[inline(always)]
    pub(crate) fn runtime(&self) -> MutexGuard<'_, runtime::Plan> {
        self.runtime.lock().unwrap_or_else(|poisoned| {
            self.runtime.clear_poison();
            let mut plan = poisoned.into_inner();
            plan.release_resources();
            plan
        })
    }

    fn len(&self, role: Role) -> usize {
        self.runtime().problem.array_elements(role).try_into().unwrap_or(usize::MAX)
    }
}

#[inline(always)]
pub fn check_device(of_queue: Handle, of_plan: Handle) -> Result<()> {
    ensure!(
        of_queue == of_plan,
        DEVICE_MISMATCH,
        "the queue is on another device than the plan was baked for; each device needs a plan of its own"
    );
    Ok(())
}

fn given(event: Option<cl::Event>) -> Result<Event> {
    event.map(Event::from).ok_or_else(|| failure!(BUGCHECK, "the driver gave no event"))
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Plan({})", self.transform)
    }
}
