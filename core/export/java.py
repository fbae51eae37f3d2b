"""A Java class, `Model`, with one static method."""

import json
import re

from core.dataset.features import SECONDS_IN, Feature
from core.export.function import Function, block_comment, indented, string_list
from core.export.text import origin_of

_MOST_ARGUMENT_SLOTS = 255  # the JVM's limit; a double takes two

_LEVEL_OF = r"""// The level's place in the list, forgiving case and stray spaces.
private static int level_of(String value, String... levels) {
    for (int place = 0; value != null && place < levels.length; place++) {
        if (key(value).equals(key(levels[place]))) return place;
    }
    throw new IllegalArgumentException(value + " is not one of " + String.join(", ", levels));
}

private static String key(String text) {
    return text.replaceAll("(?U)\\s+", " ").trim().toLowerCase(java.util.Locale.ROOT);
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
    square_root = "Math.sqrt"

    def level_of(self, argument: str, feature: Feature) -> str:
        return f"level_of({argument}, {string_list(feature.levels)})"

    def elapsed(self, argument: str, date: Feature) -> str:
        return f'elapsed({argument}, "{origin_of(date).isoformat()}Z", {SECONDS_IN[date.unit]})'

    def source(self) -> str:
        description, output = self.description, self.description.output
        comment = self.comment(
            date="A date is ISO text, as LocalDate and Instant print it, in UTC unless it names a zone.",
            category="A level that is not listed throws IllegalArgumentException.",
            date_result="The result is a LocalDateTime, or null where there is none.",
        )
        arguments, body = self._arguments()
        body += self.declarations()
        if output.kind == "date":
            body += self.statement(f"final double elapsed = {SECONDS_IN[output.unit]} * (", ");")
            body += [
                "if (!Double.isFinite(elapsed)) return null;",
                f'return java.time.LocalDateTime.parse("{origin_of(output).isoformat()}")',
                "    .plus(Math.round(elapsed * 1e6), java.time.temporal.ChronoUnit.MICROS);",
            ]
        else:
            body += self.statement("return ", ";")

        result = "java.time.LocalDateTime" if output.kind == "date" else "double"
        head = f"public static {result} {description.name}({arguments}) {{"
        members = [
            "\n".join([*block_comment(comment), head, *indented(body), "}"]),
            _LEVEL_OF * description.has("category"),
            _ELAPSED * description.has("date"),
        ]
        lines = ["public class Model {", *indented("\n\n".join(filter(None, members)).split("\n")), "}", ""]
        # Before Java 18 the compiler reads source in the machine's own encoding, so only ASCII is safe.
        return re.sub(r"[^\x00-\x7f]", lambda match: json.dumps(match[0])[1:-1], "\n".join(lines))

    def _arguments(self) -> tuple[str, list[str]]:
        """The parameter list, and the lines that unpack it where Java allows too few parameters."""
        types = ["double" if feature.kind == "number" else "String" for feature in self.features]
        typed = [f"{kind} {name}" for kind, name in zip(types, self.arguments, strict=True)]
        if len(types) + types.count("double") <= _MOST_ARGUMENT_SLOTS:
            return ", ".join(typed), []
        casts = {"double": "((Number) inputs[{}]).doubleValue()", "String": "(String) inputs[{}]"}
        return "Object... inputs", [
            f"final {each} = {casts[types[place]].format(place)};" for place, each in enumerate(typed)
        ]
