#!/usr/bin/env python3
"""Fits the planner's weights to timings and rewrites src/plan/weights.rs. bench/README.md has the steps."""

import json
import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

PLAN = Path(__file__).resolve().parent.parent / "src" / "plan" / "cost"
RESOURCES = ["Memory", "Issue", "Transfer", "Latency", "All"]
# Plans that these guard against are rarely sampled, so a fit alone would drop them.
LEAST = {("All", "Spills"): 0.1, ("All", "Starved"): 0.04}
# The planner only ranks the plans of one case, so most of an error that they share is forgiven.
FORGIVEN = 0.6
# A weight is dropped if it moves the estimates by less than this part, on average.
NEGLIGIBLE = 0.003


@dataclass
class Timings:
    """A row of `amounts` and `resident` for each launch, of `copies` and `cases` for each plan."""

    amounts: np.ndarray
    resident: np.ndarray
    plan_of_launch: np.ndarray
    copies: np.ndarray
    cases: np.ndarray


def read_logs(paths: list[str]) -> Timings:
    launches: list[tuple[list[float], float, int]] = []
    copies: list[float] = []
    cases: list[int] = []
    numbers: dict[str, int] = {}
    estimates: list[tuple[str, str]] = []
    for line in (line for path in paths for line in Path(path).read_text().splitlines()):
        if line.startswith("clfftx: axis 0"):
            estimates = []
        estimates += re.findall(r"^estimate: \S+ (\d+) (.*)", line)
        timed = re.match(r"((c2c|r2c|c2r) f(32|64) (\S+) [1-9].*?) (?:profile=\S+ +)?\| clfftx +\S+ us +(\S+) x", line)
        if timed and estimates:
            case, kind, bits, shape, time = timed.groups()
            scalars = math.prod(map(int, shape.split("x"))) * (2 if kind == "c2c" else 1)
            copied_lines = 2 * scalars * int(bits) / 8 / 128
            for resident, amounts in estimates:
                launches.append(([each / copied_lines for each in json.loads(amounts)], float(resident), len(copies)))
            copies.append(float(time))
            cases.append(numbers.setdefault(case.strip(), len(numbers)))
    if not copies:
        sys.exit("no timed batch with an estimate; the library needs the tuning feature, and CLFFTX_LOG=1")
    columns = [np.array(column) for column in zip(*launches, strict=True)]
    return Timings(columns[0], columns[1], columns[2], np.array(copies), np.array(cases))


def estimate(weights: np.ndarray, timings: Timings) -> np.ndarray:
    """As `Amounts::time`."""
    loads = timings.amounts @ weights.T
    loads[:, 3] /= timings.resident
    return np.bincount(timings.plan_of_launch, (loads[:, :4] ** 4).sum(1) ** 0.25 + loads[:, 4])


def fit(start: np.ndarray, timings: Timings) -> np.ndarray:
    """Changes the weights that are not zero. Plans near the best of their case count most."""
    free, cases = start > 0, timings.cases
    best = np.full(cases.max() + 1, np.inf)
    np.minimum.at(best, cases, timings.copies)

    def with_values(values: np.ndarray) -> np.ndarray:
        weights = np.zeros_like(start)
        weights[free] = values
        return weights

    def residuals(values: np.ndarray) -> np.ndarray:
        errors = np.log(estimate(with_values(values), timings) / timings.copies)
        shared = np.bincount(cases, errors) / np.bincount(cases)
        return (errors - FORGIVEN * shared[cases]) * (best[cases] / timings.copies) ** 2

    options = {"loss": "soft_l1", "f_scale": 0.025, "x_scale": "jac", "max_nfev": 50}
    return with_values(least_squares(residuals, start[free], bounds=(0, np.inf), **options).x)


def without_negligible(weights: np.ndarray, timings: Timings) -> np.ndarray:
    kept, full = weights.copy(), estimate(weights, timings)
    for resource, amount in np.argwhere(weights > 0):
        others = weights.copy()
        others[resource, amount] = 0
        if np.sqrt(np.mean((estimate(others, timings) / full - 1) ** 2)) < NEGLIGIBLE:
            kept[resource, amount] = 0
    return kept


def main() -> None:
    amounts = re.findall(r"^    (\w+),$", (PLAN / "amount.rs").read_text().split("pub enum Amount")[1], re.M)
    head, table = (PLAN / "weights.rs").read_text().split("= &[\n")
    weights = np.zeros((len(RESOURCES), len(amounts)))
    for resource, amount, weight in re.findall(r"\((\w+), (\w+), (\S+)\)", table):
        weights[RESOURCES.index(resource), amounts.index(amount)] = float(weight)
    timings = read_logs(sys.argv[1:])

    # Every weight of an amount that occurs gets a chance to return.
    means = timings.amounts.mean(0)
    weights = fit(weights + np.where(means > 0, 0.005 / means.clip(1e-9), 0), timings)
    weights = without_negligible(fit(without_negligible(weights, timings), timings), timings)
    errors = np.abs(np.log(estimate(weights, timings) / timings.copies))
    print(f"{len(errors)} plans; error: median {np.median(errors):.1%}, ninth decile {np.quantile(errors, 0.9):.1%}")

    rows = ""
    for resource, own in zip(RESOURCES, weights, strict=True):
        for amount, fitted in zip(amounts, own, strict=True):
            weight = max(float(f"{fitted:.3g}"), LEAST.get((resource, amount), 0.0))
            rows += f"    ({resource}, {amount}, {weight}),\n" if weight > 0 else ""
    (PLAN / "weights.rs").write_text(f"{head}= &[\n{rows}];\n")


if __name__ == "__main__":
    main()
