"""A C99 function."""

from datetime import datetime

from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.function import Function, block_comment, indented
from core.export.text import origin_of

_LEVEL_OF = r"""/* Whether two texts differ only in white space and in the case of ASCII letters. */
static int same_words(const unsigned char *a, const unsigned char *b) {
    do {
        while (isspace(*a)) a++;
        while (isspace(*b)) b++;
        for (; *a && !isspace(*a); a++, b++) {
            if (tolower(*a) != tolower(*b)) return 0;
        }
        if (*b && !isspace(*b)) return 0;
    } while (*a || *b);
    return 1;
}

/* The level's place in a list that ends with NULL, or -1. */
static int level_of(const char *value, const char *const *levels) {
    for (int place = 0; value && levels[place]; place++) {
        if (same_words((const unsigned char *)value, (const unsigned char *)levels[place])) return place;
    }
    return -1;
}"""

_ELAPSED = r"""/* The time from the origin, in seconds since 1970, to ISO text. NAN for other text. */
static double elapsed(const char *text, double origin, double unit_seconds) {
    static const int days_in[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year, month, day, hour = 0, minute = 0, second = 0, zone_hour, zone_minute, length = 0;
    double fraction = 0, weight = 1, zone = 0;
    if (!text || sscanf(text, "%4d-%2d-%2d%n", &year, &month, &day, &length) != 3) return NAN;
    text += length;
    if (sscanf(text, "%*1[T ]%2d:%2d%n", &hour, &minute, &length) == 2) text += length;
    if (sscanf(text, ":%2d%n", &second, &length) == 1) text += length;
    if (*text == '.') {
        while (isdigit((unsigned char)*++text)) fraction += (*text - '0') * (weight /= 10);
    }
    if (sscanf(text, "%*1[+-]%2d:%2d%n", &zone_hour, &zone_minute, &length) == 2) {
        zone = (*text == '-' ? -60 : 60) * (60 * zone_hour + zone_minute);
        text += length;
    } else if (*text == 'Z') {
        text++;
    }
    while (isspace((unsigned char)*text)) text++;

    const int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (*text || year < 1 || month < 1 || month > 12 || day < 1) return NAN;
    if (day > days_in[month - 1] + (leap && month == 2) || hour > 23 || minute > 59 || second > 59) return NAN;
    /* Whole years since year 1, less the 719162 days from then to 1970, plus the days of this year. */
    long days = 365L * (year - 1) + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400 - 719162 + day - 1;
    for (int past = 1; past < month; past++) days += days_in[past - 1] + (leap && past == 2);
    return (86400.0 * days + 3600.0 * hour + 60.0 * minute + second - zone - origin + fraction) / unit_seconds;
}"""


class C(Function):
    declaration = "const {type} {name} = {value};"
    square_root = "sqrt"

    def level_of(self, argument: str, feature: Feature) -> str:
        return f"level_of({argument}, (const char *const[]){{{', '.join(map(_string, feature.levels))}, NULL}})"

    def elapsed(self, argument: str, date: Feature) -> str:
        return f"elapsed({argument}, {self.number(_since_1970(date))}, {SECONDS_IN[date.unit]})"

    def source(self) -> str:
        description, output = self.description, self.description.output
        dates, categories = description.has("date"), description.has("category")
        comment = self.comment(
            date="A date is ISO text, such as 2024-03-01 or 2024-03-01T12:30:00, in UTC unless it names a zone.",
            category="A level is UTF-8 text. One that is not listed gives NAN.",
            date_result="The result is in seconds since 1970-01-01 UTC.",
        )
        body = self.declarations()
        for place, (name, feature) in enumerate(zip(self.locals, self.features, strict=True)):
            if feature.is_category:
                body.append(f"if ({name} < 0) return NAN;")
            elif place not in self.used:
                body.append(f"if (isnan({name})) return NAN;")
        if output.kind == "date":
            body += self.statement(f"return {self.number(_since_1970(output))} + {SECONDS_IN[output.unit]} * (", ");")
        else:
            body += self.statement("return ", ";")

        arguments = ", ".join(
            ("double " if feature.kind == "number" else "const char *") + name
            for name, feature in zip(self.arguments, self.features, strict=True)
        )
        headers = {
            "ctype": dates or categories,
            "math": dates or self.takes_root or len(self.used) < len(self.features),
            "stddef": categories,
            "stdio": dates,
        }
        parts = [
            "\n".join(f"#include <{header}.h>" for header, needed in headers.items() if needed),
            _LEVEL_OF * categories,
            _ELAPSED * dates,
            "\n".join([*block_comment(comment), f"double {description.name}({arguments}) {{", *indented(body), "}"]),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"


def _since_1970(date: Feature) -> float:
    return (origin_of(date) - datetime(1970, 1, 1)).total_seconds()


def _string(text: str) -> str:
    """Octal escapes, since a hexadecimal one would swallow the digits after it. A ? could start a trigraph."""
    if "\0" in text:
        raise InputError(f"The level {text!r} has a NUL character, which ends a C string. Remove it and fit again.")
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in text.encode()) + '"'
