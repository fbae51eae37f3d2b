"""From a formula's text to its tree. The text is parsed, and never evaluated."""

import ast
import difflib
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from core.curves.expression import Expression, call, input_at, number, parameter_at
from core.curves.formula import Formula, Parameter
from core.curves.tokens import Token, check_grammar, mistake, tokens_of
from core.dataset.features import Feature
from core.errors import InputError

MOST_PARAMETERS = 20
_DEEPEST_TREE = 60

_OF_ONE = ("exp", "log", "sqrt", "sin", "cos", "tan", "atan", "tanh", "abs")
FUNCTIONS: dict[str, Callable[..., Expression]] = {
    **{name: (lambda a, name=name: call(name, a)) for name in _OF_ONE},
    "ln": lambda a: call("log", a),
    "log10": lambda a: call("log", a) / math.log(10),
    "log2": lambda a: call("log", a) / math.log(2),
    "arctan": lambda a: call("atan", a),
    "sinh": lambda a: (call("exp", a) - call("exp", -a)) / 2,
    "cosh": lambda a: (call("exp", a) + call("exp", -a)) / 2,
    "max": lambda a, b: call("max", a, b),
    "min": lambda a, b: call("min", a, b),
    "pow": operator.pow,
}
_OF_TWO = ("max", "min", "pow")
_MOST_USES = 5_000  # nodes in the tree, where sinh and cosh each repeat their argument
_BINARY: dict[type, Callable[[Expression, Expression], Expression]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, power: call("exp", power) if base == number(math.e) else base**power,
}


def columns_in(formula: str, column_names: Sequence[str], target: str = "") -> tuple[str, ...]:
    """The columns that a formula names, in its order. An `x` that is no column stands for the only feature."""
    text = _Text.of(formula, column_names, target)
    columns = text.columns([name for name in column_names if name != target], target)
    return tuple(dict.fromkeys(columns.values()))


def typed_curve(formula: str, features: Sequence[Feature], target: str = "") -> Formula:
    names = [feature.name for feature in features]
    text = _Text.of(formula, names, target)
    leaves = {word: input_at(names.index(column)) for word, column in text.columns(names, target).items()}
    numeric = [place for place, feature in enumerate(features) if not feature.is_category]
    for token in text.names:
        if token.text in ("x", "X") and token.text not in leaves:
            if len(numeric) != 1:
                raise text.mistake(token, f"x stands for the only feature. Name one of {_listed(names)} in its place.")
            leaves[token.text] = input_at(numeric[0])
        if token.text in leaves and leaves[token.text].place not in numeric:
            raise text.mistake(token, f"{token.text!r} is a category. Leave it out, and each level gets its own curve.")
    if not leaves:
        raise InputError(f"The formula uses no feature. Write x or {_listed(names)} in it, as in a*exp(-b*x) + c.")
    tree, parameters = text.tree(leaves)
    if not 0 < len(parameters) <= MOST_PARAMETERS:
        raise InputError(
            f"The formula has {len(parameters) or 'no'} parameters to fit, and needs from 1 to {MOST_PARAMETERS}. "
            "Each name that is no column is one, as a and b are in a*x^b."
        )
    return Formula(name="formula", tree=tree, parameters=tuple(map(Parameter, parameters)))


def parse(formula: str, leaves: Mapping[str, Expression]) -> tuple[Expression, list[str]]:
    """The tree and its parameters' names. A name that is not among `leaves` is a parameter."""
    return _Text.of(formula, (), "").tree(leaves)


@dataclass(frozen=True)
class _Text:
    formula: str
    tokens: list[Token]  # of the right-hand side

    @classmethod
    def of(cls, formula: str, columns: Sequence[str], target: str) -> "_Text":
        tokens = tokens_of(formula, [*columns, target])
        kinds = [token.kind for token in tokens]
        if kinds[:5] == ["name", "(", "name", ")", "="] and tokens[0].text.lower() not in FUNCTIONS:  # f(x) =
            tokens = tokens[5:]
        elif kinds[1:2] == ["="] and tokens[0].is_operand:
            other_columns = {name.lower() for name in columns} - {target.lower(), "y"}
            if target and tokens[0].text.lower() in other_columns:
                raise mistake(formula, tokens[0], f"the target is {target!r}. Make {tokens[0].text!r} the target.")
            tokens = tokens[2:]
        elif kinds[:1] == ["="]:
            tokens = tokens[1:]
        check_grammar(formula, tokens)
        return cls(formula, tokens)

    def mistake(self, token: Token, problem: str) -> InputError:
        return mistake(self.formula, token, problem)

    @property
    def names(self) -> list[Token]:
        """Of columns, parameters and constants, but not of functions."""
        return [token for token, after in self._with_next() if token.kind in ("name", "quoted") and after != "("]

    def _with_next(self) -> list[tuple[Token, str]]:
        return list(zip(self.tokens, [*(token.kind for token in self.tokens[1:]), ""], strict=True))

    def columns(self, column_names: Sequence[str], target: str) -> dict[str, str]:
        """The column that each word stands for. Case is forgiven, unless it seems meant, as in `A*exp(-k*a)`."""
        words = {token.text for token in self.names}
        exact = words & set(column_names)
        by_case = {name.lower(): name for name in column_names if name not in exact}
        found = {}
        for token in self.names:
            word = token.text
            is_forgiven = len(word) > 1 or word in "xX" or not (exact or words & {"x", "X"})
            if word in exact or (is_forgiven and word.lower() in by_case):
                found[word] = word if word in exact else by_case[word.lower()]
            elif word == target:
                raise self.mistake(token, f"{word!r} is the target, so it cannot be on the right-hand side.")
        unused = [name for name in column_names if name not in found.values()]
        for token in self.names:
            if token.text not in found:
                self._check_spelling(token, unused, is_needed=not (found or words & {"x", "X"}))
        return found

    def _check_spelling(self, token: Token, unused: Sequence[str], is_needed: bool) -> None:
        """A misspelt column would pass for a parameter."""
        word, by_case = token.text.lower(), {name.lower(): name for name in unused}
        nearest = next(iter(difflib.get_close_matches(word, by_case, n=1, cutoff=0.7 if is_needed else 0.8)), "")
        is_suffixed = re.fullmatch(rf"{re.escape(nearest)}(\d+|_\w+)", word)  # dose50, time_0
        looks_misspelt = len(word) > 2 and nearest[:1] == word[0] and (is_needed or not is_suffixed)
        if token.kind == "quoted" or looks_misspelt:
            hint = f"Did you mean {by_case[nearest]!r}?" if nearest else "Check its spelling."
            otherwise = "" if token.kind == "quoted" else " If it is a parameter, give it another name."
            raise self.mistake(token, f"there is no column {token.text!r}. {hint}{otherwise}")

    def tree(self, leaves: Mapping[str, Expression]) -> tuple[Expression, list[str]]:
        known = {token.text: number(math.pi) for token in self.names if token.text.lower() in ("pi", "π")}
        if all(after == "**" for token, after in self._with_next() if token.text == "e"):
            known["e"] = number(math.e)
        known |= leaves
        for token in self.names:
            if token.text in FUNCTIONS and token.text not in (*known, *_OF_TWO):
                raise self.mistake(token, f"{token.text} is a function, and needs brackets: {token.text}(x).")
        parameters = _in_order([token.text for token in self.names if token.text not in known])
        known |= {name: parameter_at(place) for place, name in enumerate(parameters)}
        # Python sees only placeholders and signs, so any word may be a name.
        source = " ".join(f"t{place}" if token.is_operand else token.kind for place, token in enumerate(self.tokens))
        try:
            tree = self._converted(ast.parse(source, mode="eval").body, known, depth=0)
        except (RecursionError, MemoryError, SyntaxError) as error:
            raise _too_intricate() from error
        if any(count > _MOST_USES for count, _ in enumerate(tree.walk())):
            raise _too_intricate()
        return tree, parameters

    def _converted(self, node: ast.expr, known: Mapping[str, Expression], depth: int) -> Expression:
        """Only these kinds of node are allowed."""
        if depth > _DEEPEST_TREE:
            raise _too_intricate()

        def inner(child: ast.expr) -> Expression:
            return self._converted(child, known, depth + 1)

        match node:
            case ast.Name(id=placeholder):
                token = self.tokens[int(placeholder[1:])]
                if token.kind == "number" and not math.isfinite(float(token.text)):
                    raise self.mistake(token, f"{token.text} is too large a number.")
                return number(float(token.text)) if token.kind == "number" else known[token.text]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return -inner(operand) if isinstance(sign, ast.USub) else inner(operand)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _BINARY:
                return _BINARY[type(sign)](inner(left), inner(right))
            case ast.Call(func=ast.Name(id=placeholder), args=arguments, keywords=[]):
                return self._function(self.tokens[int(placeholder[1:])], len(arguments))(*map(inner, arguments))
        comma = next((token for token in self.tokens if token.kind == ","), self.tokens[0])
        raise self.mistake(comma, "a comma belongs only in max, min or pow. Write decimals with a point: 0.5.")

    def _function(self, token: Token, arguments: int) -> Callable[..., Expression]:
        name = token.text.lower()
        if name not in FUNCTIONS:
            nearest = difflib.get_close_matches(name, FUNCTIONS, n=1) if len(name) > 1 else []
            hint = f"Did you mean {nearest[0]}?" if nearest else f"To multiply, write {token.text}*(…)."
            raise self.mistake(token, f"there is no function {token.text!r}. {hint} There are {', '.join(FUNCTIONS)}.")
        if arguments != (2 if name in _OF_TWO else 1):
            wanted = "two values" if name in _OF_TWO else "one value. Write decimals with a point: 0.5"
            raise self.mistake(token, f"{name} takes {wanted}.")
        return FUNCTIONS[name]


def _in_order(words: Sequence[str]) -> list[str]:
    """As they first appear, except that b1, b2, … go by their numbers."""
    names = list(dict.fromkeys(words))
    stems = {name.rstrip("0123456789") for name in names}
    return sorted(names, key=lambda name: (len(name), name)) if len(stems) == 1 else names


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:6]))


def _too_intricate() -> InputError:
    return InputError("The formula is nested too deeply. Write it more simply.")
