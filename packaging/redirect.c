/* The module behind `clfftx run`. glibc's loader gets it twice: through LD_PRELOAD for the functions of forward.c,
 * and through LD_AUDIT for those below.
 *
 * The loader shows it the name of each library before searching for it. A name of clFFT or clAmdFft becomes the
 * path of clfftx, which therefore wins over an RPATH and even over a dlopen of a full path. No other library's
 * search changes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "forward.h"

static const char *const stems[] = {"libclFFT", "libclAmdFft.Runtime", "libclfftx"};

/* One file for every name, so that all share their plans, with any glibc. */
static char library[PATH_MAX];
static Dl_info self;
static const struct link_map *preloaded; /* the other instance of this file */

/* This file is LIBDIR/clfftx/redirect.so. Returning 0 makes the loader report that it was not used. */
unsigned int la_version(unsigned int version) {
    const char *name = dladdr(library, &self) ? strrchr(self.dli_fname, '/') : NULL;
    const char *folder = name ? memrchr(self.dli_fname, '/', (size_t)(name - self.dli_fname)) : NULL;
    if (!folder) return 0;
    int length = (int)(folder - self.dli_fname);
    if (snprintf(library, PATH_MAX, "%.*s/libclFFT.so.2", length, self.dli_fname) >= PATH_MAX) return 0;
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* ".so" with any version, or the same behind the "-0123abcd" that Python wheels add to bundled libraries. */
static int is_library_ending(const char *text) {
    if (text[0] == '-' && strspn(text + 1, "0123456789abcdef") == 8) text += 9;
    return strncmp(text, ".so", 3) == 0 && (text[3] == '\0' || text[3] == '.');
}

static int ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag) {
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    (void)cookie;
    /* LD_PRELOAD cannot hold a path with a space, so the folder that it gives may be misspelt. */
    if (flag == LA_SER_ORIG && ends_with(name, "/clfftx/redirect.so")) return (char *)self.dli_fname;
    for (size_t i = 0; flag == LA_SER_ORIG && i < sizeof stems / sizeof *stems; i++) {
        size_t length = strlen(stems[i]);
        if (strncmp(file, stems[i], length) == 0 && is_library_ending(file + length)) return library;
    }
    return (char *)name;
}

/* The program and the user's own preloads come before the forwarders, and keep their functions. */
enum Role { KEEPS_ITS_FUNCTIONS, HOLDS_THE_FORWARDERS, MAY_HOLD_A_COPY };

static enum Role role_of(const struct link_map *object, Lmid_t space) {
    if (space != LM_ID_BASE) return KEEPS_ITS_FUNCTIONS;
    if (strcmp(object->l_name, self.dli_fname) == 0) return HOLDS_THE_FORWARDERS;
    if (strcmp(object->l_name, library) == 0) return KEEPS_ITS_FUNCTIONS;
    return preloaded ? MAY_HOLD_A_COPY : KEEPS_ITS_FUNCTIONS;
}

unsigned int la_objopen(struct link_map *object, Lmid_t space, uintptr_t *role) {
    *role = role_of(object, space);
    if (*role == HOLDS_THE_FORWARDERS) preloaded = object;
    return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

#if __ELF_NATIVE_CLASS == 64
#define LA_SYMBIND la_symbind64
#else
#define LA_SYMBIND la_symbind32
#endif

/* A dlsym on a library's handle passes over the preloaded functions. It must get them all the same, or a plan of
 * the library's copy would go to clfftx in that copy's own calls. */
uintptr_t LA_SYMBIND(ElfW(Sym) *symbol, unsigned int index, uintptr_t *asker, uintptr_t *owner, unsigned int *flags,
                     const char *name) {
    (void)index, (void)flags;
    char *forwarder = *owner == MAY_HOLD_A_COPY && *asker != HOLDS_THE_FORWARDERS ? find_forwarder(name) : NULL;
    return forwarder ? preloaded->l_addr + (uintptr_t)(forwarder - (char *)self.dli_fbase) : symbol->st_value;
}
