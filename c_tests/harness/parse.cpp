// From a line of text to a case with all its strides.
#include <algorithm>
#include <map>
#include <numeric>

#include "array.h"

namespace {

template <class T> T look_up(const std::map<std::string, T> &table, const std::string &word) {
    if (!table.count(word)) throw std::runtime_error("unknown word '" + word + "'");
    return table.at(word);
}

std::vector<size_t> parse_counts(const std::string &text, char separator) {
    std::vector<size_t> counts;
    for (const std::string &part : split(text, separator)) counts.push_back(parse_count(part));
    return counts;
}

std::vector<clfftxKind> parse_kinds(const std::string &text) {
    static const std::map<std::string, clfftxKind> names = {
        {"dct1", CLFFTX_DCT1}, {"dct2", CLFFTX_DCT2}, {"dct3", CLFFTX_DCT3}, {"dct4", CLFFTX_DCT4},
        {"dst1", CLFFTX_DST1}, {"dst2", CLFFTX_DST2}, {"dst3", CLFFTX_DST3}, {"dst4", CLFFTX_DST4},
        {"dft", CLFFTX_DFT}};
    std::vector<clfftxKind> kinds;
    for (const std::string &name : split(text, ',')) kinds.push_back(look_up(names, name));
    return kinds;
}

std::vector<Window> parse_windows(const std::string &text) {
    std::vector<Window> windows;
    for (const std::string &window : split(text, ',')) {
        std::vector<size_t> numbers = parse_counts(window, ':');
        numbers.resize(3);
        windows.push_back({numbers[0], numbers[1], numbers[2]});
    }
    return windows;
}

void set_side_word(Side &side, const std::string &key, const std::string &value) {
    static const std::map<std::string, bool Side::*> flags = {{"planar", &Side::is_planar},
                                                              {"callback", &Side::has_callback},
                                                              {"local", &Side::has_local_memory},
                                                              {"barrier", &Side::has_barrier},
                                                              {"map", &Side::has_map},
                                                              {"broadcast", &Side::broadcasts}};
    static const std::map<std::string, size_t Side::*> numbers = {
        {"offset", &Side::offset}, {"step", &Side::step}, {"gap", &Side::gap}, {"capacity", &Side::capacity}};
    static const std::map<std::string, clfftxStorage> types = {
        {"half", CLFFTX_HALF}, {"float", CLFFTX_FLOAT}, {"u8", CLFFTX_U8},          {"u16", CLFFTX_U16},
        {"s16", CLFFTX_S16},   {"s8", CLFFTX_S8},       {"bfloat", CLFFTX_BFLOAT16}};
    static const std::map<std::string, std::vector<size_t> Side::*> lists = {{"order", &Side::order},
                                                                             {"strides", &Side::strides},
                                                                             {"reversed", &Side::reversed},
                                                                             {"centred", &Side::centred},
                                                                             {"taper", &Side::tapered}};
    if (key == "type") side.storage = look_up(types, value);
    else if (lists.count(key)) side.*lists.at(key) = parse_counts(value, ',');
    else if (key == "hop") side.hop = parse_count(value);
    else if (key == "window") side.given_windows = parse_windows(value);
    else if (numbers.count(key)) side.*numbers.at(key) = parse_count(value);
    else side.*look_up(flags, key) = true;
    side.has_local_memory |= side.has_barrier;
    side.has_callback |= side.has_local_memory;
}

void set_word(Case &c, const std::string &key, const std::string &value) {
    static const std::map<std::string, bool Case::*> flags = {{"f64", &Case::is_double},
                                                              {"fast", &Case::is_fast},
                                                              {"forward", &Case::only_forward},
                                                              {"backward", &Case::only_backward},
                                                              {"inplace", &Case::in_place},
                                                              {"same-buffer", &Case::same_buffer},
                                                              {"unaligned", &Case::unaligned},
                                                              {"default-strides", &Case::default_strides},
                                                              {"transposed", &Case::transposed},
                                                              {"restricted", &Case::restricted},
                                                              {"own-scratch", &Case::own_scratch},
                                                              {"float-scales", &Case::float_scales},
                                                              {"exact", &Case::exact},
                                                              {"energy", &Case::has_energies},
                                                              {"host-memory", &Case::in_host_memory},
                                                              {"conv", &Case::convolves}};
    static const std::map<std::string, size_t Case::*> numbers = {{"batch", &Case::batch},
                                                                  {"next-batch", &Case::next_batch},
                                                                  {"repeat", &Case::repeats},
                                                                  {"filters", &Case::filters},
                                                                  {"channels", &Case::channels},
                                                                  {"spectra-gap", &Case::spectra_gap},
                                                                  {"function", &Case::function_buffers}};
    static const std::map<std::string, size_t> convolution_flags = {{"conj-input", CLFFTX_CONJUGATE_INPUT},
                                                                    {"conj-filter", CLFFTX_CONJUGATE_FILTER},
                                                                    {"cross-power", CLFFTX_CROSS_POWER},
                                                                    {"symmetric", CLFFTX_SYMMETRIC},
                                                                    {"correlate", CLFFTX_CORRELATE},
                                                                    {"real-spectra", CLFFTX_REAL_SPECTRA},
                                                                    {"per-batch", CLFFTX_FILTERS_PER_BATCH}};
    static const std::map<std::string, Fill> fills = {
        {"constant", Fill::constant}, {"zero", Fill::zero}, {"nan", Fill::nan}};
    static const std::map<std::string, clfftxMode> modes = {
        {"full", CLFFTX_FULL}, {"same", CLFFTX_SAME}, {"valid", CLFFTX_VALID}};
    c.keys.insert(key);
    c.has_function |= key == "function";
    if (key == "padded" || key == "strided" || key == "pack") return; // they depend on the other words
    if (flags.count(key)) c.*flags.at(key) = true;
    else if (numbers.count(key)) c.*numbers.at(key) = parse_count(value);
    else if (convolution_flags.count(key)) c.convolution_flags |= convolution_flags.at(key);
    else if (key == "f32") c.is_double = false;
    else if (key == "half") c.input.storage = c.output.storage = CLFFTX_HALF;
    else if (key == "loops") c.loops = parse_counts(value, 'x');
    else if (key == "kinds") c.kinds = parse_kinds(value);
    else if (key == "taps") c.taps = parse_counts(value, 'x');
    else if (modes.count(key)) c.mode = modes.at(key);
    else if (key == "ortho") c.options |= CLFFTX_ORTHONORMAL;
    else if (key == "whole") c.options |= CLFFTX_WHOLE_SPECTRUM;
    else if (key == "sum") c.output.hop = 0;
    else if (key == "abs") c.measure = CLFFTX_MAGNITUDE;
    else if (key == "power") c.measure = CLFFTX_POWER;
    else if (key == "decibels") c.measure = CLFFTX_DECIBELS, c.floor = std::stod(value);
    else if (key == "data") c.fill = look_up(fills, value);
    else if (key == "magnitude") c.magnitude = std::stod(value);
    else if (key == "fscale") c.forward_scale = std::stod(value);
    else if (key == "bscale") c.backward_scale = std::stod(value);
    else if (key == "profile") c.profile = value;
    else if (key == "refused") c.refusal = value;
    else if (key.rfind("in.", 0) == 0) set_side_word(c.input, key.substr(3), value);
    else if (key.rfind("out.", 0) == 0) set_side_word(c.output, key.substr(4), value);
    else
        for (Side *side : {&c.input, &c.output}) set_side_word(*side, key, value);
}

void set_kind(Case &c, const std::string &kind) {
    static const std::map<std::string, Domain> domains = {{"c2c", Domain::c2c},  {"r2c", Domain::r2c},
                                                          {"c2r", Domain::c2r},  {"r2r", Domain::r2r},
                                                          {"conv", Domain::c2c}, {"rconv", Domain::r2r}};
    c.domain = domains.count(kind) ? domains.at(kind) : Domain::r2r;
    c.convolves = kind == "conv" || kind == "rconv";
    if (!domains.count(kind)) c.kinds = parse_kinds(kind);
}

void count_indices(const Case &c, Side &side, bool is_input) {
    bool is_hermitian = c.domain == (is_input ? Domain::c2r : Domain::r2c);
    side.is_complex = (is_hermitian || c.domain == Domain::c2c) && (is_input || !c.measure);
    side.extents = is_hermitian ? c.spectrum_extents() : c.lengths;
    for (size_t axis = 0; axis < c.taps.size() && !is_input && c.mode != CLFFTX_SAME; axis++) {
        auto [shorter, longer] = std::minmax(c.lengths[axis], c.taps[axis]);
        side.extents[axis] = c.mode == CLFFTX_FULL ? longer + shorter - 1 : longer - shorter + 1;
    }
    side.windows = side.given_windows;
    if (!side.windows.empty() && side.windows.size() != c.rank()) throw std::runtime_error("one window for each axis");
    side.windows.resize(c.rank());
    for (size_t axis = 0; axis < c.rank(); axis++) {
        if (!side.windows[axis].stored()) side.windows[axis] = {0, side.extents[axis], 0};
        side.counts.push_back(side.windows[axis].stored());
    }
    side.counts.insert(side.counts.end(), {c.channels, is_input ? 1 : c.filters});
    side.counts.insert(side.counts.end(), c.loops.begin(), c.loops.end());
    side.counts.push_back(c.batch);
}

// A line numbers only the axes, the loops and the batch.
void lay_out(const Case &c, Side &side, std::vector<size_t> room) {
    size_t rank = c.rank(), total = side.counts.size();
    if (!side.strides.empty()) {
        if (side.strides.size() != total - 2 || c.channels * c.filters > 1)
            throw std::runtime_error("one stride for each axis, each loop and the batch, without channels or filters");
        side.strides.insert(side.strides.begin() + rank, 2, 0);
        return;
    }
    std::vector<size_t> order;
    for (size_t index : side.order) order.push_back(index < rank ? index : index + 2);
    // clfftxPackPlan puts the loops inside the channels and the filters.
    for (size_t index = 0; c.has("pack") && index + 1 < total; index++)
        if (index < rank || index >= rank + 2) order.push_back(index);
    for (size_t index = 0; index < total; index++)
        if (!std::count(order.begin(), order.end(), index)) order.push_back(index);
    if (order.size() != total) throw std::runtime_error("the order names an index twice, or one that is not there");
    side.strides.resize(total);
    if (side.hop) room[0] += (c.batch - 1) * *side.hop, room.back() = 1;
    size_t stride = side.step;
    for (size_t index : order) {
        side.strides[index] = stride;
        size_t count = c.default_strides && index < rank ? c.lengths[index] : room[index];
        stride = stride * count + (count > 1 ? side.gap : 0);
    }
    if (side.broadcasts) side.strides.back() = 0;
    if (side.hop) side.strides.back() = *side.hop * side.strides[0];
}

// The elements that each index takes. Packed in place, both sides have rows of the same bytes.
std::vector<size_t> room_of(const Case &c, const Side &side) {
    std::vector<size_t> room = side.counts;
    if (!c.in_place || !c.has("pack")) return room;
    const Side &other = &side == &c.input ? c.output : c.input;
    for (size_t axis = 1; axis < c.rank(); axis++) room[axis] = std::max(room[axis], other.counts[axis]);
    size_t own = View(c, side).element_bytes(), others = View(c, other).element_bytes(), unit = std::max(own, others);
    room[0] = (std::max(room[0] * own, other.counts[0] * others) + unit - 1) / unit * unit / own;
    return room;
}

// The offset moves to the other end, so that the same elements are addressed.
void reverse(const Case &c, Side &side) {
    for (size_t number : side.reversed) {
        size_t index = number < c.rank() ? number : number + 2;
        side.offset += (side.counts.at(index) - 1) * side.strides[index];
        side.strides[index] = -side.strides[index];
    }
}

// Counts packed input in the case's precision, so that no word about layout or storage changes the batch.
size_t batch_to_fill(const Case &c) {
    size_t elements = c.domain == Domain::c2r ? product(c.spectrum_extents()) : c.points();
    if (c.input.hop) elements = std::max<size_t>(1, elements / c.lengths[0] * *c.input.hop);
    size_t parts = c.domain == Domain::c2c || c.domain == Domain::c2r ? 2 : 1;
    size_t bytes = elements * c.channels * product(c.loops) * parts * (c.is_double ? 8 : 4);
    return std::max<size_t>(1, c.mebibytes * MIB / bytes);
}

void check(const Case &c) {
    double points = std::accumulate(c.lengths.begin(), c.lengths.end(), 1.0, std::multiplies<>());
    if (!c.rank() || !points || !product(c.loops) || !c.channels || !c.filters || !c.repeats ||
        (c.has("batch") && !c.batch))
        throw std::runtime_error("a count is 0 or missing");
    if (points > 0x1p48 || c.mebibytes > MIB) throw std::runtime_error("more than 2^48 points or 1 TiB of input");
    if (c.only_backward && (c.domain == Domain::r2c || c.works_in_spectrum()))
        throw std::runtime_error("r2c, conv and function have no backward direction");
    if (!c.kinds.empty() && c.kinds.size() != c.rank()) throw std::runtime_error("one kind, or one for each axis");
    if (!c.taps.empty() && c.taps.size() != c.rank()) throw std::runtime_error("the taps have the lengths' rank");
    if (c.domain == Domain::r2r ? !c.has_real_spectrum() && !c.works_in_spectrum()
                                : c.has_real_spectrum() || (c.domain != Domain::c2c && c.works_in_spectrum()))
        throw std::runtime_error("real data with no DFT, or with conv, taps or function, is r2r, and nothing else is");
}

void resolve(Case &c) {
    if (c.kinds.size() == 1) c.kinds.resize(c.rank(), c.kinds[0]);
    check(c);
    if (!c.batch) c.batch = batch_to_fill(c);
    if (c.has("strided")) c.input.order = c.output.order = {c.rank() + c.loops.size()};
    if (c.has("padded"))
        for (size_t extent : c.domain == Domain::c2r ? c.spectrum_extents() : c.lengths)
            c.input.given_windows.push_back({0, (extent + 1) / 2, 0});
    Side &real = c.domain == Domain::r2c ? c.input : c.output,
         &hermitian = c.domain == Domain::r2c ? c.output : c.input;
    bool pads_rows = c.in_place && c.is_real_dft() && !c.unaligned && !c.default_strides && real.strides.empty() &&
                     hermitian.order.empty() && hermitian.given_windows.empty() && !c.has("pack") && !c.measure &&
                     !c.input.hop && !c.sums();
    for (Side *side : {&c.input, &c.output}) count_indices(c, *side, side == &c.input);
    for (Side *side : {&c.input, &c.output}) lay_out(c, *side, room_of(c, *side));
    for (size_t index = 0; pads_rows && index < real.strides.size(); index++)
        real.strides[index] = hermitian.strides[index] * (index ? 2 : 1);
    for (Side *side : {&c.input, &c.output}) reverse(c, *side);
    if (c.sums()) c.options |= CLFFTX_SUM_BATCH;
}

} // namespace

Case Case::parse(const std::string &line, size_t batch) try {
    Case c;
    c.line = line;
    std::istringstream words(line);
    std::string word;
    words >> word;
    set_kind(c, word);
    for (size_t numbers = 0; words >> word;) {
        size_t equals = word.find('=');
        if (!isdigit(word[0]))
            set_word(c, word.substr(0, equals), equals == std::string::npos ? "" : word.substr(equals + 1));
        else if (++numbers == 1) c.lengths = parse_counts(word, 'x');
        else if (numbers == 2) c.mebibytes = parse_count(word);
        else throw std::runtime_error("the only numbers are the lengths and the MiB");
    }
    if (batch) c.batch = batch;
    resolve(c);
    return c;
} catch (const std::exception &error) {
    throw std::runtime_error("case '" + line + "': " + error.what());
}
