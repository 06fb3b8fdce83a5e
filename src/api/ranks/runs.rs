//! A rank's messages as runs of bytes, whose counts and lengths fit MPI's `int`.

use std::ops::Range;

use crate::split::Rect;

/// The most bytes of one message. It is well below 2^31, near which some networks fail too.
pub const LARGEST_MESSAGE: u64 = 1 << 30;

/// One message for each rank, within one array of bytes.
#[derive(Debug, Default, PartialEq)]
pub struct Runs {
    /// How many runs each rank's message has. They follow one another in the other two lists.
    pub counts: Vec<i32>,
    pub offsets: Vec<isize>,
    pub lengths: Vec<i32>,
}

impl Runs {
    /// The bytes of each rect whose places in its order of travel lie in `portion`. The array starts at `base`.
    pub(super) fn of(rects: &[Option<Rect>], base: u64, portion: Range<u64>) -> Self {
        let mut runs = Self::default();
        for rect in rects {
            let before = runs.offsets.len();
            if let Some(rect) = rect {
                let (mut at, end) = (portion.start, portion.end.min(rect.bytes()));
                while at < end {
                    let length = (rect.run - at % rect.run).min(end - at);
                    runs.offsets.push((rect.start_of_run(at / rect.run) + at % rect.run - base) as isize);
                    runs.lengths.push(length as i32);
                    at += length;
                }
            }
            runs.counts.push((runs.offsets.len() - before) as i32);
        }
        runs
    }

    pub(super) fn lie_within(&self, bytes: usize) -> bool {
        let fits = |(&offset, &length): (&isize, &i32)| {
            offset >= 0 && length > 0 && offset as usize + length as usize <= bytes
        };
        self.offsets.iter().zip(&self.lengths).all(fits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portions_cut_through_runs() {
        let rects =
            [None, Some(Rect { offset: 100, run: 8, repeats: vec![(3, 20)] }), Some(Rect::flat(10, 4))];
        let runs = |counts: &[i32], offsets: &[isize], lengths: &[i32]| Runs {
            counts: counts.to_vec(),
            offsets: offsets.to_vec(),
            lengths: lengths.to_vec(),
        };
        assert_eq!(Runs::of(&rects, 10, 0..10), runs(&[0, 2, 1], &[90, 110, 0], &[8, 2, 4]));
        assert_eq!(Runs::of(&rects, 10, 10..20), runs(&[0, 2, 0], &[112, 130], &[6, 4]));
        assert_eq!(Runs::of(&rects, 10, 20..30), runs(&[0, 1, 0], &[134], &[4]));
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn a_message_beyond_the_largest_int_travels_in_portions() {
        let (rects, start) = ([Some(Rect::flat(1 << 33, (1 << 35) + 8))], 1 << 35);
        let middle = Runs::of(&rects, 0, start - LARGEST_MESSAGE..start);
        assert_eq!((middle.offsets, middle.lengths), (vec![(1 << 33) + (31 << 30)], vec![1 << 30]));
        let last = Runs::of(&rects, 0, start..start + LARGEST_MESSAGE);
        assert_eq!((last.offsets, last.lengths), (vec![(1 << 33) + (1 << 35)], vec![8]));
    }
}
