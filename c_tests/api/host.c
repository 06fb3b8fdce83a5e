/* What the library leaves in its host's surroundings, and what it takes from them. */
#include <glob.h>
#include <locale.h>
#include <unistd.h>

#include "fixture.h"

static char *read_file(const char *path) {
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

/* Returns how many files match, and the first one's text. */
static size_t find_files(const char *pattern, const char **text) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found)) return 0;
    size_t count = found.gl_pathc;
    if (text) *text = read_file(found.gl_pathv[0]);
    globfree(&found);
    return count;
}

/* Ends with a live plan and no teardown, about which clFFT prints a warning. */
static void succeed_and_fail_into_a_file(void) {
    open_device();
    CHECK(freopen("output", "a", stdout) && dup2(fileno(stdout), STDERR_FILENO) >= 0);
    Shape shape = complex_shape(16, 0, 0);
    check_plan(make_plan(device.context, shape), shape);
    CHECK_STATUS(clfftSetPlanBatchSize(4242, 1), CLFFT_INVALID_PLAN);
}

static void silent_and_leaves_no_files(void) {
    unsetenv("CLFFTX_LOG");
    int succeeded = process_succeeded(start_process(succeed_and_fail_into_a_file));
    if (*read_file("output")) FAIL("printed: %s", read_file("output"));
    CHECK(succeeded);
    CHECK_EQ(find_files("*", NULL), 1);
}

static void logs_when_asked(void) {
    setenv("CLFFTX_LOG", "1", 1);
    CHECK(process_succeeded(start_process(succeed_and_fail_into_a_file)));
    CHECK(strstr(read_file("output"), "4242"));
}

static void log_file_takes_the_log_and_names_each_plan(void) {
    unsetenv("CLFFTX_LOG");
    setenv("CLFFTX_LOG_FILE", "log", 1);
    CHECK(process_succeeded(start_process(succeed_and_fail_into_a_file)));
    CHECK(process_succeeded(start_process(succeed_and_fail_into_a_file)));
    CHECK(!*read_file("output"));
    open_device();
    const char *log = read_file("log"), *first = strstr(log, "4242");
    CHECK(first && strstr(first + 1, "4242"));
    const char *words[] = {"[16 ", "interleaved", "f32", "batch 1", strstr(device.name, ": ") + 2};
    for (size_t w = 0; w < COUNT(words); w++)
        if (!strstr(log, words[w])) FAIL("no \"%s\" in: %s", words[w], log);
}

static int warns_of_spectra(size_t bins_in_a_row) {
    Shape shape = shape_between(CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED, 16, 16, 0);
    clfftPlanHandle plan = make_plan(device.context, shape);
    cl_mem spectra = make_buffer(&device, bins_in_a_row * 16 * sizeof(cl_float2), NULL);
    CHECK_FFT(clfftxSetPlanConvolution(plan, &(clfftxConvolution){.size = sizeof(clfftxConvolution), .spectra = spectra}));
    CHECK_CL(clReleaseMemObject(spectra));
    CHECK_FFT(clfftSetPlanOutStride(plan, CLFFT_2D, shape.in.strides));
    CHECK_FFT(bake(plan));
    return strstr(read_file("log"), "full-width") != NULL;
}

static void full_width_spectra_get_a_warning(void) {
    setenv("CLFFTX_LOG_FILE", "log", 1);
    open_device();
    CHECK(!warns_of_spectra(9));
    CHECK(warns_of_spectra(16));
}

static void start_dumping(void) {
    clfftSetupData setup = {.debugFlags = CLFFT_DUMP_PROGRAMS};
    avoid_retries();
    open_device();
    CHECK_FFT(clfftSetup(&setup));
}

static void dumped_programs_compile(void) {
    const char *text = NULL;
    start_dumping();
    check_shape(complex_shape(16, 0, 0));
    CHECK_EQ(find_files("clfft.kernel.*.cl", &text), 1);
    CHECK(strstr(text, "kernel"));
    cl_program program = clCreateProgramWithSource(device.context, 1, &text, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 1, &device.id, "", NULL, NULL));
    CHECK_CL(clReleaseProgram(program));
}

static void failed_dump_is_no_error(void) {
    start_dumping();
    CHECK_EQ(chdir("/proc"), 0);
    check_shape(complex_shape(16, 0, 0));
}

static void no_memory_request_is_a_hint(void) {
    setenv("CLFFT_REQUEST_LIB_NOMEMALLOC", "1", 1);
    open_device();
    CHECK_FFT(clfftSetup(NULL));
    check_shape(shape_needing_scratch());
}

static void transform_and_describe(Shape shape, char *text, size_t capacity) {
    size_t needed;
    clfftPlanHandle plan = make_plan(device.context, shape);
    check_plan(plan, shape);
    CHECK_FFT(clfftxDescribePlan(plan, CLFFTX_KERNELS, capacity, text, &needed));
    CHECK(needed > 100 && needed <= capacity);
    CHECK_FFT(clfftDestroyPlan(&plan));
    CHECK_FFT(clfftTeardown());
}

/* The Makefile compiles the locale and sets LOCPATH. */
static void locale_with_decimal_commas(void) {
    static char german[1 << 20], plain[1 << 20];
    Shape shape = complex_shape(60, 48, 0);
    shape.scale = 1234.5;
    open_device();
    CHECK(setlocale(LC_ALL, "de_DE"));
    CHECK(*localeconv()->decimal_point == ',' && *localeconv()->thousands_sep == '.');
    transform_and_describe(shape, german, sizeof german);
    CHECK(setlocale(LC_ALL, "C"));
    transform_and_describe(shape, plain, sizeof plain);
    CHECK(strcmp(german, plain) == 0);
}

MAIN(CASE(silent_and_leaves_no_files), CASE(logs_when_asked),
     CASE(log_file_takes_the_log_and_names_each_plan), CASE(full_width_spectra_get_a_warning), CASE(dumped_programs_compile),
     CASE(failed_dump_is_no_error), CASE(no_memory_request_is_a_hint), CASE(locale_with_decimal_commas))
