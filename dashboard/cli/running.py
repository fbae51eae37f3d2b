"""What the verbs that read a table share."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from core.support.watch import Watch
from core.tables import ReadOptions


def given_flags(arguments: Namespace, names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return given_flags(arguments, [field.name for field in fields(ReadOptions)])


@contextmanager
def progress(first: str = "Reading the table…") -> Iterator[Watch]:
    """One line on a terminal, rewritten as work goes on and cleared at the end."""

    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)

    show(first)
    try:
        yield Watch(report=lambda task, share: show(f"{task}… {share:.0%}"))
    finally:
        show("")
