"""Results as text and JSON."""

import math
from typing import Any

from core import Fit, Model, Settings
from core.dataset.overview import left_out_rows
from core.explain.verdict import Verdict
from core.export import equation
from core.settings import DEFAULTS, public_name
from core.storage.model_file import finite_list
from core.support.wording import counted, figure
from core.tables import Table
from core.validation.search import Candidate, Search

_LINES_NAMED = 5
_NO_SCORES = dict.fromkeys(("mse", "rmse", "mae", "r2"))


def fit_json(result: Fit, verdict: Verdict, table: Table) -> dict[str, Any]:
    model, run = result.model, result.run
    errors = model.std_errors if model else None
    written = equation(model) if model else None
    return {
        "target": result.settings.target,
        "features": result.settings.features,
        "rows_used": result.rows_used,
        "rows_left_out": len(table.frame) - result.rows_used,
        "degree": result.problem.degree,
        "penalty": result.settings.penalty,
        "lambda": result.problem.lambda_,
        "optimizer": run.method,
        "learning_rate": run.rate.initial,
        "stable_rate": run.stable_rate,
        "status": result.status,
        "stop_reason": run.reason,
        "iterations": result.iterations,
        "cost": model and model.cost,
        "optimum_cost": result.problem.optimum_cost,
        "terms": result.problem.term_names,
        "coefficients": model and finite_list(model.coefficients),
        "std_errors": None if errors is None else finite_list(errors),
        "equation": written and "\n".join([written.text, *written.where]),
        "cv": result.search.scheme,
        "train": result.train.as_json() if result.train else _NO_SCORES,
        "validation": result.validation.as_json() if result.validation else _NO_SCORES,
        "test": result.test and result.test.as_json(),
        "verdict": verdict.kind,
        "explanation": verdict.sentence,
        "notes": result.notes,
    }


def fit_text(result: Fit, model: Model, verdict: Verdict, table: Table) -> str:
    written, run = equation(model), result.run
    penalty = "" if model.settings.penalty == "none" else f", {model.settings.penalty} with λ = {model.lambda_:g}"
    scores = [["", "RMSE", "MAE", "R²" if model.settings.intercept else "R² about 0"]] + [
        [name, figure(each.rmse), figure(each.mae), figure(each.r2)]
        for name, each in (("training", result.train), ("validation", result.validation), ("test", result.test))
        if each
    ]
    lines = [
        written.text,
        *(f"  {line}" for line in written.where),
        "",
        f"Features: {', '.join(result.settings.features)}.",
        f"Degree {model.degree}{penalty}, on {counted(result.rows_used, 'row')}{_left_out(result, table)}",
        f"Descent ({run.method}, α = {run.rate.initial:g}): {counted(result.iterations, 'step')}; {run.reason}.",
        *filter(None, [model.shortfall, *result.notes]),
        f"Validation: {result.search.description}{', at the optimum' if model.shortfall else ''}.",
        "",
        _aligned(scores),
        "",
        verdict_text(verdict, result.settings),
    ]
    return "\n".join(lines)


def verdict_text(verdict: Verdict, settings: Settings) -> str:
    if not verdict.remedy:
        return str(verdict)
    changes = {name: value for name, value in verdict.remedy.changes.items() if value != getattr(settings, name)}
    add, drop = [], []
    for name, value in changes.items():
        flag = "--" + ("no-" if getattr(DEFAULTS, name) is True else "") + public_name(name).replace("_", "-")
        if value == getattr(DEFAULTS, name):
            drop.append(flag)
        elif (name, value) != ("optimizer", settings.method):
            add.append(f"{flag} {value}")
    steps = [f"{verb} {' '.join(flags)}" for verb, flags in (("run with", add), ("leave out", drop)) if flags]
    return f"{verdict}\n{verdict.remedy.label}: {', and '.join(steps)}."


def sweep_json(search: Search) -> dict[str, Any]:
    def named(candidate: Candidate) -> dict[str, float]:
        return {"degree": candidate.degree, "lambda": candidate.lambda_}

    scores = [
        {name: None if isinstance(value, float) and not math.isfinite(value) else value for name, value in row.items()}
        for row in search.scores.to_dict("records")
    ]
    return {
        "cv": search.scheme,
        "baseline_mse": search.baseline_mse,
        "best": named(search.best),
        "chosen": named(search.chosen),
        "scores": scores,
    }


def sweep_text(search: Search) -> str:
    lines = [["degree", "lambda", "train MSE", "validation MSE", "± SE", "RMSE", "R²", ""]]
    for row in search.scores.to_dict("records"):
        candidate = search.candidate(row["degree"], row["lambda"])
        marks = [name for name in ("best", "chosen") if getattr(search, name).key == candidate.key]
        scores = (
            row[name] for name in ("train_mse", "validation_mse", "validation_se", "validation_rmse", "validation_r2")
        )
        lines.append([str(row["degree"]), f"{row['lambda']:g}", *map(figure, scores), row["note"] or ", ".join(marks)])
    rule = "the best" if search.scheme == "forward" else "the simplest candidate within a margin of the best"
    return (
        f"{_aligned(lines, last_is_text=True)}\n\nBy {search.description}. Predicting the mean has a validation MSE of "
        f"{figure(search.baseline_mse)}. The chosen one is {rule}."
    )


def _left_out(result: Fit, table: Table) -> str:
    count = len(table.frame) - result.rows_used
    if not count:
        return "."
    listed = left_out_rows(table, result.dataset.columns, ()).head(_LINES_NAMED)
    reasons = "".join(f"\n  line {line}: {reason}" for line, reason in listed.itertuples(index=False))
    return f"; {count:,} left out:{reasons}" + (
        f"\n  and {count - _LINES_NAMED:,} more" if count > _LINES_NAMED else ""
    )


def _aligned(lines: list[list[str]], last_is_text: bool = False) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if last_is_text:
        widths[-1] = 0
    return "\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in lines)
