/* Run where libOpenCL.so.1 cannot be loaded: the library still loads, and says what is wrong. */
#include <string.h>

#include "check.h"

int main(void) {
    cl_uint major, minor, patch;
    clfftPlanHandle plan = 0;
    size_t length = 16;
    CHECK_FFT(clfftGetVersion(&major, &minor, &patch));
    CHECK_FFT(clfftSetup(NULL));
    for (int attempt = 0; attempt < 2; attempt++) {
        clfftStatus status = clfftCreateDefaultPlan(&plan, (cl_context)&length, CLFFT_1D, &length);
        CHECK(status < 0 && status >= CLFFT_INVALID_GLOBAL_WORK_SIZE && plan == 0);
        CHECK(strstr(clfftxGetErrorMessage(), "OpenCL"));
    }
    CHECK_FFT(clfftTeardown());
    return 0;
}
