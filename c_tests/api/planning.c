/* What costs a compile or an allocation, and what must not. */
#include "fixture.h"
#include "spy.h"

static void start_as(const char *profile) {
    setenv("CLFFTX_DEVICE_PROFILE", profile, 1);
    start_spy();
    open_device();
}

/* PTX goes in as a binary, which is not counted. */
static void start(void) { start_as("assembly=0"); }

static void second_plan_compiles_nothing(void) {
    start();
    Shape shape = complex_shape(16, 0, 0);
    clfftPlanHandle first = make_plan(device.context, shape), copy;
    check_plan(first, shape);
    long compiles = spy->compiles;
    CHECK(compiles > 0);
    check_shape(shape);
    CHECK_FFT(clfftCopyPlan(&copy, device.context, first));
    check_plan(copy, shape);
    CHECK_EQ(spy->compiles, compiles);
}

static cl_int forbid_compiling(const char *call) {
    if (strcmp(call, "clCreateProgramWithSource") == 0) FAIL("the library compiles again");
    return CL_SUCCESS;
}

/* No plan is alive in between. */
static void plan_made_for_each_transform_compiles_once(void) {
    start();
    check_shape(complex_shape(16, 0, 0));
    spy->before = forbid_compiling;
    for (int round = 0; round < 5; round++) check_shape(complex_shape(16, 0, 0));
}

static void batch_scale_and_direction_compile_nothing(void) {
    cl_device_type type;
    start();
    CHECK_CL(clGetDeviceInfo(device.id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    Shape shapes[] = {complex_shape(16, 0, 0), complex_shape(60, 48, 0), shape_needing_scratch()};
    size_t batches[] = {2, 1, 3, 64, 300, 1};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        Shape shape = shapes[s];
        clfftPlanHandle plan = make_plan(device.context, shape);
        spy->before = NULL;
        check_plan(plan, shape);
        /* A CPU's kernels suit every batch; a GPU's suit a range. */
        for (size_t b = 0; b < COUNT(batches) && !(type & CL_DEVICE_TYPE_CPU); b++) {
            CHECK_FFT(clfftSetPlanBatchSize(plan, batches[b]));
            CHECK_FFT(bake(plan));
        }
        spy->before = forbid_compiling;
        CHECK_FFT(bake(plan));
        for (size_t b = 0; b < COUNT(batches); b++) {
            /* A single real transform in place needs no scratch, so it is another schedule. */
            if (shape.in.layout == CLFFT_REAL && batches[b] == 1) continue;
            if (shape.in.layout != CLFFT_REAL) shape.direction = b % 2 ? CLFFT_BACKWARD : CLFFT_FORWARD;
            shape.batch = batches[b];
            shape.scale = 0.25 * (double)(b + 1);
            apply_shape(plan, shape);
            CHECK_FFT(bake(plan));
            check_plan(plan, shape);
        }
    }
}

static void set_batch(clfftPlanHandle plan, size_t batch, char passes[static 4096]) {
    CHECK_FFT(clfftSetPlanBatchSize(plan, batch));
    CHECK_FFT(bake(plan));
    CHECK_FFT(clfftxDescribePlan(plan, CLFFTX_PASSES, 4096, passes, NULL));
}

static void grown_plan_is_as_good_as_a_fresh_one_and_keeps_both(void) {
    char small[4096], grown[4096], fresh[4096];
    start_as("gpu,local=4096,cache=33554432,assembly=0");
    spy->skip_kernels = 1;
    /* Which sizes have other kernels for a large batch depends on the device. */
    clfftPlanHandle plan;
    size_t side = 16;
    long earlier, compiles;
    do {
        side *= 2, earlier = spy->compiles;
        CHECK(side <= 256);
        plan = make_plan(device.context, complex_shape(side, side, 0));
        set_batch(plan, 1, small);
        compiles = spy->compiles;
        set_batch(plan, 1024, grown);
    } while (spy->compiles == compiles);
    set_batch(make_plan(device.context, complex_shape(side, side, 0)), 1024, fresh);
    CHECK(strcmp(grown, fresh) == 0);

    for (size_t batch = 1; batch <= 1024; batch++) set_batch(plan, batch, fresh);
    CHECK(spy->compiles - earlier <= 7 * 3); /* ranges of batches, and kernels of each */
    spy->before = forbid_compiling;
    for (size_t call = 0; call < 200; call++) set_batch(plan, 1 + call * 389 % 1024, fresh);
}

/* Programs size it once, for their largest batch. */
static void temporary_buffer_serves_every_smaller_batch(void) {
    start_as("gpu");
    Shape shape = shape_between(CLFFT_HERMITIAN_INTERLEAVED, CLFFT_REAL, 128, 128, 0);
    shape.batch = 96;
    clfftPlanHandle plan = make_plan(device.context, shape);
    CHECK_FFT(bake(plan));
    size_t bytes = temporary_bytes(plan);
    cl_mem temporary = make_buffer(&device, bytes ? bytes : 1, NULL);
    for (; shape.batch; shape.batch /= 8) {
        Job job = job_new(&device, shape, 1);
        CHECK_FFT(clfftSetPlanBatchSize(plan, shape.batch));
        CHECK_FFT(clfftEnqueueTransform(plan, shape.direction, 1, &device.queue, 0, NULL, NULL, job.in, job.out, temporary));
        job_check(&job, device.queue);
        job_free(&job);
    }
}

static void given_its_temporary_buffer_an_enqueue_allocates_nothing(void) {
    start();
    Shape shapes[] = {shape_needing_scratch(), complex_shape(60, 48, 0), complex_shape(149, 0, 0)};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        Job job = job_new(&device, shapes[s], 1);
        clfftPlanHandle plan = make_plan(device.context, job.shape);
        CHECK_FFT(bake(plan));
        size_t bytes = temporary_bytes(plan);
        CHECK(s > 0 || bytes > 0);
        cl_mem temporary = bytes ? make_buffer(&device, bytes, NULL) : NULL;
        long allocations = spy->allocations;
        CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, job.in, NULL, temporary));
        CHECK_EQ(spy->allocations, allocations);
        job_check(&job, device.queue);
        job_free(&job);
    }
}

static void own_scratch_is_allocated_once(void) {
    start();
    Job job = job_new(&device, shape_needing_scratch(), 1);
    clfftPlanHandle plan = make_plan(device.context, job.shape);
    run_job(plan, &job, device.queue);
    long allocations = spy->allocations;
    for (int round = 0; round < 20; round++) CHECK_FFT(enqueue_job(plan, &job, device.queue, NULL, NULL));
    run_job(plan, &job, device.queue);
    CHECK_EQ(spy->allocations, allocations);
    job_free(&job);
}

/* Every round needs a program and tables of its own, while one plan keeps the context alive. */
static void caches_are_bounded(void) {
    enum { ROUNDS = 1200 };
    start();
    spy->skip_kernels = 1;
    CHECK_FFT(bake(make_plan(device.context, complex_shape(16, 0, 0))));
    long most[2] = {0, 0};
    for (size_t round = 0; round < ROUNDS; round++) {
        clfftPlanHandle plan = make_plan(device.context, complex_shape(17 + round, 0, 0));
        CHECK_FFT(bake(plan));
        CHECK_FFT(clfftDestroyPlan(&plan));
        long *peak = &most[round >= ROUNDS / 2], held = references_held();
        if (held > *peak) *peak = held;
    }
    CHECK(spy->compiles >= ROUNDS);
    if (most[1] > most[0] * 5 / 4) FAIL("references grew from %ld to %ld", most[0], most[1]);
}

MAIN(CASE(second_plan_compiles_nothing), CASE(plan_made_for_each_transform_compiles_once),
     CASE(batch_scale_and_direction_compile_nothing), CASE(given_its_temporary_buffer_an_enqueue_allocates_nothing),
     CASE(grown_plan_is_as_good_as_a_fresh_one_and_keeps_both), CASE(temporary_buffer_serves_every_smaller_batch),
     CASE(own_scratch_is_allocated_once), CASE(caches_are_bounded))
