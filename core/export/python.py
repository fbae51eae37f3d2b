"""A Python function that needs only the standard library."""

from core.dataset.features import SECONDS_IN, Feature
from core.export.function import Function, indented
from core.export.text import origin_of

_LEVEL_OF = r'''def level_of(value, levels):
    """The level's place in the list, forgiving case, stray spaces and 4.0 for 4."""
    texts = (" ".join(str(each).casefold().split()) for each in [*levels, value])
    *known, given = (re.sub(r"^(-?\d+)\.0$", r"\1", text) for text in texts)
    if value is None or value != value or given not in known:
        raise ValueError(f"{value!r} is not one of {levels}")
    return known.index(given)'''

_ELAPSED = '''\
def elapsed(moment, origin, unit_seconds):
    """The time from the origin to a date, a datetime or ISO text."""
    if not isinstance(moment, datetime):
        moment = datetime.fromisoformat(str(moment).strip().replace("Z", "+00:00"))
    in_utc = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())
    return (in_utc - origin) / timedelta(seconds=unit_seconds)'''


class Python(Function):
    declaration = "{name} = {value}"
    square_root = "math.sqrt"

    def indicator(self, place: int, level: int) -> str:
        return f"({self.locals[place]} == {level})"

    def level_of(self, argument: str, feature: Feature) -> str:
        return f"level_of({argument}, {list(feature.levels)!r})"

    def elapsed(self, argument: str, date: Feature) -> str:
        return f"elapsed({argument}, {_origin(date)}, {SECONDS_IN[date.unit]})"

    def source(self) -> str:
        description, output = self.description, self.description.output
        first, *rest = self.comment(
            date="A date is a date, a datetime or ISO text. One with a time zone is taken in UTC.",
            category="A level that is not listed raises ValueError.",
            date_result="The result is a datetime.",
        )
        if output.kind == "date":
            result = self.statement(f"return {_origin(output)} + timedelta({output.unit}=(", "))")
        else:
            result = self.statement("return ", "")
        body = [f'"""{first}', *rest, '"""', *self.declarations(), *result]

        imports = ["import math"] * self.takes_root + ["import re"] * description.has("category")
        imports += ["from datetime import datetime, timedelta"] * (description.has("date") or output.kind == "date")
        parts = [
            "\n".join(imports),
            "\n".join([f"def {description.name}({', '.join(self.arguments)}):", *indented(body)]),
            _LEVEL_OF * description.has("category"),
            _ELAPSED * description.has("date"),
        ]
        return "\n\n\n".join(filter(None, parts)) + "\n"


def _origin(date: Feature) -> str:
    return repr(origin_of(date)).removeprefix("datetime.").replace(", 0, 0)", ")")
