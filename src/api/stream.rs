//! Takes slices through the devices in chunks. Each slot uploads a chunk, has it transformed and downloads it, and then
//! takes the next. So the three overlap, and a faster device does more.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::Mutex;

use memmap2::MmapMut;

use super::job::{Data, Job};
use super::plan::{Carrier, Plan, Station, Way};
use super::way::has_attachments;
use crate::error::{failure, Result};
use crate::log::LogLevel;
use crate::math::threads::Threads;
use crate::plan::algorithm::table::{Constants, Roots, Table};
use crate::platform::prefer_large_pages;
use crate::problem::{Direction, Precision, Role, Sides, Slot, Transform};
use crate::runtime::cl::{host_size, Buffer, Handle, HostArray, OwnQueue};
use crate::runtime::polling::together;
use crate::runtime::{lock, Copiers, Leader, Site, Staging, Topic, Verdict, Wanted};
use crate::split::{Chunk, Store, Turn};

/// The numbers that `turn.cl` reads.
type Place = [u64; 6];

/// The slots that one thread leads.
type Team<'a> = (&'a Station, &'a [Staging]);

impl Plan {
    /// Whether a plan for slices takes them in chunks, whose kernels are then built.
    pub(super) fn build_stream(&self) -> Result<bool> {
        let direction = self.runtime().problem.only_direction().unwrap_or(Direction::Forward);
        let mut carrier = lock(&self.carrier);
        Ok(carrier.is_for_slices
            && self.prepare_stream(&mut carrier, direction, self.transform().is_in_place())?)
    }

    /// Whether such a call takes its slices in chunks. The carrier then has the stream for it.
    pub(super) fn prepare_stream(
        &self,
        carrier: &mut Carrier,
        direction: Direction,
        is_in_place: bool,
    ) -> Result<bool> {
        let sites = || {
            let plan = self.runtime();
            let others = carrier.others.iter().filter(|_| !has_attachments(&plan.problem));
            std::iter::once(&plan.site).chain(others).cloned().collect::<Vec<Site>>()
        };
        let way = match carrier.ways.get(&(direction, is_in_place)) {
            Some(way) => way.clone(),
            None => self.way(&sites(), direction, is_in_place)?,
        };
        carrier.ways.insert((direction, is_in_place), way.clone());
        carrier.stream.take_if(|kept| Some(&kept.0) != way.as_ref());
        if let Some(way) = way.filter(|_| carrier.stream.is_none()) {
            carrier.staging = None;
            let sites = sites();
            sites[0].log(LogLevel::Summary, || way.0.to_string());
            let stations = sites.iter().zip(&way.1).map(|(site, &slots)| Station::new(site, &way, slots));
            carrier.stream = Some((way.clone(), stations.collect::<Result<_>>()?));
        }
        Ok(carrier.stream.is_some())
    }

    pub(super) fn stream(
        &self,
        carrier: &mut Carrier,
        direction: Direction,
        arrays: Sides<HostArray>,
    ) -> Result<()> {
        let Some((way, stations)) = &carrier.stream else {
            return Err(failure!(BUGCHECK, "a stream is missing"));
        };
        if has_attachments(&self.runtime().problem) {
            let mut attached = self.runtime().attached().clone();
            attached.spectra.take_if(|_| self.taps.is_some());
            let mut plans = lock(&stations[0].plans);
            plans.iter_mut().try_for_each(|plan| plan.attach_all(attached.clone()))?;
        }
        let mut work = way
            .0
            .work_bytes
            .iter()
            .filter(|&&bytes| bytes > 0)
            .map(|&bytes| work_array(bytes))
            .collect::<Result<Vec<_>>>()?;
        let work: Vec<HostArray> = work.iter_mut().map(|own| HostArray::of_mut(own)).collect();
        let teams = teams(stations);
        for (sweep, (stores, chunks)) in way.0.list().enumerate() {
            let arrays = Sides(stores.0.map(|store| match store {
                Store::Input => arrays[Role::Input],
                Store::Output => arrays[Role::Output],
                Store::Work(number) => work[number],
            }));
            let (next, busy) = (AtomicU64::new(0), chunks.min(teams.len() as u64) as usize);
            let serve = async |station: &Station, slot: &Staging, leader: &Leader| {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for number in numbers.take_while(|&number| number < chunks) {
                    let (transform, chunk) = way.0.chunk(sweep, number);
                    let outcome = slot.carry(&chunk, arrays, leader, |_, buffers| {
                        station.compute(transform, &chunk, direction, buffers)
                    });
                    outcome.await.inspect_err(|_| next.store(chunks, Ordering::Relaxed))?;
                }
                Ok(())
            };
            let lead = |&(station, slots): &Team, copiers: Copiers| {
                let leader = Leader::new(copiers, slots[0].is_on_cpu(), slots.len());
                leader.run(together(slots.iter().map(|slot| serve(station, slot, &leader))))
            };
            // A GPU needs more copies than a CPU.
            let neediest = &teams.iter().find(|team| !team.1[0].is_on_cpu()).unwrap_or(&teams[0]).1[0];
            neediest.with_copiers(&way.0.chunk(sweep, 0).1, chunks, busy, |copiers| {
                Threads(busy).try_for_each(teams[..busy].iter(), |team| lead(team, copiers))
            })?;
        }
        Ok(())
    }

    /// Returns when the output is complete. The segments start at each side's lowest element, which with negative
    /// strides is not its first.
    pub(super) fn compute(
        &self,
        queue: &OwnQueue,
        direction: Direction,
        buffers: Sides<&[Handle]>,
    ) -> Result<()> {
        let behind = self.runtime().problem.spans().behind;
        let data = |role: Role| Data::of_segments(buffers[role]).offset(behind[role] as usize);
        self.runtime().watch_next();
        self.submit(
            queue.handle(),
            &Job::new(direction, data(Role::Input), data(Role::Output)),
            Wanted::Nothing,
        )?;
        queue.finish()?;
        self.runtime().check_alarm()
    }

    /// `None` unless it is a plan for slices that takes them in chunks.
    pub(super) fn describe_stream(&self, topic: Topic) -> Option<Result<String>> {
        let carrier = lock(&self.carrier);
        let (way, stations) = carrier.stream.as_ref().filter(|_| carrier.is_for_slices)?;
        let head = match topic {
            Topic::Passes => format!("{}chunks at once on each device: {:?}\n", way.0, way.1),
            _ => String::new(),
        };
        let plans = lock(&stations[0].plans);
        let shown = if topic == Topic::Device { &plans[..1] } else { &plans[..] };
        Some(shown.iter().try_fold(head, |mut text, plan| {
            if topic == Topic::Passes {
                text += &format!("\na chunk of {}:\n", plan.transform());
            }
            Ok(text + plan.describe(topic)?.trim_end() + "\n")
        }))
    }

    /// As `describe_stream`.
    pub(super) fn verdict_of_stream(&self) -> Option<Result<Verdict>> {
        let carrier = lock(&self.carrier);
        let (_, stations) = carrier.stream.as_ref().filter(|_| carrier.is_for_slices)?;
        let verdicts = stations
            .iter()
            .flat_map(|station| Vec::from_iter(lock(&station.plans).iter().map(Plan::verdict)));
        verdicts.min_by_key(|verdict| verdict.as_ref().ok().map(|&verdict| verdict as u8))
    }

    fn set_turn(&mut self, turn: Turn, direction: Direction, station: &Station) -> Result<()> {
        let Turn { length, columns, first, inner, unfolds } = turn;
        let (site, bits, place) = (self.runtime().site.clone(), length.ilog2() / 2, &station.place);
        let numbers: Place =
            [first, inner, columns, length, bits.into(), u64::from(direction == Direction::Backward)];
        station.queue.write_at(place, 0, bytemuck::cast_slice(&numbers))?;
        self.attach(Slot::FunctionBuffer(Role::Output, 0), place.handle())?;
        if unfolds {
            self.attach(Slot::FunctionBuffer(Role::Input, 0), place.handle())?;
        }
        for (number, stride, columns) in [(1, 1 << bits, length.div_ceil(1 << bits)), (2, 1, 1 << bits)] {
            let roots =
                Roots { order: length, rows: vec![1], first: 0, stride, columns, less_one: number == 2 };
            let table = Table { constants: Constants::Roots(roots), precision: self.transform().precision };
            let buffers = site.shared.table(&table, u64::MAX)?;
            self.attach(Slot::FunctionBuffer(Role::Output, number), buffers[0].handle())?;
        }
        Ok(())
    }
}

impl Station {
    fn new(site: &Site, way: &Way, slots: usize) -> Result<Self> {
        let mut plans: Vec<Plan> = vec![];
        for transform in way.0.shapes().map(|(transform, chunk)| with_turn(transform, &chunk)) {
            if plans.iter().all(|plan| *plan.transform() != transform) {
                plans.push(Plan::at(site, &transform)?);
            }
        }
        plans.iter().try_for_each(Plan::build)?;
        let bytes = way.0.chunk_bytes();
        let slot = |_| {
            let mut slot = Staging::new(site)?;
            Role::BOTH.into_iter().try_for_each(|role| slot.reserve(role, bytes[role], true)).map(|()| slot)
        };
        let queue = OwnQueue::in_order(&site.shared.context, site.target.device)?;
        let place = Buffer::uninitialised(&site.shared.context, size_of::<Place>() as u64)?;
        let slots = (0..slots).map(slot).collect::<Result<_>>()?;
        Ok(Self { plans: Mutex::new(plans), queue, place, slots })
    }

    fn compute(
        &self,
        transform: Transform,
        chunk: &Chunk,
        direction: Direction,
        buffers: Sides<&[Handle]>,
    ) -> Result<()> {
        let (transform, mut plans) = (with_turn(transform, chunk), lock(&self.plans));
        let plan = plans.iter_mut().find(|plan| *plan.transform() == transform);
        let plan = plan.ok_or_else(|| failure!(BUGCHECK, "a chunk has no plan"))?;
        chunk.turn.iter().try_for_each(|&turn| plan.set_turn(turn, direction, self))?;
        plan.compute(&self.queue, direction, buffers)
    }
}

/// A CPU's driver does the copies, so each of its slots has a thread. Every device's first team precedes any's second.
fn teams(stations: &[Station]) -> Vec<Team<'_>> {
    let mut ranked = vec![];
    for station in stations {
        let size = if station.slots[0].is_on_cpu() { 1 } else { station.slots.len() };
        ranked.extend(station.slots.chunks(size).map(|slots| (station, slots)).enumerate());
    }
    ranked.sort_by_key(|entry| entry.0);
    ranked.into_iter().map(|entry| entry.1).collect()
}

fn with_turn(transform: Transform, chunk: &Chunk) -> Transform {
    let Some(turn) = chunk.turn else { return transform };
    let real = if transform.precision == Precision::Double { "double" } else { "float" };
    let source = include_str!("../../cl_templates/turn.cl").replace("REAL", real);
    let transform = transform.with_own_function(Role::Output, "turn", source.clone(), 3);
    match turn.unfolds {
        true => transform.with_own_function(Role::Input, "unfold", source, 1),
        false => transform,
    }
}

fn work_array(bytes: u64) -> Result<MmapMut> {
    let mapped =
        host_size(bytes).ok().and_then(|bytes| MmapMut::map_anon(bytes).ok()).inspect(prefer_large_pages);
    mapped.ok_or_else(|| failure!(OUT_OF_HOST_MEMORY, "the host lacks the {bytes} bytes of a work array"))
}
