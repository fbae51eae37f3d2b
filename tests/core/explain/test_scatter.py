import numpy as np
import pandas as pd
from pytest import approx

import core
from core.explain.scatter import Scatter

NONE = np.array([], dtype=int)
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "age": RANDOM.uniform(20, 60, 3000),
        "smoker": pd.Categorical(RANDOM.choice(["no", "yes"], 3000)),
        "day": pd.date_range("2020-01-01", periods=3000),
    }
)
FRAME["cost"] = 2 * FRAME.age + 500 * (FRAME.smoker == "yes") + RANDOM.normal(size=3000)


def test_a_box_takes_every_row_inside_it_and_not_only_those_drawn():
    scatter = Scatter(FRAME, "cost", "age", None)
    assert len(scatter.included(NONE).rows) < 1100
    expected = FRAME.query("30 <= age <= 50 and cost > 300").index
    assert scatter.within([50, 30], [300, 1e4]).tolist() == expected.tolist()


def test_a_box_on_dates_and_on_levels():
    by_day = Scatter(FRAME, "cost", "day", None).within(["2020-01-02 13:00:00.5", "2020-01-05"], [0, 1e4])
    assert by_day.tolist() == [2, 3, 4]
    by_level = Scatter(FRAME, "cost", "smoker", None).within([0.6, 1.4], [0, 1e4])
    assert by_level.tolist() == FRAME.query("smoker == 'yes'").index.tolist()


def test_with_several_features_no_level_looks_like_an_outlier():
    features = ["age", "smoker"]
    model = core.fit(FRAME, target="cost", features=features, degree=1).model
    scatter = Scatter(FRAME, "cost", Scatter.choices(FRAME, "cost", features, model)[0], model)
    drawn = scatter.included(NONE)
    assert drawn.y == approx(np.interp(drawn.x, *scatter.curve(drawn)), abs=5)
    assert Scatter(FRAME, "cost", "age", model).curve(drawn) is None


def test_the_most_extreme_row_that_is_left_is_always_drawn():
    highest = FRAME.cost.nlargest(31).index.to_numpy()
    assert highest[-1] in Scatter(FRAME, "cost", "age", None).included(highest[:-1]).rows
