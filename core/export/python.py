"""A Python function that needs only the standard library."""

from typing import ClassVar

from core.dataset.features import Feature
from core.export.function import Function, indented, library_calls
from core.export.text import origin_of

_LEVEL_OF = '''\
def level_of(value, levels, other):
    """The level's number, forgiving stray spaces, and case unless it tells two levels apart."""
    text = "" if value is None or value != value else str(value)
    for fold in (str, str.casefold):
        found = [number for level, number in levels.items() if fold(level).split() == fold(text).split()]
        if len(found) == 1:
            break
    else:
        found = [other]
    if found[0] < 0:
        raise ValueError(f"{value!r} is not one of {list(levels)}")
    return found[0]'''

_ELAPSED = '''\
def elapsed(moment, origin, unit_seconds):
    """The time from the origin to a date, a datetime or ISO text."""
    if not isinstance(moment, datetime):
        moment = datetime.fromisoformat(str(moment).strip().replace("Z", "+00:00"))
    in_utc = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())
    return (in_utc - origin) / timedelta(seconds=unit_seconds)'''


class Python(Function):
    declaration = "{name} = {value}"
    level_of = "level_of({value}, {{{levels}}}, other={other})"
    spelling = "{text}: {level}"
    is_missing: ClassVar = dict.fromkeys(("number", "date"), '{0} in (None, "") or {0} != {0}')
    either = "{yes} if {test} else {no}"
    calls = library_calls(
        "math.",
        abs="abs({0})",
        max="max({0}, {1})",
        min="min({0}, {1})",
        greater="float({0} > {1})",
        equals="float({0} == {1})",
        if_zero="({1} if {0} == 0 else {2})",
    )

    def string(self, text: str) -> str:
        return repr(text)

    def origin(self, date: Feature) -> str:
        return repr(origin_of(date)).removeprefix("datetime.").replace(", 0, 0)", ")")

    def source(self) -> str:
        program, output, arguments = self.program, self.program.output, ", ".join(self.arguments)
        first, *rest = self.comment(
            date="A date is a date, a datetime or ISO text. One with a time zone is taken in UTC.",
            unseen="A level that is not listed raises ValueError.",
            empty="An empty value is None or NaN.",
            date_result="The result is a datetime.",
            classes="The result is a class. `probabilities` gives a dict with the probability of each.",
        )
        body = self.readings()
        if self.numbers() and not self.is_plain:
            no_answer = 'raise ValueError("A number is missing.")' if self.classes else "return math.nan"
            body += [f"if not math.isfinite({' + '.join(self.numbers())}):", f"    {no_answer}"]
        body += self.steps()
        second = []
        if self.classes:
            body += ["return {", *indented([f"{label}: {value}," for label, value in self.probabilities()]), "}"]
            second = [f"def probabilities({arguments}):", *indented(body)]
            no, yes = map(self.string, self.classes[:2])
            chosen = "max(chances, key=chances.get)"
            if program.threshold is not None:
                chosen = f"{yes} if chances[{yes}] >= {program.threshold} else {no}"
            body = [f"chances = probabilities({arguments})", f"return {chosen}"]
        elif output.kind == "date":
            body += self.result(f"return {self.origin(output)} + timedelta({output.unit}=(", "))")
        else:
            body += self.result("return ", "")

        imports = [] if self.is_plain else ["import math"]
        if program.has("date") or output.kind == "date":
            imports.append("from datetime import datetime, timedelta")
        parts = [
            "\n".join(imports),
            "\n".join([f"def {program.function}({arguments}):", *indented([f'"""{first}', *rest, '"""', *body])]),
            "\n".join(second),
            _LEVEL_OF if program.has("category") else "",
            _ELAPSED if program.has("date") else "",
        ]
        return "\n\n\n".join(filter(None, parts)) + "\n"
