#include "opencl.h"

#include <sys/wait.h>
#include <unistd.h>

// In a child, because workers cannot be forked from a process that has started a driver.
bool announce_device(bool require_gpu) {
    enum { GPU = 10, OTHER };
    if (fork() == 0) {
        cl_device_type type = 0;
        clGetDeviceInfo(open_test_device().id, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
        _exit((type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU) ? GPU : OTHER);
    }
    int status = 0;
    if (wait(&status) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) < GPU)
        throw std::runtime_error("cannot open a device");
    if (require_gpu && WEXITSTATUS(status) != GPU) throw std::runtime_error("this device is not a GPU");
    return WEXITSTATUS(status) == GPU;
}

void check_opencl(cl_int status, const char *call) {
    if (status != CL_SUCCESS) throw std::runtime_error(format("%s returned %d", call, status));
}

Buffer create_buffer(const TestDevice &device, size_t bytes, cl_mem_flags flags) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(device.context, flags, bytes, nullptr, &status);
    check_opencl(status, "clCreateBuffer");
    // Oclgrind would take a new buffer for a released one, and report the part beyond that as uninitialised.
    if (is_simulator(device)) clRetainMemObject(buffer);
    return {buffer, clReleaseMemObject};
}

void upload(const TestDevice &device, const Buffer &buffer, const Bytes &data) {
    check_opencl(
        clEnqueueWriteBuffer(device.queue, buffer.get(), CL_TRUE, 0, data.size(), data.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

Buffer buffer_with(const TestDevice &device, const Bytes &data, cl_mem_flags flags) {
    Buffer buffer = create_buffer(device, data.size(), flags);
    upload(device, buffer, data);
    return buffer;
}

Buffer host_buffer_with(const TestDevice &device, const Bytes &data, size_t alignment, cl_mem_flags flags) {
    void *memory;
    if (posix_memalign(&memory, 256, alignment + data.size())) throw std::bad_alloc();
    void *start = memcpy(static_cast<char *>(memory) + alignment, data.data(), data.size());
    cl_int status;
    cl_mem buffer = clCreateBuffer(device.context, flags | CL_MEM_USE_HOST_PTR, data.size(), start, &status);
    check_opencl(status, "clCreateBuffer");
    if (is_simulator(device)) clRetainMemObject(buffer);
    clSetMemObjectDestructorCallback(buffer, [](cl_mem, void *memory) { free(memory); }, memory);
    return {buffer, clReleaseMemObject};
}

Bytes download(const TestDevice &device, const Buffer &buffer, size_t bytes) {
    Bytes data(bytes);
    check_opencl(clEnqueueReadBuffer(device.queue, buffer.get(), CL_TRUE, 0, bytes, data.data(), 0, nullptr, nullptr),
                 "clEnqueueReadBuffer");
    return data;
}

std::shared_ptr<_cl_program> build_program(const TestDevice &device, const std::string &source) {
    const char *text = source.c_str();
    cl_int status;
    cl_program program = clCreateProgramWithSource(device.context, 1, &text, nullptr, &status);
    check_opencl(status, "clCreateProgramWithSource");
    std::shared_ptr<_cl_program> owner(program, clReleaseProgram);
    check_opencl(clBuildProgram(program, 1, &device.id, "", nullptr, nullptr), "clBuildProgram");
    return owner;
}
