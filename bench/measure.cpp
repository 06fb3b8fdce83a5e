#include "measure.h"

#include <unistd.h>

#include <algorithm>

#include "library.h"
#include "report.h"
#include "timer.h"

namespace {

class Worker {
  public:
    Worker(const Run &run, Seat &seat) : run(run), options(run.options), seat(seat) {
        if (options.plans_cold()) load_compiler(device);
        for (const std::string &name : options.libraries) entries.emplace_back().name = name;
    }

    Row measure(size_t index) {
        const TimedCase &c = run.cases[index];
        for (size_t number = 0; number < entries.size(); number++) {
            Entry &entry = entries[number];
            entry.cell = {};
            if (std::string cause = seat.failure_of(number); !cause.empty()) entry.give_up("fails", cause);
        }
        for_each_running([&](Entry &entry) { admit(entry, c); });
        if (options.prebuild) {
            for_each_running([&](Entry &entry) { bake_only(entry, c); });
        } else {
            prepare(c);
            for_each_running([&](Entry &entry) { plan(entry, c); });
            for (auto &workload : workloads) workload.second->await_reference();
            for_each_running([&](Entry &entry) { check(entry, c); });
        }
        if (options.is_timed()) {
            seat.begin_timing();
            time_all();
        }
        Row row{index, c, device.name, {}};
        for (size_t number = 0; number < entries.size(); number++) {
            Entry &entry = entries[number];
            if (entry.plan) seat.guard(number, [&] { entry.plan.reset(); });
            row.cells[entry.name] = entry.cell;
        }
        for (Entry &entry : entries)
            if (entry.library && options.plans_cold()) entry.library->forget();
        return row;
    }

  private:
    struct Entry {
        std::string name;
        std::unique_ptr<Library> library;
        Workload *workload = nullptr;
        std::unique_ptr<Plan> plan;
        Cell cell;

        void give_up(const char *status, const std::string &note) { cell.status = status, cell.note = note; }
    };

    std::unique_ptr<Library> open(const std::string &name) {
        if (name == "cufft") return open_cufft();
        if (name == "fftw") return open_fftw();
        if (name == "vkfft") return open_vkfft(options.folder + "/vkfft.so", device, *memory);
        if (name == "clfft") return open_clfft_api(options.clfft_path, ClfftFlavour::original, device, *memory);
        auto flavour = name == "portable" ? ClfftFlavour::portable : ClfftFlavour::clfftx;
        return open_clfft_api(options.clfftx_path, flavour, device, *memory);
    }

    void admit(Entry &entry, const TimedCase &c) try {
        if (!entry.library) entry.library = open(entry.name);
        if (c.is_extension() && !entry.library->takes_extension(c)) entry.give_up("not run", "");
    } catch (const Refusal &refusal) {
        entry.give_up("missing", refusal.what());
    }

    void for_each_running(const std::function<void(Entry &)> &step) {
        for (size_t number = 0; number < entries.size(); number++)
            if (entries[number].cell.is_ok()) seat.guard(number, [&] { step(entries[number]); });
    }

    // Lines that differ only in their profile share the data, the buffers and the reference.
    void prepare(const TimedCase &c) {
        if (c.name != prepared_name) workloads.clear();
        prepared_name = c.name;
        for (Entry &entry : entries) {
            if (!entry.cell.is_ok()) continue;
            TimedCase variant = c;
            if (!entry.library->has_planar()) variant.input.is_planar = variant.output.is_planar = false;
            auto &workload = workloads[variant.input.is_planar || variant.output.is_planar];
            if (!workload) workload = std::make_unique<Workload>(device, variant);
            entry.workload = workload.get();
        }
    }

    void bake_only(Entry &entry, const TimedCase &c) try {
        Arrays arrays{};
        Attachments attachments(device, Reference(c));
        arrays.attachments = &attachments;
        double start = seconds_now();
        entry.plan = entry.library->plan(c, arrays);
        entry.cell.plan_seconds = seconds_now() - start;
    } catch (const Refusal &refusal) {
        entry.give_up("refuses", refusal.what());
    }

    void plan(Entry &entry, const TimedCase &c) {
        Memory &home = entry.library->memory();
        const Arrays &arrays = entry.workload->arrays(home);
        TimedCase variant = entry.workload->shape;
        variant.profile = c.profile;
        arrays.reset();
        try {
            double start = seconds_now();
            entry.plan = entry.library->plan(variant, arrays);
            entry.plan->enqueue();
            home.finish();
            entry.cell.plan_seconds = seconds_now() - start;
            entry.cell.scratch_bytes = entry.plan->scratch_bytes;
        } catch (const Refusal &refusal) {
            home.finish();
            entry.give_up("refuses", refusal.what());
        }
    }

    void check(Entry &entry, const TimedCase &c) {
        Memory &home = entry.library->memory();
        entry.workload->arrays(home).reset();
        entry.plan->enqueue();
        home.finish();
        entry.cell.error = entry.workload->error(home, options.quick);
        if (!(entry.cell.error <= c.largest_right_error()))
            entry.give_up("wrong", format("error %.2g", entry.cell.error));
    }

    void time_all() {
        if (workloads.empty()) return;
        double round_seconds = options.round_seconds(run.is_gpu);
        if (copied_name != prepared_name) {
            const Arrays &arrays = workloads.rbegin()->second->arrays(*memory);
            Timer copy(*memory, [&] { arrays.restore_input(); }, round_seconds);
            for (int round = 0; round < 7; round++) copy.add_round();
            copy_seconds = copy.medians().seconds;
            copied_name = prepared_name;
        }
        // The libraries take turns, so that a drift in the host's speed touches all alike.
        std::map<std::string, Timer> timers;
        for (int round = 0; round < options.rounds(); round++)
            for_each_running([&](Entry &entry) {
                Memory &home = entry.library->memory();
                entry.workload->arrays(home).restore_input();
                home.finish();
                auto enqueue = [&entry] { entry.plan->enqueue(); };
                timers.try_emplace(entry.name, home, enqueue, round_seconds).first->second.add_round();
            });
        for_each_running([&](Entry &entry) {
            Timing timing = timers.at(entry.name).medians();
            entry.cell.seconds = timing.seconds;
            entry.cell.copy_seconds = copy_seconds;
            if (entry.name != "fftw") entry.cell.enqueue_seconds = timing.enqueue_seconds;
        });
    }

    const Run &run;
    const Options &options;
    Seat &seat;
    TestDevice device = open_device_silently();
    std::unique_ptr<Memory> memory = opencl_memory(device);
    std::vector<Entry> entries;
    std::map<bool, std::unique_ptr<Workload>> workloads; // by whether the data is planar
    std::string prepared_name, copied_name;
    double copy_seconds = NAN;
};

void write_whole(int file, const std::string &text) {
    if (write(file, text.data(), text.size()) != ssize_t(text.size())) throw std::runtime_error("cannot write results");
}

} // namespace

void measure_cases(const Run &run, Seat &seat) {
    const Options &options = run.options;
    seat.begin_preparing();
    Worker worker(run, seat);
    for (size_t index; (index = options.shard.case_at(seat.take_case())) < run.cases.size();) {
        Row row = worker.measure(index);
        write_whole(run.csv_file, to_csv(row));
        write_whole(STDOUT_FILENO, progress_line(row, options.libraries));
        seat.finish_case();
        if (!options.is_timed()) continue;
        seat.end_turn();
        seat.begin_preparing();
    }
    // Still inside a turn, so that freeing the device's memory disturbs no timing.
    _exit(0);
}
