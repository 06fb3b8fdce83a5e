//! Loads and stores in PTX.

use super::index::kind_of;
use super::Assembler;
use crate::ir::index::{Int, ALWAYS};
use crate::ir::{Access, Element, Port};
use crate::problem::{Layout, Side};
use crate::schedule::{Argument, Number};

pub struct Address {
    register: String,
    offset: u64,
}

impl Address {
    pub fn text(&self, further: u64) -> String {
        format!("[{}+{}]", self.register, self.offset + further)
    }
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
                (Port::Scratch(region), _) => match Number::of_region(region) {
                    Some(offset) => (Argument::Scratch, offset, 1),
                    None => return this.argument(Argument::Scratch),
                },
                (Port::Input, Some((side, offset))) => (Argument::Input(plane), offset, side.element_bytes()),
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
            offset @ ..0x4000_0000 => Address { register, offset },
            far => {
                Address { register: self.compute(kind, "add.u64", &[&register, &far.to_string()]), offset: 0 }
            }
        }
    }

    fn transfers(&mut self, access: &Access) -> Vec<Transfer> {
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
        let Some((_, offset)) = side.filter(|_| access.element == Element::RealPair) else {
            return vec![transfer(address.text(0), 0..if access.element == Element::Real { 1 } else { 2 })];
        };
        // Two neighbouring reals move at once, unless the enqueue's offset is odd.
        let [even, odd] = ["setp.eq.u64", "setp.ne.u64"].map(|comparison| {
            let parity = self.at_entry(|this| {
                let offset = this.number(offset);
                let low_bit = this.compute("u64", "and.b64", &[&offset, "1"]);
                this.compute("pred", comparison, &[&low_bit, "0"])
            });
            Some(
                predicate
                    .as_ref()
                    .map_or(parity.clone(), |guard| self.compute("pred", "and.pred", &[guard, &parity])),
            )
        });
        vec![
            Transfer { predicate: even, address: address.text(0), parts: 0..2 },
            Transfer { predicate: odd.clone(), address: address.text(0), parts: 0..1 },
            Transfer { predicate: odd, address: address.text(bytes), parts: 1..2 },
        ]
    }

    fn space(&self, access: &Access, is_store: bool) -> &'static str {
        match access.port {
            Port::Tile | Port::ZeroBins => "shared",
            Port::Table(_) | Port::Filter => "global.nc",
            _ if !access.hinted => "global",
            // Evicted first, which leaves the cache to the data between the passes.
            _ if self.program.trails() => "global.cs",
            // Stores do not displace the twiddles, and a narrow load fetches what the next groups will need.
            _ if is_store => "global.L1::no_allocate",
            _ => "global.L2::256B",
        }
    }

    fn move_parts(&mut self, access: &Access, registers: &[String; 2], is_store: bool) {
        for Transfer { predicate, address, parts } in self.transfers(access) {
            let predicate = predicate.map_or(String::new(), |predicate| format!("@{predicate} "));
            let kind = format!(
                "{}{}.{}",
                self.space(access, is_store),
                if parts.len() == 2 { ".v2" } else { "" },
                self.real
            );
            let data = format!("{{{}}}", registers[parts].join(", "));
            self.emit(match is_store {
                true => format!("{predicate}st.{kind} {address}, {data}"),
                false => format!("{predicate}ld.{kind} {data}, {address}"),
            });
        }
    }

    pub(super) fn load(&mut self, access: &Access) -> [String; 2] {
        let registers = [self.fresh(self.real), self.fresh(self.real)];
        let loaded = match access.element {
            _ if access.lanes[0].1 != ALWAYS => 0,
            Element::Real => 1,
            Element::RealPair if self.side(access.port).is_some() => 0,
            _ => 2,
        };
        for register in &registers[loaded..] {
            self.emit(format!("mov.{} {register}, {}", self.real, self.literal(0.0)));
        }
        self.move_parts(access, &registers, false);
        registers
    }

    pub(super) fn prefetch(&mut self, access: &Access) {
        for Transfer { predicate, address, .. } in self.transfers(access) {
            let predicate = predicate.map_or(String::new(), |predicate| format!("@{predicate} "));
            self.emit(format!("{predicate}prefetch.global.L2 {address}"));
        }
    }

    pub(super) fn store(&mut self, access: &Access, registers: &[String; 2]) {
        self.move_parts(access, registers, true);
    }
}
