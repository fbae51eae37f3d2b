"""The smallest change of settings that makes a failed descent arrive. Each is tried before it is offered."""

from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.optimizers.descent.run import Run, run_descent
from core.optimizers.problem import Problem
from core.settings import AUTO, DEFAULTS, DESCENT, STOP_RULES, Settings
from core.support.arrays import rounded
from core.support.watch import Watch

_SECONDS_PER_TRIAL = 0.5


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: dict[str, Any]


def repair(problem: Problem, settings: Settings, run: Run) -> Remedy:
    # Textbook mode would take every step it is given, so the trial is the same descent with a goal.
    free = {"max_iterations": AUTO, **DEFAULTS.pick(STOP_RULES)}
    trial = settings.but(**free, optimizer=run.method, textbook=False, precondition=run.preconditioned)

    def arrives(**changes: Any) -> Run | None:
        try:
            tried = run_descent(problem, trial.but(**changes), Watch(_SECONDS_PER_TRIAL))
        except InputError:  # raw powers can need a rate too small to be a setting
            return None
        return tried if tried.history.ending == "arrived" else None

    def with_steps(tried: Run) -> dict[str, Any]:
        steps = int(rounded(1.1 * tried.history.steps + 1, 2))
        return free | {"optimizer": run.method} | ({"max_iterations": steps} if settings.textbook else {})

    batch = run.steps_per_epoch == 1
    if run.ending == "local minimum" and settings.start != DEFAULTS.start and arrives(start=DEFAULTS.start):
        return Remedy("Use the usual start", {"start": DEFAULTS.start})
    if run.status == "unfinished" and (tried := arrives()):
        return Remedy(f"Let it run on: {tried.history.steps:,} steps", with_steps(tried))
    rate = rounded(run.stable_rate * (0.1 if run.preconditioned else 0.45), 2)
    if batch and settings.update == "plain" and (tried := arrives(learning_rate=rate, schedule=AUTO)):
        return Remedy(f"Use learning rate {rate:g}", with_steps(tried) | {"learning_rate": rate, "schedule": AUTO})
    if not settings.textbook:
        automatic = {"learning_rate": AUTO, "schedule": AUTO}
        if settings.learning_rate != AUTO and (tried := arrives(**automatic)):
            return Remedy("Use the automatic learning rate", with_steps(tried) | automatic)
        if not run.preconditioned and not settings.l1_share and (tried := arrives(**automatic, precondition=True)):
            return Remedy("Precondition the steps", with_steps(tried) | automatic | {"precondition": True})
    return Remedy("Use the automatic optimizer", DEFAULTS.pick(DESCENT))
