/* Compiled by clang as MSVC would, with no C library, and linked to a .lib by an MSVC-style linker. */
#include <clfftx.h>
#include <clfftx_pfn.h>

int start(void) {
    cl_uint major, minor, patch;
    clAmdFftSetupData setup;
    if (clAmdFftInitSetupData(&setup) || clAmdFftSetup(&setup) || clfftxGetVersion(&major, &minor, &patch)) return 1;
    if (clfftGetVersion_pfn(&major, &minor, &patch) || minor != 12) return 2;
    return clfftSetPlanBatchSize(7, 1) == CLFFT_INVALID_PLAN && *clfftxGetErrorMessage() ? 42 : 3;
}
