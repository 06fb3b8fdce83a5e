/* A program written for clAmdFft, which knows nothing of clfftx. Link it with -lclAmdFft.Runtime. */
#include <clAmdFft.h>

#include "tone.h"

int main(void) {
    TestDevice device = open_test_device();
    cl_mem signal = make_tone(&device), spectrum = make_buffer(&device, BINS * sizeof(cl_float2), NULL);
    size_t length = SAMPLES;
    clAmdFftSetupData setup;
    clAmdFftPlanHandle plan;

    CHECK_FFT(clAmdFftInitSetupData(&setup));
    CHECK_FFT(clAmdFftSetup(&setup));
    CHECK_FFT(clAmdFftCreateDefaultPlan(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(clAmdFftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clAmdFftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_FFT(clAmdFftBakePlan(plan, 1, &device.queue, NULL, NULL));
    CHECK_FFT(clAmdFftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &signal, &spectrum, NULL));
    check_spectrum(&device, spectrum);

    CHECK_FFT(clAmdFftDestroyPlan(&plan));
    CHECK_FFT(clAmdFftTeardown());
    clReleaseMemObject(signal);
    clReleaseMemObject(spectrum);
    close_test_device(&device);
    return 0;
}
