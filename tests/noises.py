"""Tables with a known curve and known noise, and how often a fit's intervals hold the truth."""

import numpy as np
import pandas as pd

import core
from core.model.intervals import bands, coefficient_table

SLOPE = 2.0
CURVES = {
    "line": lambda x: 1 + SLOPE * x,
    "weak line": lambda x: 0.08 * x,
    "mild curve": lambda x: x + 0.03 * (x - 5) ** 2,
    "sine": lambda x: 1.5 * np.sin(x),
}


def autoregressive(x, random, correlation=0.7):
    errors = random.normal(size=len(x))
    for place in range(1, len(x)):
        errors[place] = correlation * errors[place - 1] + np.sqrt(1 - correlation**2) * errors[place]
    return errors


NOISES = {
    "even": lambda x, random: random.normal(size=len(x)),
    "growing": lambda x, random: 0.5 * x * random.normal(size=len(x)),
    "humped": lambda x, random: (0.3 + 2 * np.exp(-((x - 5) ** 2) / 4)) * random.normal(size=len(x)),
    "skewed": lambda x, random: random.exponential(size=len(x)) - 1,
    "growing and skewed": lambda x, random: 0.5 * x * (random.gamma(2, 0.5, len(x)) - 1),
    "heavy tails": lambda x, random: random.standard_t(3, len(x)),
    "serial": autoregressive,
}


def table(curve, noise, rows, seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.uniform(0, 10, rows))
    return pd.DataFrame({"x": x, "y": CURVES[curve](x) + NOISES[noise](x, random)})


def coverage(curve, noise, rows, runs, **settings):
    """The shares of new rows, of the true curve and of true slopes that 95% intervals hold, and their mean width."""
    found = []
    for seed in range(runs):
        model = core.fit(table(curve, noise, rows, seed), target="y", **settings).model
        new = table(curve, noise, 400, 10_000 + seed)
        widths, truth = bands(model, model.encode(new)), CURVES[curve](new.x)
        holds = (widths.prediction[0] <= new.y) & (new.y <= widths.prediction[1])
        slope = coefficient_table(model).iloc[-1]
        found.append(
            {
                "prediction": holds.mean(),
                "low tenth": holds[:40].mean(),
                "top tenth": holds[-40:].mean(),
                "band": np.mean((widths.confidence[0] <= truth) & (truth <= widths.confidence[1])),
                "slope": slope.low <= SLOPE <= slope.high if settings == {"degree": 1} else np.nan,
                "width": np.mean(widths.prediction[1] - widths.prediction[0]),
                "adjusted": "Adjusted" in model.uncertainty.method,
            }
        )
    return pd.DataFrame(found).astype(float).mean().to_dict()
