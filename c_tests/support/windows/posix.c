#include "posix.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "dlfcn.h"

int setenv(const char *name, const char *value, int overwrite) {
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name) { return _putenv_s(name, ""); }

char *strcasestr(const char *text, const char *part) {
    for (; *text; text++)
        if (_strnicmp(text, part, strlen(part)) == 0) return (char *)text;
    return NULL;
}

double erand48(unsigned short state[3]) {
    uint64_t number = 0;
    memcpy(&number, state, 6);
    number = (number * 0x5deece66d + 11) % (1ull << 48);
    memcpy(state, &number, 6);
    return number / 0x1p48;
}

void *dlopen(const char *name, int flags) {
    (void)flags;
    return LoadLibraryA(name);
}

void *dlsym(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

int dlclose(void *library) { return !FreeLibrary(library); }

const char *dlerror(void) {
    static char text[32];
    snprintf(text, sizeof text, "Windows error %lu", GetLastError());
    return text;
}
