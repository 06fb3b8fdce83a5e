#include <math.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "dft.h"

/* Decimation in time by the smallest factor. `roots` has those of unity of `length`, `root_step` apart. */
static void split(const Complex *in, size_t stride, Complex *out, size_t length, const Complex *roots, size_t root_step) {
    if (length == 1) {
        *out = *in;
        return;
    }
    size_t radix = 2;
    while (length % radix) radix++;
    size_t rest = length / radix;
    Complex parts[radix];
    for (size_t r = 0; r < radix; r++) split(in + r * stride, stride * radix, out + r * rest, rest, roots, root_step * radix);
    for (size_t low = 0; low < rest; low++) {
        for (size_t r = 0; r < radix; r++) parts[r] = out[r * rest + low];
        for (size_t bin = low; bin < length; bin += rest) {
            out[bin] = parts[0];
            for (size_t r = 1; r < radix; r++) out[bin] += parts[r] * roots[(unsigned long long)r * bin % length * root_step];
        }
    }
}

void reference_dft(const Shape *shape, Complex *data, int sign) {
    size_t count = shape->lengths[0] * shape->lengths[1] * shape->lengths[2] * shape->batch;
    for (size_t axis = 0, stride = 1; axis < 3; stride *= shape->lengths[axis++]) {
        size_t length = shape->lengths[axis];
        Complex *roots = malloc(2 * length * sizeof *roots), *line = roots + length;
        CHECK(roots);
        for (size_t k = 0; k < length; k++) roots[k] = cexpl(sign * 2 * acosl(-1) * k / length * I);
        for (size_t number = 0; number < count / length; number++) {
            Complex *first = data + number / stride * stride * length + number % stride;
            split(first, stride, line, length, roots, 1);
            for (size_t k = 0; k < length; k++) first[k * stride] = line[k];
        }
        free(roots);
    }
}
