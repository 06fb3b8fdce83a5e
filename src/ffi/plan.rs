//! What a plan handle stands for: clFFT's settings, and the Rust plan that was last baked from them.
#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, Ordering};

use super::settings::Settings;
use crate::api::{check_device, Job, Plan, SplitPlan};
use crate::error::{ensure, failure, Result};
use crate::problem::buffers::Attached;
use crate::problem::{Problem, Role, Transform, UserCode};
use crate::runtime::cl::{Handle, Queue};
use crate::runtime::{Attachment, Events, Options, Share, Wanted};
use crate::split::ArrayBox;

/// `CLFFT_DUMP_PROGRAMS`, which `Setup` sets for the whole process.
pub static DUMPING: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// New, or changed by a setter.
    Unbaked,
    /// Baked as far as the caller knows, but with no queue or before a teardown: the work is still to do.
    Deferred(Option<Handle>),
    /// On this device.
    Baked(Handle),
}

/// The settings, the queues or their contexts and devices, and any boxes.
pub type Recipe = (Transform, Options, Vec<Handle>, Vec<(ArrayBox, ArrayBox)>);

pub struct CPlan {
    settings: Settings,
    pub attached: Attached<Attachment>,
    /// Each function's name and source as the caller gave them, for its getter. `None` is the spectrum's.
    pub function_texts: BTreeMap<Option<Role>, [CString; 2]>,
    /// It is verified even if the environment does not ask for that.
    pub verifies: bool,
    /// 0 for the environment's.
    pub memory_budget: u64,
    /// The last plans for arrays on the host and in boxes, each with what it was made from.
    pub on_host: Option<(Recipe, Plan)>,
    pub in_boxes: Option<(Recipe, SplitPlan)>,
    state: State,
    /// Kept while unbaked too, because the next bake can often reuse all of it.
    baked: Option<Plan>,
    shared: Share,
}

impl CPlan {
    pub fn new(context: Handle, settings: Settings) -> Result<Self> {
        let (attached, shared) = (Attached::default(), Share::of(context)?);
        Ok(Self {
            settings,
            attached,
            function_texts: BTreeMap::new(),
            verifies: false,
            memory_budget: 0,
            on_host: None,
            in_boxes: None,
            state: State::Unbaked,
            baked: None,
            shared,
        })
    }

    /// In another context the copy has no callbacks, as in clFFT. It keeps its extensions, and
    /// refuses to bake until they have buffers of the new context: dropping it would change the result.
    pub fn copy(&self, context: Handle) -> Result<Self> {
        let mut copy = Self::new(context, self.settings.clone())?;
        copy.attached = self.attached.clone();
        (copy.verifies, copy.memory_budget) = (self.verifies, self.memory_budget);
        copy.function_texts = self.function_texts.clone();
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

    /// Setting a text anew reads the files that it includes anew, even if the text is the same.
    pub fn expect_code(&mut self, code: &UserCode) {
        self.state = State::Unbaked;
        self.baked.take_if(|_| code.survey.includes_files);
        self.on_host.take_if(|_| code.survey.includes_files);
    }

    pub fn retain(&self, buffer: Handle, name: &str) -> Result<Attachment> {
        Attachment::retain(buffer, &self.shared.context, name)
    }

    /// With no queue, this only checks the settings.
    pub fn bake(&mut self, queues: &[Handle]) -> Result<()> {
        if queues.is_empty() {
            self.attached.check(&Problem::new(&self.transform()?)?)?;
            if self.state == State::Unbaked {
                self.state = State::Deferred(None);
            }
            return Ok(());
        }
        let device = self.device_of(self.first_queue(queues)?)?;
        self.state = State::Unbaked;
        self.refresh(device)?.build()?;
        self.state = State::Baked(device);
        Ok(())
    }

    /// `job` reads the caller's arrays, of which only valid settings say how long they are.
    #[inline(always)]
    pub fn enqueue<'a>(
        &mut self,
        queues: &[Handle],
        wanted: Wanted,
        job: impl FnOnce(&Settings) -> Result<Job<'a>>,
    ) -> Result<Events> {
        let queue = self.first_queue(queues)?;
        if let (State::Baked(_), Some(plan)) = (self.state, &self.baked) {
            return plan.submit(queue, &job(&self.settings)?, wanted);
        }
        let device = self.device_of(queue)?;
        check_device(device, self.baked_device().unwrap_or(device))?;
        let job = job(&self.settings);
        let events = self.refresh(device)?.submit(queue, &job?, wanted)?;
        self.state = State::Baked(device);
        Ok(events)
    }

    /// For questions that only a baked plan answers.
    pub fn baked(&mut self) -> Result<&Plan> {
        match self.state {
            State::Unbaked => Err(failure!(INVALID_OPERATION, "the plan is not baked, or was changed since")),
            State::Deferred(_) => self.refresh(self.likely_device()?),
            State::Baked(_) => {
                self.baked.as_ref().ok_or_else(|| failure!(BUGCHECK, "a baked plan is missing"))
            }
        }
    }

    pub fn local_memory_bytes(&self) -> Result<u64> {
        Ok(self.shared.target(self.likely_device()?)?.facts.local_bytes)
    }

    /// Frees kernels, tables and scratch. The plan bakes again when it is next used.
    pub fn release_resources(&mut self) {
        self.forget_kernels();
        self.shared.release_resources();
    }

    /// The plan is planned anew when it is next used.
    pub fn forget_kernels(&mut self) {
        if let State::Baked(device) = self.state {
            self.state = State::Deferred(Some(device));
        }
        (self.baked, self.on_host, self.in_boxes) = (None, None, None);
    }

    /// What the log calls it.
    pub fn subject(&self) -> String {
        let target = self.likely_device().and_then(|device| self.shared.target(device));
        let place = target.map_or(String::new(), |target| format!(", on {}", target.facts.name));
        format!("{}{place}", self.settings.unchecked_transform())
    }

    pub fn transform(&self) -> Result<Transform> {
        let Attached { spectra, taps, function_buffers, slots, .. } = &self.attached;
        let mut buffers = [spectra, taps].into_iter().chain(function_buffers).flatten().chain(slots.values());
        let transform = self.settings.transform()?;
        ensure!(
            buffers.all(|buffer| buffer.context == self.context()),
            INVALID_CONTEXT,
            "the plan was copied to another context; set its convolution, filter, tapers, functions and energies again"
        );
        Ok(transform)
    }

    /// By the environment as it is now.
    pub fn options(&self) -> Options {
        let dump_folder = DUMPING.load(Ordering::Relaxed).then(|| ".".into());
        let options = Options { dump_folder, ..Options::from_env() };
        let options = Options { verify: options.verify || self.verifies, ..options };
        if self.memory_budget > 0 {
            options.memory_budget(self.memory_budget)
        } else {
            options
        }
    }

    /// Makes the Rust plan for the settings and the environment as they are now. It builds no kernel yet.
    fn refresh(&mut self, device: Handle) -> Result<&Plan> {
        let mut plan = Plan::unbuilt(self.shared.clone(), device, &self.transform()?, &self.options())?;
        plan.attach_all(self.attached.clone())?;
        if let Some(previous) = &mut self.baked {
            plan.inherit(previous);
        }
        Ok(self.baked.insert(plan))
    }

    /// All work goes to the first queue; the others only have to be valid.
    #[inline(always)]
    fn first_queue(&self, queues: &[Handle]) -> Result<Handle> {
        let (&first, others) =
            queues.split_first().ok_or_else(|| failure!(INVALID_COMMAND_QUEUE, "no queue was given"))?;
        for &other in others {
            Queue::of(&self.shared.context, other)?;
        }
        Ok(first)
    }

    fn device_of(&self, queue: Handle) -> Result<Handle> {
        Queue::of(&self.shared.context, queue)?.device()
    }

    fn baked_device(&self) -> Option<Handle> {
        match self.state {
            State::Unbaked => None,
            State::Deferred(device) => device,
            State::Baked(device) => Some(device),
        }
    }

    pub fn likely_device(&self) -> Result<Handle> {
        self.baked_device().map_or_else(|| self.shared.context.first_device(), Ok)
    }
}
