"""One self-contained HTML page about a fit."""

from html import escape

import pandas as pd
import plotly.io

from core import Fit
from core.explain.section import Section
from core.explain.verdict import Verdict
from core.export import equation
from core.model.intervals import coefficient_table
from core.support.wording import counted
from core.validation.search import Search
from dashboard.charts.descent import cost_chart
from dashboard.charts.fit import fitted_curve, predicted_against_actual
from dashboard.charts.validation import error_by_degree

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2430; background: #fff }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
pre { background: #f2f5f9; padding: 1rem; border-radius: 0.5rem; white-space: pre-wrap }
table { border-collapse: collapse }
td, th { padding: 0.2rem 0.8rem; text-align: right; border-bottom: 1px solid #dde3ea }
"""


def report(fit: Fit, verdict: Verdict, search: Search, table_name: str) -> str:
    model = fit.model
    assert model
    category = next((each.name for each in fit.dataset.features[1:] if each.is_category), "")
    section, written = Section.of(fit.problem, split=category), equation(model)
    figures = {"The data and the curve": fitted_curve(fit, section, category, with_bands=True)}
    if len(fit.dataset.features) > 1:
        figures["Predicted against actual"] = predicted_against_actual(fit, section)
    figures["Cost against iteration"] = cost_chart(fit)
    figures["Error against degree"] = error_by_degree(search, search.candidate(fit.problem.degree, model.lambda_))
    charts = [
        f"<h2>{title}</h2>"
        + plotly.io.to_html(
            each.to_dict(), {"displaylogo": False}, include_plotlyjs=number == 0, full_html=False, validate=False
        )
        for number, (title, each) in enumerate(figures.items())
    ]
    title = escape(f"{model.target} from {', '.join(each.name for each in model.features)}")
    facts = [
        f"{table_name}: {counted(fit.rows_used, 'row')}, validated by {search.description}.",
        model.shortfall,
        *fit.notes,
    ]
    settings = pd.DataFrame(
        [(name, str(value)) for name, value in model.settings.as_json().items()], columns=["setting", "value"]
    )
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
            f"<p><strong>{escape(str(verdict))}</strong></p><p>{escape(' '.join(facts))}</p>",
            "<pre>" + escape("\n".join([written.text, *written.where])) + "</pre>",
            *charts,
            "<h2>Scores</h2>",
            _table(fit.score_table.reset_index(names="")),
            "<h2>Coefficients</h2>",
            _table(coefficient_table(model)),
            f"<p>Intervals: {escape(model.uncertainty.method)}.</p>" if model.uncertainty else "",
            "<h2>Settings</h2>",
            _table(settings),
            "<p>Made with Descent Lab.</p></html>",
        ]
    )


def _table(frame: pd.DataFrame) -> str:
    return frame.to_html(index=False, border=0, na_rep="–", float_format="{:.6g}".format, escape=True)
