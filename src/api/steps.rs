//! One part of a split transform on its device: its plans and its work buffers. A transport does the exchanges.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::job::{Data, Job};
use super::plan::Plan;
use crate::error::{ensure, Result};
use crate::problem::buffers::{check_size, Region};
use crate::problem::{Role, Sides};
use crate::runtime::cl::{self, host_size, Buffer, Event, Handle, Queue};
use crate::runtime::{Options, Share, Wanted};
use crate::split::{Split, Step, Store};

pub struct Steps {
    /// By stage and chunk. Equal transforms share a plan.
    steps: BTreeMap<(usize, usize), (Step, Arc<Plan>)>,
    work: [Option<(Arc<Buffer>, u64)>; Split::WORK_BUFFERS],
    bytes: Sides<u64>,
    is_in_place: bool,
    shared: Share,
}

/// A part's input and output, once they are checked.
#[derive(Clone, Copy)]
pub struct Ends(Sides<Handle>, Sides<Region>);

impl Ends {
    pub(super) fn writes_to(&self, other: &Self) -> bool {
        other.1 .0.iter().any(|region| region.overlaps(&self.1[Role::Output]))
    }
}

impl Steps {
    /// For the queue's context and device.
    pub fn new(split: &Split, part: usize, queue: Handle, options: &Options) -> Result<Self> {
        let shared = Share::of(Queue::context_of(queue)?)?;
        let device = Queue::of(&shared.context, queue)?.device()?;
        let mut steps = BTreeMap::<_, (Step, Arc<Plan>)>::new();
        for stage in 0..split.stages() {
            for chunk in 0..split.chunks(stage) {
                let Some(step) = split.step(stage, chunk, part) else { continue };
                let plan = match steps.values().find(|known| known.0.transform == step.transform) {
                    Some(known) => known.1.clone(),
                    None => Arc::new(Plan::unbuilt(shared.clone(), device, &step.transform, options)?),
                };
                plan.build()?;
                steps.insert((stage, chunk), (step, plan));
            }
        }
        let mut work = [const { None }; Split::WORK_BUFFERS];
        for (own, bytes) in work.iter_mut().zip(split.work_bytes(part)).filter(|entry| entry.1 > 0) {
            let buffer = Buffer::uninitialised(&shared.context, bytes);
            *own = Some((Arc::new(buffer.map_err(|error| error.about("a work buffer"))?), bytes));
        }
        let bytes = Sides([Store::Input, Store::Output].map(|store| split.bytes(part, store)));
        Ok(Self { steps, work, bytes, is_in_place: split.is_in_place(), shared })
    }

    /// Both keep the larger of each pair of work buffers. They must be of one context, and never run at once.
    pub fn share_work(&mut self, other: &mut Self) {
        for (own, others) in self.work.iter_mut().zip(&mut other.work) {
            let larger = [own.take(), others.take()].into_iter().flatten().max_by_key(|buffer| buffer.1);
            (*own, *others) = (larger.clone(), larger);
        }
    }

    /// The buffer of an empty box is not looked at.
    pub fn ends(&self, input: Handle, output: Handle) -> Result<Ends> {
        let (buffers, mut used) = (Sides([input, output]), Sides::<Region>::default());
        for role in Role::BOTH.into_iter().filter(|&role| self.bytes[role] > 0) {
            let name = role.pick("the input buffer", "the output buffer");
            let region = cl::buffer_region(buffers[role], &self.shared.context, name)?;
            let is_allowed = role.pick(region.readable, region.writable);
            ensure!(is_allowed, INVALID_MEM_OBJECT, "{name} is {}", role.pick("write-only", "read-only"));
            check_size(name, region.bytes, self.bytes[role].into(), "")?;
            used[role] = Region { bytes: self.bytes[role], ..region };
        }
        ensure!(
            self.is_in_place || !used[Role::Input].overlaps(&used[Role::Output]),
            INVALID_MEM_OBJECT,
            "the input overlaps the output, but the plan is not in place"
        );
        Ok(Ends(buffers, used))
    }

    pub fn buffer(&self, ends: &Ends, store: Store) -> Handle {
        match store {
            Store::Input => ends.0[Role::Input],
            Store::Output => ends.0[Role::Output],
            Store::Work(number) => self.work[number].as_ref().map_or(Handle::NULL, |own| own.0.handle()),
        }
    }

    /// Queues and flushes the part's step, if it has one there.
    pub fn enqueue(
        &self,
        queue: Handle,
        ends: &Ends,
        stage: usize,
        chunk: usize,
        after: &[Handle],
    ) -> Result<Option<Event>> {
        let Some((step, plan)) = self.steps.get(&(stage, chunk)) else { return Ok(None) };
        let data = |(store, offset)| {
            host_size(offset).map(|offset| Data::of_handles(&[self.buffer(ends, store)]).offset(offset))
        };
        let mut job = Job::new(step.direction, data(step.source)?, data(step.target)?);
        job.wait_list = after.into();
        plan.runtime().watch_next();
        let events = plan.submit(queue, &job, Wanted::Last)?;
        cl::flush(queue).map(|()| events.last)
    }

    /// Once the queue has finished: fails if a step is known to have given NaN.
    pub fn check_alarms(&self) -> Result<()> {
        self.steps.values().try_for_each(|(_, plan)| plan.runtime().check_alarm())
    }
}
