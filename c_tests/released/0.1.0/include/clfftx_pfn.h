/* clfftx_pfn.h: the library's table of function pointers.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Each function of either prefix has a writable variable <name>_pfn that starts out pointing
 * at it. The library never reads or writes them. No other header includes this one, because
 * some programs, such as OpenCV, define variables of the same names.
 */
#ifndef CLFFTX_PFN_H
#define CLFFTX_PFN_H

#include "clAmdFft.h"

/* Applies X(name without its prefix, parameter list) to every function. */
#define CLFFTX_FOR_EACH_FUNCTION(X) \
    X(Setup, (const clfftSetupData *setupData)) \
    X(Teardown, (void)) \
    X(GetVersion, (cl_uint *major, cl_uint *minor, cl_uint *patch)) \
    X(CreateDefaultPlan, (clfftPlanHandle *plan, cl_context context, clfftDim dim, const size_t *lengths)) \
    X(CopyPlan, (clfftPlanHandle *copy, cl_context context, clfftPlanHandle original)) \
    X(DestroyPlan, (clfftPlanHandle *plan)) \
    X(BakePlan, (clfftPlanHandle plan, cl_uint numQueues, cl_command_queue *queues, \
                 void (CL_CALLBACK *notify)(clfftPlanHandle plan, void *userData), void *userData)) \
    X(EnqueueTransform, (clfftPlanHandle plan, clfftDirection direction, cl_uint numQueuesAndEvents, \
                         cl_command_queue *queues, cl_uint numWaitEvents, const cl_event *waitEvents, \
                         cl_event *outEvents, cl_mem *inputBuffers, cl_mem *outputBuffers, cl_mem tmpBuffer)) \
    X(GetPlanContext, (clfftPlanHandle plan, cl_context *context)) \
    X(GetTmpBufSize, (clfftPlanHandle plan, size_t *bytes)) \
    X(GetPlanPrecision, (clfftPlanHandle plan, clfftPrecision *precision)) \
    X(SetPlanPrecision, (clfftPlanHandle plan, clfftPrecision precision)) \
    X(GetPlanScale, (clfftPlanHandle plan, clfftDirection direction, cl_float *scale)) \
    X(SetPlanScale, (clfftPlanHandle plan, clfftDirection direction, cl_float scale)) \
    X(GetPlanBatchSize, (clfftPlanHandle plan, size_t *batchSize)) \
    X(SetPlanBatchSize, (clfftPlanHandle plan, size_t batchSize)) \
    X(GetPlanDim, (clfftPlanHandle plan, clfftDim *dim, cl_uint *count)) \
    X(SetPlanDim, (clfftPlanHandle plan, clfftDim dim)) \
    X(GetPlanLength, (clfftPlanHandle plan, clfftDim dim, size_t *lengths)) \
    X(SetPlanLength, (clfftPlanHandle plan, clfftDim dim, const size_t *lengths)) \
    X(GetPlanInStride, (clfftPlanHandle plan, clfftDim dim, size_t *strides)) \
    X(SetPlanInStride, (clfftPlanHandle plan, clfftDim dim, size_t *strides)) \
    X(GetPlanOutStride, (clfftPlanHandle plan, clfftDim dim, size_t *strides)) \
    X(SetPlanOutStride, (clfftPlanHandle plan, clfftDim dim, size_t *strides)) \
    X(GetPlanDistance, (clfftPlanHandle plan, size_t *inDistance, size_t *outDistance)) \
    X(SetPlanDistance, (clfftPlanHandle plan, size_t inDistance, size_t outDistance)) \
    X(GetLayout, (clfftPlanHandle plan, clfftLayout *inLayout, clfftLayout *outLayout)) \
    X(SetLayout, (clfftPlanHandle plan, clfftLayout inLayout, clfftLayout outLayout)) \
    X(GetResultLocation, (clfftPlanHandle plan, clfftResultLocation *location)) \
    X(SetResultLocation, (clfftPlanHandle plan, clfftResultLocation location)) \
    X(GetPlanTransposeResult, (clfftPlanHandle plan, clfftResultTransposed *transposed)) \
    X(SetPlanTransposeResult, (clfftPlanHandle plan, clfftResultTransposed transposed)) \
    X(SetPlanCallback, (clfftPlanHandle plan, const char *funcName, const char *funcString, int localMemSize, \
                        clfftCallbackType type, cl_mem *userData, int numUserDataBuffers)) \
    X(InitSetupData, (clfftSetupData *setupData)) \
    /* The device's local memory, at most 32768. */ \
    X(LocalMemSize, (clfftPlanHandle plan, cl_ulong *bytes)) \
    /* Exported so that old programs load; they return CLFFT_NOTIMPLEMENTED. */ \
    X(WritePlanToDisk, (clfftPlanHandle plan, const char *path)) \
    X(ReadPlanFromDisk, (clfftPlanHandle plan, const char *path)) \
    X(SetInternal, (clfftPlanHandle plan, void *data))

#ifdef __cplusplus
extern "C" {
#endif

#define CLFFTX_DECLARE_PFN(name, parameters) \
    extern CLFFTAPI clfftStatus (*clfft##name##_pfn) parameters; \
    extern CLFFTAPI clfftStatus (*clAmdFft##name##_pfn) parameters;
CLFFTX_FOR_EACH_FUNCTION(CLFFTX_DECLARE_PFN)
#undef CLFFTX_DECLARE_PFN

#ifdef __cplusplus
}
#endif

#endif
