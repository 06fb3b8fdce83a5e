// The callbacks, functions and tapers that cases use: their OpenCL C, and what they compute.
#pragma once

#include "array.h"

constexpr int CALLBACK_LOCAL_BYTES = 256;

// `pre` or `post`. It counts its calls for each element in its user data, and multiplies by `callback_gain`.
// With a storage type, which must be half, the callback does the conversion.
std::string callback_source(const Case &c, bool is_input);
inline double callback_gain(const Side &side, size_t element) { return !side.has_callback ? 1 : element % 3 ? 2 : -1; }

// `shape`. It weighs each bin by its coordinates and its transform's number, and adds its buffers' bins.
std::string spectrum_function_source(const Case &c);
void apply_spectrum_function(const Case &c, const std::vector<Dense> &buffers, size_t transform, Dense &spectrum);

// Hann's, a little off its centre so that a reversal shows, and rounded to the plan's precision.
double taper_weight(const Case &c, const Side &side, size_t axis, size_t index);
inline long double decibels(const Case &c, long double power) {
    return std::max<long double>(10 * std::log10(power), c.floor);
}

// `map_in` or `map_out`. It multiplies by `map_gain`, and its buffer holds the taper of the first axis.
std::string map_source(const Case &c, bool is_input);
double map_gain(const Case &c, const Side &side, const std::vector<size_t> &index, size_t transform);
