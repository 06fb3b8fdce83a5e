/* Tuning through clfftx.h. The spy decides which plans are fast, so that no case depends on real times. */
#include <unistd.h>

#include "miscompile.h"

static const char PROFILE[] = "gpu,group=32,local=1024,assembly=0";
static const char FILE_NAME[] = "folder/tuning.jsonl";

static struct {
    size_t steps, results, last_step;
    clfftxProgress result;
} seen = {.last_step = SIZE_MAX};

static int CL_CALLBACK observe(const clfftxProgress *progress, void *data) {
    static double fraction;
    CHECK(data == &seen && progress->size == sizeof *progress && *progress->subject);
    CHECK(progress->fraction <= 1 && (seen.steps == 0 || progress->fraction >= fraction));
    fraction = progress->fraction;
    if (progress->outcome) seen.results++, seen.result = *progress;
    return ++seen.steps > seen.last_step;
}

static clfftxTuning tuning = {sizeof tuning, 0, observe, &seen};

static void start(const char *profile, char *(*miscompile)(const char *)) {
    setenv("CLFFTX_TUNING_FILE", FILE_NAME, 1);
    start_miscompiling(profile, miscompile);
}

static Shape batch_of(size_t x, size_t y, size_t batch) {
    Shape shape = shape_between(CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_INTERLEAVED, x, y, 0);
    shape.batch = batch;
    return shape;
}

static clfftPlanHandle baked(Shape shape) {
    clfftPlanHandle plan = make_plan(device.context, shape);
    CHECK_FFT(bake(plan));
    return plan;
}

static cl_int launches_are_slow(const char *call) {
    if (strcmp(call, "clEnqueueNDRangeKernel") == 0) usleep(30000);
    return CL_SUCCESS;
}

static atomic_int has_built_trailing;

static char *note_trailing(const char *source) {
    if (strstr(source, "take_ticket(")) has_built_trailing = 1;
    return NULL;
}

static char *trailing_is_wrong(const char *source) {
    note_trailing(source);
    return strstr(source, "take_ticket(") ? with_wrong_scale(source) : NULL;
}

static int CL_CALLBACK stop_after_trailing(const clfftxProgress *progress, void *data) {
    return observe(progress, data) || has_built_trailing;
}

/* Two passes, which take two launches unless tuning lets them trail each other. */
static clfftPlanHandle tune_images(char *(*miscompile)(const char *)) {
    start(PROFILE, miscompile);
    clfftPlanHandle plan = baked(batch_of(16, 16, 20));
    CHECK(plan_says(plan, "launches: 2\n") && plan_says(plan, "origin: the planner's estimate\n"));
    spy->before = launches_are_slow;
    tuning.observer = stop_after_trailing;
    CHECK_FFT(clfftxTunePlans(1, &plan, device.queue, &tuning));
    spy->before = NULL;
    CHECK(seen.results == 1 && seen.result.triedCount > 1 && seen.result.secondsAfter <= seen.result.secondsBefore);
    CHECK(plan_says(plan, "origin: tuned for this plan at batch 20 (line 1 of folder/tuning.jsonl)"));
    check_plan(plan, batch_of(16, 16, 20));
    return plan;
}

static void tune_for_trailing(void) { CHECK(plan_says(tune_images(note_trailing), "launches: 1\n")); }

static void use_the_result(void) {
    start(PROFILE, NULL);
    clfftPlanHandle plan = baked(batch_of(16, 16, 21));
    CHECK(plan_says(plan, "launches: 1\n"));
    check_plan(plan, batch_of(16, 16, 21));
    setenv("CLFFTX_TUNING_FILE", "off", 1);
    CHECK(plan_says(baked(batch_of(16, 16, 21)), "launches: 2\n"));
}

static void use_another_driver(void) {
    start(PROFILE, NULL);
    spy->driver_version = "newer";
    clfftPlanHandle plan = baked(batch_of(16, 16, 20));
    CHECK(plan_says(plan, "launches: 2\n") && plan_says(plan, "skipped 1 of the lines"));
    CHECK(file_has("log", "skipping line 1 of folder/tuning.jsonl: it is outdated"));
}

static void verify_a_result_that_has_gone_wrong(void) {
    setenv("CLFFTX_VERIFY", "1", 1);
    start(PROFILE, trailing_is_wrong);
    check_plan(baked(batch_of(16, 16, 20)), batch_of(16, 16, 20));
    CHECK(file_has("log", "skipping line 1 of folder/tuning.jsonl: its plan is wrong"));
}

static void later_processes_trail_once_tuning_has_found_it_right_and_faster(void) {
    void (*const steps[])(void) = {tune_for_trailing, use_the_result, use_another_driver,
                                   verify_a_result_that_has_gone_wrong};
    for (size_t step = 0; step < COUNT(steps); step++) CHECK(process_succeeded(start_process(steps[step])));
}

static void faster_plan_that_is_wrong_is_never_stored(void) {
    CHECK(plan_says(tune_images(trailing_is_wrong), "launches: 2\n"));
    CHECK(seen.result.wrongCount > 0);
}

static void recorded_plans_are_tuned_with_stand_ins_for_callbacks(void) {
    setenv("CLFFTX_RECORD_FILE", "plans", 1);
    start(PROFILE, NULL);
    const char *text = "float2 load(__global void *in, uint at, __global void *user) { return *(__global float2 *)user; }";
    clfftPlanHandle plan = make_plan(device.context, batch_of(4, 0, 50));
    CHECK_FFT(clfftSetPlanCallback(plan, "load", text, 0, PRECALLBACK, NULL, 0));
    CHECK_FFT(bake(plan));
    CHECK(file_has("plans", "c2c f32 4 in.callback=0 batch=50\n"));
    FILE *file = fopen("plans", "a");
    fputs("c2c f32 8 sideways\r\nc2c f32 8\r\n", file);
    fclose(file);

    seen.last_step = 1;
    CHECK_REFUSED(clfftxTuneRecorded("plans", device.queue, &tuning), CLFFT_INVALID_ARG_VALUE, "line 2 of plans");
    CHECK(seen.results == 3 && seen.result.triedCount == 0 && !file_has(FILE_NAME, "c2c f32 8"));
    CHECK_FFT(clfftTeardown());
    CHECK(plan_says(plan, "origin: tuned for this plan"));
    CHECK_FFT(clfftDestroyPlan(&plan));
    check_nothing_held();
}

static char *first_scale_is_wrong(const char *source) {
    static atomic_int count;
    return strstr(source, "const real scale") && count++ == 0 ? with_wrong_scale(source) : NULL;
}

static void device_result_serves_sizes_that_were_never_timed(void) {
    start("buffer=1048576,assembly=0", first_scale_is_wrong);
    seen.last_step = 1;
    CHECK_FFT(clfftxTuneDevice(device.queue, &tuning));
    CHECK(seen.results == 1 && seen.result.secondsAfter > 0 && seen.result.wrongCount == 1);
    CHECK(plan_says(baked(batch_of(4, 0, 50)), "origin: the planner's estimate, tuned for this device (line 1"));
}

static void bad_calls_are_refused_before_any_work(void) {
    start(PROFILE, NULL);
    clfftPlanHandle plan = make_plan(device.context, batch_of(4, 0, 50)), unknown = plan + 1;
    CHECK_REFUSED(clfftxTunePlans(1, NULL, device.queue, NULL), CLFFT_INVALID_HOST_PTR, "plans is NULL");
    CHECK_REFUSED(clfftxTunePlans(1, &unknown, device.queue, NULL), CLFFT_INVALID_PLAN, "no plan");
    CHECK_REFUSED(clfftxTuneDevice(NULL, NULL), CLFFT_INVALID_COMMAND_QUEUE, "NULL");
    CHECK_REFUSED(clfftxTuneRecorded(NULL, device.queue, NULL), CLFFT_INVALID_ARG_VALUE, "NULL");
    CHECK_REFUSED(clfftxTuneRecorded("missing", device.queue, NULL), CLFFT_FILE_NOT_FOUND, "cannot read missing");
    CHECK_REFUSED(clfftxTuneDevice(device.queue, &(clfftxTuning){0}), CLFFT_INVALID_ARG_VALUE, "size field");
    tuning.timeLimit = -1;
    CHECK_REFUSED(clfftxTuneDevice(device.queue, &tuning), CLFFT_INVALID_ARG_VALUE, "time limit");
    tuning.timeLimit = 1e-9;
    CHECK_FFT(clfftxTunePlans(1, &plan, device.queue, &tuning));
    CHECK(seen.results == 1 && seen.result.secondsAfter == 0);
    setenv("CLFFTX_TUNING_FILE", "log/below", 1);
    CHECK_REFUSED(clfftxTuneDevice(device.queue, NULL), CLFFT_FILE_CREATE_FAILURE, "cannot write log/below");
    setenv("CLFFTX_TUNING_FILE", "off", 1);
    CHECK_REFUSED(clfftxTuneDevice(device.queue, NULL), CLFFT_INVALID_OPERATION, "no tuning file");
    CHECK_EQ(spy->compiles, 0);
}

MAIN(CASE(later_processes_trail_once_tuning_has_found_it_right_and_faster),
     CASE(faster_plan_that_is_wrong_is_never_stored), CASE(recorded_plans_are_tuned_with_stand_ins_for_callbacks),
     CASE(device_result_serves_sizes_that_were_never_timed), CASE(bad_calls_are_refused_before_any_work))
