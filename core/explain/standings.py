"""How a race ended, in words that come from its own runs."""

from collections.abc import Sequence

from core.explain.races import Runner
from core.support.wording import counted, figure


def race_standings(runners: Sequence[Runner]) -> str:
    return " ".join(f"{runner.name[0].upper()}{runner.name[1:]} {_ending(runner)}." for runner in runners)


def _ending(runner: Runner) -> str:
    run = runner.run
    effort = counted(run.history.steps, "step")
    if run.steps_per_epoch > 1:
        effort += f" ({figure(float(runner.epochs[-1]), 3)} epochs)"
    first, last = (runner.problem.excess(theta) for theta in run.history.thetas[[0, -1]])
    if run.status == "diverged":
        return f"diverged in {effort}"
    if run.ending == "arrived" and run.steps_per_epoch == 1:
        return f"reached the optimum in {effort}"
    return f"was {figure(last, 2)} above the optimum after {effort}" + (
        ", and worse than it began" if last > first else ""
    )
