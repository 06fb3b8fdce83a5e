#pragma once

#include "plan.h"

struct Setting {
    Module library;
    TestDevice device;
    std::string profile; // all that CLFFTX_DEVICE_PROFILE holds for this case
    bool describes;      // print each plan's passes
};

// Each returns the largest error as a fraction of its tolerance, or throws a Failure.
double run_case(const Setting &setting, const Case &c);
// For sizes that the host would take minutes over: a packed DFT of known signals, made and checked on the device.
double run_huge_case(const Setting &setting, const Case &c);

std::vector<std::string> random_lines(uint64_t seed, size_t count, size_t most_points, size_t most_mebibytes);
