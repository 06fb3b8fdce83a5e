/* What the programs of this release share. */
#include <clfftx.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == 0)
#define SAME(a, b) CHECK(memcmp(a, b, sizeof *(a)) == 0)
#define CLOSE(got, wanted, tolerance) CHECK(cabs((double complex)(got) - (wanted)) <= (tolerance))
/* Structs that end where an unreadable page begins: a library that takes them for longer crashes. */
#define GUARDED(type, count) ((type *)guarded(sizeof(type) * (count)))

cl_command_queue open_queue(void);
static cl_command_queue queue;
static cl_context context;

static inline void check(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not true: %s\nThe last error: %s\n", file, line, text, clfftxGetErrorMessage());
    exit(1);
}

static inline void *guarded(size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && bytes <= page);
    OK(mprotect(start + page, page, PROT_NONE));
    return start + page - bytes;
}

static inline void open_device(void) {
    queue = open_queue();
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL));
}

static inline cl_mem upload(void *data, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    OK(status);
    return buffer;
}

static inline void download(cl_mem buffer, void *data, size_t bytes) {
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

/* Test data without symmetries. */
static inline double complex sample(size_t at) { return sin(1.0 + at * at) + I * cos(2.0 + 3.0 * at * at); }

/* The weight of input j in bin k of a forward DFT. */
static inline double complex root(size_t j, size_t k, size_t n) { return cexp(-2 * M_PI * I * (j * k % n) / n); }
