"""Whether a column of numbers tells the time: years, or Unix times."""

import re

import numpy as np

from core.support.arrays import Floats

_TIME_NAME = re.compile(
    r"(?:^|[\W_])(?:years?|yr|fy|date|time|timestamp|epoch|jahr|ann[ée]e|a[ñn]o|anno|jaar|rok|år)(?:$|[\W_])|年", re.I
)
# Among several features, such a year is a property of the row and not its place in time.
_PROPERTY_NAME = re.compile(r"buil[dt]|birth|born|founded|made|model|construct|remod|renov", re.I)
_UNIX_TIMES = [(3e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]


def holds_time(name: str, values: Floats, alone: bool = True) -> bool:
    """`alone` says that it is the only numeric feature."""

    def within(low: float, high: float) -> bool:
        return not any((part < low).any() or (part > high).any() for part in (values[:100], values))

    if _TIME_NAME.search(name):
        return (alone or not _PROPERTY_NAME.search(name)) and any(
            within(*ends) for ends in [(1500, 2200), *_UNIX_TIMES]
        )
    if not (alone and within(1800, 2200)):
        return False
    distinct = np.unique(values[np.isfinite(values)])
    return bool(np.all(distinct % 1 == 0) and np.all(np.diff(distinct) == 1))
