// The host's image of a strided buffer of any storage type.
#pragma once

#include <complex>

#include "case.h"

using Value = std::complex<long double>;

// Repeated, each is a NaN in half, float and double. They differ, so that a copy of one onto another shows.
enum Sentinel : uint16_t { INPUT_SENTINEL = 0xfff9, OUTPUT_SENTINEL, SCRATCH_SENTINEL };
Bytes sentinels(size_t bytes, Sentinel sentinel);

struct Storage {
    clfftxStorage type; // CLFFTX_NATIVE is double

    size_t bytes() const;
    bool is_integer() const { return type >= CLFFTX_U8; }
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
    template <class Planes> auto *scalar(Planes &planes, size_t element, size_t part) const {
        return side.planes() == 2 ? &planes[part][element * storage.bytes()]
                                  : &planes[0][(element * side.parts() + part) * storage.bytes()];
    }

    Storage storage;
    const Side &side;
};
