// A case with its data, its reference and its buffers, shared by all the libraries that run it.
#pragma once

#include <future>

#include "memory.h"
#include "plan.h"
#include "timed_case.h"

// A case's buffers in one memory. In place, `output` is `input`.
struct Arrays {
    Memory *memory;
    const Attachments *attachments; // for clfftx
    Allocation pristine, filter;
    std::vector<Allocation> input, output;
    size_t input_plane_bytes, output_plane_bytes;

    // Libraries may overwrite their input. This is also the copy that times are compared with.
    void restore_input() const;
    void reset() const;
};

class Workload {
  public:
    // Starts the reference on other threads.
    Workload(const TestDevice &device, const TimedCase &c);
    Workload(const Workload &) = delete;

    const Arrays &arrays(Memory &memory);
    void await_reference() const { expected.wait(); }
    // Relative L2 error of the output. `sampled` looks only at a few stretches of a long transform.
    double error(Memory &memory, bool sampled);

    const TimedCase shape;

  private:
    struct Expected {
        size_t item;
        std::vector<Dense> arrays;
    };
    // The first and the last item, and more between them when they are short.
    std::vector<Expected> compute_expected() const;

    static constexpr double MOST_DIRECT_PRODUCTS = 1e8;
    const Reference reference{shape, MOST_DIRECT_PRODUCTS};
    const Attachments attachments;
    const Elements out{shape, shape.output};
    std::shared_ptr<const Bytes> input; // one plane after the other; it may go on beyond them
    std::map<Memory *, Arrays> arrays_by_memory;
    std::shared_future<std::vector<Expected>> expected;
};

// Uniform random input. All cases of one storage type share it, unless it has to be Hermitian.
std::shared_ptr<const Bytes> random_input(const TimedCase &c);
inline bool needs_hermitian_input(const TimedCase &c) { return c.domain == Domain::c2r && c.is_common(); }
