#include "options.h"

#include <algorithm>
#include <filesystem>
#include <map>

static const char USAGE[] = R"(usage: bench [MODE] [OPTIONS]
Modes (default: gpu or cpu, as the device is):
  gpu | cpu | extensions  the case list of that name
  cases FILE...           these case lists; - is standard input
  sweep                   random cases: --seed S (1), --count N (48), --mib M (256)
  accuracy                errors only: each length to --every N (512), --count N more to --longest N (2^24), --seed S
  habits [FILE...]        common but costly ways to call the API, each against the plain way
  report CSV...           no run: the table and summary of earlier results
Options:
  --libraries A,B         of clfftx, portable, cufft, vkfft, clfft, fftw
  --clfftx PATH, --clfft PATH   other builds than those beside this program
  --require-gpu           stop unless the device is a GPU
  --jobs N                processes that plan side by side and take turns to time (GPU: up to 6, CPU: 1)
  --shard I/N             only the cases whose index modulo N is I
  --quick                 clfftx alone, short rounds, a sampled error check, one line for each case
  --prebuild              only bake clfftx's plans, to fill CLFFT_CACHE_PATH
  --cached                leave the kernel caches on, so that planning times are not cold
  --timeout SECONDS       for one library's step on one case (120)
  --csv FILE, --markdown FILE, --speed-chart SVG, --error-chart SVG   write these too
)";

static void check(const Options &options) {
    const std::vector<std::string> modes = {"",      "gpu",      "cpu",    "extensions", "cases",
                                            "sweep", "accuracy", "habits", "report"};
    if (!std::count(modes.begin(), modes.end(), options.mode))
        throw std::runtime_error("unknown mode '" + options.mode + "'; see --help");
    if (options.mode == "habits") {
        if (options.prebuild || options.jobs > 1 || !options.libraries.empty() ||
            !(options.csv + options.markdown + options.speed_chart + options.error_chart).empty())
            throw std::runtime_error("the mode habits only prints, with one job and its own choice of libraries");
    } else if ((options.mode == "cases" || options.mode == "report") == options.files.empty()) {
        throw std::runtime_error("cases and report need files, habits may have some, and other modes take none");
    }
    if (options.libraries.size() > LIBRARY_NAMES.size()) throw std::runtime_error("a library is named twice");
    if (options.jobs > 256) throw std::runtime_error("--jobs is at most 256");
    for (const std::string &name : options.libraries)
        if (!std::count(LIBRARY_NAMES.begin(), LIBRARY_NAMES.end(), name))
            throw std::runtime_error("unknown library '" + name + "'; see --help");
}

Options Options::parse(int argc, char **argv) {
    Options o;
    o.folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    o.clfftx_path = o.folder + "/libclFFT.so.2";
    o.clfft_path = o.folder + "/original-clFFT.so";
    std::string libraries, shard = "0/1";
    const std::map<std::string, bool *> flags = {
        {"--require-gpu", &o.require_gpu}, {"--quick", &o.quick}, {"--prebuild", &o.prebuild}, {"--cached", &o.cached}};
    const std::map<std::string, size_t *> numbers = {
        {"--seed", &o.seed},       {"--count", &o.count}, {"--mib", &o.mebibytes},  {"--every", &o.every_length_to},
        {"--longest", &o.longest}, {"--jobs", &o.jobs},   {"--timeout", &o.timeout}};
    const std::map<std::string, std::string *> texts = {{"--libraries", &libraries},
                                                        {"--shard", &shard},
                                                        {"--clfftx", &o.clfftx_path},
                                                        {"--clfft", &o.clfft_path},
                                                        {"--csv", &o.csv},
                                                        {"--markdown", &o.markdown},
                                                        {"--speed-chart", &o.speed_chart},
                                                        {"--error-chart", &o.error_chart}};
    for (int index = 1; index < argc; index++) {
        std::string word = argv[index];
        if (word == "--help") fputs(USAGE, stdout), exit(0);
        if (flags.count(word)) *flags.at(word) = true;
        else if (word.rfind("--", 0) != 0) (o.mode.empty() ? o.mode : o.files.emplace_back()) = word;
        else if (!numbers.count(word) && !texts.count(word))
            throw std::runtime_error("unknown option " + word + "; see --help");
        else if (++index == argc) throw std::runtime_error(word + " needs a value");
        else if (numbers.count(word)) *numbers.at(word) = parse_count(argv[index]);
        else *texts.at(word) = argv[index];
    }
    for (std::string *path : {&o.clfftx_path, &o.clfft_path}) *path = std::filesystem::absolute(*path);
    o.libraries = split(libraries, ',');
    o.shard = Shard::parse(shard);
    check(o);
    return o;
}

std::vector<std::string> Options::lines() const {
    std::vector<std::string> all;
    for (const std::string &path : files.empty() ? std::vector{folder + "/cases/" + mode + ".txt"} : files)
        for (const std::string &line : read_lines(path)) all.push_back(line);
    return all;
}
