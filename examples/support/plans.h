/* The two plans that the examples on pictures start from. */
#ifndef PLANS_H
#define PLANS_H

#include <clfftx.h>

#include "check.h"
#include "device.h"

/* Bins in the spectrum of a real picture. */
static inline size_t bin_count(const size_t lengths[2]) {
    return (lengths[0] / 2 + 1) * lengths[1];
}

/* A packed real picture to another. It needs a convolution or a spectrum function. */
static inline clfftPlanHandle make_filter_plan(const TestDevice *device, const size_t lengths[2]) {
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device->context, CLFFT_2D, lengths));
    CHECK_FFT(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    return plan;
}

/* A packed real picture to its packed spectrum, which is the form that a convolution takes. */
static inline clfftPlanHandle make_spectrum_plan(const TestDevice *device, const size_t lengths[2]) {
    clfftPlanHandle plan = make_filter_plan(device, lengths);
    size_t halved_rows[2] = {1, lengths[0] / 2 + 1};
    CHECK_FFT(clfftSetPlanOutStride(plan, CLFFT_2D, halved_rows));
    CHECK_FFT(clfftSetPlanDistance(plan, lengths[0] * lengths[1], bin_count(lengths)));
    return plan;
}

static inline void enqueue(TestDevice *device, clfftPlanHandle plan, cl_mem input, cl_mem output) {
    CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device->queue, 0, NULL, NULL, &input, &output, NULL));
}

/* The spectra of `count` pictures on the host. */
static inline cl_mem make_spectra(TestDevice *device, const size_t lengths[2], size_t count, const float *values) {
    cl_mem input = make_buffer(device, count * lengths[0] * lengths[1] * sizeof(float), values);
    cl_mem spectra = make_buffer(device, count * bin_count(lengths) * sizeof(cl_float2), NULL);
    clfftPlanHandle plan = make_spectrum_plan(device, lengths);
    CHECK_FFT(clfftSetPlanBatchSize(plan, count));
    enqueue(device, plan, input, spectra);
    CHECK_FFT(clfftDestroyPlan(&plan));
    clReleaseMemObject(input);
    return spectra;
}

#endif
