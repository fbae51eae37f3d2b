"""Seeded tables in random dialects read back exactly, and damaged ones raise nothing but InputError."""

import csv
import datetime
import io
from random import Random

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.tables import delimited, read_new_rows, read_table

SEEDS = range(60)
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%b %d, %Y", "%Y/%m/%d %H:%M"]
LEVELS = ["north", "south, east", 'the "west"', "far; away", "two words"]


def random_column(random, count, decimal):
    """The values, and how they are written."""
    kind = random.choice(["exact", "whole", "money", "date", "category"])
    if kind == "date":
        days = [datetime.datetime(2000, 1, 1) + datetime.timedelta(random.randrange(9000)) for _ in range(count)]
        days[-1] = days[-1].replace(day=25)  # settles the order
        style = random.choice(DATE_FORMATS)
        return days, [day.strftime(style) for day in days]
    if kind == "category":
        levels = random.choices(LEVELS, k=count)
        return levels, levels
    if kind == "exact":
        values = [random.gauss(0, 1) * 10 ** random.randint(-8, 8) for _ in range(count)]
        cells = [repr(value).replace(".", decimal) for value in values]
    elif kind == "whole":
        values = [random.randrange(-999, 999) for _ in range(count)]
        cells = list(map(str, values))
    else:
        values = [round(random.uniform(-1e5, 1e7), 2) for _ in range(count)]
        group = random.choice(["", " ", "," if decimal == "." else "."])
        style = random.choice(["{}", "${}", "{} EUR", "{}%"])
        cells = [style.format(f"{value:_.2f}".replace(".", decimal).replace("_", group)) for value in values]
    if random.random() < 0.4:
        place = random.randrange(count)
        values[place], cells[place] = None, random.choice(["NA", "?", "n/a", "NaN"])
    return values, cells


def random_file(random, count):
    """A file, the columns that it holds, and each row's line."""
    separator, decimal, end = random.choice(",;\t| "), random.choice(".,"), random.choice(["\n", "\r\n", "\r"])
    columns = [random_column(random, count, decimal) for _ in range(random.randint(1, 4))]
    columns.insert(random.randint(0, len(columns)), ([*range(5, count + 5)], [*map(str, range(5, count + 5))]))
    has_header = random.random() < 0.8
    names = random.sample(["size", "Temp °C", "net price", "weight, dry", "Länge", "b"], len(columns))
    names = names if has_header else [f"column {place + 1}" for place in range(len(columns))]
    quoting, trailer = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), random.choice(["", "", separator])

    def written(cells):
        file = io.StringIO()
        csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="").writerow(cells)
        return file.getvalue() + trailer

    lines = [*random.choice([[], ["# logged by the rig on the second floor"]])]
    if has_header:
        lines += [*random.choice([[], ["Measurements", ""]]), written(names)]
        lines += random.choice([[], [written(["[mm]"] * len(names))]])
    row_lines = []
    for cells in zip(*(cells for _, cells in columns), strict=True):
        lines += [""] * (random.random() < 0.02) + [written(cells)]
        row_lines.append(len(lines))
    lines += random.choice([[], [""], ["", "Source: the lab"]])
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return end.join(lines).encode(encoding), dict(zip(names, (values for values, _ in columns), strict=True)), row_lines


def assert_reads_back(data, columns, lines):
    table = read_table(data)
    assert table.frame.astype(object).where(table.frame.notna(), None).to_dict("list") == columns
    assert (list(table.lines), table.unreadable) == (lines, {})
    rows = read_new_rows(data, {})
    assert rows.cells[rows.is_data].shape == table.frame.shape


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_in_a_random_dialect_reads_back(seed):
    random = Random(seed)
    assert_reads_back(*random_file(random, random.randint(4, 30)))


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_so_does_one_of_many_blocks(seed, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1_000)
    assert_reads_back(*random_file(Random(seed), 300))


def test_what_comes_long_after_the_first_rows_still_counts(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1_000)
    rows = [f"{count};{count};plain" for count in range(1_000)]
    rows[500], rows[700], rows[900] = "500;1.234;plain", 'oops;2,5;"two\nlines"', "NA;NA;"
    table = read_table("\n".join(["x;y;note", *rows, "Total;5;"]).encode())
    np.testing.assert_array_equal(table.frame["y"][[499, 500, 700, 900, 999]], [499, 1234, 2.5, np.nan, 999])
    assert (table.unreadable, len(table.frame), table.lines[-1]) == ({"x": {700: "oops"}}, 1_000, 1_002)


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_blocks_read_straight_into_numbers_give_what_their_text_gives(seed, monkeypatch):
    random = Random(seed)
    mark, separator = random.choice([".,", ",;", ". ", ".\t"])
    styles = random.choices(["{:.0f}", "{:.2f}", "{:.3f}"], k=3)
    rows = [[style.format(random.uniform(1, 900)).replace(".", mark) for style in styles] for _ in range(600)]
    for odd in random.sample(["NA", "", "oops", "inf", "1.234", "7 kg", "5%", "-999", "2024-01-31"], 2):
        rows[random.randrange(250, 600)][random.randrange(3)] = odd
    rows.insert(random.randrange(250, 600), random.choice([[""], ["", "", ""], ["NA"] * 3, ["a", "b", "c"], ["# x"]]))
    data = "\n".join(map(separator.join, [["a", "b", "c"], *rows, random.choice([[], ["Total", "1", "2"]])])).encode()
    whole = read_table(data)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 500)
    in_blocks = read_table(data)
    assert in_blocks.frame.equals(whole.frame)
    assert (in_blocks.notes, in_blocks.formats, list(in_blocks.lines)) == (
        whole.notes,
        whole.formats,
        list(whole.lines),
    )


def test_codes_and_months_may_show_what_they_are_late_in_a_file(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 500)
    frame = read_table(b"area,when,y\n" + b"90210,10.2020,1.5\n" * 300 + b"02134,01.2021,2\n" * 400).frame
    assert frame.iloc[-1].tolist() == ["02134", pd.Timestamp("2021-01"), 2]


def test_a_large_file_on_disk_reads_exactly_and_its_only_accent_may_come_last(tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=70_000), "town": "Bonn"})
    frame.loc[69_999, "town"] = "Köln"
    frame.to_csv(tmp_path / "large.csv", index=False, encoding="cp1252")
    assert read_table(tmp_path / "large.csv").frame.to_dict("list") == frame.to_dict("list")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", SEEDS)
def test_random_and_damaged_bytes_give_a_table_or_the_products_error(seed, monkeypatch):
    random = Random(seed)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", random.choice([40, 10_000]))
    data = random_file(random, 8)[0]
    cut = random.randrange(len(data))
    pieces = [*',,,;\t \n\n\n\r"#-.:1x%(', "2020", "1/2/03", "Total", "e999", "\0", "é", "---", "12:30", "date", "inf"]
    options = [{"header_line": 0}, {"header_line": 2}, {"separator": " "}, {"separator": "é"}, {"decimal": ","}]
    options += [{"kinds": [("column 1", kind), ("x", kind)]} for kind in ("number", "date", "category")]
    for damaged in (
        random.randbytes(random.randrange(200)),
        data[:cut],
        data[cut:],
        data[:cut] + random.randbytes(3) + data[cut + 3 :],
        *("".join(random.choices(pieces, k=random.randrange(60))).encode() for _ in range(4)),
    ):
        try:
            table = read_table(damaged, **random.choice([{}, random.choice(options)]))
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert len(table.lines) == len(table.frame) > 0
            assert table.frame.columns.is_unique
