/* A program that links nothing of the library, and opens each of the files in NAMES. */
#include "api.h"
#include "cases.h"

static const char *const names[] = {NAMES};

static Api table_of(void *library, const char *prefix) {
    Api api;
#define FETCH(function, parameters)                                         \
    {                                                                       \
        void **variable = find_symbol(library, prefix, #function, "_pfn");  \
        CHECK(variable && *variable);                                       \
        api.function = *variable;                                           \
    }
    CLFFTX_FOR_EACH_FUNCTION(FETCH)
    return api;
}

static void functions_and_pfn_table(void) {
    TestDevice device = open_test_device();
    for (size_t n = 0; n < COUNT(names); n++) {
        void *library = open_library(names[n]);
        Api functions = find_api(library, "clfft"), table = table_of(library, "clAmdFft");
        check_transform(&functions, &table, &device);
        functions = find_api(library, "clAmdFft"), table = table_of(library, "clfft");
        check_transform(&functions, &table, &device);
    }
    close_test_device(&device);
}

static void close_and_open_again(void) {
    TestDevice device = open_test_device();
    clfftPlanHandle plans[3];
    size_t length = 16;
    for (size_t round = 0; round < COUNT(plans); round++) {
        void *library = open_library(names[0]);
        Api api = find_api(library, "clAmdFft");
        CHECK_FFT(api.CreateDefaultPlan(&plans[round], device.context, CLFFT_1D, &length));
        check_transform(&api, &api, &device);
        if (round) {
            CHECK(plans[round] > plans[round - 1]);
            CHECK_FFT(api.DestroyPlan(&plans[round - 1]));
        }
        if (round == 1) CHECK_FFT(api.Teardown());
        CHECK_EQ(dlclose(library), 0);
    }
    close_test_device(&device);
}

MAIN(CASE(functions_and_pfn_table), CASE(close_and_open_again))
