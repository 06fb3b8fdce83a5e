#!/usr/bin/env python3
"""Fits the estimate's weights: reads the output of `weights amounts`, and prints a file for src/device/weights."""

import argparse
import json
import re
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

AMOUNT_SOURCE = Path(__file__).resolve().parents[2] / "src" / "device" / "amount.rs"
AMOUNTS = re.findall(r"^    (\w+),$", AMOUNT_SOURCE.read_text().split("pub enum Amount")[1].split("}")[0], re.M)
RESOURCES = ["Memory", "Issue", "Transfer", "Latency", "All"]
LATENCY, ALL = RESOURCES.index("Latency"), RESOURCES.index("All")

# The fit starts with each of these resources paying this many copies for a typical quantity of one amount, and
# a little for all others. Random starts around it end at nearly the same loss.
START = {
    ("Memory", "MemoryTraffic"): 1.0,
    ("Issue", "SingleArithmetic"): 0.6,
    ("Transfer", "Exchanges"): 0.6,
    ("Latency", "Sequence"): 0.6,
}
LITTLE = 0.03
# Plans that these guard against are rarely sampled, so a fit alone would drop them.
LEAST = {("All", "Spills"): 0.1, ("All", "Starved"): 0.04, ("All", "SlicedExchanges"): 0.002}
# The planner only ranks the plans of one case, so most of an error that they share is forgiven.
FORGIVEN = 0.6
# Errors beyond this count in proportion instead of squared.
OUTLIER = 0.025
# The loss includes the regret of a pick that is unsure between estimates this close.
BLUR = 0.03
# A regret of this size counts twice: users notice one slow size more than many that are nearly best.
GRAVE = 0.08
# The price of a weight's square. It decides between amounts that rise and fall together.
RIDGE = 1e-4
# A weight is dropped if it moves the estimates by less than this part, on average.
NEGLIGIBLE = 0.002
FOLDS = 5


@dataclass
class Timings:
    """`amounts`, `resident` and `plan` have a row for each launch; `time` and `case` one for each plan."""

    amounts: np.ndarray
    resident: np.ndarray
    plan: np.ndarray
    time: np.ndarray
    case: np.ndarray

    @staticmethod
    def of(plans: list[dict[str, Any]]) -> "Timings":
        return Timings(
            np.array([row for plan in plans for row in plan["amounts"]]),
            np.array([resident for plan in plans for resident in plan["resident"]]),
            np.array([number for number, plan in enumerate(plans) for _ in plan["resident"]]),
            np.array([plan["time"] for plan in plans]),
            np.unique([plan["case"] for plan in plans], return_inverse=True)[1],
        )

    def least_of_case(self, values: np.ndarray) -> np.ndarray:
        least = np.full(self.case.max() + 1, np.inf)
        np.minimum.at(least, self.case, values)
        return least[self.case]


def estimate(weights: np.ndarray, timings: Timings) -> tuple[np.ndarray, np.ndarray]:
    """Each plan's time, as `Amounts::time` has it, and each launch's slope against each resource's sum."""
    slopes = np.ones((len(timings.resident), len(RESOURCES)))
    slopes[:, LATENCY] /= timings.resident
    loads = timings.amounts @ weights.T * slopes
    busiest = (loads[:, :ALL] ** 4).sum(1) ** 0.25
    slopes[:, :ALL] *= (loads[:, :ALL] / busiest[:, None]) ** 3
    return np.bincount(timings.plan, busiest + loads[:, ALL]), slopes


def loss(weights: np.ndarray, timings: Timings) -> tuple[float, np.ndarray]:
    """The mean error of the estimates plus the mean regret of their picks, and the gradient."""
    times, slopes = estimate(weights, timings)
    case, plans_of_case = timings.case, np.bincount(timings.case)
    regrets = np.log(timings.time / timings.least_of_case(timings.time))

    def forgiving(values: np.ndarray) -> np.ndarray:
        return values - FORGIVEN * (np.bincount(case, values) / plans_of_case)[case]

    # Plans near the best of their case count most.
    importance = np.exp(-2 * regrets)
    errors = importance * forgiving(np.log(times / timings.time))
    sizes = np.hypot(errors, OUTLIER)
    by_log_time = forgiving(importance * errors / sizes) / len(times)

    regrets = regrets * (1 + np.minimum(regrets / GRAVE, 3))
    chances = (timings.least_of_case(times) / times) ** (1 / BLUR)
    chances /= np.bincount(case, chances)[case]
    expected = np.bincount(case, chances * regrets)
    by_log_time -= chances * (regrets - expected[case]) / BLUR / len(expected)
    return sizes.mean() + expected.mean(), (slopes * (by_log_time / times)[timings.plan, None]).T @ timings.amounts


def table(entries: dict[tuple[str, str], float], others: float) -> np.ndarray:
    return np.array([[entries.get((resource, amount), others) for amount in AMOUNTS] for resource in RESOURCES])


def improve(start: np.ndarray, units: np.ndarray, timings: Timings) -> np.ndarray:
    """Changes the weights that are not zero. In `units`, all are of about the same size."""

    def scaled_loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(values.reshape(units.shape) * units, timings)
        return value + RIDGE * values @ values, (gradient * units).ravel() + 2 * RIDGE * values

    bounds = zip((table(LEAST, 0) / units).ravel(), np.where(start > 0, np.inf, 0).ravel(), strict=True)
    options = {"maxiter": 5000, "maxcor": 30, "ftol": 0, "gtol": 1e-10}
    found = minimize(scaled_loss, (start / units).ravel(), jac=True, bounds=list(bounds), options=options)
    return found.x.reshape(units.shape) * units


def without_negligible(weights: np.ndarray, timings: Timings) -> np.ndarray:
    kept, full, least = weights.copy(), estimate(weights, timings)[0], table(LEAST, 0)
    for place in map(tuple, np.argwhere(weights > 0)):
        others = weights.copy()
        others[place] = 0
        if np.sqrt(np.mean((estimate(others, timings)[0] / full - 1) ** 2)) < NEGLIGIBLE:
            kept[place] = least[place]
    return kept


def fit(timings: Timings) -> np.ndarray:
    typical = np.sqrt((timings.amounts**2).mean(0))
    units = np.tile(1 / np.where(typical > 0, typical, 1), (len(RESOURCES), 1))
    units[LATENCY] *= 2  # Some groups share it.
    weights = improve(table(START, LITTLE) * units, units, timings)
    weights = improve(without_negligible(weights, timings), units, timings)
    return np.vectorize(lambda weight: float(f"{weight:.3g}"))(weights)


def report(title: str, estimates: np.ndarray, timings: Timings) -> None:
    """The regret is how much slower the plan with the best estimate is than its case's fastest."""
    errors = np.abs(np.log(estimates / timings.time))
    picked = np.flatnonzero(estimates == timings.least_of_case(estimates))
    picked = picked[np.unique(timings.case[picked], return_index=True)[1]]
    regrets = np.log(timings.time / timings.least_of_case(timings.time))[picked]
    print(
        f"{title}: {len(errors)} plans of {len(regrets)} cases; error: median {np.median(errors):.1%}, "
        f"ninth decile {np.quantile(errors, 0.9):.1%}; mean regret {regrets.mean():.2%}, "
        f"above a tenth in {np.mean(regrets > np.log(1.1)):.1%}",
        file=sys.stderr,
    )


def held_out_estimates(plans: list[dict[str, Any]]) -> np.ndarray:
    """Each plan's estimate by weights that saw no plan of its case."""
    folds = np.array([zlib.crc32(plan["case"].encode()) % FOLDS for plan in plans])
    estimates, everything = np.zeros(len(plans)), Timings.of(plans)
    for fold in range(FOLDS):
        weights = fit(Timings.of([plan for plan, own in zip(plans, folds, strict=True) if own != fold]))
        estimates[folds == fold] = estimate(weights, everything)[0][folds == fold]
    return estimates


def as_rust(sets: dict[str, np.ndarray], origin: str) -> str:
    def constant(name: str, weights: np.ndarray) -> str:
        rows = "".join(
            f"    ({RESOURCES[resource]}, {AMOUNTS[amount]}, {np.format_float_positional(weight, trim='0')}),\n"
            for (resource, amount), weight in np.ndenumerate(weights)
            if weight > 0
        )
        return f"\nconst {name.upper()}: Entries = &[\n{rows}];\n"

    return f"""\
//! What each amount of work costs each resource. `make weights` writes this file from the timings.

use crate::device::amount::Amount::*;
use crate::device::amount::Resource::*;
use crate::device::amount::{{Entries, Weights}};

pub const WEIGHTS: Weights = Weights {{ origin: "{origin}", long: LONG, brief: BRIEF }};
""" + "".join(constant(*own) for own in sets.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("origin", help="the name of the GPU that was timed")
    parser.add_argument("--validate", action="store_true", help="also judge the method on cases that it has not seen")
    arguments = parser.parse_args()
    everything, sets = [json.loads(line) for line in sys.stdin], {}
    for name in ("long", "brief"):
        plans = [plan for plan in everything if plan["brief"] == (name == "brief")]
        if not plans:
            sys.exit(f"fit.py: no {name} case has a timed plan")
        timings = Timings.of(plans)
        sets[name] = fit(timings)
        report(f"{name}, fitted", estimate(sets[name], timings)[0], timings)
        if arguments.validate:
            report(f"{name}, held out", held_out_estimates(plans), timings)
    print(as_rust(sets, arguments.origin), end="")


if __name__ == "__main__":
    main()
