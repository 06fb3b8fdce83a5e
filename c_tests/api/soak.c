/* 100,000 mixed operations from 8 threads: no wrong result, and nothing grows. */
#include <malloc.h>

#include "fixture.h"
#include "spy.h"

enum { THREADS = 8, SHAPES = 3, WARM_UP = 5000, MEASURED = 10000 };

static Shape shapes[SHAPES];
static clfftPlanHandle shared[SHAPES];
static int operations_each;

static struct Worker {
    Random random;
    cl_command_queue queue;
    Job jobs[SHAPES];
    clfftPlanHandle own[SHAPES];
} workers[THREADS];

static void transform_with_event(clfftPlanHandle plan, Job *job, cl_command_queue queue) {
    cl_event done;
    job_reset(job, queue);
    CHECK_FFT(enqueue_job(plan, job, queue, NULL, &done));
    CHECK_CL(clWaitForEvents(1, &done));
    CHECK_CL(spy->release_event(done));
    job_check(job, queue);
}

static void operate(struct Worker *worker) {
    size_t s = random_below(&worker->random, SHAPES), batch;
    clfftPlanHandle *own = &worker->own[s];
    clfftPlanHandle plan = random_below(&worker->random, 2) ? *own : shared[s];
    switch (random_below(&worker->random, 8)) {
    case 0: run_job(plan, &worker->jobs[s], worker->queue); break;
    case 1: transform_with_event(plan, &worker->jobs[s], worker->queue); break;
    case 2: CHECK_FFT(clfftBakePlan(plan, 1, &worker->queue, NULL, NULL)); break;
    case 3: apply_shape(plan, shapes[s]); break;
    case 4:
        CHECK_FFT(clfftGetPlanBatchSize(plan, &batch));
        CHECK_EQ(batch, shapes[s].batch);
        break;
    case 5: CHECK_STATUS(clfftSetPlanPrecision(plan, ENDPRECISION), CLFFT_INVALID_ARG_VALUE); break;
    case 6:
        CHECK_FFT(clfftDestroyPlan(own));
        CHECK_FFT(clfftCopyPlan(own, device.context, shared[s]));
        break;
    default:
        CHECK_FFT(clfftDestroyPlan(own));
        *own = make_plan(device.context, shapes[s]);
    }
}

static void work(size_t index) {
    struct Worker *worker = &workers[index];
    for (size_t s = 0; s < SHAPES; s++) worker->own[s] = make_plan(device.context, shapes[s]);
    for (int operation = 0; operation < operations_each; operation++) operate(worker);
    for (size_t s = 0; s < SHAPES; s++) CHECK_FFT(clfftDestroyPlan(&worker->own[s]));
    CHECK_CL(clFinish(worker->queue));
}

static long heap_bytes(void) {
#ifdef __SANITIZE_ADDRESS__
    size_t __sanitizer_get_current_allocated_bytes(void);
    return (long)__sanitizer_get_current_allocated_bytes();
#else
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
#endif
}

/* Ends in the same state each time, with no teardown to hide a growing cache. */
static void run_phase(int operations) {
    operations_each = operations;
    run_threads(THREADS, work);
    for (size_t s = 0; s < SHAPES; s++) {
        apply_shape(shared[s], shapes[s]);
        check_plan(shared[s], shapes[s]);
    }
}

static void soak(void) {
    start_spy();
    open_device();
    shapes[0] = complex_shape(16, 0, 0);
    shapes[1] = shape_between(CLFFT_HERMITIAN_INTERLEAVED, CLFFT_REAL, 6, 4, 0);
    shapes[2] = shape_needing_scratch();
    for (size_t s = 0; s < SHAPES; s++) shared[s] = make_plan(device.context, shapes[s]);
    for (size_t t = 0; t < THREADS; t++) {
        workers[t].random = seeded((unsigned)t);
        workers[t].queue = new_queue(0);
        for (size_t s = 0; s < SHAPES; s++) workers[t].jobs[s] = job_new(&device, shapes[s], (unsigned)t);
    }

    /* Twice: the heap of some drivers settles only with a second set of threads. */
    run_phase(WARM_UP);
    run_phase(WARM_UP);
    long bytes = heap_bytes(), references = references_held(), compiles = spy->compiles;
    run_phase(MEASURED);
    bytes = heap_bytes() - bytes;
    references = references_held() - references;
    printf("Over the last %d operations the heap grew by %ld bytes and the references by %ld\n", THREADS * MEASURED,
           bytes, references);
    /* Room for pools of scratch and kernels, whose size follows the threads' timing. Losing
     * 32 bytes in one kind of operation exceeds it. */
    CHECK(bytes < 256 * 1024 && references <= 4 * THREADS);
    CHECK_EQ(spy->compiles, compiles);

    for (size_t s = 0; s < SHAPES; s++) CHECK_FFT(clfftDestroyPlan(&shared[s]));
    CHECK_FFT(clfftTeardown());
    check_nothing_held();
}

MAIN(CASE(soak))
