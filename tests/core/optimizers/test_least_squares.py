import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import ElasticNet
from sklearn.preprocessing import scale

import core


@pytest.mark.parametrize(("penalty", "share"), [("lasso", 1.0), ("elastic-net", 0.5)])
def test_the_path_of_a_table_wider_than_it_is_long_equals_scikit_learns(penalty, share):
    random, lambdas = np.random.default_rng(4), [0.3, 3.0, 30.0, 3e4]
    x = random.normal(size=(60, 150))
    y = x[:, :5] @ [3, -2, 1, 4, -1] + random.normal(size=60)
    dataset = core.prepare(pd.DataFrame(x).assign(y=y), target="y", degree=1, penalty=penalty)
    for lambda_ in lambdas:
        theta = core.fit(dataset, lambda_=lambda_).problem.optimum
        expected = ElasticNet(lambda_ / 60, l1_ratio=share, tol=1e-13, max_iter=10**6).fit(scale(x), y).coef_
        assert theta[1:] == approx(expected, abs=1e-7)
        assert ((theta[1:] == 0) == (expected == 0)).all()
