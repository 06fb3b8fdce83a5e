/* Watches and disturbs the OpenCL calls that the library makes. A test's own calls bypass it. */
#ifndef SPY_H
#define SPY_H

#include <CL/cl.h>
#include <stdatomic.h>

typedef enum { CONTEXTS, QUEUES, BUFFERS, PROGRAMS, KERNELS, EVENTS, OBJECT_KINDS } ObjectKind;

typedef struct Spy {
    /* Runs before each call. A status other than 0 fails the call. */
    cl_int (*before)(const char *call);
    /* Nothing is compiled and each launch is a marker: for tests of the host side alone, in
     * one context. */
    int skip_kernels;
    /* If set, these replace the driver's answers. */
    const char *driver_version, *device_name;
    size_t kernel_group_size;
    /* Gets each program's OpenCL C. What it returns, unless NULL, is built instead, and freed. */
    char *(*miscompile)(const char *source);

    atomic_long held[OBJECT_KINDS]; /* references taken and not given back */
    atomic_long compiles;           /* programs made from source */
    atomic_long allocations, uploaded_bytes, commands;
    atomic_long last_group_size;

    /* For the events that the library hands over. */
    cl_int (*release_event)(cl_event event);
} Spy;

extern Spy *spy;

/* Call before the library's first use. */
void start_spy(void);
long references_held(void);
/* Fails, naming the kind, if the library holds any OpenCL object. */
void check_nothing_held(void);

#endif
