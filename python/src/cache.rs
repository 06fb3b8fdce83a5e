//! The plans of recent calls, and the way from a call to its plan. The interpreter runs on while a plan is built, is
//! waited for, or waits.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clfftx::{Options, Plan, Role, Topic, Transform, Tuner};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::attachments::{Attachment, Given};
use crate::device::Device;
use crate::errors::OrRaise;
use crate::fork::{enter_driver, has_lost_driver};
use crate::host::HostArray;
use crate::layout::{Layout, Stop};
use crate::opencl::{Handle, QUEUE};
use crate::recipe::{named, Recipe};
use crate::resident::{owned_by_python, transform, Borrowed};

/// The plans before the last one hold at most this fraction of a device's memory.
const MEMORY_SHARE: u64 = 4;

/// Where a plan runs.
#[derive(Clone, Copy)]
enum Place<'a> {
    /// With slices of so many bytes.
    Host(&'a clfftx::Device, usize),
    Queue(Handle),
}

struct Entry {
    recipe: u64,
    layout: Layout,
    /// The caller's context, if any, and the device.
    site: (Option<Handle>, Handle),
    bytes: u64,
    plan: Arc<Mutex<Plan>>,
}

struct Call<'a> {
    recipe: &'a Recipe,
    layout: Layout,
    place: Place<'a>,
    constants: Vec<Attachment>,
}

#[pyclass(module = "clfftx._native", frozen)]
pub struct Cache {
    most_plans: usize,
    /// The further devices for NumPy's arrays.
    helpers: Vec<clfftx::Device>,
    memory_budget: Option<u64>,
    /// The last used first.
    entries: Mutex<Vec<Entry>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn outcome(result: Result<(), Stop>) -> PyResult<Option<&'static str>> {
    match result {
        Ok(()) => Ok(None),
        Err(Stop::Repack(which)) => Ok(Some(which)),
        Err(Stop::Raise(error)) => Err(error),
    }
}

#[pymethods]
impl Cache {
    #[new]
    #[pyo3(signature = (most_plans, helpers=vec![], memory_budget=None))]
    fn new(most_plans: usize, helpers: Vec<Bound<Device>>, memory_budget: Option<u64>) -> Self {
        let helpers = helpers.iter().map(|device| device.get().0.clone()).collect();
        Self { most_plans, helpers, memory_budget, entries: Mutex::default() }
    }

    /// Transforms one array into another, or says which must be repacked first. `place` is a `Device` for NumPy's
    /// arrays, and a queue for PyOpenCL's.
    fn run<'py>(
        &self,
        recipe: &Recipe,
        place: &Bound<'py, PyAny>,
        input: &Bound<'py, PyAny>,
        output: &Bound<'py, PyAny>,
        attached: Vec<Given>,
    ) -> PyResult<Option<&'static str>> {
        enter_driver()?;
        outcome(match place.cast::<Device>() {
            Ok(device) => self.run_on_host(recipe, &device.get().0, input, output, &attached),
            Err(_) => self.run_on_queue(recipe, QUEUE.handle(place)?, input, output, &attached),
        })
    }

    /// Transforms packed arrays that each continue from one of PyOpenCL's into the next.
    fn run_segments<'py>(
        &self,
        recipe: &Recipe,
        queue: &Bound<'py, PyAny>,
        inputs: Vec<Bound<'py, PyAny>>,
        outputs: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        enter_driver()?;
        let (py, queue) = (queue.py(), QUEUE.handle(queue)?);
        let mut job = Borrowed::on(queue);
        let (from, to) = (job.segments(&inputs)?, job.segments(&outputs)?);
        let constants = borrow(py, &recipe.constants, Some(&mut job))?;
        let layout = Layout::packed(recipe, from == to);
        let (call, wait_list) =
            (Call { recipe, layout, place: Place::Queue(queue), constants }, &job.wait_list);
        let enqueue =
            |plan: &Plan| transform([(&from, 0), (&to, 0)], plan, recipe.direction, queue, wait_list);
        let done = py.detach(|| self.with_plan(&call, &[], enqueue)).map_err(Stop::of_packed)?;
        let done = owned_by_python(py, done)?;
        outputs.iter().try_for_each(|output| job.record(output, &done))
    }

    /// Builds the plan for packed arrays, and tells of it.
    fn describe(&self, recipe: &Recipe, place: &Bound<PyAny>, topic: &str) -> PyResult<String> {
        let topics = [("passes", Topic::Passes), ("kernels", Topic::Kernels), ("device", Topic::Device)];
        let topic = named("topic", topic, &topics)?;
        with_packed(recipe, place, |call| Ok(lock(&*self.plan(call)?).describe(topic).or_raise()?))
    }

    /// Tunes the plan for packed arrays, and gives its seconds before and after.
    fn tune(&self, recipe: &Recipe, place: &Bound<PyAny>, seconds: Option<f64>) -> PyResult<(f64, f64)> {
        let limit = seconds.map(Duration::try_from_secs_f64).transpose();
        let limit =
            limit.map_err(|_| PyValueError::new_err("the time limit must be finite, and not negative"))?;
        with_packed(recipe, place, |call| {
            let times = tune(call.place, call.layout.transform(recipe)?, limit)?;
            lock(&self.entries).retain(|entry| entry.recipe != recipe.number);
            Ok(times)
        })
    }

    fn clear(&self, py: Python) {
        if !has_lost_driver() {
            py.detach(|| lock(&self.entries).clear());
        }
    }

    fn __len__(&self, py: Python) -> PyResult<usize> {
        enter_driver().map(|()| py.detach(|| lock(&self.entries).len()))
    }
}

impl Cache {
    fn run_on_host(
        &self,
        recipe: &Recipe,
        device: &clfftx::Device,
        input: &Bound<PyAny>,
        output: &Bound<PyAny>,
        attached: &[Given],
    ) -> Result<(), Stop> {
        let py = input.py();
        let [from, to] = HostArray::pair(recipe, input, output)?;
        let in_place = from.is_in_place(&to);
        let layout = Layout { input: from.strides.clone(), output: to.strides.clone(), in_place };
        let (constants, attached) = (borrow(py, &recipe.constants, None)?, borrow(py, attached, None)?);
        let call = Call { recipe, layout, place: Place::Host(device, from.bytes + to.bytes), constants };
        py.detach(|| {
            self.with_plan(&call, &attached, |plan| from.transform_into(&to, plan, recipe.direction))
        })
    }

    fn run_on_queue<'py>(
        &self,
        recipe: &Recipe,
        queue: Handle,
        input: &Bound<'py, PyAny>,
        output: &Bound<'py, PyAny>,
        attached: &[Given],
    ) -> Result<(), Stop> {
        let (py, mut job) = (input.py(), Borrowed::on(queue));
        let mut from = job.array(&recipe.input, Role::Input, input)?;
        let mut to = job.array(&recipe.output, Role::Output, output)?;
        let constants = borrow(py, &recipe.constants, Some(&mut job))?;
        let attached = borrow(py, attached, Some(&mut job))?;
        let layout = Layout {
            input: std::mem::take(&mut from.strides),
            output: std::mem::take(&mut to.strides),
            in_place: (from.buffer, from.offset) == (to.buffer, to.offset),
        };
        let (call, wait_list) =
            (Call { recipe, layout, place: Place::Queue(queue), constants }, &job.wait_list);
        let sides = [&from, &to].map(|array| (std::slice::from_ref(&array.buffer), array.offset));
        let enqueue = |plan: &Plan| transform(sides, plan, recipe.direction, queue, wait_list);
        let done = py.detach(|| self.with_plan(&call, &attached, enqueue))?;
        Ok(job.record(output, &owned_by_python(py, done)?)?)
    }

    fn with_plan<T>(
        &self,
        call: &Call,
        attached: &[Attachment],
        action: impl FnOnce(&Plan) -> clfftx::Result<T>,
    ) -> Result<T, Stop> {
        let shared = self.plan(call)?;
        let mut plan = lock(&shared);
        attached.iter().try_for_each(|own| own.attach(&mut plan, call.recipe.is_double))?;
        Ok(action(&plan).or_raise()?)
    }

    fn plan(&self, call: &Call) -> Result<Arc<Mutex<Plan>>, Stop> {
        let site = match call.place {
            Place::Host(device, _) => (None, Handle::of_device(device)),
            Place::Queue(queue) => (Some(queue.context_of_queue()?), queue.device_of_queue()?),
        };
        let suits =
            |own: &Entry| own.recipe == call.recipe.number && own.site == site && own.layout == call.layout;
        let mut entries = lock(&self.entries);
        if let Some(at) = entries.iter().position(suits) {
            entries[..=at].rotate_right(1);
            return Ok(entries[0].plan.clone());
        }
        drop(entries);

        let (plan, bytes) = self.build(call)?;
        let (plan, room) = (Arc::new(Mutex::new(plan)), site.1.memory_of_device()? / MEMORY_SHARE);
        let mut entries = lock(&self.entries);
        // Another thread may have built it too.
        entries.retain(|entry| !suits(entry));
        entries.truncate(self.most_plans - 1);
        while entries.iter().map(|entry| entry.bytes).sum::<u64>() > room {
            entries.pop();
        }
        let (recipe, layout) = (call.recipe.number, call.layout.clone());
        entries.insert(0, Entry { recipe, layout, site, bytes, plan: plan.clone() });
        Ok(plan)
    }

    /// With about the bytes that it will keep on the device.
    fn build(&self, call: &Call) -> Result<(Plan, u64), Stop> {
        let transform = call.layout.transform(call.recipe)?;
        let options = self.memory_budget.into_iter().fold(Options::from_env(), Options::memory_budget);
        let (plan, staged) = match call.place {
            Place::Host(device, bytes) => {
                let devices = [std::slice::from_ref(device), &self.helpers].concat();
                (Plan::on_devices(&devices, &transform, &options), bytes)
            }
            Place::Queue(queue) => (Plan::on_queue(&queue.as_queue(), &transform, &options), 0),
        };
        let mut plan = plan.or_raise()?;
        call.constants.iter().try_for_each(|own| own.attach(&mut plan, call.recipe.is_double))?;
        let bytes = staged as u64 + plan.temporary_bytes().or_raise()? as u64;
        Ok((plan, bytes))
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if has_lost_driver() {
            std::mem::forget(std::mem::take(&mut self.entries));
        }
    }
}

fn borrow<'py>(
    py: Python<'py>,
    given: &[Given],
    mut job: Option<&mut Borrowed<'py>>,
) -> PyResult<Vec<Attachment>> {
    given.iter().map(|own| own.borrow(py, job.as_deref_mut())).collect()
}

/// Runs `action` on the call that packed arrays would make.
fn with_packed<T: Send>(
    recipe: &Recipe,
    place: &Bound<PyAny>,
    action: impl FnOnce(&Call) -> Result<T, Stop> + Send,
) -> PyResult<T> {
    enter_driver()?;
    let (py, sides) = (place.py(), [&recipe.input, &recipe.output]);
    let bytes = sides.iter().map(|side| side.counts.iter().product::<usize>() * side.element_bytes()).sum();
    let (place, mut job) = match place.cast::<Device>() {
        Ok(device) => (Place::Host(&device.get().0, bytes), None),
        Err(_) => QUEUE.handle(place).map(|queue| (Place::Queue(queue), Some(Borrowed::on(queue))))?,
    };
    let constants = borrow(py, &recipe.constants, job.as_mut())?;
    let call = Call { recipe, layout: Layout::packed(recipe, false), place, constants };
    py.detach(|| action(&call)).map_err(Stop::of_packed)
}

fn tune(place: Place, transform: Transform, limit: Option<Duration>) -> PyResult<(f64, f64)> {
    let (options, mut interruption) = (Options::from_env(), Ok(()));
    let tuner = match place {
        Place::Host(device, _) => Tuner::on_device(device, &options),
        Place::Queue(queue) => Tuner::on_queue(&queue.as_queue(), &options),
    };
    let tuner = tuner.or_raise()?.observer(|_| {
        if interruption.is_ok() {
            interruption = Python::attach(|py| py.check_signals());
        }
        interruption.as_ref().map_or(ControlFlow::Break(()), |()| ControlFlow::Continue(()))
    });
    let results = limit.into_iter().fold(tuner, Tuner::time_limit).tune(&[transform]);
    interruption?;
    let tuned = results.or_raise()?.remove(0);
    tuned.error.map_or(Ok(()), Err).or_raise()?;
    Ok((tuned.before.as_secs_f64(), tuned.after.as_secs_f64()))
}
