// The figures that clfftx's goals are stated in. Each appears only if the results hold cases for it.
#include <regex>

#include "report.h"
#include "statistics.h"

namespace {

using Figure = std::function<double(const Row &)>;

bool is_short_smooth_batch(const Row &row) {
    const TimedCase &c = row.shape;
    return row.is_batched() && c.rank() == 1 && c.is_smooth() && c.points() <= 8192 && !c.is_extension();
}

class Summary {
  public:
    explicit Summary(const Results &results) : results(results) {
        add_speeds();
        add_extensions();
        add_costs();
        add_failures();
    }

    std::string text;

  private:
    void add_speed(const std::string &title, const Figure &figure) {
        Sample sample(results, figure);
        if (sample.count() == 1) text += format("- %s: %.2f\n", title.c_str(), sample.least());
        if (sample.count() < 2) return;
        text += format("- %s: geometric mean %.2f of %zu cases; worst %.2f (%s); best %.2f (%s)\n", title.c_str(),
                       sample.geometric_mean(), sample.count(), sample.least(), sample.least_case().c_str(),
                       sample.most(), sample.most_case().c_str());
    }

    void add_cost(const std::string &title, const char *pattern, const Figure &figure) {
        Sample sample(results, figure);
        if (!sample.count()) return;
        text += "- " + title + ": median " + format(pattern, sample.median()) + "; worst " +
                format(pattern, sample.most()) + " (" + sample.most_case() + ")\n";
    }

    bool has(const std::string &library) const {
        return Sample(results, [&](const Row &row) { return row.seconds(library); }).count();
    }

    void add_speeds() {
        auto plain = [](const Row &row, const char *library) {
            return only_if(!row.shape.is_extension(), row.seconds(library));
        };
        for (const char *ours : {"clfftx", "portable"}) {
            std::string prefix = "Speed of " + title_of(ours) + " over ";
            if (has("cufft") && has("vkfft"))
                add_speed(prefix + "the faster of cuFFT and VkFFT",
                          [&](const Row &row) { return row.faster_of("cufft", "vkfft") / plain(row, ours); });
            if (has("fftw") && has("vkfft") && has("clfft"))
                add_speed(prefix + "the faster of VkFFT and clFFT",
                          [&](const Row &row) { return row.faster_of("vkfft", "clfft") / plain(row, ours); });
            for (const char *peer : {"cufft", "vkfft", "clfft", "fftw"})
                add_speed(prefix + title_of(peer),
                          [&](const Row &row) { return row.seconds(peer) / plain(row, ours); });
        }
        if (has("cufft") && has("vkfft"))
            add_speed(
                "Speed of clfftx over the faster of cuFFT and VkFFT, batched smooth 1D up to 8192", [](const Row &row) {
                    return only_if(is_short_smooth_batch(row), row.faster_of("cufft", "vkfft") / row.seconds("clfftx"));
                });
        add_cost("Time of clfftx over a copy, batched smooth f32 1D up to 8192", "%.2f", [](const Row &row) {
            return only_if(is_short_smooth_batch(row) && !row.shape.is_double, row.copies("clfftx"));
        });
    }

    double seconds_without(const Row &row, const std::string &option) const {
        std::string name = row.shape.name;
        name.erase(name.find(" " + option), option.size() + 1);
        for (const Row &other : results)
            if (other.shape.name == name && other.shape.profile == row.shape.profile) return other.seconds("clfftx");
        return NAN;
    }

    // Of the same line without its fused stages; NaN if it has none.
    double plain_seconds(const Row &row) const {
        static const std::regex stages(R"( ((in\.|out\.)?(taper|centred|map|type)|abs|power|decibels)\S*)");
        std::string name = std::regex_replace(row.shape.name, stages, "");
        for (const Row &other : results)
            if (&other != &row && other.shape.name == name && other.shape.profile == row.shape.profile)
                return other.seconds("clfftx");
        return NAN;
    }

    void add_time(const Row &row, const char *unit, double ratio) {
        if (!std::isnan(ratio)) text += format("- Time of %s over %s: %.2f\n", row.shape.name.c_str(), unit, ratio);
    }

    void add_extensions() {
        for (const Row &row : results) {
            auto add = [&](const char *rival, double seconds) {
                if (double speed = seconds / row.seconds("clfftx"); !std::isnan(speed))
                    text += format("- Speed of %s over %s: %.2f\n", label_of(row.shape).c_str(), rival, speed);
            };
            if (row.shape.convolves)
                add("cuFFT's forward, a multiply kernel and its inverse", row.seconds("cufft"));
            if (row.shape.cosine_type()) add("VkFFT", row.seconds("vkfft"));
            if (row.shape.has("padded")) add("the unpadded transform", seconds_without(row, "padded"));
            if (row.shape.has("half")) add("float storage", seconds_without(row, "half"));
            if (row.shape.input.hop || !row.shape.taps.empty())
                add_time(row, "a copy of its input", row.copies("clfftx"));
            else if (double plain = plain_seconds(row); !std::isnan(plain))
                add_time(row, "the plain transform", row.seconds("clfftx") / plain);
        }
    }

    void add_costs() {
        auto ratio = [](double Cell::*field, const char *peer) {
            return [=](const Row &row) {
                return only_if(!std::isnan(row.seconds(peer)), row.value("clfftx", field) / row.value(peer, field));
            };
        };
        add_cost("Planning time of clfftx over VkFFT's", "%.2f", ratio(&Cell::plan_seconds, "vkfft"));
        for (const char *peer : {"vkfft", "clfft"})
            add_cost("Host time of an enqueue over " + title_of(peer) + "'s", "%.2f",
                     ratio(&Cell::enqueue_seconds, peer));
        add_cost("Scratch of clfftx in copies of the data, smooth lengths", "%.2f", [](const Row &row) {
            auto bytes = [&](const Side &side) { return View(row.shape, side).plane_bytes() * side.planes(); };
            return only_if(row.shape.is_smooth(), row.value("clfftx", &Cell::scratch_bytes) /
                                                      std::max(bytes(row.shape.input), bytes(row.shape.output)));
        });
        add_cost("Scratch of clfftx in MiB, other lengths", "%.0f", [](const Row &row) {
            return only_if(!row.shape.is_smooth(), row.value("clfftx", &Cell::scratch_bytes) / MIB);
        });
        for (bool is_double : {false, true})
            for (bool smooth : {true, false})
                add_cost(
                    format("Error of clfftx, %s, %s lengths", is_double ? "f64" : "f32", smooth ? "smooth" : "other"),
                    "%.2e", [=](const Row &row) {
                        const TimedCase &c = row.shape;
                        return only_if(c.is_double == is_double && c.is_smooth() == smooth && !c.is_extension(),
                                       row.value("clfftx", &Cell::error));
                    });
    }

    void add_failures() {
        constexpr size_t MOST_LISTED = 8;
        for (const std::string &library : libraries_in(results))
            for (const char *status : {"wrong", "fails", "refuses", "missing"}) {
                size_t count = 0;
                std::string labels;
                for (const Row &row : results)
                    if (row.cells.count(library) && row.cells.at(library).status == status && ++count <= MOST_LISTED)
                        labels += (count > 1 ? "; " : "") + label_of(row.shape);
                if (count)
                    text += format("- %s, %s in %zu of %zu cases: %s%s\n", title_of(library).c_str(), status, count,
                                   results.size(), labels.c_str(), count > MOST_LISTED ? "; and more" : "");
            }
    }

    const Results &results;
};

} // namespace

std::string summary(const Results &results) { return Summary(results).text; }
