"""Labels stay labels, in a file and in a DataFrame, and no column is left out in silence."""

import io

import numpy as np
import pandas as pd
import pytest

from core.dataset.choosing import choose_features, id_columns
from core.errors import InputError
from core.tables import as_table, column_kind, level_codes, read_table
from tests.core.tables.test_columns import read


@pytest.mark.parametrize(
    "levels",
    [
        ["EU", "APAC", "NA"],
        ["Na", "K", "Cl"],
        ["+", "-"],
        ["AA", "Aa", "aa"],
        ["AaBb", "aabb", "AABB"],
        ["A", "a", "B", "b"],
        ["1Fam", "1Fam", "1Fam", "Duplex"],
        ["1Story", "2Story", "1Story", "2Story", "SLvl"],
        ["1", "2a", "2b", "3", "4"],
        ["1A", "1B", "2A", "2B"],
        ["02134", "10027", "07030"],
        ["001", "002", "003"],
        ["500 mg", "1 g", "2 g"],
    ],
)
def test_each_label_is_a_level(levels):
    column = read(levels * 4).frame["v"]
    assert (column_kind(column), column.tolist()) == ("category", levels * 4)


@pytest.mark.parametrize("cells", [["YES", "NO", "NA"], ["M", "F", "NA"], ["north", "south", "NA"]])
def test_among_other_words_na_is_missing(cells):
    assert read(cells * 3).frame["v"].count() == 6


def test_answers_merge_whatever_their_case():
    assert read(["M", "m", "F", "f"] * 3).frame["v"].nunique() == 2


@pytest.mark.parametrize(
    ("name", "cells"),
    [("month", ["01", "02", "03"] * 2), ("v", ["008", "009", "010"]), ("v", ["05", "12", "33", "12"])],
)
def test_padded_counts_are_numbers(name, cells):
    assert read(cells, name).frame[name].tolist() == list(map(float, cells))


def test_values_find_their_levels():
    values = pd.Series(["Aa", "aA", " north", 2134, 4.0, None, True], dtype=object)
    assert level_codes(values, ["AA", "Aa", "North", "02134", "4", "TRUE"]).tolist() == [1, -1, 2, 3, 4, -1, 5]


def test_a_frame_is_typed_as_its_file_is():
    text = "kind,day,cost,y\n" + "".join(f'{"ab"[n % 2]},{n + 10}/01/2024,"$1,{n}00",{n or -999}\n' for n in range(9))
    ours, theirs = read_table(text.encode()), as_table(pd.read_csv(io.StringIO(text)).set_axis(range(5, 14)))
    pd.testing.assert_frame_equal(theirs.frame.reset_index(drop=True), ours.frame)
    assert (theirs.formats["cost"], theirs.notes, theirs.frame.index[0]) == (ours.formats["cost"], ours.notes, 5)


def test_pandas_types_become_numbers_and_naive_dates():
    frame = pd.DataFrame(
        {
            "zoned": pd.to_datetime(["2024-01-01 10:00+02:00"]),
            "lasting": pd.to_timedelta(["90s"]),
            "period": pd.period_range("2024-03", periods=1, freq="M"),
            "held": pd.Series([2.5], dtype=object),
            7: [True],
        }
    )
    meant = [pd.Timestamp("2024-01-01 08:00"), 90, pd.Timestamp("2024-03-01"), 2.5, True]
    assert as_table(frame).frame.iloc[0].to_dict() == dict(zip(map(str, frame), meant, strict=True))


def test_a_read_frame_keeps_its_formats_notes_and_doubts(tmp_path):
    table = read_table(b"Title\nw;d\n5 kg;1.234\n6 kg;2.345\n")
    again = as_table(table.frame[["w", "d"]].copy())
    assert (again.formats, again.notes, again.doubts) == (table.formats, table.notes, table.doubts)
    with pytest.raises(InputError, match=r'"1\.234" on line 3'):
        again.column_named("D")
    table.frame.to_parquet(tmp_path / "table.parquet")


def test_a_name_that_is_not_found_names_a_guessed_encoding():
    with pytest.raises(InputError, match="read as cp1252"):
        read_table("größe,y\n1,2\n".encode("cp1252")).column_named("цена")


def test_every_column_that_is_left_out_is_named_with_its_cause():
    random, row = np.random.default_rng(0), np.arange(300)
    used = {
        "NO": random.integers(0, 60, 300),
        "Index": random.normal(100, 5, 300),
        "pipe ID": random.choice([15, 20, 25, 40], 300),
        "town": [f"town {count % 120}" for count in row],
        "subject": random.choice(["Physics", "Art"], 300),
    }
    causes = {"No.": "row numbers", "order_id": "ids", "patient": "ids", "remark": "seldom repeats", "rare": "only 30"}
    others = [row + 1, 5000 + 7 * row, [f"P{count % 30}" for count in row], [f"r {count}" for count in row]]
    table = as_table(
        pd.DataFrame(used | dict(zip(causes, [*others, np.where(row % 10, np.nan, row)], strict=True)) | {"y": row})
    )
    names, notes = choose_features(table, "y")
    assert names == tuple(used)
    assert all(repr(name) in note and cause in note for (name, cause), note in zip(causes.items(), notes, strict=True))
    assert id_columns(table) == ("patient",)


def test_sizes_are_labels_even_in_a_short_column():
    sizes = ["2XL", "3XL", "S", "M", "2XL", "3XL", "S", "4XL"]
    assert read(sizes).frame["v"].tolist() == sizes
