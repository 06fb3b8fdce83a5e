/* Changing, destroying and tearing down plans that are baked or busy. */
#include <sched.h>

#include "fixture.h"
#include "spy.h"

static Shape shape;
static clfftPlanHandle plan;

static void start(Shape wanted) {
    start_spy();
    open_device();
    shape = wanted;
    plan = make_plan(device.context, shape);
}

/* The plan was baked before the call; now it is not, and it computes `shape`. */
#define AFTER(call)                                                            \
    do {                                                                       \
        size_t bytes;                                                          \
        CHECK_FFT(call);                                                       \
        CHECK_STATUS(clfftGetTmpBufSize(plan, &bytes), CLFFT_INVALID_OPERATION); \
        check_plan(plan, shape);                                               \
    } while (0)

static void each_setter_after_a_bake(void) {
    start(complex_shape(16, 0, 0));
    check_plan(plan, shape);
    AFTER(clfftSetPlanTransposeResult(plan, CLFFT_NOTRANSPOSE));
    AFTER(clfftSetPlanPrecision(plan, CLFFT_SINGLE_FAST));
    shape.precision = device.has_double ? CLFFT_DOUBLE : CLFFT_SINGLE;
    AFTER(clfftSetPlanPrecision(plan, shape.precision));
    AFTER(clfftSetPlanPrecision(plan, shape.precision = CLFFT_SINGLE));
    AFTER(clfftSetPlanBatchSize(plan, shape.batch = 3));
    AFTER(clfftSetPlanScale(plan, CLFFT_FORWARD, (float)(shape.scale = 0.5)));
    AFTER(clfftSetResultLocation(plan, shape.location = CLFFT_OUTOFPLACE));
    AFTER(clfftSetLayout(plan, shape.in.layout, shape.out.layout = CLFFT_COMPLEX_PLANAR));
    AFTER(clfftSetPlanDistance(plan, shape.in.distance = 40, shape.out.distance = 50));
    shape.lengths[0] = 2;
    AFTER(clfftSetPlanLength(plan, CLFFT_1D, shape.lengths));
    shape.in.strides[0] = 2;
    AFTER(clfftSetPlanInStride(plan, CLFFT_1D, shape.in.strides));
    shape.out.strides[0] = 3;
    AFTER(clfftSetPlanOutStride(plan, CLFFT_1D, shape.out.strides));
    AFTER(clfftSetPlanDim(plan, CLFFT_1D));
}

/* Allocators tend to give the new buffer the old one's handle. */
static void repeated_enqueue_notices_a_replaced_buffer(void) {
    start(complex_shape(16, 0, 0));
    for (int round = 0; round < 20; round++) {
        int is_short = round % 2;
        cl_mem buffer = make_buffer(&device, (is_short ? 15 : 16) * sizeof(cl_float2), NULL);
        for (int again = 0; again < 2; again++)
            CHECK_STATUS(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &buffer, NULL, NULL),
                         is_short ? CLFFT_INVALID_BUFFER_SIZE : CLFFT_SUCCESS);
        CHECK_CL(clFinish(device.queue));
        CHECK_CL(clReleaseMemObject(buffer));
    }
    check_plan(plan, shape);
}

static void scratch_grows_with_the_batch(void) {
    start(shape_needing_scratch());
    check_plan(plan, shape);
    size_t before = temporary_bytes(plan);
    AFTER(clfftSetPlanBatchSize(plan, shape.batch = 4000));
    CHECK(temporary_bytes(plan) > before);
}

static void disturb_queued_work(void (*disturb)(void)) {
    start(shape_needing_scratch());
    Job job = job_new(&device, shape, 1);
    cl_event gate = new_gate();
    CHECK_FFT(enqueue_job(plan, &job, device.queue, gate, NULL));
    disturb();
    open_gate(gate);
    job_check(&job, device.queue);
    job_free(&job);
}

static void destroy(void) { CHECK_FFT(clfftDestroyPlan(&plan)); }
static void tear_down(void) { CHECK_FFT(clfftTeardown()); }

static void rescale(void) {
    CHECK_FFT(clfftSetPlanScale(plan, CLFFT_FORWARD, 7));
    CHECK_FFT(bake(plan));
}

static void destroy_while_queued(void) { disturb_queued_work(destroy); }
static void teardown_while_queued(void) { disturb_queued_work(tear_down); }
static void setter_while_queued(void) { disturb_queued_work(rescale); }

static atomic_int transforms, stop;

static void await_more_transforms(void) {
    for (int seen = transforms; transforms < seen + 3;) sched_yield();
}

/* Thread 0 tears down and then destroys the plan. The others' transforms are right or refused whole. */
static void enqueue_or_disturb(size_t index) {
    if (index == 0) {
        clfftPlanHandle handle = plan;
        for (int round = 0; round < 3; round++) {
            await_more_transforms();
            tear_down();
        }
        await_more_transforms();
        stop = 1;
        CHECK_FFT(clfftDestroyPlan(&handle));
        return;
    }
    cl_command_queue queue = new_queue(0);
    Job job = job_new(&device, shape, (unsigned)index);
    clfftStatus status;
    while ((status = enqueue_job(plan, &job, queue, NULL, NULL)) == CLFFT_SUCCESS) {
        job_check(&job, queue);
        job_reset(&job, queue);
        transforms++;
    }
    CHECK(stop);
    CHECK_STATUS(status, CLFFT_INVALID_PLAN);
    job_check_untouched(&job, queue);
    job_free(&job);
}

static void teardown_and_destroy_while_threads_enqueue(void) {
    start(shape_needing_scratch());
    run_threads(4, enqueue_or_disturb);
    tear_down();
    check_nothing_held();
}

static void teardown_frees_device_objects_and_keeps_handles(void) {
    start(shape_needing_scratch());
    check_plan(plan, shape);
    tear_down();
    tear_down();
    CHECK_EQ(references_held(), spy->held[CONTEXTS]);
    check_plan(plan, shape);
    clfftPlanHandle later = make_plan(device.context, shape);
    CHECK(later > plan);
    CHECK_FFT(clfftDestroyPlan(&later));
    destroy();
    tear_down();
    check_nothing_held();
}

static void last_plan_lets_its_context_go(void) {
    start_spy();
    shape = shape_needing_scratch();
    for (int round = 0; round < 6; round++) {
        open_device();
        plan = make_plan(device.context, shape);
        check_shape(shape);
        check_plan(plan, shape);
        CHECK(spy->held[CONTEXTS] > 0);
        destroy();
        check_nothing_held();
        close_test_device(&device);
    }
}

static void plan_keeps_its_context_and_copies_into_another(void) {
    start(complex_shape(16, 0, 0));
    check_plan(plan, shape);
    close_test_device(&device);
    CHECK_FFT(clfftGetPlanContext(plan, &device.context));
    device.queue = new_queue(0);
    check_plan(plan, shape);
    CHECK_CL(clReleaseCommandQueue(device.queue));

    clfftPlanHandle copy;
    open_device();
    CHECK_FFT(clfftCopyPlan(&copy, device.context, plan));
    destroy();
    check_plan(copy, shape);
}

MAIN(CASE(each_setter_after_a_bake), CASE(scratch_grows_with_the_batch), CASE(destroy_while_queued),
     CASE(teardown_while_queued), CASE(setter_while_queued), CASE(teardown_and_destroy_while_threads_enqueue),
     CASE(teardown_frees_device_objects_and_keeps_handles), CASE(last_plan_lets_its_context_go),
     CASE(plan_keeps_its_context_and_copies_into_another), CASE(repeated_enqueue_notices_a_replaced_buffer))
