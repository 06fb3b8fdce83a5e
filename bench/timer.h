#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "memory.h"

struct Timing {
    double seconds, enqueue_seconds;
};

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// Rounds of back-to-back calls, each ended by one wait. Sizing the rounds is the warm-up.
class Timer {
  public:
    Timer(Memory &memory, std::function<void()> enqueue, double round_seconds)
        : memory(memory), enqueue(std::move(enqueue)) {
        for (int attempt = 0; attempt < 2; attempt++) calls = std::ceil(round_seconds / run().seconds);
    }

    void add_round() {
        // The device may have to switch over from another library's context.
        enqueue();
        memory.finish();
        Timing timing = run();
        times.push_back(timing.seconds);
        enqueue_times.push_back(timing.enqueue_seconds);
    }

    Timing medians() const { return {median(times), median(enqueue_times)}; }

  private:
    Timing run() {
        // Later calls of a round may wait for room in the driver's queue, which is not the library's cost.
        constexpr size_t UNHINDERED_CALLS = 16;
        size_t first_calls = std::min(calls, UNHINDERED_CALLS);
        double start = seconds_now();
        for (size_t call = 0; call < first_calls; call++) enqueue();
        double enqueued = seconds_now();
        for (size_t call = first_calls; call < calls; call++) enqueue();
        memory.finish();
        return {(seconds_now() - start) / calls, (enqueued - start) / first_calls};
    }

    Memory &memory;
    std::function<void()> enqueue;
    size_t calls = 1;
    std::vector<double> times, enqueue_times;
};

// The driver does this at its first build, which no library should be charged for.
inline void load_compiler(const TestDevice &device) {
    build_program(device, "__kernel void first(__global int *data) { *data = 0; }");
}
