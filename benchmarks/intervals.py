"""How often 95% intervals hold the truth, by simulation and on real tables: python -m benchmarks.intervals [--quick]"""

import json

import numpy as np
import pandas as pd

import core
from benchmarks.common import QUICK, check, finish
from core.model.intervals import bands
from tests.noises import CURVES, NOISES, coverage
from tests.outside import DATA

RUNS = 150 if QUICK else 400


def simulated():
    cases = [("line", noise, rows, {"degree": 1}) for noise in NOISES for rows in ((200,) if QUICK else (50, 200))]
    if not QUICK:
        cases += [(curve, "even", 60, {}) for curve in CURVES]
        cases += [("sine", "growing", 200, {}), ("sine", "even", 60, {"degree": 8, "penalty": "ridge"})]
    found = pd.DataFrame(
        {"curve": curve, "noise": noise, "rows": rows, "settings": str(settings)}
        | coverage(curve, noise, rows, RUNS if settings else RUNS // 3, **settings)
        for curve, noise, rows, settings in cases
    )
    print(found.round(3).to_string(index=False))
    low, high, ends = found.prediction.min(), found.prediction.max(), found[["low tenth", "top tenth"]].min(axis=None)
    check(f"prediction intervals cover {low:.1%} to {high:.1%}, target 93–97%", low >= 0.93 and high <= 0.97)
    check(f"the worst end tenth is covered {ends:.1%}, target 88%", ends >= 0.88)
    for name in ("slope", "band"):
        check(f"the worst {name} is covered {found[name].min():.1%}, target 90%", found[name].min() >= 0.9)


def real_tables():
    shares = {}
    for entry in json.loads((DATA / "tables" / "tables.json").read_text()):
        if entry["task"] == "number":
            frame = pd.read_csv(DATA / "tables" / entry["file"])
            held_out = frame.iloc[3::4].dropna(subset=entry["target"])
            model = core.fit(frame.drop(frame.index[3::4]), target=entry["target"]).model
            low, high = bands(model, model.encode(held_out)).prediction
            shares[entry["file"]] = np.mean((low <= held_out[entry["target"]]) & (held_out[entry["target"]] <= high))
    mean, worst = np.mean(list(shares.values())), min(shares, key=shares.get)
    check(
        f"real tables: {mean:.1%} on average (least {shares[worst]:.1%}, {worst}), target 93–97%", 0.93 <= mean <= 0.97
    )


if __name__ == "__main__":
    simulated()
    if not QUICK:
        real_tables()
    finish()
