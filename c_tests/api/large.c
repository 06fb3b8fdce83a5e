/* Arrays in several buffers, on the host, and in boxes. Always on PoCL, which can pose as two devices. */
#include <math.h>
#include <sys/mman.h>

#include "dft.h"
#include "fixture.h"

enum { WIDTH = 8, HEIGHT = 16, POINTS = WIDTH * HEIGHT, BATCH = 64 };

static TestDevice both[2];
static cl_command_queue queues[2];
static cl_float2 input[POINTS * BATCH], expected[POINTS * BATCH], found[POINTS * BATCH];

/* Each device has a context of its own. */
static clfftPlanHandle start(size_t batch, clfftResultLocation location) {
    cl_device_id ids[2];
    find_two_devices(ids);
    for (int d = 2; d--;) {
        device.id = ids[d];
        CHECK((device.context = clCreateContext(NULL, 1, &ids[d], NULL, NULL, NULL)));
        device.queue = queues[d] = new_queue(0);
        both[d] = device;
    }

    static Complex values[POINTS * BATCH];
    Shape shape = complex_shape(WIDTH, HEIGHT, 0);
    shape.batch = batch, shape.location = location;
    for (size_t i = 0; i < COUNT(input); i++) {
        input[i] = (cl_float2){{(float)drand48() - 0.5f, (float)drand48() - 0.5f}};
        values[i] = input[i].s[0] + I * input[i].s[1];
    }
    reference_dft(&shape, values, -1);
    for (size_t i = 0; i < COUNT(input); i++) expected[i] = (cl_float2){{(float)creall(values[i]), (float)cimagl(values[i])}};
    return make_plan(device.context, shape);
}

static void check_close(const cl_float2 *actual, const cl_float2 *wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(hypotf(actual[i].s[0] - wanted[i].s[0], actual[i].s[1] - wanted[i].s[1]) < 1e-5f)) FAIL("element %zu is wrong", i);
}

static void segments(void) {
    clfftPlanHandle plan = start(1, CLFFT_INPLACE);
    size_t counts[3] = {50, 50, POINTS - 100};
    cl_mem parts[3];
    cl_event done;
    for (int s = 0; s < 3; s++) parts[s] = make_buffer(&device, counts[s] * sizeof *input, input + 50 * s);
    CHECK_REFUSED(clfftxEnqueueSegmentedTransform(plan, CLFFT_FORWARD, queues[0], 0, NULL, NULL, 2, parts, 0, 0, NULL, 0),
                  CLFFT_INVALID_BUFFER_SIZE, "short");
    CHECK_REFUSED(clfftxEnqueueSegmentedTransform(plan, CLFFT_FORWARD, queues[0], 0, NULL, NULL, 3, NULL, 0, 0, NULL, 0),
                  CLFFT_INVALID_HOST_PTR, "NULL");
    CHECK_FFT(clfftxEnqueueSegmentedTransform(plan, CLFFT_FORWARD, queues[0], 0, NULL, &done, 3, parts, 0, 0, NULL, 0));
    CHECK_CL(clWaitForEvents(1, &done));
    CHECK_CL(clReleaseEvent(done));
    for (int s = 0; s < 3; s++) {
        read_buffer(&device, parts[s], counts[s] * sizeof *input, found + 50 * s);
        CHECK_CL(clReleaseMemObject(parts[s]));
    }
    check_close(found, expected, POINTS);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static void a_mapped_batch_on_two_devices(void) {
    clfftPlanHandle plan = start(BATCH, CLFFT_OUTOFPLACE);
    size_t bytes = sizeof input;
    cl_ulong budget;
    FILE *file = tmpfile();
    CHECK(file && fwrite(input, bytes, 1, file) == 1 && fflush(file) == 0);
    const cl_float2 *mapped = mmap(NULL, bytes, PROT_READ, MAP_SHARED, fileno(file), 0);
    CHECK(mapped != MAP_FAILED);
    CHECK_FFT(clfftxSetPlanMemoryBudget(plan, bytes / 2));
    CHECK_FFT(clfftxGetPlanMemoryBudget(plan, &budget));
    CHECK_EQ(budget, bytes / 2);
    CHECK_FFT(clfftxTransformHost(plan, CLFFT_FORWARD, 2, queues, mapped, bytes, found, bytes));
    check_close(found, expected, POINTS * BATCH);

    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 2, queues, mapped, bytes - 1, found, bytes),
                  CLFFT_INVALID_BUFFER_SIZE, "1 bytes short");
    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 2, queues, found + 1, bytes, found, bytes),
                  CLFFT_INVALID_ARG_VALUE, "overlap");
    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 2, queues, NULL, bytes, found, bytes), CLFFT_INVALID_HOST_PTR, "NULL");
    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 0, NULL, mapped, bytes, found, bytes),
                  CLFFT_INVALID_COMMAND_QUEUE, "no queue");
    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 1, queues + 1, mapped, bytes, found, bytes),
                  CLFFT_INVALID_CONTEXT, "first queue");
    CHECK_FFT(clfftxSetPlanMemoryBudget(plan, 16));
    CHECK_REFUSED(clfftxTransformHost(plan, CLFFT_FORWARD, 2, queues, mapped, bytes, found, bytes), CLFFT_NOTIMPLEMENTED, "budget");
    check_close(found, expected, POINTS * BATCH);
    CHECK(munmap((void *)mapped, bytes) == 0 && fclose(file) == 0);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

static void slabs_on_two_devices(void) {
    clfftPlanHandle plan = start(1, CLFFT_INPLACE);
    clfftxBox in[2] = {{.size = sizeof *in}, {.size = sizeof *in}}, out[2] = {{.size = sizeof *out}, {.size = 1}};
    double speed = 0, shares[2] = {3, 1};
    cl_mem parts[2];
    CHECK_FFT(clfftxMeasureSpeed(queues[0], &speed));
    CHECK(speed > 0 && isfinite(speed));
    CHECK_REFUSED(clfftxGetBoxes(plan, 2, shares, in, out), CLFFT_INVALID_ARG_VALUE, "size field");
    out[1].size = sizeof *out;
    CHECK_FFT(clfftxGetBoxes(plan, 2, shares, in, out));
    CHECK(in[0].count[1] == 12 && in[1].start[1] == 12 && out[0].count[0] == 6 && out[1].count[2] == 1);
    for (int d = 0; d < 2; d++)
        parts[d] = make_buffer(&both[d], WIDTH * in[d].count[1] * sizeof *input, input + WIDTH * in[d].start[1]);

    in[1].count[1]--;
    CHECK_REFUSED(clfftxTransformBoxes(plan, CLFFT_FORWARD, 2, queues, in, parts, out, NULL), CLFFT_INVALID_ARG_VALUE, "gap");
    in[1].count[1]++;
    CHECK_FFT(clfftxTransformBoxes(plan, CLFFT_FORWARD, 2, queues, in, parts, out, NULL));
    for (int d = 0; d < 2; d++) {
        size_t width = out[d].count[0];
        read_buffer(&both[d], parts[d], width * HEIGHT * sizeof *found, found);
        for (size_t y = 0; y < HEIGHT; y++) check_close(found + y * width, expected + y * WIDTH + out[d].start[0], width);
        CHECK_CL(clReleaseMemObject(parts[d]));
    }
    CHECK_FFT(clfftDestroyPlan(&plan));
}

MAIN(CASE(segments), CASE(a_mapped_batch_on_two_devices), CASE(slabs_on_two_devices))
