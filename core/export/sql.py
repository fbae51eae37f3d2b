"""SQL that runs in SQLite and PostgreSQL: one expression, or for classes a query.

PostgreSQL fails a whole query for one row outside a function's domain, so such a row is first made NULL.
"""

from collections import defaultdict
from typing import ClassVar

from core.curves.expression import Expression, input_at
from core.dataset.features import SECONDS_IN, Feature
from core.errors import InputError
from core.export.identifiers import Identifiers
from core.export.levels import NO_LEVEL, spellings
from core.export.printer import ATOM, PRODUCT, Printer
from core.export.program import Program
from core.export.text import mention, origin_of, tidied
from core.export.trees import branches, without_calendar

_DATES = (
    "Dates are ISO text, read by SQLite's JULIANDAY to the millisecond. In PostgreSQL, define it once with:",
    "CREATE FUNCTION julianday(text) RETURNS numeric SET timezone = 'UTC' "
    "RETURN EXTRACT(EPOCH FROM SUBSTRING($1 FROM '^ ?[0-9]{4}-.+')::timestamptz) / 86400;",
)
_LONGEST_PLAIN = 1_000  # a longer expression names its inputs and steps


class Sql(Printer):
    calls: ClassVar = {
        **{name: name.upper() + "({0})" for name in ("sin", "cos", "tan", "atan", "tanh", "abs", "floor")},
        "exp": "CASE WHEN {0} < -700 THEN 0.0 WHEN {0} < 709 THEN EXP({0}) END",
        "log": "LN(CASE WHEN {0} > 0 THEN {0} END)",
        "sqrt": "SQRT(CASE WHEN {0} >= 0 THEN {0} END)",
        "power": "CASE WHEN {0} > 0 OR ({0} = 0 AND {1} >= 0) OR ({0} < 0 AND {1} = FLOOR({1})) "
        "THEN POWER({0}, {1}) END",
        "max": "CASE WHEN {0} < {1} THEN {1} ELSE {0} END",
        "min": "CASE WHEN {0} > {1} THEN {1} ELSE {0} END",
        "greater": "CASE WHEN {0} > {1} THEN 1 ELSE 0 END",
        "equals": "CASE WHEN {0} = {1} THEN 1 ELSE 0 END",
        "if_zero": "CASE WHEN {0} = 0 THEN {1} ELSE {2} END",
    }

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.results, steps = program.in_steps(without_calendar)
        nodes = branches(self.results)
        # A call may write its operand several times, so one that has calls of its own must go by a name.
        repeating = (
            node for node in nodes if self.calls.get(node.op, "").count("{0}") > 1 and not _is_whole_power(node)
        )
        self.nested = [
            each
            for node in repeating
            for each in node.operands
            if any(inner.operands for inner in each.operands) or each.op in self.calls
        ]
        steps = dict.fromkeys(self.nested, "step") | steps
        self.steps = {node: steps[node] for node in nodes if node in steps}
        self.readings = [self._read(feature) for feature in self.inputs]
        self.columns = self.readings  # what each input goes by

    def encoded(self, place: int) -> str:
        return self.columns[place]

    def operation(self, node: Expression) -> tuple[str, int]:
        first, last = node.operands[0], node.operands[-1]
        if node.op == "divide" and last.op != "number":
            return f"{self.text(first, PRODUCT)} / NULLIF({self.text(last)}, 0)", PRODUCT
        if _is_whole_power(node):
            return f"POWER({self.text(first)}, {last.place})", ATOM
        if node.op == "power" and last.op == "number" and not last.value.is_integer():
            base = self.text(first)
            return (
                f"POWER(CASE WHEN {base} {'>=' if last.value > 0 else '>'} 0 THEN {base} END, {self.text(last)})",
                ATOM,
            )
        return super().operation(node)

    def source(self) -> str:
        program, output = self.program, self.program.output
        notes = list(_DATES) if program.has("date") else []
        if any(feature.is_category and feature.other is None for feature in self.inputs):
            notes.insert(0, "A level that is not listed gives NULL.")
        if output.kind == "date":
            notes.append("The result is ISO text, from SQLite.")
        if output.levels:
            notes.append("It reads the table t. To keep more of its columns, add them to the last SELECT.")
        comment = "/* " + "\n   ".join(program.comment([], notes)).replace("\n   \n", "\n\n") + " */\n"
        if output.levels:
            return comment + self._query()
        if not self.nested and len(plain := self._value(self.results[0])) < _LONGEST_PLAIN:
            return comment + f"({plain})"
        layers = self._layers()
        return comment + f"({_with(layers, '')}\nSELECT {self._value(self.results[0])}\nFROM _layer{len(layers)})"

    def usage(self) -> str:
        columns = ", ".join(mention(feature.name) for feature in self.inputs)
        how = "Run it with your table's name for t," if self.program.output.levels else "Put it after SELECT,"
        return f"{how} on a table that has {columns}. A row that has no answer gives NULL."

    def _value(self, tree: Expression) -> str:
        output = self.program.output
        value = self.names.get(tree) or "\n".join(self.summands(tree))
        if output.kind == "date":
            days = f"({value}) / {self.number(86_400 / SECONDS_IN[output.unit])}"
            value = f"STRFTIME('%Y-%m-%d %H:%M:%f', JULIANDAY({_origin(output)}) + {days})"
        # NULL spreads through arithmetic by itself, but not through a comparison, nor from an input that is not used.
        is_plain = not self.program.operations & {"max", "min", "greater", "equals", "is_empty", "if_zero"}
        used = branches([tree]) if is_plain else []
        needed = [f"{name} IS NOT NULL" for place, name in enumerate(self.columns) if input_at(place) not in used]
        return "CASE WHEN " + "\n  AND ".join(needed) + f"\nTHEN {value}\nEND" if needed else value

    def _layers(self) -> list[list[str]]:
        """A column can use only those of an earlier SELECT, so each step comes a layer after the last that it needs."""
        identifiers = Identifiers()
        self.columns = ["_" + identifiers.new(feature.name) for feature in self.inputs]
        self.names = {node: "_" + identifiers.new(name) for node, name in self.steps.items()}
        layers = {0: [f"{value} AS {name}" for value, name in zip(self.readings, self.columns, strict=True)]}
        depths: dict[Expression, int] = {}
        for node in branches(self.results):
            depths[node] = max((depths[operand] for operand in node.operands), default=0) + (node in self.names)
            if node in self.names:
                layers.setdefault(depths[node], []).append(
                    "\n    ".join(self.summands(node)) + f" AS {self.names[node]}"
                )
        return list(layers.values())

    def _query(self) -> str:
        labels, layers = self.program.output.levels, self._layers()
        chances = [f"_{place}" for place in range(len(labels))]  # SQLite would take probability_a for probability_A
        layers.append([f"{self._value(tree)} AS {name}" for tree, name in zip(self.results, chances, strict=True)])
        # The answer is the first class that no later one beats.
        tests = [
            " AND ".join(f"{each} >= {later}" for later in chances[place + 1 :]) for place, each in enumerate(chances)
        ]
        tests[-1] = f"{chances[-1]} IS NOT NULL"
        if self.program.threshold is not None:
            tests[0] = f"{chances[1]} < {self.program.threshold}"
        shown = [_quoted(feature.name) for feature in self.inputs]
        shown.append(_case(list(zip(tests, map(_string, labels), strict=True))) + " AS prediction")
        shown += [f"{each} AS {_quoted('probability_' + label)}" for each, label in zip(chances, labels, strict=True)]
        return f"{_with(layers, 't')}\nSELECT " + ",\n  ".join(shown) + f"\nFROM _layer{len(layers)}"

    def _read(self, feature: Feature) -> str:
        column = _quoted(feature.name)
        if feature.is_category:
            return _level(feature)
        value = f"CAST({column} AS DOUBLE PRECISION)"
        if feature.kind == "date":
            # A Julian day is only good to 40 µs, so the difference is rounded back to whole milliseconds.
            days = f"JULIANDAY(CAST({column} AS TEXT)) - JULIANDAY({_origin(feature)})"
            value = f"(CAST(ROUND(({days}) * 86400000) AS DOUBLE PRECISION) / {1000 * SECONDS_IN[feature.unit]})"
        elif feature.log:
            value = self.calls["log"].format(value)
        if feature.fill is None:
            return value
        return f"CASE WHEN COALESCE(CAST({column} AS TEXT), '') = '' THEN {self.number(feature.fill)} ELSE {value} END"


def _is_whole_power(node: Expression) -> bool:
    exponent = node.operands[-1]
    return node.op == "power" and exponent.op == "number" and exponent.value > 0 and exponent.value.is_integer()


def _with(layers: list[list[str]], table: str) -> str:
    """With no table, the first layer reads the row of the query around it."""
    # Unless it is materialised, a layer is written out again at each use, which for many classes never ends.
    keyword, clauses = "AS MATERIALIZED" if table else "AS", []
    for depth, columns in enumerate(layers, 1):
        listed = ",\n  ".join(columns)
        clauses.append(
            f"_layer{depth} {keyword} (SELECT" + (f" *,\n  {listed}\n  FROM {table})" if table else f"\n  {listed})")
        )
        table = f"_layer{depth}"
    return "WITH " + ",\n".join(clauses)


def _case(choices: list[tuple[str, str]], otherwise: object = None) -> str:
    ending = "END" if otherwise is None else f"ELSE {otherwise} END"
    return "\n    ".join(["CASE", *(f"WHEN {test} THEN {value}" for test, value in choices), ending])


def _level(feature: Feature) -> str:
    text = f"TRIM(COALESCE(CAST({_quoted(feature.name)} AS TEXT), ''))"
    if any(" " in level for level in feature.levels):
        text = f"REPLACE({text}, '  ', ' ')"
    options: dict[tuple[str, int], list[str]] = defaultdict(list)
    for each in spellings(feature):
        for level in tidied(each.text):
            options[text if each.is_exact else f"LOWER({text})", each.level] += (
                [_string(level)] if each.is_exact else _lowered(level)
            )
    choices = [
        (f"{key} IN ({', '.join(dict.fromkeys(listed))})", "NULL" if level == NO_LEVEL else str(level))
        for (key, level), listed in options.items()
    ]
    return _case(choices, feature.other)


def _quoted(name: str) -> str:
    if "\0" in name or not name:
        raise InputError(f"No SQL column can have the name {name!r}. Rename the column and fit again.")
    return '"' + name.replace('"', '""') + '"'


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
