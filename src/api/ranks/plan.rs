//! One rank's share of a transform. Making it and running it are collective.

use super::engine::{Arrays, Engine};
use super::part::Part;
use super::schedule::{bytes_of, Schedule};
use super::team::{Activity, Collectives, Team};
use crate::api::element::{Element, ElementType};
use crate::error::{ensure, Result};
use crate::problem::{Direction, Plain, Role, Scalar};
use crate::runtime::cl::OwnQueue;
use crate::runtime::Options;
use crate::split::Store;

pub struct RankPlan {
    work: Work,
    collectives: Box<dyn Collectives>,
}

struct Work {
    plain: Plain,
    /// Forward and backward.
    schedules: [Schedule; 2],
    engine: Engine,
    options: Options,
}

impl RankPlan {
    /// A rank whose `part` fails still takes part, and all get its error.
    pub fn new(collectives: Box<dyn Collectives>, part: impl FnOnce() -> Result<Part>) -> Result<Self> {
        let work = Team::call(&*collectives, Activity::Planning, |team| {
            let part = part()?;
            let boxes = part.gather_boxes(team)?;
            let schedule = |direction| Schedule::new(team, &part, direction, &boxes);
            let schedules = [schedule(Direction::Forward)?, schedule(Direction::Backward)?];
            let (rank, options) = (team.rank(), part.settings.options);
            let engine = Engine::new(part.place.queue(team.local_rank()?)?, &schedules, rank, &options)?;
            Ok(Work { plain: part.transform.plain()?, schedules, engine, options })
        })?;
        Ok(Self { work, collectives })
    }

    /// Returns when the result is complete. A rank whose `arrays` are an error still takes part, and all get it.
    ///
    /// A queue of another context or device moves this rank's kernels and buffers there.
    pub fn run(&mut self, direction: Direction, arrays: Result<Arrays>) -> Result<()> {
        let arrays = arrays.and_then(|arrays| self.check_sizes(direction, &arrays).map(|()| arrays));
        let Work { schedules, engine, options, .. } = &mut self.work;
        let is_forward = direction == Direction::Forward;
        Team::call(
            &*self.collectives,
            if is_forward { Activity::Forward } else { Activity::Backward },
            |team| {
                let arrays = arrays?;
                match arrays {
                    Arrays::Device { queue, .. } if !engine.serves(queue) => {
                        *engine = Engine::new(OwnQueue::beside(queue)?, schedules, team.rank(), options)?;
                    }
                    _ => {}
                }
                engine.run(team, &schedules[usize::from(!is_forward)], direction, arrays)
            },
        )
    }

    /// Whether memory that plays these `roles` in this direction may hold `T`.
    pub fn check_element<T: Element>(&self, direction: Direction, roles: &[Role]) -> Result<()> {
        let check = |&role: &Role| {
            let side =
                if direction == Direction::Forward { role } else { role.pick(Role::Output, Role::Input) };
            let Plain { precision, domain, .. } = self.work.plain;
            let wanted = ElementType { scalar: Scalar::native(precision), is_complex: !domain.is_real(side) };
            T::TYPE.check(wanted, role.pick("the input", "the output"))
        };
        roles.iter().map(check).reduce(Result::or).unwrap_or(Ok(()))
    }

    /// The size of this rank's box, on a side of the transform in that direction.
    pub fn bytes(&self, direction: Direction, role: Role) -> u64 {
        self.schedule(direction).split.bytes(self.collectives.rank(), role.pick(Store::Input, Store::Output))
    }

    /// Of this rank's box, on a side of the forward transform.
    pub fn elements(&self, role: Role) -> u64 {
        let plain = &self.work.plain;
        self.bytes(Direction::Forward, role) / plain.element_bytes(plain.domain.is_real(role))
    }

    /// How many the forward transform takes.
    pub fn exchanges(&self) -> usize {
        self.schedule(Direction::Forward).split.exchanges()
    }

    /// For people.
    pub fn describe(&self) -> String {
        let direction = |direction, name: &str| {
            let schedule = self.schedule(direction);
            let sent: u64 = schedule.chunks().map(|chunk| bytes_of(&chunk.sent)).sum();
            format!("{name}, {}; this rank sends {sent} bytes\n", schedule.split)
        };
        let way =
            if self.work.engine.is_mapped() { "use the device's memory" } else { "go through pinned memory" };
        direction(Direction::Forward, "forward")
            + &direction(Direction::Backward, "backward")
            + "messages "
            + way
            + "\n"
    }

    fn schedule(&self, direction: Direction) -> &Schedule {
        &self.work.schedules[usize::from(direction == Direction::Backward)]
    }

    fn check_sizes(&self, direction: Direction, arrays: &Arrays) -> Result<()> {
        let [input, output] = Role::BOTH.map(|role| self.bytes(direction, role));
        let check = |name: &str, given: &[u8], wanted: u64| {
            let given = given.len() as u64;
            ensure!(
                given == wanted,
                INVALID_BUFFER_SIZE,
                "{name} has {given} bytes, but its box takes {wanted}"
            );
            Ok(())
        };
        match arrays {
            Arrays::Host(from, to) => check("the input", from, input).and(check("the output", to, output)),
            Arrays::HostInPlace(data) => {
                ensure!(
                    self.work.plain.in_place,
                    INVALID_MEM_OBJECT,
                    "the input is the output, but the plan is not in place"
                );
                check("the data", data, input.max(output))
            }
            Arrays::Device { .. } => Ok(()),
        }
    }
}
