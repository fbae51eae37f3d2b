"""Whole processes, and every public function, on small and large tables: python -m benchmarks.command"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

import core
from benchmarks.common import QUICK, check, finish, report, table, timed

COMMAND = [sys.executable, "-m", "dashboard.cli"]
SIZES = [(rows, features) for features in (1, 8) for rows in (100, 100_000, 1_000_000)]

SAME_SEARCH = """
import sys, pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
frame = pd.read_csv(sys.argv[1])
model = make_pipeline(StandardScaler(), PolynomialFeatures(include_bias=False), StandardScaler(), LinearRegression())
folds = KFold(10, shuffle=True, random_state=0)
search = GridSearchCV(model, {"polynomialfeatures__degree": range(1, 11)}, cv=folds, scoring="neg_mean_squared_error")
print(search.fit(frame[["x"]], frame.y).best_params_)
"""
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(*words):
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def write(folder, rows, features=1):
    path = Path(folder) / "table.csv"
    pyarrow.csv.write_csv(pa.table(table(rows, features)), path)
    return path


def small_file(folder):
    path = write(folder, 400)
    ours, _ = timed(lambda: run(*COMMAND, "fit", path, "--target", "y", "--curve", "polynomial"), 7)
    peer, _ = timed(lambda: run(sys.executable, "-c", SAME_SEARCH, path), 7)
    report("descentlab fit, 400 rows / the same search in scikit-learn", ours, peer, 2)
    report(
        "  the default, which also tries named curves and splines",
        timed(lambda: run(*COMMAND, "fit", path, "--target", "y"), 7)[0],
        peer,
    )


def ten_million_rows(folder):
    path = write(folder, 10_000_000)
    seconds, peak = timed(
        lambda: subprocess.check_output([sys.executable, "-c", PEAK_OF_CHILD, *COMMAND, "fit", path, "--target", "y"]),
        1,
    )
    size, megabytes = os.path.getsize(path) / 2**20, int(peak) / 1024
    check(f"10M rows, {size:.0f} MB: {seconds:.1f} s, peak {megabytes:.0f} MB, target 1,500", megabytes <= 1_500)


def every_interface(folder, rows, features):
    path, model = write(folder, rows, features), Path(folder) / "model.json"
    frame = core.read_table(path).frame
    dataset = core.prepare(frame, target="y")
    fitted, rates = core.fit(dataset).model, iter(range(1, 100))
    jobs = {
        "read_table": lambda: core.read_table(path),
        "fit": lambda: core.fit(frame, target="y"),
        "fit, prepared": lambda: core.fit(dataset, curve="auto", learning_rate=0.2 + next(rates) / 100),
        "sweep, ridge": lambda: core.sweep(frame, target="y", penalty="ridge"),
        "predict": lambda: fitted.predict(frame),
        "$ fit": lambda: run(*COMMAND, "fit", path, "--target", "y", "--out", model),
        "$ sweep": lambda: run(*COMMAND, "sweep", path, "--target", "y", "--penalty", "ridge"),
        "$ predict": lambda: run(*COMMAND, "predict", model, path),
        "$ export": lambda: run(*COMMAND, "export", model, "--format", "excel"),
    }
    times = "  ".join(f"{name} {timed(job, 3)[0] * 1e3:,.0f}" for name, job in jobs.items())
    print(f"{rows:,} rows × {features} (ms): {times}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small_file(scratch)
        if not QUICK:
            ten_million_rows(scratch)
        for size in SIZES[:1] if QUICK else SIZES:
            every_interface(scratch, *size)
    finish()
