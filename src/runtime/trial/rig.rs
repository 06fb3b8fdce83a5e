//! Private buffers and a private queue for the executables of one problem.

use std::time::{Duration, Instant};

use super::array::{Array, Pattern};
use super::digest::Digest;
use super::scalars::Coding;
use crate::error::{ensure, Result};
use crate::problem::buffers::Attached;
use crate::problem::{
    round_trip_gain, Aliasing, Direction, Layout, Measure, Problem, Role, Scalar, Sides, Slot, Usage,
};
use crate::runtime::attachment::Attachment;
use crate::runtime::cl::{host_size, Buffer, Handle, OwnQueue, Wait};
use crate::runtime::executable::{Bindings, Executable};
use crate::runtime::request::{Request, Wanted};
use crate::runtime::site::Site;
use crate::schedule::ALARM_WORD;

/// Beyond the data, to catch a kernel that writes past its end. It is a multiple of every element's size.
const GUARD_BYTES: u64 = 16 << 10;
/// The host reads a result in parts of so many scalars.
const WINDOW_SCALARS: u64 = 1 << 19;
/// Results are scaled to this part of random data's amplitude, so that few integers saturate.
const OUTPUT_PART: f64 = 3.0;
/// Decibels aim so far above their floor, which counts up to a level whose power every precision holds.
const ABOVE_FLOOR: f64 = 30.0;
const HIGHEST_FLOOR: f64 = 200.0;
/// A round of timing is long against the host's wait for its end, but has at most so many transforms.
const ROUND: Duration = Duration::from_millis(2);
const MOST_CALLS: u32 = 256;
const ROUNDS: usize = 3;

struct Plane {
    buffer: Buffer,
    bytes: u64,
    pattern: Pattern,
}

pub struct Rig {
    pub(super) problem: Problem,
    pub(super) direction: Direction,
    pub(super) scale: f64,
    pub(super) arrays: Sides<Array>,
    /// The input's, then the output's unless it is in place.
    planes: Vec<Plane>,
    first_output: usize,
    pub(super) spectra: Pattern,
    attached: Attached<Attachment>,
    scratch: Option<(Buffer, u64)>,
    queue: OwnQueue,
    site: Site,
}

/// An executable's arguments, with the counters among them.
struct Bound {
    bindings: Bindings,
    counters: Option<Buffer>,
}

impl Rig {
    /// The executables may be made for a larger batch than `problem` has.
    pub fn new(site: &Site, problem: &Problem, usage: Usage) -> Result<Self> {
        ensure!(problem.runs_only_own_code(), NOT_IMPLEMENTED, "a user's code is never run on private data");
        let (context, is_in_place) = (&site.shared.context, usage.aliasing == Aliasing::InPlace);
        let mut arrays = Sides(Role::BOTH.map(|role| Array::new(problem, role)));
        if is_in_place {
            let start = arrays.0.iter().map(|own| own.origin * own.element_bytes).max().unwrap_or(0);
            arrays.0.iter_mut().for_each(|own| own.origin = start.next_multiple_of(16) / own.element_bytes);
        }
        let mut planes = vec![];
        for role in Role::BOTH {
            let shared = Role::BOTH.into_iter().filter(|&other| other == role || is_in_place);
            let data = shared.map(|other| arrays[other].bytes()).max().unwrap_or(0).next_multiple_of(16);
            let bytes = (data + GUARD_BYTES).min(site.device.max_allocation.max(data));
            let given = if is_in_place { planes.len() } else { 0 };
            for _ in given..problem.side(role).planes() {
                let pattern = Pattern::new(problem.side(role).scalar, bytes, planes.len() as u64);
                planes.push(Plane { buffer: Buffer::uninitialised(context, bytes)?, bytes, pattern });
            }
        }
        // A kernel for both directions has more to do going backward.
        let is_forward = problem.is_directional() && !usage.backward;
        let spectra_bytes = problem.spans().spectra_bytes;
        let mut rig = Self {
            problem: problem.clone(),
            direction: problem.only_direction().unwrap_or(if is_forward {
                Direction::Forward
            } else {
                Direction::Backward
            }),
            scale: 1.0,
            first_output: if is_in_place { 0 } else { problem.input.planes() },
            arrays,
            planes,
            spectra: Pattern::new(Scalar::native(problem.precision), spectra_bytes, u64::MAX),
            attached: Attached::default(),
            scratch: None,
            queue: OwnQueue::in_order(context, site.target.device)?,
            site: site.clone(),
        };
        rig.scale = rig.aim() / rig.gain();
        rig.attached = rig.attachments()?;
        rig.attached.check(problem)?;
        Ok(rig)
    }

    fn attachments(&self) -> Result<Attached<Attachment>> {
        let context = &self.site.shared.context;
        let random = |pattern: &Pattern, bytes: u64| {
            let buffer = Buffer::uninitialised(context, bytes)?;
            self.fill(&buffer, 0, bytes, pattern)?;
            Attachment::retain(buffer.handle(), context, "private data")
        };
        let spectra_bytes = self.problem.spans().spectra_bytes;
        let spectra = (spectra_bytes > 0).then(|| random(&self.spectra, spectra_bytes)).transpose()?;
        let slots = self.problem.slots().map(|(slot, bytes)| {
            let pattern = Pattern::new(Scalar::native(self.problem.precision), bytes, bytes);
            Ok((slot, random(&pattern, bytes)?))
        });
        Ok(Attached { spectra, slots: slots.collect::<Result<_>>()?, ..Attached::default() })
    }

    fn typical(&self) -> f64 {
        self.arrays[Role::Output].coding.amplitude() / OUTPUT_PART
    }

    /// The amplitude before a measure or a sum, such that few results saturate or lie on a floor.
    fn aim(&self) -> f64 {
        let terms = self.problem.sum.map_or(1, |sum| match sum.hop {
            0 => sum.frames,
            hop => sum.frames.min(self.problem.axes[sum.axis].length.div_ceil(hop)),
        }) as f64;
        match self.problem.measure {
            None => self.typical() / terms.sqrt(),
            Some(Measure::Magnitude) => self.typical() / terms,
            Some(Measure::Power) => (self.typical() / terms).sqrt(),
            Some(Measure::Decibels { floor }) => {
                10f64.powf((floor.clamp(0.0, HIGHEST_FLOOR) + ABOVE_FLOOR) / 20.0) / terms.sqrt()
            }
        }
    }

    /// About the amplitude of an unscaled result.
    fn gain(&self) -> f64 {
        match self.problem.works_in_spectrum() {
            true if self.problem.has_cross_power() => self.period().sqrt(),
            true => self.typical_bin() * self.period().sqrt(),
            false => self.typical_bin(),
        }
    }

    fn period(&self) -> f64 {
        self.problem.axes.iter().map(|axis| round_trip_gain(&[axis.length], &[axis.kind])).product()
    }

    /// About the amplitude of an unscaled transform of the input.
    fn typical_bin(&self) -> f64 {
        let filled =
            self.problem.axes.iter().map(|axis| axis.input.window.stored() as f64 / axis.length as f64);
        self.arrays[Role::Input].coding.amplitude() * (self.period() * filled.product::<f64>()).sqrt()
    }

    /// Their buffer and its size, if the problem has any.
    fn energies(&self) -> Result<Option<(Buffer, u64)>> {
        let Some(own) = self.attached.slots.get(&Slot::Energies) else { return Ok(None) };
        Ok(Some((
            Buffer::retain(Attachment::handle_of(Some(own)))?,
            self.problem.slot_bytes(Slot::Energies)?,
        )))
    }

    fn read_energies(&self) -> Result<Option<Box<Digest>>> {
        let Some((buffer, size)) = self.energies()? else { return Ok(None) };
        let coding = Coding::of(Scalar::native(self.problem.precision));
        let (mut bytes, mut numbers) = (vec![0; host_size(size)?], vec![]);
        self.queue.read_at(&buffer, 0, &mut bytes)?;
        (coding.decode)(&bytes, &mut numbers);
        // Under random weights the terms cancel, so an energy is as uncertain as the root of their number.
        let mut digest = Digest::new(1, numbers.len() as u64, coding, self.typical_bin() * self.gain());
        digest.add(0, 0, &numbers);
        Ok(Some(digest.into()))
    }

    pub(super) fn input_pattern(&self, plane: usize) -> &Pattern {
        &self.planes[plane].pattern
    }

    pub(super) fn empty_digest(&self) -> Digest {
        let array = &self.arrays[Role::Output];
        let scalars = (array.origin + array.reach) * array.parts;
        let mut digest = Digest::new(self.problem.output.planes(), scalars, array.coding, self.typical());
        digest.slack = self.rounding_of_mean();
        digest
    }

    /// The mean of unsigned data gives a huge zero bin. Its rounding reaches other bins, even if a window drops it.
    fn rounding_of_mean(&self) -> f64 {
        let ([low, high], problem) = (self.arrays[Role::Input].coding.range, &self.problem);
        let zero_bin = (low + high).abs() / 2.0 * self.period() * self.scale;
        let transforms =
            problem.points_of_one() / problem.axes.iter().map(|axis| axis.length).product::<u64>();
        let epsilon = Coding::of(Scalar::native(problem.precision)).relative_step;
        4.0 * epsilon * zero_bin * ((transforms * problem.batch.count) as f64).sqrt()
    }

    /// The offsets, in elements, at which kernels take different paths: real data is moved in pairs where it can be.
    pub fn shifts(&self) -> &'static [u64] {
        let Problem { input, output, .. } = &self.problem;
        let has_room = self.planes.iter().all(|plane| plane.bytes < self.site.device.max_allocation);
        let may_shift =
            has_room && (self.first_output > 0 || input.element_bytes() == output.element_bytes());
        &[0, 1][..1 + usize::from(may_shift && [input.layout, output.layout].contains(&Layout::Real))]
    }

    /// Runs once on fresh data, which starts `shift` elements into each buffer.
    pub fn result(&mut self, executable: &mut Executable, shift: u64) -> Result<Digest> {
        self.with(executable, shift, |rig, executable, bound| {
            rig.enqueue(executable, bound)?;
            let mut digest = rig.empty_digest();
            for plane in 0..rig.problem.output.planes() {
                rig.read_plane(plane, shift, &mut digest)?;
            }
            digest.energies = rig.read_energies()?;
            digest.fault = rig.alarm(bound)?.or(digest.fault);
            Ok(digest)
        })
    }

    /// The time of one transform among many back to back, by the host's clock. Others can only delay a round, so the
    /// fastest counts.
    pub fn time(&mut self, executable: &mut Executable) -> Result<Duration> {
        self.with(executable, 0, |rig, executable, bound| {
            let mut round = |calls: u32| -> Result<Duration> {
                let start = Instant::now();
                (0..calls).try_for_each(|_| rig.enqueue(executable, bound))?;
                rig.queue.finish().map(|()| start.elapsed() / calls)
            };
            // The driver may compile or allocate at the first launch.
            round(1)?;
            let calls = (ROUND.div_duration_f64(round(1)?).ceil() as u32).clamp(1, MOST_CALLS);
            let fastest =
                (0..ROUNDS).try_fold(Duration::MAX, |least, _| round(calls).map(|own| own.min(least)))?;
            ensure!(rig.alarm(bound)?.is_none(), WRONG_RESULT, "a wait between its passes ran out");
            Ok(fastest)
        })
    }

    /// Gives the executable this batch and fresh buffers for the length of `action`.
    fn with<T>(
        &mut self,
        executable: &mut Executable,
        shift: u64,
        action: impl FnOnce(&Self, &mut Executable, &Bound) -> Result<T>,
    ) -> Result<T> {
        let own_batch = executable.batch;
        executable.set_batch(self.problem.batch.count);
        let outcome = self.bind(executable, shift).and_then(|bound| action(self, executable, &bound));
        executable.set_batch(own_batch);
        outcome
    }

    fn bind(&mut self, executable: &Executable, shift: u64) -> Result<Bound> {
        let &Executable { scratch_bytes, counter_bytes, .. } = executable;
        let has_segments = executable.usage.has_segments() || executable.schedule.scratch_segments > 1;
        ensure!(!has_segments, NOT_IMPLEMENTED, "its data or its scratch lies in several buffers");
        let context = &self.site.shared.context;
        if scratch_bytes > self.scratch.as_ref().map_or(0, |scratch| scratch.1) {
            self.scratch = None;
            self.scratch = Some((Buffer::uninitialised(context, scratch_bytes)?, scratch_bytes));
        }
        // What an earlier run left there would hide a pass that reads too early.
        if let Some((scratch, _)) = &self.scratch {
            self.fill(scratch, 0, scratch_bytes, self.input_pattern(0))?;
        }
        if let Some((energies, bytes)) = self.energies()? {
            self.fill(&energies, 0, bytes, self.input_pattern(0))?;
        }
        for (number, Plane { buffer, bytes, pattern }) in self.planes.iter().enumerate() {
            let role = if number < self.problem.input.planes() { Role::Input } else { Role::Output };
            self.fill(buffer, shift * self.arrays[role].element_bytes, *bytes, pattern)?;
        }
        let buffers = Role::BOTH.map(|role| {
            let planes = &self.planes[role.pick(0, self.first_output)..][..self.problem.side(role).planes()];
            [0, 1].map(|plane| planes.get(plane).map_or(Handle::NULL, |plane| plane.buffer.handle()))
        });
        let request = Request {
            direction: self.direction,
            buffers: Sides(buffers),
            further: Sides::default(),
            offsets: Sides(self.arrays.0.each_ref().map(|array| array.origin + shift)),
            temporary: None,
            wait_list: &[],
            wanted: Wanted::Nothing,
        };
        let counters = (counter_bytes > 0).then(|| Buffer::zeroed(context, counter_bytes)).transpose()?;
        let mut bindings = Bindings::new(&self.problem, &self.attached, &request, self.scale);
        bindings.scratch = self.scratch.as_ref().map_or(Handle::NULL, |scratch| scratch.0.handle());
        bindings.counters = counters.as_ref().map_or(Handle::NULL, Buffer::handle);
        Ok(Bound { bindings, counters })
    }

    /// The device repeats the pattern itself.
    fn fill(&self, buffer: &Buffer, start: u64, end: u64, pattern: &Pattern) -> Result<()> {
        let mut done = (pattern.bytes.len() as u64).min(end - start);
        if done > 0 {
            self.queue.write_at(buffer, start, &pattern.bytes[..done as usize])?;
        }
        while start + done < end {
            self.queue.copy(buffer, start, start + done, done.min(end - start - done))?;
            done *= 2;
        }
        Ok(())
    }

    fn enqueue(&self, executable: &mut Executable, bound: &Bound) -> Result<()> {
        let (queue, wait) = (self.queue.borrowed(), Wait { after: &[], wants_event: false });
        (0..executable.launches.len())
            .try_for_each(|index| executable.submit(index, queue, &bound.bindings, wait).map(drop))
    }

    fn alarm(&self, bound: &Bound) -> Result<Option<&'static str>> {
        let mut word = [0; 4];
        if let Some(counters) = &bound.counters {
            self.queue.read_at(counters, 4 * ALARM_WORD as u64, &mut word)?;
        }
        Ok((word != [0; 4]).then_some("a wait between its passes ran out"))
    }

    fn read_plane(&self, number: usize, shift: u64, digest: &mut Digest) -> Result<()> {
        let (plane, array) = (&self.planes[self.first_output + number], &self.arrays[Role::Output]);
        let start = shift * array.element_bytes;
        let mut reader = Reader { rig: self, plane, start, first: 0, bytes: vec![], numbers: vec![] };
        // In place, the gaps between the output's elements may be the input's.
        let has_gaps = self.first_output > 0 && array.is_nested();
        let (mut previous_end, mut has_strayed) = (0, false);
        array.for_each_run(|address, length| {
            let (first, end) = (address * array.parts, (address + length) * array.parts);
            if has_gaps {
                reader.visit(previous_end, first.min(previous_end + GUARD_BYTES), |at, numbers| {
                    has_strayed |=
                        (at..).zip(numbers).any(|(index, &number)| number != plane.pattern.at(index));
                })?;
            }
            previous_end = end;
            reader.visit(first, end, |at, numbers| digest.add(number, at, numbers))
        })?;
        let sides = &self.arrays.0[usize::from(self.first_output > 0)..];
        let data_end = sides.iter().map(Array::bytes).max().unwrap_or(0);
        let mut guard = vec![0; (plane.bytes - start - data_end) as usize];
        if !guard.is_empty() {
            self.queue.read_at(&plane.buffer, start + data_end, &mut guard)?;
        }
        let pattern = &plane.pattern.bytes;
        has_strayed |=
            (data_end..).zip(guard).any(|(at, byte)| byte != pattern[(at % pattern.len() as u64) as usize]);
        if has_strayed {
            digest.fault = Some("it writes outside its output");
        }
        Ok(())
    }
}

/// A window on one plane of the output. Places count scalars from the start of the data.
struct Reader<'a> {
    rig: &'a Rig,
    plane: &'a Plane,
    /// Of the data, in bytes.
    start: u64,
    first: u64,
    bytes: Vec<u8>,
    numbers: Vec<f64>,
}

impl Reader<'_> {
    fn visit(&mut self, mut at: u64, end: u64, mut visit: impl FnMut(u64, &[f64])) -> Result<()> {
        let coding = self.rig.arrays[Role::Output].coding;
        while at < end {
            if !(self.first..self.first + self.numbers.len() as u64).contains(&at) {
                let from = self.start + at * coding.bytes;
                self.bytes.resize((self.plane.bytes - from).min(WINDOW_SCALARS * coding.bytes) as usize, 0);
                self.rig.queue.read_at(&self.plane.buffer, from, &mut self.bytes)?;
                self.numbers.clear();
                (coding.decode)(&self.bytes, &mut self.numbers);
                self.first = at;
            }
            let rest = &self.numbers[(at - self.first) as usize..];
            let count = (end - at).min(rest.len() as u64);
            visit(at, &rest[..count as usize]);
            at += count;
        }
        Ok(())
    }
}
