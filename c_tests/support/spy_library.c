/* libspy.so, which the library opens in place of the OpenCL loader. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "spy.h"

static cl_int release_event(cl_event event);
Spy spy_state = {.release_event = release_event};

#ifndef OPENCL_LOADER
#define OPENCL_LOADER "libOpenCL.so.1"
#endif

static void *loader;

__attribute__((constructor)) static void open_loader(void) {
    loader = dlopen(OPENCL_LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!loader) abort();
}

#define REAL(name) ((__typeof__(name) *)dlsym(loader, #name))

static cl_int verdict(const char *call) { return spy_state.before ? spy_state.before(call) : CL_SUCCESS; }

#define MAY_FAIL()                          \
    do {                                    \
        cl_int fault = verdict(__func__);   \
        if (fault) return fault;            \
    } while (0)

#define MAY_FAIL_TO_CREATE(status)          \
    do {                                    \
        cl_int fault = verdict(__func__);   \
        if (status) *status = fault;        \
        if (fault) return NULL;             \
    } while (0)

static void *created(ObjectKind kind, void *object) {
    if (object) spy_state.held[kind]++;
    return object;
}

/* ---- References. A release that "fails" still happens, or no caller could avoid a leak. ---- */

#define COUNTED(Name, Type, kind)                          \
    cl_int CL_API_CALL clRetain##Name(Type object) {       \
        MAY_FAIL();                                        \
        cl_int status = REAL(clRetain##Name)(object);      \
        if (!status) spy_state.held[kind]++;               \
        return status;                                     \
    }                                                      \
    cl_int CL_API_CALL clRelease##Name(Type object) {      \
        cl_int status = REAL(clRelease##Name)(object);     \
        spy_state.held[kind]--;                            \
        return status ? status : verdict(__func__);        \
    }

COUNTED(Context, cl_context, CONTEXTS)
COUNTED(CommandQueue, cl_command_queue, QUEUES)
COUNTED(MemObject, cl_mem, BUFFERS)
COUNTED(Program, cl_program, PROGRAMS)
COUNTED(Kernel, cl_kernel, KERNELS)
COUNTED(Event, cl_event, EVENTS)

static cl_int release_event(cl_event event) {
    spy_state.held[EVENTS]--;
    return REAL(clReleaseEvent)(event);
}

/* ---- Queries ---- */

#define QUERY(name, Type)                                                                            \
    cl_int CL_API_CALL name(Type object, cl_uint what, size_t capacity, void *value, size_t *size) { \
        MAY_FAIL();                                                                                  \
        return REAL(name)(object, what, capacity, value, size);                                      \
    }

QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetContextInfo, cl_context)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetEventInfo, cl_event)

static cl_int answer(const void *data, size_t bytes, size_t capacity, void *value, size_t *size) {
    if (value && capacity < bytes) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, bytes);
    if (size) *size = bytes;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t capacity, void *value,
                                   size_t *size) {
    MAY_FAIL();
    const char *text = what == CL_DRIVER_VERSION ? spy_state.driver_version
                       : what == CL_DEVICE_NAME  ? spy_state.device_name
                                                 : NULL;
    if (text) return answer(text, strlen(text) + 1, capacity, value, size);
    return REAL(clGetDeviceInfo)(device, what, capacity, value, size);
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                            size_t capacity, void *value, size_t *size) {
    MAY_FAIL();
    if (what == CL_KERNEL_WORK_GROUP_SIZE && spy_state.kernel_group_size)
        return answer(&spy_state.kernel_group_size, sizeof(size_t), capacity, value, size);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, what, capacity, value, size);
}

/* ---- Queues, buffers, programs and kernels ---- */

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties properties, cl_int *status) {
    MAY_FAIL_TO_CREATE(status);
    return created(QUEUES, REAL(clCreateCommandQueue)(context, device, properties, status));
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *data, cl_int *status) {
    MAY_FAIL_TO_CREATE(status);
    spy_state.allocations++;
    if (data) spy_state.uploaded_bytes += (long)bytes;
    return created(BUFFERS, REAL(clCreateBuffer)(context, flags, bytes, data, status));
}

static cl_program empty_program(cl_context context) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_program program;
    const char *text = "__kernel void empty(void) {}";
    pthread_mutex_lock(&lock);
    if (!program) {
        program = REAL(clCreateProgramWithSource)(context, 1, &text, NULL, NULL);
        if (REAL(clBuildProgram)(program, 0, NULL, "", NULL, NULL)) abort();
        /* PoCL makes the binary when first asked, and crashes if two threads ask at once. */
        REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof(size_t[64]), (size_t[64]){0}, NULL);
    }
    pthread_mutex_unlock(&lock);
    REAL(clRetainProgram)(program);
    return created(PROGRAMS, program);
}

cl_program CL_API_CALL clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                                 const size_t *lengths, cl_int *status) {
    MAY_FAIL_TO_CREATE(status);
    spy_state.compiles++;
    if (spy_state.skip_kernels) return empty_program(context);
    char *edited = spy_state.miscompile ? spy_state.miscompile(texts[0]) : NULL;
    cl_program program = edited ? REAL(clCreateProgramWithSource)(context, 1, (const char **)&edited, NULL, status)
                                : REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
    free(edited);
    return created(PROGRAMS, program);
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                                 const size_t *lengths, const unsigned char **binaries,
                                                 cl_int *statuses, cl_int *status) {
    MAY_FAIL_TO_CREATE(status);
    if (spy_state.skip_kernels) return empty_program(context);
    return created(PROGRAMS,
                   REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses, status));
}

cl_int CL_API_CALL clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                  void(CL_CALLBACK *notify)(cl_program, void *), void *user) {
    MAY_FAIL();
    return spy_state.skip_kernels ? CL_SUCCESS : REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_kernel CL_API_CALL clCreateKernel(cl_program program, const char *name, cl_int *status) {
    MAY_FAIL_TO_CREATE(status);
    return created(KERNELS, REAL(clCreateKernel)(program, spy_state.skip_kernels ? "empty" : name, status));
}

cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    MAY_FAIL();
    return spy_state.skip_kernels ? CL_SUCCESS : REAL(clSetKernelArg)(kernel, index, bytes, value);
}

/* ---- Commands ---- */

static cl_int enqueued(cl_int status, const cl_event *done) {
    if (!status) spy_state.commands++;
    if (!status && done) spy_state.held[EVENTS]++;
    return status;
}

cl_int CL_API_CALL clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                                          const size_t *global, const size_t *local, cl_uint waits,
                                          const cl_event *after, cl_event *done) {
    MAY_FAIL();
    size_t group_size = 1;
    for (cl_uint axis = 0; local && axis < rank; axis++) group_size *= local[axis];
    spy_state.last_group_size = (long)group_size;
    if (spy_state.skip_kernels) return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, waits, after, done), done);
    return enqueued(REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, after, done), done);
}

cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_bytes,
                                       size_t offset, size_t bytes, cl_uint waits, const cl_event *after,
                                       cl_event *done) {
    MAY_FAIL();
    return enqueued(REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_bytes, offset, bytes, waits, after, done),
                    done);
}

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t bytes, void *target, cl_uint waits, const cl_event *after,
                                       cl_event *done) {
    MAY_FAIL();
    return enqueued(REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, target, waits, after, done), done);
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event *after,
                                               cl_event *done) {
    MAY_FAIL();
    return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, waits, after, done), done);
}

cl_int CL_API_CALL clFlush(cl_command_queue queue) {
    MAY_FAIL();
    return REAL(clFlush)(queue);
}
