"""The choice among rungs, and a score for that choice that it did not see."""

import numpy as np

from core.dataset.dataset import Dataset
from core.objective.losses.loss import Loss
from core.support.arrays import EPSILON, Floats, Indices

_MARGIN = (0.01, 0.02)  # the paired standard error is kept within these shares of the best error
_CLEARLY = 1.7  # standard errors by which one candidate clearly beats another
_TRIFLING, _OVERWHELMING = 1e-4, 0.7  # shares of the error; a gain between them needs a test
_STEADILY = 3.0  # the same for the gains' roots, which a few wild rows cannot drown


class Judge:
    """Held-out predictions of candidates in order of preference. The constant comes first.

    Where the training rows show that there `is_effect`, a model need only do better than the constant, not clearly so.
    """

    def __init__(self, dataset: Dataset, loss: Loss, predictions: Floats, *, is_effect: bool = False) -> None:
        rows, plan = dataset.held_out, dataset.plan
        self._predictions, self._is_effect = predictions, is_effect
        sizes = [len(plan.indices((part,))) for part in plan.held_out_parts]
        self._parts = np.repeat(np.arange(len(sizes)), sizes)
        # Errors are taken to be independent between units: groups, stretches of time, or else rows.
        units = plan.indices(plan.held_out_parts)
        if dataset.groups is not None:
            units = dataset.groups[units]
        self._units = self._parts if plan.scheme == "forward" else np.unique(units, return_inverse=True)[1]
        with np.errstate(all="ignore"):
            errors = rows.weighted(loss.error(predictions, rows.y))
            scale = errors[0].mean() or 1.0
            errors = errors / scale
            dust = 1e-18 + (0 if loss.classes else (16 * EPSILON * np.abs(rows.y).max()) ** 2 / scale)
        self._is_scored = np.abs(errors).sum(axis=1) < 1e100
        self._errors = np.where(self._is_scored[:, None], np.maximum(errors, dust), 1e100)

    def choose(self, allowed: Indices) -> int:
        """The first that is as good as the best, or the constant unless some model is clearly better."""
        sums, models = self._by_unit(self._errors, self._units), allowed[allowed > 0]
        doubt = 0.0 if self._is_effect else _CLEARLY
        if allowed[0] == 0 and not any(is_clear_gain(sums[place], sums[0], doubt) for place in models):
            return 0
        return self._first_close(sums, models)

    def is_close_to_best(self, place: int) -> bool:
        sums = self._by_unit(self._errors, self._units)
        return bool(self._are_close(sums, int(sums.sum(axis=1).argmin()))[place])

    def beats_constant(self) -> bool:
        return self.choose(np.arange(len(self._errors))) > 0

    def clearly_beats(self, place: int, other: int) -> bool:
        return is_clear_gain(*self._by_unit(self._errors, self._units)[[place, other]])

    def unseen_predictions(self, allowed: Indices) -> Floats:
        """For each part, those of the model that the other parts choose.

        Whether to have a model at all is asked once. Where that is a near thing, the other parts would say no
        just when this part speaks for it, and the score would be worse than either answer's.
        """
        chosen, models = self.choose(allowed), allowed[allowed > 0]
        predictions = self._predictions[chosen].copy()
        for part in range(self._parts[-1] + 1) if chosen and len(models) > 1 and self._parts[-1] else ():
            own = self._parts == part
            theirs = self._first_close(self._by_unit(self._errors[:, ~own], self._units[~own]), models)
            predictions[..., own] = self._predictions[theirs][..., own]
        return predictions

    def _first_close(self, sums: Floats, models: Indices) -> int:
        best = int(models[sums[models].sum(axis=1).argmin()])
        return int(models[self._are_close(sums, best)[models]][0])

    @staticmethod
    def _by_unit(errors: Floats, units: Indices) -> Floats:
        return np.array([np.bincount(units, each) for each in errors], dtype=float)[:, np.bincount(units) > 0]

    @staticmethod
    def _are_close(sums: Floats, best: int) -> np.ndarray:
        excess = sums - sums[best]
        return excess.sum(axis=1) <= np.clip(_error_of_sum(excess), *(np.array(_MARGIN) * sums[best].sum()))


def is_clear_gain(errors: Floats, others: Floats, standard_errors: float = _CLEARLY) -> bool:
    """Whether the first errors are clearly the lower. Each pair must be independent of the rest."""
    gains = others - errors
    roots = np.sign(gains) * np.sqrt(np.abs(gains))
    is_sure = gains.sum() > standard_errors * _error_of_sum(gains) or roots.sum() > _STEADILY * _error_of_sum(roots)
    share = gains.sum() / (others.sum() or 1.0)
    return bool(share > _OVERWHELMING or (is_sure and share > _TRIFLING))


def _error_of_sum(values: Floats) -> Floats:
    count = values.shape[-1]
    return np.sqrt(count * values.var(axis=-1, ddof=min(count - 1, 1)))
