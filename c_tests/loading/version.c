/* Prints the version of the headers, then that of the library. */
#include "check.h"

#if CLFFTX_VERSION < CLFFTX_MAKE_VERSION(0, 1, 0) || CLFFTX_MAKE_VERSION(0, 999, 999) >= CLFFTX_MAKE_VERSION(1, 0, 0)
#error "versions do not compare in order"
#endif

int main(void) {
    cl_uint major, minor, patch;
    CHECK_STATUS(clfftxGetVersion(&major, NULL, &patch), CLFFT_INVALID_HOST_PTR);
    CHECK_FFT(clfftxGetVersion(&major, &minor, &patch));
    CHECK_EQ(CLFFTX_MAKE_VERSION(major, minor, patch), CLFFTX_VERSION);
    printf("%d.%d.%d %u.%u.%u\n", CLFFTX_VERSION_MAJOR, CLFFTX_VERSION_MINOR, CLFFTX_VERSION_PATCH, major, minor, patch);
    return 0;
}
