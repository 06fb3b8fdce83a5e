/* clAmdFft.h: the clAmdFft 1.10 API, as clfftx implements it.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Each function behaves as its clfft namesake, which clFFT.h documents, and works on the same
 * plans. Only clAmdFftGetVersion differs: it reports 1.10.321.
 */
#ifndef CLAMDFFT_DOTH
#define CLAMDFFT_DOTH

#include "clAmdFft.version.h"
#include "clFFT.h"

#ifndef CLAMDFFTAPI
#define CLAMDFFTAPI CLFFTAPI
#endif

/* The two APIs share their enumerators, so they must share the types and their tags. */
#define clAmdFftStatus_ clfftStatus_
#define clAmdFftDim_ clfftDim_
#define clAmdFftLayout_ clfftLayout_
#define clAmdFftPrecision_ clfftPrecision_
#define clAmdFftDirection_ clfftDirection_
#define clAmdFftResultLocation_ clfftResultLocation_
#define clAmdFftResultTransposed_ clfftResultTransposed_
#define clAmdFftSetupData_ clfftSetupData_

#ifdef __cplusplus
extern "C" {
#endif

typedef clfftStatus clAmdFftStatus;
typedef clfftDim clAmdFftDim;
typedef clfftLayout clAmdFftLayout;
typedef clfftPrecision clAmdFftPrecision;
typedef clfftDirection clAmdFftDirection;
typedef clfftResultLocation clAmdFftResultLocation;
typedef clfftResultTransposed clAmdFftResultTransposed;
typedef clfftSetupData clAmdFftSetupData;
typedef clfftPlanHandle clAmdFftPlanHandle;

/* Fills in this header's version and no flags. Inline, for programs that link nothing. */
static CLFFTX_INLINE clAmdFftStatus clAmdFftInitSetupData(clAmdFftSetupData *setupData) {
    if (!setupData) return CLFFT_INVALID_HOST_PTR;
    setupData->major = clAmdFftVersionMajor;
    setupData->minor = clAmdFftVersionMinor;
    setupData->patch = clAmdFftVersionPatch;
    setupData->debugFlags = 0;
    return CLFFT_SUCCESS;
}

CLAMDFFTAPI clAmdFftStatus clAmdFftSetup(const clAmdFftSetupData *setupData);
CLAMDFFTAPI clAmdFftStatus clAmdFftTeardown(void);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch);
CLAMDFFTAPI clAmdFftStatus clAmdFftCreateDefaultPlan(clAmdFftPlanHandle *plan, cl_context context,
    clAmdFftDim dim, const size_t *lengths);
CLAMDFFTAPI clAmdFftStatus clAmdFftCopyPlan(clAmdFftPlanHandle *copy, cl_context context,
                                            clAmdFftPlanHandle original);
CLAMDFFTAPI clAmdFftStatus clAmdFftDestroyPlan(clAmdFftPlanHandle *plan);
CLAMDFFTAPI clAmdFftStatus clAmdFftBakePlan(clAmdFftPlanHandle plan, cl_uint numQueues,
                                            cl_command_queue *queues,
                                            void (CL_CALLBACK *notify)(clAmdFftPlanHandle plan, void *userData),
                                            void *userData);
CLAMDFFTAPI clAmdFftStatus clAmdFftEnqueueTransform(clAmdFftPlanHandle plan, clAmdFftDirection direction,
    cl_uint numQueuesAndEvents, cl_command_queue *queues, cl_uint numWaitEvents, const cl_event *waitEvents,
    cl_event *outEvents, cl_mem *inputBuffers, cl_mem *outputBuffers, cl_mem tmpBuffer);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanContext(clAmdFftPlanHandle plan, cl_context *context);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetTmpBufSize(clAmdFftPlanHandle plan, size_t *bytes);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanPrecision(clAmdFftPlanHandle plan, clAmdFftPrecision *precision);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanPrecision(clAmdFftPlanHandle plan, clAmdFftPrecision precision);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanScale(clAmdFftPlanHandle plan, clAmdFftDirection direction,
                                                cl_float *scale);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanScale(clAmdFftPlanHandle plan, clAmdFftDirection direction,
                                                cl_float scale);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanBatchSize(clAmdFftPlanHandle plan, size_t *batchSize);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanBatchSize(clAmdFftPlanHandle plan, size_t batchSize);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanDim(clAmdFftPlanHandle plan, clAmdFftDim *dim, cl_uint *count);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanDim(clAmdFftPlanHandle plan, clAmdFftDim dim);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanLength(clAmdFftPlanHandle plan, clAmdFftDim dim, size_t *lengths);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanLength(clAmdFftPlanHandle plan, clAmdFftDim dim,
    const size_t *lengths);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanInStride(clAmdFftPlanHandle plan, clAmdFftDim dim, size_t *strides);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanInStride(clAmdFftPlanHandle plan, clAmdFftDim dim, size_t *strides);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanOutStride(clAmdFftPlanHandle plan, clAmdFftDim dim,
    size_t *strides);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanOutStride(clAmdFftPlanHandle plan, clAmdFftDim dim,
    size_t *strides);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanDistance(clAmdFftPlanHandle plan, size_t *inDistance,
    size_t *outDistance);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanDistance(clAmdFftPlanHandle plan, size_t inDistance,
    size_t outDistance);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetLayout(clAmdFftPlanHandle plan, clAmdFftLayout *inLayout,
                                             clAmdFftLayout *outLayout);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetLayout(clAmdFftPlanHandle plan, clAmdFftLayout inLayout,
                                             clAmdFftLayout outLayout);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetResultLocation(clAmdFftPlanHandle plan,
    clAmdFftResultLocation *location);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetResultLocation(clAmdFftPlanHandle plan,
    clAmdFftResultLocation location);
CLAMDFFTAPI clAmdFftStatus clAmdFftGetPlanTransposeResult(clAmdFftPlanHandle plan,
    clAmdFftResultTransposed *transposed);
CLAMDFFTAPI clAmdFftStatus clAmdFftSetPlanTransposeResult(clAmdFftPlanHandle plan,
    clAmdFftResultTransposed transposed);

#ifdef __cplusplus
}
#endif

#endif
