"""Whether to model the target itself, its logarithm, or its expected count."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from core.dataset.rows import Rows
from core.objective.losses.loss import Loss
from core.objective.losses.poisson import Poisson
from core.objective.losses.squared import Squared, SquaredLog
from core.settings import AUTO, Settings
from core.validation.ladder.climb import Climb
from core.validation.ladder.judging import is_clear_gain

_LEAST_RATIO = 2  # of the largest y to the smallest; over less, a logarithm is all but a line
_SMALLEST_COUNT = 5  # counts that stay above this are served as well by their logarithm
_POWER = 1.5  # of the errors that compare scales: with squares, two or three rows of a skewed target would decide
_DOUBT = 1.0  # standard errors by which another scale must beat the target's own


def scales_to_try(rows: Rows, loss: Loss, settings: Settings) -> list[Loss]:
    """The loss that the settings give comes first. Weights say how y itself varies, so they rule other scales out."""
    if type(loss) is not Squared:
        return [loss]
    y, lowest = rows.y, rows.y.min()
    scales: list[Loss] = [replace(loss, never_negative=bool(lowest >= 0))]
    if settings.loss != AUTO or rows.weights is not None or lowest < 0 or y.max() <= _LEAST_RATIO * lowest:
        return scales
    if lowest > 0:
        scales.append(SquaredLog())
    if lowest <= _SMALLEST_COUNT and np.array_equal(y, y.round()) and y.mean() < (lowest + y.max()) / 2:
        scales.append(Poisson())
    return scales


def on_best_scale(climbs: Sequence[Climb]) -> Climb:
    """By the leave-one-out error of their present rungs, in the target's own units."""
    if len(climbs) == 1:
        return climbs[0]
    errors = np.array([climb.left_out_errors() for climb in climbs])
    errors = np.abs(errors / (np.abs(errors[0]).max() or 1.0)) ** _POWER
    better = [place for place, each in enumerate(errors) if is_clear_gain(each, errors[0], _DOUBT)]
    return climbs[min(better, key=lambda place: errors[place].sum(), default=0)]


def changes_for(loss: Loss, settings: Settings) -> dict[str, Any]:
    """The settings that select this scale and no other."""
    if loss.classes:
        return {}
    if isinstance(loss, SquaredLog):
        return {"loss": loss.name, "log": tuple(dict.fromkeys([*settings.log, settings.target]))}
    return {"loss": loss.name}


def scale_words(loss: Loss) -> str:
    """To follow a candidate's label."""
    if isinstance(loss, SquaredLog):
        return " on a log scale"
    return " on a count scale" if isinstance(loss, Poisson) else ""
