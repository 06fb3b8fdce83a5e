// The real numbers that are stored in place of complex ones.

#define power_of(a) make(madd(a.x, a.x, a.y * a.y), 0)

// A number beyond LARGE or below its inverse is first shifted by 2^SHIFT, so that its square stays in range.
#if IS_DOUBLE
#define LARGE 0x1p400
#define SHIFT 600
#define SHIFTED 0x1p600
#define DECIBELS_OF_TWO 3.010299956639812
#else
#define LARGE 0x1p50f
#define SHIFT 90
#define SHIFTED 0x1p90f
#define DECIBELS_OF_TWO 3.0103f
#endif

#define by_size clfftx_by_size
FUNCTION part by_size(cx a, real of_small, real of_ordinary, real of_large) {
    const part size = fmax(fabs(a.x), fabs(a.y));
    return size > LARGE ? (part)(of_large) : size < 1 / LARGE ? (part)(of_small) : (part)(of_ordinary);
}

#define shifted_power clfftx_shifted_power
FUNCTION part shifted_power(cx a) {
    const part factor = by_size(a, SHIFTED, 1, 1 / SHIFTED), re = a.x * factor, im = a.y * factor;
    return madd(re, re, im * im);
}

#define magnitude_of clfftx_magnitude_of
FUNCTION cx magnitude_of(cx a) {
    return make(sqrt(shifted_power(a)) * by_size(a, 1 / SHIFTED, 1, SHIFTED), 0);
}

// Unlike fmax, the comparison lets a NaN through.
#define decibels_of clfftx_decibels_of
FUNCTION cx decibels_of(cx a, real least) {
    const part level = (log2(shifted_power(a)) + by_size(a, -2 * SHIFT, 0, 2 * SHIFT)) * DECIBELS_OF_TWO;
    return make(level < least ? (part)(least) : level, 0);
}
