#include "spy.h"

#include <dlfcn.h>

#include "check.h"
#include "processes.h"

Spy *spy;

void start_spy(void) {
    const char *path = beside_this_program("libspy.so");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) FAIL("%s", dlerror());
    spy = dlsym(library, "spy_state");
    CHECK(spy);
    setenv("OPENCL_DYLIB_PATH", path, 1);
}

long references_held(void) {
    long total = 0;
    for (int kind = 0; kind < OBJECT_KINDS; kind++) total += spy->held[kind];
    return total;
}

void check_nothing_held(void) {
    static const char *const names[] = {"contexts", "queues", "buffers", "programs", "kernels", "events"};
    for (int kind = 0; kind < OBJECT_KINDS; kind++)
        if (spy->held[kind]) FAIL("the library holds %ld references to %s", (long)spy->held[kind], names[kind]);
}
