/* clfftx.h: what clfftx offers beyond clFFT, on ordinary plan handles.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Set the `size` field of every struct to its sizeof, also before a getter
 * fills it, and zero the fields that you do not use. Each setter unbakes the
 * plan and changes nothing when it fails. Combinations are checked at bake.
 *
 * A getter of a list reads the array's capacity from *count and stores the
 * list's length there. With a NULL array it stores only the length.
 *
 * Strides and offsets count elements: one complex number of interleaved data,
 * one scalar of real or planar data.
 */
#ifndef CLFFTX_H
#define CLFFTX_H

#include "clFFT.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of these headers. To require one:
 * #if CLFFTX_VERSION < CLFFTX_MAKE_VERSION(0, 1, 0) */
#define CLFFTX_VERSION_MAJOR 0
#define CLFFTX_VERSION_MINOR 1
#define CLFFTX_VERSION_PATCH 0
#define CLFFTX_MAKE_VERSION(major, minor, patch) ((major) * 1000000 + (minor) * 1000 + (patch))
#define CLFFTX_VERSION CLFFTX_MAKE_VERSION(CLFFTX_VERSION_MAJOR, CLFFTX_VERSION_MINOR, CLFFTX_VERSION_PATCH)

/* The version of the loaded library. clfftGetVersion gives that of the clFFT API. */
CLFFTAPI clfftStatus clfftxGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch);

#define CLFFTX_MAX_AXES 8
#define CLFFTX_MAX_LOOPS 8
#define CLFFTX_MAX_CHANNELS 8
#define CLFFTX_MAX_BUFFERS 8

/* Why this thread's last failed call failed; "" if none has. The text stays
 * valid until the thread's next failure. */
CLFFTAPI const char *clfftxGetErrorMessage(void);

/* ---- Axes and loops ---- */

typedef struct clfftxAxis_ {
    size_t size;
    size_t length;
    size_t inStride;
    size_t outStride;
} clfftxAxis;

/* Replaces the plan's dimension, lengths and strides by 1 to 8 transformed
 * axes. Real transforms halve axes[0]. A backward scale that was never set
 * follows the new lengths. */
CLFFTAPI clfftStatus clfftxSetPlanAxes(clfftPlanHandle plan, size_t count, const clfftxAxis *axes);
CLFFTAPI clfftStatus clfftxGetPlanAxes(clfftPlanHandle plan, size_t *count, clfftxAxis *axes);

/* Repeats the transform over 1 to 8 nested loops. The last loop is the plan's
 * batch size and distances, so clfftSetPlanBatchSize changes its length. */
CLFFTAPI clfftStatus clfftxSetPlanLoops(clfftPlanHandle plan, size_t count, const clfftxAxis *loops);
CLFFTAPI clfftStatus clfftxGetPlanLoops(clfftPlanHandle plan, size_t *count, clfftxAxis *loops);

/* ---- Cosine and sine transforms ---- */

/* FFTW's unnormalised REDFT00, 10, 01, 11 and RODFT00, 10, 01, 11. */
typedef enum clfftxKind_ {
    CLFFTX_DFT = 0,
    CLFFTX_DCT1 = 1,
    CLFFTX_DCT2 = 2,
    CLFFTX_DCT3 = 3,
    CLFFTX_DCT4 = 4,
    CLFFTX_DST1 = 5,
    CLFFTX_DST2 = 6,
    CLFFTX_DST3 = 7,
    CLFFTX_DST4 = 8
} clfftxKind;

/* One kind for each axis; a count of 0 restores the DFT. Cosine and sine kinds
 * make both sides real and do not mix with CLFFTX_DFT. CLFFT_BACKWARD runs the
 * inverse kinds, and a backward scale that was never set makes the round trip
 * exact. */
CLFFTAPI clfftStatus clfftxSetPlanKinds(clfftPlanHandle plan, size_t count, const clfftxKind *kinds);
CLFFTAPI clfftStatus clfftxGetPlanKinds(clfftPlanHandle plan, size_t *count, clfftxKind *kinds);

/* ---- Scale in double ---- */

CLFFTAPI clfftStatus clfftxSetPlanScale(clfftPlanHandle plan, clfftDirection direction, double scale);
CLFFTAPI clfftStatus clfftxGetPlanScale(clfftPlanHandle plan, clfftDirection direction, double *scale);

/* ---- Zero padding and cropping ---- */

typedef enum clfftxSide_ { CLFFTX_INPUT = 0, CLFFTX_OUTPUT = 1 } clfftxSide;

/* The part of an axis that a buffer holds: `count` indices from `start` on,
 * followed directly by the axis's last `tail` indices (its negative
 * frequencies). All other indices are zero on input and dropped on output.
 * A window of all zeros is the whole axis. The halved axis of a Hermitian side
 * has length/2 + 1 indices and no tail. */
typedef struct clfftxWindow_ {
    size_t size;
    size_t start;
    size_t count;
    size_t tail;
} clfftxWindow;

/* One window for each axis; a count of 0 removes them. */
CLFFTAPI clfftStatus clfftxSetPlanWindows(clfftPlanHandle plan, clfftxSide side, size_t count,
                                          const clfftxWindow *windows);
CLFFTAPI clfftStatus clfftxGetPlanWindows(clfftPlanHandle plan, clfftxSide side, size_t *count,
                                          clfftxWindow *windows);

/* ---- Storage types ---- */

/* How a side's scalars are stored; arithmetic keeps the plan's precision.
 * The integer types hold real data only, and are rounded to nearest even and
 * saturated on store. A side with a callback must be CLFFTX_NATIVE. */
typedef enum clfftxStorage_ {
    CLFFTX_NATIVE = 0, /* the plan's precision */
    CLFFTX_HALF = 1,
    CLFFTX_FLOAT = 2,
    CLFFTX_U8 = 3,
    CLFFTX_U16 = 4,
    CLFFTX_S16 = 5
} clfftxStorage;

CLFFTAPI clfftStatus clfftxSetPlanStorage(clfftPlanHandle plan, clfftxSide side, clfftxStorage storage);
CLFFTAPI clfftStatus clfftxGetPlanStorage(clfftPlanHandle plan, clfftxSide side, clfftxStorage *storage);

/* ---- Work in the spectrum ----
 *
 * A plan with a convolution or a spectrum function runs the forward transform,
 * the convolution's product, the function, then the backward transform. It
 * applies both scales and ignores the direction argument. If either layout is
 * CLFFT_REAL, both sides are real. */

#define CLFFTX_CONJUGATE_INPUT 0x1u  /* correlation: conj(input) * filter */
#define CLFFTX_CONJUGATE_FILTER 0x2u /* correlation: input * conj(filter) */
#define CLFFTX_CROSS_POWER 0x4u      /* divide each product by its magnitude; 0 stays 0 */
#define CLFFTX_SYMMETRIC 0x8u        /* the channel matrix holds only its upper triangle */
#define CLFFTX_FILTERS_PER_BATCH 0x10u /* each transform of the batch has its own filters */

/* `spectra` holds forward transforms of the plan's lengths and precision:
 * interleaved complex, Hermitian for real data, real for cosine and sine kinds.
 * They are ordered by batch (with CLFFTX_FILTERS_PER_BATCH), then by filter,
 * then by matrix entry, row by row. Output channel r is the sum over c of
 * entry (r, c) times input channel c. The plan retains the buffer.
 *
 * For real data the default is packed rows of length/2 + 1 bins. That is NOT
 * what a real plan writes with its default strides, whose rows are full-width:
 * give that plan packed output strides, or give its strides here. A buffer of
 * exactly the full-width size gets a warning in the log (CLFFTX_LOG=1). */
typedef struct clfftxConvolution_ {
    size_t size;
    cl_mem spectra;
    size_t flags;
    size_t spectrumStrides[CLFFTX_MAX_AXES]; /* all 0: packed, with halved rows for real data */
    size_t spectrumDistance;                 /* between spectra; 0: packed */
    size_t filterCount;                      /* outputs for each input; 0 means 1 */
    size_t filterOutStride;
    size_t channelCount; /* 0 means 1 */
    size_t channelInStride;
    size_t channelOutStride;
} clfftxConvolution;

/* NULL removes the convolution. The getter then reports NULL spectra. */
CLFFTAPI clfftStatus clfftxSetPlanConvolution(clfftPlanHandle plan, const clfftxConvolution *convolution);
CLFFTAPI clfftStatus clfftxGetPlanConvolution(clfftPlanHandle plan, clfftxConvolution *convolution);

/* `source` is OpenCL C that defines
 *
 *     T name(T value, const long *bin, long transform,
 *            __global const void *buffer0, ...)   one for each buffer
 *
 * T is float2 or double2, or float or double for cosine and sine kinds.
 * bin[a] is the index along axis a, from 0. `transform` numbers the transforms
 * of one enqueue: channel fastest, then filter, then the loops in order.
 * The plan copies the strings and retains the buffers. */
typedef struct clfftxSpectrumFunction_ {
    size_t size;
    const char *name;
    const char *source;
    size_t bufferCount;
    cl_mem buffers[CLFFTX_MAX_BUFFERS];
} clfftxSpectrumFunction;

/* NULL removes the function. The getter then reports a NULL name; otherwise
 * its strings last until the function is replaced or the plan is destroyed. */
CLFFTAPI clfftStatus clfftxSetPlanSpectrumFunction(clfftPlanHandle plan, const clfftxSpectrumFunction *function);
CLFFTAPI clfftStatus clfftxGetPlanSpectrumFunction(clfftPlanHandle plan, clfftxSpectrumFunction *function);

/* ---- Offsets ---- */

/* clfftEnqueueTransform with each side starting at an element offset. An
 * in-place plan ignores outputBuffers but uses both offsets. Callbacks receive
 * the buffer's base, and indices that include the offset. */
CLFFTAPI clfftStatus clfftxEnqueueTransform(clfftPlanHandle plan, clfftDirection direction,
                                            cl_uint numQueuesAndEvents, cl_command_queue *queues,
                                            cl_uint numWaitEvents, const cl_event *waitEvents,
                                            cl_event *outEvents, cl_mem *inputBuffers, size_t inputOffset,
                                            cl_mem *outputBuffers, size_t outputOffset, cl_mem tmpBuffer);

/* ---- Timing ---- */

/* The event of an enqueue is that of its last launch, so its profiling times
 * cover only that launch. This is clfftxEnqueueTransform on one queue, with the
 * events of the first and the last launch; release both. On a queue with
 * CL_QUEUE_PROFILING_ENABLE, the transform's time is the last one's
 * CL_PROFILING_COMMAND_END minus the first one's CL_PROFILING_COMMAND_START. */
CLFFTAPI clfftStatus clfftxEnqueueTimedTransform(clfftPlanHandle plan, clfftDirection direction,
                                                 cl_command_queue queue, cl_uint numWaitEvents,
                                                 const cl_event *waitEvents, cl_event *firstEvent,
                                                 cl_event *lastEvent, cl_mem *inputBuffers, size_t inputOffset,
                                                 cl_mem *outputBuffers, size_t outputOffset, cl_mem tmpBuffer);

/* ---- Verification ---- */

/* A status: the device computes wrongly. clfftxGetErrorMessage says how. */
#define CLFFTX_WRONG_RESULT ((clfftStatus)4352)

/* With verification, a bake first runs the kernels on private buffers and a
 * private queue, and checks the result. Wrong kernels are replaced by plainer
 * ones; if none is right, the status is CLFFTX_WRONG_RESULT. CLFFTX_VERIFY=1 in
 * the environment switches it on for every plan, whatever is set here. */
CLFFTAPI clfftStatus clfftxSetPlanVerification(clfftPlanHandle plan, cl_bool isOn);
CLFFTAPI clfftStatus clfftxGetPlanVerification(clfftPlanHandle plan, cl_bool *isOn);

typedef enum clfftxVerdict_ {
    CLFFTX_UNCHECKED = 0,             /* not asked for, a user's code, or no memory; CLFFTX_PASSES says which */
    CLFFTX_MATCHES_OTHER_KERNELS = 1, /* where the host does not compute the transform, as for a very long one */
    CLFFTX_MATCHES_HOST = 2
} clfftxVerdict;

/* What is known of a baked plan's kernels. */
CLFFTAPI clfftStatus clfftxGetPlanVerdict(clfftPlanHandle plan, clfftxVerdict *verdict);

/* ---- Tuning ----
 *
 * These calls time plans on the queue's device, check their results, and store
 * the fastest in the user's tuning file, from which every later bake takes
 * them. They use buffers and a queue of their own, and never run a user's code.
 * Each result is stored as soon as it is known. If one plan cannot be tuned, the
 * others still are, and the first such failure is returned. */

/* The library fills it, and may add fields at its end. It and its strings last
 * until the observer returns. */
typedef struct clfftxProgress_ {
    size_t size;
    double fraction;     /* an estimate, from 0 to 1 */
    const char *subject; /* what is being tuned, for people */
    /* NULL while the subject is being tuned. Then, once, what was decided or
     * why it failed; only that call has the fields below. */
    const char *outcome;
    clfftStatus status;
    /* Of one enqueue; for the device, a geometric mean. 0 if it was not timed. */
    double secondsBefore;
    double secondsAfter;
    size_t triedCount; /* distinct plans that were run */
    size_t wrongCount; /* those of them that gave a wrong result */
} clfftxProgress;

/* NULL stands for one of all zeros. */
typedef struct clfftxTuning_ {
    size_t size;
    /* Seconds after which nothing more is built. 0: a minute for the device,
     * and no limit for plans. */
    double timeLimit;
    /* May be NULL. It is called on this thread between the steps. A result
     * other than 0 stops tuning as the time limit does. */
    int(CL_CALLBACK *observer)(const clfftxProgress *progress, void *userData);
    void *userData;
} clfftxTuning;

/* For these plans' settings, and batches like theirs. They need not be baked,
 * and use the results from their next call on; ask anew for the size of a
 * temporary buffer. */
CLFFTAPI clfftStatus clfftxTunePlans(size_t count, const clfftPlanHandle *plans, cl_command_queue queue,
                                     const clfftxTuning *tuning);
/* For the plans in a file that CLFFTX_RECORD_FILE or `clfftx run` has filled.
 * On Windows the path is UTF-8. */
CLFFTAPI clfftStatus clfftxTuneRecorded(const char *path, cl_command_queue queue, const clfftxTuning *tuning);
/* For every plan that has no result of its own. */
CLFFTAPI clfftStatus clfftxTuneDevice(cl_command_queue queue, const clfftxTuning *tuning);

/* ---- A plan in words ---- */

typedef enum clfftxTopic_ {
    CLFFTX_PASSES = 0,  /* origin, passes, memory traffic, tables and scratch */
    CLFFTX_KERNELS = 1, /* the generated OpenCL C */
    CLFFTX_DEVICE = 2   /* what the planner uses of the device */
} clfftxTopic;

/* Describes a baked plan for people to read; the wording may change. Stores at
 * most `capacity` bytes, NUL included, and in *needed (if not NULL) the size of
 * the whole text with its NUL. */
CLFFTAPI clfftStatus clfftxDescribePlan(clfftPlanHandle plan, clfftxTopic topic, size_t capacity, char *text,
                                        size_t *needed);

#ifdef __cplusplus
}
#endif

#endif
