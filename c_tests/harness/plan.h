// A case as a plan of any library with clFFT's API. A case that clFFT can state needs nothing of clfftx.h.
#pragma once

#include "module.h"
#include "opencl.h"
#include "reference.h"

inline void set_up(const Module &library) {
    clfftSetupData data{clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
    IMPORT(library, clfftSetup)(&data);
}

// The buffers that a plan's settings name.
// Where the case wants its buffers.
Buffer case_buffer(const TestDevice &device, const Case &c, const Side &side, const Bytes &data, cl_mem_flags flags);

struct Attachments {
    Attachments(const TestDevice &device, const Reference &reference);

    Buffer filters;
    std::vector<Buffer> function_buffers;
    Buffer taps, energies;
    cl_mem input_user_data = nullptr, output_user_data = nullptr;
};

// Spectra as a plan reads them, with `gap` elements after each row.
Bytes spectra_bytes(const Case &c, const std::vector<Dense> &spectra, size_t gap, bool is_real = false);

// Throws a Refusal when the library returns a status.
class ClfftPlan {
  public:
    ClfftPlan(const Module &library, const TestDevice &device, const Case &c);
    ClfftPlan(const ClfftPlan &) = delete;
    ~ClfftPlan() { IMPORT(library, clfftDestroyPlan)(&handle); }

    // States the whole case. It may be stated again with another batch.
    void state(const Case &c, const Attachments &attachments);
    void set_batch(size_t batch);
    void set_callback(clfftCallbackType type, const std::string &source, int local_bytes, cl_mem user_data);
    void bake();
    size_t scratch_bytes() const;
    std::string describe(clfftxTopic topic) const;

    void enqueue(clfftDirection direction, cl_mem *input, cl_mem *output, cl_mem scratch = nullptr,
                 cl_event *done = nullptr);
    // Waits for the returned event alone.
    void run(const Case &c, clfftDirection direction, const std::vector<Buffer> &input,
             const std::vector<Buffer> &output, cl_mem scratch);

  private:
    void check(clfftStatus status, const char *call) const;
    void set_layout(const Case &c);
    void set_side(const Case &c, clfftxSide role, cl_mem user_data);
    void set_stages(const Case &c, clfftxSide role);
    void set_filter(const Case &c, cl_mem taps);
    void set_convolution(const Case &c, cl_mem filters);
    void set_function(const Case &c, const std::vector<Buffer> &buffers);

    const Module &library;
    TestDevice device;
    decltype(clfftEnqueueTransform) *transform = IMPORT(library, clfftEnqueueTransform); // it is timed
    clfftPlanHandle handle = 0;
    size_t input_offset = 0, output_offset = 0;
};
