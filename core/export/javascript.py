"""A JavaScript function, for a browser or Node."""

from core.dataset.features import SECONDS_IN, Feature
from core.export.function import Function, block_comment, indented, string_list
from core.export.text import origin_of

_LEVEL_OF = r"""// The level's place in the list, forgiving case and stray spaces.
function level_of(value, levels) {
    const key = (text) => String(text).trim().replace(/\s+/g, " ").toLowerCase();
    const place = value == null ? -1 : levels.map(key).indexOf(key(value));
    if (place === -1) throw new RangeError(`${value} is not one of ${levels.join(", ")}`);
    return place;
}"""

_ELAPSED = r"""// The time from the origin to a Date or ISO text. Date.parse alone would read the text as local time.
function elapsed(moment, origin, unitSeconds) {
    const text = (moment instanceof Date ? moment.toISOString() : String(moment)).trim();
    const parts = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
    const [, date, day, time = "00:00", fraction = 0, zone = "Z"] = parts ?? [];
    const whole = Date.parse(`${date}T${time}${zone}`);
    if (Number.isNaN(whole) || new Date(date).getUTCDate() !== Number(day)) {
        throw new RangeError(`${text} is not an ISO date`);
    }
    return ((whole - Date.parse(origin)) / 1000 + Number(fraction)) / unitSeconds;
}"""


class JavaScript(Function):
    declaration = "const {name} = {value};"
    square_root = "Math.sqrt"

    def indicator(self, place: int, level: int) -> str:
        return f"({self.locals[place]} === {level} ? 1 : 0)"

    def level_of(self, argument: str, feature: Feature) -> str:
        return f"level_of({argument}, [{string_list(feature.levels)}])"

    def elapsed(self, argument: str, date: Feature) -> str:
        return f"elapsed({argument}, {_origin(date)}, {SECONDS_IN[date.unit]})"

    def source(self) -> str:
        description, output = self.description, self.description.output
        comment = self.comment(
            date="A date is a Date, taken in UTC, or ISO text, which is in UTC unless it names a zone.",
            category="A level that is not listed throws a RangeError.",
            date_result="The result is a Date, to be read in UTC.",
        )
        if output.kind == "date":
            opening = f"return new Date(Date.parse({_origin(output)}) + Math.round({1000 * SECONDS_IN[output.unit]} * ("
            result = self.statement(opening, ")));")
        else:
            result = self.statement("return ", ";")
        # Arithmetic would take null and "" for 0.
        numbers = [name for name, each in zip(self.arguments, self.features, strict=True) if each.kind == "number"]
        missing = [f'if ([{", ".join(numbers)}].some((x) => x == null || x === "")) return NaN;'] * bool(numbers)
        head = f"function {description.name}({', '.join(self.arguments)}) {{"
        parts = [
            "\n".join([*block_comment(comment), head, *indented([*missing, *self.declarations(), *result]), "}"]),
            _LEVEL_OF * description.has("category"),
            _ELAPSED * description.has("date"),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"


def _origin(date: Feature) -> str:
    return f'"{origin_of(date).isoformat()}Z"'
