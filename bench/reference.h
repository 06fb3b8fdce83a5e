// The right answer for a few transforms of a batch, from FFTW in long double.
#pragma once

#include "data.h"

struct Expected {
    size_t transform;
    std::shared_ptr<long double> scalars; // packed and interleaved
};

// The first and the last transform, and more between them when they are short.
std::vector<Expected> compute_reference(const Case &c, const Data &data);
