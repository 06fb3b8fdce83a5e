/* A linked program that calls through the library's _pfn variables, and writes to them. */
#include "api.h"

static clfftStatus refuse(void) { return CLFFT_BUGCHECK; }

int main(void) {
    TestDevice device = open_test_device();
    Api amd, clfft;
#define TAKE_AND_OVERWRITE(name, parameters) \
    amd.name = clAmdFft##name##_pfn;         \
    clfft.name = clfft##name##_pfn;          \
    CHECK(amd.name && clfft.name);           \
    clAmdFft##name##_pfn = clfft##name##_pfn = (clfftStatus(*) parameters)(void (*)(void))refuse;
    CLFFTX_FOR_EACH_FUNCTION(TAKE_AND_OVERWRITE)
    CHECK_EQ(clfftTeardown_pfn(), CLFFT_BUGCHECK);

    /* The library itself never goes through the table. */
    check_transform(&amd, &clfft, &device);
    check_transform(&clfft, &amd, &device);
    CHECK_FFT(clAmdFftTeardown());
    close_test_device(&device);
    return 0;
}
