import pandas as pd
import pytest

import core
from core.explain.diagnostics import lone_outlier
from core.support.watch import Watch


@pytest.mark.parametrize(("fourth", "degree", "outlier"), [(8.05, 1, None), (11, 1, 3), (80, 0, 3), (30, 0, 3)])
def test_a_slip_is_found_even_where_it_leaves_only_the_mean(fourth, degree, outlier):
    frame = pd.DataFrame({"x": range(1, 9), "y": [2, 4.1, 6, fourth, 10, 11.9, 14, 16]})
    result = core.fit(frame, target="y")
    assert (result.model.degree, lone_outlier(result, Watch())) == (degree, outlier)
