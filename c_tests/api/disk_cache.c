/* CLFFT_CACHE_PATH: a new process takes its kernels from disk, and a bad cache only costs a rebuild. */
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"
#include "spy.h"

typedef enum { COMPILES, LOADS, EITHER } Outcome;

/* What the next process does. */
static struct {
    Outcome outcome;
    clfftResultLocation location;
    const char *driver_version, *device_name;
} next = {.location = CLFFT_INPLACE};

static void transform_once(void) {
    avoid_retries();
    start_spy();
    spy->driver_version = next.driver_version;
    spy->device_name = next.device_name;
    open_device();
    Shape shape = complex_shape(16, 0, 0);
    shape.location = next.location;
    if (shape.location == CLFFT_OUTOFPLACE) shape.out.layout = CLFFT_COMPLEX_PLANAR;
    check_shape(shape);
    if (next.outcome != EITHER) CHECK_EQ(spy->compiles == 0, next.outcome == LOADS);
}

#define NEW_PROCESS(expected)                                     \
    do {                                                          \
        next.outcome = expected;                                  \
        CHECK(process_succeeded(start_process(transform_once)));  \
    } while (0)

static char entries[8][1024];
static size_t entry_count;

static int note_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts;
    if (type != FTW_F) return 0;
    CHECK(place->level > 1 && entry_count < COUNT(entries)); /* in a folder of the library's own */
    snprintf(entries[entry_count++], sizeof entries[0], "%s", path);
    return 0;
}

static size_t list_entries(void) {
    entry_count = 0;
    CHECK_EQ(nftw("cache", note_entry, 8, FTW_PHYS), 0);
    return entry_count;
}

static void fill_cache(void) {
    setenv("CLFFT_CACHE_PATH", "cache", 1);
    NEW_PROCESS(COMPILES);
    CHECK_EQ(list_entries(), 1);
}

static void second_process_compiles_nothing(void) {
    fill_cache();
    NEW_PROCESS(LOADS);
    unsetenv("CLFFT_CACHE_PATH");
    NEW_PROCESS(COMPILES);
}

static void key_covers_source_device_and_driver(void) {
    fill_cache();
    next.driver_version = "another driver";
    NEW_PROCESS(COMPILES);
    next.device_name = "../another device";
    NEW_PROCESS(COMPILES);
    next.location = CLFFT_OUTOFPLACE;
    NEW_PROCESS(COMPILES);
    NEW_PROCESS(LOADS);
    CHECK_EQ(list_entries(), 4);
}

static void damaged_entries_are_rebuilt(void) {
    struct stat facts;
    fill_cache();
    CHECK_EQ(stat(entries[0], &facts), 0);
    off_t cuts[] = {0, 9, facts.st_size - 1};
    for (size_t c = 0; c < COUNT(cuts); c++) {
        CHECK_EQ(truncate(entries[0], cuts[c]), 0);
        NEW_PROCESS(COMPILES);
    }
    FILE *entry = fopen(entries[0], "r+b");
    CHECK(entry && fseek(entry, -100, SEEK_END) == 0);
    int byte = fgetc(entry);
    CHECK(fseek(entry, -100, SEEK_END) == 0 && fputc(byte ^ 1, entry) != EOF && fclose(entry) == 0);
    NEW_PROCESS(COMPILES);
    NEW_PROCESS(LOADS);
}

static void intact_entry_of_another_kernel_is_not_used(void) {
    fill_cache();
    CHECK_EQ(rename(entries[0], "foreign"), 0);
    next.location = CLFFT_OUTOFPLACE;
    NEW_PROCESS(COMPILES);
    CHECK_EQ(list_entries(), 1);
    CHECK_EQ(rename("foreign", entries[0]), 0);
    NEW_PROCESS(COMPILES);
}

/* Obstacles that stop root too. */
static void unwritable_cache_costs_a_rebuild(void) {
    fill_cache();
    CHECK(remove(entries[0]) == 0 && mkdir(entries[0], 0755) == 0);
    NEW_PROCESS(COMPILES);
    CHECK_EQ(list_entries(), 0);
    setenv("CLFFT_CACHE_PATH", "/dev/null/cache", 1);
    NEW_PROCESS(COMPILES);
}

static void processes_share_a_cache(void) {
    int processes[6];
    setenv("CLFFT_CACHE_PATH", "cache", 1);
    next.outcome = EITHER;
    for (size_t p = 0; p < COUNT(processes); p++) processes[p] = start_process(transform_once);
    for (size_t p = 0; p < COUNT(processes); p++) CHECK(process_succeeded(processes[p]));
    CHECK_EQ(list_entries(), 1);
    NEW_PROCESS(LOADS);
}

MAIN(CASE(second_process_compiles_nothing), CASE(key_covers_source_device_and_driver),
     CASE(damaged_entries_are_rebuilt), CASE(intact_entry_of_another_kernel_is_not_used),
     CASE(unwritable_cache_costs_a_rebuild), CASE(processes_share_a_cache))
