"""A C99 function."""

from datetime import datetime
from typing import ClassVar

from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.function import Function, braced, library_calls
from core.export.text import origin_of

_LEVEL_OF = r"""/* Whether two texts differ only in white space and, if asked, in the case of ASCII letters. */
static int same_words(const unsigned char *a, const unsigned char *b, int any_case) {
    do {
        while (isspace(*a)) a++;
        while (isspace(*b)) b++;
        for (; *a && !isspace(*a); a++, b++) {
            if (any_case ? tolower(*a) != tolower(*b) : *a != *b) return 0;
        }
        if (*b && !isspace(*b)) return 0;
    } while (*a || *b);
    return 1;
}

typedef struct { const char *text; int level; } spelling;

/* The level's number, from a list that ends with NULL. Case matters only where it tells two levels apart. */
static int level_of(const char *value, const spelling *each, int other) {
    const unsigned char *text = (const unsigned char *)(value ? value : "");
    int found = other, alike = 0;
    for (; each->text; each++) {
        if (same_words(text, (const unsigned char *)each->text, 0)) return each->level;
        if (same_words(text, (const unsigned char *)each->text, 1)) found = ++alike == 1 ? each->level : other;
    }
    return found;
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
    level_of = "level_of({value}, (const spelling[]){{{levels}, {{NULL, 0}}}}, {other})"
    spelling = "{{{text}, {level}}}"
    is_missing: ClassVar = {"number": "isnan({0})", "date": "!{0} || !*{0}"}
    how_to_call = "Paste it into your program and call {call}. Link it with -lm."
    calls = library_calls("", abs="fabs({0})", max="fmax({0}, {1})", min="fmin({0}, {1})")

    def string(self, text: str) -> str:
        """Octal escapes, since a hexadecimal one would swallow the digits after it. A ? could start a trigraph."""
        if "\0" in text:
            raise InputError(f"The level {text!r} has a NUL character, which ends a C string. Remove it and fit again.")
        plain = set(range(32, 127)) - set(b'"\\?')
        return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in text.encode()) + '"'

    def origin(self, date: Feature) -> str:
        return self.number((origin_of(date) - datetime(1970, 1, 1)).total_seconds())

    def source(self) -> str:
        program, output = self.program, self.program.output
        comment = self.comment(
            date="A date is ISO text, such as 2024-03-01 or 2024-03-01T12:30:00, in UTC unless it names a zone.",
            unseen="A level is UTF-8 text. One that is not listed gives no answer.",
            empty="An empty number is NAN, and empty text is NULL.",
            date_result="The result is in seconds since 1970-01-01 UTC.",
            classes="The result is one of `classes`, or NULL. `probabilities` fills in the probability of each, "
            "in order, and returns 0 where there is no answer.",
        )
        arguments = ", ".join(
            ("double " if feature.kind == "number" else "const char *") + name
            for name, feature in zip(self.arguments, self.inputs, strict=True)
        )
        faults = [f"{name} < 0" for name in self.locals if name not in self.numbers()]
        faults += [f"!isfinite({' + '.join(self.numbers())})"] if self.numbers() else []
        body = [*self.readings(), f"if ({' || '.join(faults)}) return {0 if self.classes else 'NAN'};", *self.steps()]
        labels = first = ""
        if self.classes:
            labels = f"static const char *const classes[] = {{{', '.join(map(self.string, self.classes))}}};"
            body += [f"chances[{place}] = {value};" for place, (_, value) in enumerate(self.probabilities())]
            first = braced(f"int probabilities({arguments}, double chances[{len(self.classes)}])", [*body, "return 1;"])
            body = [
                f"double chances[{len(self.classes)}];",
                f"if (!probabilities({', '.join(self.arguments)}, chances)) return NULL;",
                *self.best_class(),
                "return classes[best];",
            ]
        elif output.kind == "date":
            body += self.result(f"return {self.origin(output)} + {SECONDS_IN[output.unit]} * (", ");")
        else:
            body += self.result("return ", ";")

        dates, categories = program.has("date"), program.has("category")
        headers = {"ctype": dates or categories, "math": True, "stddef": categories or self.classes, "stdio": dates}
        parts = [
            "\n".join(f"#include <{header}.h>" for header, needed in headers.items() if needed),
            _LEVEL_OF if categories else "",
            _ELAPSED if dates else "",
            labels,
            first,
            braced(f"{'const char *' if self.classes else 'double '}{program.function}({arguments})", body, comment),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"
