"""A series against time: its history and forecast, its seasons and its residuals."""

import numpy as np

from core.explain import Forecast, Profile, Timeline
from dashboard.charts.base import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    Figure,
    Spec,
    axis,
    band,
    figure,
    line,
    note,
    padded,
    points,
)

_BAND = "rgba(232, 113, 10, 0.25)"
_MOST_MARKERS, _MOST_DOTTED = 300, 70


def history_chart(timeline: Timeline, forecast: Forecast | None) -> Figure:
    traces = _data(timeline, timeline.y, "data")
    if timeline.trend is None or (len(timeline.y) <= _MOST_MARKERS and timeline.is_one_per_moment):
        traces.append(line(timeline.times, timeline.fitted, "model", width=2))
    elif timeline.is_one_per_moment and not timeline.is_thinned:
        # So many swings would hide the data.
        traces.append(line(timeline.times, timeline.fitted, "model", width=0.8, opacity=0.6))
    if timeline.trend is not None:
        traces.append(line(timeline.times, timeline.trend, "trend", GREEN, "dash"))
    return _against_time(traces, timeline.time_name, timeline.target, timeline, forecast)


def forecast_chart(forecast: Forecast, timeline: Timeline | None) -> Figure:
    """A model from a file has no history."""
    traces = _data(timeline, timeline.y, "history", joined=True) if timeline else []
    return _against_time(traces, forecast.time_name, forecast.target, timeline, forecast)


def residuals_chart(timeline: Timeline) -> Figure:
    zero = line(timeline.times[[0, -1]], np.zeros(2), colour=GREY, width=1, hoverinfo="skip")
    traces = [*_data(timeline, timeline.residuals, ""), zero]
    heights = axis("actual − predicted", range=padded(timeline.residuals))
    return figure(traces, axis(timeline.time_name), heights, 280, annotations=_thinning(timeline))


def season_chart(profile: Profile) -> Figure:
    trace = line(
        profile.places, profile.effects, colour=PURPLE, mode="lines+markers" if len(profile.places) <= 31 else "lines"
    )
    zero = line(profile.places[[0, -1]], np.zeros(2), colour=GREY, width=1, hoverinfo="skip")
    ticks = {"tickvals": list(profile.ticks), "ticktext": list(profile.ticks.values())} if profile.ticks else {}
    along = axis(f"{profile.name}: {profile.along}" if profile.along else profile.name, **ticks)
    return figure([zero, trace], along, axis(f"{profile.unit} above the trend", range=padded(profile.effects)), 280)


def _data(timeline: Timeline, values: np.ndarray, name: str, joined: bool = False) -> list[Spec]:
    """Markers are slow to draw, so a long series is a line."""
    is_line = timeline.is_one_per_moment and not timeline.is_thinned and (joined or len(values) > _MOST_MARKERS)
    traces = []
    for rows, label, colour, symbol in (
        (~timeline.is_test, name, BLUE, "circle"),
        (timeline.is_test, "test rows", PURPLE, "diamond"),
    ):
        if rows.any():
            x, y = timeline.times[rows], values[rows]
            traces.append(line(x, y, label, colour, width=1.2) if is_line else points(x, y, label, colour, symbol))
    return traces


def _against_time(
    traces: list[Spec], time_name: str, target: str, timeline: Timeline | None, forecast: Forecast | None
) -> Figure:
    heights = [timeline.y] if timeline else []
    if forecast:
        shown = slice(None, None, -(-len(forecast.times) // 2_000))
        times, predicted = forecast.times[shown], forecast.predicted[shown]
        mode = "lines" if len(times) > 1 else "markers"
        dash, width = ("dot", 2) if len(times) <= _MOST_DOTTED else ("solid", 1.2)
        traces = [*traces, line(times, predicted, "forecast", ORANGE, dash, width, mode=mode)]
        heights.append(predicted)
        if forecast.band:
            low, high = (end[shown] for end in forecast.band)
            traces.append(band(times, low, high, f"{forecast.level:.0%} band", _BAND))
            # A band that is very wide far out must not flatten the history.
            bottom, top = padded(np.concatenate(heights), 1.0)
            heights += [np.clip(low, bottom, top), np.clip(high, bottom, top)]
    y = axis(target, range=padded(np.concatenate(heights), 0.06))
    return figure(traces, axis(time_name), y, annotations=_thinning(timeline))


def _thinning(timeline: Timeline | None) -> list[Spec]:
    return note(f"{len(timeline.y):,} of {timeline.rows:,} rows drawn" if timeline and timeline.is_thinned else "")
