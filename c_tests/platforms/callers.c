/* What old programs do that depends on the processor or the system. */
#include <pthread.h>
#include <stdint.h>

#include "fixture.h"
#include "spy.h"

static void exit_with_live_plans(void) {
    open_device();
    Job job = job_new(&device, shape_needing_scratch(), 1);
    make_plan(device.context, complex_shape(100, 0, 0));
    run_job(make_plan(device.context, job.shape), &job, device.queue);
}

/* Direct3D 9 leaves the x87 unit at the precision of a float. */
static void double_plan_with_a_narrow_x87(void) {
    open_device();
    Shape shape = complex_shape(60, 0, 0);
    shape.precision = CLFFT_DOUBLE;
    clfftPlanHandle plan = make_plan(device.context, shape);
#ifdef __i386__
    unsigned short usual, narrow;
    __asm__ volatile("fnstcw %0" : "=m"(usual));
    narrow = usual & ~0x300;
    __asm__ volatile("fldcw %0" : : "m"(narrow));
#endif
    CHECK_FFT(bake(plan));
#ifdef __i386__
    __asm__ volatile("fldcw %0" : : "m"(usual));
#endif
    check_plan(plan, shape);
}

/* ---- A small stack ---- */

/* Windows promises 4 bytes on x86, and MSVC gives no more. GCC's frames keep whatever alignment they are given. */
#if defined(_WIN32) && defined(__i386__)
static void call_at_each_alignment(void (*function)(void)) {
    for (size_t shift = 0; shift < 16; shift += 4)
        __asm__ volatile("mov %%esp, %%ebx; and $-16, %%esp; sub %%esi, %%esp; call *%%edi; mov %%ebx, %%esp"
                         :
                         : "S"(shift), "D"(function)
                         : "eax", "ebx", "ecx", "edx", "cc", "memory");
}
#else
static void call_at_each_alignment(void (*function)(void)) { function(); }
#endif

static void plan_and_transform(void) {
    Shape hard_to_plan[] = {complex_shape(20011, 0, 0), complex_shape(4093, 0, 0), complex_shape(48, 61, 30)};
    for (size_t s = 0; s < COUNT(hard_to_plan); s++) {
        spy->skip_kernels = 1;
        clfftPlanHandle plan = make_plan(device.context, hard_to_plan[s]);
        CHECK_FFT(bake(plan));
        CHECK_FFT(clfftDestroyPlan(&plan));
    }
    spy->skip_kernels = 0;
    Shape shape = complex_shape(16, 0, 0);
    shape.scale = 0.375;
    check_shape(shape);

    char room[sizeof(clfftSetupData) + sizeof(double)] __attribute__((aligned(sizeof(size_t)))) = {0};
    double scale;
    clfftPlanHandle plan = make_plan(device.context, shape);
    CHECK_FFT(clfftSetup((clfftSetupData *)room));
    CHECK_FFT(clfftxGetPlanScale(plan, CLFFT_FORWARD, (double *)room));
    CHECK(*(double *)memcpy(&scale, room, sizeof scale) == shape.scale);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static void *work_on_this_stack(void *unused) {
    call_at_each_alignment(plan_and_transform);
    return unused;
}

/* Windows commits the size given, within the reserve of 1 MiB that the program is linked with. */
static void stack_of_one_mib(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    start_spy();
    open_device();
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, (1 << 20) - (1 << 16)));
    CHECK(!pthread_create(&thread, &attributes, work_on_this_stack, NULL) && !pthread_join(thread, NULL));
}

/* ---- Sizes that wrap around in a size_t ---- */

#define HALF_WIDTH ((size_t)1 << 4 * sizeof(size_t))

/* At whichever step comes first. The buffer holds all that the sizes come to if they wrap. */
static void check_refused(Shape shape, size_t offset) {
    clfftPlanHandle plan = 0;
    cl_mem in = make_buffer(&device, 1 << 20, NULL), out = make_buffer(&device, 1 << 20, NULL);
    clfftStatus status = clfftCreateDefaultPlan(&plan, device.context, shape.dim, shape.lengths);
    if (!status) {
        shape.location = CLFFT_OUTOFPLACE;
        apply_shape(plan, shape);
        status = clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &in, offset, &out, 0, NULL);
    }
    printf("%d: %s\n", status, status ? clfftxGetErrorMessage() : "");
    CHECK(status != CLFFT_SUCCESS && status != CLFFT_BUGCHECK && spy->commands == 0);
}

static void sizes_never_wrap(void) {
    start_spy();
    spy->skip_kernels = 1;
    open_device();
    const size_t wraps_as_bytes = SIZE_MAX / sizeof(cl_float2) + 1;
    const Shape small = complex_shape(16, 0, 0);
    Shape shape = small;
    check_refused(complex_shape(HALF_WIDTH, HALF_WIDTH, 0), 0);
    check_refused(complex_shape(HALF_WIDTH, HALF_WIDTH, 2), 0);
    check_refused(complex_shape(wraps_as_bytes, 0, 0), 0);
    check_refused(small, wraps_as_bytes);
    check_refused(small, SIZE_MAX - 7);
    shape.batch = SIZE_MAX / 16 + 2;
    check_refused(shape, 0);
    shape = small, shape.in.strides[0] = wraps_as_bytes + 1;
    check_refused(shape, 0);
    shape = small, shape.batch = 5, shape.in.distance = SIZE_MAX / 4 + 17;
    check_refused(shape, 0);

    clfftPlanHandle plan = make_plan(device.context, complex_shape(16, 16, 0));
    size_t lengths[] = {HALF_WIDTH, HALF_WIDTH / 2};
    CHECK_FFT(clfftSetPlanLength(plan, CLFFT_2D, lengths));
    if (sizeof(size_t) == 4) CHECK_EQ(clfftxPackPlan(plan), CLFFT_NOTIMPLEMENTED);
}

MAIN(CASE(exit_with_live_plans), CASE(double_plan_with_a_narrow_x87), CASE(stack_of_one_mib), CASE(sizes_never_wrap))
