// Tests real kernels through the C API. README.md in this folder describes the cases.
#include <unistd.h>

#include <algorithm>
#include <map>

#include "runner.h"
#include "team.h"

namespace {

const char USAGE[] = R"(usage: kernel-tests [FILE | 'CASE']... [OPTIONS]
  --random COUNT   add seeded random cases: --seed S (1), --max-points N for one transform (4096)
  --mib M          make the random cases large batches, of M/10 to M MiB, and run each three times
  --huge           known answers, made and checked on the device; with no cases given, those for an 80 GB GPU
  --profile TEXT   CLFFTX_DEVICE_PROFILE, ahead of each case's own
  --shard I/N      only the cases whose index modulo N is I
  --jobs N         worker processes (1)
  --timeout S      seconds for one case (300)
  --require-gpu    stop unless the device is a GPU
  --quiet          print only failures and the total
  --verbose        print each plan's passes, and what the library and the driver log
  --list           print the cases and stop
)";

const std::vector<std::string> HUGE_LINES = {"c2c 134217728",
                                             "c2c 134217728 f64 inplace",
                                             "c2c 129140163 inplace",
                                             "r2c 33554432",
                                             "c2r 33554432 inplace",
                                             "r2c 33554432 f64",
                                             "c2c 1000003 batch=200",
                                             "c2c 1000003 f64",
                                             "r2c 1000003 batch=3",
                                             "c2c 16777259",
                                             "c2c 1073741824",
                                             "c2c 1024x1024x1024 inplace",
                                             "c2c 1024 batch=2097157 inplace",
                                             "r2c 1024 batch=4194309",
                                             "c2c 65536 batch=32771 forward"};

struct Options {
    std::vector<std::string> lines;
    std::string profile;
    Shard shard;
    size_t jobs = 1, timeout = 300;
    bool huge = false, require_gpu = false, quiet = false, verbose = false, list = false;
};

Options parse_options(int argc, char **argv) {
    Options o;
    if (const char *profile = getenv("CLFFTX_DEVICE_PROFILE")) o.profile = profile;
    size_t count = 0, seed = 1, most_points = 4096, mebibytes = 0;
    const std::map<std::string, bool *> flags = {{"--huge", &o.huge},
                                                 {"--require-gpu", &o.require_gpu},
                                                 {"--quiet", &o.quiet},
                                                 {"--verbose", &o.verbose},
                                                 {"--list", &o.list}};
    const std::map<std::string, size_t *> numbers = {
        {"--random", &count},  {"--seed", &seed},   {"--max-points", &most_points},
        {"--mib", &mebibytes}, {"--jobs", &o.jobs}, {"--timeout", &o.timeout}};
    for (int index = 1; index < argc; index++) {
        std::string word = argv[index];
        bool has_value = index + 1 < argc;
        if (word == "--help") fputs(USAGE, stdout), exit(0);
        if (flags.count(word)) *flags.at(word) = true;
        else if (has_value && numbers.count(word)) *numbers.at(word) = parse_count(argv[++index]);
        else if (has_value && word == "--shard") o.shard = Shard::parse(argv[++index]);
        else if (has_value && word == "--profile") o.profile = argv[++index];
        else if (word.rfind("--", 0) == 0)
            throw std::runtime_error(word + " is unknown or lacks its value; see --help");
        else if (word.find(' ') != std::string::npos && access(word.c_str(), F_OK) != 0) o.lines.push_back(word);
        else
            for (const std::string &line : read_lines(word)) o.lines.push_back(line);
    }
    for (const std::string &line : random_lines(seed, count, most_points, mebibytes)) o.lines.push_back(line);
    if (o.huge && o.lines.empty()) o.lines = HUGE_LINES;
    if (o.shard.index >= o.lines.size()) throw std::runtime_error("there are no cases; see --help");
    if (o.jobs < 1 || o.jobs > 256) throw std::runtime_error("--jobs is 1 to 256");
    return o;
}

// Takes over standard error, where the library's build logs and Oclgrind's findings arrive.
class Log {
  public:
    Log() {
        if (!file) throw std::runtime_error("cannot create a temporary file");
        dup2(fileno(file), STDERR_FILENO);
        setenv("CLFFTX_LOG", "2", 1);
    }

    std::string take() {
        std::string text(lseek(STDERR_FILENO, 0, SEEK_CUR) - taken, '\0');
        if (pread(STDERR_FILENO, text.data(), text.size(), taken) < 0) throw std::runtime_error("cannot read the log");
        taken += text.size();
        return text;
    }

  private:
    FILE *file = tmpfile();
    off_t taken = 0;
};

// The first lines from the first complaint on, or "".
std::string complaint_in(const std::string &whole_log) {
    // NVIDIA's driver 580 says this of every kernel, whatever its source.
    const char *always_said =
        " is a kernel, so overriding noinline attribute. The function may be inlined when called.";
    std::string log;
    for (const std::string &line : split(whole_log, '\n'))
        if (line.find(always_said) == std::string::npos) log += line + "\n";
    size_t first = std::string::npos;
    for (const char *words : {"warning", "Warning", "Invalid ", "data race", "Uninitialized", "uninitialized",
                              "divergence", "OCLGRIND", "Oclgrind -", "\tKernel: "})
        first = std::min(first, log.find(words));
    return first == std::string::npos ? "" : log.substr(log.rfind('\n', first) + 1, 700);
}

struct Totals {
    std::atomic<size_t> passed, failed;
};

void work(const Options &options, const std::vector<Case> &cases, Totals &totals, Seat &seat) {
    Setting setting{Module({"libclFFT.so.2"}), open_device_silently(), "", options.verbose};
    Log log;
    // With a second plan in the context, the library does not ask for binaries, which PoCL compiles anew.
    ClfftPlan idle(setting.library, setting.device, Case::parse("c2c 1"));
    for (size_t index; (index = options.shard.case_at(seat.take_case())) < cases.size(); seat.finish_case()) {
        const Case &c = cases[index];
        // For the reason in create_buffer: the last case's tables have been released.
        if (is_simulator(setting.device)) setting.device = open_device_silently();
        setting.profile = options.profile + (options.profile.empty() || c.profile.empty() ? "" : ",") + c.profile;
        setenv("CLFFTX_DEVICE_PROFILE", setting.profile.c_str(), 1);
        std::string cause = seat.failure_of(0);
        double start = seconds_now(), error = 0;
        if (cause.empty())
            seat.guard(0, [&] {
                try {
                    error = options.huge ? run_huge_case(setting, c) : run_case(setting, c);
                } catch (const Failure &failure) {
                    cause = failure.what();
                }
            });
        std::string logged = log.take(), complaint = complaint_in(logged);
        if (options.verbose) fputs(logged.c_str(), stdout);
        if (!complaint.empty()) cause += (cause.empty() ? "the log holds:\n" : "; the log holds:\n") + complaint;
        (cause.empty() ? totals.passed : totals.failed)++;
        if (!cause.empty())
            printf("FAILED %s--profile '%s' '%s'  # %s\n", options.huge ? "--huge " : "", options.profile.c_str(),
                   c.line.c_str(), cause.c_str());
        else if (!options.quiet) printf("ok %3.0f%% %5.1f s  %s\n", 100 * error, seconds_now() - start, c.line.c_str());
    }
}

} // namespace

int main(int argc, char **argv) try {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    Options options = parse_options(argc, argv);
    std::vector<Case> cases;
    for (const std::string &line : options.lines) cases.push_back(Case::parse(line));
    if (options.list) {
        for (const Case &c : cases) puts(c.line.c_str());
        return 0;
    }
    announce_device(options.require_gpu);
    Totals &totals = *shared_array<Totals>(1);
    bool is_complete = run_team(options.jobs, options.timeout, [&](Seat &seat) { work(options, cases, totals, seat); });
    printf("%zu passed, %zu failed\n", totals.passed.load(), totals.failed.load());
    return is_complete && !totals.failed ? 0 : 1;
} catch (const std::exception &error) {
    fprintf(stderr, "kernel-tests: %s\n", error.what());
    return 2;
}
