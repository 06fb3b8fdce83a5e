// A case as the benchmark runs it: in one direction, and unnormalised unless the line gives a scale.
#pragma once

#include "array.h"

struct TimedCase : Case {
    explicit TimedCase(const std::string &line);

    std::string name; // the line without its profile

    clfftDirection direction() const { return directions().front(); }
    bool is_backward() const { return direction() == CLFFT_BACKWARD; }
    size_t bins() const { return product(spectrum_extents()); }
    // Far above any rounding error, and far below any mistake.
    double largest_right_error() const;
    // Whether its words and layout are among those that the benchmark can state to other libraries.
    bool is_common() const;
    int cosine_type() const; // 2 to 4 if all axes have that kind of cosine transform, else 0
    bool is_extension() const { return !is_common() || convolves || !kinds.empty(); }
};

std::vector<TimedCase> sweep_cases(uint64_t seed, size_t count, size_t mebibytes);
std::vector<TimedCase> accuracy_cases(uint64_t seed, size_t every_length_to, size_t samples, size_t longest);
