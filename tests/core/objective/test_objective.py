import numpy as np
import pytest
from pytest import approx

import core
from core.objective.on_rows import RowObjective
from core.optimizers.descent.loop import Stops, descend
from core.optimizers.descent.steps import Stepper
from core.optimizers.descent.updates import Rate
from tests.oracles import noisy_table


@pytest.mark.parametrize(
    "settings", [{}, {"weighting": "1/x"}, {"log": "y"}, {"penalty": "elastic-net", "lambda_": 2}], ids=str
)
def test_the_objective_on_rows_equals_the_one_on_their_factor(settings):
    problem = core.fit(noisy_table(), target="y", degree=3, **settings).problem
    on_factor = problem.objective
    on_rows = RowObjective(problem.rows, problem.curve, problem.loss, problem.to_parameters, on_factor.penalty)
    theta = np.array([1.0, -2.0, 0.5, 3.0])
    assert on_rows.value(theta) == approx(on_factor.value(theta), rel=1e-12)
    assert on_rows.gradient(theta) == approx(on_factor.gradient(theta), rel=1e-10)
    assert on_rows.curvatures(theta) == approx(on_factor.curvatures(theta), rel=1e-8)
    paths = [
        descend(
            each.value, each.gradient, theta, Stepper(each.gradient, Rate(0.1), shrink=each.shrink), Stops(20)
        ).thetas
        for each in (on_rows, on_factor)
    ]
    assert paths[0] == approx(paths[1], abs=1e-11)
