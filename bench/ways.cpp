#include "ways.h"

#include <unistd.h>

#include "timer.h"

ClfftPlan &Ways::plan(const TimedCase &c) {
    ClfftPlan &made = plans.emplace_back(library, device, c);
    made.state(c, Attachments(device, Reference(c)));
    return made;
}

Workload &Ways::workload(const TimedCase &c) {
    Workload &made = workloads.emplace_back(device, c);
    // The timeout is for the library.
    unsigned seconds_left = alarm(0);
    made.await_reference();
    alarm(seconds_left);
    return made;
}

void Ways::add(const std::string &title, const std::vector<Call> &calls, Use use) {
    std::vector<std::function<void()>> steps;
    for (Call call : calls) {
        const Arrays &arrays = call.workload->arrays(*memory);
        steps.push_back([call, direction = call.workload->shape.direction(), input = handles_of(arrays.input),
                         output = handles_of(arrays.output)]() mutable {
            if (call.sets_batch) call.plan->set_batch(call.workload->shape.batch);
            call.plan->enqueue(direction, input.data(), output.data());
        });
    }
    Way &way = ways.emplace_back();
    way.title = title;
    way.use = use;
    way.enqueue_all = [steps] {
        for (const auto &step : steps) step();
    };
    try {
        for (size_t number = 0; number < 2 * calls.size(); number++) {
            Workload &workload = *calls[number % calls.size()].workload;
            workload.arrays(*memory).reset();
            double start = seconds_now();
            steps[number % calls.size()]();
            memory->finish();
            if (number < calls.size()) way.first_seconds += seconds_now() - start;
            double error = workload.error(*memory, false);
            if (!(error <= workload.shape.largest_right_error())) way.fault = format("wrong (error %.2g)", error);
            way.error = std::max(way.error, error);
        }
    } catch (const Refusal &refusal) {
        way.fault = format("refuses (%s)", refusal.what());
    }
    if (!way.fault.empty()) printf("  %-24s %s\n", title.c_str(), way.fault.c_str());
}

void Ways::time(const Options &options, bool is_gpu) {
    std::map<size_t, Timer> timers; // by way
    for (int round = 0; round < options.rounds(); round++)
        for (size_t index = 0; index < ways.size(); index++) {
            if (!ways[index].fault.empty() || ways[index].use == UNTIMED) continue;
            for (Workload &workload : workloads) workload.arrays(*memory).restore_input();
            memory->finish();
            timers.try_emplace(index, *memory, ways[index].enqueue_all, options.round_seconds(is_gpu))
                .first->second.add_round();
        }
    for (const auto &[index, timer] : timers) {
        const Way &way = ways[index];
        double seconds = timer.medians().seconds;
        printf("  %-24s %10.1f us  error %.1e  first %6.0f ms", way.title.c_str(), seconds * 1e6, way.error,
               way.first_seconds * 1e3);
        for (const auto &[other, baseline] : timers)
            if (way.use == HABIT && ways[other].use == BASELINE)
                printf("  %.2f x %s", seconds / baseline.medians().seconds, ways[other].title.c_str());
        puts("");
    }
}

bool Ways::are_right() const {
    return std::all_of(ways.begin(), ways.end(), [](const Way &way) { return way.fault.empty(); });
}
