/* opener LIBRARY main: runs the library's main function.
 * opener LIBRARY plan: makes a plan with the functions that dlsym finds in the library, as Python's ctypes would. */
#include <clFFT.h>
#include <dlfcn.h>
#include <string.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "device.h"

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (!library) FAIL("%s", dlerror());
    if (strcmp(argv[2], "main") == 0) return ((int (*)(void))dlsym(library, "main"))();

    TestDevice device = open_test_device();
    size_t length = 17;
    clfftPlanHandle plan;
    CHECK_FFT(FIND(clfftCreateDefaultPlan)(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(FIND(clfftSetPlanScale)(plan, CLFFT_FORWARD, 2));
    printf("The plan is %s.\n", FIND(clfftSetPlanScale)(1000000, CLFFT_FORWARD, 2) ? "clfftx's" : "the copy's");
    return 0;
}
