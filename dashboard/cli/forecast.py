"""`descentlab forecast`."""

import sys
from argparse import Namespace

import core
from core.export import safe_csv
from core.model.forecast import forecast as next_periods


def forecast(arguments: Namespace) -> int:
    model = core.load_model(arguments.model)
    sys.stdout.write(safe_csv(next_periods(model, arguments.periods, arguments.level).table))
    if model.shortfall:
        print(model.shortfall, file=sys.stderr)
    return 0
