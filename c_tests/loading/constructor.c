/* As a plugin, it bakes while its host is within dlopen and holds the loader's lock. With HOST, it is that host. */
#ifdef HOST
#include <dlfcn.h>

int main(int count, char **words) {
    return count < 2 || !dlopen(words[1], RTLD_NOW);
}
#else
#include "check.h"
#include "device.h"

__attribute__((constructor)) static void bake(void) {
    TestDevice device = open_test_device();
    clfftPlanHandle plan;
    size_t length = 4;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(clfftBakePlan(plan, 1, &device.queue, NULL, NULL));
}
#endif
