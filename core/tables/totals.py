"""Rows that sum up other rows, known by their arithmetic."""

from decimal import Decimal

import numpy as np

from core.tables.grid import Grid
from core.tables.spelling import is_value
from core.tables.strings import matches
from core.tables.trimming import MENTIONS_SUM, TOTAL_LABEL

SUMMARY_ROWS = 6  # at the foot of a table
MOST_COLUMNS = 12
SUBTOTALS_UP_TO = 50_000  # rows
BEYOND_CHANCE = 2e-3


@np.errstate(all="ignore")
def total_rows(grid: Grid, numbers: list[np.ndarray]) -> list[int]:
    """The positions of subtotals, of a total on top, and of the last rows where they hold sums or means."""
    numbers, count, found = numbers[:MOST_COLUMNS], len(grid.lines), []
    if not numbers or count < 3:
        return []
    if count <= SUBTOTALS_UP_TO:
        labelled = np.flatnonzero(np.any([matches(text, MENTIONS_SUM) for text in grid.columns[:3]], axis=0))
        for start, row in zip([0, *(labelled + 1)], labelled.tolist(), strict=False):
            found += [row] * any(_adds_up(column[row], column[start:row]) for column in numbers)
        numbers = [np.where(np.isin(np.arange(count), found), np.nan, column) for column in numbers]
        for row in {0, count - 1}:
            sums = [_adds_up(column[row], np.delete(column, row)) for column in numbers]
            # On top, a label such as "All regions" will do where the row holds the sum of several columns.
            is_overall = row == 0 and count > 4 and sum(sums) > max(1, len(sums) / 2) and 0 in grid.rows([0])[0].words
            found += [row] * (is_overall or (row in labelled and any(sums)))
    return sorted({*found, *_summary_rows(grid, numbers)})


def _adds_up(total: float, parts: np.ndarray) -> bool:
    return bool(np.isclose(total, np.nansum(parts), rtol=1e-6, atol=0) and np.count_nonzero(np.abs(parts) > 0) > 1)


def _summary_rows(grid: Grid, numbers: list[np.ndarray]) -> range:
    """Under any label or none: the last rows, if it is beyond chance that they hold the sums or means of the rest."""
    count = len(grid.lines)
    first = max(count - SUMMARY_ROWS, 3)
    heads = [_sum_and_count(column[:first]) for column in numbers]
    above, *rows = grid.rows(range(first - 1, count))
    place = next((place for place, cell in enumerate(above.cells) if cell), 0)
    for start, row in enumerate(rows, first):
        # A word or a gap where the rows above have a value is a label, and with no label a row must prove more.
        label = row.cells[place]
        is_odd = not label or is_value(label) != is_value(above.cells[place])
        chance = 0.02 if is_odd else 100.0 if is_value(label) else 1.0
        agreeing = 0
        for column, (total, filled) in zip(numbers, heads, strict=True):
            if not np.isnan(column[start]):
                tail = column[first:start]
                own = _chance(column[start], total + np.nansum(tail), filled + np.sum(~np.isnan(tail)), column[:start])
                chance, agreeing = chance * own, agreeing + (own < 1)
        if agreeing and chance <= BEYOND_CHANCE:
            # Under a row that says "Mean", one known statistic vouches for those that are not known.
            known = [_is_statistic(numbers, start, later) for later in range(start + 1, count)]
            if all(known) or (any(known) and TOTAL_LABEL.fullmatch(label)):
                return range(start, count)
    return range(0)


def _sum_and_count(values: np.ndarray) -> tuple[float, int]:
    total = values.sum()
    return (np.nansum(values), int(np.sum(~np.isnan(values)))) if np.isnan(total) else (total, len(values))


def _last_place(value: float) -> float:
    return 10.0 ** min(int(Decimal(repr(float(value))).normalize().as_tuple().exponent), 0)


def _chance(value: float, total: float, count: int, above: np.ndarray) -> float:
    """Roughly how often a row of data comes as near to the sum or the mean. Above 1 where it is near neither."""
    step = _last_place(value)
    # Parts that were rounded for show miss their sum by a little.
    is_sum = abs(value - total) <= 1e-9 * abs(total) + step / 2 * (count**0.5 if step < 1 or value > 1e3 else 0)
    if count < 2 or not (is_sum or abs(value - total / count) <= 0.6 * step + 1e-9 * abs(value)):
        return 30.0
    if (above == value).any():
        return 1.0
    if is_sum and abs(value) > np.nanmax(np.abs(above)):
        is_doubling = abs(value - 2 * above[-1]) <= step
        return 1.0 if is_doubling else max(0.1 * step / abs(value), 1e-4) * (50 if count < 5 else 1)
    if count >= 5 and step < min(map(_last_place, above[~np.isnan(above)][-50:])):  # it has digits that data lack
        return 1e-3
    return float(np.clip(step / (2.5 * np.nanstd(above)), 1e-3, 1))


def _is_statistic(numbers: list[np.ndarray], start: int, row: int) -> bool:
    """Whether most numbers of a row under a summary are some statistic of the rows above it."""
    agrees = []
    for value, above in ((column[row], column[:start][~np.isnan(column[:start])]) for column in numbers):
        if not np.isnan(value) and len(above) > 1:
            spread, count = above.std(ddof=1), len(above)
            known = [above.sum(), above.mean(), np.median(above), above.min(), above.max(), count, above.std()]
            known += [spread, spread**2, spread / count**0.5, 100 * spread / above.mean(), np.ptp(above)]
            agrees.append(np.isclose(value, known, atol=0.6 * _last_place(value)).any())
    return bool(2 * sum(agrees) >= len(agrees))
