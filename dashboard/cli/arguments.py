"""The command's flags. Those for settings derive from `core.settings`.

Each verb names its function as "module:function", so that only the one that is asked for is imported.
"""

import argparse
import re
from collections.abc import Iterable

from core.settings import COLUMN, DEFAULTS, DESCENT, FORMATS, LEVEL, SPECS, public_name


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)  # type: ignore[arg-type]
        self._negative_number_matcher = re.compile(r"-\.?\d")  # argparse takes -1e3 and -200,0 for flags


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="descentlab", description="Fit curves by gradient descent. Alone, it opens the dashboard.")
    parser.add_argument("--port", type=int, metavar="N", help="the dashboard's port (default: 8501, or the next free)")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="the address to listen on (default: 127.0.0.1)"
    )
    parser.set_defaults(run="launch:launch")
    verbs = parser.add_subparsers(title="commands")

    fit = verbs.add_parser("fit", help="fit a model to a table")
    fit.add_argument("file", metavar="FILE")
    fit.add_argument("--json", action="store_true", help="print the result as one JSON object")
    fit.add_argument("--out", metavar="MODEL.json", help="save the model")
    _add_settings(fit, SPECS)
    fit.set_defaults(run="fitting:fit")

    sweep = verbs.add_parser("sweep", help="validate each degree and λ, and print the table")
    sweep.add_argument("file", metavar="FILE")
    sweep.add_argument("--degrees", nargs="+", metavar="N", help="such as 1 2 3, or 1-12 (default: what auto tries)")
    sweep.add_argument("--lambdas", nargs="+", metavar="V", help="(default: a range derived from the data)")
    sweep.add_argument("--json", action="store_true", help="print the result as one JSON object")
    _add_settings(sweep, (name for name in SPECS if name not in DESCENT))
    sweep.set_defaults(run="fitting:sweep")

    predict = verbs.add_parser("predict", help="print a table with predictions, as CSV")
    predict.add_argument("model", metavar="MODEL.json")
    predict.add_argument("file", metavar="FILE")
    predict.add_argument("--level", type=float, default=LEVEL, help=f"of the intervals (default: {LEVEL})")
    predict.add_argument(
        "--inverse", action=argparse.BooleanOptionalAction, help="x from readings of y (default: as the file suggests)"
    )
    predict.set_defaults(run="predict:predict")

    forecast = verbs.add_parser("forecast", help="print the next periods of a series, as CSV")
    forecast.add_argument("model", metavar="MODEL.json")
    forecast.add_argument("--periods", type=int, metavar="N", help="(default: about two turns of the season)")
    forecast.add_argument("--level", type=float, default=LEVEL, help=f"of the intervals (default: {LEVEL})")
    forecast.set_defaults(run="forecast:forecast")

    export = verbs.add_parser("export", help="print a model as code or a formula")
    export.add_argument("model", metavar="MODEL.json")
    export.add_argument("--format", required=True, choices=FORMATS, type=str.lower)
    export.add_argument("--inverse", action="store_true", help="x from y, for calibration")
    export.add_argument("--cell", default="A2", help="the spreadsheet cell of the first input (default: A2)")
    export.add_argument("--decimal-comma", action="store_true", help="for a spreadsheet that writes 1,5")
    export.set_defaults(run="export:export")

    for verb in (fit, sweep, predict):
        _add_reading(verb)
    return parser


def _add_settings(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    group = parser.add_argument_group("settings")
    for name in names:
        spec, default, flag = SPECS[name], getattr(DEFAULTS, name), public_name(name).replace("_", "-")
        if spec.kind is bool:
            flag, text = (
                (f"no-{flag}", f"Turn off: {spec.label.lower()}. {spec.help}") if default else (flag, spec.help)
            )
            group.add_argument(f"--{flag}", dest=name, action="store_const", const=not default, help=text)
            continue
        placeholder = {int: ["N"], float: ["V"]}.get(
            spec.kind, [] if spec.is_choice else ["COLUMN" if spec.holds == COLUMN else "TEXT"]
        )
        shown = "every other usable column" if name == "features" else default
        group.add_argument(
            f"--{flag}",
            dest=name,
            nargs="+" if spec.many else None,
            required=name == "target",
            metavar="|".join([*placeholder, *spec.words]),
            help=spec.help + ("" if shown in ("", ()) else f" (default: {shown})"),
        )


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file (each is detected unless given)")
    group.add_argument("--missing", nargs="+", action="extend", metavar="TOKEN", help="more marks for a missing value")
    group.add_argument("--separator", type=_separator, metavar="C", help="one character, or tab or space")
    group.add_argument("--decimal", metavar=".|,", help="the decimal mark")
    group.add_argument("--header-line", type=int, metavar="N", help="the line of the column names; 0 for none")
    group.add_argument("--date-order", metavar="day-first|month-first", help="for dates such as 03/04/2020")
    group.add_argument("--encoding", metavar="NAME", help="such as cp1251")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument(
        "--type",
        dest="kinds",
        nargs=2,
        action="append",
        metavar=("COLUMN", "TYPE"),
        help="read a column as number, date, category or text",
    )


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)
