"""The tables on offer before an upload. Links name them, so a key and its rows must never change."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import plotly.data

from core import InputError, Settings
from core.dataset.samples import textbook_table
from core.storage.project import Project, Sample
from core.tables import Table
from dashboard import made_up, made_up_classes

GENERATED = "generated"


@dataclass(frozen=True)
class Offer:
    title: str
    rows: Callable[[Sample], pd.DataFrame]
    settings: Settings


def _textbook(sample: Sample) -> pd.DataFrame:
    return textbook_table(sample.name)


def _from_plotly(sample: Sample) -> pd.DataFrame:
    frame = getattr(plotly.data, sample.name)().drop(columns="species_id", errors="ignore")
    return frame.astype({name: float if column.dtype.kind in "if" else "category" for name, column in frame.items()})


def _on(target: str, *features: str) -> Settings:
    return Settings(target=target, features=features)


_Y_ON_X = _on("y", "x")
_OF_A_HOUSE = ("area", "bedrooms", "age", "km to station", "district", "garden", "photos in listing")
_PRICE_LINE = Settings(target="price", features=("size",), degree=1)

OFFERS = {
    GENERATED: Offer("Generated curve", lambda sample: sample.curve.table(), _Y_ON_X),
    "clearance": Offer("A curve: a drug's half-life", lambda _: made_up.clearance(), _on("concentration", "hours")),
    "standards": Offer(
        "A calibration: assay standards", lambda _: made_up.standards(), _on("absorbance", "concentration")
    ),
    "houses": Offer("A wide table: house prices", lambda _: made_up.houses(), _on("price", *_OF_A_HOUSE)),
    "visitors": Offer("A series: monthly visitors", lambda _: made_up.visitors(), _on("visitors", "month")),
    "exam": Offer("Yes or no: passing an exam", lambda _: made_up_classes.exam(), _on("passed", "hours")),
    "moons": Offer("Classes: two moons", lambda _: made_up_classes.moons(), _on("moon", "x1", "x2")),
    "rings": Offer("Classes: rings", lambda _: made_up_classes.rings(), _on("ring", "x1", "x2")),
    "species": Offer(
        "Classes: iris species (real)",
        lambda _: _from_plotly(Sample("iris")),
        _on("species", "petal_length", "petal_width"),
    ),
    "faults": Offer("A rare class: failing machines", lambda _: made_up_classes.faults(), _on("fails", "vibration")),
    "rentals": Offer(
        "Counts: boats hired",
        lambda _: made_up_classes.rentals(),
        _on("boats hired", "temperature").but(loss="poisson"),
    ),
    "slips": Offer("Outliers: a slipping gauge", lambda _: made_up_classes.slips(), _on("stretch", "load")),
    "exact-line": Offer("A line you can see", _textbook, _PRICE_LINE),
    "prices": Offer("A line you cannot see", _textbook, _PRICE_LINE),
    "five-points": Offer("Five points", _textbook, _Y_ON_X),
    "tips": Offer("Restaurant tips (real)", _from_plotly, _on("tip", "total_bill")),
    "iris": Offer("Iris flowers (real)", _from_plotly, _on("petal_width", "petal_length")),
}


def sample_project(name: str, **settings: object) -> Project:
    return Project(Sample(name), OFFERS[name].settings.but(**settings))


def sample_table(sample: Sample) -> Table:
    if sample.name not in OFFERS:
        raise InputError(f"There is no sample called {sample.name[:40]!r}. It may come from a newer Descent Lab.")
    frame = OFFERS[sample.name].rows(sample)
    return Table(OFFERS[sample.name].title, frame, pd.RangeIndex(1, len(frame) + 1))
