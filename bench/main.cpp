// Races clfftx against other FFT libraries. README.md in this folder gives the method.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "measure.h"
#include "opencl.h"
#include "report.h"

namespace {

std::vector<TimedCase> choose_cases(const Options &o) {
    if (o.mode == "sweep") return sweep_cases(o.seed, o.count, o.mebibytes);
    if (o.mode == "accuracy") return accuracy_cases(o.seed, o.every_length_to, o.count, o.longest);
    std::vector<TimedCase> cases;
    for (const std::string &line : o.lines()) cases.emplace_back(line);
    return cases;
}

std::vector<std::string> default_libraries(const Options &o, bool is_gpu) {
    if (o.quick || o.prebuild) return {"clfftx"};
    std::vector<std::string> names = {"clfftx"};
    if (is_gpu && o.is_timed() && o.mode != "extensions") names.push_back("portable");
    if (is_gpu) names.push_back("cufft");
    names.push_back("vkfft");
    if (o.mode != "extensions") names.push_back("clfft");
    if (!is_gpu && o.is_timed() && o.mode != "extensions") names.push_back("fftw");
    return names;
}

size_t default_jobs(const Options &o, bool is_gpu) {
    size_t cores = std::max(1u, std::thread::hardware_concurrency());
    if (!is_gpu || o.quick || o.shard.count > 1) return 1;
    return o.is_timed() ? std::clamp<size_t>(cores / 2, 1, 6) : cores;
}

void write_file(const std::string &path, const std::string &text) {
    if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

void report(const Options &options, const Results &results) {
    bool is_timed = std::any_of(results.begin(), results.end(), [](const Row &row) {
        return std::any_of(row.cells.begin(), row.cells.end(), [](auto &cell) { return cell.second.seconds > 0; });
    });
    std::string text = "Device: " + results[0].device + "\n\n" + (is_timed ? case_table(results) + "\n" : "") +
                       library_table(results) + "\n" + summary(results);
    if (!options.quick && !options.prebuild) printf("\n%s", text.c_str());
    if (!options.markdown.empty()) write_file(options.markdown, text);
    if (!options.speed_chart.empty()) write_file(options.speed_chart, speed_chart(results));
    if (!options.error_chart.empty()) write_file(options.error_chart, error_chart(results));
}

bool clfftx_is_right(const Results &results) {
    for (const Row &row : results)
        for (const char *library : {"clfftx", "portable"})
            if (row.cells.count(library) && !row.cells.at(library).is_ok()) return false;
    return true;
}

int run_benchmark(Options options) {
    bool is_gpu = announce_device(options.require_gpu);
    if (options.mode.empty()) options.mode = is_gpu ? "gpu" : "cpu";
    if (options.libraries.empty()) options.libraries = default_libraries(options, is_gpu);
    if (options.plans_cold()) {
        setenv("CUDA_CACHE_DISABLE", "1", 1);
        setenv("POCL_KERNEL_CACHE", "0", 1);
        unsetenv("CLFFT_CACHE_PATH");
    }
    if (options.mode == "habits") return measure_habits(options, is_gpu) ? 0 : 1;
    Run run{options, choose_cases(options), is_gpu, -1};
    FILE *unnamed = options.csv.empty() ? tmpfile() : nullptr;
    std::string csv = unnamed ? format("/proc/self/fd/%d", fileno(unnamed)) : options.csv;
    write_file(csv, CSV_HEADER);
    run.csv_file = open(csv.c_str(), O_WRONLY | O_APPEND);

    double start = seconds_now();
    size_t jobs = options.jobs ? options.jobs : default_jobs(options, is_gpu);
    bool is_complete = run_team(jobs, options.timeout, [&](Seat &seat) { measure_cases(run, seat); });
    Results results = read_results({csv});
    if (!results.empty()) report(options, results);
    printf("%zu cases in %.1f s\n", results.size(), seconds_now() - start);
    return is_complete && clfftx_is_right(results) ? 0 : 1;
}

} // namespace

int main(int argc, char **argv) try {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    Options options = Options::parse(argc, argv);
    if (options.mode != "report") return run_benchmark(options);
    Results results = read_results(options.files);
    if (results.empty()) throw std::runtime_error("the files hold no results");
    report(options, results);
    return 0;
} catch (const std::exception &error) {
    fprintf(stderr, "bench: %s\n", error.what());
    return 2;
}
