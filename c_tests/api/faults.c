/* Each OpenCL call of a plan's whole life fails in turn. */
#include "fixture.h"
#include "spy.h"

static const cl_int FAULT = CL_OUT_OF_HOST_MEMORY;

static atomic_long countdown;
static const char *failed_call;
static int reported, from_binaries;

static cl_int fail_one_call(const char *call) {
    if (countdown-- != 0) return CL_SUCCESS;
    failed_call = call;
    return FAULT;
}

/* A step that meets the fault reports it, and works at the next try. */
#define STEP(call)                              \
    do {                                        \
        clfftStatus status_ = call;             \
        if (status_ == CLFFT_SUCCESS) break;    \
        CHECK_STATUS(status_, FAULT);           \
        CHECK(*clfftxGetErrorMessage());        \
        CHECK(failed_call && !reported++);      \
        job_reset(job, device.queue);           \
        CHECK_FFT(call);                        \
    } while (0)

static void live_once(Job *job) {
    clfftPlanHandle original = 0, plan = 0;
    cl_command_queue queues[] = {device.queue, device.queue};
    cl_event done[2];
    job_reset(job, device.queue);
    STEP(clfftCreateDefaultPlan(&original, device.context, job->shape.dim, job->shape.lengths));
    apply_shape(original, job->shape);
    STEP(clfftCopyPlan(&plan, device.context, original));
    STEP(bake(plan));
    for (int round = 0; round < 2; round++) {
        job_reset(job, device.queue);
        STEP(clfftEnqueueTransform(plan, job->shape.direction, 2, queues, 0, NULL, done, job->in, job->out, NULL));
        if (!spy->skip_kernels) job_check(job, device.queue);
        for (int q = 0; q < 2; q++) CHECK_CL(spy->release_event(done[q]));
    }
    CHECK_FFT(clfftDestroyPlan(&original));
    CHECK_FFT(clfftDestroyPlan(&plan));
    CHECK_FFT(clfftTeardown());
    check_nothing_held();
}

/* The library can do without an optional answer, a release or a cached binary. */
static int may_go_unreported(const char *call) {
    if (strstr(call, "clGet") || strstr(call, "clRelease")) return 1;
    return from_binaries && strstr(call, "Program");
}

static void fail_each_call(Shape shape, int skip_kernels) {
    start_spy();
    spy->skip_kernels = skip_kernels;
    open_device();
    Job job = job_new(&device, shape, 1);
    live_once(&job);
    spy->before = fail_one_call;
    long position = 0;
    static char driver[24];
    do {
        countdown = position++;
        failed_call = NULL;
        reported = 0;
        /* A new driver each time, or the library would keep its binaries. */
        sprintf(driver, "%ld", position);
        if (!from_binaries) spy->driver_version = driver;
        live_once(&job);
        if (failed_call && !reported && !may_go_unreported(failed_call)) FAIL("a failed %s went unreported", failed_call);
    } while (failed_call);
    printf("%ld calls failed in turn\n", position - 1);
    CHECK(position > 20);
    job_free(&job);
}

static void plan_with_scratch(void) { fail_each_call(shape_needing_scratch(), 0); }

/* Too large to compile a hundred times, so the host side alone. */
static void plan_with_many_passes_and_tables(void) { fail_each_call(complex_shape(149, 2, 257), 1); }

static void plan_from_cached_binaries(void) {
    from_binaries = 1;
    fail_each_call(complex_shape(16, 0, 0), 0);
}

/* ---- A driver that refuses a kernel for its resources ---- */

static void start_as_a_gpu(void) {
    setenv("CLFFTX_DEVICE_PROFILE", "gpu", 1);
    start_spy();
    open_device();
}

static void check_batch(void) {
    Shape shape = complex_shape(16, 0, 0);
    shape.batch = 300;
    check_shape(shape);
}

static cl_int refuse_first_call(const char *call) {
    if (strcmp(call, failed_call) != 0) return CL_SUCCESS;
    spy->before = NULL;
    return CL_OUT_OF_RESOURCES;
}

static void refused_build_is_retried_smaller(void) {
    start_as_a_gpu();
    setenv("CLFFTX_DEVICE_PROFILE", "gpu,assembly=0", 1); /* PTX goes in as a binary, which is not counted */
    failed_call = "clBuildProgram";
    spy->before = refuse_first_call;
    check_batch();
    CHECK(!spy->before && spy->compiles > 1);
}

static void refused_launch_is_retried_smaller(void) {
    start_as_a_gpu();
    failed_call = "clEnqueueNDRangeKernel";
    spy->before = refuse_first_call;
    check_batch();
    CHECK(!spy->before);
}

static cl_int refuse_second_launch(const char *call) {
    static int launches;
    return strcmp(call, "clEnqueueNDRangeKernel") == 0 && ++launches == 2 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

/* The first pass overwrites the input through the input's own argument. */
static void launch_refused_after_the_input_is_gone_is_reported(void) {
    start_as_a_gpu();
    setenv("CLFFTX_DEVICE_PROFILE", "gpu,local=2048,cache=0", 1);
    Shape shape = shape_between(CLFFT_HERMITIAN_INTERLEAVED, CLFFT_REAL, 32, 32, 0);
    shape.location = CLFFT_INPLACE;
    set_pitch(&shape, &shape.in, 17);
    set_pitch(&shape, &shape.out, 34);
    clfftPlanHandle plan = make_plan(device.context, shape);
    Job job = job_new(&device, shape, 1);
    spy->before = refuse_second_launch;
    CHECK_STATUS(enqueue_job(plan, &job, device.queue, NULL, NULL), CLFFT_OUT_OF_RESOURCES);
    run_job(plan, &job, device.queue);
    job_free(&job);
}

static void kernel_too_large_for_its_group_is_retried_smaller(void) {
    start_as_a_gpu();
    setenv("CLFFTX_PORTABLE", "1", 1); /* NVIDIA's answer is otherwise ignored, as its 256 always is */
    check_batch();
    size_t limit = spy->last_group_size > 256 ? 128 : (size_t)spy->last_group_size / 2;
    CHECK(limit > 0);
    CHECK_FFT(clfftTeardown());
    spy->kernel_group_size = limit;
    check_batch();
    CHECK((size_t)spy->last_group_size <= limit);
}

static cl_int refuse_every_build(const char *call) {
    return strcmp(call, "clBuildProgram") == 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static void retries_end(void) {
    start_as_a_gpu();
    spy->before = refuse_every_build;
    clfftPlanHandle plan = make_plan(device.context, complex_shape(16, 0, 0));
    CHECK_STATUS(bake(plan), CLFFT_OUT_OF_RESOURCES);
    CHECK_FFT(clfftDestroyPlan(&plan));
    check_nothing_held();
}

static cl_int refuse_and_then_fail(const char *call) {
    static int builds;
    if (strcmp(call, "clBuildProgram") != 0) return CL_SUCCESS;
    return builds++ ? FAULT : CL_OUT_OF_RESOURCES;
}

static void fault_during_a_retry_is_reported(void) {
    start_as_a_gpu();
    spy->before = refuse_and_then_fail;
    CHECK_STATUS(bake(make_plan(device.context, complex_shape(16, 0, 0))), FAULT);
}

MAIN(CASE(plan_with_scratch), CASE(plan_with_many_passes_and_tables), CASE(plan_from_cached_binaries),
     CASE(refused_build_is_retried_smaller), CASE(kernel_too_large_for_its_group_is_retried_smaller),
     CASE(refused_launch_is_retried_smaller), CASE(launch_refused_after_the_input_is_gone_is_reported),
     CASE(retries_end), CASE(fault_during_a_retry_is_reported))
