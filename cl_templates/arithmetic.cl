// Complex arithmetic. A `pair` is one complex number. A `cx` holds one for each of LANES lines, as a `part`
// of real and a `part` of imaginary values.

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define real double
#else
#define real float
#endif

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define FUNCTION static inline __attribute__((always_inline))
#define pair JOIN(real, 2)

#if LANES == 1
#define part real
#define cx pair
#define make(re, im) ((cx)((real)(re), (real)(im)))
#else
#define part JOIN(real, LANES)
#define cx clfftx_cx
typedef struct {
    part x, y;
} cx;
FUNCTION cx clfftx_make(part re, part im) {
    cx made = {re, im};
    return made;
}
#define make(re, im) clfftx_make((part)(re), (part)(im))
#endif

// Where the plan does not know that `fma` is fast, the compiler may.
#if HAS_FMA || defined(FP_FAST_FMAF)
#define madd(a, b, c) fma(a, (part)(b), c)
#else
#define madd(a, b, c) ((a) * (b) + (c))
#endif

#define zero make(0, 0)
#define add(a, b) make(a.x + b.x, a.y + b.y)
#define subtract(a, b) make(a.x - b.x, a.y - b.y)
#define times(a, factor) make(a.x * (real)(factor), a.y * (real)(factor))
#define multiply(a, b) make(madd(a.x, b.x, -(a.y * b.y)), madd(a.x, b.y, a.y * b.x))

// a * (1 + b) for a small b, with one rounding at a's magnitude.
#define nudge(a, b) make(a.x + madd(a.x, b.x, -(a.y * b.y)), a.y + madd(a.x, b.y, a.y * b.x))
