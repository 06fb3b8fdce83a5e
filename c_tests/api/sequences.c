/* Seeded random call sequences with extreme values. No call may crash or panic, a failure has a
 * message and enqueues nothing, and no accepted transform reaches past its buffers. */
#include <limits.h>
#include <math.h>
#include <stdint.h>

#include "fixture.h"
#include "spy.h"

enum { SEQUENCES = 1500, STEPS = 14, BUFFER_BYTES = 1 << 14 };

static Random state;
static cl_mem buffers[4];

static size_t below(size_t limit) { return random_below(&state, limit); }

#define HALF_WIDTH ((size_t)1 << 4 * sizeof(size_t))

/* Mostly ordinary, or no sequence would reach the planner. */
static size_t any_size(void) {
    static const size_t ordinary[] = {1, 1, 2, 3, 4, 6, 8, 9, 16, 17, 30, 64, 100};
    static const size_t extreme[] = {0, 0, INT_MAX, HALF_WIDTH, HALF_WIDTH + 1, SIZE_MAX / 8, SIZE_MAX / 16 + 1,
                                     SIZE_MAX / 2 + 1, SIZE_MAX / 8, SIZE_MAX / 3, SIZE_MAX - 1, SIZE_MAX};
    return below(10) ? PICK(&state, ordinary) : PICK(&state, extreme);
}

/* Planning a length that the device might hold is slow, and no fault. */
static size_t any_length(void) {
    size_t length = any_size();
    return length >= INT_MAX && (double)length <= 0x1p33 ? length << 8 : length;
}

static int any_enum(int first, int last) {
    static const int extreme[] = {INT_MIN, -1, 0, 9, 4096, INT_MAX};
    return below(10) ? first + (int)below((size_t)(last - first + 1)) : PICK(&state, extreme);
}

static int any_direction(void) { return below(10) ? (below(2) ? 1 : -1) : any_enum(0, 2); }

static double any_scale(void) {
    static const double scales[] = {1, 0.5, -3, 0, 1e-45, 1e300, INFINITY, NAN};
    return PICK(&state, scales);
}

#define OR_NULL(pointer) (below(30) ? (pointer) : NULL)
#define STRUCT_SIZE(type) (below(40) ? sizeof(type) : below(sizeof(type)))

static clfftStatus legacy_call(clfftPlanHandle plan) {
    size_t sizes[3] = {any_size(), any_size(), any_size()}, lengths[3] = {any_length(), any_length(), any_length()};
    static const char *const names[] = {"f", "f", "f", "", "1", NULL};
    switch (below(15)) {
    case 0: return clfftSetPlanLength(plan, any_enum(1, 3), OR_NULL(lengths));
    case 1: return clfftSetPlanInStride(plan, any_enum(1, 3), OR_NULL(sizes));
    case 2: return clfftSetPlanOutStride(plan, any_enum(1, 3), OR_NULL(sizes));
    case 3: return clfftSetPlanDistance(plan, sizes[0], sizes[1]);
    case 4: return clfftSetPlanBatchSize(plan, sizes[0]);
    case 5: return clfftSetPlanPrecision(plan, any_enum(1, 4));
    case 6:
    case 7: return clfftSetLayout(plan, any_enum(1, 5), any_enum(1, 5));
    case 8: return clfftSetResultLocation(plan, any_enum(1, 2));
    case 9: return clfftSetPlanTransposeResult(plan, any_enum(1, 2));
    case 10: return clfftSetPlanScale(plan, any_direction(), (float)any_scale());
    case 11: return clfftSetPlanDim(plan, any_enum(1, 3));
    case 12: return clfftGetPlanOutStride(plan, any_enum(1, 3), OR_NULL(sizes));
    case 13: return clfftGetTmpBufSize(plan, OR_NULL(sizes));
    default: return clfftSetPlanCallback(plan, PICK(&state, names), NULL, 0, PRECALLBACK, NULL, 0);
    }
}

static clfftStatus extension_call(clfftPlanHandle plan) {
    enum { MOST = CLFFTX_MAX_AXES + 1 };
    clfftxAxis axes[MOST];
    clfftxWindow windows[MOST];
    clfftxKind kinds[MOST];
    char text[64];
    size_t count = below(6) ? 1 + below(2) : below(MOST + 1);
    for (size_t a = 0; a < MOST; a++) {
        axes[a] = (clfftxAxis){STRUCT_SIZE(clfftxAxis), any_length(), any_size(), any_size()};
        windows[a] = (clfftxWindow){STRUCT_SIZE(clfftxWindow), any_size() - 1, any_size(), below(2) * any_size()};
        kinds[a] = any_enum(0, 8);
    }
    clfftxConvolution convolution = {.size = STRUCT_SIZE(clfftxConvolution), .spectra = OR_NULL(buffers[3]),
                                     .flags = below(34), .spectrumStrides = {below(2) * any_size()},
                                     .spectrumDistance = below(2) * any_size(), .filterCount = any_size() - 1,
                                     .filterOutStride = any_size(), .channelCount = below(2) * any_size(),
                                     .channelInStride = any_size(), .channelOutStride = any_size()};
    clfftxSpectrumFunction function = {STRUCT_SIZE(clfftxSpectrumFunction), OR_NULL("g"), OR_NULL(""),
                                       any_size() - 1, {buffers[2], buffers[3]}};
    clfftxFilter filter = {STRUCT_SIZE(clfftxFilter), OR_NULL(buffers[3]), {any_length(), below(2) * any_length()},
                           any_enum(0, 2), below(3) * 16, any_size() - 1, any_size()};
    switch (below(18)) {
    case 10: return clfftxSetPlanFilter(plan, below(3) ? NULL : &filter);
    case 11: return clfftxSetPlanOptions(plan, below(9));
    case 12: return clfftxSetPlanCentring(plan, any_enum(0, 1), any_size() - 1);
    case 13: return clfftxSetPlanTapers(plan, any_enum(0, 1), below(2), OR_NULL(&buffers[3]));
    case 14: return clfftxSetPlanMeasure(plan, any_enum(0, 3), any_scale());
    case 15: return clfftxSetPlanElementFunction(plan, any_enum(0, 1), OR_NULL(&function));
    case 16: return clfftxPackPlan(plan);
    case 0: return clfftxSetPlanAxes(plan, count, OR_NULL(axes));
    case 1: return clfftxSetPlanLoops(plan, count, OR_NULL(axes));
    case 2: return clfftxSetPlanKinds(plan, count, OR_NULL(kinds));
    case 3: return clfftxSetPlanWindows(plan, any_enum(0, 1), count, OR_NULL(windows));
    case 4: return clfftxSetPlanStorage(plan, any_enum(0, 1), any_enum(0, 7));
    case 5: return clfftxSetPlanConvolution(plan, OR_NULL(&convolution));
    case 6: return clfftxSetPlanSpectrumFunction(plan, OR_NULL(&function));
    case 7: return clfftxSetPlanScale(plan, any_direction(), any_scale());
    case 8: return clfftxGetPlanAxes(plan, OR_NULL(&count), OR_NULL(axes));
    case 9: return clfftxDescribePlan(plan, any_enum(0, 2), below(sizeof text), OR_NULL(text), OR_NULL(&count));
    default:
        return clfftSetPlanCallback(plan, "f", "", any_enum(0, 64), any_enum(0, 1), OR_NULL(buffers), any_enum(0, 1));
    }
}

typedef struct Settings {
    size_t lengths[3], strides[2][3], distances[2], batch;
    clfftLayout layouts[2];
    clfftPrecision precision;
    clfftResultTransposed transposed;
} Settings;

static Settings read_settings(clfftPlanHandle plan) {
    Settings settings = {.lengths = {1, 1, 1}};
    clfftDim dim;
    cl_uint count;
    CHECK_FFT(clfftGetPlanDim(plan, &dim, &count));
    CHECK_FFT(clfftGetPlanLength(plan, dim, settings.lengths));
    /* These fail, and leave zeros, when the dimension has outgrown the strides. */
    clfftGetPlanInStride(plan, dim, settings.strides[0]);
    clfftGetPlanOutStride(plan, dim, settings.strides[1]);
    CHECK_FFT(clfftGetPlanDistance(plan, &settings.distances[0], &settings.distances[1]));
    CHECK_FFT(clfftGetPlanBatchSize(plan, &settings.batch));
    CHECK_FFT(clfftGetLayout(plan, &settings.layouts[0], &settings.layouts[1]));
    CHECK_FFT(clfftGetPlanPrecision(plan, &settings.precision));
    CHECK_FFT(clfftGetPlanTransposeResult(plan, &settings.transposed));
    return settings;
}

/* In floating point, which cannot wrap. */
static void check_within_buffer(const Settings *settings, int side, size_t offset) {
    clfftLayout layout = settings->layouts[side];
    int hermitian = layout == CLFFT_HERMITIAN_INTERLEAVED || layout == CLFFT_HERMITIAN_PLANAR;
    double reach = (settings->batch ? settings->batch - 1.0 : 0) * (ptrdiff_t)settings->distances[side];
    double first = (double)offset, last = first;
    *(reach < 0 ? &first : &last) += reach;
    if (side == 1 && settings->transposed == CLFFT_TRANSPOSED) return;
    for (int axis = 0; axis < 3; axis++) {
        size_t steps = hermitian && axis == 0 ? settings->lengths[0] / 2 : settings->lengths[axis] - 1;
        reach = (double)steps * (ptrdiff_t)settings->strides[side][axis];
        *(reach < 0 ? &first : &last) += reach;
    }
    int scalars = layout == CLFFT_COMPLEX_INTERLEAVED || layout == CLFFT_HERMITIAN_INTERLEAVED ? 2 : 1;
    int is_double = settings->precision == CLFFT_DOUBLE || settings->precision == CLFFT_DOUBLE_FAST;
    CHECK(first >= 0);
    CHECK((last + 1) * scalars * (is_double ? 8 : 4) <= BUFFER_BYTES);
}

static long transforms;

static clfftStatus transform(clfftPlanHandle plan, const Settings *settings) {
    size_t offsets[2] = {below(4) ? 0 : any_size(), below(4) ? 0 : any_size()};
    clfftStatus status = clfftxEnqueueTransform(plan, any_direction(), 1, OR_NULL(&device.queue), 0, NULL, NULL,
                                                OR_NULL(buffers), offsets[0], OR_NULL(buffers + below(3)), offsets[1],
                                                below(8) ? NULL : buffers[below(4)]);
    transforms += !status;
    for (int side = 0; side < 2 && settings && !status; side++) check_within_buffer(settings, side, offsets[side]);
    return status;
}

static void run_sequence(unsigned seed, int extended) {
    state = seeded(seed);
    size_t lengths[3] = {any_length(), any_length(), any_length()};
    clfftPlanHandle plan = 0;
    if (clfftCreateDefaultPlan(&plan, device.context, any_enum(1, 2 + seed % 2), lengths)) {
        CHECK_EQ(plan, 0);
        return;
    }
    CHECK_FFT(clfftSetResultLocation(plan, below(4) ? CLFFT_OUTOFPLACE : CLFFT_INPLACE));
    for (int step = 0; step < STEPS; step++) {
        Settings before = {0}, after = {0};
        if (!extended) before = read_settings(plan);
        long commands = spy->commands;
        size_t choice = below(12);
        clfftStatus status = choice < 4               ? transform(plan, extended ? NULL : &before)
                             : choice == 4            ? bake(plan)
                             : choice > 7 && extended ? extension_call(plan)
                                                      : legacy_call(plan);
        if (status == CLFFT_SUCCESS) continue;
        if (status == CLFFT_BUGCHECK || !*clfftxGetErrorMessage())
            FAIL("seed %u, step %d: status %d. %s", seed, step, status, clfftxGetErrorMessage());
        CHECK_EQ(spy->commands, commands);
        if (!extended) after = read_settings(plan);
        CHECK(memcmp(&before, &after, sizeof before) == 0);
    }
    CHECK_FFT(clfftDestroyPlan(&plan));
    if (seed % 500 == 0) CHECK_FFT(clfftTeardown());
    CHECK_CL(clFinish(device.queue));
}

static void run_sequences(int extended) {
    start_spy();
    spy->skip_kernels = 1;
    open_device();
    for (size_t b = 0; b < COUNT(buffers); b++) buffers[b] = make_buffer(&device, BUFFER_BYTES, NULL);
    for (unsigned seed = 1; seed <= SEQUENCES; seed++) run_sequence(seed, extended);
    printf("%ld transforms were accepted\n", transforms);
    CHECK(transforms > SEQUENCES / 2);
    CHECK_FFT(clfftTeardown());
    check_nothing_held();
}

static void legacy_calls(void) { run_sequences(0); }
static void with_extensions(void) { run_sequences(1); }

MAIN(CASE(legacy_calls), CASE(with_extensions))
