/* Every function, struct field, enumerator and flag of clfftx.h, against direct sums. */
#include "common.h"

/* Arrays as a getter takes them: zero but for each size. */
#define SIZED(type, count) ((type *)sized(sizeof(type), count))

static void *sized(size_t size, size_t count) {
    char *array = guarded(size * count);
    for (size_t at = 0; at < count; at++) memcpy(array + at * size, &size, sizeof size);
    return array;
}

/* The getter, whose last two arguments follow those given, returns `length` and the very bytes of `wanted`. */
#define GETS_LIST(wanted, length, empty, getter, ...)                             \
    do {                                                                          \
        size_t count = 0;                                                         \
        void *got = empty;                                                        \
        OK(getter(__VA_ARGS__, &count, NULL));                                    \
        CHECK(count == (length));                                                 \
        count--;                                                                  \
        CHECK(getter(__VA_ARGS__, &count, got) == CLFFT_INVALID_ARG_VALUE);       \
        count = (length);                                                         \
        OK(getter(__VA_ARGS__, &count, got));                                     \
        CHECK(count == (length) && !memcmp(got, wanted, count * sizeof *wanted)); \
    } while (0)

static clfftPlanHandle new_plan(size_t length) {
    clfftPlanHandle plan;
    OK(clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &length));
    OK(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    return plan;
}

static void transform(clfftPlanHandle plan, void *in, size_t in_bytes, void *out, size_t out_bytes) {
    cl_mem input = upload(in, in_bytes), output = upload(out, out_bytes);
    OK(clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &input, 0, &output, 0, NULL));
    download(output, out, out_bytes);
}

static void set_axis(clfftxAxis *axis, size_t length, size_t in_stride, size_t out_stride) {
    axis->length = length, axis->inStride = in_stride, axis->outStride = out_stride;
}

static void descriptions(clfftPlanHandle plan) {
    char *texts[3], *cut = GUARDED(char, 4);
    for (clfftxTopic topic = CLFFTX_PASSES; topic <= CLFFTX_DEVICE; topic++) {
        size_t needed = 0;
        OK(clfftxDescribePlan(plan, topic, 0, NULL, &needed));
        texts[topic] = malloc(needed);
        OK(clfftxDescribePlan(plan, topic, needed, texts[topic], NULL));
        OK(clfftxDescribePlan(plan, topic, 4, cut, NULL));
        CHECK(strlen(texts[topic]) + 1 == needed && strlen(cut) == 3 && !strncmp(cut, texts[topic], 3));
        CHECK(!strstr(texts[topic], "__kernel") == (topic != CLFFTX_KERNELS));
    }
    CHECK(strstr(texts[CLFFTX_PASSES], "scratch") && !strstr(texts[CLFFTX_DEVICE], "scratch"));
}

/* 5 x 2 points in 2 x 3 loops. The input holds x = 1, 2 and 4; the output holds y = 1. */
static void axes_loops_windows_and_offsets(void) {
    const size_t stored[3] = {1, 2, 4};
    clfftxAxis *axes = SIZED(clfftxAxis, 2), *loops = SIZED(clfftxAxis, 2);
    clfftxWindow *padding = SIZED(clfftxWindow, 2), *crop = SIZED(clfftxWindow, 2);
    double complex in[7 + 42], out[4 + 60] = {0};
    double *scale = GUARDED(double, 1);
    clfftPlanHandle plan = new_plan(1);
    set_axis(&axes[0], 5, 1, 2);
    set_axis(&axes[1], 2, 3, 60);
    set_axis(&loops[0], 2, 6, 1);
    set_axis(&loops[1], 3, 14, 20);
    padding[0].start = 1, padding[0].count = 2, padding[0].tail = 1;
    crop[1].start = 1, crop[1].count = 1;
    OK(clfftSetPlanPrecision(plan, CLFFT_DOUBLE));
    OK(clfftxSetPlanAxes(plan, 2, axes));
    OK(clfftxSetPlanLoops(plan, 2, loops));
    OK(clfftxSetPlanWindows(plan, CLFFTX_INPUT, 2, padding));
    OK(clfftxSetPlanWindows(plan, CLFFTX_OUTPUT, 2, crop));
    OK(clfftxSetPlanScale(plan, CLFFT_FORWARD, 0.1));

    clfftxAxis *unsized = GUARDED(clfftxAxis, 1);
    CHECK(clfftxSetPlanAxes(plan, 1, unsized) == CLFFT_INVALID_ARG_VALUE && *clfftxGetErrorMessage());
    GETS_LIST(axes, 2, SIZED(clfftxAxis, 2), clfftxGetPlanAxes, plan);
    GETS_LIST(loops, 2, SIZED(clfftxAxis, 2), clfftxGetPlanLoops, plan);
    GETS_LIST(padding, 2, SIZED(clfftxWindow, 2), clfftxGetPlanWindows, plan, CLFFTX_INPUT);
    GETS_LIST(crop, 2, SIZED(clfftxWindow, 2), clfftxGetPlanWindows, plan, CLFFTX_OUTPUT);
    OK(clfftxGetPlanScale(plan, CLFFT_FORWARD, scale));
    CHECK(*scale == 0.1);

    for (size_t at = 0; at < COUNT(in); at++) in[at] = sample(at);
    cl_mem input = upload(in, sizeof in), output = upload(out, sizeof out);
    OK(clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &input, 7, &output, 4, NULL));
    download(output, out, sizeof out);
    for (size_t at = 0; at < 30; at++) {
        size_t k = at % 5, inner = at / 5 % 2, outer = at / 10;
        double complex sum = 0;
        for (size_t j = 0; j < 6; j++)
            sum += in[7 + j + 6 * inner + 14 * outer] * root(stored[j % 3], k, 5) * root(j / 3, 1, 2);
        CLOSE(out[4 + 2 * k + inner + 20 * outer], 0.1 * sum, 1e-13);
    }
    descriptions(plan);
}

static void longest_lists(void) {
    clfftxAxis *axes = SIZED(clfftxAxis, 8);
    clfftxWindow *windows = SIZED(clfftxWindow, 8);
    clfftxKind *kinds = GUARDED(clfftxKind, 8);
    clfftPlanHandle plan = new_plan(1);
    for (size_t at = 0; at < 8; at++) {
        set_axis(&axes[at], 2 + at, 20 + at, 30 + at);
        windows[at].count = 1 + at;
        kinds[at] = (clfftxKind)(CLFFTX_DCT1 + at);
    }
    OK(clfftxSetPlanAxes(plan, CLFFTX_MAX_AXES, axes));
    OK(clfftxSetPlanLoops(plan, CLFFTX_MAX_LOOPS, axes));
    OK(clfftxSetPlanWindows(plan, CLFFTX_INPUT, 8, windows));
    OK(clfftxSetPlanKinds(plan, 8, kinds));
    GETS_LIST(axes, 8, SIZED(clfftxAxis, 8), clfftxGetPlanAxes, plan);
    GETS_LIST(axes, 8, SIZED(clfftxAxis, 8), clfftxGetPlanLoops, plan);
    GETS_LIST(windows, 8, SIZED(clfftxWindow, 8), clfftxGetPlanWindows, plan, CLFFTX_INPUT);
    GETS_LIST(kinds, 8, GUARDED(clfftxKind, 8), clfftxGetPlanKinds, plan);
}

typedef union Stored {
    cl_uchar u8[2];
    cl_ushort u16[2];
    cl_short s16[2];
    cl_half half[2];
    float single[2];
    double native[2];
} Stored;

/* Each kind on two points, with storage types that a neighbouring type would misread. */
static void kinds_and_storage(void) {
    const struct {
        clfftxKind kind;
        clfftxStorage storage[2];
        Stored input;
        double wanted[2];
    } cases[] = {
        {CLFFTX_DCT1, {CLFFTX_U8, CLFFTX_S16}, {.u8 = {3, 200}}, {203, -197}},
        {CLFFTX_DCT2, {CLFFTX_U16, CLFFTX_FLOAT}, {.u16 = {40000, 1}}, {80002, 39999 * M_SQRT2}},
        {CLFFTX_DCT3, {CLFFTX_HALF}, {.half = {0x3c00, 0x4000}}, {1 + 2 * M_SQRT2, 1 - 2 * M_SQRT2}},
        {CLFFTX_DCT4, {CLFFTX_NATIVE}, {.native = {1, 0}}, {2 * cos(M_PI / 8), 2 * cos(3 * M_PI / 8)}},
        {CLFFTX_DST1, {CLFFTX_NATIVE}, {.native = {1, 2}}, {3 * sqrt(3), -sqrt(3)}},
        {CLFFTX_DST2, {CLFFTX_NATIVE}, {.native = {1, 2}}, {3 * M_SQRT2, -2}},
        {CLFFTX_DST3, {CLFFTX_NATIVE}, {.native = {1, 2}}, {M_SQRT2 + 2, M_SQRT2 - 2}},
        {CLFFTX_DST4, {CLFFTX_NATIVE}, {.native = {1, 0}}, {2 * sin(M_PI / 8), 2 * sin(3 * M_PI / 8)}},
    };
    clfftxStorage *got = GUARDED(clfftxStorage, 1);
    for (size_t at = 0; at < COUNT(cases); at++) {
        clfftPlanHandle plan = new_plan(2);
        Stored in = cases[at].input, out = {.native = {0, 0}};
        OK(clfftSetPlanPrecision(plan, CLFFT_DOUBLE));
        OK(clfftxSetPlanKinds(plan, 1, &cases[at].kind));
        for (clfftxSide side = CLFFTX_INPUT; side <= CLFFTX_OUTPUT; side++) {
            OK(clfftxSetPlanStorage(plan, side, cases[at].storage[side]));
            OK(clfftxGetPlanStorage(plan, side, got));
            CHECK(*got == cases[at].storage[side]);
        }
        transform(plan, &in, sizeof in, &out, sizeof out);
        for (size_t k = 0; k < 2; k++) {
            double value = *got == CLFFTX_S16 ? out.s16[k] : *got == CLFFTX_FLOAT ? out.single[k] : out.native[k];
            CLOSE(value, cases[at].wanted[k], 1e-6 * fabs(value));
        }
    }
}

/* Every field of the convolution differs from the others, and from its default. */
enum { N = 3, CHANNELS = 2, FILTERS = 4, BATCH = 2, BIN_STRIDE = 5, SPECTRUM_DISTANCE = 16 };
enum { CHANNEL_IN = 6, CHANNEL_OUT = 7, FILTER_OUT = 14, IN_DISTANCE = 12, OUT_DISTANCE = 56 };
static float complex signals[BATCH * IN_DISTANCE], spectra[BATCH * FILTERS * 4 * SPECTRUM_DISTANCE];
static float gains[2] = {0.5f, 0.25f};

static double complex product(size_t flags, size_t batch, size_t filter, size_t row, size_t k) {
    size_t set = filter + (flags & CLFFTX_FILTERS_PER_BATCH ? batch * FILTERS : 0);
    double complex sum = 0;
    for (size_t column = 0; column < CHANNELS; column++) {
        size_t entry = flags & CLFFTX_SYMMETRIC ? 3 * set + row + column : 4 * set + 2 * row + column;
        double complex bin = 0, weight = spectra[entry * SPECTRUM_DISTANCE + k * BIN_STRIDE];
        for (size_t j = 0; j < N; j++) bin += signals[batch * IN_DISTANCE + column * CHANNEL_IN + j] * root(j, k, N);
        sum += (flags & CLFFTX_CONJUGATE_INPUT ? conj(bin) : bin) *
               (flags & CLFFTX_CONJUGATE_FILTER ? conj(weight) : weight);
    }
    return flags & CLFFTX_CROSS_POWER ? sum / cabs(sum) : sum;
}

static void set_function(clfftPlanHandle plan) {
    clfftxSpectrumFunction *function = SIZED(clfftxSpectrumFunction, 1), *got = SIZED(clfftxSpectrumFunction, 1);
    function->name = "weigh";
    function->source = "#define P __global const void *\n"
                       "float2 weigh(float2 value, const long *bin, long transform, P a, P b, P c, P d, P e, P f,"
                       "             P g, P h) {"
                       "    return value * (*(__global const float *)a + *(__global const float *)h * transform"
                       "                    + bin[0]); }";
    function->bufferCount = CLFFTX_MAX_BUFFERS;
    for (size_t at = 0; at < 8; at++) function->buffers[at] = upload(&gains[at / 7], sizeof(float));
    OK(clfftxSetPlanSpectrumFunction(plan, function));
    OK(clfftxGetPlanSpectrumFunction(plan, got));
    CHECK(!strcmp(got->name, function->name) && !strcmp(got->source, function->source));
    got->name = function->name, got->source = function->source;
    SAME(got, function);
}

static void work_in_the_spectrum(size_t flags, int has_function) {
    clfftxConvolution *convolution = SIZED(clfftxConvolution, 1), *got = SIZED(clfftxConvolution, 1);
    clfftxSpectrumFunction *function = SIZED(clfftxSpectrumFunction, 1);
    float complex out[BATCH * OUT_DISTANCE] = {0};
    clfftPlanHandle plan = new_plan(N);
    for (size_t at = 0; at < COUNT(signals); at++) signals[at] = sample(at);
    for (size_t at = 0; at < COUNT(spectra); at++) spectra[at] = sample(100 + at);
    convolution->spectra = upload(spectra, sizeof spectra);
    convolution->flags = flags;
    convolution->spectrumStrides[0] = BIN_STRIDE, convolution->spectrumDistance = SPECTRUM_DISTANCE;
    convolution->filterCount = FILTERS, convolution->filterOutStride = FILTER_OUT;
    convolution->channelCount = CHANNELS;
    convolution->channelInStride = CHANNEL_IN, convolution->channelOutStride = CHANNEL_OUT;
    OK(clfftSetPlanBatchSize(plan, BATCH));
    OK(clfftSetPlanDistance(plan, IN_DISTANCE, OUT_DISTANCE));
    OK(clfftxSetPlanConvolution(plan, convolution));
    OK(clfftxGetPlanConvolution(plan, got));
    SAME(got, convolution);
    if (has_function) set_function(plan);

    transform(plan, signals, sizeof signals, out, sizeof out);
    for (size_t number = 0; number < CHANNELS * FILTERS * BATCH; number++) {
        size_t row = number % CHANNELS, filter = number / CHANNELS % FILTERS, batch = number / CHANNELS / FILTERS;
        for (size_t j = 0; j < N; j++) {
            double complex sum = 0;
            for (size_t k = 0; k < N; k++) {
                double gain = has_function ? gains[0] + gains[1] * number + k : 1;
                sum += product(flags, batch, filter, row, k) * gain * conj(root(j, k, N));
            }
            CLOSE(out[batch * OUT_DISTANCE + filter * FILTER_OUT + row * CHANNEL_OUT + j], sum / N, 1e-4);
        }
    }

    OK(clfftxSetPlanConvolution(plan, NULL));
    OK(clfftxSetPlanSpectrumFunction(plan, NULL));
    function->name = "stale";
    OK(clfftxGetPlanConvolution(plan, got));
    OK(clfftxGetPlanSpectrumFunction(plan, function));
    CHECK(!got->spectra && !function->name);
}

int main(void) {
    open_device();
    axes_loops_windows_and_offsets();
    longest_lists();
    kinds_and_storage();
    /* No two flags are set in the same runs, so none can stand in for another. */
    work_in_the_spectrum(CLFFTX_CONJUGATE_INPUT | CLFFTX_SYMMETRIC, 1);
    work_in_the_spectrum(CLFFTX_CONJUGATE_FILTER | CLFFTX_SYMMETRIC | CLFFTX_FILTERS_PER_BATCH, 0);
    work_in_the_spectrum(CLFFTX_CROSS_POWER | CLFFTX_FILTERS_PER_BATCH, 0);
    puts("All is as released.");
    return 0;
}
