"""The search on one feature: polynomials against the everyday named curves and a spline. Or one curve, as asked for."""

from dataclasses import replace

import numpy as np

from core.curves.constraints import constrained
from core.curves.named import forms_of, is_far_from_zero, why_unsuited
from core.curves.parser import typed_curve
from core.dataset.columns import find_gaps
from core.dataset.dataset import Dataset
from core.errors import InputError
from core.objective.losses.squared import Squared
from core.optimizers.many_starts import has_log_link
from core.settings import AUTO, NAMED_CURVES, Settings
from core.support.watch import Watch
from core.validation.cross_validation import try_to_solve
from core.validation.formula_trials import asked_trial, unasked_trial
from core.validation.search import Scored, Search
from core.validation.simplest import simplest
from core.validation.sweep import choose_polynomial
from core.validation.trials import SAMPLE_ROWS, Bench, Trial

# A tie goes to the earlier, which stays sensible beyond the data.
_EVERYDAY = (
    "saturation", "exponential-to-zero", "power", "logarithmic", "exponential-plateau", "logistic-growth",
    "power-baseline", "sigmoid", "logistic-baseline", "two-phase-decay", "peak",
)  # fmt: skip
_FROM_ZERO = {"logarithmic", "power", "power-baseline", "saturation", "two-phase-decay"}  # no use on years or dates
_MOST_LEVELS = 20  # more need the ridge of an additive model
_SEVERAL_DECADES = 25  # y's ninth decile over its first, so that a few values near zero do not count
_ROWS_TO_SHOW_A_FLOOR = 30
_CLEAR_LEAD = 5.0  # in the log-likelihood


def applies(dataset: Dataset, settings: Settings) -> bool:
    if settings.shape in ("formula", *NAMED_CURVES):
        return True
    categories = [feature for feature in dataset.features if feature.is_category]
    if settings.shape != AUTO or dataset.classes or len(dataset.features) - len(categories) != 1 or len(categories) > 1:
        return False
    has_gaps = any(find_gaps(dataset.table, name).any() for name in dataset.columns.filled)
    return not has_gaps and all(len(each.levels) <= _MOST_LEVELS and not each.pooled for each in categories)


def search(dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    if settings.shape != AUTO:
        return _as_asked(Bench(dataset, settings, watch))
    found = _among_all(Bench(dataset, settings, watch))
    if _may_want_logs(dataset, settings) and found.chosen.train_error > 0:
        logs = (*settings.log, settings.target)
        on_logs = _among_all(Bench(dataset, settings.but(log=logs), watch))
        if _errors_are_shares(found, on_logs):
            return _selecting_logs(_on_all_rows(on_logs, dataset, settings.but(log=logs), watch), logs)
    found = _on_all_rows(found, dataset, settings, watch)
    return _never_negative(found, dataset, watch) if settings.loss == AUTO else found


def _among_all(bench: Bench) -> Search:
    polynomial = bench.sweep.chosen
    trials = bench.polynomials() + (bench.polynomials(for_each_level=True) if bench.categories else [])
    if not (polynomial.degree and polynomial.validation_error == 0):
        trials += _everyday(bench) + bench.splines() + (bench.splines(for_each_level=True) if bench.categories else [])
    is_on_logs = bench.settings.target in bench.settings.log
    if is_on_logs and any(each.candidate.curve.name == "exponential-to-zero" for each in trials):
        # On logarithms a line is that very exponential, which can say its half-life.
        trials = [each for each in trials if each.candidate.degree != 1 or bench.categories]
    found = bench.search(trials)
    place = simplest(found, trials, bench.watch, is_flat=polynomial.degree == 0)
    if place is None or (found.candidates[place].degree is None and not found.beats_baseline):
        # Nothing is proven, which is no ground for a named curve.
        place = next(at for at, each in enumerate(found.candidates) if each.degree in (polynomial.degree, None))
    return replace(found, preferred=place, story=_story(bench, found, found.scored[place]))


def _everyday(bench: Bench) -> list[Trial]:
    place = bench.numeric[0]
    feature, left_out = bench.whole.features[place], set()
    if feature.kind == "date" or feature.log or is_far_from_zero(feature):
        left_out |= _FROM_ZERO
    if has_log_link(bench.loss):  # it would be the power law again
        left_out.add("logarithmic")
    suited = (form for name in _EVERYDAY if name not in left_out for form in forms_of(name, feature))
    forms = {form.formula: form for form in suited}.values()  # where x is no dose, the sigmoid is the logistic curve
    trials = []
    for number, form in enumerate(forms):
        bench.watch.tick("Comparing curves", number / len(forms))
        curve = constrained(form.curve(feature, place, has_log_link(bench.loss)), form.usually)
        trials.append(unasked_trial(bench, curve, form.label, {"curve": form.name}))
    return list(filter(None, trials))


def _named(bench: Bench) -> list[Trial]:
    """One trial for each curve of the name that was asked for. Of two ways to write one, the closer fit stands."""
    place, name, wishes = bench.numeric[0], bench.settings.curve, bench.settings.parameters
    feature = bench.whole.features[place]
    trials: dict[str, Trial] = {}
    refusal = ""
    for form in forms_of(name, feature):
        try:
            curve = constrained(form.curve(feature, place, has_log_link(bench.loss)), wishes)
            trial = asked_trial(bench, curve, form.label, {"curve": form.name, "parameters": wishes})
        except InputError as error:
            refusal = str(error)
            continue
        if form.name not in trials or trial.train_error < trials[form.name].train_error:
            trials[form.name] = trial
    if not trials:
        raise InputError(refusal) if refusal else why_unsuited(name, feature)
    return list(trials.values())


def _as_asked(bench: Bench) -> Search:
    """Polynomials stand beside it, to show how a stiffer and a wilder curve would do."""
    settings, features = bench.settings, bench.whole.features
    if bench.whole.classes and bench.loss.outputs > 1:
        raise InputError(
            f"This curve gives one number, and {settings.target!r} has several classes. Use another curve."
        )
    if settings.formula:
        curve = constrained(typed_curve(settings.formula, features, settings.target), settings.parameters)
        asked = [asked_trial(bench, curve, "the formula", settings.pick(("formula", "parameters")))]
    else:
        asked = _named(bench)
    place = (simplest(bench.search(asked), asked, bench.watch) or 0) if len(asked) > 1 else 0
    story = _on_sample(bench).strip()
    return bench.search(asked + bench.polynomials(), preferred=place, story=story, notes=_what_it_gives(bench))


def _what_it_gives(bench: Bench) -> tuple[str, ...]:
    """Where the curve's value is not y itself."""
    settings = bench.settings
    if bench.loss.classes:
        return ("The curve gives the log-odds. To fit it to 0 and 1 themselves, use the squared loss.",)
    if has_log_link(bench.loss) and settings.shape in ("formula", "logarithmic"):
        return (f"The curve gives the logarithm of {settings.target!r}.",)
    return ()


def _may_want_logs(dataset: Dataset, settings: Settings) -> bool:
    rows = dataset.training
    if settings.loss != AUTO or settings.target in settings.log or rows.weights is not None:
        return False
    low, high = np.quantile(dataset.sample(SAMPLE_ROWS).training.y, [0.1, 0.9])
    return bool(high >= _SEVERAL_DECADES * low and min(rows.y.min(), dataset.test.y.min(initial=1.0)) > 0)


def _errors_are_shares(plain: Search, on_logs: Search) -> bool:
    """Box and Cox's comparison: the likelihood of y itself, with errors of one size or in proportion to y."""
    y = plain.dataset.training.y

    def deviance(chosen: Scored) -> float:
        spare = len(y) - chosen.candidate.complexity
        variance = chosen.train_error * len(y) / spare if spare >= 1 else np.inf
        # A free curve can pass through the few largest y. The folds see that, but the worst only tests extrapolation.
        held_out = np.nan_to_num(np.sort(chosen.fold_errors)[:-1].sum()) / plain.fold_sizes.sum()
        return len(y) * np.log(max(variance, held_out, 1e-300)) + 2 * chosen.candidate.complexity

    if on_logs.chosen.degree == 0:
        return False
    return bool(deviance(plain.chosen) - deviance(on_logs.chosen) - 2 * np.log(y).sum() > 2 * _CLEAR_LEAD)


def _selecting_logs(found: Search, logs: tuple[str, ...]) -> Search:
    candidates = tuple(
        replace(each, label=f"{each.label} on logarithms", changes={**each.changes, "log": logs})
        for each in found.candidates
    )
    why = f"{logs[-1]!r} spans several decades and its errors grow with it, so it is fitted on logarithms."
    return replace(found, candidates=candidates, story=f"{why} {found.story}")


def _on_all_rows(found: Search, dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """Where a polynomial wins on a sample, all rows settle its degree, which they can do as quickly."""
    if found.dataset is dataset or found.chosen.degree is None:
        return found
    by_level = {name: value for name, value in found.chosen.candidate.changes.items() if name == "per_level"}
    sweep = choose_polynomial(dataset, settings.but(**by_level), watch)
    candidates = tuple(replace(each, changes={**each.changes, **by_level}) for each in sweep.candidates)
    story = (
        f"On a sample of {len(found.dataset.training):,} rows, no named curve or spline did better than a polynomial."
    )
    return replace(sweep, candidates=candidates, story=story)


def _never_negative(found: Search, dataset: Dataset, watch: Watch) -> Search:
    """Where many rows show that y is never negative and the curve dips below zero among them, it is cut off there."""
    chosen, rows = found.chosen.candidate, found.dataset.training
    if chosen.loss != Squared() or len(rows) < _ROWS_TO_SHOW_A_FLOOR or dataset.training.y.min() < 0:
        return found
    problem = try_to_solve(chosen, found.dataset, watch)
    if problem is None or problem.predict(problem.optimum, rows.x).min() > -1e-6 * rows.y.max():
        return found
    floored = replace(chosen, loss=Squared(never_negative=True))
    candidates = tuple(floored if each is chosen else each for each in found.candidates)
    return replace(found, candidates=candidates, preferred=candidates.index(floored))


def _story(bench: Bench, found: Search, chosen: Scored) -> str:
    if all(each.degree is not None for each in found.candidates):
        return ""
    why = "had the lowest held-out error" if chosen is found.best else "is the simplest that does as well as any"
    return f"Of polynomials, the everyday curves and splines, {chosen.label} {why}.{_on_sample(bench)}"


def _on_sample(bench: Bench) -> str:
    if bench.dataset is bench.whole:
        return ""
    return f" It was validated on a sample of {len(bench.dataset.training):,} rows, and fitted on all."
