"""The default model on real tables, against scikit-learn's baselines: python -m benchmarks.tables [--quick]"""

import json
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

import core
from benchmarks.common import QUICK, check, finish
from core.limits import HOSTED
from tests.outside import DATA

QUICK_ROWS = 1_000
MOST_TREE_LEVELS = 255


def cpu_time(job):
    started = time.process_time()
    result = job()
    return time.process_time() - started, result


def cross_validate_trees(frame, case):
    x, y = frame.drop(columns=case["target"]), frame[case["target"]]
    for name in x.select_dtypes(exclude="number"):
        labels = x[name].astype("category")
        x[name] = labels if labels.nunique() <= MOST_TREE_LEVELS else labels.cat.codes
    trees = HistGradientBoostingRegressor if case["task"] == "number" else HistGradientBoostingClassifier
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return cross_val_score(trees(), x, y, cv=5)


def held_out_score(model, test, case):
    y = test[case["target"]]
    if case["task"] == "number":
        return max(1 - np.mean((model.predict(test) - y) ** 2) / np.var(y), 0.0)
    own_class = [model.classes.index(label) for label in y]
    return -np.log(model.predict_proba(test)[np.arange(len(y)), own_class]).mean()


def one_table(frame, case):
    is_test = np.arange(len(frame)) % 4 == 3
    seconds, fit = cpu_time(lambda: core.fit(frame[~is_test], target=case["target"]))
    is_number, baselines = case["task"] == "number", case["baselines"]
    return {
        "table": case["file"].split(".")[0],
        "is_number": is_number,
        "score": held_out_score(fit.model, frame[is_test], case),
        "reported": fit.validation.r2 if is_number else fit.validation.log_loss,
        "linear": baselines["linear"],
        "best": (max if is_number else min)(baselines.values()),
        "seconds": seconds,
        "trees": cpu_time(lambda: cross_validate_trees(frame[~is_test], case))[0],
        "model": fit.model.label,
    }


def made_up(rows, columns, seed, signal=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = signal * (x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3]) + random.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def share_of_noise_seen_through(runs):
    fits = (core.fit(made_up((50, 100, 300)[seed % 3], 30, seed, signal=0.0), target="y") for seed in range(runs))
    return np.mean([fit.model.degree == 0 and not fit.search.beats_baseline for fit in fits])


def growth(small, large):
    seconds = [
        cpu_time(lambda frame=frame: core.fit(frame, target="y"))[0]
        for frame in (made_up(*small, 0), made_up(*large, 0))
    ]
    return seconds[1] / seconds[0]


def main():
    cases = json.loads((DATA / "tables" / "tables.json").read_text(encoding="utf-8"))
    tables = [(pd.read_csv(DATA / "tables" / case["file"]), case) for case in cases]
    one_table(*tables[0])  # so that no import is timed
    results = pd.DataFrame(one_table(*each) for each in tables if not QUICK or len(each[0]) <= QUICK_ROWS)
    print(results.drop(columns="is_number").to_string(index=False, float_format="{:.3f}".format))
    numbers, classes = results[results.is_number], results[~results.is_number]
    # Each is a name, what was measured, and the lowest and highest that meet the target.
    checks = [
        ("Worst R² against the linear baseline", (numbers.score - numbers.linear).min(), -0.1, np.inf),
        ("Reported less held-out R²", (numbers.reported - numbers.score).mean(), -np.inf, 0.02),
        ("Times faster than cross-validating trees", results.trees.sum() / results.seconds.sum(), 2, np.inf),
        ("Slowest table, in seconds", results.seconds.max(), 0, HOSTED.seconds),
    ]
    if not QUICK:
        checks += [
            ("Mean held-out R²", numbers.score.mean(), 0.78, np.inf),
            ("Mean held-out log loss", classes.score.mean(), 0, 0.315),
            ("Share of noise tables that get the mean", share_of_noise_seen_through(90), 0.95, np.inf),
            ("Cost of ten times the rows", growth((20_000, 10), (200_000, 10)), 0, 10),
            ("Cost of ten times the columns", growth((2_000, 30), (2_000, 300)), 0, 15),
        ]
    for name, value, low, high in checks:
        target = f"at least {low:g}" if high == np.inf else f"at most {high:g}"
        check(f"{name:<44} {value:7.3f}  target {target}", low <= value <= high)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
    finish()
