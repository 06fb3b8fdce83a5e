/* Threads, queues and events. */
#include <semaphore.h>

#include "fixture.h"
#include "spy.h"

enum { THREADS = 8, ROUNDS = 30 };

static Shape shape;
static clfftPlanHandle plan;

static void start(Shape wanted) {
    start_spy();
    open_device();
    shape = wanted;
    plan = make_plan(device.context, shape);
}

static void bake_and_transform(size_t index) {
    cl_command_queue queue = new_queue(0);
    Job job = job_new(&device, shape, (unsigned)index);
    CHECK_FFT(clfftBakePlan(plan, 1, &queue, NULL, NULL));
    for (int round = 0; round < ROUNDS; round++) run_job(plan, &job, queue);
    job_free(&job);
    CHECK_CL(clReleaseCommandQueue(queue));
}

static void eight_threads_bake_one_plan(void) {
    avoid_retries();
    start(complex_shape(16, 0, 0));
    run_threads(THREADS, bake_and_transform);
    CHECK_EQ(spy->compiles, 1);
}

static void transform_with_own_plan(size_t index) {
    (void)index;
    check_shape(shape);
}

static void eight_threads_bake_equal_plans(void) {
    avoid_retries();
    start(complex_shape(16, 0, 0));
    run_threads(THREADS, transform_with_own_plan);
    CHECK_EQ(spy->compiles, 1);
}

/* ---- One plan in flight several times, with no temporary buffer from the caller ---- */

static void for_plans_of_several_passes(void (*test)(void)) {
    Shape shapes[] = {complex_shape(60, 48, 0), shape_needing_scratch()};
    shapes[1].batch = 4000;
    start(shapes[0]);
    for (size_t s = 0; s < COUNT(shapes); s++) {
        shape = shapes[s];
        plan = make_plan(device.context, shape);
        test();
    }
    CHECK(temporary_bytes(plan) > 0);
}

/* A gate releases all the transforms at the same moment. */
static void race(cl_command_queue first, cl_command_queue second) {
    Job jobs[4];
    cl_event done[COUNT(jobs)];
    for (size_t j = 0; j < COUNT(jobs); j++) jobs[j] = job_new(&device, shape, (unsigned)j);
    for (int round = 0; round < 5; round++) {
        cl_event gate = new_gate();
        for (size_t j = 0; j < COUNT(jobs); j++) {
            job_reset(&jobs[j], device.queue);
            CHECK_FFT(enqueue_job(plan, &jobs[j], j % 2 ? first : second, gate, &done[j]));
        }
        open_gate(gate);
        CHECK_CL(clWaitForEvents(COUNT(jobs), done));
        for (size_t j = 0; j < COUNT(jobs); j++) {
            job_check(&jobs[j], device.queue);
            CHECK_CL(clReleaseEvent(done[j]));
        }
    }
    for (size_t j = 0; j < COUNT(jobs); j++) job_free(&jobs[j]);
}

static void race_two_queues(void) { race(new_queue(0), new_queue(0)); }
static void race_threads(void) { run_threads(2, bake_and_transform); }

static void race_out_of_order(void) {
    cl_command_queue_properties offered;
    CHECK_CL(clGetDeviceInfo(device.id, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL));
    offered &= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (!offered) puts("This driver has no out-of-order queues, so the queue is an ordinary one");
    cl_command_queue queue = new_queue(offered);
    race(queue, queue);
}

static void one_plan_on_two_queues(void) { for_plans_of_several_passes(race_two_queues); }
static void one_plan_from_two_threads(void) { for_plans_of_several_passes(race_threads); }
static void one_plan_on_an_out_of_order_queue(void) { for_plans_of_several_passes(race_out_of_order); }

/* Waiting for the first transform's scratch would deadlock here. */
static void held_transform_does_not_hold_up_another(void) {
    start(shape_needing_scratch());
    Job held = job_new(&device, shape, 1), prompt = job_new(&device, shape, 2);
    cl_command_queue other = new_queue(0);
    cl_event gate = new_gate(), done;
    CHECK_FFT(enqueue_job(plan, &held, other, gate, &done));
    CHECK_CL(clFlush(other));
    run_job(plan, &prompt, device.queue);
    job_check_untouched(&held, device.queue);
    open_gate(gate);
    CHECK_CL(clWaitForEvents(1, &done));
    job_check(&held, device.queue);
    job_free(&held);
    job_free(&prompt);
}

/* ---- Baking ---- */

static void bake_while_the_queue_waits(void) {
    start(complex_shape(60, 48, 0));
    Job job = job_new(&device, shape, 1);
    cl_event gate = new_gate();
    CHECK_CL(clEnqueueBarrierWithWaitList(device.queue, 1, &gate, NULL));
    CHECK_FFT(bake(plan));
    CHECK_EQ(spy->commands, 0);
    CHECK_FFT(enqueue_job(plan, &job, device.queue, NULL, NULL));
    open_gate(gate);
    job_check(&job, device.queue);
    job_free(&job);
}

static void bake_with_no_queue(void) {
    start(complex_shape(16, 0, 0));
    CHECK_FFT(clfftBakePlan(plan, 0, NULL, NULL, NULL));
    check_plan(plan, shape);
}

/* It calls back into the library, so no lock may be held. */
static void CL_CALLBACK count_bakes(clfftPlanHandle baked, void *count) {
    CHECK_EQ(baked, plan);
    check_plan(baked, shape);
    ++*(int *)count;
}

static void bake_notifier_is_called(void) {
    int count = 0;
    start(complex_shape(16, 0, 0));
    for (int round = 1; round <= 2; round++) {
        CHECK_FFT(clfftBakePlan(plan, 1, &device.queue, count_bakes, &count));
        CHECK_EQ(count, round);
    }
}

static cl_ulong moment(cl_event event, cl_profiling_info which) {
    cl_ulong nanoseconds;
    CHECK_CL(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL));
    return nanoseconds;
}

static void timed_transform_gives_its_first_and_last_launch(void) {
    Shape shapes[] = {complex_shape(16, 0, 0), shape_needing_scratch()};
    start(shapes[0]);
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    for (size_t s = 0; s < COUNT(shapes); s++) {
        Job job = job_new(&device, shapes[s], 1);
        cl_event first, last;
        plan = make_plan(device.context, job.shape);
        CHECK_FFT(clfftxEnqueueTimedTransform(plan, CLFFT_FORWARD, queue, 0, NULL, &first, &last, job.in, 0, NULL, 0, NULL));
        CHECK_CL(clWaitForEvents(1, &last));
        job_check(&job, device.queue);
        CHECK_EQ(first == last, s == 0);
        CHECK(first == last || moment(first, CL_PROFILING_COMMAND_END) <= moment(last, CL_PROFILING_COMMAND_START));
        CHECK_CL(spy->release_event(first) || spy->release_event(last));
        CHECK_EQ(clfftxEnqueueTimedTransform(plan, CLFFT_FORWARD, queue, 0, NULL, NULL, &last, job.in, 0, NULL, 0, NULL),
                 CLFFT_INVALID_HOST_PTR);
        job_free(&job);
    }
}

static void several_queues_fill_every_event_slot(void) {
    start(shape_needing_scratch());
    cl_command_queue queues[] = {new_queue(0), new_queue(0), new_queue(0)};
    Job job = job_new(&device, shape, 1);
    CHECK_FFT(clfftBakePlan(plan, COUNT(queues), queues, NULL, NULL));
    for (size_t awaited = 0; awaited < COUNT(queues); awaited++) {
        cl_event done[COUNT(queues)] = {NULL}, gate = new_gate();
        job_reset(&job, device.queue);
        CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, COUNT(queues), queues, 1, &gate, done, job.in, NULL, NULL));
        for (size_t q = 0; q < COUNT(queues); q++) {
            cl_int state;
            CHECK_CL(clGetEventInfo(done[q], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
            CHECK(state > CL_COMPLETE);
        }
        open_gate(gate);
        CHECK_CL(clWaitForEvents(1, &done[awaited]));
        job_check(&job, device.queue);
        for (size_t q = 0; q < COUNT(queues); q++) CHECK_CL(spy->release_event(done[q]));
    }
    job_free(&job);
    CHECK_FFT(clfftDestroyPlan(&plan));
    CHECK_FFT(clfftTeardown());
    check_nothing_held();
}

/* ---- No global lock: one thread stalls inside the driver while another does a whole plan's work ---- */

static const char *stalled_call;
static atomic_flag has_stalled = ATOMIC_FLAG_INIT;
static sem_t stalled, resume;
static TestDevice overtaker;

static cl_int stall(const char *call) {
    if (strcmp(call, stalled_call) == 0 && !atomic_flag_test_and_set(&has_stalled)) {
        sem_post(&stalled);
        sem_wait(&resume);
    }
    return CL_SUCCESS;
}

static void stall_or_overtake(size_t index) {
    if (index == 0) {
        bake_and_transform(0);
        return;
    }
    sem_wait(&stalled);
    Job job = job_new(&overtaker, shape_needing_scratch(), 1);
    run_job(make_plan(overtaker.context, job.shape), &job, overtaker.queue);
    job_free(&job);
    sem_post(&resume);
}

static void overtake(const char *call, int in_own_context) {
    start(complex_shape(16, 0, 0));
    overtaker = in_own_context ? open_test_device() : device;
    stalled_call = call;
    CHECK(sem_init(&stalled, 0, 0) == 0 && sem_init(&resume, 0, 0) == 0);
    spy->before = stall;
    run_threads(2, stall_or_overtake);
}

/* On some drivers the builds of one context take turns. */
static void compile_blocks_no_other_context(void) { overtake("clBuildProgram", 1); }
static void enqueue_blocks_no_other_plan(void) { overtake("clEnqueueNDRangeKernel", 0); }

MAIN(CASE(eight_threads_bake_one_plan), CASE(eight_threads_bake_equal_plans), CASE(one_plan_on_two_queues),
     CASE(one_plan_from_two_threads), CASE(one_plan_on_an_out_of_order_queue),
     CASE(held_transform_does_not_hold_up_another), CASE(bake_while_the_queue_waits), CASE(bake_with_no_queue),
     CASE(bake_notifier_is_called), CASE(several_queues_fill_every_event_slot), CASE(compile_blocks_no_other_context),
     CASE(enqueue_blocks_no_other_plan), CASE(timed_transform_gives_its_first_and_last_launch))
