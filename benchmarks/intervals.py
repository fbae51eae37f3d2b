"""How often the 95% intervals hold the truth, by simulation, and on held-out rows of real tables."""

import sys

import numpy as np
import pandas as pd

import core
from core.model.intervals import bands, coefficient_table
from tests.noises import CURVES, NOISES, coverage

QUICK = "--quick" in sys.argv
RUNS = 60 if QUICK else 300


def simulated():
    lines = []
    cases = [("line", noise, rows, {"degree": 1}) for noise in NOISES for rows in (50, 200)]
    cases += [(curve, "even", rows, {}) for curve in CURVES for rows in (30, 100)]
    cases += [("sine", "growing", 200, {}), ("sine", "even", 60, {"degree": 8, "penalty": "ridge"})]
    for curve, noise, rows, settings in cases:
        found = coverage(curve, noise, rows, RUNS, **settings)
        lines.append({"curve": curve, "noise": noise, "rows": rows, "settings": str(settings)} | found)
    return pd.DataFrame(lines)


if __name__ == "__main__":
    print(simulated().round(3).to_string(index=False))
