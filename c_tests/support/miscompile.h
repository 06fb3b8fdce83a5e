/* Makes the spy a driver that miscompiles chosen kernels, and reads what the library says of its plans. */
#ifndef MISCOMPILE_H
#define MISCOMPILE_H

#include "fixture.h"
#include "spy.h"

/* The source with each `from` replaced. */
static inline char *replaced(const char *source, const char *from, const char *to) {
    char *text = calloc(strlen(source) * (1 + strlen(to) / strlen(from)) + 1, 1);
    CHECK(text && strstr(source, from));
    for (const char *found; (found = strstr(source, from)); source = found + strlen(from))
        strcat(strncat(text, source, (size_t)(found - source)), to);
    return strcat(text, source);
}

/* Makes a kernel's scale a ten-thousandth too large, if it has one. */
static inline char *with_wrong_scale(const char *source) {
    const char *scale = "const real scale = ";
    return strstr(source, scale) ? replaced(source, scale, "const real scale = 1.0001f * ") : NULL;
}

static inline void start_miscompiling(const char *profile, char *(*miscompile)(const char *source)) {
    setenv("CLFFTX_DEVICE_PROFILE", profile, 1);
    setenv("CLFFTX_LOG_FILE", "log", 1);
    start_spy();
    spy->miscompile = miscompile;
    open_device();
}

static inline int file_has(const char *path, const char *words) {
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) return 0;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return strstr(text, words) != NULL;
}

static inline int plan_says(clfftPlanHandle plan, const char *words) {
    char text[4096];
    CHECK_FFT(clfftxDescribePlan(plan, CLFFTX_PASSES, sizeof text, text, NULL));
    return strstr(text, words) != NULL;
}

#endif
