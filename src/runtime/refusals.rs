//! Finds kernels that a driver takes after it has refused some, and remembers for the process what that took.
//!
//! Concessions add up until the driver agrees. Only the last is known to be needed, so only that is remembered.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::lock::lock;
use crate::device::{Concession, Device};
use crate::error::{Error, Result, Status};
use crate::schedule::Schedule;

/// By the identities of devices, since a context may go with its only plan.
static DEVICES: Mutex<BTreeMap<String, Arc<Refusals>>> = Mutex::new(BTreeMap::new());

/// The concessions that one device's driver has needed, each with whether later plans make it at once.
#[derive(Default)]
pub struct Refusals(Mutex<Vec<(Concession, bool)>>);

impl Refusals {
    pub fn of(identity: &str) -> Arc<Self> {
        lock(&DEVICES).entry(identity.into()).or_default().clone()
    }

    /// One refusal of a size may be due to one kernel's registers, and one of a launch to a passing lack of memory.
    /// Those count from the second time.
    pub fn remember(&self, concession: Concession, is_certain: bool) {
        let mut needed = lock(&self.0);
        match needed.iter_mut().find(|entry| entry.0 == concession) {
            Some(entry) => entry.1 = true,
            None => needed.push((concession, is_certain)),
        }
    }

    fn applied_to(&self, device: &Device) -> Device {
        let needed = lock(&self.0);
        needed.iter().filter(|entry| entry.1).fold(device.clone(), |device, entry| device.conceding(entry.0))
    }
}

/// One problem's way to kernels that the driver takes.
pub struct Retreat<'a> {
    pub refusals: &'a Refusals,
    /// A refusal may then be the user's doing, and says nothing of the device.
    pub has_user_code: bool,
    pub plan: &'a dyn Fn(&Device) -> Result<Arc<Schedule>>,
    pub log: &'a dyn Fn(String),
}

/// Drivers have one status for a kernel that is too large and for a mistake in a user's code.
fn blames_resources(error: &Error) -> bool {
    let log = error.message.to_lowercase();
    let words = ["too much", "exceed", "insufficient", "resources", "registers", "ptxas"];
    error.status != Status::BUILD_PROGRAM_FAILURE || words.iter().any(|word| log.contains(word))
}

impl Retreat<'_> {
    /// Reports the first refusal, unless something else fails on the way.
    pub fn run<T>(&self, device: &Device, build: impl Fn(&Device, Arc<Schedule>) -> Result<T>) -> Result<T> {
        let mut device = self.refusals.applied_to(device);
        let (mut first_refusal, mut last) = (None, None);
        loop {
            let schedule = (self.plan)(&device).map_err(|error| first_refusal.take().unwrap_or(error))?;
            let error = match build(&device, schedule.clone()) {
                Ok(built) => {
                    if let Some(concession) = last.filter(|_| !self.has_user_code) {
                        self.refusals.remember(concession, !matches!(concession, Concession::Size { .. }));
                    }
                    return Ok(built);
                }
                Err(error) if error.is_refusal => error,
                Err(error) => return Err(error),
            };
            let may_be_users_mistake = self.has_user_code && !blames_resources(&error);
            if may_be_users_mistake && first_refusal.is_some() {
                return Err(error);
            }
            let Some((concession, next)) = self.step(&device, &schedule, &error) else {
                return Err(first_refusal.unwrap_or(error));
            };
            // One more try tells a user's mistake from a vendor-specific means that does not build.
            (device, last) = (if may_be_users_mistake { next.portable() } else { next }, Some(concession));
            first_refusal.get_or_insert(error);
        }
    }

    /// The next concession that changes the `refused` kernels, and the device that has made it.
    pub fn step(&self, device: &Device, refused: &Schedule, error: &Error) -> Option<(Concession, Device)> {
        let blames_group =
            matches!(error.status, Status::INVALID_WORK_GROUP_SIZE | Status::INVALID_WORK_ITEM_SIZE);
        let mut device = device.clone();
        loop {
            let concession = if blames_group { device.smaller_groups() } else { device.next_concession() }?;
            device = device.conceding(concession);
            if (self.plan)(&device).ok()?.kernels != refused.kernels {
                (self.log)(format!("trying smaller kernels, {}, after: {error}", concession.describe()));
                return Some((concession, device));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples;
    use crate::schedule::Kernel;
    use std::cell::Cell;

    /// An H100 whose driver answers some kernels with a status.
    struct Driver {
        refusals: Refusals,
        status: i32,
        refuses: fn(&Device, &Kernel) -> bool,
    }

    impl Driver {
        fn new(status: i32, refuses: fn(&Device, &Kernel) -> bool) -> Self {
            Self { refusals: Refusals::default(), status, refuses }
        }

        /// The number of builds, and the device whose kernels it took.
        fn bake(&self, line: &str, has_user_code: bool) -> (u32, Result<Device>) {
            let ((problem, usage), builds) = (samples::problem(line), Cell::new(0));
            let plan = |device: &Device| Schedule::new(&problem, usage, device).map(Arc::new);
            let retreat = Retreat { refusals: &self.refusals, has_user_code, plan: &plan, log: &|_| () };
            let taken = retreat.run(&samples::device("h100"), |device, schedule| {
                builds.set(builds.get() + 1);
                match schedule.kernels.iter().any(|kernel| (self.refuses)(device, kernel)) {
                    true => Err(Error::new(Status(self.status), "no").of_kernel("a kernel")),
                    false => Ok(device.clone()),
                }
            });
            (builds.get(), taken)
        }
    }

    const LARGE: [&str; 2] = ["c2c f32 16384 512", "c2c f64 8192 512"];

    #[test]
    fn refused_local_memory_costs_one_build_and_no_other_means() {
        let driver = Driver::new(-9999, |device, _| device.local_bytes > device.reported_local_bytes);
        for (line, expected) in LARGE.into_iter().zip([2, 1]) {
            let (builds, taken) = driver.bake(line, false);
            assert_eq!((builds, taken.unwrap()), (expected, samples::device("h100,local=49152")));
        }
    }

    #[test]
    fn only_the_concession_that_helped_is_remembered() {
        let driver = Driver::new(-42, |_, kernel| kernel.assembly.is_some());
        assert_eq!(driver.bake(LARGE[0], false).0, 3);
        let (builds, taken) = driver.bake(LARGE[1], false);
        assert_eq!((builds, taken.unwrap()), (1, samples::device("h100,assembly=0")));
    }

    #[test]
    fn a_refused_group_keeps_the_means_and_counts_from_the_second_time() {
        let driver = Driver::new(-54, |_, kernel| kernel.group_size > 32);
        let bakes = [(); 3].map(|_| driver.bake("c2c f32 4096 512", false));
        assert!(bakes[0].0 > 1 && (bakes[1].0, bakes[2].0) == (bakes[0].0, 1), "{bakes:?}");
        assert_eq!(bakes[2].1.clone().unwrap(), samples::device("h100,group=32"));
    }

    #[test]
    fn a_users_code_gets_one_more_try_and_leaves_no_trace() {
        let (builds, taken) = Driver::new(-11, |_, _| true).bake(LARGE[0], true);
        assert_eq!((builds, taken.unwrap_err().status), (2, Status::BUILD_PROGRAM_FAILURE));
        let driver = Driver::new(-11, |device, _| device.means.uses_ptx());
        for _ in 0..3 {
            let (builds, taken) = driver.bake(LARGE[0], true);
            assert_eq!((builds, taken.unwrap()), (2, samples::device("portable")));
        }
    }
}
