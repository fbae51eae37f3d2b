"""A classifier over its rows: the probability curve, or the boundary over shaded probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.explain import LEVEL, ClassView
from core.support.arrays import Floats
from dashboard.charts.animation import Scene
from dashboard.charts.base import (
    COLOURS,
    DASHES,
    GREY,
    SYMBOLS,
    Figure,
    Spec,
    axis,
    band,
    figure,
    labels,
    level_axis,
    line,
    note,
    points,
    shortened,
)
from dashboard.charts.fit import CONFIDENCE

_SURE = 5.0  # the log-odds from which the shade gets no deeper
_DEEPEST = 0.34
_JITTER, _REACH = 0.035, 0.15


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def class_chart(
    view: ClassView,
    theta: Floats | None,
    threshold: float = 0.5,
    under: Sequence[Spec] = (),
    reach: float = _REACH,
    is_small: bool = False,
) -> Figure:
    """Without θ, only the rows. `reach` is how far a probability axis goes beyond 0 and 1."""
    curves = [] if theta is None else _with_hints(view, theta, threshold)
    traces = [*under, *curves, *class_points(view)]
    if is_small:
        above = [each | {"y": 1, "yanchor": "bottom"} for each in class_note(view)]
        return figure(traces, *class_axes(view, reach), 250, showlegend=False, annotations=above)
    return figure(traces, *class_axes(view, reach), 340 if view.up is None else 380, annotations=class_note(view))


def class_scene(view: ClassView, thetas: Floats) -> Scene:
    moving = [class_curves(view, theta) for theta in thetas]
    return Scene(*class_axes(view, _REACH), class_points(view), moving, class_note(view))


def confidence_band(view: ClassView, ends: tuple[Floats, Floats] | None) -> list[Spec]:
    return [band(view.axes[0], *ends, f"{LEVEL:.0%} confidence", CONFIDENCE)] if ends else []


def _with_hints(view: ClassView, theta: Floats, threshold: float) -> list[Spec]:
    curves = class_curves(view, theta, threshold)
    if view.up is not None and len(view.classes) == 2:
        hint = f"P({_in_template(view.classes[1])}) = %{{customdata:.2f}}<extra></extra>"
        curves[0] |= {"customdata": view.probabilities(theta)[1].round(2), "hovertemplate": hint, "hoverinfo": "all"}
    elif view.up is None and len(view.classes) == 2:
        ends = labels(view.axes[0][[0, -1]])
        curves.append(line(ends, [threshold] * 2, "threshold", GREY, "dot", 1.2, hoverinfo="skip"))
    return curves


def class_note(view: ClassView) -> list[Spec]:
    shown, total = len(view.rows), len(view.problem.dataset.training)
    return note(f"{shown:,} of {total:,} rows drawn" if shown < total and not view.features[0].is_category else "")


def class_axes(view: ClassView, reach: float) -> tuple[Spec, Spec]:
    if view.up is not None:
        across, up = (_feature_axis(view, place) | {"showgrid": False} for place in (0, 1))
        return across, up
    target = view.problem.dataset.settings.target
    title = f"P({target} = {view.classes[1]})" if len(view.classes) == 2 else "probability"
    return _feature_axis(view, 0), axis(title, range=[-reach, 1 + reach], tickvals=[0, 0.25, 0.5, 0.75, 1])


def _feature_axis(view: ClassView, place: int) -> Spec:
    feature, values = view.features[place], view.axes[place]
    if feature.is_category:
        return level_axis(feature.name, feature.levels)
    if feature.log:
        return axis(feature.name, type="log", range=np.log10(values[[0, -1]]))
    ends = {} if view.up is None else {"range": values[[0, -1]].tolist()}
    return axis(feature.name, type="date" if feature.kind == "date" else "linear", **ends)


def class_points(view: ClassView) -> list[Spec]:
    """A trace for each class. Along one feature its rows lie in a strip, so that equal values do not hide."""
    count = len(view.classes)
    if view.features[0].is_category:
        levels, shares = labels(view.axes[0]), view.level_shares()
        return [
            points(levels, shares[number], f"share of {shortened(view.classes[number])}", *_style(number), size=8)
            for number in _with_curves(view)
        ]
    rows = view.rows
    across, *others = view.values_of(rows)
    strips = rows.y if count == 2 else 1.0 - rows.y % 2
    heights = others[0] if others else strips + np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(rows))
    traces = []
    for number, label in enumerate(view.classes):
        own = rows.y == number
        trace = points(across[own], heights[own], shortened(label), *_style(number))
        trace["marker"] |= {"size": 5 if len(rows) > 150 else 7, "opacity": 0.85}
        traces.append(trace | ({"hoverinfo": "x+y+name"} if others else {"hoverinfo": "x+name", "zorder": -1}))
    return traces


def class_curves(view: ClassView, theta: Floats, threshold: float = 0.5) -> list[Spec]:
    """The traces that depend on θ."""
    if view.up is None:
        x, probabilities = labels(view.axes[0]), view.probabilities(theta).round(4)
        return [
            line(x, probabilities[number], "", colour_of(number), DASHES[(number - 1) % len(DASHES)])
            | {"hovertemplate": f"P({_in_template(view.classes[number])}) = %{{y:.3f}}<extra></extra>"}
            for number in _with_curves(view)
        ]
    leads = np.nan_to_num(view.leads(theta)).clip(-1e4, 1e4).round(3)
    if len(view.classes) > 2:
        return [_region(view, lead, 0.0, _shades(None, number)) for number, lead in enumerate(leads)]
    threshold = float(np.clip(threshold, 1e-9, 1 - 1e-9))
    return [_region(view, leads[1], float(np.log(threshold / (1 - threshold))), _shades(0, 1))]


def _region(view: ClassView, lead: Floats, boundary: float, shades: list[list[Any]]) -> Spec:
    """On log-odds, which are smooth where the probability jumps, so that a coarse grid gives a clean line."""
    return {
        "type": "contour",
        "x": view.axes[0],
        "y": view.axes[1],
        "z": lead,
        "zmin": -_SURE,
        "zmax": _SURE,
        "colorscale": shades,
        "showscale": False,
        "autocontour": False,
        "contours": {"coloring": "heatmap", "start": boundary, "end": boundary, "size": 1},
        "line": {"color": GREY, "width": 2.2},
        "hoverinfo": "skip",
    }


def _shades(below: int | None, above: int) -> list[list[Any]]:
    """From log-odds to a class's colour, deepening with its probability."""
    shades = []
    for place in np.linspace(0, 1, 21):
        sureness = np.tanh(_SURE * (place - 0.5))  # 2p − 1
        number = above if sureness >= 0 or below is None else below
        depth = max(sureness, 0.0) if below is None else abs(sureness)
        red, green, blue = bytes.fromhex(colour_of(number)[1:])
        shades.append([round(float(place), 2), f"rgba({red},{green},{blue},{_DEEPEST * depth:.3f})"])
    return shades


def _with_curves(view: ClassView) -> range:
    """Of two classes, the positive one says it all."""
    return range(1 if len(view.classes) == 2 else 0, len(view.classes))


def _style(number: int) -> tuple[str, str]:
    return colour_of(number), SYMBOLS[number % len(SYMBOLS)]


def _in_template(label: str) -> str:
    return shortened(label).replace("%", "&#37;")
