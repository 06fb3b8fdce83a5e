// Element functions for the first of two sweeps along an axis that is longer than a chunk. REAL stands for the
// precision's type. `place` holds the chunk's first column, the transforms of each column, the number of columns, the
// axis's length, the bits that index `fine`, and whether the direction is backward.

// A root is a coarse one times 1 + a fine one, which keeps the low bits of the fine one.
REAL2 turn(REAL2 value, const long *index, long transform, __global const void *place, __global const void *coarse,
           __global const void *fine) {
    __global const long *at = place;
    const long exponent = (at[0] + transform / at[1]) * index[0];
    const REAL2 c = ((__global const REAL2 *)coarse)[exponent >> at[4]];
    const REAL2 f = ((__global const REAL2 *)fine)[exponent & ((1L << at[4]) - 1)];
    const REAL re = c.x + (c.x * f.x - c.y * f.y), forward = c.y + (c.x * f.y + c.y * f.x);
    const REAL im = at[5] ? -forward : forward;
    return (REAL2)(value.x * re - value.y * im, value.x * im + value.y * re);
}

// The real part of the transform of half a spectrum is that of the whole, if each bin also counts for its mirror image.
REAL2 unfold(REAL2 value, const long *index, long transform, __global const void *place) {
    __global const long *at = place;
    const long twice = 2 * (index[0] * at[2] + at[0] + transform / at[1]);
    if (twice > at[3]) return (REAL2)(0);
    return twice == 0 || twice == at[3] ? (REAL2)(value.x, 0) : value + value;
}
