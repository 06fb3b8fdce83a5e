#include "reference.h"

#include <fftw3.h>

#include <algorithm>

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

void transform_axis(const Case &c, Dense &data, const std::vector<size_t> &extents, size_t axis, bool backward) {
    ptrdiff_t inner = product({extents.begin(), extents.begin() + axis}), length = extents[axis];
    ptrdiff_t unit = c.kinds.empty() ? 1 : 2, outer = data.size() / (inner * length);
    fftwl_iodim64 line = {length, inner * unit, inner * unit};
    fftwl_iodim64 loops[] = {{inner, unit, unit}, {outer, inner * length * unit, inner * length * unit}};
    auto *values = reinterpret_cast<fftwl_complex *>(data.data());
    fftwl_plan plan;
    if (c.kinds.empty()) {
        plan = fftwl_plan_guru64_dft(1, &line, 2, loops, values, values, backward ? FFTW_BACKWARD : FFTW_FORWARD,
                                     FFTW_ESTIMATE);
    } else {
        fftwl_r2r_kind kind = fftw_kind(c.kinds[axis], backward);
        plan = fftwl_plan_guru64_r2r(1, &line, 2, loops, *values, *values, &kind, FFTW_ESTIMATE);
    }
    if (!plan) throw std::runtime_error("FFTW has no plan for the reference");
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

// Halves rows, or completes them by Hermitian symmetry.
Dense with_width(Dense data, size_t width, size_t new_width) {
    if (width == new_width) return data;
    Dense result(data.size() / width * new_width);
    for (size_t row = 0; row < data.size() / width; row++)
        for (size_t x = 0; x < new_width; x++)
            result[row * new_width + x] = x < width ? data[row * width + x] : conj(data[row * width + new_width - x]);
    return result;
}

Dense forward(const Case &c, Dense data) {
    std::vector<size_t> extents = c.spectrum_extents();
    transform_axis(c, data, c.lengths, 0, false);
    data = with_width(std::move(data), c.lengths[0], extents[0]);
    for (size_t axis = 1; axis < c.rank(); axis++) transform_axis(c, data, extents, axis, false);
    return data;
}

// The first axis comes last, and real data keeps only real parts. That is what ignores the imaginary parts of a
// row's first and middle bins.
Dense backward(const Case &c, Dense data) {
    std::vector<size_t> extents = c.spectrum_extents();
    for (size_t axis = 1; axis < c.rank(); axis++) transform_axis(c, data, extents, axis, true);
    data = with_width(std::move(data), extents[0], c.lengths[0]);
    transform_axis(c, data, c.lengths, 0, true);
    if (c.domain != Domain::c2c)
        for (Value &value : data) value.imag(0);
    return data;
}

long double round_trip_gain(const Case &c) {
    long double gain = 1;
    for (size_t axis = 0; axis < c.rank(); axis++) {
        long double length = c.lengths[axis];
        gain *=
            c.kinds.empty() ? length : 2 * (length + (c.kinds[axis] == CLFFTX_DST1) - (c.kinds[axis] == CLFFTX_DCT1));
    }
    return gain;
}

long double scale(const Case &c, clfftDirection direction) {
    std::optional<double> given = direction == CLFFT_FORWARD ? c.forward_scale : c.backward_scale;
    long double reciprocal = 1 / round_trip_gain(c);
    if (!given) return direction == CLFFT_FORWARD ? 1 : reciprocal;
    if (!c.float_scales) return *given;
    return float(*given) == float(reciprocal) ? reciprocal : float(*given);
}

Dense random_spectrum(const Case &c, Random &random, long double amplitude) {
    Dense data(product(c.lengths));
    for (Value &value : data) value = {random.signed_unit(), c.domain == Domain::c2c ? random.signed_unit() : 0};
    data = forward(c, data);
    auto round = [&](long double part) { return c.is_double ? double(part * amplitude) : float(part * amplitude); };
    for (Value &value : data) value = {round(value.real()), round(value.imag())};
    return data;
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

} // namespace

Spectra::Spectra(const Case &c) {
    Random random(2);
    size_t sets = c.convolution_flags & CLFFTX_FILTERS_PER_BATCH ? c.items() : 1, width = c.spectrum_extents()[0];
    for (size_t index = 0; c.convolves && index < sets * c.filters * c.matrix_entries(); index++) {
        Dense &filter = filters.emplace_back(random_spectrum(c, random, 1 / std::sqrt(round_trip_gain(c))));
        // Zeros, which normalisation must survive.
        if ((c.convolution_flags & CLFFTX_CROSS_POWER) && width > 1)
            for (size_t bin = 1; bin < filter.size(); bin += width) filter[bin] = 0;
    }
    while (function_buffers.size() < c.function_buffers) function_buffers.push_back(random_spectrum(c, random, 1));
}

std::vector<Dense> reference(const Case &c, const Spectra &spectra, clfftDirection direction, size_t item,
                             std::vector<Dense> inputs) {
    std::vector<Dense> outputs;
    long double factor = scale(c, direction);
    if (!c.works_in_spectrum()) {
        outputs.push_back(direction == CLFFT_FORWARD ? forward(c, std::move(inputs[0]))
                                                     : backward(c, std::move(inputs[0])));
    } else {
        factor = scale(c, CLFFT_FORWARD) * scale(c, CLFFT_BACKWARD);
        for (Dense &channel : inputs) channel = forward(c, std::move(channel));
        size_t set = c.convolution_flags & CLFFTX_FILTERS_PER_BATCH ? item : 0;
        for (size_t filter = 0; filter < c.filters; filter++)
            for (size_t row = 0; row < c.channels; row++) {
                Dense spectrum =
                    !c.convolves
                        ? inputs[row]
                        : filtered(c, &spectra.filters[(set * c.filters + filter) * c.matrix_entries()], inputs, row);
                if (c.has_function)
                    apply_spectrum_function(c, spectra.function_buffers, (item * c.filters + filter) * c.channels + row,
                                            spectrum);
                outputs.push_back(backward(c, std::move(spectrum)));
            }
    }
    for (Dense &output : outputs)
        for (Value &value : output) value *= factor;
    return outputs;
}

double tolerance(const Case &c) {
    bool smooth = c.kinds.empty() && std::all_of(c.lengths.begin(), c.lengths.end(), is_smooth);
    double bound = c.is_double ? (smooth ? 4.5e-16 : 9e-16) : (smooth ? 2.2e-7 : 3.5e-7);
    // The bounds are for one DFT. Errors of successive steps add in squares.
    if (!c.kinds.empty()) bound *= 1.25;
    if (c.works_in_spectrum()) bound *= 1.5;
    // Normalising magnifies the error of the smallest bins.
    if (c.convolution_flags & CLFFTX_CROSS_POWER) bound *= 16;
    return c.is_fast ? 16 * bound : bound;
}
