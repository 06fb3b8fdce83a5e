//! Arrays that lie in several buffers. Each access picks its buffer by comparing its index with their ends, so such an
//! array takes no more sweeps than any other.

use std::collections::HashMap;

use super::frame::Frame;
use super::statements::Printer;
use crate::ir::index::Int;
use crate::ir::{Access, Element, Port};
use crate::kernel::{Argument, Assumptions, Segmented, REGIONS};
use crate::plan::algorithm::table::Table;
use crate::problem::{Problem, Role, Segments};

/// How a scratch region is named where it is accessed as reals.
const AS_REALS: &str = "(__global real *)";

/// Declares the further buffers of each array that the kernel uses. Each pointer is moved back by the elements before
/// its buffer, so that one index serves them all.
pub fn declare(
    frame: &mut Frame,
    problem: &Problem,
    tables: &[Table],
    assumptions: Assumptions,
) -> HashMap<String, Segments> {
    let Assumptions { segments, segment_bytes, scratch_segments, wide, .. } = assumptions;
    let own = |count, element_bytes| Segments {
        count,
        elements: segment_bytes / element_bytes,
        splits_pairs: false,
    };
    let (widest, pair_bytes) = (frame.widest_integer(), 2 * problem.precision.bytes());
    let (index, most) = if wide { ("ulong", "ULONG_MAX") } else { ("uint", "UINT_MAX") };
    let mut found = HashMap::new();
    for (argument, declaration) in frame.parameters.clone() {
        let (array, segments) = match argument {
            Argument::Input(0) => (Segmented::Side(Role::Input), segments[Role::Input]),
            Argument::Output(0) => (Segmented::Side(Role::Output), segments[Role::Output]),
            Argument::Scratch => (Segmented::Scratch, own(scratch_segments, pair_bytes)),
            Argument::Table(number) => {
                let (bytes, entries) = (tables[number].bytes(), tables[number].entries());
                (Segmented::Table(number), own(Segments::needed(bytes, segment_bytes), bytes / entries))
            }
            _ => continue,
        };
        let Some((pointee, buffer)) = declaration.split_once(" *").filter(|_| segments.are_several()) else {
            continue;
        };
        let buffer = buffer.trim_start_matches("restrict ");
        let further = 1..segments.count;
        frame.parameters.extend(
            further
                .clone()
                .map(|number| (Argument::Segment(array, number), format!("{declaration}_segment{number}"))),
        );
        // Each name with its type, and with the elements that lie before it.
        let names: Vec<(String, &str, String)> = match array {
            Segmented::Side(_) => vec![(buffer.into(), pointee, format!("{buffer}_offset"))],
            Segmented::Table(_) => vec![(buffer.into(), pointee, "0".into())],
            Segmented::Scratch => (0..REGIONS)
                .map(|region| format!("scratch{region}"))
                .filter(|name| frame.preamble.iter().any(|line| line.contains(&format!("const {name} ="))))
                .map(|name| (name.clone(), "__global pair", format!("({name} - (__global pair *)scratch)")))
                .collect(),
        };
        for (name, pointee, offset) in names {
            for number in further.clone() {
                let (start, offset) = (format!("({widest}){}", number as u64 * segments.elements), &offset);
                frame.preamble.extend([
                    format!("const {index} {name}_from{number} = min(sub_sat({start}, ({widest}){offset}), ({widest}){most});"),
                    format!("{pointee} *const {name}_{number} = ({pointee} *){buffer}_segment{number} + {offset} - {start};"),
                ]);
            }
            found.insert(name, segments);
        }
    }
    found
}

impl Printer<'_> {
    pub(super) fn segments_of(&self, name: &str) -> Option<Segments> {
        let name = name.trim_start_matches(AS_REALS);
        self.spread.get(name).copied()
    }

    /// `None` for an array in one buffer.
    pub(super) fn pointer_in_segments(&mut self, name: &str, x: Int) -> Option<String> {
        let segments = self.segments_of(name)?;
        let index = self.index(x);
        Some(match name.strip_prefix(AS_REALS) {
            Some(name) => {
                format!("{AS_REALS}{} + {index} % 2", picked(name, segments, &format!("{index} / 2")))
            }
            None => picked(name, segments, &index),
        })
    }

    /// The two pointers of neighbouring reals that may lie in two buffers.
    pub(super) fn parted_pair(&mut self, access: &Access, name: &str, x: Int) -> Option<String> {
        let is_callers = matches!(access.port, Port::Input | Port::Output);
        let segments =
            self.segments_of(name).filter(|_| is_callers && access.element == Element::RealPair)?;
        let index = segments.splits_pairs.then(|| self.index(x))?;
        Some(format!(
            "{}, {}",
            picked(name, segments, &index),
            picked(name, segments, &format!("({index} + 1)"))
        ))
    }
}

fn picked(name: &str, segments: Segments, index: &str) -> String {
    let further = (1..segments.count)
        .rev()
        .map(|number| format!("{index} >= {name}_from{number} ? {name}_{number} : "));
    format!("(({}{name}) + {index})", further.collect::<String>())
}
