"""Runs exports in the real programs, many models to one start-up. A call that fails in any way gives NaN."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from core.export import export

EPOCH = datetime(1970, 1, 1)


@dataclass
class Job:
    """A model and the rows to call it on.

    A row's answer is a number, a date in seconds since 1970, or a class's number and then each probability.
    """

    model: object
    frame: pd.DataFrame
    inverse: bool = False

    @property
    def function(self):
        return "solve" if self.inverse else "predict"

    @property
    def gives_date(self):
        return self.inverse and self.model.features[0].kind == "date"

    @property
    def classes(self):
        return list(self.model.loss.classes)

    @property
    def width(self):
        return 1 + len(self.classes)

    def source(self, format, **options):
        return export(self.model, format, inverse=self.inverse, **options)

    def rows(self, date=datetime.isoformat):
        rows = self.frame.astype(object).where(self.frame.notna(), None).to_numpy().tolist()
        return [[date(each) if isinstance(each, datetime) else each for each in row] for row in rows]

    def typed_rows(self):
        """For C and Java, where a missing number is NaN and a level is always text."""

        def typed(value, is_number):
            if is_number:
                return np.nan if value is None else float(value)
            return None if value is None else str(value)

        numbers = [True, False] if self.inverse else [feature.kind == "number" for feature in self.model.features]
        return [list(map(typed, row, numbers)) for row in self.rows()]


def run(engine, jobs, folder):
    """An array of (rows, answers) for each of the named jobs."""
    flat = np.array(engine(list(jobs.values()), folder), dtype=float)
    ends = np.cumsum([len(job.frame) * job.width for job in jobs.values()])
    assert len(flat) == ends[-1]
    return {
        name: each.reshape(-1, jobs[name].width) for name, each in zip(jobs, np.split(flat, ends[:-1]), strict=True)
    }


def output(folder, program, *arguments, **options):
    assert shutil.which(program), f"These tests need {program}."
    # Not UTC, so that code which reads a date as local time is caught.
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | {"TZ": "Asia/Kolkata"},
        **options,
    )
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


def python(jobs, folder):
    calls = [(job.source("python"), job.function, job.classes, job.rows()) for job in jobs]
    (folder / "calls.json").write_text(json.dumps(calls))
    script = """
import datetime, json
for source, function, classes, rows in json.load(open("calls.json")):
    exec(source, names := {})
    for row in rows:
        try:
            value = names[function](*row)
        except (ValueError, TypeError):
            print("nan " * (1 + len(classes)))
            continue
        if classes:
            print(classes.index(value), *map(names["probabilities"](*row).get, classes))
        else:
            print(value.replace(tzinfo=datetime.UTC).timestamp() if isinstance(value, datetime.datetime) else value)
"""
    return output(folder, sys.executable, "-I", "-S", "-W", "error::SyntaxWarning", "-c", script).split()


def javascript(jobs, folder):
    others = {True: "probabilities", False: "null"}
    calls = [
        (
            f'"use strict";\n{job.source("javascript")}\nreturn [{job.function}, {others[job.width > 1]}];',
            job.classes,
            job.rows(),
        )
        for job in jobs
    ]
    (folder / "calls.json").write_text(json.dumps(calls))
    script = """
for (const [source, classes, rows] of require("./calls.json")) {
    const [call, probabilities] = new Function(source)();
    for (const row of rows) {
        let value = null;
        try { value = call(...row); } catch (error) { if (!(error instanceof RangeError)) throw error; }
        if (value === null) console.log("nan ".repeat(1 + classes.length));
        else if (probabilities) console.log(classes.indexOf(value), ...probabilities(...row).values());
        else console.log(String(value instanceof Date ? value.getTime() / 1000 : value));
    }
}"""
    return output(folder, "node", "-e", script).split()


def c(jobs, folder):
    def literal(value):
        if isinstance(value, str):
            return '"' + "".join(f"\\{byte:03o}" for byte in value.encode()) + '"'
        return "NULL" if value is None else repr(value).replace("nan", "NAN")

    def shown(job, arguments):
        if not job.classes:
            return f'printf("%.17g ", {job.function}({arguments}));\n'
        return f"""{{ double p[20]; const char *label = predict({arguments}); probabilities({arguments}, p);
            double number = NAN; for (int k = 0; k < {len(job.classes)}; k++) if (label == classes[k]) number = k;
            printf("%g ", number);
            for (int k = 0; k < {len(job.classes)}; k++) printf("%.17g ", label ? p[k] : NAN); }}"""

    # Each export comes first in a file of its own, so that a header it forgets is missed.
    for number, job in enumerate(jobs):
        calls = "".join(shown(job, ", ".join(map(literal, row))) for row in job.typed_rows())
        source = f"#define {job.function} model{number}\n#define probabilities chances{number}\n{job.source('c')}"
        source += f"#include <stdio.h>\nvoid run{number}(void) {{\n{calls}}}\n"
        (folder / f"model{number}.c").write_text(source, encoding="utf-8")
    runs = "".join(f"void run{number}(void); run{number}();" for number in range(len(jobs)))
    (folder / "main.c").write_text(f"int main(void) {{ {runs} return 0; }}\n")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    output(folder, "gcc", *strict, *(path.name for path in folder.glob("*.c")), "-lm", "-o", "main")
    return output(folder, str(folder / "main")).split()


def java(jobs, folder):
    methods = []
    for number, job in enumerate(jobs):
        (folder / f"m{number}").mkdir()
        (folder / f"m{number}/Model.java").write_text(f"package m{number};\n{job.source('java')}", encoding="ascii")
        model = f"m{number}.Model"
        for row in job.typed_rows():
            arguments = ", ".join("Double.NaN" if each != each else json.dumps(each) for each in row)
            value = f"{model}.{job.function}({arguments})"
            if job.classes:
                value = f"joined({model}.CLASSES, {value}, {model}.probabilities({arguments}))"
            methods.append(f"show({job.width}, () -> {value});")
    (folder / "Main.java").write_text(
        """public class Main {
    static void show(int width, java.util.function.Supplier<Object> call) {
        Object value = null;
        try { value = call.get(); } catch (IllegalArgumentException | java.time.DateTimeException error) {}
        if (value instanceof java.time.LocalDateTime) {
            java.time.LocalDateTime moment = (java.time.LocalDateTime) value;
            value = moment.toEpochSecond(java.time.ZoneOffset.UTC) + moment.getNano() / 1e9;
        }
        System.out.println(value == null ? "nan ".repeat(width) : value);
    }
    static String joined(String[] classes, String label, double[] chances) {
        if (label == null) return null;
        String text = "" + java.util.Arrays.asList(classes).indexOf(label);
        for (double each : chances) text += " " + each;
        return text;
    }
    public static void main(String[] arguments) {"""
        + "\n".join(methods)
        + "}}"
    )
    output(folder, "javac", "-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "Main.java")
    return output(folder, "java", "-XX:TieredStopAtLevel=1", "-cp", ".", "Main").split()
