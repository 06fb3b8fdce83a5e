/* The signal that both legacy programs transform: a cosine whose spectrum is one known bin. */
#ifndef TONE_H
#define TONE_H

#include <math.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "device.h"

enum { SAMPLES = 1000, BINS = SAMPLES / 2 + 1, CYCLES = 50 };

static inline cl_mem make_tone(const TestDevice *device) {
    float signal[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) signal[i] = (float)cos(2 * M_PI * CYCLES * i / SAMPLES);
    return make_buffer(device, sizeof signal, signal);
}

static inline void check_spectrum(const TestDevice *device, cl_mem spectrum) {
    float bins[BINS][2];
    read_buffer(device, spectrum, sizeof bins, bins);
    for (int k = 0; k < BINS; k++) CHECK(hypot(bins[k][0] - (k == CYCLES ? SAMPLES / 2 : 0), bins[k][1]) < 1e-3);
    printf("Bin %d is %.3f, and all others are 0.\n", CYCLES, bins[CYCLES][0]);
}

#endif
