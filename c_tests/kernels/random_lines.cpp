// Seeded random cases that mix everything the API can state.
#include <algorithm>
#include <numeric>

#include "random.h"
#include "runner.h"

namespace {

class Draw {
  public:
    // With `mebibytes`, a large batch in a mostly plain layout: where races between groups show.
    Draw(Random &random, size_t most_points, size_t mebibytes) : random(random), rarity(mebibytes ? 0.35 : 1) {
        domain = random.pick<std::string>({"c2c", "c2c", "c2c", "r2c", "r2c", "c2r", "c2r", "r2r"});
        draw_lengths(most_points);
        line = domain + " " + joined(lengths, "x");
        is_double = add(0.25, "f64");
        if (domain == "r2r" && (is_trigonometric = random.chance(0.6))) draw_kinds();
        else if (lengths.size() > 1 && sometimes(0.15)) draw_kinds();
        else if (!mebibytes && (domain == "c2c" || domain == "r2r") && random.chance(0.2)) draw_taps();
        if (has_taps) works_in_spectrum = true;
        else if ((domain == "r2r" && !is_trigonometric) || ((domain == "c2c" || domain == "r2r") && sometimes(0.2)))
            draw_spectrum(!mebibytes);
        draw_results();
        draw_batch(mebibytes);
        draw_placement();
        if (sometimes(0.3)) line += format(" fscale=%.3g bscale=%.3g", 0.01 + random.unit(), -0.01 - random.unit());
        add(0.3, "own-scratch");
    }

    std::string line;

  private:
    bool sometimes(double probability) { return random.chance(probability * rarity); }
    bool add(double probability, const std::string &word) {
        if (!random.chance(probability)) return false;
        line += " " + word;
        return true;
    }

    void draw_lengths(size_t most_points) {
        size_t rank = sometimes(0.05) ? random.between(4, 8) : random.pick<size_t>({1, 1, 1, 2, 2, 3});
        double points = random.log_uniform(std::sqrt(most_points) / 4 + 1, most_points + 1);
        for (size_t left = rank; left; left--) {
            size_t length = std::max(1.0, std::pow(points, left == 1 ? 1 : (0.5 + random.unit()) / left));
            size_t style = random.below(16);
            length = style == 0 && rank > 1 ? 1
                     : style < 5            ? size_t(1) << std::ilogb(double(length))
                     : style < 11           ? smooth_below(length)
                                            : length;
            lengths.push_back(length);
            points /= length;
        }
    }

    // Any of `count` indices, each now and then, but for one.
    void add_some(const std::string &word, size_t count, size_t excluded = SIZE_MAX) {
        std::vector<size_t> some;
        for (size_t index = 0; index < count; index++)
            if (index != excluded && sometimes(0.1)) some.push_back(index);
        if (!some.empty()) line += " " + word + "=" + joined(some, ",");
    }

    void draw_taps() {
        has_taps = true;
        std::vector<size_t> taps;
        for (size_t left = lengths.size(); left; left--)
            taps.push_back(random.log_uniform(1, 1 + std::pow(200, 1.0 / lengths.size())));
        std::string mode = random.pick<const char *>({" full", " same", " valid"});
        for (size_t axis = 1; axis < taps.size() && mode == " valid"; axis++) {
            if (taps[0] <= lengths[0]) taps[axis] = std::min<size_t>(taps[axis], lengths[axis]);
            else if (taps[axis] < lengths[axis]) mode = " same";
        }
        line += " taps=" + joined(taps, "x") + mode;
        add(0.4, "correlate");
        add(0.2, "per-batch");
        if (add(0.2, "filters=2")) copies = 2;
    }

    void draw_results() {
        if (!has_taps && sometimes(0.1)) line += " ortho";
        if ((domain == "r2c" || domain == "c2r") && sometimes(0.15)) line += " whole", halved_axis = SIZE_MAX;
        if (sometimes(0.15)) line += " " + (measure = random.pick<std::string>({"abs", "power", "decibels=-20"}));
        bool has_energies = works_in_spectrum && !has_taps && rarity == 1 && add(0.3, "energy");
        if ((sums = !has_taps && !has_energies && rarity == 1 && random.chance(0.12)))
            line += random.chance(0.5) ? " sum" : format(" out.hop=%d", int(random.log_uniform(1, lengths[0] + 1)));
    }

    // Unless all are cosines and sines, one is a DFT.
    void draw_kinds() {
        if (!is_trigonometric) halved_axis = random.below(lengths.size());
        for (size_t axis = 0; axis < lengths.size(); axis++) {
            line += axis ? "," : " kinds=";
            if (!is_trigonometric && (axis == halved_axis || (axis > halved_axis && random.chance(0.3)))) {
                line += "dft";
                continue;
            }
            line += random.chance(0.5) ? "dct" : "dst";
            line += std::to_string(random.between(lengths[axis] == 1 ? 2 : 1, 4));
        }
    }

    void draw_spectrum(bool may_differ_by_item) {
        works_in_spectrum = true;
        if (!add(may_differ_by_item ? 0.8 : 1, "conv") || (may_differ_by_item && random.chance(0.15))) {
            line += format(" function=%d", int(random.below(4)));
            if (line.find(" conv") == std::string::npos) return;
        }
        add(0.2, "real-spectra");
        add(0.2, "conj-input");
        add(0.2, "conj-filter");
        add(0.2, "spectra-gap=3");
        if (may_differ_by_item) add(0.2, "per-batch");
        if (sometimes(0.2)) line += format(" filters=%d", int(copies = random.between(2, 3)));
        if (sometimes(0.2)) {
            size_t channels = random.between(2, 3);
            copies *= channels;
            line += format(" channels=%zu", channels);
            add(0.4, "symmetric");
        } else if (line.find("kinds") == std::string::npos) {
            is_normalised = add(0.15, "cross-power");
        }
    }

    void draw_batch(size_t mebibytes) {
        if (sometimes(0.12)) {
            loops.resize(random.between(1, 3));
            for (size_t &count : loops) count = random.between(1, 3);
            line += " loops=" + joined(loops, "x");
        }
        size_t points = product(lengths) * product(loops) * copies, batch;
        if (mebibytes) {
            size_t bytes = random.log_uniform(mebibytes * MIB / 10.0, mebibytes * MIB);
            batch = std::max<size_t>(1, bytes / (points * (is_double ? 8 : 4) * (domain == "c2c" ? 2 : 1)));
            line += " repeat=3";
        } else {
            batch = random.log_uniform(1, std::clamp<size_t>(8192 / points, 4, 200));
            add(0.1, format("next-batch=%d", int(random.log_uniform(1, 3 * batch + 3))));
        }
        line += format(" batch=%zu", batch);
    }

    void draw_placement() {
        bool in_place = add(0.35, "inplace"), same_buffer = !in_place && sometimes(0.08) && add(1, "same-buffer");
        bool shares = in_place || same_buffer, is_complex = domain == "c2c";
        if (!shares && sometimes(0.25)) line += " restricted";
        if (in_place && (domain == "r2c" || domain == "c2r") && sometimes(0.3)) line += " unaligned";
        if (shares && is_complex && measure.empty() && sometimes(0.2)) line += " planar";
        if (is_complex && !works_in_spectrum && lengths.size() == 2 && !sums && add(0.12, "transposed")) return;
        bool is_packed = !sums && sometimes(0.15) && add(1, "pack");
        if (in_place && !is_packed) draw_strides("");
        if (in_place && !is_packed && !sums) add_some("reversed", lengths.size() + loops.size() + 1);
        for (std::string side : {"in.", "out."}) {
            bool is_hermitian = domain == (side == "in." ? "c2r" : "r2c");
            if (!in_place && !is_packed) draw_strides(side);
            if (!in_place && !is_packed && !(sums && side == "out."))
                add_some(side + "reversed", lengths.size() + loops.size() + 1);
            if (!has_taps) add_some(side + "centred", lengths.size(), is_hermitian ? halved_axis : SIZE_MAX);
            add_some(side + "taper", lengths.size());
            if (!shares && (is_complex || is_hermitian) && sometimes(0.2)) line += " " + side + "planar";
            if (sometimes(0.12)) line += " " + side + format("offset=%d", int(random.between(1, 37)));
            if (!has_taps && sometimes(0.15)) draw_windows(side, is_hermitian);
            // Rounded input can make a bin exactly 0, which has no phase to normalise.
            bool may_narrow = !(is_normalised && side == "in.");
            bool may_map = side == "in." || measure != "decibels=-20";
            bool maps = may_map && sometimes(0.1) && add(1, side + "map");
            if (!maps && !has_taps && sometimes(0.15)) {
                line += " " + side + random.pick<const char *>({"callback", "callback", "local", "barrier"});
                if (!shares && may_narrow) add(0.2, side + "type=half");
            } else if (may_narrow && sometimes(0.15)) {
                line += " " + side + "type=" +
                        (is_double && random.chance(0.2)
                             ? "float"
                             : random.pick<const char *>({"half", "half", "bfloat", "u8", "s8", "u16", "s16"}));
            }
        }
        if (!shares && rarity == 1) add(is_packed ? 0 : 0.04, "in.broadcast"), add(0.1, "host-memory");
    }

    void draw_strides(const std::string &side) {
        if (sometimes(0.15)) line += " " + side + format("step=%d", int(random.between(2, 3)));
        if (sometimes(0.25)) line += " " + side + format("gap=%d", int(random.between(1, 5)));
        if (!sometimes(0.25)) return;
        std::vector<size_t> order(lengths.size() + loops.size() + 1);
        std::iota(order.begin(), order.end(), 0);
        for (size_t left = order.size(); left > 1; left--) std::swap(order[left - 1], order[random.below(left)]);
        line += " " + side + "order=" + joined(order, ",");
    }

    void draw_windows(const std::string &side, bool is_hermitian) {
        line += " " + side + "window=";
        for (size_t axis = 0; axis < lengths.size(); axis++) {
            bool is_halved = is_hermitian && axis == halved_axis;
            size_t extent = is_halved ? lengths[axis] / 2 + 1 : lengths[axis];
            size_t start = random.chance(0.6) ? 0 : random.below(extent), count = random.between(1, extent - start);
            size_t tail = is_halved || random.chance(0.6) ? 0 : random.between(0, extent - start - count);
            line += (axis ? "," : "") + (random.chance(0.25) ? "0" : format("%zu:%zu:%zu", start, count, tail));
        }
    }

    Random &random;
    double rarity;
    std::string domain, measure;
    std::vector<size_t> lengths, loops;
    size_t copies = 1; // of a transform in one item: filters times channels
    size_t halved_axis = 0;
    bool has_taps = false, sums = false;
    bool is_double = false, is_trigonometric = false, works_in_spectrum = false, is_normalised = false;
};

} // namespace

std::vector<std::string> random_lines(uint64_t seed, size_t count, size_t most_points, size_t most_mebibytes) {
    Random random(seed);
    std::vector<std::string> lines;
    while (lines.size() < count) lines.push_back(Draw(random, most_points, most_mebibytes).line);
    return lines;
}
