"""Limits, options and sources that cannot be used."""

import json
from dataclasses import asdict, replace

import pytest

from core.errors import InputError
from core.limits import LOCAL, MAX_COLUMNS
from core.tables import ReadOptions, find_column, read_table


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "no rows"),
        (b"x,y\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not a text table"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "save it as xlsx"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "HTML"),
        (b'[{"x": 1, "y": 2},\n{"x": 2, "y": 3}]', "JSON"),
        (b"1," * MAX_COLUMNS + b"1", "1,001 columns"),
    ],
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


@pytest.mark.parametrize(("limit", "cause"), [({"file_bytes": 20}, "larger than"), ({"cells": 19}, "19 cells")])
def test_limits(tmp_path, limit, cause):
    path = tmp_path / "table.csv"
    path.write_text("x,y\n" + "1,2\n" * 10)
    assert read_table(path).name == "table.csv"
    with pytest.raises(InputError, match=cause):
        read_table(path, limits=replace(LOCAL, **limit))


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot open"):
            read_table(path)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "base64"},
        {"separator": ";;"},
        {"separator": '"'},
        {"decimal": ";"},
        {"header_line": -1},
        {"header_line": "1"},
        {"sheet": 1},
        {"date_order": "dmy"},
        {"missing": [None]},
        {"kinds": [("x", "integer")]},
        {"kinds": ["x"]},
        {"delimiter": ","},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        read_table(b"x,y\n1,2\n", **options)


def test_options_survive_json():
    options = ReadOptions(separator=";", missing=("-200",), kinds=(("x", "date"),))
    assert {ReadOptions(**json.loads(json.dumps(asdict(options))))} == {options}


def test_another_encoding_is_the_users_to_set():
    data = "цена,y\n1,2\n".encode("cp1251")
    assert list(read_table(data, encoding="cp1251").frame) == ["цена", "y"]
    with pytest.raises(InputError, match="not utf-8 text"):
        read_table(data, encoding="utf-8")


def test_finding_a_column():
    names = ["Price", "price", "Floor  area", "Temperature(°C)"]
    assert [find_column(names, wanted) for wanted in ("price", " floor area ")] == ["price", "Floor  area"]
    for wanted, hint in [("PRICE", '"Price" or "price"'), ("temp", "Did you mean .Temperature"), ("q", "There are")]:
        with pytest.raises(InputError, match=hint):
            find_column(names, wanted)
