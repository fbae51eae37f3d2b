"""The `descentlab` command."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from core.errors import InputError
from dashboard.cli.arguments import build_parser

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")  # a Windows pipe would refuse λ, and the user's own column names
    arguments = build_parser().parse_args(argv)
    module, function = arguments.run.split(":")
    # Most of a small job is importing, and a good part of that is the collector looking through what was imported.
    gc.disable()
    run = getattr(import_module(f"dashboard.cli.{module}"), function)
    gc.freeze()
    gc.enable()
    try:
        return run(arguments)
    except InputError as error:
        print(f"descentlab: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
