//! What a rank holds on its device, and one transform there.

use super::mapped;
use super::pinned::Slots;
use super::schedule::Schedule;
use super::stage::{Queues, Stage};
use super::team::Team;
use crate::api::steps::Steps;
use crate::error::Result;
use crate::problem::{Direction, Sides};
use crate::runtime::cl::{marker, Buffer, Handle, Lent, Mapped, OwnQueue, Queue};
use crate::runtime::{Options, Share};

/// A rank's input and output for one transform. Slices have exactly their boxes' size.
pub enum Arrays<'a> {
    Host(&'a [u8], &'a mut [u8]),
    /// As long as the larger side.
    HostInPlace(&'a mut [u8]),
    /// The transform starts when the queue has finished what it holds.
    Device {
        queue: Handle,
        input: Handle,
        output: Handle,
    },
}

pub struct Engine {
    /// Forward and backward.
    steps: [Steps; 2],
    /// `None` where the host reads the device's memory itself.
    slots: Option<Slots>,
    /// The device's copies of slices, of the forward input and output, with their sizes.
    copies: [Option<(Buffer, usize)>; 2],
    queues: Queues,
    device: Handle,
    shared: Share,
}

/// Nothing uses the caller's memory once this is gone, also after an error or a panic.
struct Finishing<'a>(&'a Queues);

impl Drop for Finishing<'_> {
    fn drop(&mut self) {
        // Whoever has not asked for the outcome already has an error to report.
        let _ = self.0.finish();
    }
}

impl Engine {
    pub fn new(queue: OwnQueue, schedules: &[Schedule; 2], rank: usize, options: &Options) -> Result<Self> {
        let (shared, device) = (Share::of(Queue::context_of(queue.handle())?)?, queue.borrowed().device()?);
        let steps = |schedule: &Schedule| Steps::new(&schedule.split, rank, queue.handle(), options);
        let (mut forward, mut backward) = (steps(&schedules[0])?, steps(&schedules[1])?);
        forward.share_work(&mut backward);
        let is_mapped = shared.target(device)?.facts.is_cpu && !options.portable;
        let slots = (!is_mapped).then(|| Slots::new(queue.handle(), schedules)).transpose()?;
        Ok(Self {
            steps: [forward, backward],
            slots,
            copies: [None, None],
            queues: Queues::new(queue)?,
            device,
            shared,
        })
    }

    pub fn serves(&self, queue: Handle) -> bool {
        Queue::of(&self.shared.context, queue)
            .and_then(Queue::device)
            .is_ok_and(|device| device == self.device)
    }

    pub fn is_mapped(&self) -> bool {
        self.slots.is_none()
    }

    pub fn run(
        &mut self,
        team: &Team,
        schedule: &Schedule,
        direction: Direction,
        arrays: Arrays,
    ) -> Result<()> {
        let Self { steps, slots, copies, queues, shared, .. } = self;
        let (steps, is_mapped) = (&steps[usize::from(direction == Direction::Backward)], slots.is_none());
        let mut run =
            |input, output| transform(team, schedule, steps, queues, slots.as_mut(), Sides([input, output]));
        let (input, output) = match arrays {
            Arrays::Device { queue, input, output } => {
                marker(queue, &[])?.wait()?;
                return run(input, output);
            }
            Arrays::Host(input, output) => (Some(input), output),
            Arrays::HostInPlace(data) => (None, data),
        };
        if is_mapped {
            return on_lent(shared, queues, input, output, run);
        }
        let [signal, spectrum] = copies;
        let copies = if direction == Direction::Forward { [signal, spectrum] } else { [spectrum, signal] };
        on_copies(copies, shared, &queues.up, input, output, run)
    }
}

/// Without an `input`, it is in place.
fn on_lent(
    shared: &Share,
    queues: &Queues,
    input: Option<&[u8]>,
    output: &mut [u8],
    run: impl FnOnce(Handle, Handle) -> Result<()>,
) -> Result<()> {
    let (is_in_place, written) = (input.is_none(), output.len() as u64);
    let input =
        input.filter(|bytes| !bytes.is_empty()).map(|bytes| Lent::for_reading(&shared.context, bytes));
    let output = (written > 0).then(|| Lent::for_writing(&shared.context, output));
    let lent = [input.transpose()?, output.transpose()?];
    let [from, to] = lent.each_ref().map(|own| own.as_ref().map_or(Handle::NULL, Lent::handle));
    let _finishing = Finishing(queues);
    run(if is_in_place { to } else { from }, to)?;
    if written > 0 {
        Mapped::<false>::new(&queues.down, to, 0..written, &[])?;
    }
    Ok(())
}

/// `copies` are the device's, of the input and of the output.
fn on_copies(
    copies: [&mut Option<(Buffer, usize)>; 2],
    shared: &Share,
    queue: &OwnQueue,
    input: Option<&[u8]>,
    output: &mut [u8],
    run: impl FnOnce(Handle, Handle) -> Result<()>,
) -> Result<()> {
    let ([source, target], given) = (copies, input.unwrap_or(output));
    let from = reserve(source, shared, given.len())?;
    let to = if input.is_some() { reserve(target, shared, output.len())? } else { from };
    from.iter().try_for_each(|buffer| queue.write_at(buffer, 0, given))?;
    run(from.map_or(Handle::NULL, Buffer::handle), to.map_or(Handle::NULL, Buffer::handle))?;
    to.iter().try_for_each(|buffer| queue.read_at(buffer, 0, output))
}

fn reserve<'a>(
    kept: &'a mut Option<(Buffer, usize)>,
    shared: &Share,
    bytes: usize,
) -> Result<Option<&'a Buffer>> {
    if kept.as_ref().map_or(0, |own| own.1) < bytes {
        *kept = None;
        *kept = Some((Buffer::uninitialised(&shared.context, bytes as u64)?, bytes));
    }
    Ok(kept.as_ref().filter(|_| bytes > 0).map(|own| &own.0))
}

fn transform(
    team: &Team,
    schedule: &Schedule,
    steps: &Steps,
    queues: &Queues,
    mut slots: Option<&mut Slots>,
    Sides([input, output]): Sides<Handle>,
) -> Result<()> {
    let ends = steps.ends(input, output)?;
    // No rank writes anything unless all have good arguments.
    team.agree()?;
    let _finishing = Finishing(queues);
    for number in 0..schedule.split.stages() {
        let enqueue = |chunk| steps.enqueue(queues.work.handle(), &ends, number, chunk, &[]);
        let events = (0..schedule.split.chunks(number)).map(enqueue).collect::<Result<Vec<_>>>()?;
        if let Some(exchange) = schedule.exchanges.iter().find(|exchange| exchange.stage == number) {
            let buffers =
                Sides(exchange.stores.0.map(|own| own.map_or(Handle::NULL, |own| steps.buffer(&ends, own))));
            let stage = Stage { team, exchange, queues, buffers, steps: &events };
            slots.as_mut().map_or_else(|| mapped::exchange(&stage), |slots| slots.exchange(&stage))?;
        }
        queues.finish()?;
        // A queue finishes without an error although one of its commands has failed.
        events.iter().flatten().try_for_each(|event| event.wait())?;
    }
    steps.check_alarms()
}
