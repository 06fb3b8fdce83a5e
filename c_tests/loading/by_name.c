/* Programs that open the library by name and link nothing of it. */
#include <string.h>

#include "api.h"
#include "cases.h"

static const char *const names[] = {
    "libclAmdFft.Runtime.so", "libclAmdFft.Runtime.so.1", "libclAmdFft.Runtime.so.1.8.291",
    "libclAmdFft.Runtime.so.1.10.321", "libclFFT.so", "libclFFT.so.2", "libclFFT.so.2.12.2",
    "libclfftx.so", "libclfftx.so.0",
};
static const char *name;

static Api checked_api(void *library, const char *prefix) {
    Api api = find_api(library, prefix);
#define CHECK_EXPORTED(function, parameters)                             \
    {                                                                    \
        void **variable = find_symbol(library, prefix, #function, "_pfn"); \
        CHECK(api.function && variable && *variable);                    \
    }
    CLFFTX_FOR_EACH_FUNCTION(CHECK_EXPORTED)
    return api;
}

static void check_version(const Api *api, cl_uint major, cl_uint minor, cl_uint patch) {
    cl_uint found[3];
    clfftSetupData setup = {.debugFlags = 7};
    CHECK_FFT(api->GetVersion(&found[0], &found[1], &found[2]));
    CHECK(found[0] == major && found[1] == minor && found[2] == patch);
    CHECK_FFT(api->InitSetupData(&setup));
    CHECK(setup.major == major && setup.minor == minor && setup.patch == patch && setup.debugFlags == 0);
}

static void use_one_name(void) {
    TestDevice device = open_test_device();
    void *library = open_library(name);
    Api amd = checked_api(library, "clAmdFft"), clfft = checked_api(library, "clfft");
    check_version(&amd, 1, 10, 321);
    check_version(&clfft, 2, 12, 2);
    check_transform(&amd, &clfft, &device);
    close_test_device(&device);
}

static void each_name_alone(void) {
    for (size_t n = 0; n < COUNT(names); n++) {
        name = names[n];
        if (!process_succeeded(start_process(use_one_name))) FAIL("with %s", name);
    }
}

static void all_names_share_their_plans(void) {
    TestDevice device = open_test_device();
    Api first = find_api(open_library(names[0]), "clAmdFft");
    for (size_t n = 1; n < COUNT(names); n++) {
        Api other = find_api(open_library(names[n]), "clfft");
        check_transform(&first, &other, &device);
    }
    close_test_device(&device);
}

static void table_fetched_with_dlsym(void) {
    TestDevice device = open_test_device();
    void *library = open_library(names[0]);
    Api api;
#define FETCH(function, parameters) api.function = *(void **)find_symbol(library, "clAmdFft", #function, "_pfn");
    CLFFTX_FOR_EACH_FUNCTION(FETCH)
    check_transform(&api, &api, &device);
    close_test_device(&device);
}

/* As Samsung's FFTF does, with a teardown before each unload. */
static void close_and_open_again(void) {
    TestDevice device = open_test_device();
    clfftPlanHandle plans[4];
    size_t length = 16;
    for (size_t round = 0; round < COUNT(plans); round++) {
        void *library = open_library(names[round % 2 ? 4 : 0]);
        Api api = find_api(library, "clAmdFft");
        CHECK_FFT(api.CreateDefaultPlan(&plans[round], device.context, CLFFT_1D, &length));
        check_transform(&api, &api, &device);
        if (round) {
            CHECK(plans[round] > plans[round - 1]);
            CHECK_FFT(api.DestroyPlan(&plans[round - 1]));
        }
        CHECK_FFT(api.Teardown());
        CHECK_FFT(api.Teardown());
        CHECK_EQ(dlclose(library), 0);
    }
    close_test_device(&device);
}

MAIN(CASE(each_name_alone), CASE(all_names_share_their_plans), CASE(table_fetched_with_dlsym),
     CASE(close_and_open_again))
