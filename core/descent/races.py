"""Several descents on one table, to compare."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, rounded
from core.descent.run import Run, run_descent
from core.errors import InputError
from core.problem import Problem, pose
from core.settings import DEFAULTS, DESCENT, Settings
from core.watch import Watch

# As shares of the largest stable rate, 2/L.
_RATES = {"too small": 0.01, "good": 0.4, "oscillating": 0.97, "divergent": 1.05}
_RATE_STEPS = 80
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
        return np.array([self.problem.cost.excess(theta, self.problem.optimum) for theta in self.run.history.thetas])

    @property
    def epochs(self) -> Floats:
        return self.run.history.iterations / self.run.steps_per_epoch


def race_rates(problem: Problem, settings: Settings, watch: Watch) -> list[Runner]:
    plain = _afresh(settings).but(start=settings.start, precondition=False, max_iterations=_RATE_STEPS)
    stable = 2 / problem.cost.curvatures[0]
    rates = {name: rounded(share * stable) for name, share in _RATES.items()}
    return [
        Runner(f"{name}: α = {rate:g}", problem, run_descent(problem, plain.but(learning_rate=rate), watch))
        for name, rate in rates.items()
    ]


def race_methods(problem: Problem, settings: Settings, watch: Watch) -> list[Runner]:
    base = _afresh(settings).but(start=settings.start, precondition=settings.preconditioned)
    size = max(2, min(settings.batch_size, problem.cost.m // 4))
    entries = {
        "batch": base.but(max_iterations=_BATCH_STEPS),
        f"mini-batch of {size}": base.but(optimizer="mini-batch", batch_size=size, max_iterations=_NOISY_STEPS // 10),
        "stochastic": base.but(optimizer="sgd", max_iterations=_NOISY_STEPS // (10 if problem.lambda_ else 1)),
    }
    return [Runner(name, problem, run_descent(problem, each, watch)) for name, each in entries.items()]


def race_scalings(problem: Problem, settings: Settings, watch: Watch) -> list[Runner]:
    """Each at its own automatic rate. Raw powers that cannot be computed, and preconditioning with L1, sit out."""
    base = _afresh(settings).but(max_iterations=_BATCH_STEPS, scaling="standard", precondition=False)
    entries = {"raw": base.but(scaling="none"), "standardised": base}
    if not base.why_no_preconditioning:
        entries["preconditioned"] = base.but(precondition=True)
    runners = []
    for name, each in entries.items():
        try:
            posed = pose(problem.prepared, each, problem.degree, problem.lambda_, watch)
            runners.append(Runner(name, posed, run_descent(posed, each, watch)))
        except InputError:
            continue
    return runners


def _afresh(settings: Settings) -> Settings:
    scaling = "standard" if settings.standardised else "none"
    return settings.but(**DEFAULTS.pick(DESCENT)).but(optimizer="batch", scaling=scaling)
