"""Runs the SQL export in SQLite, and in a PostgreSQL server that lives for one call."""

import csv
import io
import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from tests.core.export.engines import EPOCH, output

_TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN"}


def _table(job):
    columns = (
        '"' + name.replace('"', '""') + '" ' + _TYPES.get(dtype.kind, "TEXT")
        for name, dtype in job.frame.dtypes.items()
    )
    return f"CREATE TABLE t ({', '.join(columns)})"


def _query(job):
    return job.source("sql") if job.classes else f"SELECT {job.source('sql')} FROM t"


def _numbers(job, row):
    first, *others = row[-job.width :]
    if first is not None and job.classes:
        first = job.classes.index(first)
    elif first is not None and job.gives_date:
        first = (datetime.fromisoformat(first) - EPOCH).total_seconds()
    return [first, *others]


def sqlite(jobs, folder):
    values = []
    for job in jobs:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(_table(job))
            database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * job.frame.shape[1])})", job.rows())
            values += [value for row in database.execute(_query(job)) for value in _numbers(job, row)]
    return values


def postgresql(jobs, folder):
    def literal(value):
        return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"

    # The function is the one that the export's own comment gives.
    statements = list({line for job in jobs for line in re.findall("CREATE FUNCTION.*;", job.source("sql"))})
    for job in jobs:
        rows = ", ".join(f"({', '.join(map(literal, row))})" for row in job.rows())
        statements.append(f"{_table(job)}; INSERT INTO t VALUES {rows}; {_query(job)}; DROP TABLE t;")
    answers = csv.reader(io.StringIO(_in_a_new_server("\n".join(statements))))
    rows = ([None if cell == "null" else cell for cell in row] for row in answers)
    return [value for job in jobs for _ in range(len(job.frame)) for value in _numbers(job, next(rows))]


def _in_a_new_server(script):
    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).resolve().parent
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def call(program, *arguments, **options):
            return output(home, str(programs / program), *arguments, user=user, **options)

        call("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "data")
        call(
            "pg_ctl",
            "start",
            "-D",
            "data",
            "-l",
            "log",
            "-o",
            f"-c listen_addresses= -c fsync=off -c jit=off -k {home}",
        )
        try:
            printing = ["--quiet", "--csv", "--tuples-only", "--pset=null=null", "--set=ON_ERROR_STOP=1"]
            return call("psql", "--no-psqlrc", "--host", home, *printing, "postgres", input=script)
        finally:
            call("pg_ctl", "stop", "-D", "data", "--mode=immediate")
