#pragma once

#include "timed_case.h"

inline const std::vector<std::string> LIBRARY_NAMES = {"clfftx", "portable", "cufft", "vkfft", "clfft", "fftw"};

struct Options {
    std::string mode; // empty: the list that suits the device
    std::vector<std::string> files;
    std::vector<std::string> libraries; // empty: those that suit the mode and the device
    std::string folder;                 // of this program
    std::string clfftx_path, clfft_path, csv, markdown, speed_chart, error_chart;
    size_t seed = 1, count = 48, mebibytes = 256, every_length_to = 512, longest = 1 << 24;
    Shard shard;
    size_t jobs = 0, timeout = 120;
    bool require_gpu = false, quick = false, prebuild = false, cached = false;

    static Options parse(int argc, char **argv);

    std::vector<std::string> lines() const; // of the files, or else of the mode's own list
    bool is_timed() const { return mode != "accuracy" && !prebuild; }
    int rounds() const { return quick ? 3 : 7; }
    double round_seconds(bool is_gpu) const { return is_gpu ? (quick ? 0.002 : 0.005) : quick ? 0.02 : 0.06; }
    bool plans_cold() const { return is_timed() && !quick && !cached; }
};
