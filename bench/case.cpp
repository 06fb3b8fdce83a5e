#include "case.h"

#include <algorithm>
#include <map>

size_t Layout::offset(size_t transform, size_t element) const {
    size_t row = element / extents[0];
    return transform * distance + element % extents[0] * strides[0] + row % extents[1] * strides[1] +
           row / extents[1] * strides[2];
}

size_t Layout::plane_bytes() const {
    return std::max(offset(batch - 1, elements() - 1) + 1, batch * distance) * element_bytes();
}

bool Case::is_smooth() const { return std::all_of(lengths.begin(), lengths.end(), ::is_smooth); }

size_t Case::points() const {
    size_t product = 1;
    for (size_t length : lengths) product *= length;
    return product;
}

size_t Case::bins() const {
    return is_real_dft() || kind == Kind::rconv ? points() / lengths[0] * (lengths[0] / 2 + 1) : points();
}

int Case::cosine_type() const { return kind == Kind::dct2 ? 2 : kind == Kind::dct3 ? 3 : kind == Kind::dct4 ? 4 : 0; }

static Layout side_layout(const Case &c, bool is_input) {
    bool is_hermitian = c.kind == (is_input ? Kind::c2r : Kind::r2c);
    bool is_complex = is_hermitian || c.kind == Kind::c2c || c.kind == Kind::conv;
    Layout layout{};
    layout.scalar_bytes = c.half ? 2 : c.scalar_bytes();
    layout.planes = is_complex && c.planar ? 2 : 1;
    layout.components = is_complex && !c.planar ? 2 : 1;
    layout.batch = c.batch;
    layout.extents = {1, 1, 1};
    for (size_t axis = 0; axis < c.lengths.size(); axis++)
        layout.extents[axis] = is_input && c.padded ? (c.lengths[axis] + 1) / 2 : c.lengths[axis];
    size_t halved = c.lengths[0] / 2 + 1;
    if (is_hermitian) layout.extents[0] = halved;

    size_t row = c.in_place && c.is_real_dft() && !is_hermitian ? 2 * halved : layout.extents[0];
    size_t step = c.strided ? c.batch : 1;
    layout.strides = {step, step * row, step * row * layout.extents[1]};
    layout.distance = c.strided ? 1 : layout.strides[2] * layout.extents[2];
    return layout;
}

Layout Case::input() const { return side_layout(*this, true); }
Layout Case::output() const { return side_layout(*this, false); }

static void check_options(const Case &c) {
    if ((c.backward || c.strided || c.padded || c.half) && c.kind != Kind::c2c)
        throw std::runtime_error("backward, strided, padded and half are for c2c");
    if (c.planar && c.kind != Kind::c2c && (c.in_place || !c.is_real_dft()))
        throw std::runtime_error("planar is for c2c, and for r2c and c2r out of place");
    if (c.in_place && (c.padded || c.is_convolution()))
        throw std::runtime_error("padded cases and convolutions run out of place");
}

Case Case::parse(const std::string &line) try {
    static const std::map<std::string, Kind> kinds = {{"c2c", Kind::c2c},   {"r2c", Kind::r2c},    {"c2r", Kind::c2r},
                                                      {"dct2", Kind::dct2}, {"dct3", Kind::dct3},  {"dct4", Kind::dct4},
                                                      {"conv", Kind::conv}, {"rconv", Kind::rconv}};
    static const std::map<std::string, bool Case::*> flags = {
        {"backward", &Case::backward}, {"inplace", &Case::in_place}, {"planar", &Case::planar},
        {"strided", &Case::strided},   {"padded", &Case::padded},    {"half", &Case::half}};
    std::istringstream words(line);
    std::string kind, precision, shape, mebibytes;
    if (!(words >> kind >> precision >> shape >> mebibytes))
        throw std::runtime_error("expected kind, precision, lengths and MiB");
    if (!kinds.count(kind)) throw std::runtime_error("unknown kind '" + kind + "'");
    if (precision != "f32" && precision != "f64") throw std::runtime_error("the precision is f32 or f64");

    Case c;
    c.kind = kinds.at(kind);
    c.is_double = precision == "f64";
    c.name = kind + " " + precision + " " + shape + " " + mebibytes;
    double points = 1;
    for (const std::string &length : split(shape, 'x')) points *= c.lengths.emplace_back(parse_count(length));
    if (c.lengths.size() > 3 || points < 1 || points >= 0x1p31)
        throw std::runtime_error("expected 1 to 3 lengths, with 1 to 2^31 - 1 points in all");
    if (parse_count(mebibytes) > MIB) throw std::runtime_error("more than 1 TiB of input");
    // Before the options are read, so that they do not change the batch.
    c.batch = std::max<size_t>(1, parse_count(mebibytes) * MIB / c.input().plane_bytes());

    for (std::string word; words >> word;) {
        if (word.rfind("profile=", 0) == 0) {
            c.profile = word.substr(8);
            continue;
        }
        if (word.rfind("batch=", 0) == 0) c.batch = std::clamp<size_t>(parse_count(word.substr(6)), 1, INT32_MAX);
        else if (flags.count(word)) c.*flags.at(word) = true;
        else throw std::runtime_error("unknown option '" + word + "'");
        c.name += " " + word;
    }
    check_options(c);
    c.backward |= c.kind == Kind::c2r;
    return c;
} catch (const std::runtime_error &error) {
    throw std::runtime_error("case '" + line + "': " + error.what());
}

std::vector<Case> read_cases(const std::string &path) {
    std::vector<Case> cases;
    for (const std::string &line : read_lines(path)) cases.push_back(Case::parse(line));
    return cases;
}
