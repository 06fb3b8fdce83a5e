//! Tuning by measurement.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use opencl3::command_queue::CommandQueue;

use super::device::Device;
use crate::error::Result;
use crate::problem::{notation, Problem, Transform};
use crate::runtime::cl::{Handle, Queue};
use crate::runtime::tuner::{tune_device, tune_plans, Effort, Progress, Subject, Tuned};
use crate::runtime::{expected_usages, read_record, Options, Share, Site};

const DEVICE_TIME_LIMIT: Duration = Duration::from_secs(60);

type Observer<'a> = Box<dyn FnMut(&Progress) -> ControlFlow<()> + Send + 'a>;

/// Times plans on a device, checks their results, and stores the fastest in the options'
/// [`tuning_file`](Options::tuning_file). Plans that are made afterwards with the same options use them, in any
/// process.
///
/// It works on buffers and a queue of its own, and should have the device to itself. A user's code is never run:
/// plain loads and stores stand in for it.
///
/// ```
/// use clfftx::{Device, Options, Plan, Precision, Topic, Transform, Tuner};
/// # let file = std::env::temp_dir().join(format!("clfftx-example-{}/tuning.jsonl", std::process::id()));
///
/// let (device, options) = (Device::best()?, Options::new().tuning_file(&file));
/// let transform = Transform::complex(Precision::Single, &[8]).batch(1000);
/// for tuned in Tuner::on_device(&device, &options)?.tune(&[transform.clone()])? {
///     println!("{}: from {:?} to {:?}", tuned.subject, tuned.before, tuned.after);
/// }
/// let plan = Plan::on_device(&device, &transform, &options)?;
/// assert!(plan.describe(Topic::Passes)?.contains("tuned for this plan"));
/// # std::fs::remove_dir_all(file.parent().unwrap()).unwrap();
/// # Ok::<(), clfftx::Error>(())
/// ```
#[must_use]
pub struct Tuner<'a> {
    site: Site,
    time_limit: Option<Duration>,
    observer: Observer<'a>,
}

impl<'a> Tuner<'a> {
    /// In the library's own context.
    pub fn on_device(device: &Device, options: &Options) -> Result<Self> {
        Self::within(device.share()?, device.handle(), options)
    }

    /// In the queue's context and on its device. It enqueues nothing there.
    pub fn on_queue(queue: &CommandQueue, options: &Options) -> Result<Self> {
        Self::beside(queue.into(), options)
    }

    pub(crate) fn beside(queue: Handle, options: &Options) -> Result<Self> {
        let share = Share::of(Queue::context_of(queue)?)?;
        let device = Queue::of(&share.context, queue)?.device()?;
        Self::within(share, device, options)
    }

    fn within(share: Share, device: Handle, options: &Options) -> Result<Self> {
        let site = Site::new(share, device, &"tuning", options)?;
        Ok(Self { site, time_limit: None, observer: Box::new(|_| ControlFlow::Continue(())) })
    }

    /// After this time no further kernel is built, and the best so far is stored. Builds that are under way end
    /// first. By default the device gets a minute, and transforms have no limit.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Is called on the caller's thread between the steps. [`ControlFlow::Break`] stops as the time limit does.
    pub fn observer(self, observer: impl FnMut(&Progress) -> ControlFlow<()> + Send + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Finds the fastest plan of each transform, for batches like its own. A cosine or sine transform has a result
    /// for each direction, and equal transforms share one.
    pub fn tune(&mut self, transforms: &[Transform]) -> Result<Vec<Tuned>> {
        let mut subjects: Vec<Subject> = vec![];
        for transform in transforms {
            let problem = Problem::new(transform)?;
            for usage in expected_usages(transform, &problem) {
                let name = notation::with_batch(&notation::write(&problem, usage), problem.batch.count);
                subjects.push((name, Ok((problem.clone(), usage))));
            }
        }
        tune_plans(self.effort(None)?, subjects)
    }

    /// The same for each line of a [`record_file`](Options::record_file).
    pub fn tune_recorded(&mut self, file: impl AsRef<Path>) -> Result<Vec<Tuned>> {
        let subjects = read_record(file.as_ref())?;
        tune_plans(self.effort(None)?, subjects)
    }

    /// Finds how the planner should describe the device, which serves every transform without a result of its own.
    pub fn tune_device(&mut self) -> Result<Tuned> {
        tune_device(self.effort(Some(DEVICE_TIME_LIMIT))?).map(|mut results| results.remove(0))
    }

    fn effort(&mut self, default_limit: Option<Duration>) -> Result<Effort<'_>> {
        Effort::new(self.site.clone(), self.time_limit.or(default_limit), &mut *self.observer)
    }
}

impl fmt::Debug for Tuner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tuner({})", self.site.target.facts.name)
    }
}
