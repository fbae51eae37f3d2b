"""What to say of a classifier. Where one class is rare, accuracy is high for a model that never finds it."""

from typing import NamedTuple

import numpy as np

from core.explain.repair import Remedy
from core.model.fitted import Fitted
from core.objective.metrics import ClassScores
from core.support.arrays import rounded
from core.validation.separation import RIDGE

_LEAST_SKILL = 0.1  # the share of the log loss that a model removes
_LEAST_GAIN = 0.25  # the share of the mistakes of always guessing the commonest class that it avoids
_LOPSIDED = 0.8
_ALL_BUT_PERFECT = 0.95


class ClassWords(NamedTuple):
    sentence: str  # with no full stop
    is_weak: bool
    remedy: Remedy | None = None


def class_words(fit: Fitted, scores: ClassScores, skill: float) -> ClassWords:
    classes, rows = fit.dataset.classes, fit.dataset.training
    shares = np.bincount(rows.y.astype(np.intp), rows.weights, len(classes)) / rows.total_weight
    rival = f"always guessing {classes[int(shares.argmax())]!r}"
    sentence = f"It is right on {scores.accuracy:.1%} of them, and {rival} on {scores.baseline_accuracy:.1%}"
    gains_little = scores.accuracy - scores.baseline_accuracy < _LEAST_GAIN * (1 - scores.baseline_accuracy)
    if shares.max() < _LOPSIDED:
        is_weak = skill < _LEAST_SKILL or gains_little
        return ClassWords(sentence + (", so it tells the classes apart only a little" if is_weak else ""), is_weak)

    # The rare class is the one that matters, whichever of the two is called positive.
    held_out, predicted = fit.held_out
    rare = int(shares.argmin())
    is_rare = held_out.y == rare
    found = held_out.weighted(is_rare & (fit.yardstick.decide(predicted) == rare)).sum()
    recall = found / max(held_out.weighted(is_rare).sum(), 1e-300)
    sentence += f", so accuracy says little. It finds {recall:.0%} of the {classes[rare]!r} rows"
    if skill < _LEAST_SKILL or recall >= 0.5:
        return ClassWords(sentence, skill < _LEAST_SKILL)
    threshold = rounded(shares[1], 2)
    if len(classes) > 2 or threshold in (fit.settings.threshold, 1.0):
        return ClassWords(sentence, True)
    sentence += ". Another threshold would find more, with more false alarms"
    return ClassWords(sentence, True, Remedy(f"Use threshold {threshold:g}", {"threshold": threshold}))


def parts_the_classes(fit: Fitted) -> bool:
    """Then a rival's lower log loss is only more confidence, and the curve is not too stiff."""
    scores = fit.model and fit.model.scores["train"]
    is_rescued = fit.problem.candidate.lacks_optimum and fit.problem.lambda_ == RIDGE
    return is_rescued and isinstance(scores, ClassScores) and scores.f1 >= _ALL_BUT_PERFECT
