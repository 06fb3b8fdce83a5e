/* Times arrays in segments, on the host and in boxes, and checks each result against the same transform in one buffer.
 * Usage: large [BITS [segments] [host] [boxes] [huge]]. Arrays have about 2^BITS points, in single precision.
 * `huge` takes 64 GiB of the device, and is run only if it is named. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "check.h"
#include "device.h"

enum { SEGMENTS = 4, MOST_SEGMENTS = 16, ROUNDS = 3, SAMPLE = 1 << 16 };
#define POWER(bits) ((size_t)1 << (bits))
#define FORWARD CLFFT_FORWARD

typedef struct Case {
    int is_real;
    size_t lengths[3], batch;
} Case;

static TestDevice device;
static float *input, *output;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* The first round compiles and allocates. */
#define FASTEST(seconds, action)                          \
    for (int round = -1; round < ROUNDS; round++) {       \
        double start = now();                             \
        action;                                           \
        CHECK_CL(clFinish(device.queue));                 \
        double took = now() - start;                      \
        if (round <= 0 || took < seconds) seconds = took; \
    }

static size_t rows(Case c) { return (c.lengths[1] ? c.lengths[1] : 1) * (c.lengths[2] ? c.lengths[2] : 1) * c.batch; }
static size_t input_bytes(Case c) { return c.lengths[0] * rows(c) * (c.is_real ? 4 : 8); }
static size_t output_bytes(Case c) { return (c.is_real ? c.lengths[0] / 2 + 1 : c.lengths[0]) * rows(c) * 8; }

static clfftPlanHandle plan_of(Case c, clfftResultLocation location) {
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, 1 + !!c.lengths[1] + !!c.lengths[2], c.lengths));
    if (c.is_real) CHECK_FFT(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clfftSetResultLocation(plan, location));
    CHECK_FFT(clfftSetPlanBatchSize(plan, c.batch));
    CHECK_FFT(clfftxPackPlan(plan));
    return plan;
}

static void name(const char *what, Case c) {
    printf("%-9s %s %zu", what, c.is_real ? "r2c" : "c2c", c.lengths[0]);
    for (int a = 1; a < 3 && c.lengths[a]; a++) printf("x%zu", c.lengths[a]);
    printf(", batch %zu: ", c.batch);
    fflush(stdout);
}

static void release(cl_mem *buffers, int count) {
    while (count--) CHECK_CL(clReleaseMemObject(buffers[count]));
}

/* The plain transform of `input`. Its buffer is the caller's to release. */
static cl_mem in_one_buffer(Case c, double *seconds) {
    clfftPlanHandle plan = plan_of(c, CLFFT_OUTOFPLACE);
    cl_mem in = make_buffer(&device, input_bytes(c), input), out = make_buffer(&device, output_bytes(c), NULL);
    FASTEST(*seconds, CHECK_FFT(clfftEnqueueTransform(plan, FORWARD, 1, &device.queue, 0, NULL, NULL, &in, &out, NULL)));
    CHECK_FFT(clfftDestroyPlan(&plan));
    release(&in, 1);
    return out;
}

/* Compares `output` with the buffer in 64 places, the two ends among them, and ends the line. */
static void compare(Case c, cl_mem expected) {
    static float wanted[SAMPLE];
    size_t floats = output_bytes(c) / 4, count = floats < SAMPLE ? floats : SAMPLE;
    double error = 0, size = 0;
    for (size_t place = 0; place < 64; place++) {
        size_t first = (size_t)((double)(floats - count) * place / 63);
        CHECK_CL(clEnqueueReadBuffer(device.queue, expected, CL_TRUE, 4 * first, 4 * count, wanted, 0, NULL, NULL));
        for (size_t i = 0; i < count; i++) error += pow(output[first + i] - wanted[i], 2), size += pow(wanted[i], 2);
        memset(output + first, 0, 4 * count * (floats > 64 * count));
    }
    printf("; differs by %.1e\n", sqrt(error / size));
    CHECK(sqrt(error / size) < 6e-7);
    release(&expected, 1);
}

/* Whole pairs of elements, as most callers' slabs are. */
static size_t segment_bytes(size_t bytes, int count) { return (bytes / count + 255) / 256 * 256; }
static size_t bytes_of_segment(size_t bytes, int count, int s) {
    return s < count - 1 ? segment_bytes(bytes, count) : bytes - s * segment_bytes(bytes, count);
}

/* A buffer of scratch or of a table may be `room` times as large as one of the data's `count` segments. */
static void in_segments(Case c, int count, int room) {
    size_t from = input_bytes(c), to = output_bytes(c);
    double whole = 0, seconds = 0;
    char profile[64];
    cl_mem in[MOST_SEGMENTS], out[MOST_SEGMENTS];
    name("segments", c);
    cl_mem expected = in_one_buffer(c, &whole);
    for (int s = 0; s < count; s++) {
        in[s] = make_buffer(&device, bytes_of_segment(from, count, s), (char *)input + s * segment_bytes(from, count));
        out[s] = make_buffer(&device, bytes_of_segment(to, count, s), NULL);
    }
    snprintf(profile, sizeof profile, "buffer=%zu", room * segment_bytes(to, count));
    setenv("CLFFTX_DEVICE_PROFILE", profile, 1);
    clfftPlanHandle plan = plan_of(c, CLFFT_OUTOFPLACE);
    FASTEST(seconds, CHECK_FFT(clfftxEnqueueSegmentedTransform(plan, FORWARD, device.queue, 0, NULL, NULL, count, in, 0,
                                                               count, out, 0)));
    unsetenv("CLFFTX_DEVICE_PROFILE");
    for (int s = 0; s < count; s++)
        read_buffer(&device, out[s], bytes_of_segment(to, count, s), (char *)output + s * segment_bytes(to, count));
    printf("%d of them, buffers of %zu MiB, %.2f ms, %.2f times one buffer's", count, room * segment_bytes(to, count) >> 20,
           1e3 * seconds, seconds / whole);
    compare(c, expected);
    CHECK_FFT(clfftDestroyPlan(&plan));
    release(in, count), release(out, count);
}

/* Pinned memory going up and coming down at once, in seconds for each byte that goes one way. */
static double bare_transfers(size_t bytes) {
    cl_command_queue other = clCreateCommandQueue(device.context, device.id, 0, NULL);
    cl_mem buffers[4];
    void *hosts[2];
    double seconds = 0, pageable = 0;
    for (int b = 0; b < 2; b++) {
        buffers[b] = make_buffer(&device, bytes, NULL);
        buffers[2 + b] = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
        hosts[b] = clEnqueueMapBuffer(other, buffers[2 + b], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
        CHECK(hosts[b]);
        memcpy(hosts[b], input, bytes);
    }
    FASTEST(seconds, {
        CHECK_CL(clEnqueueWriteBuffer(device.queue, buffers[0], CL_FALSE, 0, bytes, hosts[0], 0, NULL, NULL));
        CHECK_CL(clFlush(device.queue));
        CHECK_CL(clEnqueueReadBuffer(other, buffers[1], CL_TRUE, 0, bytes, hosts[1], 0, NULL, NULL));
    });
    FASTEST(pageable, {
        CHECK_CL(clEnqueueWriteBuffer(device.queue, buffers[0], CL_FALSE, 0, bytes, input, 0, NULL, NULL));
        CHECK_CL(clFlush(device.queue));
        CHECK_CL(clEnqueueReadBuffer(other, buffers[1], CL_TRUE, 0, bytes, output, 0, NULL, NULL));
    });
    for (int b = 0; b < 2; b++) CHECK_CL(clEnqueueUnmapMemObject(other, buffers[2 + b], hosts[b], 0, NULL, NULL));
    CHECK_CL(clFinish(other));
    CHECK_CL(clReleaseCommandQueue(other));
    release(buffers, 4);
    printf("bare      %.1f GB/s each way from pinned memory, and %.1f from the arrays themselves\n", bytes / seconds / 1e9,
           bytes / pageable / 1e9);
    return seconds / bytes;
}

static void on_the_host(Case c, size_t budget, cl_uint queue_count, double bare) {
    cl_command_queue queues[2] = {device.queue, device.queue};
    size_t from = input_bytes(c), to = output_bytes(c);
    double whole = 0, seconds = 0;
    name("host", c);
    clfftPlanHandle plan = plan_of(c, CLFFT_OUTOFPLACE);
    CHECK_FFT(clfftxSetPlanMemoryBudget(plan, budget));
    FASTEST(seconds, CHECK_FFT(clfftxTransformHost(plan, FORWARD, queue_count, queues, input, from, output, to)));
    CHECK_FFT(clfftDestroyPlan(&plan));
    printf("budget %zu MiB, %u queues, %.1f ms, %.1f GB/s, %.2f of the speed of bare transfers", budget >> 20, queue_count,
           1e3 * seconds, from / seconds / 1e9, bare * from / seconds);
    compare(c, in_one_buffer(c, &whole));
}

/* Slabs in and the same slabs out, which takes two exchanges. */
static void in_boxes(Case c, TestDevice second) {
    TestDevice parts[2] = {device, second};
    cl_command_queue queues[2] = {device.queue, second.queue};
    clfftxBox slabs[2] = {{.size = sizeof *slabs}, {.size = sizeof *slabs}}, turned[2] = {slabs[0], slabs[1]};
    size_t half = input_bytes(c) / 2;
    double whole = 0, seconds[2] = {0, 0};
    cl_mem in[2], out[2];
    name("boxes", c);
    clfftPlanHandle plan = plan_of(c, CLFFT_OUTOFPLACE);
    CHECK_FFT(clfftxGetBoxes(plan, 2, NULL, slabs, turned));
    for (int p = 0; p < 2; p++) {
        in[p] = make_buffer(&parts[p], half, (char *)input + p * half);
        out[p] = make_buffer(&parts[p], half, NULL);
    }
    FASTEST(seconds[0], CHECK_FFT(clfftxTransformBoxes(plan, FORWARD, 2, queues, slabs, in, turned, out)));
    FASTEST(seconds[1], CHECK_FFT(clfftxTransformBoxes(plan, FORWARD, 2, queues, slabs, in, slabs, out)));
    for (int p = 0; p < 2; p++) read_buffer(&parts[p], out[p], half, (char *)output + p * half);
    CHECK_FFT(clfftDestroyPlan(&plan));
    release(in, 2), release(out, 2);
    cl_mem expected = in_one_buffer(c, &whole);
    printf("%s, %.2f ms to the best boxes, %.2f ms to its own, %.2f ms in one buffer",
           second.context == device.context ? "one context" : "two contexts", 1e3 * seconds[0], 1e3 * seconds[1], 1e3 * whole);
    compare(c, expected);
}

/* 2^32 points in place. An impulse has a known spectrum. */
static void beyond_a_buffer(Case c) {
    const cl_ulong each = (1ull << 32) / SEGMENTS, impulse = 3 * each + 123456789;
    const cl_float2 one = {{1, 0}}, zero = {{0, 0}};
    double seconds = 0, worst = 0;
    cl_mem parts[SEGMENTS];
    name("huge", c);
    clfftPlanHandle plan = plan_of(c, CLFFT_INPLACE);
    for (int s = 0; s < SEGMENTS; s++) parts[s] = make_buffer(&device, 8 * each, NULL);
    for (int round = 0; round < 2; round++) {
        for (int s = 0; s < SEGMENTS; s++) CHECK_CL(clEnqueueFillBuffer(device.queue, parts[s], &zero, 8, 0, 8 * each, 0, NULL, NULL));
        CHECK_CL(clEnqueueWriteBuffer(device.queue, parts[3], CL_TRUE, 8 * (impulse % each), 8, &one, 0, NULL, NULL));
        double start = now();
        CHECK_FFT(clfftxEnqueueSegmentedTransform(plan, FORWARD, device.queue, 0, NULL, NULL, SEGMENTS, parts, 0, 0, NULL, 0));
        CHECK_CL(clFinish(device.queue));
        seconds = now() - start;
    }
    for (cl_ulong bin = 0; bin < SEGMENTS * each; bin += 4194301) {
        cl_float2 value;
        double turns = 0;
        CHECK_CL(clEnqueueReadBuffer(device.queue, parts[bin / each], CL_TRUE, 8 * (bin % each), 8, &value, 0, NULL, NULL));
        for (cl_ulong a = 0, k = bin, j = impulse; a < 3 && c.lengths[a]; k /= c.lengths[a], j /= c.lengths[a], a++)
            turns += (double)(k % c.lengths[a] * (j % c.lengths[a]) % c.lengths[a]) / c.lengths[a];
        double error = hypot(value.s[0] - cos(2 * M_PI * turns), value.s[1] + sin(2 * M_PI * turns));
        if (!(error <= worst)) worst = isnan(error) ? INFINITY : error;
    }
    printf("%.1f ms; worst error %.1e\n", 1e3 * seconds, worst);
    CHECK(worst < 1e-6);
    CHECK_FFT(clfftDestroyPlan(&plan));
    release(parts, SEGMENTS);
}

static int is_named(char **words, const char *word) {
    while (*words && strcmp(*words, word) != 0) words++;
    return *words != NULL;
}

int main(int count, char **words) {
    cl_device_type type;
    device = open_test_device();
    CHECK_CL(clGetDeviceInfo(device.id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    int bits = count > 1 ? atoi(words[1]) : type & CL_DEVICE_TYPE_GPU ? 28 : 21, runs_all = count < 3;
    if (bits < 18 || bits > 30) FAIL("BITS goes from 18 to 30");
    size_t points = POWER(bits), bytes = 8 * points, edge = POWER(bits / 3), side = POWER(bits / 2);
    CHECK((input = malloc(bytes)) && (output = malloc(bytes + bytes / 8)));
    for (cl_ulong i = 0, state = 1; i < 2 * points; i++)
        state = state * 6364136223846793005u + 1442695040888963407u, input[i] = (float)(state >> 40) / (1 << 24) - 0.5f;

    Case line = {0, {points}, 1}, image = {0, {points / side, side}, 1}, cube = {0, {points / edge / edge, edge, edge}, 1};
    Case real_line = {1, {2 * points}, 1}, real_cube = {1, {2 * cube.lengths[0], edge, edge}, 1};
    Case batch = {0, {1024}, points / 1024}, images = {0, {side / 4, side / 4}, 16 * points / side / side};
    if (runs_all || is_named(words, "segments")) {
        Case cases[] = {line, image, cube, real_line, real_cube, batch}, rough = {0, {points / 16 + 43}, 1};
        for (size_t c = 0; c < COUNT(cases); c++) in_segments(cases[c], SEGMENTS, 1), in_segments(cases[c], MOST_SEGMENTS, 2);
        /* A large prime factor takes large tables and scratch: in about four buffers, and in about sixteen. */
        in_segments(rough, SEGMENTS, 5);
        in_segments(rough, SEGMENTS, 1);
    }
    if (runs_all || is_named(words, "host")) {
        double bare = bare_transfers(bytes / 4);
        on_the_host(batch, 0, 1, bare);
        on_the_host(batch, bytes / 8, 1, bare);
        on_the_host(batch, 0, 2, bare);
        on_the_host(images, 0, 1, bare);
        on_the_host(cube, 0, 1, bare);
        on_the_host(cube, bytes / 4, 1, bare);
        on_the_host(line, bytes / 4, 1, bare);
        on_the_host(real_line, bytes / 4, 1, bare);
    }
    if (runs_all || is_named(words, "boxes")) {
        TestDevice beside = device;
        beside.queue = clCreateCommandQueue(device.context, device.id, 0, NULL);
        in_boxes(cube, beside);
        in_boxes(cube, open_device_silently());
    }
    if (is_named(words, "huge")) {
        beyond_a_buffer((Case){0, {2048, 2048, 1024}, 1});
        beyond_a_buffer((Case){0, {(size_t)(1ull << 32)}, 1});
    }
    return 0;
}
