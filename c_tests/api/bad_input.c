/* Bad input gets its status and a message, and nothing is enqueued. */
#include <stdint.h>

#include "fixture.h"
#include "spy.h"

static const clfftLayout COMPLEX = CLFFT_COMPLEX_INTERLEAVED, HERMITIAN = CLFFT_HERMITIAN_INTERLEAVED;
static const clfftStatus NULL_POINTER = CLFFT_INVALID_HOST_PTR, BAD_VALUE = CLFFT_INVALID_ARG_VALUE;

static clfftPlanHandle plan;
static Job job;

static void start(Shape shape) {
    start_spy();
    open_device();
    plan = make_plan(device.context, shape);
    job = job_new(&device, shape, 1);
}

static void start_small(void) { start(shape_between(COMPLEX, COMPLEX, 16, 0, 0)); }

/* The refusals have left the buffers alone and the plan working. */
static void finish(void) {
    CHECK_EQ(spy->commands, 0);
    job_check_untouched(&job, device.queue);
    run_job(plan, &job, device.queue);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static clfftStatus enqueue(cl_mem *in, cl_mem *out, cl_mem temporary) {
    return clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, in, out, temporary);
}

/* Each call on a plan that takes a pointer, with NULL for it. */
static void check_null_arguments(clfftPlanHandle handle, clfftStatus status, const char *words) {
    CHECK_REFUSED(clfftCopyPlan(NULL, device.context, handle), status, words);
    CHECK_REFUSED(clfftGetPlanContext(handle, NULL), status, words);
    CHECK_REFUSED(clfftGetTmpBufSize(handle, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanPrecision(handle, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanScale(handle, CLFFT_FORWARD, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanBatchSize(handle, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanDim(handle, NULL, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanLength(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftSetPlanLength(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanInStride(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftSetPlanInStride(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanOutStride(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftSetPlanOutStride(handle, CLFFT_1D, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanDistance(handle, NULL, NULL), status, words);
    CHECK_REFUSED(clfftGetLayout(handle, NULL, NULL), status, words);
    CHECK_REFUSED(clfftGetResultLocation(handle, NULL), status, words);
    CHECK_REFUSED(clfftGetPlanTransposeResult(handle, NULL), status, words);
    CHECK_REFUSED(clfftxGetPlanAxes(handle, NULL, NULL), status, words);
    CHECK_REFUSED(clfftxSetPlanAxes(handle, 1, NULL), status, words);
    CHECK_REFUSED(clfftxGetPlanConvolution(handle, NULL), status, words);
}

static void null_pointers(void) {
    start_small();
    clfftPlanHandle made = 77;
    cl_mem no_buffer = NULL;
    cl_command_queue no_queue = NULL;
    CHECK_FFT(bake(plan));
    check_null_arguments(plan, NULL_POINTER, "NULL");
    CHECK_REFUSED(clfftGetVersion(NULL, NULL, NULL), NULL_POINTER, "NULL");
    CHECK_REFUSED(clfftDestroyPlan(NULL), NULL_POINTER, "NULL");
    CHECK_REFUSED(clfftCreateDefaultPlan(NULL, device.context, CLFFT_1D, job.shape.lengths), NULL_POINTER, "NULL");
    CHECK_REFUSED(clfftCreateDefaultPlan(&made, device.context, CLFFT_1D, NULL), NULL_POINTER, "NULL");
    CHECK_REFUSED(clfftCreateDefaultPlan(&made, NULL, CLFFT_1D, job.shape.lengths), CLFFT_INVALID_CONTEXT, "context");
    CHECK_REFUSED(clfftCopyPlan(&made, NULL, plan), CLFFT_INVALID_CONTEXT, "context");
    CHECK_EQ(made, 77);
    CHECK_REFUSED(enqueue(NULL, job.out, NULL), NULL_POINTER, "input");
    CHECK_REFUSED(enqueue(job.in, NULL, NULL), NULL_POINTER, "output");
    CHECK_REFUSED(enqueue(&no_buffer, job.out, NULL), CLFFT_INVALID_MEM_OBJECT, "input");
    CHECK_REFUSED(enqueue(job.in, &no_buffer, NULL), CLFFT_INVALID_MEM_OBJECT, "output");
    CHECK_REFUSED(enqueue_job(plan, &job, NULL, NULL, NULL), CLFFT_INVALID_COMMAND_QUEUE, "queue");
    CHECK_REFUSED(clfftBakePlan(plan, 1, &no_queue, NULL, NULL), CLFFT_INVALID_COMMAND_QUEUE, "queue");
    CHECK_REFUSED(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, NULL, 0, NULL, NULL, job.in, job.out, NULL),
                  CLFFT_INVALID_COMMAND_QUEUE, "queue");
    CHECK_REFUSED(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 2, NULL, NULL, job.in, job.out, NULL),
                  CLFFT_INVALID_EVENT_WAIT_LIST, "wait");
    finish();
}

static void unknown_handles(void) {
    start_small();
    clfftPlanHandle destroyed = make_plan(device.context, job.shape);
    clfftPlanHandle handles[] = {0, destroyed, SIZE_MAX};
    CHECK_FFT(clfftDestroyPlan(&destroyed));
    CHECK_EQ(destroyed, 0);
    for (size_t h = 0; h < COUNT(handles); h++) {
        clfftPlanHandle handle = handles[h];
        check_null_arguments(handle, CLFFT_INVALID_PLAN, "plan");
        CHECK_REFUSED(bake(handle), CLFFT_INVALID_PLAN, "plan");
        CHECK_REFUSED(enqueue_job(handle, &job, device.queue, NULL, NULL), CLFFT_INVALID_PLAN, "plan");
        CHECK_REFUSED(clfftDestroyPlan(&handle), CLFFT_INVALID_PLAN, "plan");
        CHECK_EQ(handle, handles[h]);
    }
    finish();
}

static void values_out_of_range(void) {
    start_small();
    size_t lengths[4] = {4, 0, 4, 4}, bytes = 77;
    CHECK_REFUSED(clfftSetPlanLength(plan, CLFFT_2D, lengths), BAD_VALUE, "length");
    CHECK_REFUSED(clfftSetPlanLength(plan, ENDDIMENSION, lengths), CLFFT_NOTIMPLEMENTED, "dim");
    CHECK_REFUSED(clfftSetPlanInStride(plan, 0, lengths), CLFFT_NOTIMPLEMENTED, "dim");
    CHECK_REFUSED(clfftGetPlanLength(plan, CLFFT_2D, lengths), CLFFT_INVALID_ARG_INDEX, "2");
    CHECK_REFUSED(clfftSetPlanPrecision(plan, ENDPRECISION), BAD_VALUE, "precision");
    CHECK_REFUSED(clfftSetResultLocation(plan, ENDPLACE), BAD_VALUE, "location");
    CHECK_REFUSED(clfftSetPlanTransposeResult(plan, ENDTRANSPOSED), BAD_VALUE, "transpos");
    CHECK_REFUSED(clfftSetPlanScale(plan, ENDDIRECTION, 1), BAD_VALUE, "direction");
    CHECK_REFUSED(clfftSetLayout(plan, ENDLAYOUT, COMPLEX), BAD_VALUE, "layout");
    CHECK_REFUSED(clfftSetLayout(plan, HERMITIAN, COMPLEX), CLFFT_NOTIMPLEMENTED, "layout");
    CHECK_REFUSED(clfftGetTmpBufSize(plan, &bytes), CLFFT_INVALID_OPERATION, "bake");
    CHECK_EQ(bytes, 77);
    CHECK_REFUSED(clfftEnqueueTransform(plan, 0, 1, &device.queue, 0, NULL, NULL, job.in, job.out, NULL), BAD_VALUE,
                  "direction");
    finish();
}

static void check_bake_refused(Shape shape, clfftStatus status, const char *words) {
    clfftPlanHandle refused = make_plan(device.context, shape);
    CHECK_REFUSED(bake(refused), status, words);
    CHECK_FFT(clfftDestroyPlan(&refused));
}

static void contradictory_settings(void) {
    start_small();
    Shape shape = complex_shape(16, 0, 0);
    shape.out.strides[0] = 2;
    check_bake_refused(shape, CLFFT_INVALID_PLAN, "stride");
    shape = complex_shape(16, 0, 0);
    shape.out.layout = CLFFT_COMPLEX_PLANAR;
    check_bake_refused(shape, BAD_VALUE, "interleaved");
    shape.in.layout = CLFFT_REAL;
    shape.out.layout = CLFFT_HERMITIAN_PLANAR;
    check_bake_refused(shape, CLFFT_INVALID_PLAN, "planar");
    shape = shape_between(COMPLEX, COMPLEX, 4, 6, 0);
    shape.out.strides[1] = 3;
    check_bake_refused(shape, BAD_VALUE, "output");

    CHECK_FFT(clfftSetPlanDim(plan, CLFFT_2D));
    CHECK_REFUSED(bake(plan), BAD_VALUE, "length");
    CHECK_FFT(clfftSetPlanDim(plan, CLFFT_1D));
    finish();
}

static void short_buffers(void) {
    start_small();
    cl_mem short_buffer = make_buffer(&device, job.in_bytes - 12, NULL);
    CHECK_REFUSED(enqueue(&short_buffer, job.out, NULL), CLFFT_INVALID_BUFFER_SIZE, "input");
    CHECK_MESSAGE("12 ");
    CHECK_REFUSED(enqueue(job.in, &short_buffer, NULL), CLFFT_INVALID_BUFFER_SIZE, "output");
    for (size_t offset = 1; offset; offset = offset * 2 + 1 > offset ? offset * 2 + 1 : 0)
        CHECK(clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, job.in, 0, job.out, offset,
                                     NULL) != CLFFT_SUCCESS);
    finish();
}

static void packed_buffer_for_default_hermitian_rows(void) {
    start(shape_between(CLFFT_REAL, HERMITIAN, 16, 16, 0));
    cl_mem packed = make_buffer(&device, 9 * 16 * sizeof(cl_float2), NULL);
    CHECK_REFUSED(enqueue(job.in, &packed, NULL), CLFFT_INVALID_BUFFER_SIZE, "output");
    CHECK_MESSAGE("full-width");
    finish();
}

static void short_temporary_buffer(void) {
    start(shape_needing_scratch());
    CHECK_FFT(bake(plan));
    cl_mem temporary = make_buffer(&device, temporary_bytes(plan) - 1, NULL);
    CHECK_REFUSED(enqueue(job.in, NULL, temporary), CLFFT_INVALID_BUFFER_SIZE, "temporary");
    finish();
}

static void objects_of_another_context(void) {
    start_small();
    TestDevice other = open_test_device();
    cl_mem foreign = make_buffer(&other, job.in_bytes, NULL);
    CHECK_REFUSED(clfftBakePlan(plan, 1, &other.queue, NULL, NULL), CLFFT_INVALID_CONTEXT, "context");
    CHECK_REFUSED(enqueue_job(plan, &job, other.queue, NULL, NULL), CLFFT_INVALID_CONTEXT, "context");
    CHECK_REFUSED(enqueue(&foreign, job.out, NULL), CLFFT_INVALID_CONTEXT, "input");
    CHECK_REFUSED(enqueue(job.in, &foreign, NULL), CLFFT_INVALID_CONTEXT, "output");
    finish();
}

static void images(void) {
    start_small();
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
    cl_mem image = clCreateImage(device.context, CL_MEM_READ_WRITE, &format, &description, NULL, NULL);
    CHECK(image);
    CHECK_REFUSED(enqueue(&image, job.out, NULL), CLFFT_INVALID_MEM_OBJECT, "image");
    CHECK_REFUSED(enqueue(job.in, &image, NULL), CLFFT_INVALID_MEM_OBJECT, "image");
    finish();
}

static void bad_callbacks(void) {
    start_small();
    const char *text = "float2 pre(__global void *in, uint at, __global void *user) { return misspelt; }";
    const char *bad_names[] = {"", "2pre", "pre()", "a b", "pr\xc3\xa9", "pre\n"};
    for (size_t n = 0; n < COUNT(bad_names); n++)
        CHECK_REFUSED(clfftSetPlanCallback(plan, bad_names[n], text, 0, PRECALLBACK, NULL, 0), BAD_VALUE, "identifier");
    CHECK_REFUSED(clfftSetPlanCallback(plan, NULL, text, 0, PRECALLBACK, NULL, 0), BAD_VALUE, "NULL");
    CHECK_REFUSED(clfftSetPlanCallback(plan, "pre", NULL, 0, PRECALLBACK, NULL, 0), BAD_VALUE, "NULL");
    CHECK_REFUSED(clfftSetPlanCallback(plan, "pre", text, 0, 2, NULL, 0), BAD_VALUE, "type");
    CHECK_REFUSED(clfftSetPlanCallback(plan, "pre", text, 0, PRECALLBACK, job.in, -1), BAD_VALUE, "-1");
    CHECK_REFUSED(clfftSetPlanCallback(plan, "pre", text, 0, PRECALLBACK, job.in, 2), CLFFT_NOTIMPLEMENTED, "2");

    clfftPlanHandle broken = make_plan(device.context, job.shape);
    CHECK_FFT(clfftSetPlanCallback(broken, "pre", text, 0, PRECALLBACK, NULL, 0));
    CHECK_REFUSED(bake(broken), CLFFT_BUILD_PROGRAM_FAILURE, "misspelt");
    CHECK_REFUSED(enqueue_job(broken, &job, device.queue, NULL, NULL), CLFFT_BUILD_PROGRAM_FAILURE, "misspelt");
    finish();
}

static void double_on_a_device_without_it(void) {
    setenv("CLFFTX_DEVICE_PROFILE", "fp64=0", 1);
    start_small();
    Shape shape = job.shape;
    shape.precision = CLFFT_DOUBLE;
    check_bake_refused(shape, CLFFT_DEVICE_NO_DOUBLE, "double");
    finish();
}

static void fail_with_own_handle(size_t index) {
    char handle[20];
    CHECK_EQ(strlen(clfftxGetErrorMessage()), 0);
    sprintf(handle, "%zu", 7770 + index);
    for (int round = 0; round < 1000; round++)
        CHECK_REFUSED(clfftSetPlanBatchSize(7770 + index, 1), CLFFT_INVALID_PLAN, handle);
}

static void each_thread_has_its_own_message(void) {
    CHECK_STATUS(clfftSetPlanBatchSize(4242, 1), CLFFT_INVALID_PLAN);
    const char *message = clfftxGetErrorMessage();
    run_threads(8, fail_with_own_handle);
    CHECK_FFT(clfftSetup(NULL));
    CHECK(strstr(message, "4242"));
}

MAIN(CASE(null_pointers), CASE(unknown_handles), CASE(values_out_of_range), CASE(contradictory_settings),
     CASE(short_buffers), CASE(packed_buffer_for_default_hermitian_rows), CASE(short_temporary_buffer),
     CASE(objects_of_another_context), CASE(images), CASE(bad_callbacks), CASE(double_on_a_device_without_it),
     CASE(each_thread_has_its_own_message))
