"""A JavaScript function, for a browser or Node."""

from typing import ClassVar

from core.dataset.features import SECONDS_IN
from core.export.function import Function, braced, indented, library_calls

_LEVEL_OF = r"""// The level's number, forgiving stray spaces, and case unless it tells two levels apart.
function level_of(value, levels, other) {
    const tidy = (text) => String(text ?? "").trim().replace(/\s+/g, " ");
    const matching = (key) => levels.filter(([level]) => key(level) === key(value));
    const found = [tidy, (text) => tidy(text).toLowerCase()].map(matching).find((each) => each.length === 1);
    const number = found ? found[0][1] : other;
    if (number === -1) throw new RangeError(`${value} is not one of ${levels.map(([level]) => level).join(", ")}`);
    return number;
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
    level_of = "level_of({value}, [{levels}], {other})"
    spelling = "[{text}, {level}]"
    is_missing: ClassVar = {"number": "Number.isNaN({0})", "date": "!{0}"}
    calls = library_calls("Math.", equals="({0} === {1} ? 1 : 0)", if_zero="({0} === 0 ? {1} : {2})")

    def source(self) -> str:
        program, output, arguments = self.program, self.program.output, ", ".join(self.arguments)
        comment = self.comment(
            date="A date is a Date, taken in UTC, or ISO text, which is in UTC unless it names a zone.",
            unseen="A level that is not listed throws a RangeError.",
            empty="An empty value is null, NaN or empty text.",
            date_result="The result is a Date, to be read in UTC.",
            classes="The result is a class, or null. `probabilities` gives a Map with the probability of each.",
        )
        body = []
        # Left as they come, null and "" would count as 0, and + would join "5" as text.
        if given := [name for name, each in zip(self.arguments, self.inputs, strict=True) if each.kind == "number"]:
            listed = f"[{', '.join(given)}]"
            body.append(f'{listed} = {listed}.map((x) => (String(x ?? "").trim() === "" ? NaN : Number(x)));')
        body += self.readings()
        if self.numbers():
            body.append(
                f"if (!Number.isFinite({' + '.join(self.numbers())})) return {'null' if self.classes else 'NaN'};"
            )
        body += self.steps()
        second = ""
        if self.classes:
            body += [
                "return new Map([",
                *indented([f"[{label}, {value}]," for label, value in self.probabilities()]),
                "]);",
            ]
            second = braced(f"function probabilities({arguments})", body)
            no, yes = map(self.string, self.classes[:2])
            chosen = "[...chances].reduce((best, each) => (each[1] > best[1] ? each : best))[0]"
            if program.threshold is not None:
                chosen = f"(chances.get({yes}) >= {program.threshold} ? {yes} : {no})"
            body = [f"const chances = probabilities({arguments});", f"return chances && {chosen};"]
        elif output.kind == "date":
            opening = (
                f"return new Date(Date.parse({self.origin(output)}) + Math.round({1000 * SECONDS_IN[output.unit]} * ("
            )
            body += self.result(opening, ")));")
        else:
            body += self.result("return ", ";")
        parts = [
            braced(f"function {program.function}({arguments})", body, comment),
            second,
            _LEVEL_OF if program.has("category") else "",
            _ELAPSED if program.has("date") else "",
        ]
        return "\n\n".join(filter(None, parts)) + "\n"
