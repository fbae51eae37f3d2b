"""How a classifier does on held-out rows."""

from collections.abc import Sequence

import numpy as np

from core.explain import OneAgainstRest
from core.support.arrays import Floats
from dashboard.charts.base import DASHES, GREY, Figure, Spec, axis, figure, line, points, shortened
from dashboard.charts.classes import colour_of

_HEIGHT = 300
_SHARE: Spec = {"range": [-0.03, 1.03], "tickvals": [0, 0.25, 0.5, 0.75, 1]}
_MOST_CLASSES_WITH_COUNTS = 10


def held_out_charts(
    counts: Floats, judged: Sequence[OneAgainstRest], classes: Sequence[str], threshold: float
) -> dict[str, Figure]:
    """By their titles. Rows of one class only have no curves."""
    charts = {"Confusion matrix": confusion_chart(counts, classes)}
    if judged:
        charts["ROC curve"] = roc_chart(judged, classes, threshold)
        charts["Precision and recall"] = precision_chart(judged, classes, threshold)
        charts["Calibration"] = calibration_chart(judged, classes)
    return charts


def confusion_chart(counts: Floats, classes: Sequence[str]) -> Figure:
    """Shaded by the share of each actual class, so that a rare one's mistakes show."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    cells = {
        "type": "heatmap",
        "z": np.where(np.eye(len(counts)), shares, -shares).round(3),
        "text": [[f"{count:,.0f}" for count in row] for row in counts],
        "zmin": -1,
        "zmax": 1,
        "texttemplate": "%{text}" if len(classes) <= _MOST_CLASSES_WITH_COUNTS else "",
        "colorscale": [[0, "#ee8f9d"], [0.5, "#f3f4f6"], [1, "#6ba8ea"]],
        "textfont": {"color": "#1b2430", "size": 15 if len(classes) < 5 else 10},
        "showscale": False,
        "hoverinfo": "x+y+text",
        "xgap": 2,
        "ygap": 2,
    }
    ticks = {"tickvals": list(range(len(classes))), "ticktext": [shortened(each, 14) for each in classes]}
    across, up = (axis(title, showgrid=False, **ticks) for title in ("predicted", "actual"))
    return figure([cells], across, up | {"autorange": "reversed"}, max(_HEIGHT, 120 + 18 * len(classes)))


def roc_chart(judged: Sequence[OneAgainstRest], classes: Sequence[str], threshold: float) -> Figure:
    traces = [line([0, 1], [0, 1], "", GREY, "dot", 1.2, hoverinfo="skip")]
    traces += _rate_traces(judged, classes, threshold, "false_alarms", "recall")
    return figure(traces, axis("false alarm rate", **_SHARE), axis("recall", **_SHARE), _HEIGHT)


def precision_chart(judged: Sequence[OneAgainstRest], classes: Sequence[str], threshold: float) -> Figure:
    traces = _rate_traces(judged, classes, threshold, "recall", "precision")
    if len(classes) == 2:
        traces.append(line([0, 1], [judged[0].share] * 2, "", GREY, "dot", 1.2, hoverinfo="skip"))
    return figure(traces, axis("recall", **_SHARE), axis("precision", **_SHARE), _HEIGHT)


def calibration_chart(judged: Sequence[OneAgainstRest], classes: Sequence[str]) -> Figure:
    traces = [line([0, 1], [0, 1], "", GREY, "dot", 1.2, hoverinfo="skip")]
    traces += [_class_line(each, classes, each.promised, each.observed) | {"mode": "lines+markers"} for each in judged]
    return figure(traces, axis("probability given", **_SHARE), axis("share that came true", **_SHARE), _HEIGHT)


def _rate_traces(
    judged: Sequence[OneAgainstRest], classes: Sequence[str], threshold: float, across: str, up: str
) -> list[Spec]:
    traces = []
    for each in judged:
        rates = each.curve()
        hint = {"customdata": rates.thresholds.clip(max=1).round(3), "hovertemplate": "threshold %{customdata}"}
        traces.append(_class_line(each, classes, getattr(rates, across), getattr(rates, up)) | hint)
    if len(classes) == 2:
        here = judged[0].at(np.array([threshold]))
        traces.append(points(getattr(here, across), getattr(here, up), f"threshold {threshold:g}", size=10))
    return traces


def _class_line(judged: OneAgainstRest, classes: Sequence[str], x: Floats, y: Floats) -> Spec:
    number = classes.index(judged.label)
    dash = DASHES[(number - 1) % len(DASHES)]
    return line(x.round(4), y.round(4), shortened(judged.label), colour_of(number), dash, 2)
