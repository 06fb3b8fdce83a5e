/* The calls for signal jobs, where a kernel test cannot tell: getters, helpers, refusals, and new taps. */
#include <math.h>

#include "fixture.h"
#include "spy.h"

static clfftPlanHandle real_plan(clfftDim dim, const size_t *lengths) {
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, dim, lengths));
    CHECK_FFT(clfftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    return plan;
}

static clfftStatus enqueue_at(clfftPlanHandle plan, cl_mem input, size_t from, cl_mem output, size_t to) {
    return clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &input, from, &output, to,
                                  NULL);
}

static void getters_return_what_was_set_also_in_a_copy(void) {
    open_device();
    clfftPlanHandle original = real_plan(CLFFT_2D, (size_t[]){8, 4}), plan;
    cl_mem buffer = make_buffer(&device, 64, NULL), tapers[2] = {NULL, buffer};
    clfftxFilter filter = {sizeof filter, buffer, {3, 2}, CLFFTX_VALID, CLFFTX_CORRELATE, 2, 99};
    clfftxElementFunction function = {sizeof function, "f", "text", 1, {buffer}};
    CHECK_FFT(clfftxSetPlanOptions(original, CLFFTX_ORTHONORMAL | CLFFTX_SUM_BATCH));
    CHECK_FFT(clfftxSetPlanCentring(original, CLFFTX_OUTPUT, 2));
    CHECK_FFT(clfftxSetPlanMeasure(original, CLFFTX_DECIBELS, -80));
    CHECK_FFT(clfftxSetPlanTapers(original, CLFFTX_INPUT, 2, tapers));
    CHECK_FFT(clfftxSetPlanFilter(original, &filter));
    CHECK_FFT(clfftxSetPlanElementFunction(original, CLFFTX_OUTPUT, &function));
    CHECK_FFT(clfftCopyPlan(&plan, device.context, original));
    CHECK_FFT(clfftDestroyPlan(&original));

    size_t number;
    double real;
    clfftxMeasure measure;
    CHECK(!clfftxGetPlanOptions(plan, &number) && number == (CLFFTX_ORTHONORMAL | CLFFTX_SUM_BATCH));
    CHECK(!clfftxGetPlanScale(plan, CLFFT_FORWARD, &real) && real == 1 / sqrt(32));
    CHECK(!clfftxGetPlanCentring(plan, CLFFTX_OUTPUT, &number) && number == 2);
    CHECK(!clfftxGetPlanMeasure(plan, &measure, &real) && measure == CLFFTX_DECIBELS && real == -80);
    tapers[0] = buffer, tapers[1] = NULL;
    CHECK(!clfftxGetPlanTapers(plan, CLFFTX_INPUT, &number, tapers) && number == 2);
    CHECK(!tapers[0] && tapers[1] == buffer);
    CHECK(!clfftxGetPlanTapers(plan, CLFFTX_OUTPUT, &number, NULL) && number == 0);
    filter = (clfftxFilter){.size = sizeof filter};
    CHECK_FFT(clfftxGetPlanFilter(plan, &filter));
    CHECK(filter.taps == buffer && filter.lengths[1] == 2 && filter.mode == CLFFTX_VALID);
    CHECK(filter.flags == CLFFTX_CORRELATE && filter.filterCount == 2 && filter.filterOutStride == 99);
    CHECK(!clfftxGetPlanElementFunction(plan, CLFFTX_INPUT, &function) && !function.name && !function.bufferCount);
    CHECK(!clfftxGetPlanElementFunction(plan, CLFFTX_OUTPUT, &function) && !strcmp(function.source, "text"));
    CHECK(function.bufferCount == 1 && function.buffers[0] == buffer);
    CHECK(!clfftxSetPlanFilter(plan, NULL) && !clfftxGetPlanFilter(plan, &filter) && !filter.taps);
}

static void mistakes_are_refused_with_their_cause(void) {
    open_device();
    const clfftStatus invalid = CLFFT_INVALID_ARG_VALUE;
    clfftPlanHandle plan = real_plan(CLFFT_1D, &(size_t){16});
    cl_mem small = make_buffer(&device, 60, NULL), large = make_buffer(&device, 256, NULL);
    float weights[4];
    CHECK_REFUSED(clfftxSetPlanOptions(plan, 0x100), invalid, "unknown");
    CHECK_REFUSED(clfftxSetPlanCentring(plan, CLFFTX_INPUT, 0x100), invalid, "8 axes");
    CHECK_REFUSED(clfftxSetPlanMeasure(plan, 4, 0), invalid, "not a measure");
    CHECK_REFUSED(clfftxFillTaper(CLFFTX_TUKEY, 2, CL_FALSE, CLFFT_SINGLE, 4, weights), invalid, "0 to 1");
    CHECK_REFUSED(clfftxFillTaper(CLFFTX_HANN, 0, CL_FALSE, CLFFT_SINGLE, 4, NULL), CLFFT_INVALID_HOST_PTR, "NULL");

    CHECK_FFT(clfftxSetPlanMeasure(plan, CLFFTX_DECIBELS, NAN));
    CHECK_REFUSED(bake(plan), invalid, "floor");
    CHECK_FFT(clfftxSetPlanMeasure(plan, CLFFTX_VALUE, 0));
    CHECK_FFT(clfftxSetPlanTapers(plan, CLFFTX_INPUT, 1, &small));
    CHECK_REFUSED(bake(plan), CLFFT_INVALID_BUFFER_SIZE, "input taper of axis 0 is 4 bytes short");
    CHECK_FFT(clfftxSetPlanTapers(plan, CLFFTX_INPUT, 1, &large));
    CHECK_REFUSED(enqueue_at(plan, large, 0, large, 0), CLFFT_INVALID_MEM_OBJECT, "axis 0 overlaps the output");
    CHECK_FFT(clfftxSetPlanTapers(plan, CLFFTX_INPUT, 0, NULL));

    CHECK_FFT(clfftSetPlanInStride(plan, CLFFT_1D, &(size_t){-1}));
    CHECK_REFUSED(enqueue_at(plan, large, 14, large, 20), CLFFT_INVALID_BUFFER_SIZE, "15 elements back");
    CHECK_REFUSED(enqueue_at(plan, small, 15, large, 0), CLFFT_INVALID_BUFFER_SIZE, "4 bytes short");

    clfftxFilter filter = {.size = sizeof filter, .taps = small, .lengths = {16}};
    CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
    CHECK_REFUSED(bake(plan), CLFFT_INVALID_BUFFER_SIZE, "taps is 4 bytes short");
    filter.taps = large, filter.lengths[0] = 3;
    CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
    cl_mem input = make_buffer(&device, 256, NULL);
    CHECK_REFUSED(enqueue_at(plan, input, 15, large, 20), CLFFT_INVALID_MEM_OBJECT, "taps overlaps the output");
    filter.lengths[1] = 3;
    CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
    CHECK_REFUSED(bake(plan), invalid, "1 axes but its taps have 2");
    CHECK_FFT(clfftSetPlanLength(plan, CLFFT_2D, (size_t[]){16, 2}));
    filter.mode = CLFFTX_VALID;
    CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
    CHECK_REFUSED(bake(plan), invalid, "no value is valid");
    CHECK_FFT(clfftSetPlanLength(plan, CLFFT_1D, &(size_t){16}));
    filter.size--;
    CHECK_REFUSED(clfftxSetPlanFilter(plan, &filter), invalid, "size field");
    CHECK_FFT(clfftxSetPlanFilter(plan, NULL));

    clfftxConvolution weights_of_bins = {.size = sizeof weights_of_bins, .spectra = small};
    weights_of_bins.flags = CLFFTX_REAL_SPECTRA;
    CHECK_FFT(clfftxSetPlanConvolution(plan, &weights_of_bins));
    CHECK_FFT(clfftxSetPlanEnergies(plan, large));
    CHECK_REFUSED(enqueue_at(plan, large, 15, large, 20), CLFFT_INVALID_MEM_OBJECT, "energies overlaps");
    CHECK_FFT(clfftSetPlanBatchSize(plan, 65));
    CHECK_REFUSED(bake(plan), CLFFT_INVALID_BUFFER_SIZE, "energies is 4 bytes short");
}

static void check_packing(clfftPlanHandle plan, size_t in_row, size_t out_row) {
    size_t in[2], out[2], distances[2];
    CHECK_FFT(clfftxPackPlan(plan));
    CHECK_FFT(clfftGetPlanInStride(plan, CLFFT_2D, in));
    CHECK_FFT(clfftGetPlanOutStride(plan, CLFFT_2D, out));
    CHECK_FFT(clfftGetPlanDistance(plan, &distances[0], &distances[1]));
    CHECK(in[0] == 1 && in[1] == in_row && distances[0] == 5 * in_row);
    CHECK(out[0] == 1 && out[1] == out_row && distances[1] == 5 * out_row);
}

static void helpers_give_strides_lengths_and_weights(void) {
    open_device();
    clfftPlanHandle plan = real_plan(CLFFT_2D, (size_t[]){7, 5});
    check_packing(plan, 7, 4);
    CHECK_FFT(clfftSetResultLocation(plan, CLFFT_INPLACE));
    check_packing(plan, 8, 4);
    CHECK_FFT(clfftxSetPlanStorage(plan, CLFFTX_INPUT, CLFFTX_S16));
    check_packing(plan, 16, 4);
    CHECK_FFT(clfftxSetPlanMeasure(plan, CLFFTX_POWER, 0));
    check_packing(plan, 8, 4);

    size_t length;
    CHECK(!clfftxGetFastLength(plan, 1021, &length) && length == 1024);
    CHECK_REFUSED(clfftxGetFastLength(plan, 1, NULL), CLFFT_INVALID_HOST_PTR, "NULL");
    float periodic[4];
    double symmetric[3];
    CHECK(!clfftxFillTaper(CLFFTX_HANN, 0, CL_FALSE, CLFFT_SINGLE, 4, periodic) && periodic[3] == 0.5f);
    CHECK(!clfftxFillTaper(CLFFTX_HANN, 0, CL_TRUE, CLFFT_DOUBLE, 3, symmetric) && symmetric[1] == 1 && !symmetric[2]);
}

static void stages_in_place_take_one_pass_and_no_scratch(void) {
    open_device();
    clfftPlanHandle plan = real_plan(CLFFT_1D, &(size_t){15});
    clfftxElementFunction function = {.size = sizeof function, .name = "f"};
    function.source = "float f(float value, const long *index, long transform) { return value + 1; }";
    CHECK_FFT(clfftSetResultLocation(plan, CLFFT_INPLACE));
    CHECK_FFT(clfftSetPlanBatchSize(plan, 1000));
    CHECK_FFT(clfftxSetPlanElementFunction(plan, CLFFTX_INPUT, &function));
    CHECK_FFT(clfftxSetPlanOptions(plan, CLFFTX_WHOLE_SPECTRUM));
    CHECK_FFT(clfftxSetPlanCentring(plan, CLFFTX_OUTPUT, 1));
    CHECK_FFT(clfftxPackPlan(plan));
    CHECK_FFT(bake(plan));
    char text[2000];
    CHECK_FFT(clfftxDescribePlan(plan, CLFFTX_PASSES, sizeof text, text, NULL));
    CHECK(strstr(text, "passes: 1\n") && temporary_bytes(plan) == 0);
}

/* One plan filters a stream block by block, and each block with taps of its own. */
static void new_taps_and_new_blocks_compile_nothing(void) {
    enum { TAPS = 5, BLOCK = 60, BLOCKS = 3 };
    setenv("CLFFTX_DEVICE_PROFILE", "assembly=0", 1);
    start_spy();
    open_device();
    float stream[TAPS - 1 + BLOCKS * BLOCK], filtered[BLOCKS * BLOCK], taps[TAPS];
    for (size_t at = 0; at < COUNT(stream); at++) stream[at] = (float)(at * at % 17);
    cl_mem input = make_buffer(&device, sizeof stream, stream), output = make_buffer(&device, sizeof filtered, NULL);
    clfftPlanHandle plan = real_plan(CLFFT_1D, &(size_t){TAPS - 1 + BLOCK});
    long compiles = 0;
    for (size_t block = 0; block < BLOCKS; block++) {
        for (size_t tap = 0; tap < TAPS; tap++) taps[tap] = (float)(tap + block);
        clfftxFilter filter = {.size = sizeof filter, .lengths = {TAPS}, .mode = CLFFTX_VALID};
        filter.taps = make_buffer(&device, sizeof taps, stream);
        CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
        /* A refused transform does not read the taps. */
        CHECK_EQ(enqueue_at(plan, input, 0, output, COUNT(filtered)), CLFFT_INVALID_BUFFER_SIZE);
        CHECK_CL(clEnqueueWriteBuffer(device.queue, filter.taps, CL_TRUE, 0, sizeof taps, taps, 0, NULL, NULL));
        CHECK_CL(clReleaseMemObject(filter.taps));
        CHECK_FFT(enqueue_at(plan, input, block * BLOCK, output, block * BLOCK));
        if (!block) compiles = spy->compiles;
    }
    CHECK(compiles > 0 && spy->compiles == compiles);
    read_buffer(&device, output, sizeof filtered, filtered);
    for (size_t at = 0; at < COUNT(filtered); at++) {
        double sum = 0;
        for (size_t tap = 0; tap < TAPS; tap++) sum += (tap + at / BLOCK) * stream[at + TAPS - 1 - tap];
        CHECK(fabs(filtered[at] - sum) < 1e-3);
    }
    CHECK_FFT(clfftDestroyPlan(&plan));
    CHECK_FFT(clfftTeardown());
    check_nothing_held();
}

MAIN(CASE(getters_return_what_was_set_also_in_a_copy), CASE(mistakes_are_refused_with_their_cause),
     CASE(helpers_give_strides_lengths_and_weights), CASE(stages_in_place_take_one_pass_and_no_scratch),
     CASE(new_taps_and_new_blocks_compile_nothing))
