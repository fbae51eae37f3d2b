"""Several descents on one table, to compare."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.errors import InputError
from core.optimizers.descent.run import Run, run_descent
from core.optimizers.problem import Problem
from core.optimizers.solve import on_fewer_rows, solve
from core.settings import Settings
from core.support.arrays import Floats, rounded
from core.support.watch import Watch

_FEWEST_RATE_STEPS, _MOST_RATE_STEPS = 40, 2_000
_BATCH_STEPS = 300
_NOISY_STEPS = 30_000


@dataclass(frozen=True, eq=False)
class Runner:
    name: str
    problem: Problem
    run: Run

    @property
    def gaps(self) -> Floats:
        """The cost above the optimum at each kept step."""
        return np.array([self.problem.excess(theta) for theta in self.run.history.thetas])

    @property
    def epochs(self) -> Floats:
        return self.run.history.iterations / self.run.steps_per_epoch


def race_rates(problem: Problem, settings: Settings, watch: Watch) -> list[Runner]:
    steepest, flattest = problem.curvatures[[0, -1]]
    stable, condition = 2 / steepest, steepest / max(flattest, steepest / 1e5)
    # In a narrow valley any stable rate beats a smaller one, until its bouncing dies out slower than the rest.
    shares = {"too small": 0.01, "good": 0.45, "oscillating": 1 - 0.05 / condition, "divergent": 1.05}
    digits = {"oscillating": 3 + math.ceil(math.log10(condition))}
    rates = {name: rounded(share * stable, digits.get(name, 3)) for name, share in shares.items()}
    most = _MOST_RATE_STEPS if problem.objective.is_quadratic else _BATCH_STEPS
    steps = int(np.clip(5 * condition, _FEWEST_RATE_STEPS, most))
    plain = _afresh(settings).but(start=settings.start, precondition=False, max_iterations=steps)
    return [
        Runner(f"{name}: α = {rate:.9g}", problem, run_descent(problem, plain.but(learning_rate=rate), watch))
        for name, rate in rates.items()
    ]


def race_methods(problem: Problem, settings: Settings, watch: Watch) -> list[Runner]:
    base = _afresh(settings).but(start=settings.start, precondition=settings.preconditioned)
    size = max(2, min(settings.batch_size, problem.objective.m // 4))
    entries = {
        "batch": base.but(max_iterations=_BATCH_STEPS),
        f"mini-batch of {size}": base.but(optimizer="mini-batch", batch_size=size, max_iterations=_NOISY_STEPS // 10),
        "stochastic": base.but(optimizer="sgd", max_iterations=_NOISY_STEPS // (10 if problem.lambda_ else 1)),
    }
    return [Runner(name, problem, run_descent(problem, each, watch)) for name, each in entries.items()]


def race_scalings(problem: Problem, settings: Settings, watch: Watch) -> tuple[list[Runner], dict[str, str]]:
    """Each at its own automatic rate. Also those that sit out, each with its reason."""
    base = _afresh(settings).but(max_iterations=_BATCH_STEPS, precondition=False)
    entries = {"raw": (False, False), "standardised": (True, False), "preconditioned": (True, True)}
    runners, absent = [], {}
    for name, (standardised, precondition) in entries.items():
        if precondition and base.why_no_preconditioning:
            absent[name] = base.why_no_preconditioning
        elif problem.degree is None and not standardised:
            absent[name] = "Only a polynomial has raw powers of x."
        else:
            try:
                scaled = problem if problem.degree is None else _rescaled(problem, standardised, watch)
                runners.append(Runner(name, scaled, run_descent(scaled, base.but(precondition=precondition), watch)))
            except InputError as error:
                absent[name] = str(error)
    return runners, absent


def _rescaled(problem: Problem, standardised: bool, watch: Watch) -> Problem:
    whole = solve(replace(problem.candidate, standardised=standardised, near=None), problem.dataset, watch)
    return on_fewer_rows(whole, problem.objective.m, watch)


def _afresh(settings: Settings) -> Settings:
    return settings.without_descent.but(optimizer="batch")
