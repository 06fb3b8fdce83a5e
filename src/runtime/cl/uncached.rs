//! Copies to memory that will not be read soon.

/// Less gains less than the fence costs.
const LEAST_BYTES: usize = 64 << 10;
/// In a shorter run, the partial lines at its ends take most of the time.
const LEAST_RUN: usize = 1 << 10;

/// Fills the runs, one after another, with the `packed` bytes. Where the processor can, it spares the host's memory a
/// read of each line that it overwrites.
pub fn spread<'a>(mut packed: &[u8], runs: impl Iterator<Item = &'a mut [u8]>) {
    let stores = (packed.len() >= LEAST_BYTES).then(Stores::default);
    for to in runs {
        let from;
        (from, packed) = packed.split_at(to.len());
        match &stores {
            Some(stores) if to.len() >= LEAST_RUN => stores.copy(to, from),
            _ => to.copy_from_slice(from),
        }
    }
}

/// Keeps what it has written borrowed until it is dropped, which completes the stores.
#[derive(Default)]
struct Stores<'a>(std::marker::PhantomData<fn(&'a ()) -> &'a ()>);

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128, _MM_HINT_T1};

    use super::{Stores, LEAST_BYTES};

    const LINE: usize = 64;
    /// Several streams keep more reads under way. They lie apart in their pages, so that they share no set of a cache.
    const STREAMS: usize = 4;
    const SKEW: usize = 4096 / STREAMS;
    const AHEAD: usize = 1024;

    impl<'a> Stores<'a> {
        pub fn copy(&self, to: &'a mut [u8], from: &[u8]) {
            assert_eq!(to.len(), from.len());
            let head = to.as_ptr().addr().wrapping_neg() % LINE;
            let lines = (to.len() - head) / LINE * LINE;
            let tail = head + lines;
            to[..head].copy_from_slice(&from[..head]);
            to[tail..].copy_from_slice(&from[tail..]);
            let each = if lines < LEAST_BYTES { 0 } else { lines / STREAMS / LINE * LINE - SKEW };
            let (to, from) = (to[head..].as_mut_ptr(), from[head..].as_ptr());
            // SAFETY: each line lies within both slices, and the target's is aligned. A prefetch may go anywhere.
            // Nothing else touches the line before the fence.
            let copy_line = |line: usize| unsafe {
                _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(line + AHEAD).cast());
                for at in [line, line + 16, line + 32, line + 48] {
                    _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
                }
            };
            for at in (0..each).step_by(LINE) {
                (0..STREAMS).for_each(|stream| copy_line(stream * each + at));
            }
            (STREAMS * each..lines).step_by(LINE).for_each(copy_line);
        }
    }

    impl Drop for Stores<'_> {
        fn drop(&mut self) {
            // SAFETY: every x86-64 has the instruction.
            unsafe { _mm_sfence() }
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl<'a> Stores<'a> {
    fn copy(&self, to: &'a mut [u8], from: &[u8]) {
        to.copy_from_slice(from);
    }
}

#[test]
fn runs_of_any_start_and_length_are_filled_and_nothing_beside_them() {
    let packed: Vec<u8> = (0..5 * LEAST_BYTES).map(|at| 1 + (at % 251) as u8).collect();
    for length in [100, LEAST_RUN, 4 * LEAST_RUN + 8, LEAST_BYTES, LEAST_BYTES + 65, 2 * LEAST_BYTES + 255] {
        for gap in [0, 17] {
            let count = packed.len() / length;
            let mut array = vec![0; count * (gap + length)];
            spread(&packed[..count * length], array.chunks_mut(gap + length).map(|row| &mut row[gap..]));
            for (row, from) in array.chunks(gap + length).zip(packed.chunks(length)) {
                assert!(row[..gap].iter().all(|&byte| byte == 0) && row[gap..] == *from, "{length}, {gap}");
            }
        }
    }
}
