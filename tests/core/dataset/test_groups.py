import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import core
from tests.oracles import noisy_table, splits_of
from tests.outside import outside


def replicated(settings=8, each=3):
    x = np.repeat(np.arange(settings) * 1.5, each)
    return pd.DataFrame({"x": x, "y": x + np.random.default_rng(0).normal(size=len(x))})


def shared_values(dataset, column):
    return {value for train, held in splits_of(dataset) for value in set(column[train]) & set(column[held])}


@pytest.mark.parametrize(
    "frame", [replicated(), replicated(70, 2), pd.concat([noisy_table(60)] * 2, ignore_index=True)], ids=len
)
def test_no_reading_has_its_twin_in_the_training_rows(frame):
    dataset = core.prepare(frame, target="y", test_share=0.2)
    assert not shared_values(dataset, frame.x)
    assert not set(frame.x[dataset.test.positions]) & set(frame.x[dataset.training.positions])
    assert sorted([*dataset.training.positions, *dataset.test.positions]) == list(frame.index)


@pytest.mark.parametrize("settings", [{"cv": "k-fold"}, {"groups": "none"}])
def test_an_explicit_scheme_keeps_the_textbooks_folds(settings):
    frame = replicated(30)
    ours = [sorted(held) for _, held in splits_of(core.prepare(frame, target="y", **settings))]
    assert ours == [sorted(held) for _, held in KFold(10, shuffle=True, random_state=0).split(frame)]


@pytest.mark.parametrize("cv", ["auto", "k-fold", "leave-one-out", "holdout"])
def test_a_named_column_is_held_out_together_under_any_scheme(cv):
    frame = noisy_table(90).assign(plate=np.tile(list("abcdefghi"), 10))
    dataset = core.prepare(frame, target="y", groups="Plate", cv=cv)
    assert dataset.settings.features == ("x",)
    assert not shared_values(dataset, frame.plate)


def test_a_subject_is_found_though_its_rows_differ():
    frame = noisy_table(120).assign(patient=np.repeat(np.arange(12), 10))
    assert not shared_values(core.prepare(frame, target="y"), frame.patient)


def test_a_rating_is_no_set_of_replicates():
    frame = replicated(5, 200).assign(y=lambda rows: rows.y - rows.x + 3 * (rows.x == 3))
    assert core.fit(frame, target="y").validation.r2 > 0.5


def test_triplicates_give_a_line_and_say_how_they_were_held_out():
    result = core.fit(core.read_table(outside("choices/triplicates.csv")), target="y")
    assert result.model.degree == 1
    assert "held out together" in " ".join(result.notes)


@pytest.mark.parametrize("features", [(), ("age",)])
def test_subjects_measured_many_times_show_no_effect(features):
    result = core.fit(core.read_table(outside("choices/subjects.csv")), target="y", features=features, test_share=0.2)
    assert (result.model.degree, result.verdict.kind) == (0, "no better than the mean")
