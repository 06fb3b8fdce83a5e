/* POSIX's names for LoadLibrary and its kin. */
#ifndef DLFCN_H
#define DLFCN_H

enum { RTLD_NOW, RTLD_LOCAL };

void *dlopen(const char *name, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);
const char *dlerror(void);

#endif
