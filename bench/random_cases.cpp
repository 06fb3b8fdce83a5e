// TimedCase lists drawn from a seed.
#include <algorithm>
#include <cmath>
#include <set>

#include "timed_case.h"
#include "random.h"

namespace {

// Powers of two and 7-smooth lengths are drawn more often than chance would, as programs choose them.
size_t draw_length(Random &random, double smallest, double largest, bool smooth) {
    size_t length = random.log_uniform(smallest, largest);
    if (!smooth) return length;
    size_t style = random.below(5);
    if (style == 0) return size_t(1) << std::ilogb(double(length));
    length = smooth_below(length);
    while (style > 2 && (length % 11 == 0 || length % 13 == 0)) length = smooth_below(length - 1);
    return length;
}

std::string draw_shape(Random &random, double most_points) {
    size_t rank = random.pick<size_t>({1, 1, 1, 2, 2, 3});
    bool smooth = random.chance(0.7);
    if (rank == 1 && random.chance(0.6)) most_points = std::min(most_points, 32768.0);
    double largest = std::pow(most_points, 1.0 / rank);
    std::string shape;
    for (size_t axis = 0; axis < rank; axis++)
        shape += format("%s%zu", axis ? "x" : "", draw_length(random, 8, largest, smooth));
    return shape;
}

} // namespace

std::vector<TimedCase> sweep_cases(uint64_t seed, size_t count, size_t mebibytes) {
    Random random(seed);
    std::vector<TimedCase> cases;
    while (cases.size() < count) {
        std::string kind = random.pick<std::string>({"c2c", "c2c", "c2c", "r2c", "c2r"});
        const char *precision = random.chance(0.2) ? "f64" : "f32";
        std::string shape = draw_shape(random, (mebibytes ? mebibytes : 64) * MIB / 64.0), options;
        bool is_complex = kind == "c2c", in_place = random.chance(0.3);
        if (is_complex && random.chance(0.4)) options += " backward";
        if (in_place) options += " inplace";
        if ((is_complex || !in_place) && random.chance(0.15)) options += " planar";
        if (is_complex && mebibytes && random.chance(0.2)) options += " strided";
        cases.push_back(TimedCase(kind + format(" %s %s %zu", precision, shape.c_str(), mebibytes) + options));
    }
    return cases;
}

std::vector<TimedCase> accuracy_cases(uint64_t seed, size_t every_length_to, size_t samples, size_t longest) {
    Random random(seed);
    std::set<size_t, std::greater<>> lengths; // the longest first, since their references take longest
    for (size_t length = 1; length <= every_length_to; length++) lengths.insert(length);
    // One sample from each equal step of the logarithm, smooth and arbitrary in turn.
    double first = every_length_to + 1, ratio = std::pow(longest / first, 1.0 / std::max<size_t>(samples, 1));
    for (size_t step = 0; step < samples && ratio > 1; step++) {
        size_t length = random.log_uniform(first * std::pow(ratio, step), first * std::pow(ratio, step + 1));
        lengths.insert(step % 2 ? length : smooth_below(length));
    }
    if (samples) lengths.insert(longest);

    std::vector<TimedCase> cases;
    for (size_t length : lengths)
        for (const char *precision : {"f32", "f64"}) {
            size_t batch = std::clamp<size_t>(65536 / length, 1, 256);
            cases.push_back(TimedCase(format("c2c %s %zu 0 batch=%zu", precision, length, batch)));
        }
    return cases;
}
