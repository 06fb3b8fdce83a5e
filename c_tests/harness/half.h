// IEEE half precision, for compilers without _Float16.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

inline double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                 : std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

// Rounds a finite value to nearest even.
inline uint16_t to_half(double value) {
    double size = std::fabs(value);
    int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    long bits = (exponent + 14) * 1024L + std::lrint(std::ldexp(size, 10 - exponent));
    return uint16_t(std::min(bits, 0x7c00L) | (std::signbit(value) ? 0x8000 : 0));
}
