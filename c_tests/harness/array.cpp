#include "array.h"

#include <algorithm>

#include "user_code.h"

Bytes sentinels(size_t bytes, Sentinel sentinel) {
    Bytes data(bytes, sentinel >> 8);
    for (size_t at = 0; at < bytes; at += 2) data[at] = sentinel & 0xff;
    return data;
}

size_t Storage::bytes() const {
    return type == CLFFTX_NATIVE ? 8 : type == CLFFTX_FLOAT ? 4 : type == CLFFTX_U8 || type == CLFFTX_S8 ? 1 : 2;
}

double Storage::least() const {
    return !is_integer() ? -most() : type == CLFFTX_S16 || type == CLFFTX_S8 ? -most() - 1 : 0;
}

double Storage::most() const {
    switch (type) {
    case CLFFTX_U8: return 255;
    case CLFFTX_S8: return 127;
    case CLFFTX_U16: return 65535;
    case CLFFTX_S16: return 32767;
    case CLFFTX_HALF: return 65504;
    default: return INFINITY;
    }
}

double Storage::read(const unsigned char *at) const {
    switch (type) {
    case CLFFTX_FLOAT: return read_as<float>(at);
    case CLFFTX_HALF: return read_as<_Float16>(at);
    case CLFFTX_U8: return *at;
    case CLFFTX_S8: return read_as<int8_t>(at);
    case CLFFTX_BFLOAT16: {
        uint32_t bits = uint32_t(read_as<uint16_t>(at)) << 16;
        return read_as<float>(reinterpret_cast<unsigned char *>(&bits));
    }
    case CLFFTX_U16: return read_as<uint16_t>(at);
    case CLFFTX_S16: return read_as<int16_t>(at);
    default: return read_as<double>(at);
    }
}

void Storage::write(unsigned char *at, double value) const {
    auto store = [at](auto scalar) { memcpy(at, &scalar, sizeof scalar); };
    if (type == CLFFTX_NATIVE) return store(value);
    if (type == CLFFTX_FLOAT) return store(float(value));
    if (type == CLFFTX_HALF) return store(_Float16(value));
    if (type == CLFFTX_BFLOAT16) { // truncated, since only inputs are written
        float single = value;
        return store(uint16_t(read_as<uint32_t>(reinterpret_cast<unsigned char *>(&single)) >> 16));
    }
    long whole = std::lrint(std::clamp(value, least(), most()));
    return bytes() == 1 ? store(uint8_t(whole)) : store(uint16_t(whole));
}

double Storage::rounding(double value) const {
    if (is_integer()) return 0.5;
    int exponent = std::ilogb(std::max(std::fabs(value), type == CLFFTX_HALF ? 0x1p-14 : 0x1p-126));
    return std::ldexp(1.0, exponent - (type == CLFFTX_HALF ? 11 : type == CLFFTX_BFLOAT16 ? 8 : 24));
}

Elements::Elements(const Case &c, const Side &side) : View(c, side), c(c) {
    std::vector<size_t> strides = side.strides;
    if (c.transposed && &side == &c.output && c.rank() == 2) strides[0] = c.lengths[1], strides[1] = 1;
    points = offsets_of(side.counts, strides, 0, c.rank());
    arrays = offsets_of(side.counts, strides, c.rank(), c.rank() + 2);
    items = offsets_of(side.counts, strides, c.rank() + 2, strides.size());
    for (size_t &item : items) item += side.offset;

    dense_indices = {0};
    for (size_t axis = 0, pitch = 1; axis < c.rank(); pitch *= side.extents[axis++]) {
        std::vector<size_t> inner = std::move(dense_indices);
        dense_indices.clear();
        for (size_t position = 0; position < side.counts[axis]; position++) {
            size_t extent = side.extents[axis], own = side.windows[axis].index(position, extent);
            if (contains(side.centred, axis)) own = (own + extent - extent / 2) % extent;
            for (size_t index : inner) dense_indices.push_back(index + own * pitch);
        }
    }
}

void Elements::apply_stages(std::vector<Dense> &item_arrays, size_t item) const {
    clfftxMeasure measure = &side == &c.input ? CLFFTX_VALUE : c.measure;
    bool has_weights = side.has_map || !side.tapered.empty();
    std::vector<size_t> index(c.rank());
    for (size_t array = 0; array < item_arrays.size(); array++) {
        Dense &dense = item_arrays[array];
        auto for_each_stored = [&](auto change) {
            for (size_t point = 0; has_weights && point < points.size(); point++) {
                for (size_t axis = 0, rest = point; axis < c.rank(); rest /= side.counts[axis++])
                    index[axis] = rest % side.counts[axis];
                change(dense[dense_indices[point]]);
            }
        };
        for_each_stored([&](Value &value) {
            for (size_t axis : side.tapered) value *= taper_weight(c, side, axis, index[axis]);
        });
        for (size_t at = 0; measure && at < dense.size(); at++) {
            dense[at] = measure == CLFFTX_MAGNITUDE ? abs(dense[at]) : norm(dense[at]);
            if (measure == CLFFTX_DECIBELS && !c.sums()) dense[at] = decibels(c, dense[at].real());
        }
        if (side.has_map)
            for_each_stored([&](Value &value) { value *= map_gain(c, side, index, item * arrays.size() + array); });
    }
}

std::vector<Dense> Elements::read_item(const unsigned char *first, const unsigned char *second, size_t item) const {
    const unsigned char *planes[] = {first, second};
    std::vector<Dense> channels;
    for (size_t array : arrays) {
        Dense &dense = channels.emplace_back(product(side.extents));
        for (size_t point = 0; point < points.size(); point++) {
            size_t element = items[item] + array + points[point];
            auto read = [&](size_t part) {
                return storage.read(scalar(planes, element, part)) * callback_gain(side, element);
            };
            dense[dense_indices[point]] = {read(0), side.is_complex ? read(1) : 0};
        }
    }
    apply_stages(channels, item);
    return channels;
}
