#pragma once

#include <algorithm>
#include <functional>

#include "results.h"

// A figure over the rows that have it: `figure` returns NaN for the others.
class Sample {
  public:
    Sample(const Results &results, const std::function<double(const Row &)> &figure) {
        for (const Row &row : results)
            if (double value = figure(row); !std::isnan(value)) values.push_back({value, &row});
        std::sort(values.begin(), values.end());
    }

    size_t count() const { return values.size(); }
    double least() const { return values.empty() ? NAN : values.front().first; }
    double most() const { return values.empty() ? NAN : values.back().first; }
    std::string least_case() const { return label_of(values.front().second->shape); }
    std::string most_case() const { return label_of(values.back().second->shape); }
    double median() const {
        return values.empty() ? NAN : (values[count() / 2].first + values[(count() - 1) / 2].first) / 2;
    }

    // Leaves out zeros, such as the error of a transform of length 1.
    double geometric_mean() const {
        double sum = 0, terms = 0;
        for (auto [value, row] : values)
            if (value > 0) sum += std::log(value), terms++;
        return std::exp(sum / terms);
    }

  private:
    std::vector<std::pair<double, const Row *>> values;
};

inline double only_if(bool condition, double value) { return condition ? value : NAN; }
