//! Copies to memory that will not be read soon.

/// A shorter run gains less than its fence costs.
const LEAST_BYTES: usize = 64 << 10;

/// As `copy_from_slice`. Where the processor can, it spares the host's memory a read of each line that it overwrites.
pub fn copy(to: &mut [u8], from: &[u8]) {
    let done = if to.len() < LEAST_BYTES { 0 } else { copy_most(to, from) };
    to[done..].copy_from_slice(&from[done..]);
}

/// Returns how many of the first bytes it has copied.
#[cfg(target_arch = "x86_64")]
fn copy_most(to: &mut [u8], from: &[u8]) -> usize {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128, _MM_HINT_T1};
    const LINE: usize = 64;
    // Several streams keep more reads under way. They lie apart in their pages, so that they share no set of a cache.
    const STREAMS: usize = 4;
    const SKEW: usize = 4096 / STREAMS;
    const AHEAD: usize = 1024;

    assert_eq!(to.len(), from.len());
    let head = to.as_ptr().addr().wrapping_neg() % LINE;
    to[..head].copy_from_slice(&from[..head]);
    let each = (to.len() - head) / STREAMS / LINE * LINE - SKEW;
    let (to, from) = (to[head..].as_mut_ptr(), from[head..].as_ptr());
    // SAFETY: the streams lie within both slices, and the target's lines are aligned. A prefetch may go anywhere. The
    // fence comes before any other access to the target.
    unsafe {
        for at in (0..each).step_by(LINE) {
            for line in (0..STREAMS).map(|stream| stream * each + at) {
                _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(line + AHEAD).cast());
                for part in [0, 16, 32, 48] {
                    _mm_stream_si128(
                        to.add(line + part).cast(),
                        _mm_loadu_si128(from.add(line + part).cast()),
                    );
                }
            }
        }
        _mm_sfence();
    }
    head + STREAMS * each
}

#[cfg(not(target_arch = "x86_64"))]
fn copy_most(_: &mut [u8], _: &[u8]) -> usize {
    0
}

#[test]
fn any_start_and_length_is_copied_and_nothing_beside_it() {
    let from: Vec<u8> = (0..3 * LEAST_BYTES).map(|at| 1 + (at % 251) as u8).collect();
    for (start, length) in [(3, 100), (0, LEAST_BYTES), (17, LEAST_BYTES + 1), (63, 2 * LEAST_BYTES + 255)] {
        let mut to = vec![0; from.len()];
        copy(&mut to[start..][..length], &from[5..][..length]);
        assert!(to[start..][..length] == from[5..][..length]);
        assert_eq!(to.iter().filter(|&&byte| byte != 0).count(), length);
    }
}
