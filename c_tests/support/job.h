/* Buffers of random data for one transform, and the result that they should come to hold.
 * Nothing here calls the library, so programs that open it by name can use it too. */
#ifndef JOB_H
#define JOB_H

#include <clFFT.h>

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Side {
    clfftLayout layout;
    size_t strides[3];
    size_t distance;
    cl_mem_flags access;
} Side;

typedef struct Shape {
    clfftDim dim;
    size_t lengths[3];
    size_t batch;
    clfftPrecision precision;
    clfftResultLocation location;
    clfftDirection direction;
    double scale; /* 0: the direction's default */
    Side in, out;
} Shape;

/* The forward transform of a default plan. Trailing lengths of 0 are absent. */
Shape complex_shape(size_t x, size_t y, size_t z);
/* The same, out of place, between other layouts. */
Shape shape_between(clfftLayout in, clfftLayout out, size_t x, size_t y, size_t z);
/* Real to Hermitian in place with default distances, so that each result overwrites another
 * transform's input. No planner can run it without scratch. */
Shape shape_needing_scratch(void);
/* Packs a side's planes and transforms around rows of `pitch` elements. */
void set_pitch(const Shape *shape, Side *side, size_t pitch);

typedef struct Job {
    Shape shape;
    cl_mem in[2], out[2]; /* the same buffers when in place */
    size_t in_bytes, out_bytes;
    struct Contents *contents;
} Job;

/* Each buffer is exactly as large as the shape addresses. */
Job job_new(const TestDevice *device, Shape shape, unsigned seed);
void job_free(Job *job);
/* Puts back what the buffers held at first. */
void job_reset(Job *job, cl_command_queue queue);
/* Fails unless the output is right and the gaps and an out-of-place input are unchanged. */
void job_check(Job *job, cl_command_queue queue);
/* Fails if any buffer has changed. */
void job_check_untouched(Job *job, cl_command_queue queue);

#ifdef __cplusplus
}
#endif

#endif
