"""One sentence on whether to trust a fit, and the setting that would do better."""

from dataclasses import dataclass

from core.errors import InputError
from core.explain.landscape import theta_names
from core.explain.repair import Remedy, repair
from core.model import Scores
from core.optimizers.descent.run import Run
from core.optimizers.problem import Problem
from core.settings import AUTO, Settings
from core.support.watch import Watch
from core.support.wording import counted, figure
from core.validation.search import Candidate, Search
from core.validation.sweep import auto_degrees, sweep

# With very many rows, validation can prove a difference that nobody would care about.
_NEGLIGIBLE = 0.01
_WEAK = 0.3


@dataclass(frozen=True)
class Verdict:
    kind: str  # diverged, unfinished, underfit, good fit, overfit, no better than the mean, or not validated
    sentence: str
    remedy: Remedy | None = None
    neutral: bool = False  # neither a warning nor praise

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}: {self.sentence}"


def survey(problem: Problem, settings: Settings, watch: Watch) -> Search:
    """The problem's own candidate among all that auto would try."""
    dataset = problem.dataset
    degrees = {*auto_degrees(dataset, settings), problem.degree}
    try:
        # Two searches, so that the large one is remembered while λ is moved.
        search = sweep(dataset, settings, degrees=degrees, lambda_=AUTO, watch=watch)
        if problem.lambda_ in search.lambdas:
            return search
        return search.joined(sweep(dataset, settings, degrees=degrees, lambdas=[problem.lambda_], watch=watch))
    except InputError:
        # Too costly to look further afield, which is no reason to withhold a fit that was possible.
        return sweep(dataset, settings, degrees=[problem.degree], lambdas=[problem.lambda_], watch=watch)


def judge(problem: Problem, settings: Settings, run: Run, watch: Watch) -> Verdict:
    return _judge_descent(problem, settings, run) or _judge_model(problem, settings, survey(problem, settings, watch))


def _judge_descent(problem: Problem, settings: Settings, run: Run) -> Verdict | None:
    """None where the descent arrived."""
    if run.status == "converged":
        return None
    history, rate = run.history, run.rate.initial
    if run.status == "diverged":
        limit = "Steps on few rows need a smaller rate."
        if run.steps_per_epoch == 1 or rate > run.stable_rate:
            limit = f"Plain batch steps here are stable only below {run.stable_rate:.6g}."
        growth = "overflowed at the first step"
        if history.steps:
            growth = (
                f"went from {figure(history.costs[0])} to {figure(history.costs[-1])} in "
                f"{counted(history.steps, 'step')}"
            )
        sentence = f"the learning rate {rate:g} is too large, and the cost {growth}. {limit}"
    elif settings.textbook and settings.max_iterations == history.steps:
        thetas = [f"{name} = {figure(value, 7)}" for name, value in zip(theta_names(problem), run.theta, strict=True)]
        sentence = (
            f"after the {counted(history.steps, 'step')} asked for, {', '.join(thetas[:4])} and J = "
            f"{figure(history.costs[-1], 6)}. More steps would bring J down to {figure(problem.optimum_cost, 6)}."
        )
        return Verdict(run.status, sentence, repair(problem, settings, run), neutral=True)
    else:
        sentence = (
            f"the descent stopped after {counted(history.steps, 'step')} because {run.reason}, at cost "
            f"{figure(history.costs[-1], 6)} where the optimum is {figure(problem.optimum_cost, 6)}. "
            "The gap comes from the descent, not from the degree."
        )
    return Verdict(run.status, sentence, repair(problem, settings, run))


def _judge_model(problem: Problem, settings: Settings, search: Search) -> Verdict:
    mine, better = search.candidate(problem.degree, problem.lambda_), search.chosen
    baseline = figure(search.baseline.rmse)
    if not better.scored:
        return Verdict("not validated", "there are too few rows to hold any out and still fit this model.")
    name, better_name = (_name(each, settings) for each in (mine, better))
    changes = {"degree": better.degree, "lambda_": AUTO if settings.penalty == "none" else better.lambda_}
    remedy = None if mine.key == better.key else Remedy(f"Use {better_name}", changes)
    error, better_error = figure(mine.validation_mse**0.5), figure(better.validation_mse**0.5)
    if not search.beats_mean:
        return _no_better(search, mine, settings)
    negligible = mine.degree > 0 and mine.validation_mse <= (1 + _NEGLIGIBLE) * better.validation_mse
    if negligible or (search.as_good_as_best(mine) and mine.validation_mse < search.baseline_mse):
        sentence = f"{name} misses held-out rows by {error} (RMSE), against {baseline} for the mean"
        if better.degree < mine.degree:
            return Verdict("good fit", f"{sentence}, though {better_name} does as well with {better_error}.", remedy)
        r2 = Scores.of(mine.validation_mse, 1, search.held_out_variance).r2
        if r2 is not None and r2 < _WEAK:
            sentence += f", but the effect is weak, with validation R² {r2:.2f}: try more features."
            return Verdict("good fit", sentence, neutral=True)
        return Verdict("good fit", f"{sentence}, and no other candidate does clearly better.")
    training = figure(mine.train_mse**0.5)
    if mine.scored and mine.train_mse > better.train_mse:
        sentence = f"{name} is too stiff: it misses held-out rows by {error} (RMSE), where {better_name} scores"
        return Verdict("underfit", f"{sentence} {better_error}.", remedy)
    held_out = f"held-out rows by {error}" if mine.scored else "is not determined once a fold is held out"
    sentence = f"{name} misses its own rows by {training} (RMSE) but {held_out}, where {better_name} scores"
    return Verdict("overfit", f"{sentence} {better_error}.", remedy)


def _no_better(search: Search, mine: Candidate, settings: Settings) -> Verdict:
    advice = "Try other features, or more rows."
    if search.one_fold_dominates:
        advice = "A few far-off rows cause most of the error: exclude them, or fit the logarithm of a skewed column."
    sentence = (
        f"always predicting the mean misses held-out rows by {figure(search.baseline.rmse)} (RMSE), and no curve "
        f"tried is proven to do better. {advice}"
    )
    remedy = Remedy("Use the mean", {"degree": 0}) if mine.degree and settings.intercept else None
    return Verdict("no better than the mean", sentence, remedy)


def _name(candidate: Candidate, settings: Settings) -> str:
    if candidate.degree == 0:
        return "the mean"
    return f"degree {candidate.degree}" + ("" if settings.penalty == "none" else f" with λ = {candidate.lambda_:g}")
