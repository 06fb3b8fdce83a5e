#pragma once

#include "options.h"
#include "team.h"

struct Run {
    Options options;
    std::vector<TimedCase> cases;
    bool is_gpu;
    int csv_file; // opened to append
};

// One worker's share of a run. It prints each case and appends it to the CSV as soon as it is done.
void measure_cases(const Run &run, Seat &seat);

// Prints each habit beside the plain way. Returns false if clfftx refused, failed or was wrong.
bool measure_habits(const Options &options, bool is_gpu);
