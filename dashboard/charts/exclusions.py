"""Points as they stand in the table, to select from."""

import numpy as np

from core.explain.scatter import Scatter
from core.support.arrays import Indices
from dashboard.charts.base import RED, Figure, Spec, axis, figure, line, note, padded, points, shortened


def exclusion_chart(scatter: Scatter, excluded: Indices, by_box: bool) -> Figure:
    dots, crosses = scatter.included(excluded), scatter.excluded(excluded)
    traces = [
        points(dots.x, dots.y, "in the fit", customdata=dots.rows),
        points(crosses.x, crosses.y, "excluded", RED, "x", customdata=crosses.rows),
    ]
    if curve := scatter.curve(dots):
        traces.append(line(*curve, "fitted curve" if scatter.along else "as predicted", hoverinfo="skip"))
    heights = np.concatenate([dots.y, crosses.y])
    across = _axis(scatter.along or f"predicted {scatter.target}", scatter.levels(scatter.along))
    up = _axis(scatter.target, scatter.levels(scatter.target)) | ({"range": padded(heights)} if len(heights) else {})
    remark = f"{len(heights):,} of {len(scatter.frame):,} rows drawn" if len(heights) < len(scatter.frame) else ""
    return figure(traces, across, up, 400, annotations=note(remark), dragmode="select" if by_box else "pan")


def _axis(title: str, levels: list[str]) -> Spec:
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [shortened(level) for level in levels]}
    return axis(title, **ticks) if levels else axis(title)
