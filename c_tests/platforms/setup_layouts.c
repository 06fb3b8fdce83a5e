/* On 32-bit Linux, debugFlags lies at offset 12 or 16, by the OpenCL headers that a program was built with. */
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#define clfftInitSetupData inline_init_setup_data
#include "fixture.h"
#include "spy.h"
#undef clfftInitSetupData

clfftStatus clfftInitSetupData(void *data);

typedef struct {
    cl_uint version[3];
    cl_ulong debugFlags;
} Packed;

typedef struct {
    cl_uint version[3], padding;
    cl_ulong debugFlags;
} Padded;

_Static_assert(sizeof(Packed) == 20 && sizeof(Padded) == 24, "this test is for 32-bit x86");

/* A copy that ends where the readable memory does. */
static void *at_the_edge(const void *data, size_t bytes) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - bytes, data, bytes);
}

#define AT_THE_EDGE(Layout, ...) at_the_edge(&(Layout){{2, 12, 2}, __VA_ARGS__}, sizeof(Layout))

static int dumps(const void *setup) {
    glob_t found;
    CHECK_FFT(clfftSetup(setup));
    clfftPlanHandle plan = make_plan(device.context, complex_shape(16, 0, 0));
    CHECK_FFT(bake(plan));
    CHECK_FFT(clfftDestroyPlan(&plan));
    if (glob("clfft.kernel.*", 0, NULL, &found)) return 0;
    for (size_t f = 0; f < found.gl_pathc; f++) CHECK_EQ(unlink(found.gl_pathv[f]), 0);
    globfree(&found);
    return 1;
}

static void both_layouts(void) {
    start_spy();
    spy->skip_kernels = 1;
    open_device();
    for (int flag = 0; flag <= CLFFT_DUMP_PROGRAMS; flag++) {
        CHECK_EQ(dumps(AT_THE_EDGE(Packed, flag)), flag);
        CHECK_EQ(dumps(AT_THE_EDGE(Padded, 0, flag)), flag);
        CHECK_EQ(dumps(AT_THE_EDGE(Padded, 0xf7f01235, flag)), flag);
    }
    void *filled[] = {AT_THE_EDGE(Packed, -1), AT_THE_EDGE(Padded, -1, -1)};
    for (size_t f = 0; f < COUNT(filled); f++) {
        CHECK_FFT(clfftInitSetupData(filled[f]));
        CHECK(!dumps(filled[f]));
    }
}

MAIN(CASE(both_layouts))
