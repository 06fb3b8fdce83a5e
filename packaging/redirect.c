/* The module behind `clfftx run`. Through LD_AUDIT, glibc's loader shows it the name of each library
 * before searching for it. A name of clFFT or clAmdFft becomes the path of clfftx, which therefore wins
 * over an RPATH and even over a dlopen of a full path. No other library's search changes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static struct {
    const char *stem, *file;
    char path[PATH_MAX];
} libraries[] = {
    {"libclFFT", "libclFFT.so.2", ""},
    {"libclAmdFft.Runtime", "libclAmdFft.Runtime.so.1", ""},
};

enum { LIBRARY_COUNT = sizeof libraries / sizeof libraries[0] };

/* This file is LIBDIR/clfftx/redirect.so. Returning 0 makes the loader report that it was not used. */
unsigned int la_version(unsigned int version) {
    Dl_info self;
    const char *name = dladdr(libraries, &self) ? strrchr(self.dli_fname, '/') : NULL;
    const char *folder = name ? memrchr(self.dli_fname, '/', (size_t)(name - self.dli_fname)) : NULL;
    if (!folder) return 0;
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        int length = (int)(folder - self.dli_fname);
        if (snprintf(libraries[i].path, PATH_MAX, "%.*s/%s", length, self.dli_fname, libraries[i].file) >= PATH_MAX)
            return 0;
    }
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* ".so" with any version, or the same behind the "-0123abcd" that Python wheels add to bundled libraries. */
static int is_library_ending(const char *text) {
    if (text[0] == '-' && strspn(text + 1, "0123456789abcdef") == 8) text += 9;
    return strncmp(text, ".so", 3) == 0 && (text[3] == '\0' || text[3] == '.');
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag) {
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    (void)cookie;
    for (int i = 0; flag == LA_SER_ORIG && i < LIBRARY_COUNT; i++) {
        size_t length = strlen(libraries[i].stem);
        if (strncmp(file, libraries[i].stem, length) == 0 && is_library_ending(file + length)) return libraries[i].path;
    }
    return (char *)name;
}
