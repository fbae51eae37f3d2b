"""Newton's method: each step solves the weighted least-squares problem that matches the cost where it stands."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.errors import InputError
from core.objective.on_rows import RowObjective
from core.objective.penalty import Penalty
from core.optimizers.least_squares import solve_factor
from core.support.arrays import Floats
from core.support.watch import Watch

FITTING = "Fitting the model"
EXACT, ROUGH = 1e-20, 1e-8  # the share of the cost that may be left to gain
FAINT_RIDGE = 1e-6

_MOST_STEPS = 300
_MOST_HALVINGS = 40
_MOST_ROUGH_RESCALINGS = 20  # where most rows lie exactly on the curve, the scale shrinks without end
_ROUNDING = 1e-12  # of a cost
_SAMPLE_EVERY = 16
_FEWEST_SAMPLED_ROWS, _SAMPLED_ROWS_PER_THETA = 1_000, 20
_ROWS_FOR_A_CONSTANT = 10_000
_SAMPLE_RIDGE = 0.01  # on every θ, since a sample may lack a rare class or level


class NoOptimum(InputError):
    """The cost falls for ever as some coefficients grow. Any penalty cures that."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"No finite fit is the best, because {reason}. Add a penalty, such as ridge.")


@dataclass(frozen=True, eq=False)
class _Point:
    theta: Floats
    cost: float  # m·J
    factor: Floats

    @classmethod
    def at(cls, theta: Floats, objective: RowObjective) -> "_Point":
        total, factor = objective.loss_and_quadratic(theta)
        return cls(theta, total + float(objective.penalty.value(theta)), factor)

    @property
    def least_gain(self) -> float:
        """What rounding alone can promise, where the curve fits exactly."""
        return 1e-29 * float(self.factor[:, -1] @ self.factor[:, -1])


def minimise(objective: RowObjective, start: Floats, watch: Watch, tolerance: float = EXACT) -> Floats:
    """θ at the minimum. A start of all zeros stands for no idea, and a better one is found."""
    return _descend(objective, _first_point(objective, start, watch), watch, tolerance)


def minimise_with_scale(
    objective: RowObjective, start: Floats, watch: Watch, tolerance: float = EXACT
) -> tuple[RowObjective, Floats]:
    """For a linear curve. A loss with a scale takes it from its own fit, so the objective comes back too."""
    if not objective.loss.has_scale:
        return objective, minimise(objective, start, watch, tolerance)
    theta = start
    if not start.any():
        theta = _sample_optimum(objective, watch) if _is_large(objective) else _best_constant(objective)
    for step in range(_MOST_STEPS if tolerance == EXACT else _MOST_ROUGH_RESCALINGS):
        watch.tick(FITTING, step / (step + 8))
        objective = objective.rescaled(theta)
        here = _Point.at(theta, objective)
        aim, gain = newton_step(here.factor, objective.penalty, theta)
        if not gain > tolerance * here.cost + here.least_gain:
            break
        theta = aim
    return objective, theta


def minimise_far_out(objective: RowObjective, watch: Watch) -> Floats:
    """Where there is no optimum: what an unpenalised fit looks like by the time that it is stopped."""
    faint = replace(objective, penalty=Penalty(np.full(objective.size, FAINT_RIDGE), np.zeros(objective.size)))
    return minimise(faint, np.zeros(objective.size), watch, ROUGH)


def newton_step(factor: Floats, penalty: Penalty, theta: Floats) -> tuple[Floats, float]:
    """Where the step from θ ends, and the fall in m·J that it promises."""
    if not np.isfinite(factor).all():
        return theta, math.nan
    aim = solve_factor(factor, penalty, theta)
    step = aim - theta
    with np.errstate(over="ignore", invalid="ignore"):
        moved = factor[:-1, :-1] @ step
        return aim, float(moved @ moved + step**2 @ penalty.ridge) / 2


def _descend(objective: RowObjective, here: _Point, watch: Watch, tolerance: float) -> Floats:
    penalty = objective.penalty
    may_run_away = objective.loss.why_no_optimum and not (penalty.has_ridge or penalty.has_lasso)
    last_gain, slow_steps, has_fallen = 0.0, 0, True
    for step in range(_MOST_STEPS):
        watch.tick(FITTING, step / (step + 3))
        aim, gain = newton_step(here.factor, penalty, here.theta)
        if not math.isfinite(gain):
            break
        # Near a real minimum the gains collapse. On the way to infinity each is about 1/e of the last.
        rate = min(gain / last_gain, 1.0) if last_gain else 1.0
        slow_steps = slow_steps + 1 if 0.1 < rate < 0.9 and may_run_away else 0
        if slow_steps > 5 and gain < 1e-9 * max(here.cost, 1.0):
            break
        if gain * max(rate, tolerance**0.5) <= tolerance * here.cost + here.least_gain and slow_steps < 2:
            return aim
        if rate == 1 and not has_fallen:
            return here.theta  # only rounding is left
        # No cost is below zero, so a step that promises more than the whole cost is too long.
        share = 1.0 if gain <= 2 * here.cost else 2 * here.cost / gain
        there = _first_lower(objective, here, share * aim + (1 - share) * here.theta, watch)
        if there is None:
            if slow_steps > 5:
                break
            return here.theta
        here, last_gain, has_fallen = there, gain, there.cost < here.cost * (1 - _ROUNDING)
    if may_run_away:
        raise NoOptimum(objective.loss.why_no_optimum)
    return here.theta


def _first_lower(objective: RowObjective, here: _Point, aim: Floats, watch: Watch) -> _Point | None:
    """Halve the step until it does not raise the cost."""
    highest = here.cost * (1 + _ROUNDING)
    if (there := _Point.at(aim, objective)).cost <= highest:
        return there
    for _ in range(_MOST_HALVINGS):
        watch.tick(FITTING, 0.5)
        aim = (here.theta + aim) / 2
        with np.errstate(over="ignore", invalid="ignore"):
            if objective.value(aim) * objective.m <= highest:
                return _Point.at(aim, objective)
    return None


def _first_point(objective: RowObjective, start: Floats, watch: Watch) -> _Point:
    """A start that was found on other rows may be absurd on some of these. Then a constant is the better one."""
    if not objective.curve.is_linear:
        return _Point.at(start, objective)
    if not (start.any() or _is_large(objective)):
        return _Point.at(_best_constant(objective), objective)
    start = start if start.any() else _sample_optimum(objective, watch)
    few = objective.on(objective.rows.sample(_ROWS_FOR_A_CONSTANT)) if _is_large(objective) else objective
    point, constant = _Point.at(start, objective), _best_constant(few)
    if point.cost <= 1.5 * float(few.value(constant)) * objective.m:
        return point
    return _Point.at(_best_constant(objective), objective)


def _is_large(objective: RowObjective) -> bool:
    return objective.m >= _SAMPLE_EVERY * max(_FEWEST_SAMPLED_ROWS, _SAMPLED_ROWS_PER_THETA * objective.size)


def _sample(objective: RowObjective) -> RowObjective:
    ridge, lasso = objective.penalty.ridge / _SAMPLE_EVERY, objective.penalty.lasso / _SAMPLE_EVERY
    rows = objective.rows[np.arange(0, objective.m, _SAMPLE_EVERY)]
    return replace(objective, rows=rows, penalty=Penalty(ridge + _SAMPLE_RIDGE, lasso))


def _sample_optimum(objective: RowObjective, watch: Watch) -> Floats:
    return minimise_with_scale(_sample(objective), np.zeros(objective.size), watch, 1e-5)[1]


def _best_constant(objective: RowObjective) -> Floats:
    theta, first = np.zeros(objective.size), objective.to_parameters[:, 0]
    if first[0] and not first[1:].any():
        intercepts = np.arange(objective.loss.outputs) * objective.to_parameters.shape[1]
        theta[intercepts] = objective.loss.baseline(objective.rows.y, objective.rows.weights).ravel() / first[0]
    return theta
