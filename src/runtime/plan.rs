//! A plan: its settings, the buffers that it holds on to, and how far it is baked.

use std::ffi::CString;
use std::sync::Arc;

use super::baked::Baked;
use super::cl::{self, Buffer, Event, Handle, Queue};
use super::context::SharedContext;
use super::enqueue::{Request, Transform};
use crate::error::{ensure, failure, Result};
use crate::settings::{Role, Settings};
use crate::validate::buffers::{Attached, Region};
use crate::validate::{validate, Valid};

/// A caller's buffer that the plan retains.
#[derive(Clone)]
pub struct Attachment {
    buffer: Arc<Buffer>,
    region: Region,
    /// A copied plan may have another one.
    context: Handle,
}

impl Attachment {
    /// Null where there is none.
    pub fn handle_of(attachment: Option<&Self>) -> Handle {
        attachment.map_or(Handle::NULL, |attachment| attachment.buffer.handle())
    }
}

impl AsRef<Region> for Attachment {
    fn as_ref(&self) -> &Region {
        &self.region
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Topic {
    Passes,
    Kernels,
    Device,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// New, or changed by a setter.
    Unbaked,
    /// Baked as far as the caller knows, but with no queue or before a teardown: the work is still to do.
    Deferred(Option<Handle>),
    Baked,
}

pub struct Plan {
    settings: Settings,
    pub attached: Attached<Attachment>,
    /// The spectrum function's name and source as the caller gave them, for its getter.
    pub function_text: Option<[CString; 2]>,
    state: State,
    /// Kept while unbaked too, because the next bake can often reuse all of it.
    baked: Option<Baked>,
    shared: Arc<SharedContext>,
}

impl Plan {
    pub fn new(context: Handle, settings: Settings) -> Result<Self> {
        let shared = SharedContext::of(context)?;
        Ok(Self {
            settings,
            attached: Attached::default(),
            function_text: None,
            state: State::Unbaked,
            baked: None,
            shared,
        })
    }

    /// In another context the copy has no callbacks, as in clFFT. It keeps its work in the spectrum, and
    /// refuses to bake until that has buffers of the new context: dropping it would change the result.
    pub fn copy(&self, context: Handle) -> Result<Self> {
        let mut copy = Self::new(context, self.settings.clone())?;
        copy.attached = self.attached.clone();
        copy.function_text = self.function_text.clone();
        if context != self.context() {
            for role in Role::BOTH {
                copy.settings.sides[role].callback = None;
                copy.attached.user_data[role] = None;
            }
        }
        Ok(copy)
    }

    pub fn context(&self) -> Handle {
        self.shared.context.handle()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Unbakes the plan if `setter` succeeds.
    pub fn change(&mut self, setter: impl FnOnce(&mut Settings) -> Result<()>) -> Result<()> {
        setter(&mut self.settings)?;
        self.state = State::Unbaked;
        Ok(())
    }

    /// Unbakes the plan, for a change that cannot fail.
    pub fn edit(&mut self) -> &mut Settings {
        self.state = State::Unbaked;
        &mut self.settings
    }

    pub fn retain(&self, buffer: Handle, name: &str) -> Result<Attachment> {
        let region = cl::buffer_region(buffer, &self.shared.context, name)?;
        Ok(Attachment { buffer: Arc::new(Buffer::retain(buffer)?), region, context: self.context() })
    }

    /// With no queue, this only checks the settings.
    pub fn bake(&mut self, queues: &[Handle]) -> Result<()> {
        if queues.is_empty() {
            self.validate()?;
            if self.state == State::Unbaked {
                self.state = State::Deferred(None);
            }
            return Ok(());
        }
        let device = self.first_queue(queues)?.device()?;
        self.state = State::Unbaked;
        self.on_device(device, |baked, shared, _| baked.prepare_expected(shared))?;
        self.state = State::Baked;
        Ok(())
    }

    /// Gives the last command's event if the request wants it.
    pub fn enqueue(&mut self, queues: &[Handle], request: &Request) -> Result<Option<Event>> {
        let queue = self.first_queue(queues)?;
        let device = queue.device()?;
        ensure!(
            self.baked_device().is_none_or(|baked| baked == device),
            DEVICE_MISMATCH,
            "the queue is on another device than the plan was baked for; bake it again, or use a copy"
        );
        let event = self.on_device(device, |baked, shared, (settings, attached)| {
            Transform { shared, settings, attached, queue, request }.enqueue(baked)
        })?;
        self.state = State::Baked;
        Ok(event)
    }

    pub fn scratch_bytes(&mut self) -> Result<u64> {
        self.on_device(self.reported_device()?, |baked, shared, _| baked.promise_scratch(shared))
    }

    pub fn describe(&mut self, topic: Topic) -> Result<String> {
        self.on_device(self.reported_device()?, |baked, shared, _| {
            let position = baked.prepare_expected(shared)?;
            let executable = &baked.executables[position];
            let sources = executable.schedule.kernels.iter().map(|kernel| kernel.source.as_str());
            Ok(match topic {
                Topic::Passes => executable.schedule.describe(baked.valid.problem.batch.count),
                Topic::Kernels => sources.collect::<Vec<_>>().join("\n"),
                Topic::Device => executable.device.describe(),
            })
        })
    }

    pub fn local_memory_bytes(&self) -> Result<u64> {
        Ok(self.shared.target(self.likely_device()?)?.facts.local_bytes)
    }

    /// Frees kernels, tables and scratch. The plan bakes again when it is next used.
    pub fn release_resources(&mut self) {
        if self.state == State::Baked {
            self.state = State::Deferred(self.baked_device());
        }
        self.baked = None;
        self.shared.release_resources();
    }

    fn validate(&self) -> Result<Valid> {
        let valid = validate(&self.settings)?;
        let mut buffers = self.attached.spectra.iter().chain(&self.attached.function_buffers);
        ensure!(
            buffers.all(|buffer| buffer.context == self.context()),
            INVALID_CONTEXT,
            "the plan was copied to another context; set its convolution and spectrum function again"
        );
        self.attached.check(&valid)?;
        Ok(valid)
    }

    /// Runs `action` with `baked` brought up to date for the settings and the device.
    fn on_device<T>(
        &mut self,
        device: Handle,
        action: impl FnOnce(&mut Baked, &SharedContext, (&Settings, &Attached<Attachment>)) -> Result<T>,
    ) -> Result<T> {
        if self.state != State::Baked {
            let (valid, target) = (self.validate()?, self.shared.target(device)?);
            self.baked = Some(Baked::new(valid, target, self.baked.take())?);
        }
        let baked = self.baked.as_mut().ok_or_else(|| failure!(BUGCHECK, "a baked plan has no schedule"))?;
        action(baked, &self.shared, (&self.settings, &self.attached))
    }

    /// All work goes to the first queue; the others only have to be valid.
    #[inline(always)]
    fn first_queue(&self, queues: &[Handle]) -> Result<Queue> {
        let (&first, others) =
            queues.split_first().ok_or_else(|| failure!(INVALID_COMMAND_QUEUE, "no queue was given"))?;
        for &other in others {
            Queue::of(&self.shared.context, other)?;
        }
        Queue::of(&self.shared.context, first)
    }

    fn baked_device(&self) -> Option<Handle> {
        match self.state {
            State::Unbaked => None,
            State::Deferred(device) => device,
            State::Baked => self.baked.as_ref().map(|baked| baked.target.device),
        }
    }

    fn likely_device(&self) -> Result<Handle> {
        self.baked_device().map_or_else(|| self.shared.context.first_device(), Ok)
    }

    /// The device that questions about a baked plan are answered for.
    fn reported_device(&self) -> Result<Handle> {
        ensure!(
            self.state != State::Unbaked,
            INVALID_OPERATION,
            "the plan is not baked, or was changed since"
        );
        self.likely_device()
    }
}
