// Any transform that the C API can state, as one line of text. c_tests/kernels/README.md lists the words.
#pragma once

#include <algorithm>
#include <optional>
#include <set>

#include "basics.h"
#include "clfftx.h"

enum class Domain { c2c, r2c, c2r, r2r };
enum class Fill { random, constant, zero, nan };

struct Window {
    size_t start, count, tail;

    size_t stored() const { return count + tail; }
    size_t index(size_t position, size_t extent) const {
        return position < count ? start + position : extent - stored() + position;
    }
};

// Its indices, in this order: the axes, the channel, the filter, the loops, the batch.
struct Side {
    bool is_planar = false, has_callback = false, has_local_memory = false, has_barrier = false, broadcasts = false;
    clfftxStorage storage = CLFFTX_NATIVE;
    size_t offset = 0, step = 1, gap = 0, capacity = 0;
    std::vector<size_t> order, strides;
    std::vector<Window> given_windows;
    std::vector<size_t> reversed, centred, tapered; // as the line numbers them
    bool has_map = false;                           // an element function
    std::optional<size_t> hop;                      // along the first axis, from one transform of the batch to the next

    // Worked out from the rest of the case.
    bool is_complex = false;
    std::vector<size_t> extents; // of the whole axes
    std::vector<Window> windows;
    std::vector<size_t> counts; // stored, for each index

    size_t planes() const { return is_planar && is_complex ? 2 : 1; }
    size_t parts() const { return is_complex ? 2 : 1; }
    size_t end() const; // one past the last addressed element
};

struct Case {
    std::string line;
    std::set<std::string> keys; // its words after the kind, without numbers and values
    Domain domain = Domain::c2c;
    std::vector<size_t> lengths, loops;
    std::vector<clfftxKind> kinds;
    size_t batch = 0, mebibytes = 0, next_batch = 0, repeats = 1;
    Side input, output;
    Fill fill = Fill::random;
    bool is_double = false, is_fast = false, only_forward = false, only_backward = false;
    bool in_place = false, same_buffer = false, unaligned = false, default_strides = false, transposed = false;
    bool restricted = false, own_scratch = false, float_scales = false, exact = false, in_host_memory = false;
    double magnitude = 1; // of the input and of the filters
    std::optional<double> forward_scale, backward_scale;

    bool convolves = false, has_function = false, has_energies = false;
    size_t convolution_flags = 0, filters = 1, channels = 1, spectra_gap = 0, function_buffers = 0;

    std::vector<size_t> taps;
    clfftxMode mode = CLFFTX_FULL;
    clfftxMeasure measure = CLFFTX_VALUE;
    double floor = 0;
    size_t options = 0;

    std::string profile, refusal;

    // `batch` replaces the line's, unless it is 0.
    static Case parse(const std::string &line, size_t batch = 0);

    size_t rank() const { return lengths.size(); }
    size_t points() const;
    size_t items() const; // transforms of the loops and the batch
    bool has(const std::string &key) const { return keys.count(key); }
    bool is_smooth() const;
    bool is_real_dft() const { return domain == Domain::r2c || domain == Domain::c2r; }
    bool works_in_spectrum() const { return convolves || has_function || !taps.empty(); }
    clfftxKind kind(size_t axis) const { return kinds.empty() ? CLFFTX_DFT : kinds[axis]; }
    bool has_real_spectrum() const;
    size_t halved_axis() const; // the rank if there is none
    bool sums() const { return output.hop.has_value(); }
    bool shares_buffers() const { return in_place || same_buffer; }
    std::vector<clfftDirection> directions() const;
    std::vector<size_t> spectrum_extents() const;
    size_t matrix_entries() const;
    clfftxStorage storage_of(const Side &side) const; // CLFFTX_NATIVE only for doubles
};

template <class T> bool contains(const std::vector<T> &list, T value) {
    return std::find(list.begin(), list.end(), value) != list.end();
}
inline bool is_negative(size_t stride) { return ptrdiff_t(stride) < 0; }
size_t product(const std::vector<size_t> &factors);
// The offset of each combination of indices `first` to `last` - 1, the first one fastest.
std::vector<size_t> offsets_of(const std::vector<size_t> &counts, const std::vector<size_t> &strides, size_t first,
                               size_t last);
