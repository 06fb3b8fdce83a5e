//! One transform: checks its buffers, picks the executable that suits them, and submits the commands.

use super::baked::Baked;
use super::cl::{self, Event, Handle, Queue, Wait};
use super::context::SharedContext;
use super::executable::{Bindings, Executable};
use super::plan::Attachment;
use super::repeat::Repeat;
use super::scratch::Need;
use crate::error::{ensure, Error, Result};
use crate::log::{self, Level};
use crate::problem::{Aliasing, Domain, Precision, Problem, Usage};
use crate::settings::{code, Role, Settings, Sides};
use crate::validate::buffers::{buffer_name, Addressed, Attached, Planes, Region};

pub struct Request<'a> {
    pub direction: i32,
    /// Reads one entry of the caller's arrays; only the problem says which entries exist.
    pub buffer: &'a dyn Fn(Role, usize) -> Result<Handle>,
    pub offsets: Sides<u64>,
    pub temporary: Option<Handle>,
    pub wait_list: &'a [Handle],
    pub wants_event: bool,
}

pub struct Transform<'a> {
    pub shared: &'a SharedContext,
    pub settings: &'a Settings,
    pub attached: &'a Attached<Attachment>,
    pub queue: Queue,
    pub request: &'a Request<'a>,
}

/// How far the commands got.
#[derive(Default)]
struct Progress {
    submitted: usize,
    /// The last submitted command's event, where the queue or the caller needs one.
    last: Option<Event>,
}

impl Transform<'_> {
    pub fn enqueue(&self, baked: &mut Baked) -> Result<Option<Event>> {
        let Self { request, queue, .. } = *self;
        if let Some(repeat) =
            baked.repeat.as_ref().filter(|repeat| repeat.matches(request, &self.shared.context))
        {
            let wait = Wait { after: request.wait_list, wants_event: request.wants_event };
            return baked.executables[repeat.position].repeat(queue, &repeat.buffers, wait);
        }
        baked.repeat = None;
        self.check_and_submit(baked)
    }

    #[inline(never)]
    fn check_and_submit(&self, baked: &mut Baked) -> Result<Option<Event>> {
        let problem = &baked.valid.problem;
        let backward = self.is_backward(problem)?;
        let (buffers, regions) = self.buffers(baked)?;
        let addressed = Addressed::check(&baked.valid, &regions, self.request.offsets, self.attached)?;
        let usage = Usage {
            backward: backward && problem.is_directional(),
            aliasing: addressed.aliasing,
            output_readable: addressed.output_readable,
        };
        let handle = Attachment::handle_of;
        let mut bindings = Bindings {
            buffers,
            offsets: self.request.offsets,
            scratch: Handle::NULL,
            user_data: Sides(self.attached.user_data.0.each_ref().map(|each| handle(each.as_ref()))),
            spectra: handle(self.attached.spectra.as_ref()),
            function_buffer: &|number| handle(self.attached.function_buffers.get(number)),
            counters: Handle::NULL,
            factors: [self.scale(problem, backward), if backward { -1.0 } else { 1.0 }].map(|factor| {
                match problem.precision {
                    Precision::Single => (factor as f32).to_bits().into(),
                    Precision::Double => factor.to_bits(),
                }
            }),
        };
        let position = baked.prepare(self.shared, usage)?;
        let mut progress = Progress::default();
        while let Err(error) = self.submit(baked, position, &addressed, &mut bindings, &mut progress) {
            self.recover(baked, position, std::mem::take(&mut progress.submitted), error)?;
        }
        let Request { direction, offsets, .. } = *self.request;
        let (problem, is_in_place) = (&baked.valid.problem, baked.valid.in_place);
        let planes = Sides([problem.input.planes(), if is_in_place { 0 } else { problem.output.planes() }]);
        let repeat = Repeat { direction, offsets, buffers, regions, planes, position };
        baked.repeat = baked.executables[position].can_repeat().then_some(repeat);
        Ok(progress.last.filter(|_| self.request.wants_event))
    }

    fn is_backward(&self, problem: &Problem) -> Result<bool> {
        let direction = self.request.direction;
        match problem.domain {
            _ if problem.works_in_spectrum() => Ok(false),
            Domain::RealToHermitian => Ok(false),
            Domain::HermitianToReal => Ok(true),
            Domain::Complex | Domain::Real => {
                ensure!(
                    matches!(direction, code::FORWARD | code::BACKWARD),
                    INVALID_ARG_VALUE,
                    "the direction {direction} is neither CLFFT_FORWARD nor CLFFT_BACKWARD"
                );
                Ok(direction == code::BACKWARD)
            }
        }
    }

    fn scale(&self, problem: &Problem, backward: bool) -> f64 {
        match (problem.works_in_spectrum(), backward) {
            (true, _) => self.settings.forward_scale() * self.settings.backward_scale(),
            (false, true) => self.settings.backward_scale(),
            (false, false) => self.settings.forward_scale(),
        }
    }

    fn buffers(&self, baked: &Baked) -> Result<(Planes<Handle>, Planes<Region>)> {
        let problem = &baked.valid.problem;
        let (mut handles, mut regions) = <(Planes<Handle>, Planes<Region>)>::default();
        for role in Role::BOTH {
            if role == Role::Output && baked.valid.in_place {
                (handles[role], regions[role]) = (handles[Role::Input], regions[Role::Input]);
                break;
            }
            for plane in 0..role.pick(&problem.input, &problem.output).planes() {
                let handle = (self.request.buffer)(role, plane)?;
                handles[role][plane] = handle;
                regions[role][plane] =
                    cl::buffer_region(handle, &self.shared.context, buffer_name(problem, role, plane))?;
            }
        }
        Ok((handles, regions))
    }

    /// The caller's temporary buffer, if there is one and it is to be used.
    fn temporary(&self, baked: &mut Baked, addressed: &Addressed, bytes: u64) -> Result<Option<Handle>> {
        let Some(temporary) = self.request.temporary.filter(|_| bytes > 0) else {
            return Ok(None);
        };
        let region = cl::buffer_region(temporary, &self.shared.context, "the temporary buffer")?;
        // Overlapping buffers, or smaller kernels after a refusal, may need more than the caller was told.
        // What lies beyond that size may be the caller's own data.
        let promised = baked.promised_scratch()?;
        if bytes > promised && region.bytes >= promised {
            return Ok(None);
        }
        addressed.check_temporary(&baked.valid, region, bytes, self.attached)?;
        Ok(Some(temporary))
    }

    fn submit(
        &self,
        baked: &mut Baked,
        position: usize,
        addressed: &Addressed,
        bindings: &mut Bindings,
        progress: &mut Progress,
    ) -> Result<()> {
        let Self { queue, request, .. } = *self;
        let &Executable { scratch_bytes, counter_bytes, ref launches, .. } = &baked.executables[position];
        let count = launches.len();
        let temporary = self.temporary(baked, addressed, scratch_bytes)?;
        let out_of_order =
            (count > 1 || scratch_bytes > 0 || counter_bytes > 0) && queue.is_out_of_order()?;
        let (context, memory_bytes) = (&self.shared.context, baked.device.memory_bytes);
        let need = Need { queue, out_of_order, waits_for: request.wait_list, context, memory_bytes };
        // If a command fails, these buffers are dropped rather than put back with their last use unknown.
        let scratch = (scratch_bytes > 0 && temporary.is_none())
            .then(|| baked.scratch.take(scratch_bytes, need))
            .transpose()?;
        let counters = (counter_bytes > 0).then(|| baked.counters.take(counter_bytes, need)).transpose()?;
        bindings.scratch = scratch.as_ref().map(|own| own.buffer.handle()).or(temporary).unwrap_or_default();
        bindings.counters = counters.as_ref().map(|own| own.buffer.handle()).unwrap_or_default();

        let uses = [&scratch, &counters].map(|own| own.as_ref().and_then(|own| own.last_use.as_ref()));
        let earlier = [uses[0], uses[1], progress.last.as_ref()];
        let mut extended: Vec<Handle> = vec![];
        if earlier.iter().any(Option::is_some) {
            extended.extend(
                earlier.into_iter().flatten().map(Event::handle).chain(request.wait_list.iter().copied()),
            );
        }
        let wait_list = if extended.is_empty() { request.wait_list } else { &extended };

        let executable = &mut baked.executables[position];
        for index in 0..count {
            let previous = progress.last.as_ref().map(Event::handle);
            let after = if index == 0 { wait_list } else { previous.as_slice() };
            let wants_event = out_of_order || (request.wants_event && index + 1 == count);
            progress.last = executable.submit(index, queue, bindings, Wait { after, wants_event })?;
            progress.submitted += 1;
        }
        executable.has_run = true;

        for (own, pool) in [(scratch, &mut baked.scratch), (counters, &mut baked.counters)] {
            let Some(mut own) = own else { continue };
            let last = progress.last.as_ref().filter(|_| out_of_order);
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
    fn recover(&self, baked: &mut Baked, position: usize, submitted: usize, error: Error) -> Result<()> {
        let (refused, problem) = (&baked.executables[position], &baked.valid.problem);
        let Some(smaller) = refused.device.smaller().filter(|_| !refused.has_run && error.is_refusal) else {
            return Err(error);
        };
        let input_is_intact =
            refused.usage.aliasing == Aliasing::Separate || !refused.may_write_buffers(submitted);
        let has_callback = problem.input.callback.is_some() || problem.output.callback.is_some();
        let can_start_over = submitted == 0 || (input_is_intact && !has_callback);
        log::write(Level::Summary, || format!("trying smaller kernels after: {}", error.message));
        match Executable::build(self.shared, &baked.target, problem, refused.usage, &smaller) {
            Ok(executable) => baked.executables[position] = executable,
            Err(_) => return Err(error),
        }
        can_start_over.then_some(()).ok_or(error)
    }
}
