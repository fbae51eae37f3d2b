"""One SQL expression. It is standard SQL except for dates, which have no standard and follow SQLite."""

from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.description import Description, Syntax
from core.export.text import origin_of, spellings

_DATES = (
    "Dates are ISO text, read by SQLite's JULIANDAY to the millisecond. In PostgreSQL, define it once with:",
    "CREATE FUNCTION julianday(timestamp) RETURNS numeric RETURN EXTRACT(EPOCH FROM $1) / 86400;",
)


class _Sql(Syntax):
    def __init__(self, description: Description) -> None:
        self.inputs = description.inputs
        self.conditions = [
            self._is_among(each.feature, each.feature.levels) for each in self.inputs if each.feature.is_category
        ]
        self.unused = {place for place, each in enumerate(self.inputs) if not each.feature.is_category}

    def variable(self, place: int) -> str:
        self.unused.discard(place)
        variable = self.inputs[place]
        return self.group(self.moved(self._encoded(variable.feature), variable), variable.is_moved)

    def indicator(self, place: int, level: int) -> str:
        feature = self.inputs[place].feature
        return f"CASE WHEN {self._is_among(feature, feature.levels[level : level + 1])} THEN 1 ELSE 0 END"

    def root(self, text: str) -> str:
        self.conditions.append(f"{text} >= 0")  # some databases would fail the whole query for one such row
        return f"SQRT({text})"

    def _encoded(self, feature: Feature) -> str:
        if feature.kind == "number":
            return f"CAST({_column(feature)} AS DOUBLE PRECISION)"
        # A Julian day is only good to 40 µs, so the difference is rounded back to the whole milliseconds it came from.
        days = f"JULIANDAY({_column(feature)}) - JULIANDAY({_origin(feature)})"
        return f"(ROUND(({days}) * 86400000) / {self.number(1000.0 * SECONDS_IN[feature.unit])})"

    def _is_among(self, feature: Feature, levels: tuple[str, ...]) -> str:
        options = dict.fromkeys(option for level in levels for each in spellings(level) for option in _lowered(each))
        return f"LOWER(TRIM(CAST({_column(feature)} AS TEXT))) IN ({', '.join(options)})"


def sql(description: Description) -> str:
    syntax = _Sql(description)
    value = "\n".join(syntax.signed(description.arithmetic(syntax)))
    output = description.output
    if output.kind == "date":
        days = f"({value}) / {syntax.number(86_400 / SECONDS_IN[output.unit])}"
        value = f"STRFTIME('%Y-%m-%d %H:%M:%f', JULIANDAY({_origin(output)}) + {days})"
    # NULL spreads through arithmetic by itself, but not from a column whose coefficients are all zero.
    present = [f"{_column(description.inputs[place].feature)} IS NOT NULL" for place in sorted(syntax.unused)]
    if conditions := syntax.conditions + present:
        value = "CASE WHEN " + "\n  AND ".join(conditions) + f"\nTHEN {value}\nEND"
    else:
        value = f"({value})"

    more = ["A level that is not listed gives NULL."] if description.has("category") else []
    more += _DATES if description.has("date") else ["The result is ISO text, from SQLite."] * (output.kind == "date")
    return "/* " + "\n   ".join(description.comment(more=more)).replace("\n   \n", "\n\n") + " */\n" + value


def _column(feature: Feature) -> str:
    if "\0" in feature.name or not feature.name:
        raise InputError(f"No SQL column can have the name {feature.name!r}. Rename the column and fit again.")
    return '"' + feature.name.replace('"', '""') + '"'


def _origin(date: Feature) -> str:
    return _string(origin_of(date).isoformat(" "))


def _lowered(level: str) -> list[str]:
    """SQLite's LOWER knows only ASCII, so other letters are listed in each of their usual cases."""
    if level.isascii():
        return [_string(level.lower())]
    cases = (level, level.lower(), level.upper(), level.title())
    return [f"LOWER({_string(case)})" for case in cases if case.casefold() == level.casefold()]


def _string(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || CHAR(0) || '") + "'"
