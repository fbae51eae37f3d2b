"""The reader and `descentlab predict`, beside pandas and Arrow. Run as `python -m benchmarks.reading [--quick]`.
`--quick` leaves out the memory.

The peers are told each column's type, the separator, the decimal mark and the date format. The reader finds them, and
looks for lines that are no data. It is built on Arrow's parser, so Arrow's time is its limit. Reading is timed by the
clock, since Arrow and the reader use threads; the commands are timed in CPU seconds.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

import core
from benchmarks.common import table
from core.tables import as_table

DATE_STYLES = {"ISO times": "%Y-%m-%d %H:%M:%S", "day/month/year times": "%d/%m/%Y %H:%M:%S"}
COMMAND = [sys.executable, "-m", "dashboard.cli"]
PEER_SCRIPT = """import sys, numpy, pandas
frame = pandas.read_csv(sys.argv[1])
frame["prediction"] = numpy.polynomial.polynomial.polyval(frame.x, {})
frame.to_csv(sys.stdout, index=False)"""


def best_seconds(*jobs, repeats=5):
    """Each job's best time. They take turns, so that a busy machine slows them alike."""
    best = [np.inf] * len(jobs)
    for _ in range(repeats):
        for place, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[place] = min(best[place], time.perf_counter() - start)
    return best


def usage(*command):
    """The CPU seconds and the peak megabytes of a command. Its output is thrown away."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(what, figure, most, unit="×"):
    print(
        f"{what:<66}{figure:7.2f}{unit}  (at most {most:g}{unit}) {'met' if figure <= most else 'MISSED'}", flush=True
    )
    return figure <= most


def write(path, frame, copies=1):
    with path.open("wb") as file:
        for copy in range(copies):
            options = arrow_csv.WriteOptions(include_header=not copy, quoting_header="none", quoting_style="none")
            arrow_csv.write_csv(pa.table(frame), file, options)
    return path


def against_peers(what, path, first_type, *, separator=",", decimal=".", style=None):
    names = pd.read_csv(path, sep=separator, nrows=0).columns
    told = {"parse_dates": ["x"], "date_format": style} if style else {}
    dtypes = dict.fromkeys(names[bool(style) :], float) | (
        {"x": "category"} if pa.types.is_dictionary(first_type) else {}
    )
    converting = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.float64()) | {"x": first_type},
        decimal_point=decimal,
        timestamp_parsers=[arrow_csv.ISO8601, style] if style else None,
    )
    ours, pandas, arrow = best_seconds(
        partial(core.read_table, path),
        partial(pd.read_csv, path, sep=separator, decimal=decimal, dtype=dtypes, **told),
        lambda: arrow_csv.read_csv(path, None, arrow_csv.ParseOptions(delimiter=separator), converting).to_pandas(),
    )
    return [
        report(f"{what}, {ours:.2f} s / pandas.read_csv", ours / pandas, 1.5 if decimal == "." else 3),
        report(f"{what} / pyarrow.csv.read_csv", ours / arrow, 2.5),
    ]


def reading(folder, rows):
    frame, path = table(rows, 5).round(4), folder / "table.csv"
    met = against_peers("six columns of numbers", write(path, frame), pa.float64())
    path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", b";,")))
    met += against_peers("with decimal commas", path, pa.float64(), separator=";", decimal=",")
    write(path, frame.assign(x=np.random.default_rng(0).choice(["north", "south", "east", "west"], rows)))
    met += against_peers("one column a category", path, pa.dictionary(pa.int32(), pa.string()))
    for kind, style in DATE_STYLES.items():
        write(path, frame.assign(x=pd.date_range("2015-01-01", periods=rows, freq="61s").strftime(style)))
        met += against_peers(f"one column {kind}", path, pa.timestamp("us"), style=style)

    typing, copying = best_seconds(partial(as_table, frame), partial(frame.copy, deep=True))
    met.append(report("as_table on a typed DataFrame / copying it", typing / copying, 1))

    amounts = 500 * frame.x
    for name, style in (("bare", "{:.2f}"), ("money", '"${:,.2f}"')):
        (folder / name).write_text("\n".join(["amount", *map(style.format, amounts)]))
    bare, money = best_seconds(*(partial(core.read_table, folder / name) for name in ("bare", "money")))
    return [*met, report("a column such as $1,234.50 / bare numbers", money / bare, 3)]


def predicting(folder):
    frame, model_path = table(1_000_000), folder / "model.json"
    model = core.fit(frame.head(2_000), target="y", degree=3).model
    model.save(model_path)
    path = write(folder / "new.csv", frame[["x"]].round(4))
    ours, peer = (
        min(usage(*command, path)[0] for _ in range(2))
        for command in (
            [*COMMAND, "predict", model_path],
            [sys.executable, "-c", PEER_SCRIPT.format(model.coefficients.tolist())],
        )
    )
    return [report(f"predict 1M rows with both intervals, {ours:.1f} s / a pandas script", ours / peer, 0.5)]


def memory(folder):
    frame, model = table(1_000_000), folder / "model.json"
    fit = [*COMMAND, "fit", write(folder / "large.csv", frame, 10), "--target", "y", "--degree", "3", "--out", model]
    fitting = usage(*fit)[1]
    prediction = usage(*COMMAND, "predict", model, write(folder / "large.csv", frame, 5))[1]
    return [report("read and fit 10M rows", fitting, 1_500, " MB"), report("predict 5M rows", prediction, 1_000, " MB")]


if __name__ == "__main__":
    is_quick = "--quick" in sys.argv
    with tempfile.TemporaryDirectory() as scratch:
        # Memory comes first: a new process starts from its parent's peak.
        results = [] if is_quick else memory(Path(scratch))
        results += reading(Path(scratch), 1_000_000) + predicting(Path(scratch))
    sys.exit(not all(results))
