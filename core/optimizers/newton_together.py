"""Newton's method for many ridges at once. On a small table the time goes into each call, so sharing them pays."""

import numpy as np

from core.objective.hessian import weighted_products
from core.objective.on_rows import RowObjective
from core.optimizers.newton import FITTING
from core.support.arrays import Floats
from core.support.watch import Watch

_MOST_STEPS, _MOST_HALVINGS = 100, 30


def minimise_together(
    objective: RowObjective, ridges: Floats, starts: Floats, watch: Watch, tolerance: float
) -> Floats:
    """θ for each of `ridges`, in place of the objective's own penalty. Like `starts`, they are (count, θ)."""
    rows, loss, to_parameters = objective.rows, objective.loss, objective.to_all_parameters
    terms, diagonal = objective.curve.jacobian(None, rows.x), np.arange(objective.size)

    def costs_at(thetas: Floats, ridges: Floats) -> Floats:
        losses = rows.weighted(loss.value(objective.parameters(thetas) @ terms, rows.y))
        return losses.sum(axis=-1) + np.vecdot(thetas**2, ridges) / 2

    def newton_steps(thetas: Floats, ridges: Floats) -> tuple[Floats, Floats]:
        slopes, curvatures = loss.gradient_hessian(objective.parameters(thetas) @ terms, rows.y)
        gradients = (rows.weighted(slopes) @ terms.T).reshape(len(thetas), -1) @ to_parameters + ridges * thetas
        hessians = (
            to_parameters.T @ [weighted_products(terms, each, rows.weights) for each in curvatures] @ to_parameters
        )
        hessians[:, diagonal, diagonal] += ridges + 1e-12 * hessians[:, diagonal, diagonal] + 1e-300
        steps = np.asarray(np.linalg.solve(hessians, gradients[..., None])[..., 0], dtype=np.float64)
        return steps, np.vecdot(steps, gradients) / 2

    with np.errstate(over="ignore", invalid="ignore"):
        result, active = starts.copy(), np.arange(len(starts))
        costs = costs_at(result, ridges)
        for number in range(_MOST_STEPS):
            watch.tick(FITTING, number / (number + 3))
            thetas, held, before = result[active], ridges[active], costs[active]
            steps, gains = newton_steps(thetas, held)
            after = costs_at(thetas - steps, held)
            for _ in range(_MOST_HALVINGS):
                if not len(risen := np.flatnonzero(~(after <= before * (1 + 1e-12)))):
                    break
                steps[risen] /= 2
                after[risen] = costs_at(thetas[risen] - steps[risen], held[risen])
            is_taken = after <= before * (1 + 1e-12)
            result[active[is_taken]], costs[active[is_taken]] = (thetas - steps)[is_taken], after[is_taken]
            if not len(active := active[is_taken & (gains > tolerance * after)]):
                break
    return result
