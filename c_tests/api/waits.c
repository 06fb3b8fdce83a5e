/* Waits between trailing passes that run out. It needs a CPU with the standard's atomics. */
#include <math.h>

#include "miscompile.h"

static const char TRAILING[] = "gpu,group=32,local=1024,cache=65536,assembly=0";

/* With a short bound, to spare the time. */
static char *signals_are_lost(const char *source) {
    if (!strstr(source, "take_ticket(")) return NULL;
    char *mute = replaced(source, "        increment(counter); \\", "        \\");
    char *text = replaced(mute, "polls < MOST_POLLS", "polls < 1000");
    free(mute);
    return text;
}

static Shape images(void) {
    Shape shape = shape_between(CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_INTERLEAVED, 16, 16, 0);
    shape.batch = 70;
    return shape;
}

static void lost_signal_is_found_by_verification(void) {
    start_miscompiling(TRAILING, signals_are_lost);
    setenv("CLFFTX_VERIFY", "1", 1);
    clfftPlanHandle plan = make_plan(device.context, images());
    CHECK_FFT(bake(plan));
    CHECK(plan_says(plan, "verified: yes") && file_has("log", "ran out") && !plan_says(plan, "in the same launch"));
    check_plan(plan, images());
}

static void lost_signal_gives_nan_then_a_status_then_right_results(void) {
    start_miscompiling(TRAILING, signals_are_lost);
    clfftPlanHandle plan = make_plan(device.context, images());
    Job job = job_new(&device, images(), 1);
    static float values[2 * 16 * 16 * 70];
    CHECK_FFT(enqueue_job(plan, &job, device.queue, NULL, NULL));
    CHECK_CL(clEnqueueReadBuffer(device.queue, job.out[0], CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (size_t at = 0; at < COUNT(values); at++) CHECK(isnan(values[at]));
    CHECK_REFUSED(enqueue_job(plan, &job, device.queue, NULL, NULL), CLFFTX_WRONG_RESULT, "waited in vain");
    CHECK_FFT(clfftTeardown());
    run_job(plan, &job, device.queue);
    job_free(&job);
}

MAIN(CASE(lost_signal_is_found_by_verification), CASE(lost_signal_gives_nan_then_a_status_then_right_results))
