// What follows from a case's words.
#include "case.h"

#include <algorithm>
#include <numeric>

size_t product(const std::vector<size_t> &factors) {
    return std::accumulate(factors.begin(), factors.end(), size_t(1), std::multiplies<>());
}

std::vector<size_t> offsets_of(const std::vector<size_t> &counts, const std::vector<size_t> &strides, size_t first,
                               size_t last) {
    std::vector<size_t> offsets = {0};
    for (size_t index = first; index < last; index++) {
        size_t inner = offsets.size();
        offsets.resize(inner * counts[index]);
        for (size_t at = inner; at < offsets.size(); at++) offsets[at] = offsets[at - inner] + strides[index];
    }
    return offsets;
}

size_t Side::end() const {
    size_t last = offset;
    for (size_t index = 0; index < counts.size(); index++)
        if (!is_negative(strides[index])) last += (counts[index] - 1) * strides[index];
    return last + 1;
}

bool Case::is_smooth() const { return std::all_of(lengths.begin(), lengths.end(), ::is_smooth); }
size_t Case::points() const { return product(lengths); }
size_t Case::items() const { return product(loops) * batch; }

std::vector<clfftDirection> Case::directions() const {
    if (domain == Domain::c2r || only_backward) return {CLFFT_BACKWARD};
    if (domain == Domain::r2c || only_forward || works_in_spectrum()) return {CLFFT_FORWARD};
    return {CLFFT_FORWARD, CLFFT_BACKWARD};
}

bool Case::has_real_spectrum() const { return !kinds.empty() && !contains(kinds, CLFFTX_DFT); }

size_t Case::halved_axis() const {
    size_t axis = domain == Domain::c2c || (options & CLFFTX_WHOLE_SPECTRUM) ? rank() : 0;
    while (axis < rank() && kind(axis) != CLFFTX_DFT) axis++;
    return axis;
}

std::vector<size_t> Case::spectrum_extents() const {
    std::vector<size_t> extents = lengths;
    if (size_t axis = halved_axis(); axis < rank()) extents[axis] = lengths[axis] / 2 + 1;
    return extents;
}

size_t Case::matrix_entries() const {
    return convolution_flags & CLFFTX_SYMMETRIC ? channels * (channels + 1) / 2 : channels * channels;
}

clfftxStorage Case::storage_of(const Side &side) const {
    return side.storage == CLFFTX_NATIVE && !is_double ? CLFFTX_FLOAT : side.storage;
}
