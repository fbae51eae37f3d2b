"""Independent answers, from scikit-learn and from plain loops, and the tables to ask them about."""

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


def noisy_table(rows=80, seed=0, draw="uniform", features=("x",), noise=0.5):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: getattr(random, draw)(size=rows) * 4 + 1 for name in features})
    total = frame.sum(axis=1) / len(features)
    return frame.assign(y=3 + 2 * np.sin(total) + 0.5 * frame[features[0]] + noise * random.normal(size=rows))


def term_maker(degree, intercept=True):
    scalers = [StandardScaler(with_mean=intercept) for _ in range(2)]
    return make_pipeline(scalers[0], PolynomialFeatures(degree, include_bias=False), scalers[1])


def pipeline(degree, lambda_=0.0, l1_share=0.0, rows=1, intercept=True):
    if degree == 0:
        return DummyRegressor()
    if not lambda_:
        solver = LinearRegression(tol=1e-15, fit_intercept=intercept)
    elif not l1_share:
        solver = Ridge(lambda_, solver="svd", fit_intercept=intercept)
    else:
        solver = ElasticNet(lambda_ / rows, l1_ratio=l1_share, tol=1e-14, max_iter=10**6, fit_intercept=intercept)
    return make_pipeline(term_maker(degree, intercept), solver)


def design_matrix(frame, degree, features=("x",)):
    terms = term_maker(degree).fit_transform(frame[list(features)].to_numpy())
    return np.column_stack([np.ones(len(frame)), terms])


def splits_of(dataset):
    """Each split's training and held-out rows, as places in the table."""
    plan, positions = dataset.plan, dataset.training.positions
    return [(positions[plan.indices(split.training)], positions[plan.indices(split.held_out)]) for split in plan.splits]


def held_out_errors(frame, features, splits, degree, lambda_=0.0, l1_share=0.0, intercept=True):
    x, y = frame[list(features)].to_numpy(), frame.y.to_numpy()
    return [
        pipeline(degree, lambda_, l1_share, len(train), intercept).fit(x[train], y[train]).predict(x[held]) - y[held]
        for train, held in splits
    ]
