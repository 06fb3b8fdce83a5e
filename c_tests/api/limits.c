/* Sizes past the limits are refused before any large allocation, under a cap of 1 GiB. */
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"
#include "spy.h"

#define POWER(exponent) ((size_t)1 << (exponent))

static long resident_at_start;

static long peak_resident_mib(void) {
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss / 1024;
}

/* The cap is on top of the driver's own address space, which can be far larger. */
static void leave_room(size_t bytes) {
    size_t pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%zu", &pages) == 1);
    fclose(sizes);
    rlim_t cap = pages * (size_t)getpagesize() + bytes;
    CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}), 0);
    resident_at_start = peak_resident_mib();
}

static void start_with_room(size_t bytes) {
    start_spy();
    spy->skip_kernels = 1;
    open_device();
    CHECK_FFT(bake(make_plan(device.context, complex_shape(16, 0, 0))));
    leave_room(bytes);
}

static void start_capped(void) { start_with_room(POWER(30)); }

static void check_little_memory_was_used(void) { CHECK(peak_resident_mib() - resident_at_start < 64); }

/* At whichever step comes first. */
static void check_refused(size_t x, size_t y, size_t z, size_t batch, size_t stride) {
    Shape shape = complex_shape(x, y, z);
    clfftPlanHandle plan = 0;
    clfftStatus status = clfftCreateDefaultPlan(&plan, device.context, shape.dim, shape.lengths);
    if (!status) status = clfftSetResultLocation(plan, CLFFT_OUTOFPLACE);
    if (!status) status = clfftSetPlanBatchSize(plan, batch);
    if (!status) status = clfftSetPlanInStride(plan, CLFFT_1D, &stride);
    if (!status) status = bake(plan);
    const char *message = clfftxGetErrorMessage();
    printf("%zux%zux%zu, batch %zu, stride %zu: %d, %s\n", x, y, z, batch, stride, status, status ? message : "");
    CHECK(status != CLFFT_SUCCESS && status != CLFFT_BUGCHECK);
    CHECK(strstr(message, "limit") || strstr(message, "device"));
    if (plan) CHECK_FFT(clfftDestroyPlan(&plan));
    check_little_memory_was_used();
}

static void past_the_limits(void) {
    start_capped();
    check_refused(POWER(61) - 1, 0, 0, 1, 1);
    check_refused(SIZE_MAX, 0, 0, 1, 1);
    check_refused(POWER(32), POWER(32), 0, 1, 1);
    check_refused(POWER(22), POWER(21), POWER(21), 1, 1);
    check_refused(16, 0, 0, SIZE_MAX, 1);
    check_refused(16, 0, 0, POWER(60), 1);
    check_refused(16, 0, 0, 1, POWER(61));
    check_refused(16, 0, 0, 1, SIZE_MAX - POWER(61)); /* negative */
}

static void past_the_devices_memory(void) {
    start_capped();
    check_refused(POWER(38), 0, 0, 1, 1);
    check_refused(274877906899, 0, 0, 1, 1); /* a prime near 2^38 */
    check_refused(POWER(13), POWER(13), POWER(12), 1, 1);
    check_refused(1024, 0, 0, POWER(28), 1);
}

static void too_many_axes_and_too_much_text(void) {
    start_capped();
    clfftPlanHandle plan = make_plan(device.context, complex_shape(16, 0, 0));
    clfftxAxis axes[CLFFTX_MAX_AXES + 1];
    for (size_t a = 0; a < COUNT(axes); a++) axes[a] = (clfftxAxis){sizeof axes[a], 2, POWER(a), POWER(a)};
    CHECK(clfftxSetPlanAxes(plan, COUNT(axes), axes) != CLFFT_SUCCESS);
    CHECK_MESSAGE("8");
    CHECK(clfftxSetPlanLoops(plan, SIZE_MAX, axes) != CLFFT_SUCCESS);

    char *text = memset(calloc(POWER(25) + 1, 1), ' ', POWER(25));
    CHECK_REFUSED(clfftSetPlanCallback(plan, "pre", text, 0, PRECALLBACK, NULL, 0), CLFFT_INVALID_ARG_VALUE, "limit");
    free(text);
    check_little_memory_was_used();
}

/* 128 MiB of data need tables of about the square root's size, and a batch needs none. */
static void planning_below_the_limits_stays_small(void) {
    start_capped();
    Shape batch = complex_shape(16, 0, 0);
    batch.batch = POWER(20);
    Shape shapes[] = {complex_shape(POWER(24), 0, 0), complex_shape(14348907, 0, 0), batch};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        spy->uploaded_bytes = 0;
        CHECK_FFT(bake(make_plan(device.context, shapes[s])));
        CHECK(spy->uploaded_bytes < (long)POWER(20));
    }
    check_little_memory_was_used();
}

static struct {
    size_t length, room, compiles;
} tight;

static void bake_in_tight_room(void) {
    if (tight.compiles) open_device(), leave_room(tight.room);
    else start_with_room(tight.room);
    clfftStatus status = bake(make_plan(device.context, complex_shape(tight.length, 0, 0)));
    printf("%zu in %zu MiB: %d\n", tight.length, tight.room >> 20, status);
    CHECK(status == CLFFT_SUCCESS || status == CLFFT_OUT_OF_HOST_MEMORY || status == CLFFT_MEM_OBJECT_ALLOCATION_FAILURE);
}

/* Their tables may fit the device and yet not the host: wherever the room ends, the process lives. */
static void large_primes_under_a_cap(void) {
    size_t cases[][3] = {{33554467, 1024}, {5000011, 700, 1}, {5000011, 550, 1}, {5000011, 400}, {5000011, 250},
                         {5000011, 170},   {5000011, 100},    {5000011, 30},     {7340033, 200}, {7340033, 130}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        tight.length = cases[c][0], tight.room = cases[c][1] << 20, tight.compiles = cases[c][2];
        CHECK(process_succeeded(start_process(bake_in_tight_room)));
    }
}

MAIN(CASE(past_the_limits), CASE(past_the_devices_memory), CASE(too_many_axes_and_too_much_text),
     CASE(planning_below_the_limits_stays_small), CASE(large_primes_under_a_cap))
