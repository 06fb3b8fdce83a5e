/* Tuning a whole device. The spy makes the first description's kernels slow, so its first challenger is faster. */
#include <math.h>

#include "miscompile.h"

/* Of the fraction that is done: more than time alone adds. */
#define STEP 1e-6

static struct {
    int is_wrong;
    double fraction_at_start;
    clfftxProgress result;
} challenger;

static char *miscompile(const char *source) {
    const char *scale = "const real scale = ";
    if (challenger.fraction_at_start > 0) return challenger.is_wrong ? with_wrong_scale(source) : NULL;
    if (!strstr(source, scale)) return NULL;
    return replaced(source, scale, "for (volatile int turn = 0; turn < 2000; turn++) continue; const real scale = ");
}

/* The fraction stays 0 while the probes are set up, and then grows with each challenger. */
static int CL_CALLBACK stop_at_the_second_challenger(const clfftxProgress *progress, void *data) {
    (void)data;
    if (progress->outcome) challenger.result = *progress;
    if (challenger.fraction_at_start == 0 && progress->fraction > STEP) challenger.fraction_at_start = progress->fraction;
    return progress->fraction > challenger.fraction_at_start + STEP;
}

static void tune(void) {
    setenv("CLFFTX_TUNING_FILE", "tuning.jsonl", 1);
    start_miscompiling("gpu,group=64,buffer=8388608,assembly=0,fp64=0", miscompile);
    clfftxTuning tuning = {sizeof tuning, INFINITY, stop_at_the_second_challenger, NULL};
    CHECK_FFT(clfftxTuneDevice(device.queue, &tuning));
}

static void faster_description_is_stored(void) {
    tune();
    CHECK(challenger.result.wrongCount == 0 && challenger.result.secondsAfter < challenger.result.secondsBefore);
    CHECK(file_has("tuning.jsonl", "like=hopper"));
}

static void faster_description_that_is_wrong_is_not(void) {
    challenger.is_wrong = 1;
    tune();
    CHECK(challenger.result.wrongCount > 0);
    CHECK(file_has("tuning.jsonl", "\"any\"") && !file_has("tuning.jsonl", "like="));
}

MAIN(CASE(faster_description_is_stored), CASE(faster_description_that_is_wrong_is_not))
