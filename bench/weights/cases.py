#!/usr/bin/env python3
"""Prints distinct random cases for timing: cases.py SEED COUNT [MIB]. Any first part of the list is a fair sample."""

import math
import random
import sys

# Lengths that programs ask for far more often than chance would.
EVERYDAY = sorted(
    {odd << power for odd in (1, 3, 5) for power in range(25)}
    | {first * 10**power for first in (1, 2, 3, 4, 5, 6, 8) for power in range(1, 7)}
    | {240, 360, 480, 540, 720, 1080, 1200, 1440, 1920, 2160, 3840, 4320, 7680, 44100, 48000}
)
# The filters of longer primes take too long to compute.
LONGEST_ROUGH = 300_000


def rough_part(length: int, primes: tuple[int, ...]) -> int:
    for prime in primes:
        while length % prime == 0:
            length //= prime
    return length


def draw_length(rng: random.Random, style: str, shortest: float, longest: float) -> int:
    length = round(math.exp(rng.uniform(math.log(shortest), math.log(longest))))
    if style == "binary":
        return 1 << round(math.log2(length))
    if style == "everyday":
        return min(EVERYDAY, key=lambda other: abs(math.log(other / length)))
    if style == "prime" and length <= LONGEST_ROUGH:
        return next(n for n in range(length, 1, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    if style == "any" and length <= LONGEST_ROUGH:
        return length
    primes = rng.choice([(2, 3, 5), (2, 3, 5, 7), (2, 3, 5, 7, 11, 13)])
    return next(n for n in range(length, 0, -1) if rough_part(n, primes) == 1)


def draw_case(rng: random.Random, mebibytes: int) -> str:
    kind = rng.choices(["c2c", "r2c", "c2r"], [6, 2, 1.5])[0]
    rank = rng.choices([1, 2, 3], [5, 3, 2])[0]
    style = rng.choices(["binary", "everyday", "smooth", "any", "prime"], [3, 3, 3, 1, 1 if rank == 1 else 0])[0]
    longest = rng.choice([2**15, 2**24]) if rank == 1 else 2 ** (24.5 / rank)
    lengths = [draw_length(rng, style, 8, longest) for _ in range(rank)]
    if rng.random() < 0.3:
        lengths = lengths[:1] * rank
    words = [rng.choices(["h100", "portable"], [4, 1])[0], kind, rng.choices(["f32", "f64"], [3, 1])[0]]
    words += ["x".join(map(str, lengths)), str(mebibytes)]
    in_place = rng.random() < 0.25
    options = {
        "inplace": in_place,
        "planar": (kind == "c2c" or not in_place) and rng.random() < 0.1,
        "strided": kind == "c2c" and mebibytes > 0 and rng.random() < 0.15,
    }
    return " ".join(words + [option for option, is_set in options.items() if is_set])


def main() -> None:
    seed, count, mebibytes = [*map(int, sys.argv[1:]), 512][:3]
    rng = random.Random(seed)
    cases: dict[str, None] = {}
    while len(cases) < count:
        cases[draw_case(rng, mebibytes)] = None
    print("\n".join(cases))


if __name__ == "__main__":
    main()
