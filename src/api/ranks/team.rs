//! How the ranks of one call stay in step, and fail together.
//!
//! Before each collective, and at the end of the call, all ranks *meet*: each says what it is doing, or that it has
//! failed. So whatever goes wrong on one rank, the next thing that the others wait for is a meeting. That rank comes
//! to it with its error, and all leave the call from there.

use std::cell::Cell;
use std::panic::{catch_unwind, AssertUnwindSafe};

use super::runs::Runs;
use crate::error::{ensure, failure, Error, Result, Status};

/// A compiler's log can be long, and every rank receives every rank's.
const LONGEST_CAUSE: usize = 4000;

/// What a transport does for all ranks at once. One that fails must end the job, since it cannot tell the others.
pub trait Collectives: Send + Sync {
    fn rank(&self) -> usize;

    fn size(&self) -> usize;

    /// The same for the ranks of one machine.
    fn machine(&self) -> Vec<u8>;

    /// False once the transport has been shut down. Nothing else is then called.
    fn is_running(&self) -> bool;

    /// `all` gets each rank's bytes in turn. All ranks give the same number, and never none.
    fn gather(&self, own: &[u8], all: &mut [u8]);

    /// An all-to-all. The runs lie within the slices, neither of which is empty.
    fn exchange(&self, source: &[u8], sent: &Runs, target: &mut [u8], received: &Runs);
}

/// An error that an interface has found in a rank's arguments, for the other ranks to learn of.
pub fn refusal(status: i32, cause: impl Into<String>) -> Error {
    Error::new(Status(status), cause)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Planning,
    Forward,
    Backward,
    Failed,
}

/// The ranks, for the length of one call.
pub struct Team<'a> {
    collectives: &'a dyn Collectives,
    activity: Activity,
    /// A meeting has failed, so all ranks are leaving.
    is_over: Cell<bool>,
}

impl<'a> Team<'a> {
    /// Succeeds on every rank, or gives every rank the same error.
    pub fn call<T>(
        collectives: &'a dyn Collectives,
        activity: Activity,
        body: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        ensure!(collectives.is_running(), INVALID_OPERATION, "MPI has been finalised");
        let team = Self { collectives, activity, is_over: Cell::new(false) };
        let outcome = catch_unwind(AssertUnwindSafe(|| body(&team)))
            .unwrap_or_else(|panic| Err(Error::of_panic(&*panic)));
        match &outcome {
            _ if team.is_over.get() => {}
            Ok(_) => team.agree()?,
            Err(Error { status, message, .. }) => {
                let cause = message.bytes().take(LONGEST_CAUSE);
                team.meet(
                    Activity::Failed,
                    &status.0.to_le_bytes().into_iter().chain(cause).collect::<Vec<_>>(),
                )?;
            }
        }
        outcome
    }

    pub fn rank(&self) -> usize {
        self.collectives.rank()
    }

    /// This rank's number among those of its machine.
    pub fn local_rank(&self) -> Result<usize> {
        let own = self.collectives.machine();
        Ok(self.gather(&own)?.iter().take(self.rank()).filter(|&other| *other == own).count())
    }

    /// Fails if any rank has.
    pub fn agree(&self) -> Result<()> {
        self.gather(&[]).map(drop)
    }

    /// Each rank's bytes, of any length. There is no list if all are empty.
    pub fn gather(&self, own: &[u8]) -> Result<Vec<Vec<u8>>> {
        self.meet(self.activity, own)
    }

    pub fn exchange(&self, source: &[u8], sent: &Runs, target: &mut [u8], received: &Runs) -> Result<()> {
        let are_within = sent.lie_within(source.len()) && received.lie_within(target.len());
        ensure!(are_within, BUGCHECK, "a message reaches beyond its buffer");
        self.agree()?;
        // An empty slice's address may be the one that stands for MPI_IN_PLACE.
        let mut spare = [0];
        let (source, target) = (
            if source.is_empty() { &[0] } else { source },
            if target.is_empty() { &mut spare } else { target },
        );
        self.collectives.exchange(source, sent, target, received);
        Ok(())
    }

    fn meet(&self, activity: Activity, own: &[u8]) -> Result<Vec<Vec<u8>>> {
        let [low, high] = u16::try_from(own.len()).expect("ranks tell each other little").to_le_bytes();
        let mut heads = vec![[0; 3]; self.collectives.size()];
        self.collectives.gather(&[activity as u8, low, high], heads.as_flattened_mut());
        let length = |head: &[u8; 3]| usize::from(u16::from_le_bytes([head[1], head[2]]));
        let (longest, mut texts) = (heads.iter().map(length).max().unwrap_or(0), vec![]);
        if longest > 0 {
            let (mut padded, mut all) = (own.to_vec(), vec![0; longest * heads.len()]);
            padded.resize(longest, 0);
            self.collectives.gather(&padded, &mut all);
            texts.extend(all.chunks(longest).zip(&heads).map(|(text, head)| text[..length(head)].to_vec()));
        }
        let activities: Vec<u8> = heads.iter().map(|head| head[0]).collect();
        let Some(error) = disagreement(&activities, &texts) else { return Ok(texts) };
        self.is_over.set(true);
        Err(error)
    }
}

/// The error of the first rank that has one. It names that rank, unless all have the same.
fn disagreement(activities: &[u8], texts: &[Vec<u8>]) -> Option<Error> {
    let other = activities.iter().position(|&own| own != activities[0]);
    let Some(rank) = activities.iter().position(|&own| own == Activity::Failed as u8) else {
        let way =
            |rank: usize| if activities[rank] == Activity::Forward as u8 { "forward" } else { "backward" };
        return other.map(|rank| {
            failure!(INVALID_OPERATION, "rank 0 transforms {}, but rank {rank} {}", way(0), way(rank))
        });
    };
    let (status, cause) = texts[rank].split_first_chunk().expect("a failure starts with its status");
    let error = refusal(i32::from_le_bytes(*status), String::from_utf8_lossy(cause));
    let is_everyones = other.is_none() && texts.iter().all(|text| *text == texts[rank]);
    Some(if is_everyones { error } else { error.about(&format!("rank {rank}")) })
}
