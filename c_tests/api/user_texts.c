/* A user's OpenCL C behaves as it did in clFFT's separate kernels, though we paste it into one. */
#include "fixture.h"

#define PRE(name, factor) \
    "float2 " name "(__global void *in, uint at, __global void *user) { return " factor " * ((__global float2 *)in)[at]; }\n"
#define POST(name, factor) \
    "void " name "(__global void *out, uint at, __global void *user, float2 v) { ((__global float2 *)out)[at] = " factor " * v; }\n"
#define FUNCTION(name, factor) "float2 " name "(float2 v, const long *bin, long transform) { return " factor " * v; }\n"

typedef struct Text {
    const char *name, *source;
} Text;

static clfftPlanHandle plan_with(Shape shape, Text pre, Text post) {
    clfftPlanHandle plan = make_plan(device.context, shape);
    if (pre.name) CHECK_FFT(clfftSetPlanCallback(plan, pre.name, pre.source, 0, PRECALLBACK, NULL, 0));
    if (post.name) CHECK_FFT(clfftSetPlanCallback(plan, post.name, post.source, 0, POSTCALLBACK, NULL, 0));
    return plan;
}

static void check_gain(double gain, Text pre, Text post) {
    Shape shape = complex_shape(16, 16, 0);
    clfftPlanHandle plan = plan_with(shape, pre, post);
    shape.scale = gain;
    check_plan(plan, shape);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

#define CHECK_SIX(pre_head, pre_factor, post_head, post_factor) \
    check_gain(6, (Text){"pre", pre_head PRE("pre", pre_factor)}, (Text){"post", post_head POST("post", post_factor)})

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* `format` holds the folder of the running case as its one %s. */
static Text in_this_folder(const char *name, const char *format) {
    char *folder = realpath(".", NULL), *source;
    CHECK(folder && asprintf(&source, format, folder) > 0);
    free(folder);
    static char *kept[8];
    static size_t count;
    return (Text){name, kept[count++] = source};
}

static void macros_end_with_their_text(void) {
    open_device();
    CHECK_SIX("#define K 2.0f\n", "K", "#ifndef K\n#define K 3.0f\n#endif\n", "K");
    CHECK_SIX("#undef M_PI_F\n#define M_PI_F 2.0f\n", "M_PI_F", "", "floor(M_PI_F)");
}

static void every_kind_of_name_may_be_declared_twice(void) {
    open_device();
    CHECK_SIX("typedef struct { float g; } P;\n", "((P){2}).g", "typedef struct { float g; } P;\n", "((P){3}).g");
    CHECK_SIX("struct S { float a; };\nenum E { K = 2 };\n", "((struct S){K}).a",
              "struct S { int b; };\nenum E { K = 3 };\n", "(float)((struct S){K}).b");
    CHECK_SIX("__constant float k[] = {1, 2};\nfloat gain(void) { return k[1]; }\n", "gain()",
              "__constant int k = 3;\nfloat gain(int by) { return k * by; }\n", "gain(1)");
    check_gain(6, (Text){"f", PRE("f", "2")}, (Text){"f", POST("f", "3")});
}

static void names_that_a_macro_or_a_file_declares(void) {
    open_device();
    CHECK_SIX("#define GAIN(k) float gain(void) { return k; }\nGAIN(2)\n", "gain()",
              "#define GAIN(k) float gain(void) { return k; }\nGAIN(3)\n", "gain()");
    write_file("two.h", "#define K 2\nfloat gain(void) { return K; }\n");
    write_file("three.h", "#ifndef K\n#define K 3\n#endif\nfloat gain(void) { return K; }\n");
    check_gain(6, in_this_folder("pre", "#include \"%s/two.h\"\n" PRE("pre", "gain()")),
               in_this_folder("post", "#include \"%s/three.h\"\n" POST("post", "gain()")));
}

static void shared_name_that_is_also_a_swizzle_or_guarded(void) {
    open_device();
    CHECK_SIX("__constant float lo = 2;\n", "((float2)(lo, 0)).lo", "__constant float lo = 3;\n", "lo");
    CHECK_SIX("#ifndef GAIN\n__constant float GAIN = 2;\n#endif\n", "GAIN",
              "#ifndef GAIN\n__constant float GAIN = 3;\n#endif\n", "GAIN");
#define NESTED "#define INNER(k) float gain(void) { return k; }\n#define OUTER(k) INNER(k)\n"
    CHECK_SIX(NESTED "OUTER(2)\n", "gain()", "float gain(void) { return 3; }\n", "gain()");
}

static void pragma_ends_with_its_text(void) {
    open_device();
    CHECK_SIX("#pragma pack(1)\n", "2", "struct S { char c; short s; };\n", "(float)(sizeof(struct S) - 1)");
}

static void types_that_clfft_defined(void) {
    open_device();
    CHECK_SIX("", "(fptype)2", "", "(fvect2)(3)");
}

static void our_names_are_free(void) {
    open_device();
    CHECK_SIX("float clfftx_load(void) { return 2; }\n", "clfftx_load()",
              "#define clfftx_store 3\n#define get_local_id(axis) 0\n", "clfftx_store");
}

static void one_text_for_both(void) {
    open_device();
    const char *text = "typedef float T;\n#define K 2\n" PRE("pre", "(T)K") POST("post", "(T)(K + 1)");
    check_gain(6, (Text){"pre", text}, (Text){"post", text});
}

/* clFFT ran a short transform as one kernel, with the pre-callback's text first. */
static void later_text_relies_on_the_earlier(void) {
    open_device();
    Shape shape = complex_shape(16, 0, 0);
    clfftPlanHandle plan = plan_with(shape, (Text){"pre", "#define K 2\n" PRE("pre", "K")}, (Text){"post", POST("post", "(K + 1)")});
    shape.scale = 6;
    check_plan(plan, shape);
    shape.scale = 0;
    plan = plan_with(shape, (Text){"pre", "#define K 2\n" PRE("pre", "K")},
                     (Text){"post", "#ifndef K\n#define K 3\n#endif\n" POST("post", "K")});
    shape.scale = 4;
    check_plan(plan, shape);
}

static void barrier_in_the_other_texts_function(void) {
    setenv("CLFFTX_DEVICE_PROFILE", "gpu", 1);
    open_device();
    Shape shape = complex_shape(360, 0, 0);
    shape.batch = 8;
    const char *pre = "float gain(void) { barrier(CLK_LOCAL_MEM_FENCE); return 2; }\n" PRE("pre", "gain()");
    clfftPlanHandle plan = plan_with(shape, (Text){"pre", pre}, (Text){"post", POST("post", "gain()")});
    shape.scale = 4;
    check_plan(plan, shape);
}

static void spectrum_function_has_its_own_scope(void) {
    open_device();
#define HEAD(k) "#ifndef K\n#define K " k "\n#endif\ntypedef struct { float g; } P;\n"
    Shape shape = complex_shape(1, 0, 0); /* whose DFT changes nothing */
    clfftPlanHandle plan = plan_with(shape, (Text){"f", HEAD("2") PRE("f", "((P){K}).g")}, (Text){"f", HEAD("3") POST("f", "((P){K}).g")});
    clfftxSpectrumFunction function = {sizeof function, "f", HEAD("5") FUNCTION("f", "((P){K}).g"), 0, {0}};
    CHECK_FFT(clfftxSetPlanSpectrumFunction(plan, &function));
    shape.scale = 30;
    check_plan(plan, shape);
}

static const char *const INCLUDING[] = {"#include \"%s/k.h\"\n" PRE("pre", "K"), " #  include \"%s/k.h\"\n" PRE("pre", "K"),
                                        "#/* */inc\\\nlude \"%s/k.h\"\n" PRE("pre", "K")};
static int constant;

static void set_constant(int value) {
    char text[32];
    snprintf(text, sizeof text, "#define K %d\n", constant = value);
    write_file("k.h", text);
}

static void check_constant(void) {
    for (size_t i = 0; i < COUNT(INCLUDING); i++) check_gain(constant, in_this_folder("pre", INCLUDING[i]), (Text){0});
}

static void changed_header_in_one_process(void) {
    open_device();
    for (int value = 2; value <= 3; value++) set_constant(value), check_constant();
}

static void check_constant_afresh(void) { open_device(), check_constant(); }

static void changed_header_with_a_disk_cache(void) {
    setenv("CLFFT_CACHE_PATH", "cache", 1);
    for (int value = 2; value <= 3; value++) {
        set_constant(value);
        CHECK(process_succeeded(start_process(check_constant_afresh)));
    }
}

static void describe_passes(const char *source, char *text, size_t capacity) {
    Shape shape = complex_shape(100, 0, 0);
    shape.batch = 37;
    clfftPlanHandle plan = plan_with(shape, (Text){"pre", source}, (Text){0});
    CHECK_FFT(bake(plan));
    CHECK_FFT(clfftxDescribePlan(plan, CLFFTX_PASSES, capacity, text, NULL));
}

static void barrier_that_is_only_a_word_changes_no_plan(void) {
    char plain[4096], worded[4096], called[4096];
    setenv("CLFFTX_DEVICE_PROFILE", "gpu", 1);
    open_device();
    describe_passes(PRE("pre", "2"), plain, sizeof plain);
    describe_passes("// no barrier\n/* barrier(0); */\n__constant int barrier_height = 2;\n" PRE("pre", "barrier_height"), worded, sizeof worded);
    describe_passes(PRE("pre", "(barrier(CLK_LOCAL_MEM_FENCE), 2)"), called, sizeof called);
    CHECK(strcmp(plain, worded) == 0 && strcmp(plain, called) != 0);
}

MAIN(CASE(macros_end_with_their_text), CASE(every_kind_of_name_may_be_declared_twice),
     CASE(names_that_a_macro_or_a_file_declares), CASE(our_names_are_free), CASE(one_text_for_both),
     CASE(later_text_relies_on_the_earlier), CASE(spectrum_function_has_its_own_scope),
     CASE(changed_header_in_one_process), CASE(changed_header_with_a_disk_cache),
     CASE(shared_name_that_is_also_a_swizzle_or_guarded), CASE(pragma_ends_with_its_text),
     CASE(types_that_clfft_defined), CASE(barrier_in_the_other_texts_function),
     CASE(barrier_that_is_only_a_word_changes_no_plan))
