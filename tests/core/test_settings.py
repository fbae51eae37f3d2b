import pytest

import core
from core import InputError, Settings
from core.settings import DEFAULTS
from tests.oracles import noisy_table


@pytest.mark.parametrize(
    ("named", "implied"),
    [
        ({"batch_size": 8}, {"optimizer": "mini-batch"}),
        ({"batch_size": 8, "optimizer": "sgd"}, {"optimizer": "sgd"}),
        ({"l1_ratio": 0.3}, {"penalty": "elastic-net", "curve": "polynomial"}),
        ({"momentum": 0.5}, {"update": "momentum"}),
        ({"repeats": 3}, {"cv": "holdout", "curve": "auto"}),
        ({"degree": "auto"}, {"curve": "polynomial"}),
        ({"learning_rate": 0.1}, {"curve": "polynomial"}),
        ({"learning_rate": 0.1, "curve": "auto"}, {"curve": "auto"}),
        ({"learning_rate": 0.1, "formula": "a*x"}, {"shape": "formula"}),
        ({"seed": 3, "weighting": "1/y"}, {"curve": "auto"}),
    ],
    ids=str,
)
def test_a_setting_that_belongs_to_a_method_selects_it(named, implied):
    assert DEFAULTS.named(**named).pick(implied) == implied


def test_a_keyword_selects_as_a_flag_does():
    assert core.fit(noisy_table(), target="y", degree=1, batch_size=8).run.steps_per_epoch == 10


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ({"curve": "saturation"}, {"learning_rate": 0.1}, {"curve": "saturation"}),
        ({}, {"learning_rate": 0.1}, {"curve": "auto"}),
        ({"formula": "a*x"}, {"degree": 3}, {"shape": "polynomial"}),
        ({"degree": 3, "penalty": "ridge", "lambda_": 1}, {"curve": "peak"}, {"degree": "auto", "penalty": "none"}),
        ({"update": "adam"}, {"penalty": "lasso"}, {"update": "plain"}),
        ({"penalty": "ridge", "lambda_": 2}, {"penalty": "lasso"}, {"lambda_": "auto"}),
        ({"start": (1, 2)}, {"textbook": True, "degree": 1}, {"start": (1, 2)}),
        ({"learning_rate": 0.1}, {"optimizer": "auto"}, {"method": "auto"}),
        ({"weighting": "1/y"}, {"sd": "s"}, {"weighting": "none"}),
        ({"target": "y", "features": ["x", "z"]}, {"target": "x"}, {"features": ("y", "z")}),
    ],
    ids=str,
)
def test_what_would_no_longer_make_sense_gives_way(before, change, after):
    assert Settings(**before).changed(**change).pick(after) == after


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"curve": "power", "degree": 2}, "setting of the polynomial"),
        ({"curve": "power", "formula": "a*x"}, "not both"),
        ({"weights": "w", "sd": "s"}, "Use one of them"),
        ({"formula": "x" * 3_000}, "at most 2,000 characters"),
    ],
)
def test_settings_that_clash_are_refused(named, message):
    with pytest.raises(InputError, match=message):
        DEFAULTS.named(**named)
