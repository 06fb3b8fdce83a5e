#include "reference.h"

#include <fftw3.h>

#include <algorithm>
#include <mutex>

#include "random.h"
#include "user_code.h"

namespace {

fftwl_r2r_kind fftw_kind(clfftxKind kind, bool backward) {
    const fftwl_r2r_kind forwards[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                       FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
    int family = (kind - CLFFTX_DCT1) / 4 * 4, type = (kind - CLFFTX_DCT1) % 4;
    // Types II and III invert each other.
    return forwards[family + (backward && (type == 1 || type == 2) ? 3 - type : type)];
}

// FFTW's planner serves one thread at a time.
std::mutex planner;

void destroy_plan(fftwl_plan plan) {
    std::lock_guard lock(planner);
    fftwl_destroy_plan(plan);
}

// In place. Cosine and sine kinds transform each part that the data has.
fftwl_plan plan_axis(const Case &c, fftwl_complex *values, size_t axis, bool is_backward) {
    std::vector<size_t> extents = axis == c.halved_axis() ? c.lengths : c.spectrum_extents();
    ptrdiff_t inner = product({extents.begin(), extents.begin() + axis}), length = extents[axis];
    ptrdiff_t unit = c.kind(axis) == CLFFTX_DFT ? 1 : 2, outer = product(extents) / (inner * length);
    fftwl_iodim64 line = {length, inner * unit, inner * unit};
    fftwl_iodim64 loops[] = {{inner, unit, unit}, {outer, inner * length * unit, inner * length * unit}, {2, 1, 1}};
    if (c.kind(axis) == CLFFTX_DFT)
        return fftwl_plan_guru64_dft(1, &line, 2, loops, values, values, is_backward ? FFTW_BACKWARD : FFTW_FORWARD,
                                     FFTW_ESTIMATE);
    fftwl_r2r_kind kind = fftw_kind(c.kinds[axis], is_backward);
    return fftwl_plan_guru64_r2r(1, &line, c.has_real_spectrum() ? 2 : 3, loops, *values, *values, &kind,
                                 FFTW_ESTIMATE);
}

// Halves the halved axis, or completes it by Hermitian symmetry.
Dense with_width(const Case &c, Dense data, size_t width, size_t new_width) {
    if (width == new_width) return data;
    size_t pitch = product({c.lengths.begin(), c.lengths.begin() + c.halved_axis()});
    Dense result;
    result.reserve(data.size() / width * new_width);
    for (size_t start = 0; start < data.size(); start += width * pitch)
        for (size_t x = 0; x < new_width; x++)
            for (size_t at = start; at < start + pitch; at++)
                result.push_back(x < width ? data[at + x * pitch] : conj(data[at + (new_width - x) * pitch]));
    return result;
}

// An orthonormal transform multiplies by the root of 2 the inputs that `kind` counts once, and divides by it the
// outputs that its inverse counts once.
void weigh_end_points(const Case &c, Dense &data, size_t axis, fftwl_r2r_kind kind, long double factor) {
    std::vector<size_t> extents = c.spectrum_extents();
    size_t pitch = product({extents.begin(), extents.begin() + axis}), length = extents[axis];
    bool first = kind == FFTW_REDFT00 || kind == FFTW_REDFT01, last = kind == FFTW_REDFT00 || kind == FFTW_RODFT01;
    for (size_t at = 0; at < data.size(); at++)
        if (size_t index = at / pitch % length; (first && index == 0) || (last && index == length - 1))
            data[at] *= factor;
}

long double round_trip_gain(const Case &c) {
    long double gain = 1;
    for (size_t axis = 0; axis < c.rank(); axis++) {
        long double length = c.lengths[axis];
        clfftxKind kind = c.kind(axis);
        gain *= kind == CLFFTX_DFT ? length : 2 * (length + (kind == CLFFTX_DST1) - (kind == CLFFTX_DCT1));
    }
    return gain;
}

long double scale(const Case &c, clfftDirection direction) {
    std::optional<double> given = direction == CLFFT_FORWARD ? c.forward_scale : c.backward_scale;
    long double reciprocal = 1 / round_trip_gain(c);
    if (!given && (c.options & CLFFTX_ORTHONORMAL)) return std::sqrt(reciprocal);
    if (!given) return direction == CLFFT_FORWARD ? 1 : reciprocal;
    if (!c.float_scales) return *given;
    return float(*given) == float(reciprocal) ? reciprocal : float(*given);
}

size_t matrix_entry(const Case &c, size_t row, size_t column) {
    if (!(c.convolution_flags & CLFFTX_SYMMETRIC)) return row * c.channels + column;
    size_t entry = 0;
    for (size_t above = 0; above < std::min(row, column); above++) entry += c.channels - above;
    return entry + std::max(row, column) - std::min(row, column);
}

Dense filtered(const Case &c, const Dense *matrix, const std::vector<Dense> &inputs, size_t row) {
    auto has = [&](size_t flag) { return c.convolution_flags & flag; };
    Dense sum(inputs[0].size());
    for (size_t column = 0; column < c.channels; column++)
        for (size_t bin = 0; bin < sum.size(); bin++) {
            Value input = inputs[column][bin], filter = matrix[matrix_entry(c, row, column)][bin];
            sum[bin] += (has(CLFFTX_CONJUGATE_INPUT) ? conj(input) : input) *
                        (has(CLFFTX_CONJUGATE_FILTER) ? conj(filter) : filter);
        }
    if (has(CLFFTX_CROSS_POWER))
        for (Value &value : sum) value = value == Value() ? value : value / abs(value);
    return sum;
}

Energy energy_of(const Case &c, const Dense &before, const Dense &after) {
    size_t axis = c.halved_axis(), pitch = product({c.lengths.begin(), c.lengths.begin() + axis});
    size_t length = axis < c.rank() ? c.lengths[axis] : 1;
    Energy energy;
    for (size_t at = 0; at < before.size(); at++) {
        bool has_mirror_image = 2 * (at / pitch % (length / 2 + 1)) % length;
        Value term = conj(before[at]) * after[at] * (has_mirror_image ? 2.0L : 1.0L);
        energy.value += term.real(), energy.size += abs(term);
    }
    return energy;
}

} // namespace

void Reference::transform_axis(Dense &data, size_t axis, bool is_backward) const {
    auto *values = reinterpret_cast<fftwl_complex *>(data.data());
    std::unique_lock lock(planner);
    auto &plan = plans[{axis, is_backward}];
    if (!plan) plan = {plan_axis(c, values, axis, is_backward), destroy_plan};
    if (!plan) throw std::runtime_error("FFTW has no plan for the reference");
    lock.unlock();
    if (c.kind(axis) == CLFFTX_DFT) return fftwl_execute_dft(plan.get(), values, values);
    bool is_orthonormal = c.options & CLFFTX_ORTHONORMAL;
    if (is_orthonormal) weigh_end_points(c, data, axis, fftw_kind(c.kinds[axis], is_backward), std::sqrt(2.0L));
    fftwl_execute_r2r(plan.get(), *values, *values);
    if (is_orthonormal) weigh_end_points(c, data, axis, fftw_kind(c.kinds[axis], !is_backward), std::sqrt(0.5L));
}

Dense Reference::direct_sums(const Dense &input, const Dense &own_taps) const {
    Dense sums(product(c.output.extents), NAN);
    size_t skip = size_t(double(sums.size()) * own_taps.size() / most_products) | 1;
    for (size_t at = 0; at < sums.size(); at += skip) {
        sums[at] = 0;
        for (size_t tap = 0; tap < own_taps.size(); tap++) {
            size_t from = 0, axis = 0;
            for (size_t pitch = 1, rest = at, taps_rest = tap; axis < c.rank(); pitch *= c.lengths[axis++]) {
                size_t count = c.output.extents[axis], start = (c.lengths[axis] + c.taps[axis] - 1 - count) / 2;
                size_t index = start + rest % count - taps_rest % c.taps[axis];
                if (index >= c.lengths[axis]) break;
                from += index * pitch, rest /= count, taps_rest /= c.taps[axis];
            }
            bool correlates = c.convolution_flags & CLFFTX_CORRELATE;
            if (axis == c.rank()) sums[at] += input[from] * (correlates ? conj(own_taps.rbegin()[tap]) : own_taps[tap]);
        }
    }
    return sums;
}

Dense Reference::forward(Dense data) const {
    size_t halved = c.halved_axis();
    if (halved < c.rank()) {
        transform_axis(data, halved, false);
        data = with_width(c, std::move(data), c.lengths[halved], c.spectrum_extents()[halved]);
    }
    for (size_t axis = 0; axis < c.rank(); axis++)
        if (axis != halved) transform_axis(data, axis, false);
    return data;
}

// The halved axis comes last, and real data keeps only real parts. That is what ignores the imaginary parts of its
// first and middle bins.
Dense Reference::backward(Dense data) const {
    size_t halved = c.halved_axis();
    for (size_t axis = 0; axis < c.rank(); axis++)
        if (axis != halved) transform_axis(data, axis, true);
    if (halved < c.rank()) {
        data = with_width(c, std::move(data), c.spectrum_extents()[halved], c.lengths[halved]);
        transform_axis(data, halved, true);
    }
    if (c.domain != Domain::c2c)
        for (Value &value : data) value.imag(0);
    return data;
}

Reference::Reference(const Case &c, double most_products) : c(c), most_products(most_products) {
    Random random(2);
    auto random_spectrum = [&](long double amplitude) {
        Dense data(c.points());
        for (Value &value : data) value = {random.signed_unit(), c.domain == Domain::c2c ? random.signed_unit() : 0};
        data = forward(std::move(data));
        auto round = [&](long double part) { return c.is_double ? double(part * amplitude) : float(part * amplitude); };
        for (Value &value : data) value = {round(value.real()), round(value.imag())};
        return data;
    };
    size_t sets = c.convolution_flags & CLFFTX_FILTERS_PER_BATCH ? c.items() : 1, width = c.spectrum_extents()[0];
    for (size_t index = 0; c.convolves && index < sets * c.filters * c.matrix_entries(); index++) {
        Dense &filter = filters.emplace_back(random_spectrum(c.magnitude / std::sqrt(round_trip_gain(c))));
        if (c.convolution_flags & CLFFTX_REAL_SPECTRA)
            for (Value &value : filter) value.imag(0);
        // Zeros, which normalisation must survive.
        if ((c.convolution_flags & CLFFTX_CROSS_POWER) && width > 1)
            for (size_t bin = 1; bin < filter.size(); bin += width) filter[bin] = 0;
    }
    while (!c.taps.empty() && taps.size() < sets * c.filters) {
        auto part = [&] { return float(random.signed_unit() / std::sqrt(product(c.taps))); };
        for (Value &tap : taps.emplace_back(product(c.taps))) tap = {part(), c.domain == Domain::c2c ? part() : 0};
    }
    while (function_buffers.size() < c.function_buffers) function_buffers.push_back(random_spectrum(1));
}

std::vector<Dense> Reference::outputs(clfftDirection direction, size_t item, std::vector<Dense> inputs,
                                      std::vector<Energy> *energies) const {
    std::vector<Dense> outputs;
    long double factor = scale(c, direction);
    if (!c.taps.empty()) {
        for (size_t filter = 0; filter < c.filters; filter++)
            outputs.push_back(direct_sums(inputs[0], taps[(item * c.filters + filter) % taps.size()]));
    } else if (!c.works_in_spectrum()) {
        Dense &input = inputs[0];
        outputs.push_back(direction == CLFFT_FORWARD ? forward(std::move(input)) : backward(std::move(input)));
    } else {
        factor = scale(c, CLFFT_FORWARD) * scale(c, CLFFT_BACKWARD);
        for (Dense &channel : inputs) channel = forward(std::move(channel));
        size_t set = c.convolution_flags & CLFFTX_FILTERS_PER_BATCH ? item : 0;
        for (size_t filter = 0; filter < c.filters; filter++)
            for (size_t row = 0; row < c.channels; row++) {
                size_t matrix = (set * c.filters + filter) * c.matrix_entries();
                Dense spectrum = c.convolves ? filtered(c, &filters[matrix], inputs, row) : inputs[row];
                size_t transform = (item * c.filters + filter) * c.channels + row;
                if (c.has_function) apply_spectrum_function(c, function_buffers, transform, spectrum);
                if (energies) energies->push_back(energy_of(c, inputs[row], spectrum));
                outputs.push_back(backward(std::move(spectrum)));
            }
    }
    for (Dense &output : outputs)
        for (Value &value : output) value *= factor;
    return outputs;
}

double tolerance(const Case &c) {
    bool smooth = c.kinds.empty() && c.is_smooth();
    double bound = c.is_double ? (smooth ? 4.5e-16 : 9e-16) : (smooth ? 2.2e-7 : 3.5e-7);
    // The bounds are for one DFT. Errors of successive steps add in squares.
    if (!c.kinds.empty()) bound *= 1.25;
    if (c.works_in_spectrum()) bound *= 1.5;
    if (!c.taps.empty()) bound *= 1.25;
    if (c.measure == CLFFTX_POWER) bound *= 2;
    // A level of some tens of decibels is rounded more coarsely than the magnitude that it stands for.
    if (c.measure == CLFFTX_DECIBELS) bound *= 4;
    // Normalising magnifies the error of the smallest bins.
    if (c.convolution_flags & CLFFTX_CROSS_POWER) bound *= 16;
    return c.is_fast ? 16 * bound : bound;
}
