// Ways of calling the API that programs have a habit of, each against the plain way. See README.md.
#include <sys/resource.h>

#include "measure.h"
#include "timer.h"
#include "ways.h"

namespace {

TimedCase with(const TimedCase &c, const std::string &words) { return TimedCase(c.line + " " + words); }

void add_grown(Ways &ways, const TimedCase &c) {
    Workload &one = ways.workload(with(c, "batch=1")), &all = ways.workload(c);
    ClfftPlan &plan = ways.plan(one.shape);
    ways.add("at batch 1", {{&plan, &one}}, Ways::UNTIMED);
    plan.set_batch(c.batch);
    ways.add("first used at batch 1", {{&plan, &all}});
    ways.add("plain", {{&ways.plan(c), &all}}, Ways::BASELINE);
}

void add_varying(Ways &ways, const TimedCase &c) {
    std::vector<Ways::Call> plain, varying;
    size_t most = c.batch;
    ClfftPlan &plan = ways.plan(c);
    for (size_t batch : {size_t(1), most, size_t(3), most - 1, most / 64, most / 2, most / 8, most * 3 / 4}) {
        Workload &workload = ways.workload(with(c, format("batch=%zu", std::clamp<size_t>(batch, 1, most))));
        plain.push_back({&ways.plan(workload.shape), &workload});
        varying.push_back({&plan, &workload, true});
    }
    ways.add("a new batch each call", varying);
    ways.add("plain", plain, Ways::BASELINE);
}

// Each multiplies by the number in its user data.
void add_callbacks(Ways &ways, const TimedCase &c) {
    constexpr int GAIN = 2;
    const struct {
        const char *title, *body;
        int local_bytes;
    } callbacks[] = {
        {"callback", "    Real gain = *(__global int *)user;\n", 0},
        {"barrier in a comment", "    Real gain = *(__global int *)user; /* needs no barrier */\n", 0},
        {"barrier in a name", "    Real barrier_height = *(__global int *)user, gain = barrier_height;\n", 0},
        {"real barrier",
         "    if (get_local_id(0) == 0) *(__local int *)shared = *(__global int *)user;\n"
         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
         "    Real gain = *(__local int *)shared;\n"
         "    barrier(CLK_LOCAL_MEM_FENCE);\n",
         16}};
    cl_mem gain = make_buffer(&ways.device, sizeof GAIN, &GAIN); // never released, since clFFT does not retain it
    ways.add("plain", {{&ways.plan(c), &ways.workload(c)}}, Ways::BASELINE);
    Workload &scaled = ways.workload(with(c, format("fscale=%d bscale=%d", GAIN, GAIN)));
    std::string real = c.is_double ? "double" : "float", element = real + (c.input.is_complex ? "2" : "");
    for (auto [title, body, local_bytes] : callbacks) {
        std::string source = "#define Real " + real + "\n" + element +
                             " pre(__global void *input, uint offset, __global void *user" +
                             (local_bytes ? ", __local void *shared" : "") + ") {\n" + body +
                             "    return gain * ((__global " + element + " *)input)[offset];\n}\n";
        ClfftPlan &plan = ways.plan(c);
        plan.set_callback(PRECALLBACK, source, local_bytes, gain);
        ways.add(title, {{&plan, &scaled}}, strstr(body, "barrier") ? Ways::HABIT : Ways::BASELINE);
    }
}

double peak_mebibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024.0;
}

class Habits {
  public:
    Habits(const Options &options, bool is_gpu) : options(options), is_gpu(is_gpu) {}

    bool measure(const std::string &habit, const TimedCase &c) const {
        printf("%s %s\n", habit.c_str(), c.line.c_str());
        if (habit == "bake") return compare_bakes(c);
        if (habit != "barrier") return time(options.clfftx_path, c, habit == "grown" ? add_grown : add_varying);
        bool is_right = time(options.clfftx_path, c, add_callbacks);
        if (options.quick) return is_right;
        printf("%s %s, on clFFT\n", habit.c_str(), c.line.c_str());
        time(options.clfft_path, c, add_callbacks);
        return is_right;
    }

  private:
    // The process has no peak of memory and no kernels from earlier work, and a crash or a hang costs only this.
    bool in_new_process(const std::string &path, const TimedCase &c, const std::function<void(Ways &)> &work) const {
        bool &is_right = *shared_array<bool>(1);
        bool is_complete = run_team(1, options.timeout, [&](Seat &seat) {
            if (std::string cause = seat.failure_of(0); !cause.empty()) {
                printf("  fails (%s)\n", cause.c_str());
                return;
            }
            if (!c.profile.empty()) setenv("CLFFTX_DEVICE_PROFILE", c.profile.c_str(), 1);
            TestDevice device = open_device_silently();
            load_compiler(device);
            seat.guard(0, [&] {
                Module library({path});
                set_up(library);
                Ways ways(library, device);
                work(ways);
                is_right = ways.are_right();
            });
        });
        return is_complete && is_right;
    }

    bool time(const std::string &path, const TimedCase &c, void add(Ways &, const TimedCase &)) const {
        return in_new_process(path, c, [&](Ways &ways) {
            add(ways, c);
            ways.time(options, is_gpu);
        });
    }

    bool compare_bakes(const TimedCase &c) const {
        std::vector<size_t> smooth;
        for (size_t length : c.lengths) smooth.push_back(smooth_below(length));
        std::string plain = c.line, lengths = " " + joined(c.lengths, "x");
        plain.replace(plain.find(lengths), lengths.size(), " " + joined(smooth, "x"));
        double &plain_seconds = *shared_array<double>(1);
        auto bake = [&](const TimedCase &shape, bool is_plain) {
            return in_new_process(options.clfftx_path, shape, [&](Ways &ways) {
                double start = seconds_now(), before = peak_mebibytes();
                ClfftPlan &plan = ways.plan(shape);
                plan.bake();
                double seconds = seconds_now() - start, peak = peak_mebibytes();
                ways.add("", {{&plan, &ways.workload(shape)}}, Ways::UNTIMED);
                std::string title = (is_plain ? "plain, " : "") + joined(shape.lengths, "x");
                std::string ratio = plain_seconds ? format("  %.2f x plain", seconds / plain_seconds) : "";
                printf("  %-24s %10.2f s   error %.1e  peak %.0f MiB, of which the bake %.0f%s\n", title.c_str(),
                       seconds, ways.last_error(), peak, peak - before, ratio.c_str());
                if (is_plain) plain_seconds = seconds;
            });
        };
        bool is_right = bake(TimedCase(plain), true);
        return bake(c, false) && is_right;
    }

    const Options &options;
    bool is_gpu;
};

std::pair<std::string, TimedCase> parse_habit(const std::string &line) {
    size_t end = std::min(line.find_first_of(" \t"), line.size());
    std::string habit = line.substr(0, end);
    if (!std::set<std::string>{"grown", "varying", "barrier", "bake"}.count(habit))
        throw std::runtime_error("'" + line + "' starts with none of grown, varying, barrier and bake");
    TimedCase c(line.substr(end));
    if (c.is_extension() || c.has("strided") || c.has("planar"))
        throw std::runtime_error("'" + line + "': a habit takes a packed, interleaved DFT");
    return {habit, c};
}

} // namespace

bool measure_habits(const Options &options, bool is_gpu) {
    std::vector<std::pair<std::string, TimedCase>> lines;
    for (const std::string &line : options.lines()) lines.push_back(parse_habit(line));
    Habits habits(options, is_gpu);
    bool is_right = true;
    for (size_t position = 0, index; (index = options.shard.case_at(position)) < lines.size(); position++)
        is_right &= habits.measure(lines[index].first, lines[index].second);
    return is_right;
}
