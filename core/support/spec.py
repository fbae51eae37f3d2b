"""What a setting may hold, and how to tell a person that it does not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from core.errors import InputError

_LONGEST_TEXT = 2_000


@dataclass(frozen=True)
class Spec:
    label: str
    help: str
    kind: type = str
    words: tuple[str, ...] = ()  # the choices, or the words allowed in place of a number
    low: float = -1e100
    high: float = 1e100
    many: bool = False
    holds: str = ""  # what free text stands for; without it, text must be one of the words

    @property
    def is_choice(self) -> bool:
        return self.kind is str and not self.holds

    def check(self, value: Any) -> Any:
        """The value in its proper type. Text is parsed, since flags and links carry nothing else."""
        if self.many and not isinstance(value, str) and isinstance(value, Iterable):
            items = tuple(self._check_one(item) for item in value)
            if self.words and (not items or any(item in self.words for item in items)):
                if len(items) != 1:
                    raise self._refusal(value)
                return items[0]
            return items
        checked = self._check_one(value)
        return (checked,) if self.many and checked not in self.words else checked

    def _check_one(self, value: Any) -> Any:
        word = value.strip().lower() if isinstance(value, str) else None
        if word in self.words:
            return word
        if word is not None and len(word) > _LONGEST_TEXT:
            raise InputError(f"{self.label} may have at most {_LONGEST_TEXT:,} characters.")
        if self.kind is bool and str(value).lower() in ("true", "false"):
            return str(value).lower() == "true"
        if self.kind is str and not self.is_choice and isinstance(value, str | Integral):
            return str(value)
        if self.kind in (int, float) and not isinstance(value, bool):
            try:
                number = float(value)
            except (TypeError, ValueError, OverflowError):
                number = math.nan
            if self.low <= number <= self.high and (self.kind is float or number.is_integer()):
                return self.kind(number)
        raise self._refusal(value)

    def _refusal(self, value: Any) -> InputError:
        allowed = {
            bool: ["true or false"],
            int: [f"a whole number from {self.low:,.0f} to {self.high:,.0f}"],
            float: [f"a number from {self.low:g} to {self.high:g}"],
            str: [] if self.is_choice else [self.holds],
        }[self.kind]
        return InputError(f"{self.label} must be {' or '.join([*allowed, *self.words])}, not {str(value)[:60]!r}.")
