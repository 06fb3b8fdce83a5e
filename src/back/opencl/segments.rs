//! Arrays that lie in several buffers. Each access picks its buffer, so such an array takes no more sweeps than any other.

use std::collections::HashMap;

use super::frame::Frame;
use super::statements::{Printer, Spread};
use crate::ir::index::Int;
use crate::ir::{Access, Element, Port, Program};
use crate::kernel::{Argument, Assumptions, Segmented, REGIONS};
use crate::plan::algorithm::table::Table;
use crate::problem::{Problem, Role, Segments};

/// How a scratch region is named where it is accessed as reals.
const AS_REALS: &str = "(__global real *)";

/// An access compares its index with the ends of up to so many buffers. More cost more than a look into local memory.
const MOST_COMPARED: usize = 6;
/// Room for a pointer, and for the gap that aligns a directory and what follows it.
const POINTER_BYTES: u64 = 8;
const GAP_BYTES: u64 = 128;

/// Declares the further buffers of each array that the kernel uses. Each pointer is moved back by the elements before
/// its buffer, so that one index serves them all.
pub fn declare(
    frame: &mut Frame,
    program: &Program,
    problem: &Problem,
    tables: &[Table],
    assumptions: Assumptions,
) -> HashMap<String, Spread> {
    let Assumptions { segments, segment_bytes, scratch_segments, wide, .. } = assumptions;
    let own = |count, element_bytes| Segments {
        count,
        elements: segment_bytes / element_bytes,
        splits_pairs: false,
    };
    let (widest, pair_bytes) = (frame.widest_integer(), 2 * problem.precision.bytes());
    let index = if wide { "ulong" } else { "uint" };
    let clamped = |kind: &str, value: String| format!("min({value}, ({widest}){}_MAX)", kind.to_uppercase());
    let (mut found, mut spare_bytes, mut entries) =
        (HashMap::new(), program.spare_local_bytes, String::new());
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
            let (count, before_last) = (segments.count, (segments.count as u64 - 1) * segments.elements);
            let left = spare_bytes.checked_sub(count as u64 * POINTER_BYTES + GAP_BYTES);
            let directory = left.filter(|_| count > MOST_COMPARED).map(|left| {
                spare_bytes = left;
                if before_last > u32::MAX.into() {
                    widest
                } else {
                    index
                }
            });
            if let Some(kind) = directory {
                frame.preamble.extend([
                    format!("{pointee} *__local {name}_directory[{count}];"),
                    format!("const {kind} {name}_before = {};", clamped(kind, format!("({widest}){offset}"))),
                ]);
                entries += &format!("        {name}_directory[0] = {name};\n");
            }
            for number in further.clone() {
                let start = format!("({widest}){}", number as u64 * segments.elements);
                let pointer = format!("({pointee} *){buffer}_segment{number} + {offset} - {start}");
                if directory.is_some() {
                    entries += &format!("        {name}_directory[{number}] = {pointer};\n");
                    continue;
                }
                let from = clamped(index, format!("sub_sat({start}, ({widest}){offset})"));
                frame.preamble.extend([
                    format!("const {index} {name}_from{number} = {from};"),
                    format!("{pointee} *const {name}_{number} = {pointer};"),
                ]);
            }
            found.insert(name, Spread { segments, directory });
        }
    }
    if !entries.is_empty() {
        frame
            .preamble
            .extend([format!("if (item == 0) {{\n{entries}    }}"), "barrier(CLK_LOCAL_MEM_FENCE);".into()]);
    }
    found
}

impl Printer<'_> {
    pub(super) fn segments_of(&self, name: &str) -> Option<Spread> {
        let name = name.trim_start_matches(AS_REALS);
        self.spread.get(name).copied()
    }

    /// `None` for an array in one buffer.
    pub(super) fn pointer_in_segments(&mut self, name: &str, x: Int) -> Option<String> {
        let spread = self.segments_of(name)?;
        let index = self.index(x);
        Some(match name.strip_prefix(AS_REALS) {
            Some(name) => {
                format!("{AS_REALS}{} + {index} % 2", picked(name, spread, &format!("{index} / 2")))
            }
            None => picked(name, spread, &index),
        })
    }

    /// The two pointers of neighbouring reals that may lie in two buffers.
    pub(super) fn parted_pair(&mut self, access: &Access, name: &str, x: Int) -> Option<String> {
        let is_callers = matches!(access.port, Port::Input | Port::Output);
        let spread = self.segments_of(name).filter(|_| is_callers && access.element == Element::RealPair)?;
        let index = spread.segments.splits_pairs.then(|| self.index(x))?;
        Some(format!("{}, {}", picked(name, spread, &index), picked(name, spread, &format!("({index} + 1)"))))
    }
}

fn picked(name: &str, Spread { segments, directory }: Spread, index: &str) -> String {
    if let Some(kind) = directory {
        // The last buffer may be the largest.
        let number = format!("add_sat({name}_before, ({kind})({index})) / ({kind}){}", segments.elements);
        return format!("({name}_directory[min({number}, ({kind}){})] + {index})", segments.count - 1);
    }
    let further = (1..segments.count)
        .rev()
        .map(|number| format!("{index} >= {name}_from{number} ? {name}_{number} : "));
    format!("(({}{name}) + {index})", further.collect::<String>())
}
