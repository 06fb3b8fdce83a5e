//! Emits the exchanges of a tile that lives in registers.
//!
//! A round is first emitted as if the whole tile lay in local memory. Its loads and stores are then taken out, and
//! those of two neighbouring rounds are put between them, piece by piece.

use super::{Emitter, Position};
use crate::ir::index::{Condition, Int, ALWAYS, ZERO};
use crate::ir::{Access, Element, Expression, Part, Port, Statement, Value, NOTHING};
use crate::plan::algorithm::shape::End;

/// An access to the tile, under all the guards around it, and the value that it moves.
pub(super) type Move = (Access, Value);

/// What is taken out of a round.
#[derive(Default)]
pub(super) struct Moves {
    pub loads: Vec<Move>,
    pub stores: Vec<Move>,
}

impl Emitter<'_> {
    /// The slice that an element at this end of the round is in, and its place there.
    pub(super) fn within_slice(&mut self, at: &Position, end: End) -> (Int, Position) {
        let (cuts, pieces) = (&self.geometry.tile.cuts, self.geometry.pieces);
        match cuts.get(self.round_number + end as usize - 1).filter(|cut| cut.slices(pieces) > 1) {
            Some(cut) => {
                let (slice, coordinate) = self.code.indices.divide(at.get(cut.dim), cut.thickness(pieces));
                (slice, at.with(cut.dim, coordinate))
            }
            None => (ZERO, at.clone()),
        }
    }

    /// Takes the accesses to the tile out of statements that run where `guard` holds.
    pub(super) fn detach(
        &mut self,
        body: Vec<Statement>,
        guard: Condition,
        moves: &mut Moves,
    ) -> Vec<Statement> {
        let mut kept = vec![];
        for statement in body {
            match statement {
                Statement::Let(value, Expression::Load(access)) if access.port == Port::Tile => {
                    moves.loads.push((self.narrowed(access, guard), value));
                }
                Statement::Store(access, mut value) if access.port == Port::Tile => {
                    if guard != ALWAYS && value != NOTHING {
                        // The value must outlive its block.
                        let (inner, outer) = (value, self.code.variable());
                        let parts = [Part::re, Part::im];
                        kept.extend(
                            parts.map(|part| Statement::Assign { to: part(outer), from: part(inner) }),
                        );
                        value = outer;
                    }
                    moves.stores.push((self.narrowed(access, guard), value));
                }
                Statement::When(condition, body) => {
                    let (first, inner_guard) = (moves.stores.len(), self.code.indices.and(guard, condition));
                    let body = self.detach(body, inner_guard, moves);
                    let escaping = moves.stores[first..].iter().map(|store| store.1);
                    kept.extend(
                        escaping.filter(|&own| guard == ALWAYS && own != NOTHING).map(Statement::Declare),
                    );
                    kept.extend((!body.is_empty()).then_some(Statement::When(condition, body)));
                }
                other => kept.push(other),
            }
        }
        kept
    }

    fn narrowed(&mut self, mut access: Access, guard: Condition) -> Access {
        access.lanes[0].1 = self.code.indices.and(guard, access.lanes[0].1);
        access
    }

    /// Carries the `stores` of the round before this one to its `loads`. Local memory is free when it begins.
    pub(super) fn exchange(&mut self, stores: &[Move], loads: &[Move]) {
        let slices = self.geometry.tile.cuts[self.round_number - 1].slices(self.geometry.pieces);
        let parts = &[Part::re, Part::im][..self.round.input.parts() as usize];
        loads.iter().for_each(|load| self.code.emit(Statement::Declare(load.1)));
        let pieces = parts.iter().flat_map(|&part| (0..slices).map(move |slice| (part, slice)));
        for (number, (part, slice)) in pieces.enumerate() {
            if number > 0 {
                self.barrier(Statement::Barrier { global: false });
            }
            self.within_piece(stores, slice, |this, access, value| {
                let is_in_place = !part(value).imaginary;
                let real = if is_in_place { value } else { this.code.parts(part(value), Part::re(NOTHING)) };
                this.code.store(access, real);
            });
            // The pass may be in place: all of a group's loads precede its stores.
            self.barrier(Statement::Barrier { global: number == 0 && self.round_number == 1 });
            self.within_piece(loads, slice, |this, access, value| {
                let from = Part::re(this.code.load(access));
                this.code.emit(Statement::Assign { to: part(value), from });
            });
        }
    }

    /// Emits those of the moves that fall in a slice, each with an access to one real.
    fn within_piece(&mut self, moves: &[Move], slice: u64, emit: impl Fn(&mut Self, Access, Value)) {
        for (whole, value) in moves {
            let ((address, guard), indices) = (whole.lanes[0], &mut self.code.indices);
            let is_due = indices.equals(whole.slice, slice);
            let is_due = indices.and(guard, is_due);
            self.code.open();
            let access = self.code.access(Port::Tile, Element::Real, address, ALWAYS);
            emit(self, access, *value);
            self.code.close_when(is_due);
        }
    }
}
