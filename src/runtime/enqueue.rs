//! One transform: checks its buffers, picks the executable that suits them, and submits the commands.

use super::cl::{self, Event, Handle, Queue, Wait};
use super::executable::{Bindings, Executable};
use super::plan::Plan;
use super::pool::Need;
use super::repeat::Repeat;
use super::request::{Events, Request, Wanted};
use super::supply;
use crate::device::Concession;
use crate::error::{ensure, failure, Error, Result};
use crate::problem::buffers::{buffer_name, Addressed, Planes, Region};
use crate::problem::{Aliasing, Direction, Domain, Role, Scalar, Usage};

/// One enqueue, while its commands are submitted.
struct Submission<'a> {
    queue: Queue,
    request: &'a Request<'a>,
    addressed: Addressed,
    bindings: Bindings,
    /// Among the plan's executables.
    position: usize,
    submitted: usize,
    /// Also the last submitted command's, where the queue needs it.
    events: Events,
}

impl Plan {
    /// `queue` is one of the plan's context and device.
    #[inline(always)]
    pub fn enqueue(&mut self, queue: Queue, request: &Request) -> Result<Events> {
        let context = &self.site.shared.context;
        let Some(repeat) = self.repeat.as_ref().filter(|repeat| repeat.matches(request, context)) else {
            return self.check_and_submit(queue, request);
        };
        let wait = Wait { after: request.wait_list, wants_event: request.wanted != Wanted::Nothing };
        let last = self.executables[repeat.position].repeat(queue, &repeat.buffers, wait)?;
        Ok(Events { first: first_event(request, &last)?, last })
    }

    /// Refuses what [`enqueue`](Self::enqueue) would, and queues nothing.
    pub fn check(&mut self, queue: Queue, request: &Request) -> Result<()> {
        let (submission, _) = self.checked(queue, request)?;
        self.temporary(&submission, self.executables[submission.position].scratch_bytes).map(drop)
    }

    fn checked<'a>(
        &mut self,
        queue: Queue,
        request: &'a Request,
    ) -> Result<(Submission<'a>, Planes<Region>)> {
        self.repeat = None;
        let Request { direction, buffers, offsets, .. } = *request;
        self.check_direction(direction)?;
        self.check_alarm()?;
        self.attached.check(&self.problem)?;
        let mut regions = self.regions(&buffers)?;
        let segments = self.join_segments(request, &mut regions)?;
        let addressed = Addressed::check(&self.problem, &regions, offsets, &self.attached)?;
        let position = self.prepare(Usage {
            backward: direction == Direction::Backward && self.problem.is_directional(),
            aliasing: addressed.aliasing,
            output_readable: addressed.output_readable,
            aligned: addressed.aligned,
            segments,
        })?;
        let scale = self.scales[usize::from(direction == Direction::Backward)];
        let bindings = Bindings {
            offsets: addressed.offsets,
            ..Bindings::new(&self.problem, &self.attached, request, scale)
        };
        let events = Events::default();
        Ok((Submission { queue, request, addressed, bindings, position, submitted: 0, events }, regions))
    }

    #[inline(never)]
    fn check_and_submit(&mut self, queue: Queue, request: &Request) -> Result<Events> {
        let (mut submission, regions) = self.checked(queue, request)?;
        let (&Request { direction, buffers, offsets, .. }, position) = (request, submission.position);
        while let Err(error) = self.submit(&mut submission) {
            self.recover(position, std::mem::take(&mut submission.submitted), error)?;
        }
        let repeat = Repeat { direction, offsets, buffers, regions, position };
        self.repeat = self.executables[position].can_repeat().then_some(repeat);
        let Events { first, last } = submission.events;
        Ok(Events { first, last: last.filter(|_| request.wanted != Wanted::Nothing) })
    }

    pub fn check_direction(&self, direction: Direction) -> Result<()> {
        let only = self.problem.only_direction().unwrap_or(direction);
        let name = if only == Direction::Forward { "forward" } else { "backward" };
        let advice = match self.problem.domain {
            _ if self.problem.works_in_spectrum() => "",
            Domain::RealToHermitian => "; a complex-to-real plan goes back",
            _ => "; a real-to-complex plan goes forward",
        };
        ensure!(direction == only, INVALID_ARG_VALUE, "this transform only goes {name}{advice}");
        Ok(())
    }

    /// Fails if a wait is known to have run out. No plan of this process then lets passes trail on the device.
    pub fn check_alarm(&mut self) -> Result<()> {
        if !self.alarm.has_rung() {
            return Ok(());
        }
        self.release_resources();
        self.site.target.refusals.remember(Concession::Trailing, true);
        Err(failure!(
            WRONG_RESULT,
            "work-groups waited in vain for each other, so the plan's results since then hold NaN; later \
             transforms take a launch for each pass"
        ))
    }

    /// For a caller that will wait for the next transform, and then use `check_alarm`.
    pub fn watch_next(&mut self) {
        self.alarm.skip_pause();
    }

    fn regions(&self, buffers: &Planes<Handle>) -> Result<Planes<Region>> {
        let mut regions = Planes::<Region>::default();
        for role in Role::BOTH {
            for plane in 0..self.problem.side(role).planes() {
                let (buffer, name) = (buffers[role][plane], buffer_name(&self.problem, role, plane));
                let is_known =
                    role == Role::Output && buffer != Handle::NULL && buffer == buffers[Role::Input][plane];
                regions[role][plane] = match is_known {
                    true => regions[Role::Input][plane],
                    false => cl::buffer_region(buffer, &self.site.shared.context, name)?,
                };
            }
        }
        Ok(regions)
    }

    /// The caller's temporary buffer, if there is one and it is to be used.
    fn temporary(&mut self, submission: &Submission, bytes: u64) -> Result<Option<Handle>> {
        let Some(temporary) =
            submission.request.temporary.filter(|_| bytes > 0 && !submission.request.has_segments())
        else {
            return Ok(None);
        };
        let region = cl::buffer_region(temporary, &self.site.shared.context, "the temporary buffer")?;
        // Overlapping buffers, another batch or smaller kernels after a refusal may need more than the caller was told.
        // What lies beyond that size may be the caller's own data.
        let promised = self.promised_scratch()?;
        if bytes > promised && region.bytes >= promised {
            return Ok(None);
        }
        submission.addressed.check_temporary(&self.problem, region, bytes, &self.attached)?;
        Ok(region.holds_pairs_of(Scalar::native(self.problem.precision)).then_some(temporary))
    }

    fn submit(&mut self, submission: &mut Submission) -> Result<()> {
        let Submission { queue, request, position, .. } = *submission;
        let &Executable { scratch_bytes, counter_bytes, ref launches, .. } = &self.executables[position];
        let count = launches.len();
        let temporary = self.temporary(submission, scratch_bytes)?;
        let Submission { bindings, events, submitted, .. } = submission;
        let out_of_order =
            (count > 1 || scratch_bytes > 0 || counter_bytes > 0) && queue.is_out_of_order()?;
        let (context, memory_bytes) = (&self.site.shared.context, self.site.device.memory_bytes);
        let (waits_for, segment_bytes) = (request.wait_list, self.site.device.segment_bytes());
        let need = Need { queue, out_of_order, waits_for, context, memory_bytes, segment_bytes };
        // If a command fails, these buffers are dropped rather than put back with their last use unknown.
        let scratch = (scratch_bytes > 0 && temporary.is_none())
            .then(|| self.scratch.take(scratch_bytes, need))
            .transpose()?;
        let counters = (counter_bytes > 0).then(|| self.counters.take(counter_bytes, need)).transpose()?;
        bindings.scratch = scratch.as_ref().map(|own| own.buffer.handle()).or(temporary).unwrap_or_default();
        bindings.further_scratch =
            scratch.iter().flat_map(|own| &own.further).map(cl::Buffer::handle).collect();
        bindings.counters = counters.as_ref().map(|own| own.buffer.handle()).unwrap_or_default();

        let uses = [&scratch, &counters].map(|own| own.as_ref().and_then(|own| own.last_use.as_ref()));
        let earlier = [uses[0], uses[1], events.last.as_ref()];
        let mut extended: Vec<Handle> = vec![];
        if earlier.iter().any(Option::is_some) {
            extended.extend(
                earlier.into_iter().flatten().map(Event::handle).chain(request.wait_list.iter().copied()),
            );
        }
        let wait_list = if extended.is_empty() { request.wait_list } else { &extended };

        let executable = &mut self.executables[position];
        for index in 0..count {
            let previous = events.last.as_ref().map(Event::handle);
            let after = if index == 0 { wait_list } else { previous.as_slice() };
            let is_wanted = match request.wanted {
                Wanted::Nothing => false,
                Wanted::Last => index + 1 == count,
                Wanted::FirstAndLast => index == 0 || index + 1 == count,
            };
            let wait = Wait { after, wants_event: out_of_order || is_wanted };
            events.last = executable.submit(index, queue, bindings, wait)?;
            *submitted += 1;
            if index == 0 {
                events.first = first_event(request, &events.last)?;
            }
        }
        executable.has_run = true;
        if let Some(concession) = executable.on_trial.take() {
            self.site.target.refusals.remember(concession, false);
        }
        if let Some(counters) = counters.as_ref().filter(|_| !executable.device.means.device_fence) {
            self.alarm.watch(queue, &counters.buffer, events.last.as_ref());
        }

        for (own, pool) in [(scratch, &mut self.scratch), (counters, &mut self.counters)] {
            let Some(mut own) = own else { continue };
            let last = events.last.as_ref().filter(|_| out_of_order);
            // The transform is under way, so a failure here only costs the buffer.
            if let Ok(last_use) = last.map(|event| Event::retain(event.handle())).transpose() {
                own.last_use = last_use;
                pool.put_back(own);
            }
        }
        Ok(())
    }

    /// Replaces an executable whose first launch was refused by a smaller one. Succeeds if the transform can
    /// start over; otherwise the caller gets the error, and the next enqueue the smaller kernels.
    fn recover(&mut self, position: usize, submitted: usize, error: Error) -> Result<()> {
        let refused = &self.executables[position];
        if refused.has_run || !error.is_refusal {
            return Err(error);
        }
        let input_is_intact =
            refused.usage.aliasing == Aliasing::Separate || !refused.may_write_buffers(submitted);
        let can_start_over = submitted == 0 || (input_is_intact && !self.problem.has_callback());
        match supply::replacement(&self.site, &self.problem, refused, &error) {
            Some(executable) => self.executables[position] = executable,
            None => return Err(error),
        }
        can_start_over.then_some(()).ok_or(error)
    }
}

/// Another reference to the first launch's event, if the caller wants one.
#[inline(always)]
fn first_event(request: &Request, launched: &Option<Event>) -> Result<Option<Event>> {
    let wanted = launched.as_ref().filter(|_| request.wanted == Wanted::FirstAndLast);
    wanted.map(|event| Event::retain(event.handle())).transpose()
}
