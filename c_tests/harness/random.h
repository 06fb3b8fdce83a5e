// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

class Random {
  public:
    explicit Random(uint64_t seed) : state(seed) {}

    // SplitMix64.
    uint64_t next() {
        uint64_t bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    uint64_t below(uint64_t limit) { return next() % limit; }
    uint64_t between(uint64_t least, uint64_t most) { return least + below(most - least + 1); }
    double signed_unit() { return double(int64_t(next())) * 0x1p-63; }
    double unit() { return double(next() >> 11) * 0x1p-53; }
    bool chance(double probability) { return unit() < probability; }
    uint64_t log_uniform(double least, double most) { return uint64_t(least * std::pow(most / least, unit())); }
    template <class T> T pick(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }

  private:
    uint64_t state;
};
