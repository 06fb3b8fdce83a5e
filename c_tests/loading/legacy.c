/* An old program: C89, with nothing but the one header and OpenCL. PREFIX is clAmdFft or clfft.
 * It transforms an impulse, then prints the file that answered. */
#include HEADER
#include <dlfcn.h>
#include <math.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "device.h"

#define JOIN(prefix, name) prefix##name
#define EXPAND(prefix, name) JOIN(prefix, name)
#define FFT(name) EXPAND(PREFIX, name)

int main(void) {
    TestDevice device = open_test_device();
    FFT(SetupData) setup;
    FFT(PlanHandle) plan;
    enum FFT(Dim_) dim = CLFFT_1D;
    float data[16][2] = {{0, 0}, {1, 0}};
    size_t k, length = 16;
    cl_mem buffer = make_buffer(&device, sizeof data, data);
    Dl_info place;

    CHECK_FFT(FFT(InitSetupData)(&setup));
    CHECK(setup.minor >= 8 && setup.debugFlags == 0);
    CHECK_FFT(FFT(Setup)(&setup));
    CHECK_FFT(FFT(CreateDefaultPlan)(&plan, device.context, dim, &length));
    CHECK_FFT(FFT(BakePlan)(plan, 1, &device.queue, NULL, NULL));
    CHECK_FFT(FFT(EnqueueTransform)(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &buffer, NULL, NULL));
    read_buffer(&device, buffer, sizeof data, data);
    for (k = 0; k < length; k++)
        CHECK(fabs(data[k][0] - cos(M_PI * k / 8)) + fabs(data[k][1] + sin(M_PI * k / 8)) < 1e-6);
    CHECK_FFT(FFT(DestroyPlan)(&plan));
    CHECK_FFT(FFT(Teardown)());
    CHECK_CL(clReleaseMemObject(buffer));
    close_test_device(&device);

    CHECK(dladdr(dlsym(RTLD_DEFAULT, "clfftSetup"), &place));
    printf("%s answered from %s\n", dlsym(RTLD_DEFAULT, "clfftxGetErrorMessage") ? "clfftx" : "clFFT", place.dli_fname);
    return 0;
}
