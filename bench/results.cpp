#include "results.h"

#include <algorithm>
#include <fstream>

#include "options.h"

const char CSV_HEADER[] =
    "index;case;library;status;seconds;copy_seconds;error;plan_seconds;enqueue_seconds;scratch_bytes;device;note\n";

static constexpr double Cell::*NUMBERS[] = {&Cell::seconds,      &Cell::copy_seconds,    &Cell::error,
                                            &Cell::plan_seconds, &Cell::enqueue_seconds, &Cell::scratch_bytes};
static constexpr size_t FIRST_NUMBER = 4, DEVICE = FIRST_NUMBER + std::size(NUMBERS), NOTE = DEVICE + 1;

double Row::value(const std::string &library, double Cell::*field) const {
    auto found = cells.find(library);
    return found != cells.end() && found->second.is_ok() ? found->second.*field : NAN;
}

static std::string as_field(std::string text) {
    std::replace_if(text.begin(), text.end(), [](char letter) { return letter == ';' || letter == '\n'; }, ' ');
    return text;
}

std::string to_csv(const Row &row) {
    std::string text;
    for (const auto &[library, cell] : row.cells) {
        text += std::to_string(row.index) + ";" + as_field(row.shape.line) + ";" + library + ";" + cell.status + ";";
        for (auto field : NUMBERS)
            text +=
                std::isnan(cell.*field) ? ";" : format(field == &Cell::scratch_bytes ? "%.0f;" : "%.5g;", cell.*field);
        text += as_field(row.device) + ";" + as_field(cell.note) + "\n";
    }
    return text;
}

Results read_results(const std::vector<std::string> &paths) {
    std::map<std::pair<size_t, std::string>, Row> rows;
    for (const std::string &path : paths) {
        std::ifstream file(path);
        if (!file) throw std::runtime_error("cannot read " + path);
        for (std::string line; std::getline(file, line);) {
            if (line + "\n" == CSV_HEADER) continue;
            std::vector<std::string> fields = split(line + ";", ';');
            if (fields.size() != NOTE + 1) throw std::runtime_error(path + ": not a line of results: " + line);
            size_t index = parse_count(fields[0]);
            Row &row = rows.try_emplace({index, fields[1]}, Row{index, TimedCase(fields[1]), fields[DEVICE], {}})
                           .first->second;
            Cell &cell = row.cells[fields[2]] = Cell{};
            cell.status = fields[3];
            cell.note = fields[NOTE];
            for (size_t number = 0; number < std::size(NUMBERS); number++)
                if (!fields[FIRST_NUMBER + number].empty())
                    cell.*NUMBERS[number] = std::stod(fields[FIRST_NUMBER + number]);
        }
    }
    Results results;
    for (auto &entry : rows) results.push_back(entry.second);
    return results;
}

std::vector<std::string> libraries_in(const Results &results) {
    std::vector<std::string> names;
    for (const std::string &name : LIBRARY_NAMES)
        if (std::any_of(results.begin(), results.end(), [&](const Row &row) { return row.cells.count(name); }))
            names.push_back(name);
    return names;
}

std::string title_of(const std::string &library) {
    static const std::map<std::string, std::string> titles = {
        {"portable", "clfftx portable"}, {"cufft", "cuFFT"}, {"vkfft", "VkFFT"}, {"clfft", "clFFT"}, {"fftw", "FFTW"}};
    return titles.count(library) ? titles.at(library) : library;
}

std::string label_of(const TimedCase &c) {
    std::string label;
    size_t numbers = 0; // the second is the MiB
    for (const std::string &word : split(c.line, ' '))
        if (isdigit(word[0]) ? ++numbers == 1 : word.rfind("batch=", 0) != 0)
            label += (label.empty() ? "" : " ") + word;
    return c.mebibytes || c.has("batch") ? label : label + ", one";
}
