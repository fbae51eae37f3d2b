"""Every command and snippet of the manual is run, page by page, on small tables with the names that it uses."""

import re
import shlex
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest

import core
from core.settings import SPECS
from dashboard.cli import main
from tests.driving import ROOT
from tests.oracles import noisy_table, splits_of

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```|^    (descentlab [^\n]*)", re.M | re.S)


def tables():
    random, rows = np.random.default_rng(0), 120
    noise = random.normal(size=rows)
    power, size, age = random.uniform(50, 220, rows), random.uniform(30, 200, rows), random.uniform(20, 80, rows)
    labels, conc, time = random.choice(list("abc"), rows), np.repeat(0.1 * 2.0 ** np.arange(8), 2), np.arange(1, 13)
    cars = pd.DataFrame({"mpg": 8 + 1_500 / power + noise, "horsepower": power, "weight": size * 9, "origin": labels})
    months = np.arange(72)
    return {
        "cars": cars,
        "new-cars": cars.drop(columns="mpg").head(),
        "standards": pd.DataFrame({"conc": conc, "signal": 0.1 + 2 / (1 + (2 / conc) ** 1.3) + noise[:16] / 100}),
        "unknowns": pd.DataFrame({"sample": ["A", "B"], "signal": [0.5, 1.4]}),
        "decay": pd.DataFrame({"time": time, "conc": 9 * np.exp(-0.3 * time) + noise[:12] / 50}),
        "patients": pd.DataFrame(
            {
                "age": age,
                "bmi": size / 20 + 20,
                "visits": random.poisson(age / 20),
                "ill": np.where(age + 15 * noise > 55, "yes", "no"),
            }
        ),
        "houses": pd.DataFrame(
            {"size": size, "rooms": (power // 40), "district": labels, "price": 3 * size + 20 * noise + 90}
        ),
        "sales": pd.DataFrame(
            {
                "month": pd.date_range("2019-01", periods=72, freq="MS"),
                "sales": 90 + months + 20 * np.sin(months * np.pi / 6) + noise[:72],
            }
        ),
        "air": noisy_table(20),
    }


def snippets(page):
    """Each Python block, and each line that starts the command with a verb."""
    for language, block, indented in FENCED.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield "python", block
        elif language == "sh" or indented:
            lines = (indented or block).replace("\\\n", "").splitlines()
            yield from (("command", line) for line in lines if re.match(r"descentlab [a-z]", line))


@pytest.mark.parametrize("page", [page for page in PAGES if any(snippets(page))], ids=lambda page: page.name)
def test_every_command_and_snippet_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in tables().items():
        frame.to_csv(f"{name}.csv", index=False)
    core.fit(pd.read_csv("cars.csv"), target="mpg", features="horsepower", degree=2).model.save("model.json")
    names = {"core": core}
    for kind, text in snippets(page):
        if kind == "python":
            exec(text, names)
            continue
        words = shlex.split(text, comments=True)[1:]
        words, output = (words[:-2], words[-1]) if ">" in words else (words, "printed.txt")
        with open(output, "w", encoding="utf-8") as printed, redirect_stdout(printed):
            assert main(words) == 0, text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


def test_the_reference_has_every_setting():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in SPECS if f"`{name}`" not in reference] == []


def test_the_rows_of_a_holdout_are_those_that_the_manual_names():
    dataset = core.prepare(noisy_table(50), target="y", cv="holdout", repeats=2, test_share=0.2, seed=7)
    random = np.random.RandomState(7)
    order = random.permutation(50)
    assert dataset.test.positions.tolist() == order[-10:].tolist()
    held_out = [held.tolist() for _, held in splits_of(dataset)]
    assert held_out == [order[:40][-8:].tolist(), order[:40][random.permutation(40)][-8:].tolist()]
