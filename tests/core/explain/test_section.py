import numpy as np
import pandas as pd
import pytest

import core
from core.explain import Section, parameters_by_level

RANDOM = np.random.default_rng(0)


def section_of(x, y, **settings):
    return Section.of(core.fit(pd.DataFrame({"x": x, "y": y}), target="y", **settings).problem)


def test_axes_are_logarithmic_over_several_decades_and_not_for_one_value_near_zero():
    doses = np.geomspace(0.01, 1000, 30)
    both = section_of(doses, doses**0.8, degree=1)
    assert (both.log_x, both.log_y) == (True, True)
    assert np.diff(np.log(both.backdrop.axis)) == pytest.approx(np.log(1e5) / 159)
    even = np.linspace(1e-6, 10, 30)
    assert section_of(even, even + 1, degree=1).offers_logs == (False, False)


def test_a_dose_of_zero_has_a_place_on_a_logarithmic_axis():
    doses = np.append(0, np.geomspace(0.01, 1000, 11))
    backdrop = section_of(doses, doses / (5 + doses), curve="saturation").backdrop
    assert backdrop.log_x
    assert backdrop.training.x.min() == backdrop.zero_at == backdrop.axis[0] == pytest.approx(0.001)
    assert len(backdrop.training.x) == 12


@pytest.mark.parametrize("log", [(), ("y",)])
def test_points_moved_by_the_other_features_lie_on_an_exact_curve(log):
    frame = pd.DataFrame(RANDOM.uniform(1, 2, (50, 3)), columns=["a", "b", "c"])
    raw = frame.a + 4 * frame.b + 0.5 * frame.c
    fit = core.fit(frame.assign(y=np.exp(raw) if log else raw), target="y", degree=1, log=log)
    section = Section.of(fit.problem)
    dots = section.backdrop.training
    held = frame.a.mean() + 4 * dots.x + 0.5 * frame.c.mean()
    assert section.feature.name == "b"
    assert dots.y == pytest.approx(np.exp(held) if log else held, rel=1e-6)


def test_each_levels_parameters_stand_in_its_own_row():
    x = np.tile([0.5, 1, 2, 4, 8, 16], 2)
    frame = pd.DataFrame({"x": x, "enzyme": np.repeat(["wild", "mutant"], 6)})
    frame["y"] = np.repeat([100, 40], 6) * x / (np.repeat([2, 5], 6) + x) + RANDOM.normal(0, 1e-3, 12)
    table = parameters_by_level(core.fit(frame, target="y", features=["x", "enzyme"], curve="saturation").model)
    estimates = table.loc[["wild", "mutant"], ["Vmax", "Km"]].map(lambda cell: float(cell.split(" ± ")[0]))
    assert estimates.to_numpy() == pytest.approx(np.array([[100, 2], [40, 5]]), rel=1e-3)
