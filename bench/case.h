// One line of a case list, and where its data lies.
#pragma once

#include <array>

#include "basics.h"

enum class Kind { c2c, r2c, c2r, dct2, dct3, dct4, conv, rconv };

// One side of a case. Strides count elements.
struct Layout {
    size_t scalar_bytes, components, planes; // an element is `components` scalars in each of `planes` buffers
    std::array<size_t, 3> extents, strides;
    size_t distance, batch;

    size_t elements() const { return extents[0] * extents[1] * extents[2]; }
    size_t element_bytes() const { return scalar_bytes * components; }
    size_t offset(size_t transform, size_t element) const;
    size_t plane_bytes() const;
};

struct Case {
    Kind kind = Kind::c2c;
    bool is_double = false;
    std::vector<size_t> lengths;
    size_t batch = 1;
    bool backward = false, in_place = false, planar = false;
    bool strided = false; // the batch is the contiguous axis
    bool padded = false;  // the input holds the first half of each axis
    bool half = false;
    std::string name; // the line without its profile
    std::string profile;

    static Case parse(const std::string &line);

    std::string line() const { return profile.empty() ? name : name + " profile=" + profile; }
    size_t points() const;
    size_t bins() const; // of the spectrum: rows are halved for real data
    size_t scalar_bytes() const { return is_double ? 8 : 4; }
    int cosine_type() const; // 0 for the DFT
    bool is_convolution() const { return kind == Kind::conv || kind == Kind::rconv; }
    bool is_real_dft() const { return kind == Kind::r2c || kind == Kind::c2r; }
    bool is_extension() const { return cosine_type() || is_convolution() || padded || half; }
    bool is_smooth() const;
    Layout input() const;
    Layout output() const;
};

std::vector<Case> read_cases(const std::string &path);
std::vector<Case> sweep_cases(uint64_t seed, size_t count, size_t mebibytes);
std::vector<Case> accuracy_cases(uint64_t seed, size_t every_length_to, size_t samples, size_t longest);
