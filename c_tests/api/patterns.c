/* The call patterns of programs that use clAmdFft or clFFT, a case for each. */
#include <clAmdFft.h>

#include "fixture.h"

static const clfftLayout COMPLEX = CLFFT_COMPLEX_INTERLEAVED, HERMITIAN = CLFFT_HERMITIAN_INTERLEAVED;

/* ---- OpenCV, which never calls Setup and keeps its plans ---- */

/* In 2D it states a distance of columns times pitch, however many rows there are. */
static Shape opencv_shape(Shape shape, size_t in_pitch, size_t out_pitch) {
    size_t count = shape.dim == CLFFT_2D ? shape.lengths[0] : 1;
    set_pitch(&shape, &shape.in, in_pitch);
    set_pitch(&shape, &shape.out, out_pitch);
    shape.in.distance = count * in_pitch;
    shape.out.distance = count * out_pitch;
    if (!shape.scale) shape.scale = 1;
    return shape;
}

static void CL_CALLBACK release_when_done(cl_event event, cl_int status, void *temporary) {
    CHECK_EQ(status, CL_COMPLETE);
    if (temporary) CHECK_CL(clReleaseMemObject(temporary));
    CHECK_CL(clReleaseEvent(event));
}

static void opencv_transform(Shape shape, clAmdFftDirection direction, int one_buffer) {
    clAmdFftPlanHandle plan;
    size_t bytes;
    cl_event done;
    CHECK_FFT(clAmdFftCreateDefaultPlan(&plan, device.context, shape.dim, shape.lengths));
    CHECK_FFT(clAmdFftSetPlanPrecision(plan, shape.precision));
    CHECK_FFT(clAmdFftSetResultLocation(plan, shape.location));
    CHECK_FFT(clAmdFftSetLayout(plan, shape.in.layout, shape.out.layout));
    CHECK_FFT(clAmdFftSetPlanBatchSize(plan, shape.batch));
    CHECK_FFT(clAmdFftSetPlanInStride(plan, shape.dim, shape.in.strides));
    CHECK_FFT(clAmdFftSetPlanOutStride(plan, shape.dim, shape.out.strides));
    CHECK_FFT(clAmdFftSetPlanDistance(plan, shape.in.distance, shape.out.distance));
    CHECK_FFT(clAmdFftSetPlanScale(plan, shape.direction, (float)shape.scale));
    CHECK_FFT(clAmdFftBakePlan(plan, 1, &device.queue, NULL, NULL));

    if (one_buffer) shape.location = CLFFT_INPLACE;
    Job job = job_new(&device, shape, 1);
    CHECK_FFT(clAmdFftGetTmpBufSize(plan, &bytes));
    cl_mem temporary = bytes ? make_buffer(&device, bytes, NULL) : NULL;
    CHECK_FFT(clAmdFftEnqueueTransform(plan, direction, 1, &device.queue, 0, NULL, &done, job.in, job.out, temporary));
    CHECK_CL(clSetEventCallback(done, CL_COMPLETE, release_when_done, temporary));
    job_check(&job, device.queue);
    job_free(&job);
}

static void opencv_2_4(void) {
    open_device();
    Shape rows = shape_between(COMPLEX, COMPLEX, 16, 0, 0);
    opencv_transform(opencv_shape(rows, 20, 20), CLFFT_FORWARD, 0);
    rows.batch = 5;
    opencv_transform(opencv_shape(rows, 20, 20), CLFFT_FORWARD, 1);
    opencv_transform(opencv_shape(shape_between(COMPLEX, COMPLEX, 4, 6, 0), 5, 5), CLFFT_FORWARD, 1);
    /* The direction that it passes may contradict the layouts. */
    opencv_transform(opencv_shape(shape_between(CLFFT_REAL, HERMITIAN, 6, 4, 0), 8, 4), CLFFT_BACKWARD, 0);
    opencv_transform(opencv_shape(shape_between(HERMITIAN, CLFFT_REAL, 6, 4, 0), 4, 8), CLFFT_FORWARD, 0);
}

static void opencv_3_and_later(void) {
    open_device();
    Shape image = complex_shape(4, 6, 0);
    image.direction = CLFFT_BACKWARD;
    image.precision = device.has_double ? CLFFT_DOUBLE : CLFFT_SINGLE;
    image.scale = 1.0 / 24; /* passed as a float, and still exact */
    opencv_transform(opencv_shape(image, 5, 5), CLFFT_BACKWARD, 0);
    opencv_transform(opencv_shape(shape_between(COMPLEX, COMPLEX, 1, 16, 0), 1, 1), CLFFT_FORWARD, 0);
}

/* ---- The others ---- */

static void gpyfft(void) {
    open_device();
    Shape shape = complex_shape(16, 0, 0);
    shape.in.distance = shape.out.distance = 0;
    clfftPlanHandle plan = make_plan(device.context, shape), never_made = 0;
    check_plan(plan, shape);

    /* Along the slow axis of an array: the distance is below the stride. */
    Shape columns = complex_shape(16, 0, 0);
    columns.batch = columns.in.strides[0] = 3;
    columns.in.distance = 1;
    columns.out = columns.in;
    check_shape(columns);
    Shape reversed = shape_between(COMPLEX, COMPLEX, 4, 6, 0);
    reversed.in.strides[0] = 6;
    reversed.in.strides[1] = 1;
    check_shape(reversed);

    size_t no_length = 0;
    CHECK(clfftCreateDefaultPlan(&never_made, device.context, CLFFT_1D, &no_length) != CLFFT_SUCCESS);
    CHECK_EQ(never_made, 0);
    CHECK_FFT(clfftTeardown());
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static void gpyfft_sub_buffers(void) {
    open_device();
    cl_uint alignment_bits;
    CHECK_CL(clGetDeviceInfo(device.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits, &alignment_bits, NULL));
    Job job = job_new(&device, shape_between(COMPLEX, COMPLEX, 16, 0, 0), 1);
    cl_mem parent = make_buffer(&device, 2 * alignment_bits + job.out_bytes, NULL);
    cl_mem *sides[] = {job.in, job.out};
    for (size_t s = 0; s < 2; s++) {
        cl_buffer_region region = {(s + 1) * alignment_bits, job.in_bytes};
        CHECK_CL(clReleaseMemObject(*sides[s]));
        CHECK((*sides[s] = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL)));
    }
    run_job(make_plan(device.context, job.shape), &job, device.queue);
    job_free(&job);
}

static void gpyfft_short_lived_callback_text(void) {
    open_device();
    Shape shape = complex_shape(16, 0, 0);
    clfftPlanHandle plan = make_plan(device.context, shape);
    char name[8], text[200];
    for (int factor = 2; factor <= 3; factor++) {
        strcpy(name, "pre");
        sprintf(text, "float2 pre(__global void *in, uint at, __global void *user) {"
                      " return %d * ((__global float2 *)in)[at]; }", factor);
        CHECK_FFT(clfftSetPlanCallback(plan, name, text, 0, PRECALLBACK, NULL, 0));
        strcpy(name, "gone");
        strcpy(text, "gone");
        shape.scale = factor;
        check_plan(plan, shape);
    }
    clfftPlanHandle copy;
    CHECK_FFT(clfftCopyPlan(&copy, device.context, plan));
    check_plan(copy, shape);
}

static void arrayfire(void) {
    open_device();
    Shape shape = complex_shape(16, 1, 1);
    size_t lengths[3];
    shape.direction = CLFFT_BACKWARD;
    shape.scale = 1;
    shape.in.distance = shape.out.distance = 1000;
    clfftPlanHandle plan = make_plan(device.context, shape);
    check_plan(plan, shape);
    CHECK_FFT(clfftGetPlanLength(plan, CLFFT_3D, lengths));
    CHECK(memcmp(lengths, shape.lengths, sizeof lengths) == 0);
}

static void ufo_filters(void) {
    open_device();
    clfftSetupData zeros = {0, 0, 0, 0};
    Shape shape = shape_between(COMPLEX, COMPLEX, 16, 0, 0);
    clfftPlanHandle plans[4], none = 0;
    for (size_t filter = 0; filter < COUNT(plans); filter++) {
        CHECK_FFT(clfftSetup(&zeros));
        plans[filter] = make_plan(device.context, shape);
        CHECK_FFT(bake(plans[filter]));
    }
    for (size_t filter = 0; filter < COUNT(plans); filter++) {
        check_plan(plans[filter], shape);
        CHECK_STATUS(clfftDestroyPlan(&none), CLFFT_INVALID_PLAN);
        CHECK_FFT(clfftDestroyPlan(&plans[filter]));
        CHECK_FFT(clfftTeardown());
    }
}

static void gromacs_grid(clfftResultLocation location) {
    Shape shapes[] = {shape_between(CLFFT_REAL, HERMITIAN, 4, 3, 2), shape_between(HERMITIAN, CLFFT_REAL, 4, 3, 2)};
    clfftPlanHandle plans[2];
    cl_event no_events[1] = {NULL};
    CHECK_FFT(clfftSetup(NULL));
    CHECK_FFT(clfftCreateDefaultPlan(&plans[0], device.context, CLFFT_3D, shapes[0].lengths));
    CHECK_FFT(clfftSetResultLocation(plans[0], location));
    CHECK_FFT(clfftSetPlanScale(plans[0], CLFFT_BACKWARD, 1));
    CHECK_FFT(clfftCopyPlan(&plans[1], device.context, plans[0]));
    for (int back = 0; back < 2; back++) {
        Shape *shape = &shapes[back];
        shape->location = location;
        shape->scale = 1;
        set_pitch(shape, &shape->in, back ? 3 : 6);
        set_pitch(shape, &shape->out, back ? 6 : 3);
        CHECK_FFT(clfftSetLayout(plans[back], shape->in.layout, shape->out.layout));
        CHECK_FFT(clfftSetPlanInStride(plans[back], CLFFT_3D, shape->in.strides));
        CHECK_FFT(clfftSetPlanOutStride(plans[back], CLFFT_3D, shape->out.strides));
        CHECK_FFT(bake(plans[back]));
        Job job = job_new(&device, *shape, 1);
        CHECK_FFT(clfftEnqueueTransform(plans[back], shape->direction, 1, &device.queue, 0, no_events, NULL, job.in,
                                        job.out, NULL));
        job_check(&job, device.queue);
        job_free(&job);
    }
}

static void gromacs(void) {
    open_device();
    gromacs_grid(CLFFT_INPLACE);
    gromacs_grid(CLFFT_OUTOFPLACE);
    CHECK_FFT(clfftTeardown());
}

static void adda(void) {
    open_device();
    cl_uint major, minor, patch;
    Shape shape = complex_shape(16, 0, 0);
    shape.precision = device.has_double ? CLFFT_DOUBLE : CLFFT_SINGLE;
    shape.batch = 5000;
    CHECK_FFT(clfftSetup(NULL));
    CHECK_FFT(clfftGetVersion(&major, &minor, &patch));
    CHECK(major == 2 && minor >= 12);
    clfftPlanHandle plan = make_plan(device.context, shape);
    CHECK_FFT(bake(plan));
    temporary_bytes(plan);
    check_plan(plan, shape);
    CHECK_FFT(clfftTeardown());
}

static void vexcl(void) {
    open_device();
    CHECK_FFT(clAmdFftSetup(NULL));
    Shape shape = complex_shape(16, 0, 0);
    clAmdFftPlanHandle plan = make_plan(device.context, shape);
    for (int round = 0; round < 6; round++) {
        shape.location = round % 3 ? CLFFT_INPLACE : CLFFT_OUTOFPLACE;
        CHECK_FFT(clAmdFftSetResultLocation(plan, shape.location));
        check_plan(plan, shape);
    }
    CHECK_FFT(clAmdFftDestroyPlan(&plan));
    CHECK_FFT(clAmdFftTeardown());
}

static void sonic_awe(void) {
    open_device();
    clAmdFftSetupData setup;
    CHECK_FFT(clAmdFftInitSetupData(&setup));
    setup.debugFlags = CLFFT_DUMP_PROGRAMS;
    CHECK_FFT(clAmdFftSetup(&setup));
    Shape shape = complex_shape(16, 0, 0);
    clAmdFftPlanHandle plan = make_plan(device.context, shape);
    for (size_t round = 0; round < 6; round++) {
        shape.batch = 1 + round * 37 % 50;
        CHECK_FFT(clAmdFftSetPlanBatchSize(plan, shape.batch));
        CHECK_FFT(clAmdFftBakePlan(plan, 1, &device.queue, NULL, NULL));
        check_plan(plan, shape);
    }
}

/* Its dlopen and dlclose are in loading/by_name.c. */
static void samsung_fftf(void) {
    open_device();
    Shape shape = shape_between(HERMITIAN, CLFFT_REAL, 6, 4, 0);
    shape.in.access = CL_MEM_READ_ONLY;
    shape.out.access = CL_MEM_WRITE_ONLY;
    check_shape(shape);
    CHECK_FFT(clAmdFftTeardown());

    Job job = job_new(&device, complex_shape(16, 0, 0), 1);
    clAmdFftPlanHandle plan = make_plan(device.context, job.shape);
    CHECK_STATUS(clAmdFftSetLayout(plan, CLFFT_REAL, COMPLEX), CLFFT_NOTIMPLEMENTED);
    CHECK_STATUS(clAmdFftSetLayout(plan, COMPLEX, CLFFT_REAL), CLFFT_NOTIMPLEMENTED);
    cl_mem *uninitialised = (cl_mem *)0xbad0;
    CHECK_FFT(clAmdFftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, job.in, uninitialised,
                                       NULL));
    job_check(&job, device.queue);
    job_free(&job);
    CHECK_FFT(clAmdFftTeardown());
}

static void octopus(void) {
    open_device();
    Shape shape = shape_between(HERMITIAN, CLFFT_REAL, 5, 3, 2);
    size_t default_distance = shape.in.distance;
    shape.precision = device.has_double ? CLFFT_DOUBLE : CLFFT_SINGLE;
    shape.scale = 1.0 / 30;
    set_pitch(&shape, &shape.in, 3);
    shape.in.distance = default_distance;
    check_shape(shape);
}

static void ettention(void) {
    open_device();
    Shape shape = shape_between(CLFFT_HERMITIAN_PLANAR, CLFFT_REAL, 6, 4, 0);
    set_pitch(&shape, &shape.in, 4);
    check_shape(shape);
}

MAIN(CASE(opencv_2_4), CASE(opencv_3_and_later), CASE(gpyfft), CASE(gpyfft_sub_buffers),
     CASE(gpyfft_short_lived_callback_text), CASE(arrayfire), CASE(ufo_filters), CASE(gromacs), CASE(adda),
     CASE(vexcl), CASE(sonic_awe), CASE(samsung_fftf), CASE(octopus), CASE(ettention))
