"""The report shows what its sender saw."""

import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import core
from core.dataset.edits import Edits
from dashboard.report import report


def report_of(frame, edits=None, view=None, **settings):
    table, edits = core.read_table(frame.to_csv(index=False).encode(), name="rows.csv"), edits or Edits()
    fit = core.fit(edits.included(edits.corrected(table.frame)), target="y", **settings)
    return fit, report(fit, fit.verdict, table, edits, view or {})


def test_it_names_each_exclusion_and_correction():
    frame = pd.DataFrame({"x": range(1, 13), "y": [2.5, 4, 66, 8, 10, 12, 14, 16, 18, 20, 22, 99]})
    _, html = report_of(frame, Edits(((2, "y", 6.0),), (11,)), degree=1)
    assert "11 of 12 rows used" in html
    assert "1 row excluded by hand: line 13." in html
    assert "y on line 4, from 66 to 6." in html


def test_its_coefficients_give_the_models_own_curve_for_a_quartic_in_years():
    years = np.arange(1880, 2024)
    fit, html = report_of(pd.DataFrame({"Year": years, "y": np.sin(years / 25)}), features=["Year"], degree=4)
    listed = re.findall(r"<tr>\s*<td>[^<]*</td>\s*<td>([^<]*)</td>", html.split("<h2>Coefficients")[1])[:5]
    by_hand = sum(Fraction(value) * 2020**power for power, value in enumerate(listed))
    assert float(by_hand) == pytest.approx(fit.model.predict({"Year": 2020})[0], abs=1e-6)


def test_its_chart_follows_curve_along_and_colour_by():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=40), "b": random.normal(size=40), "site": ["north", "south"] * 20})
    frame["y"] = 5 * frame.a + frame.b
    _, html = report_of(frame, view={"along": "b", "colour": "site"}, features=["a", "b"], degree=1)
    chart = html.split("<h2>Predicted against actual")[0].rsplit("Plotly.newPlot(", 1)[1]
    assert '"xaxis":{"title":{"text":"b"' in chart
    assert '"name":"north"' in chart
