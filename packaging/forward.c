/* clFFT's functions, each of which calls clfftx's. Preloaded, they come before those of a copy of clFFT inside
 * another library, also for that library's own calls.
 *
 * Preloading clfftx itself would bring its _pfn variables and the system's libgcc_s into every process, ahead of
 * the program's own. These load it at their first call, and keep its names out of the global scope. */
#include "forward.h"

#define clfftInitSetupData inline_init_setup_data /* the header's would clash with the exported one */
#include <clfftx_pfn.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define Setup_ARGUMENTS setupData
#define Teardown_ARGUMENTS
#define GetVersion_ARGUMENTS major, minor, patch
#define CreateDefaultPlan_ARGUMENTS plan, context, dim, lengths
#define CopyPlan_ARGUMENTS copy, context, original
#define DestroyPlan_ARGUMENTS plan
#define BakePlan_ARGUMENTS plan, numQueues, queues, notify, userData
#define EnqueueTransform_ARGUMENTS \
    plan, direction, numQueuesAndEvents, queues, numWaitEvents, waitEvents, outEvents, inputBuffers, \
    outputBuffers, tmpBuffer
#define GetPlanContext_ARGUMENTS plan, context
#define GetTmpBufSize_ARGUMENTS plan, bytes
#define GetPlanPrecision_ARGUMENTS plan, precision
#define SetPlanPrecision_ARGUMENTS plan, precision
#define GetPlanScale_ARGUMENTS plan, direction, scale
#define SetPlanScale_ARGUMENTS plan, direction, scale
#define GetPlanBatchSize_ARGUMENTS plan, batchSize
#define SetPlanBatchSize_ARGUMENTS plan, batchSize
#define GetPlanDim_ARGUMENTS plan, dim, count
#define SetPlanDim_ARGUMENTS plan, dim
#define GetPlanLength_ARGUMENTS plan, dim, lengths
#define SetPlanLength_ARGUMENTS plan, dim, lengths
#define GetPlanInStride_ARGUMENTS plan, dim, strides
#define SetPlanInStride_ARGUMENTS plan, dim, strides
#define GetPlanOutStride_ARGUMENTS plan, dim, strides
#define SetPlanOutStride_ARGUMENTS plan, dim, strides
#define GetPlanDistance_ARGUMENTS plan, inDistance, outDistance
#define SetPlanDistance_ARGUMENTS plan, inDistance, outDistance
#define GetLayout_ARGUMENTS plan, inLayout, outLayout
#define SetLayout_ARGUMENTS plan, inLayout, outLayout
#define GetResultLocation_ARGUMENTS plan, location
#define SetResultLocation_ARGUMENTS plan, location
#define GetPlanTransposeResult_ARGUMENTS plan, transposed
#define SetPlanTransposeResult_ARGUMENTS plan, transposed
#define SetPlanCallback_ARGUMENTS plan, funcName, funcString, localMemSize, type, userData, numUserDataBuffers
#define InitSetupData_ARGUMENTS setupData
#define LocalMemSize_ARGUMENTS plan, bytes
#define WritePlanToDisk_ARGUMENTS plan, path
#define ReadPlanFromDisk_ARGUMENTS plan, path
#define SetInternal_ARGUMENTS plan, data

static void *find_in_clfftx(const char *name) {
    void *library = dlopen("$ORIGIN/../libclFFT.so.2", RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) fprintf(stderr, "clfftx: %s\n", dlerror());
    return function;
}

#define DEFINE(name, parameters)                                                   \
    static clfftStatus forward_##name parameters {                                 \
        static clfftStatus(*_Atomic function) parameters;                          \
        if (!function) function = find_in_clfftx("clfft" #name);                   \
        return function ? function(name##_ARGUMENTS) : CLFFT_FILE_NOT_FOUND;       \
    }                                                                              \
    clfftStatus exported_##name parameters __asm__("clfft" #name) __attribute__((alias("forward_" #name)));

CLFFTX_FOR_EACH_FUNCTION(DEFINE)

void *find_forwarder(const char *symbol) {
#define FIND(name, parameters) \
    if (strcmp(symbol, "clfft" #name) == 0) return forward_##name;
    if (strncmp(symbol, "clfft", strlen("clfft")) != 0) return NULL;
    CLFFTX_FOR_EACH_FUNCTION(FIND)
    return NULL;
}
