"""Timing and tables that every benchmark shares."""

import sys
import time

import numpy as np
import pandas as pd

QUICK = "--quick" in sys.argv
_missed = []


def table(rows, features=1, seed=11):
    """A smooth curve with noise, on x that is neither centred nor evenly spread."""
    random = np.random.default_rng(seed)
    x = 20 + 60 * random.beta(2, 3, (rows, features))
    y = 5 + 3 * np.sin(x[:, 0] / 12) + 0.02 * x.sum(axis=1) + random.normal(0, 0.6, rows)
    return pd.DataFrame(x, columns=["x", *(f"x{number}" for number in range(2, features + 1))]).assign(y=y)


def powers_of(frame, degree):
    """Of standardised x, as (powers, rows)."""
    x = frame.x.to_numpy()
    powers = np.ones((degree + 1, len(x)))
    z = (x - x.mean()) / x.std()
    for power in range(degree):
        np.multiply(powers[power], z, out=powers[power + 1])
    return powers


def timed(job, repeats=5):
    """The median time of a job, in seconds, and its result."""
    times = []
    for _ in range(min(repeats, 3) if QUICK else repeats):
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return float(np.median(times)), result


def report(job, ours, peer, target=None):
    """A ratio to a peer. Without a target, the peer is only a yardstick."""
    ratio = peer / ours
    line = f"{job:<66} {ours * 1e3:8.1f} ms  peer {peer * 1e3:9.1f} ms  {ratio:7.2f}×"
    if target is None:
        print(line, flush=True)
        return True
    return check(f"{line}  target {target:g}×", ratio >= target)


def check(finding, is_met):
    """Every target goes through here, so that `finish` knows of each miss."""
    print(f"{finding} {'met' if is_met else 'MISSED'}", flush=True)
    if not is_met:
        _missed.append(finding)
    return is_met


def finish():
    sys.exit(1 if _missed else 0)
