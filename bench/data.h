// A case's uniform random input, on the host.
#pragma once

#include <memory>

#include "case.h"
#include "half.h"

inline double read_scalar(const unsigned char *at, size_t scalar_bytes) {
    if (scalar_bytes == 2) return from_half(read_as<uint16_t>(at));
    return scalar_bytes == 4 ? read_as<float>(at) : read_as<double>(at);
}

// From an element's first scalar to its imaginary part, when the planes lie `plane_bytes` apart.
inline size_t imaginary_step(const Layout &layout, size_t plane_bytes) {
    return layout.planes == 2 ? plane_bytes : layout.scalar_bytes;
}

struct Data {
    explicit Data(const Case &c);

    std::shared_ptr<const Bytes> input; // one plane after the other; it may go on beyond them
    bool input_is_pool;                 // all cases of this scalar size share it
    Bytes filter;                       // a convolution's packed spectrum
};
