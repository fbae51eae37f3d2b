"""Which columns become the features of a named curve or a formula."""

from core.curves.parser import columns_in
from core.dataset.columns import with_columns
from core.dataset.numbered_levels import is_quantity, numbered_levels
from core.errors import InputError
from core.settings import NAMED_CURVES, Settings
from core.tables import Table


def with_features(table: Table, settings: Settings) -> Settings:
    """As `with_columns`. A formula's columns are its features, beside any category that was named."""
    if settings.shape not in ("formula", *NAMED_CURVES) or not settings.target:
        return with_columns(table, settings)
    named = tuple(map(table.column_named, settings.features))
    target = table.column_named(settings.target)
    if settings.formula and (used := columns_in(settings.formula, list(table.frame), target)):
        wanted = tuple(dict.fromkeys([*used, *named]))
        return with_columns(table, settings.but(features=[*used, *_categories(table, settings, wanted)]))

    settings = with_columns(table, settings)
    categories = _categories(table, settings, settings.features)
    quantities = [name for name in settings.features if name not in categories]
    if len(quantities) != 1:
        found = f"{', '.join(map(repr, quantities[:6]))} could each be it" if quantities else "there is none"
        raise InputError(
            f"This curve needs one feature of numbers or dates as its x, and {found}. "
            "Choose one feature, or type a formula that names its columns."
        )
    return settings if named or len(categories) < 2 else settings.but(features=quantities)


def _categories(table: Table, settings: Settings, features: tuple[str, ...]) -> list[str]:
    numbered = numbered_levels(table, settings, features)
    return [name for name in features if name in numbered or not is_quantity(table, name)]
