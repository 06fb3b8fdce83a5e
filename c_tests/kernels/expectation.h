// A case's buffers before a transform, and the verdict on them after it. No OpenCL here.
#pragma once

#include "reference.h"

using Planes = std::vector<Bytes>;

// The stored elements of one side.
struct Elements : View {
    Elements(const Case &c, const Side &side);

    // Calls `visit` with the offset of each.
    template <class Visit> void for_each(Visit visit) const {
        for (size_t item : items)
            for (size_t array : arrays)
                for (size_t point : points) visit(item + array + point);
    }

    // An element's offset is the sum of one of each. An array is one channel of one filter.
    std::vector<size_t> points, arrays, items;
    std::vector<size_t> dense_indices; // of the points, in a whole packed array
};

class Expectation {
  public:
    // `guard` bytes of sentinels follow each output plane.
    Expectation(const Case &c, size_t guard);

    // Returns the error as a fraction of the tolerance, or throws a Failure.
    double check_values(clfftDirection direction, const Planes &after) const;
    void check_sentinels(Planes after) const;

    const Case &c;
    const Spectra spectra;
    const Elements in, out;
    Planes input, output; // the same contents when the case shares its buffers

  private:
    void fill_input();
    std::vector<Dense> read_input(size_t item) const;

    size_t period; // in a large batch the data repeats, and so does the reference
};
