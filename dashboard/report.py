"""One self-contained HTML page about a fit, as its sender saw it."""

from collections.abc import Mapping
from html import escape

import pandas as pd
import plotly.io

from core import Fit, explain
from core.dataset.edits import Edits
from core.explain import Verdict
from core.export import equation
from core.support.wording import counted, figure
from core.tables import Table
from dashboard import pictures
from dashboard.charts.base import Figure
from dashboard.charts.class_scores import held_out_charts
from dashboard.charts.descent import cost_chart

_MOST_EDITS_LISTED = 30
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2430; background: #fff }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
pre { background: #f2f5f9; padding: 1rem; border-radius: 0.5rem; white-space: pre-wrap }
table { border-collapse: collapse; display: block; overflow-x: auto; overflow-wrap: normal }
td, th { padding: 0.2rem 0.8rem; text-align: right; border-bottom: 1px solid #dde3ea }
"""


def report(fit: Fit, verdict: Verdict, table: Table, edits: Edits, view: Mapping[str, str]) -> str:
    """`table` is as it was read, before the edits."""
    model = fit.model
    assert model
    title = escape(f"{model.target} from {', '.join(each.name for each in model.features)}")
    used = f"{table.name}: {fit.rows_used:,} of {counted(len(table.frame), 'row')} used"
    facts = [f"{used}, validated by {fit.search.description}.", *_edits_made(table, edits), model.shortfall]
    coefficients = explain.coefficient_table(model)
    settings = [(name, str(value)) for name, value in model.settings.as_json().items()]
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
            f"<p><strong>{escape(str(verdict))}</strong></p>",
            _paragraph(*facts),
            _paragraph(fit.search.story, *fit.notes),
            "<pre>" + escape("\n".join(equation(model).lines)) + "</pre>",
            *(_chart(*each, is_first=number == 0) for number, each in enumerate(_figures(fit, view).items())),
            "<h2>Scores</h2>",
            _table(fit.score_table.reset_index(names="")),
            *_ratios(fit),
            "<h2>Coefficients</h2>",
            # Powers of a year cancel, so a rounded coefficient would give another curve.
            _table(coefficients.assign(coefficient=[repr(value) for value in coefficients.coefficient.tolist()])),
            _paragraph(
                "Each coefficient has all of its digits. To predict, use the equation above, which is checked.",
                f"Intervals: {model.uncertainty.method}." if model.uncertainty else "",
            ),
            "<h2>Settings</h2>",
            _table(pd.DataFrame(settings, columns=["setting", "value"])),
            "<p>Made with Descent Lab.</p></html>",
        ]
    )


def _ratios(fit: Fit) -> list[str]:
    table = explain.ratio_table(fit)
    return [] if table is None else ["<h2>Ratios</h2>", _table(table), _paragraph(explain.ratio_words(fit))]


def _edits_made(table: Table, edits: Edits) -> list[str]:
    def listed(items: list[str], count: int) -> str:
        return "; ".join(items) + ("; and more" if count > len(items) else "")

    sentences = []
    if count := len(edits.excluded):
        lines = [f"line {table.lines[row]}" for row in edits.excluded[:_MOST_EDITS_LISTED]]
        sentences.append(f"{counted(count, 'row')} excluded by hand: {listed(lines, count)}.")
    if count := len(edits.cells):
        cells = [
            f"{name} on line {table.lines[row]}, from {_cell(table.frame[name].iloc[row])} to {_cell(value)}"
            for row, name, value in edits.cells[:_MOST_EDITS_LISTED]
        ]
        sentences.append(f"{counted(count, 'cell')} corrected by hand: {listed(cells, count)}.")
    return sentences


def _cell(value: object) -> str:
    if pd.isna(value):
        return "no value"
    return figure(value, 12) if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _figures(fit: Fit, view: Mapping[str, str]) -> dict[str, Figure]:
    watch = fit.watch.afresh()
    figures = {"The data and the curve": pictures.data_picture(fit, view, with_bands=True)}
    if len(fit.dataset.features) > 1 and not fit.problem.loss.classes:
        figures["Predicted against actual"] = pictures.predicted_picture(fit)
    if fit.dataset.classes and fit.validation:
        figures |= held_out_charts(*explain.held_out_classes(fit), fit.dataset.classes, fit.settings.threshold)
    figures["Cost against iteration"] = cost_chart(explain.progress_of(fit.run), view.get("log-cost") == "True")
    if fit.problem.degree is None:
        return figures | {"Models compared": pictures.candidates_picture(fit, fit.search)}
    return figures | {"Error against degree": pictures.degrees_picture(fit, watch)}


def _chart(title: str, drawn: Figure, is_first: bool) -> str:
    config = {"displaylogo": False}
    chart = plotly.io.to_html(drawn.to_dict(), config, include_plotlyjs=is_first, full_html=False, validate=False)
    return f"<h2>{title}</h2>{chart}"


def _paragraph(*sentences: str) -> str:
    return f"<p>{escape(' '.join(filter(None, sentences)))}</p>"


def _table(frame: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        return frame.to_html(index=False, border=0, na_rep="–", float_format="{:.6g}".format, escape=True)
