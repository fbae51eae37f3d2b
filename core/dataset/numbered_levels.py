"""A column such as Run = 1, 2, 3 beside a curve's x is a category, though it holds numbers."""

import re

from core.limits import MAX_LEVELS
from core.settings import AUTO, NAMED_CURVES, Settings
from core.tables import Table, column_kind

_LABEL_NAME = re.compile(
    r"(?:run|plate|batch|lot|assay|experiment|series|group|rep(?:licate)?|subject|patient|animal)"
    r"[\s_.-]*(?:id|no\.?|nr\.?|number|#)?",
    re.IGNORECASE,
)
_ROWS_LOOKED_AT = 20_000


def numbered_levels(table: Table, settings: Settings, features: tuple[str, ...]) -> tuple[str, ...]:
    """At most one. It takes a name like a label's, unless a named curve leaves it no other use."""
    is_named = settings.shape in NAMED_CURVES
    if not (settings.formula or (len(features) == 2 and (is_named or settings.shape == AUTO))):
        return ()
    if sum(is_quantity(table, name) for name in features) < 2:
        return ()
    free = [name for name in features if name.lower() not in settings.formula.lower() and name not in settings.log]
    possible = [name for name in free if (is_named or _LABEL_NAME.fullmatch(name)) and _has_few_values(table, name)]
    return tuple(possible if len(possible) == 1 else filter(_LABEL_NAME.fullmatch, possible))[:1]


def is_quantity(table: Table, name: str) -> bool:
    return column_kind(table.frame[name]) in ("number", "date")


def _has_few_values(table: Table, name: str) -> bool:
    """Whole numbers, with several rows each."""
    cells = table.frame[name].head(_ROWS_LOOKED_AT).dropna()
    is_whole = column_kind(cells) == "number" and not (cells % 1).any()
    return is_whole and cells.nunique() <= min(MAX_LEVELS, len(cells) / 3)
