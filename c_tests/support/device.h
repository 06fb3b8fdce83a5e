/* The OpenCL device that a test, an example or the demo runs on. */
#ifndef DEVICE_H
#define DEVICE_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TestDevice {
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* in order */
    int has_double;
    char name[512]; /* "platform: device" */
} TestDevice;

/* Opens the device that CLFFTX_TEST_DEVICE names (a part of "platform: device", or "gpu"), by
 * default the best one, and prints its name. Ends the program if there is none. */
TestDevice open_test_device(void);
TestDevice open_device_silently(void);
void close_test_device(TestDevice *device);

/* A read-write buffer with a copy of `data`, which may be NULL. */
cl_mem make_buffer(const TestDevice *device, size_t bytes, const void *data);
void read_buffer(const TestDevice *device, cl_mem buffer, size_t bytes, void *data);

#ifdef __cplusplus
}
#endif

#endif
