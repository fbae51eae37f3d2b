"""The model of a series: a trend with seasons, or an ordinary curve where the rows really follow one."""

from dataclasses import replace

import numpy as np

from core.curves.clock import Clock
from core.dataset.dataset import Dataset
from core.dataset.time import MOST_OTHER_FEATURES, is_counter
from core.errors import InputError
from core.objective.candidate import Candidate
from core.objective.losses.loss import Loss
from core.objective.losses.squared import Squared, SquaredLog
from core.settings import AUTO, Settings
from core.support.arrays import rounded
from core.support.watch import Watch
from core.validation.cross_validation import compare, fold_errors, held_out_predictions
from core.validation.horizon import Horizon
from core.validation.search import Search
from core.validation.series.history import History
from core.validation.series.laws import ROWS_PER_PARAMETER, Searcher, against_law, looks_like_a_law
from core.validation.series.regression import Regression, with_best_half_life
from core.validation.series.repeating import repeating
from core.validation.series.story import label, story
from core.validation.series.structure import find_structure
from core.validation.sweep import auto_degrees, dataset_loss, sweep_polynomials

_FEWEST_MOMENTS = 8
_MOST_ROWS_SCORED = 16_000


def is_series(dataset: Dataset, settings: Settings) -> bool:
    """Whether `search` is the one to choose the model."""
    if settings.shape == "seasonal" or (settings.shape == AUTO and settings.season not in (AUTO, "none")):
        return True
    return settings.shape == AUTO and not _why_no_series(dataset) and _has_few_others(dataset)


def search(dataset: Dataset, settings: Settings, watch: Watch, ordinary: Searcher) -> Search:
    """`ordinary` is the search that these features would get if they were not a series."""
    if reason := _why_no_series(dataset):
        raise InputError(f"{reason} Set the curve and the season to auto.")
    loss, clock = dataset_loss(dataset, settings), _clock(dataset, dataset.time_columns)
    rows = dataset.training
    # Counts have their logarithm as the link, so that is the scale on which their structure shows.
    history = History.of(clock, replace(rows, y=rows.y + 0.5) if loss.name == "poisson" else rows)
    is_log = isinstance(loss, SquaredLog) or loss.name == "poisson"
    logs = (is_log,) if is_log or not loss.is_least_squares or rows.y.min() <= 0 else (False, True)
    structure = find_structure(history, history.blocks(settings.season), logs, is_named=settings.season != AUTO)
    regression = with_best_half_life(history, structure)
    watch.tick("Choosing the trend and the seasons", 0.5)

    may_be_plain = settings.shape == AUTO and not structure.seasons
    if may_be_plain and not structure.wander and len(dataset.features) > len(clock.places):
        return _against_repeating(ordinary(dataset, settings, watch), regression, dataset)
    if may_be_plain and regression.is_line and len(dataset.features) == 1 and not _falls_through_zero(regression):
        return _straight(regression, dataset, settings, watch)
    found = _scored(regression, _candidate(regression, loss, dataset, settings.season), dataset, loss, watch)
    if may_be_plain and len(dataset.features) == 1 and looks_like_a_law(regression):
        return against_law(found, regression, settings, watch, ordinary)
    return found


def with_horizon(found: Search, dataset: Dataset) -> Search:
    """So that any model of time alone can be continued."""
    names = dataset.time_columns
    if not names and len(dataset.features) == 1 and is_counter(dataset.features[0]):
        names = (dataset.features[0].name,)
    is_time_alone = {each.name for each in dataset.features if not each.log} == set(names)
    if found.horizon or dataset.classes or not is_time_alone or len(names) != len(dataset.features):
        return found
    history = History.of(_clock(dataset, names), dataset.training)
    return replace(found, horizon=Horizon.of(history.clock, history.moments))


def beside_polynomials(found: Search, settings: Settings, watch: Watch) -> Search:
    """With the low degrees on the same folds, which shows what the season and the bends of the trend are worth."""
    tried = {candidate.degree for candidate in found.candidates}
    # On few rows a parabola can win the folds by luck, and it forecasts no better for that.
    highest = int(np.clip(len(found.dataset.training) // ROWS_PER_PARAMETER - 1, 1, 3))
    degrees = set(auto_degrees(found.dataset, settings.changed(curve="polynomial"), at_most=highest)) - tried
    every = found.joined(sweep_polynomials(found.dataset, settings, watch, degrees))
    has_lost = every.chosen.validation_error >= every.baseline_error or not every.as_good_as_best(every.chosen)
    # The folds may say otherwise than the likelihood did, and the verdict must not hide that.
    return replace(every, preferred=every.scored.index(every.best)) if every.beats_baseline and has_lost else every


def _clock(dataset: Dataset, names: tuple[str, ...]) -> Clock:
    places = {feature.name: place for place, feature in enumerate(dataset.features)}
    return Clock(dataset.features, tuple(places[name] for name in names))


def _why_no_series(dataset: Dataset) -> str:
    features = {feature.name: feature for feature in dataset.features}
    if dataset.classes:
        return "A trend and a season describe a number, and the target has classes."
    if not dataset.time_columns or not features.keys() >= set(dataset.time_columns):
        return "A trend and a season need a feature that tells the time: dates, years or a step counter."
    if any(features[name].log for name in dataset.time_columns):
        return "A trend and a season need time itself, and not its logarithm."
    times = _clock(dataset, dataset.time_columns).times(dataset.training.x)
    if len(np.unique(times[:: len(times) // 4_096 + 1])) < _FEWEST_MOMENTS:
        return f"A trend and a season need rows at {_FEWEST_MOMENTS} different times or more."
    return ""


def _has_few_others(dataset: Dataset) -> bool:
    return len(dataset.features) - len(dataset.time_columns) <= MOST_OTHER_FEATURES


def _candidate(regression: Regression, loss: Loss, dataset: Dataset, season: str) -> Candidate:
    y = dataset.training.y
    if loss.is_least_squares and regression.structure.is_log:
        smearing = np.average(np.exp(regression.residuals), weights=regression.weights)
        loss = loss if isinstance(loss, SquaredLog) else SquaredLog(smearing=rounded(smearing, 5))
    elif loss.is_least_squares:
        loss = Squared(never_negative=bool(y.min() >= 0))
    return Candidate(
        regression.curve,
        loss,
        label(regression),
        regression.complexity,
        changes={"curve": "seasonal", "season": season},
        lambda_=float(y.mean()) if loss.name == "poisson" else 1.0,  # a count weighs as much as its mean
        coordinates=regression.coordinates,
        near=regression.theta,
        reweigh=regression.reweigh if np.isfinite(regression.half_life) else None,
    )


def _scored(regression: Regression, candidate: Candidate, dataset: Dataset, loss: Loss, watch: Watch) -> Search:
    scored = dataset.sample(_MOST_ROWS_SCORED)
    plan, rows = scored.plan, scored.training
    if plan.scheme == "forward" and loss.is_least_squares:
        ends = np.cumsum([len(rows.y[part]) for part in plan.parts]).tolist()
        *of_folds, of_all = candidate.loss.predict(regression.forecasts_from(ends, rows))
        predicted = np.concatenate([each[part] for each, part in zip(of_folds, plan.parts[1:], strict=True)])
        train_error = np.average(loss.error(of_all, rows.y), weights=rows.weights)
    else:
        predicted = held_out_predictions(candidate, scored, watch)
        train_error = compare([candidate], scored, loss, watch).train_errors[0]
    found = Search.of(
        scored,
        loss,
        [candidate],
        fold_errors(predicted, scored, loss)[None],
        [train_error],
        preferred=0,
        held_out=(scored.held_out, predicted),
        horizon=regression.horizon(),
        story=story(regression),
    )
    return _against_repeating(found, regression, dataset)


def _against_repeating(found: Search, regression: Regression, dataset: Dataset) -> Search:
    """A model has to beat the best of the forecasts that need none."""
    if found.scheme != "forward":
        return found
    forecasts = repeating(regression.history.clock, dataset.training, found.dataset, regression.structure.seasons)
    errors = {name: fold_errors(each, found.dataset, found.loss) for name, each in forecasts.items()}
    errors[found.baseline_name] = found.baseline_errors
    name = min(errors, key=lambda name: np.nan_to_num(errors[name].sum(), nan=np.inf))
    return replace(found, baseline_errors=errors[name], baseline_name=name)


def _straight(regression: Regression, dataset: Dataset, settings: Settings, watch: Watch) -> Search:
    """A line, or the mean, with errors that know nothing of each other."""
    sweep = sweep_polynomials(dataset, settings, watch, degrees=(0, 1))
    degree = int(regression.has_drift or sweep.beats_baseline)
    trend = "a straight trend" if degree else "no trend"
    found = replace(
        sweep,
        preferred=degree,
        horizon=regression.horizon(),
        story=f"The rows show {trend} and no season.",
    )
    return _against_repeating(found, regression, dataset)


def _falls_through_zero(regression: Regression) -> bool:
    """Whether a line through values that are never negative would soon forecast one."""
    fitted = regression.response - regression.residuals
    return bool(regression.response.min() >= 0 and 2 * fitted[-1] - fitted[0] < 0 and not _is_exact(regression))


def _is_exact(regression: Regression) -> bool:
    return bool(regression.residuals.var() < 1e-10 * regression.response.var())
