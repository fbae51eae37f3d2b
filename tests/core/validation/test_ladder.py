import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.datasets import make_circles, make_moons

import core
from core.objective.losses import Logistic, Multinomial, Poisson, Squared, SquaredLog
from core.support.watch import Watch
from core.validation.ladder.pieces import shapes_of
from core.validation.ladder.ridge import Ridge
from core.validation.ladder.single import best_single
from tests.outside import outside


def normal(rows, columns, seed=0):
    """The features, and one more column of noise."""
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pd.DataFrame(values[:, 1:]).add_prefix("x"), values[:, 0]


def tangled(rows=300, seed=0):
    x, noise = normal(rows, 5, seed)
    return x.assign(y=x.x0 + np.sin(2 * x.x1) + x.x2 * x.x3 + 0.3 * noise)


def parts(model):
    return {term.part for term in model.curve.terms}


def r2(model, frame, target="y"):
    return 1 - np.mean((model.predict(frame) - frame[target]) ** 2) / np.var(frame[target])


def test_it_finds_the_curve_and_the_product_and_says_so():
    fit = core.fit(tangled(), target="y")
    assert [part for part in parts(fit.model) if "×" in part] == ["x2 × x3"]
    assert "x1" in fit.search.story
    assert "x2 × x3" in fit.search.story
    on_new_rows = r2(fit.model, tangled(2_000, seed=1))
    assert on_new_rows > 0.93
    assert fit.validation.r2 == pytest.approx(on_new_rows, abs=0.03)


def test_each_rung_can_be_asked_for_again():
    frame = tangled().assign(y=lambda frame: np.exp(frame.y / 2))
    fit = core.fit(frame, target="y")
    assert isinstance(fit.model.loss, SquaredLog)
    for candidate in fit.search.candidates[1:]:
        again = core.fit(frame, fit.settings.changed(**candidate.changes)).problem.candidate
        assert (again.curve.size, again.lambda_, again.loss.name) == (
            candidate.curve.size,
            candidate.lambda_,
            "squared",
        )


def test_plain_lines_win_where_they_do_as_well():
    x, noise = normal(120, 3)
    frame = x.assign(y=1 + x @ [2, -1, 0.5] + noise)
    model, oracle = core.fit(frame, target="y").model, sm.OLS(frame.y, sm.add_constant(x)).fit()
    assert model.coefficients == pytest.approx(oracle.params.to_numpy())
    assert model.std_errors == pytest.approx(oracle.bse.to_numpy())


@pytest.mark.parametrize("columns", [3, 12])
def test_exact_data_give_exact_coefficients(columns):
    x, _ = normal(100, columns)
    model = core.fit(x.assign(y=-1 + 2 * x.x0 + 5 * x.x1**2), target="y").model
    found = {name: value for name, value in zip(model.term_names, model.coefficients, strict=True) if abs(value) > 1e-6}
    assert found == pytest.approx({"intercept": -1, "x0": 2, "x1²": 5})


@pytest.mark.slow
def test_noise_is_the_mean():
    fits = [core.fit(x.assign(y=noise), target="y") for x, noise in (normal(60, 30, seed) for seed in range(6))]
    assert [fit.verdict.kind for fit in fits] == ["no better than the mean"] * 6


def test_more_terms_than_rows_is_no_refusal():
    x, noise = normal(50, 520)
    fit = core.fit(x.assign(y=3 * x.x0 + 0.3 * noise), target="y", rung="lines", folds=3)
    assert fit.validation.r2 > 0.5
    assert any("no room" in note for note in fit.notes)


def test_counts_get_a_count_scale():
    x, _ = normal(400, 3)
    frame = x.assign(y=np.random.default_rng(0).poisson(np.exp(1 + x.x0 + 0.5 * x.x1)))
    model = core.fit(frame, target="y", curve="additive", rung="lines").model
    assert isinstance(model.loss, Poisson)
    assert model.coefficients == pytest.approx([1, 1, 0.5, 0], abs=0.08)


def test_a_target_that_is_never_negative_gets_no_negative_prediction():
    x, noise = normal(100, 2)
    model = core.fit(x.assign(y=20 + 3 * x.x0 + x.x1 + noise), target="y").model
    assert model.predict({"x0": [-100], "x1": [0]})[0] >= 0


def test_an_empty_cell_can_carry_meaning():
    x, noise = normal(300, 2)
    is_empty = np.arange(300) % 4 == 0
    frame = x.assign(x0=x.x0.mask(is_empty), y=np.where(is_empty, 4, x.x0) + x.x1 + 0.2 * noise)
    predicted = core.fit(frame, target="y").model.predict({"x0": [np.nan, 0.0], "x1": [0.0, 0.0]})
    assert predicted == pytest.approx([4, 0], abs=0.15)


def test_a_date_gives_the_cycles_that_pay():
    x, noise = normal(1_000, 1)
    minutes = np.random.default_rng(0).integers(0, 3 * 365 * 24 * 60, 1_000)
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(minutes, unit="m")
    frame = x.assign(when=when, y=x.x0 + (when.day_of_week > 4) + np.sin(when.hour / 4) + 0.2 * noise)
    model = core.fit(frame, target="y").model
    assert {"weekday of when", "hour of when"} <= parts(model)
    assert "month of when" not in parts(model)
    friday, saturday = model.predict({"x0": [0, 0], "when": ["2021-06-04 23:00", "2021-06-05 23:00"]})
    assert saturday - friday == pytest.approx(1, abs=0.1)


def test_rows_of_little_weight_hardly_count():
    frame = tangled(400).assign(w=np.repeat([1.0, 1e-4], 200))
    frame.loc[200:, "y"] += 50 * normal(200, 1, seed=2)[1]
    assert r2(core.fit(frame, target="y", weights="w").model, tangled(1_000, seed=1)) > 0.88


@pytest.mark.parametrize("make", [make_moons, make_circles])
def test_two_features_get_a_curved_boundary(make):
    (x, y), (new_x, new_y) = (make(300, noise=0.05, random_state=seed) for seed in (0, 1))
    model = core.fit(pd.DataFrame(x, columns=["a", "b"]).assign(y=y), target="y").model
    assert np.mean(model.predict(pd.DataFrame(new_x, columns=["a", "b"])) == new_y) > 0.95


def test_separable_classes_get_a_finite_model():
    x, _ = normal(80, 2)
    frame = x.assign(y=np.select([x.x0 > 0.5, x.x0 > -0.5], ["c", "b"], "a"))
    fit = core.fit(frame, target="y")
    assert fit.status == "converged"
    assert np.abs(fit.model.coefficients).max() < 200
    assert np.mean(fit.model.predict(frame) == frame.y) > 0.95


@pytest.mark.parametrize("loss", [Squared(), Poisson(), Logistic(labels=("a", "b")), Multinomial(labels=tuple("abc"))])
def test_the_search_ends_near_the_optimum_of_the_model_that_it_writes_out(loss):
    frame = tangled().assign(y=lambda frame: pd.qcut(frame.y, len(loss.classes) or 9, labels=False))
    fit = core.fit(frame, target="y", curve="additive", loss=loss.name)
    problem = fit.problem
    assert problem.objective.value(problem.candidate.near) == pytest.approx(problem.optimum_cost, rel=0.02)


def test_the_left_out_values_are_those_of_refits():
    dataset = core.prepare(tangled(30), target="y")
    rows, every = dataset.training, np.arange(30)
    ridge = Ridge(rows, every, Squared(), Watch())
    ridge.add([piece for shapes in shapes_of(dataset.features, rows.x) for piece in shapes.straight], 0.5)
    ridge.tune(2)
    table, penalty = ridge.table, np.diag([0, *ridge.strengths])
    refits = [
        np.linalg.solve(table[:, kept] @ table[:, kept].T + penalty, table[:, kept] @ rows.y[kept]) @ table[:, row]
        for row, kept in ((row, every != row) for row in every)
    ]
    assert ridge.left_out_raw() == pytest.approx(refits, abs=1e-6)


def test_the_search_can_be_abandoned():
    with pytest.raises(core.InputError, match="limit"):
        core.fit(tangled(), target="y", watch=Watch(seconds=0))


@pytest.mark.parametrize(("second", "all_do_better"), [(0.0, False), (1.0, True)])
def test_all_features_are_compared_with_the_best_one(second, all_do_better):
    x, noise = normal(200, 4)
    fit = core.fit(x.assign(y=2 * x.x2**2 + second * x.x0 + noise / 2), target="y")
    single = best_single(fit.search, Watch())
    assert (single.name, single.all_do_better) == ("x2", all_do_better)


@pytest.mark.parametrize(("name", "term", "coefficient"), [("ten-features", "f0²", 5), ("year-and-parabola", "x²", 1)])
def test_a_square_among_idle_features_is_found(name, term, coefficient):
    model = core.fit(pd.read_csv(outside(f"choices/{name}.csv")), target="y").model
    assert model.coefficients[model.term_names.index(term)] == pytest.approx(coefficient, rel=0.02)


@pytest.mark.slow
def test_a_slice_of_the_real_tables_does_as_well_as_the_best_baselines():
    cases = json.loads(outside("tables/tables.json").read_text(encoding="utf-8"))
    gaps = []
    for case in [case for case in cases if case["task"] == "number"][::5]:
        frame = pd.read_csv(outside("tables") / case["file"])
        is_test = np.arange(len(frame)) % 4 == 3
        score = r2(core.fit(frame[~is_test], target=case["target"]).model, frame[is_test], case["target"])
        assert score > case["baselines"]["linear"] - 0.1, case["file"]
        gaps.append(score - max(case["baselines"].values()))
    assert np.mean(gaps) > -0.02


def test_a_few_subjects_do_not_count_as_many_rows():
    def table(subjects, seed):
        (x, own_noise), (dose, noise) = normal(subjects.max() + 1, 3, seed), normal(len(subjects), 1, seed + 100)
        frame = x.iloc[subjects].assign(subject=subjects, dose=dose.x0.to_numpy())
        return frame.assign(y=frame.dose + np.sin(2 * frame.dose) + own_noise[subjects] + 0.3 * noise)

    fits = [core.fit(table(np.repeat(np.arange(15), 20), seed), target="y", groups="subject") for seed in range(4)]
    assert np.mean([r2(fit.model, table(np.arange(1_000), 9)) for fit in fits]) > 0.42


def test_a_small_textbook_table_of_classes_gets_the_textbook_fit():
    hours = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.25, 3.5, 4, 4.25, 4.5, 4.75, 5, 5.5]
    passed = [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1]
    fit = core.fit(pd.DataFrame({"hours": hours, "passed": passed}), target="passed")
    assert fit.model.coefficients == pytest.approx(sm.Logit(passed, sm.add_constant(hours)).fit(disp=0).params)
    assert fit.validation.log_loss < 0.5
    assert fit.verdict.kind == "good fit"


@pytest.mark.parametrize(("name", "target"), [("spector", "GRADE"), ("committee", "BILLS104")])
def test_a_plain_effect_in_few_rows_is_not_given_up_for_the_constant(name, target):
    fit = core.fit(getattr(sm.datasets, name).load_pandas().data, target=target)
    assert fit.model.degree != 0
    assert not fit.verdict.kind.startswith("no better")
