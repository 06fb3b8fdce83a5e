// Seeded random numbers. The standard fixes an engine's output but not a distribution's, so only the engine is
// used: a seed gives the same cases with every standard library.
#pragma once

#include <cmath>
#include <random>

class Random {
  public:
    explicit Random(uint64_t seed) : engine(seed) {}

    uint64_t below(uint64_t limit) { return engine() % limit; }
    uint64_t between(uint64_t least, uint64_t most) { return least + below(most - least + 1); }
    double signed_unit() { return double(int64_t(engine())) * 0x1p-63; }
    double unit() { return double(engine() >> 11) * 0x1p-53; }
    bool chance(double probability) { return unit() < probability; }
    uint64_t log_uniform(double least, double most) { return uint64_t(least * std::pow(most / least, unit())); }
    template <class T> T pick(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }

  private:
    std::mt19937_64 engine;
};
