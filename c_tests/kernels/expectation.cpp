#include "expectation.h"

#include <algorithm>

#include "plan.h"
#include "random.h"
#include "user_code.h"

constexpr size_t NAN_ITEM = 1;

static size_t period_of(const Case &c) {
    constexpr size_t DISTINCT_POINTS = 1 << 18;
    if (c.has_function || (c.convolution_flags & CLFFTX_FILTERS_PER_BATCH) || c.input.broadcasts || c.fill == Fill::nan)
        return c.items();
    if (c.input.hop || c.input.has_map || c.output.has_map) return c.items();
    // Odd, because indices that go wrong mostly do so by a power of two.
    return std::min(c.items(), std::max<size_t>(3, DISTINCT_POINTS / c.points() | 1));
}

Expectation::Expectation(const Case &c, size_t guard)
    : c(c), reference(c), in(c, c.input), out(c, c.output), period(period_of(c)) {
    size_t input_bytes = c.input.end() * in.element_bytes();
    size_t output_bytes =
        c.output.capacity ? c.output.capacity * out.element_bytes() : c.output.end() * out.element_bytes() + guard;
    if (c.shares_buffers()) input_bytes = std::max(input_bytes, output_bytes);
    input.assign(c.input.planes(), sentinels(input_bytes, INPUT_SENTINEL));
    fill_input();
    output = c.shares_buffers() ? input : Planes(c.output.planes(), sentinels(output_bytes, OUTPUT_SENTINEL));
}

void Expectation::fill_input() {
    // Large enough that an integer output shows more than its last bit, and sometimes saturates.
    double amplitude = out.storage.is_integer() ? out.storage.most() / 4 : c.magnitude;
    double least = in.storage.is_integer() ? in.storage.least() : -amplitude;
    double range = in.storage.is_integer() ? in.storage.most() - least : 2 * amplitude;
    const Random start(1);
    Random random = start;
    for (size_t item = 0; item < in.items.size(); item++) {
        if (item % period == 0) random = start;
        for (size_t array : in.arrays)
            for (size_t point : in.points)
                for (size_t part = 0; part < c.input.parts(); part++) {
                    size_t element = in.items[item] + array + point;
                    double value =
                        c.fill == Fill::zero ? 0 : least + range * (c.fill == Fill::constant ? 0.85 : random.unit());
                    if (c.fill == Fill::nan && item == NAN_ITEM) value = NAN;
                    in.storage.write(in.scalar(input, element, part), value / callback_gain(c.input, element));
                }
    }
}

namespace {

double magnitude(const Case &c, Value result) {
    return c.measure == CLFFTX_DECIBELS ? std::pow(10, double(result.real()) / 20) : abs(std::complex<double>(result));
}

// Adds up the error beyond what a narrow storage type must lose.
class Errors {
  public:
    Errors(const Case &c, const Elements &out) : c(c), out(out), is_narrow(out.storage.type != c.storage_of(Side{})) {}

    void add(size_t element, long double right, double stored) {
        double gain = callback_gain(c.output, element), difference;
        // Long double arithmetic on a NaN is a hundred times slower.
        if (std::isnan(stored)) difference = INFINITY;
        else if (is_narrow) difference = beyond_rounding(stored, right * gain) / gain;
        else difference = stored / gain - right;
        // Decibels are judged by the magnitudes that they stand for, since a faint bin has few right digits.
        double size = magnitude(c, right);
        if (c.measure == CLFFTX_DECIBELS) difference *= size * M_LN10 / 20;
        squared_error += difference * difference;
        squared_norm += size * size;
        count++;
        if (std::fabs(difference) > worst.difference)
            worst = {std::fabs(difference), stored, double(right) * gain, element};
    }

    double squared_error = 0, squared_norm = 0, count = 0;
    struct {
        double difference = 0, stored = 0, right = 0;
        size_t element = 0;
    } worst;

  private:
    double beyond_rounding(double stored, double right) const {
        const Storage &storage = out.storage;
        auto saturate = [&](double value) { return std::clamp(value, storage.least(), storage.most()); };
        if (c.exact) return stored - std::nearbyint(saturate(right));
        return std::max(0.0, std::fabs(saturate(stored) - saturate(right)) - storage.rounding(saturate(right)));
    }

    const Case &c;
    const Elements &out;
    bool is_narrow;
};

} // namespace

double Expectation::check_values(clfftDirection direction, const Planes &after) const {
    Errors errors(c, out);
    // A cropped output may hold only small values, while its error follows the whole array's size.
    double uncropped_norm = 0;
    auto judge = [&](size_t element, Value right) {
        for (size_t part = 0; part < c.output.parts(); part++)
            errors.add(element, part ? right.imag() : right.real(), out.storage.read(out.scalar(after, element, part)));
    };
    std::map<size_t, Value> sums;
    bool sums_power = c.sums() && c.measure == CLFFTX_DECIBELS;
    for (size_t first = 0; first < period; first++) {
        if (c.fill == Fill::nan && first == NAN_ITEM) continue;
        std::vector<Dense> arrays =
            reference.outputs(direction, first, in.read_item(input.front().data(), input.back().data(), first));
        out.apply_stages(arrays, first);
        for (size_t array = 0; array < arrays.size(); array++) {
            double mean_square = 0;
            for (Value value : arrays[array])
                mean_square += sums_power ? double(value.real()) : std::pow(magnitude(c, value), 2);
            mean_square /= arrays[array].size();
            for (size_t item = first; item < out.items.size(); item += period) {
                uncropped_norm += mean_square * out.points.size();
                for (size_t point = 0; point < out.points.size(); point++) {
                    size_t element = out.items[item] + out.arrays[array] + out.points[point];
                    Value right = arrays[array][out.dense_indices[point]];
                    if (c.sums()) sums[element] += right;
                    else judge(element, right);
                }
            }
        }
    }
    for (auto [element, sum] : sums) judge(element, sums_power ? decibels(c, sum.real()) : sum);
    if (errors.squared_error == 0) return 0;
    double error = std::sqrt(errors.squared_error / std::max(errors.squared_norm, uncropped_norm));
    // A handful of values is too few to estimate an error from.
    double limit = c.exact ? 0 : tolerance(c) * (1 + 3 / std::sqrt(errors.count));
    if (error <= limit) return error / limit;
    throw Failure(format("%s: the error is %.3g, above %.3g; worst at element %zu, which holds %.9g for %.9g",
                         direction == CLFFT_FORWARD ? "forward" : "backward", error, limit, errors.worst.element,
                         errors.worst.stored, errors.worst.right));
}

void Expectation::check_energies(const Bytes &after) const {
    std::vector<Energy> energies;
    for (size_t item = 0; item < c.items(); item++)
        reference.outputs(CLFFT_FORWARD, item, in.read_item(input.front().data(), input.back().data(), item),
                          &energies);
    Storage storage{c.storage_of(Side{})};
    for (size_t transform = 0; transform < energies.size(); transform++) {
        double stored = storage.read(&after[transform * storage.bytes()]);
        auto [right, size] = energies[transform];
        // A term is a product of two bins, and a few bins are too few to average their errors.
        if (!(std::fabs(stored - right) <= size * tolerance(c) * (2 + 12 / std::sqrt(c.points()))))
            throw Failure(format("energy %zu is %.9g, not %.9Lg", transform, stored, right));
    }
}

void Expectation::check_sentinels(Planes after) const {
    auto restore = [&](const Elements &elements) {
        size_t bytes = elements.element_bytes();
        for (size_t plane = 0; plane < after.size(); plane++)
            elements.for_each([&](size_t element) {
                memcpy(&after[plane][element * bytes], &output[plane][element * bytes], bytes);
            });
    };
    restore(out);
    if (c.shares_buffers()) restore(in);
    for (size_t plane = 0; plane < after.size(); plane++) {
        if (after[plane] == output[plane]) continue;
        size_t byte =
            std::mismatch(after[plane].begin(), after[plane].end(), output[plane].begin()).first - after[plane].begin();
        throw Failure(
            format("element %zu of output plane %zu changed, but is not addressed", byte / out.element_bytes(), plane));
    }
}
