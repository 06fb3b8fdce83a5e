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
 * one scalar of real or planar data. The stride of an axis or a loop, and a
 * distance, may be negative, in two's complement: (size_t)-1. The enqueue's
 * offset is then still that of the first element.
 *
 * An element meets the stages in this order: storage type, element function,
 * taper, window, centring; the transform and its scale; then centring, window,
 * taper, measure, element function, sum, storage type.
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
#define CLFFTX_VERSION_PATCH 1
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
 * axes. Real transforms halve the first DFT axis. A backward scale that was
 * never set follows the new lengths. */
CLFFTAPI clfftStatus clfftxSetPlanAxes(clfftPlanHandle plan, size_t count, const clfftxAxis *axes);
CLFFTAPI clfftStatus clfftxGetPlanAxes(clfftPlanHandle plan, size_t *count, clfftxAxis *axes);

/* Repeats the transform over 1 to 8 nested loops. The last loop is the plan's
 * batch size and distances, so clfftSetPlanBatchSize changes its length. */
CLFFTAPI clfftStatus clfftxSetPlanLoops(clfftPlanHandle plan, size_t count, const clfftxAxis *loops);
CLFFTAPI clfftStatus clfftxGetPlanLoops(clfftPlanHandle plan, size_t *count, clfftxAxis *loops);

/* Sets all strides and distances to those of packed arrays, in the order axes,
 * loops, channels, filters, batch. Call it last: it goes by the settings as they
 * are. In place, each row is padded to the same bytes on both sides. The scales
 * stay as they are. */
CLFFTAPI clfftStatus clfftxPackPlan(clfftPlanHandle plan);

/* The length, of `least` or more, that is expected to take the least time on
 * the plan's device, in its precision, and for real data if it has any. */
CLFFTAPI clfftStatus clfftxGetFastLength(clfftPlanHandle plan, size_t least, size_t *length);

/* ---- Options ---- */

/* SciPy's norm="ortho": types I to III weigh their end points, and scales that
 * were never set are the root of the usual backward one. */
#define CLFFTX_ORTHONORMAL 0x1u
/* The Hermitian side holds all bins. Backward gives the result's real part. */
#define CLFFTX_WHOLE_SPECTRUM 0x2u
/* The batch's outputs are added where they fall on one another, in a fixed
 * order: summed with an output distance of 0, and overlap-added with a multiple
 * of an axis's stride. Decibels are those of the summed power. */
#define CLFFTX_SUM_BATCH 0x4u
/* 0x100 and 0x200 belong to clfftx_mpi.h. */

CLFFTAPI clfftStatus clfftxSetPlanOptions(clfftPlanHandle plan, size_t options);
CLFFTAPI clfftStatus clfftxGetPlanOptions(clfftPlanHandle plan, size_t *options);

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
 * on every axis make both sides real. Mixed with CLFFTX_DFT, they go by the
 * layouts. CLFFT_BACKWARD runs the inverse kinds, and a backward scale that was
 * never set makes the round trip exact. */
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

/* ---- Centring ---- */

/* Bit a of `axes` says that the side holds index 0 of axis a at length/2, as
 * after NumPy's fftshift. A window counts along the centred axis. */
CLFFTAPI clfftStatus clfftxSetPlanCentring(clfftPlanHandle plan, clfftxSide side, size_t axes);
CLFFTAPI clfftStatus clfftxGetPlanCentring(clfftPlanHandle plan, clfftxSide side, size_t *axes);

/* ---- Tapers ---- */

/* Multiplies the side's elements by weights[a][i], where i counts the elements
 * that the buffer holds along axis a. Weights are reals of the plan's precision.
 * An axis with NULL, or beyond `count`, has none. The plan retains the buffers. */
CLFFTAPI clfftStatus clfftxSetPlanTapers(clfftPlanHandle plan, clfftxSide side, size_t count, const cl_mem *weights);
CLFFTAPI clfftStatus clfftxGetPlanTapers(clfftPlanHandle plan, clfftxSide side, size_t *count, cl_mem *weights);

typedef enum clfftxTaper_ {
    CLFFTX_HANN = 0,
    CLFFTX_HAMMING = 1,
    CLFFTX_BLACKMAN = 2,
    CLFFTX_BLACKMAN_HARRIS = 3,
    CLFFTX_SINE = 4,   /* the root of Hann */
    CLFFTX_KAISER = 5, /* the parameter is beta, from 0 to 700 */
    CLFFTX_TUKEY = 6   /* the parameter is the part that the flanks take, from 0 to 1 */
} clfftxTaper;

/* Writes `length` floats or doubles on the host: one period, as spectra want
 * it, or with `symmetric` a taper whose last weight equals its first. */
CLFFTAPI clfftStatus clfftxFillTaper(clfftxTaper taper, double parameter, cl_bool symmetric,
                                     clfftPrecision precision, size_t length, void *weights);

/* ---- Magnitude, power and decibels ---- */

typedef enum clfftxMeasure_ {
    CLFFTX_VALUE = 0,     /* the result z itself */
    CLFFTX_MAGNITUDE = 1, /* |z| */
    CLFFTX_POWER = 2,     /* |z|^2 */
    CLFFTX_DECIBELS = 3   /* 10 log10 |z|^2, and at least floorDecibels, which may be -INFINITY */
} clfftxMeasure;

/* With a measure, the output is one buffer with a real number for each element
 * of its layout, and its strides and offset count those. */
CLFFTAPI clfftStatus clfftxSetPlanMeasure(clfftPlanHandle plan, clfftxMeasure measure, double floorDecibels);
CLFFTAPI clfftStatus clfftxGetPlanMeasure(clfftPlanHandle plan, clfftxMeasure *measure, double *floorDecibels);

/* ---- Storage types ---- */

/* How a side's scalars are stored; arithmetic keeps the plan's precision.
 * A store rounds to nearest even, and integers saturate.
 * A side with a callback must be CLFFTX_NATIVE. */
typedef enum clfftxStorage_ {
    CLFFTX_NATIVE = 0, /* the plan's precision */
    CLFFTX_HALF = 1,
    CLFFTX_FLOAT = 2,
    CLFFTX_U8 = 3,
    CLFFTX_U16 = 4,
    CLFFTX_S16 = 5,
    CLFFTX_S8 = 6,
    CLFFTX_BFLOAT16 = 7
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
#define CLFFTX_REAL_SPECTRA 0x40u      /* the spectra hold one real weight for each bin */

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

/* With a convolution or a spectrum function, each transform also writes its
 * energy, a real of the plan's precision, to energies[transform]. It is the sum
 * of Re(conj(X) * Y) over all bins, those that a halved axis leaves out too. X is
 * a bin of the input, Y what becomes of it, and neither is scaled. The plan
 * retains the buffer; NULL removes it. */
CLFFTAPI clfftStatus clfftxSetPlanEnergies(clfftPlanHandle plan, cl_mem energies);
CLFFTAPI clfftStatus clfftxGetPlanEnergies(clfftPlanHandle plan, cl_mem *energies);

/* ---- Filters given as taps ---- */

/* The part of the linear convolution of N values with M taps, along each axis. */
typedef enum clfftxMode_ {
    CLFFTX_FULL = 0, /* all N + M - 1 */
    CLFFTX_SAME = 1, /* N, from index (M - 1) / 2 on */
    CLFFTX_VALID = 2 /* the |N - M| + 1 that need no zeros around the data */
} clfftxMode;

#define CLFFTX_CORRELATE 0x20u /* the taps are reversed and conjugated */

/* A plan with a filter gives the linear convolution of its input, which has the
 * plan's lengths, with the taps. It picks its DFTs itself, applies only the
 * forward scale, and is otherwise like a plan with a convolution.
 *
 * `taps` is packed, in the plan's precision: real for real data, else
 * interleaved. They are ordered by batch (with CLFFTX_FILTERS_PER_BATCH), then
 * by filter. The plan retains the buffer. The next transform reads it, and a
 * later one may, so set the filter again after a change. That compiles nothing. */
typedef struct clfftxFilter_ {
    size_t size;
    cl_mem taps;
    size_t lengths[CLFFTX_MAX_AXES]; /* the taps along each axis */
    clfftxMode mode;
    size_t flags;       /* CLFFTX_CORRELATE, CLFFTX_FILTERS_PER_BATCH */
    size_t filterCount; /* outputs for each input; 0 means 1 */
    size_t filterOutStride;
} clfftxFilter;

/* NULL removes the filter. The getter then reports NULL taps. */
CLFFTAPI clfftStatus clfftxSetPlanFilter(clfftPlanHandle plan, const clfftxFilter *filter);
CLFFTAPI clfftStatus clfftxGetPlanFilter(clfftPlanHandle plan, clfftxFilter *filter);

/* ---- Element functions ---- */

/* Maps each element after its load, or before its store. It is written like a
 * spectrum function: T is real if the side is, and its second parameter counts
 * the elements that the buffer holds along each axis. On the input, `transform`
 * leaves out the filters. It may be called more than once for an element. A side
 * takes it or a callback. NULL removes it. */
typedef clfftxSpectrumFunction clfftxElementFunction;

CLFFTAPI clfftStatus clfftxSetPlanElementFunction(clfftPlanHandle plan, clfftxSide side,
                                                  const clfftxElementFunction *function);
CLFFTAPI clfftStatus clfftxGetPlanElementFunction(clfftPlanHandle plan, clfftxSide side,
                                                  clfftxElementFunction *function);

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

/* ---- Arrays larger than a buffer ---- */

#define CLFFTX_MAX_SEGMENTS 16

/* clfftxEnqueueTransform on one queue, for arrays that continue from each of 1
 * to 16 buffers into the next. All of a side's buffers but the last have the
 * same size. Strides and offsets count through them as if they were one. The
 * sides are the same buffers, or have none in common; an in-place plan ignores
 * the output's. A side in several buffers is not planar and has no callback.
 * The first call with segments of a new size or number compiles kernels.
 * outEvent may be NULL. */
CLFFTAPI clfftStatus clfftxEnqueueSegmentedTransform(clfftPlanHandle plan, clfftDirection direction,
                                                     cl_command_queue queue, cl_uint numWaitEvents,
                                                     const cl_event *waitEvents, cl_event *outEvent,
                                                     size_t inputCount, cl_mem *inputSegments, size_t inputOffset,
                                                     size_t outputCount, cl_mem *outputSegments,
                                                     size_t outputOffset);

/* ---- Arrays on the host ---- */

/* Transforms arrays in the host's memory, which may be mapped files and larger
 * than any device, and returns when the output is complete. Each starts at its
 * side's lowest element, and is not planar. They are the same pointer, or do not
 * overlap, as two mappings of one file would. The plan need not be baked.
 *
 * The queues' devices share the work by their speeds, once the queues are empty.
 * The first queue is of the plan's context; the others may be of any. */
CLFFTAPI clfftStatus clfftxTransformHost(clfftPlanHandle plan, clfftDirection direction, cl_uint numQueues,
                                         cl_command_queue *queues, const void *input, size_t inputBytes,
                                         void *output, size_t outputBytes);

/* The most of each device's memory that clfftxTransformHost takes. 0 stands for
 * CLFFTX_MEMORY_BUDGET, or else for three quarters of it. */
CLFFTAPI clfftStatus clfftxSetPlanMemoryBudget(clfftPlanHandle plan, cl_ulong bytes);
CLFFTAPI clfftStatus clfftxGetPlanMemoryBudget(clfftPlanHandle plan, cl_ulong *bytes);

/* ---- Arrays in boxes on several devices ----
 *
 * These calls go by the plan's lengths, kinds, layouts, precision, batch size,
 * scales, result location and CLFFTX_ORTHONORMAL. They ignore its strides and
 * distances, and refuse other settings. */

/* A part of an array, stored packed: a range of indices along each axis, and
 * after the last axis one along the batch, which is read only if its size
 * exceeds 1. On a Hermitian side the halved axis has length/2 + 1 indices. A box
 * with a count of 0 is empty. */
typedef struct clfftxBox_ {
    size_t size;
    size_t start[CLFFTX_MAX_AXES + 1];
    size_t count[CLFFTX_MAX_AXES + 1];
} clfftxBox;

/* Fills `count` input and output boxes that need the fewest exchanges. Their
 * sizes follow the shares, or with NULL are alike. */
CLFFTAPI clfftStatus clfftxGetBoxes(clfftPlanHandle plan, size_t count, const double *shares, clfftxBox *inputBoxes,
                                    clfftxBox *outputBoxes);

/* Times the queue's device on private data, for its share. */
CLFFTAPI clfftStatus clfftxMeasureSpeed(cl_command_queue queue, double *pointsPerSecond);

/* Waits for the queues, transforms, and returns when the outputs are complete.
 * Each queue, of any context, has an input box and an output box, and a buffer
 * for each that is not empty. A side's boxes hold each of its elements once. An
 * in-place plan ignores outputBuffers. The plan need not be baked; it retains the
 * queues, and keeps kernels and work buffers for the last ones and their boxes. */
CLFFTAPI clfftStatus clfftxTransformBoxes(clfftPlanHandle plan, clfftDirection direction, cl_uint numQueues,
                                          cl_command_queue *queues, const clfftxBox *inputBoxes,
                                          cl_mem *inputBuffers, const clfftxBox *outputBoxes,
                                          cl_mem *outputBuffers);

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
