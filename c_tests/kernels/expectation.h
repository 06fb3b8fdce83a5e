// A case's buffers before a transform, and the verdict on them after it. No OpenCL here.
#pragma once

#include "reference.h"

using Planes = std::vector<Bytes>;

class Expectation {
  public:
    // `guard` bytes of sentinels follow each output plane.
    Expectation(const Case &c, size_t guard);

    // Returns the error as a fraction of the tolerance, or throws a Failure.
    double check_values(clfftDirection direction, const Planes &after) const;
    void check_energies(const Bytes &after) const;
    void check_sentinels(Planes after) const;

    const Case &c;
    const Reference reference;
    const Elements in, out;
    Planes input, output; // the same contents when the case shares its buffers

  private:
    void fill_input();

    size_t period; // in a large batch the data repeats, and so does the reference
};
