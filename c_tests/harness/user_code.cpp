#include "user_code.h"

namespace {

// Names that a generator might be tempted to use itself.
constexpr char INPUT_DECOYS[] =
    "#define N 7\n#define tid +\ntypedef int real;\nreal load(real fft) { return fft * N; }\n";
constexpr char OUTPUT_DECOYS[] =
    "#define lds -\ntypedef short real2;\nint store(real2 twiddle) { return lds twiddle; }\n";

// Spoils the factor unless the whole group makes this call together.
constexpr char ROLL_CALL[] = "    volatile __local int *present = (__local int *)shared;\n"
                             "    if (get_local_id(0) == 0) *present = 0;\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    atomic_inc(present);\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    factor += *present - (int)get_local_size(0);\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n";

std::string scalar_type(const Case &c) { return c.is_double ? "double" : "float"; }

} // namespace

std::string callback_source(const Case &c, bool is_input) {
    const Side &side = is_input ? c.input : c.output;
    std::string scalar = scalar_type(c), element = scalar + (side.is_complex ? "2" : "");
    const char *type = scalar.c_str();
    bool is_planar = side.planes() == 2, is_half = side.storage == CLFFTX_HALF;
    auto access = [&](int part, const char *value) {
        const char *plane = is_planar && part ? "second" : "first";
        std::string index = side.is_complex && !is_planar ? format("2 * (size_t)offset + %d", part) : "offset";
        if (is_half && is_input) return format("vload_half(%s, (__global half *)%s)", index.c_str(), plane);
        if (is_half)
            return format("    vstore_half(gain * %s, %s, (__global half *)%s);\n", value, index.c_str(), plane);
        std::string place = format("((__global %s *)%s)[%s]", type, plane, index.c_str());
        return is_input ? place : format("    %s = gain * %s;\n", place.c_str(), value);
    };

    std::string source = is_input ? INPUT_DECOYS + element + " pre(" : OUTPUT_DECOYS + std::string("void post(");
    source += is_planar ? "__global void *first, __global void *second" : "__global void *first";
    source += ", uint offset, __global void *user";
    if (!is_input) source += is_planar ? format(", %s re, %s im", type, type) : ", " + element + " value";
    if (side.has_local_memory) source += ", __local void *shared";
    source += ") {\n    atomic_inc((volatile __global uint *)user + offset);\n    int factor = offset % 3 ? 2 : -1;\n";
    if (side.has_barrier) source += ROLL_CALL;
    else if (side.has_local_memory)
        source += format("    int slot = %d - (int)get_local_id(0);\n"
                         "    volatile __local int *slots = (__local int *)shared;\n"
                         "    if (slot >= 0) slots[slot] = factor, factor = slots[slot];\n",
                         CALLBACK_LOCAL_BYTES / 4 - 1);
    source += format("    %s gain = factor;\n", type);
    if (is_input)
        return source + "    return gain * (" + element + ")(" + access(0, "") +
               (side.is_complex ? ", " + access(1, "") : "") + ");\n}\n";
    if (!side.is_complex) return source + access(0, "value") + "}\n";
    return source + access(0, is_planar ? "re" : "value.x") + access(1, is_planar ? "im" : "value.y") + "}\n";
}

// The weight is the same for a bin and its mirror image, so that real data stays real.
std::string spectrum_function_source(const Case &c) {
    std::string scalar = scalar_type(c), element = scalar + (c.has_real_spectrum() ? "" : "2");
    std::string parameters, weight = "3 * transform", index = "0", sum;
    std::vector<size_t> extents = c.spectrum_extents();
    for (size_t axis = c.rank(); axis--;) {
        weight += format(" + %zu * min(bin[%zu], %zu - bin[%zu])", axis + 1, axis, c.lengths[axis], axis);
        index = format("(%s) * %zu + bin[%zu]", index.c_str(), extents[axis], axis);
    }
    for (size_t buffer = 0; buffer < c.function_buffers; buffer++) {
        parameters += format(", __global const void *buffer%zu", buffer);
        sum += format("\n        %c ((__global const %s *)buffer%zu)[%s]", buffer % 2 ? '-' : '+', element.c_str(),
                      buffer, index.c_str());
    }
    return element + " shape(" + element + " value, const long *bin, long transform" + parameters + ") {\n" +
           "    return value * (" + scalar + ")(1 + (" + weight + ") % 11)" + sum + ";\n}\n";
}

void apply_spectrum_function(const Case &c, const std::vector<Dense> &buffers, size_t transform, Dense &spectrum) {
    std::vector<size_t> extents = c.spectrum_extents();
    for (size_t index = 0; index < spectrum.size(); index++) {
        size_t weight = 3 * transform;
        for (size_t axis = 0, rest = index; axis < c.rank(); rest /= extents[axis++]) {
            size_t bin = rest % extents[axis];
            weight += (axis + 1) * std::min(bin, c.lengths[axis] - bin);
        }
        spectrum[index] *= 1 + weight % 11;
        for (size_t buffer = 0; buffer < buffers.size(); buffer++)
            spectrum[index] += buffer % 2 ? -buffers[buffer][index] : buffers[buffer][index];
    }
}

double taper_weight(const Case &c, const Side &side, size_t axis, size_t index) {
    double weight = std::pow(std::sin(M_PI * (index + (&side == &c.input ? 0.3 : 0.6)) / side.counts[axis]), 2);
    return c.is_double ? weight : float(weight);
}

std::string map_source(const Case &c, bool is_input) {
    std::string scalar = scalar_type(c), element = scalar + ((is_input ? c.input : c.output).is_complex ? "2" : "");
    std::string number = "3 * transform";
    for (size_t axis = 0; axis < c.rank(); axis++) number += format(" + %zu * index[%zu]", axis + 1, axis);
    return (is_input ? INPUT_DECOYS : OUTPUT_DECOYS) + element + (is_input ? " map_in(" : " map_out(") + element +
           " value, const long *index, long transform, __global const void *weights) {\n    return value * (((int)(" +
           number + ") & 3) + ((__global const " + scalar + " *)weights)[index[0]]);\n}\n";
}

double map_gain(const Case &c, const Side &side, const std::vector<size_t> &index, size_t transform) {
    size_t number = 3 * transform;
    for (size_t axis = 0; axis < c.rank(); axis++) number += (axis + 1) * index[axis];
    double gain = (number & 3) + taper_weight(c, side, 0, index[0]);
    return c.is_double ? gain : float(gain);
}
