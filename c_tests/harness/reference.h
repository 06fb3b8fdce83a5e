// The right answer, from FFTW in long double, one axis at a time on whole, packed arrays.
#pragma once

#include <map>
#include <memory>

#include "array.h"

struct fftwl_plan_s;

struct Energy {
    long double value = 0, size = 0; // the size is the sum of its terms' magnitudes
};

// Any number of threads may ask one for outputs.
class Reference {
  public:
    // Of a filter's direct sums, it leaves as NaN all but an even sample of about `most_products` work.
    explicit Reference(const Case &c, double most_products = INFINITY);

    // The output of one item: for each filter, for each channel. `inputs` has one array for each channel.
    // Appends each output's energy to `energies`.
    std::vector<Dense> outputs(clfftDirection direction, size_t item, std::vector<Dense> inputs,
                               std::vector<Energy> *energies = nullptr) const;

    const Case &c;
    // Random spectra that a convolution and a spectrum function read, rounded to the plan's precision.
    std::vector<Dense> filters, function_buffers;
    std::vector<Dense> taps;

  private:
    void transform_axis(Dense &data, size_t axis, bool is_backward) const;
    Dense direct_sums(const Dense &input, const Dense &own_taps) const;
    Dense forward(Dense data) const;
    Dense backward(Dense data) const;

    double most_products;
    mutable std::map<std::pair<size_t, bool>, std::shared_ptr<fftwl_plan_s>> plans; // by axis and direction
};

// The largest relative L2 error that is right.
double tolerance(const Case &c);
