#include "report.h"
#include "statistics.h"

namespace {

constexpr double WIDTH = 860;

const char *colour_of(const std::string &library) {
    static const std::map<std::string, const char *> colours = {{"clfftx", "#0b57d0"}, {"portable", "#7fb2f0"},
                                                                {"cufft", "#2e9e44"},  {"vkfft", "#e07b00"},
                                                                {"clfft", "#8a8a8a"},  {"fftw", "#a23fb5"}};
    return colours.at(library);
}

// Maps a range of positive values onto pixels.
struct LogScale {
    double least, most, from, to;
    double operator()(double value) const {
        return from + (to - from) * std::log(std::clamp(value, least, most) / least) / std::log(most / least);
    }
};

class Svg {
  public:
    void text(double x, double y, const char *anchor, const std::string &words, const char *attributes = "") {
        body += format("<text x='%.0f' y='%.0f' text-anchor='%s'%s>", x, y, anchor, attributes);
        for (char letter : words) body += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
        body += "</text>\n";
    }

    void line(double x1, double y1, double x2, double y2, const char *colour = "#e4e4e4") {
        body += format("<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
    }

    // Shapes differ as well as colours, and clfftx's is drawn larger.
    void mark(double x, double y, const std::string &library, double size) {
        const char *colour = colour_of(library);
        if (library == "vkfft")
            body +=
                format("<path d='M%.1f %.1fl%g %gh%gz' fill='%s'/>\n", x, y - size, size, 2 * size, -2 * size, colour);
        else if (library == "cufft" || library == "fftw")
            body += format("<path d='M%.1f %.1fh%gv%gh%gz' fill='%s'/>\n", x - size * 0.85, y - size * 0.85, size * 1.7,
                           size * 1.7, size * -1.7, colour);
        else
            body += format("<circle cx='%.1f' cy='%.1f' r='%g' fill='%s'/>\n", x, y,
                           library == "clfftx" ? size * 1.15 : size, colour);
    }

    void heading(const std::string &title, const Results &results,
                 const std::function<std::string(const std::string &)> &remark) {
        text(16, 24, "start", title, " font-size='15' font-weight='bold'");
        text(16, 42, "start", results[0].device, " fill='#666'");
        double x = 22;
        for (const std::string &library : libraries_in(results)) {
            std::string label = title_of(library) + remark(library);
            mark(x, 62, library, 4.5);
            text(x + 10, 66, "start", label);
            x += 36 + 6.6 * label.size();
        }
    }

    std::string finish(double height) const {
        return format("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %.0f %.0f' font-family='sans-serif' "
                      "font-size='12' "
                      "fill='#222'>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
                      WIDTH, height) +
               body + "</svg>\n";
    }

  private:
    std::string body;
};

// clfftx comes last, on top of the others.
std::vector<std::string> drawing_order(const Results &results) {
    std::vector<std::string> libraries = libraries_in(results);
    return {libraries.rbegin(), libraries.rend()};
}

std::pair<double, double> range_of(const Results &results,
                                   const std::function<double(const Row &, const std::string &)> &figure) {
    double least = NAN, most = NAN;
    for (const std::string &library : libraries_in(results)) {
        Sample sample(results, [&](const Row &row) { return figure(row, library); });
        least = std::fmin(least, sample.least());
        most = std::fmax(most, sample.most());
    }
    return {least, most};
}

// Returns false, and draws nothing, if there are no errors of this precision.
bool draw_errors(Svg &svg, const Results &results, bool is_double, double top, double bottom) {
    auto error = [=](const Row &row, const std::string &library) {
        double value = row.value(library, &Cell::error);
        return only_if(row.shape.is_double == is_double && value > 0, value);
    };
    auto [least, most] = range_of(results, error);
    if (std::isnan(least)) return false;
    double longest = Sample(results, [](const Row &row) { return double(row.shape.points()); }).most();
    LogScale x{1, std::max(longest, 2.0), 70, WIDTH - 24}, y{least / 1.2, most * 1.2, bottom, top};
    for (int power = 0; std::exp2(power) <= x.most; power += 2) {
        svg.line(x(std::exp2(power)), top, x(std::exp2(power)), bottom);
        svg.text(x(std::exp2(power)), bottom + 16, "middle",
                 power <= 12 ? std::to_string(1 << power) : format("2^%d", power));
    }
    for (int decade = -20; decade < 0; decade++)
        for (int digit : {1, 2, 5}) {
            double tick = digit * std::pow(10.0, decade);
            if (tick < y.least || tick > y.most) continue;
            svg.line(x.from, y(tick), x.to, y(tick));
            svg.text(x.from - 6, y(tick) + 4, "end", format("%de%d", digit, decade));
        }
    svg.text(x.from + 6, top + 14, "start", is_double ? "f64" : "f32", " font-weight='bold'");
    for (const std::string &library : drawing_order(results))
        for (const Row &row : results)
            if (!std::isnan(error(row, library))) svg.mark(x(row.shape.points()), y(error(row, library)), library, 2);
    return true;
}

} // namespace

std::string speed_chart(const Results &results) {
    constexpr double TOP = 100, ROW = 16;
    auto copies = [](const Row &row, const std::string &library) {
        return only_if(row.is_batched(), row.copies(library));
    };
    auto [least, most] = range_of(results, copies);
    if (std::isnan(least)) throw std::runtime_error("the speed chart needs timed, batched cases");
    Svg svg;
    svg.heading("Time as a multiple of a device copy: less is faster", results, [&](const std::string &library) {
        double mean = Sample(results, [&](const Row &row) { return copies(row, library); }).geometric_mean();
        return std::isnan(mean) ? "" : format(", mean %.2f", mean);
    });
    LogScale x{std::min(least, 1.0) / 1.1, std::max(most, 2.0) * 1.1, 220, WIDTH - 24};
    double bottom = TOP + ROW * std::count_if(results.begin(), results.end(), std::mem_fn(&Row::is_batched));
    for (double tick : {0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0, 128.0}) {
        if (tick < x.least || tick > x.most) continue;
        svg.line(x(tick), TOP, x(tick), bottom, tick == 1 ? "#555" : "#e4e4e4");
        svg.text(x(tick), TOP - 6, "middle", format("%g", tick));
    }
    double y = TOP + ROW / 2;
    for (const Row &row : results) {
        if (!row.is_batched()) continue;
        svg.text(x.from - 8, y + 4, "end", label_of(row.shape));
        svg.line(x.from, y, x.to, y, "#f0f0f0");
        for (const std::string &library : drawing_order(results))
            if (!std::isnan(row.copies(library))) svg.mark(x(row.copies(library)), y, library, 4);
        y += ROW;
    }
    svg.text(16, bottom + 20, "start", "Means are geometric, over the cases that each library accepts and gets right.",
             " fill='#666'");
    return svg.finish(bottom + 32);
}

std::string error_chart(const Results &results) {
    constexpr double PANEL = 260, GAP = 36;
    Svg svg;
    svg.heading("Relative L2 error against length: less is better", results, [](const std::string &) { return ""; });
    double top = 86;
    for (bool is_double : {false, true})
        if (draw_errors(svg, results, is_double, top, top + PANEL)) top += PANEL + GAP;
    return svg.finish(top);
}
