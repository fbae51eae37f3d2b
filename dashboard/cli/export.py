"""`descentlab export`."""

import sys
from argparse import Namespace

from core import export as exports
from core import load_model


def export(arguments: Namespace) -> int:
    model, choices = load_model(arguments.model), {"inverse": arguments.inverse, "cell": arguments.cell}
    print(exports.export(model, arguments.format, decimal_comma=arguments.decimal_comma, **choices).rstrip("\n"))
    if arguments.format == "excel":  # a formula has no room for comments
        print(exports.usage(model, arguments.format, **choices), file=sys.stderr)
    return 0
