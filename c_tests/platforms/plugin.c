/* A DLL that cleans up when it is detached, as one with a static destructor does. */
#include <clFFT.h>
#include <windows.h>

__declspec(dllexport) clfftPlanHandle owned_plan;
__declspec(dllexport) void (*after_cleaning_up)(clfftStatus destroyed, clfftStatus torn_down);

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved) {
    (void)instance, (void)reserved;
    if (reason != DLL_PROCESS_DETACH) return TRUE;
    clfftStatus destroyed = clfftDestroyPlan(&owned_plan);
    after_cleaning_up(destroyed, clfftTeardown());
    return TRUE;
}
