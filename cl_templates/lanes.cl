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

// Four neighbouring reals of each lane. The shuffles keep within groups of four lanes, where they are cheapest.
#if LANES >= 4
#define quad clfftx_quad
typedef struct {
    part p0, p1, p2, p3;
} quad;
#define make_quad clfftx_make_quad
FUNCTION quad make_quad(part p0, part p1, part p2, part p3) {
    quad made = {p0, p1, p2, p3};
    return made;
}

#define get_four(p) vload4(0, (__global const real *)(p))
#define put_four(p, value) vstore4(value, 0, (__global real *)(p))
#if LANES == 4
#define low_singles(a, b) (part)(a.s0, b.s0, a.s1, b.s1)
#define high_singles(a, b) (part)(a.s2, b.s2, a.s3, b.s3)
#define low_twos(a, b) (part)(a.s01, b.s01)
#define high_twos(a, b) (part)(a.s23, b.s23)
#define get_quads(a, b, c, d) clfftx_transposed(make_quad(get_four(a), get_four(b), get_four(c), get_four(d)))
#define put_quads(value, a, b, c, d) \
    do { \
        const quad rows = clfftx_transposed(value); \
        put_four(a, rows.p0), put_four(b, rows.p1), put_four(c, rows.p2), put_four(d, rows.p3); \
    } while (0)
#else
#define low_singles(a, b) (part)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5)
#define high_singles(a, b) (part)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7)
#define low_twos(a, b) (part)(a.s01, b.s01, a.s45, b.s45)
#define high_twos(a, b) (part)(a.s23, b.s23, a.s67, b.s67)
#define get_fours(low, high) (part)(get_four(low), get_four(high))
#define get_quads(a, b, c, d, e, f, g, h) \
    clfftx_transposed(make_quad(get_fours(a, e), get_fours(b, f), get_fours(c, g), get_fours(d, h)))
#define put_quads(value, a, b, c, d, e, f, g, h) \
    do { \
        const quad rows = clfftx_transposed(value); \
        put_four(a, rows.p0.lo), put_four(b, rows.p1.lo), put_four(c, rows.p2.lo), put_four(d, rows.p3.lo); \
        put_four(e, rows.p0.hi), put_four(f, rows.p1.hi), put_four(g, rows.p2.hi), put_four(h, rows.p3.hi); \
    } while (0)
#endif

FUNCTION quad clfftx_transposed(quad q) {
    const part a = low_singles(q.p0, q.p1), b = low_singles(q.p2, q.p3);
    const part c = high_singles(q.p0, q.p1), d = high_singles(q.p2, q.p3);
    return make_quad(low_twos(a, b), high_twos(a, b), low_twos(c, d), high_twos(c, d));
}
#endif

// PoCL ignores OpenCL's prefetch. A compiler that targets the CPU itself has a builtin, which takes a plain address.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define fetch_ahead(p) __builtin_prefetch((const void *)(uintptr_t)(p), 0, 2)
#define fetch_near(p) __builtin_prefetch((const void *)(uintptr_t)(p), 0, 3)
#else
#define fetch_ahead(p) prefetch((__global const uchar *)(p), 1)
#define fetch_near(p) ((void)0)
#endif
