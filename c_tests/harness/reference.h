// The right answer, from FFTW in long double, one axis at a time on whole, packed arrays.
#pragma once

#include <map>
#include <memory>

#include "array.h"

struct fftwl_plan_s;

// Any number of threads may ask one for outputs.
class Reference {
  public:
    explicit Reference(const Case &c);

    // The output of one item: for each filter, for each channel. `inputs` has one array for each channel.
    std::vector<Dense> outputs(clfftDirection direction, size_t item, std::vector<Dense> inputs) const;

    const Case &c;
    // Random spectra that a convolution and a spectrum function read, rounded to the plan's precision.
    std::vector<Dense> filters, function_buffers;

  private:
    void transform_axis(Dense &data, size_t axis, bool is_backward) const;
    Dense forward(Dense data) const;
    Dense backward(Dense data) const;

    mutable std::map<std::pair<size_t, bool>, std::shared_ptr<fftwl_plan_s>> plans; // by axis and direction
};

// The largest relative L2 error that is right.
double tolerance(const Case &c);
