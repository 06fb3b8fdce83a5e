//! An exchange through pinned memory. While the transport has one chunk, the next leaves the device and the one before
//! arrives there. What a rank keeps stays on the device.

use super::runs::Runs;
use super::schedule::{bytes_of, Chunk, Schedule};
use super::stage::Stage;
use crate::error::Result;
use crate::problem::Role;
use crate::runtime::cl::{copy_rect, Event, Handle, Pinned};
use crate::split::Rect;

/// The chunks take these in turn.
pub struct Slots {
    outgoing: Vec<Pinned>,
    incoming: Vec<Pinned>,
}

impl Slots {
    pub fn new(queue: Handle, schedules: &[Schedule]) -> Result<Self> {
        let chunks = schedules.iter().flat_map(|own| &own.exchanges).map(|exchange| exchange.chunks.len());
        let count = chunks.max().unwrap_or(0).min(2);
        let slots = |bytes: fn(&Chunk) -> u64| {
            let bytes = schedules.iter().flat_map(Schedule::chunks).map(bytes).max().unwrap_or(0);
            let slots = (0..count).map(|_| Pinned::new(queue, bytes));
            slots.collect::<Result<Vec<_>>>().map_err(|error| error.about("pinned memory for the exchanges"))
        };
        Ok(Self {
            outgoing: slots(|own| bytes_of(&own.sent))?,
            incoming: slots(|own| bytes_of(&own.received))?,
        })
    }

    pub fn exchange(&mut self, stage: &Stage) -> Result<()> {
        let Stage { team, exchange, queues, buffers, .. } = *stage;
        let (count, mut copies) = (self.outgoing.len(), vec![]);
        for number in 0..count {
            self.download(stage, number)?;
        }
        for (number, chunk) in exchange.chunks.iter().enumerate() {
            if let Some(piece) = &chunk.kept {
                let (from, to) =
                    ((buffers[Role::Input], &piece.source.1), (buffers[Role::Output], &piece.target.1));
                copies.push(copy_rect(queues.work.handle(), from, to, &[])?);
            }
            let (sent, received) = (packed(&chunk.sent), packed(&chunk.received));
            let (source, incoming) =
                (self.outgoing[number % count].bytes()?, &mut self.incoming[number % count]);
            for portion in &exchange.portions {
                let [sent, received] = [&sent, &received].map(|rects| Runs::of(rects, 0, portion.clone()));
                team.exchange(source, &sent, incoming.bytes()?, &received)?;
            }
            for (rect, own) in chunk.received.iter().flatten().zip(received.iter().flatten()) {
                incoming.upload(queues.up.handle(), own.offset as usize, buffers[Role::Output], rect, &[])?;
            }
            self.download(stage, number + count)?;
        }
        self.incoming.iter_mut().try_for_each(|slot| slot.bytes().map(drop))?;
        copies.iter().try_for_each(Event::wait)
    }

    fn download(&mut self, stage: &Stage, number: usize) -> Result<()> {
        let Some(chunk) = stage.exchange.chunks.get(number) else { return Ok(()) };
        let (queue, buffer, slot) =
            (stage.queues.down.handle(), stage.buffers[Role::Input], number % self.outgoing.len());
        for (rect, own) in chunk.sent.iter().flatten().zip(packed(&chunk.sent).iter().flatten()) {
            self.outgoing[slot].download(
                queue,
                buffer,
                rect,
                own.offset as usize,
                stage.step(number).as_slice(),
            )?;
        }
        Ok(())
    }
}

/// Their places in a slot, one after another.
fn packed(rects: &[Option<Rect>]) -> Vec<Option<Rect>> {
    let mut end = 0;
    let mut place = |rect: &Rect| {
        end += rect.bytes();
        Rect::flat(end - rect.bytes(), rect.bytes())
    };
    rects.iter().map(|rect| rect.as_ref().map(&mut place)).collect()
}
