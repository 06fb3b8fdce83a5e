/* A table of the library's functions, for programs that do not link it. */
#ifndef API_H
#define API_H

#include <clfftx_pfn.h>
#include <dlfcn.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "job.h"

#define API_FIELD(name, parameters) clfftStatus(*name) parameters;
typedef struct Api {
    CLFFTX_FOR_EACH_FUNCTION(API_FIELD)
} Api;

static inline void *open_library(const char *name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) FAIL("%s", dlerror());
    return library;
}

static inline void *find_symbol(void *library, const char *prefix, const char *name, const char *suffix) {
    char symbol[100];
    snprintf(symbol, sizeof symbol, "%s%s%s", prefix, name, suffix);
    return dlsym(library, symbol);
}

/* Functions that the library lacks are NULL. */
static inline Api find_api(void *library, const char *prefix) {
    Api api;
#define API_FIND(name, parameters) api.name = (clfftStatus(*) parameters)find_symbol(library, prefix, #name, "");
    CLFFTX_FOR_EACH_FUNCTION(API_FIND)
    return api;
}

/* Makes a 16-point plan through one table, and runs and destroys it through another. */
static inline void check_transform(const Api *maker, const Api *runner, TestDevice *device) {
    clfftPlanHandle plan;
    Job job = job_new(device, complex_shape(16, 0, 0), 1);
    CHECK_FFT(maker->CreateDefaultPlan(&plan, device->context, CLFFT_1D, job.shape.lengths));
    CHECK_FFT(runner->EnqueueTransform(plan, CLFFT_FORWARD, 1, &device->queue, 0, NULL, NULL, job.in, NULL, NULL));
    job_check(&job, device->queue);
    CHECK_FFT(runner->DestroyPlan(&plan));
    job_free(&job);
}

#endif
