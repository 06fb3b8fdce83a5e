// A sum of products, divided by its magnitude. A product can leave the range of a `real` although its factors and
// the result lie within it, so the sum keeps an exponent of its own.

#if LANES == 1
#define whole int
#else
#define whole JOIN(int, LANES)
#endif
// That of zero. No product of it comes near one of two other numbers.
#define LEAST_EXPONENT (-8000)

// `value` times 2 to the `exponent`.
typedef struct {
    cx value;
    whole exponent;
} clfftx_unbounded;

FUNCTION whole clfftx_exponent(cx a) {
    return clamp(ilogb(fmax(fabs(a.x), fabs(a.y))), LEAST_EXPONENT, 2000);
}

FUNCTION cx clfftx_shifted(cx a, whole by) {
    return make(ldexp(a.x, by), ldexp(a.y, by));
}

#define product_of clfftx_product_of
FUNCTION clfftx_unbounded product_of(cx a, cx b) {
    const whole of_a = clfftx_exponent(a), of_b = clfftx_exponent(b);
    const cx small_a = clfftx_shifted(a, -of_a), small_b = clfftx_shifted(b, -of_b);
    clfftx_unbounded product;
    product.value = multiply(small_a, small_b);
    product.exponent = of_a + of_b;
    return product;
}

#define sum_of clfftx_sum_of
FUNCTION clfftx_unbounded sum_of(clfftx_unbounded a, clfftx_unbounded b) {
    clfftx_unbounded sum;
    sum.exponent = max(a.exponent, b.exponent);
    const cx first = clfftx_shifted(a.value, a.exponent - sum.exponent);
    const cx second = clfftx_shifted(b.value, b.exponent - sum.exponent);
    sum.value = add(first, second);
    return sum;
}

// a / |a|, or 0. Dividing by the larger part first keeps the squares from vanishing.
#define unit clfftx_unit
FUNCTION cx unit(clfftx_unbounded a) {
    const part larger = fmax(fabs(a.value.x), fabs(a.value.y));
    const part divisor = larger == (real)0 ? (part)(1) : larger;
    const part re = a.value.x / divisor, im = a.value.y / divisor;
    const part magnitude = sqrt(fmax(re * re + im * im, (part)(0.5f)));
    return make(re / magnitude, im / magnitude);
}
