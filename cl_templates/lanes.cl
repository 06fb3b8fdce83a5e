// Moving between a cx and the pairs of its lanes.

#if IS_DOUBLE
#define mask JOIN(long, LANES)
#define lane_mask(condition) ((condition) ? -1L : 0L)
#else
#define mask JOIN(int, LANES)
#define lane_mask(condition) ((condition) ? -1 : 0)
#endif
#define blend(chosen, a, b) make(select(b.x, a.x, chosen), select(b.y, a.y, chosen))

// `low` and `high` are vectors of whole pairs: the first and the second half of the lanes.
#define unzip clfftx_unzip
FUNCTION cx unzip(part low, part high) {
    return make((part)(low.even, high.even), (part)(low.odd, high.odd));
}
#define zip clfftx_zip
FUNCTION cx zip(cx a) {
    cx zipped = a;
    zipped.x.even = a.x.lo, zipped.x.odd = a.y.lo;
    zipped.y.even = a.x.hi, zipped.y.odd = a.y.hi;
    return zipped;
}

#define spread clfftx_spread
FUNCTION cx spread(pair a) {
    return make(a.x, a.y);
}

#if LANES == 2
#define gather(a, b) unzip(a, b)
#define lane0(a) zip(a).x
#define lane1(a) zip(a).y
#elif LANES == 4
#define gather(a, b, c, d) unzip((part)(a, b), (part)(c, d))
#define lane0(a) zip(a).x.s01
#define lane1(a) zip(a).x.s23
#define lane2(a) zip(a).y.s01
#define lane3(a) zip(a).y.s23
#else
#define gather(a, b, c, d, e, f, g, h) unzip((part)(a, b, c, d), (part)(e, f, g, h))
#define lane0(a) zip(a).x.s01
#define lane1(a) zip(a).x.s23
#define lane2(a) zip(a).x.s45
#define lane3(a) zip(a).x.s67
#define lane4(a) zip(a).y.s01
#define lane5(a) zip(a).y.s23
#define lane6(a) zip(a).y.s45
#define lane7(a) zip(a).y.s67
#endif

// Lanes that lie side by side in a buffer.
#define get_part(at, p) JOIN(vload, LANES)(at, (__global const real *)(p))
#define put_part(at, p, value) JOIN(vstore, LANES)(value, at, (__global real *)(p))
#define get_real_lanes(p) make(get_part(0, p), 0)
#define put_real_lanes(p, a) put_part(0, p, a.x)
#define get_planar_lanes(re, im) make(get_part(0, re), get_part(0, im))
#define put_planar_lanes(re, im, a) (put_part(0, re, a.x), put_part(0, im, a.y))
#define get_pair_lanes(p) unzip(get_part(0, p), get_part(1, p))
#define put_pair_lanes(p, a) (put_part(0, p, zip(a).x), put_part(1, p, zip(a).y))
