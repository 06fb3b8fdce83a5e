#include "device.h"

#include <string.h>

#define LIBRARY_MESSAGE ""
#include "check.h"

enum { MAX_LISTED = 32 };

static TestDevice describe(cl_platform_id platform, cl_device_id id) {
    TestDevice device;
    char platform_name[250], device_name[250];
    cl_device_fp_config fp64 = 0;
    memset(&device, 0, sizeof device);
    device.platform = platform;
    device.id = id;
    CHECK_CL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
    CHECK_CL(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
    snprintf(device.name, sizeof device.name, "%s: %s", platform_name, device_name);
    clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof fp64, &fp64, NULL);
    device.has_double = fp64 != 0;
    return device;
}

/* 0 if the device is not wanted. GPUs come first, then doubles, then compute units. */
static unsigned long merit(const TestDevice *device, const char *wanted) {
    cl_device_type type;
    cl_uint units;
    CHECK_CL(clGetDeviceInfo(device->id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    CHECK_CL(clGetDeviceInfo(device->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    int is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    if (strcmp(wanted, "gpu") == 0 ? !is_gpu : !strstr(device->name, wanted)) return 0;
    return 1 + units + (device->has_double ? 1ul << 20 : 0) + (is_gpu ? 1ul << 21 : 0);
}

TestDevice open_device_silently(void) {
    const char *wanted = getenv("CLFFTX_TEST_DEVICE");
    cl_platform_id platforms[MAX_LISTED];
    cl_uint platform_count = 0;
    unsigned long best_merit = 0;
    TestDevice best;
    cl_int status;

    memset(&best, 0, sizeof best);
    if (!wanted) wanted = "";
    if (clGetPlatformIDs(MAX_LISTED, platforms, &platform_count) != CL_SUCCESS) platform_count = 0;
    for (cl_uint p = 0; p < platform_count && p < MAX_LISTED; p++) {
        cl_device_id ids[MAX_LISTED];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &count) != CL_SUCCESS) continue;
        for (cl_uint d = 0; d < count && d < MAX_LISTED; d++) {
            TestDevice candidate = describe(platforms[p], ids[d]);
            unsigned long candidate_merit = merit(&candidate, wanted);
            if (candidate_merit <= best_merit) continue;
            best = candidate;
            best_merit = candidate_merit;
        }
    }
    if (!best_merit && *wanted) FAIL("no OpenCL device matches CLFFTX_TEST_DEVICE=%s", wanted);
    if (!best_merit) FAIL("there is no OpenCL device; scripts/setup.sh installs PoCL");

    best.context = clCreateContext(NULL, 1, &best.id, NULL, NULL, &status);
    CHECK_CL(status);
    best.queue = clCreateCommandQueue(best.context, best.id, 0, &status);
    CHECK_CL(status);
    return best;
}

TestDevice open_test_device(void) {
    TestDevice device = open_device_silently();
    printf("Device: %s\n", device.name);
    fflush(stdout);
    return device;
}

void close_test_device(TestDevice *device) {
    CHECK_CL(clFinish(device->queue));
    CHECK_CL(clReleaseCommandQueue(device->queue));
    CHECK_CL(clReleaseContext(device->context));
}

cl_mem make_buffer(const TestDevice *device, size_t bytes, const void *data) {
    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (data ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(device->context, flags, bytes, (void *)data, &status);
    CHECK_CL(status);
    return buffer;
}

void read_buffer(const TestDevice *device, cl_mem buffer, size_t bytes, void *data) {
    CHECK_CL(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}
