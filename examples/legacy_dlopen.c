/* legacy.c without linking the library: it is opened at run time and called through its table of
 * function pointers.
 *
 * Usage: legacy_dlopen [LIBRARY]
 */
#include <clfftx_pfn.h>
#include <dlfcn.h>

#include "tone.h"

static void *library;

static void *find(const char *name) {
    void *variable = dlsym(library, name);
    if (!variable) FAIL("%s", dlerror());
    return variable;
}

/* dlsym gives the address of the variable, which holds the address of the function. */
#define PFN(name) (*(__typeof__(name##_pfn) *)find(#name "_pfn"))

int main(int argc, char **argv) {
    library = dlopen(argc > 1 ? argv[1] : "libclAmdFft.Runtime.so", RTLD_NOW);
    if (!library) FAIL("%s", dlerror());

    TestDevice device = open_test_device();
    cl_mem signal = make_tone(&device), spectrum = make_buffer(&device, BINS * sizeof(cl_float2), NULL);
    size_t length = SAMPLES;
    clAmdFftPlanHandle plan;

    /* Setup is optional, and the first enqueue bakes the plan. */
    CHECK_FFT(PFN(clAmdFftCreateDefaultPlan)(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(PFN(clAmdFftSetLayout)(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(PFN(clAmdFftSetResultLocation)(plan, CLFFT_OUTOFPLACE));
    CHECK_FFT(PFN(clAmdFftEnqueueTransform)(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &signal,
                                            &spectrum, NULL));
    check_spectrum(&device, spectrum);

    CHECK_FFT(PFN(clAmdFftDestroyPlan)(&plan));
    clReleaseMemObject(signal);
    clReleaseMemObject(spectrum);
    close_test_device(&device);
    return dlclose(library);
}
