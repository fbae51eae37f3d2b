"""A named curve or a formula, fitted and scored on a bench's folds. Beside a category, each level is fitted alone."""

import dataclasses
from typing import Any

import numpy as np
from msgspec.structs import replace

from core.curves.expression import evaluate
from core.curves.formula import Formula
from core.curves.named import ONLY_IF_POSITIVE
from core.curves.per_level import per_level
from core.dataset.rows import Rows
from core.errors import InputError
from core.limits import MAX_TERMS
from core.objective.candidate import Candidate
from core.objective.on_formula import FormulaObjective
from core.optimizers.determination import Determination
from core.optimizers.many_starts import lowest_minimum, no_fit
from core.optimizers.polish import polish, with_own_scale
from core.support.arrays import Floats
from core.support.wording import counted
from core.validation.refits import setting_numbers
from core.validation.trials import SAMPLE_ROWS, Bench, Trial

_HOPELESS = 3.0  # a training error, as a multiple of the best polynomial's held-out error


def asked_trial(bench: Bench, curve: Formula, label: str, changes: dict[str, Any]) -> Trial:
    """With a thorough search for its minimum. Raises `InputError` where the rows cannot give a fit."""
    optima = []
    for level, rows in _by_level(bench, curve, bench.whole.training).items():
        some = rows.sample(SAMPLE_ROWS)
        if (settings := _count_settings(some)) < curve.size:
            raise InputError(
                f"This curve has {curve.size} parameters, and {f'level {level!r} has' if level else 'the rows have'} "
                f"only {counted(settings, 'different value')} of x. Add rows, fix a parameter, or use a simpler curve."
            )
        theta = lowest_minimum(curve, bench.loss, rows, bench.watch)
        if theta is None:
            raise no_fit(curve)
        objective, theta = with_own_scale(FormulaObjective.for_rows(curve, bench.loss, some), theta, bench.watch, 8)
        optima.append(theta if len(some) < len(rows) else polish(objective, theta, bench.watch))
    return _trial(bench, curve, optima, label, changes, steps=30)


def unasked_trial(bench: Bench, curve: Formula, label: str, changes: dict[str, Any]) -> Trial | None:
    """With a quick search. None unless there are rows to spare, they fix every parameter, and it has a chance."""
    optima: list[Floats] = []
    total_loss = 0.0
    for rows in _by_level(bench, curve, bench.dataset.training).values():
        if _count_settings(rows) < curve.size + 1 or len(rows) < curve.size + 2:
            return None
        theta = lowest_minimum(curve, bench.loss, rows, bench.watch, thorough=False)
        if theta is None:
            return None
        objective, theta = with_own_scale(FormulaObjective.for_rows(curve, bench.loss, rows), theta, bench.watch, 8)
        theta = polish(objective, theta, bench.watch, tolerance=1e-3, steps=5)
        cost = objective.tangent(theta)[0]
        total_loss += cost
        bar = _HOPELESS * bench.sweep.best.validation_error if bench.loss.is_least_squares else np.inf
        if not np.isfinite(cost) or 2 * total_loss / len(bench.dataset.training) > bar:
            return None
        if Determination.at(objective, theta).has_no_error.any():
            return None
        optima.append(theta)
    trial = _trial(bench, curve, optima, label, changes, steps=30 if bench.dataset.plan.scheme == "forward" else 8)
    return dataclasses.replace(trial, whole_power=_whole_power(bench, curve, optima[0]))


def _trial(
    bench: Bench, curve: Formula, optima: list[Floats], label: str, changes: dict[str, Any], steps: int
) -> Trial:
    rows, theta, joint = bench.dataset.training, np.concatenate(optima), curve
    if bench.categories:
        joint, label = per_level(curve, bench.categories[0], _levels(bench)), f"{label} for each level"
    held_out = np.empty(len(bench.folds.held_out))
    for number, optimum in enumerate(optima):
        is_in = _is_in(bench, rows, number)
        folds = bench.folds.of_rows(is_in) if bench.categories else bench.folds
        if len(folds.held_out):
            loss = bench.loss.rescaled(curve.raw(optimum, folds.rows.x), folds.rows.y, folds.rows.weights)
            held_out[is_in[bench.folds.held_out]] = folds.formula(curve, loss, optimum, steps)
    (errors,), (train_error,) = bench.scores(joint.raw(theta, rows.x)[None], held_out[None])
    candidate = Candidate(_without_idle_figures(joint, theta), bench.loss, label, joint.size, changes, near=theta)
    looseness = bench.gaps.leverages(joint.jacobian(theta, bench.gaps.x))[-1]
    return Trial(candidate, errors, float(train_error), looseness)


def _levels(bench: Bench) -> tuple[str, ...]:
    return bench.whole.features[bench.categories[0]].levels if bench.categories else ("",)


def _by_level(bench: Bench, curve: Formula, rows: Rows) -> dict[str, Rows]:
    names = [bench.whole.features[place].name for place in bench.categories]
    if not names:
        return {"": rows}
    if len(names) > 1:
        raise InputError(f"A curve is fitted for each level of one category. Leave out {names[0]!r} or {names[1]!r}.")
    if len(_levels(bench)) * curve.size > MAX_TERMS:
        raise InputError(f"A curve for each level of {names[0]!r} has over {MAX_TERMS} parameters. Leave it out.")
    return {level: rows[np.flatnonzero(_is_in(bench, rows, number))] for number, level in enumerate(_levels(bench))}


def _is_in(bench: Bench, rows: Rows, level: int) -> np.ndarray:
    return rows.x[bench.categories[0]] == level if bench.categories else np.ones(len(rows), dtype=bool)


def _count_settings(rows: Rows) -> int:
    return int(setting_numbers(rows.x).max(initial=-1)) + 1


def _whole_power(bench: Bench, curve: Formula, theta: Floats) -> int | None:
    rows = bench.dataset.training
    if not curve.name.startswith("power") or bench.categories or not bench.loss.is_least_squares:
        return None
    objective = FormulaObjective.for_rows(curve, bench.loss, rows)
    sd = np.sqrt(2 * objective.tangent(theta)[0] / (len(rows) - curve.size))
    error = sd * np.linalg.norm(Determination.at(objective, theta).root[1])
    return round(theta[1]) if theta[1] > 0.5 and abs(theta[1] - round(theta[1])) <= 2.5 * error else None


def _without_idle_figures(curve: Formula, theta: Floats) -> Formula:
    values = evaluate([figure.expression for figure in curve.derived], (), theta)
    kept = [
        each
        for each, value in zip(curve.derived, values, strict=True)
        if value > 0 or each.name not in ONLY_IF_POSITIVE
    ]
    return replace(curve, derived=tuple(kept))
