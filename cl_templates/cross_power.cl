// A sum of products, divided by its magnitude. A product can leave the range of a `real` although its factors and
// the result lie within it, so all are scaled by the exponent of the largest.

#if LANES == 1
#define whole int
#else
#define whole JOIN(int, LANES)
#endif
// That of zero. No product of it comes near one of two other numbers.
#define LEAST_EXPONENT (-8000)

FUNCTION whole clfftx_exponent(cx a) {
    return clamp(ilogb(fmax(fabs(a.x), fabs(a.y))), (whole)(LEAST_EXPONENT), (whole)(2000));
}

FUNCTION cx clfftx_shifted(cx a, whole by) {
    return make(ldexp(a.x, by), ldexp(a.y, by));
}

#define exponent_of_product clfftx_exponent_of_product
FUNCTION whole exponent_of_product(cx a, cx b) {
    return clfftx_exponent(a) + clfftx_exponent(b);
}

// a b / 2^top
#define product_below clfftx_product_below
FUNCTION cx product_below(whole top, cx a, cx b) {
    const whole of_a = clfftx_exponent(a);
    const cx small_a = clfftx_shifted(a, -of_a), small_b = clfftx_shifted(b, of_a - top);
    return multiply(small_a, small_b);
}

// a / |a|, or 0. Dividing by the larger part first keeps the squares from vanishing.
#define unit clfftx_unit
FUNCTION cx unit(cx a) {
    const part larger = fmax(fabs(a.x), fabs(a.y));
    const part divisor = larger == (real)0 ? (part)(1) : larger;
    const part re = a.x / divisor, im = a.y / divisor;
    const part magnitude = sqrt(fmax(re * re + im * im, (part)(0.5f)));
    return make(re / magnitude, im / magnitude);
}
