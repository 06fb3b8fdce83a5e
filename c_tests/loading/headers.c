/* Compiled in every language standard, with FIRST as the first header. */
#include FIRST

#include <clAmdFft.h>
#include <clFFT.h>
#include <clfftx.h>

#ifdef OWN_PFN
int clfftSetup_pfn, clAmdFftSetup_pfn;
#else
#include <clfftx_pfn.h>
#endif

typedef char enums_are_ints[sizeof(clfftStatus) == 4 && sizeof(clAmdFftDim) == 4 ? 1 : -1];

/* Links without the library, even unoptimised. */
int main(void) {
    struct clAmdFftSetupData_ old_setup;
    struct clfftSetupData_ setup;
    if (clAmdFftInitSetupData(&old_setup) || clfftInitSetupData(&setup)) return 1;
    return !(old_setup.minor == 10 && setup.minor == 12 && setup.debugFlags == 0);
}
