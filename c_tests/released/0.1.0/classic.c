/* Every function of clFFT.h and clAmdFft.h. PREFIX is clfft or clAmdFft, and AMD is defined for the second.
 * With TABLE, calls go through the variables of clfftx_pfn.h. */
#include <clAmdFft.h>
#include <clfftx_pfn.h>
#include <glob.h>

#include "common.h"

#define JOIN(a, b, c) a##b##c
#define NAME(a, b, c) JOIN(a, b, c)
#ifdef TABLE
#define API(name) NAME(PREFIX, name, _pfn)
#define SET_CALLBACK API(SetPlanCallback)
#else
#define API(name) NAME(PREFIX, name, )
#define SET_CALLBACK clfftSetPlanCallback
#endif

static clfftPlanHandle new_plan(clfftDim dim, const size_t *lengths) {
    clfftPlanHandle plan = 0;
    OK(API(CreateDefaultPlan)(&plan, context, dim, lengths));
    return plan;
}

static void set_up(cl_ulong flags) {
    clfftSetupData *data = GUARDED(clfftSetupData, 1);
    cl_uint major, minor, patch;
    OK(API(InitSetupData)(data));
    OK(API(GetVersion)(&major, &minor, &patch));
    CHECK(data->major == major && data->minor == minor && data->patch == patch && data->debugFlags == 0);
#ifdef AMD
    CHECK(major == 1 && minor == 10 && patch == 321);
#else
    CHECK(major == 2 && minor == 12 && patch == 2);
#endif
    data->debugFlags = flags;
    OK(API(Setup)(data));
}

/* The setting starts as `first`, and takes every value from there to `last`. */
#define ROUND_TRIPS(setting, type, first, last)             \
    do {                                                    \
        type *got = GUARDED(type, 1);                       \
        OK(API(Get##setting)(plan, got));                   \
        CHECK(*got == first);                               \
        for (type value = first; value <= last; value++) {  \
            OK(API(Set##setting)(plan, value));             \
            OK(API(Get##setting)(plan, got));               \
            CHECK(*got == value);                           \
        }                                                   \
    } while (0)

static void settings(void) {
    size_t lengths[3] = {2, 3, 4}, other[3] = {5, 6, 7}, packed[3] = {1, 2, 6}, in, out;
    size_t(*got)[3] = guarded(sizeof *got);
    clfftPlanHandle plan = new_plan(CLFFT_3D, lengths), copy;
    clfftLayout layouts[2];
    cl_context owner;
    cl_float scale;
    clfftDim dim;
    cl_uint count;

    ROUND_TRIPS(PlanPrecision, clfftPrecision, CLFFT_SINGLE, CLFFT_DOUBLE_FAST);
    ROUND_TRIPS(PlanBatchSize, size_t, 1, 3);
    ROUND_TRIPS(ResultLocation, clfftResultLocation, CLFFT_INPLACE, CLFFT_OUTOFPLACE);
    ROUND_TRIPS(PlanTransposeResult, clfftResultTransposed, CLFFT_NOTRANSPOSE, CLFFT_TRANSPOSED);
    OK(API(GetPlanContext)(plan, &owner));
    CHECK(owner == context);
    OK(API(GetPlanScale)(plan, CLFFT_BACKWARD, &scale));
    CHECK(scale == 1.0f / 24);
    OK(API(GetPlanInStride)(plan, CLFFT_3D, *got));
    SAME(got, packed);
    OK(API(SetPlanOutStride)(plan, CLFFT_3D, other));
    OK(API(GetPlanOutStride)(plan, CLFFT_3D, *got));
    SAME(got, other);
    OK(API(SetPlanLength)(plan, CLFFT_3D, other));
    OK(API(SetPlanDistance)(plan, 300, 400));
    OK(API(SetLayout)(plan, CLFFT_HERMITIAN_PLANAR, CLFFT_REAL));

    OK(API(CopyPlan)(&copy, context, plan));
    OK(API(GetPlanLength)(copy, CLFFT_3D, *got));
    SAME(got, other);
    OK(API(GetPlanDistance)(copy, &in, &out));
    CHECK(in == 300 && out == 400);
    OK(API(GetLayout)(copy, &layouts[0], &layouts[1]));
    CHECK(layouts[0] == CLFFT_HERMITIAN_PLANAR && layouts[1] == CLFFT_REAL);
    OK(API(SetPlanDim)(copy, CLFFT_2D));
    OK(API(GetPlanDim)(copy, &dim, &count));
    CHECK(dim == CLFFT_2D && count == 2);

    CHECK(API(GetTmpBufSize)(plan, &in) == CLFFT_INVALID_OPERATION);
    CHECK(API(GetPlanBatchSize)(plan, NULL) == CLFFT_INVALID_HOST_PTR);
    CHECK(API(SetPlanPrecision)(plan, ENDPRECISION) == CLFFT_INVALID_ARG_VALUE);
    OK(API(DestroyPlan)(&plan));
    CHECK(plan == 0 && API(GetPlanBatchSize)(plan, &in) == CLFFT_INVALID_PLAN);
#ifdef TABLE
    cl_ulong *bytes = GUARDED(cl_ulong, 1);
    OK(API(LocalMemSize)(copy, bytes));
    CHECK(*bytes > 0 && *bytes <= 32768);
    CHECK(API(WritePlanToDisk)(copy, "plan") == CLFFT_NOTIMPLEMENTED);
    CHECK(API(ReadPlanFromDisk)(copy, "plan") == CLFFT_NOTIMPLEMENTED);
    CHECK(API(SetInternal)(copy, bytes) == CLFFT_NOTIMPLEMENTED);
#endif
    OK(API(DestroyPlan)(&copy));
}

static void CL_CALLBACK note(clfftPlanHandle plan, void *noted) { *(clfftPlanHandle *)noted = plan; }

static void default_plan_there_and_back(void) {
    size_t n = 3, scratch = 1;
    float complex data[3] = {sample(0), sample(1), sample(2)};
    cl_mem buffer = upload(data, sizeof data);
    clfftPlanHandle plan = new_plan(CLFFT_1D, &n), noted = 0;
    cl_event forward;
    OK(API(BakePlan)(plan, 1, &queue, note, &noted));
    OK(API(GetTmpBufSize)(plan, &scratch));
    CHECK(noted == plan && scratch == 0);
    OK(API(EnqueueTransform)(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, &forward, &buffer, NULL, NULL));
    download(buffer, data, sizeof data);
    for (size_t k = 0; k < n; k++)
        CLOSE(data[k], sample(0) + sample(1) * root(1, k, n) + sample(2) * root(2, k, n), 1e-5);
    OK(API(EnqueueTransform)(plan, CLFFT_BACKWARD, 1, &queue, 1, &forward, NULL, &buffer, NULL, NULL));
    download(buffer, data, sizeof data);
    for (size_t j = 0; j < n; j++) CLOSE(data[j], sample(j), 1e-5);
}

static void planar_doubles_transposed(void) {
    size_t lengths[2] = {2, 3}, strides[2] = {1, 4};
    double re[24], im[24];
    double complex result[12] = {0};
    for (size_t at = 0; at < 24; at++) re[at] = creal(sample(at)), im[at] = cimag(sample(at));
    cl_mem inputs[2] = {upload(re, sizeof re), upload(im, sizeof im)}, output = upload(result, sizeof result);
    clfftPlanHandle plan = new_plan(CLFFT_2D, lengths);
    OK(API(SetPlanPrecision)(plan, CLFFT_DOUBLE));
    OK(API(SetLayout)(plan, CLFFT_COMPLEX_PLANAR, CLFFT_COMPLEX_INTERLEAVED));
    OK(API(SetResultLocation)(plan, CLFFT_OUTOFPLACE));
    OK(API(SetPlanTransposeResult)(plan, CLFFT_TRANSPOSED));
    OK(API(SetPlanInStride)(plan, CLFFT_2D, strides));
    OK(API(SetPlanBatchSize)(plan, 2));
    OK(API(SetPlanDistance)(plan, 12, 6));
    OK(API(SetPlanScale)(plan, CLFFT_FORWARD, 0.5f));
    OK(API(EnqueueTransform)(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, inputs, &output, NULL));
    download(output, result, sizeof result);
    for (size_t at = 0; at < 12; at++) {
        double complex sum = 0;
        for (size_t x = 0; x < 2; x++)
            for (size_t y = 0; y < 3; y++)
                sum += sample(at / 6 * 12 + 4 * y + x) * root(x, at / 3, 2) * root(y, at, 3);
        CLOSE(result[at], 0.5 * sum, 1e-13);
    }
}

static void real_with_callbacks(void) {
    const char *pre = "float pre(__global void *in, uint at, __global void *user) {"
                      "    return ((__global float *)in)[at] * *(__global float *)user; }";
    const char *post = "void post(__global void *out, uint at, __global void *user, float2 value) {"
                       "    ((__global float2 *)out)[at] = -value; }";
    size_t n = 4;
    float data[6] = {1, 2, 4, 8}, gain = 3, wanted[6] = {-45, 0, 9, -18, 15, 0};
    cl_mem buffer = upload(data, sizeof data), user = upload(&gain, sizeof gain);
    clfftPlanHandle plan = new_plan(CLFFT_1D, &n);
    OK(API(SetLayout)(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    OK(SET_CALLBACK(plan, "pre", pre, 0, PRECALLBACK, &user, 1));
    OK(SET_CALLBACK(plan, "post", post, 0, POSTCALLBACK, NULL, 0));
    OK(API(EnqueueTransform)(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &buffer, NULL, NULL));
    download(buffer, data, sizeof data);
    for (size_t at = 0; at < 6; at++) CLOSE(data[at], wanted[at], 1e-4);
}

static void programs_are_dumped(void) {
    char folder[] = "dump-XXXXXX";
    glob_t files;
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    set_up(CLFFT_DUMP_PROGRAMS);
    default_plan_there_and_back();
    OK(glob("*.cl", 0, NULL, &files));
    set_up(0);
}

int main(void) {
    open_device();
    programs_are_dumped();
    settings();
    planar_doubles_transposed();
    real_with_callbacks();
    OK(API(Teardown)());
    puts("All is as released.");
    return 0;
}
