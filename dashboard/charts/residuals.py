"""What the curve leaves unexplained."""

import numpy as np

from core.explain import Diagnostics
from dashboard.charts.base import GREY, ORANGE, RED, Figure, axis, data_points, figure, line, padded
from dashboard.charts.fit import rows_note


def residual_chart(diagnostics: Diagnostics, lines: np.ndarray, total: int) -> Figure:
    swaying, traces = diagnostics.influential & ~diagnostics.outlying, []
    marked = swaying | diagnostics.outlying
    for which, name, style in (
        (~marked, "", ()),
        (swaying, "influential", (ORANGE, "diamond")),
        (diagnostics.outlying, "outlier", (RED, "x")),
    ):
        where = {"customdata": lines[which], "hovertemplate": "line %{customdata}: %{y:.4g}<extra></extra>"}
        traces.append(data_points(diagnostics.fitted[which], diagnostics.residuals[which], name, *style, **where))
    traces.append(line(padded(diagnostics.fitted, 0.02), [0, 0], "", GREY, "dash", 1.5))
    remark = rows_note(len(marked), total)
    return figure(traces, axis("fitted value"), axis("residual"), 300, annotations=remark)


def quantile_chart(diagnostics: Diagnostics) -> Figure:
    ends = padded(diagnostics.normal_quantiles, 0.02)
    traces = [
        data_points(diagnostics.normal_quantiles, diagnostics.residual_quantiles),
        line(ends, ends, "normal errors", GREY, "dash", 1.5),
    ]
    return figure(traces, axis("normal quantile"), axis("residual, in standard deviations"), 300)
