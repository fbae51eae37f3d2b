"""A Java class, `Model`, with static methods."""

import json
import re
from typing import ClassVar

from core.dataset.features import SECONDS_IN
from core.export.function import Function, braced, indented, library_calls
from core.export.text import origin_of

_MOST_ARGUMENT_SLOTS = 255  # the JVM's limit; a double takes two

_LEVEL_OF = r"""// The number after the level in the list. Case matters only where it tells two levels apart.
private static int level_of(String value, int other, Object... levels) {
    int found = other, alike = 0;
    for (int place = 0; place < levels.length; place += 2) {
        final boolean exact = tidy(levels[place]).equals(tidy(value));
        if (!tidy(levels[place]).equalsIgnoreCase(tidy(value))) continue;
        found = exact || ++alike == 1 ? (int) levels[place + 1] : other;
        if (exact) break;
    }
    if (found < 0) throw new IllegalArgumentException(value + " is not one of the levels");
    return found;
}

private static String tidy(Object text) {
    return text == null ? "" : text.toString().replaceAll("(?U)\\s+", " ").trim();
}"""

_ELAPSED = r"""// The time from the origin to ISO text.
private static double elapsed(String moment, String origin, double unitSeconds) {
    String text = moment.trim().replace(' ', 'T');
    if (!text.contains("T")) text += "T00:00";
    if (!text.matches(".*T.*[Z+-].*")) text += "Z";
    java.time.Duration since = java.time.Duration.between(
        java.time.OffsetDateTime.parse(origin), java.time.OffsetDateTime.parse(text));
    return (since.getSeconds() + since.getNano() / 1e9) / unitSeconds;
}"""


class Java(Function):
    declaration = "final {type} {name} = {value};"
    level_of = "level_of({value}, {other}, {levels})"
    spelling = "{text}, {level}"
    is_missing: ClassVar = {"number": "Double.isNaN({0})", "date": "{0} == null || {0}.isEmpty()"}
    how_to_call = "Save it as Model.java and call Model.{call}. It needs no library."
    calls = library_calls("Math.")

    def source(self) -> str:
        program, output = self.program, self.program.output
        comment = self.comment(
            date="A date is ISO text, as LocalDate and Instant print it, in UTC unless it names a zone.",
            unseen="A level that is not listed throws IllegalArgumentException.",
            empty="An empty number is Double.NaN, and empty text is null.",
            date_result="The result is a LocalDateTime, or null where there is none.",
            classes="The result is one of CLASSES, or null. `probabilities` gives the probability of each, in order.",
        )
        arguments, body = self._arguments()
        passed = "inputs" if body else ", ".join(self.arguments)
        body += self.readings()
        if self.numbers():
            no_answer = "Double.NaN" if output.kind == "number" else "null"
            body.append(f"if (!Double.isFinite({' + '.join(self.numbers())})) return {no_answer};")
        body += self.steps()
        labels = second = ""
        if self.classes:
            labels = f"public static final String[] CLASSES = {{{', '.join(map(self.string, self.classes))}}};"
            body += ["return new double[] {", *indented([f"{value}," for _, value in self.probabilities()]), "};"]
            second = braced(f"public static double[] probabilities({arguments})", body)
            body = [f"final double[] chances = probabilities({passed});", "if (chances == null) return null;"]
            body += [*self.best_class(), "return CLASSES[best];"]
        elif output.kind == "date":
            body += self.result(f"final double elapsed = {SECONDS_IN[output.unit]} * (", ");")
            body += [
                "if (!Double.isFinite(elapsed)) return null;",
                f'return java.time.LocalDateTime.parse("{origin_of(output).isoformat()}")',
                "    .plus(Math.round(elapsed * 1e6), java.time.temporal.ChronoUnit.MICROS);",
            ]
        else:
            body += self.result("return ", ";")

        result = {"number": "double", "date": "java.time.LocalDateTime", "category": "String"}[output.kind]
        members = [
            labels,
            braced(f"public static {result} {program.function}({arguments})", body, comment),
            second,
            _LEVEL_OF if program.has("category") else "",
            _ELAPSED if program.has("date") else "",
        ]
        source = braced("public class Model", "\n\n".join(filter(None, members)).split("\n")) + "\n"
        # Before Java 18 the compiler reads source in the machine's own encoding, so only ASCII is safe.
        return re.sub(r"[^\x00-\x7f]", lambda match: json.dumps(match[0])[1:-1], source)

    def _arguments(self) -> tuple[str, list[str]]:
        """The parameter list, and the lines that unpack it where Java allows too few parameters."""
        types = ["double" if feature.kind == "number" else "String" for feature in self.inputs]
        typed = [f"{kind} {name}" for kind, name in zip(types, self.arguments, strict=True)]
        if len(types) + types.count("double") <= _MOST_ARGUMENT_SLOTS:
            return ", ".join(typed), []
        casts = {"double": "((Number) inputs[{}]).doubleValue()", "String": "(String) inputs[{}]"}
        return "Object... inputs", [
            f"final {each} = {casts[types[place]].format(place)};" for place, each in enumerate(typed)
        ]
