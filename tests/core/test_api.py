import json
import re
from decimal import Decimal

import mpmath
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core
from core import InputError
from tests.oracles import design_matrix, noisy_table, pipeline
from tests.outside import cases, outside

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{n}" for n in range(1, 6))]


@pytest.mark.parametrize("case", cases("hard"))
def test_hard_cases(case):
    frame = core.read_table(outside(f"hard/{case['file']}")).frame
    settings = {name: case[name] for name in ("target", "features", "degree", "penalty")} | {"lambda_": case["lambda"]}
    if "error" in case:
        with pytest.raises(InputError, match=case["error"]):
            core.fit(frame, **settings)
        return
    assert core.fit(frame, **settings).model.predict(frame) == approx(case["predictions"], rel=1e-9)
    if "loo_rmse" in case:
        scores = core.fit(frame, **settings, cv="leave-one-out").validation
        assert (scores.rmse, scores.r2) == approx((case["loo_rmse"], case["loo_r2_pooled"]))
        assert core.fit(frame, **settings).validation.r2 == approx(case["loo_r2_pooled"], abs=0.02)


@pytest.mark.parametrize("case", cases("files"))
def test_real_files(case):
    frame = core.read_table(outside(f"files/{case['file']}")).frame
    result = core.fit(frame, target=case["target"], features=case["features"], degree=case["degree"])
    assert (result.rows_used, result.train.r2) == (case["rows_used"], approx(case["r2"], abs=1e-12))


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_digits(name):
    certified = json.loads(outside("nist/certified.json").read_text())[name]
    frame = core.read_table(outside(f"nist/{name}.csv")).frame
    features = [column for column in frame if column != "y"]
    result = core.fit(
        frame, target="y", features=features, degree=certified["degree"], intercept=certified["intercept"]
    )
    assert result.model.coefficients == approx(np.array(certified["coefficients"], float), rel=1e-13, abs=0)
    assert result.model.std_errors == approx(np.array(certified["std_errors"], float), rel=1e-12, abs=0)
    assert result.train.r2 == approx(float(certified["r_squared"]), abs=1e-13)


def exact_predictions(x, y, degree):
    with mpmath.workdps(120):
        centre, scale = mpmath.mpf(x.mean()), mpmath.mpf(x.std())
        terms = mpmath.matrix([[((value - centre) / scale) ** power for power in range(degree + 1)] for value in x])
        return np.array(list(terms * mpmath.lu_solve(terms.T * terms, terms.T * mpmath.matrix(y.tolist()))), float)


@pytest.mark.parametrize(
    ("x_unit", "x_offset", "y_unit", "y_offset"),
    [(1, 0, 1, 0), (1e-9, 0, 1e12, 0), (1e4, 1.7e9, 1e-8, 0), (5, 2000, 1, 1e8)],
)
@pytest.mark.parametrize("degree", [1, 4, 9, 15])
def test_the_default_is_the_optimum_in_any_units(degree, x_unit, x_offset, y_unit, y_offset):
    table = noisy_table(40, seed=degree)
    frame = pd.DataFrame({"x": table.x * x_unit + x_offset, "y": table.y * y_unit + y_offset})
    result = core.fit(frame, target="y", degree=degree)
    expected = exact_predictions(frame.x.to_numpy(), frame.y.to_numpy(), degree)
    assert result.model.predict(frame) == approx(expected, rel=0, abs=1e-7 * frame.y.std())
    assert result.run.history.ending == "arrived", "the exact solver must not be hiding a broken descent"
    assert 20 < result.iterations < 300


@pytest.mark.parametrize("seed", range(8))
def test_skewed_x_is_fitted_or_refused_with_a_degree_that_works(seed):
    frame = noisy_table(60, seed, "lognormal")
    frame.loc[0, "x"] *= 10**seed
    try:
        result = core.fit(frame, target="y", degree=15)
    except InputError as error:
        highest = int(re.search(r"Use degree (\d+) or lower", str(error))[1])
        result = core.fit(frame, target="y", degree=highest)
    expected = exact_predictions(frame.x.to_numpy(), frame.y.to_numpy(), result.model.degree)
    assert result.model.predict(frame) == approx(expected, rel=0, abs=1e-5 * frame.y.std())
    assert result.run.history.ending == "arrived"


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("penalty", "lambda_", "share"), [("none", 0, 0), ("ridge", 3, 0), ("lasso", 2, 1), ("elastic-net", 2, 0.5)]
)
def test_several_features_equal_scikit_learn(penalty, lambda_, share, intercept):
    frame = noisy_table(200, features=("a", "b", "c"))
    model = core.fit(frame, target="y", degree=2, penalty=penalty, lambda_=lambda_, intercept=intercept).model
    x = frame[["a", "b", "c"]]
    assert model.predict(frame) == approx(
        pipeline(2, lambda_, share, 200, intercept).fit(x, frame.y).predict(x), abs=1e-8
    )


@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize("lambda_", [1e-4, 0.03, 5])
@pytest.mark.parametrize("degree", [2, 7, 11, 15])
def test_l1_meets_its_optimality_conditions(degree, lambda_, share):
    frame = noisy_table(70, degree)
    theta = core.fit(frame, target="y", degree=degree, penalty="elastic-net", l1_ratio=share, lambda_=lambda_).run.theta
    X = design_matrix(frame, degree)
    pull = (frame.y.to_numpy() - X @ theta) @ X - lambda_ * (1 - share) * np.append(0, theta[1:])
    active = np.flatnonzero(theta[1:]) + 1
    assert pull[0] == approx(0, abs=1e-8)
    assert pull[active] == approx(lambda_ * share * np.sign(theta[active]), abs=1e-7)
    assert np.abs(pull[1:]).max() <= lambda_ * share + 1e-7


def test_raw_ridge_penalises_the_raw_coefficients():
    frame = noisy_table()
    X = np.vander(frame.x, 4, increasing=True)
    expected = np.linalg.solve(X.T @ X + np.diag([0, 2, 2, 2]), X.T @ frame.y)
    assert core.fit(
        frame, target="y", degree=3, penalty="ridge", lambda_=2, scaling="none"
    ).model.coefficients == approx(expected)


def test_a_curve_per_level_equals_separate_fits():
    frame = noisy_table(90).assign(group=list("abc") * 30)
    frame["y"] *= np.tile([1, 2, -1], 30)
    model = core.fit(frame, target="y", features=["x", "group"], degree=2, per_level=True).model
    for _, rows in frame.groupby("group"):
        assert model.predict(rows) == approx(np.polyval(np.polyfit(rows.x, rows.y, 2), rows.x))


def test_a_curve_per_smoker_lifts_the_insurance_fit():
    frame = core.read_table(outside("files/insurance.csv")).frame
    settings = {"target": "charges", "features": list(frame.columns[:-1]), "degree": 1}
    assert [round(core.fit(frame, **settings, per_level=each).validation.r2, 2) for each in (False, True)] == [
        0.75,
        0.84,
    ]


def test_constant_and_redundant_features_are_dropped_and_named():
    frame = noisy_table(features=("a", "b")).assign(flat=7.3, total=lambda rows: rows.a + rows.b)
    result = core.fit(frame, target="y", features=["flat", "a", "b", "total"], degree=2)
    assert ["'flat'" in result.notes[0], "'total'" in result.notes[1]] == [True, True]
    expected = core.fit(frame, target="y", features=["a", "b"], degree=2).model.predict(frame)
    assert result.model.predict(frame[["a", "b"]]) == approx(expected)


def test_a_yes_no_column_does_not_bar_higher_degrees():
    frame = noisy_table().assign(on=[0.0, 1.0] * 40)
    assert core.fit(frame, target="y", features=["x", "on"], degree=2).model.term_names == [
        "intercept",
        "x",
        "on",
        "x²",
        "x·on",
    ]


def test_dates_count_days_from_a_stated_origin():
    frame = pd.DataFrame({"day": pd.date_range("2024-02-27 12:00", periods=20), "y": 3 * np.arange(20.0)})
    result = core.fit(frame, target="y")
    assert (result.model.features[0].origin, result.search.scheme) == ("2024-02-27T00:00:00", "forward")
    assert result.model.coefficients == approx([-1.5, 3])
    assert result.model.predict({"day": ["2024-03-28T12:00"]}) == approx([90])


def test_rows_are_left_out_only_for_gaps_in_use():
    frame = noisy_table(20).assign(unused=np.nan)
    frame.loc[[2, 5], "x"] = [np.nan, np.inf]
    assert core.fit(frame, target="y", features="x").rows_used == 18


def test_two_rows_give_their_line_and_a_constant_target_its_value():
    assert core.fit(pd.DataFrame({"x": [1, 3], "y": [2, 8]}), target="y").model.coefficients == approx([-1, 3])
    flat = core.fit(pd.DataFrame({"x": [1, 2, 3, 4], "y": 0.1}), target="y", features="x")
    assert (flat.model.coefficients, flat.train.r2) == (approx([0.1]), None)


def test_prepared_rows_give_the_same_fit_as_the_table():
    frame = noisy_table()
    dataset = core.prepare(frame, target="y")
    for degree in (9, 2, 12):
        assert core.fit(dataset, degree=degree).validation.mse == approx(
            core.fit(frame, target="y", degree=degree).validation.mse
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "kind", "loss": "squared"}, "holds labels"),
        ({"target": "yy"}, 'no column "yy"'),
        ({"features": ["y"]}, "cannot also be a feature"),
        ({"features": ["label"], "degree": 1}, "a category may have 50"),
        ({"degree": 21}, "from 0 to 20"),
        ({"degree": 20, "features": ["x", "b", "c"]}, "limit is 500"),
        ({"learning_rate": -1}, "Learning rate must be"),
        ({"learning_rate": float("nan")}, "Learning rate must be"),
        ({"lambda_": 2}, "without a penalty"),
        ({"penalty": "lasso", "update": "adam"}, "plain proximal steps"),
        ({"degree": 1, "start": [1, 2, 3]}, "Give 2 values"),
        ({"degre": 1}, "Did you mean 'degree'"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    frame = noisy_table(features=("x", "b", "c")).assign(kind=list("ab") * 40, label=[f"n{n}" for n in range(80)])
    with pytest.raises(InputError, match=message):
        core.fit(frame, **{"target": "y", "features": ["x"]} | settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x,y\n1,MM\n2,MM\n3,0.4\n4,MM\n5,0.7\n", "If 'MM' means no value"),
        (b"x,y\n1,2:58:50\n2,2:55:18\n3,2:36:54\n", "write it in seconds or minutes"),
        (b"x,y\nAl,1\nBo,2\nCy,4\nDi,3\n", "differs in every row"),
    ],
)
def test_a_column_that_cannot_be_fitted_gets_its_own_remedy(content, message):
    with pytest.raises(InputError, match=message):
        core.fit(core.read_table(content).frame, target="y", features=["x"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(150))
def test_any_settings_on_any_small_table_give_a_model_or_the_products_own_error(seed):
    random = np.random.default_rng(seed)

    def any_of(*options):
        return options[random.integers(len(options))]

    rows = any_of(2, 3, 5, 12, 60, 230)
    columns = {
        "x": random.normal(size=rows) * any_of(1, 1e-12, 1e9) + any_of(0, 2000),
        "few": random.integers(0, 3, rows),
        "level": random.choice(list("abc"), rows, p=[0.7, 0.28, 0.02]),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 20, rows), "D"),
    }
    frame = pd.DataFrame(columns).assign(y=random.normal(size=rows) * any_of(0, 1, 1e20) + any_of(0, 5))
    settings = {
        "features": random.permutation(list(columns))[: any_of(1, 1, 2, 4)].tolist(),
        "degree": any_of("auto", "auto", 0, 1, 3),
        "intercept": any_of(True, True, False),
        "per_level": any_of(True, False),
        "scaling": any_of("standard", "standard", "none"),
        "penalty": any_of("none", "none", "ridge", "lasso"),
        "cv": any_of("auto", "auto", "holdout", "leave-one-out", "forward", "k-fold"),
        "test_share": any_of(0, 0, 0.3),
    } | any_of(
        {}, {}, {"optimizer": any_of("batch", "sgd", "mini-batch"), "max_iterations": 40}, {"learning_rate": 1e9}
    )
    if settings["penalty"] == "lasso":
        settings["degree"] = 1
    try:
        result = core.fit(frame, target="y", **settings)
    except InputError as error:
        # A table with rows to spare and a sound feature is refused only for a degree that its other features lack.
        is_ample = rows >= 60 and np.ptp(frame.x) > 1e-6 and "x" in settings["features"]
        assert not is_ample or re.search("Use degree|Add rows or a penalty|leave-one-out", str(error), re.I), error
        assert str(error).endswith(".")
        return
    assert "nan" not in str(result.verdict).split()
    if result.model:
        reloaded = core.load_model(result.model.to_json().encode())
        np.testing.assert_array_equal(reloaded.predict(frame), result.model.predict(frame))
        errors = result.model.predict(frame.iloc[result.dataset.training.positions]) - result.dataset.training.y
        assert result.train.rmse == approx(np.sqrt(np.mean(errors**2)), rel=1e-4, abs=1e-5 * np.abs(frame.y).max())
        assert len(result.score_table) >= 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "convert",
    [
        lambda days: days.dt.date,
        lambda days: days.dt.to_period("D"),
        lambda days: days.dt.tz_localize("Asia/Tokyo"),
        lambda days: days.dt.date.astype("date32[pyarrow]"),
        lambda days: days - days[0],
        lambda days: days.dt.day.astype(object),
        lambda days: days.dt.day.astype("Int64"),
        lambda days: days.dt.day.map(lambda day: Decimal(int(day))),
    ],
)
def test_any_pandas_type_of_number_or_moment_is_a_slope_and_no_category(convert):
    frame = pd.DataFrame({"x": convert(pd.Series(pd.date_range("2024-01-01", periods=20))), "y": np.arange(20.0)})
    model = core.fit(frame, target="y").model
    assert model.term_names == ["intercept", "x"]
    assert model.predict(frame) == approx(frame.y)


def test_a_level_that_looks_like_a_number_matches_that_number():
    frame = noisy_table(30).assign(cylinders=pd.Categorical(["4", "6", "8"] * 10))
    model = core.fit(frame, target="y", degree=1).model
    assert model.predict({"x": 2, "cylinders": 6.0}) == approx(model.predict({"x": [2], "cylinders": ["6"]}))
    assert np.isfinite(model.predict({"x": [2, 2], "cylinders": [4, None]})).tolist() == [True, False]


def test_by_default_every_column_but_a_label_is_a_feature():
    content = "id,date,dose,group,y\n" + "".join(
        f"{n},2024-01-{n:02},{n},{'ab'[n % 2]},{n * n % 7}\n" for n in range(1, 9)
    )
    assert core.prepare(core.read_table(content.encode()).frame, target="y").settings.features == (
        "date",
        "dose",
        "group",
    )


@pytest.mark.parametrize("rare", [1, 2])
def test_a_rare_yes_or_level_does_not_hide_the_curve(rare):
    frame = noisy_table(100, noise=0.1).assign(promo=[1.0] * rare + [0.0] * (100 - rare))
    frame["y"] = (frame.x - 3) ** 2 + frame.y / 100
    assert core.fit(frame, target="y").validation.r2 > 0.9
    assert core.fit(frame.assign(promo=frame.promo == 1), target="y", per_level=True).model.degree >= 2


def test_more_features_than_rows_needs_a_penalty_only_for_a_named_degree():
    frame = noisy_table(10, features=[f"x{n}" for n in range(15)])
    assert np.isfinite(core.fit(frame, target="y").model.predict(frame)).all()
    with pytest.raises(InputError, match="Add rows or a penalty"):
        core.fit(frame, target="y", degree=1)


def test_calls_that_are_put_wrongly_get_the_products_own_error(tmp_path):
    frame = noisy_table(features=("a", "b"))
    model = core.fit(frame, target="y", degree=1).model
    for call, message in (
        (lambda: core.fit(frame, "y"), "by its name"),
        (lambda: core.fit([1, 2], target="y"), "DataFrame"),
        (lambda: model.predict({"a": [1, 2], "b": [1, 2, 3]}), "same length"),
        (lambda: model.predict_proba(frame), "no classes"),
        (lambda: model.save(tmp_path / "absent" / "model.json"), "cannot be saved"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_a_dataframe_is_typed_as_a_file_is():
    path = outside("files/insurance.csv")
    from_pandas, from_file = (
        core.fit(each, target="charges", degree=1) for each in (pd.read_csv(path), core.read_table(path))
    )
    assert from_pandas.model.coefficients == approx(from_file.model.coefficients)
    assert round(from_pandas.train.r2, 2) == 0.75


@pytest.mark.parametrize(
    ("file", "features"),
    [("files/insurance.csv", 6), ("choices/ten-features.csv", 1), ("choices/leaked-target.csv", 1)],
)
def test_a_table_opens_on_all_columns_only_where_they_do_clearly_better(file, features):
    assert len(core.open_table(core.read_table(outside(file))).features) == features


@pytest.mark.parametrize(
    ("name", "start", "scheme"),
    [
        ("Fiscal Year", 1950, "forward"),
        ("timestamp", 1.7e9, "forward"),
        ("year built", 1950, "k-fold"),
        ("weight", 1950, "k-fold"),
    ],
)
def test_time_is_recognised_beside_other_features(name, start, scheme):
    assert core.prepare(noisy_table(60).assign(**{name: start + np.arange(60)}), target="y").plan.scheme == scheme


def test_a_log_that_passes_midnight_and_quoted_names():
    frame = core.read_table(b"'time','y'\n22:00,0\n23:00,1\n00:00,2\n01:00,3\n02:00,4\n").frame
    assert core.fit(frame, target="y", degree=1).model.coefficients == approx([-22, 1])


def test_changing_the_table_afterwards_does_not_reach_prepared_rows():
    frame = noisy_table()
    expected, dataset = core.fit(frame, target="y", degree=2).train.mse, core.prepare(frame, target="y")
    frame.loc[:40, ["x", "y"]] = 0.0
    assert core.fit(dataset, degree=2).train.mse == approx(expected)
