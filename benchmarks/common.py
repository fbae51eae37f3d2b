"""Timing and tables that every benchmark shares."""

import time

import numpy as np
import pandas as pd


def table(rows, features=1, seed=11):
    """A smooth curve with noise, on x that is neither centred nor evenly spread."""
    random = np.random.default_rng(seed)
    x = 20 + 60 * random.beta(2, 3, (rows, features))
    y = 5 + 3 * np.sin(x[:, 0] / 12) + 0.02 * x.sum(axis=1) + random.normal(0, 0.6, rows)
    return pd.DataFrame(x, columns=["x", *(f"x{number}" for number in range(2, features + 1))]).assign(y=y)


def timed(job, repeats=5):
    """The median time of a job, in seconds, and its result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return float(np.median(times)), result


def report(job, ours, peer, target):
    verdict = "met" if peer / ours >= target else "MISSED"
    print(
        f"{job:<58} {ours * 1e3:8.1f} ms  peer {peer * 1e3:9.1f} ms  {peer / ours:7.1f}×  target {target:g}× {verdict}",
        flush=True,
    )
