/* What the examples on real data start from. */
#ifndef PLANS_H
#define PLANS_H

#include <clfftx.h>

#include "check.h"
#include "device.h"
#include "files.h"

/* Bins in the spectrum of a real picture. */
static inline size_t bin_count(const size_t lengths[2]) {
    return (lengths[0] / 2 + 1) * lengths[1];
}

/* Packed real data to its packed spectrum, which is the form that a convolution takes. */
static inline clfftPlanHandle make_real_plan(const TestDevice *device, clfftDim dim, const size_t *lengths) {
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device->context, dim, lengths));
    CHECK_FFT(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_FFT(clfftxPackPlan(plan));
    return plan;
}

static inline cl_mem make_hann_taper(const TestDevice *device, size_t length) {
    float *weights = allocate(length, sizeof *weights);
    CHECK_FFT(clfftxFillTaper(CLFFTX_HANN, 0, CL_FALSE, CLFFT_SINGLE, length, weights));
    cl_mem taper = make_buffer(device, length * sizeof *weights, weights);
    free(weights);
    return taper;
}

static inline void enqueue(TestDevice *device, clfftPlanHandle plan, cl_mem input, cl_mem output) {
    CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device->queue, 0, NULL, NULL, &input, &output, NULL));
}

#endif
