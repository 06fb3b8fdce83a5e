// A case as a plan, through the public C API.
#pragma once

#include "opencl.h"
#include "reference.h"

using Buffer = std::shared_ptr<_cl_mem>;

// The library was wrong. After any other exception the device's state is in doubt.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The library returned a status.
struct Refused : Failure {
    Refused(clfftStatus status, const char *call)
        : Failure(format("%s returned %d: %.1500s", call, int(status), clfftxGetErrorMessage())), status(status) {}
    clfftStatus status;
};

inline bool is_simulator(const TestDevice &device) { return strstr(device.name, "Oclgrind"); }

Buffer blank_buffer(const TestDevice &device, size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE);
void upload(const TestDevice &device, const Buffer &buffer, const Bytes &data);
Buffer buffer_with(const TestDevice &device, const Bytes &data, cl_mem_flags flags = CL_MEM_READ_WRITE);
Bytes download(const TestDevice &device, const Buffer &buffer, size_t bytes);

class Plan {
  public:
    Plan(const TestDevice &device, const Case &c);
    Plan(const Plan &) = delete;
    ~Plan() { clfftDestroyPlan(&handle); }

    // States the whole case. Doing so again with another batch re-bakes the same plan.
    void bake(const Case &c, const Spectra &spectra, cl_mem input_user_data, cl_mem output_user_data);
    size_t scratch_bytes() const;
    std::string describe(clfftxTopic topic) const;
    // Waits for the returned event alone.
    void run(const Case &c, clfftDirection direction, const std::vector<Buffer> &input,
             const std::vector<Buffer> &output, cl_mem scratch);

  private:
    void set_layout(const Case &c);
    void set_side(const Case &c, clfftxSide role, cl_mem user_data);
    void set_convolution(const Case &c, const Spectra &spectra);
    void set_function(const Case &c, const Spectra &spectra);

    TestDevice device;
    clfftPlanHandle handle = 0;
};
