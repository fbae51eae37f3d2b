"""A series as the search sees it: the rows in time order, and every term that a model of them might use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.curves.basis import INTERCEPT, Basis, Term
from core.curves.clock import Clock
from core.curves.expression import input_at
from core.curves.season import Season, adjective, possible_seasons
from core.curves.spline import bend_terms, empty_mark, level_terms, line_term, place_knots
from core.curves.trend import Knots
from core.dataset.features import Feature
from core.dataset.rows import Rows, sample_places
from core.errors import InputError
from core.settings import AUTO
from core.support.arrays import Floats, Indices

_FEWEST_CYCLES = 1.7  # with fewer, a season cannot be told from the trend
_ROWS_PER_TERM = 1.6
_ROWS_PER_BEND, _MOST_BENDS = 25, 4
_MOST_ROWS, _LATEST_ROWS = 16_000, 4_000


@dataclass(frozen=True, eq=False)
class Block:
    """Terms that are tested together: a season's, or those of a feature beside time."""

    terms: tuple[Term, ...]
    orders: Indices  # of each term, rising; the higher orders add detail
    season: Season | None = None


@dataclass(frozen=True, eq=False)
class History:
    clock: Clock
    rows: Rows  # in time order; of a long series, the latest and a sample of the others
    times: Floats

    @classmethod
    def of(cls, clock: Clock, rows: Rows) -> "History":
        times = clock.times(rows.x)
        if np.any(times[1:] < times[:-1]):
            order = np.argsort(times, kind="stable")
            rows, times = rows[order], times[order]
        if len(rows) > _MOST_ROWS:
            earlier = sample_places(len(rows) - _LATEST_ROWS, _MOST_ROWS - _LATEST_ROWS)
            kept = np.append(np.union1d(earlier, [0]), np.arange(len(rows) - _LATEST_ROWS, len(rows)))
            rows, times = rows[kept], times[kept]
        return cls(clock, rows, times)

    @cached_property
    def starts(self) -> Indices:
        """The first row of each moment."""
        return np.flatnonzero(np.diff(self.times, prepend=-np.inf))

    @cached_property
    def moments(self) -> Floats:
        return self.times[self.starts]

    @cached_property
    def knots(self) -> Knots:
        return Knots.of(self.moments)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.rows.weights is None else self.rows.weights

    @cached_property
    def seasons(self) -> list[Season]:
        return possible_seasons(self.clock, self.rows, self.moments)

    def blocks(self, season: str) -> list[Block]:
        """For this value of the `season` setting."""
        fewest_cycles = _FEWEST_CYCLES if season == AUTO else 0.9
        seasons = [each for each in self.seasons if self.knots.span >= fewest_cycles * each.period]
        seasons = [each for each in seasons if season in (AUTO, each.name)]
        if not seasons and season not in (AUTO, "none"):
            raise InputError(
                f"A {adjective(season)} season needs a whole {season} of rows, with several in each {season}, and "
                f"{self.clock.feature.name!r} does not show that. Set the season to auto."
            )
        blocks, room = [], int(len(self.moments) / _ROWS_PER_TERM)
        for each in seasons:
            if room > 0:
                blocks.append(Block(each.terms[:room], np.array(each.harmonics[:room]), each))
                room -= len(blocks[-1].terms)
        others = [place for place in range(len(self.clock.features)) if place not in self.clock.places]
        return blocks + [self._block_of(self.clock.features[place], place) for place in others]

    def _block_of(self, feature: Feature, place: int) -> Block:
        if feature.is_category:
            levels = tuple(level_terms(feature, place)[1:])
            return Block(levels, np.ones(len(levels), dtype=int))
        knots = place_knots(self.rows.x[place], min(len(self.rows) // _ROWS_PER_BEND, _MOST_BENDS))
        line = line_term(feature, place)
        first = [line] if feature.fill is None else [line, empty_mark(feature, place)]
        bends = bend_terms(input_at(place), knots, line.name, line.part) if len(knots) > 2 else []
        return Block((*first, *bends), np.array([1] * len(first) + [2] * len(bends)))

    def table(self, terms: Sequence[Term]) -> Floats:
        """(terms, rows)"""
        return Basis(name="seasonal", terms=(INTERCEPT, *terms)).jacobian(None, self.rows.x)[1:]
