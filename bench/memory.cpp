#include "memory.h"

#include <cstdlib>
#include <cstring>

namespace {

class OpenClMemory : public Memory {
  public:
    explicit OpenClMemory(const TestDevice &device) : device(device), queue(device.queue) {}

    Allocation allocate(size_t bytes) override { return create_buffer(device, bytes); }

    void upload(void *buffer, const void *data, size_t bytes) override {
        check_opencl(clEnqueueWriteBuffer(queue, cl_mem(buffer), CL_TRUE, 0, bytes, data, 0, nullptr, nullptr),
                     "clEnqueueWriteBuffer");
    }

    void download(void *data, void *buffer, size_t offset, size_t bytes) override {
        check_opencl(clEnqueueReadBuffer(queue, cl_mem(buffer), CL_TRUE, offset, bytes, data, 0, nullptr, nullptr),
                     "clEnqueueReadBuffer");
    }

    void copy(void *to, void *from, size_t from_offset, size_t bytes) override {
        check_opencl(clEnqueueCopyBuffer(queue, cl_mem(from), cl_mem(to), from_offset, 0, bytes, 0, nullptr, nullptr),
                     "clEnqueueCopyBuffer");
    }

    void poison(void *buffer, size_t bytes) override {
        const cl_uint ones = ~0u;
        size_t width = bytes % sizeof ones ? 1 : sizeof ones;
        check_opencl(clEnqueueFillBuffer(queue, cl_mem(buffer), &ones, width, 0, bytes, 0, nullptr, nullptr),
                     "clEnqueueFillBuffer");
    }

    void finish() override { check_opencl(clFinish(queue), "clFinish"); }

  private:
    const TestDevice &device;
    cl_command_queue queue;
};

class HostMemory : public Memory {
  public:
    Allocation allocate(size_t bytes) override {
        void *data = nullptr;
        if (posix_memalign(&data, 4096, bytes)) throw std::bad_alloc();
        return Allocation(data, free);
    }

    void upload(void *buffer, const void *data, size_t bytes) override { memcpy(buffer, data, bytes); }
    void download(void *data, void *buffer, size_t offset, size_t bytes) override { copy(data, buffer, offset, bytes); }
    void copy(void *to, void *from, size_t from_offset, size_t bytes) override {
        memcpy(to, static_cast<char *>(from) + from_offset, bytes);
    }
    void poison(void *buffer, size_t bytes) override { memset(buffer, 0xff, bytes); }
    void finish() override {}
};

} // namespace

std::unique_ptr<Memory> opencl_memory(const TestDevice &device) { return std::make_unique<OpenClMemory>(device); }
std::unique_ptr<Memory> host_memory() { return std::make_unique<HostMemory>(); }
