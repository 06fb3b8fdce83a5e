#include "cases.h"

#include <pthread.h>
#include <string.h>

#define LIBRARY_MESSAGE ""
#include "check.h"

enum { MAX_THREADS = 16 };

static int passes(const Case *test) {
    int passed = succeeds_in_new_folder(test->run);
    printf("%-6s %s\n", passed ? "ok" : "FAILED", test->name);
    fflush(stdout);
    return passed;
}

int run_cases(int argc, char **argv, const Case *cases, size_t count) {
    int passed = 0, failed = 0;
    unsetenv("CLFFT_CACHE_PATH");
    setenv("CLFFTX_TUNING_FILE", "off", 1);
    for (size_t c = 0; c < count; c++) {
        int wanted = argc == 1;
        for (int a = 1; a < argc; a++) wanted |= strcmp(argv[a], cases[c].name) == 0;
        if (wanted) ++*(passes(&cases[c]) ? &passed : &failed);
    }
    if (argc > 1 && passed + failed != argc - 1) FAIL("an argument names no case");
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}

static pthread_barrier_t start_line;
static void (*thread_work)(size_t);

static void *start_thread(void *index) {
    pthread_barrier_wait(&start_line);
    thread_work((size_t)index);
    return NULL;
}

void run_threads(size_t count, void (*run)(size_t index)) {
    pthread_t threads[MAX_THREADS];
    CHECK(count <= MAX_THREADS);
    thread_work = run;
    CHECK_EQ(pthread_barrier_init(&start_line, NULL, (unsigned)count), 0);
    for (size_t t = 0; t < count; t++) CHECK_EQ(pthread_create(&threads[t], NULL, start_thread, (void *)t), 0);
    for (size_t t = 0; t < count; t++) CHECK_EQ(pthread_join(threads[t], NULL), 0);
    pthread_barrier_destroy(&start_line);
}

Random seeded(unsigned seed) { return (Random){{0x330e, seed & 0xffff, seed >> 16}}; /* as srand48 does */ }

size_t random_below(Random *random, size_t limit) { return (size_t)(erand48(random->state) * (double)limit); }
