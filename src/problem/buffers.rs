//! Checks the buffers of one enqueue against the problem, and finds how they overlap.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::checked::{Layout, Problem};
use super::collision::{self, Verdict};
use super::role::{Role, Sides};
use super::slot::Slot;
use super::span::{check_callback_reach, full_width_spectra_bytes, steps};
use super::terms::Scalar;
use super::usage::Aliasing;
use crate::error::{ensure, failure, Result};

/// One value for each buffer of each side.
pub type Planes<T> = Sides<[T; 2]>;

/// A buffer, or some bytes of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Region {
    /// Identifies the allocation: the parent of a sub-buffer, else the buffer itself.
    pub allocation: usize,
    pub origin: u64,
    pub bytes: u64,
    pub readable: bool,
    pub writable: bool,
    /// The low bits of its address, where the caller supplied the memory. A driver's own is aligned for any type.
    pub misalignment: u64,
}

impl Region {
    /// Enough for the largest pair.
    pub const ALIGNMENT: u64 = 16;

    pub fn holds_pairs_of(&self, scalar: Scalar) -> bool {
        self.misalignment.is_multiple_of(2 * scalar.bytes())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.allocation == other.allocation
            && self.origin.max(other.origin) < (self.origin + self.bytes).min(other.origin + other.bytes)
    }
}

/// The buffers that a plan holds on to.
#[derive(Clone, Debug)]
pub struct Attached<T> {
    pub user_data: Sides<Option<T>>,
    pub spectra: Option<T>,
    /// A filter's. The first job after they are given makes the spectra of them.
    pub taps: Option<T>,
    pub function_buffers: Vec<Option<T>>,
    pub slots: BTreeMap<Slot, T>,
}

impl<T> Default for Attached<T> {
    fn default() -> Self {
        Self {
            user_data: Sides([None, None]),
            spectra: None,
            taps: None,
            function_buffers: Vec::new(),
            slots: BTreeMap::new(),
        }
    }
}

impl AsRef<Region> for Region {
    fn as_ref(&self) -> &Region {
        self
    }
}

impl<T: AsRef<Region>> Attached<T> {
    /// What a transform reads when it may already have written.
    fn read_late(&self, problem: &Problem) -> impl Iterator<Item = (Region, &dyn Display)> {
        let bytes = problem.spans.spectra_bytes;
        let spectra = self
            .spectra
            .iter()
            .map(move |each| (Region { bytes, ..*each.as_ref() }, &"the spectra buffer" as _));
        let buffers = self.function_buffers.iter().flatten();
        let buffers = buffers.map(|each| (*each.as_ref(), &"a buffer of the spectrum function" as _));
        let taps = self.taps.iter().map(|each| (*each.as_ref(), &"the buffer of taps" as _));
        spectra.chain(buffers).chain(taps).chain(
            self.slots
                .iter()
                .filter(|entry| *entry.0 != Slot::Energies)
                .map(|(slot, each)| (*each.as_ref(), slot as _)),
        )
    }

    fn energies(&self, problem: &Problem) -> Option<Region> {
        let buffer = *self.slots.get(&Slot::Energies)?.as_ref();
        Some(Region { bytes: problem.slot_bytes(Slot::Energies).ok()?, ..buffer })
    }

    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        let single = self.user_data.0.iter().chain([&self.spectra, &self.taps]).chain(&self.function_buffers);
        single.flatten().chain(self.slots.values()).map(T::as_ref)
    }

    /// Lets go of those that the problem has no use for.
    pub fn keep_used(&mut self, problem: &Problem) {
        for role in Role::BOTH {
            self.user_data[role].take_if(|_| problem.side(role).callback.is_none());
        }
        self.spectra.take_if(|_| problem.convolution.is_none());
        self.function_buffers.truncate(problem.function.as_ref().map_or(0, |function| function.buffers));
        self.slots.retain(|slot, _| problem.slots().any(|used| used.0 == *slot));
    }

    pub fn check(&self, problem: &Problem) -> Result<()> {
        if problem.convolution.is_some() && self.taps.is_none() {
            let missing = || failure!(INVALID_OPERATION, "the convolution has been given no spectra");
            check_spectra(problem, self.spectra.as_ref().ok_or_else(missing)?.as_ref())?;
        }
        for number in 0..problem.function.as_ref().map_or(0, |function| function.buffers) {
            let is_given = self.function_buffers.get(number).is_some_and(Option::is_some);
            ensure!(is_given, INVALID_OPERATION, "the spectrum function has been given no buffer {number}");
        }
        for (slot, _) in problem.slots() {
            let missing = || failure!(INVALID_OPERATION, "{slot} has not been given");
            check_slot(problem, slot, self.slots.get(&slot).ok_or_else(missing)?.as_ref())?;
        }
        for (region, name) in self.read_late(problem) {
            ensure!(region.readable, INVALID_MEM_OBJECT, "{name} is write-only");
        }
        Ok(())
    }
}

pub fn check_slot(problem: &Problem, slot: Slot, buffer: &Region) -> Result<()> {
    ensure!(slot != Slot::Energies || buffer.writable, INVALID_MEM_OBJECT, "{slot} is read-only");
    check_size(slot, buffer.bytes, problem.slot_bytes(slot)?.into(), "")
}

pub fn check_spectra(problem: &Problem, spectra: &Region) -> Result<()> {
    check_size("the spectra buffer", spectra.bytes, problem.spans.spectra_bytes.into(), "")
}

/// A real clFFT plan writes full-width rows by default, while a convolution reads packed ones. Both defaults must
/// stay, and only the buffer's size can hint at the mistake.
pub fn spectra_warning(problem: &Problem, spectra: &Region) -> Option<&'static str> {
    let is_suspect = spectra.bytes > problem.spans.spectra_bytes
        && full_width_spectra_bytes(problem)?.contains(&spectra.bytes);
    is_suspect.then_some(
        "the spectra buffer has the size of full-width rows, which a real plan with clFFT's default strides writes, \
         but the convolution reads packed rows of length/2 + 1 bins; pack them, or give the spectrum strides",
    )
}

/// The bytes from the first to the last addressed element of each plane. An absent plane is empty.
#[derive(Debug)]
pub struct Addressed {
    planes: Planes<Region>,
    /// Those of each side's lowest element, which kernels count from.
    pub offsets: Sides<u64>,
    pub aliasing: Aliasing,
    pub output_readable: bool,
    pub aligned: bool,
}

impl Addressed {
    pub fn check<T: AsRef<Region>>(
        problem: &Problem,
        buffers: &Planes<Region>,
        offsets: Sides<u64>,
        attached: &Attached<T>,
    ) -> Result<Self> {
        let offsets = problem.lowest_offsets(offsets)?;
        let mut planes = Sides([[Region::default(); 2]; 2]);
        for role in Role::BOTH {
            for plane in 0..problem.side(role).planes() {
                planes[role][plane] = addressed(problem, role, plane, buffers[role][plane], offsets[role])?;
            }
        }
        let outputs = &planes[Role::Output];
        check_output_planes(problem, outputs)?;
        let is_written = |region: &Region| outputs.iter().any(|output| output.overlaps(region));
        for (region, name) in attached.read_late(problem) {
            ensure!(!is_written(&region), INVALID_MEM_OBJECT, "{name} overlaps the output");
        }
        if let Some(energies) = attached.energies(problem) {
            let mut others =
                planes.0.into_iter().flatten().chain(attached.read_late(problem).map(|own| own.0));
            let is_apart = others.all(|other| !other.overlaps(&energies));
            ensure!(is_apart, INVALID_MEM_OBJECT, "{} overlaps another of the transform's", Slot::Energies);
        }
        let aliasing = match &attached.user_data[Role::Input] {
            Some(user_data) if is_written(user_data.as_ref()) => Aliasing::Overlapping,
            _ => aliasing(problem, buffers, &planes, offsets),
        };
        let output_readable = outputs[..problem.output.planes()].iter().all(|output| output.readable);
        let side_is_aligned = |role| {
            let side = problem.side(role);
            side.layout == Layout::Planar || buffers[role][0].holds_pairs_of(side.scalar)
        };
        let aligned = Role::BOTH.into_iter().all(side_is_aligned)
            && attached
                .spectra
                .iter()
                .chain(
                    attached
                        .slots
                        .iter()
                        .filter(|entry| matches!(entry.0, Slot::Taper(..)))
                        .map(|entry| entry.1),
                )
                .all(|each| each.as_ref().holds_pairs_of(Scalar::native(problem.precision)));
        Ok(Self { planes, offsets, aliasing, output_readable, aligned })
    }

    pub fn check_temporary<T: AsRef<Region>>(
        &self,
        problem: &Problem,
        temporary: Region,
        bytes: u64,
        attached: &Attached<T>,
    ) -> Result<()> {
        let name = "the temporary buffer";
        check_size(
            name,
            temporary.bytes,
            bytes.into(),
            "; the plan tells the size, and also works with none",
        )?;
        ensure!(temporary.readable && temporary.writable, INVALID_MEM_OBJECT, "{name} is not read-write");
        let used = Region { bytes, ..temporary };
        let data = Role::BOTH
            .into_iter()
            .flat_map(|role| self.planes[role].map(|region| (region, role.pick("the input", "the output"))));
        let user_data =
            attached.user_data.0.iter().flatten().map(|each| (*each.as_ref(), "a callback's user data"));
        let check = |region: Region, other: &dyn Display| {
            ensure!(!used.overlaps(&region), INVALID_MEM_OBJECT, "{name} overlaps {other}");
            Ok(())
        };
        let energies = attached.energies(problem).map(|region| (region, "the energies"));
        data.chain(user_data).chain(energies).try_for_each(|(region, other)| check(region, &other))?;
        attached.read_late(problem).try_for_each(|(region, other)| check(region, other))
    }
}

pub fn buffer_name(problem: &Problem, role: Role, plane: usize) -> &'static str {
    match (problem.side(role).planes(), plane) {
        (1, _) => role.pick("the input buffer", "the output buffer"),
        (_, 0) => role.pick("the input buffer of real parts", "the output buffer of real parts"),
        _ => role.pick("the input buffer of imaginary parts", "the output buffer of imaginary parts"),
    }
}

fn addressed(problem: &Problem, role: Role, plane: usize, buffer: Region, offset: u64) -> Result<Region> {
    let (side, elements) = (problem.side(role), problem.spans.elements[role]);
    if side.callback.is_some() {
        // A callback may touch any part of its buffer, in any way.
        check_callback_reach(problem, role, offset.saturating_add(elements))?;
        return Ok(buffer);
    }
    let name = buffer_name(problem, role, plane);
    let allowed = role.pick(buffer.readable, buffer.writable);
    ensure!(allowed, INVALID_MEM_OBJECT, "{name} is {}", role.pick("write-only", "read-only"));
    let size = side.element_bytes();
    let needed = (u128::from(offset) + u128::from(elements)) * u128::from(size);
    check_size(name, buffer.bytes, needed, size_advice(problem, role))?;
    Ok(Region { origin: buffer.origin + offset * size, bytes: elements * size, ..buffer })
}

pub fn check_size(name: impl Display, bytes: u64, needed: u128, advice: &str) -> Result<()> {
    ensure!(
        u128::from(bytes) >= needed,
        INVALID_BUFFER_SIZE,
        "{name} is {} bytes short: it holds {bytes} bytes and the plan addresses {needed}{advice}",
        needed - u128::from(bytes)
    );
    Ok(())
}

fn size_advice(problem: &Problem, role: Role) -> &'static str {
    let width = problem.axes[0].length;
    let is_full_row = |(count, stride)| count > 1 && stride == width && width > 2;
    if !problem.domain.is_hermitian(role) || problem.halved_axis != Some(0) || problem.measure.is_some() {
        ""
    } else if steps(problem, role).skip(1).any(is_full_row) {
        "; clFFT's default strides and distances keep full-width rows on the Hermitian side, so set them for rows of \
         length/2 + 1 elements"
    } else {
        "; a Hermitian row holds length/2 + 1 complex elements"
    }
}

/// The two planes may interleave in one allocation, as long as no element is in both.
fn check_output_planes(problem: &Problem, [real, imaginary]: &[Region; 2]) -> Result<()> {
    if problem.output.callback.is_some() || !real.overlaps(imaginary) {
        return Ok(());
    }
    let (apart, size) = (real.origin.abs_diff(imaginary.origin), problem.output.element_bytes());
    let both = steps(problem, Role::Output).chain([(2, apart / size)]);
    ensure!(
        apart % size == 0 && collision::search(both) == Verdict::Distinct,
        INVALID_MEM_OBJECT,
        "the output buffers of real and imaginary parts overlap"
    );
    Ok(())
}

fn aliasing(
    problem: &Problem,
    buffers: &Planes<Region>,
    planes: &Planes<Region>,
    offsets: Sides<u64>,
) -> Aliasing {
    let Sides([inputs, outputs]) = planes;
    let crossed = inputs[0].overlaps(&outputs[1]) || inputs[1].overlaps(&outputs[0]);
    if !crossed && !inputs[0].overlaps(&outputs[0]) && !inputs[1].overlaps(&outputs[1]) {
        return Aliasing::Separate;
    }
    // In place, a kernel may reach the output through the input's buffer, so they must be the same one.
    let same_buffers = buffers[Role::Input] == buffers[Role::Output];
    let same_starts = if problem.has_callback() {
        // Only the callback knows the size of its elements.
        offsets.0 == [0, 0]
    } else {
        inputs[0].origin == outputs[0].origin
    };
    if same_buffers && same_starts && !crossed {
        Aliasing::InPlace
    } else {
        Aliasing::Overlapping
    }
}
