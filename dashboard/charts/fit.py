"""The data with its curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.explain import LEVEL, Backdrop, Bands, Dots
from core.support.arrays import Floats
from dashboard.charts.base import (
    BLUE,
    COLOURS,
    DASHES,
    GREY,
    LEGEND,
    ORANGE,
    SYMBOLS,
    Figure,
    Spec,
    axis,
    band,
    data_points,
    figure,
    labels,
    level_axis,
    line,
    log_axis,
    note,
    padded,
    series,
    shortened,
)

_LONGEST_LEVEL = 16  # so that a phone has room for two side by side
CONFIDENCE, PREDICTION = "rgba(232,113,10,0.25)", "rgba(135,145,160,0.16)"


def on_data(backdrop: Backdrop, traces: list[Spec], height: int = 340, **more: Any) -> Figure:
    """Any curves over the points, on axes that the points set. The curves are the first traces."""
    legend = LEGEND | {"itemsizing": "constant"} if backdrop.levels else LEGEND  # a crowd's markers are tiny
    more = {"annotations": sample_note(backdrop), "legend": legend} | more
    return figure([*traces, *dot_traces(backdrop)], feature_axis(backdrop), target_axis(backdrop), height, **more)


def fitted_curve(
    backdrop: Backdrop,
    curves: Mapping[str, Floats],
    bands: Sequence[Bands] = (),
    beside: Mapping[str, Floats] | None = None,
) -> Figure:
    """`curves` are named by their levels, and those `beside` them by what they are."""
    traces = [trace for number, each in enumerate(bands) for trace in _band_traces(backdrop, each, number == 0)]
    traces += curve_traces(backdrop, curves)
    traces += [
        line(labels(backdrop.axis), y, name, GREY, DASHES[1 + number], 1.8)
        for number, (name, y) in enumerate((beside or {}).items())
    ]
    return on_data(backdrop, traces)


def small_chart(backdrop: Backdrop, curves: Mapping[str, Floats]) -> Figure:
    above = [each | {"y": 1, "yanchor": "bottom"} for each in sample_note(backdrop)]  # it has no free corner
    return on_data(backdrop, curve_traces(backdrop, curves), 250, showlegend=False, annotations=above)


def curve_traces(backdrop: Backdrop, curves: Mapping[str, Floats]) -> list[Spec]:
    """A level's curve shares its colour and its entry in the legend with that level's points."""
    x, style = labels(backdrop.axis), {}
    if backdrop.feature.is_category:
        style = {"mode": "markers", "marker": {"symbol": "line-ew-open", "size": 28, "line": {"width": 3}}}
    if "" in curves:
        return [line(x, curves[""], "fitted curve") | _coloured(style, ORANGE)]
    return [
        series(number, x, y, "", width=2, legendgroup=str(number)) | _coloured(style, COLOURS[number % len(COLOURS)])
        for number, y in enumerate(curves.values())
    ]


def _coloured(style: Spec, colour: str) -> Spec:
    return style and style | {"marker": style["marker"] | {"color": colour}}


def dot_traces(backdrop: Backdrop) -> list[Spec]:
    dots = backdrop.training
    traces = [] if backdrop.levels else [_dots(dots, slice(None), "", BLUE, "circle")]
    for number, level in enumerate(backdrop.levels):
        style = COLOURS[number % len(COLOURS)], SYMBOLS[number % len(SYMBOLS)]
        traces.append(
            _dots(dots, dots.levels == level, shortened(level, _LONGEST_LEVEL), *style) | {"legendgroup": str(number)}
        )
    if len(backdrop.test.y):
        traces.append(_dots(backdrop.test, slice(None), "test set", GREY, "diamond-open"))
    return traces


def _dots(dots: Dots, which: Any, name: str, colour: str, symbol: str) -> Spec:
    trace = data_points(dots.x[which], dots.y[which], name, colour, symbol, hoverinfo="x+y", crowd=len(dots.y))
    if dots.sd is not None:
        trace["error_y"] = {"type": "data", "array": dots.sd[which], "color": colour, "thickness": 1, "width": 3}
    return trace


def feature_axis(backdrop: Backdrop) -> Spec:
    feature = backdrop.feature
    if feature.is_category:
        return level_axis(feature.name, feature.levels)
    if not backdrop.log_x:
        return axis(feature.name, type="date" if feature.kind == "date" else "linear")
    scale, zero_at = log_axis(feature.name, backdrop.axis[0], backdrop.axis[-1]), backdrop.zero_at
    if zero_at:
        ticks = [tick for tick in scale["tickvals"] if tick > 4 * zero_at]
        scale |= {"tickvals": [zero_at, *ticks], "ticktext": ["0", *(f"{tick:g}" for tick in ticks)]}
    return scale


def target_axis(backdrop: Backdrop, reaching: Floats | None = None) -> Spec:
    heights = [] if reaching is None else [reaching]
    for dots in (backdrop.training, backdrop.test):
        heights += [dots.y] if dots.sd is None else [dots.y, dots.y - dots.sd, dots.y + dots.sd]
    y = np.concatenate(heights)
    if backdrop.log_y:
        return log_axis(backdrop.target, y[y > 0].min(), y.max())
    return axis(backdrop.target, range=padded(y))


def sample_note(backdrop: Backdrop) -> list[Spec]:
    return rows_note(len(backdrop.training.y), backdrop.total) if backdrop.is_sample else []


def rows_note(shown: int, total: int) -> list[Spec]:
    return note(f"{shown:,} of {total:,} rows drawn, extremes included" if shown < total else "")


def _band_traces(backdrop: Backdrop, bands: Bands, in_legend: bool) -> list[Spec]:
    x, floor = labels(backdrop.axis), backdrop.training.y.min() / 1e3 if backdrop.log_y else -np.inf
    traces = []
    for name, ends, colour in (
        ("prediction", bands.prediction, PREDICTION),
        ("confidence", bands.confidence, CONFIDENCE),
    ):
        if ends is not None:
            low, high = np.maximum(ends, floor)
            traces.append(band(x, low, high, f"{LEVEL:.0%} {name}", colour, showlegend=in_legend, legendgroup=name))
    return traces


def predicted_against_actual(actual: Floats, predicted: Floats, target: str, total: int) -> Figure:
    ends = padded(actual, 0.02)
    traces = [data_points(actual, predicted), line(ends, ends, "a perfect prediction", ORANGE, "dash", 2)]
    return figure(
        traces, axis(f"actual {target}"), axis(f"predicted {target}"), annotations=rows_note(len(actual), total)
    )


def correlation_chart(correlations: pd.DataFrame) -> Figure:
    names, places = [shortened(name, 16) for name in correlations], list(range(len(correlations)))
    cells = {
        "type": "heatmap",
        "z": correlations.to_numpy(),
        "zmin": -1,
        "zmax": 1,
        "texttemplate": "%{z:.2f}",
        "colorscale": [[0, "#e8a15c"], [0.5, "#f3f4f6"], [1, "#6ba8ea"]],
        "textfont": {"color": "#1b2430"},
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    ticks = {"tickvals": places, "ticktext": names, "showgrid": False}
    return figure([cells], axis("", **ticks), axis("", autorange="reversed", **ticks), 140 + 32 * len(names))
