"""The reader's time and memory, beside pandas.read_csv. Run as `python -m benchmarks.reading`."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from core.limits import MEGABYTE
from core.tables import read_table

REPEATS = 7
ROWS_PER_WRITE = 100_000
DATE_FORMATS = {"ISO dates": "%Y-%m-%d", "ISO times": "%Y-%m-%d %H:%M:%S", "day/month/year times": "%d/%m/%Y %H:%M:%S"}


def write_csv(path: Path, rows: int, columns: int, decimals: int = 4, european: bool = False) -> Path:
    random = np.random.default_rng(0)
    for start in range(0, rows, ROWS_PER_WRITE):
        count = min(ROWS_PER_WRITE, rows - start)
        block = pa.table({f"x{place}": random.normal(100, 30, count).round(decimals) for place in range(columns)})
        buffer = pa.BufferOutputStream()
        arrow_csv.write_csv(block, buffer, arrow_csv.WriteOptions(include_header=start == 0, quoting_header="none"))
        text = buffer.getvalue().to_pybytes()
        with path.open("ab") as file:
            file.write(text.translate(bytes.maketrans(b",.", b";,")) if european else text)
    return path


def with_first_column(source: Path, cells: pd.Index | np.ndarray) -> Path:
    path = source.with_name("mixed.csv")
    table = arrow_csv.read_csv(source).set_column(0, "x0", pa.array(cells))
    arrow_csv.write_csv(table, path, arrow_csv.WriteOptions(quoting_style="none", quoting_header="none"))
    return path


def best_seconds(*jobs: Callable[[], object], repeats: int = REPEATS) -> list[float]:
    """Each job's best time. They take turns, so that a busy machine slows them alike."""
    best = [np.inf] * len(jobs)
    for _ in range(repeats):
        for place, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[place] = min(best[place], time.perf_counter() - start)
    return best


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MEGABYTE if sys.platform == "darwin" else 1024)


def measure_read(path: Path) -> tuple[float, float, float]:
    """Seconds, the memory that reading adds, and the peak of the whole process."""
    read_table(b"x,y\n1,2\n")  # loads what the first read loads
    before = peak_megabytes()
    read_table(path)
    peak = peak_megabytes()
    return best_seconds(lambda: read_table(path), repeats=2)[0], peak - before, peak


def measure_in_new_process(path: Path) -> tuple[float, float, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure_read, (path,))


def report(what: str, ratio: float, target: float, detail: str) -> bool:
    print(f"{what:<42}{ratio:6.2f}×  (at most {target:g}×)  {detail}")
    return ratio <= target


def compare_text_columns(clean: Path, rows: int) -> list[bool]:
    """A category, and dates. Plain read_csv leaves dates as text, so the target is read_csv told their format."""
    path = with_first_column(clean, np.random.default_rng(0).choice(["north", "south", "east", "west"], rows))
    plain, ours = best_seconds(partial(pd.read_csv, path), partial(read_table, path))
    met = [report("one column a category", ours / plain, 1.5, f"{ours:.3f} s")]
    times = pd.date_range("2015-01-01", periods=rows, freq="61s")
    for kind, style in DATE_FORMATS.items():
        path = with_first_column(clean, times.strftime(style))
        plain, parsing, ours = best_seconds(
            partial(pd.read_csv, path),
            partial(pd.read_csv, path, parse_dates=["x0"], date_format=style),
            partial(read_table, path),
        )
        detail = f"{ours:.3f} s; {ours / plain:.2f}× without parse_dates"
        met.append(report(f"one column {kind}", ours / parsing, 1.5, detail))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Memory comes first: a new process starts from its parent's peak.
        small = measure_in_new_process(write_csv(folder / "small.csv", rows, 2, decimals=15))
        large = measure_in_new_process(write_csv(folder / "large.csv", 10 * rows, 2, decimals=15))
        size = (folder / "large.csv").stat().st_size / MEGABYTE
        clean = write_csv(folder / "clean.csv", rows, 6)
        european = write_csv(folder / "european.csv", rows, 6, european=True)
        plain, ours, ours_european = best_seconds(
            lambda: pd.read_csv(clean), lambda: read_table(clean), lambda: read_table(european)
        )
        print(f"pandas.read_csv takes {plain:.3f} s for a clean CSV of {rows:,} rows × 6 columns")
        met = [
            report("the same file", ours / plain, 1.5, f"{ours:.3f} s"),
            report("with semicolons and decimal commas", ours_european / plain, 3, f"{ours_european:.3f} s"),
            *compare_text_columns(clean, rows),
        ]
    met += [
        report("ten times the rows (2 columns): time", large[0] / small[0], 12, f"{small[0]:.2f} → {large[0]:.2f} s"),
        report("ten times the rows: memory", large[1] / max(small[1], 1), 12, f"{small[1]:.0f} → {large[1]:.0f} MB"),
    ]
    print(f"peak memory of the process for {10 * rows:,} rows ({size:.0f} MB of text): {large[2]:.0f} MB")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
