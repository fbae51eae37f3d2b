"""Made-up tables that look like real work. NumPy has frozen `RandomState`, so a link keeps its rows."""

import numpy as np
import pandas as pd


def clearance() -> pd.DataFrame:
    """A drug with a half-life of 3.5 hours, measured twice at each time."""
    hours = np.repeat([0.5, 1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24], 2)
    concentration = 48 * 0.5 ** (hours / 3.5) + np.random.RandomState(3).normal(0, 0.35, len(hours))
    return pd.DataFrame({"hours": hours, "concentration": np.abs(concentration).round(2)})


def standards() -> pd.DataFrame:
    """An immunoassay's threefold dilution series in duplicate, with an EC50 of 25."""
    concentration = np.repeat(0.1 * 3.0 ** np.arange(10), 2).round(1)
    absorbance = 0.06 + 2.4 / (1 + (25 / concentration) ** 1.1)
    absorbance += np.random.RandomState(2).normal(0, 0.02, len(concentration))
    return pd.DataFrame({"concentration": concentration, "absorbance": absorbance.round(3)})


def houses(rows: int = 600) -> pd.DataFrame:
    """Area counts for more in the centre, age and distance bend, and two columns count for nothing."""
    random = np.random.RandomState(4)
    area = random.lognormal(4.6, 0.35, rows).round()
    age = random.uniform(0, 110, rows).round()
    to_station = random.gamma(2, 0.9, rows).round(1)
    district = random.choice(["Centre", "Harbour", "Hills", "Outskirts"], rows, p=[0.2, 0.2, 0.25, 0.35])
    garden = random.choice(["yes", "no"], rows)
    per_square_metre = pd.Series(district).map({"Centre": 4.2, "Harbour": 3.2, "Hills": 3.0, "Outskirts": 2.0})
    price = 40 + area * per_square_metre + 0.03 * (age - 60) ** 2 + 120 * np.exp(-to_station) + 25 * (garden == "yes")
    return pd.DataFrame(
        {
            "area": area,
            "bedrooms": (area / 35 + random.normal(0, 0.6, rows)).clip(1).round(),
            "age": age,
            "km to station": to_station,
            "district": pd.Categorical(district),
            "garden": pd.Categorical(garden),
            "photos in listing": random.poisson(14, rows).astype(float),
            "price": (price + random.normal(0, 24, rows)).round(),
        }
    )


def visitors() -> pd.DataFrame:
    """Eight years of a museum's monthly visitors: they grow, and so does the summer peak."""
    months = pd.date_range("2017-01-01", periods=96, freq="MS")
    season = np.array([0.72, 0.78, 0.9, 1.05, 1.08, 1.15, 1.42, 1.48, 1.02, 0.95, 0.72, 0.85])[months.month - 1]
    count = 8_000 * 1.006 ** np.arange(96) * season * np.random.RandomState(5).lognormal(0, 0.03, 96)
    return pd.DataFrame({"month": months, "visitors": count.round()})
