"""Results as text and JSON."""

import math
import shlex
from typing import Any

from core import Fit, Model, Settings
from core.explain.ratios import ratio_words
from core.explain.verdict import Verdict
from core.export import equation
from core.model.intervals import coefficient_table
from core.settings import DEFAULTS, public_name
from core.support.arrays import finite_list
from core.support.wording import counted, figure
from core.validation.search import Scored
from core.validation.sweep import Sweep

_MOST_COEFFICIENTS_SHOWN = 30
_NO_SCORES = dict.fromkeys(("mse", "rmse", "mae", "r2"))
_NO_CLASS_SCORES = dict.fromkeys(("log_loss", "accuracy", "precision", "recall", "f1", "auc"))


def fit_json(result: Fit, verdict: Verdict) -> dict[str, Any]:
    model, run, problem, labels = result.model, result.run, result.problem, result.dataset.labels
    errors = model.std_errors if model else None
    written = equation(model) if model else None
    has_derived = bool(getattr(problem.curve, "derived", ()))
    no_scores = _NO_CLASS_SCORES if labels else _NO_SCORES
    return {
        "target": result.settings.target,
        "features": result.settings.features,
        "rows_used": result.rows_used,
        "rows_left_out": len(result.dataset.table.frame) - result.rows_used,
        "curve": problem.curve.name,
        "loss": problem.loss.name,
        **({"classes": sorted(labels)} if labels else {}),
        **({"positive": labels[1]} if len(labels) == 2 else {}),
        "degree": problem.degree,
        "penalty": _penalty(result),
        "lambda": problem.lambda_,
        "optimizer": run.method,
        "learning_rate": run.rate.initial,
        "stable_rate": run.stable_rate,
        "status": result.status,
        "stop_reason": run.reason,
        "iterations": result.iterations,
        "cost": model and model.cost,
        "optimum_cost": problem.optimum_cost,
        "terms": model.term_names if model else problem.term_names,
        "coefficients": model and finite_list(model.coefficients),
        "std_errors": None if errors is None else finite_list(errors),
        "derived": _records(coefficient_table(model).iloc[len(model.term_names) :]) if has_derived and model else [],
        "ratios": None if result.ratios is None else _records(result.ratios),
        "intervals": model and model.uncertainty and model.uncertainty.method,
        "equation": written and "\n".join([written.text, *written.where]),
        "cv": result.search.scheme,
        "train": result.train.as_json() if result.train else no_scores,
        "validation": result.validation.as_json() if result.validation else no_scores,
        "test": result.test and result.test.as_json(),
        "choice": result.search.story or problem.candidate.label,
        "verdict": verdict.kind,
        "explanation": verdict.sentence,
        "notes": result.notes,
    }


def fit_text(result: Fit, model: Model, verdict: Verdict) -> str:
    written, run = equation(model), result.run
    penalty = "" if model.settings.penalty == "none" else f" ({model.settings.penalty})"
    named = {"training": result.train, "validation": result.validation, "test": result.test}
    shown = {name: scores.as_shown() for name, scores in named.items() if scores}
    headings = [heading for heading in next(iter(shown.values()), ()) if heading != "MSE"]
    scores = [
        ["", *(heading + " about 0" * (heading == "R²" and not model.settings.intercept) for heading in headings)]
    ]
    scores += [[name, *(figure(values.get(heading)) for heading in headings)] for name, values in shown.items()]
    lines = [
        *written.lines,
        "",
        *_coefficients(model),
        *_ratios(result),
        f"Features: {', '.join(result.settings.features)}.",
        f"{model.label[0].upper()}{model.label[1:]}{penalty}, on {counted(result.rows_used, 'row')}.",
        *filter(None, [result.search.story]),
        f"Descent ({run.method}, α = {run.rate.initial:g}): {counted(result.iterations, 'step')}; {run.reason}.",
        *filter(None, [model.shortfall, *result.notes]),
        f"Validation: {result.search.description}{', at the optimum' if model.shortfall else ''}.",
        "",
        _aligned(scores),
        "",
        verdict_text(verdict, result.settings),
    ]
    return "\n".join(lines)


def _penalty(result: Fit) -> str:
    """A spline and an additive model bring a ridge of their own."""
    return "ridge" if result.settings.penalty == "none" and result.problem.lambda_ else result.settings.penalty


def _coefficients(model: Model) -> list[str]:
    if model.std_errors is None or not model.uncertainty:
        return []
    table = coefficient_table(model)
    lines = [["", "coefficient", "standard error", "95% low", "95% high"]]
    for row in table.head(_MOST_COEFFICIENTS_SHOWN).itertuples():
        lines.append(
            [row.term, figure(row.coefficient, 7), *(figure(each) for each in (row.std_error, row.low, row.high))]
        )
    more = [f"and {len(table) - _MOST_COEFFICIENTS_SHOWN:,} more, which --json gives."]
    return [
        _aligned(lines),
        *more[: len(table) > _MOST_COEFFICIENTS_SHOWN],
        f"Intervals: {model.uncertainty.method}.",
        "",
    ]


def _ratios(result: Fit) -> list[str]:
    if (table := result.ratios) is None:
        return []
    rows = table.head(_MOST_COEFFICIENTS_SHOWN).itertuples(index=False)
    lines = [[cell if isinstance(cell, str) else figure(cell) for cell in row] for row in rows]
    return [_aligned([list(table.columns), *lines]), ratio_words(result), ""]


def _records(table: Any) -> list[dict[str, Any]]:
    return [
        {name: None if isinstance(value, float) and not math.isfinite(value) else value for name, value in row.items()}
        for row in table.to_dict("records")
    ]


def verdict_text(verdict: Verdict, settings: Settings) -> str:
    if not verdict.remedy:
        return str(verdict)
    wanted = settings.changed(**verdict.remedy.changes)
    changes = {name: value for name, value in vars(wanted).items() if value != getattr(settings, name)}
    if "degree" in changes and settings.shape == "auto":
        changes.pop("curve", None)  # a degree selects the polynomial
    add, drop = [], []
    for name, value in changes.items():
        flag = "--" + ("no-" if getattr(DEFAULTS, name) is True else "") + public_name(name).replace("_", "-")
        if value == getattr(DEFAULTS, name):
            drop.append(flag)
        elif (name, value) != ("optimizer", settings.method):
            words = () if isinstance(value, bool) else value if isinstance(value, tuple) else (value,)
            add.append(shlex.join([flag, *map(str, words)]))
    steps = [f"{verb} {' '.join(flags)}" for verb, flags in (("run with", add), ("leave out", drop)) if flags]
    return f"{verdict}\n{verdict.remedy.label}: {', and '.join(steps)}."


def sweep_json(search: Sweep) -> dict[str, Any]:
    def named(scored: Scored) -> dict[str, float | None]:
        return {"degree": scored.degree, "lambda": scored.lambda_}

    return {
        "cv": search.scheme,
        f"baseline_{search.loss.error_key}": search.baseline_error,
        "best": named(search.best),
        "chosen": named(search.chosen),
        "scores": _records(search.scores),
    }


def sweep_text(search: Sweep) -> str:
    is_squared = search.loss.error_key == "mse"
    error = "MSE" if is_squared else search.loss.error_name
    lines = [["degree", "lambda", f"train {error}", f"validation {error}", "± SE", *["RMSE", "R²"] * is_squared, ""]]
    for scored, standard_error, note in zip(search.scored, search.validation_se, search.scores.note, strict=True):
        marks = [name for name in ("best", "chosen") if getattr(search, name) is scored]
        scores = [scored.train_error, scored.validation_error, standard_error]
        scores += [scored.validation_error**0.5, search.skill(scored)] if is_squared else []
        lines.append([str(scored.degree), f"{scored.lambda_:g}", *map(figure, scores), note or ", ".join(marks)])
    rule = "the best" if search.scheme == "forward" else "the simplest candidate within a margin of the best"
    return (
        f"{_aligned(lines, last_is_text=True)}\n\nBy {search.description}. Predicting {search.baseline_name} has a "
        f"validation {error} of {figure(search.baseline_error)}. The chosen one is {rule}."
    )


def _aligned(lines: list[list[str]], last_is_text: bool = False) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if last_is_text:
        widths[-1] = 0
    return "\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in lines)
