// Several ways to make the same calls, which are checked and then timed in turns.
#pragma once

#include <functional>
#include <list>

#include "options.h"
#include "workload.h"

class Ways {
  public:
    enum Use { HABIT, BASELINE, UNTIMED };
    struct Call {
        ClfftPlan *plan;
        Workload *workload;
        bool sets_batch = false; // to the workload's
    };

    Ways(const Module &library, const TestDevice &device) : library(library), device(device) {}

    // Both live as long as this. The plan is not baked.
    ClfftPlan &plan(const TimedCase &c);
    Workload &workload(const TimedCase &c);

    // Makes the calls twice: the first time with whatever planning they need, and each time with a check.
    // Prints a fault at once.
    void add(const std::string &title, const std::vector<Call> &calls, Use use = HABIT);
    // Prints each way's time, and a habit's as a multiple of each baseline's.
    void time(const Options &options, bool is_gpu);
    bool are_right() const;
    double last_error() const { return ways.back().error; }

    const Module &library;
    const TestDevice &device;

  private:
    struct Way {
        std::string title, fault;
        std::function<void()> enqueue_all;
        Use use;
        double first_seconds = 0, error = 0;
    };

    std::unique_ptr<Memory> memory = opencl_memory(device);
    std::list<Workload> workloads;
    std::list<ClfftPlan> plans;
    std::vector<Way> ways;
};
