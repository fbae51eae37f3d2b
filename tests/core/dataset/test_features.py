import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core import InputError
from tests.oracles import noisy_table


def with_gaps():
    frame = noisy_table(200, features=("a", "b")).assign(kind=list("pq") * 100)
    frame["y"] += frame.b + 2 * (frame.kind == "q")
    frame.loc[::10, "b"], frame.loc[5::20, "kind"] = np.nan, None
    return frame


@pytest.mark.parametrize(
    ("settings", "rows"),
    [({}, 200), ({"degree": 1}, 170), ({"empty_cells": "drop"}, 170), ({"degree": 1, "empty_cells": "fill"}, 200)],
    ids=str,
)
def test_empty_cells_are_filled_where_auto_chooses_or_it_is_asked(settings, rows):
    frame = with_gaps()
    result = core.fit(frame, target="y", **settings)
    assert result.rows_used == np.isfinite(result.model.predict(frame)).sum() == rows


def test_a_fill_is_the_median_of_the_training_rows_alone():
    frame = with_gaps()
    dataset = core.prepare(frame, target="y", test_share=0.5)
    assert dataset.features[1].fill == approx(frame.b[dataset.training.positions].median(), abs=1e-7)
    assert dataset.features[1].fill != approx(frame.b.median(), abs=1e-7)


def test_an_unreadable_value_is_not_taken_for_an_empty_one():
    model = core.fit(with_gaps(), target="y").model
    predicted = model.predict({"a": [2, 2, 2], "b": ["NA", "", "oops"], "kind": ["p", "p", "p"]})
    assert np.isfinite(predicted).tolist() == [True, True, False]


def test_hundreds_of_levels_are_usable_and_an_unseen_one_gets_a_prediction():
    random = np.random.default_rng(0)
    town = np.minimum(random.zipf(1.2, 4_000), random.integers(1, 600, 4_000))
    frame = noisy_table(4_000).assign(town=[f"town {chr(65 + n % 26)}{chr(65 + n // 26)}" for n in town])
    frame["y"] += random.normal(0, 3, 600)[town]
    result = core.fit(frame, target="y")
    assert result.validation.r2 > 0.7
    assert "pooled" in " ".join(result.notes)
    assert np.isfinite(result.model.predict({"x": 2, "town": "Atlantis"})).all()
    assert "'town' was left out: it has" in " ".join(core.fit(frame, target="y", degree=1).notes)


def test_a_column_that_is_dropped_costs_no_rows():
    frame = noisy_table(40).assign(flat=[1.0, np.nan] * 20)
    result = core.fit(frame, target="y", features=["x", "flat"], degree=1)
    assert (result.rows_used, result.notes) == (40, ["'flat' was dropped: it is constant."])


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["no", "yes"] * 10, ("no", "yes")),
        (["ill"] * 5 + ["well"] * 15, ("well", "ill")),
        ([1.0] * 15 + [0.0] * 5, (0, 1)),
        ([True, False] * 10, (False, True)),
        (list("cab") * 6 + ["a", "b"], ("a", "b", "c")),
    ],
)
def test_the_positive_class_comes_last(values, labels):
    assert core.prepare(noisy_table(20).assign(y=values), target="y").labels == labels


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["a"] * 20, "only one class"),
        (["a"] * 10 + ["b"] * 9 + ["c"], "'c' of 'y' has only one row"),
        ([f"name {chr(65 + n)}" for n in range(20)], "ids or names"),
    ],
)
def test_a_target_that_has_no_classes_to_learn_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        core.fit(noisy_table(20).assign(y=values), target="y")


def test_folds_are_stratified():
    frame = noisy_table(200).assign(y=["rare"] * 20 + ["usual"] * 180)
    dataset = core.prepare(frame, target="y")
    assert {int(dataset.training.y[part].sum()) for part in dataset.plan.parts} == {2}


def test_prepared_rows_serve_every_curve_and_are_renewed_for_any_other_setting():
    dataset = core.prepare(noisy_table().assign(w=pd.Series(range(1, 81))), target="y", features="x")
    assert all(core.prepare(dataset, **each) is dataset for each in ({"degree": 3}, {"curve": "power"}, {"start": 1}))
    assert all(core.prepare(dataset, **each) is not dataset for each in ({"seed": 1}, {"weights": "w"}, {"log": "x"}))
