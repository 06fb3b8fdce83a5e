//! The device's time for a whole transform.

use std::time::Duration;

use opencl3::event::Event;

use crate::error::Result;
use crate::runtime::cl::nanoseconds_between;

/// The events of a job's first and last launch, from [`Plan::enqueue_timed`](crate::Plan::enqueue_timed).
#[derive(Debug)]
#[non_exhaustive]
pub struct Timing {
    /// That of the first launch.
    pub first: Event,
    /// That of the last launch, which may be the same one. The job is done when it is complete.
    pub last: Event,
}

impl Timing {
    /// Waits for the job, and gives the time from its first launch's start to its last one's end. It is an error
    /// unless the queue was made with `CL_QUEUE_PROFILING_ENABLE`.
    pub fn duration(&self) -> Result<Duration> {
        nanoseconds_between((&self.first).into(), (&self.last).into()).map(Duration::from_nanos)
    }
}
