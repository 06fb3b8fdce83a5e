//! Loads and stores in PTX.

use super::assembler::{Assembler, Motion, Pairs};
use super::index::kind_of;
use crate::ir::index::{Int, ALWAYS};
use crate::ir::{Access, Element, Expression, Port, Statement};
use crate::kernel::{Argument, Number};
use crate::problem::{Layout, Side, Slot};

/// An instruction holds a signed offset of 32 bits, which takes this and a little more.
const NEAR_BYTES: u64 = 1 << 30;

pub struct Address {
    register: String,
    offset: u64,
}

impl Address {
    pub fn text(&self, further: u64) -> String {
        format!("[{}+{}]", self.register, self.offset + further)
    }
}

/// Whether two neighbouring reals move in one instruction or in two.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Whole,
    Split,
}

/// One instruction's share of an access.
struct Transfer {
    predicate: Option<String>,
    address: String,
    /// Of the real and the imaginary part.
    parts: std::ops::Range<usize>,
}

impl<'a> Assembler<'a> {
    fn side(&self, port: Port) -> Option<(&'a Side, Number)> {
        match port {
            Port::Input => Some((&self.problem.input, Number::InputOffset)),
            Port::Output => Some((&self.problem.output, Number::OutputOffset)),
            _ => None,
        }
    }

    fn base(&mut self, port: Port, plane: usize) -> String {
        self.at_entry(|this| {
            let (buffer, offset, unit) = match (port, this.side(port)) {
                (Port::Tile, _) => return this.compute("u32", "mov.u32", &["tile"]),
                (Port::ZeroBins, _) => return this.compute("u32", "mov.u32", &["zero_bins"]),
                (Port::Table(number), _) => return this.table(number),
                (Port::Taper(role, axis), _) => {
                    return this.argument(Argument::Slot(Slot::Taper(role, axis)))
                }
                (Port::Energies, _) => return this.argument(Argument::Slot(Slot::Energies)),
                (Port::Scratch(region), _) => match Number::of_region(region) {
                    Some(offset) => (Argument::Scratch, offset, 1),
                    None => return this.argument(Argument::Scratch),
                },
                (Port::Input, Some((side, offset))) => (Argument::Input(plane), offset, side.element_bytes()),
                (_, Some((side, offset))) if this.shares_buffers => {
                    (Argument::Input(plane), offset, side.element_bytes())
                }
                (_, Some((side, offset))) => (Argument::Output(plane), offset, side.element_bytes()),
                (_, None) => return this.argument(Argument::FilterSpectra),
            };
            let (buffer, offset) = (this.argument(buffer), this.number(offset));
            this.compute("u64", "mad.lo.u64", &[&offset, &unit.to_string(), &buffer])
        })
    }

    pub(super) fn address(&mut self, port: Port, plane: usize, index: Int, element_bytes: u64) -> Address {
        let base = self.base(port, plane);
        let (varying, fixed) = self.program.indices.varying_and_fixed(index);
        let (varying, kind) = (self.sum(&varying), kind_of(&base));
        let varying = if kind == "u32" { self.convert(varying, kind) } else { varying };
        let operation =
            if kind_of(&varying) == kind { format!("mad.lo.{kind}") } else { "mad.wide.u32".into() };
        let register = self.compute(kind, &operation, &[&varying, &element_bytes.to_string(), &base]);
        match fixed * element_bytes {
            offset @ ..NEAR_BYTES => Address { register, offset },
            far => {
                Address { register: self.compute(kind, "add.u64", &[&register, &far.to_string()]), offset: 0 }
            }
        }
    }

    fn transfers(&mut self, access: &Access, width: Width) -> Vec<Transfer> {
        let ((index, guard), port, bytes) = (access.lanes[0], access.port, self.problem.precision.bytes());
        let predicate = (guard != ALWAYS).then(|| self.condition(guard));
        let side = self.side(port);
        let transfer = |address: String, parts| Transfer { predicate: predicate.clone(), address, parts };
        if side.is_some_and(|side| side.0.layout == Layout::Planar) {
            return [0, 1]
                .map(|plane| transfer(self.address(port, plane, index, bytes).text(0), plane..plane + 1))
                .into();
        }
        let address = self.address(port, 0, index, bytes << u32::from(access.element == Element::Complex));
        if width == Width::Split {
            return [0, 1].map(|part| transfer(address.text(part as u64 * bytes), part..part + 1)).into();
        }
        vec![transfer(address.text(0), 0..if access.element == Element::Real { 1 } else { 2 })]
    }

    fn space(&self, access: &Access, motion: Motion) -> &'static str {
        match access.port {
            Port::Tile | Port::ZeroBins => "shared",
            Port::Table(_) | Port::Filter | Port::Taper(..) => "global.nc",
            _ if !access.hinted => "global",
            // Evicted first, which leaves the cache to the data between the passes.
            _ if self.program.trails() => "global.cs",
            // Stores do not displace the twiddles, and a load also fetches what the next groups will need.
            _ if motion == Motion::Store => "global.L1::no_allocate",
            _ => "global.L2::256B",
        }
    }

    fn instructions(
        &mut self,
        access: &Access,
        registers: &[String; 2],
        motion: Motion,
        width: Width,
    ) -> String {
        let instruction = |this: &Self, Transfer { predicate, address, parts }| {
            let predicate = predicate.map_or(String::new(), |predicate| format!("@{predicate} "));
            let vector = if parts.len() == 2 { ".v2" } else { "" };
            let kind = format!("{}{vector}.{}", this.space(access, motion), this.real);
            let data = format!("{{{}}}", registers[parts].join(", "));
            match motion {
                Motion::Store => format!("{predicate}st.{kind} {address}, {data};\n"),
                Motion::Load => format!("{predicate}ld.{kind} {data}, {address};\n"),
            }
        };
        self.transfers(access, width).into_iter().map(|transfer| instruction(self, transfer)).collect()
    }

    fn pair_offset(&self, access: &Access) -> Option<Number> {
        self.side(access.port).filter(|_| access.element == Element::RealPair).map(|side| side.1)
    }

    fn move_parts(&mut self, access: &Access, registers: &[String; 2], motion: Motion) {
        let whole = self.instructions(access, registers, motion, Width::Whole);
        let Some(offset) = self.pair_offset(access) else { return self.write(&whole) };
        let split = self.instructions(access, registers, motion, Width::Split);
        let pairs = self.pairs.get_or_insert(Pairs { offset, motion, forms: Default::default() });
        pairs.forms.iter_mut().zip([whole, split]).for_each(|(all, own)| *all += &own);
    }

    /// Writes the collected pairs, unless they can wait until after the `next` statement.
    pub(super) fn flush_pairs(&mut self, next: Option<&Statement>) {
        let Some(Pairs { offset, motion, .. }) = self.pairs else { return };
        let can_wait = match next {
            Some(Statement::Let(_, Expression::Load(access))) if !matches!(access.port, Port::Taper(..)) => {
                motion == Motion::Load && self.pair_offset(access) == Some(offset)
            }
            Some(Statement::Store(access, _)) => {
                motion == Motion::Store && self.pair_offset(access) == Some(offset)
            }
            Some(Statement::Let(..)) => motion == Motion::Store,
            _ => false,
        };
        let Some(Pairs { forms: [whole, split], .. }) = self.pairs.take_if(|_| !can_wait) else { return };
        let is_odd = self.at_entry(|this| {
            let offset = this.number(offset);
            let low_bit = this.compute("u64", "and.b64", &[&offset, "1"]);
            this.compute("pred", "setp.ne.u64", &[&low_bit, "0"])
        });
        let (odd, end) = (self.new_label(), self.new_label());
        self.write(&format!("@{is_odd} bra.uni {odd};\n{whole}bra.uni {end};\n{odd}:\n{split}{end}:\n"));
    }

    pub(super) fn load(&mut self, access: &Access) -> [String; 2] {
        let registers = [self.fresh(self.real), self.fresh(self.real)];
        let loaded = match access.element {
            _ if access.lanes[0].1 != ALWAYS => 0,
            Element::Real => 1,
            _ => 2,
        };
        for register in &registers[loaded..] {
            self.emit(format!("mov.{} {register}, {}", self.real, self.literal(0.0)));
        }
        self.move_parts(access, &registers, Motion::Load);
        registers
    }

    pub(super) fn prefetch(&mut self, access: &Access) {
        for Transfer { predicate, address, .. } in self.transfers(access, Width::Whole) {
            let predicate = predicate.map_or(String::new(), |predicate| format!("@{predicate} "));
            self.emit(format!("{predicate}prefetch.global.L2 {address}"));
        }
    }

    pub(super) fn store(&mut self, access: &Access, registers: &[String; 2]) {
        self.move_parts(access, registers, Motion::Store);
    }
}
