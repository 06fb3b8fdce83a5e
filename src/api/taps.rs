//! From a filter's taps to the spectra that its plan reads.
//!
//! The first job after new taps queues their transform ahead of itself, so nothing blocks. Earlier jobs keep their
//! spectra: the new ones get a new buffer, unless all those jobs are ahead on the same in-order queue. No queue waits
//! for another: while that transform is under way, a job on another queue makes the spectra again.

use opencl3::memory::Buffer;

use super::element::{Element, ElementType};
use super::job::{Data, Job};
use super::plan::{check_device, Plan, Taps};
use crate::error::{ensure, failure, Result};
use crate::problem::buffers::check_size;
use crate::problem::{Domain, Role, Scalar};
use crate::runtime::cl::{self, Event, Handle, Queue};
use crate::runtime::{lock, Attachment, Events, Wanted};

const NAME: &str = "the buffer of taps";

impl Plan {
    /// The taps of the transform's [`Filter`](crate::Filter), which gives their layout. The next job reads them,
    /// after what it waits for, and a later one may. So after a change to the buffer, set it again. That compiles
    /// nothing.
    pub fn set_taps<T: Element>(&mut self, taps: &Buffer<T>) -> Result<()> {
        self.check_taps_type(T::TYPE)?;
        self.attach_taps(taps.into())
    }

    /// As [`set_taps`](Self::set_taps), with a copy of a slice that holds exactly the taps.
    pub fn upload_taps<T: Element>(&mut self, taps: &[T]) -> Result<()> {
        self.check_taps_type(T::TYPE)?;
        let (given, wanted) = (size_of_val(taps) as u64, self.taps_bytes());
        ensure!(given == wanted, INVALID_BUFFER_SIZE, "the slice of taps has {given} bytes, not {wanted}");
        let buffer = cl::Buffer::constant(&self.runtime().site.shared.context, bytemuck::cast_slice(taps))?;
        self.attach_taps(buffer.handle())
    }

    fn check_taps_type(&self, given: ElementType) -> Result<()> {
        ensure!(self.taps.is_some(), INVALID_ARG_VALUE, "the transform has no filter");
        let problem = &self.runtime().problem;
        let scalar = Scalar::native(problem.precision);
        given.check(ElementType { scalar, is_complex: problem.domain == Domain::Complex }, NAME)
    }

    fn taps_bytes(&self) -> u64 {
        self.taps.as_ref().map_or(0, |taps| taps.plan.runtime().problem.known_bytes(Role::Input))
    }

    pub(super) fn check_taps_size(&self, taps: &Attachment) -> Result<()> {
        check_size(NAME, taps.as_ref().bytes, self.taps_bytes().into(), "")
    }

    fn attach_taps(&mut self, taps: Handle) -> Result<()> {
        let mut plan = self.runtime();
        let attachment = Attachment::retain(taps, &plan.site.shared.context, NAME)?;
        self.check_taps_size(&attachment)?;
        let attached = plan.attached_mut();
        (attached.taps, attached.spectra) = (Some(attachment), None);
        Ok(())
    }

    pub(super) fn submit_filtered(
        &self,
        taps: &Taps,
        queue: Handle,
        job: &Job,
        wanted: Wanted,
    ) -> Result<Events> {
        let mut under_way = lock(&taps.under_way);
        lock(&taps.reusable).take_if(|(own, _)| *own != queue);
        let is_usable = match &*under_way {
            _ if self.runtime().attached().spectra.is_none() => false,
            Some((_, done)) if done.is_complete()? => {
                *under_way = None;
                true
            }
            Some((own, done)) => *own == queue && !done.has_failed()?,
            None => true,
        };
        if !is_usable {
            *under_way = self.make_spectra(taps, queue, job)?.map(|done| (queue, done));
        }
        let mut job = job.clone();
        job.wait_list.to_mut().extend(under_way.as_ref().map(|(_, done)| done.handle()));
        self.submit_alone(queue, &job, wanted)
    }

    fn make_spectra(&self, taps: &Taps, queue: Handle, job: &Job) -> Result<Option<Event>> {
        let mut plan = self.runtime();
        let source = Attachment::handle_of(plan.attached().taps.as_ref()).non_null();
        let source =
            source.ok_or_else(|| failure!(INVALID_OPERATION, "the filter has been given no taps"))?;
        let (context, name) = (&plan.site.shared.context, "the spectra of the taps");
        let own_queue = Queue::of(context, queue)?;
        check_device(own_queue.device()?, plan.site.target.device)?;
        let request = job.request(&plan.problem, Wanted::Nothing)?;
        let (mut reusable, is_in_order) = (lock(&taps.reusable), !own_queue.is_out_of_order()?);
        let spectra = match reusable.take().filter(|_| is_in_order) {
            Some((_, spectra)) => spectra,
            None => {
                let buffer = cl::Buffer::uninitialised(context, plan.problem.spans().spectra_bytes);
                Attachment::retain(buffer.map_err(|error| error.about(name))?.handle(), context, name)?
            }
        };
        *reusable = is_in_order.then(|| (queue, spectra.clone()));
        let first = taps.plan.runtime().problem.spans().behind[Role::Input] as usize;
        let input = Data::of_handles(&[source]).offset(first);
        let mut own =
            Job::new(taps.direction, input, Data::of_handles(&[Attachment::handle_of(Some(&spectra))]));
        own.wait_list = job.wait_list.clone();
        plan.attached_mut().spectra = Some(spectra);
        let submit =
            |()| taps.plan.submit(queue, &own, Wanted::Last).map_err(|error| error.about("the taps"));
        let events = plan.check(own_queue, &request).and_then(submit);
        Ok(events.inspect_err(|_| plan.attached_mut().spectra = None)?.last)
    }
}
