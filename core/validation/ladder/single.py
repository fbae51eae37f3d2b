"""Whether all the features together do clearly better than the best of them alone."""

from dataclasses import dataclass

import numpy as np

from core.support.watch import Watch
from core.validation.ladder.climb import Climb
from core.validation.ladder.judging import Judge
from core.validation.ladder.pieces import shapes_of
from core.validation.ladder.ridge import Ridge
from core.validation.ladder.screening import single_gains
from core.validation.search import Search

_CONTENDERS = 3
_LEAST_GAIN = 0.02  # of the single feature's error


@dataclass(frozen=True)
class BestSingle:
    name: str
    skill: float  # the share of a constant's held-out error that it removes: under least squares, R²
    skill_of_all: float
    all_do_better: bool


def best_single(search: Search, watch: Watch) -> BestSingle:
    """`search` is the ladder's, on all features. The few that promise most alone get a curve each, on its folds."""
    assert search.held_out
    dataset, loss, (held_out, together) = search.dataset, search.loss, search.held_out
    rows, plan = dataset.training, dataset.plan
    shapes = [each for each in shapes_of(dataset.features, rows.x) if not each.variable.is_calendar]
    gains = single_gains(Ridge(rows, np.arange(len(rows)), loss, watch), [each.sketch for each in shapes])
    contenders = [shapes[place].variable.place for place in np.argsort(-gains, kind="stable")[:_CONTENDERS]]
    splits = [(plan.indices(split.training), plan.indices(split.held_out)) for split in plan.splits]

    def alone(place: int) -> np.ndarray:
        own = shapes_of([dataset.features[place]], rows.x[[place]])
        climbs = (Climb(own, dataset, *split, loss, watch).up_to("curves") for split in splits)
        return np.concatenate([climb.rungs[-1].predicted for climb in climbs], axis=-1)

    predictions = np.array([*map(alone, contenders), together])
    errors = np.average(loss.error(predictions, held_out.y), axis=-1, weights=held_out.weights)
    best = int(np.argmin(errors[:-1]))
    is_clear = Judge(dataset, loss, predictions).clearly_beats(len(contenders), best)
    skills = (1 - errors / (search.constant.held_out_error or 1.0)).tolist()
    all_do_better = is_clear and bool(errors[-1] < (1 - _LEAST_GAIN) * errors[best])
    return BestSingle(dataset.features[contenders[best]].name, skills[best], skills[-1], all_do_better)
