import pytest

import core
from core.dataset.samples import Curve
from core.explain.panels import small_sample, three_fits
from core.support.watch import Watch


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
