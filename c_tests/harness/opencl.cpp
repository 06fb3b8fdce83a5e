#include "opencl.h"

#include <fcntl.h>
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

TestDevice open_device_silently() {
    int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    TestDevice device = open_test_device();
    dup2(output, STDOUT_FILENO);
    close(output);
    close(nowhere);
    return device;
}

void check_opencl(cl_int status, const char *call) {
    if (status != CL_SUCCESS) throw std::runtime_error(format("%s returned %d", call, status));
}

std::shared_ptr<_cl_mem> create_buffer(cl_context context, size_t bytes, cl_mem_flags flags) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, nullptr, &status);
    check_opencl(status, "clCreateBuffer");
    return {buffer, clReleaseMemObject};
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
