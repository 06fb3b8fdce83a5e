// A case with its data, its reference and its buffers, shared by all the libraries that run it.
#pragma once

#include <future>

#include "memory.h"
#include "reference.h"

// A case's buffers in one memory. In place, `output` is `input`.
struct Arrays {
    Memory *memory;
    Buffer pristine, filter;
    std::vector<Buffer> input, output;
    size_t input_plane_bytes, output_plane_bytes;

    // Libraries may overwrite their input. This is also the copy that times are compared with.
    void restore_input() const;
    void reset() const;
};

class Workload {
  public:
    // Starts the reference on other threads.
    explicit Workload(const Case &c);
    Workload(const Workload &) = delete;

    const Arrays &arrays(Memory &memory);
    void await_reference() const { reference.wait(); }
    // Relative L2 error of the output. `sampled` looks only at a few stretches of a long transform.
    double error(Memory &memory, bool sampled);

    const Case shape;

  private:
    Data data;
    std::shared_future<std::vector<Expected>> reference;
    std::map<Memory *, Arrays> arrays_by_memory;
};
