//! Memory that remembers who touched each cell.

use super::counters::Order;

/// Who made an access, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub launch: usize,
    pub group: usize,
    /// The number of barriers passed that order this kind of memory.
    pub phase: usize,
    /// `None` for several work-items.
    pub item: Option<usize>,
}

#[derive(Clone, Default)]
struct Cell {
    /// The scalar that starts here, and its bytes.
    content: Option<(f64, u64)>,
    writer: Option<Stamp>,
    /// The first and the last reader since the write.
    readers: [Option<Stamp>; 2],
}

pub struct Store {
    cells: Vec<Cell>,
    cell_bytes: u64,
}

/// What the running group knows of another group's access in this launch.
pub type Known<'a> = &'a dyn Fn(Stamp) -> Option<Order>;

impl Stamp {
    fn follows(self, earlier: Option<Stamp>, needed: Order, known: Known) -> bool {
        match earlier.filter(|earlier| earlier.launch == self.launch) {
            None => true,
            Some(earlier) if earlier.group != self.group => known(earlier) >= Some(needed),
            Some(earlier) => earlier.phase < self.phase || earlier.item == self.item,
        }
    }
}

impl Store {
    pub fn new(bytes: u64, cell_bytes: u64) -> Self {
        Self { cells: vec![Cell::default(); bytes.div_ceil(cell_bytes) as usize], cell_bytes }
    }

    fn cells(&mut self, at: u64, bytes: u64) -> &mut [Cell] {
        let range = (at / self.cell_bytes) as usize..((at + bytes) / self.cell_bytes) as usize;
        self.cells.get_mut(range).expect("an access lies within its buffer")
    }

    pub fn peek(&mut self, at: u64, bytes: u64) -> Option<f64> {
        let cells = self.cells(at, bytes);
        cells[0]
            .content
            .filter(|content| content.1 == bytes && cells[1..].iter().all(|cell| cell.content.is_none()))
            .map(|content| content.0)
    }

    pub fn poke(&mut self, at: u64, bytes: u64, value: f64) {
        let cells = self.cells(at, bytes);
        cells.iter_mut().for_each(|cell| cell.content = None);
        cells[0].content = Some((value, bytes));
    }

    pub fn read(&mut self, at: u64, bytes: u64, now: Stamp, known: Known) -> f64 {
        for cell in self.cells(at, bytes) {
            let writer = cell.writer;
            assert!(now.follows(writer, Order::Visible, known), "race: {now:?} reads what {writer:?} writes");
            let is_shared =
                cell.readers[1].is_some_and(|last| Stamp { item: now.item, ..last } == now && last != now);
            cell.readers[0] = cell.readers[0].filter(|first| first.launch == now.launch).or(Some(now));
            cell.readers[1] = Some(Stamp { item: now.item.filter(|_| !is_shared), ..now });
        }
        self.peek(at, bytes).expect("only what was written is read")
    }

    pub fn write(&mut self, at: u64, bytes: u64, value: f64, now: Stamp, known: Known) {
        for cell in self.cells(at, bytes) {
            let [first, last] = cell.readers;
            for (earlier, needed) in [(cell.writer, Order::Landed), (first, Order::Made), (last, Order::Made)]
            {
                assert!(
                    now.follows(earlier, needed, known),
                    "race: {now:?} overwrites what {earlier:?} uses"
                );
            }
            (cell.writer, cell.readers) = (Some(now), [None; 2]);
        }
        self.poke(at, bytes, value);
    }

    /// Forgets who wrote some bytes, so that `is_untouched` speaks of the others.
    pub fn excuse(&mut self, at: u64, bytes: u64) {
        self.cells(at, bytes).iter_mut().for_each(|cell| cell.writer = None);
    }

    pub fn is_untouched(&self) -> bool {
        self.cells.iter().all(|cell| cell.writer.is_none())
    }
}
