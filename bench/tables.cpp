#include "report.h"
#include "statistics.h"

namespace {

using Table = std::vector<std::vector<std::string>>;

std::string render(const Table &table) {
    std::vector<int> widths(table[0].size(), 3);
    for (const auto &row : table)
        for (size_t column = 0; column < row.size(); column++)
            widths[column] = std::max<int>(widths[column], row[column].size());
    std::string text;
    for (const auto &row : table) {
        for (size_t column = 0; column < row.size(); column++)
            text += format("| %*s ", column ? widths[column] : -widths[column], row[column].c_str());
        text += "|\n";
        if (&row != &table[0]) continue;
        for (size_t column = 0; column < row.size(); column++)
            text += "|" + std::string(widths[column] + 1, '-') + (column ? ":" : "-");
        text += "|\n";
    }
    return text;
}

std::string number(const char *pattern, double value) { return std::isnan(value) ? "" : format(pattern, value); }

std::string time_of(const Row &row, const std::string &library) {
    auto cell = row.cells.find(library);
    if (cell == row.cells.end()) return "";
    if (!cell->second.is_ok()) return cell->second.status;
    return row.is_batched() && !row.shape.has("padded") ? number("%.2f", row.copies(library))
                                                 : number("%.1f us", row.seconds(library) * 1e6);
}

} // namespace

std::string progress_line(const Row &row, const std::vector<std::string> &libraries) {
    std::string line = format("%-30s", row.shape.line.c_str()), notes;
    for (const std::string &library : libraries) {
        const Cell &cell = row.cells.at(library);
        line += " | " + library;
        if (cell.is_ok()) {
            line += number(" %.1f us", cell.seconds * 1e6) + number(" %.3f x", row.copies(library)) +
                    number(" %.1e", cell.error) + number(" %.0f ms", cell.plan_seconds * 1e3);
            continue;
        }
        line += " " + cell.status;
        // clFFT refuses whole families of cases, and says only a number.
        if (!cell.note.empty() && (cell.status != "refuses" || library != "clfft"))
            line += " (" + cell.note.substr(0, cell.note.find('\n')) + ")";
    }
    return line + "\n";
}

std::string case_table(const Results &results) {
    std::vector<std::string> libraries = libraries_in(results);
    Table table = {{"Case", "Copy, us"}};
    for (const std::string &library : libraries) table[0].push_back(title_of(library));
    table[0].insert(table[0].end(), {"Error", "Plan, ms", "Scratch, MiB", "Enqueue, us"});
    for (const Row &row : results) {
        double copy = NAN;
        for (const auto &cell : row.cells) copy = std::fmin(copy, cell.second.copy_seconds);
        auto &line = table.emplace_back();
        line = {label_of(row.shape), number("%.0f", only_if(row.is_batched() && !row.shape.has("padded"), copy * 1e6))};
        for (const std::string &library : libraries) line.push_back(time_of(row, library));
        auto first = [&](double Cell::*field) { return row.value(libraries[0], field); };
        line.insert(line.end(), {number("%.1e", first(&Cell::error)), number("%.0f", first(&Cell::plan_seconds) * 1e3),
                                 number("%.0f", first(&Cell::scratch_bytes) / MIB),
                                 number("%.1f", first(&Cell::enqueue_seconds) * 1e6)});
    }
    return "Times are multiples of a device copy. The last four columns are " + title_of(libraries[0]) + "'s.\n\n" +
           render(table);
}

std::string library_table(const Results &results) {
    std::vector<std::string> libraries = libraries_in(results);
    Table table = {{"Over these cases"}};
    for (const std::string &library : libraries) table[0].push_back(title_of(library));
    auto add = [&](const std::string &title, const char *pattern, double (Sample::*statistic)() const,
                   const std::function<double(const Row &, const std::string &)> &figure) {
        std::vector<std::string> line = {title};
        bool has_any = false;
        for (const std::string &library : libraries) {
            Sample sample(results, [&](const Row &row) { return figure(row, library); });
            line.push_back(sample.count() ? number(pattern, (sample.*statistic)()) + format(" (%zu)", sample.count())
                                          : "");
            has_any |= sample.count() > 0;
        }
        if (has_any) table.push_back(line);
    };
    auto scaled = [](double Cell::*field, double factor) {
        return [=](const Row &row, const std::string &library) { return row.value(library, field) * factor; };
    };
    add("Time over a copy, geometric mean of batched cases", "%.2f", &Sample::geometric_mean,
        [](const Row &row, const std::string &library) { return only_if(row.is_batched(), row.copies(library)); });
    for (bool is_double : {false, true})
        for (bool smooth : {true, false}) {
            auto error = [=](const Row &row, const std::string &library) {
                const TimedCase &c = row.shape;
                return only_if(c.is_double == is_double && c.is_smooth() == smooth && c.output.storage == CLFFTX_NATIVE,
                               row.value(library, &Cell::error));
            };
            std::string title =
                format("%s error, %s lengths, ", is_double ? "f64" : "f32", smooth ? "smooth" : "other");
            add(title + "geometric mean", "%.2e", &Sample::geometric_mean, error);
            add(title + "worst", "%.2e", &Sample::most, error);
        }
    // The portable plan comes second, and may find its kernels already built.
    add("Planning, median, ms", "%.0f", &Sample::median, [](const Row &row, const std::string &library) {
        return only_if(library != "portable" && !std::isnan(row.seconds(library)),
                       row.value(library, &Cell::plan_seconds) * 1e3);
    });
    add("Host time of an enqueue, median, us", "%.1f", &Sample::median, scaled(&Cell::enqueue_seconds, 1e6));
    add("Scratch, largest, MiB", "%.0f", &Sample::most, scaled(&Cell::scratch_bytes, 1.0 / MIB));
    return "The number of cases behind each figure is in brackets.\n\n" + render(table);
}
