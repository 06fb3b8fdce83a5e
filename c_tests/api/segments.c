/* An array in several buffers gives what it does in one. Few buffers and many are found in different ways. */
#include <math.h>

#include "fixture.h"

enum { LENGTH = 240, BATCH = 30, POINTS = LENGTH * BATCH, MOST_PARTS = 16 };

static void transform_in(cl_uint count, const cl_float2 *input, cl_float2 *output) {
    Shape shape = complex_shape(LENGTH, 0, 0);
    shape.batch = BATCH, shape.location = CLFFT_INPLACE;
    clfftPlanHandle plan = make_plan(device.context, shape);
    size_t each = POINTS / count;
    cl_mem parts[MOST_PARTS];
    for (cl_uint s = 0; s < count; s++) parts[s] = make_buffer(&device, each * sizeof *input, input + each * s);
    CHECK_FFT(clfftxEnqueueSegmentedTransform(plan, CLFFT_FORWARD, device.queue, 0, NULL, NULL, count, parts, 0, 0, NULL, 0));
    for (cl_uint s = 0; s < count; s++) {
        read_buffer(&device, parts[s], each * sizeof *input, output + each * s);
        CHECK_CL(clReleaseMemObject(parts[s]));
    }
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static void check_against_one_buffer(cl_uint count) {
    static cl_float2 input[POINTS], expected[POINTS], found[POINTS];
    open_device();
    for (size_t i = 0; i < POINTS; i++) input[i] = (cl_float2){{(float)drand48() - 0.5f, (float)drand48() - 0.5f}};
    transform_in(1, input, expected);
    transform_in(count, input, found);
    CHECK(memcmp(input, expected, sizeof input) != 0);
    for (size_t i = 0; i < POINTS; i++)
        if (!(hypotf(found[i].s[0] - expected[i].s[0], found[i].s[1] - expected[i].s[1]) < 2e-5f))
            FAIL("element %zu is wrong", i);
}

static void four_buffers(void) { check_against_one_buffer(4); }
static void sixteen_buffers(void) { check_against_one_buffer(MOST_PARTS); }

MAIN(CASE(four_buffers), CASE(sixteen_buffers))
