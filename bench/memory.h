// Where a library's data lives: on an OpenCL device, on a CUDA device or on the host.
#pragma once

#include <map>
#include <memory>

#include "opencl.h"

using Allocation = std::shared_ptr<void>;

// For OpenCL's memory.
inline std::vector<cl_mem> handles_of(const std::vector<Allocation> &planes) {
    std::vector<cl_mem> handles;
    for (const Allocation &plane : planes) handles.push_back(cl_mem(plane.get()));
    return handles;
}

class Memory {
  public:
    virtual ~Memory() = default;
    virtual Allocation allocate(size_t bytes) = 0;
    virtual void upload(void *buffer, const void *data, size_t bytes) = 0;
    virtual void download(void *data, void *buffer, size_t offset, size_t bytes) = 0;
    virtual void copy(void *to, void *from, size_t from_offset, size_t bytes) = 0;
    // Sets every bit, which is a NaN in each floating-point type.
    virtual void poison(void *buffer, size_t bytes) = 0;
    virtual void finish() = 0;

    Allocation copy_of(const void *data, size_t bytes) {
        Allocation buffer = allocate(bytes);
        upload(buffer.get(), data, bytes);
        return buffer;
    }

    // Copies of the random pools by scalar size, which all cases share.
    struct Pool {
        Allocation buffer;
        size_t bytes = 0;
    };
    std::map<size_t, Pool> pools;
};

std::unique_ptr<Memory> opencl_memory(const TestDevice &device);
std::unique_ptr<Memory> host_memory();
