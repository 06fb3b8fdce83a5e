//! Prints loads and stores, for every layout and storage type, lane by lane or as whole vectors.

use super::names::slot_name;
use super::statements::Printer;
use crate::ir::index::{Condition, Int, ALWAYS, NEVER};
use crate::ir::{Access, CacheLevel, Element, Port};
use crate::problem::{Layout, Scalar, Side, Slot};

pub(super) fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F16 => "half",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        Scalar::U8 => "uchar",
        Scalar::U16 => "ushort",
        Scalar::I16 => "short",
        Scalar::I8 => "char",
        Scalar::Bf16 => "clfftx_bfloat",
    }
}

/// How a buffer holds the elements of one access.
pub(super) struct Format<'a> {
    pub name: String,
    pub layout: Layout,
    scalar: Scalar,
    callback: Option<&'a Side>,
}

impl<'a> Printer<'a> {
    pub(super) fn format(&self, access: &Access) -> Format<'a> {
        let side = |name: &str, side: &'a Side| Format {
            name: name.into(),
            layout: side.layout,
            scalar: side.scalar,
            callback: side.callback.as_ref().map(|_| side),
        };
        let is_complex = access.element == Element::Complex;
        let name = match access.port {
            Port::Input => return side("in", &self.problem.input),
            Port::Output => return side("out", &self.problem.output),
            Port::Scratch(region) if is_complex => format!("scratch{region}"),
            Port::Scratch(region) => format!("(__global real *)scratch{region}"),
            Port::Table(table) => format!("table{table}"),
            Port::Energies => slot_name(Slot::Energies),
            Port::Filter => "filter".into(),
            Port::Taper(role, axis) => slot_name(Slot::Taper(role, axis)),
            Port::Tile if is_complex => "tile".into(),
            Port::Tile => "tile_parts".into(),
            Port::ZeroBins => "zero_bins".into(),
        };
        let layout = if is_complex { Layout::Interleaved } else { Layout::Real };
        Format { name, layout, scalar: Scalar::native(self.problem.precision), callback: None }
    }

    /// Whether the buffer holds the very reals that the kernel computes with.
    pub(super) fn is_plain(&self, format: &Format) -> bool {
        format.callback.is_none() && format.scalar == Scalar::native(self.problem.precision)
    }

    /// A vector could run over the end of a segment.
    pub(super) fn takes_vectors(&self, format: &Format) -> bool {
        self.is_plain(format) && self.segments_of(&format.name).is_none()
    }

    /// The first lane's index, if the others follow it without a gap and nothing is converted or skipped.
    fn contiguous(&self, access: &Access, format: &Format) -> Option<Int> {
        (self.takes_vectors(format) && access.is_one_vector(&self.program.indices))
            .then_some(access.lanes[0].0)
    }

    /// The macro of `cl_templates/storage.cl` for one element, and its pointer arguments.
    fn accessor(&mut self, access: &Access, format: &Format, index: Int) -> (String, String) {
        if let Some(side) = format.callback {
            let name = &format.name;
            let planes =
                if side.layout == Layout::Planar { format!("{name}, {name}_im") } else { name.clone() };
            let index = self.index(index);
            return (
                format!("user_{name}"),
                format!("{planes}, {name}_offset + {index}, {name}_data, {name}_local"),
            );
        }
        let is_streamed = self.streams && access.hinted && self.is_plain(format);
        let (scalar, neighbours) = match is_streamed {
            true => ("streamed", "streamed_neighbours"),
            false => (scalar_name(format.scalar), "neighbours"),
        };
        if let Some(pointers) = self.parted_pair(access, &format.name, index) {
            return ("planar".into(), format!("{scalar}, {pointers}"));
        }
        let pointer = self.pointer(&format.name, index);
        match (format.layout, access.element) {
            (Layout::Real, Element::RealPair) if matches!(access.port, Port::Input | Port::Output) => {
                (neighbours.into(), format!("{}_is_aligned, {pointer}", format.name))
            }
            (Layout::Real, Element::RealPair) => (neighbours.into(), format!("true, {pointer}")),
            (Layout::Real, _) => ("real".into(), format!("{scalar}, {pointer}")),
            (Layout::Interleaved, _) => (format!("{scalar}_pair"), pointer),
            (Layout::Planar, _) => {
                let imaginary = self.pointer(&format!("{}_im", format.name), index);
                ("planar".into(), format!("{scalar}, {pointer}, {imaginary}"))
            }
        }
    }

    /// The macro of `cl_templates/lanes.cl` for a whole vector, and its pointer arguments.
    fn vector_accessor(&mut self, access: &Access, format: &Format, index: Int) -> (&'static str, String) {
        let pointer = self.pointer(&format.name, index);
        match (format.layout, access.element) {
            (Layout::Real, Element::Real) => ("real_lanes", pointer),
            (Layout::Planar, _) => (
                "planar_lanes",
                format!("{pointer}, {}", self.pointer(&format!("{}_im", format.name), index)),
            ),
            _ => ("pair_lanes", pointer),
        }
    }

    fn or_zero(&mut self, guard: Condition, value: String, zero: &str) -> String {
        match guard {
            ALWAYS => value,
            _ => format!("{} ? {value} : {zero}", self.condition(guard)),
        }
    }

    pub(super) fn load(&mut self, access: &Access) -> String {
        let (format, (index, guard)) = (self.format(access), access.lanes[0]);
        let value = if matches!(access.port, Port::Tile | Port::ZeroBins) {
            let pointer = self.pointer(&format.name, index);
            match access.element {
                Element::Complex => format!("*({pointer})"),
                Element::Real => format!("make(*({pointer}), 0)"),
                Element::RealPair => format!("*(__local cx *)({pointer})"),
            }
        } else if let Some(index) = self.contiguous(access, &format) {
            let (accessor, arguments) = self.vector_accessor(access, &format, index);
            format!("get_{accessor}({arguments})")
        } else {
            let is_uniform =
                format.callback.is_none() && access.lanes.iter().all(|&lane| lane == (index, guard));
            let lanes = access.lanes[..if is_uniform { 1 } else { access.lanes.len() }].iter().map(
                |&(index, guard)| {
                    if guard == NEVER {
                        return "(pair)(0)".into();
                    }
                    let (accessor, arguments) = self.accessor(access, &format, index);
                    self.or_zero(guard, format!("get_{accessor}({arguments})"), "(pair)(0)")
                },
            );
            let lanes = lanes.collect::<Vec<_>>().join(", ");
            return match access.lanes.len() {
                1 => lanes,
                _ => format!("{}({lanes})", if is_uniform { "spread" } else { "gather" }),
            };
        };
        self.or_zero(guard, value, "zero")
    }

    pub(super) fn store(&mut self, access: &Access, value: &str) {
        let (format, (index, guard)) = (self.format(access), access.lanes[0]);
        if matches!(access.port, Port::Tile | Port::ZeroBins) {
            let pointer = self.pointer(&format.name, index);
            let statement = match access.element {
                Element::Complex => format!("*({pointer}) = {value};"),
                Element::Real => format!("*({pointer}) = {value}.x;"),
                Element::RealPair => format!("*(__local cx *)({pointer}) = {value};"),
            };
            self.guarded(guard, statement);
        } else if let Some(index) = self.contiguous(access, &format) {
            let (accessor, arguments) = self.vector_accessor(access, &format, index);
            self.guarded(guard, format!("put_{accessor}({arguments}, {value});"));
        } else {
            for (lane, &(index, guard)) in access.lanes.iter().enumerate().filter(|lane| lane.1 .1 != NEVER) {
                let (accessor, arguments) = self.accessor(access, &format, index);
                let value =
                    if access.lanes.len() == 1 { value.into() } else { format!("lane{lane}({value})") };
                self.guarded(guard, format!("put_{accessor}({arguments}, {value});"));
            }
        }
    }

    pub(super) fn prefetch(&mut self, access: &Access, level: CacheLevel) {
        let (format, (index, guard)) = (self.format(access), access.lanes[0]);
        for suffix in &["", "_im"][..1 + usize::from(format.layout == Layout::Planar)] {
            // Most callbacks access the element that they are given.
            let offset = format.callback.map_or(String::new(), |_| format!(" + {}_offset", format.name));
            let pointer = self.pointer(&format!("{}{suffix}{offset}", format.name), index);
            let statement = match (self.program.lanes, level) {
                (1, _) => format!(r#"asm volatile("prefetch.global.L2 [%0];" :: "l"({pointer}));"#),
                (_, CacheLevel::First) => format!("fetch_near({pointer});"),
                (_, CacheLevel::Second) => format!("fetch_ahead({pointer});"),
            };
            self.guarded(guard, statement);
        }
    }

    fn guarded(&mut self, guard: Condition, statement: String) {
        let line =
            if guard == ALWAYS { statement } else { format!("if ({}) {statement}", self.condition(guard)) };
        self.line(line);
    }
}
