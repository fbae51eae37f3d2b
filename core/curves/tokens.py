"""A formula's text as numbers, names and signs, and the messages that point at one of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.errors import InputError

MOST_TOKENS = 400
DEEPEST_BRACKETS = 20

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NAME = r"[^\W\d²³][^\W²³]*"
_QUOTED = r"`[^`]+`|\"[^\"]+\"|'[^']+'|\[[^\]]+\]"
_SIGNS = {"^": "**", "**": "**", "−": "-", "×": "*", "·": "*", "÷": "/", "~": "="} | {sign: sign for sign in "+-*/(),="}
_RAISED = {"²": "2", "³": "3"}
_SHOWN = 30  # characters before a mistake


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, quoted, or the sign as Python writes it
    text: str
    start: int
    end: int

    @property
    def is_operand(self) -> bool:
        return self.kind in ("number", "name", "quoted")


def mistake(formula: str, token: Token, problem: str) -> InputError:
    before = formula[: token.start].lstrip()
    shortened = "…" + before[-_SHOWN:] if len(before) > _SHOWN else before
    where = f"after {shortened.rstrip()!r}" if before else "at its start"
    return InputError(f"The formula has a mistake at character {token.start + 1}, {where}: {problem}")


def tokens_of(formula: str, columns: Sequence[str]) -> list[Token]:
    """A column's name is one token, whatever spaces or signs it holds."""
    odd = [name for name in columns if name.lower() in formula.lower() and _needs_care(name)]
    spelled_out = [rf"{re.escape(name)}(?!\w)" for name in sorted(odd, key=len, reverse=True)]
    signs = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
    pattern = re.compile(
        rf"(?P<column>{'|'.join(spelled_out) or '(?!)'})|(?P<quoted>{_QUOTED})|(?P<number>{NUMBER})"
        rf"|(?P<name>{NAME})|(?P<sign>{signs})|(?P<other>\S)",
        re.IGNORECASE,
    )
    tokens: list[Token] = []
    for match in pattern.finditer(formula):
        kind, text, span = match.lastgroup, match.group(), match.span()
        if text in _RAISED:
            tokens += [Token("**", text, *span), Token("number", _RAISED[text], *span)]
        elif kind == "other":
            problem = f"{text!r} has no meaning here. Use + - * / ^ and round brackets, and put an odd name in quotes."
            raise mistake(formula, Token(kind, text, *span), problem)
        elif kind in ("column", "quoted"):
            tokens.append(Token("quoted", text[1:-1] if kind == "quoted" else text, *span))
        else:
            tokens.append(Token(_SIGNS[text] if kind == "sign" else str(kind), text, *span))
    if len(tokens) > MOST_TOKENS:
        raise InputError(f"A formula may have {MOST_TOKENS} names, numbers and signs. Shorten this one.")
    return tokens


def _needs_care(column: str) -> bool:
    """Whether it would not be read as one name. One with no letter would be read as arithmetic, and needs quotes."""
    return not re.fullmatch(NAME, column) and any(map(str.isalpha, column))


def check_grammar(formula: str, tokens: Sequence[Token]) -> None:
    """Operands and signs take turns, and brackets pair up."""
    opened: list[Token] = []
    for before, token in pairwise([Token("+", "", 0, 0), *tokens]):
        follows_value = before.is_operand or before.kind == ")"
        is_call = before.kind == "name" and token.kind == "("
        if token.kind == "=":
            raise mistake(formula, token, "only the target's name may stand before an equals sign.")
        if follows_value and (token.is_operand or token.kind == "(") and not is_call:
            raise mistake(formula, token, f"a sign is missing before {token.text!r}. Write * to multiply.")
        if not follows_value and token.kind in ("*", "/", "**", ")", ","):
            raise mistake(formula, token, f"a name or a number is missing before {token.text!r}.")
        if token.kind == "(":
            opened.append(token)
        if len(opened) > DEEPEST_BRACKETS:
            raise mistake(formula, token, f"brackets may be {DEEPEST_BRACKETS} deep.")
        if token.kind == ")":
            if not opened:
                raise mistake(formula, token, "this bracket was never opened.")
            opened.pop()
    if not tokens:
        raise InputError("The formula is empty. Write one such as a*exp(-b*x) + c.")
    if not (tokens[-1].is_operand or tokens[-1].kind == ")"):
        raise mistake(formula, tokens[-1], f"a name or a number must follow {tokens[-1].text!r}.")
    if opened:
        raise mistake(formula, opened[-1], "this bracket is never closed.")
