/* Seeded setter and getter sequences on clfftx and on the distribution's clFFT, side by side.
 * The sequences avoid the deliberate differences; the last case pins each of those. */
#include <string.h>

#include "api.h"
#include "cases.h"

enum { THEIRS, OURS, SEQUENCES = 3000, STEPS = 30 };

static Api apis[2];
static clfftPlanHandle plans[2];
static TestDevice device;
static Random state;

static void start(void) {
    void *libraries[] = {open_library(REFERENCE_CLFFT), open_library("libclAmdFft.Runtime.so")};
    for (int side = THEIRS; side <= OURS; side++) {
        CHECK_EQ(dlsym(libraries[side], "clfftxGetErrorMessage") != NULL, side == OURS);
        apis[side] = find_api(libraries[side], "clfft");
        CHECK_FFT(apis[side].Setup(NULL));
    }
    device = open_test_device();
}

/* Everything that the getters tell, with their statuses. */
static void describe(int side, char *text) {
    const Api *api = &apis[side];
    clfftPlanHandle plan = plans[side];
    cl_context context;
    clfftDim dim;
    cl_uint count;
    clfftPrecision precision;
    clfftLayout in, out;
    clfftResultLocation location;
    clfftResultTransposed transposed;
    size_t batch, in_distance, out_distance, bytes = 0;
    CHECK_FFT(api->GetPlanContext(plan, &context) || api->GetPlanDim(plan, &dim, &count) ||
              api->GetPlanPrecision(plan, &precision) || api->GetLayout(plan, &in, &out) ||
              api->GetResultLocation(plan, &location) || api->GetPlanTransposeResult(plan, &transposed) ||
              api->GetPlanBatchSize(plan, &batch) || api->GetPlanDistance(plan, &in_distance, &out_distance));
    text += sprintf(text, "context %p dim %d/%u precision %d layouts %d/%d location %d transposed %d batch %zu "
                          "distances %zu/%zu temporary %d",
                    (void *)context, dim, count, precision, in, out, location, transposed, batch, in_distance,
                    out_distance, api->GetTmpBufSize(plan, &bytes));
    for (int direction = -2; direction <= 2; direction++) {
        float scale = 0;
        clfftStatus status = api->GetPlanScale(plan, direction, &scale);
        text += sprintf(text, " scale %d:%a", status, scale);
    }
    clfftStatus (*lists[])(clfftPlanHandle, clfftDim, size_t *) = {api->GetPlanLength, api->GetPlanInStride,
                                                                   api->GetPlanOutStride};
    for (size_t list = 0; list < COUNT(lists); list++)
        for (int asked = 0; asked <= 4; asked++) {
            size_t values[4] = {0};
            clfftStatus status = lists[list](plan, asked, values);
            text += sprintf(text, " %c%d %d:%zu,%zu,%zu", "LIO"[list], asked, status, values[0], values[1], values[2]);
        }
}

static void compare(const char *call, const clfftStatus *statuses) {
    char texts[2][2000];
    for (int side = THEIRS; side <= OURS; side++) describe(side, texts[side]);
    if (statuses[THEIRS] != statuses[OURS] || strcmp(texts[THEIRS], texts[OURS]) != 0)
        FAIL("after %s\nclFFT  %d %s\nclfftx %d %s", call, statuses[THEIRS], texts[THEIRS], statuses[OURS], texts[OURS]);
}

#define ON_BOTH(call)                                                            \
    do {                                                                         \
        clfftStatus statuses[2];                                                 \
        for (int side = THEIRS; side <= OURS; side++) statuses[side] = apis[side].call; \
        compare(#call, statuses);                                                \
    } while (0)

static int between(int first, int last) { return first + (int)random_below(&state, (size_t)(last - first + 1)); }

static void pick_sizes(size_t *sizes, int allow_zero) {
    static const size_t smooth[] = {1, 2, 3, 5, 7, 11, 13, 16, 60, 143, 1000, 4096};
    for (int s = 0; s < 3; s++) sizes[s] = allow_zero && between(0, 9) == 0 ? 0 : PICK(&state, smooth);
}

/* clFFT cannot copy a plan that SetPlanDim has left with a length of 0. */
static void replace_by_copies(void) {
    size_t lengths[3] = {1, 1, 1};
    for (int dim = 1; dim <= 3; dim++) apis[THEIRS].GetPlanLength(plans[THEIRS], dim, lengths);
    if (!lengths[1] || !lengths[2]) return;
    for (int side = THEIRS; side <= OURS; side++) {
        clfftPlanHandle original = plans[side];
        CHECK_FFT(apis[side].CopyPlan(&plans[side], device.context, original));
        CHECK_FFT(apis[side].DestroyPlan(&original));
        CHECK_EQ(original, 0);
    }
    ON_BOTH(Setup(NULL));
}

/* At least as many as the plan stores: with fewer, clFFT forgets the rest. */
static clfftDim stride_count(clfftStatus (*get)(clfftPlanHandle, clfftDim, size_t *)) {
    size_t strides[3];
    int stored = 3;
    while (get(plans[THEIRS], stored, strides)) stored--;
    return between(stored, 3);
}

static void step(void) {
    static const int precisions[] = {-1, 0, 1, 1, 2, 2, 5, 6};
    size_t sizes[3], lengths[3];
    pick_sizes(sizes, 1);
    pick_sizes(lengths, 0);
    int any = between(-1, 4), in = between(0, 6), out = between(0, 6), dim = between(1, 3);
    int precision = PICK(&state, precisions), direction = between(-2, 3);
    int in_count = stride_count(apis[THEIRS].GetPlanInStride), out_count = stride_count(apis[THEIRS].GetPlanOutStride);
    float scale = (float)between(-5, 20) / (float)lengths[0];
    switch (between(0, 12)) {
    case 0: ON_BOTH(SetPlanLength(plans[side], dim, lengths)); break;
    case 1: ON_BOTH(SetPlanInStride(plans[side], in_count, sizes)); break;
    case 2: ON_BOTH(SetPlanOutStride(plans[side], out_count, sizes)); break;
    case 3: ON_BOTH(SetPlanDistance(plans[side], sizes[0], sizes[1])); break;
    case 4: ON_BOTH(SetPlanBatchSize(plans[side], sizes[0])); break;
    case 5: ON_BOTH(SetPlanPrecision(plans[side], precision)); break;
    case 6: ON_BOTH(SetLayout(plans[side], in, out)); break;
    case 7: ON_BOTH(SetResultLocation(plans[side], any)); break;
    case 8: ON_BOTH(SetPlanTransposeResult(plans[side], any)); break;
    case 9: ON_BOTH(SetPlanScale(plans[side], direction, scale)); break;
    case 10: ON_BOTH(SetPlanDim(plans[side], any)); break;
    case 11: ON_BOTH(SetPlanInStride(plans[side], dim, NULL)); break;
    default: replace_by_copies();
    }
}

static void create_both(clfftDim dim, const size_t *lengths) {
    ON_BOTH(CreateDefaultPlan(&plans[side], device.context, dim, lengths));
}

static void destroy_both(void) {
    for (int side = THEIRS; side <= OURS; side++) CHECK_FFT(apis[side].DestroyPlan(&plans[side]));
}

static void random_sequences(void) {
    start();
    for (unsigned seed = 0; seed < SEQUENCES; seed++) {
        size_t lengths[3];
        state = seeded(seed);
        pick_sizes(lengths, 0);
        create_both(between(1, 3), lengths);
        for (int s = 0; s < STEPS; s++) step();
        destroy_both();
    }
    CHECK_FFT(apis[THEIRS].Teardown());
}

/* A refused creation leaves the handle alone, so the earlier plan still answers. */
static void refused_creations(void) {
    size_t lengths[] = {4, 0, 4, 4};
    start();
    create_both(CLFFT_1D, lengths);
    ON_BOTH(CreateDefaultPlan(&plans[side], device.context, CLFFT_2D, lengths));
    ON_BOTH(CreateDefaultPlan(&plans[side], device.context, 0, lengths));
    ON_BOTH(CreateDefaultPlan(&plans[side], device.context, CLFFT_1D, NULL));
    ON_BOTH(SetPlanBatchSize(0, 1));
    destroy_both();
    CHECK_FFT(apis[THEIRS].Teardown());
}

#define DIFFERS(call, theirs, ours)                                     \
    for (int side = THEIRS; side <= OURS; side++) CHECK_STATUS(apis[side].call, side == OURS ? ours : theirs)

/* Those of docs/replacing-clfft.md that a setter or getter shows. */
static void deliberate_differences(void) {
    size_t lengths[] = {4, 6}, prime[] = {17, 17}, zero[] = {0, 0}, found[2];
    start();
    create_both(CLFFT_2D, lengths);
    DIFFERS(SetPlanPrecision(plans[side], CLFFT_SINGLE_FAST), CLFFT_NOTIMPLEMENTED, CLFFT_SUCCESS);
    DIFFERS(SetPlanPrecision(plans[side], CLFFT_DOUBLE_FAST), CLFFT_NOTIMPLEMENTED, CLFFT_SUCCESS);
    DIFFERS(SetPlanLength(plans[side], CLFFT_2D, prime), CLFFT_NOTIMPLEMENTED, CLFFT_SUCCESS);
    /* A failed setter keeps the old values. */
    DIFFERS(SetPlanLength(plans[side], CLFFT_2D, zero), CLFFT_INVALID_ARG_VALUE, CLFFT_INVALID_ARG_VALUE);
    DIFFERS(GetPlanLength(plans[side], CLFFT_2D, found), CLFFT_INVALID_ARG_INDEX, CLFFT_SUCCESS);
    DIFFERS(SetPlanOutStride(plans[side], ENDDIMENSION, lengths), CLFFT_NOTIMPLEMENTED, CLFFT_NOTIMPLEMENTED);
    DIFFERS(GetPlanOutStride(plans[side], CLFFT_2D, found), CLFFT_INVALID_ARG_INDEX, CLFFT_SUCCESS);
    /* So does a setter with too few strides. */
    DIFFERS(SetPlanInStride(plans[side], CLFFT_1D, lengths), CLFFT_SUCCESS, CLFFT_SUCCESS);
    DIFFERS(GetPlanInStride(plans[side], CLFFT_2D, found), CLFFT_INVALID_ARG_INDEX, CLFFT_SUCCESS);
    destroy_both();

    clfftPlanHandle copy;
    create_both(CLFFT_1D, lengths);
    ON_BOTH(SetPlanDim(plans[side], CLFFT_2D));
    DIFFERS(CopyPlan(&copy, device.context, plans[side]), CLFFT_INVALID_ARG_VALUE, CLFFT_SUCCESS);
    destroy_both();
    CHECK_FFT(apis[THEIRS].Teardown());
}

MAIN(CASE(random_sequences), CASE(refused_creations), CASE(deliberate_differences))
