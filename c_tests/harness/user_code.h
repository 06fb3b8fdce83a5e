// The callbacks and the spectrum function that cases use: their OpenCL C, and what it computes.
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
