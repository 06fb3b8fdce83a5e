#include "array.h"

#include "half.h"

Bytes sentinels(size_t bytes, Sentinel sentinel) {
    Bytes data(bytes, sentinel >> 8);
    for (size_t at = 0; at < bytes; at += 2) data[at] = sentinel & 0xff;
    return data;
}

size_t Storage::bytes() const {
    return type == CLFFTX_NATIVE ? 8 : type == CLFFTX_FLOAT ? 4 : type == CLFFTX_U8 ? 1 : 2;
}

double Storage::least() const { return !is_integer() ? -most() : type == CLFFTX_S16 ? -32768 : 0; }

double Storage::most() const {
    switch (type) {
    case CLFFTX_U8: return 255;
    case CLFFTX_U16: return 65535;
    case CLFFTX_S16: return 32767;
    case CLFFTX_HALF: return 65504;
    default: return INFINITY;
    }
}

double Storage::read(const unsigned char *at) const {
    switch (type) {
    case CLFFTX_FLOAT: return read_as<float>(at);
    case CLFFTX_HALF: return from_half(read_as<uint16_t>(at));
    case CLFFTX_U8: return *at;
    case CLFFTX_U16: return read_as<uint16_t>(at);
    case CLFFTX_S16: return read_as<int16_t>(at);
    default: return read_as<double>(at);
    }
}

void Storage::write(unsigned char *at, double value) const {
    auto store = [at](auto scalar) { memcpy(at, &scalar, sizeof scalar); };
    if (type == CLFFTX_NATIVE) return store(value);
    if (type == CLFFTX_FLOAT) return store(float(value));
    if (type == CLFFTX_HALF) return store(to_half(value));
    long whole = std::lrint(std::clamp(value, least(), most()));
    return type == CLFFTX_U8 ? store(uint8_t(whole)) : store(uint16_t(whole));
}

double Storage::rounding(double value) const {
    if (is_integer()) return 0.5;
    int exponent = std::ilogb(std::max(std::fabs(value), type == CLFFTX_HALF ? 0x1p-14 : 0x1p-126));
    return std::ldexp(1.0, exponent - (type == CLFFTX_HALF ? 11 : 24));
}
