// Measurements, and their CSV form.
#pragma once

#include <cmath>
#include <map>

#include "timed_case.h"

// One library on one case. What was not measured is NaN.
struct Cell {
    std::string status = "ok"; // or wrong, refuses, fails, missing (the library), not run
    double seconds = NAN, copy_seconds = NAN, error = NAN, plan_seconds = NAN, enqueue_seconds = NAN,
           scratch_bytes = NAN;
    std::string note;

    bool is_ok() const { return status == "ok"; }
};

struct Row {
    size_t index;
    TimedCase shape;
    std::string device;
    std::map<std::string, Cell> cells; // by library

    // NaN unless the library ran and was right.
    double value(const std::string &library, double Cell::*field) const;
    double seconds(const std::string &library) const { return value(library, &Cell::seconds); }
    // A padded case's input is too small a part of its work to compare with.
    double copies(const std::string &library) const {
        return shape.has("padded") ? NAN : seconds(library) / value(library, &Cell::copy_seconds);
    }
    double faster_of(const std::string &one, const std::string &other) const {
        return std::fmin(seconds(one), seconds(other));
    }
    bool is_batched() const { return shape.batch > 1; }
};

using Results = std::vector<Row>;

extern const char CSV_HEADER[];
std::string to_csv(const Row &row);
// Files from shards, or from runs with other libraries, merge case by case.
Results read_results(const std::vector<std::string> &paths);

std::vector<std::string> libraries_in(const Results &results);
std::string title_of(const std::string &library);
std::string label_of(const TimedCase &c);
