"""When Huber's loss is offered."""

import numpy as np
import pandas as pd
import pytest

import core
from core.explain import least_squares_beside, outliers_pull
from core.support.watch import Watch


def line(rows, seed, wild=0, spread=lambda x: 1.0):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 20, rows)
    y = 2 * x + spread(x) * random.normal(size=rows)
    y[:wild] += 40
    return pd.DataFrame({"x": x, "y": y})


def pull(frame):
    return outliers_pull(core.fit(frame, target="y", degree=1), Watch())


@pytest.mark.parametrize(("rows", "wild"), [(12, 1), (40, 3), (500, 25)])
def test_a_few_wild_rows_are_counted(rows, wild):
    assert pull(line(rows, 0, wild)).count == wild


@pytest.mark.parametrize("rows", [10, 30, 300])
@pytest.mark.parametrize("spread", [lambda x: 1.0, lambda x: x / 4])
def test_plain_noise_raises_no_alarm(rows, spread):
    assert not any(pull(line(rows, seed, spread=spread)) for seed in range(10))


def test_one_wild_row_among_thousands_pulls_too_little():
    assert pull(line(3_000, 0, 1)) is None


def test_huber_keeps_to_the_other_rows_and_least_squares_is_drawn_beside_it():
    frame = line(40, 1, 3)
    robust = core.fit(frame, target="y", degree=1, loss="huber")
    plain = least_squares_beside(robust.problem, Watch())
    assert robust.model.predict({"x": 10})[0] == pytest.approx(20, abs=0.5)
    assert plain.predict(plain.optimum, np.array([[10.0]])) == pytest.approx(
        np.polyval(np.polyfit(frame.x, frame.y, 1), 10)
    )


def test_a_long_tail_is_not_a_few_outliers():
    frame = line(1_000, 0)
    frame.loc[:249, "y"] += np.random.default_rng(1).exponential(12, 250)
    assert pull(frame) is None
    assert pull(line(1_000, 0, wild=100)).count == 100
