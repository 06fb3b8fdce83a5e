//! A transform in parts: what each part computes and what it sends, chunk by chunk.
//!
//! A *stage* is a transform of some axes and then an exchange; either may be missing. Both are cut into *chunks* along
//! a dim that the stage does not transform, so that one chunk can travel while the next is computed. A transform
//! stores the dims that the exchange cuts or joins outermost. What travels is then a few long runs, which need no
//! packing.

use std::fmt;

use super::array_box::ArrayBox;
use super::course::{stops, Stop};
use super::partition::checked;
use super::rect::Rect;
use crate::error::{ensure, Result};
use crate::problem::{Direction, Loop, Plain, Role, Sides, Transform};

/// One of a part's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// The caller's, which is only read.
    Input,
    /// The caller's.
    Output,
    /// One of [`Split::WORK_BUFFERS`].
    Work(usize),
}

/// An ordinary transform within one part.
#[derive(Clone, Debug)]
pub struct Step {
    /// What it computes, with its strides and its scale.
    pub transform: Transform,
    /// That of the whole.
    pub direction: Direction,
    /// With the offset in elements.
    pub source: (Store, u64),
    /// With the offset in elements.
    pub target: (Store, u64),
}

/// What one part sends to another, or copies for itself. Both rects list the elements in the same order.
#[derive(Clone, Debug)]
pub struct Piece {
    /// In the sender's buffer.
    pub source: (Store, Rect),
    /// In the receiver's.
    pub target: (Store, Rect),
}

impl Piece {
    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.source.1.bytes()
    }
}

/// Where the whole array lies at one time.
#[derive(Clone)]
struct Placement {
    store: Store,
    boxes: Vec<ArrayBox>,
    /// The dims, nearest first.
    order: Vec<usize>,
    is_real: bool,
}

struct Stage {
    axes: Vec<usize>,
    source: Placement,
    target: Placement,
    received: Option<Placement>,
    chunks: usize,
}

/// The same arguments give the same plan or the same error, so each process can make its own.
///
/// A transport sends a chunk's pieces after that chunk's step. A part starts a stage only when all that it sends and
/// receives in the one before is done.
pub struct Split {
    plain: Plain,
    direction: Direction,
    stages: Vec<Stage>,
}

impl Split {
    /// What a stage reads, what it writes, and what it receives meanwhile.
    pub const WORK_BUFFERS: usize = 3;

    /// One box of each side for each part. A stage with an exchange is cut into so many `chunks`.
    pub fn new(
        transform: &Transform,
        direction: Direction,
        inputs: &[ArrayBox],
        outputs: &[ArrayBox],
        chunks: usize,
    ) -> Result<Self> {
        let plain = transform.plain()?;
        let is_wrong_way = plain.domain.is_hermitian(match direction {
            Direction::Forward => Role::Input,
            Direction::Backward => Role::Output,
        });
        ensure!(!is_wrong_way, INVALID_ARG_VALUE, "this transform only goes the other way");
        ensure!(
            inputs.len() == outputs.len(),
            INVALID_ARG_VALUE,
            "there are {} input boxes, but {} output boxes",
            inputs.len(),
            outputs.len()
        );
        let side = |boxes, role| checked(boxes, &plain.extents(plain.domain.is_real(role)), role);
        let stops = stops(&plain, Sides([side(inputs, Role::Input)?, side(outputs, Role::Output)?]));
        let stages = stages(&plain, &stops, chunks.max(1));
        Ok(Self { plain, direction, stages })
    }

    /// How many boxes each side has.
    pub fn parts(&self) -> usize {
        self.stages[0].source.boxes.len()
    }

    /// How many there are.
    pub fn stages(&self) -> usize {
        self.stages.len()
    }

    /// How many stages have one.
    pub fn exchanges(&self) -> usize {
        (0..self.stages()).filter(|&stage| self.has_exchange(stage)).count()
    }

    /// Whether its data changes hands.
    pub fn has_exchange(&self, stage: usize) -> bool {
        self.stages[stage].received.is_some()
    }

    /// The same for all parts, though some of a part's chunks may be empty.
    pub fn chunks(&self, stage: usize) -> usize {
        self.stages[stage].chunks
    }

    /// Whether a part's input and output may be one buffer.
    pub fn is_in_place(&self) -> bool {
        self.plain.in_place
    }

    /// `None` if the part has nothing to compute there.
    pub fn step(&self, stage: usize, chunk: usize, part: usize) -> Option<Step> {
        let own = &self.stages[stage];
        let chunks = [&own.source, &own.target].map(|placement| own.chunk(placement, chunk, part));
        if own.axes.is_empty() || chunks[0].is_empty() {
            return None;
        }
        let [(from, input), (to, output)] =
            [own.source.locate(part, &chunks[0]), own.target.locate(part, &chunks[1])];
        let dim = |(dim, count)| Loop { count, input_stride: input[dim], output_stride: output[dim] };
        let dims: Vec<Loop> = chunks[0].counts().enumerate().map(dim).collect();
        let is_last = self.stages[stage + 1..].iter().all(|later| later.axes.is_empty());
        let scale = if is_last { self.plain.scale(self.direction) } else { 1.0 };
        let transform =
            self.plain.along(&own.axes, Sides([own.source.is_real, own.target.is_real]), &dims, scale);
        Some(Step {
            transform: transform.in_place(own.source.store == own.target.store),
            direction: self.direction,
            source: (own.source.store, from),
            target: (own.target.store, to),
        })
    }

    /// `None` if nothing goes that way.
    pub fn piece(&self, stage: usize, chunk: usize, from: usize, to: usize) -> Option<Piece> {
        let own = &self.stages[stage];
        let received = own.received.as_ref().filter(|it| it.boxes[to].meets(&own.target.boxes[from]))?;
        let shared = own.chunk(&own.target, chunk, from).shared_with(&received.boxes[to])?;
        let end = |placement: &Placement, part| {
            let (offset, strides) = placement.locate(part, &shared);
            let dims = placement.order.iter().map(|&dim| (shared.count(dim), strides[dim]));
            (placement.store, Rect::new(offset, dims, self.plain.element_bytes(placement.is_real)))
        };
        Some(Piece { source: end(&own.target, from), target: end(received, to) })
    }

    /// The size that a part needs of one of its buffers.
    pub fn bytes(&self, part: usize, store: Store) -> u64 {
        let all =
            self.stages.iter().flat_map(|own| [&own.source, &own.target].into_iter().chain(&own.received));
        let size = |own: &Placement| own.boxes[part].len() * self.plain.element_bytes(own.is_real);
        all.filter(|own| own.store == store).map(size).max().unwrap_or(0)
    }

    /// The sizes of a part's work buffers.
    pub fn work_bytes(&self, part: usize) -> [u64; Self::WORK_BUFFERS] {
        std::array::from_fn(|number| self.bytes(part, Store::Work(number)))
    }
}

fn stages(plain: &Plain, stops: &[Stop], chunks: usize) -> Vec<Stage> {
    let natural: Vec<usize> = (0..=plain.rank()).collect();
    let at = |stop: &Stop, role, store, order: &[usize]| Placement {
        store,
        boxes: stop.boxes[role].clone(),
        order: order.to_vec(),
        is_real: stop.are_real[role],
    };
    let other_than = |taken: &[Store]| {
        (0..Split::WORK_BUFFERS)
            .map(Store::Work)
            .find(|store| !taken.contains(store))
            .unwrap_or(Store::Output)
    };
    let (mut stages, mut source) = (vec![], at(&stops[0], Role::Input, Store::Input, &natural));
    for (number, stop) in stops.iter().enumerate() {
        let mut axes = stop.axes.clone();
        let Some(next) = stops.get(number + 1) else {
            let target = at(stop, Role::Output, Store::Output, &natural);
            stages.extend((!axes.is_empty()).then_some(Stage {
                axes,
                source,
                target,
                received: None,
                chunks: 1,
            }));
            break;
        };
        let has_callers_end = axes.is_empty() || next.axes.is_empty();
        let order = match has_callers_end {
            true => natural.clone(),
            false => travelling_order(&stop.boxes[Role::Output], &next.boxes[Role::Input]),
        };
        let lines_up = source.store != Store::Input
            && source.order == order
            && source.is_real == stop.are_real[Role::Output];
        let store = if axes.is_empty() || lines_up { source.store } else { other_than(&[source.store]) };
        let target = at(stop, Role::Output, store, &order);
        let store = if next.axes.is_empty() { Store::Output } else { other_than(&[source.store, store]) };
        let received = at(next, Role::Input, store, &order);
        // In place, a piece may arrive only when its receiver has read all of its own input.
        if plain.in_place && source.store == Store::Input && store == Store::Output {
            let (axes, source) = (std::mem::take(&mut axes), std::mem::replace(&mut source, target.clone()));
            stages.push(Stage { axes, source, target: target.clone(), received: None, chunks: 1 });
        }
        stages.push(Stage { axes, source, target, received: Some(received.clone()), chunks });
        source = received;
    }
    stages
}

/// The natural order, unless the exchange would cut its rows short.
fn travelling_order(before: &[ArrayBox], after: &[ArrayBox]) -> Vec<usize> {
    let dims = before[0].0.len();
    let moves = |dim: usize| before.iter().zip(after).any(|(a, b)| a.0[dim] != b.0[dim]);
    let mut order: Vec<usize> = (0..dims).collect();
    if moves(0) {
        order[..dims - 1].sort_by_key(|&dim| moves(dim));
    }
    order
}

impl Placement {
    /// The offset of a box within a part's, and the strides of the dims.
    fn locate(&self, part: usize, inner: &ArrayBox) -> (u64, Vec<u64>) {
        let strides = self.boxes[part].strides(&self.order);
        (self.boxes[part].offset_of(inner, &strides), strides)
    }
}

impl Stage {
    /// Cuts the outermost dim that has an index for each chunk, or else the longest.
    fn chunk(&self, placement: &Placement, chunk: usize, part: usize) -> ArrayBox {
        let (own, chunks) = (&placement.boxes[part], self.chunks as u64);
        let free = self.target.order.iter().copied().filter(|dim| !self.axes.contains(dim));
        let dim = free.max_by_key(|&dim| own.count(dim).min(chunks)).unwrap_or(own.0.len() - 1);
        let edge = |chunk: usize| own.0[dim].start + own.count(dim) * chunk as u64 / chunks;
        own.with(dim, edge(chunk)..edge(chunk + 1))
    }
}

/// The stages in words, for people.
impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} parts:", self.parts())?;
        for stage in &self.stages {
            if !stage.axes.is_empty() {
                write!(f, " transform axes {:?};", stage.axes)?;
            }
            if stage.received.is_some() {
                write!(f, " exchange in {} chunks;", stage.chunks)?;
            }
        }
        write!(f, " {} exchanges in all", self.exchanges())
    }
}
