"""The textbook's numbers, through the product's own optimizer."""

import numpy as np
import pytest
from pytest import approx

import core
from core.dataset.samples import textbook_table
from core.explain.lessons import PLANE, SQUARES, TWO_VALLEYS, line_errors, nudged_slopes, several_starts
from core.explain.panels import three_fits
from core.export import equation
from core.support.watch import Watch
from tests.outside import outside

PLAIN = {"degree": 1, "scaling": "none", "precondition": False}


def prices(**settings):
    return core.fit(textbook_table("prices"), target="price", **settings)


def five_points(**settings):
    return core.fit(textbook_table("five-points"), target="y", **settings)


def test_a_line_you_can_see_has_no_rounding_dust():
    assert equation(core.fit(textbook_table("exact-line"), target="price").model).text == "price = 2·size"


def test_a_line_you_cannot_see():
    model = prices().model
    assert model.coefficients == approx([5347 / 626, 1316 / 313], rel=1e-14)
    assert model.cost == approx(17.481550, abs=1e-6)


def test_the_same_line_by_descent_takes_8572_steps():
    result = prices(**PLAIN, start=10_000, learning_rate=0.01, gradient_tolerance=1e-6, max_iterations=10**6)
    assert (result.status, result.iterations) == ("converged", 8572)
    assert result.model.coefficients == approx([8.54154, 4.20447], abs=1e-5)


@pytest.mark.parametrize(("rate", "status"), [(0.02, "converged"), (0.020051, "diverged"), (0.021, "diverged")])
def test_too_large_a_step(rate, status):
    result = prices(**PLAIN, learning_rate=rate)
    assert result.run.stable_rate == approx(0.0200503, abs=1e-7)
    assert result.status == status
    assert (result.model is None) == (status == "diverged")


def test_one_points_loss():
    assert line_errors(np.array([7.0]), np.array([46.0]), slope=2, intercept=2)[1] == [30]


def test_walking_down_a_parabola():
    assert SQUARES.walk([2], 0.25, 100, shortest_step=0.26).thetas.ravel().tolist() == [2, 1, 0.5, 0.25]


def test_a_bowl():
    thetas = SQUARES.walk([1, 3], 0.1, 100).thetas
    assert thetas[1:4] == approx(np.array([[0.8, 2.4], [0.64, 1.92], [0.512, 1.536]]))
    assert thetas[100] == approx([2.037e-10, 6.111e-10], rel=1e-3, abs=0)


@pytest.mark.parametrize("point", [(0, 0, 0), (5, -7, 100)])
def test_a_gradient_is_a_vector(point):
    assert PLANE.gradient(np.array(point)).tolist() == [1, -2, -0.5]
    assert nudged_slopes(PLANE, point) == approx([1, -2, -0.5])


def test_two_valleys():
    right, left = (TWO_VALLEYS.walk([start, 1.4], 0.05, 150) for start in (0.4, -0.3))
    assert left.thetas[-1, 0] < -0.9 < 0.9 < right.thetas[-1, 0]
    assert left.costs[-1] < right.costs[-1]
    assert several_starts(TWO_VALLEYS, 6, 1.6, 0.05, 150)[0].costs[-1] == approx(left.costs[-1])
    assert TWO_VALLEYS.gradient(np.array([0.3, -2])) == approx(nudged_slopes(TWO_VALLEYS, [0.3, -2]))


def test_underfit_fit_overfit():
    models = [five_points(degree=degree).model for degree in (1, 2, 4)]
    assert [model.predict({"x": [6]})[0] for model in models] == approx([59.3, 37.8, 81.0])
    assert models[-1].predict(textbook_table("five-points")) == approx([11, 27, 42, 44, 45])
    result = five_points()
    assert [panel.scored.degree for panel in three_fits(result.dataset, result.settings, Watch()).panels] == [
        1,
        2,
        4,
    ]


def test_taming_degree_4():
    lasso, ridge = (five_points(degree=4, penalty=name, lambda_=1).run.theta[1:] for name in ("lasso", "ridge"))
    assert lasso[:2] == approx([11.821, -4.939], abs=1e-3)
    assert lasso[2:].tolist() == [0, 0]
    assert ridge.all()


def test_the_course_file_in_textbook_mode():
    frame = core.read_table(outside("files/ex1data1.txt")).frame
    result = core.fit(frame, target="column 2", degree=1, textbook=True, learning_rate=0.01, max_iterations=1500)
    assert result.iterations == 1500
    assert result.model.coefficients == approx([-3.630291, 1.166362], abs=1e-6)
    assert result.run.history.costs[[0, -1]] == approx([32.0727, 4.4834], abs=1e-4)
    assert result.status == "unfinished"
    assert "above the optimum" in result.model.shortfall
