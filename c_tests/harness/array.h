// The host's image of a strided buffer of any storage type.
#pragma once

#include <complex>

#include "case.h"

using Value = std::complex<long double>;
using Dense = std::vector<Value>;

// Repeated, each is a NaN in every floating-point type. They differ, so that a copy of one onto another shows.
enum Sentinel : uint16_t { INPUT_SENTINEL = 0xfff9, OUTPUT_SENTINEL, SCRATCH_SENTINEL };
Bytes sentinels(size_t bytes, Sentinel sentinel);

struct Storage {
    clfftxStorage type; // CLFFTX_NATIVE is double

    size_t bytes() const;
    bool is_integer() const { return type >= CLFFTX_U8 && type <= CLFFTX_S8; }
    double least() const;
    double most() const;
    double read(const unsigned char *at) const;
    void write(unsigned char *at, double value) const;
    // The most that correct rounding moves a value.
    double rounding(double value) const;
};

// Addresses one side's scalars in its planes.
struct View {
    View(const Case &c, const Side &side) : storage{c.storage_of(side)}, side(side) {}

    size_t element_bytes() const { return storage.bytes() * side.parts() / side.planes(); }
    // With the padding after the last transform, which some libraries touch.
    size_t plane_bytes() const {
        size_t padded = is_negative(side.strides.back()) ? 0 : side.counts.back() * side.strides.back();
        return std::max(side.end(), padded) * element_bytes();
    }
    template <class Planes> auto *scalar(Planes &planes, size_t element, size_t part) const {
        return side.planes() == 2 ? &planes[part][element * storage.bytes()]
                                  : &planes[0][(element * side.parts() + part) * storage.bytes()];
    }

    Storage storage;
    const Side &side;
};

// The stored elements of one side.
struct Elements : View {
    Elements(const Case &c, const Side &side);

    // Calls `visit` with the offset of each.
    template <class Visit> void for_each(Visit visit) const {
        for (size_t item : items)
            for (size_t array : arrays)
                for (size_t point : points) visit(item + array + point);
    }
    // Applies the side's tapers and its element function, and on the output the measure between them. A sum's
    // decibels are left as power.
    void apply_stages(std::vector<Dense> &item_arrays, size_t item) const;
    // A whole packed array for each channel, from the planes that start at `first` and `second`.
    std::vector<Dense> read_item(const unsigned char *first, const unsigned char *second, size_t item) const;

    // An element's offset is the sum of one of each. An array is one channel of one filter.
    std::vector<size_t> points, arrays, items;
    std::vector<size_t> dense_indices; // of the points, in a whole packed array
    const Case &c;
};
