// Cases run in worker processes, so that a library that crashes or hangs costs only its own case, and so
// that the drivers' slow compilers run side by side.
#pragma once

#include <sys/mman.h>

#include <atomic>
#include <functional>

#include "basics.h"

// What a worker shares with its supervisor, and leaves to its successor if it dies.
struct Progress {
    static constexpr int NONE = -1, MOST_LIBRARIES = 8;
    long case_index = NONE;
    int library = NONE;
    char cause[256] = {};
    char failures[MOST_LIBRARIES][256] = {}; // on this case
};

class Seat {
  public:
    Seat(Progress &progress, std::atomic<long> &next_case, int lock_file, unsigned timeout)
        : progress(progress), next_case(next_case), lock_file(lock_file), timeout(timeout) {}

    // The case that a predecessor left, or else a new one.
    size_t take_case();
    void finish_case() { progress = Progress{}; }
    // Why the library ended a predecessor on this case; "" if it did not.
    std::string failure_of(int library) const { return progress.failures[library]; }
    // If `step` throws, crashes or hangs, the worker ends and the library is blamed.
    void guard(int library, const std::function<void()> &step);

    // Any number of workers may prepare, or one may time. Waiting timers hold back new preparers.
    void begin_preparing();
    void begin_timing();
    void end_turn();

  private:
    void lock(short type, int byte);

    Progress &progress;
    std::atomic<long> &next_case;
    int lock_file;
    unsigned timeout;
};

// Memory that workers share, if it is made before they start.
template <class T> T *shared_array(size_t count) {
    void *memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    for (size_t index = 0; index < count; index++) new (static_cast<T *>(memory) + index) T{};
    return static_cast<T *>(memory);
}

// Returns false if a worker died outside any library. The caller must not have used OpenCL.
bool run_team(size_t jobs, unsigned timeout, const std::function<void(Seat &)> &work);
