/* Functions for frame_filter, which defines WIDTH and HEIGHT. A spectrum has HEIGHT rows of
 * WIDTH / 2 + 1 bins, and the second half of the rows are the negative frequencies. */

/* The gain of a Gaussian blur of `sigma` pixels. */
float gaussian(const long *bin, float sigma) {
    float2 cycles_per_pixel = (float2)((float)bin[0] / WIDTH, (float)min(bin[1], HEIGHT - bin[1]) / HEIGHT);
    return exp(-2 * M_PI_F * M_PI_F * sigma * sigma * dot(cycles_per_pixel, cycles_per_pixel));
}

float2 blur(float2 value, const long *bin, long transform) {
    return value * gaussian(bin, 6);
}

float2 sharpen(float2 value, const long *bin, long transform) {
    return value * (3 - 2 * gaussian(bin, 2));
}

/* Two inputs: the detail of the first on the broad shapes of the second. */
float2 hybrid(float2 value, const long *bin, long transform, __global const void *second) {
    float2 other = ((__global const float2 *)second)[bin[1] * (WIDTH / 2 + 1) + bin[0]];
    return mix(value, other, gaussian(bin, 6));
}
