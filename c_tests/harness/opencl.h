// OpenCL for programs whose work runs in forked workers.
#pragma once

#include <memory>

#include "basics.h"
#include "device.h"

// For the supervisor: prints the device's name, and says whether it is a GPU.
bool announce_device(bool require_gpu);
// For a worker.
TestDevice open_device_silently();

void check_opencl(cl_int status, const char *call);
std::shared_ptr<_cl_mem> create_buffer(cl_context context, size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE);
std::shared_ptr<_cl_program> build_program(const TestDevice &device, const std::string &source);
