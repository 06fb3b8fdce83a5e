#include "spy.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

Spy *spy;

void start_spy(void) {
    static const char file[] = "/libspy.so";
    char path[PATH_MAX + sizeof file] = "";
    CHECK(readlink("/proc/self/exe", path, PATH_MAX) > 0);
    strcpy(strrchr(path, '/'), file);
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
