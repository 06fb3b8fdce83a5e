// The right answer, from FFTW in long double, one axis at a time on whole, packed arrays.
#pragma once

#include "array.h"

using Dense = std::vector<Value>;

// Random spectra that a convolution and a spectrum function read, rounded to the plan's precision.
struct Spectra {
    explicit Spectra(const Case &c);

    std::vector<Dense> filters, function_buffers;
};

// The output of one item: for each filter, for each channel. `inputs` has one array for each channel.
std::vector<Dense> reference(const Case &c, const Spectra &spectra, clfftDirection direction, size_t item,
                             std::vector<Dense> inputs);

// The largest relative L2 error that is right.
double tolerance(const Case &c);
