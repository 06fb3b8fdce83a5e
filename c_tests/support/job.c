#include "job.h"

#include <math.h>
#include <string.h>

#define LIBRARY_MESSAGE ""
#include "cases.h"
#include "check.h"
#include "dft.h"

enum { GAP_BYTE = 0x7b };

struct Contents {
    char *in[2], *out[2]; /* the buffers' first bytes */
    Complex *expected;    /* packed, with full rows */
};

/* ---- Shapes ---- */

static size_t points(const Shape *shape) { return shape->lengths[0] * shape->lengths[1] * shape->lengths[2]; }

void set_pitch(const Shape *shape, Side *side, size_t pitch) {
    side->strides[0] = 1;
    side->strides[1] = pitch;
    side->strides[2] = pitch * shape->lengths[1];
    side->distance = side->strides[2] * shape->lengths[2];
}

Shape complex_shape(size_t x, size_t y, size_t z) {
    Shape shape = {.dim = z ? CLFFT_3D : y ? CLFFT_2D : CLFFT_1D,
                   .lengths = {x, y ? y : 1, z ? z : 1},
                   .batch = 1,
                   .precision = CLFFT_SINGLE,
                   .location = CLFFT_INPLACE,
                   .direction = CLFFT_FORWARD,
                   .in = {.layout = CLFFT_COMPLEX_INTERLEAVED, .access = CL_MEM_READ_WRITE}};
    set_pitch(&shape, &shape.in, x);
    shape.out = shape.in;
    return shape;
}

Shape shape_between(clfftLayout in, clfftLayout out, size_t x, size_t y, size_t z) {
    Shape shape = complex_shape(x, y, z);
    shape.location = CLFFT_OUTOFPLACE;
    shape.in.layout = in;
    shape.out.layout = out;
    if (out == CLFFT_REAL) shape.direction = CLFFT_BACKWARD;
    return shape;
}

Shape shape_needing_scratch(void) {
    Shape shape = shape_between(CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED, 16, 0, 0);
    shape.location = CLFFT_INPLACE;
    shape.batch = 64;
    return shape;
}

/* ---- Where values lie ---- */

static int is_planar(const Side *side) {
    return side->layout == CLFFT_COMPLEX_PLANAR || side->layout == CLFFT_HERMITIAN_PLANAR;
}

static int is_hermitian(const Side *side) {
    return side->layout == CLFFT_HERMITIAN_INTERLEAVED || side->layout == CLFFT_HERMITIAN_PLANAR;
}

static int in_place(const Job *job) { return job->shape.location == CLFFT_INPLACE; }
static size_t scalar_bytes(const Shape *shape) { return shape->precision == CLFFT_DOUBLE ? 8 : 4; }

typedef struct Place {
    int stored, buffer;
    size_t byte;
} Place;

/* Of the real (part 0) or imaginary part of the value at a packed index. */
static Place place_of(const Shape *shape, const Side *side, size_t index, int part) {
    size_t element = 0;
    int stored = !(part && side->layout == CLFFT_REAL);
    if (is_hermitian(side) && index % shape->lengths[0] > shape->lengths[0] / 2) stored = 0;
    for (int axis = 0; axis < 3; axis++) {
        element += index % shape->lengths[axis] * side->strides[axis];
        index /= shape->lengths[axis];
    }
    element += index * side->distance;
    int interleaved = !is_planar(side) && side->layout != CLFFT_REAL;
    size_t scalar = interleaved ? 2 * element + (size_t)part : element;
    return (Place){stored, is_planar(side) ? part : 0, scalar * scalar_bytes(shape)};
}

#define FOR_EACH_SCALAR(shape, side)                                       \
    for (size_t index = 0; index < points(shape) * (shape)->batch; index++) \
        for (int part = 0; part < 2; part++)                               \
            for (Place at = place_of(shape, side, index, part); at.stored; at.stored = 0)

static double part_of(Complex value, int part) { return part ? cimagl(value) : creall(value); }

static size_t side_bytes(const Shape *shape, const Side *side) {
    size_t last = 0;
    FOR_EACH_SCALAR(shape, side) last = at.byte > last ? at.byte : last;
    return last + scalar_bytes(shape);
}

/* ---- Jobs ---- */

static void fill_contents(Job *job, unsigned seed) {
    Random random = seeded(seed);
    const Shape *shape = &job->shape;
    size_t total = points(shape) * shape->batch;
    int real = shape->in.layout == CLFFT_REAL || shape->out.layout == CLFFT_REAL;
    Complex *data = job->contents->expected = malloc(total * sizeof *data);
    for (size_t i = 0; i < total; i++) {
        double re = random_below(&random, 2048) / 1024.0 - 1, im = random_below(&random, 2048) / 1024.0 - 1;
        data[i] = real ? re : re + im * I;
    }
    if (is_hermitian(&shape->in)) reference_dft(shape, data, CLFFT_FORWARD);
    FOR_EACH_SCALAR(shape, &shape->in) {
        char *scalar = job->contents->in[at.buffer] + at.byte;
        if (scalar_bytes(shape) == 8) *(double *)scalar = part_of(data[index], part);
        else *(float *)scalar = (float)part_of(data[index], part);
    }
    reference_dft(shape, data, shape->direction);
    double usual_scale = shape->direction == CLFFT_FORWARD ? 1 : 1.0 / points(shape);
    for (size_t i = 0; i < total; i++) data[i] *= shape->scale ? shape->scale : usual_scale;
}

Job job_new(const TestDevice *device, Shape shape, unsigned seed) {
    Job job = {.shape = shape, .in_bytes = side_bytes(&shape, &shape.in), .out_bytes = side_bytes(&shape, &shape.out)};
    struct Contents *contents = job.contents = calloc(1, sizeof *contents);
    if (in_place(&job)) job.in_bytes = job.out_bytes = job.in_bytes > job.out_bytes ? job.in_bytes : job.out_bytes;
    for (int b = 0; b < 2; b++) {
        contents->in[b] = memset(malloc(job.in_bytes), GAP_BYTE, job.in_bytes);
        contents->out[b] = memset(malloc(job.out_bytes), GAP_BYTE, job.out_bytes);
    }
    fill_contents(&job, seed);
    for (int b = 0; b <= is_planar(&shape.in); b++) {
        job.in[b] = clCreateBuffer(device->context, shape.in.access | CL_MEM_COPY_HOST_PTR, job.in_bytes,
                                   contents->in[b], NULL);
        CHECK(job.in[b]);
    }
    for (int b = 0; b <= is_planar(&shape.out); b++) {
        if (in_place(&job)) memcpy(contents->out[b], contents->in[b], job.out_bytes);
        job.out[b] = in_place(&job) ? job.in[b]
                                    : clCreateBuffer(device->context, shape.out.access | CL_MEM_COPY_HOST_PTR,
                                                     job.out_bytes, contents->out[b], NULL);
        CHECK(job.out[b]);
    }
    return job;
}

void job_free(Job *job) {
    for (int b = 0; b < 2; b++) {
        if (job->in[b]) CHECK_CL(clReleaseMemObject(job->in[b]));
        if (job->out[b] && !in_place(job)) CHECK_CL(clReleaseMemObject(job->out[b]));
        free(job->contents->in[b]);
        free(job->contents->out[b]);
    }
    free(job->contents->expected);
    free(job->contents);
}

static void write_side(cl_command_queue queue, const cl_mem *buffers, size_t bytes, char *const *data) {
    for (int b = 0; b < 2 && buffers[b]; b++)
        CHECK_CL(clEnqueueWriteBuffer(queue, buffers[b], CL_TRUE, 0, bytes, data[b], 0, NULL, NULL));
}

static void read_side(cl_command_queue queue, const cl_mem *buffers, size_t bytes, char **data) {
    for (int b = 0; b < 2; b++) {
        data[b] = buffers[b] ? malloc(bytes) : NULL;
        if (data[b]) CHECK_CL(clEnqueueReadBuffer(queue, buffers[b], CL_TRUE, 0, bytes, data[b], 0, NULL, NULL));
    }
}

static void compare_and_free(char **found, char *const *first, size_t bytes, const char *what) {
    for (int b = 0; b < 2; b++) {
        if (found[b] && memcmp(found[b], first[b], bytes) != 0) FAIL("%s changed", what);
        free(found[b]);
    }
}

void job_reset(Job *job, cl_command_queue queue) {
    write_side(queue, job->in, job->in_bytes, job->contents->in);
    if (!in_place(job)) write_side(queue, job->out, job->out_bytes, job->contents->out);
}

static void check_input_unchanged(Job *job, cl_command_queue queue) {
    char *found[2];
    read_side(queue, job->in, job->in_bytes, found);
    compare_and_free(found, job->contents->in, job->in_bytes, "the input");
}

void job_check_untouched(Job *job, cl_command_queue queue) {
    char *found[2];
    check_input_unchanged(job, queue);
    read_side(queue, job->out, job->out_bytes, found);
    compare_and_free(found, job->contents->out, job->out_bytes, "the output");
}

static void restore_side(const Job *job, const Side *side, char **found) {
    FOR_EACH_SCALAR(&job->shape, side) {
        memcpy(found[at.buffer] + at.byte, job->contents->out[at.buffer] + at.byte, scalar_bytes(&job->shape));
    }
}

void job_check(Job *job, cl_command_queue queue) {
    const Shape *shape = &job->shape;
    int is_double = scalar_bytes(shape) == 8;
    double error = 0, norm = 0;
    char *found[2];
    read_side(queue, job->out, job->out_bytes, found);
    FOR_EACH_SCALAR(shape, &shape->out) {
        const char *scalar = found[at.buffer] + at.byte;
        double expected = part_of(job->contents->expected[index], part);
        double difference = (is_double ? *(const double *)scalar : *(const float *)scalar) - expected;
        error += difference * difference;
        norm += expected * expected;
    }
    /* Loose: the kernel tests measure accuracy. */
    if (!(sqrt(error / norm) < (is_double ? 1e-14 : 1e-6)))
        FAIL("%zux%zux%zu, batch %zu, layouts %d to %d: the relative error is %g", shape->lengths[0],
             shape->lengths[1], shape->lengths[2], shape->batch, shape->in.layout, shape->out.layout,
             sqrt(error / norm));

    restore_side(job, &shape->out, found);
    if (in_place(job)) restore_side(job, &shape->in, found);
    else check_input_unchanged(job, queue);
    compare_and_free(found, job->contents->out, job->out_bytes, "a gap in the output");
}
