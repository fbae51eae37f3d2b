import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import strikes

import core
from core.dataset.samples import Curve
from core.explain.panels import small_sample, three_fits
from core.support.watch import Watch
from core.tables import as_table


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({"degree": 1}, "underfit"),
        ({"degree": 0}, "underfit"),
        ({"degree": 5, "penalty": "ridge", "lambda_": 500}, "underfit"),
        ({"degree": 15}, "overfit"),
        ({"degree": 5, "max_iterations": 4}, "unfinished"),
        ({"degree": 5, "learning_rate": 2.5}, "diverged"),
    ],
)
def test_each_fault_is_named_and_its_remedy_gives_a_good_fit(settings, kind):
    result = core.fit(Curve().table(), target="y", **settings)
    assert result.verdict.kind == kind
    assert core.fit(result.dataset, result.settings, **result.verdict.remedy.changes).verdict.kind == "good fit"


@pytest.mark.parametrize("penalty", ["none", "ridge", "lasso"])
@pytest.mark.parametrize("shape", ["wave", "line", "cubic", "saturating"])
def test_the_automatic_choice_is_never_criticised(shape, penalty):
    verdict = core.fit(Curve(shape, 60).table(), target="y", penalty=penalty).verdict
    assert (verdict.kind, verdict.remedy) == ("good fit", None)


def panels_of(dataset):
    return [(panel.title, panel.scored.degree) for panel in three_fits(dataset, dataset.settings, Watch()).panels]


def test_where_the_best_is_a_line_underfit_is_the_mean():
    assert panels_of(core.prepare(Curve("line").table(), target="y"))[:2] == [("Underfit", 0), ("Fit", 1)]


def test_many_rows_leave_nothing_overfit_until_they_are_sampled():
    dataset = core.prepare(Curve("parabola", 20_000).table(), target="y")
    assert panels_of(dataset) == [("Underfit", 1), ("Fit", 2), ("Not overfit", 15)]
    assert panels_of(small_sample(dataset))[-1][0] == "Overfit"


def dose_response():
    random, dose = np.random.default_rng(2), np.append(0, np.geomspace(0.01, 100, 9))
    return pd.DataFrame(
        {"dose": dose, "sd": random.uniform(2, 6, 10), "alive": 8 + 90 / (1 + dose / 1.5) + random.normal(size=10)}
    )


def test_the_targets_own_errors_are_no_feature():
    result = core.fit(dose_response(), target="alive")
    assert (result.settings.features, result.verdict.kind) == (("dose",), "good fit")
    assert "'sd' was left out" in result.notes[0]


def test_one_columns_curve_is_named_where_it_beats_the_model_of_all():
    frame = dose_response().rename(columns={"sd": "humidity"})
    result = core.fit(frame, target="alive")
    assert result.verdict.remedy.changes == {"features": ("dose",)}
    assert core.open_table(as_table(frame)).settings.features == ("dose",)


def test_a_real_but_slight_effect_is_not_called_a_good_fit_and_gets_a_button():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3_000, 2)), columns=["a", "b"])
    result = core.fit(frame.assign(y=0.15 * frame.a + frame.b), target="y", features="a")
    assert (result.verdict.kind, result.verdict.remedy.changes["features"]) == ("weak fit", ("a", "b"))


def test_a_named_degree_is_judged_against_every_curve():
    frame = pd.DataFrame({"x": (x := np.geomspace(0.1, 50, 14)), "y": 9 * x / (1 + x) + np.cos(9 * x) / 20})
    result = core.fit(frame, target="y", degree=1)
    assert result.verdict.kind == "underfit"
    assert core.fit(frame, result.settings.changed(**result.verdict.remedy.changes)).validation.r2 > 0.99


def test_the_mean_is_never_called_overfit():
    verdict = core.fit(strikes.load_pandas().data, target="duration").verdict
    assert verdict.kind in ("no better than the mean", "weak fit")
