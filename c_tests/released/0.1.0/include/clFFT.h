/* clFFT.h: the clFFT 2.12 API, as clfftx implements it.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Any function may be called from any thread. Each returns CLFFT_SUCCESS or a status;
 * clfftxGetErrorMessage, in clfftx.h, then gives the cause in words.
 */
#ifndef CLFFT_H
#define CLFFT_H

#include <stddef.h>

#if defined(__APPLE__)
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "clFFT.version.h"

#ifndef CLFFTAPI
#if defined(_WIN32) && !defined(CLFFT_STATIC)
#define CLFFTAPI __declspec(dllimport)
#else
#define CLFFTAPI
#endif
#endif

/* C89 has no `inline`. */
#if defined(__GNUC__)
#define CLFFTX_INLINE __inline__ __attribute__((__unused__))
#elif defined(_MSC_VER)
#define CLFFTX_INLINE __inline
#else
#define CLFFTX_INLINE
#endif

/* A bit of debugFlags: write each program's source into the current directory. */
#define CLFFT_DUMP_PROGRAMS 0x1

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clfftStatus_ {
    CLFFT_SUCCESS = 0,

    /* OpenCL's codes, with its values. */
    CLFFT_DEVICE_NOT_FOUND = -1,
    CLFFT_DEVICE_NOT_AVAILABLE = -2,
    CLFFT_COMPILER_NOT_AVAILABLE = -3,
    CLFFT_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CLFFT_OUT_OF_RESOURCES = -5,
    CLFFT_OUT_OF_HOST_MEMORY = -6,
    CLFFT_PROFILING_INFO_NOT_AVAILABLE = -7,
    CLFFT_MEM_COPY_OVERLAP = -8,
    CLFFT_IMAGE_FORMAT_MISMATCH = -9,
    CLFFT_IMAGE_FORMAT_NOT_SUPPORTED = -10,
    CLFFT_BUILD_PROGRAM_FAILURE = -11,
    CLFFT_MAP_FAILURE = -12,
    CLFFT_INVALID_VALUE = -30,
    CLFFT_INVALID_DEVICE_TYPE = -31,
    CLFFT_INVALID_PLATFORM = -32,
    CLFFT_INVALID_DEVICE = -33,
    CLFFT_INVALID_CONTEXT = -34,
    CLFFT_INVALID_QUEUE_PROPERTIES = -35,
    CLFFT_INVALID_COMMAND_QUEUE = -36,
    CLFFT_INVALID_HOST_PTR = -37,
    CLFFT_INVALID_MEM_OBJECT = -38,
    CLFFT_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    CLFFT_INVALID_IMAGE_SIZE = -40,
    CLFFT_INVALID_SAMPLER = -41,
    CLFFT_INVALID_BINARY = -42,
    CLFFT_INVALID_BUILD_OPTIONS = -43,
    CLFFT_INVALID_PROGRAM = -44,
    CLFFT_INVALID_PROGRAM_EXECUTABLE = -45,
    CLFFT_INVALID_KERNEL_NAME = -46,
    CLFFT_INVALID_KERNEL_DEFINITION = -47,
    CLFFT_INVALID_KERNEL = -48,
    CLFFT_INVALID_ARG_INDEX = -49,
    CLFFT_INVALID_ARG_VALUE = -50,
    CLFFT_INVALID_ARG_SIZE = -51,
    CLFFT_INVALID_KERNEL_ARGS = -52,
    CLFFT_INVALID_WORK_DIMENSION = -53,
    CLFFT_INVALID_WORK_GROUP_SIZE = -54,
    CLFFT_INVALID_WORK_ITEM_SIZE = -55,
    CLFFT_INVALID_GLOBAL_OFFSET = -56,
    CLFFT_INVALID_EVENT_WAIT_LIST = -57,
    CLFFT_INVALID_EVENT = -58,
    CLFFT_INVALID_OPERATION = -59,
    CLFFT_INVALID_GL_OBJECT = -60,
    CLFFT_INVALID_BUFFER_SIZE = -61,
    CLFFT_INVALID_MIP_LEVEL = -62,
    CLFFT_INVALID_GLOBAL_WORK_SIZE = -63,

    CLFFT_BUGCHECK = 4096,                  /* a fault in the library itself */
    CLFFT_NOTIMPLEMENTED = 4097,            /* the request is not supported */
    CLFFT_TRANSPOSED_NOTIMPLEMENTED = 4098, /* this plan cannot transpose its result */
    CLFFT_FILE_NOT_FOUND = 4099,
    CLFFT_FILE_CREATE_FAILURE = 4100,
    CLFFT_VERSION_MISMATCH = 4101,
    CLFFT_INVALID_PLAN = 4102,     /* an unknown handle, or settings that contradict each other */
    CLFFT_DEVICE_NO_DOUBLE = 4103, /* a double plan on a device without fp64 */
    CLFFT_DEVICE_MISMATCH = 4104,  /* the queue's device is not the one baked for */
    CLFFT_ENDSTATUS = 4105
} clfftStatus;

typedef enum clfftDim_ { CLFFT_1D = 1, CLFFT_2D = 2, CLFFT_3D = 3, ENDDIMENSION = 4 } clfftDim;

/* A Hermitian side stores the first lengths[0]/2 + 1 bins of each row. */
typedef enum clfftLayout_ {
    CLFFT_COMPLEX_INTERLEAVED = 1, /* (real, imaginary) pairs in one buffer */
    CLFFT_COMPLEX_PLANAR = 2,      /* real parts in one buffer, imaginary parts in another */
    CLFFT_HERMITIAN_INTERLEAVED = 3,
    CLFFT_HERMITIAN_PLANAR = 4,
    CLFFT_REAL = 5,
    ENDLAYOUT = 6
} clfftLayout;

/* The _FAST precisions allow less accurate sines and cosines. */
typedef enum clfftPrecision_ {
    CLFFT_SINGLE = 1,
    CLFFT_DOUBLE = 2,
    CLFFT_SINGLE_FAST = 3,
    CLFFT_DOUBLE_FAST = 4,
    ENDPRECISION = 5
} clfftPrecision;

/* The sign of the exponent. */
typedef enum clfftDirection_ {
    CLFFT_FORWARD = -1,
    CLFFT_BACKWARD = 1,
    CLFFT_MINUS = -1,
    CLFFT_PLUS = 1,
    ENDDIRECTION = 2
} clfftDirection;

typedef enum clfftResultLocation_ {
    CLFFT_INPLACE = 1,
    CLFFT_OUTOFPLACE = 2,
    ENDPLACE = 3
} clfftResultLocation;

typedef enum clfftResultTransposed_ {
    CLFFT_NOTRANSPOSE = 1,
    CLFFT_TRANSPOSED = 2,
    ENDTRANSPOSED = 3
} clfftResultTransposed;

typedef enum clfftCallbackType_ { PRECALLBACK = 0, POSTCALLBACK = 1 } clfftCallbackType;

typedef struct clfftSetupData_ {
    cl_uint major;
    cl_uint minor;
    cl_uint patch;
    cl_ulong debugFlags;
} clfftSetupData;

typedef size_t clfftPlanHandle;

/* ---- The library ---- */

/* Fills in this header's version and no flags. Inline, for programs that link nothing. */
static CLFFTX_INLINE clfftStatus clfftInitSetupData(clfftSetupData *setupData) {
    if (!setupData) return CLFFT_INVALID_HOST_PTR;
    setupData->major = clfftVersionMajor;
    setupData->minor = clfftVersionMinor;
    setupData->patch = clfftVersionPatch;
    setupData->debugFlags = 0;
    return CLFFT_SUCCESS;
}

/* Optional and repeatable. Only `debugFlags` is read, and `setupData` may be NULL. */
CLFFTAPI clfftStatus clfftSetup(const clfftSetupData *setupData);

/* Frees every plan's kernels and device memory. Handles stay valid, and their plans bake again
 * on demand. Calls need not be paired with clfftSetup. */
CLFFTAPI clfftStatus clfftTeardown(void);

/* The version of the API that is implemented: 2.12.2. */
CLFFTAPI clfftStatus clfftGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch);

/* ---- Plans ---- */

/* Makes a plan with `dim` lengths: single precision, interleaved complex, in place, batch 1,
 * packed with lengths[0] contiguous, forward scale 1, backward scale 1/N. Retains the context.
 * Handles are never 0 and never reused. On failure *plan is left alone. */
CLFFTAPI clfftStatus clfftCreateDefaultPlan(clfftPlanHandle *plan, cl_context context, clfftDim dim,
                                            const size_t *lengths);

/* Makes an unbaked plan in `context` with the settings of `original`. Callbacks are copied when
 * the context is the same. */
CLFFTAPI clfftStatus clfftCopyPlan(clfftPlanHandle *copy, cl_context context, clfftPlanHandle original);

/* Frees the plan and stores 0 in *plan. Transforms already enqueued still complete. */
CLFFTAPI clfftStatus clfftDestroyPlan(clfftPlanHandle *plan);

/* Checks the settings and builds the kernels for the device of queues[0]; enqueues nothing.
 * Optional, as the first transform bakes too; with no queue the build is left to it. `notify`,
 * if not NULL, is called before a successful bake returns. */
CLFFTAPI clfftStatus clfftBakePlan(clfftPlanHandle plan, cl_uint numQueues, cl_command_queue *queues,
                                   void (CL_CALLBACK *notify)(clfftPlanHandle plan, void *userData),
                                   void *userData);

/* Enqueues output = scale * sum of input * exp(direction * 2 pi i jk/N) on queues[0], after
 * `waitEvents`. Real transforms ignore `direction`: real to Hermitian is forward, Hermitian to
 * real backward.
 *
 * A planar side takes two buffers, real parts first; any other takes one. In place,
 * `outputBuffers` is ignored. Out of place, the input is never changed. `tmpBuffer` is NULL, or
 * holds the bytes that clfftGetTmpBufSize reports. `outEvents` is NULL, or receives one event
 * for each queue, which the caller releases. */
CLFFTAPI clfftStatus clfftEnqueueTransform(clfftPlanHandle plan, clfftDirection direction,
                                           cl_uint numQueuesAndEvents, cl_command_queue *queues,
                                           cl_uint numWaitEvents, const cl_event *waitEvents,
                                           cl_event *outEvents, cl_mem *inputBuffers, cl_mem *outputBuffers,
                                           cl_mem tmpBuffer);

/* The plan's context. It is not retained for the caller. */
CLFFTAPI clfftStatus clfftGetPlanContext(clfftPlanHandle plan, cl_context *context);

/* The scratch that a baked plan needs for its whole batch, often 0. An unbaked plan gives
 * CLFFT_INVALID_OPERATION. */
CLFFTAPI clfftStatus clfftGetTmpBufSize(clfftPlanHandle plan, size_t *bytes);

/* ---- Settings ----
 *
 * A setter unbakes the plan, and changes nothing when it fails. None recomputes another setting:
 * after a new length or layout, the old strides, distances and scales remain. */

/* The type of the data and of the arithmetic. */
CLFFTAPI clfftStatus clfftGetPlanPrecision(clfftPlanHandle plan, clfftPrecision *precision);
CLFFTAPI clfftStatus clfftSetPlanPrecision(clfftPlanHandle plan, clfftPrecision precision);

/* The factor on the results of one direction. The float nearest to 1/N stands for exactly 1/N. */
CLFFTAPI clfftStatus clfftGetPlanScale(clfftPlanHandle plan, clfftDirection direction, cl_float *scale);
CLFFTAPI clfftStatus clfftSetPlanScale(clfftPlanHandle plan, clfftDirection direction, cl_float scale);

/* The number of transforms in one enqueue. */
CLFFTAPI clfftStatus clfftGetPlanBatchSize(clfftPlanHandle plan, size_t *batchSize);
CLFFTAPI clfftStatus clfftSetPlanBatchSize(clfftPlanHandle plan, size_t batchSize);

/* The dimension; `count` receives the number of lengths. The setter drops lengths and strides,
 * or adds zeros that must be replaced before baking. */
CLFFTAPI clfftStatus clfftGetPlanDim(clfftPlanHandle plan, clfftDim *dim, cl_uint *count);
CLFFTAPI clfftStatus clfftSetPlanDim(clfftPlanHandle plan, clfftDim dim);

/* `dim` lengths, those of the real side in a real transform. The setter also sets the dimension. */
CLFFTAPI clfftStatus clfftGetPlanLength(clfftPlanHandle plan, clfftDim dim, size_t *lengths);
CLFFTAPI clfftStatus clfftSetPlanLength(clfftPlanHandle plan, clfftDim dim, const size_t *lengths);

/* Element (x, y, z) of transform b lies at b*distance + x*strides[0] + y*strides[1] +
 * z*strides[2]. An element is one complex number of interleaved data, or one scalar of real or
 * planar data. The default strides are full-width on a Hermitian side too. */
CLFFTAPI clfftStatus clfftGetPlanInStride(clfftPlanHandle plan, clfftDim dim, size_t *strides);
CLFFTAPI clfftStatus clfftSetPlanInStride(clfftPlanHandle plan, clfftDim dim, size_t *strides);
CLFFTAPI clfftStatus clfftGetPlanOutStride(clfftPlanHandle plan, clfftDim dim, size_t *strides);
CLFFTAPI clfftStatus clfftSetPlanOutStride(clfftPlanHandle plan, clfftDim dim, size_t *strides);

/* Elements from the start of one transform of the batch to the next; ignored at batch 1. */
CLFFTAPI clfftStatus clfftGetPlanDistance(clfftPlanHandle plan, size_t *inDistance, size_t *outDistance);
CLFFTAPI clfftStatus clfftSetPlanDistance(clfftPlanHandle plan, size_t inDistance, size_t outDistance);

/* The pairs are complex to complex, real to Hermitian and Hermitian to real. */
CLFFTAPI clfftStatus clfftGetLayout(clfftPlanHandle plan, clfftLayout *inLayout, clfftLayout *outLayout);
CLFFTAPI clfftStatus clfftSetLayout(clfftPlanHandle plan, clfftLayout inLayout, clfftLayout outLayout);

/* Whether the result replaces the input. */
CLFFTAPI clfftStatus clfftGetResultLocation(clfftPlanHandle plan, clfftResultLocation *location);
CLFFTAPI clfftStatus clfftSetResultLocation(clfftPlanHandle plan, clfftResultLocation location);

/* With CLFFT_TRANSPOSED, bin (kx, ky) of a packed 2D result lands at kx*lengths[1] + ky. */
CLFFTAPI clfftStatus clfftGetPlanTransposeResult(clfftPlanHandle plan, clfftResultTransposed *transposed);
CLFFTAPI clfftStatus clfftSetPlanTransposeResult(clfftPlanHandle plan, clfftResultTransposed transposed);

/* Replaces each load of the input (PRECALLBACK) or each store of the scaled output
 * (POSTCALLBACK) by a call of `funcName`, which the OpenCL C in `funcString` defines. It runs
 * once for each addressed element. With T for float or double, and every pointer __global:
 *
 *   interleaved  T2 pre(void *in, uint offset, void *user)
 *                void post(void *out, uint offset, void *user, T2 value)
 *   planar       T2 pre(void *re, void *im, uint offset, void *user)
 *                void post(void *re, void *im, uint offset, void *user, T valueRe, T valueIm)
 *   real         T pre(void *in, uint offset, void *user)
 *                void post(void *out, uint offset, void *user, T value)
 *
 * `offset` counts elements from the buffer's start. `user` is userData[0], or NULL; there is
 * at most one such buffer. A positive `localMemSize` adds a last parameter, __local void *,
 * with that many bytes for each work-group. The strings are copied. */
CLFFTAPI clfftStatus clfftSetPlanCallback(clfftPlanHandle plan, const char *funcName, const char *funcString,
                                          int localMemSize, clfftCallbackType type, cl_mem *userData,
                                          int numUserDataBuffers);

#ifdef __cplusplus
}
#endif

#endif
