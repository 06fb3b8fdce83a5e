//! An exchange on a CPU device: the transport reads what the transforms stored, and writes what the next will load.
//!
//! Later chunks are computed while an earlier one of the same buffer is mapped. OpenCL does not promise that this works,
//! so a portable plan takes the pinned way.

use super::runs::Runs;
use super::schedule::Chunk;
use super::stage::Stage;
use crate::error::Result;
use crate::problem::Role;
use crate::runtime::cl::Mapped;
use crate::split::{Piece, Rect};

pub fn exchange(stage: &Stage) -> Result<()> {
    let Stage { team, exchange, queues, buffers, .. } = *stage;
    let ends = exchange.chunks.iter().flat_map(|chunk| rects(chunk, Role::Output)).map(end_of);
    let target = ends.max().map(|end| Mapped::<true>::new(&queues.up, buffers[Role::Output], 0..end, &[]));
    let mut target = target.transpose()?;
    let target = target.as_mut().map_or(&mut [][..], Mapped::bytes_mut);
    for (number, chunk) in exchange.chunks.iter().enumerate() {
        let start = rects(chunk, Role::Input).map(|rect| rect.offset).min().unwrap_or(0);
        let map = |end| {
            Mapped::<false>::new(
                &queues.down,
                buffers[Role::Input],
                start..end,
                stage.step(number).as_slice(),
            )
        };
        let source = rects(chunk, Role::Input).map(end_of).max().map(map).transpose()?;
        let source = source.as_ref().map_or(&[][..], Mapped::bytes);
        if let Some(piece) = &chunk.kept {
            keep(piece, source, start, target);
        }
        for portion in &exchange.portions {
            let sent = Runs::of(&chunk.sent, start, portion.clone());
            team.exchange(source, &sent, target, &Runs::of(&chunk.received, 0, portion.clone()))?;
        }
    }
    Ok(())
}

/// All that the chunk reads, or writes.
fn rects(chunk: &Chunk, role: Role) -> impl Iterator<Item = &Rect> {
    let kept = chunk.kept.iter().map(move |piece| role.pick(&piece.source.1, &piece.target.1));
    role.pick(&chunk.sent, &chunk.received).iter().flatten().chain(kept)
}

fn end_of(rect: &Rect) -> u64 {
    rect.start_of_run(rect.runs() - 1) + rect.run
}

/// `source` starts at byte `base` of its buffer.
fn keep(piece: &Piece, source: &[u8], base: u64, target: &mut [u8]) {
    let [from, to] = piece.source.1.aligned(&piece.target.1);
    for run in 0..from.runs() {
        let bytes = &source[(from.start_of_run(run) - base) as usize..][..from.run as usize];
        target[to.start_of_run(run) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}
