// OpenCL for programs whose work runs in forked workers.
#pragma once

#include <memory>

#include "basics.h"
#include "device.h"

// For the supervisor: prints the device's name, and says whether it is a GPU.
bool announce_device(bool require_gpu);
inline bool is_simulator(const TestDevice &device) { return strstr(device.name, "Oclgrind"); }

void check_opencl(cl_int status, const char *call);

using Buffer = std::shared_ptr<_cl_mem>;
Buffer create_buffer(const TestDevice &device, size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE);
void upload(const TestDevice &device, const Buffer &buffer, const Bytes &data);
Buffer buffer_with(const TestDevice &device, const Bytes &data, cl_mem_flags flags = CL_MEM_READ_WRITE);
// In the host's memory, at an address that is a multiple of `alignment` and of no larger power of two.
Buffer host_buffer_with(const TestDevice &device, const Bytes &data, size_t alignment, cl_mem_flags flags);
Bytes download(const TestDevice &device, const Buffer &buffer, size_t bytes);

std::shared_ptr<_cl_program> build_program(const TestDevice &device, const std::string &source);
