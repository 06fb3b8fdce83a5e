//! Joins accesses to neighbouring elements of lanes that lie far apart. Each lane then moves four reals at once,
//! and shuffles turn those into four vectors.
//!
//! A joined load stands in the place of its first member, and a store in that of its last. That is safe on a CPU,
//! where a kernel is one pass: it stores each element once, and never loads one that it has stored.

use super::statements::Printer;
use crate::ir::index::{Sum, ALWAYS};
use crate::ir::{Access, Element, Expression, Port, Statement, Value};
use crate::problem::Layout;
use std::collections::HashMap;

/// With fewer lanes, an element's own access is as wide as a vector.
const LEAST_LANES: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    /// Of its statement in the block.
    place: usize,
    access: &'a Access,
    value: Value,
    is_store: bool,
}

/// The accesses that each joined statement of a block prints, by ascending address; none for the other members.
pub(super) type Quads<'a> = HashMap<usize, Vec<Member<'a>>>;

impl Printer<'_> {
    pub(super) fn quads<'b>(&self, statements: &'b [Statement]) -> Quads<'b> {
        let sum_of = |index| self.program.indices.sum_of(index);
        // Accesses that differ only by a constant, which is the same in all lanes.
        let mut families: HashMap<_, Vec<(i64, Member)>> = HashMap::new();
        for (place, statement) in statements.iter().enumerate() {
            let (access, value, is_store) = match *statement {
                Statement::Let(value, Expression::Load(ref access)) => (access, value, false),
                Statement::Store(ref access, value) => (access, value, true),
                _ => continue,
            };
            if self.may_join(access) {
                let start = sum_of(access.lanes[0].0).constant;
                let shifted = |own: &Sum| Sum { constant: own.constant - start, terms: own.terms.clone() };
                let lanes: Vec<Sum> = access.lanes.iter().map(|lane| shifted(sum_of(lane.0))).collect();
                let family = families.entry((access.port, access.element, is_store, lanes)).or_default();
                family.push((start, Member { place, access, value, is_store }));
            }
        }
        let mut quads = Quads::new();
        for ((_, element, is_store, _), mut family) in families {
            family.sort_by_key(|entry| entry.0);
            let count = if self.is_pair(family[0].1.access) { 2 } else { 4 };
            let pitch = if element == Element::RealPair { 2 } else { 1 };
            for run in family.chunk_by(|a, b| b.0 == a.0 + pitch).flat_map(|run| run.chunks_exact(count)) {
                let places = || run.iter().map(|entry| entry.1.place);
                quads.extend(places().map(|place| (place, vec![])));
                let place = if is_store { places().max() } else { places().min() };
                quads.extend(place.map(|place| (place, run.iter().map(|entry| entry.1).collect())));
            }
        }
        quads
    }

    fn may_join(&self, access: &Access) -> bool {
        self.program.lanes >= LEAST_LANES
            && !matches!(access.port, Port::Tile | Port::ZeroBins)
            && access.lanes.iter().all(|lane| lane.1 == ALWAYS)
            && access.lanes.iter().any(|lane| *lane != access.lanes[0])
            && !access.is_one_vector(&self.program.indices)
            && self.takes_vectors(&self.format(access))
    }

    /// Whether an element's two parts are neighbours.
    fn is_pair(&self, access: &Access) -> bool {
        access.element == Element::RealPair || self.format(access).layout == Layout::Interleaved
    }

    pub(super) fn quad(&mut self, members: &[Member]) {
        let Some(&Member { access, value: Value(first), is_store, .. }) = members.first() else { return };
        let (format, is_pair) = (self.format(access), self.is_pair(access));
        // For each plane, its name's suffix and the parts of an element that it holds.
        let planes: &[(&str, &[char])] = match format.layout {
            _ if is_pair => &[("", &['x', 'y'])],
            Layout::Planar => &[("", &['x']), ("_im", &['y'])],
            _ => &[("", &['x'])],
        };
        for &(suffix, parts) in planes {
            let name = format!("{}{suffix}", format.name);
            let pointers: Vec<_> = access.lanes.iter().map(|lane| self.pointer(&name, lane.0)).collect();
            let pointers = pointers.join(", ");
            if is_store {
                let values = members.iter().map(|member| self.value(member.value));
                let parts: Vec<_> = values
                    .flat_map(|value| parts.iter().map(move |part| format!("{value}.{part}")))
                    .collect();
                self.line(format!("put_quads(make_quad({}), {pointers});", parts.join(", ")));
            } else {
                self.line(format!("const quad q{first}{suffix} = get_quads({pointers});"));
            }
        }
        for (k, member) in members.iter().enumerate().filter(|_| !is_store) {
            let parts = match format.layout {
                _ if is_pair => format!("q{first}.p{}, q{first}.p{}", 2 * k, 2 * k + 1),
                Layout::Planar => format!("q{first}.p{k}, q{first}_im.p{k}"),
                _ => format!("q{first}.p{k}, 0"),
            };
            self.line(format!("const cx v{} = make({parts});", member.value.0));
        }
    }
}
