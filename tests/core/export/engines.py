"""Runs exports in the real programs, many models to one start-up. A call that fails in any way gives NaN."""

import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from core.export import export

EPOCH = datetime(1970, 1, 1)
SERIAL_ZERO = datetime(1899, 12, 30)


@dataclass
class Job:
    """A model and the rows to call it on. A date that comes back is given in seconds since 1970."""

    model: object
    frame: pd.DataFrame
    inverse: bool = False

    @property
    def function(self):
        return "solve" if self.inverse else "predict"

    @property
    def gives_date(self):
        return self.inverse and self.model.features[0].kind == "date"

    def source(self, format):
        return export(self.model, format, inverse=self.inverse)

    def rows(self, date=datetime.isoformat):
        rows = self.frame.astype(object).where(self.frame.notna(), None).to_numpy().tolist()
        return [[date(each) if isinstance(each, datetime) else each for each in row] for row in rows]


def run(format, jobs, folder):
    """One array for each of the named jobs."""
    flat = np.array(ENGINES[format](list(jobs.values()), folder), dtype=float)
    ends = np.cumsum([len(job.frame) for job in jobs.values()])
    assert len(flat) == ends[-1]
    return dict(zip(jobs, np.split(flat, ends[:-1]), strict=True))


def _output(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    # Not UTC, so that code which reads a date as local time is caught.
    done = subprocess.run(
        [program, *arguments], cwd=folder, capture_output=True, text=True, env=os.environ | {"TZ": "Asia/Kolkata"}
    )
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout.split()


def _python(jobs, folder):
    calls = [(job.source("python"), job.function, job.rows()) for job in jobs]
    (folder / "calls.json").write_text(json.dumps(calls))
    script = """
import datetime, json
for source, function, rows in json.load(open("calls.json")):
    exec(source, names := {})
    for row in rows:
        try:
            value = names[function](*row)
        except ValueError:
            value = "nan"
        print(value.replace(tzinfo=datetime.UTC).timestamp() if isinstance(value, datetime.datetime) else value)
"""
    return _output(folder, sys.executable, "-I", "-S", "-W", "error::SyntaxWarning", "-c", script)


def _javascript(jobs, folder):
    calls = [(f'"use strict";\n{job.source("javascript")}\nreturn {job.function};', job.rows()) for job in jobs]
    (folder / "calls.json").write_text(json.dumps(calls))
    script = """
for (const [source, rows] of require("./calls.json")) {
    const call = new Function(source)();
    for (const row of rows) {
        let value = NaN;
        try { value = call(...row); } catch (error) { if (!(error instanceof RangeError)) throw error; }
        console.log(String(value instanceof Date ? value.getTime() / 1000 : value));
    }
}"""
    return _output(folder, "node", "-e", script)


def _c(jobs, folder):
    def literal(value):
        if isinstance(value, str):
            return '"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"'
        return "NULL" if value is None else repr(float(value))

    # Each export comes first in a file of its own, so that a header it forgets is missed.
    for number, job in enumerate(jobs):
        calls = "".join(f'printf("%.17g\\n", {job.function}({", ".join(map(literal, row))}));\n' for row in job.rows())
        source = f"#define {job.function} model{number}\n{job.source('c')}#include <stdio.h>\n"
        (folder / f"model{number}.c").write_text(f"{source}void run{number}(void) {{\n{calls}}}\n", encoding="utf-8")
    runs = "".join(f"void run{number}(void); run{number}();" for number in range(len(jobs)))
    (folder / "main.c").write_text(f"int main(void) {{ {runs} return 0; }}\n")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    _output(folder, "gcc", *strict, *(path.name for path in folder.glob("*.c")), "-lm", "-o", "main")
    return _output(folder, str(folder / "main"))


def _java(jobs, folder):
    methods = []
    for number, job in enumerate(jobs):
        (folder / f"m{number}").mkdir()
        (folder / f"m{number}/Model.java").write_text(f"package m{number};\n{job.source('java')}", encoding="ascii")
        rows = [[float(each) if isinstance(each, int) else each for each in row] for row in job.rows()]
        methods += [f"show(() -> m{number}.Model.{job.function}({json.dumps(row)[1:-1]}));" for row in rows]
    (folder / "Main.java").write_text(
        """public class Main {
    static void show(java.util.function.Supplier<Object> call) {
        Object value = null;
        try { value = call.get(); } catch (IllegalArgumentException | java.time.DateTimeException error) {}
        if (value instanceof java.time.LocalDateTime) {
            java.time.LocalDateTime moment = (java.time.LocalDateTime) value;
            value = moment.toEpochSecond(java.time.ZoneOffset.UTC) + moment.getNano() / 1e9;
        }
        System.out.println(value == null ? "nan" : value);
    }
    public static void main(String[] arguments) {"""
        + "\n".join(methods)
        + "}}"
    )
    _output(folder, "javac", "-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "Main.java")
    return _output(folder, "java", "-XX:TieredStopAtLevel=1", "-cp", ".", "Main")


def _sql(jobs, folder):
    values = []
    for job in jobs:
        with closing(sqlite3.connect(":memory:")) as database:
            columns = ", ".join('"' + name.replace('"', '""') + '"' for name in job.frame.columns)
            database.execute(f"CREATE TABLE t ({columns})")
            database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * job.frame.shape[1])})", job.rows())
            for (value,) in database.execute(f"SELECT {job.source('sql')} FROM t"):
                is_date = isinstance(value, str)
                values.append((datetime.fromisoformat(value) - EPOCH).total_seconds() if is_date else value)
    return values


def calculate(formula, cells):
    """The formula's value for each dict of cell contents."""
    formulas = pytest.importorskip("formulas")
    function = formulas.Parser().ast(formula)[1].compile()
    values = []
    for row in cells:
        contents = ([[formulas.functions.sh.EMPTY if row[name] is None else row[name]]] for name in function.inputs)
        value = np.ravel(function(*(np.array(each, dtype=object) for each in contents)))[0]
        values.append(math.nan if isinstance(value, formulas.XlError) else float(value))
    return values


def _excel(jobs, folder):
    letter = pytest.importorskip("openpyxl.utils").get_column_letter
    values = []
    for job in jobs:
        rows = job.rows(date=lambda moment: (moment - SERIAL_ZERO).total_seconds() / 86_400)
        cells = [{f"{letter(place)}2": each for place, each in enumerate(row, 1)} for row in rows]
        results = np.array(calculate(job.source("excel"), cells))
        values += list((results - (EPOCH - SERIAL_ZERO).days) * 86_400 if job.gives_date else results)
    return values


ENGINES = {"python": _python, "javascript": _javascript, "c": _c, "java": _java, "sql": _sql, "excel": _excel}
